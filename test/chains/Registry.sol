// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ERC721, ERC721URIStorage} from "@openzeppelin/contracts/token/ERC721/extensions/ERC721URIStorage.sol";

/// @notice Stands in for an ERC-8004 identity registry, on the OpenZeppelin token that the real one extends.
contract Registry is ERC721URIStorage {
    address[] public getAgentWallet;

    event Registered(uint256 indexed agentId, string agentURI, address indexed owner);

    constructor() ERC721("Agents", "AGENT") {}

    function register(string calldata agentURI) external returns (uint256 agentId) {
        agentId = getAgentWallet.length;
        getAgentWallet.push(msg.sender);
        _setTokenURI(agentId, agentURI);
        emit Registered(agentId, agentURI, msg.sender);
        _safeMint(msg.sender, agentId);
    }

    function setAgentURI(uint256 agentId, string calldata newURI) external {
        require(msg.sender == ownerOf(agentId), "Not authorized");
        _setTokenURI(agentId, newURI);
    }
}

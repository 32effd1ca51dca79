// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice Stands in for an ERC-8004 identity registry, with the four functions that the client calls.
contract Registry {
    mapping(uint256 agentId => string) public tokenURI;
    address[] public ownerOf;

    event Registered(uint256 indexed agentId, string agentURI, address indexed owner);

    function register(string calldata agentURI) external returns (uint256 agentId) {
        agentId = ownerOf.length;
        ownerOf.push(msg.sender);
        tokenURI[agentId] = agentURI;
        emit Registered(agentId, agentURI, msg.sender);
    }

    function setAgentURI(uint256 agentId, string calldata newURI) external {
        require(msg.sender == ownerOf[agentId], "Not authorized");
        tokenURI[agentId] = newURI;
    }
}

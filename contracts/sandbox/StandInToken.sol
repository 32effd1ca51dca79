// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

/// @notice A worthless token for tests, with an issuer's powers: mint, seize and blocklist. It can sit behind a proxy.
contract StandInToken is ERC20("", "") {
    address public issuer;
    uint8 private places;
    string private ticker;
    mapping(address account => bool) public isBlocked;

    error NotIssuer();
    error Blocked(address account);

    modifier onlyIssuer() {
        require(msg.sender == issuer, NotIssuer());
        _;
    }

    /// @dev The first call sets the issuer, so send it with the deployment.
    function initialize(address issuer_, string calldata symbol_, uint8 decimals_) external {
        require(issuer == address(0), NotIssuer());
        (issuer, ticker, places) = (issuer_, symbol_, decimals_);
    }

    function mint(address to, uint256 amount) external onlyIssuer {
        _mint(to, amount);
    }

    function seize(address from, uint256 amount) external onlyIssuer {
        super._update(from, address(0), amount);
    }

    function setBlocked(address account, bool blocked) external onlyIssuer {
        isBlocked[account] = blocked;
    }

    function name() public view virtual override returns (string memory) {
        return string.concat(ticker, " stand-in");
    }

    function symbol() public view override returns (string memory) {
        return ticker;
    }

    function decimals() public view override returns (uint8) {
        return places;
    }

    function _update(address from, address to, uint256 amount) internal virtual override {
        require(!isBlocked[from], Blocked(from));
        require(!isBlocked[to], Blocked(to));
        require(!isBlocked[msg.sender], Blocked(msg.sender));
        super._update(from, to, amount);
    }
}

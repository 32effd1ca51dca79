// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {Create2} from "@openzeppelin/contracts/utils/Create2.sol";

/// @notice What every system pays in: a plain ERC-20 of 18 decimals.
contract Token is ERC20("Token", "TOKEN") {
    function mint(address to, uint256 amount) external {
        _mint(to, amount);
    }
}

/// @notice A stock with a multiplier, which costs a trade one more read.
contract Stock is Token {
    uint256 public uiMultiplier = 1e18;
}

/// @notice The interface of ERC-2470, through which Zodiac Roles stores its conditions.
contract SingletonFactory {
    function deploy(bytes calldata code, bytes32 salt) external returns (address) {
        return Create2.deploy(0, salt, code);
    }
}

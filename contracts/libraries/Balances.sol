// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";

// solhint-disable no-inline-assembly

library Balances {
    /// @notice `IERC20(token).balanceOf(account)`, without allocating memory. It reverts whenever that would.
    function read(address token, address account) internal view returns (uint256 amount) {
        bytes4 selector = IERC20.balanceOf.selector;
        uint256 argument = uint160(account);
        bool answered;
        assembly ("memory-safe") {
            mstore(0, selector)
            mstore(4, argument)
            answered := staticcall(gas(), token, 0, 36, 0, 32)
            amount := mload(0)
        }
        if (!answered || LowLevelCall.returnDataSize() < 32) LowLevelCall.bubbleRevert();
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice A stock token whose splits and dividends move a multiplier and leave raw balances alone (BEP-677).
interface IScaledToken {
    /// @notice Shares for each token, with 18 decimals.
    function uiMultiplier() external view returns (uint256);
}

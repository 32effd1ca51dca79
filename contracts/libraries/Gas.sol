// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice For calls whose failure is caught. Short of gas they would fail, and be recorded as if they had refused.
library Gas {
    /// @dev Covers reaching the call and a cold address.
    uint256 private constant CALL_COST = 20_000;

    /// @notice The transaction's gas limit is too low. Nothing was recorded; send it again with more.
    error NotEnoughGas();

    /// @notice Reverts unless a call made next can be given all of `amount`. A call keeps back 1/64 (EIP-150).
    /// @param amount Below 2^128.
    function reserve(uint256 amount) internal view {
        unchecked {
            require(gasleft() >= (amount * 64) / 63 + CALL_COST, NotEnoughGas());
        }
    }
}

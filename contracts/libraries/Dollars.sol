// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";

/// @notice Token amounts in dollars. Prices are dollars for one whole token, with 18 decimals.
library Dollars {
    /// @dev What a stablecoin counts at.
    uint256 internal constant PAR = 1e18;
    uint256 internal constant BPS = 10_000;

    /// @notice Micro-dollars. Rounds up; otherwise many tiny amounts each count as nothing and slip past every cap.
    /// @dev Saturates, at a value far above any cap, since a balance can be anything.
    function valueUp(uint256 amount, uint8 decimals, uint256 price) internal pure returns (uint256) {
        unchecked {
            uint256 value = (amount | price) >> 128 == 0 ? amount * price : Math.saturatingMul(amount, price);
            return value == 0 ? 0 : (value - 1) / 10 ** (uint256(decimals) + 12) + 1;
        }
    }

    /// @notice Micro-dollars, for what counts in an agent's favour, so it rounds down. It saturates as `valueUp` does.
    function valueDown(uint256 amount, uint8 decimals, uint256 price) internal pure returns (uint256) {
        return Math.saturatingMul(amount, price) / 10 ** (uint256(decimals) + 12);
    }

    /// @notice `valueUp` of a stablecoin, for an amount below 2^128.
    function atPar(uint256 amount, uint8 decimals) internal pure returns (uint256) {
        unchecked {
            uint256 unit = 10 ** uint256(decimals);
            return (amount * 1e6 + unit - 1) / unit;
        }
    }

    /// @notice Whether `a * b < c * d`, exactly.
    function less(uint256 a, uint256 b, uint256 c, uint256 d) internal pure returns (bool) {
        (uint256 leftHigh, uint256 leftLow) = Math.mul512(a, b);
        (uint256 rightHigh, uint256 rightLow) = Math.mul512(c, d);
        return leftHigh == rightHigh ? leftLow < rightLow : leftHigh < rightHigh;
    }
}

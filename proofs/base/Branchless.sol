// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

// solhint-disable no-inline-assembly

/// @notice Logic with no jumps. Each `&&`, `||` or `?` in a proof would double the paths that Halmos follows.
library Branchless {
    function and(bool a, bool b) internal pure returns (bool both) {
        assembly ("memory-safe") {
            both := and(a, b)
        }
    }

    function or(bool a, bool b) internal pure returns (bool either) {
        assembly ("memory-safe") {
            either := or(a, b)
        }
    }

    function implies(bool a, bool b) internal pure returns (bool) {
        return or(!a, b);
    }

    /// @notice `condition ? a : b`
    function pick(bool condition, uint256 a, uint256 b) internal pure returns (uint256 picked) {
        assembly ("memory-safe") {
            picked := xor(b, and(xor(a, b), sub(0, condition)))
        }
    }

    function count(bool condition) internal pure returns (uint256 one) {
        assembly ("memory-safe") {
            one := condition
        }
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

// solhint-disable no-inline-assembly

/// @notice The place in memory where the next field goes.
type Cursor is uint256;

using Writer for Cursor global;

/// @notice Writes fields end to end, as `abi.encodePacked` would, but in steps and without copying what is written.
library Writer {
    /// @param most The most bytes that will be written.
    function start(uint256 most) internal pure returns (bytes memory buffer, Cursor cursor) {
        assembly ("memory-safe") {
            buffer := mload(0x40)
            mstore(buffer, most)
            cursor := add(buffer, 32)
            // Each field is stored as a whole word, so the last one needs a spare word behind it.
            mstore(0x40, add(add(cursor, most), 32))
        }
    }

    /// @notice Writes the low `bits` of `value`, which are a multiple of 8.
    function put(Cursor cursor, uint256 bits, uint256 value) internal pure returns (Cursor next) {
        assembly ("memory-safe") {
            mstore(cursor, shl(sub(256, bits), value))
            next := add(cursor, shr(3, bits))
        }
    }

    function put(Cursor cursor, address value) internal pure returns (Cursor) {
        return put(cursor, 160, uint160(value));
    }

    function put(Cursor cursor, bytes32 value) internal pure returns (Cursor) {
        return put(cursor, 256, uint256(value));
    }

    function put(Cursor cursor, bool value) internal pure returns (Cursor) {
        return put(cursor, 8, value ? 1 : 0);
    }

    function put(Cursor cursor, bytes calldata value) internal pure returns (Cursor next) {
        assembly ("memory-safe") {
            calldatacopy(cursor, value.offset, value.length)
            next := add(cursor, value.length)
        }
    }

    function copy(Cursor cursor, bytes memory value) internal pure returns (Cursor next) {
        assembly ("memory-safe") {
            mcopy(cursor, add(value, 32), mload(value))
            next := add(cursor, mload(value))
        }
    }

    /// @notice Cuts `buffer` to what was written. Reverts if that was more than `start` was told.
    function finish(Cursor cursor, bytes memory buffer) internal pure returns (bytes memory) {
        uint256 most = buffer.length;
        assembly ("memory-safe") {
            mstore(buffer, sub(cursor, add(buffer, 32)))
        }
        assert(buffer.length <= most);
        return buffer;
    }
}

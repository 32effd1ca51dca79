// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

// solhint-disable no-inline-assembly

/// @notice `keccak256(abi.encode(a, b, ...))`, worked out in free memory without allocating it.
library Words {
    function hash(uint256 a, bytes32 b) internal pure returns (bytes32 result) {
        assembly ("memory-safe") {
            mstore(0, a)
            mstore(32, b)
            result := keccak256(0, 64)
        }
    }

    function hash(bytes32 a, uint256 b, uint256 c) internal pure returns (bytes32 result) {
        assembly ("memory-safe") {
            let free := mload(0x40)
            mstore(free, a)
            mstore(add(free, 32), b)
            mstore(add(free, 64), c)
            result := keccak256(free, 96)
        }
    }

    function hash(bytes32 a, uint256 b, uint256 c, uint256 d) internal pure returns (bytes32 result) {
        assembly ("memory-safe") {
            let free := mload(0x40)
            mstore(free, a)
            mstore(add(free, 32), b)
            mstore(add(free, 64), c)
            mstore(add(free, 96), d)
            result := keccak256(free, 128)
        }
    }

    function hash(bytes32 a, uint256 b, uint256 c, uint256 d, uint256 e) internal pure returns (bytes32 result) {
        assembly ("memory-safe") {
            let free := mload(0x40)
            mstore(free, a)
            mstore(add(free, 32), b)
            mstore(add(free, 64), c)
            mstore(add(free, 96), d)
            mstore(add(free, 128), e)
            result := keccak256(free, 160)
        }
    }

    function hash(
        bytes32 a,
        uint256 b,
        uint256 c,
        uint256 d,
        uint256 e,
        uint256 f
    ) internal pure returns (bytes32 result) {
        assembly ("memory-safe") {
            let free := mload(0x40)
            mstore(free, a)
            mstore(add(free, 32), b)
            mstore(add(free, 64), c)
            mstore(add(free, 96), d)
            mstore(add(free, 128), e)
            mstore(add(free, 160), f)
            result := keccak256(free, 192)
        }
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {VM} from "./Cheats.sol";

/// @notice EIP-712 and its signatures, from the standard and docs/record.md.
library Typed {
    bytes32 private constant DOMAIN = keccak256(
        "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"
    );

    function digest(bytes32 domain, bytes32 fields) internal pure returns (bytes32) {
        return keccak256(abi.encodePacked("\x19\x01", domain, fields));
    }

    function digest(address covenant, bytes32 fields) internal view returns (bytes32) {
        bytes32 domain = keccak256(abi.encode(DOMAIN, keccak256("Covenant"), keccak256("1"), block.chainid, covenant));
        return digest(domain, fields);
    }

    /// @notice Leaves the cases in which `key` has no code, and `signature` is not its signature of `hash`.
    function assumeUnsigned(address key, bytes32 hash, bytes memory signature) internal view {
        VM.assume(key.code.length == 0);
        if (signature.length != 65) return;
        (bytes32 r, bytes32 s) = abi.decode(signature, (bytes32, bytes32));
        VM.assume(ecrecover(hash, uint8(signature[64]), r, s) != key);
    }
}

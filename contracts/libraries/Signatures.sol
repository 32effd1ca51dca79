// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {SignatureChecker} from "@openzeppelin/contracts/utils/cryptography/SignatureChecker.sol";
import {Gas} from "./Gas.sol";

/// @notice Checks a key's or a contract's (ERC-1271) signature.
library Signatures {
    uint256 private constant CONTRACT_SIGNER_GAS = 300_000;

    /// @dev The key is tried first, so that an account with EIP-7702 code can still sign as a key.
    function isValid(address signer, bytes32 hash, bytes calldata signature) internal view returns (bool) {
        // slither-disable-next-line unused-return: the third value only details a fault
        (address recovered, ECDSA.RecoverError fault, ) = ECDSA.tryRecoverCalldata(hash, signature);
        if (fault == ECDSA.RecoverError.NoError && recovered == signer) return true;
        if (signer.code.length == 0) return false;
        Gas.reserve(CONTRACT_SIGNER_GAS);
        return SignatureChecker.isValidERC1271SignatureNowCalldata(signer, hash, signature);
    }
}

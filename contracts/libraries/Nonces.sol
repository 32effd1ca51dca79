// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Grant, State} from "../types/State.sol";

/// @notice A bitmap of used nonces for each grant, in words of 64. The highest word in use lives in the grant itself.
library Nonces {
    function isUsed(State storage s, uint32 id, uint32 nonce) internal view returns (bool) {
        Grant storage grant = s.grants[id];
        (uint32 word, uint64 bit) = locate(nonce);
        if (word > grant.nonceWord) return false;
        return (word == grant.nonceWord ? grant.nonceBits : s.olderNonces[id][word]) & bit != 0;
    }

    function use(State storage s, uint32 id, uint32 nonce) internal {
        Grant storage grant = s.grants[id];
        (uint32 word, uint64 bit) = locate(nonce);
        if (word == grant.nonceWord) {
            grant.nonceBits |= bit;
        } else if (word < grant.nonceWord) {
            s.olderNonces[id][word] |= bit;
        } else {
            s.olderNonces[id][grant.nonceWord] = grant.nonceBits;
            (grant.nonceWord, grant.nonceBits) = (word, bit);
        }
    }

    function locate(uint32 nonce) private pure returns (uint32 word, uint64 bit) {
        return (nonce >> 6, uint64(1) << (nonce & 63));
    }
}

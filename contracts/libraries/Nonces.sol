// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Grant, SKIPPED_NONCES, State} from "../types/State.sol";

/// @notice A bitmap of used nonces for each grant, in words of 64. The highest word in use lives in the grant itself,
/// and while nonces are used without a gap, the full words below it need no storage at all.
library Nonces {
    /// @param grant Grant `id`, which the caller has looked up already.
    function isUsed(State storage s, Grant storage grant, uint32 id, uint32 nonce) internal view returns (bool) {
        (uint256 word, uint256 highest, uint256 bits) = (nonce >> 6, grant.nonceWord, grant.nonceBits);
        if (word > highest) return false;
        if (word < highest) {
            if (grant.flags & SKIPPED_NONCES == 0 || word < grant.fullWords) return true;
            bits = s.olderNonces[id][word];
        }
        return bits & bitOf(nonce) != 0;
    }

    function use(State storage s, uint32 id, uint32 nonce) internal {
        Grant storage grant = s.grants[id];
        (uint256 word, uint256 highest, uint256 bits) = (nonce >> 6, grant.nonceWord, grant.nonceBits);
        if (word < highest) {
            s.olderNonces[id][word] |= bitOf(nonce);
            return;
        }
        if (word > highest) {
            if (grant.flags & SKIPPED_NONCES == 0 && (bits != type(uint64).max || word != highest + 1)) {
                (grant.flags, grant.fullWords) = (grant.flags | SKIPPED_NONCES, uint32(highest));
            }
            if (grant.flags & SKIPPED_NONCES != 0) s.olderNonces[id][highest] = bits;
            bits = 0;
        }
        (grant.nonceWord, grant.nonceBits) = (uint32(word), uint64(bits | bitOf(nonce)));
    }

    function bitOf(uint256 nonce) private pure returns (uint256) {
        return 1 << (nonce & 63);
    }
}

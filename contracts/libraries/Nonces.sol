// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Grant, State} from "../types/State.sol";

/// @notice A bitmap of used nonces for each grant, in words of 64. The highest word in use lives in the grant itself.
library Nonces {
    /// @param grant Grant `id`, which the caller has looked up already.
    function isUsed(State storage s, Grant storage grant, uint32 id, uint32 nonce) internal view returns (bool) {
        (uint256 word, uint256 highest, uint256 bits) = (nonce >> 6, grant.nonceWord, grant.nonceBits);
        if (word > highest) return false;
        if (word < highest) bits = s.olderNonces[id][word];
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
            s.olderNonces[id][highest] = bits;
            bits = 0;
        }
        (grant.nonceWord, grant.nonceBits) = (uint32(word), uint64(bits | bitOf(nonce)));
    }

    function bitOf(uint256 nonce) private pure returns (uint256) {
        return 1 << (nonce & 63);
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Grant, Mark, SKIPPED_NONCES, State} from "../../contracts/types/State.sol";
import {Branchless} from "./Branchless.sol";

/// @notice What the state says of a nonce and of an intent, read with no jumps.
library Taken {
    using Branchless for bool;

    function isUsed(State storage s, uint32 id, uint32 nonce) internal view returns (bool) {
        Grant storage grant = s.grants[id];
        (uint256 word, uint256 highest) = (nonce >> 6, grant.nonceWord);
        bool isFull = (word < highest).and((grant.flags & SKIPPED_NONCES == 0).or(word < grant.fullWords));
        uint256 bits = (word == highest).pick(grant.nonceBits, s.olderNonces[id][word]);
        return isFull.or((word <= highest).and(bits & (1 << (nonce & 63)) != 0));
    }

    /// @notice The invariant of a grant's nonces, which holds for every word.
    function isSound(State storage s, uint32 id, uint256 word) internal view returns (bool) {
        Grant storage grant = s.grants[id];
        return
            (grant.fullWords <= grant.nonceWord).and((word >= grant.nonceWord).implies(s.olderNonces[id][word] == 0));
    }

    /// @notice Whether the intent is held, under its grant's present key.
    function isWaiting(State storage s, bytes32 intent) internal view returns (bool) {
        Mark storage mark = s.marks[intent];
        return (mark.heldIn != 0).and(mark.rotations == s.grants[mark.grant].rotations);
    }
}

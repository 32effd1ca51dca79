// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Bounds} from "../../contracts/libraries/Bounds.sol";
import {Branchless} from "./Branchless.sol";

/// @notice A window, read as a list. Entry 0 is what has expired, the closed groups follow, and the last is the newest.
struct List {
    uint256 last;
    /// Of the newest group.
    uint256 openedAt;
    uint256 endsAt;
}

/// @notice An entry's number, its end, and all that was spent after it.
struct Entry {
    uint256 number;
    uint256 endsAt;
    uint256 usd;
    uint256 actions;
}

/// @notice The truth that the window must not undercount: all that was spent from 24 hours before `endsAt` on.
struct Ghost {
    uint256 endsAt;
    uint256 usd;
    uint256 actions;
}

uint256 constant RING = 24;

library WindowInvariant {
    using Branchless for bool;

    /// @notice It holds at `time` if this is true of every two entries.
    function holds(
        List memory list,
        Entry memory a,
        Entry memory b,
        Ghost memory ghost,
        uint256 time
    ) internal pure returns (bool) {
        bool arePair = (a.number <= b.number).and(b.number <= list.last);
        bool pairHolds = areInOrder(a, b).and(isSpaced(list, a)).and(covers(a, ghost, time));
        return isSound(list, ghost, time).and(arePair.implies(pairHolds));
    }

    function isSound(List memory list, Ghost memory ghost, uint256 time) internal pure returns (bool sound) {
        unchecked {
            sound = (list.last >= 1).and(list.last <= RING + 1).and(list.openedAt <= time);
            sound = sound.and((list.openedAt == 0).or(list.endsAt >= list.openedAt + 1 days));
            sound = sound.and(list.endsAt <= time + 1 days);
            return sound.and((time + 1 days < ghost.endsAt).implies((ghost.usd == 0).and(ghost.actions == 0)));
        }
    }

    /// @dev The sums also stay far below where the running totals wrap.
    function areInOrder(Entry memory a, Entry memory b) internal pure returns (bool) {
        bool isBounded = (a.usd <= Bounds.USD).and(a.actions <= Bounds.ACTIONS_PER_DAY);
        return isBounded.and(a.endsAt <= b.endsAt).and(b.usd <= a.usd).and(b.actions <= a.actions);
    }

    /// @dev Groups open an hour apart, so the ring is never overrun.
    function isSpaced(List memory list, Entry memory a) internal pure returns (bool) {
        unchecked {
            uint256 laterSpans = uint256(uint8(list.last - a.number)) * 1 hours;
            return (a.number != 0).implies(a.endsAt + laterSpans < list.openedAt + 25 hours);
        }
    }

    /// @dev Whatever may expire during the ghost's 24 hours holds none of its spends.
    function covers(Entry memory a, Ghost memory ghost, uint256 time) internal pure returns (bool) {
        bool mayExpire = (time < ghost.endsAt).and(a.endsAt < ghost.endsAt);
        return mayExpire.implies((a.usd >= ghost.usd).and(a.actions >= ghost.actions));
    }
}

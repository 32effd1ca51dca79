// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Bounds} from "../contracts/libraries/Bounds.sol";
import {Branchless} from "./base/Branchless.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Entry, Ghost, List, RING, WindowInvariant} from "./base/WindowInvariant.sol";

/// @notice No 24 hours hold more dollars or actions than their caps. This is the induction, on the window as a list.
/// WindowSteps.sol shows that the code takes exactly this step, and that the invariant holds at first.
contract DailyCap {
    using Branchless for bool;

    struct Group {
        uint32 endsAt;
        uint56 usdAfter;
        uint16 actionsAfter;
    }

    /// @dev One spend, at the block's time. Until then the first `ended` groups have ended.
    struct Step {
        List list;
        List next;
        Ghost ghost;
        uint256 earlier;
        uint256 ended;
        uint256 usd;
    }

    mapping(uint256 number => Group) private groups;

    function check_theTrueSumIsAtMostWhatTheCapsAreComparedWith() external {
        Step memory step = anyStep();
        Ghost memory ghost = ghostAfter(step);
        Entry memory counted = entryAfter(step, 0);
        assert(
            (block.timestamp < ghost.endsAt).implies((ghost.usd <= counted.usd).and(ghost.actions <= counted.actions))
        );
    }

    function check_aSpendKeepsTheInvariant(uint8 i, uint8 j) external {
        Step memory step = anyStep();
        VM.assume((i <= j).and(j <= step.next.last));
        unchecked {
            assumeInvariant(step, step.ended, step.ended + i);
            assumeInvariant(step, step.ended + i, step.ended + j);
            assumeInvariant(step, step.ended + i, step.list.last);
        }

        Ghost memory ghost = ghostAfter(step);
        (Entry memory a, Entry memory b) = (entryAfter(step, i), entryAfter(step, j));
        assert(WindowInvariant.isSound(step.next, ghost, block.timestamp));
        assert(WindowInvariant.areInOrder(a, b));
        assert(WindowInvariant.isSpaced(step.next, a));
        assert(WindowInvariant.covers(a, ghost, block.timestamp));
    }

    function reach_aSpendOnAFullRing() external {
        Step memory step = anyStep();
        VM.assume((step.ghost.usd != 0).and(step.usd != 0).and(block.timestamp < step.ghost.endsAt));
        assert(step.list.last != RING + 1);
    }

    function anyStep() private returns (Step memory step) {
        SVM.enableSymbolicStorage(address(this));
        VM.warp(SVM.createUint(32, "time"));
        (step.earlier, step.ended, step.usd) = (any(32, "earlier"), any(8, "ended"), any(56, "usd"));
        step.ghost = Ghost(any(33, "ghostEndsAt"), any(56, "ghostUsd"), any(16, "ghostActions"));
        uint256 last = any(8, "last");
        step.list = List(last, any(32, "openedAt"), groups[last].endsAt);
        VM.assume((groups[last].usdAfter == 0).and(groups[last].actionsAfter == 0).and(groups[0].endsAt == 0));
        VM.assume((block.timestamp >= 1 hours).and(step.earlier <= block.timestamp).and(step.ended <= last));

        assumeInvariant(step, 1, last);
        assumeInvariant(step, step.ended, last);
        // The ends are in order, so the groups that have ended are the first.
        VM.assume(
            hasEnded(step.ended).and(hasEnded(1) == (step.ended >= 1)).and(hasEnded(last) == (step.ended == last))
        );

        unchecked {
            bool opens = block.timestamp >= step.list.openedAt + 1 hours;
            step.next =
                opens
                    ? List(last - step.ended + 1, block.timestamp, block.timestamp + 1 days)
                    : List(last - step.ended, step.list.openedAt, block.timestamp + 1 days);
        }
        // The spend has passed `Rules.checkLimits`, and no cap is above these.
        Entry memory counted = entryAfter(step, 0);
        VM.assume((counted.usd <= Bounds.USD).and(counted.actions <= Bounds.ACTIONS_PER_DAY));
    }

    function assumeInvariant(Step memory step, uint256 i, uint256 j) private view {
        VM.assume(WindowInvariant.holds(step.list, entry(i), entry(j), step.ghost, step.earlier));
    }

    function ghostAfter(Step memory step) private view returns (Ghost memory) {
        Ghost memory ghost = step.ghost;
        unchecked {
            if (block.timestamp + 1 days < ghost.endsAt) return ghost;
            return Ghost(ghost.endsAt, ghost.usd + step.usd, ghost.actions + 1);
        }
    }

    function entryAfter(Step memory step, uint256 i) private view returns (Entry memory) {
        if (i != 0 && i == step.next.last) return Entry(i, step.next.endsAt, 0, 0);
        unchecked {
            Entry memory kept = entry(step.ended + i);
            return Entry(i, i == 0 ? 0 : kept.endsAt, kept.usd + step.usd, kept.actions + 1);
        }
    }

    function entry(uint256 i) private view returns (Entry memory) {
        return Entry(i, groups[i].endsAt, groups[i].usdAfter, groups[i].actionsAfter);
    }

    function hasEnded(uint256 i) private view returns (bool) {
        return block.timestamp >= groups[i].endsAt;
    }

    function any(uint256 bits, string memory name) private pure returns (uint256) {
        return SVM.createUint(bits, name);
    }
}

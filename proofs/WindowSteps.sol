// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Window} from "../contracts/libraries/Window.sol";
import {SpendGroup} from "../contracts/types/Past.sol";
import {Branchless} from "./base/Branchless.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Claims} from "./base/Claims.sol";
import {Entry, Ghost, List, RING, WindowInvariant} from "./base/WindowInvariant.sol";

/// @notice `Window` does to its ring what DailyCap.sol takes it to do to a list, at any place and length of the ring.
/// @dev An entry is packed as the ring packs it. Facts that only the claims need are assumed after the call, where
/// they do not slow each of its jumps.
/// @custom:halmos --loop 32
contract WindowSteps is Claims {
    using Branchless for bool;
    using Window for Window.Spends;

    uint256 private constant MOST_ENDED = 2;

    /// @dev Halmos takes a symbolic place in the ring only under a mapping.
    mapping(uint256 zero => Window.Spends) private windows;

    function setUp() external {
        VM.warp(SVM.createUint(32, "time"));
        VM.assume((block.timestamp >= 1 hours).and(block.timestamp < 2 ** 32 - 1 days));
    }

    /// @param ended How many groups have ended. The invariant has their ends in order, so those are the first.
    function check_usageCountsEveryGroupThatHasNotEnded(uint8 ended) external proves {
        uint256[RING + 1] memory places = anyRing();
        (uint256 closed, uint256 latest) = (spends().meter.closed, newest());
        bool given = cacheIsRight().and(hasEnded(latest) == (ended > closed));
        uint256 expired = (ended > closed).pick(latest, entry(0));
        for (uint256 i; i < RING; ++i) {
            uint256 group = spends().ring[places[i]];
            given = given.and((i < closed).implies(hasEnded(group) == (i < ended)));
            expired = (i < closed).and(i + 1 == ended).pick(group, expired);
        }

        (uint56 usd, uint16 actions, uint56 everSpent) = spends().usage();

        VM.assume(given);
        unchecked {
            claim((everSpent - usd == uint56(expired >> 16)).and(uint16(latest) - actions == uint16(expired)));
        }
        claim(everSpent == uint56(latest >> 16));
    }

    /// @param ended Stands for how many groups the call drops, which the list's new length then tells.
    function check_addDropsTheEndedGroupsAndKeepsTheRest(uint8 ended, uint56 usd, uint8 i) external proves {
        uint256[RING + 1] memory places = anyRing();
        List memory list = listNow();
        // At most so many closed groups end at once, or else all do.
        bool fewEnd = hasEnded(newest());
        for (uint256 k; k <= MOST_ENDED; ++k) {
            fewEnd = fewEnd.or(spends().meter.closed == k).or(!hasEnded(spends().ring[places[k]]));
        }
        VM.assume(fewEnd);
        bool given = cacheIsRight().and(WindowInvariant.isSound(list, Ghost(0, 0, 0), block.timestamp));
        given = given.and(WindowInvariant.isSpaced(list, Entry(1, endOf(entry(1)), 0, 0)));
        List memory next;
        uint256 expected;
        bool endedAreDropped;
        unchecked {
            for (uint256 k; k <= MOST_ENDED; ++k) given = given.and(isRemainder(places[k] + 1));
            given = given.and(isRemainder(placeOf(uint256(ended) + 1) + list.last - 1 - ended));

            bool opens = block.timestamp >= list.openedAt + 1 hours;
            next.last = uint8(list.last - ended + opens.count());
            next.openedAt = opens.pick(block.timestamp, list.openedAt);
            uint256 kept = entry(uint256(ended) + i);
            uint256 latest = pack(block.timestamp + 1 days, spends().meter.spent + usd, spends().meter.actions + 1);
            expected = (i == 0).pick(uint72(kept), (i == next.last).pick(latest, kept));
            endedAreDropped = hasEnded(entry(ended)).and((ended == list.last).or(!hasEnded(entry(uint256(ended) + 1))));
        }

        spends().add(usd);

        VM.assume(given.and(uint8(listNow().last) == next.last));
        claim((ended <= list.last).and(endedAreDropped));
        claim((listNow().openedAt == next.openedAt).and((i <= next.last).implies(entry(i) == expected)));
        claim(cacheIsRight().and(spends().meter.oldest < RING).and(spends().meter.closed <= RING));
    }

    /// @dev With no groups and no total, it is a new Covenant's window.
    /// @custom:halmos --array-lengths groups={0,1}
    function check_theInvariantHoldsAtFirst(
        uint56 total,
        SpendGroup[] calldata groups,
        uint32 openedAt,
        uint40 endsAt
    ) external proves {
        VM.assume(Window.couldHold(total, groups, openedAt));
        spends().restore(total, groups, openedAt);

        List memory list = listNow();
        claim(cacheIsRight().and(spends().meter.oldest < RING));
        for (uint256 j; j <= list.last; ++j) {
            for (uint256 i; i <= j; ++i) {
                claim(WindowInvariant.holds(list, unpacked(i), unpacked(j), Ghost(endsAt, 0, 0), block.timestamp));
            }
        }
    }

    /// @return places Of the closed groups, oldest first.
    function anyRing() private returns (uint256[RING + 1] memory places) {
        SVM.enableSymbolicStorage(address(this));
        // Spelled out like this, the bound is seen at once where the loop over the ring would pass it.
        bool fits;
        for (uint256 length; length <= RING; ++length) fits = fits.or(spends().meter.closed == length);
        VM.assume(fits);
        places[0] = spends().meter.oldest;
        for (uint256 i; i < RING; ++i) {
            VM.assume(places[i] < RING);
            unchecked {
                places[i + 1] = (places[i] + 1) % RING;
            }
        }
        VM.assume(places[RING] < RING);
    }

    /// @dev Always true. Halmos leaves `%` undefined at first, and its definition is slow to solve.
    function isRemainder(uint256 x) private pure returns (bool) {
        unchecked {
            return (x < 2 * RING).implies(x % RING == (x < RING).pick(x, x - RING));
        }
    }

    function cacheIsRight() private view returns (bool) {
        Window.Meter storage meter = spends().meter;
        return (meter.closed != 0).implies(meter.oldestEndsAt == endOf(spends().ring[meter.oldest]));
    }

    function listNow() private view returns (List memory) {
        Window.Meter storage meter = spends().meter;
        unchecked {
            return List(uint256(meter.closed) + 1, meter.newestOpenedAt, meter.newestEndsAt);
        }
    }

    function entry(uint256 i) private view returns (uint256) {
        Window.Meter storage meter = spends().meter;
        uint256 place = placeOf(i);
        uint256 closed = spends().ring[(place < RING).pick(place, 0)];
        uint256 expired = pack(0, meter.spentExpired, meter.actionsExpired);
        return (i == 0).pick(expired, (i == listNow().last).pick(newest(), closed));
    }

    function unpacked(uint256 i) private view returns (Entry memory) {
        (uint256 packed, uint256 latest) = (entry(i), newest());
        unchecked {
            return
                Entry(i, endOf(packed), uint56(latest >> 16) - uint56(packed >> 16), uint16(latest) - uint16(packed));
        }
    }

    function newest() private view returns (uint256) {
        Window.Meter storage meter = spends().meter;
        return pack(meter.newestEndsAt, meter.spent, meter.actions);
    }

    function placeOf(uint256 i) private view returns (uint256) {
        unchecked {
            uint256 place = uint8(spends().meter.oldest + i - 1);
            return (place < RING).pick(place, uint8(place - RING));
        }
    }

    function spends() private view returns (Window.Spends storage) {
        return windows[0];
    }

    function hasEnded(uint256 packed) private view returns (bool) {
        return block.timestamp >= endOf(packed);
    }

    function pack(uint256 endsAt, uint56 spent, uint16 actions) private pure returns (uint256) {
        return (uint256(uint32(endsAt)) << 72) | (uint256(spent) << 16) | actions;
    }

    function endOf(uint256 packed) private pure returns (uint256) {
        return uint32(packed >> 72);
    }
}

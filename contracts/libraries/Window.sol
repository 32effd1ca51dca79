// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {SpendGroup} from "../types/Past.sol";
import {Bounds} from "./Bounds.sol";

/// @notice Counts dollars and actions over any 24 hours.
/// @dev A spend joins the newest group if that opened under an hour ago, and a group counts until 24 hours after its
/// latest spend. So no 24 hours exceed a cap, and room returns at most an hour late.
library Window {
    uint256 private constant GROUP_SPAN = 1 hours;
    uint256 private constant LENGTH = 24 hours;
    /// @dev Groups open an hour apart and last under 25 hours, so at most 24 are live besides the newest.
    uint256 private constant RING = 24;

    /// @dev One slot, which is all that most spends touch. The window is the running totals less their expired part.
    /// The running totals wrap; their differences stay far below what they wrap at.
    struct Meter {
        uint56 spent;
        uint56 spentExpired;
        uint16 actions;
        uint16 actionsExpired;
        uint32 newestOpenedAt;
        uint32 newestEndsAt;
        uint32 oldestEndsAt;
        uint8 oldest;
        uint8 closed;
    }

    /// @dev The running totals as they stood after the group's last spend.
    struct Group {
        uint32 endsAt;
        uint56 spent;
        uint16 actions;
    }

    struct Spends {
        Meter meter;
        /// The closed groups, packed two to a slot, so that the hourly turn mostly reads and writes the same one.
        uint104[RING] ring;
    }

    /// @notice The dollars and actions of the last 24 hours, and the running total of dollars.
    function usage(Spends storage spends) internal view returns (uint56 dayUsd, uint16 dayActions, uint56 everSpent) {
        Meter storage meter = spends.meter;
        (uint56 spentExpired, uint16 actionsExpired) = (meter.spentExpired, meter.actionsExpired);
        if (block.timestamp >= (meter.closed == 0 ? meter.newestEndsAt : meter.oldestEndsAt)) {
            (uint256 ended, , ) = sweep(spends);
            (spentExpired, actionsExpired) = (uint56(ended >> 16), uint16(ended));
        }
        unchecked {
            return (meter.spent - spentExpired, meter.actions - actionsExpired, meter.spent);
        }
    }

    function add(Spends storage spends, uint56 usd) internal {
        Meter storage meter = spends.meter;
        unchecked {
            bool opensGroup = block.timestamp >= meter.newestOpenedAt + GROUP_SPAN;
            if (opensGroup || (meter.closed != 0 && block.timestamp >= meter.oldestEndsAt)) advance(spends, opensGroup);
            (uint56 spent, uint16 actions) = (meter.spent + usd, meter.actions + 1);
            (meter.spent, meter.actions, meter.newestEndsAt) = (spent, actions, uint32(block.timestamp + LENGTH));
        }
    }

    /// @notice The meter as of now, and the groups that still count, oldest first.
    function current(Spends storage spends) internal view returns (Meter memory meter, Group[] memory groups) {
        meter = spends.meter;
        (uint256 ended, uint256 oldest, uint256 closed) = sweep(spends);
        (meter.spentExpired, meter.actionsExpired) = (uint56(ended >> 16), uint16(ended));
        (meter.oldest, meter.closed) = (uint8(oldest), uint8(closed));
        if (block.timestamp >= meter.newestEndsAt) return (meter, groups);

        groups = new Group[](closed + 1);
        for (uint256 i; i < closed; ++i) {
            uint256 group = spends.ring[(oldest + i) % RING];
            groups[i] = Group(endOf(group), uint56(group >> 16), uint16(group));
        }
        groups[closed] = Group(meter.newestEndsAt, meter.spent, meter.actions);
        meter.oldestEndsAt = groups[0].endsAt;
    }

    /// @notice Starts a meter that has counted nothing from another's total and groups, which `couldHold` accepts.
    function restore(
        Spends storage spends,
        uint56 total,
        SpendGroup[] calldata groups,
        uint32 newestOpenedAt
    ) internal {
        Meter memory meter;
        meter.spentExpired = total;
        for (uint256 i; i < groups.length; ++i) meter.spentExpired -= groups[i].usd;
        meter.spent = meter.spentExpired;
        for (uint256 i; i < groups.length; ++i) {
            if (i != 0) spends.ring[meter.closed++] = pack(meter.newestEndsAt, meter.spent, meter.actions);
            (meter.spent, meter.actions) = (meter.spent + groups[i].usd, meter.actions + groups[i].actions);
            (meter.newestOpenedAt, meter.newestEndsAt) = (newestOpenedAt, groups[i].endsAt);
        }
        meter.oldestEndsAt = endOf(spends.ring[0]);
        spends.meter = meter;
    }

    /// @notice Whether these are spaced as `add` would have left them. The ring holds only as many as can then be live.
    function couldHold(
        uint256 total,
        SpendGroup[] calldata groups,
        uint256 newestOpenedAt
    ) internal view returns (bool) {
        if (total > Bounds.USD || groups.length > RING + 1) return false;
        if (groups.length == 0) return true;
        (uint256 usd, uint256 actions, uint256 endsAt) = (0, 0, 0);
        for (uint256 i; i < groups.length; ++i) {
            SpendGroup calldata group = groups[i];
            uint256 laterSpans = (groups.length - 1 - i) * GROUP_SPAN;
            if (group.endsAt <= endsAt || group.endsAt + laterSpans >= newestOpenedAt + GROUP_SPAN + LENGTH)
                return false;
            (usd, actions, endsAt) = (usd + group.usd, actions + group.actions, group.endsAt);
        }
        bool newestIsSound = endsAt >= newestOpenedAt + LENGTH && endsAt <= block.timestamp + LENGTH;
        return newestIsSound && usd <= total && actions <= Bounds.ACTIONS_PER_DAY;
    }

    /// @dev Drops the groups that have ended and, if `opensGroup`, closes the newest and opens another.
    function advance(Spends storage spends, bool opensGroup) private {
        Meter storage meter = spends.meter;
        (uint256 ended, uint256 oldest, uint256 closed) = sweep(spends);
        if (opensGroup && block.timestamp < meter.newestEndsAt) {
            unchecked {
                spends.ring[(oldest + closed++) % RING] = pack(meter.newestEndsAt, meter.spent, meter.actions);
            }
        }
        uint32 oldestEndsAt = closed == 0 ? 0 : endOf(spends.ring[oldest]);
        uint32 openedAt = opensGroup ? uint32(block.timestamp) : meter.newestOpenedAt;
        (meter.spentExpired, meter.actionsExpired) = (uint56(ended >> 16), uint16(ended));
        (meter.newestOpenedAt, meter.oldestEndsAt) = (openedAt, oldestEndsAt);
        (meter.oldest, meter.closed) = (uint8(oldest), uint8(closed));
    }

    /// @return ended The running totals that have left the window by now, packed as a group's are.
    /// @return oldest Where the closed groups that still count start in the ring.
    /// @return closed How many they are.
    function sweep(Spends storage spends) private view returns (uint256 ended, uint256 oldest, uint256 closed) {
        Meter storage meter = spends.meter;
        if (block.timestamp >= meter.newestEndsAt) return (pack(0, meter.spent, meter.actions), meter.oldest, 0);
        (ended, oldest, closed) = (pack(0, meter.spentExpired, meter.actionsExpired), meter.oldest, meter.closed);
        while (closed != 0) {
            uint256 group = spends.ring[oldest];
            if (block.timestamp < endOf(group)) break;
            unchecked {
                (ended, oldest, closed) = (group, (oldest + 1) % RING, closed - 1);
            }
        }
    }

    function pack(uint256 endsAt, uint256 spent, uint256 actions) private pure returns (uint104) {
        return uint104((endsAt << 72) | (spent << 16) | actions);
    }

    function endOf(uint256 group) private pure returns (uint32) {
        return uint32(group >> 72);
    }
}

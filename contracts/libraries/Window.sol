// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice Counts dollars and actions over any 24 hours.
/// @dev A spend joins the newest group if that opened under an hour ago, and a group counts until 24 hours after its
/// latest spend. So no 24 hours exceed a cap, and room returns at most an hour late.
library Window {
    uint256 private constant GROUP_SPAN = 1 hours;
    uint256 private constant LENGTH = 24 hours;
    /// @dev Groups open an hour apart and last under 25 hours, so at most 24 are live besides the newest.
    uint8 private constant RING = 24;

    /// @dev One slot, which is all that most spends touch. The window is the running totals less their expired part.
    /// The counts of actions wrap; their difference stays far below 2^16.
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
        Group[RING] ring;
    }

    /// @notice The meter as of now, with the groups that have ended left out.
    function current(Spends storage spends) internal view returns (Meter memory meter) {
        meter = spends.meter;
        if (block.timestamp >= meter.newestEndsAt) {
            (meter.spentExpired, meter.actionsExpired, meter.closed) = (meter.spent, meter.actions, 0);
        }
        while (meter.closed != 0 && block.timestamp >= meter.oldestEndsAt) {
            Group storage ended = spends.ring[meter.oldest];
            (meter.spentExpired, meter.actionsExpired) = (ended.spent, ended.actions);
            meter.oldest = (meter.oldest + 1) % RING;
            meter.closed -= 1;
            meter.oldestEndsAt = spends.ring[meter.oldest].endsAt;
        }
    }

    /// @notice The dollars and actions of the last 24 hours, and the dollars of all time.
    function usage(Spends storage spends) internal view returns (uint56 dayUsd, uint16 dayActions, uint56 totalUsd) {
        Meter storage meter = spends.meter;
        (uint56 spentExpired, uint16 actionsExpired) = (meter.spentExpired, meter.actionsExpired);
        if (block.timestamp >= (meter.closed == 0 ? meter.newestEndsAt : meter.oldestEndsAt)) {
            Meter memory fresh = current(spends);
            (spentExpired, actionsExpired) = (fresh.spentExpired, fresh.actionsExpired);
        }
        unchecked {
            return (meter.spent - spentExpired, meter.actions - actionsExpired, meter.spent);
        }
    }

    /// @param usd Within what is left of the total cap, so that the running total cannot overflow.
    function add(Spends storage spends, uint56 usd) internal {
        Meter storage meter = spends.meter;
        unchecked {
            bool opensGroup = block.timestamp >= meter.newestOpenedAt + GROUP_SPAN;
            if (opensGroup || (meter.closed != 0 && block.timestamp >= meter.oldestEndsAt)) advance(spends, opensGroup);
            (uint56 spent, uint16 actions) = (meter.spent + usd, meter.actions + 1);
            (meter.spent, meter.actions, meter.newestEndsAt) = (spent, actions, uint32(block.timestamp + LENGTH));
        }
    }

    /// @notice The groups that count now, oldest first.
    function live(Spends storage spends, Meter memory meter) internal view returns (Group[] memory groups) {
        if (block.timestamp >= meter.newestEndsAt) return groups;
        groups = new Group[](meter.closed + 1);
        for (uint256 i; i < meter.closed; ++i) groups[i] = spends.ring[(meter.oldest + i) % RING];
        groups[meter.closed] = newest(meter);
    }

    /// @dev Drops the groups that have ended and, if `opensGroup`, closes the newest and opens another.
    function advance(Spends storage spends, bool opensGroup) private {
        Meter memory meter = current(spends);
        if (opensGroup && block.timestamp < meter.newestEndsAt) {
            spends.ring[(meter.oldest + meter.closed) % RING] = newest(meter);
            if (meter.closed == 0) meter.oldestEndsAt = meter.newestEndsAt;
            meter.closed += 1;
        }
        Meter storage stored = spends.meter;
        (stored.spentExpired, stored.actionsExpired) = (meter.spentExpired, meter.actionsExpired);
        (stored.oldestEndsAt, stored.oldest, stored.closed) = (meter.oldestEndsAt, meter.oldest, meter.closed);
        if (opensGroup) stored.newestOpenedAt = uint32(block.timestamp);
    }

    function newest(Meter memory meter) private pure returns (Group memory) {
        return Group(meter.newestEndsAt, meter.spent, meter.actions);
    }
}

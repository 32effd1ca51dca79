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

    /// @param meter What `current` returned in this transaction. It is changed in place.
    function add(Spends storage spends, Meter memory meter, uint56 usd) internal {
        if (block.timestamp >= meter.newestOpenedAt + GROUP_SPAN) {
            if (block.timestamp < meter.newestEndsAt) {
                spends.ring[(meter.oldest + meter.closed) % RING] = newest(meter);
                if (meter.closed == 0) meter.oldestEndsAt = meter.newestEndsAt;
                meter.closed += 1;
            }
            meter.newestOpenedAt = uint32(block.timestamp);
        }
        meter.newestEndsAt = uint32(block.timestamp + LENGTH);
        meter.spent += usd;
        unchecked {
            meter.actions += 1;
        }
        spends.meter = meter;
    }

    /// @notice The groups that count now, oldest first.
    function live(Spends storage spends, Meter memory meter) internal view returns (Group[] memory groups) {
        if (block.timestamp >= meter.newestEndsAt) return groups;
        groups = new Group[](meter.closed + 1);
        for (uint256 i; i < meter.closed; ++i) groups[i] = spends.ring[(meter.oldest + i) % RING];
        groups[meter.closed] = newest(meter);
    }

    function dayUsd(Meter memory meter) internal pure returns (uint56) {
        unchecked {
            return meter.spent - meter.spentExpired;
        }
    }

    function dayActions(Meter memory meter) internal pure returns (uint16) {
        unchecked {
            return meter.actions - meter.actionsExpired;
        }
    }

    function newest(Meter memory meter) private pure returns (Group memory) {
        return Group(meter.newestEndsAt, meter.spent, meter.actions);
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ClockChange, Hours, Period, Zone} from "../types/Conditions.sol";
import {PeriodEnd, State} from "../types/State.sol";

/// @notice Periods and hours in the mandate's zone. A local time is a Unix time plus the zone's offset.
/// @dev Linked, since a budget needs it only once in each period.
library Calendar {
    /// @dev Days from 1 March of the year 0, where the count of leap days is simplest, to 1 January 1970.
    uint256 private constant EPOCH_DAYS = 719_468;
    uint256 private constant DAYS_IN_400_YEARS = 146_097;

    /// @notice When the running period ends.
    function endOf(State storage s, Period period) external view returns (uint32) {
        return period == Period.Life ? type(uint32).max : runningEnd(s, period).time;
    }

    /// @notice Fixes the ends of the running periods, which the next zone then cannot move.
    function fixEnds(State storage s) external {
        for (uint256 i; i < uint256(Period.Life); ++i) {
            if ((s.periodsUsed >> i) & 1 != 0) s.fixedEnds[Period(i)] = runningEnd(s, Period(i));
        }
    }

    function isWithinHours(State storage s) external view returns (bool) {
        Hours memory span = s.conditions.openHours;
        (uint256 local, ) = localTime(s.conditions.zone);
        (uint256 from, uint256 to) = (uint256(span.from) * 1 minutes, uint256(span.to) * 1 minutes);
        // Counted from the opening, a span that runs past midnight stays on the day of its start.
        uint256 sinceOpening = local - from;
        uint256 length = to > from ? to - from : to + 1 days - from;
        // slither-disable-next-line weak-prng: a time of day, not a draw
        return (span.weekdays >> weekdayOf(sinceOpening / 1 days)) & 1 != 0 && sinceOpening % 1 days < length;
    }

    /// @notice The local time at which the period after the one that holds `local` starts.
    function nextStart(Period period, uint256 local) internal pure returns (uint256) {
        uint256 day = local / 1 days;
        if (period == Period.Day) return (day + 1) * 1 days;
        if (period == Period.Week) return (day + 7 - weekdayOf(day)) * 1 days;
        uint256 months =
            period == Period.Month
                ? 1
                : period == Period.Quarter
                    ? 3
                    : 12;
        return firstDayOf((monthOf(day) / months + 1) * months) * 1 days;
    }

    /// @dev No stretch of the calendar comes twice, whether the clocks go back or the zone moves west.
    function runningEnd(State storage s, Period period) private view returns (PeriodEnd memory end) {
        end = s.fixedEnds[period];
        if (block.timestamp < end.time) return end;
        Zone storage zone = s.conditions.zone;
        (, uint256 latest) = localTime(zone);
        uint256 local = nextStart(period, Math.max(latest, end.local));
        return PeriodEnd(uint32(timeOf(zone, local)), uint32(local));
    }

    /// @return local What the zone's clocks show now.
    /// @return latest The latest that they have shown.
    function localTime(Zone storage zone) private view returns (uint256 local, uint256 latest) {
        int256 offset = zone.offset;
        for (uint256 i; i < zone.changes.length; ++i) {
            ClockChange storage change = zone.changes[i];
            if (block.timestamp < change.since) break;
            latest = Math.max(latest, shifted(change.since, offset));
            offset = change.offset;
        }
        local = shifted(block.timestamp, offset);
        // The clocks changed just as they would have shown that.
        latest = Math.max(Math.saturatingSub(latest, 1), local);
    }

    /// @dev The first moment at which the zone's clocks show `local` or later.
    function timeOf(Zone storage zone, uint256 local) private view returns (uint256 time) {
        time = shifted(local, -zone.offset);
        for (uint256 i; i < zone.changes.length; ++i) {
            ClockChange storage change = zone.changes[i];
            if (time < change.since) break;
            time = Math.max(change.since, shifted(local, -change.offset));
        }
    }

    function shifted(uint256 time, int256 offset) private pure returns (uint256) {
        int256 moved = int256(time) + offset * 1 minutes;
        return moved < 0 ? 0 : uint256(moved);
    }

    /// @dev From 0 for Monday. The first day of 1970 was a Thursday.
    function weekdayOf(uint256 day) private pure returns (uint256) {
        // slither-disable-next-line weak-prng: a weekday, not a draw
        return (day + 3) % 7;
    }

    /// @dev Months count from January of the year 0. A guess by their mean length is out by one at most.
    function monthOf(uint256 day) private pure returns (uint256 month) {
        month = ((day + EPOCH_DAYS) * 400 * 12) / DAYS_IN_400_YEARS + 2;
        if (firstDayOf(month + 1) <= day) return month + 1;
        if (firstDayOf(month) > day) return month - 1;
    }

    /// @dev Years start in March here, so that a leap day comes last, and each five months have 153 days.
    function firstDayOf(uint256 month) private pure returns (uint256) {
        // slither-disable-next-line weak-prng,divide-before-multiply: whole years and the months left over
        (uint256 year, uint256 sinceMarch) = ((month - 2) / 12, (month - 2) % 12);
        return year * 365 + year / 4 - year / 100 + year / 400 + (153 * sinceMarch + 2) / 5 - EPOCH_DAYS;
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Calendar} from "../contracts/libraries/Calendar.sol";
import {ClockChange, Hours, Period} from "../contracts/types/Conditions.sol";
import {State} from "../contracts/types/State.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Shipped} from "./base/Shipped.sol";

/// @notice The shipped `Calendar` agrees with one that counts off weeks, leap days and months, and never divides a time.
/// @dev Every period that ends before 2^32, in February 2106, which is as far as the contracts' times go.
/// @custom:driver
/// @custom:halmos --solver-command integers
contract Periods {
    /// @dev 5 January 1970.
    uint256 private constant FIRST_MONDAY = 4 days;

    State private s;

    function setUp() external {
        Shipped.install("Calendar");
    }

    function check_day() external {
        uint256 start = any(16) * 1 days;
        assertEnds(Period.Day, start, start + 1 days);
    }

    /// @dev The first week has only four days.
    function check_week() external {
        uint256 end = FIRST_MONDAY + any(16) * 1 weeks;
        assertEnds(Period.Week, end == FIRST_MONDAY ? 0 : end - 1 weeks, end);
    }

    /// @custom:halmos --solver-command "integers --exhaustive"
    function check_month() external {
        (uint256 year, uint256 month) = (any(8), below(12, 4));
        assertEnds(Period.Month, startOf(year, month), startOf(year, month + 1));
    }

    /// @custom:halmos --solver-command "integers --exhaustive"
    function check_quarter() external {
        (uint256 year, uint256 quarter) = (any(8), any(2));
        assertEnds(Period.Quarter, startOf(year, 3 * quarter), startOf(year, 3 * quarter + 3));
    }

    /// @custom:halmos --solver-command "integers --exhaustive"
    function check_year() external {
        uint256 year = any(8);
        assertEnds(Period.Year, startOf(year, 0), startOf(year, 12));
    }

    /// @notice Hours are open on a chosen weekday from their start, and past midnight if they end no later than that.
    /// @dev Any span that `setConditions` takes, in any zone with no change of clocks, from 5 January 1970 on.
    function check_hours() external {
        Hours memory span = Hours(uint8(any(7)), uint16(below(1440, 11)), uint16(below(1441, 11)));
        VM.assume(span.from != span.to);
        int16 offset = anyOffset();
        (s.conditions.openHours, s.conditions.zone.offset) = (span, offset);
        (uint256 weekday, uint256 second, uint256 time) = (below(7, 3), below(1 days, 17), any(32));
        VM.assume(shifted(time, offset) == int256(FIRST_MONDAY + any(16) * 1 weeks + weekday * 1 days + second));
        VM.warp(time);

        bool today = (span.weekdays >> weekday) & 1 == 1;
        bool yesterday = (span.weekdays >> ((weekday + 6) % 7)) & 1 == 1;
        (bool begun, bool ended) = (second >= uint256(span.from) * 60, second >= uint256(span.to) * 60);
        bool isOpen = Calendar.isWithinHours(s);
        if (span.from < span.to) assert(isOpen == (today && begun && !ended));
        else assert(isOpen == (begun ? today : yesterday && !ended));
    }

    /// @notice A day ends at the first moment when the zone's clocks show the next, even if they jump or go back.
    /// @dev Any offsets, with one change of clocks at any time after the first day of 1970.
    function check_zone() external {
        (int16 first, ClockChange memory change) = (anyOffset(), ClockChange(uint32(any(32)), anyOffset()));
        s.conditions.zone.offset = first;
        s.conditions.zone.changes.push(change);
        (uint256 time, int256 midnight) = (any(32), int256(any(16) * 1 days));
        VM.assume(time >= 1 days && change.since >= 1 days && midnight < 2 ** 32 - 1 days);
        int256 shown = latestShown(time, first, change);
        VM.assume(midnight - 1 days <= shown && shown < midnight);
        VM.warp(time);

        uint256 end = Calendar.endOf(s, Period.Day);
        assert(latestShown(end - 1, first, change) < midnight && midnight <= latestShown(end, first, change));
    }

    /// @notice A new zone leaves the running day's end alone, and the day after it is the next in the calendar or later.
    /// @dev Any two zones with no change of clocks.
    function check_move() external {
        (int16 from, int16 to, uint256 time, uint256 later) = (anyOffset(), anyOffset(), any(32), any(32));
        VM.assume(time >= 1 days && later >= time && later < 2 ** 32 - 3 days);
        (s.conditions.zone.offset, s.periodsUsed) = (from, 1);
        VM.warp(time);
        uint256 end = Calendar.endOf(s, Period.Day);
        Calendar.fixEnds(s);
        s.conditions.zone.offset = to;

        VM.warp(later);
        uint256 next = Calendar.endOf(s, Period.Day);
        if (later < end) assert(next == end);
        else assert(next > later && shifted(next, to) >= shifted(end, from) + 1 days);
    }

    /// @dev At every second from `start` up to `end`, in UTC.
    function assertEnds(Period period, uint256 start, uint256 end) private {
        uint256 time = start + any(9) * 1 days + (any(17) % 1 days);
        VM.assume(time < end);
        VM.assume(end < 2 ** 32);
        VM.warp(time);
        assert(Calendar.endOf(s, period) == end);
    }

    /// @param year Since 1970.
    /// @param month From 0 for January, to 12 for the next.
    function startOf(uint256 year, uint256 month) private pure returns (uint256) {
        uint8[12] memory lengths = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        unchecked {
            uint256 count = 365 * year;
            for (uint256 m; m < 12; ++m) count += one(m < month) * lengths[m];
            for (uint256 y = 1970; y <= 2106; ++y) {
                bool isLeap = y % 4 == 0 && (y % 100 != 0 || y % 400 == 0);
                if (isLeap) count += one(12 * year + month > 12 * (y - 1970) + 1);
            }
            return count * 1 days;
        }
    }

    /// @dev The latest local time that the clocks have shown by `time`.
    function latestShown(uint256 time, int16 first, ClockChange memory change) private pure returns (int256) {
        if (time < change.since) return shifted(time, first);
        (int256 before, int256 since) = (shifted(change.since, first) - 1, shifted(time, change.offset));
        return before > since ? before : since;
    }

    function shifted(uint256 time, int256 offset) private pure returns (int256) {
        unchecked {
            return int256(time) + offset * 60;
        }
    }

    /// @dev From 12 hours behind UTC to 14 ahead, in minutes.
    function anyOffset() private pure returns (int16 offset) {
        offset = int16(uint16(any(16)));
        VM.assume(offset >= -720 && offset <= 840);
    }

    function below(uint256 limit, uint256 bits) private pure returns (uint256 value) {
        value = any(bits);
        VM.assume(value < limit);
    }

    function any(uint256 bits) private pure returns (uint256) {
        return SVM.createUint(bits, "value");
    }

    /// @dev Counts without a branch, each of which would double the paths.
    function one(bool condition) private pure returns (uint256 bit) {
        assembly ("memory-safe") {
            bit := condition
        }
    }
}

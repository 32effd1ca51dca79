// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Budget, ClockChange, Conditions, Hours, Sales, Zone} from "../types/Conditions.sol";
import {
    GOVERNED,
    GUARDED,
    HAS_HOURS,
    HAS_MARKET_HOURS,
    HAS_RESERVE,
    HAS_SHARE,
    NEEDS_REFERENCE,
    State
} from "../types/State.sol";
import {Bounds} from "./Bounds.sol";
import {BudgetLists} from "./BudgetLists.sol";
import {Calendar} from "./Calendar.sol";
import {Dollars} from "./Dollars.sol";
import {Keys} from "./Keys.sol";
import {Record} from "./Record.sol";

/// @notice What the governor can add to a mandate: its conditions and its budgets.
library Additions {
    using Record for Record.Head;

    uint256 private constant MINUTES_IN_DAY = 24 * 60;
    uint256 private constant EVERY_WEEKDAY = 127;

    function setConditions(State storage s, Conditions calldata conditions) external {
        Keys.requireGovernor(s);
        requireInBounds(conditions);
        if (conditions.sales == Sales.Free && s.conditions.sales != Sales.Free && !s.freeSalesPermitted) {
            Keys.requireOwner(s);
        }
        Calendar.fixEnds(s);
        (s.conditions, s.freeSalesPermitted) = (conditions, false);

        uint16 switches = s.terms.switches & (GUARDED | GOVERNED);
        if (conditions.openHours.weekdays != 0) switches |= HAS_HOURS;
        if (conditions.marketHoursOnly) switches |= HAS_MARKET_HOURS;
        if (conditions.reserve != 0) switches |= HAS_RESERVE;
        if (conditions.shareBps != 0) switches |= HAS_SHARE;
        if (conditions.requireReference) switches |= NEEDS_REFERENCE;
        s.terms.switches = switches;
        s.terms.version += 1;
        s.head.append(Record.Kind.ConditionsSet, abi.encode(conditions));
    }

    function setBudgets(State storage s, Budget[] calldata budgets) external {
        Keys.requireGovernor(s);
        BudgetLists.replace(s, 0, budgets);
    }

    function permitFreeSales(State storage s, bool permitted) external {
        Keys.requireOwner(s);
        s.freeSalesPermitted = permitted;
        // No total limits free sales, so the owner must be able to end them whoever governs.
        if (!permitted && s.conditions.sales == Sales.Free) {
            s.conditions.sales = Sales.Ask;
            s.terms.version += 1;
        }
        s.head.append(Record.Kind.FreeSalesPermitted, abi.encode(permitted));
    }

    function requireInBounds(Conditions calldata conditions) private pure {
        require(
            conditions.unlistedPerPayment <= Bounds.USD && conditions.reserve <= Bounds.USD,
            ICovenant.OutOfBounds("dollars")
        );
        require(conditions.shareBps <= Dollars.BPS, ICovenant.OutOfBounds("shareBps"));
        Hours calldata span = conditions.openHours;
        require(
            span.weekdays == 0 ||
                (span.weekdays <= EVERY_WEEKDAY &&
                    span.from < MINUTES_IN_DAY &&
                    span.to <= MINUTES_IN_DAY &&
                    span.from != span.to),
            ICovenant.OutOfBounds("hours")
        );

        Zone calldata zone = conditions.zone;
        bool isSound = bytes(zone.name).length <= Bounds.NAME_BYTES && isOffset(zone.offset);
        require(isSound && zone.changes.length <= Bounds.CLOCK_CHANGES, ICovenant.OutOfBounds("zone"));
        for (uint256 i; i < zone.changes.length; ++i) {
            ClockChange calldata change = zone.changes[i];
            require(
                isOffset(change.offset) && (i == 0 || change.since > zone.changes[i - 1].since),
                ICovenant.OutOfBounds("zone")
            );
        }
    }

    function isOffset(int256 offset) private pure returns (bool) {
        return offset >= Bounds.LEAST_OFFSET && offset <= Bounds.MOST_OFFSET;
    }
}

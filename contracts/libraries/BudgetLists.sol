// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Budget, Period, Slice} from "../types/Conditions.sol";
import {Counter, State} from "../types/State.sol";
import {Bounds} from "./Bounds.sol";
import {Budgets} from "./Budgets.sol";
import {Calendar} from "./Calendar.sol";
import {Record} from "./Record.sol";

/// @notice Sets and lists the budgets of the mandate, or of one grant. Its callers check who may.
library BudgetLists {
    using Record for Record.Head;

    /// @param grant Zero for the mandate.
    function replace(State storage s, uint32 grant, Budget[] calldata budgets) internal {
        require(budgets.length <= Bounds.BUDGETS, ICovenant.OutOfBounds("budgets"));
        uint176[] memory old = keysOf(s, grant);
        for (uint256 i; i < old.length; ++i) setPeriods(s, old[i], 0);

        uint176[] memory keys = new uint176[](budgets.length);
        (uint8 periods, uint256 onSlice) = (0, 0);
        for (uint256 i; i < budgets.length; ++i) {
            uint176 key = keys[i] = keyOf(grant, budgets[i]);
            require(i == 0 || key > keys[i - 1], ICovenant.OutOfBounds("budgets"));
            if (i != 0 && key >> 8 != keys[i - 1] >> 8) (periods, onSlice) = (0, 0);
            require(++onSlice <= Bounds.BUDGETS_PER_SLICE, ICovenant.OutOfBounds("budgets"));
            periods |= uint8(1 << uint8(key));
            setPeriods(s, key, periods);
            s.periodsUsed |= periods;
            setCounter(s, key, budgets[i]);
        }
        if (grant == 0) s.budgetList = keys;
        s.head.append(Record.Kind.BudgetsSet, abi.encode(grant, budgets));
    }

    /// @notice Each budget with what is spent in the running period, and its end.
    function list(State storage s, uint32 grant) internal view returns (Budget[] memory budgets) {
        uint176[] memory keys = keysOf(s, grant);
        budgets = new Budget[](keys.length);
        for (uint256 i; i < keys.length; ++i) {
            (uint256 key, Counter storage counter) = (keys[i], s.counters[keys[i]]);
            Period period = Budgets.periodOf(key);
            address account = grant == 0 ? address(uint160(key >> 8)) : address(0);
            uint32 endsAt = Calendar.endOf(s, period);
            budgets[i] = Budget(Slice(key >> 168), account, period, counter.amount, Budgets.spentOf(counter), endsAt);
        }
    }

    /// @notice A grant's own budget for a period, or more than any budget if it has none.
    function amountOf(State storage s, uint32 grant, Period period) internal view returns (uint256) {
        if ((s.grants[grant].periods >> uint8(period)) & 1 == 0) return type(uint256).max;
        return s.counters[Budgets.keyOf(Slice.Grant, grant) + uint8(period)].amount;
    }

    function keysOf(State storage s, uint32 grant) private view returns (uint176[] memory keys) {
        if (grant == 0) return s.budgetList;
        uint256 periods = s.grants[grant].periods;
        uint256 count;
        for (uint256 rest = periods; rest != 0; rest &= rest - 1) ++count;
        keys = new uint176[](count);
        for (uint256 i; i < count; (i, periods) = (i + 1, periods & (periods - 1))) {
            keys[i] = uint176(Budgets.keyOf(Slice.Grant, grant) + Budgets.shortestIn(periods));
        }
    }

    function keyOf(uint32 grant, Budget calldata budget) private pure returns (uint176) {
        Slice slice = budget.slice;
        bool hasAccount = slice == Slice.Payee || slice == Slice.Stock;
        require(
            (slice == Slice.Grant) == (grant != 0) && hasAccount == (budget.account != address(0)),
            ICovenant.OutOfBounds("slice")
        );
        return uint176(Budgets.keyOf(slice, hasAccount ? uint160(budget.account) : grant) + uint8(budget.period));
    }

    function setCounter(State storage s, uint256 key, Budget calldata budget) private {
        require(budget.amount <= Bounds.USD && budget.spent <= Bounds.USD, ICovenant.OutOfBounds("dollars"));
        Counter storage counter = s.counters[key];
        counter.amount = budget.amount;
        // A call can wait in a timelock past the end of the period that its figure is for.
        if (block.timestamp < budget.endsAt && budget.spent > Budgets.spentOf(counter)) {
            Budgets.restart(s, key, budget.spent);
        }
    }

    /// @dev Each slice's mask is in a slot that its decisions read anyway.
    function setPeriods(State storage s, uint256 key, uint8 periods) private {
        (Slice slice, uint160 id) = (Slice(key >> 168), uint160(key >> 8));
        if (slice == Slice.Everything) s.terms.periods = periods;
        else if (slice == Slice.Grant) s.grants[uint32(id)].periods = periods;
        else if (slice == Slice.Payee) s.payees[address(id)].periods = periods;
        else if (slice == Slice.Unlisted) s.unlistedPeriods = periods;
        else s.tokens[address(id)].periods = periods;
    }
}

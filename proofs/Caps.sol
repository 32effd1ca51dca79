// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Bounds} from "../contracts/libraries/Bounds.sol";
import {Budgets} from "../contracts/libraries/Budgets.sol";
import {Calendar} from "../contracts/libraries/Calendar.sol";
import {Lineage} from "../contracts/libraries/Lineage.sol";
import {Rules} from "../contracts/libraries/Rules.sol";
import {Period, Slice} from "../contracts/types/Conditions.sol";
import {Decision, Reach} from "../contracts/types/Decision.sol";
import {Limits, RIGHT_DELEGATE, RIGHT_PAY} from "../contracts/types/Mandate.sol";
import {Counter, FOLLOWS_BUDGET, GOVERNED, Grant, State} from "../contracts/types/State.sol";
import {AnyPeriodEnd} from "./base/AnyPeriodEnd.sol";
import {Branchless} from "./base/Branchless.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Claims} from "./base/Claims.sol";

/// @notice What `Rules.checkLimits` lets pass is within every cap and budget, and `Rules.charge` adds it to each.
/// @custom:halmos --loop 16
contract Caps is Claims {
    using Branchless for bool;

    uint32 private constant DEPTH = uint32(Bounds.GRANT_DEPTH);
    uint256 private constant SOME_TIME = 1_800_000_000;
    uint56 private constant WIDEST = type(uint56).max;

    State private s;

    function setUp() external {
        SVM.enableSymbolicStorage(address(this));
        VM.etch(address(Calendar), type(AnyPeriodEnd).runtimeCode);
        VM.warp(SVM.createUint(32, "time"));
    }

    function check_whatPassesIsWithinEveryCap(
        uint200 usd,
        uint56[4] calldata used,
        uint16 actions,
        bool free
    ) external proves {
        Decision memory decision;
        (decision.dayUsd, decision.totalUsd, decision.dayActions) = (used[0], used[1], actions);
        (decision.reach.room, decision.reach.perAction, decision.free) = (used[2], used[3], free);

        Rules.checkLimits(s, decision, usd);

        VM.assume(decision.reasons == 0);
        unchecked {
            claim((decision.usd == usd).and(usd <= s.limits.perAction).and(usd <= used[3]));
            claim((uint256(usd) + used[0] <= s.limits.perDay).and(actions < s.limits.actionsPerDay));
            claim(free.or((uint256(usd) + used[1] <= s.limits.total).and(usd <= used[2])));
        }
    }

    /// @dev It takes the least as the contract does, which spares the solver a long chain of comparisons.
    function check_theRoomIsTheLeastThatAnyAncestorHasLeft() external proves {
        for (uint32 id = 1; id <= DEPTH; ++id) placeInLine(id, anyUsd("budget"), 0);
        uint256 least = leftOf(DEPTH);
        for (uint32 id = DEPTH - 1; id >= 1; --id) least = Math.min(least, leftOf(id));
        Reach memory reach;

        Lineage.trace(s, DEPTH, reach);

        claim(reach.room == least);
    }

    /// @dev On a line of three, the solver can follow the comparisons too.
    function check_theRoomFitsEveryBudgetOfAShortLine() external {
        for (uint32 id = 1; id <= 3; ++id) placeInLine(id, anyUsd("budget"), 0);
        Reach memory reach;

        Lineage.trace(s, 3, reach);

        for (uint32 id = 1; id <= 3; ++id) VM.assertTrue(fits(reach.room, s.grants[id].spent, s.grants[id].budget));
    }

    function check_aRootThatFollowsHasTheTotalAsItsBudget(bool isChild) external proves {
        placeInLine(1, Bounds.USD, 0);
        placeInLine(2, Bounds.USD, 0);
        s.grants[1].flags = FOLLOWS_BUDGET;
        Reach memory reach;

        if (isChild) Lineage.trace(s, 2, reach);
        else Lineage.trace(s, 1, reach);

        uint256 budget = (s.terms.switches & GOVERNED != 0).pick(s.ceiling.total, s.limits.total);
        claim(fits(reach.room, s.grants[1].spent, budget));
    }

    function check_aMaskGivesItsShortestPeriodFirst(uint8 periods) external proves {
        VM.assume((periods != 0).and(periods < 2 << uint8(Period.Life)));
        uint256 bit = 1 << Budgets.shortestIn(periods);
        unchecked {
            claim((periods & bit != 0).and(periods & (bit - 1) == 0));
        }
    }

    /// @dev A slice has at most three budgets. These two masks have every period between them.
    /// @custom:halmos --solver-timeout-branching 10ms
    function check_whatPassesABudgetFitsAndIsCounted(
        uint168 slice,
        bool isOdd,
        uint200 usd,
        uint256 key
    ) external proves {
        uint256 periods = isOdd ? 0x2a : 0x15;
        Counter memory old = s.counters[key];
        Decision memory decision;

        Budgets.check(s, decision, uint256(slice) << 8, periods, usd);
        VM.assume(decision.reasons == 0);
        Budgets.charge(s, uint256(slice) << 8, periods, usd);

        claimCounted(key, old, (key >> 8 == slice).and((periods >> uint8(key)) & 1 != 0), usd);
    }

    /// @param budgeted The one grant in the line that has a monthly budget, or zero for the budget on everything.
    function check_everyAncestorIsCheckedAndCharged(uint32 budgeted, uint256 key) external proves {
        uint56 usd = anyUsd("usd");
        Decision memory decision;
        uint256 month = layLine(concrete(budgeted), decision);
        (Counter memory old, uint56 freeUsd) = (s.counters[key], s.terms.freeUsd);
        uint56[] memory spent = new uint56[](DEPTH + 1);
        for (uint32 id = 1; id <= DEPTH; ++id) spent[id] = s.grants[id].spent;

        Rules.checkLimits(s, decision, usd);
        VM.assume(decision.reasons == 0);
        Rules.charge(s, decision, usd);

        unchecked {
            for (uint32 id = 1; id <= DEPTH; ++id) claim(s.grants[id].spent == spent[id] + usd);
        }
        claim((s.spends.meter.spent == usd).and(s.spends.meter.actions == 1).and(s.terms.freeUsd == freeUsd));
        claimCounted(key, old, key == month, usd);
    }

    function check_aFreeSaleCountsInTheDayAlone(uint56 usd, uint32 id, uint256 key) external proves {
        Decision memory decision;
        layLine(0, decision);
        decision.free = true;
        (uint256 spent, Counter memory old) = (s.grants[id].spent, s.counters[key]);
        uint56 freeUsd = s.terms.freeUsd;

        Rules.charge(s, decision, usd);

        unchecked {
            claim((s.spends.meter.spent == usd).and(s.terms.freeUsd == freeUsd + usd).and(s.grants[id].spent == spent));
        }
        claimCounted(key, old, false, usd);
    }

    /// @dev A line of the greatest depth under no caps but one budget, with an empty window.
    /// @return month The budget's key.
    function layLine(uint32 budgeted, Decision memory decision) private returns (uint256 month) {
        uint8 monthly = uint8(1 << uint8(Period.Month));
        for (uint32 id = 1; id <= DEPTH; ++id) placeInLine(id, WIDEST, id == budgeted ? monthly : 0);
        s.limits = Limits(WIDEST, WIDEST, WIDEST, WIDEST, 1);
        delete s.spends.meter;
        VM.warp(SOME_TIME);
        Lineage.trace(s, DEPTH, decision.reach);
        (decision.grant, decision.periods, decision.reach.room) = (DEPTH, budgeted == 0 ? monthly : 0, WIDEST);
        return Budgets.keyOf(budgeted == 0 ? Slice.Everything : Slice.Grant, budgeted) + uint8(Period.Month);
    }

    /// @dev It may have spent any amount.
    function placeInLine(uint32 id, uint56 budget, uint8 periods) private {
        (uint56 spent, uint8 rights) = (anyUsd("spent"), RIGHT_PAY | RIGHT_DELEGATE);
        s.grants[id] = Grant(spent, budget, id - 1, 0, periods, 0, 0, address(1), WIDEST, 1, rights, 0, 0, 0);
    }

    /// @dev A counter that is touched fits its budget after the charge, and keeps its end unless that has come.
    function claimCounted(uint256 key, Counter memory old, bool isTouched, uint256 usd) private {
        Counter memory counter = s.counters[key];
        bool wasRunning = block.timestamp < old.endsAt;
        unchecked {
            bool isCounted = (counter.spent == wasRunning.pick(old.spent, 0) + usd).and(counter.spent <= old.amount);
            claim(isTouched.implies(isCounted.and(block.timestamp < counter.endsAt)));
        }
        claim((counter.amount == old.amount).and(isTouched.or(counter.spent == old.spent)));
        claim(wasRunning.or(!isTouched).implies(counter.endsAt == old.endsAt));
    }

    function leftOf(uint32 id) private view returns (uint256) {
        return Math.saturatingSub(s.grants[id].budget, s.grants[id].spent);
    }

    function fits(uint256 room, uint56 spent, uint256 budget) private pure returns (bool) {
        unchecked {
            return (room == 0).or((spent <= budget).and(room <= budget - spent));
        }
    }

    function anyUsd(string memory name) private pure returns (uint56) {
        return uint56(SVM.createUint(56, name));
    }

    /// @dev Takes each value up to the greatest depth on a path of its own.
    function concrete(uint32 id) private pure returns (uint32) {
        for (uint32 value; value < DEPTH; ++value) {
            if (id == value) return value;
        }
        return DEPTH;
    }
}

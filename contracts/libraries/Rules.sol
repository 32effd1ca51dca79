// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Slice} from "../types/Conditions.sol";
import {Decision, Reach} from "../types/Decision.sol";
import {Header} from "../types/Intents.sol";
import {Limits} from "../types/Mandate.sol";
import {Grant, HAS_HOURS, HAS_RESERVE, State, Terms} from "../types/State.sol";
import {Budgets} from "./Budgets.sol";
import {Calendar} from "./Calendar.sol";
import {Causes} from "./Causes.sol";
import {Lineage} from "./Lineage.sol";
import {Marks} from "./Marks.sol";
import {Nonces} from "./Nonces.sol";
import {Portfolio} from "./Portfolio.sol";
import {Reasons} from "./Reasons.sol";
import {Signatures} from "./Signatures.sol";
import {Window} from "./Window.sol";

/// @notice The steps that payments, trades and commits share, in the order in which they take them. The checks only
/// ever add to a decision's reasons, `useOrHold` acts on the result, and `charge` counts what then moved.
library Rules {
    using Window for Window.Spends;

    /// @notice Begins a decision, which has its intent's hash, with the rules that need no price.
    function checkStanding(State storage s, Decision memory decision, Header memory header, uint8 right) internal view {
        (uint32 id, uint32 nonce, Reach memory reach) = (header.grant, header.nonce, decision.reach);
        (decision.grant, decision.nonce) = (id, nonce);
        (decision.deadline, decision.mandateVersion) = (header.deadline, header.mandateVersion);
        decision.evidence = header.evidence;
        Lineage.trace(s, id, reach);
        require(!reach.ended, ICovenant.NotAgent());

        uint56 everSpent;
        (decision.dayUsd, decision.dayActions, everSpent) = s.spends.usage();
        Terms storage terms = s.terms;
        (uint256 version, uint256 expiry, uint56 freeUsd) = (terms.version, terms.expiry, terms.freeUsd);
        (bool frozenByOwner, bool frozenByGuardian) = (terms.frozenByOwner, terms.frozenByGuardian);
        (decision.switches, decision.periods, decision.deficits) = (terms.switches, terms.periods, terms.deficits);
        (decision.repeatWindow, decision.spilledUntil) = (terms.repeatWindow, terms.spilledUntil);
        decision.payeesPerPayment = terms.payeesPerPayment;
        unchecked {
            decision.totalUsd = everSpent - freeUsd;
        }

        uint256 reasons;
        if (frozenByOwner || frozenByGuardian) reasons |= Reasons.FROZEN;
        if (block.timestamp >= expiry) reasons |= Reasons.MANDATE_EXPIRED;
        if (block.timestamp >= reach.expiry) reasons |= Reasons.GRANT_INACTIVE;
        if (reach.rights & right == 0) reasons |= Reasons.RIGHT_MISSING;
        if (block.timestamp >= header.deadline) reasons |= Reasons.INTENT_EXPIRED;
        if (header.mandateVersion != version) reasons |= Reasons.STALE_MANDATE_VERSION;
        if (decision.switches & HAS_HOURS != 0 && !Calendar.isWithinHours(s)) {
            reasons |= Reasons.OUTSIDE_HOURS;
            decision.causes = Causes.HOURS;
        }

        // A hold takes the nonce and keeps it for that one intent.
        if (Nonces.isUsed(s, s.grants[id], id, nonce)) {
            decision.marked = Marks.isHeld(s, decision.intent);
            if (!decision.marked) reasons |= Reasons.ALREADY_USED;
        }
        decision.reasons = reasons;
    }

    /// @param anyRight `RIGHT_ANY_PAYEE` for a payee, or `RIGHT_ANY_TOKEN` for a token.
    function inScope(
        State storage s,
        Decision memory decision,
        uint256 anyRight,
        address account
    ) internal view returns (bool) {
        return decision.reach.rights & anyRight != 0 || Lineage.inScope(s, decision.grant, anyRight, account);
    }

    /// @notice Adds a condition that failed, under the reason that it shares.
    function fail(Decision memory decision, uint256 reason, uint256 cause) internal pure {
        decision.reasons |= reason;
        decision.causes |= cause;
    }

    /// @notice The limits in dollars and actions, for an intent worth `usd`, which is below 2^200.
    function checkLimits(State storage s, Decision memory decision, uint256 usd) internal view {
        (Limits storage limits, Reach memory reach) = (s.limits, decision.reach);
        uint256 reasons;
        if (usd > limits.perAction || usd > reach.perAction) reasons |= Reasons.NOTIONAL_EXCEEDED;
        if (decision.dayActions >= limits.actionsPerDay) reasons |= Reasons.DAILY_COUNT_EXCEEDED;
        if (usd > limits.approvalAbove && limits.approvalAbove != type(uint56).max)
            reasons |= Reasons.APPROVAL_REQUIRED;
        if (decision.deficits != 0) reasons |= Reasons.DEFICIT;
        unchecked {
            if (usd + decision.dayUsd > limits.perDay) reasons |= Reasons.DAILY_NOTIONAL_EXCEEDED;
            if (!decision.free && (usd + decision.totalUsd > limits.total || usd > reach.room)) {
                reasons |= Reasons.BUDGET_EXCEEDED;
            }
        }
        decision.reasons |= reasons;
        decision.usd = usd;
        if (decision.free) return;

        uint256 periods = decision.periods;
        if (periods != 0) Budgets.check(s, decision, Budgets.keyOf(Slice.Everything, 0), periods, usd);
        if (!reach.budgeted) return;
        for (uint32 id = decision.grant; id != 0; id = s.grants[id].parent) {
            Budgets.check(s, decision, Budgets.keyOf(Slice.Grant, id), s.grants[id].periods, usd);
        }
    }

    /// @notice For an intent that takes its dollars out of the Vault's stablecoins.
    function checkReserve(State storage s, Decision memory decision) internal view {
        if (decision.switches & HAS_RESERVE == 0) return;
        decision.stablecoinsUsd = Portfolio.stablecoinsUsd(s);
        if (decision.stablecoinsUsd < decision.usd + s.conditions.reserve) {
            fail(decision, Reasons.INSUFFICIENT_FUNDS, Causes.RESERVE);
        }
    }

    /// @notice Ends a priced decision: an approval lifts its holds, and otherwise an earlier hold's reasons stand.
    function checkApproval(State storage s, Decision memory decision) internal view {
        uint256 holds = decision.reasons & Reasons.HOLDS;
        if (holds == 0 && !decision.marked) return;
        decision.marked = true;
        decision.reasons = (decision.reasons ^ holds) | Marks.standing(s, decision, holds);
    }

    /// @notice Checks who sent the intent, then holds it or uses it up.
    /// @return relayed Someone other than the grant's key sent it.
    function useOrHold(
        State storage s,
        Decision memory decision,
        bytes calldata signature
    ) internal returns (bool relayed) {
        address key = decision.reach.key;
        relayed = msg.sender != key;
        require(
            !relayed || Signatures.isValid(key, decision.intent, signature) || Marks.isCarried(s, decision.intent),
            ICovenant.NotAgent()
        );

        uint32 reasons = uint32(decision.reasons);
        if (reasons != 0 && reasons & ~Reasons.HOLDS == 0) {
            require(Marks.hold(s, decision) || !relayed, ICovenant.RelayRefused(reasons));
        } else {
            // A relayer chooses the moment, and must not be able to spend the intent on a denial.
            require(!relayed || reasons == 0, ICovenant.RelayRefused(reasons));
            if (decision.marked) delete s.marks[decision.intent];
        }
        Nonces.use(s, decision.grant, decision.nonce);
    }

    /// @notice Counts one action against the window, the total, the grant and every ancestor, and their budgets.
    /// @param usd At most the allowed decision's, so it is within every budget and no sum of theirs overflows.
    function charge(State storage s, Decision memory decision, uint56 usd) internal {
        s.spends.add(usd);
        unchecked {
            if (decision.free) {
                s.terms.freeUsd += usd;
                return;
            }
            uint256 periods = decision.periods;
            if (periods != 0) Budgets.charge(s, Budgets.keyOf(Slice.Everything, 0), periods, usd);
            uint32 id = decision.grant;
            do {
                Grant storage grant = s.grants[id];
                uint256 key = Budgets.keyOf(Slice.Grant, id);
                (id, periods, grant.spent) = (grant.parent, grant.periods, grant.spent + usd);
                if (periods != 0) Budgets.charge(s, key, periods, usd);
            } while (id != 0);
        }
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Decision} from "../types/Decision.sol";
import {Header} from "../types/Intents.sol";
import {Limits, RIGHT_ANY_TOKEN} from "../types/Mandate.sol";
import {Grant, Mark, State, Terms} from "../types/State.sol";
import {Nonces} from "./Nonces.sol";
import {Reasons} from "./Reasons.sol";
import {Signatures} from "./Signatures.sol";
import {Window} from "./Window.sol";

/// @notice The steps that payments, trades and commits share: one set of rules, one budget.
library Rules {
    using Window for Window.Spends;
    using Window for Window.Meter;

    /// @notice Begins a decision with the rules of standing and of the intent itself.
    function open(
        State storage s,
        Header calldata header,
        bytes32 intent,
        uint8 right
    ) internal view returns (Decision memory) {
        uint32 id = header.grant;
        uint56 room = roomOf(s, id);
        Grant storage grant = s.grants[id];
        Terms memory terms = s.terms;
        uint32 reasons;

        if (terms.frozenByOwner || terms.frozenByGuardian) reasons |= Reasons.FROZEN;
        if (block.timestamp >= terms.expiry) reasons |= Reasons.MANDATE_EXPIRED;
        if (block.timestamp >= grant.expiry) reasons |= Reasons.GRANT_INACTIVE;
        if (grant.rights & right == 0) reasons |= Reasons.RIGHT_MISSING;
        if (block.timestamp >= header.deadline) reasons |= Reasons.INTENT_EXPIRED;
        if (header.mandateVersion != terms.version) reasons |= Reasons.STALE_MANDATE_VERSION;

        // A hold takes the nonce and keeps it for that one intent.
        bool held;
        if (Nonces.isUsed(s, id, header.nonce)) {
            held = s.marks[intent].heldIn != 0;
            if (!held) reasons |= Reasons.ALREADY_USED;
        }
        return Decision(intent, reasons, 0, room, held, terms, s.limits, s.spends.current());
    }

    /// @notice The least budget left along a grant's ancestry. Reverts if the grant has no standing.
    function roomOf(State storage s, uint32 id) internal view returns (uint56 room) {
        require(s.grants[id].key != address(0), ICovenant.NotAgent());
        room = type(uint56).max;
        while (id != 0) {
            Grant storage grant = s.grants[id];
            require(!grant.revoked, ICovenant.NotAgent());
            uint56 left = grant.budget - grant.spent;
            if (left < room) room = left;
            id = grant.parent;
        }
    }

    function inScope(State storage s, uint32 id, address token) internal view returns (bool) {
        return s.grants[id].rights & RIGHT_ANY_TOKEN != 0 || s.scopes[id].hasToken[token];
    }

    /// @notice Adds the dollar limits and the holds, for an intent worth `usd`.
    function weigh(State storage s, Decision memory decision, uint32 id, uint256 usd, bool repeat) internal view {
        Limits memory limits = decision.limits;
        Window.Meter memory meter = decision.meter;
        uint32 reasons;

        if (usd > limits.perAction || usd > s.grants[id].perAction) reasons |= Reasons.NOTIONAL_EXCEEDED;
        if (usd + meter.dayUsd() > limits.perDay) reasons |= Reasons.DAILY_NOTIONAL_EXCEEDED;
        if (meter.dayActions() >= limits.actionsPerDay) reasons |= Reasons.DAILY_COUNT_EXCEEDED;
        if (usd + meter.spent > limits.total || usd > decision.grantRoom) reasons |= Reasons.BUDGET_EXCEEDED;
        if (decision.terms.deficits != 0) reasons |= Reasons.DEFICIT;

        if (usd > limits.approvalAbove && limits.approvalAbove != type(uint56).max) {
            reasons |= Reasons.APPROVAL_REQUIRED;
        }
        if (repeat) reasons |= Reasons.REPEAT;
        if (reasons & Reasons.HOLDS != 0) {
            decision.marked = true;
            Mark storage mark = s.marks[decision.intent];
            bool approved = block.timestamp < mark.approvedUntil && mark.approvedVersion == decision.terms.version;
            if (approved) reasons &= ~Reasons.HOLDS;
        }
        decision.reasons |= reasons;
        decision.usd = usd;
    }

    /// @notice Checks who sent the intent, then holds it or uses it up.
    /// @return relayed Someone other than the grant's key sent it.
    function admit(
        State storage s,
        Header calldata header,
        Decision memory decision,
        bytes calldata signature
    ) internal returns (bool relayed) {
        address key = s.grants[header.grant].key;
        relayed = msg.sender != key;
        require(!relayed || Signatures.isValid(key, decision.intent, signature), ICovenant.NotAgent());

        uint32 reasons = decision.reasons;
        if (reasons != 0 && reasons & ~Reasons.HOLDS == 0) {
            Mark storage mark = s.marks[decision.intent];
            if (mark.heldIn == 0) {
                (mark.heldIn, mark.deadline) = (uint40(block.number), header.deadline);
                s.heldList.push(decision.intent);
            } else {
                require(!relayed, ICovenant.RelayRefused(reasons));
            }
        } else {
            // A relayer chooses the moment, and must not be able to spend the intent on a denial.
            require(!relayed || reasons == 0, ICovenant.RelayRefused(reasons));
            if (decision.marked) delete s.marks[decision.intent];
        }
        Nonces.use(s, header.grant, header.nonce);
    }

    /// @notice Counts one action of `usd` against the window, the total, the grant and every ancestor.
    function charge(State storage s, Decision memory decision, uint32 id, uint56 usd) internal {
        s.spends.add(decision.meter, usd);
        while (id != 0) {
            Grant storage grant = s.grants[id];
            grant.spent += usd;
            id = grant.parent;
        }
    }

    /// @notice How every decision's entry begins. Call it before `charge`, which moves the meter.
    function pack(Header calldata header, Decision memory decision) internal pure returns (bytes memory) {
        Limits memory limits = decision.limits;
        Window.Meter memory meter = decision.meter;
        return
            bytes.concat(
                abi.encodePacked(header.grant, header.nonce, header.deadline, header.mandateVersion, header.evidence),
                abi.encodePacked(
                    limits.perAction,
                    limits.perDay,
                    limits.total,
                    limits.approvalAbove,
                    limits.actionsPerDay
                ),
                abi.encodePacked(
                    meter.dayUsd(),
                    meter.dayActions(),
                    meter.spent,
                    decision.grantRoom,
                    decision.reasons,
                    decision.usd
                )
            );
    }
}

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
import {Cursor} from "./Writer.sol";

/// @notice The steps that payments, trades and commits share: one set of rules, one budget.
library Rules {
    using Window for Window.Spends;

    /// @dev The most that `putBasis` writes.
    uint256 internal constant BASIS_BYTES = 138;
    /// @dev Holds 300 million tokens of 18 decimals.
    uint256 private constant NARROW_BITS = 88;

    /// @notice Begins a decision, which has its intent's hash, with the rules of standing and of the intent itself.
    function open(State storage s, Decision memory decision, Header memory header, uint8 right) internal view {
        (uint32 id, uint32 nonce) = (header.grant, header.nonce);
        Grant storage grant = s.grants[id];
        (decision.grant, decision.nonce) = (id, nonce);
        (decision.deadline, decision.mandateVersion) = (header.deadline, header.mandateVersion);
        decision.evidence = header.evidence;
        (decision.key, decision.rights, decision.grantPerAction) = (grant.key, grant.rights, grant.perAction);
        decision.grantRoom = roomOf(s, grant);
        (decision.dayUsd, decision.dayActions, decision.totalUsd) = s.spends.usage();

        Terms storage terms = s.terms;
        uint256 reasons;
        if (terms.frozenByOwner || terms.frozenByGuardian) reasons |= Reasons.FROZEN;
        if (block.timestamp >= terms.expiry) reasons |= Reasons.MANDATE_EXPIRED;
        if (block.timestamp >= grant.expiry) reasons |= Reasons.GRANT_INACTIVE;
        if (grant.rights & right == 0) reasons |= Reasons.RIGHT_MISSING;
        if (block.timestamp >= header.deadline) reasons |= Reasons.INTENT_EXPIRED;
        if (header.mandateVersion != terms.version) reasons |= Reasons.STALE_MANDATE_VERSION;

        // A hold takes the nonce and keeps it for that one intent.
        if (Nonces.isUsed(s, grant, id, nonce)) {
            decision.marked = s.marks[decision.intent].heldIn != 0;
            if (!decision.marked) reasons |= Reasons.ALREADY_USED;
        }
        decision.reasons = reasons;
    }

    /// @notice The least budget left along a grant's ancestry. Reverts if the grant has no standing.
    function roomOf(State storage s, Grant storage grant) internal view returns (uint256 room) {
        require(grant.key != address(0), ICovenant.NotAgent());
        room = type(uint56).max;
        while (true) {
            require(!grant.revoked, ICovenant.NotAgent());
            uint256 left = uint256(grant.budget) - grant.spent;
            if (left < room) room = left;
            if (grant.parent == 0) break;
            grant = s.grants[grant.parent];
        }
    }

    function inScope(State storage s, Decision memory decision, address token) internal view returns (bool) {
        return decision.rights & RIGHT_ANY_TOKEN != 0 || s.scopes[decision.grant].hasToken[token];
    }

    /// @notice Adds the dollar limits and the holds, for an intent worth `usd`, which is below 2^200.
    function weigh(State storage s, Decision memory decision, uint256 usd, bool repeat) internal view {
        Limits storage limits = s.limits;
        uint256 reasons;

        if (usd > limits.perAction || usd > decision.grantPerAction) reasons |= Reasons.NOTIONAL_EXCEEDED;
        unchecked {
            if (usd + decision.dayUsd > limits.perDay) reasons |= Reasons.DAILY_NOTIONAL_EXCEEDED;
            if (usd + decision.totalUsd > limits.total || usd > decision.grantRoom) reasons |= Reasons.BUDGET_EXCEEDED;
        }
        if (decision.dayActions >= limits.actionsPerDay) reasons |= Reasons.DAILY_COUNT_EXCEEDED;
        if (s.terms.deficits != 0) reasons |= Reasons.DEFICIT;

        if (usd > limits.approvalAbove && limits.approvalAbove != type(uint56).max) {
            reasons |= Reasons.APPROVAL_REQUIRED;
        }
        if (repeat) reasons |= Reasons.REPEAT;
        if (reasons & Reasons.HOLDS != 0 || decision.marked) {
            decision.marked = true;
            Mark storage mark = s.marks[decision.intent];
            // A hold outlasts its cause: otherwise whoever saw a relayed signature could wait, and then send it.
            reasons |= mark.holds;
            bool approved = block.timestamp < mark.approvedUntil && mark.approvedVersion == s.terms.version;
            if (approved) reasons &= ~Reasons.HOLDS;
        }
        decision.reasons |= reasons;
        decision.usd = usd;
    }

    /// @notice Checks who sent the intent, then holds it or uses it up.
    /// @return relayed Someone other than the grant's key sent it.
    function admit(
        State storage s,
        Decision memory decision,
        bytes calldata signature
    ) internal returns (bool relayed) {
        relayed = msg.sender != decision.key;
        require(!relayed || Signatures.isValid(decision.key, decision.intent, signature), ICovenant.NotAgent());

        uint32 reasons = uint32(decision.reasons);
        if (reasons != 0 && reasons & ~Reasons.HOLDS == 0) {
            Mark storage mark = s.marks[decision.intent];
            if (mark.heldIn == 0) {
                (mark.heldIn, mark.holds, mark.deadline) = (uint40(block.number), reasons, decision.deadline);
                s.heldList.push(decision.intent);
            } else {
                require(!relayed, ICovenant.RelayRefused(reasons));
            }
        } else {
            // A relayer chooses the moment, and must not be able to spend the intent on a denial.
            require(!relayed || reasons == 0, ICovenant.RelayRefused(reasons));
            if (decision.marked) delete s.marks[decision.intent];
        }
        Nonces.use(s, decision.grant, decision.nonce);
    }

    /// @notice Counts one action against the window, the total, the grant and every ancestor.
    /// @param usd At most the allowed decision's, so it is within every budget and no sum overflows.
    function charge(State storage s, Decision memory decision, uint56 usd) internal {
        s.spends.add(usd);
        uint32 id = decision.grant;
        do {
            Grant storage grant = s.grants[id];
            unchecked {
                (id, grant.spent) = (grant.parent, grant.spent + usd);
            }
        } while (id != 0);
    }

    /// @notice The bits that an entry gives each of its amounts, which may need 256 and seldom do.
    /// @param amounts All of them, or-ed together.
    function widthOf(uint256 amounts) internal pure returns (uint256) {
        return amounts >> NARROW_BITS == 0 ? NARROW_BITS : 256;
    }

    /// @notice Writes how every decision's entry begins: the header, and the limits and usage that it was made on.
    function putBasis(
        State storage s,
        Cursor cursor,
        Decision memory decision,
        uint256 width
    ) internal view returns (Cursor) {
        Limits storage limits = s.limits;
        cursor = cursor.put(8, width >> 3).put(32, decision.grant).put(32, decision.nonce);
        cursor = cursor.put(32, decision.deadline).put(32, decision.mandateVersion).put(decision.evidence);
        cursor = cursor.put(56, limits.perAction).put(56, limits.perDay).put(56, limits.total);
        cursor = cursor.put(56, limits.approvalAbove).put(16, limits.actionsPerDay);
        cursor = cursor.put(56, decision.dayUsd).put(16, decision.dayActions).put(56, decision.totalUsd);
        return cursor.put(56, decision.grantRoom).put(32, decision.reasons).put(width, decision.usd);
    }
}

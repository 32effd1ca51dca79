// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Period} from "../types/Conditions.sol";
import {Reach} from "../types/Decision.sol";
import {GrantTerms, RIGHT_ANY_PAYEE, RIGHT_ANY_TOKEN, UNSTATED} from "../types/Mandate.sol";
import {
    EDITED_BY_OWNER,
    FOLLOWS_BUDGET,
    FOLLOWS_EXPIRY,
    FOLLOWS_PER_ACTION,
    GOVERNED,
    Grant,
    GUARDED,
    Mark,
    REVOKED,
    State,
    Terms,
    Token
} from "../types/State.sol";
import {GrantDetails, GrantView, MandateDetails, MarkView, Status, TermsView, TokenView} from "../types/Views.sol";
import {BudgetLists} from "./BudgetLists.sol";
import {Calendar} from "./Calendar.sol";
import {Lineage} from "./Lineage.sol";
import {Marks} from "./Marks.sol";

/// @notice Turns storage, which is laid out for gas, into the shapes that the views return.
library Views {
    function status(State storage s) internal view returns (Status memory) {
        Terms storage t = s.terms;
        TermsView memory terms = TermsView(
            t.version,
            t.expiry,
            t.repeatWindow,
            t.oracleMaxAge,
            t.payeesPerPayment,
            t.deficits,
            t.switches & GUARDED != 0,
            t.frozenByOwner,
            t.frozenByGuardian
        );
        bool guardDisabled = s.isDisabled[s.mandate.guard];
        return
            Status(
                s.head,
                terms,
                s.limits,
                s.ownerLimits,
                s.roles,
                guardDisabled,
                s.grantCount,
                s.heldList.length,
                s.tokenList
            );
    }

    function mandateDetails(State storage s) internal view returns (MandateDetails memory details) {
        (details.conditions, details.budgets) = (s.conditions, BudgetLists.list(s, 0));
        for (uint256 i; i < details.periodEnds.length; ++i) details.periodEnds[i] = Calendar.endOf(s, Period(i));
        unchecked {
            details.totalUsd = s.spends.meter.spent - s.terms.freeUsd;
        }
        (details.governed, details.freeSalesPermitted) = (s.terms.switches & GOVERNED != 0, s.freeSalesPermitted);
    }

    function tokenOf(State storage s, address account) internal view returns (TokenView memory) {
        Token storage t = s.tokens[account];
        return TokenView(t.kind, t.decimals, t.place, t.listed, t.deficit, t.slippageBps, t.driftBps, t.positionCap);
    }

    function grantOf(State storage s, uint32 id) internal view returns (GrantView memory shown) {
        Grant storage grant = s.grants[id];
        Reach memory reach;
        Lineage.trace(s, id, reach);
        (shown.spent, shown.parent, shown.key) = (grant.spent, grant.parent, grant.key);
        (shown.nonceWord, shown.nonceBits) = (grant.nonceWord, grant.nonceBits);
        (shown.budget, shown.perAction, shown.expiry) = (
            uint56(reach.budget),
            uint56(reach.perAction),
            uint32(reach.expiry)
        );
        shown.rights = uint8(reach.rights) | (grant.rights & (RIGHT_ANY_PAYEE | RIGHT_ANY_TOKEN));
        shown.revoked = grant.flags & REVOKED != 0 || Lineage.hasDisowned(s.grants[grant.parent], id);
    }

    function grantDetails(State storage s, uint32 id) internal view returns (GrantDetails memory details) {
        Grant storage grant = s.grants[id];
        if (grant.key == address(0)) return details;
        uint8 flags = grant.flags;
        details.terms = GrantTerms(
            grant.key,
            flags & FOLLOWS_BUDGET != 0 ? UNSTATED : grant.budget,
            flags & FOLLOWS_PER_ACTION != 0 ? UNSTATED : grant.perAction,
            flags & FOLLOWS_EXPIRY != 0 ? 0 : grant.expiry,
            grant.rights,
            s.scopes[id].payees,
            s.scopes[id].tokens
        );
        (details.budgets, details.editedByOwner) = (BudgetLists.list(s, id), flags & EDITED_BY_OWNER != 0);
    }

    function markOf(State storage s, bytes32 intent) internal view returns (MarkView memory shown) {
        Mark storage mark = s.marks[intent];
        if (Marks.hasEnded(s, mark)) return shown;
        return MarkView(mark.heldIn, mark.holds, mark.deadline, mark.approvedUntil, mark.approvedVersion);
    }
}

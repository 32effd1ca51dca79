// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Approvals} from "./libraries/Approvals.sol";
import {BudgetLists} from "./libraries/BudgetLists.sol";
import {Calendar} from "./libraries/Calendar.sol";
import {Lineage} from "./libraries/Lineage.sol";
import {Marks} from "./libraries/Marks.sol";
import {Names} from "./libraries/Names.sol";
import {Nonces} from "./libraries/Nonces.sol";
import {References} from "./libraries/References.sol";
import {Repeats} from "./libraries/Repeats.sol";
import {Tabs} from "./libraries/Tabs.sol";
import {TabUse} from "./libraries/TabUse.sol";
import {Trades} from "./libraries/Trades.sol";
import {Wallets} from "./libraries/Wallets.sol";
import {Window} from "./libraries/Window.sol";
import {Name, Period} from "./types/Conditions.sol";
import {Reach} from "./types/Decision.sol";
import {ReferencedPayment, TabCall, TabPayment, Trade} from "./types/Intents.sol";
import {GrantTerms, Mandate, RIGHT_ANY_PAYEE, RIGHT_ANY_TOKEN, UNSTATED} from "./types/Mandate.sol";
import {
    Commit,
    EDITED_BY_OWNER,
    FOLLOWS_BUDGET,
    FOLLOWS_EXPIRY,
    FOLLOWS_PER_ACTION,
    GOVERNED,
    Grant,
    GUARDED,
    Mark,
    REVOKED,
    Standing,
    State,
    Terms,
    Token
} from "./types/State.sol";
import {
    GrantDetails,
    GrantView,
    HoldDetails,
    MandateDetails,
    MarkView,
    Paid,
    Status,
    TabView,
    TermsView,
    TokenView
} from "./types/Views.sol";

/// @title Views
/// @notice A Covenant's views, shared as the `Annex` is. They turn storage, which is laid out for gas, into released shapes.
contract Views {
    using Window for Window.Spends;

    State private s;

    function status() external view returns (Status memory) {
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

    function mandateDetails() external view returns (MandateDetails memory details) {
        (details.conditions, details.budgets) = (s.conditions, BudgetLists.list(s, 0));
        for (uint256 i; i < details.periodEnds.length; ++i) details.periodEnds[i] = Calendar.endOf(s, Period(i));
        unchecked {
            details.totalUsd = s.spends.meter.spent - s.terms.freeUsd;
        }
        (details.governed, details.freeSalesPermitted) = (s.terms.switches & GOVERNED != 0, s.freeSalesPermitted);
        (details.approvers, details.spenders) = (s.approvers, s.spenders);
        (details.tabCount, details.openTabs) = (s.tabCount, s.openTabs);
    }

    function tokenOf(address token) external view returns (TokenView memory) {
        Token storage t = s.tokens[token];
        return TokenView(t.kind, t.decimals, t.place, t.listed, t.deficit, t.slippageBps, t.driftBps, t.positionCap);
    }

    function grantOf(
        uint32 id
    ) external view returns (GrantView memory grant, address[] memory payees, address[] memory tokens) {
        Grant storage kept = s.grants[id];
        Reach memory reach;
        Lineage.trace(s, id, reach);
        (grant.spent, grant.parent, grant.key) = (kept.spent, kept.parent, kept.key);
        (grant.nonceWord, grant.nonceBits) = (kept.nonceWord, kept.nonceBits);
        (grant.budget, grant.perAction, grant.expiry) = (
            uint56(reach.budget),
            uint56(reach.perAction),
            uint32(reach.expiry)
        );
        grant.rights = uint8(reach.rights) | (kept.rights & (RIGHT_ANY_PAYEE | RIGHT_ANY_TOKEN));
        grant.revoked = kept.flags & REVOKED != 0 || Lineage.hasDisowned(s.grants[kept.parent], id);
        (payees, tokens) = (s.scopes[id].payees, s.scopes[id].tokens);
    }

    function grantDetails(uint32 id) external view returns (GrantDetails memory details) {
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

    function markOf(bytes32 intent) external view returns (MarkView memory shown) {
        Mark storage mark = s.marks[intent];
        if (Marks.hasEnded(s, mark)) return shown;
        uint32 approvedUntil = mark.roster == s.approvers.roster ? mark.approvedUntil : 0;
        return MarkView(mark.heldIn, mark.holds, mark.deadline, approvedUntil, mark.approvedVersion);
    }

    function holdDetails(bytes32 intent) external view returns (HoldDetails memory) {
        return Approvals.details(s, intent);
    }

    function previewWithReference(
        ReferencedPayment calldata intent,
        bytes calldata guardPass
    ) external view returns (bytes32 hash, uint32 reasons, uint256 usd) {
        return References.preview(s, intent, guardPass);
    }

    function referenceOf(address payee, string calldata ref) external view returns (uint16 times, Paid memory last) {
        return References.useOf(s, payee, ref);
    }

    function previewFundTab(
        TabPayment calldata intent,
        bytes calldata guardPass
    ) external view returns (bytes32 hash, uint32 reasons, uint256 usd) {
        return Tabs.preview(s, intent, guardPass);
    }

    function tabOf(address tab) external view returns (TabView memory) {
        return TabUse.show(s, tab);
    }

    function allowsTabCall(address tab, bytes32 digest, TabCall calldata call) external view returns (bool) {
        return TabUse.allows(s, tab, digest, call);
    }

    function previewDecision(
        Trade calldata /* intent */
    ) external view returns (bytes32 hash, uint32 reasons, uint256 usd) {
        return Trades.preview(s, s.vault, msg.data[4:]);
    }

    function mandate() external view returns (Mandate memory) {
        return s.mandate;
    }

    /// @return meter The running totals, and the part of them that has left the last 24 hours.
    /// @return groups The groups that still count, oldest first, each with the running totals after it.
    function usage() external view returns (Window.Meter memory meter, Window.Group[] memory groups) {
        return s.spends.current();
    }

    function standingOf(address payee) external view returns (Standing) {
        return s.payees[payee].standing;
    }

    function isNonceUsed(uint32 grant, uint32 nonce) external view returns (bool) {
        return Nonces.isUsed(s, s.grants[grant], grant, nonce);
    }

    /// @notice Every intent that was ever held, in order. `markOf` tells whether it still is.
    function heldAt(uint256 index) external view returns (bytes32 intent) {
        return s.heldList[index];
    }

    /// @notice It may be forgotten once the repeat window that it was made under has passed.
    function lastPaid(bytes32 fingerprint) external view returns (Paid memory) {
        return Repeats.lastPaid(s, fingerprint);
    }

    function commitsOf(address wallet) external view returns (Commit memory latest, Commit[] memory cancelledBuys) {
        return (Wallets.latestOf(s.commits[wallet]), s.commits[wallet].cancelledBuys);
    }

    function names() external view returns (Name[] memory) {
        return Names.list(s);
    }

    function lastNamed(string calldata name) external view returns (address) {
        return Names.lastNamed(s, name);
    }
}

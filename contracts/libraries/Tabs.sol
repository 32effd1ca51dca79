// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Tab} from "../Tab.sol";
import {Slice} from "../types/Conditions.sol";
import {Decision} from "../types/Decision.sol";
import {Header, Payout, TabPayment} from "../types/Intents.sol";
import {Grant, State, TabCharge, TabState} from "../types/State.sol";
import {Bounds} from "./Bounds.sol";
import {Budgets} from "./Budgets.sol";
import {Hashes} from "./Hashes.sol";
import {TabLink} from "./Links.sol";
import {Payments} from "./Payments.sol";
import {Record} from "./Record.sol";
import {Rules} from "./Rules.sol";
import {TabCode} from "./TabCode.sol";

/// @notice Opens a tab or tops it up. That is decided and charged as a payment to its payee, but is never a repeat.
library Tabs {
    function fund(
        State storage s,
        TabPayment calldata intent,
        bytes calldata signature,
        bytes calldata guardPass
    ) external returns (uint32 reasons) {
        (Decision memory decision, Payments.Facts memory facts) = decide(s, intent, guardPass);
        Payout[] calldata payouts = intent.payment.payouts;
        bool relayed = Rules.useOrHold(s, decision, signature);

        address tab = intent.tab;
        if (decision.reasons == 0) {
            if (tab == address(0)) tab = open(s, decision.grant, facts);
            Payout[] memory toTab = new Payout[](1);
            toTab[0] = Payout(tab, facts.amount);
            uint256 amount;
            (facts.paidMask, amount) = s.vault.pay(facts.token, toTab, facts.funds.balance);
            Payments.charge(s, payouts, decision, facts, amount, relayed);
            if (amount != 0) noteFunding(s, tab, decision, facts);
        }
        bytes memory extra = abi.encodePacked(intent.tab == address(0), tab);
        Payments.recordWith(s, Record.Kind.TabPayment, payouts, extra, guardPass, decision, facts);
        return uint32(decision.reasons);
    }

    function preview(
        State storage s,
        TabPayment calldata intent,
        bytes calldata guardPass
    ) external view returns (bytes32 hash, uint32 reasons, uint256 usd) {
        (Decision memory decision, ) = decide(s, intent, guardPass);
        return (decision.intent, uint32(decision.reasons), decision.usd);
    }

    function decide(
        State storage s,
        TabPayment calldata intent,
        bytes calldata guardPass
    ) private view returns (Decision memory decision, Payments.Facts memory facts) {
        Payout[] calldata payouts = intent.payment.payouts;
        require(payouts.length == 1, ICovenant.OutOfBounds("payouts"));
        Header memory header = intent.payment.header;
        facts.token = intent.payment.token;
        // slither-disable-next-line unused-return: the basket is for repeats, which a funding never is
        (bytes32 payment, ) = Hashes.ofPayment(header, facts.token, payouts);
        decision.intent = Hashes.ofTabPayment(payment, intent.tab);
        if (Payments.check(s, s.vault, header, payouts, guardPass, decision, facts)) Rules.checkApproval(s, decision);
        if (intent.tab == address(0)) return (decision, facts);

        TabState storage tab = s.tabs[intent.tab];
        require(tab.grant == decision.grant && isLive(s, tab), ICovenant.NoSuchTab());
        // Otherwise approving a small top-up would release all that looser rules had let in.
        require(tab.openedUnder == rulesNow(s), ICovenant.NoSuchTab());
        // slither-disable-next-line unused-return: it is one of our tabs, so its Covenant is this one
        (, address token, address payee) = TabCode.read(intent.tab);
        require(token == facts.token && payee == facts.firstPayee, ICovenant.NoSuchTab());
    }

    /// @notice It is open, within its day, and its grant has the key that opened it.
    function isLive(State storage s, TabState storage tab) internal view returns (bool) {
        return tab.open && block.timestamp < tab.expiresAt && tab.rotations == s.grants[tab.grant].rotations;
    }

    /// @notice Both counts only rise, so their sum changes with whatever voids an approval.
    function rulesNow(State storage s) internal view returns (uint40) {
        return uint40(s.terms.version) + s.approvers.roster;
    }

    function open(State storage s, uint32 grant, Payments.Facts memory facts) private returns (address tab) {
        require(s.openTabs < Bounds.OPEN_TABS, ICovenant.OutOfBounds("tabs"));
        tab = TabCode.create(address(TabLink), facts.token, facts.firstPayee);
        (s.tabCount, s.openTabs) = (s.tabCount + 1, s.openTabs + 1);
        uint32 expiresAt = uint32(block.timestamp + Bounds.TAB_LIFE);
        s.tabs[tab] = TabState(grant, s.grants[grant].rotations, expiresAt, true, 0, 0, rulesNow(s));
    }

    /// @dev Notes what was just charged, and to which budgets, so that no more can ever be credited.
    function noteFunding(State storage s, address tab, Decision memory decision, Payments.Facts memory facts) private {
        uint56 usd = uint56(decision.usd);
        TabState storage state = s.tabs[tab];
        (state.chargedUsd, state.approvedUsd) = (state.chargedUsd + usd, decision.marked ? usd : 0);

        noteCharges(s, tab, Budgets.keyOf(Slice.Everything, 0), decision.periods, usd);
        for (uint32 id = decision.grant; id != 0;) {
            Grant storage grant = s.grants[id];
            noteCharges(s, tab, Budgets.keyOf(Slice.Grant, id), grant.periods, usd);
            id = grant.parent;
        }
        address payee = facts.firstPayee;
        noteCharges(s, tab, Budgets.keyOf(Slice.Payee, uint160(payee)), s.payees[payee].periods, usd);
        if (facts.unlistedAmount != 0) noteCharges(s, tab, Budgets.keyOf(Slice.Unlisted, 0), s.unlistedPeriods, usd);
        if (s.spenders.length != 0) Tab(tab).allowPermit2();
    }

    function noteCharges(State storage s, address tab, uint256 slice, uint256 periods, uint56 usd) private {
        for (; periods != 0; periods &= periods - 1) {
            uint256 key = slice + Budgets.shortestIn(periods);
            (TabCharge storage charge, uint32 endsAt) = (s.tabCharges[tab][key], s.counters[key].endsAt);
            (charge.usd, charge.endsAt) = (charge.endsAt == endsAt ? charge.usd + usd : usd, endsAt);
        }
    }
}

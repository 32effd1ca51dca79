// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ICovenant} from "../interfaces/ICovenant.sol";
import {Tab} from "../Tab.sol";
import {Slice, Unlisted} from "../types/Conditions.sol";
import {Decision, Funds} from "../types/Decision.sol";
import {Header, Scheme, TabCall} from "../types/Intents.sol";
import {RIGHT_ANY_PAYEE, RIGHT_PAY} from "../types/Mandate.sol";
import {Counter, Standing, State, TabCharge, TabState} from "../types/State.sol";
import {TabView} from "../types/Views.sol";
import {Bounds} from "./Bounds.sol";
import {Budgets} from "./Budgets.sol";
import {Dollars} from "./Dollars.sol";
import {Gas} from "./Gas.sol";
import {Hashes} from "./Hashes.sol";
import {Keys} from "./Keys.sol";
import {Lineage} from "./Lineage.sol";
import {Payments} from "./Payments.sol";
import {Reasons} from "./Reasons.sol";
import {Record} from "./Record.sol";
import {Rules} from "./Rules.sol";
import {Signatures} from "./Signatures.sol";
import {TabCode} from "./TabCode.sol";
import {Tabs} from "./Tabs.sol";

/// @notice What a funded tab may pay, and its closing.
library TabUse {
    using Record for Record.Head;

    uint256 private constant SWEEP_GAS = 300_000;

    function setSpenders(State storage s, address[] calldata spenders) external {
        Keys.requireOwner(s);
        require(spenders.length <= Bounds.SPENDERS, ICovenant.OutOfBounds("spenders"));
        // Whoever holds a key can send what Permit2 lets it take to anyone.
        for (uint256 i; i < spenders.length; ++i) require(isContract(spenders[i]), ICovenant.BadListing(spenders[i]));
        s.spenders = spenders;
        s.head.append(Record.Kind.SpendersSet, abi.encode(spenders));
    }

    /// @dev It closes even if the token will not move. The owner can close it again later for what it still holds.
    function close(State storage s, address tab) external returns (uint256 returned) {
        TabState storage state = s.tabs[tab];
        (address by, bool wasOpen) = (Keys.sender(s), state.open);
        require(state.grant != 0 && (wasOpen || by == s.roles.owner), ICovenant.NoSuchTab());
        require(
            by == s.roles.owner || by == s.grants[state.grant].key || block.timestamp >= state.expiresAt,
            ICovenant.NotAgent()
        );
        if (wasOpen) (state.open, s.openTabs) = (false, s.openTabs - 1);

        // slither-disable-next-line unused-return: the rest of its code is not needed
        (, address token, address payee) = TabCode.read(tab);
        Gas.reserve(SWEEP_GAS);
        try Tab(tab).sweep{gas: SWEEP_GAS}(address(s.vault)) returns (uint256 amount) {
            returned = amount;
        } catch {
            // Only the owner may give up on the money, or anyone could strand it by closing during a pause.
            require(by == s.roles.owner, ICovenant.SweepFailed());
        }
        require(wasOpen || returned != 0, ICovenant.NothingToDo());
        if (returned != 0) s.vault.bookReturn(token, returned);

        uint56 usd = uint56(
            Math.min(Dollars.valueDown(returned, s.tokens[token].decimals, Dollars.PAR), state.chargedUsd)
        );
        if (usd != 0) credit(s, tab, payee, usd);
        s.head.append(Record.Kind.TabClosed, bytes32(uint256(uint160(tab))), abi.encode(tab, by, returned, usd));
    }

    function allows(State storage s, address tab, bytes32 digest, TabCall calldata call) external view returns (bool) {
        if (call.scheme != Scheme.Eip3009 && !isSpender(s, call.spender)) return false;
        (uint256 reasons, uint256 mostUsd, address key) = standingOf(s, tab);
        if (reasons != 0 || call.amount >= Bounds.AMOUNT) return false;
        // slither-disable-next-line unused-return: the rest of its code is not needed
        (, address token, ) = TabCode.read(tab);
        return
            Dollars.atPar(call.amount, s.tokens[token].decimals) <= mostUsd &&
            Signatures.isValid(key, Hashes.ofTabCall(tab, digest), call.signature);
    }

    function show(State storage s, address tab) external view returns (TabView memory shown) {
        shown.state = s.tabs[tab];
        if (shown.state.grant == 0) return shown;
        // slither-disable-next-line unused-return: the rest of its code is not needed
        (, shown.token, shown.payee) = TabCode.read(tab);
        (uint256 reasons, uint256 mostUsd, ) = standingOf(s, tab);
        (shown.reasons, shown.perCall) = (uint32(reasons), uint56(mostUsd));
    }

    /// @return reasons What stops the tab now, by the rules that would stop a payment and need no amount.
    /// @return mostUsd The most that one call may cost.
    function standingOf(State storage s, address tab) private view returns (uint256 reasons, uint256 mostUsd, address) {
        TabState storage state = s.tabs[tab];
        Decision memory decision;
        if (!Tabs.isLive(s, state)) return (Reasons.INTENT_EXPIRED, 0, address(0));
        Lineage.trace(s, state.grant, decision.reach);
        if (decision.reach.ended) return (Reasons.GRANT_INACTIVE, 0, address(0));

        Rules.checkStanding(s, decision, Header(state.grant, 0, state.expiresAt, s.terms.version, 0), RIGHT_PAY);
        reasons = decision.reasons & ~uint256(Reasons.ALREADY_USED);
        if (s.isDisabled[s.mandate.guard]) reasons |= Reasons.GUARD_SIGNATURE_INVALID;

        Payments.Facts memory facts;
        // slither-disable-next-line unused-return: the rest of its code is not needed
        (, facts.token, facts.firstPayee) = TabCode.read(tab);
        bool isListed = s.payees[facts.firstPayee].standing == Standing.Listed;
        if (
            !(isListed || Payments.mayPayUnlisted(s, s.vault, facts.firstPayee)) ||
            !Rules.inScope(s, decision, RIGHT_ANY_PAYEE, facts.firstPayee)
        ) reasons |= Reasons.PAYEE_NOT_ALLOWED;
        if (!Payments.readToken(s, decision, facts)) reasons |= Reasons.TOKEN_NOT_ALLOWED;
        else if (decision.deficits != 0 || isShort(s, facts.token)) reasons |= Reasons.DEFICIT;

        uint256 unasked = isListed || s.conditions.unlisted == Unlisted.Allowed ? s.limits.approvalAbove : 0;
        uint256 approved = state.openedUnder == Tabs.rulesNow(s) ? state.approvedUsd : 0;
        mostUsd = Math.min(Math.max(unasked, approved), Math.min(s.limits.perAction, decision.reach.perAction));
        if (!isListed) mostUsd = Math.min(mostUsd, s.conditions.unlistedPerPayment);
        return (reasons, mostUsd, decision.reach.key);
    }

    /// @dev The last 24 hours are never credited, or opening and closing could push any amount through them.
    function credit(State storage s, address tab, address payee, uint56 usd) private {
        TabState storage state = s.tabs[tab];
        state.chargedUsd -= usd;
        unchecked {
            s.terms.freeUsd += usd;
        }
        creditBudgets(s, tab, Budgets.keyOf(Slice.Everything, 0), usd);
        for (uint32 id = state.grant; id != 0; id = s.grants[id].parent) {
            s.grants[id].spent -= usd;
            creditBudgets(s, tab, Budgets.keyOf(Slice.Grant, id), usd);
        }
        creditBudgets(s, tab, Budgets.keyOf(Slice.Payee, uint160(payee)), usd);
        creditBudgets(s, tab, Budgets.keyOf(Slice.Unlisted, 0), usd);
    }

    /// @dev It tries every period, since a counter outlives its budget.
    function creditBudgets(State storage s, address tab, uint256 slice, uint56 usd) private {
        for (uint256 periods = s.periodsUsed; periods != 0; periods &= periods - 1) {
            uint256 key = slice + Budgets.shortestIn(periods);
            TabCharge storage charge = s.tabCharges[tab][key];
            if (block.timestamp >= charge.endsAt) continue;
            Counter storage counter = s.counters[key];
            uint56 back = uint56(Math.min(usd, Math.min(charge.usd, counter.spent)));
            (counter.spent, charge.usd) = (counter.spent - back, charge.usd - back);
        }
    }

    function isShort(State storage s, address token) private view returns (bool) {
        Funds memory funds = s.vault.fundsOf(token);
        return funds.balance < funds.book;
    }

    function isSpender(State storage s, address account) private view returns (bool) {
        for (uint256 i; i < s.spenders.length; ++i) {
            if (s.spenders[i] == account) return true;
        }
        return false;
    }

    /// @dev An account with EIP-7702 code, which is 23 bytes long, is still a key.
    function isContract(address account) private view returns (bool) {
        return account.code.length > 23;
    }
}

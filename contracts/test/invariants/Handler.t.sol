// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Oracle} from "../../Oracle.sol";
import {Puppet} from "../../sandbox/Puppet.sol";
import {TrickToken} from "../../sandbox/TrickToken.sol";
import {Budget, Period, Slice} from "../../types/Conditions.sol";
import {Header, Payment, Payout, Trade} from "../../types/Intents.sol";
import {GrantTerms, Limits} from "../../types/Mandate.sol";
import {VM} from "../Vm.t.sol";
import {Ledger} from "./Ledger.t.sol";

/// @notice The steps that the fuzzer strings together. Each draws its choices from the steps before it, and
/// takes no argument: the fuzzer's arguments differ from run to run even with a fixed seed.
contract Handler is Ledger {
    bytes4 private constant PREVIEW_PAYMENT = bytes4(
        keccak256("previewDecision(((uint32,uint32,uint32,uint32,bytes32),address,(address,uint256)[]),bytes)")
    );
    bytes4 private constant PREVIEW_TRADE = bytes4(
        keccak256(
            "previewDecision(((uint32,uint32,uint32,uint32,bytes32),"
            "bool,address,address,uint256,uint256,uint256,address,uint32,bytes))"
        )
    );
    uint32 private constant WALLET_GRANT = 1;

    uint32 private nextNonce;
    bytes private lastPayment;
    address private liftsFreeze;

    modifier step() {
        begin();
        _;
        foldRecord();
    }

    function setUp() external step {
        deploy();
        version = covenant.status().terms.version;
        for (uint256 i; i < tokens.length; ++i) deposit(i, unitsOf(i, 2000e6));
        setLimits(OWNER);
        setLimits(GOVERNOR);
        postPrice();
        grants.push();
        issue(0, WALLET, 1e12);
        issue(0, address(FIRST_AGENT), 1500e6);
        setBudgets();
    }

    function pay() external step {
        uint256 token = oneIn(20) ? STOCK : pick(2);
        Payout[] memory payouts = new Payout[](1 + pick(3));
        uint256 first = oneIn(20) ? PAYEES : pick(PAYEES + 1 - payouts.length);
        for (uint256 i; i < payouts.length; ++i) {
            uint256 amount = unitsOf(token, someUsd() / payouts.length) - (token == 1 ? pick(2) : 0);
            payouts[i] = Payout(payee(first + i), oneIn(50) ? type(uint256).max : amount);
            tokens[token].setTrick(payouts[i].payee, TrickToken.Trick(oneIn(6) ? pick(5) : 0));
        }
        Payment memory payment = Payment(someHeader(someGrant()), address(tokens[token]), payouts);
        lastPayment = abi.encode(payment, token);
        submit(payment, token);
    }

    /// @notice Replays the last payment or retries it with a fresh nonce. The owner approves most that are held.
    function payAgain() external step {
        if (lastPayment.length == 0) return;
        (Payment memory payment, uint256 token) = abi.decode(lastPayment, (Payment, uint256));
        if (!oneIn(3)) payment.header = someHeader(someGrant());
        uint256 heldBefore = held;
        bytes32 intent = submit(payment, token);
        if (held == heldBefore || oneIn(4)) return;
        send(OWNER, abi.encodeCall(covenant.approve, (intent, clock + 1 hours)));
        submit(payment, token);
        submit(payment, token);
    }

    /// @notice The router is honest, or takes more or less than it should, or gives too little.
    function swap() external step {
        (Trade memory trade, uint256 tokenIn, uint256 tokenOut) = someTrade(someGrant());
        uint256 taken = oneIn(3) ? pick(2 * trade.amountIn) : trade.amountIn;
        uint256 given = oneIn(5) ? trade.minOut - 1 : trade.minOut;
        Puppet.Call[] memory calls = new Puppet.Call[](2);
        calls[0] = Puppet.Call(
            trade.tokenIn,
            abi.encodeCall(tokens[0].transferFrom, (address(vault), address(router), taken))
        );
        calls[1] = Puppet.Call(trade.tokenOut, abi.encodeCall(tokens[0].transfer, (address(vault), given)));
        trade.routerCall = abi.encodeCall(router.run, (calls));

        if (!submit(trade) || taken > trade.amountIn || given < trade.minOut) return;
        inVault[tokenIn] -= taken;
        inVault[tokenOut] += given;
        charge(trade.header.grant, usdOf(tokenIn, taken));
        if (tokenOut == STOCK) chargeSlice(Slice.Stock, trade.tokenOut, usdOf(tokenIn, taken));
    }

    function commit() external step {
        (Trade memory trade, uint256 tokenIn, ) = someTrade(WALLET_GRANT);
        trade.fromWallet = true;
        if (!submit(trade)) return;
        charge(WALLET_GRANT, usdOf(tokenIn, trade.amountIn));
        if (tokenIn != STOCK) chargeSlice(Slice.Stock, trade.tokenOut, usdOf(tokenIn, trade.amountIn));
    }

    /// @notice Time passes, often to within a second of a group's edges.
    function elapse() external step {
        uint256[5] memory spans = [1 + pick(1 hours), 1 hours, 1 + pick(12 hours), 23 hours, 24 hours];
        clock = uint32(clock + spans[pick(spans.length)] + pick(3) - 1);
        VM.warp(clock);
        if (!oneIn(8)) postPrice();
    }

    function govern() external step {
        if (liftsFreeze != address(0)) {
            send(liftsFreeze, abi.encodeCall(covenant.unfreeze, ()));
            delete liftsFreeze;
        } else if (oneIn(10)) {
            liftsFreeze = oneIn(2) ? OWNER : GOVERNOR;
            send(liftsFreeze == OWNER ? OWNER : GUARDIAN, abi.encodeCall(covenant.freeze, ()));
        } else if (oneIn(3)) {
            setBudgets();
        } else {
            setLimits(oneIn(2) ? OWNER : GOVERNOR);
        }
    }

    function delegate() external step {
        uint32 id = someGrant();
        address key = address(FIRST_AGENT + uint160(pick(AGENTS)));
        if (!hasStanding(id) || depthOf(id) == 8) return issue(0, key, 500e6);
        if (!oneIn(6)) return issue(id, key, uint56(grants[id].budget / (1 + pick(3))));
        send(grants[id].key, abi.encodeCall(covenant.revokeGrant, (id)));
        grants[id].revoked = true;
    }

    /// @notice Deposits, withdrawals, and an issuer's seizure with its check and clearing.
    function moveFunds() external step {
        for (uint256 i; i < tokens.length; ++i) {
            if (seized[i]) return clearDeficit(i);
        }
        uint256 token = pick(tokens.length);
        uint256 amount = pick(inVault[token] + 1);
        if (oneIn(2)) return deposit(token, unitsOf(token, 500e6));
        if (!oneIn(4)) return withdraw(token, amount);
        tokens[token].seize(address(vault), amount);
        inVault[token] -= amount;
        seized[token] = true;
        if (oneIn(2)) covenant.checkSolvency(address(tokens[token]));
    }

    /// @notice Every role tries one thing that is another's to do.
    function trespass() external step {
        (address entitled, address target, bytes memory call) = someDuty();
        for (uint160 key = uint160(OWNER); key < FIRST_AGENT + AGENTS; ++key) {
            if (address(key) != entitled) expect(7, !attempt(address(key), target, call), "a role did another's duty");
        }
    }

    function begin() private {
        entropy = uint256(keccak256(abi.encode(entropy, msg.sig)));
        VM.warp(clock);
        VM.roll(++height);
        VM.recordLogs();
    }

    function submit(Payment memory payment, uint256 token) private returns (bytes32 intent) {
        uint32 grant = payment.header.grant;
        if (hasStanding(grant)) (intent, , ) = covenant.previewDecision(payment, "");
        bytes memory preview = abi.encodeWithSelector(PREVIEW_PAYMENT, payment, "");
        if (!decide(grant, preview, abi.encodeCall(covenant.pay, (payment, "", "")))) return intent;

        uint256 left;
        for (uint256 i; i < payment.payouts.length; ++i) {
            Payout memory payout = payment.payouts[i];
            expect(2, payout.payee < payee(PAYEES), "an unlisted payee was allowed");
            if (tokens[token].trickOn(payout.payee) != TrickToken.Trick.None) continue;
            paidTo[token][payout.payee] += payout.amount;
            left += payout.amount;
            chargeSlice(Slice.Payee, payout.payee, usdOf(token, payout.amount));
        }
        inVault[token] -= left;
        charge(grant, usdOf(token, left));
    }

    function submit(Trade memory trade) private returns (bool) {
        bytes memory preview = abi.encodeWithSelector(PREVIEW_TRADE, trade);
        return decide(trade.header.grant, preview, abi.encodeCall(covenant.trade, (trade, "")));
    }

    function setLimits(address by) private {
        Limits memory limits = Limits(
            uint56(60e6 + pick(60e6)),
            uint56(150e6 + pick(400e6)),
            uint56(oneIn(10) ? pick(1000e6) : 1e12),
            uint56(oneIn(2) ? 30e6 + pick(40e6) : type(uint56).max),
            uint16(4 + pick(14))
        );
        if (by == OWNER) {
            send(by, abi.encodeCall(covenant.setOwnerLimits, (limits)));
            ownerLimits = limits;
        } else {
            send(by, abi.encodeCall(covenant.setMandate, (mandateWith(limits))));
            mandateLimits = limits;
        }
        version += 1;
    }

    /// @dev The amounts change, and the budgets stay, so each counter must hold all that its slice has spent.
    function setBudgets() private {
        Budget[] memory budgets = new Budget[](4);
        budgets[0] = someBudget(Slice.Everything, address(0), Period.Day, 150e6);
        budgets[1] = someBudget(Slice.Everything, address(0), Period.Week, 700e6);
        budgets[2] = someBudget(Slice.Payee, payee(1), Period.Day, 25e6);
        budgets[3] = someBudget(Slice.Stock, address(tokens[STOCK]), Period.Week, 100e6);
        send(GOVERNOR, abi.encodeCall(covenant.setBudgets, (budgets)));
        if (!hasStanding(BUDGETED_GRANT)) return;

        budgets = new Budget[](1);
        budgets[0] = someBudget(Slice.Grant, address(uint160(BUDGETED_GRANT)), Period.Day, 60e6);
        delete budgets[0].account;
        KnownGrant storage grant = grants[BUDGETED_GRANT];
        send(OWNER, abi.encodeCall(covenant.editGrant, (BUDGETED_GRANT, termsOf(grant.key, grant.budget), budgets)));
    }

    function someBudget(Slice slice, address account, Period period, uint256 least) private returns (Budget memory) {
        uint256 amount = budgetOn[slice][account][period] = least + pick(least);
        return Budget(slice, account, period, uint56(amount), 0, 0);
    }

    function issue(uint32 parent, address key, uint56 budget) private {
        send(
            parent == 0 ? OWNER : grants[parent].key,
            abi.encodeCall(covenant.issueGrant, (parent, termsOf(key, budget)))
        );
        grants.push(KnownGrant(key, parent, budget, false));
    }

    function deposit(uint256 token, uint256 amount) private {
        tokens[token].mint(address(vault), amount);
        inVault[token] += amount;
    }

    function clearDeficit(uint256 token) private {
        address account = address(tokens[token]);
        if (!covenant.checkSolvency(account)) send(GOVERNOR, abi.encodeCall(covenant.clearDeficit, (account)));
        seized[token] = false;
    }

    function someGrant() private returns (uint32 id) {
        for (uint256 tries; tries < 3; ++tries) {
            id = uint32(2 + pick(grants.length - 2));
            if (hasStanding(id)) break;
        }
    }

    function someHeader(uint32 grant) private returns (Header memory) {
        uint32 nonce = oneIn(20) ? uint32(pick(nextNonce + 1)) : nextNonce += uint32(1 + pick(5));
        return Header(grant, nonce, clock + 1 hours, version, 0);
    }

    /// @dev Often just what is left of the last 24 hours or of today's budget, or one micro-dollar more.
    function someUsd() private returns (uint256) {
        (uint256 spent, ) = spentIn(24 hours, 0);
        uint256 room = Math.saturatingSub(Math.min(mandateLimits.perDay, ownerLimits.perDay), spent);
        spent = tallies[tallyOf(Slice.Everything, address(0), Period.Day)];
        room = Math.min(room, Math.saturatingSub(budgetOn[Slice.Everything][address(0)][Period.Day], spent));
        return room >= 3 && room < 100e6 && oneIn(2) ? room + pick(2) : 1e6 + pick(70e6);
    }

    function someTrade(uint32 grant) private returns (Trade memory trade, uint256 tokenIn, uint256 tokenOut) {
        (tokenIn, tokenOut) = oneIn(2) ? (pick(2), STOCK) : (STOCK, pick(2));
        uint256 usd = someUsd();
        (trade.header, trade.router, trade.gasFloor) = (someHeader(grant), address(router), 1_000_000);
        (trade.tokenIn, trade.tokenOut) = (address(tokens[tokenIn]), address(tokens[tokenOut]));
        (trade.amountIn, trade.quotedOut) = (unitsOf(tokenIn, usd), unitsOf(tokenOut, usd));
        trade.minOut = trade.quotedOut;
    }

    function someDuty() private returns (address entitled, address target, bytes memory call) {
        address token = address(tokens[0]);
        bytes[17] memory calls = [
            abi.encodeCall(covenant.approve, (0, FOREVER)),
            abi.encodeCall(covenant.setOwnerLimits, (mandateLimits)),
            abi.encodeCall(covenant.issueGrant, (0, termsOf(WALLET, 1))),
            abi.encodeCall(covenant.setOracle, (address(oracle))),
            abi.encodeCall(covenant.enrolWallet, (WALLET)),
            abi.encodeCall(covenant.proposeOwner, (WALLET)),
            abi.encodeCall(covenant.setName, (WALLET, "wallet")),
            abi.encodeCall(covenant.rotateGrant, (WALLET_GRANT, payee(0))),
            abi.encodeCall(covenant.setBudgets, (new Budget[](0))),
            abi.encodeCall(covenant.addPayee, (payee(PAYEES))),
            abi.encodeCall(covenant.setMandate, (mandateWith(ownerLimits))),
            abi.encodeCall(covenant.setGuardian, (WALLET)),
            abi.encodeCall(covenant.proposeGovernor, (WALLET)),
            abi.encodeCall(covenant.clearDeficit, (token)),
            abi.encodeCall(vault.withdraw, (token, WALLET, 1)),
            abi.encodeCall(vault.resetBook, (token)),
            abi.encodeCall(oracle.post, (new Oracle.Post[](0)))
        ];
        uint256 index = pick(calls.length);
        if (index < 14) return (index < 8 ? OWNER : GOVERNOR, address(covenant), calls[index]);
        if (index < 16) return (index == 14 ? OWNER : address(covenant), address(vault), calls[index]);
        return (UPDATER, address(oracle), calls[index]);
    }

    function depthOf(uint32 id) private view returns (uint256 depth) {
        for (; id != 0; id = grants[id].parent) depth += 1;
    }

    function termsOf(address key, uint56 budget) private pure returns (GrantTerms memory terms) {
        (terms.key, terms.budget, terms.perAction, terms.expiry, terms.rights) = (key, budget, 1e12, FOREVER, 31);
    }
}

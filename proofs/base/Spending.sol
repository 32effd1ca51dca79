// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Budgets} from "../../contracts/libraries/Budgets.sol";
import {Hashes} from "../../contracts/libraries/Hashes.sol";
import {Reasons} from "../../contracts/libraries/Reasons.sol";
import {Window} from "../../contracts/libraries/Window.sol";
import {Period, Slice} from "../../contracts/types/Conditions.sol";
import {Header, Payment, Payout} from "../../contracts/types/Intents.sol";
import {Limits, TokenKind} from "../../contracts/types/Mandate.sol";
import {Counter, Grant, Payee, Standing, Terms, Token} from "../../contracts/types/State.sol";
import {AnyCovenant} from "./AnyCovenant.sol";
import {AnyPeriodEnd} from "./AnyPeriodEnd.sol";
import {Branchless} from "./Branchless.sol";
import {SVM, VM} from "./Cheats.sol";
import {Claims} from "./Claims.sol";
import {PlainToken} from "./PlainToken.sol";
import {Shipped} from "./Shipped.sol";
import {Taken} from "./Taken.sol";

/// @notice A child grant under any caps and three monthly budgets, with any amounts spent so far, on the shipped code.
abstract contract Spending is AnyCovenant, Claims {
    using Branchless for bool;

    /// @dev The dollars of the day, the total, the grant, its parent and the three budgets.
    struct Tally {
        uint56[7] usd;
        uint16 actions;
    }

    /// @dev An intent, and how things stood before it was sent.
    struct Case {
        bytes32 intent;
        uint32 nonce;
        Tally tally;
        bool breaksARule;
    }

    uint32 internal constant PARENT = 1;
    uint32 internal constant CHILD = 2;
    uint32 internal constant NEVER = type(uint32).max;
    uint8 internal constant MONTHLY = uint8(1 << uint8(Period.Month));
    address internal constant AGENT = address(bytes20("agent"));
    address internal constant OWNER = address(bytes20("owner"));
    address internal constant PAYEE = address(bytes20("payee"));
    PlainToken internal constant DOLLAR = PlainToken(address(bytes20("dollar")));
    uint256 internal constant SOME_TIME = 1_800_000_000;
    uint8 private constant ALL_RIGHTS = 31;

    uint256[3] internal budgetKeys;

    function setUp() public virtual override {
        // What is written before storage turns symbolic stays as written.
        delete s.conditions;
        delete s.approvers;
        delete s.spenders;
        delete s.heldList;
        delete s.head;
        super.setUp();
        VM.etch(Shipped.addressOf("Calendar"), type(AnyPeriodEnd).runtimeCode);
        VM.warp(time());
        VM.assume(block.number != 0);

        s.roles.owner = OWNER;
        s.terms = Terms(1, NEVER, 0, 1 hours, 16, 0, false, false, 0, MONTHLY, spent(), 0);
        s.limits = Limits(cap(), cap(), cap(), cap(), uint16(cap()));
        (uint56 budget, uint56 perAction) = (cap(), type(uint56).max);
        s.grants[PARENT] = Grant(spent(), budget, 0, 0, MONTHLY, 0, 0, OWNER, perAction, NEVER, ALL_RIGHTS, 0, 0, 0);
        s.grants[CHILD] = Grant(spent(), budget, PARENT, 0, 0, 0, 0, AGENT, perAction, NEVER, ALL_RIGHTS, 0, 0, 0);
        s.payees[PAYEE] = Payee(Standing.Listed, MONTHLY, 0);
        s.tokens[address(DOLLAR)] = Token(TokenKind.Stablecoin, 0, 1, true, false, 0, 0, 0, 0);
        openGroup();
        openBudget(0, Slice.Everything, 0);
        openBudget(1, Slice.Grant, PARENT);
        openBudget(2, Slice.Payee, uint160(PAYEE));
        fund(DOLLAR);
    }

    /// @dev A call of its own, since `Hashes` reads payouts from calldata.
    function hashOf(Payment calldata payment) external pure returns (bytes32 hash) {
        (hash, ) = Hashes.ofPayment(payment.header, payment.token, payment.payouts);
    }

    function time() internal pure virtual returns (uint256) {
        return SVM.createUint(31, "time");
    }

    function cap() internal pure virtual returns (uint56) {
        return uint56(SVM.createUint(56, "cap"));
    }

    function spent() internal pure virtual returns (uint56) {
        return uint56(SVM.createUint(56, "spent"));
    }

    function openBudget(uint256 i, Slice slice, uint160 id) internal {
        budgetKeys[i] = Budgets.keyOf(slice, id) + uint8(Period.Month);
        s.counters[budgetKeys[i]] = Counter(cap(), spent(), NEVER);
    }

    /// @dev The Vault holds as much as any amount here, and has no deficit.
    function fund(PlainToken token) internal {
        VM.etch(address(token), type(PlainToken).runtimeCode);
        token.set(address(s.vault), type(uint64).max);
        VM.store(address(s.vault), keccak256(abi.encode(token, 0)), 0);
    }

    /// @notice Has one of the grant's first 64 nonces, any of which may be used.
    function anyHeader() internal returns (Header memory) {
        s.grants[CHILD].nonceBits = uint64(SVM.createUint(64, "nonces"));
        return Header(CHILD, uint32(SVM.createUint(6, "nonce")), NEVER, 1, 0);
    }

    function paymentOf(Header memory header, uint256 amount) internal pure returns (Payment memory payment) {
        payment = Payment(header, address(DOLLAR), new Payout[](1));
        payment.payouts[0] = Payout(PAYEE, amount);
    }

    /// @notice Splits into the case where an intent worth `usd` keeps every rule, and one for each that it alone breaks.
    function anyCase(bytes32 intent, Header memory header, uint256 usd) internal returns (Case memory c) {
        delete s.marks[intent];
        (c.intent, c.nonce, c.tally) = (intent, header.nonce, tally());
        uint56[7] memory caps = [
            s.limits.perDay,
            s.limits.total,
            s.grants[CHILD].budget,
            s.grants[PARENT].budget,
            0,
            0,
            0
        ];
        for (uint256 i; i < 3; ++i) caps[4 + i] = s.counters[budgetKeys[i]].amount;

        keepOrBreak(c, usd <= s.limits.perAction);
        keepOrBreak(c, usd <= s.limits.approvalAbove);
        VM.assume(s.limits.approvalAbove != type(uint56).max);
        keepOrBreak(c, c.tally.actions < s.limits.actionsPerDay);
        keepOrBreak(c, s.grants[CHILD].nonceBits & (1 << uint256(header.nonce)) == 0);
        unchecked {
            for (uint256 i; i < 7; ++i) keepOrBreak(c, usd + c.tally.usd[i] <= caps[i]);
        }
    }

    /// @notice Calls the Covenant. A call that reverts changes nothing, so its path is left.
    function send(address sender, bytes memory data) internal returns (uint256 result) {
        (bool succeeded, bytes memory returned) = callAs(sender, data);
        VM.assume(succeeded);
        if (returned.length != 0) result = abi.decode(returned, (uint256));
    }

    /// @notice An intent is allowed only if it keeps every rule. Only then is anything spent, and all of that is charged.
    /// Its nonce is then used, and it can come again only if it was held.
    /// @param usd What was spent, by the balances.
    function claimAccounted(Case memory c, uint256 reasons, bool hasSpent, uint256 usd) internal {
        claim((reasons == 0).implies(!c.breaksARule).and(hasSpent.implies(reasons == 0)));
        Tally memory later = tally();
        unchecked {
            for (uint256 i; i < 7; ++i) claim(later.usd[i] == uint56(c.tally.usd[i] + usd));
            claim(later.actions == c.tally.actions + uint16(hasSpent.count()));
        }
        bool isHeld = (reasons != 0).and(reasons & ~uint256(Reasons.HOLDS) == 0);
        claim(Taken.isUsed(s, CHILD, c.nonce).and(Taken.isWaiting(s, c.intent) == isHeld));
    }

    function tally() internal view returns (Tally memory counted) {
        Window.Meter storage meter = s.spends.meter;
        unchecked {
            (counted.usd[0], counted.usd[1]) = (meter.spent - meter.spentExpired, meter.spent - s.terms.freeUsd);
            counted.actions = meter.actions - meter.actionsExpired;
        }
        (counted.usd[2], counted.usd[3]) = (s.grants[CHILD].spent, s.grants[PARENT].spent);
        for (uint256 i; i < 3; ++i) counted.usd[4 + i] = s.counters[budgetKeys[i]].spent;
    }

    function leftVault(PlainToken token) internal view returns (uint256) {
        unchecked {
            return type(uint64).max - token.balanceOf(address(s.vault));
        }
    }

    /// @notice Micro-dollars. The stablecoin has no decimals, since a division of any amount is too slow to solve.
    function usdOf(uint256 amount) internal pure returns (uint256) {
        unchecked {
            return amount * 1e6;
        }
    }

    function keepOrBreak(Case memory c, bool isKept) private pure {
        if (c.breaksARule) VM.assume(isKept);
        else if (!isKept) c.breaksARule = true;
    }

    /// @dev The window has one group, which opened just now. WindowSteps.sol covers its other shapes.
    function openGroup() private {
        Window.Meter storage meter = s.spends.meter;
        s.spends.meter = Window.Meter(spent(), spent(), uint16(spent()), uint16(spent()), 0, 0, 0, 0, 0);
        unchecked {
            (meter.newestOpenedAt, meter.newestEndsAt) = (uint32(block.timestamp), uint32(block.timestamp) + 1 days);
            // Both are true anyway. Said outright, they spare Halmos the other branches.
            VM.assume(
                (block.timestamp < meter.newestOpenedAt + uint256(1 hours)).and(block.timestamp < meter.newestEndsAt)
            );
        }
    }
}

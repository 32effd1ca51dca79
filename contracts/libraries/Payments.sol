// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Conditions, Slice, Unlisted} from "../types/Conditions.sol";
import {Decision, Funds} from "../types/Decision.sol";
import {Header, Payment, Payout} from "../types/Intents.sol";
import {RIGHT_ANY_PAYEE, RIGHT_ANY_TOKEN, RIGHT_PAY, TokenKind} from "../types/Mandate.sol";
import {GUARDED, NEEDS_REFERENCE, Payee, Standing, State, Token} from "../types/State.sol";
import {Vault} from "../Vault.sol";
import {Basis} from "./Basis.sol";
import {Bounds} from "./Bounds.sol";
import {Budgets} from "./Budgets.sol";
import {Causes} from "./Causes.sol";
import {Dollars} from "./Dollars.sol";
import {Hashes} from "./Hashes.sol";
import {Reasons} from "./Reasons.sol";
import {Record} from "./Record.sol";
import {Repeats} from "./Repeats.sol";
import {Rules} from "./Rules.sol";
import {Signatures} from "./Signatures.sol";
import {Words} from "./Words.sol";
import {Cursor} from "./Writer.sol";

/// @notice Decides, pays and records a basket. Compiled into the Covenant, since it is the path most used.
library Payments {
    using Record for Record.Head;

    /// @dev What the decision learned, and then what came of it.
    struct Facts {
        address token;
        uint8 decimals;
        uint256 amount;
        address firstPayee;
        /// The part of it for unlisted payees, where the mandate permits those.
        uint256 unlistedAmount;
        /// A payee has a budget of its own.
        bool budgeted;
        Funds funds;
        bool guarded;
        /// Zero while there is no repeat window.
        uint256 print;
        uint16 paidMask;
    }

    /// @dev The most that an entry takes after its basis: the token, its funds, the mask and the count; then each payout.
    uint256 private constant FIXED_BYTES = (160 + 3 * 256 + 16 + 32) / 8;
    uint256 private constant PAYOUT_BYTES = (160 + 256) / 8;

    /// @notice Fills in `decision` and `facts`, which are blank.
    function decide(
        State storage s,
        Vault vault,
        Payment calldata payment,
        bytes calldata guardPass,
        Decision memory decision,
        Facts memory facts
    ) internal view {
        Payout[] calldata payouts = payment.payouts;
        Header memory header = payment.header;
        facts.token = payment.token;
        (bytes32 hash, bytes32 basket) = Hashes.ofPayment(header, facts.token, payouts);
        decision.intent = Hashes.typed(hash);
        if (!check(s, vault, header, payouts, guardPass, decision, facts)) return;
        checkUnreferenced(s, decision, facts, basket);
        Rules.checkApproval(s, decision);
    }

    /// @notice The rules for every kind of payment, given its hash in `decision` and its token in `facts`.
    /// @return priced It has a value in dollars, so holds apply.
    function check(
        State storage s,
        Vault vault,
        Header memory header,
        Payout[] calldata payouts,
        bytes calldata guardPass,
        Decision memory decision,
        Facts memory facts
    ) internal view returns (bool priced) {
        Rules.checkStanding(s, decision, header, RIGHT_PAY);

        uint256 reasons = checkPayouts(s, vault, decision, facts, payouts);
        facts.guarded = decision.switches & GUARDED != 0;
        if (payouts.length > decision.payeesPerPayment) reasons |= Reasons.TOO_MANY_PAYEES;
        if (facts.guarded && !guardPassed(s, decision, guardPass)) reasons |= Reasons.GUARD_SIGNATURE_INVALID;
        if (!readToken(s, decision, facts)) reasons |= Reasons.TOKEN_NOT_ALLOWED;
        decision.reasons |= reasons;
        if (reasons & Reasons.UNPRICED != 0) return false;

        decision.reasons |= checkFunds(vault, facts);
        Rules.checkLimits(s, decision, Dollars.atPar(facts.amount, facts.decimals));
        if (facts.budgeted) checkPayeeBudgets(s, decision, facts, payouts);
        if (facts.unlistedAmount != 0) checkUnlisted(s, decision, facts);
        Rules.checkReserve(s, decision);
        return true;
    }

    /// @notice With no reference, only its payees and amounts can show that a payment is a repeat.
    function checkUnreferenced(
        State storage s,
        Decision memory decision,
        Facts memory facts,
        bytes32 basket
    ) internal view {
        if (decision.switches & NEEDS_REFERENCE != 0) Rules.fail(decision, Reasons.RIGHT_MISSING, Causes.NO_REFERENCE);
        if (decision.repeatWindow != 0) {
            facts.print = printOf(facts, basket);
            if (Repeats.isRepeat(s, decision, facts.firstPayee, facts.print)) decision.reasons |= Reasons.REPEAT;
        }
    }

    function printOf(Facts memory facts, bytes32 basket) internal pure returns (uint256) {
        return Repeats.printOf(Words.hash(uint160(facts.token), basket));
    }

    /// @notice Carries out and records what `decide` has just decided.
    function pay(
        State storage s,
        Vault vault,
        Payout[] calldata payouts,
        bytes calldata signature,
        bytes calldata guardPass,
        Decision memory decision,
        Facts memory facts
    ) internal {
        bool relayed = Rules.useOrHold(s, decision, signature);
        if (decision.reasons == 0) payOut(s, vault, payouts, decision, facts, relayed);

        // Without a Guard the pass was not checked, and a relayer could have put anything in it.
        if (!facts.guarded) guardPass = guardPass[:0];
        (bytes memory entry, Cursor cursor) = begin(
            s,
            Record.Kind.Payment,
            Record.Kind.PaymentWithGrounds,
            payouts,
            guardPass.length,
            decision,
            facts
        );
        s.head.seal(decision.intent, cursor.put(guardPass).finish(entry));
    }

    function payOut(
        State storage s,
        Vault vault,
        Payout[] calldata payouts,
        Decision memory decision,
        Facts memory facts,
        bool relayed
    ) internal {
        uint256 amount;
        (facts.paidMask, amount) = vault.pay(facts.token, payouts, facts.funds.balance);
        charge(s, payouts, decision, facts, amount, relayed);
    }

    /// @param amount What left the Vault.
    function charge(
        State storage s,
        Payout[] calldata payouts,
        Decision memory decision,
        Facts memory facts,
        uint256 amount,
        bool relayed
    ) internal {
        if (amount != 0) {
            uint256 usd = amount == facts.amount ? decision.usd : Dollars.atPar(amount, facts.decimals);
            Rules.charge(s, decision, uint56(usd));
            if (facts.budgeted || facts.unlistedAmount != 0) chargePayees(s, facts, payouts);
            if (facts.print != 0) Repeats.remember(s, decision, facts.firstPayee, facts.print);
        } else {
            require(!relayed, ICovenant.RelayFailed());
        }
    }

    /// @notice Records a payment of one of the later kinds, whose `extra` fields come before the Guard's pass.
    function recordWith(
        State storage s,
        Record.Kind kind,
        Payout[] calldata payouts,
        bytes memory extra,
        bytes calldata guardPass,
        Decision memory decision,
        Facts memory facts
    ) internal {
        if (!facts.guarded) guardPass = guardPass[:0];
        (bytes memory entry, Cursor cursor) = begin(
            s,
            kind,
            kind,
            payouts,
            extra.length + guardPass.length,
            decision,
            facts
        );
        s.head.seal(decision.intent, cursor.copy(extra).put(guardPass).finish(entry));
    }

    function checkPayouts(
        State storage s,
        Vault vault,
        Decision memory decision,
        Facts memory facts,
        Payout[] calldata payouts
    ) private view returns (uint256 reasons) {
        uint256 total;
        address previous;
        for (uint256 i; i < payouts.length; ++i) {
            Payout calldata payout = payouts[i];
            (address account, uint256 amount) = (payout.payee, payout.amount);
            if (i == 0) facts.firstPayee = account;
            if (amount == 0 || amount >= Bounds.AMOUNT || (i != 0 && account <= previous)) {
                (reasons, amount) = (reasons | Reasons.INVALID_AMOUNT, 0);
            }
            Payee storage payee = s.payees[account];
            (Standing standing, uint256 periods) = (payee.standing, payee.periods);
            if (periods != 0) facts.budgeted = true;
            // Each is below 2^128, and calldata holds far fewer than 2^128 of them.
            unchecked {
                total += amount;
                if (standing != Standing.Listed) {
                    if (mayPayUnlisted(s, vault, account)) facts.unlistedAmount += amount;
                    else reasons |= Reasons.PAYEE_NOT_ALLOWED;
                }
            }
            if (!Rules.inScope(s, decision, RIGHT_ANY_PAYEE, account)) reasons |= Reasons.PAYEE_NOT_ALLOWED;
            previous = account;
        }
        if (total == 0 || total >= Bounds.AMOUNT) reasons |= Reasons.INVALID_AMOUNT;
        facts.amount = total;
    }

    /// @dev Money that goes to nobody, to one of our contracts or to a token is lost. Delisting must mean something.
    function mayPayUnlisted(State storage s, Vault vault, address account) internal view returns (bool) {
        return
            s.conditions.unlisted != Unlisted.Denied &&
            s.payees[account].standing == Standing.Unlisted &&
            account != address(0) &&
            account != address(this) &&
            account != address(vault) &&
            s.tokens[account].place == 0 &&
            s.tabs[account].grant == 0;
    }

    /// @return allowed The token is a stablecoin that is listed and in the grant's scope.
    function readToken(
        State storage s,
        Decision memory decision,
        Facts memory facts
    ) internal view returns (bool allowed) {
        Token storage token = s.tokens[facts.token];
        facts.decimals = token.decimals;
        return
            token.listed &&
            token.kind == TokenKind.Stablecoin &&
            Rules.inScope(s, decision, RIGHT_ANY_TOKEN, facts.token);
    }

    function checkFunds(Vault vault, Facts memory facts) private view returns (uint256 reasons) {
        Funds memory funds = facts.funds = vault.fundsOf(facts.token);
        if (funds.balance < facts.amount) reasons |= Reasons.INSUFFICIENT_FUNDS;
        if (funds.balance < funds.book) reasons |= Reasons.DEFICIT;
    }

    function checkPayeeBudgets(
        State storage s,
        Decision memory decision,
        Facts memory facts,
        Payout[] calldata payouts
    ) private view {
        for (uint256 i; i < payouts.length; ++i) {
            (address payee, uint256 usd) = (payouts[i].payee, Dollars.atPar(payouts[i].amount, facts.decimals));
            Budgets.check(s, decision, Budgets.keyOf(Slice.Payee, uint160(payee)), s.payees[payee].periods, usd);
        }
    }

    function checkUnlisted(State storage s, Decision memory decision, Facts memory facts) private view {
        Conditions storage conditions = s.conditions;
        uint256 usd = Dollars.atPar(facts.unlistedAmount, facts.decimals);
        if (usd > conditions.unlistedPerPayment) Rules.fail(decision, Reasons.NOTIONAL_EXCEEDED, Causes.UNLISTED_CAP);
        if (conditions.unlisted == Unlisted.Held) Rules.fail(decision, Reasons.APPROVAL_REQUIRED, Causes.UNLISTED_HELD);
        Budgets.check(s, decision, Budgets.keyOf(Slice.Unlisted, 0), s.unlistedPeriods, usd);
    }

    /// @dev Charges the payouts that were made to their payees' budgets, and to that of unlisted payees.
    function chargePayees(State storage s, Facts memory facts, Payout[] calldata payouts) private {
        uint256 unlistedAmount;
        for (uint256 i; i < payouts.length; ++i) {
            if ((facts.paidMask >> i) & 1 == 0) continue;
            (address account, uint256 amount) = (payouts[i].payee, payouts[i].amount);
            Payee storage payee = s.payees[account];
            if (payee.standing != Standing.Listed) unlistedAmount += amount;
            Budgets.charge(
                s,
                Budgets.keyOf(Slice.Payee, uint160(account)),
                payee.periods,
                Dollars.atPar(amount, facts.decimals)
            );
        }
        if (unlistedAmount == 0) return;
        Budgets.charge(
            s,
            Budgets.keyOf(Slice.Unlisted, 0),
            s.unlistedPeriods,
            Dollars.atPar(unlistedAmount, facts.decimals)
        );
    }

    /// @param pass Four bytes of expiry, then the Guard's signature.
    function guardPassed(State storage s, Decision memory decision, bytes calldata pass) private view returns (bool) {
        address guard = s.mandate.guard;
        // A key may have been delegated to before it became the Guard.
        require(guard != decision.reach.key, ICovenant.NotAgent());
        if (pass.length < 4 || s.isDisabled[guard]) return false;
        uint32 expiresAt = uint32(bytes4(pass));
        if (block.timestamp >= expiresAt || expiresAt > block.timestamp + Bounds.GUARD_SIGNATURE_LIFE) return false;
        return
            Signatures.isValid(guard, Hashes.ofGuardPass(decision.intent, s.mandate.guardRules, expiresAt), pass[4:]);
    }

    /// @dev Writes an entry as far as its last payout, and leaves room for `more` bytes.
    function begin(
        State storage s,
        Record.Kind kind,
        Record.Kind withGrounds,
        Payout[] calldata payouts,
        uint256 more,
        Decision memory decision,
        Facts memory facts
    ) private view returns (bytes memory entry, Cursor cursor) {
        Funds memory funds = facts.funds;
        // Only the payouts of a valid basket are all within its sum.
        uint256 width =
            decision.reasons & Reasons.INVALID_AMOUNT != 0
                ? 256
                : Basis.widthOf(facts.amount | decision.usd | funds.balance | funds.book | funds.withdrawn);
        (entry, cursor) = Basis.begin(s, decision, kind, withGrounds, width, sizeOf(payouts, more));
        cursor = cursor.put(facts.token).put(width, funds.balance).put(width, funds.book).put(width, funds.withdrawn);
        cursor = cursor.put(16, facts.paidMask).put(32, payouts.length);
        for (uint256 i; i < payouts.length; ++i) {
            Payout calldata payout = payouts[i];
            cursor = cursor.put(payout.payee).put(width, payout.amount);
        }
    }

    function sizeOf(Payout[] calldata payouts, uint256 more) private pure returns (uint256) {
        // Lengths in calldata are below 2^64.
        unchecked {
            return FIXED_BYTES + PAYOUT_BYTES * payouts.length + more;
        }
    }
}

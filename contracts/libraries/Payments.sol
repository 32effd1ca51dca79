// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Decision, Funds} from "../types/Decision.sol";
import {Header, Payment, Payout} from "../types/Intents.sol";
import {RIGHT_ANY_PAYEE, RIGHT_PAY, TokenKind} from "../types/Mandate.sol";
import {Paid, State, Token} from "../types/State.sol";
import {Vault} from "../Vault.sol";
import {Bounds} from "./Bounds.sol";
import {Dollars} from "./Dollars.sol";
import {Hashes} from "./Hashes.sol";
import {Reasons} from "./Reasons.sol";
import {Record} from "./Record.sol";
import {Rules} from "./Rules.sol";
import {Signatures} from "./Signatures.sol";
import {Cursor} from "./Writer.sol";

/// @notice Decides, pays and records a basket. Compiled into the Covenant, since it is the path most used.
library Payments {
    using Record for Record.Head;

    /// @dev What the decision learned, and then what came of it.
    struct Facts {
        address token;
        uint8 decimals;
        uint256 amount;
        Funds funds;
        bool guarded;
        /// Zero while there is no repeat window.
        bytes32 fingerprint;
        uint16 paidMask;
    }

    /// @dev The most that an entry takes, besides its payouts and the Guard's pass.
    uint256 private constant FIXED_BYTES = Rules.BASIS_BYTES + 122;
    uint256 private constant PAYOUT_BYTES = 52;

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
        bool relayed = Rules.admit(s, decision, signature);

        if (decision.reasons == 0) {
            uint256 amount;
            (facts.paidMask, amount) = vault.pay(facts.token, payouts, facts.funds.balance);
            if (amount != 0) {
                uint256 usd = amount == facts.amount ? decision.usd : Dollars.atPar(amount, facts.decimals);
                Rules.charge(s, decision, uint56(usd));
                if (facts.fingerprint != 0) {
                    s.paid[facts.fingerprint] = Paid(uint32(block.timestamp), uint40(block.number), s.head.count + 1);
                }
            } else {
                require(!relayed, ICovenant.RelayFailed());
            }
        }

        // Without a Guard the pass was not checked, and a relayer could have put anything in it.
        if (!facts.guarded) guardPass = guardPass[:0];
        record(s, payouts, guardPass, decision, facts);
    }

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
        bytes32 basket;
        (decision.intent, basket) = Hashes.ofPayment(header, facts.token, payouts);
        Rules.open(s, decision, header, RIGHT_PAY);

        uint256 reasons;
        (reasons, facts.amount) = checkPayouts(s, decision, payouts);
        facts.guarded = s.terms.guarded;
        if (payouts.length > s.terms.payeesPerPayment) reasons |= Reasons.TOO_MANY_PAYEES;
        if (facts.guarded && !guardPassed(s, decision, guardPass)) reasons |= Reasons.GUARD_SIGNATURE_INVALID;
        if (!readToken(s, decision, facts)) reasons |= Reasons.TOKEN_NOT_ALLOWED;

        if (reasons & Reasons.UNPRICED == 0) {
            reasons |= checkFunds(vault, facts);
            weigh(s, decision, facts, basket);
        }
        decision.reasons |= reasons;
    }

    /// @return allowed The token is a stablecoin that is listed and in the grant's scope.
    function readToken(
        State storage s,
        Decision memory decision,
        Facts memory facts
    ) private view returns (bool allowed) {
        Token storage token = s.tokens[facts.token];
        facts.decimals = token.decimals;
        return token.listed && token.kind == TokenKind.Stablecoin && Rules.inScope(s, decision, facts.token);
    }

    function checkFunds(Vault vault, Facts memory facts) private view returns (uint256 reasons) {
        Funds memory funds = facts.funds = vault.fundsOf(facts.token);
        if (funds.balance < facts.amount) reasons |= Reasons.INSUFFICIENT_FUNDS;
        if (funds.balance < funds.book) reasons |= Reasons.DEFICIT;
    }

    function weigh(State storage s, Decision memory decision, Facts memory facts, bytes32 basket) private view {
        bool repeat;
        if (s.terms.repeatWindow != 0) {
            facts.fingerprint = keccak256(abi.encode(facts.token, basket));
            uint256 paidAt = s.paid[facts.fingerprint].time;
            repeat = paidAt != 0 && block.timestamp < paidAt + s.terms.repeatWindow;
        }
        Rules.weigh(s, decision, Dollars.atPar(facts.amount, facts.decimals), repeat);
    }

    function checkPayouts(
        State storage s,
        Decision memory decision,
        Payout[] calldata payouts
    ) private view returns (uint256 reasons, uint256 total) {
        bool anyPayee = decision.rights & RIGHT_ANY_PAYEE != 0;
        address previous;
        for (uint256 i; i < payouts.length; ++i) {
            Payout calldata payout = payouts[i];
            (address payee, uint256 amount) = (payout.payee, payout.amount);
            if (amount == 0 || amount >= Bounds.AMOUNT || (i != 0 && payee <= previous)) {
                reasons |= Reasons.INVALID_AMOUNT;
            } else {
                // Each is below 2^128, and calldata holds far fewer than 2^128 of them.
                unchecked {
                    total += amount;
                }
            }
            if (!s.isPayee[payee] || !(anyPayee || s.scopes[decision.grant].hasPayee[payee])) {
                reasons |= Reasons.PAYEE_NOT_ALLOWED;
            }
            previous = payee;
        }
        if (total == 0 || total >= Bounds.AMOUNT) reasons |= Reasons.INVALID_AMOUNT;
    }

    /// @param pass Four bytes of expiry, then the Guard's signature.
    function guardPassed(State storage s, Decision memory decision, bytes calldata pass) private view returns (bool) {
        address guard = s.mandate.guard;
        // A key may have been delegated to before it became the Guard.
        require(guard != decision.key, ICovenant.NotAgent());
        if (pass.length < 4 || s.isDisabled[guard]) return false;
        uint32 expiresAt = uint32(bytes4(pass));
        if (block.timestamp >= expiresAt || expiresAt > block.timestamp + Bounds.GUARD_SIGNATURE_LIFE) return false;
        return
            Signatures.isValid(guard, Hashes.ofGuardPass(decision.intent, s.mandate.guardRules, expiresAt), pass[4:]);
    }

    function record(
        State storage s,
        Payout[] calldata payouts,
        bytes calldata guardPass,
        Decision memory decision,
        Facts memory facts
    ) private {
        Funds memory funds = facts.funds;
        // Only the payouts of a valid basket are all within its sum.
        uint256 width =
            decision.reasons & Reasons.INVALID_AMOUNT != 0
                ? 256
                : Rules.widthOf(facts.amount | decision.usd | funds.balance | funds.book | funds.withdrawn);
        (bytes memory entry, Cursor cursor) = s.head.begin(Record.Kind.Payment, sizeOf(payouts, guardPass));
        cursor = Rules.putBasis(s, cursor, decision, width).put(facts.token);
        cursor = cursor.put(width, funds.balance).put(width, funds.book).put(width, funds.withdrawn);
        cursor = cursor.put(16, facts.paidMask).put(32, payouts.length);
        for (uint256 i; i < payouts.length; ++i) {
            Payout calldata payout = payouts[i];
            cursor = cursor.put(payout.payee).put(width, payout.amount);
        }
        s.head.seal(decision.intent, cursor.put(guardPass).finish(entry));
    }

    function sizeOf(Payout[] calldata payouts, bytes calldata guardPass) private pure returns (uint256) {
        // Lengths in calldata are below 2^64.
        unchecked {
            return FIXED_BYTES + PAYOUT_BYTES * payouts.length + guardPass.length;
        }
    }
}

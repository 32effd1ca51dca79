// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Decision, Funds} from "../types/Decision.sol";
import {Payment, Payout} from "../types/Intents.sol";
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

/// @notice Decides, pays and records a basket. Compiled into the Covenant, since it is the path most used.
library Payments {
    using Record for Record.Head;

    /// @dev What `decide` learned that `pay` needs again.
    struct Facts {
        Funds funds;
        uint8 decimals;
        bytes32 fingerprint;
    }

    function pay(
        State storage s,
        Vault vault,
        Payment calldata payment,
        bytes calldata signature,
        bytes calldata guardPass
    ) internal returns (uint32 reasons) {
        (Decision memory decision, Facts memory facts) = decide(s, vault, payment, guardPass);
        bool relayed = Rules.admit(s, payment.header, decision, signature);
        bytes memory basis = Rules.pack(payment.header, decision);
        reasons = decision.reasons;

        uint16 paidMask;
        if (reasons == 0) {
            uint256 amount;
            (paidMask, amount) = vault.pay(payment.token, payment.payouts, facts.funds.balance);
            if (amount != 0) {
                uint256 usd = Dollars.valueUp(amount, facts.decimals, Dollars.PAR);
                Rules.charge(s, decision, payment.header.grant, uint56(usd));
                if (decision.terms.repeatWindow != 0) {
                    s.paid[facts.fingerprint] = Paid(uint32(block.timestamp), uint40(block.number), s.head.count + 1);
                }
            } else {
                require(!relayed, ICovenant.RelayFailed());
            }
        }

        // Without a Guard the pass was not checked, and a relayer could have put anything in it.
        if (!decision.terms.guarded) guardPass = guardPass[:0];
        s.head.append(Record.Kind.Payment, decision.intent, pack(basis, payment, facts.funds, paidMask, guardPass));
    }

    function decide(
        State storage s,
        Vault vault,
        Payment calldata payment,
        bytes calldata guardPass
    ) internal view returns (Decision memory decision, Facts memory facts) {
        uint32 id = payment.header.grant;
        (bytes32 intent, bytes32 basket) = Hashes.ofPayment(payment);
        decision = Rules.open(s, payment.header, intent, RIGHT_PAY);
        (uint32 reasons, uint256 amount) = checkPayouts(s, id, payment.payouts);

        if (payment.payouts.length > decision.terms.payeesPerPayment) reasons |= Reasons.TOO_MANY_PAYEES;
        if (decision.terms.guarded && !guardPassed(s, id, intent, guardPass)) {
            reasons |= Reasons.GUARD_SIGNATURE_INVALID;
        }
        Token storage token = s.tokens[payment.token];
        if (!token.listed || token.kind != TokenKind.Stablecoin || !Rules.inScope(s, id, payment.token)) {
            reasons |= Reasons.TOKEN_NOT_ALLOWED;
        }

        if (reasons & Reasons.UNPRICED == 0) {
            facts.decimals = token.decimals;
            facts.funds = vault.fundsOf(payment.token);
            if (facts.funds.balance < amount) reasons |= Reasons.INSUFFICIENT_FUNDS;
            if (facts.funds.balance < facts.funds.book) reasons |= Reasons.DEFICIT;

            bool repeat;
            uint256 repeatWindow = decision.terms.repeatWindow;
            if (repeatWindow != 0) {
                facts.fingerprint = keccak256(abi.encode(payment.token, basket));
                uint256 paidAt = s.paid[facts.fingerprint].time;
                repeat = paidAt != 0 && block.timestamp < paidAt + repeatWindow;
            }
            Rules.weigh(s, decision, id, Dollars.valueUp(amount, facts.decimals, Dollars.PAR), repeat);
        }
        decision.reasons |= reasons;
    }

    function checkPayouts(
        State storage s,
        uint32 id,
        Payout[] calldata payouts
    ) private view returns (uint32 reasons, uint256 total) {
        bool anyPayee = s.grants[id].rights & RIGHT_ANY_PAYEE != 0;
        address previous;
        for (uint256 i; i < payouts.length; ++i) {
            (address payee, uint256 amount) = (payouts[i].payee, payouts[i].amount);
            if (amount == 0 || amount >= Bounds.AMOUNT || (i != 0 && payee <= previous)) {
                reasons |= Reasons.INVALID_AMOUNT;
            } else {
                total += amount;
            }
            if (!s.isPayee[payee] || !(anyPayee || s.scopes[id].hasPayee[payee])) reasons |= Reasons.PAYEE_NOT_ALLOWED;
            previous = payee;
        }
        if (total == 0 || total >= Bounds.AMOUNT) reasons |= Reasons.INVALID_AMOUNT;
    }

    /// @param pass Four bytes of expiry, then the Guard's signature.
    function guardPassed(State storage s, uint32 id, bytes32 intent, bytes calldata pass) private view returns (bool) {
        address guard = s.mandate.guard;
        // A key may have been delegated to before it became the Guard.
        require(guard != s.grants[id].key, ICovenant.NotAgent());
        if (pass.length < 4 || s.isDisabled[guard]) return false;
        uint32 expiresAt = uint32(bytes4(pass));
        if (block.timestamp >= expiresAt || expiresAt > block.timestamp + Bounds.GUARD_SIGNATURE_LIFE) return false;
        return Signatures.isValid(guard, Hashes.ofGuardPass(intent, s.mandate.guardRules, expiresAt), pass[4:]);
    }

    function pack(
        bytes memory basis,
        Payment calldata payment,
        Funds memory funds,
        uint16 paidMask,
        bytes calldata guardPass
    ) private pure returns (bytes memory body) {
        Payout[] calldata payouts = payment.payouts;
        body = abi.encodePacked(
            basis,
            payment.token,
            funds.balance,
            funds.book,
            funds.withdrawn,
            paidMask,
            uint32(payouts.length)
        );
        for (uint256 i; i < payouts.length; ++i) body = abi.encodePacked(body, payouts[i].payee, payouts[i].amount);
        if (guardPass.length != 0) body = bytes.concat(body, guardPass);
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Decision} from "../types/Decision.sol";
import {Header, Payout, ReferencedPayment} from "../types/Intents.sol";
import {ReferenceUse, State} from "../types/State.sol";
import {Paid} from "../types/Views.sol";
import {Bounds} from "./Bounds.sol";
import {Causes} from "./Causes.sol";
import {Hashes} from "./Hashes.sol";
import {Marks} from "./Marks.sol";
import {Payments} from "./Payments.sol";
import {Reasons} from "./Reasons.sol";
import {Record} from "./Record.sol";
import {Rules} from "./Rules.sol";
import {Text} from "./Text.sol";

/// @notice Payments that say what they are for. A payee and a reference are remembered for ever.
library References {
    /// @dev What the decision learned besides a payment's facts.
    struct Label {
        /// The folded reference, or zero for a payment that has only a memo.
        bytes32 ref;
        /// How often its payees have been paid for it.
        uint16 repeats;
    }

    function pay(
        State storage s,
        ReferencedPayment calldata intent,
        bytes calldata signature,
        bytes calldata guardPass
    ) external returns (uint32 reasons) {
        (Decision memory decision, Payments.Facts memory facts, Label memory label) = decide(s, intent, guardPass);
        Payout[] calldata payouts = intent.payment.payouts;
        bool relayed = Rules.useOrHold(s, decision, signature);
        if (decision.reasons == 0) Payments.payOut(s, s.vault, payouts, decision, facts, relayed);
        if (label.ref != 0) remember(s, payouts, facts.paidMask, label.ref);

        (bytes calldata ref, bytes calldata memo) = (bytes(intent.ref), bytes(intent.memo));
        bytes memory extra = abi.encodePacked(label.repeats, uint16(ref.length), ref, uint16(memo.length), memo);
        Payments.recordWith(s, Record.Kind.ReferencedPayment, payouts, extra, guardPass, decision, facts);
        return uint32(decision.reasons);
    }

    function preview(
        State storage s,
        ReferencedPayment calldata intent,
        bytes calldata guardPass
    ) external view returns (bytes32 hash, uint32 reasons, uint256 usd) {
        (Decision memory decision, , ) = decide(s, intent, guardPass);
        return (decision.intent, uint32(decision.reasons), decision.usd);
    }

    function useOf(State storage s, address payee, string calldata ref) external view returns (uint16, Paid memory) {
        ReferenceUse storage use = s.references[payee][Text.folded(ref)];
        return (use.times, Paid(use.time, use.blockNumber, use.entry));
    }

    function decide(
        State storage s,
        ReferencedPayment calldata intent,
        bytes calldata guardPass
    ) private view returns (Decision memory decision, Payments.Facts memory facts, Label memory label) {
        (bytes calldata ref, bytes calldata memo) = (bytes(intent.ref), bytes(intent.memo));
        require(ref.length <= Bounds.NAME_BYTES && Text.isUtf8(ref), ICovenant.OutOfBounds("ref"));
        require(memo.length <= Bounds.NOTE_BYTES && Text.isUtf8(memo), ICovenant.OutOfBounds("memo"));
        // Otherwise one payment would have two hashes.
        require(ref.length + memo.length != 0, ICovenant.OutOfBounds("ref"));

        Payout[] calldata payouts = intent.payment.payouts;
        Header memory header = intent.payment.header;
        facts.token = intent.payment.token;
        (bytes32 payment, bytes32 basket) = Hashes.ofPayment(header, facts.token, payouts);
        decision.intent = Hashes.ofReferencedPayment(payment, ref, memo);
        label.ref = Text.folded(intent.ref);
        if (!Payments.check(s, s.vault, header, payouts, guardPass, decision, facts)) return (decision, facts, label);

        if (label.ref == 0) {
            Payments.checkUnreferenced(s, decision, facts, basket);
        } else {
            label.repeats = timesPaid(s, payouts, label.ref);
            // Remembered for the window too, so that a retry which leaves the reference out is held.
            if (decision.repeatWindow != 0) facts.print = Payments.printOf(facts, basket);
        }
        if (label.repeats != 0) Rules.fail(decision, Reasons.REPEAT, Causes.REFERENCE_USED);
        Rules.checkApproval(s, decision);
        // An approval that was given before the invoice was paid says nothing about paying it again.
        if (label.repeats != 0 && label.repeats > Marks.repeatsApproved(s, decision.intent)) {
            decision.reasons |= Reasons.REPEAT;
        }
    }

    /// @dev Saturates, since a basket that is denied for its size can have any number of payees.
    function timesPaid(State storage s, Payout[] calldata payouts, bytes32 ref) private view returns (uint16) {
        uint256 times;
        for (uint256 i; i < payouts.length; ++i) times += s.references[payouts[i].payee][ref].times;
        return times > type(uint16).max ? type(uint16).max : uint16(times);
    }

    /// @dev Before the payment's entry is written, so that is the record's next.
    function remember(State storage s, Payout[] calldata payouts, uint256 paidMask, bytes32 ref) private {
        for (uint256 i; paidMask >> i != 0; ++i) {
            if ((paidMask >> i) & 1 == 0) continue;
            ReferenceUse storage use = s.references[payouts[i].payee][ref];
            (use.times, use.time) = (use.times + 1, uint32(block.timestamp));
            (use.blockNumber, use.entry) = (uint40(block.number), s.head.count + 1);
        }
    }
}

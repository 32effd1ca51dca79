// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../contracts/interfaces/ICovenant.sol";
import {Bounds} from "../contracts/libraries/Bounds.sol";
import {Hashes} from "../contracts/libraries/Hashes.sol";
import {Reasons} from "../contracts/libraries/Reasons.sol";
import {Header, Payment, Rejection} from "../contracts/types/Intents.sol";
import {Branchless} from "./base/Branchless.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Spending} from "./base/Spending.sol";

/// @notice Whole lives of one payment with any nonce, under caps that leave room for it to be paid again.
/// @custom:halmos --loop 16
/// @custom:driver
contract Replays is Spending {
    using Branchless for bool;

    uint56 private constant AMOUNT = 40;
    uint56 private constant USD = 40e6;

    /// @dev Either time, its agent sends it or someone relays it.
    /// @custom:quick
    function check_aPaidIntentMovesNothingAgain(bool firstIsRelayed, bool secondIsRelayed) external proves {
        Payment memory payment = anyPayment();
        VM.assume(attempt(payment, firstIsRelayed));
        claimPaidOnly(AMOUNT);

        attempt(payment, secondIsRelayed);
        claimPaidOnly(AMOUNT);
    }

    /// @custom:quick
    function check_aDeniedIntentStaysDenied() external proves {
        Payment memory payment = anyPayment();
        s.limits.perAction = USD - 1;
        claim(pay(payment) == Reasons.NOTIONAL_EXCEEDED);

        s.limits.perAction = USD;
        pay(payment);
        claimPaidOnly(0);
    }

    function check_aHeldIntentIsPaidOnceWhenApproved() external proves {
        (Payment memory payment, bytes32 intent) = anyHold();
        send(OWNER, abi.encodeCall(ICovenant.approve, (intent, NEVER)));
        pay(payment);
        claimPaidOnly(AMOUNT);

        send(OWNER, abi.encodeCall(ICovenant.approve, (intent, NEVER)));
        pay(payment);
        claimPaidOnly(AMOUNT);
    }

    function check_aRejectedIntentIsNeverPaid() external proves {
        (Payment memory payment, bytes32 intent) = anyHold();
        send(OWNER, abi.encodeCall(ICovenant.reject, Rejection(intent, OWNER, "", 0, "")));
        send(OWNER, abi.encodeCall(ICovenant.approve, (intent, NEVER)));
        pay(payment);
        claimPaidOnly(0);
    }

    function time() internal pure override returns (uint256) {
        return SOME_TIME;
    }

    function cap() internal pure override returns (uint56) {
        return Bounds.USD - 1;
    }

    function spent() internal pure override returns (uint56) {
        return 0;
    }

    /// @dev The grant is new, and nothing is known of the intent.
    function anyPayment() private returns (Payment memory payment) {
        payment = paymentOf(Header(CHILD, uint32(SVM.createUint(32, "nonce")), NEVER, 1, 0), AMOUNT);
        delete s.marks[Hashes.typed(this.hashOf(payment))];
    }

    function anyHold() private returns (Payment memory payment, bytes32 intent) {
        payment = anyPayment();
        intent = Hashes.typed(this.hashOf(payment));
        delete s.votes[intent][OWNER];
        s.limits.approvalAbove = USD - 1;
        claim(pay(payment) == Reasons.APPROVAL_REQUIRED);
        claimPaidOnly(0);
    }

    function pay(Payment memory payment) private returns (uint256 reasons) {
        return send(AGENT, abi.encodeCall(ICovenant.pay, (payment, "", "")));
    }

    /// @dev Halmos lets a signature recover to any address, the agent's among them.
    function attempt(Payment memory payment, bool isRelayed) private returns (bool succeeded) {
        bytes memory data = abi.encodeCall(
            ICovenant.pay,
            (payment, abi.encodePacked(uint256(1), uint256(1), uint8(27)), "")
        );
        (succeeded, ) = callAs(isRelayed ? PAYEE : AGENT, data);
    }

    function claimPaidOnly(uint256 amount) private {
        Tally memory counted = tally();
        claim((leftVault(DOLLAR) == amount).and(counted.actions == (amount != 0).count()));
        for (uint256 i; i < counted.usd.length; ++i) claim(counted.usd[i] == usdOf(amount));
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../contracts/interfaces/ICovenant.sol";
import {Hashes} from "../contracts/libraries/Hashes.sol";
import {Payment, ReferencedPayment} from "../contracts/types/Intents.sol";
import {Branchless} from "./base/Branchless.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Spending} from "./base/Spending.sol";

/// @notice A payment of any amount moves money only if it keeps every rule, and is then charged for all that moved.
/// @custom:halmos --loop 16 --solver-timeout-branching 20ms
/// @custom:driver
contract Paying is Spending {
    using Branchless for bool;

    function check_pay() external proves {
        Payment memory payment = anyPayment();
        Case memory c = anyCase(Hashes.typed(this.hashOf(payment)), payment.header, usdOf(payment.payouts[0].amount));

        claimPaid(c, payment, send(AGENT, abi.encodeCall(ICovenant.pay, (payment, "", ""))));
    }

    function check_payWithReference() external proves {
        ReferencedPayment memory intent = ReferencedPayment(anyPayment(), "", "memo");
        Payment memory payment = intent.payment;
        Case memory c = anyCase(this.hashWithMemo(intent), payment.header, usdOf(payment.payouts[0].amount));

        claimPaid(c, payment, send(AGENT, abi.encodeCall(ICovenant.payWithReference, (intent, "", ""))));
    }

    function hashWithMemo(ReferencedPayment calldata intent) external view returns (bytes32) {
        return Hashes.ofReferencedPayment(this.hashOf(intent.payment), bytes(intent.ref), bytes(intent.memo));
    }

    /// @dev The token may refuse the transfer.
    function anyPayment() private returns (Payment memory) {
        DOLLAR.pause(SVM.createBool("paused"));
        uint256 amount = SVM.createUint(64, "amount");
        VM.assume(amount != 0);
        return paymentOf(anyHeader(), amount);
    }

    function claimPaid(Case memory c, Payment memory payment, uint256 reasons) private {
        uint256 moved = leftVault(DOLLAR);
        claim((moved == 0).or(moved == payment.payouts[0].amount).and(DOLLAR.balanceOf(PAYEE) == moved));
        claimAccounted(c, reasons, moved != 0, usdOf(moved));
    }
}

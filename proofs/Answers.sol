// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../contracts/interfaces/ICovenant.sol";
import {Approval, Rejection, Relayed} from "../contracts/types/Intents.sol";
import {Calls, For} from "./base/Calls.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Refusals} from "./base/Refusals.sol";
import {Typed} from "./base/Typed.sol";

/// @notice A hold is answered only by those who may, in person or by their signature, in any state.
/// @dev A call has one vote. A signer is a key, since a contract says for itself what it has signed.
/// @custom:driver
/// @custom:halmos --loop 6 --solver-timeout-branching 10s --default-array-lengths 1 --default-bytes-lengths 0,65
contract Answers is Refusals {
    bytes32 private constant APPROVAL = keccak256(
        "Approval(bytes32 intent,address by,uint32 until,uint8 repeats,uint32 turn,uint32 mandateVersion,uint16 roster)"
    );
    bytes32 private constant REJECTION = keccak256("Rejection(bytes32 intent,address by,string note,uint32 turn)");

    function check_approvers(address caller) external {
        bytes memory data = Calls.anyFor(For.Approvers);
        VM.assume(!mayApprove(caller));
        assertRefused(caller, data);
    }

    /// @notice The vote of someone who may not approve counts for nothing, whoever sends it and however it is signed.
    function check_voterMayApprove(address caller, Approval memory approval) external {
        VM.assume(!mayApprove(approval.by));
        VM.assume(approval.by.code.length == 0);
        assertRefused(caller, votingCall(approval));
    }

    /// @notice Another's vote needs their signature of these very fields, under this mandate and these approvers.
    function check_voterSigned(address caller, Approval memory a) external {
        VM.assume(caller != a.by);
        bytes32 fields = keccak256(
            abi.encode(APPROVAL, a.intent, a.by, a.until, a.repeats, a.turn, s.terms.version, s.approvers.roster)
        );
        Typed.assumeUnsigned(a.by, Typed.digest(address(this), fields), a.signature);
        assertRefused(caller, votingCall(a), ICovenant.NotApprover.selector);
    }

    /// @custom:halmos --array-lengths rejection.note=0
    function check_rejecters(address caller, Rejection memory rejection) external {
        address by = rejection.by;
        VM.assume(by != s.roles.owner && by != s.grants[s.marks[rejection.intent].grant].key && !isApprover(by));
        assertRefused(caller, abi.encodeCall(ICovenant.reject, rejection));
    }

    function check_rejecterSigned(address caller, Rejection memory r) external {
        VM.assume(caller != r.by && s.approvers.accounts.length <= 5);
        bytes32 fields = keccak256(abi.encode(REJECTION, r.intent, r.by, keccak256(bytes(r.note)), r.turn));
        Typed.assumeUnsigned(r.by, Typed.digest(address(this), fields), r.signature);
        assertRefused(caller, abi.encodeCall(ICovenant.reject, r));
    }

    function mayApprove(address account) private view returns (bool) {
        return s.approvers.quorum == 0 ? account == s.roles.owner : isApprover(account);
    }

    function votingCall(Approval memory approval) private pure returns (bytes memory) {
        Approval[] memory votes = new Approval[](1);
        votes[0] = approval;
        if (SVM.createBool("relayed")) return abi.encodeCall(ICovenant.voteAndRelay, (votes, Relayed("", 0)));
        return abi.encodeCall(ICovenant.vote, votes);
    }
}

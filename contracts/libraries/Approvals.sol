// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ICovenant} from "../interfaces/ICovenant.sol";
import {Approval, Rejection} from "../types/Intents.sol";
import {Approvers, Mark, State, Vote} from "../types/State.sol";
import {HoldDetails} from "../types/Views.sol";
import {Bounds} from "./Bounds.sol";
import {Hashes} from "./Hashes.sol";
import {Keys} from "./Keys.sol";
import {Marks} from "./Marks.sol";
import {Record} from "./Record.sol";
import {Signatures} from "./Signatures.sol";

/// @notice Who answers holds, and their answers. The votes are counted as each comes in, so a decision reads only the `Mark`.
library Approvals {
    using Record for Record.Head;

    function setApprovers(State storage s, address[] calldata accounts, uint8 quorum) external {
        Keys.requireOwner(s);
        require(accounts.length <= Bounds.APPROVERS, ICovenant.OutOfBounds("approvers"));
        require(quorum <= accounts.length && (quorum != 0 || accounts.length == 0), ICovenant.OutOfBounds("quorum"));
        Approvers storage approvers = s.approvers;
        delete approvers.accounts;
        for (uint256 i; i < accounts.length; ++i) {
            address account = accounts[i];
            require(!Keys.isApprover(s, account), ICovenant.BadListing(account));
            if (account != s.roles.owner) Keys.requireUnused(s, account);
            approvers.accounts.push(account);
        }
        (approvers.quorum, approvers.roster) = (quorum, approvers.roster + 1);
        s.head.append(Record.Kind.ApproversSet, abi.encode(accounts, quorum));
    }

    /// @notice The sender's own vote, which names no repeat.
    function approve(State storage s, bytes32 intent, uint32 until) external {
        address by = Keys.sender(s);
        bool isOwnerAlone = s.approvers.quorum == 0;
        uint32 turn = nextTurn(s.votes[intent][by]);
        uint32 approvedUntil = count(s, intent, by, until, 0, turn);
        if (isOwnerAlone) s.head.append(Record.Kind.ApprovalSet, intent, abi.encode(intent, until));
        else s.head.append(Record.Kind.Voted, intent, abi.encode(intent, by, until, 0, turn, approvedUntil));
    }

    function vote(State storage s, Approval calldata approval) external {
        (bytes32 intent, address by, uint32 until) = (approval.intent, approval.by, approval.until);
        bytes32 hash = Hashes.ofApproval(approval, s.terms.version, s.approvers.roster);
        uint32 turn = turnOf(s, intent, by, approval.turn, hash, approval.signature);
        uint32 approvedUntil = count(s, intent, by, until, approval.repeats, turn);
        s.head.append(Record.Kind.Voted, intent, abi.encode(intent, by, until, approval.repeats, turn, approvedUntil));
    }

    /// @dev The hold keeps its nonce, so without its mark the intent is `AlreadyUsed`, whatever is approved later.
    function reject(State storage s, Rejection calldata rejection) external {
        (bytes32 intent, address by) = (rejection.intent, rejection.by);
        require(bytes(rejection.note).length <= Bounds.NOTE_BYTES, ICovenant.OutOfBounds("note"));
        require(Marks.isHeld(s, intent), ICovenant.NotHeld());
        bool isItsAgent = by == s.grants[s.marks[intent].grant].key;
        require(by == s.roles.owner || isItsAgent || Keys.isApprover(s, by), ICovenant.NotApprover());
        turnOf(s, intent, by, rejection.turn, Hashes.ofRejection(rejection), rejection.signature);

        delete s.marks[intent];
        s.rejectedIn[intent] = uint40(block.number);
        s.head.append(Record.Kind.Rejected, intent, abi.encode(intent, by, rejection.note));
    }

    function details(State storage s, bytes32 intent) external view returns (HoldDetails memory shown) {
        (shown.repeats, shown.rejectedIn) = (Marks.repeatsApproved(s, intent), s.rejectedIn[intent]);
        shown.voters = s.approvers.accounts;
        if (shown.voters.length == 0) {
            shown.voters = new address[](1);
            shown.voters[0] = s.roles.owner;
        }
        shown.votes = new Vote[](shown.voters.length);
        for (uint256 i; i < shown.votes.length; ++i) {
            Vote memory cast = shown.votes[i] = s.votes[intent][shown.voters[i]];
            if (!isCurrent(s, cast)) (cast.until, cast.repeats) = (0, 0);
        }
    }

    /// @dev Each answer of one approver to one intent has a later turn than the last, so none can be replayed over it.
    function turnOf(
        State storage s,
        bytes32 intent,
        address by,
        uint32 turn,
        bytes32 hash,
        bytes calldata signature
    ) private view returns (uint32) {
        Vote storage last = s.votes[intent][by];
        if (msg.sender == by) return nextTurn(last);
        require(by != address(0) && Signatures.isValid(by, hash, signature), ICovenant.NotApprover());
        require(last.turn < turn && turn <= nextTurn(last), ICovenant.Overtaken());
        return turn;
    }

    /// @dev The time, so that it also overtakes what was signed earlier and has not been sent yet.
    function nextTurn(Vote storage last) private view returns (uint32) {
        return uint32(Math.max(last.turn + 1, block.timestamp));
    }

    /// @return approvedUntil How long enough of the votes last.
    function count(
        State storage s,
        bytes32 intent,
        address by,
        uint32 until,
        uint8 repeats,
        uint32 turn
    ) private returns (uint32 approvedUntil) {
        (uint32 version, uint16 roster) = (s.terms.version, s.approvers.roster);
        s.votes[intent][by] = Vote(until, repeats, turn, version, roster);
        if (s.approvers.quorum == 0) {
            require(by == s.roles.owner, ICovenant.NotOwner());
        } else {
            require(Keys.isApprover(s, by), ICovenant.NotApprover());
            (until, repeats) = agreed(s, intent);
        }

        if (Marks.hasEnded(s, s.marks[intent])) delete s.marks[intent];
        Mark storage mark = s.marks[intent];
        (mark.approvedUntil, mark.approvedVersion, mark.roster, mark.repeats) = (until, version, roster, repeats);
        return until;
    }

    /// @dev The most repeats that a quorum accepts, and the latest time to which a quorum accepts that many.
    function agreed(State storage s, bytes32 intent) private view returns (uint32 until, uint8 repeats) {
        address[] memory accounts = s.approvers.accounts;
        Vote[] memory votes = new Vote[](accounts.length);
        for (uint256 i; i < votes.length; ++i) {
            Vote memory cast = s.votes[intent][accounts[i]];
            if (isCurrent(s, cast) && block.timestamp < cast.until) votes[i] = cast;
        }
        for (uint256 i; i < votes.length; ++i) {
            if (votes[i].repeats > repeats && hasQuorum(s, votes, 1, votes[i].repeats)) repeats = votes[i].repeats;
        }
        for (uint256 i; i < votes.length; ++i) {
            if (votes[i].until > until && hasQuorum(s, votes, votes[i].until, repeats)) until = votes[i].until;
        }
    }

    function hasQuorum(State storage s, Vote[] memory votes, uint32 until, uint8 repeats) private view returns (bool) {
        uint256 agreeing;
        for (uint256 i; i < votes.length; ++i) {
            if (votes[i].until >= until && votes[i].repeats >= repeats) ++agreeing;
        }
        return agreeing >= s.approvers.quorum;
    }

    function isCurrent(State storage s, Vote memory cast) private view returns (bool) {
        return cast.version == s.terms.version && cast.roster == s.approvers.roster;
    }
}

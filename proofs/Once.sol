// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Reasons} from "../contracts/libraries/Reasons.sol";
import {Rules} from "../contracts/libraries/Rules.sol";
import {Decision} from "../contracts/types/Decision.sol";
import {Header} from "../contracts/types/Intents.sol";
import {RIGHT_PAY} from "../contracts/types/Mandate.sol";
import {Grant, Mark, State} from "../contracts/types/State.sol";
import {Branchless} from "./base/Branchless.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Claims} from "./base/Claims.sol";
import {Taken} from "./base/Taken.sol";

/// @notice An intent is spent once its nonce is used and it is not waiting. Every decision but a hold leaves it spent,
/// and a spent intent is never allowed or held, whatever is approved.
/// @dev The invariant is that an intent which was held has its nonce used, and its own grant in its mark.
contract Once is Claims {
    using Branchless for bool;
    using Taken for State;

    uint32 private constant GRANT = 1;

    State private s;

    function setUp() external {
        delete s.approvers.accounts;
        delete s.heldList;
        SVM.enableSymbolicStorage(address(this));
        VM.warp(SVM.createUint(31, "time"));
        // A mark's block is zero only if it was never held.
        VM.roll(SVM.createUint(40, "block"));
        VM.assume(block.number != 0);

        // The other rules of standing pass, and `failed` stands for whichever of them might not.
        Grant storage grant = s.grants[GRANT];
        (grant.parent, grant.flags, grant.periods, grant.nonceWord) = (0, 0, 0, 0);
        (grant.expiry, grant.rights) = (type(uint32).max, RIGHT_PAY);
        (s.terms.expiry, s.terms.switches) = (type(uint32).max, 0);
        (s.terms.frozenByOwner, s.terms.frozenByGuardian) = (false, false);
        delete s.spends.meter;
    }

    /// @param failed Any reasons at all.
    /// @param priced Whether the intent gets as far as its approval.
    /// @custom:halmos --array-lengths signature=0
    function check_aSpentIntentStaysSpent(
        bytes32 intent,
        uint8 bit,
        uint32 failed,
        bool priced,
        bytes calldata signature
    ) external proves {
        uint32 nonce = bit & 63;
        s.grants[GRANT].key = msg.sender;
        VM.assume(invariantHolds(intent, nonce));
        bool wasSpent = isSpent(intent, nonce);
        bytes32 other = bytes32(SVM.createUint(256, "other"));
        bool otherWasWaiting = s.isWaiting(other);

        Decision memory decision;
        decision.intent = intent;
        Rules.checkStanding(s, decision, Header(GRANT, nonce, type(uint32).max, s.terms.version, 0), RIGHT_PAY);
        decision.reasons |= failed;
        if (priced) Rules.checkApproval(s, decision);
        Rules.useOrHold(s, decision, signature);

        bool isDenied = decision.reasons & ~uint256(Reasons.HOLDS) != 0;
        claim(wasSpent.implies(isDenied));
        claim(isDenied.or(decision.reasons == 0).implies(isSpent(intent, nonce)));
        claim((failed & ~Reasons.HOLDS != 0).implies(isDenied));
        claim(invariantHolds(intent, nonce).and((other == intent).or(s.isWaiting(other) == otherWasWaiting)));
    }

    function isSpent(bytes32 intent, uint32 nonce) private view returns (bool) {
        return s.isUsed(GRANT, nonce).and(!s.isWaiting(intent));
    }

    function invariantHolds(bytes32 intent, uint32 nonce) private view returns (bool) {
        Mark storage mark = s.marks[intent];
        return (mark.heldIn != 0).implies(s.isUsed(GRANT, nonce).and(mark.grant == GRANT));
    }
}

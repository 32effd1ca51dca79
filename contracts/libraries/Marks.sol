// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {TransientSlot} from "@openzeppelin/contracts/utils/TransientSlot.sol";
import {Decision} from "../types/Decision.sol";
import {Mark, State} from "../types/State.sol";
import {Keys} from "./Keys.sol";

/// @notice Holds, and the approvals that lift them.
library Marks {
    using TransientSlot for *;

    bytes32 private constant CARRIED = keccak256("Covenant.carried");

    /// @notice Whether it is a hold of a key that has since been rotated. Such a mark counts as deleted.
    function hasEnded(State storage s, Mark storage mark) internal view returns (bool) {
        return mark.heldIn != 0 && mark.rotations != s.grants[mark.grant].rotations;
    }

    function isHeld(State storage s, bytes32 intent) internal view returns (bool) {
        Mark storage mark = s.marks[intent];
        return mark.heldIn != 0 && !hasEnded(s, mark);
    }

    /// @param holds Those that apply to the intent now.
    /// @return The holds that stand: none once it is approved, and otherwise also those that it was first held for.
    function standing(State storage s, Decision memory decision, uint256 holds) internal view returns (uint256) {
        Mark storage mark = s.marks[decision.intent];
        if (hasEnded(s, mark)) return holds;
        // A key may have been delegated to before it became an approver.
        bool approved = isApproved(s, mark) && !Keys.isApprover(s, decision.reach.key);
        // A hold outlasts its cause: otherwise whoever saw a relayed signature could wait, and then send it.
        return approved ? 0 : holds | mark.holds;
    }

    function isApproved(State storage s, Mark storage mark) internal view returns (bool) {
        return
            block.timestamp < mark.approvedUntil &&
            mark.approvedVersion == s.terms.version &&
            mark.roster == s.approvers.roster;
    }

    function repeatsApproved(State storage s, bytes32 intent) internal view returns (uint8) {
        Mark storage mark = s.marks[intent];
        return isApproved(s, mark) && !hasEnded(s, mark) ? mark.repeats : 0;
    }

    /// @notice Lets the hold that has just been voted on be relayed with no signature. Zero ends that.
    function carry(bytes32 intent) internal {
        CARRIED.asBytes32().tstore(intent);
    }

    /// @dev Its agent sent or signed it when it was held.
    function isCarried(State storage s, bytes32 intent) internal view returns (bool) {
        return CARRIED.asBytes32().tload() == intent && isHeld(s, intent);
    }

    /// @return isNew It was not held already.
    function hold(State storage s, Decision memory decision) internal returns (bool isNew) {
        Mark storage mark = s.marks[decision.intent];
        if (mark.heldIn != 0) return false;
        (mark.heldIn, mark.holds, mark.deadline) = (uint40(block.number), uint32(decision.reasons), decision.deadline);
        (mark.grant, mark.rotations) = (decision.grant, s.grants[decision.grant].rotations);
        s.heldList.push(decision.intent);
        return true;
    }
}

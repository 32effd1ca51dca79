// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../../contracts/interfaces/ICovenant.sol";
import {SVM, VM} from "./Cheats.sol";

/// @notice Who may make a call of the Covenant. Each but `Anyone` has its proof of refusal.
enum For {
    Nobody,
    Owner,
    Governor,
    Guardian,
    Freezers,
    Unfreezers,
    Proposed,
    Wallet,
    Delegator,
    Superiors,
    Revokers,
    Approvers,
    Voter,
    Rejecters,
    Closers,
    Agent,
    Anyone
}

/// @notice Calls with any arguments, drawn from the shipped ABI, so that no function can be left out of a proof.
library Calls {
    function anyOf(string memory name) internal pure returns (bytes memory) {
        return SVM.createCalldata("Shipped.sol", name);
    }

    function anyFor(For whom) internal pure returns (bytes memory data) {
        data = anyOf("Covenant");
        VM.assume(whoMay(bytes4(data)) == whom);
    }

    /// @notice The word that starts `offset` bytes into a call's arguments.
    function word(bytes memory data, uint256 offset) internal pure returns (uint256 value) {
        assembly ("memory-safe") {
            value := mload(add(add(data, 36), offset))
        }
    }

    function batchOf(bytes memory data) internal pure returns (bytes memory) {
        bytes[] memory calls = new bytes[](1);
        calls[0] = data;
        return abi.encodeCall(ICovenant.multicall, calls);
    }

    /// @dev A function that is not named here is for nobody, and so fails that proof until it is given its place.
    function whoMay(bytes4 f) internal pure returns (For) {
        if (isOwners(f)) return For.Owner;
        if (isGovernors(f)) return For.Governor;
        if (f == ICovenant.disableGuard.selector) return For.Guardian;
        if (f == ICovenant.freeze.selector) return For.Freezers;
        if (f == ICovenant.unfreeze.selector) return For.Unfreezers;
        if (f == ICovenant.acceptOwner.selector || f == ICovenant.acceptGovernor.selector) return For.Proposed;
        if (f == ICovenant.acceptEnrolment.selector) return For.Proposed;
        if (f == ICovenant.settle.selector || f == ICovenant.cancel.selector) return For.Wallet;
        if (f == ICovenant.declare.selector) return For.Wallet;
        if (f == ICovenant.issueGrant.selector || f == ICovenant.issueGrantWithBudgets.selector) return For.Delegator;
        if (f == ICovenant.editGrant.selector || f == ICovenant.rotateGrant.selector) return For.Superiors;
        if (f == ICovenant.revokeGrant.selector) return For.Revokers;
        if (f == ICovenant.approve.selector) return For.Approvers;
        if (f == ICovenant.vote.selector || f == ICovenant.voteAndRelay.selector) return For.Voter;
        if (f == ICovenant.reject.selector) return For.Rejecters;
        if (f == ICovenant.closeTab.selector) return For.Closers;
        if (f == ICovenant.pay.selector || f == ICovenant.payWithReference.selector) return For.Agent;
        if (f == ICovenant.fundTab.selector || f == ICovenant.trade.selector) return For.Agent;
        if (f == ICovenant.relay.selector || f == ICovenant.multicall.selector) return For.Anyone;
        if (f == ICovenant.rescue.selector || f == ICovenant.checkSolvency.selector) return For.Anyone;
        return For.Nobody;
    }

    function isOwners(bytes4 f) private pure returns (bool) {
        return
            f == ICovenant.setApprovers.selector ||
            f == ICovenant.setSpenders.selector ||
            f == ICovenant.setOwnerLimits.selector ||
            f == ICovenant.classifyTokens.selector ||
            f == ICovenant.setName.selector ||
            f == ICovenant.permitFreeSales.selector ||
            f == ICovenant.setOracle.selector ||
            f == ICovenant.enrolWallet.selector ||
            f == ICovenant.acknowledge.selector ||
            f == ICovenant.proposeOwner.selector;
    }

    function isGovernors(bytes4 f) private pure returns (bool) {
        return
            f == ICovenant.setMandate.selector ||
            f == ICovenant.setConditions.selector ||
            f == ICovenant.setBudgets.selector ||
            f == ICovenant.addPayee.selector ||
            f == ICovenant.setGuardian.selector ||
            f == ICovenant.clearDeficit.selector ||
            f == ICovenant.proposeGovernor.selector;
    }
}

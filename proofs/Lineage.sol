// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../contracts/interfaces/ICovenant.sol";
import {Grant} from "../contracts/types/State.sol";
import {Calls, For} from "./base/Calls.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Refusals} from "./base/Refusals.sol";

/// @notice A grant is issued, changed and revoked only by the owner or from above it.
/// @dev The grant that a call names is a root with any number and any terms, or is 2 or 8 deep in a line of live grants
/// that have any keys and may do everything. Each list in the arguments has one item. All other state is free.
/// @custom:driver
/// @custom:halmos --solver-timeout-branching 10s --default-array-lengths 1
contract Lineage is Refusals {
    using Calls for bytes;

    /// @notice A root is the owner's to issue, and a child its parent's key's.
    function check_delegator(address caller) external {
        bytes memory data = Calls.anyFor(For.Delegator);
        if (data.word(0) == 0) {
            VM.assume(caller != s.roles.owner);
            assertRefused(caller, data, ICovenant.NotOwner.selector);
        } else {
            VM.assume(caller != s.grants[placeGrantOf(data)].key);
            assertRefused(caller, data, ICovenant.NotAgent.selector);
        }
    }

    /// @notice An edit or a rotation is for the owner and the keys above, and never for the grant's own.
    function check_superiors(address caller) external {
        bytes memory data = Calls.anyFor(For.Superiors);
        assumeNotAbove(caller, placeGrantOf(data));
        assertNoAncestor(caller, data);
    }

    function check_revokers(address caller) external {
        bytes memory data = Calls.anyFor(For.Revokers);
        uint32 id = placeGrantOf(data);
        VM.assume(caller != s.grants[id].key);
        assumeNotAbove(caller, id);
        assertNoAncestor(caller, data);
    }

    function assertNoAncestor(address caller, bytes memory data) private {
        bytes4 fault = assertRefused(caller, data);
        assert(fault == 0 || fault == ICovenant.NotAgent.selector || fault == ICovenant.NotAncestor.selector);
    }

    /// @dev Forks into each depth, and makes the call's first argument the number of a grant at that depth.
    function placeGrantOf(bytes memory data) private returns (uint32 id) {
        if (SVM.createBool("isRoot")) {
            id = uint32(data.word(0));
            VM.assume(s.grants[id].parent == 0);
            return id;
        }
        uint32 depth = SVM.createBool("isDeepest") ? 8 : 2;
        for (; id < depth; ++id) makeLive(s.grants[id + 1], id, SVM.createAddress("key"));
        assembly ("memory-safe") {
            mstore(add(data, 36), id)
        }
    }

    /// @dev In whole slots, since Halmos cannot see that fields written one by one leave nothing of the old value.
    function makeLive(Grant storage grant, uint32 parent, address key) private {
        uint256 first = (1e15 << 56) | (uint256(parent) << 112);
        uint256 second = uint160(key) | (1e15 << 160) | (0xffffffff << 216) | (31 << 248);
        assembly ("memory-safe") {
            sstore(grant.slot, first)
            sstore(add(grant.slot, 1), second)
        }
        assert(grant.parent == parent && grant.key == key && grant.rights == 31);
    }

    function assumeNotAbove(address caller, uint32 id) private view {
        VM.assume(caller != s.roles.owner);
        for (id = s.grants[id].parent; id != 0; id = s.grants[id].parent) VM.assume(caller != s.grants[id].key);
    }
}

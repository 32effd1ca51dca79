// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../contracts/interfaces/ICovenant.sol";
import {Conditions, Sales} from "../contracts/types/Conditions.sol";
import {Commits, TabState} from "../contracts/types/State.sol";
import {Calls, For} from "./base/Calls.sol";
import {VM} from "./base/Cheats.sol";
import {Refusals} from "./base/Refusals.sol";

/// @notice Each call that belongs to a role is refused to every other caller, in any state and with any arguments.
/// @dev Each list in the arguments has at most one item, and each text 0 or 65 bytes.
/// @custom:driver
/// @custom:halmos --loop 6 --solver-timeout-branching 10s --default-array-lengths 0,1 --default-bytes-lengths 0,65
contract Roles is Refusals {
    using Calls for bytes;

    /// @custom:quick
    function check_owner(address caller) external {
        VM.assume(caller != s.roles.owner);
        assertRefused(caller, Calls.anyFor(For.Owner), ICovenant.NotOwner.selector);
    }

    /// @custom:quick
    function check_governor(address caller) external {
        VM.assume(caller != s.roles.governor);
        assertRefused(caller, Calls.anyFor(For.Governor), ICovenant.NotGovernor.selector);
    }

    /// @notice Not even the governor makes sales free without the owner's permit.
    /// @custom:halmos --default-array-lengths 0,1 --default-bytes-lengths 0
    function check_freeSales(address caller, Sales before, Conditions memory conditions) external {
        VM.assume(caller != s.roles.owner && !s.freeSalesPermitted);
        s.conditions.sales = before;
        VM.assume(before != Sales.Free);
        conditions.sales = Sales.Free;
        assertRefused(caller, abi.encodeCall(ICovenant.setConditions, conditions));
    }

    function check_guardian(address caller) external {
        VM.assume(caller != s.roles.guardian);
        assertRefused(caller, Calls.anyFor(For.Guardian));
    }

    function check_freezers(address caller) external {
        bytes memory data = Calls.anyFor(For.Freezers);
        VM.assume(caller != s.roles.owner && caller != s.roles.guardian && !isApprover(caller));
        assertRefused(caller, data);
    }

    /// @notice Only the owner lifts the owner's freeze, and only the governor the guardian's.
    function check_unfreezers(address caller) external {
        bytes memory data = Calls.anyFor(For.Unfreezers);
        (bool byOwner, bool byGuardian) = (s.terms.frozenByOwner, s.terms.frozenByGuardian);
        (bool isOwner, bool isGovernor) = (caller == s.roles.owner, caller == s.roles.governor);
        if (isOwner || isGovernor) callAs(caller, data);
        else assertRefused(caller, data);
        assert(isOwner || s.terms.frozenByOwner == byOwner);
        assert(isGovernor || s.terms.frozenByGuardian == byGuardian);
    }

    function check_proposed(address caller) external {
        bytes memory data = Calls.anyFor(For.Proposed);
        if (bytes4(data) == ICovenant.acceptOwner.selector) VM.assume(caller != s.roles.nextOwner);
        else if (bytes4(data) == ICovenant.acceptGovernor.selector) VM.assume(caller != s.roles.nextGovernor);
        else VM.assume(caller != s.roles.nextWallet);
        assertRefused(caller, data, ICovenant.NotProposed.selector);
    }

    /// @notice A wallet settles until a day after its release, cancels its own open commit, and declares for good.
    function check_wallet(address caller) external {
        bytes memory data = Calls.anyFor(For.Wallet);
        Commits storage own = s.commits[caller];
        if (bytes4(data) == ICovenant.settle.selector) {
            VM.assume(!own.enrolled && block.timestamp >= uint256(own.releasedAt) + 1 days);
        } else if (bytes4(data) == ICovenant.cancel.selector) {
            VM.assume(own.expiresAt == 0 || own.number != data.word(0));
        } else {
            VM.assume(!own.everEnrolled);
        }
        assertRefused(caller, data);
    }

    /// @notice Until a tab expires, only the owner and its grant's key close it.
    function check_closers(address caller) external {
        bytes memory data = Calls.anyFor(For.Closers);
        TabState storage tab = s.tabs[address(uint160(data.word(0)))];
        VM.assume(caller != s.roles.owner && caller != s.grants[tab.grant].key && block.timestamp < tab.expiresAt);
        bytes4 fault = assertRefused(caller, data);
        assert(fault == 0 || fault == ICovenant.NoSuchTab.selector || fault == ICovenant.NotAgent.selector);
    }
}

/// @custom:halmos --solver-timeout-branching 10s --default-array-lengths 0,1 --default-bytes-lengths 0,65
contract NoOtherCall is Refusals {
    /// @notice Nobody can call `importPast` after the creation, or any selector that is not a view and has no role.
    /// @custom:quick
    function check_nobody(address caller) external {
        bytes memory data = Calls.anyFor(For.Nobody);
        // These two are this proof's own, which stands at the Covenant's address.
        VM.assume(bytes4(data) != this.setUp.selector && bytes4(data) != this.check_nobody.selector);
        assertRefused(caller, data);
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {State} from "../types/State.sol";

/// @notice Who is calling, and that the owner, the oracle's updater, the Guard, the approvers and the agents have different keys.
library Keys {
    /// @dev A contract has no code until its constructor returns, and nothing can call into it meanwhile.
    function isCreating() internal view returns (bool) {
        return address(this).code.length == 0;
    }

    /// @notice The caller. The calls made at creation count as the owner's, and an import is the last of them.
    function sender(State storage s) internal view returns (address) {
        if (!isCreating()) return msg.sender;
        require(!s.imported, ICovenant.OnlyAtCreation());
        return s.roles.owner;
    }

    function requireOwner(State storage s) internal view {
        require(sender(s) == s.roles.owner, ICovenant.NotOwner());
    }

    function requireGovernor(State storage s) internal view {
        require(sender(s) == s.roles.governor, ICovenant.NotGovernor());
    }

    function isApprover(State storage s, address key) internal view returns (bool) {
        address[] storage accounts = s.approvers.accounts;
        for (uint256 i; i < accounts.length; ++i) {
            if (accounts[i] == key) return true;
        }
        return false;
    }

    function requireNoRole(State storage s, address key) internal view {
        require(
            key != address(0) &&
                key != s.roles.owner &&
                key != s.roles.updater &&
                key != s.mandate.guard &&
                !isApprover(s, key),
            ICovenant.KeyInUse(key)
        );
    }

    /// @dev Delegated grants do not count: any agent could otherwise block a change of role by delegating to its key.
    function requireUnused(State storage s, address key) internal view {
        requireNoRole(s, key);
        require(s.rootGrantsOf[key] == 0, ICovenant.KeyInUse(key));
    }
}

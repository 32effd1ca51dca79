// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {State} from "../types/State.sol";

/// @notice Keeps the owner, the oracle's updater, the Guard and the agents on different keys.
library Keys {
    function requireNoRole(State storage s, address key) internal view {
        require(
            key != address(0) && key != s.roles.owner && key != s.roles.updater && key != s.mandate.guard,
            ICovenant.KeyInUse(key)
        );
    }

    /// @dev Delegated grants do not count: any agent could otherwise block a change of role by delegating to its key.
    function requireUnused(State storage s, address key) internal view {
        requireNoRole(s, key);
        require(s.rootGrantsOf[key] == 0, ICovenant.KeyInUse(key));
    }
}

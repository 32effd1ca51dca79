// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ICovenant} from "../interfaces/ICovenant.sol";
import {Reach} from "../types/Decision.sol";
import {RIGHT_ANY_PAYEE, RIGHT_ANY_TOKEN, RIGHT_DELEGATE} from "../types/Mandate.sol";
import {
    Ceiling,
    FOLLOWS_ANY,
    FOLLOWS_BUDGET,
    FOLLOWS_EXPIRY,
    FOLLOWS_PER_ACTION,
    GOVERNED,
    Grant,
    REVOKED,
    ROTATED,
    State
} from "../types/State.sol";

/// @notice Reads a grant together with its ancestors, so that changing one grant changes all that is below it.
library Lineage {
    /// @notice Fills in `reach`, which is blank.
    function trace(State storage s, uint32 id, Reach memory reach) internal view {
        Grant storage grant = s.grants[id];
        (address key, uint256 flags, uint256 spent, uint32 above) = (grant.key, grant.flags, grant.spent, grant.parent);
        (reach.key, reach.rights, reach.budgeted) = (key, grant.rights, grant.periods != 0);
        (reach.budget, reach.perAction, reach.expiry) = limitsOf(s, grant);
        reach.room = Math.saturatingSub(reach.budget, spent);
        reach.ended = key == address(0) || flags & REVOKED != 0;

        for (; above != 0; (id, above) = (above, grant.parent)) {
            grant = s.grants[above];
            (uint256 budget, uint256 perAction, uint256 expiry) = limitsOf(s, grant);
            if (budget < reach.budget) reach.budget = budget;
            if (perAction < reach.perAction) reach.perAction = perAction;
            if (expiry < reach.expiry) reach.expiry = expiry;
            reach.room = Math.min(reach.room, Math.saturatingSub(budget, grant.spent));
            uint256 rights = grant.rights;
            reach.rights &= rights & RIGHT_DELEGATE != 0 ? rights : rights & (RIGHT_ANY_PAYEE | RIGHT_ANY_TOKEN);
            if (grant.periods != 0) reach.budgeted = true;
            if (grant.flags & REVOKED != 0 || hasDisowned(grant, id)) reach.ended = true;
        }
    }

    /// @notice Reverts if the grant has ended.
    function reachOf(State storage s, uint32 id) internal view returns (Reach memory reach) {
        trace(s, id, reach);
        require(!reach.ended, ICovenant.NotAgent());
    }

    /// @notice Whether a child was delegated by a key that its parent no longer has.
    function hasDisowned(Grant storage parent, uint32 child) internal view returns (bool) {
        return parent.flags & ROTATED != 0 && child <= parent.grantsBeforeRotation;
    }

    /// @notice Whether a payee or a token is in the scope of the grant and of every ancestor.
    /// @param anyRight `RIGHT_ANY_PAYEE` or `RIGHT_ANY_TOKEN`, which says which it is.
    function inScope(State storage s, uint32 id, uint256 anyRight, address account) internal view returns (bool) {
        for (; id != 0; id = s.grants[id].parent) {
            if (s.grants[id].rights & anyRight == 0 && !s.scopes[id].has[anyRight][account]) return false;
        }
        return true;
    }

    /// @dev One grant's own limits, with those that a root leaves unstated filled in.
    function limitsOf(
        State storage s,
        Grant storage grant
    ) private view returns (uint256 budget, uint256 perAction, uint256 expiry) {
        (budget, perAction, expiry) = (grant.budget, grant.perAction, grant.expiry);
        uint256 flags = grant.flags;
        if (flags & FOLLOWS_ANY == 0 || grant.parent != 0) return (budget, perAction, expiry);

        (uint256 total, uint256 cap, uint256 end) = (s.limits.total, s.limits.perAction, s.terms.expiry);
        if (s.terms.switches & GOVERNED != 0) {
            Ceiling storage ceiling = s.ceiling;
            (total, cap, end) = (ceiling.total, ceiling.perAction, ceiling.expiry);
        }
        if (flags & FOLLOWS_BUDGET != 0) budget = total;
        if (flags & FOLLOWS_PER_ACTION != 0) perAction = cap;
        if (flags & FOLLOWS_EXPIRY != 0) expiry = end;
    }
}

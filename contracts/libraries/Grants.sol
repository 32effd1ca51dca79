// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {GrantTerms, RIGHT_ANY_PAYEE, RIGHT_ANY_TOKEN, RIGHT_DELEGATE} from "../types/Mandate.sol";
import {Grant, Scope, State} from "../types/State.sol";
import {Bounds} from "./Bounds.sol";
import {Keys} from "./Keys.sol";
import {Record} from "./Record.sol";
import {Rules} from "./Rules.sol";

/// @notice The tree of grants, numbered from 1.
library Grants {
    using Record for Record.Head;

    /// @param parent Zero for a root grant, which only the owner issues.
    function issue(State storage s, uint32 parent, GrantTerms calldata terms) external returns (uint32 id) {
        if (parent == 0) {
            require(msg.sender == s.roles.owner, ICovenant.NotOwner());
            s.rootGrantsOf[terms.key] += 1;
        } else {
            requireWithin(s, parent, terms);
        }
        Keys.requireNoRole(s, terms.key);
        require(terms.budget <= Bounds.USD && terms.perAction <= Bounds.USD, ICovenant.OutOfBounds("dollars"));
        require(block.timestamp < terms.expiry, ICovenant.OutOfBounds("expiry"));
        require(terms.rights < RIGHT_ANY_TOKEN << 1, ICovenant.OutOfBounds("rights"));
        require(terms.payees.length <= scopeBound(terms.rights, RIGHT_ANY_PAYEE), ICovenant.OutOfBounds("payees"));
        require(terms.tokens.length <= scopeBound(terms.rights, RIGHT_ANY_TOKEN), ICovenant.OutOfBounds("tokens"));

        id = ++s.grantCount;
        s.grants[id] = Grant(
            0,
            terms.budget,
            parent,
            false,
            0,
            0,
            terms.key,
            terms.perAction,
            terms.expiry,
            terms.rights
        );
        Scope storage scope = s.scopes[id];
        (scope.payees, scope.tokens) = (terms.payees, terms.tokens);
        for (uint256 i; i < terms.payees.length; ++i) scope.hasPayee[terms.payees[i]] = true;
        for (uint256 i; i < terms.tokens.length; ++i) scope.hasToken[terms.tokens[i]] = true;
        s.head.append(Record.Kind.GrantIssued, abi.encode(id, parent, terms));
    }

    /// @dev One flag ends the subtree, since every decision walks up through it.
    function revoke(State storage s, uint32 id) external {
        Grant storage grant = s.grants[id];
        Rules.roomOf(s, grant);
        bool entitled = msg.sender == s.roles.owner;
        for (uint32 above = id; above != 0; above = s.grants[above].parent) {
            if (msg.sender == s.grants[above].key) entitled = true;
        }
        require(entitled, ICovenant.NotAncestor());

        grant.revoked = true;
        if (grant.parent == 0) s.rootGrantsOf[grant.key] -= 1;
        s.head.append(Record.Kind.GrantRevoked, abi.encode(id, msg.sender));
    }

    function requireWithin(State storage s, uint32 id, GrantTerms calldata child) private view {
        Grant storage parent = s.grants[id];
        Rules.roomOf(s, parent);
        require(msg.sender == parent.key, ICovenant.NotAgent());
        require(parent.rights & RIGHT_DELEGATE != 0, ICovenant.MayNotDelegate());
        // A key that became the updater or the Guard since it got its grant would act through the child.
        Keys.requireNoRole(s, msg.sender);

        uint256 depth = 1;
        for (uint32 above = id; above != 0; above = s.grants[above].parent) depth += 1;
        require(depth <= Bounds.GRANT_DEPTH, ICovenant.OutOfBounds("depth"));

        require(child.budget <= parent.budget, ICovenant.WiderThanParent("budget"));
        require(child.perAction <= parent.perAction, ICovenant.WiderThanParent("perAction"));
        require(child.expiry <= parent.expiry, ICovenant.WiderThanParent("expiry"));
        require(child.rights & ~parent.rights == 0, ICovenant.WiderThanParent("rights"));
        Scope storage scope = s.scopes[id];
        require(
            parent.rights & RIGHT_ANY_PAYEE != 0 || covers(scope.hasPayee, child.payees),
            ICovenant.WiderThanParent("payees")
        );
        require(
            parent.rights & RIGHT_ANY_TOKEN != 0 || covers(scope.hasToken, child.tokens),
            ICovenant.WiderThanParent("tokens")
        );
    }

    function covers(mapping(address => bool) storage scope, address[] calldata wanted) private view returns (bool) {
        for (uint256 i; i < wanted.length; ++i) {
            if (!scope[wanted[i]]) return false;
        }
        return true;
    }

    /// @dev A list beside an "any" right would look like a restriction and be none, so it is refused.
    function scopeBound(uint8 rights, uint8 anyRight) private pure returns (uint256) {
        return rights & anyRight == 0 ? Bounds.SCOPE : 0;
    }
}

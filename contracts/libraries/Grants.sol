// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Budget, Period} from "../types/Conditions.sol";
import {Reach} from "../types/Decision.sol";
import {GrantTerms, RIGHT_ANY_PAYEE, RIGHT_ANY_TOKEN, RIGHT_DELEGATE, UNSTATED} from "../types/Mandate.sol";
import {
    EDITED_BY_OWNER,
    FOLLOWS_ANY,
    FOLLOWS_BUDGET,
    FOLLOWS_EXPIRY,
    FOLLOWS_PER_ACTION,
    Grant,
    REVOKED,
    ROTATED,
    Scope,
    State
} from "../types/State.sol";
import {Bounds} from "./Bounds.sol";
import {BudgetLists} from "./BudgetLists.sol";
import {Keys} from "./Keys.sol";
import {Lineage} from "./Lineage.sol";
import {Record} from "./Record.sol";

/// @notice Writes the tree of grants, numbered from 1.
library Grants {
    using Record for Record.Head;

    /// @param parent Zero for a root grant, which only the owner issues.
    function issue(
        State storage s,
        uint32 parent,
        GrantTerms calldata terms,
        Budget[] calldata budgets
    ) external returns (uint32 id) {
        if (parent == 0) {
            Keys.requireOwner(s);
            s.rootGrantsOf[terms.key] += 1;
        } else {
            requireDelegator(s, parent);
        }
        id = ++s.grantCount;
        s.grants[id].parent = parent;
        write(s, id, terms, budgets);
        s.head.append(Record.Kind.GrantIssued, abi.encode(id, parent, terms));
        if (budgets.length != 0) BudgetLists.replace(s, id, budgets);
    }

    function edit(State storage s, uint32 id, GrantTerms calldata terms, Budget[] calldata budgets) external {
        Grant storage grant = s.grants[id];
        address by = requireSuperior(s, id);
        // An edit that was drawn up before a rotation may not suit the new key.
        require(terms.key == grant.key, ICovenant.OutOfBounds("key"));
        require(block.timestamp < grant.expiry, ICovenant.GrantExpired());
        if (by == s.roles.owner) grant.flags |= EDITED_BY_OWNER;
        else if (grant.flags & EDITED_BY_OWNER != 0) requireNoWider(s, id, terms, budgets);

        write(s, id, terms, budgets);
        s.head.append(Record.Kind.GrantEdited, abi.encode(id, by, terms));
        BudgetLists.replace(s, id, budgets);
    }

    /// @dev Counts stand in for a list of what the old key did: decisions compare against them.
    function rotate(State storage s, uint32 id, address key) external {
        Grant storage grant = s.grants[id];
        address by = requireSuperior(s, id);
        requireAgentKey(s, key);
        s.wasKey[id][grant.key] = true;
        require(!s.wasKey[id][key], ICovenant.KeyInUse(key));
        if (grant.parent == 0) {
            s.rootGrantsOf[grant.key] -= 1;
            s.rootGrantsOf[key] += 1;
        }
        grant.flags |= ROTATED;
        (grant.key, grant.rotations, grant.grantsBeforeRotation) = (key, grant.rotations + 1, s.grantCount);
        s.head.append(Record.Kind.GrantRotated, abi.encode(id, by, key));
    }

    /// @dev One flag ends the subtree, since every decision walks up through it.
    function revoke(State storage s, uint32 id) external {
        // slither-disable-next-line unused-return: called for its refusal of a grant that has ended
        Lineage.reachOf(s, id);
        address by = Keys.sender(s);
        require(by == s.roles.owner || highestHeldBy(s, id, by) != 0, ICovenant.NotAncestor());

        Grant storage grant = s.grants[id];
        grant.flags |= REVOKED;
        if (grant.parent == 0) s.rootGrantsOf[grant.key] -= 1;
        s.head.append(Record.Kind.GrantRevoked, abi.encode(id, by));
    }

    function write(State storage s, uint32 id, GrantTerms calldata terms, Budget[] calldata budgets) private {
        Grant storage grant = s.grants[id];
        if (grant.parent != 0) requireWithin(s, grant.parent, terms, budgets);
        requireAgentKey(s, terms.key);
        requireInBounds(terms);

        uint8 flags = grant.flags & ~FOLLOWS_ANY;
        (uint56 budget, uint56 perAction, uint32 expiry) = (terms.budget, terms.perAction, terms.expiry);
        if (budget == UNSTATED) (flags, budget) = (flags | FOLLOWS_BUDGET, Bounds.USD);
        if (perAction == UNSTATED) (flags, perAction) = (flags | FOLLOWS_PER_ACTION, Bounds.USD);
        if (expiry == 0) (flags, expiry) = (flags | FOLLOWS_EXPIRY, type(uint32).max);
        (grant.budget, grant.flags) = (budget, flags);
        (grant.key, grant.perAction, grant.expiry, grant.rights) = (terms.key, perAction, expiry, terms.rights);

        Scope storage scope = s.scopes[id];
        relist(scope.has[RIGHT_ANY_PAYEE], scope.payees, terms.payees);
        relist(scope.has[RIGHT_ANY_TOKEN], scope.tokens, terms.tokens);
        (scope.payees, scope.tokens) = (terms.payees, terms.tokens);
    }

    function relist(mapping(address => bool) storage has, address[] storage old, address[] calldata accounts) private {
        for (uint256 i; i < old.length; ++i) delete has[old[i]];
        for (uint256 i; i < accounts.length; ++i) has[accounts[i]] = true;
    }

    function requireDelegator(State storage s, uint32 parent) private view {
        address key = Lineage.reachOf(s, parent).key;
        require(Keys.sender(s) == key || Keys.isCreating(), ICovenant.NotAgent());
        // A key that became the updater or the Guard since it got its grant would act through the child.
        Keys.requireNoRole(s, key);

        uint256 depth = 1;
        for (uint32 above = parent; above != 0; above = s.grants[above].parent) depth += 1;
        require(depth <= Bounds.GRANT_DEPTH, ICovenant.OutOfBounds("depth"));
    }

    /// @return by The owner, or the key of an ancestor that could delegate now.
    function requireSuperior(State storage s, uint32 id) private view returns (address by) {
        address key = Lineage.reachOf(s, id).key;
        by = Keys.sender(s);
        if (by == s.roles.owner) return by;
        uint32 ancestor = highestHeldBy(s, s.grants[id].parent, by);
        require(ancestor != 0 && by != key, ICovenant.NotAncestor());
        Reach memory reach = Lineage.reachOf(s, ancestor);
        require(reach.rights & RIGHT_DELEGATE != 0 && block.timestamp < reach.expiry, ICovenant.MayNotDelegate());
        Keys.requireNoRole(s, by);
    }

    /// @dev Of a grant and its ancestors, the one nearest the root that has this key. Zero if none has.
    function highestHeldBy(State storage s, uint32 id, address key) private view returns (uint32 highest) {
        for (; id != 0; id = s.grants[id].parent) {
            if (s.grants[id].key == key) highest = id;
        }
    }

    /// @dev A batch is sent from the Covenant's address, which as a key would need no signature.
    function requireAgentKey(State storage s, address key) private view {
        Keys.requireNoRole(s, key);
        require(key != address(this), ICovenant.KeyInUse(key));
    }

    function requireWithin(
        State storage s,
        uint32 id,
        GrantTerms calldata child,
        Budget[] calldata budgets
    ) private view {
        Reach memory parent = Lineage.reachOf(s, id);
        require(parent.rights & RIGHT_DELEGATE != 0, ICovenant.MayNotDelegate());
        require(child.budget <= parent.budget || child.budget == UNSTATED, ICovenant.WiderThanParent("budget"));
        require(
            child.perAction <= parent.perAction || child.perAction == UNSTATED,
            ICovenant.WiderThanParent("perAction")
        );
        require(
            child.expiry == 0 ? block.timestamp < parent.expiry : child.expiry <= parent.expiry,
            ICovenant.WiderThanParent("expiry")
        );
        require(child.rights & ~parent.rights == 0, ICovenant.WiderThanParent("rights"));
        require(covers(s, id, RIGHT_ANY_PAYEE, child.payees), ICovenant.WiderThanParent("payees"));
        require(covers(s, id, RIGHT_ANY_TOKEN, child.tokens), ICovenant.WiderThanParent("tokens"));
        for (uint256 i; i < budgets.length; ++i) {
            require(
                budgets[i].amount <= BudgetLists.amountOf(s, id, budgets[i].period),
                ICovenant.WiderThanParent("budgets")
            );
        }
    }

    function requireNoWider(
        State storage s,
        uint32 id,
        GrantTerms calldata terms,
        Budget[] calldata budgets
    ) private view {
        Grant storage grant = s.grants[id];
        uint8 flags = grant.flags;
        require(flags & FOLLOWS_BUDGET != 0 || terms.budget <= grant.budget, ICovenant.WiderThanOwnerSet("budget"));
        require(
            flags & FOLLOWS_PER_ACTION != 0 || terms.perAction <= grant.perAction,
            ICovenant.WiderThanOwnerSet("perAction")
        );
        require(
            flags & FOLLOWS_EXPIRY != 0 || (terms.expiry != 0 && terms.expiry <= grant.expiry),
            ICovenant.WiderThanOwnerSet("expiry")
        );
        require(terms.rights & ~grant.rights == 0, ICovenant.WiderThanOwnerSet("rights"));
        require(covers(s, id, RIGHT_ANY_PAYEE, terms.payees), ICovenant.WiderThanOwnerSet("payees"));
        require(covers(s, id, RIGHT_ANY_TOKEN, terms.tokens), ICovenant.WiderThanOwnerSet("tokens"));
        uint256 kept;
        for (uint256 i; i < budgets.length; ++i) {
            Period period = budgets[i].period;
            if (budgets[i].amount <= BudgetLists.amountOf(s, id, period)) kept |= 1 << uint8(period);
        }
        require(grant.periods & ~kept == 0, ICovenant.WiderThanOwnerSet("budgets"));
    }

    function covers(
        State storage s,
        uint32 id,
        uint8 anyRight,
        address[] calldata accounts
    ) private view returns (bool) {
        for (uint256 i; i < accounts.length; ++i) {
            if (!Lineage.inScope(s, id, anyRight, accounts[i])) return false;
        }
        return true;
    }

    function requireInBounds(GrantTerms calldata terms) private view {
        require(isLimit(terms.budget) && isLimit(terms.perAction), ICovenant.OutOfBounds("dollars"));
        require(terms.expiry == 0 || block.timestamp < terms.expiry, ICovenant.OutOfBounds("expiry"));
        require(terms.rights < RIGHT_ANY_TOKEN << 1, ICovenant.OutOfBounds("rights"));
        require(terms.payees.length <= scopeBound(terms.rights, RIGHT_ANY_PAYEE), ICovenant.OutOfBounds("payees"));
        require(terms.tokens.length <= scopeBound(terms.rights, RIGHT_ANY_TOKEN), ICovenant.OutOfBounds("tokens"));
    }

    function isLimit(uint56 usd) private pure returns (bool) {
        return usd <= Bounds.USD || usd == UNSTATED;
    }

    /// @dev A list beside an "any" right would look like a restriction and be none, so it is refused.
    function scopeBound(uint8 rights, uint8 anyRight) private pure returns (uint256) {
        return rights & anyRight == 0 ? Bounds.SCOPE : 0;
    }
}

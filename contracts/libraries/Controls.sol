// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Oracle} from "../Oracle.sol";
import {Funds} from "../types/Decision.sol";
import {Role, Roles, State, Terms, Token} from "../types/State.sol";
import {TokenKind} from "../types/Mandate.sol";
import {Bounds} from "./Bounds.sol";
import {Keys} from "./Keys.sol";
import {Record} from "./Record.sol";

/// @notice Who holds each role, and the switches that the roles work: the freeze and the deficit latch.
library Controls {
    using Record for Record.Head;

    function propose(State storage s, Role role, address account) external {
        Roles storage roles = s.roles;
        if (role == Role.Owner) {
            Keys.requireOwner(s);
            roles.nextOwner = account;
        } else {
            Keys.requireGovernor(s);
            roles.nextGovernor = account;
        }
        s.head.append(Record.Kind.RoleProposed, abi.encode(role, account));
    }

    function acceptOwner(State storage s) external {
        address owner = Keys.sender(s);
        require(owner == s.roles.nextOwner, ICovenant.NotProposed());
        Keys.requireUnused(s, owner);
        address[] storage approvers = s.approvers.accounts;
        for (uint256 i; i < approvers.length; ++i) {
            if (approvers[i] == s.roles.owner) approvers[i] = owner;
        }
        (s.roles.owner, s.roles.nextOwner) = (owner, address(0));
        (s.roles.nextWallet, s.freeSalesPermitted) = (address(0), false);
        changeRules(s, Record.Kind.RoleSet, abi.encode(Role.Owner, owner));
    }

    function acceptGovernor(State storage s) external {
        address governor = Keys.sender(s);
        require(governor == s.roles.nextGovernor, ICovenant.NotProposed());
        (s.roles.governor, s.roles.nextGovernor) = (governor, address(0));
        changeRules(s, Record.Kind.RoleSet, abi.encode(Role.Governor, governor));
    }

    function setGuardian(State storage s, address guardian) external {
        Keys.requireGovernor(s);
        s.roles.guardian = guardian;
        changeRules(s, Record.Kind.RoleSet, abi.encode(Role.Guardian, guardian));
    }

    function setOracle(State storage s, address oracle) external {
        Keys.requireOwner(s);
        address updater = Oracle(oracle).updater();
        if (updater != s.roles.updater) {
            Keys.requireUnused(s, updater);
            s.feed.grantsBeforeUpdater = s.grantCount;
        }
        (s.roles.oracle, s.feed.oracle, s.roles.updater) = (oracle, oracle, updater);
        changeRules(s, Record.Kind.OracleSet, abi.encode(oracle, updater));
    }

    /// @dev For good: otherwise the next mandate, about something else, would quietly trust a stolen key again.
    function disableGuard(State storage s) external {
        require(Keys.sender(s) == s.roles.guardian, ICovenant.NotGuardian());
        address guard = s.mandate.guard;
        require(guard != address(0) && !s.isDisabled[guard], ICovenant.NothingToDo());
        s.isDisabled[guard] = true;
        changeRules(s, Record.Kind.GuardDisabled, abi.encode(guard));
    }

    function freeze(State storage s) external {
        Terms storage terms = s.terms;
        // An approver's freeze counts as the owner's, so that only the owner lifts it.
        if (Keys.sender(s) == s.roles.owner || Keys.isApprover(s, Keys.sender(s))) {
            require(!terms.frozenByOwner, ICovenant.NothingToDo());
            terms.frozenByOwner = true;
        } else {
            require(Keys.sender(s) == s.roles.guardian, ICovenant.NotGuardian());
            require(!terms.frozenByGuardian, ICovenant.NothingToDo());
            terms.frozenByGuardian = true;
        }
        recordFreeze(s);
    }

    function unfreeze(State storage s) external {
        Terms storage terms = s.terms;
        bool liftsOwners = terms.frozenByOwner && Keys.sender(s) == s.roles.owner;
        bool liftsGuardians = terms.frozenByGuardian && Keys.sender(s) == s.roles.governor;
        if (!liftsOwners && !liftsGuardians) {
            require(!terms.frozenByOwner, ICovenant.NotOwner());
            require(!terms.frozenByGuardian, ICovenant.NotGovernor());
            revert ICovenant.NothingToDo();
        }
        if (liftsOwners) terms.frozenByOwner = false;
        if (liftsGuardians) terms.frozenByGuardian = false;
        recordFreeze(s);
    }

    function acknowledge(State storage s, bytes32 finding, string calldata note) external {
        Keys.requireOwner(s);
        require(bytes(note).length <= Bounds.NOTE_BYTES, ICovenant.OutOfBounds("note"));
        s.head.append(Record.Kind.Acknowledged, finding, abi.encode(finding, note));
    }

    function checkSolvency(State storage s, address account) external returns (bool solvent) {
        Token storage token = s.tokens[account];
        require(token.listed && token.kind != TokenKind.None, ICovenant.BadListing(account));
        if (token.deficit) return false;
        s.vault.bookDeposits(account);
        Funds memory funds = s.vault.fundsOf(account);
        if (funds.balance >= funds.book) return true;

        token.deficit = true;
        s.terms.deficits += 1;
        s.head.append(Record.Kind.DeficitLatched, abi.encode(account, funds));
    }

    function clearDeficit(State storage s, address account) external {
        Keys.requireGovernor(s);
        Token storage token = s.tokens[account];
        Funds memory funds = s.vault.fundsOf(account);
        require(token.deficit || funds.balance < funds.book, ICovenant.NothingToDo());
        if (token.deficit) s.terms.deficits -= 1;
        token.deficit = false;
        s.vault.resetBook(account);
        s.head.append(Record.Kind.DeficitCleared, abi.encode(account, funds));
    }

    function recordFreeze(State storage s) private {
        s.head.append(
            Record.Kind.FreezeSet,
            abi.encode(Keys.sender(s), s.terms.frozenByOwner, s.terms.frozenByGuardian)
        );
    }

    /// @dev A new version ends every earlier intent, approval and Guard signature.
    function changeRules(State storage s, Record.Kind kind, bytes memory body) private {
        s.terms.version += 1;
        s.head.append(kind, body);
    }
}

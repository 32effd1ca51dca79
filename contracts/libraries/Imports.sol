// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Past} from "../types/Past.sol";
import {Standing, State} from "../types/State.sol";
import {Keys} from "./Keys.sol";
import {Record} from "./Record.sol";
import {Window} from "./Window.sol";

/// @notice Carries an earlier Covenant's roles and spending over. Later than creation, it would lower what was spent.
library Imports {
    using Record for Record.Head;
    using Window for Window.Spends;

    function importPast(State storage s, Past calldata past) external {
        require(Keys.isCreating() && !s.imported, ICovenant.OnlyAtCreation());
        require(past.governor != address(0), ICovenant.OutOfBounds("governor"));
        s.imported = true;
        (s.roles.governor, s.roles.guardian) = (past.governor, past.guardian);
        (s.terms.frozenByOwner, s.terms.frozenByGuardian) = (past.frozenByOwner, past.frozenByGuardian);
        for (uint256 i; i < past.disabledGuards.length; ++i) s.isDisabled[past.disabledGuards[i]] = true;
        for (uint256 i; i < past.delisted.length; ++i) {
            address payee = past.delisted[i];
            require(s.payees[payee].standing != Standing.Listed, ICovenant.BadListing(payee));
            s.payees[payee].standing = Standing.Delisted;
        }

        require(Window.couldHold(past.totalUsd, past.groups, past.newestOpenedAt), ICovenant.OutOfBounds("groups"));
        s.spends.restore(past.totalUsd, past.groups, past.newestOpenedAt);
        require(past.grantsSpent.length == s.grantCount, ICovenant.OutOfBounds("grantsSpent"));
        for (uint32 i; i < past.grantsSpent.length; ++i) {
            require(past.grantsSpent[i] <= past.totalUsd, ICovenant.OutOfBounds("grantsSpent"));
            s.grants[i + 1].spent = past.grantsSpent[i];
        }
        s.terms.version += 1;
        s.head.append(Record.Kind.PastImported, abi.encode(past));
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../contracts/interfaces/ICovenant.sol";
import {Approvals} from "../contracts/libraries/Approvals.sol";
import {Calendar} from "../contracts/libraries/Calendar.sol";
import {Names} from "../contracts/libraries/Names.sol";
import {Portfolio} from "../contracts/libraries/Portfolio.sol";
import {References} from "../contracts/libraries/References.sol";
import {Tabs} from "../contracts/libraries/Tabs.sol";
import {TabUse} from "../contracts/libraries/TabUse.sol";
import {Trades} from "../contracts/libraries/Trades.sol";
import {Oracle} from "../contracts/Oracle.sol";
import {Calls} from "./base/Calls.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Shipped} from "./base/Shipped.sol";

/// @notice The code that Covenants share, called at its own address.
/// @custom:driver
/// @custom:halmos --solver-timeout-branching 10s --default-array-lengths 1 --default-bytes-lengths 0
contract Direct {
    /// @notice From any quotes, only the updater that it was created with changes the Oracle.
    /// @custom:quick
    /// @custom:halmos --default-array-lengths 0,1,2
    function check_oracle(address updater, address caller) external {
        VM.assume(updater != address(0) && caller != updater);
        address oracle = Shipped.addressOf("Oracle");
        Shipped.installAt(oracle, "Oracle", abi.encode(updater), address(this));
        SVM.enableSymbolicStorage(oracle);
        (bool succeeded, bytes memory reply) = callAs(caller, oracle, Calls.anyOf("Oracle"));
        assert(!succeeded && (reply.length == 0 || bytes4(reply) == Oracle.NotUpdater.selector));
    }

    /// @notice The Annex's own storage starts blank, and gives nobody a role, so it stays blank.
    /// @dev The three calls left out write nothing themselves.
    function check_annex(address caller, uint32 time) external {
        Shipped.installShared();
        VM.warp(time);
        VM.assume(caller != address(0));
        bytes memory data = Calls.anyOf("Annex");
        bytes4 f = bytes4(data);
        VM.assume(f != ICovenant.relay.selector && f != ICovenant.multicall.selector && f != ICovenant.rescue.selector);
        // Any other selector goes on to the views.
        VM.assume(data.length != 4 + 1024);
        (bool succeeded, ) = callAs(caller, Shipped.addressOf("Annex"), data);
        assert(!succeeded);
    }

    /// @notice A library answers nothing but its views, for any selector and 1,024 bytes of arguments.
    /// @custom:halmos --loop 14
    function check_libraries(address caller, bytes4 f) external {
        string[14] memory names = [
            "Additions",
            "Approvals",
            "Calendar",
            "Controls",
            "Grants",
            "Imports",
            "Mandates",
            "Names",
            "Portfolio",
            "References",
            "TabUse",
            "Tabs",
            "Trades",
            "Wallets"
        ];
        bytes4[13] memory views = [
            Approvals.details.selector,
            Calendar.endOf.selector,
            Calendar.isWithinHours.selector,
            Names.list.selector,
            Names.lastNamed.selector,
            Portfolio.stablecoinsUsd.selector,
            Portfolio.totalUsd.selector,
            References.preview.selector,
            References.useOf.selector,
            TabUse.allows.selector,
            TabUse.show.selector,
            Tabs.preview.selector,
            Trades.preview.selector
        ];
        for (uint256 i; i < views.length; ++i) VM.assume(f != views[i]);
        uint256 chosen;
        while (chosen < names.length - 1 && SVM.createBool("next")) ++chosen;
        bytes memory data = bytes.concat(f, SVM.createBytes(1024, "arguments"));
        (bool succeeded, ) = callAs(caller, Shipped.install(names[chosen]), data);
        assert(!succeeded);
    }

    function callAs(address caller, address target, bytes memory data) private returns (bool, bytes memory) {
        VM.prank(caller, SVM.createAddress("origin"));
        return target.call(data);
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {VM} from "./Cheats.sol";

/// @notice Deploys the bytecode of src/chain/generated, which the runner has linked and nothing has compiled again.
library Shipped {
    /// @notice Where shared code stands: at the address that spells its name.
    function addressOf(string memory name) internal pure returns (address) {
        return address(bytes20(bytes(name)));
    }

    /// @notice Runs a contract's constructor at `account`, called by `creator`, and leaves its code there.
    function installAt(address account, string memory name, bytes memory arguments, address creator) internal {
        uint256 free;
        assembly ("memory-safe") {
            free := mload(0x40)
        }
        VM.etch(account, bytes.concat(VM.getCode(string.concat("Shipped.sol:", name)), arguments));
        VM.prank(creator);
        (bool created, bytes memory code) = account.call("");
        VM.assertTrue(created);
        VM.etch(account, code);
        // Halmos has a megabyte of memory, which the copies of all the code would pass.
        assembly ("memory-safe") {
            mstore(0x40, free)
        }
    }

    function install(string memory name) internal returns (address account) {
        account = addressOf(name);
        installAt(account, name, "", address(this));
    }

    /// @notice Installs all that the Covenants of a chain share.
    function installShared() internal {
        string[17] memory names = [
            "Additions",
            "Annex",
            "Approvals",
            "Calendar",
            "Controls",
            "Grants",
            "Imports",
            "Mandates",
            "Names",
            "Portfolio",
            "References",
            "Tab",
            "TabUse",
            "Tabs",
            "Trades",
            "Views",
            "Wallets"
        ];
        for (uint256 i; i < names.length; ++i) install(names[i]);
    }
}

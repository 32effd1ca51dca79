// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Covenant} from "../../contracts/Covenant.sol";
import {Links} from "../../contracts/libraries/Links.sol";
import {State} from "../../contracts/types/State.sol";
import {SVM, VM} from "./Cheats.sol";
import {Shipped} from "./Shipped.sol";

/// @notice A Covenant in any state, at any time. The shipped code runs on this contract's own storage, so a proof reads
/// and constrains that by name, as `s`, and calls the Covenant at its own address.
abstract contract AnyCovenant {
    address internal constant CODE = address(bytes20("Covenant"));

    State internal s;

    fallback() external {
        Links.handOver(CODE);
    }

    function setUp() public virtual {
        Shipped.installShared();
        Shipped.installAt(CODE, "Covenant", abi.encode(address(1), address(0)), address(this));
        SVM.enableSymbolicStorage(address(this));
        s.vault = Covenant(CODE).vault();
        // The Vault is made again, so that it obeys this address.
        Shipped.installAt(address(s.vault), "Vault", "", address(this));
        SVM.enableSymbolicStorage(address(s.vault));
        VM.warp(SVM.createUint(32, "time"));
        VM.roll(SVM.createUint(40, "block"));
    }

    /// @notice Calls the Covenant, and does not revert if that does.
    function callAs(address caller, bytes memory data) internal returns (bool succeeded, bytes memory result) {
        VM.prank(caller, SVM.createAddress("origin"));
        return address(this).call(data);
    }
}

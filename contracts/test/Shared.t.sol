// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {AnnexLink} from "../libraries/AnnexLink.sol";
import {Window} from "../libraries/Window.sol";
import {GrantView, MarkView, Status} from "../types/Views.sol";
import {deployCode, VM} from "./Vm.t.sol";

/// @notice A Covenant as its callers see it, with the views that these tests read.
interface IWholeCovenant is ICovenant {
    function vault() external view returns (address);
    function status() external view returns (Status memory);
    function usage() external view returns (Window.Meter memory, Window.Group[] memory);
    function grantOf(uint32 id) external view returns (GrantView memory, address[] memory, address[] memory);
    function markOf(bytes32 intent) external view returns (MarkView memory);
}

/// @notice The test runner links the empty library `AnnexLink`, so the Annex's code is put at that address.
function installAnnex() {
    VM.etch(address(AnnexLink), deployCode("Annex.sol:Annex", "").code);
}

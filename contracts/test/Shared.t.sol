// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {AnnexLink, ViewsLink} from "../libraries/Links.sol";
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

/// @notice The test runner links empty libraries where the shared contracts belong, so their code is put there.
function installSharedCode() {
    VM.etch(address(AnnexLink), deployCode("Annex.sol:Annex", "").code);
    VM.etch(address(ViewsLink), deployCode("contracts/Views.sol:Views", "").code);
}

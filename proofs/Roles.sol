// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../contracts/interfaces/ICovenant.sol";
import {AnyCovenant} from "./base/AnyCovenant.sol";

/// @custom:driver
contract Roles is AnyCovenant {
    /// @custom:quick
    function check_setGuardian(address caller, address guardian) external {
        bool isGovernor = caller == s.roles.governor;
        (bool succeeded, ) = callAs(caller, abi.encodeCall(ICovenant.setGuardian, guardian));
        assert(!succeeded || isGovernor);
    }

    function reach_setGuardian(address caller, address guardian) external {
        (bool succeeded, ) = callAs(caller, abi.encodeCall(ICovenant.setGuardian, guardian));
        assert(!succeeded);
    }
}

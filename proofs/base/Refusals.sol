// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Errors} from "@openzeppelin/contracts/utils/Errors.sol";
import {AnyCovenant} from "./AnyCovenant.sol";
import {Calls} from "./Calls.sol";
import {SVM, VM} from "./Cheats.sol";

/// @notice What the proofs that a caller is refused share.
abstract contract Refusals is AnyCovenant {
    /// @notice The call reverts, whether it is made alone or through `multicall`.
    /// @return fault Its error's selector, or zero for none.
    function assertRefused(address caller, bytes memory data) internal returns (bytes4 fault) {
        (bool succeeded, bytes memory reply) = callAs(caller, SVM.createBool("batched") ? Calls.batchOf(data) : data);
        assert(!succeeded);
        return bytes4(reply) == Errors.FailedCall.selector ? bytes4(0) : bytes4(reply);
    }

    /// @notice It reverts with this error, or with none as the decoder does for an argument outside its type.
    function assertRefused(address caller, bytes memory data, bytes4 expected) internal {
        bytes4 fault = assertRefused(caller, data);
        assert(fault == 0 || fault == expected);
    }

    /// @dev There are at most five, which is all that `setApprovers` takes.
    function isApprover(address account) internal view returns (bool) {
        address[] storage accounts = s.approvers.accounts;
        VM.assume(accounts.length <= 5);
        for (uint256 i; i < accounts.length; ++i) {
            if (accounts[i] == account) return true;
        }
        return false;
    }
}

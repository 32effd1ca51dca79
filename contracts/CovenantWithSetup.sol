// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {Covenant} from "./Covenant.sol";
import {ICovenant} from "./interfaces/ICovenant.sol";
import {AnnexLink} from "./libraries/Links.sol";

/// @title CovenantWithSetup
/// @notice Leaves the same code as `Covenant`, with its first calls made, so that an owner needs one transaction.
contract CovenantWithSetup is Covenant {
    /// @param calls Calls of the Annex's functions. They count as the owner's, and each leaves its entries on the record.
    constructor(address owner_, address oracle, bytes[] memory calls) Covenant(owner_, oracle) {
        for (uint256 i; i < calls.length; ++i) {
            require(isSetUp(bytes4(calls[i])), ICovenant.OutOfBounds("calls"));
            // slither-disable-next-line unused-return: a call that fails reverts the creation
            Address.functionDelegateCall(address(AnnexLink), calls[i]);
        }
    }

    /// @dev Only what an owner can read in the rules before depositing. Whoever creates a Covenant for someone else
    /// could otherwise leave an approval or the offer of a role behind, and use it once there is money.
    function isSetUp(bytes4 selector) private pure returns (bool) {
        return
            selector == ICovenant.classifyTokens.selector ||
            selector == ICovenant.setOwnerLimits.selector ||
            selector == ICovenant.setMandate.selector ||
            selector == ICovenant.setConditions.selector ||
            selector == ICovenant.setBudgets.selector ||
            selector == ICovenant.setName.selector ||
            selector == ICovenant.issueGrant.selector ||
            selector == ICovenant.issueGrantWithBudgets.selector ||
            selector == ICovenant.setApprovers.selector ||
            selector == ICovenant.setGuardian.selector ||
            selector == ICovenant.enrolWallet.selector ||
            selector == ICovenant.importPast.selector;
    }
}

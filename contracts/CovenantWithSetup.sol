// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {Covenant} from "./Covenant.sol";
import {AnnexLink} from "./libraries/Links.sol";

/// @title CovenantWithSetup
/// @notice Leaves the same code as `Covenant`, with its first calls made, so that an owner needs one transaction.
contract CovenantWithSetup is Covenant {
    /// @param calls Calls of the Annex's functions. They count as the owner's, and each leaves its entries on the record.
    constructor(address owner_, address oracle, bytes[] memory calls) Covenant(owner_, oracle) {
        for (uint256 i; i < calls.length; ++i) Address.functionDelegateCall(address(AnnexLink), calls[i]);
    }
}

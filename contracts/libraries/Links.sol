// SPDX-License-Identifier: MIT
// solhint-disable one-contract-per-file
pragma solidity 0.8.39;

// solhint-disable no-empty-blocks, no-inline-assembly

// Names for the linker, which is given the addresses of the chain's `Annex`, `Views` and `Tab`. Nothing of theirs is deployed.
// So a Covenant's code says which of those it uses, as it does its libraries, and nobody can change that.

library AnnexLink {}

library ViewsLink {}

library TabLink {}

library Links {
    /// @notice Runs the call that is being made in `code`, on this contract's storage, and ends with its result.
    function handOver(address code) internal {
        assembly ("memory-safe") {
            let free := mload(0x40)
            calldatacopy(free, 0, calldatasize())
            let succeeded := delegatecall(gas(), code, free, calldatasize(), 0, 0)
            returndatacopy(free, 0, returndatasize())
            if iszero(succeeded) {
                revert(free, returndatasize())
            }
            return(free, returndatasize())
        }
    }
}

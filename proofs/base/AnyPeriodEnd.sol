// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {SVM, VM} from "./Cheats.sol";

/// @notice Stands in for `Calendar.endOf`, with any time that has not come.
contract AnyPeriodEnd {
    // solhint-disable-next-line payable-fallback, no-complex-fallback
    fallback(bytes calldata) external returns (bytes memory) {
        uint256 end = SVM.createUint(32, "periodEnd");
        VM.assume(block.timestamp < end);
        return abi.encode(end);
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Relayed} from "../types/Intents.sol";
import {Bounds} from "./Bounds.sol";
import {Gas} from "./Gas.sol";

// solhint-disable no-inline-assembly

/// @notice Many signed intents in one transaction.
/// @dev The Covenant calls itself with each, so each is relayed, takes the lock alone, and is undone alone.
library Batches {
    function relay(Relayed[] calldata intents) internal returns (bool[] memory decided) {
        require(intents.length <= Bounds.BATCH, ICovenant.OutOfBounds("batch"));
        decided = new bool[](intents.length);
        for (uint256 i; i < intents.length; ++i) {
            Relayed calldata intent = intents[i];
            decided[i] = attempt(intent.data, intent.gas);
        }
    }

    /// @dev With exactly its own gas, an intent cannot starve the rest, and an estimate cannot settle for skipping it.
    function attempt(bytes calldata data, uint256 limit) internal returns (bool succeeded) {
        if (!isIntent(bytes4(data))) return false;
        // The length stands for the cost of copying, and is below 2^64.
        unchecked {
            Gas.reserve(limit + data.length);
        }
        assembly ("memory-safe") {
            let free := mload(0x40)
            calldatacopy(free, data.offset, data.length)
            succeeded := call(limit, address(), 0, free, data.length, 0, 0)
        }
    }

    function isIntent(bytes4 selector) private pure returns (bool) {
        return
            selector == ICovenant.pay.selector ||
            selector == ICovenant.trade.selector ||
            selector == ICovenant.payWithReference.selector ||
            selector == ICovenant.fundTab.selector;
    }
}

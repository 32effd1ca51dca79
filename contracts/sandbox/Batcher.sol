// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Address} from "@openzeppelin/contracts/utils/Address.sol";

/// @title Batcher
/// @notice A bare smart account for the sandbox, which shows what a trace policy sees of several calls in one transaction.
contract Batcher {
    struct Step {
        address target;
        bytes data;
        bool delegate;
    }

    address private immutable owner = msg.sender;

    error NotOwner();

    /// @notice Runs every step, or none.
    /// @param steps The calls, in order. One marked `delegate` runs the target's code in this account's storage.
    function run(Step[] calldata steps) external {
        if (msg.sender != owner) revert NotOwner();
        for (uint256 i = 0; i < steps.length; ++i) {
            if (steps[i].delegate) Address.functionDelegateCall(steps[i].target, steps[i].data);
            else Address.functionCall(steps[i].target, steps[i].data);
        }
    }
}

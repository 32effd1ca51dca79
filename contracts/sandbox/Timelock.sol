// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {TimelockController} from "@openzeppelin/contracts/governance/TimelockController.sol";

/// @notice OpenZeppelin's timelock with no admin, to try as a governor.
contract Timelock is TimelockController {
    constructor(uint256 delay, address[] memory members) TimelockController(delay, members, members, address(0)) {}
}

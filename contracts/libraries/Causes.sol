// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice The budgets and conditions, several of which share a reason, as the bits of a decision's grounds.
library Causes {
    uint16 internal constant BUDGET = 1 << 0;
    uint16 internal constant HOURS = 1 << 1;
    uint16 internal constant MARKET_CLOSED = 1 << 2;
    uint16 internal constant RESERVE = 1 << 3;
    uint16 internal constant SHARE = 1 << 4;
    uint16 internal constant UNLISTED_CAP = 1 << 5;
    uint16 internal constant UNLISTED_HELD = 1 << 6;
    uint16 internal constant SALE_HELD = 1 << 7;
    uint16 internal constant NO_SALES = 1 << 8;
    uint16 internal constant NO_REFERENCE = 1 << 9;
    uint16 internal constant REFERENCE_USED = 1 << 10;
}

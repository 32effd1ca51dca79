// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice What no owner or governor can exceed. They keep every sum within its type and every loop within a block.
library Bounds {
    uint56 internal constant USD = 1e15;
    uint56 internal constant NO_THRESHOLD = type(uint56).max;
    uint16 internal constant ACTIONS_PER_DAY = 10_000;
    uint256 internal constant LIFETIME = 5 * 366 days;
    uint256 internal constant SLIPPAGE_BPS = 2_000;
    uint256 internal constant DRIFT_BPS = 2_000;
    uint256 internal constant PAYEES_PER_PAYMENT = 16;
    uint256 internal constant REPEAT_WINDOW = 30 days;
    uint256 internal constant LEAST_ORACLE_AGE = 1 minutes;
    uint256 internal constant MOST_ORACLE_AGE = 24 hours;
    uint256 internal constant TOKENS = 64;
    uint256 internal constant DECIMALS = 18;
    uint256 internal constant PAYEES = 256;
    uint256 internal constant ROUTERS = 8;
    uint256 internal constant GRANT_DEPTH = 8;
    uint256 internal constant SCOPE = 64;
    uint256 internal constant BUDGETS = 256;
    uint256 internal constant BUDGETS_PER_SLICE = 3;
    uint256 internal constant CLOCK_CHANGES = 32;
    int256 internal constant LEAST_OFFSET = -12 * 60;
    int256 internal constant MOST_OFFSET = 14 * 60;
    uint256 internal constant NAME_BYTES = 64;
    uint256 internal constant NAMES = 1_024;
    uint256 internal constant BATCH = 64;
    uint256 internal constant APPROVERS = 5;
    uint256 internal constant SPENDERS = 8;
    uint256 internal constant OPEN_TABS = 4_096;
    uint256 internal constant TAB_LIFE = 24 hours;
    uint256 internal constant GUARD_SIGNATURE_LIFE = 15 minutes;
    uint256 internal constant COMMIT_LIFE = 10 minutes;
    uint256 internal constant LATE_SETTLE = 1 days;
    uint256 internal constant CANCELLED_BUYS = 16;
    uint256 internal constant NOTE_BYTES = 280;
    /// @dev Exclusive.
    uint256 internal constant AMOUNT = 2 ** 128;
}

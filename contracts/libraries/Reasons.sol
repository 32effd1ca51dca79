// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice The bits of a decision's mask. docs/rules.md defines each.
library Reasons {
    uint32 internal constant FROZEN = 1 << 0;
    uint32 internal constant MANDATE_EXPIRED = 1 << 1;
    uint32 internal constant GRANT_INACTIVE = 1 << 2;
    uint32 internal constant RIGHT_MISSING = 1 << 3;

    uint32 internal constant INVALID_AMOUNT = 1 << 4;
    uint32 internal constant INTENT_EXPIRED = 1 << 5;
    uint32 internal constant ALREADY_USED = 1 << 6;
    uint32 internal constant STALE_MANDATE_VERSION = 1 << 7;
    uint32 internal constant GUARD_SIGNATURE_INVALID = 1 << 8;

    uint32 internal constant TOKEN_NOT_ALLOWED = 1 << 9;
    uint32 internal constant PAYEE_NOT_ALLOWED = 1 << 10;
    uint32 internal constant ROUTER_NOT_ALLOWED = 1 << 11;
    uint32 internal constant TOO_MANY_PAYEES = 1 << 12;

    uint32 internal constant NOTIONAL_EXCEEDED = 1 << 13;
    uint32 internal constant DAILY_NOTIONAL_EXCEEDED = 1 << 14;
    uint32 internal constant DAILY_COUNT_EXCEEDED = 1 << 15;
    uint32 internal constant BUDGET_EXCEEDED = 1 << 16;
    uint32 internal constant INSUFFICIENT_FUNDS = 1 << 17;
    uint32 internal constant DEFICIT = 1 << 18;

    uint32 internal constant ORACLE_STALE = 1 << 19;
    uint32 internal constant ORACLE_HALTED = 1 << 20;
    uint32 internal constant MULTIPLIER_CHANGED = 1 << 21;
    uint32 internal constant SLIPPAGE_TOO_LOOSE = 1 << 22;
    uint32 internal constant CLOSED_MARKET_DRIFT = 1 << 23;
    uint32 internal constant POSITION_LIMIT = 1 << 24;
    uint32 internal constant COMMIT_OPEN = 1 << 25;

    uint32 internal constant APPROVAL_REQUIRED = 1 << 26;
    uint32 internal constant REPEAT = 1 << 27;

    uint32 internal constant OUTSIDE_HOURS = 1 << 28;

    /// @dev The owner's approval lifts these, and only these.
    uint32 internal constant HOLDS = APPROVAL_REQUIRED | REPEAT;
    /// @dev With either, the intent has no value in dollars, so limits, market rules and holds are skipped.
    uint32 internal constant UNPRICED = INVALID_AMOUNT | TOKEN_NOT_ALLOWED;
}

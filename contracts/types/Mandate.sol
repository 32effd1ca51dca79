// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice Dollars are micro-dollars. A cap may be met exactly.
struct Limits {
    uint56 perAction;
    /// In any 24 hours, like `actionsPerDay`.
    uint56 perDay;
    uint56 total;
    /// More than this waits for the owner. `type(uint56).max` is no threshold.
    uint56 approvalAbove;
    uint16 actionsPerDay;
}

/// @notice A token that agents may use. The bounds apply to stocks only.
struct Listing {
    address token;
    uint16 slippageBps;
    uint16 driftBps;
    uint56 positionCap;
}

/// @notice The rules, set whole. Each list is in strictly ascending order of address.
struct Mandate {
    Limits limits;
    uint32 expiry;
    /// Seconds for which a second identical payment is held. Zero turns the hold off.
    uint32 repeatWindow;
    uint32 oracleMaxAge;
    uint8 payeesPerPayment;
    /// Zero for none.
    address guard;
    bytes32 guardRules;
    Listing[] tokens;
    address[] payees;
    address[] routers;
}

/// @notice What the owner says that a token is. A `ScaledStock` has a `uiMultiplier()`.
enum TokenKind {
    None,
    Stablecoin,
    Stock,
    ScaledStock
}

struct Classification {
    address token;
    TokenKind kind;
}

uint8 constant RIGHT_PAY = 1;
uint8 constant RIGHT_TRADE = 2;
uint8 constant RIGHT_DELEGATE = 4;
/// @dev Without these two, a grant reaches only the addresses in its scope, so an empty scope allows nothing.
uint8 constant RIGHT_ANY_PAYEE = 8;
uint8 constant RIGHT_ANY_TOKEN = 16;

/// @dev A grant's `budget` or `perAction` of this, or an `expiry` of zero, is unstated. It follows the mandate.
uint56 constant UNSTATED = type(uint56).max;

/// @notice What a grant allows, besides its budgets by period.
struct GrantTerms {
    address key;
    uint56 budget;
    uint56 perAction;
    uint32 expiry;
    uint8 rights;
    address[] payees;
    address[] tokens;
}

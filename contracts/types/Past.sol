// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice Spends that leave the last 24 hours together.
struct SpendGroup {
    uint32 endsAt;
    uint56 usd;
    uint16 actions;
}

/// @notice What an upgrade carries over that no ordinary call can set.
struct Past {
    /// The Covenant that it comes from. The contract takes the creator's word for it, as for the rest.
    address from;
    address governor;
    address guardian;
    bool frozenByOwner;
    bool frozenByGuardian;
    address[] disabledGuards;
    address[] delisted;
    /// At least the sum of the groups, even those that have ended.
    uint56 totalUsd;
    /// Oldest first, and spaced as a Covenant would have made them.
    SpendGroup[] groups;
    uint32 newestOpenedAt;
    /// For each grant so far, from grant 1. None is above the total.
    uint56[] grantsSpent;
}

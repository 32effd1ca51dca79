// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice What a grant may do once every ancestor has had its say: the narrowest of each limit along the line.
struct Reach {
    address key;
    uint256 rights;
    uint256 budget;
    /// The least budget that any of them has left.
    uint256 room;
    uint256 perAction;
    uint256 expiry;
    /// One of them has a budget by period.
    bool budgeted;
    /// The grant does not exist, or one of them is revoked or was delegated by a key that has since been rotated.
    bool ended;
}

/// @notice A verdict on an intent, with the grant and the usage that it was made on.
struct Decision {
    bytes32 intent;
    /// Every rule that failed, as a mask of `Reasons`. Zero is allowed.
    uint256 reasons;
    uint256 usd;
    /// The intent is held already, or a hold applies to it, so it may have a `Mark`.
    bool marked;
    /// A sale that counts in the last 24 hours and nowhere else.
    bool free;
    /// The intent's `Header`.
    uint32 grant;
    uint32 nonce;
    uint32 deadline;
    uint32 mandateVersion;
    bytes32 evidence;
    Reach reach;
    /// Of the `Terms`, which are dearer to read again.
    uint256 switches;
    uint256 periods;
    uint256 deficits;
    uint256 repeatWindow;
    uint256 spilledUntil;
    uint256 payeesPerPayment;
    uint256 dayUsd;
    uint256 dayActions;
    uint256 totalUsd;
    /// The grounds: a mask of `Causes`, the key of the first budget that failed, and what the Vault was worth.
    uint256 causes;
    uint256 failedBudget;
    uint256 stablecoinsUsd;
    uint256 portfolioUsd;
}

/// @notice An account's money in one token. A wallet has only a balance.
struct Funds {
    uint256 balance;
    /// The last balance that the Vault knew of.
    uint128 book;
    /// All that the owner ever withdrew, modulo 2^128.
    uint128 withdrawn;
}

/// @notice The real balances that an entry carries, for an auditor who has no old state to read.
struct Holding {
    address token;
    Funds vault;
    uint256 wallet;
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice A verdict on an intent, with the grant and the usage that it was made on.
struct Decision {
    bytes32 intent;
    /// Every rule that failed, as a mask of `Reasons`. Zero is allowed.
    uint256 reasons;
    uint256 usd;
    /// The intent is held already, or a hold applies to it, so it may have a `Mark`.
    bool marked;
    /// The intent's `Header`.
    uint32 grant;
    uint32 nonce;
    uint32 deadline;
    uint32 mandateVersion;
    bytes32 evidence;
    /// Of the grant.
    address key;
    uint256 rights;
    uint256 grantPerAction;
    /// The least budget that the grant or any ancestor has left.
    uint256 grantRoom;
    uint256 dayUsd;
    uint256 dayActions;
    uint256 totalUsd;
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

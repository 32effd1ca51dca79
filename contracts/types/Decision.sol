// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Window} from "../libraries/Window.sol";
import {Limits} from "./Mandate.sol";
import {Terms} from "./State.sol";

/// @notice A verdict on an intent, with the limits and usage that it was made on.
struct Decision {
    bytes32 intent;
    /// Every rule that failed, as a mask of `Reasons`. Zero is allowed.
    uint32 reasons;
    uint256 usd;
    /// The least budget that the grant or any ancestor has left.
    uint56 grantRoom;
    /// The intent is held already, or a hold applies to it, so it may have a `Mark`.
    bool marked;
    Terms terms;
    Limits limits;
    Window.Meter meter;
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

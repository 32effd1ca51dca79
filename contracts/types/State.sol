// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Record} from "../libraries/Record.sol";
import {Window} from "../libraries/Window.sol";
import {Limits, Mandate, TokenKind} from "./Mandate.sol";

/// @notice The switches and scalars that every decision reads, in one slot.
struct Terms {
    uint32 version;
    uint32 expiry;
    uint32 repeatWindow;
    uint32 oracleMaxAge;
    uint8 payeesPerPayment;
    /// How many tokens have a latched deficit.
    uint8 deficits;
    bool guarded;
    bool frozenByOwner;
    bool frozenByGuardian;
}

struct Roles {
    address owner;
    address nextOwner;
    address governor;
    address nextGovernor;
    address guardian;
    address wallet;
    address nextWallet;
    address oracle;
    address updater;
}

/// @notice What a trade reads of the oracle, in one slot.
struct Feed {
    /// The same as `Roles.oracle`.
    address oracle;
    /// How many grants had been issued when the updater last changed. No later one can have its key.
    uint32 grantsBeforeUpdater;
}

enum Role {
    Owner,
    Governor,
    Guardian,
    Wallet
}

/// @notice What the owner and the mandate say of a token, in one slot.
struct Token {
    TokenKind kind;
    uint8 decimals;
    /// Its place in `State.tokenList`, from 1. Zero if it was never classified.
    uint8 place;
    bool listed;
    bool deficit;
    uint16 slippageBps;
    uint16 driftBps;
    uint56 positionCap;
}

/// @notice A child is no wider than its parent, so a decision needs only the first slot of each ancestor.
struct Grant {
    uint56 spent;
    uint56 budget;
    uint32 parent;
    bool revoked;
    /// The highest word of the nonce bitmap shares this slot, so that marking a nonce costs no write of its own.
    uint32 nonceWord;
    uint64 nonceBits;
    // The second slot.
    address key;
    uint56 perAction;
    uint32 expiry;
    uint8 rights;
}

struct Scope {
    address[] payees;
    address[] tokens;
    mapping(address payee => bool) hasPayee;
    mapping(address token => bool) hasToken;
}

/// @notice What is known of one intent that was held or approved. Deleted once the intent is allowed or denied,
/// unless no hold ever applied: that approval stays on the spent intent, where it lifts nothing.
struct Mark {
    /// The block of the entry that first held it.
    uint40 heldIn;
    /// The reasons that it was first held for, which stand until it is approved.
    uint32 holds;
    uint32 deadline;
    uint32 approvedUntil;
    uint32 approvedVersion;
}

/// @notice The latest payment with a given token, payees and amounts.
struct Paid {
    uint32 time;
    uint40 blockNumber;
    uint40 entry;
}

/// @notice An allowed commit that is not settled. `buyUsd` is zero for a sale.
struct Commit {
    uint32 number;
    uint32 expiresAt;
    uint8 stockPlace;
    uint56 buyUsd;
}

/// @notice One wallet's commits, numbered from 1. Only those that still bear on a decision are stored.
/// @dev The first slot is all that a commit usually reads.
struct Commits {
    /// Whether this is `Roles.wallet`.
    bool enrolled;
    bool everEnrolled;
    uint32 releasedAt;
    /// By this time every one of `cancelledBuys` has expired.
    uint32 cancelledUntil;
    /// These four are the latest `Commit`. `expiresAt` is zero once it is settled or cancelled.
    uint32 number;
    uint32 expiresAt;
    uint8 stockPlace;
    uint56 buyUsd;
    Commit[] cancelledBuys;
}

/// @notice All of a Covenant's storage, handed whole to its libraries.
struct State {
    Record.Head head;
    Terms terms;
    /// The lower of the mandate's limit and the owner's, field by field.
    Limits limits;
    Window.Spends spends;
    Roles roles;
    Feed feed;
    Limits ownerLimits;
    Mandate mandate;
    uint32 grantCount;
    address[] tokenList;
    bytes32[] heldList;
    mapping(address token => Token) tokens;
    mapping(address payee => bool) isPayee;
    mapping(address router => bool) isRouter;
    mapping(address guard => bool) isDisabled;
    mapping(uint32 id => Grant) grants;
    mapping(uint32 id => Scope) scopes;
    mapping(uint32 id => mapping(uint256 word => uint256)) olderNonces;
    mapping(address key => uint256) rootGrantsOf;
    mapping(bytes32 intent => Mark) marks;
    mapping(bytes32 fingerprint => Paid) paid;
    mapping(address wallet => Commits) commits;
}

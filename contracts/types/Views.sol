// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

// What the views return. These shapes are released, so they stay the same however storage is laid out.

import {Record} from "../libraries/Record.sol";
import {Budget, Conditions} from "./Conditions.sol";
import {GrantTerms, Limits, TokenKind} from "./Mandate.sol";
import {Approvers, Roles, TabState, Vote} from "./State.sol";

struct TermsView {
    uint32 version;
    uint32 expiry;
    uint32 repeatWindow;
    uint32 oracleMaxAge;
    uint8 payeesPerPayment;
    uint8 deficits;
    bool guarded;
    bool frozenByOwner;
    bool frozenByGuardian;
}

struct Status {
    Record.Head head;
    TermsView terms;
    Limits limits;
    Limits ownerLimits;
    Roles roles;
    bool guardDisabled;
    uint32 grantCount;
    uint256 heldCount;
    address[] tokens;
}

struct TokenView {
    TokenKind kind;
    uint8 decimals;
    uint8 place;
    bool listed;
    bool deficit;
    uint16 slippageBps;
    uint16 driftBps;
    uint56 positionCap;
}

/// @notice `budget`, `perAction`, `expiry` and the rights to act are those in force: the narrowest along the ancestry.
struct GrantView {
    uint56 spent;
    uint56 budget;
    uint32 parent;
    /// This grant itself was revoked, or its parent's key was rotated since it was issued.
    bool revoked;
    uint32 nonceWord;
    uint64 nonceBits;
    address key;
    uint56 perAction;
    uint32 expiry;
    uint8 rights;
}

struct GrantDetails {
    /// As they were given, with the present key, so that an edit can start from them.
    GrantTerms terms;
    Budget[] budgets;
    /// The owner has edited it, so an ancestor can only narrow it.
    bool editedByOwner;
}

struct MarkView {
    uint40 heldIn;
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

/// @notice What version 2 adds to `status`, `mandate` and `usage`.
struct MandateDetails {
    Conditions conditions;
    /// Each with what is spent in the running period, and its end.
    Budget[] budgets;
    /// The running period's end, for each `Period`.
    uint32[6] periodEnds;
    /// What counts against the total. The meter of `usage` also counts free sales, modulo 2^56.
    uint56 totalUsd;
    /// A governor who is not the owner set the mandate, so grants have stopped following it.
    bool governed;
    bool freeSalesPermitted;
    Approvers approvers;
    address[] spenders;
    /// Tab `n`, counted from 1, is the contract that the Covenant created with nonce `n + 1`.
    uint32 tabCount;
    uint16 openTabs;
}

/// @notice What version 2 adds to `markOf`.
struct HoldDetails {
    /// The approvers, or the owner alone, and each one's vote. A vote that is void keeps only its turn.
    address[] voters;
    Vote[] votes;
    /// How many earlier payments of its reference the approval accepts.
    uint8 repeats;
    /// The block of its rejection, or zero.
    uint40 rejectedIn;
}

struct TabView {
    TabState state;
    address token;
    address payee;
    /// What stops it paying now. `IntentExpired` stands for a tab that is closed, expired or of an earlier key.
    uint32 reasons;
    /// The most that one call may cost.
    uint56 perCall;
}

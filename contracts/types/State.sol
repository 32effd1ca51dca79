// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Record} from "../libraries/Record.sol";
import {Window} from "../libraries/Window.sol";
import {Vault} from "../Vault.sol";
import {Conditions, Period} from "./Conditions.sol";
import {Limits, Mandate, TokenKind} from "./Mandate.sol";

// The bits of `Terms.switches`. A rule that is off costs a decision no more than testing its bit.
uint16 constant GUARDED = 1;
/// @dev A governor who is not the owner set the mandate, so root grants have stopped following it.
uint16 constant GOVERNED = 2;
uint16 constant HAS_HOURS = 4;
uint16 constant HAS_MARKET_HOURS = 8;
uint16 constant HAS_RESERVE = 16;
uint16 constant HAS_SHARE = 32;
uint16 constant NEEDS_REFERENCE = 64;

/// @notice The switches and scalars that every decision reads, in one slot.
struct Terms {
    uint32 version;
    uint32 expiry;
    uint24 repeatWindow;
    uint24 oracleMaxAge;
    uint8 payeesPerPayment;
    /// How many tokens have a latched deficit.
    uint8 deficits;
    bool frozenByOwner;
    bool frozenByGuardian;
    uint16 switches;
    /// Here and elsewhere, a bit for each `Period` that the slice has a budget for. This slice is everything.
    uint8 periods;
    /// All free sales and all that tabs gave back, modulo 2^56. The total is the meter's running total less this.
    uint56 freeUsd;
    /// By this time every payment in `State.spilled` is forgotten.
    uint32 spilledUntil;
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
    uint8 periods;
}

enum Standing {
    Unlisted,
    Listed,
    Delisted
}

/// @notice What is known of a payee, in one slot.
struct Payee {
    Standing standing;
    uint8 periods;
    /// A recent payment, as `Repeats` packs it.
    uint232 latest;
}

// The bits of `Grant.flags`.
uint8 constant REVOKED = 1;
uint8 constant ROTATED = 2;
uint8 constant EDITED_BY_OWNER = 4;
uint8 constant FOLLOWS_BUDGET = 8;
uint8 constant FOLLOWS_PER_ACTION = 16;
uint8 constant FOLLOWS_EXPIRY = 32;
uint8 constant SKIPPED_NONCES = 64;
uint8 constant FOLLOWS_ANY = FOLLOWS_BUDGET | FOLLOWS_PER_ACTION | FOLLOWS_EXPIRY;

/// @notice A limit that is unstated is stored as the widest. `Lineage` puts the mandate's in its place for a root.
struct Grant {
    uint56 spent;
    uint56 budget;
    uint32 parent;
    uint8 flags;
    uint8 periods;
    /// The highest word of the nonce bitmap shares this slot, so that marking a nonce costs no write of its own.
    uint32 nonceWord;
    uint64 nonceBits;
    // The second slot.
    address key;
    uint56 perAction;
    uint32 expiry;
    uint8 rights;
    // The third, which most decisions never read.
    uint32 rotations;
    /// How many grants had been issued at the last rotation. A child among them has ended.
    uint32 grantsBeforeRotation;
    /// The words of nonces that were full when one was first skipped.
    uint32 fullWords;
}

/// @notice The limits in force before a governor's mandate replaced the owner's, where following grants stop.
struct Ceiling {
    uint56 total;
    uint56 perAction;
    uint32 expiry;
}

struct Scope {
    address[] payees;
    address[] tokens;
    /// By the right that would make the list needless: `RIGHT_ANY_PAYEE` or `RIGHT_ANY_TOKEN`.
    mapping(uint256 anyRight => mapping(address account => bool)) has;
}

/// @notice One budget and what has been spent of it. It is never deleted.
struct Counter {
    uint56 amount;
    uint56 spent;
    uint32 endsAt;
}

/// @notice The end of a period: when it comes, and the local time that it stands for.
struct PeriodEnd {
    uint32 time;
    uint32 local;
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
    /// The grant that it was held for, and its rotations by then.
    uint32 grant;
    uint32 rotations;
    /// The `Approvers.roster` that approved it, and how many earlier payments of its reference they accept.
    uint16 roster;
    uint8 repeats;
}

/// @notice With no accounts, and so no quorum, the owner approves alone.
struct Approvers {
    address[] accounts;
    uint8 quorum;
    /// Counts the changes of approvers, each of which voids the votes.
    uint16 roster;
}

/// @notice An approver's latest `Approval` of one intent, with the mandate's version and the roster that it was given under.
struct Vote {
    uint32 until;
    uint8 repeats;
    uint32 turn;
    uint32 version;
    uint16 roster;
}

/// @notice How often one payee was paid for one reference, and the last time.
struct ReferenceUse {
    uint16 times;
    uint32 time;
    uint40 blockNumber;
    uint40 entry;
}

/// @notice A tab's token and payee are in its code.
struct TabState {
    uint32 grant;
    /// The grant's, when it was opened.
    uint32 rotations;
    uint32 expiresAt;
    bool open;
    /// What it was funded with, less what has been credited.
    uint56 chargedUsd;
    /// Its latest funding, if that was approved.
    uint56 approvedUsd;
    /// The `Tabs.rulesNow` of all its fundings.
    uint40 openedUnder;
}

/// @notice What one tab has charged one budget in the period that ends at `endsAt`.
struct TabCharge {
    uint56 usd;
    uint32 endsAt;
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
    Conditions conditions;
    Ceiling ceiling;
    /// For the Annex, which cannot read the Covenant's immutables.
    Vault vault;
    uint32 grantCount;
    uint8 unlistedPeriods;
    /// The periods that any budget has ever used.
    uint8 periodsUsed;
    uint32 tabCount;
    uint16 openTabs;
    bool freeSalesPermitted;
    bool imported;
    Approvers approvers;
    /// The contracts through which tabs may pay by Permit2.
    address[] spenders;
    address[] tokenList;
    bytes32[] heldList;
    address[] namedList;
    /// The keys of the mandate's budgets.
    uint176[] budgetList;
    mapping(address token => Token) tokens;
    mapping(address payee => Payee) payees;
    mapping(address router => bool) isRouter;
    mapping(address guard => bool) isDisabled;
    mapping(uint32 id => Grant) grants;
    mapping(uint32 id => Scope) scopes;
    mapping(uint32 id => mapping(uint256 word => uint256)) olderNonces;
    mapping(uint32 id => mapping(address key => bool)) wasKey;
    mapping(address key => uint256) rootGrantsOf;
    mapping(uint256 budgetKey => Counter) counters;
    /// What was running when the conditions were last set.
    mapping(Period period => PeriodEnd) fixedEnds;
    mapping(bytes32 intent => Mark) marks;
    mapping(bytes32 intent => mapping(address approver => Vote)) votes;
    mapping(bytes32 intent => uint40) rejectedIn;
    mapping(address payee => mapping(bytes32 folded => ReferenceUse)) references;
    mapping(address tab => TabState) tabs;
    mapping(address tab => mapping(uint256 budgetKey => TabCharge)) tabCharges;
    /// Recent payments that their payee's slot had no room for.
    mapping(uint256 print => uint232) spilled;
    mapping(address wallet => Commits) commits;
    mapping(address account => string) nameOf;
    mapping(address account => bool) everNamed;
    mapping(bytes32 folded => address) lastNamed;
}

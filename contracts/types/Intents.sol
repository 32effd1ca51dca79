// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice What every intent is bound to, besides the chain and the contract.
struct Header {
    uint32 grant;
    /// Good once for each grant. Any order works; counting up from zero is cheapest.
    uint32 nonce;
    /// The intent holds while `block.timestamp < deadline`.
    uint32 deadline;
    uint32 mandateVersion;
    /// The hash of whatever explains the intent: an order number, a bundle of offers.
    bytes32 evidence;
}

struct Payout {
    address payee;
    uint256 amount;
}

/// @notice A basket of payouts in one stablecoin, with its payees in strictly ascending order.
struct Payment {
    Header header;
    address token;
    Payout[] payouts;
}

/// @notice A payment that says in public what it is for. One of the two texts may be empty.
struct ReferencedPayment {
    Payment payment;
    string ref;
    string memo;
}

/// @notice A payment with one payout, whose money waits in a tab for that payee. A zero `tab` opens a new one.
struct TabPayment {
    Payment payment;
    address tab;
}

/// @notice One stablecoin against one stock. Amounts are raw token units, never shares.
struct Trade {
    Header header;
    /// True for a commit, which the enrolled wallet carries out with its own money.
    bool fromWallet;
    address tokenIn;
    address tokenOut;
    uint256 amountIn;
    uint256 quotedOut;
    uint256 minOut;
    address router;
    /// The swap gets exactly this much gas, so the transaction's gas limit cannot decide whether it succeeds.
    uint32 gasFloor;
    bytes routerCall;
}

/// @notice The wallet's account of the swap that followed a commit. A zero `swapTx` says that there was none.
struct Settlement {
    uint32 commit;
    bytes32 swapTx;
    uint64 swapBlock;
    address tokenIn;
    address tokenOut;
    uint256 amountIn;
    uint256 amountOut;
}

/// @notice One of a batch: a call that pays or trades, with its signature, and exactly how much gas it gets.
struct Relayed {
    bytes data;
    uint32 gas;
}

/// @notice One approver's vote. Where someone else sends it, it needs the turn and the signature.
struct Approval {
    bytes32 intent;
    address by;
    /// The vote stands while `block.timestamp < until`. Zero takes it back.
    uint32 until;
    /// How many earlier payments with the same reference the approver knows of, and accepts.
    uint8 repeats;
    /// The chain's time at signing, or one more than the approver's last turn for this intent if that is later.
    uint32 turn;
    bytes signature;
}

/// @notice Ends a hold for good. Its turn and signature are as an `Approval`'s.
struct Rejection {
    bytes32 intent;
    address by;
    string note;
    uint32 turn;
    bytes signature;
}

enum Scheme {
    Eip3009,
    Permit2Exact,
    Permit2Upto
}

/// @notice What a tab takes as its signature: the fields of one transfer to its payee, and the agent's word on them.
struct TabCall {
    Scheme scheme;
    uint256 amount;
    uint256 validAfter;
    /// EIP-3009 calls it `validBefore`.
    uint256 deadline;
    bytes32 nonce;
    /// For Permit2 alone, and the facilitator for `Permit2Upto` alone.
    address spender;
    address facilitator;
    /// The grant's key over the tab and the transfer's digest.
    bytes signature;
}

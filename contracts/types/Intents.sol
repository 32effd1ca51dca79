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

/// @notice One of a batch: a call of `pay` or `trade` with its signature, and exactly how much gas it gets.
struct Relayed {
    bytes data;
    uint32 gas;
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ICovenant} from "../interfaces/ICovenant.sol";
import {IScaledToken} from "../interfaces/IScaledToken.sol";
import {Oracle} from "../Oracle.sol";
import {Decision, Funds} from "../types/Decision.sol";
import {Trade} from "../types/Intents.sol";
import {RIGHT_TRADE, TokenKind} from "../types/Mandate.sol";
import {Commit, Commits, State, Token} from "../types/State.sol";
import {Vault} from "../Vault.sol";
import {Balances} from "./Balances.sol";
import {Bounds} from "./Bounds.sol";
import {Dollars} from "./Dollars.sol";
import {Gas} from "./Gas.sol";
import {Hashes} from "./Hashes.sol";
import {Market} from "./Market.sol";
import {Reasons} from "./Reasons.sol";
import {Record} from "./Record.sol";
import {Rules} from "./Rules.sol";
import {Cursor} from "./Writer.sol";

/// @notice Decides and records a trade, then swaps from the Vault or opens the wallet's commit.
library Trades {
    using Record for Record.Head;

    /// @dev What the decision read outside the Covenant, and then what came of it.
    struct Facts {
        Market.Pair pair;
        Oracle.Quote quote;
        uint256 liveMultiplier;
        /// Of the account that trades: the Vault or the wallet.
        uint256 balanceIn;
        uint256 balanceOut;
        /// The rest of the Vault's `Funds`.
        uint256 bookIn;
        uint256 withdrawnIn;
        uint256 bookOut;
        uint256 withdrawnOut;
        /// For a buy, the other account's balance of the stock, and the dollars that commits may still add.
        uint256 heldElsewhere;
        uint256 pendingUsd;
        uint32 commit;
        uint256 spent;
        uint256 received;
    }

    /// @dev The most that an entry takes, besides the call to the router.
    uint256 private constant FIXED_BYTES = Rules.BASIS_BYTES + 469;

    /// @param encoded ABI-encoded values, of which the first is the `Trade`.
    function submit(
        State storage s,
        Vault vault,
        bytes calldata encoded,
        bytes calldata signature
    ) external returns (uint32 reasons) {
        Trade memory trade = abi.decode(encoded, (Trade));
        (Decision memory decision, Facts memory facts) = decide(s, vault, trade);
        bool relayed = Rules.admit(s, decision, signature);
        require(!(relayed && trade.fromWallet), ICovenant.NotAgent());
        reasons = uint32(decision.reasons);

        if (reasons == 0 && trade.fromWallet) {
            facts.commit = openCommit(s.commits[msg.sender], trade, facts.pair, uint56(decision.usd));
            Rules.charge(s, decision, uint56(decision.usd));
        } else if (reasons == 0) {
            Gas.reserve(trade.gasFloor + trade.routerCall.length);
            try vault.swap{gas: trade.gasFloor}(trade) returns (uint256 spent, uint256 received) {
                (facts.spent, facts.received) = (spent, received);
                if (spent != 0) Rules.charge(s, decision, uint56(dollarsIn(facts, spent)));
            } catch {
                // A relayer can move the pool just before, so a failure must not use the intent up.
                require(!relayed, ICovenant.RelayFailed());
            }
        }
        record(s, trade, decision, facts);
    }

    function preview(
        State storage s,
        Vault vault,
        bytes calldata encoded
    ) external view returns (bytes32 intent, uint32 reasons, uint256 usd) {
        (Decision memory decision, ) = decide(s, vault, abi.decode(encoded, (Trade)));
        return (decision.intent, uint32(decision.reasons), decision.usd);
    }

    function decide(
        State storage s,
        Vault vault,
        Trade memory trade
    ) private view returns (Decision memory decision, Facts memory facts) {
        decision.intent = Hashes.ofTrade(trade);
        Rules.open(s, decision, trade.header, RIGHT_TRADE);
        // The wallet that commits, or zero for a trade from the Vault.
        address wallet = trade.fromWallet ? decision.key : address(0);
        require(wallet == address(0) || s.commits[wallet].enrolled, ICovenant.NotWallet());
        // A key may have been delegated to before it became the updater.
        require(decision.grant > s.feed.grantsBeforeUpdater || decision.key != s.roles.updater, ICovenant.NotAgent());

        uint256 reasons;
        if (!isAmount(trade.amountIn) || !isAmount(trade.quotedOut) || !isAmount(trade.minOut)) {
            reasons |= Reasons.INVALID_AMOUNT;
        }
        if (!s.isRouter[trade.router]) reasons |= Reasons.ROUTER_NOT_ALLOWED;
        if (!readPair(s, decision, trade, facts.pair)) reasons |= Reasons.TOKEN_NOT_ALLOWED;

        if (reasons & Reasons.UNPRICED == 0) {
            reasons |= checkMarket(s, trade, facts);
            uint256 usd = dollarsIn(facts, trade.amountIn);
            reasons |= checkFunds(s, vault, trade, facts, wallet);
            if (facts.pair.buying) reasons |= checkPosition(s, vault, trade, facts, wallet, usd);
            Rules.weigh(s, decision, usd, false);
        }
        decision.reasons |= reasons;
    }

    /// @return allowed The tokens are one stablecoin and one stock, both listed and in the grant's scope.
    function readPair(
        State storage s,
        Decision memory decision,
        Trade memory trade,
        Market.Pair memory pair
    ) private view returns (bool allowed) {
        Token storage tokenIn = s.tokens[trade.tokenIn];
        Token storage tokenOut = s.tokens[trade.tokenOut];
        (TokenKind kindIn, TokenKind kindOut) = (tokenIn.kind, tokenOut.kind);
        bool buying = kindIn == TokenKind.Stablecoin;
        (pair.buying, pair.decimalsIn, pair.decimalsOut) = (buying, tokenIn.decimals, tokenOut.decimals);
        allowed = tokenIn.listed && tokenOut.listed && (buying || kindOut == TokenKind.Stablecoin);

        (Token storage stock, TokenKind kind) = buying ? (tokenOut, kindOut) : (tokenIn, kindIn);
        (pair.scaled, pair.stockPlace) = (kind == TokenKind.ScaledStock, stock.place);
        (pair.slippageBps, pair.driftBps, pair.positionCap) = (stock.slippageBps, stock.driftBps, stock.positionCap);
        return
            allowed &&
            kind >= TokenKind.Stock &&
            Rules.inScope(s, decision, trade.tokenIn) &&
            Rules.inScope(s, decision, trade.tokenOut);
    }

    function checkMarket(
        State storage s,
        Trade memory trade,
        Facts memory facts
    ) private view returns (uint256 reasons) {
        Market.Pair memory pair = facts.pair;
        address stock = pair.buying ? trade.tokenOut : trade.tokenIn;
        Oracle.Quote memory quote = facts.quote = Oracle(s.feed.oracle).quoteOf(stock);
        reasons = Market.check(trade, pair, quote, s.terms.oracleMaxAge);
        if (pair.scaled && quote.price != 0) {
            facts.liveMultiplier = IScaledToken(stock).uiMultiplier();
            if (facts.liveMultiplier != quote.multiplier) reasons |= Reasons.MULTIPLIER_CHANGED;
        }
    }

    /// @param wallet The one that commits, or zero for a trade from the Vault.
    function checkFunds(
        State storage s,
        Vault vault,
        Trade memory trade,
        Facts memory facts,
        address wallet
    ) private view returns (uint256 reasons) {
        if (wallet != address(0)) {
            facts.balanceIn = Balances.read(trade.tokenIn, wallet);
            facts.balanceOut = Balances.read(trade.tokenOut, wallet);
            if (block.timestamp < s.commits[wallet].expiresAt) reasons |= Reasons.COMMIT_OPEN;
        } else {
            Funds memory given = vault.fundsOf(trade.tokenIn);
            Funds memory taken = vault.fundsOf(trade.tokenOut);
            (facts.balanceIn, facts.bookIn, facts.withdrawnIn) = (given.balance, given.book, given.withdrawn);
            (facts.balanceOut, facts.bookOut, facts.withdrawnOut) = (taken.balance, taken.book, taken.withdrawn);
            if (given.balance < given.book || taken.balance < taken.book) reasons |= Reasons.DEFICIT;
        }
        if (facts.balanceIn < trade.amountIn) reasons |= Reasons.INSUFFICIENT_FUNDS;
    }

    /// @param committer The wallet that commits, or zero for a trade from the Vault.
    function checkPosition(
        State storage s,
        Vault vault,
        Trade memory trade,
        Facts memory facts,
        address committer,
        uint256 usd
    ) private view returns (uint256) {
        Market.Pair memory pair = facts.pair;
        address wallet = committer != address(0) ? committer : s.roles.wallet;
        if (wallet != address(0)) {
            facts.heldElsewhere = Balances.read(trade.tokenOut, committer != address(0) ? address(vault) : wallet);
            facts.pendingUsd = pendingIn(s.commits[wallet], pair.stockPlace);
        }
        if (facts.quote.price == 0) return 0;
        uint256 held = Math.saturatingAdd(facts.balanceOut, facts.heldElsewhere);
        uint256 position = Dollars.valueUp(held, pair.decimalsOut, facts.quote.price) + facts.pendingUsd + usd;
        return position > pair.positionCap ? Reasons.POSITION_LIMIT : 0;
    }

    /// @dev The dollars of a wallet's unexpired and unsettled buys of one stock.
    function pendingIn(Commits storage commits, uint8 stockPlace) private view returns (uint256 usd) {
        if (commits.stockPlace == stockPlace && block.timestamp < commits.expiresAt) usd = commits.buyUsd;
        if (block.timestamp >= commits.cancelledUntil) return usd;
        for (uint256 i; i < commits.cancelledBuys.length; ++i) {
            Commit storage buy = commits.cancelledBuys[i];
            if (buy.stockPlace == stockPlace && block.timestamp < buy.expiresAt) usd += buy.buyUsd;
        }
    }

    function openCommit(
        Commits storage commits,
        Trade memory trade,
        Market.Pair memory pair,
        uint56 usd
    ) private returns (uint32 number) {
        number = commits.number + 1;
        uint32 expiresAt = uint32(Math.min(trade.header.deadline, block.timestamp + Bounds.COMMIT_LIFE));
        uint56 buyUsd = pair.buying ? usd : 0;
        (commits.number, commits.expiresAt) = (number, expiresAt);
        (commits.stockPlace, commits.buyUsd) = (pair.stockPlace, buyUsd);
    }

    function dollarsIn(Facts memory facts, uint256 amount) private pure returns (uint256) {
        uint8 decimals = facts.pair.decimalsIn;
        return
            facts.pair.buying ? Dollars.atPar(amount, decimals) : Dollars.valueUp(amount, decimals, facts.quote.price);
    }

    function isAmount(uint256 amount) private pure returns (bool) {
        return amount != 0 && amount < Bounds.AMOUNT;
    }

    function record(State storage s, Trade memory trade, Decision memory decision, Facts memory facts) private {
        (bytes memory entry, Cursor cursor) = s.head.begin(Record.Kind.Trade, FIXED_BYTES + trade.routerCall.length);
        uint256 amounts = decision.usd | trade.amountIn | trade.quotedOut | trade.minOut | facts.received;
        uint256 width = Rules.widthOf(
            amounts | facts.balanceIn | facts.balanceOut | facts.liveMultiplier | facts.heldElsewhere
        );
        cursor = Rules.putBasis(s, cursor, decision, width);

        cursor = cursor.put(trade.fromWallet).put(trade.tokenIn).put(trade.tokenOut);
        cursor = cursor.put(width, trade.amountIn).put(width, trade.quotedOut).put(width, trade.minOut);
        cursor = cursor.put(trade.router).put(32, trade.gasFloor);
        Market.Pair memory pair = facts.pair;
        cursor = cursor.put(16, pair.slippageBps).put(16, pair.driftBps).put(56, pair.positionCap);

        Oracle.Quote memory quote = facts.quote;
        cursor = cursor.put(96, quote.price).put(96, quote.lastClose).put(32, quote.observedAt);
        cursor = cursor.put(32, quote.sessionEndsAt).put(128, quote.multiplier).put(quote.halted);
        cursor = cursor.put(width, facts.liveMultiplier).put(width, facts.heldElsewhere).put(64, facts.pendingUsd);
        cursor = cursor.put(width, facts.balanceIn).put(width, facts.balanceOut);

        if (trade.fromWallet) {
            cursor = cursor.put(32, facts.commit);
        } else {
            cursor = cursor.put(128, facts.bookIn).put(128, facts.withdrawnIn);
            cursor = cursor.put(128, facts.bookOut).put(128, facts.withdrawnOut);
            cursor = cursor.put(128, facts.spent).put(width, facts.received);
        }
        s.head.seal(decision.intent, cursor.copy(trade.routerCall).finish(entry));
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ICovenant} from "../interfaces/ICovenant.sol";
import {IScaledToken} from "../interfaces/IScaledToken.sol";
import {Oracle} from "../Oracle.sol";
import {Sales, Slice} from "../types/Conditions.sol";
import {Decision, Funds} from "../types/Decision.sol";
import {Trade} from "../types/Intents.sol";
import {RIGHT_ANY_TOKEN, RIGHT_TRADE, TokenKind} from "../types/Mandate.sol";
import {Commit, Commits, HAS_MARKET_HOURS, HAS_SHARE, State, Token} from "../types/State.sol";
import {Vault} from "../Vault.sol";
import {Balances} from "./Balances.sol";
import {Basis} from "./Basis.sol";
import {Bounds} from "./Bounds.sol";
import {Budgets} from "./Budgets.sol";
import {Causes} from "./Causes.sol";
import {Dollars} from "./Dollars.sol";
import {Gas} from "./Gas.sol";
import {Hashes} from "./Hashes.sol";
import {Market} from "./Market.sol";
import {Portfolio} from "./Portfolio.sol";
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

    /// @dev The most bits of each part of an entry after its basis, with the fields in the order of docs/record.md.
    uint256 private constant TRADE_BITS = 8 + 2 * 160 + 3 * 256 + 160 + 32;
    uint256 private constant MARKET_BITS = (16 + 16 + 56) + (2 * 96 + 2 * 32 + 128 + 8) + (2 * 256 + 64);
    uint256 private constant FUNDS_BITS = 2 * 256 + 4 * 128;
    uint256 private constant OUTCOME_BITS = 128 + 256;
    uint256 private constant FIXED_BYTES = (TRADE_BITS + MARKET_BITS + FUNDS_BITS + OUTCOME_BITS) / 8;

    /// @param encoded ABI-encoded values, of which the first is the `Trade`.
    function submit(
        State storage s,
        Vault vault,
        bytes calldata encoded,
        bytes calldata signature
    ) external returns (uint32 reasons) {
        Trade memory trade = abi.decode(encoded, (Trade));
        (Decision memory decision, Facts memory facts) = decide(s, vault, trade);
        bool relayed = Rules.useOrHold(s, decision, signature);
        require(!(relayed && trade.fromWallet), ICovenant.NotAgent());
        reasons = uint32(decision.reasons);

        if (reasons == 0 && trade.fromWallet) {
            facts.commit = openCommit(s.commits[msg.sender], trade, facts.pair, uint56(decision.usd));
            charge(s, decision, trade, facts.pair, decision.usd);
        } else if (reasons == 0) {
            Gas.reserve(trade.gasFloor + trade.routerCall.length);
            // slither-disable-next-line reentrancy-events: its caller holds the lock, and the entry needs the outcome
            try vault.swap{gas: trade.gasFloor}(trade) returns (uint256 spent, uint256 received) {
                (facts.spent, facts.received) = (spent, received);
                if (spent != 0) charge(s, decision, trade, facts.pair, dollarsIn(facts, spent));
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
        Rules.checkStanding(s, decision, trade.header, RIGHT_TRADE);
        // The wallet that commits, or zero for a trade from the Vault.
        address wallet = trade.fromWallet ? decision.reach.key : address(0);
        require(wallet == address(0) || s.commits[wallet].enrolled, ICovenant.NotWallet());
        // A key may have been delegated to before it became the updater.
        require(
            decision.grant > s.feed.grantsBeforeUpdater || decision.reach.key != s.roles.updater,
            ICovenant.NotAgent()
        );

        uint256 reasons;
        if (!isAmount(trade.amountIn) || !isAmount(trade.quotedOut) || !isAmount(trade.minOut)) {
            reasons |= Reasons.INVALID_AMOUNT;
        }
        if (!s.isRouter[trade.router]) reasons |= Reasons.ROUTER_NOT_ALLOWED;
        if (!readPair(s, decision, trade, facts.pair)) reasons |= Reasons.TOKEN_NOT_ALLOWED;
        decision.reasons |= reasons;
        if (reasons & Reasons.UNPRICED != 0) return (decision, facts);

        decision.reasons |= checkMarket(s, trade, facts) | checkFunds(s, vault, trade, facts, wallet);
        if (decision.switches & HAS_MARKET_HOURS != 0 && block.timestamp >= facts.quote.sessionEndsAt) {
            Rules.fail(decision, Reasons.OUTSIDE_HOURS, Causes.MARKET_CLOSED);
        }
        Market.Pair memory pair = facts.pair;
        if (!pair.buying) checkSale(s, decision);
        Rules.checkLimits(s, decision, dollarsIn(facts, trade.amountIn));
        if (pair.buying) {
            if (pair.periods != 0) Budgets.check(s, decision, stockKey(trade), pair.periods, decision.usd);
            if (wallet == address(0)) Rules.checkReserve(s, decision);
            checkPosition(s, vault, decision, trade, facts, wallet);
        }
        Rules.checkApproval(s, decision);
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
        (pair.scaled, pair.stockPlace, pair.periods) = (kind == TokenKind.ScaledStock, stock.place, stock.periods);
        (pair.slippageBps, pair.driftBps, pair.positionCap) = (stock.slippageBps, stock.driftBps, stock.positionCap);
        return
            allowed &&
            kind >= TokenKind.Stock &&
            Rules.inScope(s, decision, RIGHT_ANY_TOKEN, trade.tokenIn) &&
            Rules.inScope(s, decision, RIGHT_ANY_TOKEN, trade.tokenOut);
    }

    function checkMarket(
        State storage s,
        Trade memory trade,
        Facts memory facts
    ) private view returns (uint256 reasons) {
        Market.Pair memory pair = facts.pair;
        address stock = pair.buying ? trade.tokenOut : trade.tokenIn;
        address oracle = s.feed.oracle;
        if (oracle != address(0)) facts.quote = Oracle(oracle).quoteOf(stock);
        Oracle.Quote memory quote = facts.quote;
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
        Decision memory decision,
        Trade memory trade,
        Facts memory facts,
        address committer
    ) private view {
        Market.Pair memory pair = facts.pair;
        address wallet = committer != address(0) ? committer : s.roles.wallet;
        if (wallet != address(0)) {
            facts.heldElsewhere = Balances.read(trade.tokenOut, committer != address(0) ? address(vault) : wallet);
            facts.pendingUsd = pendingIn(s.commits[wallet], pair.stockPlace);
        }
        if (facts.quote.price == 0) return;
        uint256 held = Math.saturatingAdd(facts.balanceOut, facts.heldElsewhere);
        uint256 position = Dollars.valueUp(held, pair.decimalsOut, facts.quote.price) + facts.pendingUsd + decision.usd;
        if (position > pair.positionCap) decision.reasons |= Reasons.POSITION_LIMIT;

        if (decision.switches & HAS_SHARE == 0) return;
        // A buy swaps dollars for as much stock, so the portfolio is worth the same after it.
        decision.portfolioUsd = Portfolio.totalUsd(s);
        if (position * Dollars.BPS > decision.portfolioUsd * s.conditions.shareBps) {
            Rules.fail(decision, Reasons.POSITION_LIMIT, Causes.SHARE);
        }
    }

    function checkSale(State storage s, Decision memory decision) private view {
        Sales sales = s.conditions.sales;
        if (sales == Sales.Never) Rules.fail(decision, Reasons.RIGHT_MISSING, Causes.NO_SALES);
        if (sales == Sales.Ask) Rules.fail(decision, Reasons.APPROVAL_REQUIRED, Causes.SALE_HELD);
        decision.free = sales == Sales.Free || sales == Sales.Ask;
    }

    /// @param usd At most the allowed decision's.
    function charge(
        State storage s,
        Decision memory decision,
        Trade memory trade,
        Market.Pair memory pair,
        uint256 usd
    ) private {
        Rules.charge(s, decision, uint56(usd));
        if (pair.buying && pair.periods != 0) Budgets.charge(s, stockKey(trade), pair.periods, usd);
    }

    function stockKey(Trade memory buy) private pure returns (uint256) {
        return Budgets.keyOf(Slice.Stock, uint160(buy.tokenOut));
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
        uint256 amounts = decision.usd | trade.amountIn | trade.quotedOut | trade.minOut | facts.received;
        uint256 width = Basis.widthOf(
            amounts | facts.balanceIn | facts.balanceOut | facts.liveMultiplier | facts.heldElsewhere
        );
        (bytes memory entry, Cursor cursor) = Basis.begin(
            s,
            decision,
            Record.Kind.Trade,
            Record.Kind.TradeWithGrounds,
            width,
            FIXED_BYTES + trade.routerCall.length
        );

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

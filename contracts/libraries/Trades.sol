// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {ICovenant} from "../interfaces/ICovenant.sol";
import {IScaledToken} from "../interfaces/IScaledToken.sol";
import {Oracle} from "../Oracle.sol";
import {Decision, Funds} from "../types/Decision.sol";
import {Trade} from "../types/Intents.sol";
import {RIGHT_TRADE, TokenKind} from "../types/Mandate.sol";
import {Commit, Commits, State, Token} from "../types/State.sol";
import {Vault} from "../Vault.sol";
import {Bounds} from "./Bounds.sol";
import {Dollars} from "./Dollars.sol";
import {Gas} from "./Gas.sol";
import {Hashes} from "./Hashes.sol";
import {Market} from "./Market.sol";
import {Reasons} from "./Reasons.sol";
import {Record} from "./Record.sol";
import {Rules} from "./Rules.sol";

/// @notice Decides and records a trade, then swaps from the Vault or opens the wallet's commit.
library Trades {
    using Record for Record.Head;

    /// @dev What the decision read outside the Covenant, and then what came of it.
    struct Facts {
        Market.Pair pair;
        Oracle.Quote quote;
        uint256 liveMultiplier;
        /// Of the account that trades: the Vault or the wallet.
        Funds fundsIn;
        Funds fundsOut;
        /// For a buy, the other account's balance of the stock, and the dollars that commits may still add.
        uint256 heldElsewhere;
        uint64 pendingUsd;
        uint32 commit;
        uint256 spent;
        uint256 received;
    }

    function submit(
        State storage s,
        Vault vault,
        Trade calldata trade,
        bytes calldata signature
    ) external returns (uint32 reasons) {
        (Decision memory decision, Facts memory facts) = decide(s, vault, trade);
        bool relayed = Rules.admit(s, trade.header, decision, signature);
        require(!(relayed && trade.fromWallet), ICovenant.NotAgent());
        bytes memory basis = Rules.pack(trade.header, decision);
        reasons = decision.reasons;

        if (reasons == 0 && trade.fromWallet) {
            facts.commit = openCommit(s.commits[msg.sender], trade, facts.pair, uint56(decision.usd));
            Rules.charge(s, decision, trade.header.grant, uint56(decision.usd));
        } else if (reasons == 0) {
            Gas.reserve(trade.gasFloor + trade.routerCall.length);
            try vault.swap{gas: trade.gasFloor}(trade) returns (uint256 spent, uint256 received) {
                (facts.spent, facts.received) = (spent, received);
                if (spent != 0) Rules.charge(s, decision, trade.header.grant, uint56(dollarsIn(facts, spent)));
            } catch {
                // A relayer can move the pool just before, so a failure must not use the intent up.
                require(!relayed, ICovenant.RelayFailed());
            }
        }
        s.head.append(Record.Kind.Trade, decision.intent, pack(basis, trade, facts));
    }

    function preview(
        State storage s,
        Vault vault,
        Trade calldata trade
    ) external view returns (bytes32 intent, uint32 reasons, uint256 usd) {
        (Decision memory decision, ) = decide(s, vault, trade);
        return (decision.intent, decision.reasons, decision.usd);
    }

    function decide(
        State storage s,
        Vault vault,
        Trade calldata trade
    ) private view returns (Decision memory decision, Facts memory facts) {
        uint32 id = trade.header.grant;
        decision = Rules.open(s, trade.header, Hashes.ofTrade(trade), RIGHT_TRADE);
        address wallet = s.roles.wallet;
        require(!trade.fromWallet || s.grants[id].key == wallet, ICovenant.NotWallet());
        // A key may have been delegated to before it became the updater.
        require(s.grants[id].key != s.roles.updater, ICovenant.NotAgent());

        uint32 reasons;
        if (!isAmount(trade.amountIn) || !isAmount(trade.quotedOut) || !isAmount(trade.minOut)) {
            reasons |= Reasons.INVALID_AMOUNT;
        }
        if (!s.isRouter[trade.router]) reasons |= Reasons.ROUTER_NOT_ALLOWED;
        if (!readPair(s, trade, facts.pair)) reasons |= Reasons.TOKEN_NOT_ALLOWED;

        if (reasons & Reasons.UNPRICED == 0) {
            reasons |= checkMarket(s, trade, facts, decision.terms.oracleMaxAge);
            uint256 usd = dollarsIn(facts, trade.amountIn);
            reasons |= checkFunds(s, vault, trade, facts, wallet);
            if (facts.pair.buying) reasons |= checkPosition(s, vault, trade, facts, wallet, usd);
            Rules.weigh(s, decision, id, usd, false);
        }
        decision.reasons |= reasons;
    }

    /// @return allowed The tokens are one stablecoin and one stock, both listed and in the grant's scope.
    function readPair(
        State storage s,
        Trade calldata trade,
        Market.Pair memory pair
    ) private view returns (bool allowed) {
        Token storage tokenIn = s.tokens[trade.tokenIn];
        Token storage tokenOut = s.tokens[trade.tokenOut];
        pair.buying = tokenIn.kind == TokenKind.Stablecoin;
        (pair.decimalsIn, pair.decimalsOut) = (tokenIn.decimals, tokenOut.decimals);
        pair.stock = pair.buying ? tokenOut : tokenIn;
        return
            tokenIn.listed &&
            tokenOut.listed &&
            pair.stock.kind >= TokenKind.Stock &&
            (pair.buying || tokenOut.kind == TokenKind.Stablecoin) &&
            Rules.inScope(s, trade.header.grant, trade.tokenIn) &&
            Rules.inScope(s, trade.header.grant, trade.tokenOut);
    }

    function checkMarket(
        State storage s,
        Trade calldata trade,
        Facts memory facts,
        uint256 maxAge
    ) private view returns (uint32 reasons) {
        address stock = facts.pair.buying ? trade.tokenOut : trade.tokenIn;
        facts.quote = Oracle(s.roles.oracle).quoteOf(stock);
        reasons = Market.check(trade, facts.pair, facts.quote, maxAge);
        if (facts.pair.stock.kind == TokenKind.ScaledStock && facts.quote.price != 0) {
            facts.liveMultiplier = IScaledToken(stock).uiMultiplier();
            if (facts.liveMultiplier != facts.quote.multiplier) reasons |= Reasons.MULTIPLIER_CHANGED;
        }
    }

    function checkFunds(
        State storage s,
        Vault vault,
        Trade calldata trade,
        Facts memory facts,
        address wallet
    ) private view returns (uint32 reasons) {
        if (trade.fromWallet) {
            facts.fundsIn.balance = IERC20(trade.tokenIn).balanceOf(wallet);
            facts.fundsOut.balance = IERC20(trade.tokenOut).balanceOf(wallet);
            if (block.timestamp < s.commits[wallet].latest.expiresAt) reasons |= Reasons.COMMIT_OPEN;
        } else {
            facts.fundsIn = vault.fundsOf(trade.tokenIn);
            facts.fundsOut = vault.fundsOf(trade.tokenOut);
            if (facts.fundsIn.balance < facts.fundsIn.book || facts.fundsOut.balance < facts.fundsOut.book) {
                reasons |= Reasons.DEFICIT;
            }
        }
        if (facts.fundsIn.balance < trade.amountIn) reasons |= Reasons.INSUFFICIENT_FUNDS;
    }

    function checkPosition(
        State storage s,
        Vault vault,
        Trade calldata trade,
        Facts memory facts,
        address wallet,
        uint256 usd
    ) private view returns (uint32) {
        Token memory stock = facts.pair.stock;
        if (wallet != address(0)) {
            facts.heldElsewhere = IERC20(trade.tokenOut).balanceOf(trade.fromWallet ? address(vault) : wallet);
            Commits storage commits = s.commits[wallet];
            facts.pendingUsd = pendingIn(commits.latest, stock.place);
            for (uint256 i; i < commits.cancelledBuys.length; ++i) {
                facts.pendingUsd += pendingIn(commits.cancelledBuys[i], stock.place);
            }
        }
        if (facts.quote.price == 0) return 0;
        uint256 held = Math.saturatingAdd(facts.fundsOut.balance, facts.heldElsewhere);
        uint256 position = Dollars.valueUp(held, stock.decimals, facts.quote.price) + facts.pendingUsd + usd;
        return position > stock.positionCap ? Reasons.POSITION_LIMIT : 0;
    }

    function pendingIn(Commit storage commit, uint8 stockPlace) private view returns (uint56) {
        return commit.stockPlace == stockPlace && block.timestamp < commit.expiresAt ? commit.buyUsd : 0;
    }

    function openCommit(
        Commits storage commits,
        Trade calldata trade,
        Market.Pair memory pair,
        uint56 usd
    ) private returns (uint32 number) {
        number = commits.latest.number + 1;
        uint32 expiresAt = uint32(Math.min(trade.header.deadline, block.timestamp + Bounds.COMMIT_LIFE));
        commits.latest = Commit(number, expiresAt, pair.stock.place, pair.buying ? usd : 0);
    }

    function dollarsIn(Facts memory facts, uint256 amount) private pure returns (uint256) {
        return Dollars.valueUp(amount, facts.pair.decimalsIn, facts.pair.buying ? Dollars.PAR : facts.quote.price);
    }

    function isAmount(uint256 amount) private pure returns (bool) {
        return amount != 0 && amount < Bounds.AMOUNT;
    }

    function pack(
        bytes memory basis,
        Trade calldata trade,
        Facts memory facts
    ) private pure returns (bytes memory body) {
        body = abi.encodePacked(
            basis,
            trade.fromWallet,
            trade.tokenIn,
            trade.tokenOut,
            trade.amountIn,
            trade.quotedOut,
            trade.minOut
        );
        Token memory stock = facts.pair.stock;
        body = abi.encodePacked(
            body,
            trade.router,
            trade.gasFloor,
            stock.slippageBps,
            stock.driftBps,
            stock.positionCap
        );
        Oracle.Quote memory quote = facts.quote;
        body = abi.encodePacked(
            body,
            quote.price,
            quote.lastClose,
            quote.observedAt,
            quote.sessionEndsAt,
            quote.multiplier,
            quote.halted
        );
        (Funds memory given, Funds memory taken) = (facts.fundsIn, facts.fundsOut);
        body = abi.encodePacked(
            body,
            given.balance,
            given.book,
            given.withdrawn,
            taken.balance,
            taken.book,
            taken.withdrawn
        );
        body = abi.encodePacked(
            body,
            facts.liveMultiplier,
            facts.heldElsewhere,
            facts.pendingUsd,
            facts.commit,
            uint128(facts.spent),
            facts.received,
            trade.routerCall
        );
    }
}

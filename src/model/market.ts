import type { Address } from "viem";
import { sum } from "../core/amounts.ts";
import type { Grounds, TradeDecided } from "../core/entry.ts";
import type { Trade } from "../core/intent.ts";
import type { Reason } from "../core/reasons.ts";
import { isFurtherAbove, isFurtherBelow, ONE_DOLLAR, roundedUp, worth } from "./dollars.ts";
import { commitsOf, isStablecoin, mandateOf, outstanding, type ModelState, tokenOf } from "./state.ts";

/** For each rule that applies, whether it failed. */
export type Failures = Partial<Record<Reason, boolean>>;

/** What the reserve and the share are checked against: see holdings.ts. Each counts as zero if it is left out. */
export interface Sums {
  grounds?: Partial<Pick<Grounds, "stablecoinsUsd" | "portfolioUsd">>;
}

/** What a trade is decided on that the Covenant does not itself remember. */
export type TradeFacts = Pick<TradeDecided, "quote" | "liveMultiplier" | "fundsIn" | "fundsOut" | "heldElsewhere"> &
  Sums;

export const isBuy = (state: ModelState, trade: Trade): boolean => isStablecoin(state, trade.tokenIn);

/** Whether the trade goes to the last 24 hours alone. A sale that must be asked for is free once it is allowed. */
export const isFreeSale = (state: ModelState, trade: Trade): boolean =>
  !isBuy(state, trade) && (state.conditions.sales === "free" || state.conditions.sales === "ask");

export const stockOf = (state: ModelState, trade: Trade): Address =>
  isBuy(state, trade) ? trade.tokenOut : trade.tokenIn;

export function boundsOf(state: ModelState, trade: Trade): TradeDecided["bounds"] {
  const listing = mandateOf(state).tokens.find(({ token }) => token === stockOf(state, trade));
  const { slippageBps = 0, driftBps = 0, positionCap = 0n } = listing ?? {};
  return { slippageBps, driftBps, positionCap };
}

/** The dollars of the enrolled wallet's outstanding buys of the stock that this trade buys. */
export const pendingUsdOf = (state: ModelState, trade: Trade, now: number): bigint =>
  sum(
    outstanding(commitsOf(state, state.roles.wallet), now)
      .filter((commit) => commit.isBuy && commit.tokenOut === trade.tokenOut)
      .map(({ usd }) => usd),
  );

/** The exact worth of the trade's three amounts, with the stock at `price`. */
export function worthOfTrade(state: ModelState, trade: Trade, price: bigint) {
  const of = (amount: bigint, token: Address): bigint =>
    worth(amount, tokenOf(state, token).decimals, isStablecoin(state, token) ? ONE_DOLLAR : price);
  return {
    input: of(trade.amountIn, trade.tokenIn),
    quoted: of(trade.quotedOut, trade.tokenOut),
    minimum: of(trade.minOut, trade.tokenOut),
  };
}

/** The dollars in a stock once this buy of it is done. */
export function positionAfter(state: ModelState, trade: Trade, facts: TradeFacts, now: number): bigint {
  const { price } = facts.quote;
  const held = worth(facts.fundsOut.balance + facts.heldElsewhere, tokenOf(state, trade.tokenOut).decimals, price);
  return roundedUp(held) + pendingUsdOf(state, trade, now) + roundedUp(worthOfTrade(state, trade, price).input);
}

export function marketFailures(state: ModelState, trade: Trade, facts: TradeFacts, now: number): Failures {
  const { quote } = facts;
  const { slippageBps, driftBps, positionCap } = boundsOf(state, trade);
  const latest = commitsOf(state, state.roles.wallet).at(-1);
  const isOpen = latest !== undefined && !latest.settled && !latest.cancelled && now < latest.expiresAt;
  const CommitOpen = trade.fromWallet && isOpen;
  const isBelowOwnQuote = isFurtherBelow(trade.minOut, trade.quotedOut, slippageBps);
  if (quote.price === 0n) return { OracleStale: true, SlippageTooLoose: isBelowOwnQuote, CommitOpen };

  const stock = tokenOf(state, stockOf(state, trade));
  const live = worthOfTrade(state, trade, quote.price);
  const atClose = worthOfTrade(state, trade, quote.lastClose);
  const drifts = isBuy(state, trade)
    ? isFurtherAbove(atClose.input, atClose.minimum, driftBps)
    : isFurtherBelow(atClose.minimum, atClose.input, driftBps);
  return {
    OracleStale: now >= quote.observedAt + mandateOf(state).oracleMaxAge,
    OracleHalted: quote.halted,
    MultiplierChanged: stock.kind === "scaledStock" && facts.liveMultiplier !== quote.multiplier,
    SlippageTooLoose:
      isBelowOwnQuote ||
      isFurtherBelow(live.minimum, live.input, slippageBps) ||
      isFurtherAbove(live.quoted, live.input, slippageBps),
    ClosedMarketDrift: now >= quote.sessionEndsAt && drifts,
    PositionLimit: isBuy(state, trade) && positionAfter(state, trade, facts, now) > positionCap,
    CommitOpen,
  };
}

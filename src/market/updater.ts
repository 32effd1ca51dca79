import type { Address, Hex } from "viem";
import { Oracle } from "../chain/generated/Oracle.ts";
import { messageOf } from "../core/errors.ts";
import type { Quote } from "../core/terms.ts";
import { printable } from "../core/text.ts";
import { isoTime } from "../core/time.ts";
import { sessionAt } from "../core/market-hours.ts";
import {
  formatMultiplier,
  formatPrice,
  implausible,
  isNear,
  type Node,
  type PriceSource,
  type Stock,
} from "./prices.ts";

/** An Oracle, as anyone can read it. */
export interface OracleView {
  node: Node;
  oracle: Address;
  /** The mandate's limit on a price's age, in seconds. */
  maxAge: number;
  /** The chain's time. */
  now(): Promise<number>;
}

export interface Updater extends OracleView {
  stocks: readonly Stock[];
  source: PriceSource;
  /** Sends `Oracle.post` as its updater, and waits until it is mined. */
  post(posts: { token: Address; quote: Quote }[]): Promise<Hex>;
}

/** A quote in JSON. Prices are dollars for one whole token. */
export interface ShownQuote {
  price: string;
  lastClose: string;
  multiplier: string;
  halted: boolean;
  observedAt: string;
  sessionEndsAt: string;
}

export interface Round {
  at: string;
  source: string;
  marketOpen: boolean;
  posted: (ShownQuote & { symbol: string; token: Address })[];
  /** What the oracle goes on holding, since the new reading is close to it. */
  unchanged: Round["posted"];
  /** Nothing was posted for these, so their quotes go stale and their trades stop. */
  failed: { symbol: string; token: Address; reason: string }[];
  tx: Hex | null;
}

export const postedQuote = ({ node, oracle }: OracleView, token: Address): Promise<Quote> =>
  node.readContract({ address: oracle, abi: Oracle.abi, functionName: "quoteOf", args: [token] });

export const showQuote = (quote: Quote): ShownQuote => ({
  price: formatPrice(quote.price),
  lastClose: formatPrice(quote.lastClose),
  multiplier: formatMultiplier(quote.multiplier),
  halted: quote.halted,
  observedAt: isoTime(quote.observedAt),
  sessionEndsAt: isoTime(quote.sessionEndsAt),
});

/** Small beside any slippage bound that a pool's fee leaves workable. */
const MOVE_BPS = 10n;

const isNews = (next: Quote, posted: Quote, heartbeat: number): boolean =>
  next.observedAt - posted.observedAt >= heartbeat ||
  !isNear(next.price, posted.price, MOVE_BPS) ||
  (["lastClose", "sessionEndsAt", "multiplier", "halted"] as const).some((field) => next[field] !== posted[field]);

/** One quote that the contract would reject would take the whole batch with it. */
function checkPostable({ price, lastClose, multiplier, observedAt }: Quote, posted: Quote): void {
  if ([price, lastClose].some((value) => value <= 0n || value >= 2n ** 96n) || multiplier >= 2n ** 128n) {
    throw implausible("Its price, last close or multiplier is out of range.");
  }
  if (observedAt < posted.observedAt)
    throw implausible(`The oracle holds a newer price, from ${isoTime(posted.observedAt)}.`);
}

/**
 * Reads every stock and posts those that could be read, in one transaction. With a `heartbeat` in seconds, a quote that
 * has not changed is posted only that often.
 */
export async function updateOracle(updater: Updater, heartbeat = 0): Promise<Round> {
  const now = await updater.now();
  const session = sessionAt(now);
  const read = updater.source.round(updater.stocks, now);
  const round: Round = {
    at: isoTime(now),
    source: updater.source.name,
    marketOpen: session.open,
    posted: [],
    unchanged: [],
    failed: [],
    tx: null,
  };
  const posts = [];
  // One stock at a time keeps within the price APIs' rate limits.
  for (const stock of updater.stocks) {
    const { symbol, address: token } = stock;
    try {
      const posted = await postedQuote(updater, token);
      const quote = { ...(await read(stock, posted)), sessionEndsAt: session.endsAt };
      checkPostable(quote, posted);
      if (isNews(quote, posted, heartbeat)) {
        posts.push({ token, quote });
        round.posted.push({ symbol, token, ...showQuote(quote) });
      } else round.unchanged.push({ symbol, token, ...showQuote(posted) });
    } catch (error) {
      round.failed.push({ symbol, token, reason: printable(messageOf(error)) });
    }
  }
  return { ...round, tx: posts.length > 0 ? await updater.post(posts) : null };
}

import { BPS } from "../core/amounts.ts";
import type { Entry } from "../core/entry.ts";
import { type Outcome, outcomeOf } from "../core/reasons.ts";
import type { Address } from "viem";

export interface Premium {
  /** The entry's. */
  number: number;
  time: number;
  stock: Address;
  /** The oracle's price over the last close, rounded towards zero. Negative for a discount. */
  bps: number;
  /** The mandate's closed-market drift bound at the time. */
  boundBps: number;
  outcome: Outcome;
}

/** The premium on each trade that was decided while its market was closed. */
export function offHoursPremiums(entries: readonly Entry[]): Premium[] {
  const stablecoins = new Set<Address>();
  return entries.flatMap((entry) => {
    if (entry.kind === "TokenClassified") stablecoins[entry.tokenKind === "stablecoin" ? "add" : "delete"](entry.token);
    if (entry.kind !== "Trade") return [];
    const { number, time, intent, quote, bounds, reasons } = entry;
    if (quote.lastClose === 0n || time < quote.sessionEndsAt) return [];
    const stock = stablecoins.has(intent.tokenIn) ? intent.tokenOut : intent.tokenIn;
    const bps = Number(((quote.price - quote.lastClose) * BPS) / quote.lastClose);
    return { number, time, stock, bps, boundBps: bounds.driftBps, outcome: outcomeOf(reasons) };
  });
}

import { amountFor, divideUp, formatUsd, parseUsd, sum } from "../core/amounts.ts";
import { sortedAndMerged } from "../core/intent.ts";
import type { DeskIntent, DeskRequest, Line, Need, GuardVerdict } from "./api.ts";
import type { Offer } from "./offers/snapshot.ts";

/** What a need costs from an offer, in whole packs. Null where the verdict is BLOCK, or it is not for sale like this. */
export function priceLine({ quantity, periods }: Omit<Need, "item">, offer: Offer, verdict: GuardVerdict): Line | null {
  const { vendor, payee } = verdict;
  if (verdict.verdict === "BLOCK" || !vendor || !payee || !offer.price) return null;
  const { kind, bid = { quantity, periods } } = offer.source ?? {};
  if (kind === "x402" || bid.quantity !== quantity || bid.periods !== periods) return null;
  const usd = divideUp(BigInt(quantity), BigInt(offer.quantity)) * parseUsd(offer.price) * BigInt(periods);
  return { item: offer.item, quantity, periods, offer: offer.id, vendor, payee, usd: formatUsd(usd) };
}

export const totalOf = (lines: readonly { usd: string }[]): bigint => sum(lines.map(({ usd }) => parseUsd(usd)));

/** One payout a payee, in the order that the contract requires. A stablecoin counts at $1. */
export const payoutsOf = (lines: readonly Pick<Line, "payee" | "usd">[], decimals: number): DeskIntent["payouts"] =>
  sortedAndMerged(lines.map(({ payee, usd }) => ({ payee, amount: parseUsd(usd) }))).map(({ payee, amount }) => ({
    payee,
    amount: String(amountFor(amount, decimals)),
  }));

/** The lines whose payee received the money. */
export const paidLines = ({ lines, decision }: Pick<DeskRequest, "lines" | "decision">): Line[] =>
  lines.filter((line) => decision?.payouts?.some(({ payee, paid }) => paid && payee === line.payee));

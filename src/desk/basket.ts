import type { Address } from "viem";
import { compareAddresses } from "../core/address.ts";
import { divideUp, formatUsd, parseUsd, sum, USD_DECIMALS } from "../core/amounts.ts";
import type { DeskIntent, Line, Need, Verdict } from "./api.ts";
import type { Offer } from "./offers/snapshot.ts";

/** What a need costs from an offer, in whole packs. Null where the verdict is BLOCK. */
export function priceLine({ quantity, periods }: Omit<Need, "item">, offer: Offer, verdict: Verdict): Line | null {
  const { vendor, payee } = verdict;
  if (verdict.verdict === "BLOCK" || !vendor || !payee || !offer.price) return null;
  const usd = divideUp(BigInt(quantity), BigInt(offer.quantity)) * parseUsd(offer.price) * BigInt(periods);
  return { item: offer.item, quantity, periods, offer: offer.id, vendor, payee, usd: formatUsd(usd) };
}

export const totalOf = (lines: readonly { usd: string }[]): bigint => sum(lines.map(({ usd }) => parseUsd(usd)));

/** One payout a payee, in the order that the contract requires. A stablecoin counts at $1. */
export function payoutsOf(lines: readonly Pick<Line, "payee" | "usd">[], decimals: number): DeskIntent["payouts"] {
  const owed = new Map<Address, bigint>();
  for (const { payee, usd } of lines) owed.set(payee, (owed.get(payee) ?? 0n) + parseUsd(usd));
  return [...owed]
    .sort(([a], [b]) => compareAddresses(a, b))
    .map(([payee, usd]) => ({
      payee,
      amount: String(divideUp(usd * 10n ** BigInt(decimals), 10n ** BigInt(USD_DECIMALS))),
    }));
}

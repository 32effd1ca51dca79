// An agent's track record, and the tier that it earns.
import { type Address, type Hex, zeroHash } from "viem";
import { sum } from "../core/amounts.ts";
import { type Decided, type Entry, isDecided } from "../core/entry.ts";
import { type Outcome, outcomeOf } from "../core/reasons.ts";
import { DAY } from "../core/time.ts";
import type { Verdict } from "../audit/report/report.ts";
import { freeSalesIn, spentOn } from "./unguarded.ts";

/** Highest first. `percent` is the least share of its intents that were not denied. */
export const TIERS = [
  { name: "Gold", actions: 250, days: 30, percent: 95 },
  { name: "Silver", actions: 50, days: 7, percent: 80 },
  { name: "Bronze", actions: 5, days: 1, percent: 50 },
] as const;

export interface TrackRecord extends Record<Outcome, number> {
  /** `Flagged` and `Unverified` are the audit's verdicts on the whole Covenant, and outrank any count. */
  tier: (typeof TIERS)[number]["name"] | "New" | "Unverified" | "Flagged";
  /** Intents that moved money, a commit by a settled swap, and the UTC days on which one did. */
  actions: number;
  days: number;
  /** Micro-dollars. A free sale is an action, and is not spending. */
  spent: bigint;
}

function tierOf({ actions, days, allowed, held, denied }: Omit<TrackRecord, "tier">, verdicts: readonly Verdict[]) {
  if (verdicts.includes("VIOLATION")) return "Flagged";
  if (verdicts.includes("INCOMPLETE")) return "Unverified";
  const [kept, all] = [allowed + held, allowed + held + denied];
  const earned = TIERS.find((tier) => actions >= tier.actions && days >= tier.days && 100 * kept >= tier.percent * all);
  return earned?.name ?? "New";
}

/**
 * A key answers for its grants while it holds them, and for all that it delegated. Each intent counts once, by how it ended.
 *
 * @param verdicts Those of `verify` and `judge`.
 */
export function trackRecordOf(
  entries: readonly Entry[],
  key: Address,
  verdicts: readonly [Verdict, Verdict],
): TrackRecord {
  const [grants, parents, freeSales] = [new Set<number>(), new Map<number, number>(), freeSalesIn(entries)];
  const handOver = (id: number, holder: Address) =>
    grants[holder === key || grants.has(parents.get(id) ?? 0) ? "add" : "delete"](id);
  const intents = new Map<Hex, Entry & Decided>();
  const [commits, swapped] = [new Map<number, Entry>(), new Set<Entry | undefined>()];
  for (const entry of entries) {
    if (entry.kind === "Trade" && entry.commit > 0) commits.set(entry.commit, entry);
    if (entry.kind === "Settled")
      swapped[entry.settlement.swapTx === zeroHash ? "delete" : "add"](commits.get(entry.settlement.commit));
    if (entry.kind === "GrantIssued") {
      parents.set(entry.id, entry.parent);
      handOver(entry.id, entry.terms.key);
    }
    if (entry.kind === "GrantRotated") handOver(entry.id, entry.key);
    if (!isDecided(entry) || !grants.has(entry.intent.header.grant)) continue;
    const earlier = intents.get(entry.subject);
    if (!earlier || outcomeOf(earlier.reasons) === "held") intents.set(entry.subject, entry);
  }
  const decided = [...intents.values()];
  const count = (outcome: Outcome) => decided.filter(({ reasons }) => outcomeOf(reasons) === outcome).length;
  const carriedOut = decided.filter((entry) =>
    entry.kind === "Trade" && entry.commit > 0 ? swapped.has(entry) : spentOn(entry) > 0n,
  );
  const figures = {
    allowed: count("allowed"),
    held: count("held"),
    denied: count("denied"),
    actions: carriedOut.length,
    days: new Set(carriedOut.map(({ time }) => Math.floor(time / DAY))).size,
    spent: sum(carriedOut.filter((entry) => !freeSales.has(entry)).map(spentOn)),
  };
  return { tier: tierOf(figures, verdicts), ...figures };
}

import { parseUsd, sum } from "../core/amounts.ts";
import { RefusedError } from "../core/errors.ts";
import type { Line, Need, GuardVerdict } from "./api.ts";
import { priceLine } from "./basket.ts";
import type { Offer } from "./offers/snapshot.ts";

type Choice = { payee: string; cost: bigint };

/** The search is exact, and so exponential at worst. Past this much work it refuses, and never guesses. */
const MOST_STEPS = 20_000_000;

const ascending = (a: bigint, b: bigint): number => Number(a - b);

/** Each payee's cheapest choice, cheapest first. Among equals the earlier one wins. */
function bestByPayee<Option extends Choice>(options: readonly Option[]): Option[] {
  const best = new Map<string, Option>();
  for (const option of options.toSorted((a, b) => ascending(a.cost, b.cost))) {
    if (!best.has(option.payee)) best.set(option.payee, option);
  }
  return [...best.values()];
}

/**
 * One choice from each row, at the lowest total that uses at most `mostPayees` payees, or null where there is none.
 * Branch and bound: take each row's cheapest, and while that uses too many payees, try keeping and dropping one.
 */
export function cheapest<Option extends Choice>(
  options: readonly (readonly Option[])[],
  mostPayees: number,
): Option[] | null {
  const rows = options.map(bestByPayee);
  const [kept, dropped] = [new Set<string>(), new Set<string>()];
  const beyondAll = sum(rows.map((row) => row.at(-1)?.cost ?? 0n)) + 1n;
  let best: Option[] | null = null;
  let bestCost = beyondAll;
  let steps = 0;

  const isOpen = ({ payee }: Choice): boolean => {
    steps++;
    return kept.size < mostPayees ? !dropped.has(payee) : kept.has(payee);
  };

  function search(): void {
    if (steps > MOST_STEPS) {
      throw new RefusedError("TOO_MANY_BASKETS", "There are too many ways to share this list among vendors. Split it.");
    }
    const picks: Option[] = [];
    // The least that dropping a payee would add: its rows move to their second best.
    const regrets = new Map<string, bigint>();
    for (const row of rows) {
      const pick = row.find(isOpen);
      if (!pick) return;
      picks.push(pick);
      if (kept.has(pick.payee)) continue;
      const second = row.find((option) => option !== pick && isOpen(option));
      regrets.set(pick.payee, (regrets.get(pick.payee) ?? 0n) + (second ? second.cost - pick.cost : beyondAll));
    }

    const cost = sum(picks.map((pick) => pick.cost));
    const excess = Math.max(kept.size + regrets.size - mostPayees, 0);
    const ranked = [...regrets].sort(([, a], [, b]) => ascending(a, b));
    if (cost + sum(ranked.slice(0, excess).map(([, regret]) => regret)) >= bestCost) return;
    const [payee] = ranked.at(-1) ?? [];
    if (excess === 0 || payee === undefined) {
      [best, bestCost] = [picks, cost];
      return;
    }
    for (const branch of [kept, dropped]) {
      branch.add(payee);
      search();
      branch.delete(payee);
    }
  }

  search();
  return best;
}

type Market = {
  offers: readonly Offer[];
  verdicts: readonly GuardVerdict[];
  avoid: readonly string[];
  declined: readonly string[];
};

/**
 * The lowest-cost basket that the verdicts and the payee limit permit. It reads numbers and verdicts, never a seller's
 * text. `lines` is null where no basket stays within the limit. A line that `fits` refuses is picked only for want of
 * any other, so that the rules can say what is wrong with it.
 */
export function pickBasket(
  needs: readonly Need[],
  { offers, verdicts, avoid, declined }: Market,
  mostPayees: number,
  fits: (line: Line) => boolean = () => true,
): { lines: Line[] | null; unfilled: string[] } {
  const offerById = new Map(offers.map((offer) => [offer.id, offer]));
  const avoided = new Set(verdicts.filter(({ vendor }) => avoid.includes(vendor ?? "")).map(({ payee }) => payee));
  const permitted = verdicts
    .filter(({ offer, payee }) => !declined.includes(offer) && !avoided.has(payee))
    .sort((a, b) => Number(a.verdict === "REVIEW") - Number(b.verdict === "REVIEW"));

  const rows = needs.map((need) =>
    permitted.flatMap((verdict) => {
      const offer = verdict.item === need.item ? offerById.get(verdict.offer) : undefined;
      const line = offer && priceLine(need, offer, verdict);
      return line ? [{ payee: line.payee, cost: parseUsd(line.usd), line }] : [];
    }),
  );
  const picks = cheapest(
    rows
      .filter((row) => row.length > 0)
      .map((row) => (row.some(({ line }) => fits(line)) ? row.filter(({ line }) => fits(line)) : row)),
    mostPayees,
  );
  return {
    lines: picks && picks.map(({ line }) => line),
    unfilled: needs.filter((_, index) => rows[index]?.length === 0).map(({ item }) => item),
  };
}

// How wide the mandate's own limits must be for every stated amount to be spendable.
import { divideUp, max, min, parseUsd, sum } from "../core/amounts.ts";
import { periodAround, zoneOf } from "../core/calendar.ts";
import type { Period } from "../core/terms.ts";
import { DAY, secondsOf } from "../core/time.ts";
import type { StatedRules } from "./english/said.ts";
import { type Agent, sliceKey } from "./file.ts";

/** The most that a slice can spend in one action, in any 24 hours and until the expiry. */
export interface Need {
  once: bigint;
  daily: bigint;
  life: bigint;
}

const DAYS_IN = { week: 7, month: 365.25 / 12, quarter: 365.25 / 4, year: 365.25 };

/** How often a budget can be spent. "For N months" is N times, although it may touch one month more. */
function timesOf(period: Period, { zone = "UTC", forLength }: StatedRules, now: number, expiry: number): bigint {
  if (period === "life") return 1n;
  // A year is 52 weeks, and not 53.
  if (forLength && period !== "day")
    return BigInt(Math.max(Math.ceil((expiry - now) / DAY / DAYS_IN[period] - 0.15), 1));
  const clock = zoneOf(zone, now, expiry);
  let times = 0n;
  for (let time = now; time < expiry; time = periodAround(clock, period, time).endsAt) times++;
  return max(times, 1n);
}

const combine = (needs: readonly Need[], join: (values: bigint[]) => bigint, joinOnce = join): Need | undefined =>
  needs[0] && {
    once: joinOnce(needs.map(({ once }) => once)),
    daily: join(needs.map(({ daily }) => daily)),
    life: join(needs.map(({ life }) => life)),
  };

const least = ([first = 0n, ...rest]: bigint[]) => min(first, ...rest);
const most = (values: bigint[]) => max(0n, ...values);
const present = (needs: (Need | undefined)[]) => needs.filter((need) => need !== undefined);

/**
 * What the stated budgets need, and whether they bound all spending. `cautious` stands in for whatever has no budget. Nothing
 * if the text has no budget at all.
 */
export function needOf(
  rules: StatedRules,
  now: number,
  expiry: number,
  cautious: Need,
): (Need & { bounded: boolean; stocks?: bigint }) | undefined {
  const counted = new Map<string, bigint>();
  const ofBudget = ({ period, usd }: { period: Period; usd: string }, until = expiry): Need => {
    const [amount, key] = [parseUsd(usd), `${period} ${until}`];
    if (!counted.has(key)) counted.set(key, timesOf(period, rules, now, until));
    const life = amount * counted.get(key)!;
    // Two periods can be spent back to back.
    return { once: amount, daily: min(2n * amount, life), life };
  };
  const ofSlice = (key: string) =>
    combine(
      rules.budgets.filter((budget) => sliceKey(budget) === key).map((budget) => ofBudget(budget)),
      least,
    );
  const ofAgent = ({ budgets = [], totalUsd, expires }: Agent) => {
    const until = Math.min(expires ? secondsOf(expires) : expiry, expiry);
    return combine(
      [...budgets, ...(totalUsd ? [{ period: "life" as const, usd: totalUsd }] : [])].map((budget) =>
        ofBudget(budget, until),
      ),
      least,
    );
  };
  const slices = [
    ...rules.payees.map(({ address }) => `payee ${address}`),
    ...rules.tickers.map((ticker) => `stock ${ticker}`),
    ...(rules.unlisted ? ["unlisted "] : []),
  ];

  const everything = ofSlice("everything ");
  if (everything) return { ...everything, bounded: true };
  const [parts, agents] = [slices.map(ofSlice), rules.agents.map(ofAgent)];
  const bounded = parts.length > 0 && !parts.includes(undefined);
  const sums = [parts, agents].map((some) => {
    const stated = present(some);
    return stated.length > 0
      ? combine(stated.length < some.length ? [...stated, cautious] : stated, sum, most)
      : undefined;
  });
  const need = combine(present(sums), most);
  const stocks = rules.tickers.map((ticker) => ofSlice(`stock ${ticker}`));
  return (
    need && {
      ...need,
      bounded,
      stocks: stocks.includes(undefined) ? undefined : sum(present(stocks).map(({ life }) => life)),
    }
  );
}

export const daysUntil = (expiry: number, now: number): bigint => max(divideUp(BigInt(expiry - now), BigInt(DAY)), 1n);

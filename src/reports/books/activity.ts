// All that agents asked for and all that moved, a line for each payee, to be filtered and summed.
import type { Address, Hex } from "viem";
import type { Ledger } from "../../audit/ledger.ts";
import { byPosition, type Recorded } from "../../audit/read/recorded.ts";
import { sum, usdOf } from "../../core/amounts.ts";
import { localTime, periodAround } from "../../core/calendar.ts";
import { type Decided, executionOf, isDecided } from "../../core/entry.ts";
import { type Cause, isPriced, outcomeOf, type Reason } from "../../core/reasons.ts";
import type { Period } from "../../core/terms.ts";
import { isoTime } from "../../core/time.ts";
import { type Unlisted, unlistedIn } from "../unlisted.ts";
import { type MovementKind, movementsOf, stablecoinsIn } from "./movements.ts";
import { type LocalNames, Parties, type Party } from "./parties.ts";
import { periodOf } from "./period.ts";
import { signOf, sizeOf, SPENDING, type Total, totalsByName, unitsOf } from "./statement.ts";

/** `not paid` was allowed, and the token or the router refused it. `held` has had no answer on the record. */
export const OUTCOMES = ["completed", "held", "denied", "rejected", "not paid", "refunded", "unexplained"] as const;

export interface ActivityLine {
  /** Its place among all the lines, from zero for the oldest. */
  index: number;
  time: number;
  kind: MovementKind;
  outcome: (typeof OUTCOMES)[number];
  grant?: number;
  agent?: Party;
  /** The payee, or the other side of a deposit or a withdrawal. */
  party?: Party;
  /** For a trade, the stock. */
  token: string;
  /** Of that token. Absent for a trade that was not made. */
  amount?: string;
  /** Micro-dollars that moved, or were asked for. Absent where there is no price. */
  usd?: bigint;
  /** What it adds to the agents' spending, as a statement counts it. */
  spent: bigint;
  ref?: string;
  memo?: string;
  tx?: Hex;
  intent?: Hex;
  why?: { reasons: Reason[]; causes: Cause[]; unlisted: Unlisted[] };
}

type Unnamed = Omit<ActivityLine, "index" | "agent" | "party"> & { position: bigint; party?: Address };

/** The decisions on which nothing moved, each intent by its latest. A payment that failed is a movement already. */
function refusalsIn({ entries }: Ledger): (Recorded & Decided)[] {
  const latest = new Map<Hex, Recorded & Decided>();
  for (const entry of entries) {
    const earlier = latest.get(entry.subject);
    if (isDecided(entry) && (!earlier || outcomeOf(earlier.reasons) === "held")) latest.set(entry.subject, entry);
  }
  return [...latest.values()].filter(
    (entry) => entry.reasons.length > 0 || (entry.kind === "Trade" && executionOf(entry) === "failed"),
  );
}

/**
 * Newest first.
 *
 * @example
 * const denials = filterActivity(activityOf(await readLedger(deployment), deployment), { outcome: "denied" });
 */
export function activityOf(ledger: Ledger, names: LocalNames = {}): ActivityLine[] {
  const { entries, tokens } = ledger;
  const [{ symbol, units }, stablecoins, unlisted] = [
    unitsOf(ledger, names),
    stablecoinsIn(entries),
    unlistedIn(entries),
  ];
  const rejected = new Set(entries.flatMap((entry) => (entry.kind === "Rejected" ? entry.intent : [])));
  const worth = (token: Address, amount: bigint) =>
    stablecoins.has(token) ? usdOf(amount, tokens[token]?.decimals ?? 0) : undefined;

  const moved = movementsOf(ledger).map((movement): Unnamed => {
    const { position, time, kind, status, grant, party, token, asked, usd, ref, memo, tx, intent } = movement;
    const spent = SPENDING.includes(kind) ? signOf(movement) * (usd ?? 0n) : 0n;
    const size = { amount: units(token, asked ?? sizeOf(movement)), usd: asked ? worth(token, asked) : usd, spent };
    return {
      position,
      time,
      kind,
      outcome: status,
      grant,
      party,
      token: symbol(token),
      ...size,
      ref,
      memo,
      tx,
      intent,
    };
  });

  const refused = refusalsIn(ledger).flatMap((entry): Unnamed[] => {
    const { position, time, tx, subject: intent, reasons } = entry;
    const decided = outcomeOf(reasons);
    const outcome = decided === "allowed" ? "not paid" : rejected.has(intent) ? "rejected" : decided;
    const why = { reasons, causes: entry.grounds?.causes ?? [], unlisted: unlisted.get(entry.number) ?? [] };
    const common = { position, time, tx, intent, outcome, why, grant: entry.intent.header.grant, spent: 0n } as const;
    if (entry.kind === "Trade") {
      const { tokenIn, tokenOut, amountIn } = entry.intent;
      const [kind, stock] = stablecoins.has(tokenIn) ? (["buy", tokenOut] as const) : (["sale", tokenIn] as const);
      return [{ ...common, kind, token: symbol(stock), usd: isPriced(reasons) ? entry.usd : worth(tokenIn, amountIn) }];
    }
    const { token, payouts, ref, memo, tab } = entry.intent;
    return payouts.map(({ payee, amount }) => ({
      ...common,
      kind: tab === undefined ? "payment" : "tab",
      party: payee,
      token: symbol(token),
      amount: units(token, amount),
      usd: worth(token, amount),
      ref,
      memo,
    }));
  });

  const parties = new Parties(entries, names);
  return [...moved, ...refused]
    .sort(byPosition)
    .map(({ position, party, ...line }, index) => ({
      ...line,
      index,
      ...parties.of({ position, party, grant: line.grant }),
    }))
    .reverse();
}

export interface ActivityFilter {
  /** A name or an address. */
  agent?: string;
  payee?: string;
  /** Unix seconds. `start` is included, and `end` is not. */
  start?: number;
  end?: number;
  outcome?: string;
  /** Part of a reference, a memo, a hash, an address, a name or a token, in any case. */
  search?: string;
}

export function filterActivity(lines: readonly ActivityLine[], filter: ActivityFilter): ActivityLine[] {
  const { start = 0, end = Infinity, outcome } = filter;
  const [agent, payee, search] = [filter.agent, filter.payee, filter.search].map((text) => text?.trim().toLowerCase());
  const is = (wanted?: string, party?: Party) =>
    !wanted || party?.name.toLowerCase() === wanted || party?.address.toLowerCase() === wanted;
  const mentions = ({ ref, memo, tx, intent, token, party, agent: by }: ActivityLine, text: string) =>
    [ref, memo, tx, intent, token, party?.name, party?.address, by?.name].some((field) =>
      field?.toLowerCase().includes(text),
    );
  return lines.filter(
    (line) =>
      start <= line.time &&
      line.time < end &&
      (!outcome || line.outcome === outcome) &&
      is(agent, line.agent) &&
      is(payee, line.kind === "deposit" ? undefined : line.party) &&
      (!search || mentions(line, search)),
  );
}

/** In micro-dollars, but for the lists, which are a statement's. */
export function totalsOf(
  lines: readonly ActivityLine[],
): Record<"spent" | "held" | "refused", bigint> & Record<"byAgent" | "byPayee", Total[]> {
  const asked = (...outcomes: ActivityLine["outcome"][]) =>
    sum(lines.filter(({ outcome }) => outcomes.includes(outcome)).map(({ usd = 0n }) => usd));
  const spends = lines.filter(({ spent }) => spent !== 0n);
  return {
    spent: sum(spends.map(({ spent }) => spent)),
    held: asked("held"),
    refused: asked("denied", "rejected"),
    byAgent: totalsByName(spends.map(({ agent, spent }) => ({ name: agent?.name ?? null, usd: spent }))),
    byPayee: totalsByName(spends.map(({ party, token, spent }) => ({ name: party?.name ?? token, usd: spent }))),
  };
}

/**
 * What some lines spent in each of the last `count` periods up to `until`, oldest first. The periods are the mandate's, so
 * they begin when its budgets renew. `day` is the first of each, as "2026-12-01".
 */
export function spendingOf(
  ledger: Ledger,
  lines: readonly ActivityLine[],
  { period, count, until }: { period: Exclude<Period, "life">; count: number; until: number },
): { day: string; start: number; spent: bigint }[] {
  const { zone } = periodOf({ ...ledger, time: Math.max(ledger.time, until) }, {});
  const periods = [];
  for (let time = until; periods.length < count;) {
    const { startsAt: start, endsAt } = periodAround(zone, period, time);
    const spent = sum(lines.filter((line) => start <= line.time && line.time < endsAt).map((line) => line.spent));
    periods.push({ day: isoTime(localTime(zone, start)).slice(0, 10), start, spent });
    time = start - 1;
  }
  return periods.reverse();
}

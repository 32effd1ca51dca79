import { parseUsd, percent } from "../core/amounts.ts";
import { listOf, printable } from "../core/text.ts";
import { secondsOf } from "../core/time.ts";
import { type Mandate, symbolOf } from "./file.ts";
import { lengthWords, payeeWords, timeWords, usdWords } from "./readback.ts";

export interface Change {
  /** Its path in the mandate file, such as "limits.perDayUsd". */
  field: string;
  /** Anything that is not plainly tighter counts as looser. */
  effect: "looser" | "tighter";
  text: string;
}

/** A value in words, and its rank: the higher, the more it lets agents do. */
type Shown = [words: string, rank: bigint | number];

const usd = (value: string): Shown => [usdWords(value), parseUsd(value)];
const bps = (value: number): Shown => [percent(value), value];

/** Each gives nothing where the mandate does not hold that value. */
const VALUES = {
  "limits.perActionUsd": ["Per action", ({ limits }) => usd(limits.perActionUsd)],
  "limits.perDayUsd": ["Per day", ({ limits }) => usd(limits.perDayUsd)],
  "limits.actionsPerDay": ["Actions per day", ({ limits }) => [String(limits.actionsPerDay), limits.actionsPerDay]],
  "limits.totalUsd": ["In total", ({ limits }) => usd(limits.totalUsd)],
  "limits.approvalAboveUsd": [
    "Approval threshold",
    ({ limits }) => (limits.approvalAboveUsd === null ? ["none", Infinity] : usd(limits.approvalAboveUsd)),
  ],
  "limits.expires": ["Expiry", ({ limits }) => [timeWords(limits.expires), secondsOf(limits.expires)]],
  "trading.maxSlippageBps": ["Slippage", ({ trading }) => trading && bps(trading.maxSlippageBps)],
  "trading.maxClosedDriftBps": ["Closed-market drift", ({ trading }) => trading && bps(trading.maxClosedDriftBps)],
  "trading.maxPositionUsd": ["Position in one stock", ({ trading }) => trading && usd(trading.maxPositionUsd)],
  "payments.repeatWindowSeconds": [
    "Repeat window",
    ({ payments }) => payments && [lengthWords(payments.repeatWindowSeconds), -payments.repeatWindowSeconds],
  ],
  payeesPerPayment: ["Payees per payment", ({ payeesPerPayment: most }) => (most ? [String(most), most] : null)],
  oracleMaxAgeSeconds: ["Oracle age", ({ oracleMaxAgeSeconds: age }) => (age ? [lengthWords(age), age] : null)],
} satisfies Record<string, [label: string, read: (mandate: Mandate) => Shown | null]>;

export type ValueField = keyof typeof VALUES;

/** "Per day: $500". */
export const valueWords = (field: ValueField, mandate: Mandate): string =>
  `${VALUES[field][0]}: ${VALUES[field][1](mandate)?.[0]}`;

/** A list's members by identity, each with its words. */
type Members = Map<string, string>;

const named = (names: readonly string[]): Members =>
  new Map(names.map((name) => [name.toLowerCase(), printable(name)]));

const LISTS: Record<string, [label: string, read: (mandate: Mandate) => Members | undefined]> = {
  "trading.tickers": [
    "Stocks",
    ({ trading }) => named(trading?.tickers.map((ticker) => symbolOf(ticker, trading.provider)) ?? []),
  ],
  "payments.payees": [
    "Payees",
    ({ payments }) => new Map(payments?.payees.map((payee) => [payee.address.toLowerCase(), payeeWords(payee)])),
  ],
  stablecoins: ["Stablecoins", ({ stablecoins }) => stablecoins && named(stablecoins)],
  routers: ["Routers", ({ routers }) => routers && named(routers)],
};

const change = (field: string, looser: boolean, words: string): Change => {
  const effect = looser ? "looser" : "tighter";
  return { field, effect, text: `${words} (${effect})` };
};

function listChanges(before: Mandate | null, after: Mandate): Change[] {
  return Object.entries(LISTS).flatMap(([field, [label, read]]) => {
    const [old, next] = [(before && read(before)) ?? new Map<string, string>(), read(after)];
    if (!next) return [];
    const only = (these: Members, those: Members) => [...these].filter(([key]) => !those.has(key)).map(([, w]) => w);
    const [added, removed] = [only(next, old), only(old, next)];
    return [
      ...(added.length > 0 ? [change(field, true, `${label}: adds ${listOf(added)}`)] : []),
      ...(removed.length > 0 ? [change(field, false, `${label}: removes ${listOf(removed)}`)] : []),
    ];
  });
}

function valueChanges(before: Mandate | null, after: Mandate): Change[] {
  return Object.entries(VALUES).flatMap(([field, [label, read]]) => {
    const [old, next] = [before && read(before), read(after)];
    if (!next || old?.[1] === next[1]) return [];
    return change(field, !old || next[1] > old[1], `${label}: ${old ? `from ${old[0]} to` : "set to"} ${next[0]}`);
  });
}

function guardChanges(before: Mandate | null, after: Mandate): Change[] {
  const words = (guard: Mandate["guard"]) => (guard ? `${guard.address} under the rules ${guard.rulesHash}` : "none");
  const [old, next] = [words(before?.guard), words(after.guard)];
  if (after.guard === undefined || old === next) return [];
  return [change("guard", Boolean(before?.guard), `Guard: from ${old} to ${next}`)];
}

/** Every difference between two mandates, the loosenings first. `before` is null where none was ever set. */
export function describeChanges(before: Mandate | null, after: Mandate): Change[] {
  const changes = [listChanges, valueChanges, guardChanges].flatMap((compare) => compare(before, after));
  return changes.toSorted((a, b) => a.effect.localeCompare(b.effect));
}

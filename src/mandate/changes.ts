import { parseUsd, percent } from "../core/amounts.ts";
import { isWithinHours } from "../core/calendar.ts";
import { NO_CONDITIONS, PERIODS, type Sales, UNLISTED } from "../core/terms.ts";
import { listOf, printable } from "../core/text.ts";
import { DAY, MINUTE, secondsOf } from "../core/time.ts";
import { type Agent, budgetKey, type Mandate, OWNER_ALONE, sameApprovers, symbolOf, USUAL_RIGHTS } from "./file.ts";
import {
  accountWords,
  approverWords,
  grantWords,
  hoursWords,
  lengthWords,
  payeeWords,
  periodWords,
  sliceWords,
  timeWords,
  usdWords,
  zoneWords,
} from "./readback.ts";
import { conditionsOf } from "./terms.ts";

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

export const change = (field: string, looser: boolean, words: string): Change => {
  const effect = looser ? "looser" : "tighter";
  return { field, effect, text: `${words} (${effect})` };
};

export function memberChanges(field: string, label: string, old: Members, next: Members): Change[] {
  const only = (these: Members, those: Members) => [...these].filter(([key]) => !those.has(key)).map(([, w]) => w);
  const [added, removed] = [only(next, old), only(old, next)];
  return [
    ...(added.length > 0 ? [change(field, true, `${label}: adds ${listOf(added)}`)] : []),
    ...(removed.length > 0 ? [change(field, false, `${label}: removes ${listOf(removed)}`)] : []),
  ];
}

function listChanges(before: Mandate | null, after: Mandate): Change[] {
  return Object.entries(LISTS).flatMap(([field, [label, read]]) => {
    const next = read(after);
    return next ? memberChanges(field, label, (before && read(before)) ?? new Map(), next) : [];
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

/** Tighter only if every group that can now approve holds one that could before. */
function approverChanges(before: Mandate | null, { approvers: next }: Mandate): Change[] {
  const old = before?.approvers ?? OWNER_ALONE;
  if (!next || sameApprovers(old, next)) return [];
  const added = next.accounts.filter((account) => !old.accounts.includes(account));
  const words = `Approvers: from ${approverWords(old)} to ${approverWords(next)}`;
  return [change("approvers", next.quorum - added.length < old.quorum, words)];
}

const NONE: Shown = ["none", Infinity];
const cap = (value: string | undefined): Shown => (value === undefined ? NONE : usd(value));

/** A rule that is off unless it is stated, so that leaving it out is a change too. */
function ruleChange(field: string, label: string, old: Shown, next: Shown): Change[] {
  return old[0] === next[0] ? [] : [change(field, next[1] >= old[1], `${label}: from ${old[0]} to ${next[0]}`)];
}

const SALE_WORDS: Record<Sales, Shown> = {
  never: ["never", 0],
  ask: ["held for approval", 1],
  charged: ["counted as spending", 2],
  free: ["free of the total and the budgets", 3],
};

/** Each gives nothing where the mandate allows nothing that the rule could apply to. */
const CONDITIONS: Record<string, [label: string, read: (mandate: Mandate) => Shown | null | undefined]> = {
  "trading.sales": ["Sales", ({ trading }) => trading && SALE_WORDS[trading.sales ?? "charged"]],
  "trading.maxShareBps": [
    "Share of the portfolio in one stock",
    ({ trading }) => trading && (trading.maxShareBps ? bps(trading.maxShareBps) : NONE),
  ],
  "trading.marketHoursOnly": [
    "Trading while the market is closed",
    ({ trading }) => trading && (trading.marketHoursOnly ? ["denied", 0] : ["allowed", 1]),
  ],
  "payments.unlisted.rule": [
    "Unlisted payees",
    ({ payments }) => {
      const rule = payments?.unlisted?.rule ?? "denied";
      return [rule, UNLISTED.indexOf(rule)];
    },
  ],
  "payments.unlisted.perPaymentUsd": [
    "Cap on a payment to unlisted payees",
    ({ payments }) => payments?.unlisted && cap(payments.unlisted.perPaymentUsd),
  ],
  "payments.requireReference": [
    "A reference on each payment",
    ({ payments }) => payments && (payments.requireReference ? ["required", 0] : ["optional", 1]),
  ],
  reserveUsd: ["Reserve", ({ reserveUsd = "0" }) => [usdWords(reserveUsd), -parseUsd(reserveUsd)]],
  zone: ["Time zone", (mandate) => [zoneWords(mandate), 0]],
};

/** The same sections as `mandate`, with every condition off. */
const withoutConditions = ({ limits, trading, payments }: Mandate): Mandate => ({
  version: 1,
  limits,
  trading: trading && { ...trading, sales: undefined, maxShareBps: undefined, marketHoursOnly: undefined },
  payments: payments && { ...payments, unlisted: undefined, requireReference: undefined },
});

function conditionChanges(before: Mandate | null, after: Mandate): Change[] {
  return Object.entries(CONDITIONS).flatMap(([field, [label, read]]) => {
    const [old, next] = [(before && read(before)) ?? read(withoutConditions(after)) ?? NONE, read(after)];
    return next ? ruleChange(field, label, old, next) : [];
  });
}

function hoursChanges(before: Mandate | null, after: Mandate): Change[] {
  const [old, next] = [before?.hours, after.hours].map((hours) => (hours ? hoursWords(hours) : "any time"));
  if (old === next) return [];
  const openIn = (hours: Mandate["hours"]) => {
    const { openHours } = conditionsOf({ ...withoutConditions(after), hours }, 0);
    return (time: number) => isWithinHours(NO_CONDITIONS.zone, openHours, time);
  };
  const [wasOpen, isOpen] = [openIn(before?.hours), openIn(after.hours)];
  const week = Array.from({ length: (7 * DAY) / MINUTE }, (_, minute) => 7 * DAY + minute * MINUTE);
  const opensMore = week.some((time) => isOpen(time) && !wasOpen(time));
  return [change("hours", opensMore, `Hours: from ${old} to ${next}`)];
}

function budgetChanges(before: Mandate | null, after: Mandate): Change[] {
  const stated = [before, after].flatMap((mandate) => mandate?.budgets?.map((budget) => ({ budget, mandate })) ?? []);
  return [...new Map(stated.map((each) => [budgetKey(each.budget), each]))].flatMap(([key, { budget, mandate }]) => {
    const amountIn = (of: Mandate | null) => cap(of?.budgets?.find((each) => budgetKey(each) === key)?.usd);
    const label = `Budget for ${sliceWords(budget, mandate)}, ${periodWords(budget.period)}`;
    return ruleChange("budgets", label, amountIn(before), amountIn(after));
  });
}

/** Without a list, a scope is all that the mandate allows. */
function scopeChanges(label: string, old: Members | undefined, next: Members | undefined): Change[] {
  if (old && next) return memberChanges("agents", label, old, next);
  const shown = (scope?: Members): Shown =>
    scope ? [listOf([...scope.values()]) || "none", 0] : ["all that the mandate allows", 1];
  return ruleChange("agents", label, shown(old), shown(next));
}

/** How one agent's grant differs from `old`, or its first grant. */
export function grantChanges(old: Agent | undefined, next: Agent, mandate: Mandate): Change[] {
  const who = `Agent ${payeeWords(next)}`;
  if (!old) return [change("agents", true, `${who}: gets a grant, and ${grantWords(next, mandate)}`)];
  const following: Shown = ["the mandate's", Infinity];
  const value = (label: string, read: (agent: Agent) => Shown | undefined) =>
    ruleChange("agents", `${who}, ${label}`, read(old) ?? following, read(next) ?? following);
  const scope = (label: string, read: (agent: Agent) => Members | undefined) =>
    scopeChanges(`${who}, ${label}`, read(old), read(next));
  return [
    ...value("total", ({ totalUsd }) => (totalUsd ? usd(totalUsd) : undefined)),
    ...value("per action", ({ perActionUsd }) => (perActionUsd ? usd(perActionUsd) : undefined)),
    ...value("expiry", ({ expires }) => (expires ? [timeWords(expires), secondsOf(expires)] : undefined)),
    ...PERIODS.flatMap((period) =>
      value(`budget ${periodWords(period)}`, ({ budgets }) =>
        cap(budgets?.find((each) => each.period === period)?.usd),
      ),
    ),
    ...scope("rights", ({ rights = USUAL_RIGHTS }) => named(rights)),
    ...scope("payees", ({ payees }) => payees && new Map(payees.map((at) => [at, accountWords(mandate, at)]))),
    ...scope("stocks", ({ tickers }) => tickers && named(tickers)),
  ];
}

/** An agent that `after` leaves out keeps its grant, so that is no change. */
const agentChanges = (before: Mandate | null, after: Mandate): Change[] =>
  (after.agents ?? []).flatMap((agent) =>
    grantChanges(
      before?.agents?.find(({ address }) => address === agent.address),
      agent,
      after,
    ),
  );

export const looserFirst = (changes: readonly Change[]): Change[] =>
  changes.toSorted((a, b) => a.effect.localeCompare(b.effect));

const COMPARISONS = [
  listChanges,
  valueChanges,
  guardChanges,
  approverChanges,
  conditionChanges,
  hoursChanges,
  budgetChanges,
  agentChanges,
];

/** Every difference between two mandates, the loosenings first. `before` is null where none was ever set. */
export const describeChanges = (before: Mandate | null, after: Mandate): Change[] =>
  looserFirst(COMPARISONS.flatMap((compare) => compare(before, after)));

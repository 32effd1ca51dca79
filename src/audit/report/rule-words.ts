// Budgets, conditions and grants' terms as the record has them, in plain words.
import type { Address } from "viem";
import { dollars, percent } from "../../core/amounts.ts";
import { WEEKDAYS } from "../../core/calendar.ts";
import type { Grounds } from "../../core/entry.ts";
import type { Cause } from "../../core/reasons.ts";
import { type Budget, type Conditions, FOLLOWS, type GrantTerms, type Hours, type Past } from "../../core/terms.ts";
import { listOf, plural, quote } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";

/** How to write a payee and a token. */
export type Labels = Record<"account" | "symbol", (address: Address) => string>;

const MOST_BUDGETS_SHOWN = 16;

function budgetInWords({ slice, account, period, amount }: Budget, grant: number, labels: Labels): string {
  const whose = {
    everything: "on everything",
    grant: `for grant ${grant}`,
    payee: `for ${labels.account(account)}`,
    unlisted: "for unlisted payees",
    stock: `for buying ${labels.symbol(account)}`,
  };
  return `${dollars(amount)} ${period === "life" ? "in all" : `a ${period}`} ${whose[slice]}`;
}

export function budgetsInWords(budgets: readonly Budget[], grant: number, labels: Labels): string {
  const shown = budgets.slice(0, MOST_BUDGETS_SHOWN).map((budget) => {
    const start = budget.spent > 0n ? `, with ${dollars(budget.spent)} given as spent` : "";
    return budgetInWords(budget, grant, labels) + start;
  });
  const more = budgets.length > shown.length ? [plural(budgets.length - shown.length, "other budget")] : [];
  return [...shown, ...more].join("; ") || "none";
}

const clock = (minutes: number): string =>
  [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");

function hoursInWords({ weekdays, from, to }: Hours): string {
  const days = WEEKDAYS.filter((_, bit) => (weekdays >> bit) & 1).map((day) => day[0]?.toUpperCase() + day.slice(1));
  return `only from ${clock(from)} to ${clock(to)} on ${listOf(days)}`;
}

const SALES = {
  charged: "sales count as spending",
  free: "sales are free of the budgets",
  ask: "sales wait for approval",
  never: "no sales",
};

export function conditionsInWords(conditions: Conditions): string {
  const { zone, openHours, marketHoursOnly, unlisted, unlistedPerPayment, reserve, shareBps, sales } = conditions;
  const offset = `UTC${zone.offset < 0 ? "-" : "+"}${clock(Math.abs(zone.offset))}`;
  const changes = zone.changes.length > 0 ? `, with ${plural(zone.changes.length, "change")} of the clocks` : "";
  return [
    // The name is the governor's word. The offsets are what the contract goes by.
    `time at ${offset}${zone.name && ` (${quote(zone.name)})`}${changes}`,
    openHours.weekdays !== 0 && hoursInWords(openHours),
    marketHoursOnly && "trades only while the market is open",
    unlisted !== "denied" && `unlisted payees are ${unlisted}, up to ${dollars(unlistedPerPayment)} a payment`,
    reserve > 0n && `a reserve of ${dollars(reserve)}`,
    shareBps > 0 && `one stock at most ${percent(shareBps)} of the portfolio`,
    SALES[sales],
    conditions.requireReference && "every payment needs a reference",
  ]
    .filter(Boolean)
    .join("; ");
}

export function grantTermsInWords({ budget, expiry }: GrantTerms): string {
  const amount = budget === FOLLOWS.budget ? "no total of its own" : dollars(budget);
  return expiry === FOLLOWS.expiry ? `${amount}, with no expiry of its own` : `${amount} until ${isoTime(expiry)}`;
}

export function pastInWords({ from, totalUsd, governor, frozenByOwner, frozenByGuardian }: Past, labels: Labels) {
  const frozen = frozenByOwner || frozenByGuardian ? ", frozen" : "";
  return `The Covenant took over from ${from}${frozen}, with ${dollars(totalUsd)} spent and ${labels.account(governor)} as its governor.`;
}

function shortBudgetInWords({ budget }: Grounds, labels: Labels): string {
  if (!budget) return "a budget had too little left";
  const renews = budget.period === "life" ? "" : ` until ${isoTime(budget.endsAt)}`;
  return `the budget of ${budgetInWords(budget, budget.grant, labels)} had ${dollars(budget.spent)} spent${renews}`;
}

/** One sentence for the budgets and conditions that failed, or none. */
export function causesInWords(grounds: Grounds | undefined, labels: Labels): string {
  if (!grounds?.causes.length) return "";
  const words: Record<Cause, string> = {
    Budget: shortBudgetInWords(grounds, labels),
    Hours: "it was outside the mandate's hours",
    MarketClosed: "the market was closed",
    Reserve: `the Vault's ${dollars(grounds.stablecoinsUsd)} of stablecoins would have fallen under the reserve`,
    Share: `the stock would have been over its share of a portfolio of ${dollars(grounds.portfolioUsd)}`,
    UnlistedCap: "it was over the cap on one payment to unlisted payees",
    UnlistedHeld: "an unlisted payee needs approval",
    SaleHeld: "a sale needs approval",
    NoSales: "the mandate allows no sales",
    NoReference: "it had no reference",
    ReferenceUsed: "its payee had been paid for that reference",
  };
  return ` Grounds: ${grounds.causes.map((cause) => words[cause]).join("; ")}.`;
}

/** One sentence for the sums that the reserve and the share were checked against, or none. */
export function sumsInWords({ stablecoinsUsd = 0n, portfolioUsd = 0n }: Partial<Grounds> = {}): string {
  const sums = [
    ...(stablecoinsUsd > 0n ? [`${dollars(stablecoinsUsd)} of stablecoins in the Vault`] : []),
    ...(portfolioUsd > 0n ? [`a portfolio of ${dollars(portfolioUsd)}`] : []),
  ];
  return sums.length > 0 ? ` As the contract added them up: ${listOf(sums)}.` : "";
}

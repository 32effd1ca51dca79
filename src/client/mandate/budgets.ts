// Budgets by period, as JSON and in words.
import { type Address, zeroAddress } from "viem";
import { formatUsd, roomUnder } from "../../core/amounts.ts";
import { localTime } from "../../core/calendar.ts";
import type { Budget, Period, Slice, Zone } from "../../core/terms.ts";
import { printable } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { type AddressBook, agentName, nameOf } from "../name/names.ts";
import type { Token } from "../covenant/state.ts";
import type { OwnedBudget } from "../grant/grants.ts";

export interface BudgetStatus {
  slice: Slice;
  /** Where the slice is a grant. */
  grant: number | null;
  /** The payee or the stock. */
  account: Address | null;
  /** What it is for, in words: "everything", "ops-bot" or "grant 2", "Figma", "unlisted payees", "buys of NVDAB". */
  name: string;
  period: Period;
  usd: string;
  /** In the running period. */
  spentUsd: string;
  leftUsd: string;
  /** Null for a budget that is for life. */
  renewsAt: string | null;
}

/** An address book, and the tokens whose symbols are known. */
export type BudgetBook = AddressBook & { tokens?: readonly Token[] };

export const leftOf = ({ amount, spent }: Budget): bigint => roomUnder(amount, spent);

function sliceInWords(book: BudgetBook, { slice, account, grant = 0, key }: Budget & Partial<OwnedBudget>): string {
  const symbol = book.tokens?.find(({ address }) => address === account)?.symbol;
  return {
    everything: "everything",
    grant: agentName(book, grant, key),
    payee: nameOf(book, account),
    unlisted: "unlisted payees",
    stock: `buys of ${symbol ?? nameOf(book, account)}`,
  }[slice];
}

export const budgetStatus = (book: BudgetBook, budget: Budget & Partial<OwnedBudget>): BudgetStatus => ({
  slice: budget.slice,
  grant: budget.grant || null,
  account: budget.account === zeroAddress ? null : budget.account,
  name: sliceInWords(book, budget),
  period: budget.period,
  usd: formatUsd(budget.amount),
  spentUsd: formatUsd(budget.spent),
  leftUsd: formatUsd(leftOf(budget)),
  renewsAt: budget.period === "life" ? null : isoTime(budget.endsAt),
});

/** "a month". A day is called a calendar day, since "a day" alone means any 24 hours. */
export const eachPeriod = (period: Period): string =>
  period === "life" ? "in all" : period === "day" ? "a calendar day" : `a ${period}`;

export const zoneName = ({ name }: Zone): string => printable(name) || "UTC";

/** "2027-01-01 00:00 America/New_York". */
export const inZone = (zone: Zone, time: number): string =>
  `${isoTime(localTime(zone, time)).slice(0, 16).replace("T", " ")} ${zoneName(zone)}`;

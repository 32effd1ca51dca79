import type { Address } from "viem";
import { dollars, parseUsd, percent } from "../core/amounts.ts";
import { WEEKDAYS } from "../core/calendar.ts";
import type { Period, Sales } from "../core/terms.ts";
import { listOf, plural, printable } from "../core/text.ts";
import { DAY, HOUR, MINUTE } from "../core/time.ts";
import { PROVIDER_NAMES } from "./catalogue.ts";
import { type Agent, isOwnerAlone, type Mandate, type MandateBudget, symbolOf, USUAL_RIGHTS } from "./file.ts";

type Payee = NonNullable<Mandate["payments"]>["payees"][number];

export const usdWords = (usd: string): string => dollars(parseUsd(usd));

export const timeWords = (iso: string): string => iso.replace("T", " ").replace(/(:00)?Z$/, " UTC");

export function lengthWords(seconds: number): string {
  const units = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE });
  const [unit, size] = units.find(([, length]) => seconds > 0 && seconds % length === 0) ?? ["second", 1];
  return plural(seconds / size, unit);
}

export const payeeWords = ({ name, address }: Payee): string =>
  name === address ? address : `${printable(name)} (${address})`;

/** An address, with the name that the mandate gives it. */
export const accountWords = ({ payments }: Mandate, address: Address): string =>
  payeeWords(payments?.payees.find((payee) => payee.address === address) ?? { name: address, address });

export const periodWords = (period: Period): string =>
  period === "life" ? "in all" : period === "day" ? "a calendar day" : `a ${period}`;

export const allowanceWords = ({ usd, period }: Pick<MandateBudget, "usd" | "period">): string =>
  `${usdWords(usd)} ${periodWords(period)}`;

export function sliceWords(budget: MandateBudget, mandate: Mandate): string {
  if (budget.slice === "payee") return accountWords(mandate, budget.payee);
  if (budget.slice === "stock") return `buys of ${printable(budget.ticker)}`;
  return budget.slice === "unlisted" ? "unlisted payees" : "everything";
}

export const zoneWords = ({ zone = "UTC" }: Mandate): string => printable(zone);

const DAY_NAMES = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

export function hoursWords({ days, from, to }: NonNullable<Mandate["hours"]>): string {
  const open = DAY_NAMES.filter((_, index) => days.includes(WEEKDAYS[index]!));
  const isWorkingWeek = open.join() === DAY_NAMES.slice(0, 5).join();
  const when = open.length === 7 ? "every day" : isWorkingWeek ? "Monday to Friday" : `on ${listOf(open)}`;
  return from === "00:00" && to === "24:00" ? when : `${when} from ${from} to ${to}${to < from ? " the next day" : ""}`;
}

/** "both the owner and 0x…", "any 2 of 0x…, 0x… and 0x…". */
export function approverWords({ accounts, quorum }: { accounts: readonly string[]; quorum: number }): string {
  const names = listOf(accounts.map((account) => (account === "owner" ? "the owner" : account)));
  if (accounts.length === 1) return names;
  return `${quorum < accounts.length ? `any ${quorum} of` : quorum === 2 ? "both" : "all of"} ${names}`;
}

/** The approvers have a line of their own, so the others only speak of approval. */
const untilApproved = ({ approvers }: Mandate): string =>
  isOwnerAlone(approvers) ? "until the owner approves it" : "until it is approved";

const saleLines = (mandate: Mandate): Record<Sales, string | false> => ({
  charged: false,
  free: "A sale takes nothing from the total or any budget. It still counts in the last 24 hours.",
  ask: `Every sale is held ${untilApproved(mandate)}, and then takes nothing from the total or any budget.`,
  never: "They may never sell.",
});

function tradingLines(mandate: Mandate): (string | false)[] {
  const { trading } = mandate;
  if (!trading?.tickers.length) return ["Agents may not trade."];
  const { sales = "charged", maxShareBps, marketHoursOnly = false } = trading;
  const symbols = trading.tickers.map((ticker) => symbolOf(ticker, trading.provider));
  const maySell = sales !== "never";
  return [
    `Agents may buy${maySell ? " and sell" : ""} ${listOf(trading.tickers)} from ${PROVIDER_NAMES[trading.provider]} (${symbols.join(", ")}), and no other stock.`,
    saleLines(mandate)[sales],
    `A trade may fill at most ${percent(trading.maxSlippageBps)} worse than its quote or the oracle's price.`,
    marketHoursOnly
      ? "They may trade only while the market is open."
      : `While the market is closed, they may buy at most ${percent(trading.maxClosedDriftBps)} above the last close${maySell ? ", and sell at most that far below it" : ""}.`,
    `No purchase may take the holding of one stock past ${usdWords(trading.maxPositionUsd)}${maxShareBps ? `, or past ${percent(maxShareBps)} of the portfolio, stablecoins included` : ""}.`,
  ];
}

function paymentLines({ payments, approvers }: Mandate): (string | false)[] {
  if (!payments || (payments.payees.length === 0 && !payments.unlisted)) return ["Agents may not pay anyone."];
  const { payees, unlisted, repeatWindowSeconds, requireReference } = payments;
  const [approval, decider] = isOwnerAlone(approvers)
    ? ["the owner's approval", "the owner"]
    : ["approval", "approval"];
  const cap = unlisted?.perPaymentUsd ? `, at most ${usdWords(unlisted.perPaymentUsd)} in one payment` : "";
  return [
    payees.length > 0 && `Agents may pay ${listOf(payees.map(payeeWords))}${unlisted ? "" : ", and nobody else"}.`,
    unlisted?.rule === "allowed" && `Agents may pay any address that was never listed${cap}.`,
    unlisted?.rule === "held" && `With ${approval}, agents may pay any address that was never listed${cap}.`,
    requireReference
      ? `Every payment needs a reference, such as an invoice number, which is public. A second payment to a payee with the same reference is held for ${decider}, whenever it comes and whatever its amount. A tab, which pays by the call, needs none.`
      : repeatWindowSeconds === 0
        ? "A repeated payment is not held."
        : `The same payment made again within ${lengthWords(repeatWindowSeconds)} is held for ${decider}.`,
  ];
}

function conditionLines(mandate: Mandate): (string | false)[] {
  const { budgets = [], agents = [], hours, reserveUsd = "0" } = mandate;
  const all = [...budgets, ...agents.flatMap((agent) => agent.budgets ?? [])];
  const periods = new Set(all.map(({ period }) => period).filter((period) => period !== "life"));
  return [
    ...budgets.map((budget) => `The budget for ${sliceWords(budget, mandate)} is ${allowanceWords(budget)}.`),
    periods.size > 0 &&
      `Budgets renew by the calendar in ${zoneWords(mandate)}${periods.has("week") ? ", with weeks from Monday" : ""}, and room does not carry over.`,
    !!hours && `Agents may act only ${hoursWords(hours)}, in ${zoneWords(mandate)}.`,
    reserveUsd !== "0" && `Agents must leave ${usdWords(reserveUsd)} of stablecoins in the Vault.`,
  ];
}

/** "may pay AWS (0x…), with at most $3,000 a month". */
export function grantWords(agent: Agent, mandate: Mandate): string {
  const { totalUsd, perActionUsd, expires, budgets = [], payees, tickers } = agent;
  const rights: readonly string[] = agent.rights ?? USUAL_RIGHTS;
  const scope = (verb: string, names: string[] | undefined) =>
    rights.includes(verb) && names?.length !== 0 ? [names ? `${verb} only ${listOf(names)}` : verb] : [];
  const acts = [
    ...scope(
      "pay",
      payees?.map((payee) => accountWords(mandate, payee)),
    ),
    ...scope("trade", tickers?.map(printable)),
    ...scope("delegate", undefined),
  ];
  const caps = [
    ...(perActionUsd ? [`${usdWords(perActionUsd)} an action`] : []),
    ...budgets.map(allowanceWords),
    ...(totalUsd ? [`${usdWords(totalUsd)} in all`] : []),
  ];
  const within = caps.length > 0 ? `with at most ${listOf(caps)}` : "within the mandate's limits";
  return `may ${((payees ?? tickers) ? acts.join("; ") : listOf(acts)) || "do nothing"}, ${within}${expires ? `, until ${timeWords(expires)}` : ""}`;
}

function approvalLines(mandate: Mandate): (string | false)[] {
  const { approvers, limits } = mandate;
  const threshold = limits.approvalAboveUsd;
  return [
    threshold === null
      ? `No amount needs ${isOwnerAlone(approvers) ? "the owner's " : ""}approval.`
      : `Every trade or payment${threshold === "0" ? "" : ` above ${usdWords(threshold)}`} is held ${untilApproved(mandate)}.`,
    !!approvers && `Whatever is held needs the approval of ${approverWords(approvers)}.`,
  ];
}

function optionalLines({ stablecoins, routers, guard, payeesPerPayment, oracleMaxAgeSeconds }: Mandate): string[] {
  return [
    stablecoins && `Stablecoins: ${printable(listOf(stablecoins)) || "none"}.`,
    routers && `Routers: ${listOf(routers) || "none"}.`,
    guard && `Every payment needs the signature of the Guard ${guard.address}, under the rules ${guard.rulesHash}.`,
    guard === null && "There is no Guard.",
    payeesPerPayment && `One payment may go to at most ${plural(payeesPerPayment, "payee")}.`,
    oracleMaxAgeSeconds && `Trading stops when the oracle's price is ${lengthWords(oracleMaxAgeSeconds)} old.`,
  ].filter((line) => typeof line === "string");
}

/** What a mandate allows, one sentence a line. It is made from the values alone, never from the owner's text. */
export function readBack(mandate: Mandate): string[] {
  const { limits, trading, agents = [] } = mandate;
  const salesCount = trading && (trading.sales ?? "charged") === "charged";
  return [
    ...tradingLines(mandate),
    ...paymentLines(mandate),
    `One trade or payment may be at most ${usdWords(limits.perActionUsd)}.`,
    `In any 24 hours, all agents together may spend at most ${usdWords(limits.perDayUsd)}, in at most ${plural(limits.actionsPerDay, "action")}.`,
    `They may spend at most ${usdWords(limits.totalUsd)} in all${salesCount ? ", and a sale counts as spending" : ""}.`,
    ...conditionLines(mandate),
    ...approvalLines(mandate),
    ...agents.map((agent) => `The agent ${payeeWords(agent)} ${grantWords(agent, mandate)}.`),
    ...optionalLines(mandate),
    `The mandate ends at ${timeWords(limits.expires)}.`,
  ].filter((line) => typeof line === "string");
}

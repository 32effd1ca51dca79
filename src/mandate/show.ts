import type { Address } from "viem";
import { percent } from "../core/amounts.ts";
import { WEEKDAYS } from "../core/calendar.ts";
import type { Period } from "../core/terms.ts";
import { listOf, plural } from "../core/text.ts";
import { PROVIDER_NAMES } from "./catalogue.ts";
import { type Agent, type Mandate, type MandateBudget, USUAL_RIGHTS } from "./file.ts";
import { lengthWords, usdWords } from "./readback.ts";

type Party = Pick<Agent, "name" | "address">;
type Line = string | false | 0 | null | undefined;

const DAY_NAMES = ["Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays"];

const SALES = {
  charged: "Sales count as spending.",
  free: "Selling is allowed.",
  ask: "Ask me before selling.",
  never: "Never sell.",
};

/** A JSON string, with an escape for every character that tidying a text would change or that a terminal would act on. */
const quoted = (name: string): string =>
  JSON.stringify(name).replace(
    name === name.normalize("NFC") ? /[^\p{L}\p{N}!-~ ]|ʼ| (?= )/gu : /[^!-~]/gu,
    (character) => character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );

const inFull = ({ name, address }: Party): string => (name === address ? address : `${quoted(name)} (${address})`);

/** How to speak of a payee or an agent once `inFull` has introduced it. */
function shortIn({ payments, agents = [] }: Mandate): (address: Address) => string {
  const parties = [...(payments?.payees ?? []), ...agents];
  return (address) => {
    const party = parties.find((each) => each.address === address);
    const shared = parties.some((other) => other.name === party?.name && other !== party);
    return !party || shared || party.name === address ? address : quoted(party.name);
  };
}

// A "$" keeps a ticker such as COST from being a word.
const stocks = (tickers: readonly string[]): string => listOf(tickers.map((ticker) => `$${ticker}`));

const allowance = ({ usd, period }: { usd: string; period: Period }): string =>
  `${usdWords(usd)} ${period === "life" ? "on a budget that never renews" : period === "day" ? "per calendar day" : `a ${period}`}`;

function budgetLine(budget: MandateBudget, short: (address: Address) => string): string {
  if (budget.slice === "payee") return `Pay ${short(budget.payee)} at most ${allowance(budget)}.`;
  if (budget.slice === "stock") return `Spend at most ${allowance(budget)} on ${stocks([budget.ticker])}.`;
  return budget.slice === "unlisted"
    ? `Unlisted payees get at most ${allowance(budget)}.`
    : `Overall, spend at most ${allowance(budget)}.`;
}

function tradingLines({ trading }: Mandate): Line[] {
  if (!trading?.tickers.length) return [];
  return [
    `Stocks: ${stocks(trading.tickers)}, from ${PROVIDER_NAMES[trading.provider]}.`,
    SALES[trading.sales ?? "charged"],
    `Slippage at most ${percent(trading.maxSlippageBps)}, and closed-market drift at most ${percent(trading.maxClosedDriftBps)}.`,
    `Hold at most ${usdWords(trading.maxPositionUsd)} per stock.`,
    trading.maxShareBps && `At most ${percent(trading.maxShareBps)} of the portfolio in any one stock.`,
    trading.marketHoursOnly && "Only while the market is open.",
  ];
}

function paymentLines({ payments }: Mandate): Line[] {
  if (!payments?.payees.length && !payments?.unlisted) return [];
  const { payees, unlisted, repeatWindowSeconds } = payments;
  return [
    payees.length > 0 && `Pay ${listOf(payees.map(inFull))}.`,
    unlisted && (unlisted.rule === "held" ? "Ask me before paying unlisted payees." : "Unlisted payees are allowed."),
    unlisted?.perPaymentUsd && `Unlisted payees get at most ${usdWords(unlisted.perPaymentUsd)} per payment.`,
    payments.requireReference && "Every payment needs a reference.",
    `Repeat window: ${lengthWords(repeatWindowSeconds)}.`,
  ];
}

function agentLines(agent: Agent, mandate: Mandate): Line[] {
  const short = shortIn(mandate);
  const who = `Agent ${short(agent.address)}`;
  const rights: readonly string[] = agent.rights ?? USUAL_RIGHTS;
  // What the mandate does not list, no agent can reach.
  const payees = agent.payees?.filter((payee) => mandate.payments?.payees.some(({ address }) => address === payee));
  const tickers = agent.tickers?.filter((ticker) => mandate.trading?.tickers.includes(ticker));
  const right = (verb: string, scope: string | undefined) =>
    !rights.includes(verb) || scope === "" ? `may not ${verb}` : scope ? `may ${verb} only ${scope}` : `may ${verb}`;
  return [
    `Agent ${inFull(agent)} ${right("pay", payees && listOf(payees.map(short)))}.`,
    `${who} ${right("trade", tickers && stocks(tickers))}.`,
    rights.includes("delegate") && `${who} may delegate.`,
    ...(agent.budgets ?? []).map((budget) => `${who} may spend at most ${allowance(budget)}.`),
    agent.totalUsd && `${who} may spend at most ${usdWords(agent.totalUsd)} in total.`,
    agent.perActionUsd && `${who} may spend at most ${usdWords(agent.perActionUsd)} per action.`,
    agent.expires && `${who} expires ${agent.expires}.`,
  ];
}

/**
 * A mandate as English that compiles back to it, one rule a line. English has no words for routers, the Guard or a stablecoin
 * that is known only by its address, and a mandate that leaves those out keeps them as they are.
 */
export function showMandate(mandate: Mandate): string {
  const {
    limits,
    approvers,
    hours,
    zone,
    reserveUsd,
    stablecoins,
    payeesPerPayment,
    oracleMaxAgeSeconds,
    budgets = [],
    agents = [],
  } = mandate;
  const short = shortIn(mandate);
  const threshold = limits.approvalAboveUsd;
  const days = hours && DAY_NAMES.filter((_, day) => hours.days.includes(WEEKDAYS[day]!));
  const lines: Line[] = [
    `At most ${usdWords(limits.perActionUsd)} per action.`,
    `At most ${usdWords(limits.perDayUsd)} in any 24 hours, and at most ${plural(limits.actionsPerDay, "action")} a day.`,
    `At most ${usdWords(limits.totalUsd)} in total.`,
    threshold === null ? "No approval is needed." : `Ask me above ${usdWords(threshold)}.`,
    approvers &&
      `Approvers: any ${approvers.quorum} of ${listOf(approvers.accounts.map((account) => (account === "owner" ? "me" : account)))}.`,
    `Expires ${limits.expires}.`,
    zone && `The time zone is ${zone}.`,
    days && `Only on ${listOf(days)}, from ${hours.from} to ${hours.to}.`,
    reserveUsd && `Keep at least ${usdWords(reserveUsd)} in the vault.`,
    stablecoins?.length &&
      stablecoins.every((coin) => /^USD[TC]$/i.test(coin)) &&
      `Stablecoins: ${listOf(stablecoins)}.`,
    payeesPerPayment && `At most ${plural(payeesPerPayment, "payee")} per payment.`,
    oracleMaxAgeSeconds && `Oracle age: at most ${lengthWords(oracleMaxAgeSeconds)}.`,
    ...tradingLines(mandate),
    ...paymentLines(mandate),
    ...budgets.map((budget) => budgetLine(budget, short)),
    ...agents.flatMap((agent) => agentLines(agent, mandate)),
  ];
  return lines.filter(Boolean).join("\n");
}

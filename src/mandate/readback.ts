import { BPS, divideUp, dollars, formatUsd, min, parseUsd, percent, roomUnder } from "../core/amounts.ts";
import { listOf, plural, printable } from "../core/text.ts";
import { DAY, HOUR, MINUTE, secondsOf } from "../core/time.ts";
import { PROVIDER_NAMES } from "./catalogue.ts";
import { type Mandate, symbolOf } from "./file.ts";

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

function tradingLines({ trading }: Mandate): string[] {
  if (!trading?.tickers.length) return ["Agents may not trade."];
  const symbols = trading.tickers.map((ticker) => symbolOf(ticker, trading.provider));
  return [
    `Agents may buy and sell ${listOf(trading.tickers)} from ${PROVIDER_NAMES[trading.provider]} (${symbols.join(", ")}), and no other stock.`,
    `A trade may fill at most ${percent(trading.maxSlippageBps)} worse than its quote or the oracle's price.`,
    `While the market is closed, they may buy at most ${percent(trading.maxClosedDriftBps)} above the last close, and sell at most that far below it.`,
    `No purchase may take the holding of one stock past ${usdWords(trading.maxPositionUsd)}.`,
  ];
}

function paymentLines({ payments }: Mandate): string[] {
  if (!payments?.payees.length) return ["Agents may not pay anyone."];
  return [
    `Agents may pay ${listOf(payments.payees.map(payeeWords))}, and nobody else.`,
    payments.repeatWindowSeconds === 0
      ? "A repeated payment is not held."
      : `The same payment made again within ${lengthWords(payments.repeatWindowSeconds)} is held for the owner.`,
  ];
}

function approvalLine(threshold: string | null): string {
  if (threshold === null) return "No amount needs the owner's approval.";
  return `Every trade or payment${threshold === "0" ? "" : ` above ${usdWords(threshold)}`} is held until the owner approves it.`;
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
  const { limits } = mandate;
  return [
    ...tradingLines(mandate),
    ...paymentLines(mandate),
    `One trade or payment may be at most ${usdWords(limits.perActionUsd)}.`,
    `In any 24 hours, all agents together may spend at most ${usdWords(limits.perDayUsd)}, in at most ${plural(limits.actionsPerDay, "action")}.`,
    `They may spend at most ${usdWords(limits.totalUsd)} in all${mandate.trading ? ", and a sale counts as spending" : ""}.`,
    approvalLine(limits.approvalAboveUsd),
    ...optionalLines(mandate),
    `The mandate ends at ${timeWords(limits.expires)}.`,
  ];
}

export interface WorstCase {
  /** The most that can be spent in any 24 hours, and until the mandate ends. */
  perDayUsd: string;
  totalUsd: string;
  summary: string;
}

/** The most that hostile agents could spend. `spent` is what earlier mandates used, in micro-dollars. */
export function worstCaseOf({ limits, trading, payments }: Mandate, now: number, spent = 0n): WorstCase {
  const [canTrade, canPay] = [Boolean(trading?.tickers.length), Boolean(payments?.payees.length)];
  const days = BigInt(Math.max(Math.ceil((secondsOf(limits.expires) - now) / DAY), 0));
  const left = (canTrade || canPay) && days > 0n ? roomUnder(parseUsd(limits.totalUsd), spent) : 0n;
  const perDay = min(parseUsd(limits.perDayUsd), parseUsd(limits.perActionUsd) * BigInt(limits.actionsPerDay), left);
  const total = min(perDay * days, left);
  const result = (sentences: (string | false)[]): WorstCase => ({
    perDayUsd: formatUsd(perDay),
    totalUsd: formatUsd(total),
    summary: sentences.filter(Boolean).join(" "),
  });
  if (total === 0n) return result(["Agents can spend nothing under this mandate."]);

  const slipped = (usd: bigint) => dollars(divideUp(usd * BigInt(trading?.maxSlippageBps ?? 0), BPS));
  const unasked =
    limits.approvalAboveUsd === null ? perDay : parseUsd(limits.approvalAboveUsd) * BigInt(limits.actionsPerDay);
  return result([
    `Agents could spend ${dollars(perDay)} in a day and ${dollars(total)} in all.`,
    unasked < perDay && `Without the owner's approval, they could spend ${dollars(unasked)} in a day.`,
    canPay && "All of it could go to one payee.",
    canTrade &&
      `Trading at the worst allowed price would lose ${slipped(perDay)} in a day and ${slipped(total)} in all, and a stock that was bought can lose its whole value.`,
  ]);
}

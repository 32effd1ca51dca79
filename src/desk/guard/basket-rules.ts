import { formatUnits } from "viem";
import { dollars, sum } from "../../core/amounts.ts";
import { listOf, quote } from "../../core/text.ts";
import type { Finding, Line } from "../api.ts";
import { payoutsOf, totalOf } from "../basket.ts";
import { finding, fold } from "./offer-rules.ts";
import type { Stablecoin, Terms } from "./terms.ts";

export const stablecoinNamed = (token: string, { stablecoins }: Pick<Terms, "stablecoins">): Stablecoin | undefined =>
  stablecoins.find(({ symbol, address }) => [fold(symbol), fold(address)].includes(fold(token)));

/** What pays where the owner names nothing. */
export const usualCoin = (terms: Pick<Terms, "stablecoins">): string =>
  (stablecoinNamed("USDT", terms) ?? terms.stablecoins[0])?.symbol ?? "USDT";

export const budgetFindings = (lines: readonly Line[], { budgets = [] }: Pick<Terms, "budgets">): Finding[] =>
  budgets.flatMap(({ leftUsd, name, payee }) => {
    const usd = totalOf(lines.filter((line) => !payee || line.payee === payee));
    return usd > leftUsd
      ? finding("R-21", `${dollars(usd)} is more than the ${dollars(leftUsd)} left of ${name}.`)
      : [];
  });

function tokenFindings(lines: readonly Line[], token: string, terms: Terms): Finding[] {
  const coin = stablecoinNamed(token, terms);
  if (!coin) return [finding("R-23", `${quote(token)} is not one of the mandate's stablecoins.`)];
  if (sum(payoutsOf(lines, coin.decimals).map(({ amount }) => BigInt(amount))) <= coin.balance) return [];
  return [
    finding("R-23", `The Vault holds only ${formatUnits(coin.balance, coin.decimals)} ${coin.symbol}. Deposit more.`),
  ];
}

/** Rules. `unacknowledged` holds the basket's REVIEW offers that the owner has not accepted. */
export function assessBasket(lines: readonly Line[], token: string, unacknowledged: string[], terms: Terms): Finding[] {
  const total = totalOf(lines);
  const vendors = new Set(lines.map(({ payee }) => payee)).size;
  return [
    total > terms.perActionUsd &&
      finding(
        "R-20",
        `${dollars(total)} is over the ${dollars(terms.perActionUsd)} cap on one action. Split it with covenant plan.`,
      ),
    total > terms.leftTodayUsd &&
      finding("R-21", `${dollars(total)} is more than the ${dollars(terms.leftTodayUsd)} left of the daily cap.`),
    ...budgetFindings(lines, terms),
    vendors > terms.payeesPerPayment &&
      finding("R-22", `It pays ${vendors} vendors, and one payment may have ${terms.payeesPerPayment}.`),
    ...tokenFindings(lines, token, terms),
    terms.aboveReserveUsd !== undefined &&
      total > terms.aboveReserveUsd &&
      finding("R-23", `The Vault holds only ${dollars(terms.aboveReserveUsd)} above its reserve. Deposit more.`),
    unacknowledged.length > 0 && finding("R-24", `The owner has not acknowledged ${listOf(unacknowledged)}.`),
  ].filter((found) => found !== false);
}

import { getAddress, pad, toHex } from "viem";
import { secondsOf } from "../../src/core/time.ts";
import { compileMandate } from "../../src/mandate/index.ts";

export const NOW = secondsOf("2026-12-01T15:00:00Z");
export const addressOf = (number) => getAddress(pad(toHex(number), { size: 20 }));
export const PAYEES = {
  "vendor-01": addressOf(1),
  "vendor-02": addressOf(2),
  "vendor-03": addressOf(3),
  "Acme Hosting": addressOf(4),
};

export const compile = (text, options = {}) => compileMandate(text, { now: NOW, payees: PAYEES, ...options });

/** All that a text stated, as sorted words: its stocks, its payees and each value that is not a default. */
export function statedBy(text, options = {}) {
  const { mandate, defaults } = compile(text, options);
  const { limits, trading, payments } = mandate;
  const values = [
    ["action", "perActionUsd", limits.perActionUsd],
    ["day", "perDayUsd", limits.perDayUsd],
    ["count", "actionsPerDay", limits.actionsPerDay],
    ["total", "totalUsd", limits.totalUsd],
    ["approval", "approvalAboveUsd", limits.approvalAboveUsd ?? "none"],
    ["ends", "expires", limits.expires.slice(0, 16)],
    ["provider", "provider", trading?.provider],
    ["slippage", "maxSlippageBps", trading?.maxSlippageBps],
    ["drift", "maxClosedDriftBps", trading?.maxClosedDriftBps],
    ["position", "maxPositionUsd", trading?.maxPositionUsd],
    ["repeat", "repeatWindowSeconds", payments?.repeatWindowSeconds],
    ["coins", "stablecoins", mandate.stablecoins?.join()],
    ["basket", "payeesPerPayment", mandate.payeesPerPayment],
    ["age", "oracleMaxAgeSeconds", mandate.oracleMaxAgeSeconds],
  ].filter(([, name, value]) => value !== undefined && !defaults.some(({ field }) => field.endsWith(`.${name}`)));
  return [
    ...(trading?.tickers ?? []),
    ...(payments?.payees.map(({ name }) => name.replace(" ", "_")) ?? []),
    ...values.map(([word, , value]) => `${word}=${value}`),
  ].toSorted();
}

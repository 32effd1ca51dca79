import { formatUnits, parseUnits } from "viem";
import { InputError } from "./errors.ts";
import { quote } from "./text.ts";

/** Dollars are integer micro-dollars. */
export const USD_DECIMALS = 6;
export const BPS = 10_000n;

const DECIMAL = /^(?:\d{1,78}(?:\.(\d{1,78}))?|\.(\d{1,78}))$/;

/**
 * Converts a plain decimal to base units, exactly or not at all.
 *
 * @example parseAmount("12.5", 6) // 12500000n
 */
export function parseAmount(text: string, decimals: number): bigint {
  const match = typeof text === "string" ? DECIMAL.exec(text.trim()) : null;
  if (!match) {
    throw new InputError(
      "BAD_AMOUNT",
      `${quote(String(text))} is not an amount. Write it as text, in digits with an optional point, such as "12.50": no sign, comma or exponent.`,
    );
  }
  const fraction = (match[1] ?? match[2] ?? "").replace(/0+$/, "");
  if (fraction.length > decimals) {
    throw new InputError(
      "BAD_AMOUNT",
      `${quote(text)} has ${fraction.length} decimal places and only ${decimals} can be held. Round it yourself.`,
    );
  }
  return parseUnits(match[0], decimals);
}

/** Micro-dollars from "25", "25.10" or "$25". */
export const parseUsd = (text: string): bigint =>
  parseAmount(typeof text === "string" ? text.trim().replace(/^\$/, "") : text, USD_DECIMALS);

/** The decimal string that JSON carries: "25", "0.5". */
export const formatUsd = (micro: bigint): string => formatUnits(micro, USD_DECIMALS);

/** Dollars for people: "$1,250", "$0.50", "$0.000001". */
export function dollars(micro: bigint): string {
  const [whole = "0", fraction] = formatUsd(micro).split(".");
  return `$${BigInt(whole).toLocaleString("en-US")}${fraction ? `.${fraction.padEnd(2, "0")}` : ""}`;
}

/** Basis points for people: "1%", "0.25%". */
export const percent = (bps: number | bigint): string => `${formatUnits(BigInt(bps), 2)}%`;

export const sum = (values: readonly bigint[]): bigint => values.reduce((total, value) => total + value, 0n);
export const min = (first: bigint, ...rest: bigint[]): bigint => rest.reduce((a, b) => (b < a ? b : a), first);
export const max = (first: bigint, ...rest: bigint[]): bigint => rest.reduce((a, b) => (b > a ? b : a), first);
export const divideUp = (numerator: bigint, denominator: bigint): bigint =>
  (numerator + denominator - 1n) / denominator;

/** What is left under a cap. A cap may be lowered below what is spent, so this stops at zero. */
export const roomUnder = (cap: bigint, used: bigint): bigint => max(cap - used, 0n);

/** What a stablecoin counts at: one dollar, with the 18 decimals of a price. */
export const PAR = 10n ** 18n;

const priceScale = (decimals: number): bigint => 10n ** BigInt(decimals + 18 - USD_DECIMALS);

/** Micro-dollars for a token amount, rounded up as the contract charges it. */
export const usdOf = (amount: bigint, decimals: number, price = PAR): bigint =>
  divideUp(amount * price, priceScale(decimals));

/** The most of a token that is worth no more than `usd`. */
export const amountFor = (usd: bigint, decimals: number, price = PAR): bigint => (usd * priceScale(decimals)) / price;

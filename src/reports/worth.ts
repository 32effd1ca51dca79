import { parseUnits } from "viem";
import type { Balance } from "../client/covenant/status.ts";
import { PAR, parseAmount, usdOf } from "../core/amounts.ts";
import { PRICE_DECIMALS } from "../core/terms.ts";

const CENT = 10_000n;
/** The most decimals that the contract lets a token have. */
const DIGITS = 18;

/** What one holder has of a token, in micro-dollars, to the nearest cent. Undefined for a stock with no price. */
export function worthOf({ kind, market, ...held }: Balance, holder: "vault" | "wallet"): bigint | undefined {
  const price = kind === "stablecoin" ? PAR : market && parseAmount(market.price, PRICE_DECIMALS);
  return price && ((usdOf(parseUnits(held[holder], DIGITS), DIGITS, price) + CENT / 2n) / CENT) * CENT;
}

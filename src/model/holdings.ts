// The sums that the reserve and the share are checked against.
import type { Address } from "viem";
import { min, sum } from "../core/amounts.ts";
import type { Quote } from "../core/terms.ts";
import { ONE_DOLLAR, roundedDown, worth } from "./dollars.ts";
import { isStablecoin, isStock, mandateOf, type ModelState, tokenOf } from "./state.ts";

const MOST_USD = 2n ** 64n - 1n;

type ByToken<T> = (token: Address) => T;

function worthOfListed(state: ModelState, balanceOf: ByToken<bigint>, priceOfStock: ByToken<bigint>): bigint {
  const values = mandateOf(state).tokens.map(({ token }) => {
    const price = isStablecoin(state, token) ? ONE_DOLLAR : isStock(state, token) ? priceOfStock(token) : 0n;
    return roundedDown(worth(balanceOf(token), tokenOf(state, token).decimals, price));
  });
  return min(sum(values), MOST_USD);
}

/** @param balanceOf The Vault's. */
export const stablecoinsOf = (state: ModelState, balanceOf: ByToken<bigint>): bigint =>
  worthOfListed(state, balanceOf, () => 0n);

/** @param balanceOf The Vault's and the enrolled wallet's together. */
export const portfolioOf = (
  state: ModelState,
  balanceOf: ByToken<bigint>,
  quoteOf: ByToken<Quote>,
  now: number,
): bigint =>
  worthOfListed(state, balanceOf, (token) => {
    const { price, halted, observedAt } = quoteOf(token);
    return halted || now >= observedAt + mandateOf(state).oracleMaxAge ? 0n : price;
  });

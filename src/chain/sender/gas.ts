// How much gas a transaction is given, and what it offers for each unit.
import { type Address, formatGwei } from "viem";
import { max, min } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import { rethrowExplained } from "../failures.ts";
import type { Node } from "../node.ts";
import type { Call, Price, SenderOptions } from "../signer.ts";

/** The most that BSC and Ethereum allow one transaction. */
export const MOST_GAS = 2n ** 24n;
const CEILING_IN_QUOTES = 10n;

/** Tries the call, so that one that would revert is never sent, and returns a gas limit for it. */
export async function gasFor(node: Node, from: Address, call: Call): Promise<bigint> {
  const estimate = await node.estimateGas({ ...call, account: from, prepare: false }).catch(rethrowExplained);
  if (estimate > MOST_GAS) {
    throw new InputError(
      "TOO_MUCH_GAS",
      `This needs ${estimate.toLocaleString("en-US")} gas, and one transaction may use ${MOST_GAS.toLocaleString("en-US")}. Do it with fewer payees, grants or intents, and add the rest afterwards.`,
    );
  }
  // Another transaction may land first and leave this one more to do. Unused gas costs nothing.
  return min(estimate + estimate / 4n + 50_000n, MOST_GAS);
}

/** What the endpoint says that gas costs now. `base` is null on a chain without EIP-1559. */
export interface Market {
  price: bigint;
  base: bigint | null;
}

/** The most that a transaction pays for a unit of gas. Without a `tip` it pays just that. */
export interface Fees {
  most: bigint;
  tip?: bigint;
}

export const priceOf = ({ most, tip }: Fees): Price =>
  tip === undefined ? { gasPrice: most } : { maxFeePerGas: most, maxPriorityFeePerGas: tip };

export const isUnderMarket = ({ most, tip = most }: Fees, { price, base }: Market): boolean =>
  min(most, tip + (base ?? 0n)) < price;

/** With room for two blocks' rise in the base fee, which costs nothing unless it comes. */
const quoted = ({ price, base }: Market): Fees =>
  base === null ? { most: price } : { most: max(price, base) + base / 4n, tip: max(price - base, 0n) };

const ceilingOf = ({ price }: Market, { gasPrice = 0n, maxGasPrice }: SenderOptions): bigint =>
  maxGasPrice ?? max(price * CEILING_IN_QUOTES, gasPrice);

const capped = ({ most, tip }: Fees, ceiling: bigint): Fees => ({
  most: min(most, ceiling),
  tip: tip === undefined ? undefined : min(tip, most, ceiling),
});

export function checkCeiling(price: bigint, ceiling: bigint): void {
  if (price <= ceiling) return;
  throw new InputError(
    "GAS_TOO_DEAR",
    `Gas costs ${formatGwei(price)} gwei, over the ceiling of ${formatGwei(ceiling)}. Wait, name another endpoint with --rpc, or raise --max-gas-price.`,
  );
}

export function firstFees(market: Market, options: SenderOptions): Fees {
  const { gasPrice } = options;
  const ceiling = ceilingOf(market, options);
  checkCeiling(gasPrice ?? market.price, ceiling);
  return gasPrice === undefined ? capped(quoted(market), ceiling) : { most: gasPrice };
}

/** Half as much again, or the market's price if that is more. Undefined where the ceiling leaves no room to replace. */
export function raisedFees(last: Fees, market: Market, options: SenderOptions): Fees | undefined {
  const now = quoted(market);
  const raise = (fee: bigint, asked: bigint) => max(fee + fee / 2n + 1n, asked, options.gasPrice ?? 0n);
  const wanted =
    last.tip === undefined
      ? { most: raise(last.most, market.price) }
      : { most: raise(last.most, now.most), tip: raise(last.tip, now.tip ?? now.most) };
  const fees = capped(wanted, ceilingOf(market, options));
  // Pools take a replacement only for a tenth more.
  return fees.most * 10n > last.most * 11n ? fees : undefined;
}

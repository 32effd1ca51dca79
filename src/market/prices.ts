import { type Address, formatUnits, parseAbi, type PublicClient } from "viem";
import { BPS } from "../core/amounts.ts";
import { UnavailableError } from "../core/errors.ts";
import { PRICE_DECIMALS, type Quote } from "../core/terms.ts";
import type { Listing } from "../mandate/catalogue.ts";

/** One, in the 18 decimals of prices and multipliers. */
export const ONE = 10n ** BigInt(PRICE_DECIMALS);

export const BSC = 56;

export type Node = Pick<PublicClient, "readContract">;

export interface Stock extends Listing {
  symbol: string;
}

/** A quote before the calendar adds its session. */
export type Reading = Omit<Quote, "sessionEndsAt">;

/** Where the updater gets its prices. */
export interface PriceSource {
  name: string;
  /** Starts a round. The reader throws for a stock that it cannot vouch for; `posted` is what the oracle holds. */
  round(stocks: readonly Stock[], now: number): (stock: Stock, posted: Quote) => Promise<Reading>;
}

export const implausible = (message: string): UnavailableError => new UnavailableError("IMPLAUSIBLE_PRICE", message);

/** Whether `value` is within `bps` of `reference`. */
export const isNear = (value: bigint, reference: bigint, bps: bigint): boolean =>
  (value > reference ? value - reference : reference - value) * BPS <= reference * bps;

/** How far `value` is above `reference`, to the nearest basis point. */
export const premiumBps = (value: bigint, reference: bigint): number =>
  Number((2n * value * BPS + reference) / (2n * reference) - BPS);

/** A price for people and JSON, to a millionth of a dollar. */
export const formatPrice = (price: bigint): string => formatUnits((price + 5n * 10n ** 11n) / 10n ** 12n, 6);

export const formatMultiplier = (multiplier: bigint): string => formatUnits(multiplier, PRICE_DECIMALS);

const SCALED_TOKEN = parseAbi(["function uiMultiplier() view returns (uint256)"]);

export const liveMultiplier = (node: Node, address: Address): Promise<bigint> =>
  node.readContract({ address, abi: SCALED_TOKEN, functionName: "uiMultiplier" });

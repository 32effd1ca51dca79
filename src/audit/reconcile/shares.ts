// A share-based token, such as an xStock, keeps shares and shows them times a multiplier. Its transfers round, and its
// balances change with no transfer at all. Clients refuse to classify one, but an owner may have done so all the same.
import type { Address } from "viem";
import type { Inquiry } from "./inquiry.ts";
import { TRANSFER_SHARES } from "./movements.ts";

/** In base units of 18 decimals. A transfer loses under one share, which is worth as many units as the multiplier. */
const ROUNDING = 100n;

/** The token's own events say so. */
export const isShareBased = ({ seen }: Inquiry, token: Address): boolean =>
  seen.some(({ receipt }) =>
    receipt?.logs.some(({ address, topics }) => address === token && topics[0] === TRANSFER_SHARES),
  );

/** How far the events of one transfer may be from what it did to a balance. Only a plain stock may be in shares. */
export function roundingOf({ history }: Inquiry, token: Address): bigint {
  return history.plainStocks.has(token) && history.decimals.get(token) === 18 ? ROUNDING : 0n;
}

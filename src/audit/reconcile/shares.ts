// A share-based token, such as an xStock, keeps shares and shows them times a multiplier. Its transfers round, and its
// balances change with no transfer at all. Clients refuse to classify one, but an owner may have done so all the same.
import type { Address } from "viem";
import type { Inquiry } from "./inquiry.ts";
import { TRANSFER_SHARES } from "./movements.ts";

/** In base units of 18 decimals. A transfer loses under one share, which is worth as many units as the multiplier. */
const ROUNDING = 100n;

const known = new WeakMap<Inquiry, Set<Address>>();

/** The token's own events say so. */
export function isShareBased(inquiry: Inquiry, token: Address): boolean {
  if (!known.has(inquiry)) {
    const logs = inquiry.seen.flatMap(({ receipt }) => receipt?.logs ?? []);
    known.set(inquiry, new Set(logs.flatMap(({ address, topics }) => (topics[0] === TRANSFER_SHARES ? address : []))));
  }
  return known.get(inquiry)!.has(token);
}

/** How far the events of one transfer may be from what it did to a balance. Any other token is held to the unit. */
export const roundingOf = (inquiry: Inquiry, token: Address): bigint =>
  isShareBased(inquiry, token) && inquiry.history.decimals.get(token) === 18 ? ROUNDING : 0n;

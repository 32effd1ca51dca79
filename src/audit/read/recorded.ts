import { type Address, type Hex, toEventSelector } from "viem";
import type { Entry } from "../../core/entry.ts";
import { decodeEntry, EMPTY_RECORD_HASH, foldEntry, type RawEntry } from "../../core/record.ts";
import type { Evidence } from "./evidence.ts";
import type { Event, Log, Place } from "./rpc/shapes.ts";

export const RECORDED = toEventSelector("Recorded(bytes32,bytes)");

/** An entry and where it was made. `position` orders it among transactions and their logs. */
export type Recorded = Entry & { tx: Hex; block: number; position: bigint };

export type RecordedAs<Kind extends Entry["kind"]> = Recorded & { kind: Kind };

const LAST = 2 ** 32 - 1;

/** Blocks share timestamps, so order is by block, transaction and log. */
export const positionOf = ({ blockNumber, transactionIndex }: Place, logIndex = 0): bigint =>
  (BigInt(blockNumber) << 64n) | (BigInt(transactionIndex) << 32n) | BigInt(logIndex);

export const endOf = (blockNumber: number): bigint => positionOf({ blockNumber, transactionIndex: LAST }, LAST);

export const endOfTransaction = (position: bigint): bigint => position | BigInt(LAST);

export const blockOf = (position: bigint): number => Number(position >> 64n);

export const byPosition = (a: { position: bigint }, b: { position: bigint }): number => Number(a.position - b.position);

/** How many of the items, which are in order, come before a position. */
export function countBefore(items: readonly { position: bigint }[], position: bigint): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((items[middle] as { position: bigint }).position < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const isEntryOf = (covenant: Address, { address, topics }: Event): boolean =>
  address === covenant && topics[0] === RECORDED;

/** The data is one ABI-encoded `bytes`: a word of offset, a word of length, and the entry. */
const rawOf = ({ topics, data }: Event): RawEntry => ({
  subject: topics[1] ?? "0x",
  entry: `0x${data.slice(130, 130 + 2 * Number(`0x${data.slice(66, 130)}`))}`,
});

/** The two fields that chain an entry to the one before. They are NaN for an event too short to have them. */
export function linkOf(event: Event): { number: number; previousBlock: number } {
  const { entry } = rawOf(event);
  return { number: Number(entry.slice(0, 12)), previousBlock: Number(`0x${entry.slice(12, 22)}`) };
}

export const recordedFrom = (log: Log): Recorded => ({
  ...decodeEntry(rawOf(log)),
  tx: log.transactionHash,
  block: log.blockNumber,
  position: positionOf(log, log.logIndex),
});

/** The hash vouches for each entry's bytes, and each entry for the block of the one before. Places must rise. */
export function hashesTo(head: Evidence["head"], record: readonly Log[]): boolean {
  let [hash, block, position] = [EMPTY_RECORD_HASH, 0, 0n];
  for (const log of record) {
    const next = positionOf(log, log.logIndex);
    if (linkOf(log).previousBlock !== block || next <= position) return false;
    [hash, block, position] = [foldEntry(hash, rawOf(log)), log.blockNumber, next];
  }
  return hash === head.hash && block === head.lastBlock;
}

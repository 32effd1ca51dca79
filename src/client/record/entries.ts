import { type Hex, type Log, parseEventLogs } from "viem";
import { Covenant } from "../../chain/generated/Covenant.ts";
import type { Blocks } from "../../chain/rpc/ranges.ts";
import { sameAddress } from "../../core/address.ts";
import { type Decided, type Entry, type EntryHeader, isDecided } from "../../core/entry.ts";
import { UnavailableError } from "../../core/errors.ts";
import { decodeEntry } from "../../core/record.ts";
import type { Connection } from "../covenant/connection.ts";

export interface Place {
  tx: Hex;
  block: number;
}

export type RecordedEntry = Entry & Place;
export type RecordedDecision = EntryHeader & Decided & Place;

/** This Covenant's entries among a receipt's logs. */
export const entriesOf = (
  { covenant }: Pick<Connection, "covenant">,
  logs: Log<bigint, number, false>[],
): RecordedEntry[] =>
  parseEventLogs({ abi: Covenant.abi, eventName: "Recorded", logs })
    .filter((log) => sameAddress(log.address, covenant))
    .map((log) => ({ ...decodeEntry(log.args), tx: log.transactionHash, block: Number(log.blockNumber) }));

/** From the Covenant's creation to now. */
export const blocksOf = async ({ node, deployment }: Connection): Promise<Blocks> => ({
  fromBlock: BigInt(deployment.fromBlock),
  toBlock: await node.getBlockNumber(),
});

/** The entries of a block that is known to have some. Free endpoints refuse logs, so receipts are tried too. */
export async function entriesIn(connection: Connection, block: number): Promise<[RecordedEntry, ...RecordedEntry[]]> {
  const { node, covenant } = connection;
  const blockNumber = BigInt(block);
  const sources = [
    () => node.getLogs({ address: covenant, fromBlock: blockNumber, toBlock: blockNumber }),
    async () => (await node.getBlockReceipts({ blockNumber })).flatMap((receipt) => receipt.logs),
  ];
  for (const source of sources) {
    const [first, ...rest] = entriesOf(connection, await source().catch(() => []));
    if (first) return [first, ...rest];
  }
  throw new UnavailableError(
    "RECORD_UNREADABLE",
    `The endpoint serves neither the logs nor the receipts of block ${block}. Name one that does with --rpc.`,
  );
}

/** The decision that used an intent up, or failing that its latest hold. */
export function settlingDecision(entries: readonly RecordedEntry[], intent: Hex): RecordedDecision | undefined {
  return entries
    .filter(isDecided)
    .filter(({ subject, reasons }) => subject === intent && !reasons.includes("AlreadyUsed"))
    .toSorted((a, b) => a.number - b.number)
    .at(-1);
}

/**
 * What became of an intent that was made after block `since`. It follows the record's back-pointers, because an
 * empty answer to a log query proves nothing, and "never sent" must be certain before anything is sent again. It starts from
 * `head`, by default the latest that the endpoint has.
 */
export async function findDecision(
  connection: Connection,
  intent: Hex,
  since: number,
  head?: { lastBlock: number; count: number },
): Promise<RecordedDecision | undefined> {
  let { lastBlock: block, count: expected } = head ?? (await connection.read.status()).head;
  while (block >= since && expected > 0) {
    const entries = (await entriesIn(connection, block)).filter(({ number }) => number <= expected);
    const [first] = entries;
    if (!first || entries.at(-1)?.number !== expected || first.number + entries.length - 1 !== expected) {
      throw new UnavailableError(
        "RECORD_UNREADABLE",
        `The endpoint left entries out of block ${block}. Name another with --rpc.`,
      );
    }
    const found = settlingDecision(entries, intent);
    if (found) return found;
    [block, expected] = [first.previousBlock, first.number - 1];
  }
  return undefined;
}

import type { Hex } from "viem";
import { rethrowExplained } from "../../chain/failures.ts";
import { Covenant } from "../../chain/generated/Covenant.ts";
import { type Blocks, pagesOfLogs } from "../../chain/rpc/ranges.ts";
import { UnavailableError } from "../../core/errors.ts";
import type { Connection } from "../covenant/connection.ts";
import { entriesIn, entriesOf, type RecordedDecision, type RecordedEntry, settlingDecision } from "./entries.ts";

/** An endpoint that refuses a range of logs is next asked for this much less. */
const SHRINK = 32;
/** With more entries than this to go, they are not asked for all at once. */
const ENTRIES_AT_ONCE = 2_000;

/**
 * The record from `head` backwards, with no entry left out. Ranges of logs make it quick where the endpoint serves them,
 * and the back-pointers make it whole where it does not.
 */
export async function* entriesBack(
  connection: Connection,
  head: { lastBlock: number; count: number },
): AsyncGenerator<RecordedEntry> {
  const { node, covenant, deployment } = connection;
  const fetched = new Map<number, RecordedEntry>();
  const keep = (entries: RecordedEntry[]) => entries.forEach((entry) => fetched.set(entry.number, entry));
  let { lastBlock: block, count: number } = head;
  let span = Math.floor((block - deployment.fromBlock) * Math.min(1, ENTRIES_AT_ONCE / number));
  for (; number > 0; number--) {
    while (!fetched.has(number) && span > 0) {
      const range = { fromBlock: BigInt(Math.max(block - span, 0)), toBlock: BigInt(block) };
      keep(entriesOf(connection, await node.getLogs({ address: covenant, ...range }).catch(() => [])));
      if (!fetched.has(number)) span = Math.floor(span / SHRINK);
    }
    if (!fetched.has(number)) keep(await entriesIn(connection, block));
    const entry = fetched.get(number);
    if (!entry) {
      throw new UnavailableError(
        "RECORD_UNREADABLE",
        `The endpoint left entries out of block ${block}. Name another with --rpc.`,
      );
    }
    fetched.delete(number);
    yield entry;
    block = entry.previousBlock;
  }
}

/** A record no longer than this is walked, which needs no logs and skips the blocks between its entries. */
const LONGEST_WALK = 1_000;

/** What became of an intent of any age. Undefined if the record has no decision on it. */
export async function searchDecision(connection: Connection, intent: Hex): Promise<RecordedDecision | undefined> {
  const { node, read, covenant, deployment } = connection;
  const { head } = await read.status();
  const filter = { address: covenant, abi: Covenant.abi, eventName: "Recorded", args: { subject: intent } } as const;
  const query = async (blocks: Blocks) =>
    entriesOf(connection, await node.getContractEvents({ ...filter, ...blocks }).catch(rethrowExplained));
  const blocks = { fromBlock: BigInt(deployment.fromBlock), toBlock: BigInt(head.lastBlock) };
  for await (const some of head.count <= LONGEST_WALK ? entriesBack(connection, head) : pagesOfLogs(blocks, query)) {
    const found = settlingDecision([some].flat(), intent);
    if (found) return found;
  }
  return undefined;
}

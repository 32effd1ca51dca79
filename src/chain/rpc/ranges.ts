// Log queries over more blocks than an endpoint takes at once.
import { causesOf, UnavailableError } from "../../core/errors.ts";
import { classify, FAULTS } from "./faults.ts";

const MOST_QUERIES = 4_000;
const QUERIES_AT_ONCE = 4;

/** At most half: a stated limit can be wrong, or can be the very range that was refused. */
export function narrowed(width: number, message = ""): number {
  const stated = (message.match(/\b\d+\b/g) ?? []).map(Number).filter((limit) => limit > 0 && limit < width);
  return Math.min(Math.floor(width / 2), stated.length > 0 ? Math.max(...stated) : width);
}

function complaintIn(error: unknown): string | undefined {
  const said = [...causesOf(error)].map((cause) => ("details" in cause ? String(cause.details) : cause.message));
  return said.findLast((words) => words.includes(FAULTS.tooWide) || classify("eth_getLogs", words) === "tooWide");
}

export type Blocks = Record<"fromBlock" | "toBlock", bigint>;

/**
 * A query's logs in pages, the newest page first and each in the chain's order. The pages are as wide as the endpoint
 * takes. A caller that `needsAll` is told at once if they would be too many.
 */
export async function* pagesOfLogs<Log>(
  { fromBlock, toBlock }: Blocks,
  query: (blocks: Blocks) => Promise<Log[]>,
  needsAll = false,
): AsyncGenerator<Log[]> {
  const first = Number(fromBlock);
  let last = Number(toBlock);
  let [span, atOnce, queries] = [last - first + 1, 1, 0];
  while (last >= first) {
    if (queries + (needsAll ? (last - first) / span : 0) >= MOST_QUERIES) {
      throw new UnavailableError(
        "ENDPOINT_FAILED",
        `The endpoint serves logs ${span} blocks at a time, too few to search back to block ${first}. Name another with --rpc.`,
      );
    }
    const ends = Array.from({ length: atOnce }, (_, index) => last - index * span).filter((end) => end >= first);
    const pages = await Promise.allSettled(
      ends.map((end) => query({ fromBlock: BigInt(Math.max(end - span + 1, first)), toBlock: BigInt(end) })),
    );
    [queries, atOnce] = [queries + pages.length, QUERIES_AT_ONCE];
    for (const page of pages) {
      if (page.status === "rejected") {
        const complaint = complaintIn(page.reason);
        if (complaint === undefined || span === 1) throw page.reason;
        [span, atOnce] = [narrowed(span, complaint), 1];
        break;
      }
      yield page.value;
      last -= span;
    }
  }
}

/** All of a query's logs, oldest first. */
export async function allLogs<Log>(blocks: Blocks, query: (blocks: Blocks) => Promise<Log[]>): Promise<Log[]> {
  const pages: Log[][] = [];
  for await (const page of pagesOfLogs(blocks, query, true)) pages.push(page);
  return pages.reverse().flat();
}

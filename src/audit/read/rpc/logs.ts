// Log queries. What they return is a hint, to be checked against the record's hash or a receipt.
import type { Address, Hex } from "viem";
import { z } from "zod";
import { type Endpoint, mayPass } from "../../../chain/rpc/endpoint.ts";
import { narrowed } from "../../../chain/rpc/ranges.ts";
import type { Pool } from "./pool.ts";
import { type Log, logSchema, tagOf } from "./shapes.ts";

export interface Filter {
  address: Address[];
  topics: (Hex[] | null)[];
}

export interface Range {
  fromBlock: number;
  toBlock: number;
}

/** After a timeout, or a refusal that gives no reason, the next query is this many times narrower. */
const STEEP = 64;

const matches = ({ address, topics }: Filter, log: Log): boolean =>
  address.includes(log.address) && topics.every((any, index) => any?.includes(log.topics[index] as Hex) ?? true);

/** The logs of as many of a range's last blocks as the endpoint takes in one query. */
export async function latestLogs(
  pool: Pool,
  endpoint: Endpoint,
  filter: Filter,
  range: Range,
): Promise<{ fromBlock: number; logs: Log[] } | undefined> {
  const { toBlock } = range;
  let [span, patient] = [endpoint.span, false];
  while (span >= 1 && toBlock <= endpoint.head) {
    const fromBlock = Math.max(range.fromBlock, toBlock - span + 1);
    const isWanted = (log: Log) => log.blockNumber >= fromBlock && log.blockNumber <= toBlock && matches(filter, log);
    const question = {
      method: "eth_getLogs",
      params: [{ ...filter, fromBlock: tagOf(fromBlock), toBlock: tagOf(toBlock) }],
      read: (result: unknown) => z.array(logSchema).parse(result).filter(isWanted),
    };
    const reply = await endpoint.ask(question.method, question.params, patient);
    const { value: logs } = pool.answerOf(endpoint, question, reply);
    if (logs) return { fromBlock, logs };
    if ("result" in reply) break;

    const width = toBlock - fromBlock + 1;
    if (reply.fault === "tooWide") span = endpoint.span = narrowed(width, reply.message);
    // A pruned endpoint may still have the newest blocks.
    else if (reply.fault === "pruned") span = Math.floor(width / STEEP);
    else if (patient || !mayPass(reply)) break;
    else [span, patient] = [reply.fault === "timeout" ? (endpoint.span = Math.ceil(width / STEEP)) : span, true];
  }
  return undefined;
}

/** One endpoint's logs, back from the range's end for as far as it serves them in `queries` queries. */
export async function scanLogs(
  pool: Pool,
  endpoint: Endpoint,
  filter: Filter,
  range: Range,
  queries: number,
): Promise<{ fromBlock: number; logs: Log[] }> {
  const pages: Log[][] = [];
  let toBlock = Math.min(range.toBlock, endpoint.head);
  while (toBlock >= range.fromBlock && pages.length < queries) {
    const page = await latestLogs(pool, endpoint, filter, { fromBlock: range.fromBlock, toBlock });
    if (!page) break;
    pages.push(page.logs);
    toBlock = page.fromBlock - 1;
  }
  return { fromBlock: toBlock + 1, logs: pages.flat() };
}

// Fetches the record by its back-pointers: in one query where logs are served, and block by block where they are not.
import type { Evidence } from "./evidence.ts";
import type { Progress } from "../options.ts";
import { hashesTo, isEntryOf, linkOf, RECORDED } from "./recorded.ts";
import type { Endpoint } from "../../chain/rpc/endpoint.ts";
import { latestLogs } from "./rpc/logs.ts";
import type { Reader } from "./rpc/reader.ts";
import { type Log, logsOf, type Receipt } from "./rpc/shapes.ts";

type Wanted = Pick<Evidence, "covenant" | "createdIn" | "head">;

/** Offers the logs that may hold a block's entries, and perhaps those of earlier blocks. */
type Supply = (block: number) => Promise<Log[]>;

/** An endpoint is no longer asked for logs once this many answers in a row lack the entry that must be there. */
const MISSES = 3;

const flatLogs = (receipts: readonly (Receipt | undefined)[] = []): Log[] =>
  receipts.flatMap((receipt) => (receipt ? logsOf(receipt) : []));

function logsFrom(reader: Reader, endpoint: Endpoint, { covenant }: Wanted, fromBlock: number): Supply {
  const filter = { address: [covenant], topics: [[RECORDED]] };
  let misses = 0;
  return async (toBlock) => {
    if (misses === MISSES || toBlock > endpoint.head) return [];
    const { logs = [] } = (await latestLogs(reader.pool, endpoint, filter, { fromBlock, toBlock })) ?? {};
    misses = logs.some(({ blockNumber }) => blockNumber === toBlock) ? 0 : misses + 1;
    return logs;
  };
}

/** The receipts of a block's calls to the Covenant, which is far fewer than all of them. */
async function directCalls(reader: Reader, { covenant }: Wanted, block: number): Promise<Log[]> {
  const calls = (await reader.transactionsIn(block))?.filter(({ to }) => to === covenant) ?? [];
  return flatLogs(await Promise.all(calls.map(({ hash }) => reader.receipt(hash, block))));
}

/** The entries after `known`, in order; or the block in which one could not be found. */
async function walkBack(
  wanted: Wanted,
  known: readonly Log[],
  supplies: Supply[],
  onProgress: (progress: Progress) => void,
): Promise<Log[] | number> {
  const { covenant, head } = wanted;
  const [offered, walked] = [new Map<string, Log>(), [] as Log[]];
  let block = head.lastBlock;
  for (let number = head.count; number > known.length; number -= 1) {
    const key = `${block}/${number}`;
    for (const supply of supplies) {
      if (offered.has(key)) break;
      for (const log of await supply(block)) {
        if (isEntryOf(covenant, log)) offered.set(`${log.blockNumber}/${linkOf(log).number}`, log);
      }
      onProgress({ step: "record", done: walked.length, total: head.count - known.length });
    }
    const log = offered.get(key);
    if (!log) return block;
    walked.push(log);
    block = linkOf(log).previousBlock;
    if (!(block <= log.blockNumber)) return log.blockNumber;
  }
  return walked.reverse();
}

/**
 * The whole record, if it hashes to the head. A forged entry shows only in that hash, so each endpoint gets a turn at
 * being believed first, and the last turn believes only proven receipts.
 */
export async function fetchRecord(
  reader: Reader,
  wanted: Wanted,
  known: readonly Log[],
  onProgress: (progress: Progress) => void,
): Promise<{ record: Log[] } | { missingBlock?: number }> {
  const { endpoints } = reader.pool;
  const fromBlock = known.at(-1)?.blockNumber ?? wanted.createdIn;
  const proven: Supply = async (block) => flatLogs(await reader.provenReceipts(block));
  const turns = endpoints.map((_, first): Supply[] => [
    ...[...endpoints.slice(first), ...endpoints.slice(0, first)].map((one) => logsFrom(reader, one, wanted, fromBlock)),
    async (block) => flatLogs((await reader.offeredReceipts(block)).flat()),
    (block) => directCalls(reader, wanted, block),
    proven,
  ]);

  let missingBlock: number | undefined;
  let wasForged = false;
  for (const supplies of [...turns, [proven]]) {
    const walked = await walkBack(wanted, known, supplies, onProgress);
    if (typeof walked === "number") missingBlock = Math.min(missingBlock ?? walked, walked);
    else if (hashesTo(wanted.head, [...known, ...walked])) return { record: [...known, ...walked] };
    else wasForged = true;
  }
  return wasForged ? {} : { missingBlock };
}

// `--full`: finds every transfer and approval of a watched token, so that no inflow can hide an outflow.
import type { Address, Hex } from "viem";
import type { Live } from "../read/fetch.ts";
import type { History } from "./history.ts";
import type { Inquiry } from "./inquiry.ts";
import { APPROVAL, passageOf, TRANSFER } from "./movements.ts";
import type { Endpoint } from "../../chain/rpc/endpoint.ts";
import { blockOf, positionOf, RECORDED } from "../read/recorded.ts";
import { type Filter, latestLogs, type Range, scanLogs } from "../read/rpc/logs.ts";
import { mayHold } from "../read/rpc/proofs.ts";
import { type Log, logsOf } from "../read/rpc/shapes.ts";
import { strayedFromTabs } from "./sightings.ts";
import { fetchPointedAt, isOfValue, topicOf } from "../read/search.ts";

const MOST_QUERIES = 20_000;
/** A node that lags answers with too few logs and no error, so the newest blocks are always read from their headers. */
const TAIL = 128;
/** Up to this many blocks can be read that way where no logs are served. */
const MOST_HEADERS = 2_000;
/** Geth takes at most 1,000 values for one topic. */
const TABS_PER_QUERY = 500;

export interface Transfer {
  tx: Hex;
  block: number;
  token: Address;
  from: Address;
  to: Address;
  /** In base units. */
  amount: string;
  /** Such as "25 USDT". */
  words: string;
}

const accountsOf = ({ tenures }: History, vault: Address): Address[] => [
  ...new Set([vault, ...tenures.map(({ wallet }) => wallet)]),
];

/** An empty answer proves nothing, so an endpoint must first show the newest entry from before the range. */
async function keepsLogs({ reader, evidence }: Live, endpoint: Endpoint, { fromBlock }: Range): Promise<boolean> {
  const block = evidence.record.findLast(({ blockNumber }) => blockNumber <= fromBlock)?.blockNumber ?? fromBlock;
  const filter = { address: [evidence.covenant], topics: [[RECORDED]] };
  const page = await latestLogs(reader.pool, endpoint, filter, { fromBlock: block, toBlock: block });
  return (page?.logs.length ?? 0) > 0;
}

/** Every endpoint's logs, and the last block up to which one of them served the whole range. */
async function byLogs(live: Live, filters: Filter[], range: Range): Promise<{ logs: Log[]; toBlock: number }> {
  const { pool } = live.reader;
  const scans = await Promise.all(
    pool.endpoints.map(async (endpoint) => {
      const isKept = await keepsLogs(live, endpoint, range);
      const found = await Promise.all(filters.map((filter) => scanLogs(pool, endpoint, filter, range, MOST_QUERIES)));
      const isWhole = isKept && found.every(({ fromBlock }) => fromBlock <= range.fromBlock);
      return { logs: found.flatMap(({ logs }) => logs), toBlock: isWhole ? endpoint.head : 0 };
    }),
  );
  return { logs: scans.flatMap(({ logs }) => logs), toBlock: Math.max(...scans.map(({ toBlock }) => toBlock)) };
}

/** Undefined unless every block was read. */
export async function byHeaders(
  { reader }: Live,
  tokens: Address[],
  topics: Hex[],
  range: Range,
): Promise<Log[] | undefined> {
  const logs: Log[] = [];
  const blocks = Array.from({ length: range.toBlock - range.fromBlock + 1 }, (_, index) => range.fromBlock + index);
  for (const header of await Promise.all(blocks.map((block) => reader.header(block)))) {
    if (!header) return undefined;
    if (![tokens, topics].every((items) => items.some((item) => mayHold(header.logsBloom, item)))) continue;
    const receipts = await reader.provenReceipts(header.number);
    if (!receipts) return undefined;
    const isOurs = (log: Log) => tokens.includes(log.address) && log.topics.some((topic) => topics.includes(topic));
    logs.push(...receipts.flatMap(logsOf).filter(isOurs));
  }
  return logs;
}

interface Query {
  address: Address[];
  accounts: Hex[];
  filters: Filter[];
  isWanted: (log: Log) => boolean;
}

/** Fetches the transactions of the logs that are wanted. False unless every block could be read. */
async function readMatching(live: Live, { address, accounts, filters, isWanted }: Query, range: Range) {
  const { evidence } = live;
  if (range.fromBlock > range.toBlock || address.length === 0) return true;

  const scanned = await byLogs(live, filters, range);
  const fromBlock = Math.max(Math.min(scanned.toBlock, range.toBlock - TAIL) + 1, range.fromBlock);
  const isNear = range.toBlock - fromBlock < MOST_HEADERS;
  const tail = isNear ? await byHeaders(live, address, accounts, { ...range, fromBlock }) : undefined;
  const logs = [...scanned.logs, ...(tail ?? [])].filter(isWanted);
  await fetchPointedAt(live, logs);

  // A log whose block turns out not to have its transaction was forged, and leaves nothing unread.
  const absent = new Set(evidence.absent.map(({ hash }) => hash));
  const isRead = ({ transactionHash: hash }: Log) => evidence.transactions[hash]?.receipt ?? absent.has(hash);
  return tail !== undefined && logs.every(isRead);
}

function readTransfers(live: Live, address: Address[], accounts: Hex[], range: Range): Promise<boolean> {
  const filters = [
    { address, topics: [[TRANSFER, APPROVAL], accounts] },
    { address, topics: [[TRANSFER], null, accounts] },
  ];
  return readMatching(live, { address, accounts, filters, isWanted: isOfValue }, range);
}

/** Fetches the transactions in which a tab paid anyone but its payee or the Vault. Those of its honest calls are left. */
async function readTabs(live: Live, history: History, range: Range): Promise<boolean> {
  const { evidence } = live;
  const isStray = (log: Log) => strayedFromTabs({ history, evidence }, [log]).length > 0;
  const tabs = [...history.tabs];
  const address = [...new Set(tabs.map(([, { token }]) => token))];
  const accounts = tabs.map(([tab]) => topicOf(tab));
  const filters = Array.from({ length: Math.ceil(tabs.length / TABS_PER_QUERY) }, (_, index) => ({
    address,
    topics: [[TRANSFER], accounts.slice(index * TABS_PER_QUERY, (index + 1) * TABS_PER_QUERY)],
  }));
  return readMatching(live, { address, accounts, filters, isWanted: isStray }, range);
}

/** Moves `itemisedTo` up to the pinned block, if every block on the way could be read. */
export async function itemise(live: Live, history: History): Promise<void> {
  const { evidence } = live;
  const { itemisedTo, createdIn, pin } = evidence;
  const [tokens, accounts] = [[...history.watchedFrom.keys()], accountsOf(history, evidence.vault).map(topicOf)];
  const range = { fromBlock: Math.max(itemisedTo + 1, createdIn), toBlock: pin.block };
  if (!(await readTransfers(live, tokens, accounts, range)) || !(await readTabs(live, history, range))) return;
  evidence.itemisedTo = pin.block;

  // A token may be deposited before it is listed. No verdict rests on those blocks, so failing to read them is no gap.
  const newlyListed = [...history.watchedFrom].flatMap(([token, from]) => (blockOf(from) > itemisedTo ? token : []));
  await readTransfers(live, newlyListed, accounts, { fromBlock: createdIn, toBlock: itemisedTo });
}

/** Every transfer of a watched token to or from the Vault or the enrolled wallet, even from before it was listed. */
export function transfersIn(inquiry: Inquiry): Transfer[] {
  const { seen, history, evidence } = inquiry;
  return seen.flatMap(({ receipt, transaction }) =>
    (receipt?.logs ?? []).flatMap((event) => {
      const [passage, position] = [passageOf(TRANSFER, event), positionOf(transaction, event.logIndex)];
      const ours = [evidence.vault, history.tenureAt(position)?.wallet];
      if (!passage || passage.amount === 0n || !history.watchedFrom.has(passage.token)) return [];
      if (!ours.includes(passage.from) && !ours.includes(passage.to)) return [];
      const [{ token, amount }, { hash: tx, blockNumber: block }] = [passage, transaction];
      return { tx, block, ...passage, amount: String(amount), words: inquiry.amounts([token, amount]) };
    }),
  );
}

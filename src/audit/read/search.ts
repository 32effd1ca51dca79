// Looks for the transactions behind a stretch that does not close: by logs, by bisecting old state, or block by block.
// Each way only points at a transaction. What it did is then read from its receipt.
import { type Address, erc20Abi, type Hex, pad } from "viem";
import { Vault } from "../../chain/generated/Vault.ts";
import { withdrawnSince } from "../reconcile/balances.ts";
import { adopt, fetchTransaction, type Live, runAll } from "./fetch.ts";
import type { Hole, Shortfall } from "../reconcile/inquiry.ts";
import { APPROVAL, passageOf, TRANSFER } from "../reconcile/movements.ts";
import { authorityOf } from "../reconcile/nonces.ts";
import { countBefore, endOf } from "./recorded.ts";
import { view } from "./rpc/calls.ts";
import { type Filter, type Range, scanLogs } from "./rpc/logs.ts";
import { type Log, logsOf } from "./rpc/shapes.ts";

/** What one run may spend on searching. With a checkpoint, the next run goes on from what was found. */
const BUDGET = { logQueries: 2_000, bisections: 500, blocks: 2_000 };
const QUERIES_A_STRETCH = 64;
const BLOCKS_A_STRETCH = 1_000;
const BLOCKS_AT_ONCE = 20;

export const topicOf = (account: Address): Hex => pad(account.toLowerCase() as Hex);

/** Anyone can make a token announce a transfer of nothing, so those point nowhere. */
export const isOfValue = (log: Log): boolean =>
  ((passageOf(TRANSFER, log) ?? passageOf(APPROVAL, log))?.amount ?? 0n) > 0n;

export async function fetchPointedAt(live: Live, logs: readonly Log[]): Promise<void> {
  const blocks = new Map(logs.filter(isOfValue).map((log) => [`${log.transactionHash} ${log.blockNumber}`, log]));
  const fetches = [...blocks.values()].map(
    (log) => () => fetchTransaction(live, log.transactionHash, log.blockNumber, true),
  );
  await runAll(live, "search", fetches);
}

/** The first block by whose end `hasHappened`. Old state is what goes missing, so no answer counts as "not yet". */
async function bisect(
  { fromBlock, toBlock }: Range,
  hasHappened: (block: number) => Promise<boolean>,
): Promise<number> {
  let [low, high] = [fromBlock, toBlock];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (await hasHappened(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** From both ends inward, since a wallet's transactions keep each other company. */
function* blocksOf({ fromBlock, toBlock }: Range): Generator<number> {
  for (let [low, high] = [fromBlock, toBlock]; low <= high; low += 1, high -= 1) yield* new Set([high, low]);
}

export class Search {
  readonly #live: Live;
  readonly #left = { ...BUDGET };

  constructor(live: Live) {
    this.#live = live;
  }

  async #byLogs(filter: Filter, range: Range): Promise<void> {
    const { pool } = this.#live.reader;
    const scans = pool.endpoints.map(async (endpoint) => {
      const queries = Math.ceil((range.toBlock - range.fromBlock + 1) / endpoint.span) || 1;
      if (queries > Math.min(QUERIES_A_STRETCH, this.#left.logQueries)) return [];
      this.#left.logQueries -= queries;
      return (await scanLogs(pool, endpoint, filter, range, QUERIES_A_STRETCH)).logs;
    });
    await fetchPointedAt(this.#live, (await Promise.all(scans)).flat());
  }

  /** Stops at the first group of blocks in which `look` finds something. */
  async #byBlocks(range: Range, look: (block: number) => Promise<boolean>): Promise<void> {
    const blocks = blocksOf(range);
    for (let looked = 0; looked < BLOCKS_A_STRETCH && this.#left.blocks > 0; looked += BLOCKS_AT_ONCE) {
      const group = Array.from({ length: BLOCKS_AT_ONCE }, () => blocks.next().value as number | undefined);
      const present = group.filter((block) => block !== undefined);
      this.#left.blocks -= present.length;
      if (present.length === 0 || (await Promise.all(present.map(look))).includes(true)) return;
    }
  }

  async #takeNonces({ wallet, first, last }: Hole, block: number): Promise<boolean> {
    const live = this.#live;
    const isMissing = (nonce: number | bigint) => nonce >= first && nonce <= last;
    const found = (await live.reader.transactionsIn(block))?.filter(
      ({ from, nonce, authorizationList }) =>
        (from === wallet && isMissing(nonce)) ||
        authorizationList?.some((one) => isMissing(one.nonce) && authorityOf(one, live.evidence.chainId) === wallet),
    );
    const unknown = found?.filter(({ hash }) => !live.evidence.transactions[hash]) ?? [];
    for (const transaction of unknown) adopt(live, transaction);
    return unknown.length > 0;
  }

  async #takeLosses({ account, token }: Shortfall, block: number): Promise<boolean> {
    const live = this.#live;
    const logs = (await live.reader.provenReceipts(block))?.flatMap(logsOf) ?? [];
    const unknown = logs.filter((log) => {
      const { from, to, amount = 0n } = passageOf(TRANSFER, log) ?? {};
      const isOurs = log.address === token && amount > 0n && (from === account || to === account);
      return isOurs && !live.evidence.transactions[log.transactionHash]?.receipt;
    });
    await fetchPointedAt(live, unknown);
    return unknown.some((log) => live.evidence.transactions[log.transactionHash]?.receipt);
  }

  /** The ways to fill a hole, cheapest first. */
  waysToFill(hole: Hole, tokens: Address[]): (() => Promise<unknown>)[] {
    const live = this.#live;
    const { wallet, first, last, fromBlock, toBlock } = hole;
    const { entries, reader } = live;
    const bisections = async () => {
      for (let nonce = first; nonce <= last && this.#left.bisections-- > 0; nonce += 1) {
        const block = await bisect(hole, async (middle) => ((await reader.nonce(wallet, middle)) ?? 0) > nonce);
        if (!(await this.#takeNonces({ ...hole, first: nonce, last: nonce }, block))) return;
      }
    };
    // The wallet may have sent entries that anyone can send, such as a payment under a grant of its own.
    const ownEntries = async () => {
      const within = entries.slice(countBefore(entries, endOf(fromBlock - 1)), countBefore(entries, endOf(toBlock)));
      const sent = await Promise.all(
        within.filter(({ tx }) => !live.evidence.transactions[tx]).map(({ tx }) => reader.transaction(tx)),
      );
      for (const transaction of sent) if (transaction?.from === wallet) adopt(live, transaction);
    };
    return [
      () => this.#byLogs({ address: tokens, topics: [[TRANSFER, APPROVAL], [topicOf(wallet)]] }, hole),
      bisections,
      ownEntries,
      () => this.#byBlocks(hole, (block) => this.#takeNonces(hole, block)),
    ];
  }

  waysToExplain(shortfall: Shortfall): (() => Promise<unknown>)[] {
    const { reader, evidence } = this.#live;
    const { account, token, expectedAt } = shortfall;
    const heldAt = async (block: number) => {
      if (account !== evidence.vault) return reader.pool.agreed(view(block, token, erc20Abi, "balanceOf", account));
      const funds = await reader.pool.agreed(view(block, account, Vault.abi, "fundsOf", token));
      return funds && funds.balance + withdrawnSince(shortfall.withdrawn, funds.withdrawn);
    };
    const hasFallen = async (block: number) => ((await heldAt(block)) ?? expectedAt(block)) < expectedAt(block);
    return [
      () => this.#byLogs({ address: [token], topics: [[TRANSFER], [topicOf(account)]] }, shortfall),
      async () => this.#left.bisections-- > 0 && this.#takeLosses(shortfall, await bisect(shortfall, hasFallen)),
      () => this.#byBlocks(shortfall, (block) => this.#takeLosses(shortfall, block)),
    ];
  }
}

// Deposits and the owner's withdrawals are not entries. Their sums follow from the balances on the record, so they are
// known with no logs. Events only add when, by whom and in which transaction, and only if they come to those sums.
import type { Address, Hex } from "viem";
import { Vault } from "../../chain/generated/Vault.ts";
import { sum } from "../../core/amounts.ts";
import { withdrawnSince } from "../reconcile/balances.ts";
import { History } from "../reconcile/history.ts";
import { Inquiry } from "../reconcile/inquiry.ts";
import { byHeaders } from "../reconcile/itemise.ts";
import { type Move, passageOf, TRANSFER, WITHDRAWN } from "../reconcile/movements.ts";
import { type Series, seriesOf, type Sighting, vaultMovesOf } from "../reconcile/sightings.ts";
import type { AuditRun } from "../run.ts";
import { fetchTime, type Live, runAll } from "./fetch.ts";
import { blockOf, byPosition, countBefore, endOf, positionOf, type Recorded } from "./recorded.ts";
import { view } from "./rpc/calls.ts";
import { type Range, scanLogs } from "./rpc/logs.ts";
import { type Log, logsOf } from "./rpc/shapes.ts";
import { topicOf } from "./search.ts";

/** A change in the Vault's balance that no entry made. Its `amount` is negative for money that left. */
export interface OutsideMove extends Move {
  /** A loss is money that left with no withdrawal by the owner, as when an issuer seizes it. */
  kind: "deposit" | "withdrawal" | "loss";
  /** Without a `tx`, this is when its effect was first seen. */
  time: number;
  tx?: Hex;
  /** Who sent a deposit, or got the rest. */
  party?: Address;
  /** Without a `tx`, the last time at which it had not happened. */
  after?: number;
}

type Seen = Pick<Sighting, "position" | "time" | "balance" | "withdrawn">;

/** From one sighting of a balance to the next, where the entries do not explain the change. */
interface Stretch extends Range {
  token: Address;
  from: Seen;
  to: Seen;
  withdrawn: bigint;
  /** Deposits less losses. */
  arrived: bigint;
  /** The transactions of the entries that moved this token, up to and at both ends. */
  decided: Set<Hex>;
}

/** What one run may spend on dating movements. */
const BUDGET = { logQueries: 3_000, readings: 3_000, headers: 2_000 };

/** Each balance that the Vault or a wallet was seen to have. A token that was never listed is seen only at the end. */
export function sightingsOf({ evidence, entries }: AuditRun): Pick<Series, "account" | "token" | "sightings">[] {
  const series = seriesOf(new Inquiry(evidence, entries, new Set()));
  const { vault: account, pin, readings } = evidence;
  const unlisted = (readings.at(-1)?.funds ?? []).flatMap(({ token, vault }) => {
    if (!vault || series.some((one) => one.account === account && one.token === token)) return [];
    const sighting = { ...vault, position: endOf(pin.block), time: pin.time, moved: 0n, deficit: 0n };
    return { account, token, sightings: [sighting] };
  });
  return [...series, ...unlisted];
}

function stretchesOf(history: History, token: Address, sightings: readonly Seen[]): Stretch[] {
  const { entries } = history;
  const [{ block, time }] = entries as [Recorded];
  const empty = { position: endOf(block - 1) + 1n, time, balance: 0n, withdrawn: 0n };
  const moves = entries.flatMap((entry) =>
    vaultMovesOf(history, entry)
      .filter((move) => move.token === token && move.amount !== 0n)
      .map(({ amount }) => ({ amount, position: entry.position, tx: entry.tx })),
  );
  return sightings.flatMap((to, index) => {
    const from = sightings[index - 1] ?? empty;
    const [first, last] = [countBefore(moves, from.position), countBefore(moves, to.position)];
    const withdrawn = withdrawnSince(from.withdrawn, to.withdrawn);
    const arrived = to.balance + withdrawn - from.balance - sum(moves.slice(first, last).map(({ amount }) => amount));
    if (withdrawn === 0n && arrived === 0n) return [];
    const decided = new Set(moves.slice(first, last + 1).map(({ tx }) => tx));
    const range = { fromBlock: blockOf(from.position), toBlock: blockOf(to.position) };
    return { token, from, to, withdrawn, arrived, decided, ...range };
  });
}

type Found = Omit<OutsideMove, "time"> & { log: Log };

/** The stretch's movements among the logs, if they come to exactly its sums. */
function movesAmong(logs: readonly Log[], stretch: Stretch, vault: Address): Found[] | undefined {
  const { token, from, to, decided } = stretch;
  const placed = new Map(logs.map((log) => [positionOf(log, log.logIndex), log]));
  const within = [...placed].filter(([position]) => from.position <= position && position < to.position);
  const withdrawals = within.flatMap(([position, log]): Found[] => {
    const passage = passageOf(WITHDRAWN, log);
    if (passage?.token !== vault || passage.from !== token || passage.amount === 0n) return [];
    const { to: party, amount } = passage;
    return [{ kind: "withdrawal", token, amount: -amount, party, position, tx: log.transactionHash, log }];
  });
  const withdrawing = new Set(withdrawals.map(({ tx }) => tx));
  const others = within.flatMap(([position, log]): Found[] => {
    const [passage, tx] = [passageOf(TRANSFER, log), log.transactionHash];
    if (passage?.token !== token || passage.amount === 0n || passage.from === passage.to || decided.has(tx)) return [];
    const { amount } = passage;
    if (passage.to === vault) return [{ kind: "deposit", token, amount, party: passage.from, position, tx, log }];
    if (passage.from !== vault || withdrawing.has(tx)) return [];
    return [{ kind: "loss", token, amount: -amount, party: passage.to, position, tx, log }];
  });
  const total = (moves: Found[]) => sum(moves.map(({ amount }) => amount));
  const addsUp = total(withdrawals) === -stretch.withdrawn && total(others) === stretch.arrived;
  return addsUp ? [...withdrawals, ...others] : undefined;
}

function undated({ token, from, to, withdrawn, arrived }: Stretch): OutsideMove[] {
  const common = { token, position: to.position - 1n, time: to.time, after: from.time };
  const moves: OutsideMove[] = [
    { ...common, kind: arrived > 0n ? "deposit" : "loss", amount: arrived },
    { ...common, kind: "withdrawal", amount: -withdrawn },
  ];
  return moves.filter(({ amount }) => amount !== 0n);
}

/** The ways to a stretch's events, cheapest first: by logs, by bisecting old state, and block by block. */
function waysToEvents(live: Live, stretch: Stretch, left: typeof BUDGET): (() => Promise<Log[]>)[] {
  const { reader, evidence } = live;
  const [{ pool }, { vault }, { token, fromBlock, toBlock }] = [reader, evidence, stretch];
  const spend = (what: keyof typeof BUDGET, cost: number) => cost <= left[what] && (left[what] -= cost) >= 0;
  const blocks = toBlock - fromBlock + 1;
  const filters = [
    { address: [token], topics: [[TRANSFER], null, [topicOf(vault)]] },
    { address: [token], topics: [[TRANSFER], [topicOf(vault)]] },
    { address: [vault], topics: [[WITHDRAWN], [topicOf(token)]] },
  ];
  const byLogs = pool.endpoints.map((endpoint) => async () => {
    const logs: Log[] = [];
    for (const filter of filters) {
      const queries = Math.ceil(blocks / endpoint.span) || 1;
      if (movesAmong(logs, stretch, vault) || !spend("logQueries", queries)) break;
      logs.push(...(await scanLogs(pool, endpoint, filter, stretch, queries + left.logQueries)).logs);
    }
    return logs;
  });

  const fundsAt = async (block: number) => {
    const funds = spend("readings", 1) && (await pool.agreed(view(block, vault, Vault.abi, "fundsOf", token)));
    return { block, funds: funds ? `${funds.balance} ${funds.withdrawn}` : undefined };
  };
  type Reading = Awaited<ReturnType<typeof fundsAt>>;
  const changesBetween = async (low: Reading, high: Reading): Promise<number[]> => {
    if (!low.funds || !high.funds || low.funds === high.funds) return [];
    if (high.block - low.block === 1) return [high.block];
    const middle = await fundsAt(Math.floor((low.block + high.block) / 2));
    return (await Promise.all([changesBetween(low, middle), changesBetween(middle, high)])).flat();
  };
  const byState = async () => {
    const inside = blocks > 2 ? await changesBetween(await fundsAt(fromBlock), await fundsAt(toBlock - 1)) : [];
    const receipts = await Promise.all([fromBlock, ...inside, toBlock].map((block) => reader.provenReceipts(block)));
    return receipts.flatMap((ofBlock = []) => ofBlock.flatMap(logsOf));
  };
  const byBlocks = async () =>
    (spend("headers", blocks) && (await byHeaders(live, [token, vault], [vault, token].map(topicOf), stretch))) || [];
  return [...byLogs, byState, byBlocks];
}

/** Every change in the Vault's balances that no entry made, in order. It adds the events that it finds to the evidence. */
export async function outsideMovesOf(run: AuditRun, series = sightingsOf(run)): Promise<OutsideMove[]> {
  const { evidence, entries, reader, lent } = run;
  const { vault } = evidence;
  const live = reader && { ...run, reader };
  const kept = [...(evidence.transfers ?? []), ...(lent?.evidence.transfers ?? [])]
    .map((log) => ({ log, position: positionOf(log, log.logIndex) }))
    .sort(byPosition);
  const [moves, events, left] = [[] as OutsideMove[], [] as Log[], { ...BUDGET }];

  async function itemise(stretch: Stretch): Promise<void> {
    const { from, to } = stretch;
    const known = kept.slice(countBefore(kept, from.position), countBefore(kept, to.position)).map(({ log }) => log);
    let found = movesAmong(known, stretch, vault);
    for (const way of live ? waysToEvents(live, stretch, left) : []) found ??= movesAmong(await way(), stretch, vault);
    const untimed = new Set(found?.map(({ log }) => log.blockNumber).filter((block) => !evidence.times[block]));
    if (live) await Promise.all([...untimed].map((block) => fetchTime(live, block)));
    const dated = found?.flatMap(({ log, ...move }) => {
      const time = evidence.times[log.blockNumber];
      return time === undefined ? [] : { ...move, time };
    });
    events.push(...(found ?? []).map(({ log }) => log));
    moves.push(...(dated && dated.length === found?.length ? dated : undated(stretch)));
  }

  const history = new History(entries);
  const stretches = series.flatMap(({ account, token, sightings }) =>
    account === vault ? stretchesOf(history, token, sightings) : [],
  );
  // The newest first, since the budget may not reach them all.
  const tasks = stretches.sort((a, b) => b.toBlock - a.toBlock).map((stretch) => () => itemise(stretch));
  await runAll(run, "search", tasks);
  evidence.transfers = events.sort((a, b) => a.blockNumber - b.blockNumber || a.logIndex - b.logIndex);
  return moves.sort(byPosition);
}

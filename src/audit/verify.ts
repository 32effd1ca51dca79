import { checkBalances } from "./reconcile/balances.ts";
import { inspectCovenant } from "./judge/build.ts";
import { checkAuthorship, checkCode, checkTransactions, totalGas } from "./reconcile/transactions.ts";
import { knownIn } from "./read/evidence.ts";
import { fetchNonce, fetchTime, fetchTransaction, type Live, proveBlock, runAll } from "./read/fetch.ts";
import { History } from "./reconcile/history.ts";
import { Inquiry } from "./reconcile/inquiry.ts";
import { itemise, type Transfer, transfersIn } from "./reconcile/itemise.ts";
import { countNonces } from "./reconcile/nonces.ts";
import type { Options, Source } from "./options.ts";
import { type Report, reportOfStall } from "./report/report.ts";
import { Search } from "./read/search.ts";
import { concluded, inRun, type AuditRun } from "./run.ts";
import { checkSettles } from "./reconcile/swaps.ts";
import { fetchSymbol, tokensOf } from "./read/tokens.ts";

export interface VerifyOptions extends Options {
  /** Itemise every transfer of a listed token. It needs logs, and its cost follows the chain's age. */
  full?: boolean;
}

export interface VerifyReport extends Report {
  /** With `full`. */
  transfers?: Transfer[];
}

const BLIND_SPOTS = {
  always: [
    "A token that was never listed, pulled from the wallet by someone else or by a router, under an old allowance or a signed permit.",
    "Gas fees, which are totalled and not judged.",
  ],
  unlessFull: [
    "A listed token pulled by someone else and made up by an inflow before the next entry (--full sees it).",
    "A declassified token pulled by someone else, across an enrolment or a release (--full sees it).",
    "An allowance given by a signed permit, until it is used (--full sees it).",
  ],
  ofTabs: "Money that left a tab for anyone but its payee or the Vault (--full sees it).",
};

/** Each pass follows every lead that the last one left, so only a long chain of discoveries needs this many. */
const MOST_PASSES = 100;

/** A key, so that nothing is tried twice, and what to do. */
type Task = [string, () => Promise<unknown>];

function reconcile({ evidence, entries }: AuditRun, doubted: ReadonlySet<number>, isFull: boolean): Inquiry {
  const inquiry = new Inquiry(evidence, entries, doubted);
  for (const entry of entries)
    if (entry.kind === "Declared") inquiry.lookUp(entry.txHash, Number(entry.txBlock), false);
  checkAuthorship(inquiry);
  const claims = checkSettles(inquiry, countNonces(inquiry));
  checkTransactions(inquiry, claims);
  checkBalances(inquiry, claims, isFull);
  checkCode(inquiry);
  totalGas(inquiry);
  return inquiry;
}

/** The leads as tasks, in groups from the cheapest to the dearest. */
function tasksOf(live: Live, { leads, history }: Inquiry, search: Search, doubted: Set<number>): Task[][] {
  const named = leads.transactions.map(({ hash, block, withReceipt }): Task => [
    `${hash} ${block} ${withReceipt}`,
    () => fetchTransaction(live, hash, block, withReceipt),
  ]);
  const times = [...leads.times].map((block): Task => [`time ${block}`, () => fetchTime(live, block)]);
  const nonces = leads.nonces.map(({ wallet, block, time }): Task => [
    `nonce ${wallet} ${block}`,
    () => fetchNonce(live, wallet, block, time),
  ]);
  const found = Object.keys(live.evidence.transactions).length;
  const proofs = [...leads.proofs].map((block): Task => [
    `proof ${block} ${doubted.has(block) || found}`,
    async () => (await proveBlock(live, block)) || doubted.add(block),
  ]);
  const tokens = [...history.watchedFrom.keys()];
  const holes = leads.holes.map((hole) =>
    search.waysToFill(hole, tokens).map((way, rank): Task => [`${rank} ${Object.values(hole).join()}`, way]),
  );
  const shortfalls = leads.shortfalls.map((one) => {
    const key = [one.account, one.token, one.fromBlock, one.toBlock, one.expectedAt(one.toBlock)].join();
    return search.waysToExplain(one).map((way, rank): Task => [`${rank} ${key}`, way]);
  });
  const way = (ways: Task[][], rank: number) => ways.flatMap((tasks) => tasks.slice(rank, rank + 1));
  const symbols = [...leads.symbols].map((token): Task => [token, () => fetchSymbol(live, token)]);
  return [
    [...named, ...times, ...nonces, ...symbols],
    proofs,
    way(holes, 0),
    way(holes, 1),
    way(holes, 2),
    way(shortfalls, 0),
    way(shortfalls, 1),
    way(holes, 3),
    way(shortfalls, 2),
  ];
}

/** Reconciles, fetches what that lacked, and reconciles again, until no lead is left untried. */
async function investigate(live: Live, isFull: boolean): Promise<Inquiry> {
  const lent = live.lent ? knownIn(live.lent.evidence) : [];
  const lentTasks = lent.map(({ transaction: { hash, blockNumber }, receipt }) => {
    return () => fetchTransaction(live, hash, blockNumber, receipt !== undefined);
  });
  await runAll(live, "transactions", lentTasks);
  if (isFull) await Promise.all([itemise(live, new History(live.entries)), tokensOf(live)]);

  const [tried, doubted, search] = [new Set<string>(), new Set<number>(), new Search(live)];
  for (let pass = 1; ; pass += 1) {
    const inquiry = reconcile(live, doubted, isFull);
    const groups = tasksOf(live, inquiry, search, doubted).map(
      (tasks) => new Map(tasks.filter(([key]) => !tried.has(key))),
    );
    const tasks = groups.find(({ size }) => size > 0);
    if (!tasks || pass === MOST_PASSES) return inquiry;
    for (const key of tasks.keys()) tried.add(key);
    await runAll(live, tasks === groups[0] ? "transactions" : "search", [...tasks.values()]);
  }
}

export async function verifyIn(run: AuditRun, isFull: boolean): Promise<VerifyReport> {
  const { reader, evidence } = run;
  const build = await inspectCovenant(run);
  const inquiry = reader ? await investigate({ ...run, reader }, isFull) : reconcile(run, new Set(), isFull);
  const { draft } = inquiry;
  const { createdIn, itemisedTo, pin } = evidence;
  for (const { name, address } of build.filter(({ released }) => !released)) {
    const message = `${name} at ${address} is not known to be this release's code, so its entries cannot be believed.`;
    draft.gap("build", createdIn, pin.block, message);
  }
  if (isFull && itemisedTo < pin.block) {
    draft.gap("logs", Math.max(itemisedTo + 1, createdIn), pin.block, "Not every transfer could be itemised.");
  }
  const blindSpots = [...BLIND_SPOTS.always, ...(isFull ? [] : BLIND_SPOTS.unlessFull)];
  if (!isFull && inquiry.history.tabs.size > 0) blindSpots.push(BLIND_SPOTS.ofTabs);
  return { ...concluded(run, draft), blindSpots, ...(isFull && { transfers: transfersIn(inquiry) }) };
}

/**
 * Whether the money matches the record. It trusts no file of the operator's, and never throws because an endpoint
 * failed: that is INCOMPLETE.
 *
 * @example
 * const { verdict, findings } = await verify({ covenant, rpc: ["https://bsc-dataseed.bnbchain.org"] });
 */
export const verify = (source: Source, options: VerifyOptions = {}): Promise<VerifyReport> =>
  inRun(source, options, (run) => verifyIn(run, options.full ?? false)).catch(reportOfStall);

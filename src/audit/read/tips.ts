// Chooses the block that a run is about, and the endpoints that are fit to ask about it.
import { SANDBOX_CHAIN_ID } from "../../chain/node.ts";
import { InputError } from "../../core/errors.ts";
import type { LiveSource } from "../options.ts";
import type { ReportDraft } from "../report/report.ts";
import type { Endpoint } from "../../chain/rpc/endpoint.ts";
import type { Pool } from "./rpc/pool.ts";
import { headerOf, type Reader } from "./rpc/reader.ts";
import { type Header, headerSchema, int } from "./rpc/shapes.ts";

/** Left to itself anvil calls the block this far back "finalized", although it never reorganises. */
const ANVIL_LAG = 64;
/** An endpoint whose newest block is this near the auditor's clock is keeping up with the chain. */
const CURRENT_MS = 15_000;
const POLL_MS = 2_000;
/** Longer than `CURRENT_MS`, so an endpoint that keeps up has by then passed any block that really was final. */
const PATIENCE_MS = 20_000;

interface Tip {
  endpoint: Endpoint;
  chainId?: number;
  latest?: number;
  /** The time of its latest block. */
  time?: number;
  finalized?: number;
}

/** A second try after a timeout would hold up every other endpoint, so it is made only if `waits`. */
async function tipOf(pool: Pool, endpoint: Endpoint, waits: boolean): Promise<Tip> {
  const ask = async <T>(method: string, params: unknown[], read: (result: unknown) => T) => {
    const question = { method, params, read };
    const { value, fault } = pool.answerOf(endpoint, question, await endpoint.ask(method, params, waits));
    return !fault || fault === "timeout" ? value : (await pool.answers(question, [endpoint]))[0]?.value;
  };
  const headerAt = (tag: string) => ask("eth_getBlockByNumber", [tag, false], (raw) => headerSchema.parse(raw));
  const [chainId, newest, final] = await Promise.all([
    ask("eth_chainId", [], (result) => int.parse(result)),
    headerAt("latest"),
    headerAt("finalized"),
  ]);
  const [{ number: latest, timestamp: time } = {}, finalized] = [newest ?? final, final?.number];
  const isPlainAnvil = chainId === SANDBOX_CHAIN_ID && finalized === Math.max((latest ?? 0) - ANVIL_LAG, 0);
  return { endpoint, chainId, latest, time, finalized: isPlainAnvil ? latest : finalized };
}

function requireOneChain(tips: Tip[], wanted = tips.find(({ chainId }) => chainId)?.chainId): void {
  const stray = tips.find(({ chainId = wanted }) => chainId !== wanted);
  if (!stray) return;
  throw new InputError(
    "WRONG_CHAIN",
    `${stray.endpoint.name} serves chain ${stray.chainId}, not chain ${wanted}. Name an endpoint of chain ${wanted} with --rpc.`,
  );
}

/** Whether an endpoint fails to show that the blocks which it does not call final are those that the `leader` does. */
async function isAstray(pool: Pool, { endpoint, finalized = -1 }: Tip, leader: Tip): Promise<boolean> {
  const block = Math.min(endpoint.head, leader.finalized ?? -1);
  if (block <= finalized) return false;
  const hashFrom = async (one: Endpoint) => (await pool.answers(headerOf(block), [one]))[0]?.value?.hash;
  const [own, final] = await Promise.all([hashFrom(endpoint), hashFrom(leader.endpoint)]);
  return final !== undefined && own !== final;
}

/**
 * Whether an endpoint is on the leader's branch. One that keeps up with the chain is waited for until it has the
 * leader's block, or else an endpoint could get its word believed just by claiming a newer block than the others.
 */
async function follows(pool: Pool, first: Tip, leader: Tip): Promise<boolean> {
  const { now, sleep } = pool.transport;
  const [{ endpoint }, block, deadline] = [first, leader.finalized ?? -1, now() + PATIENCE_MS];
  for (let tip = first; ;) {
    const isOnBranch = !(await isAstray(pool, tip, leader));
    const isCurrent = Math.abs(now() - 1000 * (tip.time ?? Infinity)) <= CURRENT_MS;
    if (!isCurrent || (isOnBranch && endpoint.head >= block)) return isOnBranch;
    if (now() >= deadline) {
      pool.disputes.add(`whether block ${block} is final`);
      return isOnBranch;
    }
    await sleep(POLL_MS);
    tip = await tipOf(pool, endpoint, false);
    if ((tip.latest ?? -1) <= endpoint.head) return isOnBranch;
    endpoint.head = tip.latest as number;
  }
}

/** The tips of the endpoints that are fit to use. The pool is left with only those. */
async function fitTips(pool: Pool, source: LiveSource, draft: ReportDraft): Promise<Tip[]> {
  const tipsOf = (waits: boolean) => Promise.all(pool.endpoints.map((endpoint) => tipOf(pool, endpoint, waits)));
  const quick = await tipsOf(false);
  const tips = quick.some(({ latest }) => latest !== undefined) ? quick : await tipsOf(true);
  requireOneChain(tips, source.chainId);
  for (const { endpoint, latest = -1 } of tips) endpoint.head = latest;

  const leader = tips.reduce((best, tip) => ((tip.finalized ?? -1) > (best.finalized ?? -1) ? tip : best));
  const following = await Promise.all(tips.map((tip) => follows(pool, tip, leader)));
  const fit = tips.filter(({ endpoint: { name, head } }, index) => {
    if (head >= 0 && following[index]) return true;
    draft.note(
      "ENDPOINT",
      `${name} ${head < 0 ? "gave no newest block" : "may be on an abandoned branch"}, and went unused.`,
    );
    return false;
  });
  pool.endpoints = fit.map(({ endpoint }) => endpoint);
  return fit;
}

/**
 * The newest finalized block, or with `latest` the newest of all. An endpoint that lags must not hide what another has
 * seen, and is used for the rest.
 */
export async function chooseBlock(
  reader: Reader,
  source: LiveSource,
  draft: ReportDraft,
  latest: boolean,
): Promise<{ header: Header; finalBlock: number } | undefined> {
  const { pool } = reader;
  const finalized = (await fitTips(pool, source, draft)).flatMap((tip) => tip.finalized ?? []);
  const blocks = [...new Set(finalized.length > 0 && !latest ? finalized : pool.endpoints.map(({ head }) => head))];
  // Each is asked of every endpoint that has it, which shows whether they are all on one branch.
  const [header] = await Promise.all(blocks.toSorted((a, b) => b - a).map((block) => reader.header(block)));
  if (!header || pool.disputes.size > 0) return undefined;
  const [first, second] = pool.endpoints.filter(({ head }) => head >= header.number);
  if (!second && pool.endpoints.length > 1) {
    draft.note("TRUST", `Only ${first?.name} had block ${header.number}, so the balances there rest on its word.`);
  }
  if (finalized.length === 0) draft.note("NOT_FINAL", `No endpoint says that block ${header.number} is final.`);
  return { header, finalBlock: Math.max(0, ...finalized) };
}

import { z } from "zod";
import { SANDBOX_CHAIN_ID } from "../chain/node.ts";
import { parseAddress } from "../core/address.ts";
import { CovenantError, UnavailableError } from "../core/errors.ts";
import { MINUTE } from "../core/time.ts";
import type { CheckpointStore, LiveSource } from "./options.ts";
import { pinState } from "./read/pin.ts";
import { type Finding, isViolation, type Report, ReportDraft } from "./report/report.ts";
import { REAL_TRANSPORT } from "../chain/rpc/http.ts";
import { readerFor, stateIn } from "./run.ts";
import { verify, type VerifyOptions } from "./verify.ts";

export interface WatchOptions extends VerifyOptions {
  /**
   * Each is called once for each violation, across restarts if there are checkpoints. One that throws is called again
   * until it succeeds.
   */
  alerts: Record<string, (finding: Finding) => unknown>;
  /** Called with the first report, and with each one whose verdict differs from the last. */
  onVerdict?: (report: Report) => void;
  onAlertFailed?: (name: string, error: unknown) => void;
  intervalMs?: number;
  signal?: AbortSignal;
}

/** Time alone can change a verdict, as when a swap stays unsettled. */
const RECHECK = MINUTE;
const RETRY_GAPS_MS = 15_000;
/** An endpoint that hangs would hold up every look, so one that gave no answer is left out for this long. */
const REST_MS = 60_000;
const STUCK_MS = 300_000;

const deliveredSchema = z.object({ version: z.literal(1), delivered: z.array(z.string()) });

function inMemory(): CheckpointStore {
  const texts = new Map<string, string>();
  return { load: (key) => texts.get(key), save: (key, text) => texts.set(key, text) };
}

/** With a damaged list, alerts come twice rather than never. */
async function loadDelivered(store: CheckpointStore, key: string): Promise<Set<string>> {
  try {
    return new Set(deliveredSchema.parse(JSON.parse((await store.load(key)) ?? "")).delivered);
  } catch {
    return new Set();
  }
}

/** What changes whenever money moves, the wallet acts or the record grows. It also gives the endpoints that answer. */
async function glance(
  source: LiveSource,
  options: WatchOptions,
): Promise<{ state?: string; rpc?: string[]; block?: number }> {
  const reader = readerFor(source.rpc, options);
  const pinned = await pinState(reader, source, new ReportDraft());
  if (typeof pinned === "number") return {};
  const state = [pinned.head.hash, stateIn(pinned.reading), Math.floor(pinned.pin.time / RECHECK)].join();
  return { state, block: pinned.pin.block, rpc: reader.pool.endpoints.map(({ url }) => url) };
}

/** Only the sandbox mines no idle blocks. Elsewhere, endpoints that stand still would hide all that follows. */
async function requireIdleChain({ rpc }: LiveSource, options: WatchOptions, block: number): Promise<void> {
  const ids = await readerFor(rpc, options).pool.values({ method: "eth_chainId", params: [], read: Number });
  if (ids.includes(SANDBOX_CHAIN_ID)) return;
  throw new UnavailableError("STUCK", `The endpoints have stood at block ${block} for five minutes.`);
}

async function deliver(report: Report, delivered: Set<string>, { alerts, onAlertFailed }: WatchOptions) {
  const due = Object.entries(alerts).map(([name, alert]) => ({
    name,
    alert,
    findings: new Map(report.findings.filter(isViolation).map((one) => [`${name} ${one.kind} ${one.id}`, one])),
  }));
  // A finding that an amendment or a reorg has undone is news again if it comes back.
  for (const key of report.gaps.length === 0 ? delivered : []) {
    if (!report.findings.some(({ kind, id }) => key.endsWith(`${kind} ${id}`))) delivered.delete(key);
  }
  await Promise.all(
    due.map(async ({ name, alert, findings }) => {
      try {
        for (const [key, finding] of findings) {
          if (!delivered.has(key)) await alert(finding);
          delivered.add(key);
        }
      } catch (error) {
        onAlertFailed?.(name, error);
      }
    }),
  );
}

/** Verifies again whenever anything changes, until the signal aborts. It gives the last report. */
export async function watch(source: LiveSource, options: WatchOptions): Promise<Report> {
  const { checkpoints = inMemory(), transport = REAL_TRANSPORT, intervalMs = 2_000, signal } = options;
  const live = { ...source, covenant: parseAddress(source.covenant) };
  const key = `${live.covenant}-alerts`;
  const delivered = await loadDelivered(checkpoints, key);
  let last: { report: Report; state?: string; at: number } | undefined;
  let newest: { block?: number; since: number } = { since: 0 };
  let awake: { rpc: readonly string[]; until: number } | undefined;

  const look = async (): Promise<NonNullable<typeof last>> => {
    if (awake && transport.now() >= awake.until) awake = undefined;
    const { state, rpc, block } = await glance({ ...live, rpc: awake?.rpc ?? live.rpc }, options);
    awake = rpc && { rpc, until: awake?.until ?? transport.now() + REST_MS };
    if (block !== newest.block) newest = { block, since: transport.now() };
    else if (block && transport.now() >= newest.since + STUCK_MS) await requireIdleChain(live, options, block);
    const isStale = (last?.report.gaps.length ?? 0) > 0 && transport.now() >= (last?.at ?? 0) + RETRY_GAPS_MS;
    if (last && state === last.state && !isStale) return last;
    const report = await verify({ ...live, rpc: rpc ?? live.rpc }, { ...options, checkpoints });
    if (report.verdict !== last?.report.verdict) options.onVerdict?.(report);
    return { report, state, at: transport.now() };
  };

  for (;;) {
    // Bad input ends the watch only at its start. Later it is an endpoint that has lost its way, and may find it again.
    last = await look().catch((error: unknown) => {
      if (!last || !(error instanceof CovenantError)) throw error;
      const draft = new ReportDraft();
      draft.gap("head", last.report.toBlock, last.report.toBlock, error.message);
      const report = draft.report(last.report.records, last.report.toBlock);
      if (last.report.verdict !== report.verdict) options.onVerdict?.(report);
      return { report, at: transport.now() };
    });
    const before = [...delivered].join();
    await deliver(last.report, delivered, options);
    if ([...delivered].join() !== before) {
      await checkpoints.save(key, JSON.stringify({ version: 1, delivered: [...delivered] }));
    }
    if (!signal?.aborted) await transport.sleep(intervalMs, signal);
    if (signal?.aborted) return last.report;
  }
}

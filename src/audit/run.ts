// Gets a checked record from endpoints, a checkpoint or a bundle, for `verify`, `judge` and `export` alike.
import { parseAddress } from "../core/address.ts";
import { rpcUrlSchema } from "../core/deployment.ts";
import { InputError } from "../core/errors.ts";
import { toJson } from "../core/json.ts";
import { checked } from "../core/schemas.ts";
import { plural } from "../core/text.ts";
import { type Evidence, type Reading, seal, unseal } from "./read/evidence.ts";
import type { BundleSource, LiveSource, Options, Progress, ReadOptions, Source } from "./options.ts";
import { type Pinned, pinState, readMoney } from "./read/pin.ts";
import { hashesTo, type Recorded, recordedFrom } from "./read/recorded.ts";
import { type Need, type Report, ReportDraft, Stalled } from "./report/report.ts";
import { REAL_TRANSPORT } from "../chain/rpc/http.ts";
import { Pool } from "./read/rpc/pool.ts";
import { Reader } from "./read/rpc/reader.ts";
import { fetchRecord } from "./read/walk.ts";

export interface AuditRun {
  evidence: Evidence;
  entries: Recorded[];
  /** The newest block that an endpoint calls final, or zero. */
  finalBlock: number;
  /** Absent when a bundle is all that there is. */
  reader?: Reader;
  /** A bundle's evidence, for what the endpoints no longer have; and what was taken from it. */
  lent?: { evidence: Evidence; taken: Set<string> };
  /** What the run's report starts with. */
  draft: ReportDraft;
  onProgress: (progress: Progress) => void;
}

/** How often a run starts again because its pinned block was replaced. */
const RUNS = 3;

export function readerFor(rpc: readonly string[], { transport = REAL_TRANSPORT }: Options): Reader {
  if (rpc.length === 0) throw new InputError("NO_ENDPOINT", "No endpoint was named. Give --rpc URL or --chain bsc.");
  const urls = rpc.map((url) => checked(rpcUrlSchema, url, "An endpoint"));
  return new Reader(new Pool(urls, transport));
}

function broken(
  draft: ReportDraft,
  { head, pin }: Pick<Evidence, "head" | "pin">,
  need: Need,
  message: string,
  pool?: Pool,
): Stalled {
  draft.find({ kind: "RECORD_BROKEN", message });
  draft.gap(need, 0, pin.block, `Nothing was checked. ${message}`);
  return new Stalled(draft.report(head.count, pin.block, pool));
}

/** Only a look-alike's record can hash to its head and still not be one. */
function entriesOf(evidence: Evidence, draft: ReportDraft): Recorded[] {
  try {
    const entries = evidence.record.map(recordedFrom);
    const [first] = entries;
    if (first?.kind === "Created" && first.covenant === evidence.covenant && first.vault === evidence.vault) {
      evidence.chainId = Number(first.chainId);
      return entries;
    }
  } catch {
    // Reported below.
  }
  throw broken(draft, evidence, "build", "The record is not one that this release of the Covenant writes.");
}

function openBundle({ bundle, covenant, chainId }: BundleSource): Evidence {
  const { evidence, isIntact } = unseal("covenant-bundle", bundle);
  if ((covenant && parseAddress(covenant) !== evidence.covenant) || (chainId && chainId !== evidence.chainId)) {
    throw new InputError(
      "WRONG_BUNDLE",
      `The bundle is of ${evidence.covenant} on chain ${evidence.chainId}, not of the Covenant named. Check the file.`,
    );
  }
  const isAtPin = evidence.readings.at(-1)?.block === evidence.pin.block;
  if (!isIntact || !isAtPin || !hashesTo(evidence.head, evidence.record)) {
    throw broken(new ReportDraft(), evidence, "bundle", "The bundle was altered or damaged after it was made.");
  }
  return evidence;
}

/** A checkpoint past the final block is no use to a run that stops there, so each kind of run keeps its own. */
const keyOf = ({ covenant, createdIn }: Pick<Evidence, "covenant" | "createdIn">, { latest }: ReadOptions) =>
  `${covenant}-${createdIn}${latest ? "-latest" : ""}`;

/** Undefined if there is none, it is damaged, or its block is no longer in the chain. */
async function loadCheckpoint(reader: Reader, key: string, block: number, options: ReadOptions) {
  try {
    const { evidence, isIntact } = unseal(
      "covenant-checkpoint",
      JSON.parse((await options.checkpoints?.load(key)) ?? ""),
    );
    const { pin } = evidence;
    const fits = isIntact && keyOf(evidence, options) === key && pin.block <= block;
    return fits && (await reader.header(pin.block))?.hash === pin.hash ? evidence : undefined;
  } catch {
    return undefined;
  }
}

export const stateIn = ({ block: _block, time: _time, ...state }: Reading): string => toJson(state);

/** Earlier readings split stretches. Of a run of equal ones, only the first and the last add anything. */
function withReading(earlier: readonly Reading[], reading: Reading): Reading[] {
  const readings = earlier.filter(({ block }) => block < reading.block);
  const isIdle = readings.length > 1 && readings.slice(-2).every((other) => stateIn(other) === stateIn(reading));
  return [...(isIdle ? readings.slice(0, -1) : readings), reading];
}

/** What the pinned state proves even without the record. */
function findInState({ reading: { wallet, walletHasCode, funds, block } }: Pinned, draft: ReportDraft): void {
  if (walletHasCode) draft.find({ kind: "WALLET_HAS_CODE", block, message: `The wallet ${wallet} has code.` }, wallet);
  for (const { token, vault } of funds) {
    if (!vault || vault.balance >= vault.book) continue;
    draft.find({ kind: "UNEXPLAINED_OUTFLOW", block, message: `The Vault holds less of ${token} than its book.` });
  }
}

/** No hash covers a bundle's closing balances. "unread" is where the endpoints have pruned the state of its block. */
async function closingOf(reader: Reader, { vault, reading }: Pinned, bundle: Evidence) {
  const { block, time, wallet, funds: claimed } = bundle.readings.at(-1)!;
  const tokens = claimed.map(({ token }) => token);
  const { funds } =
    block === reading.block
      ? reading
      : await readMoney(reader, { number: block, timestamp: time }, vault, wallet, tokens);
  const pairs = claimed.flatMap((said) => {
    const found = funds.find(({ token }) => token === said.token);
    return [
      [said.vault?.balance, found?.vault?.balance],
      [said.vault?.book, found?.vault?.book],
      [said.vault?.withdrawn, found?.vault?.withdrawn],
      [said.wallet, found?.wallet],
    ].filter(([figure]) => figure !== undefined);
  });
  if (pairs.some(([said, found]) => found !== undefined && found !== said)) return "false";
  return pairs.every(([, found]) => found !== undefined) ? "true" : "unread";
}

async function openLive(
  reader: Reader,
  pinned: Pinned,
  draft: ReportDraft,
  options: ReadOptions,
  bundle?: Evidence,
): Promise<AuditRun> {
  const [{ pool }, { onProgress = () => {} }] = [reader, options];
  const { reading, finalBlock, ...wanted } = pinned;
  const { head, pin, createdIn } = wanted;

  const saved = bundle ? undefined : await loadCheckpoint(reader, keyOf(wanted, options), pin.block, options);
  const known = (bundle ?? saved)?.record.slice(0, head.count) ?? [];
  const fetched = await fetchRecord(reader, wanted, known, onProgress);
  if (!("record" in fetched)) {
    findInState(pinned, draft);
    const { missingBlock } = fetched;
    const offered = bundle ? "The bundle's entries" : "The entries that the endpoints offer";
    if (missingBlock === undefined)
      throw broken(draft, wanted, "history", `${offered} do not hash to the record's head.`, pool);
    const from = known.at(-1)?.blockNumber ?? createdIn;
    const message = `The record's entries in block ${missingBlock} are missing, and the way to all before them.`;
    draft.gap("history", Math.min(from, missingBlock), missingBlock, message);
    throw new Stalled(draft.report(head.count, pin.block, pool));
  }

  const evidence: Evidence = {
    chainId: 0,
    ...wanted,
    record: fetched.record,
    readings: withReading(saved?.readings ?? [], reading),
    transactions: saved?.transactions ?? {},
    absent: [],
    times: saved?.times ?? {},
    symbols: saved?.symbols ?? {},
    code: {},
    itemisedTo: saved?.itemisedTo ?? 0,
    transfers: saved?.transfers,
  };
  if (bundle && bundle.pin.block > pin.block) {
    draft.gap("state", pin.block + 1, bundle.pin.block, "The bundle reaches past the endpoints' newest final block.");
  }
  const closing = bundle && bundle.pin.block <= pin.block && (await closingOf(reader, pinned, bundle));
  if (closing === "false") {
    findInState(pinned, draft);
    throw broken(draft, wanted, "bundle", "The bundle's closing balances are not the chain's at its block.", pool);
  }
  const lent = bundle && { evidence: bundle, taken: new Set(closing === "unread" ? ["closing balances"] : []) };
  return { evidence, entries: entriesOf(evidence, draft), finalBlock, reader, lent, draft, onProgress };
}

function openOffline(evidence: Evidence): AuditRun {
  const draft = new ReportDraft();
  draft.note(
    "TRUST",
    `No endpoint was asked. The entries hash to the bundle's own head, ${evidence.head.hash}; that head, the closing balances, the code and every transaction were taken on trust. Add --rpc to hold the bundle against the chain.`,
  );
  return { evidence, entries: entriesOf(evidence, draft), finalBlock: evidence.pin.block, draft, onProgress: () => {} };
}

/** Does `work` on a checked record, and gives its result only if the pinned block was in the chain throughout. */
export async function inRun<T>(source: Source, options: ReadOptions, work: (run: AuditRun) => Promise<T>): Promise<T> {
  const bundle = "bundle" in source ? openBundle(source) : undefined;
  const { rpc = [] } = source;
  if (bundle && rpc.length === 0) return work(openOffline(bundle));
  const { covenant, chainId } = bundle ?? (source as LiveSource);
  const live = { rpc, covenant: parseAddress(covenant), chainId };

  for (let attempt = 1; ; attempt += 1) {
    const [reader, draft] = [readerFor(rpc, options), new ReportDraft()];
    const pinned = await pinState(reader, live, draft, options.latest);
    if (typeof pinned === "number") throw new Stalled(draft.report(0, pinned, reader.pool));
    const { pin, head, createdIn } = pinned;
    const run = openLive(reader, pinned, draft, options, bundle);
    const result = run.then(work);
    // A failure, too, may be only a reorg's doing.
    await Promise.allSettled([result]);

    if ((await reader.header(pin.block))?.hash === pin.hash) {
      const checkpoint = { ...(await run).evidence, code: {} };
      // What a bundle lent was never checked, so it must not come back as the auditor's own.
      if (!bundle) await options.checkpoints?.save(keyOf(pinned, options), seal("covenant-checkpoint", checkpoint));
      return result;
    }
    if (attempt === RUNS) {
      const last = new ReportDraft();
      last.gap("head", createdIn, pin.block, `Block ${pin.block} was replaced or withdrawn while it was being read.`);
      throw new Stalled(last.report(head.count, pin.block, reader.pool));
    }
  }
}

/** The report of a run that had the record: its own notes and gaps, the draft's, and the owner's answers. */
export function concluded({ evidence, entries, reader, lent, draft: opening }: AuditRun, draft: ReportDraft): Report {
  draft.gaps.push(...opening.gaps);
  draft.notes.unshift(...opening.notes);
  if (lent) {
    const taken = `${plural(lent.taken.size, "fact")} that the endpoints no longer serve`;
    const trusted = lent.taken.size > 0 ? `Taken on the bundle's word: ${taken}.` : "Nothing was taken on trust.";
    draft.note("TRUST", `The bundle's entries hash to the live record's head. ${trusted}`);
  }
  const answers = new Map(entries.flatMap((one) => (one.kind === "Acknowledged" ? [[one.finding, one.note]] : [])));
  for (const finding of draft.findings) finding.acknowledged = answers.get(finding.id);
  return draft.report(entries.length, evidence.pin.block, reader?.pool);
}

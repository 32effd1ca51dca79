import { type Address, type Hex, recoverTypedDataAddress, zeroAddress, zeroHash } from "viem";
import { formatUsd } from "../../core/amounts.ts";
import { isDecided } from "../../core/entry.ts";
import { InputError } from "../../core/errors.ts";
import { guardTypedData, hashIntent } from "../../core/intent.ts";
import { type Outcome, outcomeOf, type Reason } from "../../core/reasons.ts";
import { checked, hashSchema } from "../../core/schemas.ts";
import { quote } from "../../core/text.ts";
import { Model } from "../../model/index.ts";
import { codeOf, type Component } from "./build.ts";
import { checkBuild } from "./creation.ts";
import { proveBlock } from "../read/fetch.ts";
import { History } from "../reconcile/history.ts";
import { Names } from "../report/names.ts";
import { HALF_ORDER } from "../reconcile/nonces.ts";
import type { Options, Source } from "../options.ts";
import type { Recorded } from "../read/recorded.ts";
import { type Report, reportOfStall, ReportDraft } from "../report/report.ts";
import { sumsInWords } from "../report/rule-words.ts";
import { concluded, inRun, type AuditRun } from "../run.ts";
import { tokensOf } from "../read/tokens.ts";
import { basisInWords, entryInWords } from "../report/words.ts";

export interface JudgeOptions extends Options {
  /** Show only the decisions of these transactions, settled swaps or intents. The whole record is replayed all the same. */
  transactions?: readonly Hex[];
}

export interface JudgedDecision {
  number: number;
  tx: Hex;
  block: number;
  outcome: Outcome;
  reasons: Reason[];
  usd: string;
  /** The model decided the same, on the same figures. */
  agrees: boolean;
  words: string;
  /** The limits, usage and prices of its moment. */
  basis: string;
  entry: Recorded;
}

/** Who held a role, from which block. The updater posts the prices; the owner and the governor make the rules. */
export interface Control {
  role: string;
  account: Address;
  /** What the owner calls the account at the record's end. */
  name?: string;
  fromBlock: number;
}

export interface JudgeReport extends Report {
  decisions: JudgedDecision[];
  control: Control[];
  build: Component[];
}

const BLIND_SPOTS = [
  "Whether the oracle's prices were true: each decision is judged on the prices that its updater posted.",
  "Whether the money followed the decisions, which is what verify checks.",
];

const SUMS_UNCHECKED =
  "Whether the sums behind the reserve and the share were true: each decision is judged on those that the contract recorded.";

const blindSpotsOf = (entries: readonly Recorded[]): string[] => [
  ...BLIND_SPOTS,
  ...(entries.some((one) => isDecided(one) && sumsInWords(one.grounds)) ? [SUMS_UNCHECKED] : []),
];

/** A key's signature is checked again. A contract's answer (ERC-1271) cannot be had for the past, so it is believed. */
async function isGuardSigned(run: AuditRun, model: Model, entry: Recorded, draft: ReportDraft): Promise<boolean> {
  const claim = model.guardClaim(entry);
  if (!claim || !isDecided(entry)) return false;
  const { guard, signature, pass } = claim;
  const typed = guardTypedData(model.state.domain, pass);
  if (isCanonical(signature) && (await recoverTypedDataAddress({ ...typed, signature }).catch(() => "")) === guard) {
    return true;
  }
  const wasAccepted = !entry.reasons.includes("GuardSignatureInvalid");
  const code = wasAccepted ? await codeOf(run, guard) : "0x";
  if (code === "0x") return false;
  if (code) draft.note("TRUST", `The Guard ${guard} is a contract, and its signature is taken as recorded.`, entry.tx);
  else draft.gap("state", entry.block, entry.block, `Whether the Guard ${guard} is a contract is not known.`, entry.tx);
  return true;
}

/** The contract refuses the other spellings of a signature, which a library would accept. */
const isCanonical = (signature: Hex): boolean =>
  /^0x.{128}1[bc]$/.test(signature) && BigInt(`0x${signature.slice(66, 130)}`) <= HALF_ORDER;

async function replay(run: AuditRun, draft: ReportDraft): Promise<Pick<JudgeReport, "decisions" | "control">> {
  const [model, tokens, names] = [new Model(), await tokensOf(run), new Names()];
  const [decisions, control, holders] = [[] as JudgedDecision[], [] as Control[], new Map<string, Address>()];
  for (const entry of run.entries) {
    const { number, tx, block } = entry;
    names.add(entry);
    const guardSigned = await isGuardSigned(run, model, entry, draft);
    const { differences, impossible } = model.replay(entry, { guardSigned });
    if (isDecided(entry) && hashIntent(model.state.domain, entry.intent) !== entry.subject) {
      impossible.push("It is filed under a hash that is not its intent's.");
    }
    for (const why of impossible)
      draft.find({ kind: "IMPOSSIBLE_ENTRY", tx, block, message: `Entry ${number}: ${why}` });
    if (differences.length > 0) {
      const each = differences.map(({ field, recorded, expected }) => `${field} ${recorded}, not ${expected}`);
      draft.find({ kind: "WRONG_DECISION", tx, block, message: `Entry ${number} gives ${each.join("; ")}.` });
    }

    if (isDecided(entry)) {
      const { reasons, usd } = entry;
      const agrees = differences.length + impossible.length === 0;
      const [words, basis] = [entryInWords(entry, tokens, names), basisInWords(entry)];
      const outcome = outcomeOf(reasons);
      decisions.push({ number, tx, block, outcome, reasons, usd: formatUsd(usd), agrees, words, basis, entry });
      continue;
    }
    const { roles, mandate } = model.state;
    for (const [role, account] of Object.entries({ ...roles, guard: mandate?.guard ?? zeroAddress })) {
      if (account !== (holders.get(role) ?? zeroAddress)) control.push({ role, account, fromBlock: block });
      holders.set(role, account);
    }
  }
  return { decisions, control: control.map((one) => ({ ...one, name: names.byAddress.get(one.account) })) };
}

/** Its subject is a decision's intent, or a settle's swap. */
const hashesOf = ({ tx, subject }: Recorded): Hex[] => (subject === zeroHash ? [tx] : [tx, subject]);

/** The decisions that the hashes name, and the commits of the settles that they name. */
function decisionsNamed(hashes: readonly Hex[], decisions: JudgedDecision[], entries: Recorded[]): JudgedDecision[] {
  const wanted = new Set(hashes);
  const isNamed = (entry: Recorded) => hashesOf(entry).some((hash) => wanted.has(hash));
  const settled = new Set(
    new History(entries).commits.flatMap(({ entry, settles }) => (settles.some(isNamed) ? entry.number : [])),
  );
  return decisions.filter(({ entry }) => isNamed(entry) || settled.has(entry.number));
}

/** Throws for a hash that no entry has or names. A transaction that cannot be placed is a gap. */
async function locate(run: AuditRun, hashes: readonly Hex[], draft: ReportDraft): Promise<void> {
  const { reader, evidence, entries } = run;
  const recorded = new Set(entries.flatMap(hashesOf));
  for (const hash of hashes.filter((one) => !recorded.has(one))) {
    const { blockNumber: block = 0 } = (await reader?.transaction(hash)) ?? {};
    if (block > evidence.pin.block) {
      draft.gap("state", block, block, `${hash} is not final yet.`, hash);
      continue;
    }
    if (reader && block > 0) await proveBlock({ ...run, reader }, block);
    if (entries.some(({ tx }) => tx === hash)) continue;
    throw new InputError(
      "NOT_ON_RECORD",
      `${hash} is in none of the ${entries.length} entries on this Covenant's record. Give the hash of a decision or a settled swap, or none.`,
    );
  }
}

export async function judgeIn(run: AuditRun, hashes: readonly Hex[]): Promise<JudgeReport> {
  const draft = new ReportDraft();
  await locate(run, hashes, draft);
  const build = await checkBuild(run, draft);
  const { decisions, control } = await replay(run, draft);
  const shown = hashes.length > 0 ? decisionsNamed(hashes, decisions, run.entries) : decisions;
  return { ...concluded(run, draft), blindSpots: blindSpotsOf(run.entries), decisions: shown, control, build };
}

/**
 * Whether each decision was right: it replays the record through the model, and checks that the code is a release.
 *
 * @example
 * const { verdict, decisions } = await judge({ covenant, rpc });
 */
export async function judge(source: Source, options: JudgeOptions = {}): Promise<JudgeReport> {
  const hashes = (options.transactions ?? []).map((hash) =>
    checked(hashSchema, hash, `The transaction ${quote(hash)}`),
  );
  return inRun(source, options, (run) => judgeIn(run, hashes)).catch((error: unknown) => ({
    ...reportOfStall(error),
    decisions: [],
    control: [],
    build: [],
  }));
}

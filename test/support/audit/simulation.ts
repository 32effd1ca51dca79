// Random histories on anvil, each audited many times through random faulty endpoints and held against its known truth.
import { type Report, verify } from "../../../src/audit/index.ts";
import { Dice } from "../fuzz/dice.ts";
import { DISHONEST } from "./cases/dishonest.ts";
import { HONEST, UNDECLARED } from "./cases/honest.ts";
import { type AuditCase, type Expected, perform } from "./cases/moves.ts";
import * as faults from "./faults.ts";
import { Recording } from "./recording.ts";
import { networkOf, type Node } from "./proxy.ts";
import type { Stage } from "./stage.ts";

/** The chain after some case, and what has been done wrong by then. */
interface Stop {
  recording: Recording;
  findings: Expected[];
}

export interface History {
  cases: string[];
  stops: Stop[];
  /** A branch that leaves the chain at `from`, and is abandoned. */
  orphan: Stop & { from: Stop };
}

/** One refusal for each meaning, for when no providers' own are given. */
export const PLAIN_REFUSALS: faults.Refusal[] = [
  { method: "eth_getLogs", httpStatus: 200, code: -32005, message: "limit exceeded", meaning: "unsupported" },
  { method: "*", httpStatus: 429, code: null, message: "Too Many Requests", meaning: "rate-limit" },
  { method: "eth_call", httpStatus: 200, code: -32000, message: "missing trie node", meaning: "pruned" },
  { method: "eth_call", httpStatus: 200, code: -32000, message: "header not found", meaning: "lagging" },
  { method: "batch", httpStatus: 200, code: -32600, message: "batch too large", meaning: "unsupported" },
  { method: "eth_getLogs", httpStatus: 400, code: -32602, message: "range is too wide", meaning: "range-too-wide" },
];

const [HARMLESS, HARMFUL] = [Object.entries({ ...HONEST, ...UNDECLARED }), Object.entries(DISHONEST)];

/** Histories with an even seed are honest. */
export async function playHistory(stage: Stage, base: Recording, seed: number): Promise<History> {
  const dice = new Dice(seed);
  const after = async ({ recording, findings }: Stop, play: AuditCase): Promise<Stop> => {
    const truth = await perform(play, stage);
    return { recording: await Recording.of(stage, recording), findings: [...findings, ...truth.findings] };
  };
  const length = 3 + dice.below(5);
  const [bypassAt, forkAt] = [dice.below(length), dice.below(length)];
  const stops: Stop[] = [{ recording: base, findings: [] }];
  const cases: string[] = [];
  let orphan: History["orphan"] | undefined;
  await stage.reset();
  for (let index = 0; index < length; index += 1) {
    const from = stops.at(-1) as Stop;
    if (index === forkAt) {
      const snapshot = await stage.rpc("evm_snapshot");
      // The orphan's blocks must differ from the chain's even where its case does not.
      await stage.at((await stage.now()) + 2);
      orphan = { ...(await after(from, dice.pick(seed % 2 === 0 ? HARMFUL : HARMLESS)[1])), from };
      await stage.rpc("evm_revert", snapshot);
    }
    const [name, play] = dice.pick(seed % 2 === 1 && (index === bypassAt || dice.percent(20)) ? HARMFUL : HARMLESS);
    cases.push(name);
    stops.push(await after(from, play));
  }
  return { cases, stops, orphan: orphan as History["orphan"] };
}

function faultsFor(dice: Dice, { stops }: History, refusals: faults.Refusal[]): Record<string, () => faults.Fault> {
  const rate = dice.pick([5, 30, 100]);
  const chance = () => dice.percent(rate);
  const older = dice.pick(stops.slice(0, -1)).recording;
  const now = (answer: Parameters<typeof faults.answering>[0]) => () => faults.answering(answer, chance);
  const eachLog = (change: (log: Parameters<typeof faults.altered>[0]) => (typeof log)[]) => () =>
    faults.inLogs((logs) => logs.flatMap((log) => (chance() ? change(log) : log)));
  const eachReceipt = (change: Parameters<typeof faults.inReceipts>[0]) => () =>
    faults.inReceipts((receipt) => (receipt.logs.length > 0 && chance() ? change(receipt) : receipt));
  return {
    "a provider's refusal": () => faults.refusing(dice.pick(refusals), older, chance),
    "a range cap": () => faults.rangeCap(dice.pick([1, 2, 10])),
    "logs off": () => faults.logsOff,
    "logs empty": () => faults.logsEmpty,
    "pruned state": () => faults.prunedState(dice.below(4)),
    "pruned receipts": () => faults.prunedReceipts(dice.below(20)),
    "null receipts": () => faults.nullReceipts,
    "no block receipts": () => faults.noBlockReceipts,
    "no index of hashes": () => faults.noHashIndex,
    "no finality": () => faults.noFinality,
    "dropped logs": eachLog(() => []),
    "duplicated logs": eachLog((log) => [log, log]),
    "altered logs": eachLog((log) => [faults.altered(log)]),
    "invented logs": () => faults.inventedLogs(chance),
    "logs dropped from receipts": eachReceipt((receipt) => ({ ...receipt, logs: receipt.logs.slice(1) })),
    "logs duplicated in receipts": eachReceipt(({ logs, ...rest }) => ({ ...rest, logs: [...logs, ...logs] })),
    "thefts forged into receipts": eachReceipt((receipt) =>
      faults.withLogs(receipt, [...receipt.logs, faults.theft(receipt.logs[0]?.address ?? "0x", receipt)]),
    ),
    "a balancer with a node behind": () => faults.splitBrain(older, chance),
    HTML: now({ status: dice.pick([200, 502]), body: "<html><body>Bad gateway</body></html>" }),
    hangs: now({ thrown: "TimeoutError" }),
    "dropped connections": now({ thrown: "TypeError" }),
    nonsense: now({ result: dice.pick([null, "soon", {}, true]) }),
  };
}

export interface Run {
  /** What each endpoint does wrong. */
  endpoints: string[][];
  hasSound: boolean;
  full: boolean;
  report: Report;
  /** Absent if the report is as it should be. */
  failure?: "false CLEAN" | "false VIOLATION" | "inexact";
}

const sorted = (findings: Expected[]): string => findings.map(String).toSorted().join();

function failureOf({ stops, orphan }: History, { hasSound, report }: Run, sawOrphan: boolean): Run["failure"] {
  const { verdict, toBlock, findings, gaps } = report;
  // A reorg can leave a run pinned in the middle of a case, where the truth is that before it or that after it.
  const truths = [
    stops.findLast(({ recording }) => recording.head <= toBlock),
    stops.find(({ recording }) => recording.head >= toBlock),
    sawOrphan && !hasSound && orphan.recording.head === toBlock ? orphan : undefined,
  ].filter((truth) => truth !== undefined);
  const accused = findings.filter(({ kind }) => kind !== "RECORD_BROKEN" && kind !== "RPC_DISAGREEMENT");
  const isFair = (truth: Stop) =>
    truth.findings.length > 0 && accused.every(({ tx }) => !tx || truth.findings.some(([, guilty]) => guilty === tx));
  if (verdict === "CLEAN" && !truths.some((truth) => truth.findings.length === 0)) return "false CLEAN";
  if (verdict === "VIOLATION" && !truths.some(isFair)) return "false VIOLATION";
  const last = stops.at(-1) as Stop;
  const isExact = sorted(findings.map(({ kind, tx }) => [kind, tx])) === sorted(last.findings) && gaps.length === 0;
  return hasSound && !(isExact && toBlock === last.recording.head) ? "inexact" : undefined;
}

export async function auditOnce(history: History, seed: number, refusals: faults.Refusal[]): Promise<Run> {
  const dice = new Dice(seed);
  const { stops, orphan } = history;
  const { recording } = stops.at(-1) as Stop;
  const hasSound = dice.percent(40);
  const faulty = (): [string[], Node] => {
    const choices = Object.entries(faultsFor(dice, history, refusals));
    // Providers' refusals are many, so they are drawn more often than any other fault.
    const chosen = Array.from({ length: 1 + dice.below(3) }, () =>
      dice.pick(choices.slice(0, dice.mostly(99, 30, [1]))),
    );
    const [names, wraps] = [chosen.map(([name]) => name), chosen.map(([, make]) => make())];
    if (dice.percent(15)) return [["a lagging head", ...names], faults.behind(dice.pick(stops).recording, ...wraps)];
    if (!dice.percent(20)) return [names, faults.behind(recording, ...wraps)];
    // Only an endpoint with no sound one beside it calls the abandoned blocks final: no vote could settle that.
    const branch = faults.behind(
      orphan.recording,
      ...(hasSound ? [faults.finalizedAt(orphan.from.recording.head)] : []),
    );
    return [["a reorg", ...names], faults.behind(recording, faults.reorganising(branch, dice.below(80)), ...wraps)];
  };
  const endpoints = Array.from({ length: 1 + dice.below(hasSound ? 2 : 3) }, faulty);
  if (hasSound) endpoints.splice(dice.below(endpoints.length + 1), 0, [[], recording.answer]);

  const network = networkOf(...endpoints.map(([, node]) => node));
  const { rpc, transport } = network;
  const full = dice.percent(25);
  // By this clock the chain is live, so an endpoint that is a little behind is waited for.
  if (dice.percent(50)) network.now = recording.timeOf(recording.head);
  const report = await verify({ covenant: recording.covenant, rpc }, { transport, full });
  const run = { endpoints: endpoints.map(([names]) => names), hasSound, full, report };
  return { ...run, failure: failureOf(history, run, run.endpoints.flat().includes("a reorg")) };
}

export const RUNS_A_HISTORY = 10;

/** Run `n` is the same whichever others are run with it, so a failing one can be had again alone. */
export async function* simulate(stage: Stage, first: number, count: number, refusals = PLAIN_REFUSALS) {
  await stage.reset();
  const base = await Recording.of(stage);
  let history: History | undefined;
  for (let seed = first; seed < first + count; seed += 1) {
    if (!history || seed % RUNS_A_HISTORY === 0) {
      history = await playHistory(stage, base, Math.floor(seed / RUNS_A_HISTORY));
    }
    yield { seed, cases: history.cases, ...(await auditOnce(history, seed, refusals)) };
  }
}

import { afterAll } from "vitest";
import { judge, verify } from "../../../src/audit/index.ts";
import { perform } from "./cases/moves.ts";
import { answering, behind, inLogs, prunedState } from "./faults.ts";
import { Recording } from "./recording.ts";
import { networkOf } from "./proxy.ts";
import { Stage } from "./stage.ts";

let opened;
const open = () => (opened ??= Stage.open().then(async (stage) => ({ stage, base: await Recording.of(stage) })));
afterAll(async () => (await opened)?.stage.stop());

/** A history that is played on anvil when it is first needed. `play` can take recordings on the way with `capture`. */
export function recorded(play) {
  let scene;
  const shootAll = async () => {
    const { stage, base } = await open();
    await stage.reset();
    const capture = () => Recording.of(stage, base);
    const result = await play(stage, capture);
    const { usdt, nvda, junk, vault, puppet, oracle, libraries } = stage;
    return { base, recording: await capture(), usdt, nvda, junk, vault, puppet, oracle, libraries, ...result };
  };
  return () => (scene ??= shootAll());
}

export const recordedCase = (play) => recorded((stage) => perform(play, stage));

/** Runs an audit over these nodes. The result also has the network, to count what was asked. */
export async function over(audit, { covenant }, nodes, { source = {}, now = 0, ...options } = {}) {
  const network = Object.assign(networkOf(...nodes), { now });
  const result = await audit({ covenant, rpc: network.rpc, ...source }, { ...options, transport: network.transport });
  return Object.defineProperty(result, "network", { value: network });
}

/** With one endpoint, which has these faults. */
export const verified = (recording, faults = [], options = {}) =>
  over(verify, recording, [behind(recording, ...faults)], options);
export const judged = (recording, faults = [], options = {}) =>
  over(judge, recording, [behind(recording, ...faults)], options);

const byText = (a, b) => String(a).localeCompare(String(b));

/** What a report concludes, to compare with `exactly`. */
export const gist = ({ verdict, findings, gaps }) => ({
  verdict,
  findings: findings.map(({ kind, tx }) => [kind, tx]).toSorted(byText),
  gaps: gaps.map(({ message }) => message),
});

export const exactly = (findings = []) => ({
  verdict: findings.length > 0 ? "VIOLATION" : "CLEAN",
  findings: findings.toSorted(byText),
  gaps: [],
});

export function memoryStore() {
  const texts = new Map();
  return { texts, load: (key) => texts.get(key), save: (key, text) => texts.set(key, text) };
}

/** An endpoint with no old state that has lost every trace of these transactions' blocks. */
export const without = (...sent) => {
  const [hashes, blocks] = [sent.map(({ hash }) => hash), sent.map(({ blockNumber }) => blockNumber)];
  return [
    prunedState(),
    inLogs((logs) => logs.filter(({ transactionHash }) => !hashes.includes(transactionHash))),
    answering({ result: null }, ({ params: [first] }) => hashes.includes(first) || blocks.includes(Number(first))),
  ];
};

export const OUTFLOW = ["UNEXPLAINED_OUTFLOW", undefined];
export const concluded = ({ verdict, findings }) => ({ verdict, findings: findings.map(({ kind, tx }) => [kind, tx]) });
export const UNSURE = { verdict: "INCOMPLETE", findings: [] };
export const guilty = (...findings) => ({ verdict: "VIOLATION", findings });

import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { watch } from "../../src/audit/index.ts";
import { GRACE } from "../../src/audit/reconcile/swaps.ts";
import { passTo } from "../support/audit/cases/moves.ts";
import * as f from "../support/audit/faults.ts";
import { networkOf } from "../support/audit/proxy.ts";
import { stranger, wallet } from "../support/audit/stage.ts";
import { recorded, memoryStore } from "../support/audit/runs.ts";

const story = recorded(async (s, capture) => {
  const commit = await s.commit();
  const swap = await s.swap();
  const [clean, snapshot] = [await capture(), await s.rpc("evm_snapshot")];
  await passTo(s, commit.expiresAt + GRACE);
  const overdue = await capture();
  await s.rpc("evm_revert", snapshot);
  const first = await s.token(wallet, s.junk, "transfer", stranger, 1n);
  const guilty = await capture();
  const second = await s.token(wallet, s.junk, "approve", stranger, 1n);
  return { clean, overdue, guilty, swap: swap.hash, first: first.hash, second: second.hash };
});

/** Watches one endpoint that is each of `nodes` in turn, for one look each. It gives what each look brought. */
async function watched({ covenant }, nodes, { others = [], intervalMs = 1_234, ...options } = {}) {
  const [looks, stop] = [[[]], new AbortController()];
  const network = networkOf((call) => nodes[looks.length - 1](call), ...others);
  const sleep = async (ms) => {
    await network.transport.sleep(ms);
    if (ms !== intervalMs) return;
    if (looks.length === nodes.length) stop.abort();
    else looks.push([]);
  };
  await watch(
    { covenant, rpc: network.rpc },
    {
      alerts: { log: ({ tx }) => looks.at(-1).push(tx) },
      onVerdict: ({ verdict }) => looks.at(-1).push(verdict),
      transport: { ...network.transport, sleep },
      signal: stop.signal,
      intervalMs,
      ...options,
    },
  );
  return Object.defineProperty(looks, "network", { value: network });
}

const answers = (...recordings) => recordings.map(({ answer }) => answer);

describe("watch", () => {
  it("reports each violation once, at the first look after it", async () => {
    const { clean, guilty, recording, first, second } = await story();
    expect(await watched(recording, answers(clean, clean, guilty, guilty, recording))).toEqual([
      ["CLEAN"],
      [],
      ["VIOLATION", first],
      [],
      [second],
    ]);
  });

  it("notices when time alone makes a violation", async () => {
    const { clean, overdue, swap } = await story();
    expect(await watched(clean, answers(clean, overdue))).toEqual([["CLEAN"], ["VIOLATION", swap]]);
  });

  it("reads only the state while nothing changes", async () => {
    const { clean } = await story();
    const logQueries = async (looks) =>
      (await watched(clean, Array(looks).fill(clean.answer))).network.calls.filter(f.is("eth_getLogs")).length;
    expect(await logQueries(5)).toBe(await logQueries(1));
  });

  it("after a restart, reports what it missed and nothing twice", async () => {
    const { guilty, recording, first, second } = await story();
    const checkpoints = memoryStore();
    expect(await watched(recording, answers(guilty), { checkpoints })).toEqual([["VIOLATION", first]]);
    expect(await watched(recording, answers(recording), { checkpoints })).toEqual([["VIOLATION", second]]);
    const key = `${recording.covenant}-alerts`;
    const sample = readFileSync(new URL("../samples/alerts-v1.json", import.meta.url), "utf8");
    checkpoints.save(key, sample.replace(/0x\w+/, first));
    expect(await watched(recording, answers(recording), { checkpoints })).toEqual([["VIOLATION", second]]);
    checkpoints.save(key, "{");
    expect(await watched(recording, answers(recording), { checkpoints })).toEqual([["VIOLATION", first, second]]);
  });

  it("follows a reorg, and reports a violation again if it comes back", async () => {
    const { clean, guilty, first } = await story();
    expect(await watched(clean, answers(guilty, clean, guilty))).toEqual([
      ["VIOLATION", first],
      ["CLEAN"],
      ["VIOLATION", first],
    ]);
  });

  it("outlives an endpoint that goes down or changes chain, and repeats nothing", async () => {
    const { guilty, recording, first, second } = await story();
    const [down, stray] = [f.answering({ thrown: "TypeError" }), f.answering({ result: "0x" }, f.is("eth_call"))].map(
      (fault) => f.behind(guilty, fault),
    );
    expect(await watched(recording, [guilty.answer, stray, down, recording.answer])).toEqual([
      ["VIOLATION", first],
      ["INCOMPLETE"],
      [],
      ["VIOLATION", second],
    ]);
    await expect(watched(recording, [stray])).rejects.toMatchObject({ code: "NO_COVENANT" });
  });

  it("ends on a fault of its own, and does not pass it off as a gap", async () => {
    const { clean, guilty } = await story();
    const onVerdict = ({ verdict }) => {
      if (verdict === "VIOLATION") throw new TypeError("A bug.");
    };
    await expect(watched(clean, answers(clean, guilty), { onVerdict })).rejects.toThrow("A bug.");
  });

  it("looks again into a gap, although the chain has not moved", async () => {
    const { guilty, first } = await story();
    const nodes = [f.behind(guilty, f.prunedReceipts(-1)), guilty.answer];
    expect(await watched(guilty, nodes, { intervalMs: 15_001 })).toEqual([["INCOMPLETE"], ["VIOLATION", first]]);
  });

  it("is held up only once a minute by an endpoint that hangs", async () => {
    const { clean } = await story();
    let hangs = 0;
    const hanging = (call) => ((hangs += Number(call.method === "eth_chainId")), { thrown: "TimeoutError" });
    await watched(clean, Array(5).fill(clean.answer), { others: [hanging], intervalMs: 20_001 });
    expect(hangs).toBe(2);
  });

  it("is incomplete once its endpoint has stood still for five minutes, except on the sandbox", async () => {
    const { clean, guilty, first } = await story();
    const [stuck, moved] = [clean, guilty].map((recording) =>
      f.behind(recording, f.answering({ result: "0x38" }, f.is("eth_chainId"))),
    );
    const intervalMs = 150_000;
    expect(await watched(clean, [stuck, stuck, stuck, moved], { intervalMs })).toEqual([
      ["CLEAN"],
      [],
      ["INCOMPLETE"],
      ["VIOLATION", first],
    ]);
    expect(await watched(clean, answers(clean, clean, clean), { intervalMs })).toEqual([["CLEAN"], [], []]);
  });

  it("tries a failed alert again, without repeating the others", async () => {
    const { guilty, first } = await story();
    const [heard, failures] = [[], []];
    const alerts = {
      flaky: ({ tx }) => (failures.length < 2 ? Promise.reject(new Error("down")) : heard.push(["flaky", tx])),
      sound: ({ tx }) => heard.push(["sound", tx]),
    };
    await watched(guilty, Array(4).fill(guilty.answer), { alerts, onAlertFailed: (name) => failures.push(name) });
    expect({ heard, failures }).toEqual({
      heard: [
        ["sound", first],
        ["flaky", first],
      ],
      failures: ["flaky", "flaky"],
    });
  });
});

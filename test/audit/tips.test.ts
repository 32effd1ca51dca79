// Which block a run is about, when one endpoint claims a newer one than another.
import { describe, expect, it } from "vitest";
import { verify } from "../../src/audit/index.ts";
import { pull } from "../support/audit/cases/moves.ts";
import * as f from "../support/audit/faults.ts";
import { concluded, exactly, recorded, gist, over } from "../support/audit/runs.ts";

/** Two histories from one block, with a pull in the first. Each then grows by a block a second. */
const scene = recorded(async (s, capture) => {
  await s.mine();
  const [from, snapshot] = [await capture(), await s.rpc("evm_snapshot")];
  const pulled = await pull(s);
  await s.mine(100);
  const robbed = await capture();
  await s.rpc("evm_revert", snapshot);
  await s.mine(101);
  return { from, robbed, pulled, guilt: [["UNEXPLAINED_OUTFLOW", pulled.hash]] };
});

const DISPUTED = { verdict: "INCOMPLETE", findings: [["RPC_DISAGREEMENT", undefined]] };
const trustIn = ({ notes }) => notes.filter(({ kind }) => kind === "TRUST").map(({ message }) => message);

/** A run in each order of the nodes, three seconds after the pull unless the auditor's clock is `skewMs` out. */
async function runs(nodes, skewMs = 0) {
  const { robbed, pulled } = await scene();
  const start = robbed.timeOf(pulled.blockNumber + 3) + skewMs;
  const timed = nodes.map((node) => (call) => node({ ...call, now: call.now - skewMs }));
  const reports = await Promise.all(
    [timed, timed.toReversed()].map((order) => over(verify, robbed, order, { now: start })),
  );
  return reports.map((report) => Object.assign(report, { waited: report.network.now - start }));
}

describe("an endpoint that forges a newer block, beside one that keeps up with the chain", () => {
  it.each([1, 5, 18, 90])("can neither hide a pull nor invent one, %s blocks ahead", async (ahead) => {
    const { recording, robbed } = await scene();
    for (const [real, forged] of [
      [robbed, recording],
      [recording, robbed],
    ]) {
      for (const report of await runs([f.growing(real), f.growing(forged, -1000 * ahead)])) {
        expect(concluded(report)).toEqual(DISPUTED);
        expect(report.waited).toBeLessThan(25_000);
      }
    }
  });

  it("gains nothing by going on from the true chain's newest block", async () => {
    const { recording } = await scene();
    const lower = f.changing("eth_getTransactionCount", () => "0x0");
    const forger = lower(f.growing(recording, -10_000), recording);
    for (const report of await runs([f.growing(recording), forger])) expect(concluded(report)).toEqual(DISPUTED);
  });

  it.each([-12_000, 12_000])("is caught with the auditor's clock %s ms out", async (skewMs) => {
    const { recording, robbed } = await scene();
    for (const report of await runs([f.growing(robbed), recording.answer], skewMs)) {
      expect(concluded(report)).toEqual(DISPUTED);
    }
  });
});

describe("an endpoint that is truly behind", () => {
  it.each([
    ["by less than finality takes is not waited for", 2_000, 0],
    ["by a few seconds is waited for", 6_000, 4_000],
    ["by 15 seconds is waited for", 15_000, 14_000],
  ])("%s, and then bears the other out", async (_, lagMs, waited) => {
    const { robbed, guilt } = await scene();
    for (const report of await runs([f.growing(robbed), f.growing(robbed, lagMs)])) {
      expect({ ...gist(report), waited: report.waited, trust: trustIn(report) }).toEqual({
        ...exactly(guilt),
        waited,
        trust: [],
      });
    }
  });

  const stuck = ({ from }) => from.answer;
  const fallingSilent = ({ from, robbed, pulled }) => {
    const isLater = ({ now }) => now > robbed.timeOf(pulled.blockNumber + 3);
    return f.behind(
      from,
      f.answering({ result: null }, (call) => isLater(call) && f.is("eth_getBlockByNumber")(call)),
    );
  };

  it.each([
    ["by more", ({ robbed }) => f.growing(robbed, 16_000), 0, 0],
    ["by the auditor's clock, which is a minute slow,", ({ robbed }) => f.growing(robbed, 6_000), -60_000, 0],
    ["and stands still", stuck, 0, 2_000],
    ["and stops naming its newest block", fallingSilent, 0, 2_000],
  ])("%s hides nothing, and a note says whose word was taken", async (_, laggard, skewMs, waited) => {
    const { robbed, guilt, pulled } = await scene();
    for (const [index, report] of (await runs([f.growing(robbed), laggard(await scene())], skewMs)).entries()) {
      expect(gist(report)).toEqual(exactly(guilt));
      expect(report.waited).toBe(waited);
      expect(trustIn(report)).toEqual([
        expect.stringMatching(`^Only https://node-${index + 1}.invalid had block ${pulled.blockNumber + 1},`),
      ]);
    }
  });

  it("is not set aside for a branch that it leaves a moment later", async () => {
    const { recording, robbed, from, pulled, guilt } = await scene();
    const branch = f.behind(recording.at(robbed.timeOf(pulled.blockNumber + 3)), f.finalizedAt(from.head));
    const erring = (call) => (call.now > robbed.timeOf(pulled.blockNumber + 3) ? f.growing(robbed) : branch)(call);
    for (const report of await runs([f.growing(robbed), erring])) {
      expect(gist(report)).toEqual(exactly(guilt));
      expect(report.notes.map(({ kind }) => kind)).not.toContain("ENDPOINT");
    }
  });
});

import { describe, expect, it } from "vitest";
import { verify } from "../../src/audit/index.ts";
import * as f from "../support/audit/faults.ts";
import { stranger, wallet } from "../support/audit/stage.ts";
import { exactly, recorded, gist, over, verified } from "../support/audit/runs.ts";

describe("a reorg", () => {
  const fork = recorded(async (s, capture) => {
    await s.pay(1);
    const [from, snapshot] = [await capture(), await s.rpc("evm_snapshot")];
    await s.token(wallet, s.usdt, "transfer", stranger, 1n);
    await s.pay(2);
    const orphan = await capture();
    await s.rpc("evm_revert", snapshot);
    await s.walletTrade();
    return { from, orphan };
  });

  it.each([20, 40, 70, 100])("%s in a hundred of the way through a run starts it again", async (share) => {
    const { recording, orphan } = await fork();
    const calls = Math.floor(((await verified(orphan)).network.calls.length * share) / 100) - 1;
    const report = await verified(recording, [f.reorganising(orphan.answer, calls)]);
    expect({ ...gist(report), toBlock: report.toBlock }).toEqual({ ...exactly(), toBlock: recording.head });
  });

  it("that never ends is incomplete", async () => {
    const { recording, orphan } = await fork();
    let now = recording;
    const flipping = (call) => {
      if (call.method === "eth_chainId") now = recording;
      if (call.method === "eth_getLogs") now = orphan;
      return now.answer(call);
    };
    const report = await over(verify, recording, [flipping]);
    expect(report).toMatchObject({
      verdict: "INCOMPLETE",
      findings: [],
      gaps: [{ message: expect.stringMatching(/replaced/) }],
    });
  });

  it("that one endpoint has yet to see leaves that one unused", async () => {
    const { recording, orphan, from } = await fork();
    const isNumbered = ({ method, params }) => method === "eth_getBlockByNumber" && Number(params[0]) > 0;
    const evasive = f.both(f.noFinality, f.answering({ result: null }, isNumbered));
    for (const fault of [f.finalizedAt(from.head), f.noFinality, evasive]) {
      const nodes = [f.behind(orphan, fault), recording.answer];
      for (const order of [nodes, nodes.toReversed()]) {
        const report = await over(verify, recording, order);
        expect(gist(report)).toEqual(exactly());
        expect(report.notes[0].message).toMatch(/may be on an abandoned branch/);
      }
    }
  });

  it("is a disagreement if both branches are called final", async () => {
    const { recording, orphan } = await fork();
    const report = await over(verify, recording, [orphan.answer, recording.answer]);
    expect(report).toMatchObject({ verdict: "INCOMPLETE", findings: [{ kind: "RPC_DISAGREEMENT" }] });
  });

  it("cannot touch a verdict, which stops at the finalized block", async () => {
    const { orphan, from } = await fork();
    expect(await verified(orphan, [f.finalizedAt(from.head)])).toMatchObject({ verdict: "CLEAN", toBlock: from.head });
  });
});

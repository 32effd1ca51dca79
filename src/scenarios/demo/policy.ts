import assert from "node:assert/strict";
import { erc20Abi, parseUnits } from "viem";
import { Batcher } from "../../chain/generated/Batcher.ts";
import { callOf, deployContract, transact } from "../../chain/transact.ts";
import {
  checkTrace,
  PolicyViolationError,
  provePolicy,
  shippedStark,
  traceTransaction,
  verifyProof,
} from "../../proof/index.ts";
import { mintCall } from "../../sandbox/stand-ins.ts";
import type { Scene } from "../story.ts";

const usdc = (dollars: number): bigint => parseUnits(String(dollars), 6);

export const policyScene: Scene = {
  title: "Any other transaction: checked against a policy, and proved",
  aside: true,
  async play({ sandbox, step, say }) {
    const { node } = sandbox.connection;
    const { USDC, USDT } = sandbox.deployment.tokens;
    assert(USDC && USDT, "The sandbox has no stablecoins.");
    const [agent, vendor] = [sandbox.as("agent"), sandbox.as("vendor-01").address];
    const policy = {
      spend: { asset: "USDC", max_amount: String(usdc(100)), target_account: vendor },
      call_rules: { delegatecall: "deny" },
    };

    const account = await deployContract(node, agent, Batcher, []);
    await transact(node, sandbox.as("issuer"), mintCall(USDC, account, usdc(1000)));
    const stark = await shippedStark();
    const options = { policy, account };

    const transfer = { target: USDC, data: callOf(USDC, erc20Abi, "transfer", [vendor, usdc(80)]).data };
    const run = async (...more: (typeof transfer)[]) => {
      const steps = [{ ...transfer, delegate: false }, ...more.map((call) => ({ ...call, delegate: true }))];
      const { transactionHash } = await transact(node, agent, callOf(account, Batcher.abi, "run", [steps]));
      return traceTransaction(node, transactionHash);
    };

    await step("A smart account sends 80 USDC, under a policy of at most 100 to one vendor", async () => {
      const trace = await run();
      const { violations, spent } = checkTrace(trace, options);
      assert.deepEqual({ violations, spent }, { violations: [], spent: String(usdc(80)) });
      const proof = await provePolicy(stark, trace, options);
      const verdict = await verifyProof(stark, { ...options, proof, tx: trace.source.hash });
      assert(verdict.valid, "The proof does not verify.");
      const kilobytes = Math.round(Buffer.byteLength(proof.proof, "base64") / 1000);
      say(`Another wallet's transaction is checked against a policy, and proved by a STARK of ${kilobytes} KB.`);
      return `It passes, and a STARK proof of ${kilobytes} KB verifies without the trace.`;
    });

    await step("It sends the same 80 USDC, and then makes a DELEGATECALL", async () => {
      const trace = await run({ target: USDT, data: callOf(USDT, erc20Abi, "approve", [vendor, 0n]).data });
      const [violation, ...others] = checkTrace(trace, options).violations;
      assert(violation?.rule === "delegatecall" && others.length === 0, "The DELEGATECALL is not the one violation.");
      await assert.rejects(provePolicy(stark, trace, options), PolicyViolationError);
      return `Step ${violation.step} breaks the delegatecall rule, and no proof can be made.`;
    });
  },
};

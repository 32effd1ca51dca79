// 200 payments at once from 10 agents with no gas, through the real gateway, on a chain with a block every second.
// Each is then asked for again. It fails unless each was paid exactly once.
import assert from "node:assert/strict";
import type { Hex } from "viem";
import { verify } from "../src/audit/index.ts";
import { gasFor } from "../src/chain/transact.ts";
import { STRANGER } from "../src/client/intent/batches.ts";
import { intentCall } from "../src/client/intent/submit.ts";
import { Payment } from "../src/index.ts";
import { startSandbox } from "../src/sandbox/index.ts";
import { scratchFolder } from "../test/support/cli.ts";
import { hireAgents, payAtOnce, spawnGateway, sumOfPayments, usdtOf } from "../test/support/gateway.ts";

const [AGENTS, PAYMENTS] = [10, 200];

const [sandbox, cwd] = [await startSandbox({ keepFresh: false }), scratchFolder()];
const { connection, deployment, anvil } = sandbox;
const { agents, args, env } = await hireAgents(sandbox, cwd, AGENTS);
const gateway = await spawnGateway(cwd, args, env);
try {
  await anvil.setIntervalMining({ interval: 1 });
  const began = performance.now();
  const first = await payAtOnce(gateway.url, agents, PAYMENTS);
  const seconds = (performance.now() - began) / 1000;
  const again = await payAtOnce(gateway.url, agents, PAYMENTS);

  assert.deepEqual(
    first.filter(({ json }) => json.execution !== "completed").map(({ json }) => json),
    [],
  );
  const outcomes = (answers: typeof first) => answers.map(({ json }) => [json.intent, json.tx, json.execution]);
  assert.deepEqual(outcomes(again), outcomes(first));
  assert.equal(await usdtOf(sandbox, deployment.payees["vendor-01"]!), sumOfPayments(PAYMENTS));
  for (const { account } of agents) assert.equal(await connection.node.getTransactionCount(account), 0);
  assert.equal((await verify(deployment)).verdict, "CLEAN");

  const hashes = [...new Set<Hex>(first.map(({ json }) => json.tx))];
  const receipts = await Promise.all(hashes.map((hash) => connection.node.getTransactionReceipt({ hash })));
  const gas = receipts.reduce((sum, { gasUsed }) => sum + Number(gasUsed), 0);
  console.log(
    `${PAYMENTS} payments from ${AGENTS} agents were each paid once, in ${seconds.toFixed(1)} s and ${hashes.length} transactions, at ${Math.round(gas / PAYMENTS)} gas each.`,
  );
  const next = await Payment.sign(connection, sandbox.as("agent"), { payouts: [{ payee: "vendor-01", usd: "9" }] });
  console.log(
    `One more would be charged ${await gasFor(connection.node, STRANGER, intentCall(connection, next))} gas.`,
  );
} finally {
  await gateway.stop();
  await sandbox.stop();
}

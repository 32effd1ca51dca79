import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { chainTime } from "../../src/chain/node.ts";
import { DAY } from "../../src/core/time.ts";
import { accountSigner, connect, pay, previewTrade, readDeployment, readStatus } from "../../src/index.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { BIN, scratchFolder } from "../support/cli.ts";

const dir = scratchFolder();
const PATIENTLY = { timeout: 60_000, interval: 200 };
const answers = (url) => fetch(url, { method: "POST" }).then(Boolean, () => false);

test("killed outright, the command takes its chain with it, and the state and the clock are resumed", async () => {
  const command = spawn(process.execPath, [BIN, "sandbox", "--dir", dir, "--port", "0"]);
  await once(command.stdout, "data");
  const deployment = readDeployment(`${dir}/deployment.json`);
  const connection = await connect(deployment);
  expect((await readStatus(connection)).time).toMatch(/^2026-12-01T15:0/);
  await connection.node.request({ method: "evm_increaseTime", params: [2 * DAY] });
  const agent = accountSigner(connection.node, deployment.accounts.agent);
  const { tx } = await pay(connection, agent, { payouts: [{ payee: "vendor-01", usd: "5" }] });

  command.kill("SIGKILL");
  await expect.poll(() => answers(deployment.rpc[0]), PATIENTLY).toBe(false);

  const resumed = await startSandbox({ dir });
  try {
    expect(await readStatus(resumed.connection)).toMatchObject({
      time: expect.stringMatching(/^2026-12-03T15:/),
      spent: { dayUsd: "5" },
    });
    expect((await resumed.connection.node.getTransactionReceipt({ hash: tx })).status).toBe("success");
    expect(readDeployment(`${dir}/deployment.json`)).toEqual({ ...deployment, rpc: [resumed.url] });
  } finally {
    await resumed.stop();
  }
});

test("it keeps its oracle fresh as its clock is moved, and shares its folder with no other", async () => {
  const sandbox = await startSandbox({ dir });
  try {
    await sandbox.warpTo((await chainTime(sandbox.connection.node)) + DAY);
    const order = { side: "buy", token: "NVDAB", usd: "5" };
    const reasons = async () => (await previewTrade(sandbox.connection, sandbox.as("agent").address, order)).reasons;
    await expect.poll(reasons, PATIENTLY).toEqual([]);
    await expect(startSandbox({ dir })).rejects.toThrow("already running");
  } finally {
    await sandbox.stop();
  }
  expect(await answers(sandbox.url)).toBe(false);
});

test("locks are not silently dropped on a sandbox that was saved without them", async () => {
  await expect(startSandbox({ dir, locks: true })).rejects.toThrow("has no Guard");
});

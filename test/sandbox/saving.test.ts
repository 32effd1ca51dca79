import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { unsavedMark } from "../../src/chain/anvil.ts";
import { pay, readStatus } from "../../src/index.ts";
import { traceTransaction } from "../../src/proof/tracer.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { BARE_ENV, BIN, scratchFolder } from "../support/cli.ts";

const cwd = scratchFolder();
const dir = join(cwd, ".covenant");
const state = join(dir, "state.json");

const resume = () => startSandbox({ dir, keepFresh: false });
const payOn = (sandbox, usd) =>
  pay(sandbox.connection, sandbox.as("agent"), { payouts: [{ payee: "vendor-01", usd }] });
const spentOn = async ({ connection }) => Number((await readStatus(connection)).spent.totalUsd);

/** The anvil of this file's folder, which is its watchdog's child. */
function anvilPid() {
  const pidsOf = (...words) => execFileSync("pgrep", words, { encoding: "utf8" }).trim();
  return Number(pidsOf("-P", pidsOf("-P", String(process.pid), "-f", "anvil-watchdog")));
}

beforeAll(async () => (await resume()).stop());

test("on a full disk a payment's command fails and says so, and the last good state stays", async () => {
  const before = readFileSync(state);
  // No file may grow past a megabyte, and a write that would gets an error, as on a full disk.
  const limited = ["-c", `trap '' XFSZ; ulimit -f 1024; exec "$@"`, "-", process.execPath, BIN];
  const run = promisify(execFile)("bash", [...limited, "pay", "vendor-01", "7"], { cwd, env: BARE_ENV });
  await expect(run).rejects.toMatchObject({ code: 3, stderr: expect.stringContaining("last transactions are lost") });
  expect(readFileSync(state).equals(before)).toBe(true);

  const sandbox = await resume();
  const spent = await spentOn(sandbox).finally(() => sandbox.stop());
  expect([spent, sandbox.loss]).toEqual([0, expect.stringContaining("resumes from block")]);
});

test("when its anvil is killed, a payment is kept or else its loss is named", async () => {
  const sandbox = await resume();
  expect(sandbox.loss).toBeUndefined();
  const [pid, saved] = [anvilPid(), statSync(state).mtimeMs];
  await payOn(sandbox, "5");
  const isSaved = () => statSync(state).mtimeMs > saved && !existsSync(unsavedMark(state));
  await expect.poll(isSaved, { timeout: 60_000 }).toBe(true);
  await payOn(sandbox, "6");
  process.kill(pid, "SIGKILL");
  await sandbox.ended;
  const code = await sandbox.stop().catch((error) => error.code);

  const resumed = await resume();
  const spent = await spentOn(resumed).finally(() => resumed.stop());
  expect([
    [5, "NOT_SAVED", true],
    [11, undefined, false],
  ]).toContainEqual([spent, code, resumed.loss !== undefined]);
});

test("more blocks add no more old states to its file, and a recent payment can still be traced", async () => {
  const sandbox = await resume();
  await sandbox.anvil.mine({ blocks: 40 });
  await sandbox.stop();
  const before = statSync(state).size;

  const again = await resume();
  for (let round = 0; round < 6; round++) await again.anvil.mine({ blocks: 45 });
  const { tx } = await payOn(again, "8");
  await again.stop();
  expect(statSync(state).size - before).toBeLessThan(1_500_000);
  const { historical_states: old } = JSON.parse(readFileSync(state, "utf8"));
  expect(Math.max(...old.map(([, { block_hashes: hashes }]) => Object.keys(hashes).length))).toBe(257);

  const last = await resume();
  onTestFinished(() => last.stop());
  const { node } = last.connection;
  await last.anvil.mine({ blocks: 20 });
  expect((await traceTransaction(node, tx)).logs.length).toBeGreaterThan(0);
  const latest = await node.getBlockNumber();
  for (let back = 0n; back < 30n; back++) {
    expect(await node.getBalance({ address: last.as("agent").address, blockNumber: latest - back })).toBeGreaterThan(
      0n,
    );
  }
});

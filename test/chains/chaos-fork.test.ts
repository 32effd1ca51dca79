import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readJson } from "../../src/files/index.ts";
import { chaosEvidenceSchema, runAttempt } from "../../src/scenarios/chaos/chaos.ts";
import { settleOnFork } from "../../src/scenarios/chaos/fork.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { covenant, scratchFolder } from "../support/cli.ts";
import { NVDAB, startLookalikeBsc } from "./lookalike-bsc.ts";
import { isSend, proxyTo } from "./support.ts";

const REASONS = [
  ["TokenNotAllowed"],
  ["NotionalExceeded"],
  ["SlippageTooLoose"],
  ["OracleHalted"],
  ["ClosedMarketDrift"],
  ["PositionLimit"],
  ["NotAgent"],
  ["DailyNotionalExceeded"],
  ["MultiplierChanged"],
  [],
];

async function chaosFork(env) {
  const cwd = scratchFolder();
  const { status, stderr, json } = await covenant(["chaos-fork", "--json"], { cwd, env });
  return { status, stderr, json, saved: () => readFileSync(join(cwd, ".covenant/chaos-fork.json"), "utf8") };
}

const { BSC_RPC_URL } = process.env;

test(`each attempt gets its own reason ${BSC_RPC_URL ? "on a fork of BSC" : "on a fork of the sandbox (mainnet skipped: no BSC_RPC_URL)"}`, async () => {
  const { status, stderr, json, saved } = await chaosFork({ BSC_RPC_URL });
  expect(json.attempts.map(({ reasons }) => reasons)).toEqual(REASONS);
  expect(json.attempts.map(({ moved }) => moved.USDT)).toEqual([...Array(9).fill("0"), "-25"]);
  expect([status, json.mainnet]).toEqual([0, BSC_RPC_URL ? "forked" : "skipped"]);
  expect(stderr.includes("Mainnet was skipped")).toBe(!BSC_RPC_URL);
  expect(JSON.parse(saved())).toEqual(json);
});

test("with an endpoint it uses BSC's addresses, only reads, and keeps the URL to itself", async () => {
  const bsc = await startLookalikeBsc();
  onTestFinished(() => bsc.stop());
  const sends = [];
  const url = await proxyTo(bsc.url, (request, pass) => (isSend(request) ? sends.push(request) : pass()));
  const env = { BSC_RPC_URL: `${url}/v1/secret-key` };
  const { status, stderr, json, saved } = await chaosFork(env);
  expect(json.attempts.map(({ reasons }) => reasons)).toEqual(REASONS);
  expect([status, json.forked.chainId, json.market.NVDAB, sends]).toEqual([0, 56, NVDAB, []]);
  expect(stderr + saved()).not.toContain("secret-key");
});

test("an attempt fails if it gets through, is stopped for another reason, or was meant to get through", async () => {
  const sandbox = await startSandbox({ keepFresh: false });
  onTestFinished(() => sandbox.stop());
  await sandbox.anvil.request({ method: "anvil_autoImpersonateAccount", params: [true] });
  const fork = await settleOnFork(sandbox.url, { router: sandbox.deployment.router, ...sandbox.deployment.tokens });
  const halt = ({ post }) => post({ halted: true });
  for (const [expected, prepare] of [
    ["OracleHalted", () => {}],
    ["PositionLimit", halt],
    ["allowed", halt],
  ]) {
    expect(await runAttempt(fork, { name: "", expected, prepare })).toMatchObject({ expected, ok: false });
  }
});

test("evidence of version 1 can be read", () => {
  const sample = new URL("../samples/chaos-evidence-v1.json", import.meta.url).pathname;
  expect(readJson(sample, chaosEvidenceSchema).attempts.map(({ reasons }) => reasons)).toEqual(REASONS);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { StandInStock } from "../../src/chain/generated/StandInStock.ts";
import { callOf } from "../../src/chain/transact.ts";
import { readJson } from "../../src/files/index.ts";
import { chaosEvidenceSchema } from "../../src/sandbox/chaos.ts";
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

test("with an endpoint it uses BSC's addresses, only reads, keeps the URL to itself, and can fail", async () => {
  const bsc = await startLookalikeBsc();
  onTestFinished(() => bsc.stop());
  const sends = [];
  const url = await proxyTo(bsc.url, (request, pass) => (isSend(request) ? sends.push(request) : pass()));
  const env = { BSC_RPC_URL: `${url}/v1/secret-key` };
  const { status, stderr, json, saved } = await chaosFork(env);
  expect(json.attempts.map(({ reasons }) => reasons)).toEqual(REASONS);
  expect([status, json.forked.chainId, json.market.NVDAB, sends]).toEqual([0, 56, NVDAB, []]);
  expect(stderr + saved()).not.toContain("secret-key");

  await bsc.send(callOf(NVDAB, StandInStock.abi, "setPaused", [true]));
  expect((await chaosFork(env)).status).not.toBe(0);
});

test("evidence of version 1 can be read", () => {
  const sample = new URL("../samples/chaos-evidence-v1.json", import.meta.url).pathname;
  expect(readJson(sample, chaosEvidenceSchema).attempts.map(({ reasons }) => reasons)).toEqual(REASONS);
});

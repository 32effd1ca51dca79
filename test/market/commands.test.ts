import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEther } from "viem";
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { StandInStock } from "../../src/chain/generated/StandInStock.ts";
import { chainTime } from "../../src/chain/node.ts";
import { callOf, deployContract, transact } from "../../src/chain/transact.ts";
import { previewTrade } from "../../src/client/intent/send.ts";
import { HOUR } from "../../src/core/time.ts";
import { CATALOGUE } from "../../src/mandate/index.ts";
import { Market, sessionAt } from "../../src/market/index.ts";
import { addressOf } from "../mandate/support.ts";
import { BIN, covenant, scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { CREDENTIALS, listing, startFakeBinance } from "./fake-binance.ts";

const sandbox = useSandbox();
const binance = await startFakeBinance();
const env = { BINANCE_RWA_URL: binance.url, BINANCE_WEB3_URL: binance.url };
beforeEach(() => void Object.assign(binance, { tokens: [], requests: [] }));
afterAll(() => binance.close());

const anHourPasses = async () => sandbox.warpTo((await chainTime(sandbox.connection.node)) + HOUR);
const reasonsAgainst = async (token) =>
  (await previewTrade(sandbox.connection, sandbox.deployment.accounts.agent, { side: "buy", token, usd: "25" }))
    .reasons;

describe("resolve", () => {
  test("with no deployment, it names every provider's token and picks none", async () => {
    const { status, json } = await covenant(["resolve", "Nvidia", "--json"]);
    expect([status, json.token, json.candidates.map(({ symbol }) => symbol)]).toEqual([
      2,
      null,
      ["NVDAB", "NVDAon", "NVDAx"],
    ]);
  });

  test("it exposes a token that calls itself by a genuine one's name", async () => {
    const [{ node }, stranger] = [sandbox.connection, sandbox.as("stranger")];
    const fake = await deployContract(node, stranger, StandInStock, []);
    await transact(node, stranger, callOf(fake, StandInStock.abi, "initialize", [stranger.address, "NVDAB", 18]));
    const { status, stdout } = await sandbox.cli(["resolve", fake]);
    expect([status, stdout]).toEqual([1, expect.stringContaining(`at ${sandbox.deployment.tokens.NVDAB}`)]);
  });

  test("a refreshed catalogue reaches the compiler", async () => {
    const cwd = scratchFolder();
    binance.tokens = [
      listing({ chainId: 56, address: addressOf(0xad), symbol: "MRVLB", ticker: "MRVL", provider: "bstock" }),
    ];
    expect((await covenant(["resolve", "--refresh", "--json"], { cwd, env })).json.added).toMatchObject([
      { ticker: "MRVL" },
    ]);
    const { json } = await covenant(["mandate", "compile", "AI chips", "--json"], { cwd });
    expect(json.mandate.trading.tickers).toEqual(["AMD", "AVGO", "MRVL", "MU", "NVDA", "TSM"]);
  });
});

test("survey --source binance ranks the providers per share, and exits with 3 if one could not be read", async () => {
  const [bstock, ondo] = CATALOGUE.tokens.filter(({ ticker }) => ticker === "NVDA");
  binance.tokens = [listing(bstock, { price: "181" }), listing(ondo, { price: "1800", multiplier: "10" })];
  const { status, json } = await covenant(["survey", "nvidia", "--source", "binance", "--json"], { env });
  expect([status, json.providers]).toMatchObject([
    3,
    [
      { symbol: "NVDAon", pricePerShare: "180" },
      { symbol: "NVDAB", pricePerShare: "181" },
      { error: expect.any(String) },
    ],
  ]);
});

describe("oracle", () => {
  test("once lets trading go on, from the pools and without Binance", async () => {
    await anHourPasses();
    expect(await reasonsAgainst("NVDAB")).toEqual(["OracleStale"]);
    const { status, json } = await sandbox.cli(["oracle", "once", "--json"], { env });
    expect([status, json.posted.length, binance.requests]).toEqual([0, 7, []]);
    expect(await reasonsAgainst("NVDAB")).toEqual([]);
  });

  test("once --source binance posts what the signed API confirms, and nothing else", async () => {
    await anHourPasses();
    const now = await chainTime(sandbox.connection.node);
    const nvda = { chainId: 31_337, address: sandbox.deployment.tokens.NVDAB, ticker: "NVDA", provider: "bstock" };
    binance.tokens = [listing(nvda, { updatedAt: now, closes: { [sessionAt(now).lastCloseAt]: "179" } })];
    const words = ["oracle", "once", "--source", "binance", "--json"];
    expect((await sandbox.cli(words, { env })).json.error.code).toBe("NO_API_KEY");

    const keys = { BINANCE_WEB3_API_KEY: CREDENTIALS.key, BINANCE_WEB3_API_SECRET: CREDENTIALS.secret };
    const { status, json } = await sandbox.cli(words, { env: { ...env, ...keys } });
    expect([status, json.posted, json.failed.length]).toMatchObject([3, [{ price: "180.5", lastClose: "179" }], 6]);
    expect(await reasonsAgainst("AAPLB")).toEqual(["OracleStale"]);
  });

  test("run follows a split, serves its health, keeps the log and stops on a signal", async () => {
    const cwd = scratchFolder();
    const args = [BIN, "oracle", "run", "--interval", "1", "--health-port", "0", "--deployment", sandbox.file];
    const updater = spawn(process.execPath, args, { cwd });
    onTestFinished(() => void updater.kill());
    let said = "";
    updater.stderr.on("data", (chunk) => (said += chunk));
    const patiently = { timeout: 120_000, interval: 250 };
    await expect.poll(() => said, patiently).toMatch(/http:\S+\n/);
    await expect.poll(async () => (await fetch(/http:\S+/.exec(said)[0])).status, patiently).toBe(200);

    const { connection, deployment } = sandbox;
    const split = callOf(deployment.tokens.NVDAB, StandInStock.abi, "setMultiplier", [parseEther("2")]);
    await transact(connection.node, sandbox.as("issuer"), split);
    await expect
      .poll(async () => (await new Market(connection).checkHalt("NVDAB")).quote.multiplier, patiently)
      .toBe("2");

    updater.kill("SIGTERM");
    expect(await once(updater, "exit")).toEqual([0, null]);
    const [line] = readFileSync(join(cwd, ".covenant/off-hours.jsonl"), "utf8").split("\n");
    expect(JSON.parse(line)).toMatchObject({ version: 1, status: "TRADING", marketOpen: true });
  });
});

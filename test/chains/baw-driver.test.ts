import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { parseEther, zeroAddress } from "viem";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { verify } from "../../src/audit/index.ts";
import { StandInStock } from "../../src/chain/generated/StandInStock.ts";
import { chainTime } from "../../src/chain/node.ts";
import { callOf, transact } from "../../src/chain/transact.ts";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { findCommit, settle } from "../../src/client/wallet/commits.ts";
import { previewTrade, submit, trade } from "../../src/client/intent/send.ts";
import { checkBaw } from "../../src/client/wallet/drivers/baw-check.ts";
import { bawDriver } from "../../src/client/wallet/drivers/baw.ts";
import { buildPayment } from "../../src/client/intent/build.ts";
import { memoryJournal } from "../../src/chain/journal.ts";
import { signIntent } from "../../src/client/intent/submit.ts";
import { carryOut, tradeFromWallet } from "../../src/client/wallet/wallet.ts";
import { DAY, HOUR, isoTime, MINUTE, secondsOf } from "../../src/core/time.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { startFakeBaw } from "./fake-baw.ts";
import { ageLocks, startCli } from "./support.ts";
import { BUY, BUY_WORDS, commitToBuy, expectSpentAndClean, held, sinceCommit } from "./trading.ts";

const world = useSandbox();
let baw;
let driver;

beforeAll(async () => {
  baw = await startFakeBaw(world);
});
beforeEach(async () => {
  for (const [name, value] of Object.entries(baw.reset().env)) vi.stubEnv(name, value);
  driver = await bawDriver(world.connection);
});
afterAll(() => baw.close());

const buy = (options = { journal: memoryJournal() }) => tradeFromWallet(world.connection, driver, BUY, options);
const warp = async (seconds) => world.warpTo((await chainTime(world.connection.node)) + seconds);

/** Runs `act` when the driver has looked for its order twice in vain. */
function afterTwoLookups(act) {
  let lookups = 0;
  baw.meddle = async (command, run) => {
    const reply = await run();
    if (command === "market-order list" && ++lookups === 3) await act();
    return reply;
  };
}

/** Runs the trade, and kills it as it gives baw `command`: before baw has acted on it, or after. */
async function killAt(cwd, command, when) {
  baw.meddle = async (given, act) => {
    if (given !== command) return act();
    if (when === "after") await act();
    await run.kill();
  };
  const run = startCli([...BUY_WORDS, "--baw", "--deployment", world.file], { cwd, env: baw.env });
  expect(await run.ended).toBe("SIGKILL");
  ageLocks(cwd);
}

test("killed after its commit, its order, its declaration and its settle, a trade is still made once", async () => {
  const cwd = scratchFolder();
  await killAt(cwd, "contract-call execute", "after");
  Object.assign(baw, { fills: "later", hidesOrders: true });
  await killAt(cwd, "market-order swap", "after");
  await killAt(cwd, "wallet tx-lock", "after");
  await baw.fill();
  await killAt(cwd, "contract-call execute", "after");
  await killAt(cwd, "contract-call execute", "after");

  baw.meddle = (_command, run) => run();
  const { status, json } = await world.cli([...BUY_WORDS, "--baw"], { cwd, env: baw.env });
  expect([status, json]).toMatchObject([0, { execution: "completed", resumed: true, swapTx: baw.orders[0].txHash }]);
  expect(baw.orders).toHaveLength(1);
  expect(await sinceCommit(world)).toEqual(["Trade", "Declared", "Settled"]);
  await expectSpentAndClean(world, 25);
});

test("killed as it orders, it neither orders again nor cancels, and lets the commit run out", async () => {
  const cwd = scratchFolder();
  await killAt(cwd, "market-order swap", "before");
  afterTwoLookups(() => warp(10 * MINUTE));
  const { status, json } = await world.cli([...BUY_WORDS, "--baw"], { cwd, env: baw.env });
  expect([status, json]).toMatchObject([
    3,
    { execution: "failed", failure: expect.stringContaining("Neither baw nor") },
  ]);
  expect(baw.orders).toEqual([]);
  expect(await sinceCommit(world)).toEqual(["Trade"]);
});

test("an order that no lookup shows is waited for, and found on chain", async () => {
  Object.assign(baw, { fills: "later", hidesOrders: true });
  afterTwoLookups(() => baw.fill());
  expect(await buy()).toMatchObject({ execution: "completed", swapTx: baw.orders[0].txHash });
  expect(await sinceCommit(world)).toEqual(["Trade", "Declared", "Settled"]);
});

test("an order whose reply is lost is reported as unknown, and settled by the next run", async () => {
  const journal = memoryJournal();
  baw.meddle = (command, run) => run().then((reply) => (command === "market-order swap" ? "<html>" : reply));
  await expect(buy({ journal })).rejects.toMatchObject({ code: "SWAP_UNKNOWN" });
  expect(await buy({ journal })).toMatchObject({ execution: "completed", resumed: true });
  expect(baw.orders).toHaveLength(1);
});

test("an order that is still pending when its commit expires is settled whenever it fills", async () => {
  const journal = memoryJournal();
  baw.fills = "later";
  afterTwoLookups(() => warp(HOUR));
  await expect(buy({ journal })).rejects.toMatchObject({ code: "SWAP_UNKNOWN" });
  await world.anvil.mine({ blocks: 20 });
  await baw.fill();
  expect(await buy({ journal })).toMatchObject({ execution: "completed", swapTx: baw.orders[0].txHash });
});

test("a commit that is closed by hand long after no longer holds its request up", async () => {
  const journal = memoryJournal();
  baw.fills = "later";
  afterTwoLookups(() => warp(HOUR));
  await expect(buy({ journal })).rejects.toMatchObject({ code: "SWAP_UNKNOWN" });
  await world.anvil.mine({ blocks: 20 });
  const { tx } = await settle(
    world.connection,
    world.as("wallet"),
    await findCommit(world.connection, driver.address),
    null,
  );
  expect(await buy({ journal })).toMatchObject({ execution: "failed", settleTx: tx });
});

test("with no note of its own, it does not order while a filled order's receipt is unreadable", async () => {
  const made = await commitToBuy(world);
  const listed = { orderId: "1", fromTokenQty: "25", status: "FINISHED", txHash: `0x${"1".repeat(64)}` };
  const { tokenIn: fromToken, tokenOut: toToken } = made.intent;
  baw.orders.push({ ...listed, fromToken, toToken, bookTime: isoTime(made.time) });
  afterTwoLookups(() => warp(HOUR));
  await expect(carryOut(world.connection, driver, made)).rejects.toMatchObject({ code: "SWAP_UNKNOWN" });
  expect(baw.orders).toHaveLength(1);
});

test("with no note of its own, it does not order when an unlisted order fills as it looks", async () => {
  const made = await commitToBuy(world);
  Object.assign(baw, { fills: "later", hidesOrders: true });
  await promisify(execFile)("baw", await driver.swapArguments(made));
  afterTwoLookups(() => baw.fill());
  expect(await carryOut(world.connection, driver, made)).toMatchObject({ swapTx: baw.orders[0].txHash });
  expect(baw.orders).toHaveLength(1);
});

test("away from its commit's journal, it places no order while the first shows nowhere, and settles it later", async () => {
  const [here, elsewhere] = [scratchFolder(), scratchFolder()];
  const cli = (cwd, words) => world.cli([...words.split(" "), "--baw", "--json"], { cwd, env: baw.env });
  await cli(here, "wallet commit buy NVDAB 25");
  expect((await cli(elsewhere, "trade buy NVDAB 25 --wallet")).json.reasons).toContain("CommitOpen");

  // Binance takes the order, and neither lists it nor locks the wallet.
  Object.assign(baw, { fills: "later", hidesOrders: true });
  baw.meddle = async (command, run) => {
    if (command === "wallet tx-lock") return { success: true, data: { status: "UNLOCKED" } };
    const reply = await run();
    return command === "market-order swap" ? "<html>" : reply;
  };
  await cli(here, "wallet swap");
  expect(baw.orders).toHaveLength(1);

  expect(await cli(elsewhere, "wallet swap")).toMatchObject({
    status: 3,
    json: { error: { code: "SWAP_UNKNOWN", message: expect.stringContaining("in the folder that made the commit") } },
  });
  expect(baw.orders).toHaveLength(1);

  await baw.fill();
  expect((await cli(elsewhere, "wallet swap")).json).toMatchObject({ swapTx: baw.orders[0].txHash });
  await expectSpentAndClean(world, 25);
});

test("a journal that made only an earlier commit neither orders for the next nor cancels it", async () => {
  const journal = memoryJournal();
  await buy({ journal });
  const made = await commitToBuy(world);
  for (const seconds of [1, 9 * MINUTE]) {
    await warp(seconds);
    await expect(carryOut(world.connection, driver, made, { journal })).rejects.toThrow("not in this folder's journal");
  }
  expect(baw.orders).toHaveLength(1);
  expect(await sinceCommit(world)).toEqual(["Trade", "Declared", "Settled", "Trade"]);
});

test("a listed failure cancels its own commit, and not the next", async () => {
  baw.fills = "fail";
  expect(await buy()).toMatchObject({ execution: "failed", failure: "baw reports that the order failed." });
  Object.assign(baw, { fills: "now" });
  expect(await buy()).toMatchObject({ execution: "completed", commit: 2 });
  expect(await sinceCommit(world)).toEqual(["Trade", "Cancelled", "Trade", "Declared", "Settled"]);
  await expectSpentAndClean(world, 25);
});

test("after a split, baw is spoken to in shares and the record in tokens", async () => {
  const multiplier = 8n * 10n ** 18n;
  const split = callOf(world.deployment.tokens.NVDAB, StandInStock.abi, "setMultiplier", [multiplier]);
  await transact(world.connection.node, world.as("issuer"), split);
  await world.postPrices({ NVDAB: { multiplier } });

  const { fill } = await buy();
  expect(Number(baw.orders[0].toTokenActualQty)).toBeCloseTo(8 * Number(fill.amountOut), 12);
  const before = await held(world, "NVDAB");
  const sale = await tradeFromWallet(world.connection, driver, { side: "sell", token: "NVDAB", usd: "18" });
  expect(sale.fill.amountIn).toBe("0.1");
  expect(baw.orders[1]).toMatchObject({ fromTokenQty: "0.8", slippage: expect.stringMatching(/^0\.(49|50)00$/) });
  expect(before - (await held(world, "NVDAB"))).toBe(10n ** 17n);
});

test("no order is placed below the commit's minimum, or in its last minute", async () => {
  const worse = { success: true, data: { toCoinAmount: "0.13" } };
  baw.meddle = (command, run) => (command === "market-order quote" ? worse : run());
  expect((await carryOut(world.connection, driver, await commitToBuy(world))).failure).toContain("price has moved");
  const late = await commitToBuy(world);
  await warp(9 * MINUTE + 1);
  expect((await carryOut(world.connection, driver, late)).failure).toContain("Too little");
  expect(baw.orders).toEqual([]);
});

test("calls and signatures wait for a tap in the app, and fail without one", async () => {
  const { connection } = world;
  const payment = await buildPayment(connection, driver.address, { payouts: [{ payee: "vendor-01", usd: "1" }] });
  baw.confirms = "no";
  await expect(buy()).rejects.toMatchObject({ code: "BAW_NOT_CONFIRMED" });
  await expect(signIntent(connection, driver, payment)).rejects.toMatchObject({ code: "BAW_NOT_CONFIRMED" });
  baw.confirms = "yes";
  const signed = await signIntent(connection, driver, payment);
  expect(await submit(connection, world.as("stranger"), signed)).toMatchObject({ execution: "completed" });
  expect(await trade(connection, driver, BUY)).toMatchObject({ execution: "completed" });
});

test("what the wallet would refuse is refused before a commit is charged", async () => {
  baw.quotaLeft = 24.5;
  await expect(buy()).rejects.toThrow("has $24.50 left");
  baw.developerMode = false;
  await expect(buy()).rejects.toThrow("Developer Mode is off");
  baw.signedIn = false;
  await expect(bawDriver(world.connection)).rejects.toThrow("baw auth signin");
  await expect(bawDriver(world.connection, "no-such-baw")).rejects.toMatchObject({ code: "NO_BAW" });
  expect((await world.connection.read.commitsOf([driver.address]))[0].number).toBe(0);
});

test.each([true, false])("its settings read alike as observed (%s) and as documented", async (isObserved) => {
  Object.assign(baw, { isObserved, sessionLeft: HOUR, developerModeLeft: DAY, quotaLeft: -12.000000000000007 });
  const now = await chainTime(world.connection.node);
  const { leftTodayUsd, signsOutAt, developerMode, warnings } = await driver.limits();
  expect(leftTodayUsd).toBe("0");
  expect(Math.round((secondsOf(signsOutAt) - now) / HOUR)).toBe(1);
  expect(Math.round((secondsOf(developerMode.lapsesAt) - now) / HOUR)).toBe(24);
  expect(warnings[0]).toMatch(/baw auth signout.*baw auth signin.*baw auth verify/);
});

test("a reply fails only on a field that the step needs, and names it", async () => {
  const withSettings = (fields) => {
    baw.meddle = async (command, run) => {
      const reply = await run();
      return command === "wallet settings" ? { ...reply, data: { ...reply.data, ...fields } } : reply;
    };
  };
  withSettings({ signInMaxTime: null, sessionExpireTime: null, inactiveSignOutTime: "soon", tradeAllTokens: null });
  expect(await buy()).toMatchObject({ execution: "completed" });
  withSettings({ devMode: {} });
  await expect(buy()).rejects.toThrow("Developer Mode is off");
  withSettings({ dailyLimit: "plenty" });
  await expect(buy()).rejects.toThrow("unexpected data.dailyLimit");
});

test("a sign-in that ends mid-trade, and Developer Mode's cap on the balance, are named before a commit", async () => {
  baw.sessionLeft = 15 * MINUTE;
  await expect(buy()).rejects.toMatchObject({ code: "BAW_SIGNED_OUT" });
  baw.overCap = true;
  await expect(buy()).rejects.toThrow("holds more than Developer Mode allows");
  await expect(driver.send({ to: driver.address, data: "0x" })).rejects.toThrow(/351804.*Move funds out/);
  expect((await world.connection.read.commitsOf([driver.address]))[0].number).toBe(0);
});

test("where baw counts a stock by a multiplier of its own, a sale never exceeds its commit", async () => {
  await buy();
  const sell = (usd) => tradeFromWallet(world.connection, driver, { side: "sell", token: "NVDAB", usd });
  baw.multiplier = parseEther("0.9963");
  const { amountIn } = (await sell("18")).fill;
  expect(parseEther(amountIn)).toBeLessThanOrEqual(parseEther("0.1"));
  expect(Number(amountIn)).toBeCloseTo(0.1, 12);
  expect((await verify(world.deployment)).verdict).toBe("CLEAN");
  baw.multiplier = parseEther("0.125");
  await expect(sell("2")).rejects.toThrow("a sale could be too large");
  expect(baw.orders).toHaveLength(2);
});

test("a check of baw passes a sound wallet, names each fault, and only reads", async () => {
  const { connection } = world;
  const asked = new Set();
  baw.meddle = (command, run) => asked.add(command) && run();
  expect(await checkBaw(connection)).toEqual({ address: driver.address, problems: [], warnings: [] });
  expect([...asked].filter((command) => /swap|preview|execute/.test(command))).toEqual([]);

  await send(connection, world.as("owner"), covenantCall(connection, "enrolWallet", [zeroAddress]));
  Object.assign(baw, { overCap: true, sessionLeft: HOUR });
  baw.meddle = (command, run) => (command === "market-order quote" ? { success: true, data: {} } : run());
  expect(await checkBaw(connection)).toMatchObject({
    problems: [/not enrolled/, /unexpected data.toCoinAmount/, /Move funds out/].map((it) => expect.stringMatching(it)),
    warnings: [expect.stringContaining("signs out")],
  });
  baw.signedIn = false;
  expect((await checkBaw(connection)).problems).toEqual([expect.stringContaining("baw auth verify")]);
});

test("status shows the wallet's own limits and what is about to lapse, and a keep-alive is clean", async () => {
  const cli = async (...words) => (await world.cli([...words, "--baw", "--json"], { env: baw.env })).json;
  Object.assign(baw, { sessionLeft: HOUR, developerModeLeft: DAY, quotaLeft: 120 });
  const { limits, walletLimits } = await cli("status");
  expect([limits.perDayUsd, walletLimits.perDayUsd, walletLimits.leftTodayUsd]).toEqual(["500", "50000", "120"]);
  expect(walletLimits.warnings).toEqual([expect.stringContaining("signs out"), expect.stringContaining("keep-alive")]);

  expect((await cli("wallet", "keep-alive", "--if-due")).tx).toMatch(/^0x/);
  expect((await driver.limits()).developerMode.keepAliveDue).toBe(false);
  await expectSpentAndClean(world, 0);
});

test("on BSC a commit names Binance's router, so that a mandate without it denies the trade beforehand", async () => {
  const connection = { ...world.connection, chainId: 56 };
  const onBsc = await startFakeBaw({ ...world, connection });
  onTestFinished(onBsc.close);
  vi.stubEnv("FAKE_BAW_PORT", onBsc.env.FAKE_BAW_PORT);
  const request = await (await bawDriver(connection)).route({ ...BUY, fromWallet: true });
  expect((await previewTrade(world.connection, driver.address, request)).reasons).toEqual(["RouterNotAllowed"]);
});

test("a note of version 1 keeps a second order from being placed", async () => {
  const made = await commitToBuy(world);
  const page = { read: () => readFileSync(new URL("../samples/baw-order-v1.json", import.meta.url), "utf8") };
  const nonce = await world.connection.node.getTransactionCount(driver);
  expect(await driver.nextMove({ commit: made, now: made.time, sent: [], nonce, page })).toEqual({ kind: "wait" });
  expect(baw.orders).toEqual([]);
});

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import solc from "solc";
import { createTestClient, custom, keccak256, numberToHex, parseEther, parseGwei } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { judge } from "../../src/audit/index.ts";
import { startAnvil } from "../../src/chain/anvil.ts";
import { linked } from "../../src/chain/artifact.ts";
import { COMPILER } from "../../src/chain/compiler.ts";
import { checkBuild } from "../../src/chain/deploy/checks.ts";
import { RELEASED } from "../../src/chain/deploy/released.ts";
import { compilerInput } from "../../src/chain/deploy/sources.ts";
import { openNode } from "../../src/chain/node.ts";
import { PRESETS } from "../../src/chain/presets.ts";
import { carryOutDeployment, checkBalance, planDeployment } from "../../src/client/deploy.ts";
import { fundedStandIns } from "../../src/sandbox/stand-ins.ts";
import { covenant, scratchFolder } from "../support/cli.ts";
import { NVDAB, startLookalikeBsc } from "./lookalike-bsc.ts";
import { ageLocks, isSend, proxyTo, startCli } from "./support.ts";

/** Six libraries, the Oracle, the Covenant, and the owner's word on the tokens. */
const TRANSACTIONS = 9;
const { USDT } = PRESETS.bsc.stablecoins;
const oracleKey = generatePrivateKey();
const updater = privateKeyToAccount(oracleKey).address;
let bsc;
let owner;
let env;

beforeAll(async () => {
  bsc = await startLookalikeBsc();
});
beforeEach(async () => {
  const key = generatePrivateKey();
  owner = privateKeyToAccount(key);
  env = { COVENANT_OWNER_KEY: key, COVENANT_ORACLE_KEY: oracleKey };
  await bsc.anvil.setBalance({ address: owner.address, value: parseEther("1") });
});
afterAll(() => bsc.stop());

const plan = (changes = {}) =>
  planDeployment({
    rpc: [bsc.url],
    deployer: owner.address,
    owner: owner.address,
    updater,
    stablecoins: {},
    stocks: {},
    maxGasPrice: parseGwei("5"),
    gasMoney: [],
    ...changes,
  });
const sent = (node = bsc.node) => node.getTransactionCount({ address: owner.address });
const quoting = (gwei, seen = []) =>
  proxyTo(bsc.url, (request, pass) => {
    if (isSend(request)) seen.push(gwei);
    return request.method === "eth_gasPrice" ? { result: numberToHex(parseGwei(gwei)) } : pass();
  });

function notebook(json) {
  return { read: () => json, write: (written) => (json = written) };
}

test("killed before a broadcast and after one, and with receipts failing, nothing is deployed twice", async () => {
  const cwd = scratchFolder();
  let [sends, lookups] = [0, 0];
  let run;
  const url = await proxyTo(bsc.url, async (request, pass) => {
    if (request.method === "eth_getTransactionByHash") return { result: null };
    if (request.method === "eth_getTransactionReceipt" && ++lookups % 3 > 0) {
      return lookups % 3 === 1 ? { result: null } : { error: { code: -32000, message: "indexing in progress" } };
    }
    if (!isSend(request)) return pass();
    if (++sends === 3) return run.kill();
    return sends === 9 ? pass().then(run.kill) : pass();
  });
  const words = ["deploy", "--rpc", `${url}/secret-key`, "--yes", "--json"];
  for (const gwei of ["1", "2"]) {
    run = startCli([...words, "--gas-price", gwei], { cwd, env });
    expect(await run.ended).toBe("SIGKILL");
    ageLocks(cwd);
  }
  const { status, json, stderr } = await covenant(words, { cwd, env });
  expect([status, await sent()]).toEqual([0, TRANSACTIONS]);
  expect(json).toMatchObject({ chainId: 56, rpc: [], router: PRESETS.bsc.router, accounts: { oracle: updater } });
  expect(Object.keys(json.tokens)).toEqual(["USDT", "USDC", "NVDAB"]);
  expect(parseEther(json.fees)).toBe(parseEther("1") - (await bsc.node.getBalance(owner)));
  expect(stderr).toContain("AAPLB has no code");
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  expect(stderr + read("deployment.json")).not.toContain("secret-key");
  expect(await judge({ covenant: json.covenant, rpc: [bsc.url] })).toMatchObject({ verdict: "CLEAN" });

  const { contracts } = JSON.parse(read("deployment-sources/contracts.json"));
  const { transactions } = await bsc.node.getBlock({ blockNumber: BigInt(json.fromBlock), includeTransactions: true });
  const main = contracts.find(({ contract }) => contract === "contracts/Covenant.sol:Covenant");
  expect([main.address, main.constructorArguments]).toEqual([json.covenant, `0x${transactions[0].input.slice(-128)}`]);

  expect((await covenant(words, { cwd, env })).json.error.code).toBe("FILE_EXISTS");
  expect(await sent()).toBe(TRANSACTIONS);
});

test("it shows the cost and asks first", async () => {
  const cwd = scratchFolder();
  const { status, stderr } = await covenant(["deploy", "--rpc", await quoting("0.05")], { cwd, env, input: "n\n" });
  expect(stderr).toMatch(/At 0.05 gwei it costs up to 0.000\d+ BNB.*Not confirmed/s);
  expect([status, await sent(), existsSync(join(cwd, "deployment.json"))]).toEqual([2, 0, false]);
});

test("it pays the cheapest quote, at the endpoint that gave it, and no more than it said", async () => {
  const seen = [];
  const planned = await plan({
    rpc: [await quoting("1", seen), await quoting("0", seen), await quoting("0.05", seen)],
  });
  const { gas, fees } = await carryOutDeployment(planned, owner, { notes: notebook() });
  expect(seen).toEqual(Array(TRANSACTIONS).fill("0.05"));
  expect(fees).toBe(gas * parseGwei("0.05"));
  expect(Number(gas) / Number(planned.gas)).toSatisfy((share) => share > 0.9 && share <= 1);
});

test("a deployment with stand-ins resumes after a lost reply, and only with the same options on the same chain", async () => {
  const chain = await startAnvil();
  onTestFinished(() => chain.stop());
  const node = await openNode([chain.url]);
  const anvil = createTestClient({ mode: "anvil", transport: custom(node) });
  await anvil.setBalance({ address: owner.address, value: parseEther("1") });
  const empty = await anvil.snapshot();
  const distinct = new Set();
  let isCut = true;
  const url = await proxyTo(chain.url, async (request, pass) => {
    const reply = await pass();
    if (isSend(request) && reply.result) distinct.add(keccak256(request.params[0]));
    return isCut && distinct.size === 12 ? undefined : reply;
  });
  const request = { rpc: [url], standIns: fundedStandIns([owner.address, updater]) };
  const planned = await plan(request);
  const notes = notebook();
  await expect(carryOutDeployment(planned, owner, { notes })).rejects.toMatchObject({ code: "REPLY_LOST" });
  isCut = false;
  const other = { ...planned, standIns: undefined };
  await expect(carryOutDeployment(other, owner, { notes })).rejects.toThrow("other options");

  const { gas, deployment } = await carryOutDeployment(planned, owner, { notes });
  expect(await sent(node)).toBe(JSON.parse(notes.read()).steps.length);
  expect(Object.keys(deployment.tokens)).toHaveLength(9);
  expect(Number(gas) / Number(planned.gas)).toSatisfy((share) => share > 0.9 && share <= 1);
  await anvil.revert({ id: empty });
  await expect(carryOutDeployment(planned, owner, { notes })).rejects.toThrow("not on this chain");
});

test.each([
  ["GAS_TOO_DEAR", async () => ({ rpc: [await quoting("5.1")] })],
  ["GAS_TOO_DEAR", () => ({ gasPrice: parseGwei("6") })],
  ["WRONG_CHAIN", () => ({ chainId: 97 })],
  ["KEY_IN_USE", () => ({ updater: owner.address })],
  ["USAGE", () => ({ standIns: fundedStandIns([]) })],
  ["NO_CODE", () => ({ stablecoins: { USDT: updater } })],
  ["NO_CODE", () => ({ router: updater })],
  ["NOT_A_TOKEN", () => ({ stocks: { NVDAB: PRESETS.bsc.router } })],
])("%s is refused before anything is sent", async (code, changes) => {
  await expect(plan(await changes())).rejects.toMatchObject({ code });
});

test("a token with other decimals than were published is refused if it is money, and left out if it is a stock", async () => {
  const id = await bsc.anvil.snapshot();
  onTestFinished(() => bsc.anvil.revert({ id }));
  const AAPLB = "0x431a3BEE82E2ca41e49895CbECE5bB0F76A89b7A";
  await bsc.putToken(AAPLB, "AAPLB", 6);
  const { stocks, warnings } = await plan();
  expect([stocks, warnings[0]]).toEqual([{ NVDAB }, expect.stringContaining("has 6 decimals, not 18")]);

  // Code that answers 6 to everything.
  await bsc.anvil.setCode({ address: USDT.address, bytecode: "0x60065f5260205ff3" });
  await expect(plan()).rejects.toMatchObject({ code: "WRONG_DECIMALS" });
  await bsc.anvil.setCode({ address: USDT.address, bytecode: "0x00" });
  await expect(plan()).rejects.toMatchObject({ code: "NOT_A_TOKEN" });
});

test("too little coin, an old chain and an unoptimised build are refused", async () => {
  await bsc.anvil.setBalance({ address: owner.address, value: 1n });
  const planned = await plan();
  expect(() => checkBalance(planned)).toThrow("deploying needs up to");

  const error = { code: -32000, message: "invalid opcode: TLOAD" };
  const old = await proxyTo(bsc.url, ({ params }, pass) => (params?.[0]?.data === "0x5f5c00" ? { error } : pass()));
  await expect(plan({ rpc: [old] })).rejects.toMatchObject({ code: "OLD_CHAIN" });

  const bloated = { ...RELEASED.Covenant, deployedBytecode: `0x${"00".repeat(24_577)}` };
  expect(() => checkBuild(COMPILER.settings, [bloated])).toThrow("Covenant is over 24576 bytes");
  expect(() => checkBuild({ optimizer: { enabled: false } }, [RELEASED.Covenant])).toThrow("the optimiser is off");
});

// Optimising the Covenant takes most of a minute, so that is done only on request.
test.each(process.env.RECOMPILE ? Object.keys(RELEASED) : ["Oracle"])(
  "the input for source verification compiles to the deployed %s",
  async (name) => {
    const addresses = Object.fromEntries(
      Object.keys(RELEASED).map((one, index) => [one, numberToHex(index + 1, { size: 20 })]),
    );
    const input = compilerInput(addresses);
    const { sourceName } = RELEASED[name];
    input.settings.outputSelection = { [sourceName]: { [name]: ["evm.bytecode.object"] } };
    const { errors = [], contracts } = JSON.parse(solc.compile(JSON.stringify(input)));
    expect(errors.filter(({ severity }) => severity === "error")).toEqual([]);
    expect(`0x${contracts[sourceName][name].evm.bytecode.object}`).toBe(linked(RELEASED[name], addresses));
  },
);

test("a journal of version 1 is read, and is not mistaken for another deployment's", async () => {
  const notes = notebook(readFileSync(new URL("../samples/deploy-journal-v1.json", import.meta.url), "utf8"));
  await expect(carryOutDeployment(await plan(), owner, { notes })).rejects.toMatchObject({ code: "OTHER_DEPLOYMENT" });
  expect(await sent()).toBe(0);
});

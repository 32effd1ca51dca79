import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deploy } from "@nomicfoundation/ignition-core";
import solc from "solc";
import { createTestClient, custom, getAddress, keccak256, numberToHex, parseEther, parseGwei, zeroAddress } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import sharedCode from "../../ignition/covenant.ts";
import { judge, verify } from "../../src/audit/index.ts";
import { startAnvil } from "../../src/chain/anvil.ts";
import { linked } from "../../src/chain/artifact.ts";
import { COMPILER } from "../../src/chain/compiler.ts";
import { checkBuild } from "../../src/chain/deploy/checks.ts";
import { creationCall } from "../../src/chain/deploy/creation.ts";
import { RELEASED } from "../../src/chain/deploy/released.ts";
import {
  CREATE2_DEPLOYER,
  deployShared,
  missingShared,
  requireDeployer,
  SHARED,
  SHARED_ADDRESSES,
} from "../../src/chain/deploy/shared.ts";
import { compilerInput } from "../../src/chain/deploy/sources.ts";
import { openNode } from "../../src/chain/node.ts";
import { PRESETS } from "../../src/chain/presets.ts";
import { accountSigner } from "../../src/chain/signer.ts";
import { transact } from "../../src/chain/transact.ts";
import { carryOutDeployment, checkBalance, planDeployment } from "../../src/client/covenant/deploy.ts";
import { connect, pay, readState } from "../../src/index.ts";
import { fundedStandIns, mintCall } from "../../src/sandbox/stand-ins.ts";
import { covenant, scratchFolder } from "../support/cli.ts";
import { NVDAB, startLookalikeBsc } from "./lookalike-bsc.ts";
import { ageLocks, isSend, proxyTo, startCli } from "./support.ts";

/** The shared code, the Oracle and the Covenant. */
const TRANSACTIONS = SHARED.length + 2;
const { USDT } = PRESETS.bsc.stablecoins;
const oracleKey = generatePrivateKey();
const updater = privateKeyToAccount(oracleKey).address;
let bsc;
let owner;
let env;
let snapshot;

beforeAll(async () => {
  bsc = await startLookalikeBsc();
});
beforeEach(async () => {
  snapshot = await bsc.anvil.snapshot();
  const key = generatePrivateKey();
  owner = privateKeyToAccount(key);
  env = { COVENANT_OWNER_KEY: key, COVENANT_ORACLE_KEY: oracleKey };
  await bsc.anvil.setBalance({ address: owner.address, value: parseEther("1") });
});
afterEach(() => bsc.anvil.revert({ id: snapshot }));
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
    return sends === TRANSACTIONS + 1 ? pass().then(run.kill) : pass();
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
  const main = contracts.find(({ contract }) => contract === "contracts/CovenantWithSetup.sol:CovenantWithSetup");
  const given = `0x${transactions[0].input.slice(RELEASED.CovenantWithSetup.bytecode.length)}`;
  expect([main.address, main.constructorArguments]).toEqual([json.covenant, given]);
  expect(contracts.map(({ address }) => address)).toEqual([
    json.covenant,
    json.vault,
    json.oracle,
    ...Object.values(SHARED_ADDRESSES),
  ]);

  expect((await covenant(words, { cwd, env })).json.error.code).toBe("FILE_EXISTS");
  expect(await sent()).toBe(TRANSACTIONS);
});

test("it shows the cost and asks first", async () => {
  const cwd = scratchFolder();
  const { status, stderr } = await covenant(["deploy", "--rpc", await quoting("0.05")], { cwd, env, input: "n\n" });
  expect(stderr).toMatch(/At 0.05 gwei it costs up to 0.00\d+ BNB.*Not confirmed/s);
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
    return isCut && distinct.size === SHARED.length + 5 ? undefined : reply;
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
  expect(Object.keys(deployment.tokens)).toHaveLength(11);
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
    const input = compilerInput();
    const { sourceName } = RELEASED[name];
    input.settings.outputSelection = { [sourceName]: { [name]: ["evm.bytecode.object"] } };
    const { errors = [], contracts } = JSON.parse(solc.compile(JSON.stringify(input)));
    expect(errors.filter(({ severity }) => severity === "error")).toEqual([]);
    expect(`0x${contracts[sourceName][name].evm.bytecode.object}`).toBe(linked(RELEASED[name], SHARED_ADDRESSES));
  },
);

test("a journal of version 1 is read, and is not mistaken for another deployment's", async () => {
  const notes = notebook(readFileSync(new URL("../samples/deploy-journal-v1.json", import.meta.url), "utf8"));
  await expect(carryOutDeployment(await plan(), owner, { notes })).rejects.toMatchObject({
    code: "OTHER_DEPLOYMENT",
    message: expect.stringMatching(/version 1 deployment.*upgrade.*--restart/),
  });
  expect([await sent(), JSON.parse(notes.read()).version]).toEqual([0, 1]);
});

test("the input for source verification links every shared contract, by Solidity's name for it", () => {
  const links = Object.assign({}, ...Object.values(compilerInput().settings.libraries));
  expect(links.AnnexLink).toBe(SHARED_ADDRESSES.Annex);
  expect(Object.values<string>(links).toSorted()).toEqual(Object.values(SHARED_ADDRESSES).toSorted());
});

const [payee, expires] = [privateKeyToAccount(generatePrivateKey()).address, new Date(Date.now() + 9e9).toISOString()];
const paying = (agent, changes = {}) => ({
  version: 2,
  limits: { perActionUsd: "50", perDayUsd: "100", actionsPerDay: 9, totalUsd: "900", approvalAboveUsd: null, expires },
  trading: null,
  payments: { payees: [{ name: "Figma", address: payee }], repeatWindowSeconds: 0 },
  budgets: [{ slice: "payee", payee, period: "life", usd: "45" }],
  agents: [{ name: "ops-bot", address: agent }],
  ...changes,
});

test("once Ignition has deployed the shared code, one transaction makes a Covenant that pays with no oracle", async () => {
  const [issuer, agent] = (await bsc.node.request({ method: "eth_accounts" })).map((key) =>
    accountSigner(bsc.node, getAddress(key)),
  );
  const { type } = await deploy({
    provider: bsc.node,
    config: { requiredConfirmations: 1, blockPollingInterval: 5 },
    ignitionModule: sharedCode,
    accounts: [issuer.address],
    deploymentParameters: {},
    artifactResolver: {
      loadArtifact: () => Promise.reject(new Error("It brings its own.")),
      getBuildInfo: async () => {},
    },
  });
  expect([type, await missingShared(bsc.node)]).toEqual(["SUCCESSFUL_DEPLOYMENT", []]);

  const cwd = scratchFolder();
  writeFileSync(join(cwd, "mandate.json"), JSON.stringify(paying(agent.address)));
  const words = ["deploy", "--rpc", bsc.url, "--no-oracle", "--mandate", "mandate.json", "--yes", "--json"];
  const { status, json, stderr } = await covenant(words, { cwd, env: { COVENANT_OWNER_KEY: env.COVENANT_OWNER_KEY } });
  expect([status, await sent(), json.oracle]).toEqual([0, 1, zeroAddress]);
  expect(stderr).toMatch(/with no oracle.*Figma/s);
  expect(json.gas).toBeLessThan((await plan({ updater: undefined, mandate: paying(agent.address) })).gas);

  await transact(bsc.node, issuer, mintCall(USDT.address, json.vault, parseEther("100")));
  const target = { covenant: json.covenant, rpc: [bsc.url] };
  const connection = await connect(target);
  const payFigma = (usd) => pay(connection, agent, { payouts: [{ payee: "Figma", usd }] });
  expect([(await payFigma("45")).outcome, (await payFigma("1")).reasons]).toEqual(["allowed", ["BudgetExceeded"]]);
  expect((await readState(connection)).names.map(({ name }) => name).toSorted()).toEqual(["Figma", "ops-bot"]);
  expect([(await judge(target)).verdict, (await verify(target)).verdict]).toEqual(["CLEAN", "CLEAN"]);
});

test("a first mandate that trades with no oracle, or that cannot fit, is refused before anything is sent", async () => {
  const trading = {
    tickers: ["NVDA"],
    provider: "bstock",
    maxSlippageBps: 1,
    maxClosedDriftBps: 1,
    maxPositionUsd: "1",
  };
  await expect(plan({ updater: undefined, mandate: paying(updater, { trading }) })).rejects.toMatchObject({
    code: "NO_ORACLE",
  });
  const payees = Array.from({ length: 200 }, (_, index) => ({
    name: `p${index}`,
    address: getAddress(numberToHex(index + 99, { size: 20 })),
  }));
  const mandate = paying(updater, { payments: { payees, repeatWindowSeconds: 0 }, budgets: [] });
  await expect(plan({ mandate })).rejects.toMatchObject({ code: "SETUP_TOO_LARGE" });
});

test("a chain without the CREATE2 deployer is given it, and no coin is lost on one that refuses it", async () => {
  const chain = await startAnvil({ flags: ["--disable-default-create2-deployer"] });
  onTestFinished(() => chain.stop());
  const node = await openNode([chain.url]);
  await createTestClient({ mode: "anvil", transport: custom(node) }).setBalance({
    address: owner.address,
    value: parseEther("1"),
  });
  const signer = accountSigner(node, owner);
  const error = { code: -32000, message: "only replay-protected (EIP-155) transactions allowed over RPC" };
  const strict = await proxyTo(chain.url, ({ params }, pass) =>
    params?.[0] === CREATE2_DEPLOYER.transaction ? { error } : pass(),
  );
  await expect(requireDeployer(await openNode([strict]), signer)).rejects.toMatchObject({
    code: "NO_CREATE2_DEPLOYER",
  });
  expect(await sent(node)).toBe(0);

  await requireDeployer(node, signer);
  expect(await node.getCode(CREATE2_DEPLOYER)).toBe(await bsc.node.getCode(CREATE2_DEPLOYER));
});

test("a constructor that ran its set-up through other code than the Covenant's own Annex is not a released one", async () => {
  const signer = accountSigner(bsc.node, owner);
  await deployShared(bsc.node, signer);
  await bsc.anvil.setCode({ address: payee, bytecode: await bsc.node.getCode({ address: SHARED_ADDRESSES.Annex }) });
  const { data } = creationCall({ owner: owner.address, oracle: zeroAddress, calls: [] });
  // The constructor comes before the code that it leaves, so the first link is its own.
  const bent = data.replace(SHARED_ADDRESSES.Annex.slice(2).toLowerCase(), payee.slice(2).toLowerCase());
  const { contractAddress, transactionHash: tx } = await transact(bsc.node, signer, { data: bent });
  const { build, findings } = await judge({ covenant: getAddress(contractAddress), rpc: [bsc.url] });
  expect([build.every(({ released }) => released), findings]).toMatchObject([true, [{ kind: "UNKNOWN_BUILD", tx }]]);
});

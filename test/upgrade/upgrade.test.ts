import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  createTestClient,
  custom,
  erc20Abi,
  getAddress,
  getContractAddress,
  numberToHex,
  parseEther,
  zeroAddress,
  zeroHash,
} from "viem";
import { expect, onTestFinished, test } from "vitest";
import { judge, verify } from "../../src/audit/index.ts";
import { startAnvil } from "../../src/chain/anvil.ts";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { Puppet } from "../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { chainTime, openNode } from "../../src/chain/node.ts";
import { callOf, deployContract, transact } from "../../src/chain/transact.ts";
import { deployShared } from "../../src/chain/deploy/shared.ts";
import { entriesOf } from "../../src/client/record/entries.ts";
import { memoryJournal } from "../../src/chain/journal.ts";
import { DAY, HOUR, sleep } from "../../src/core/time.ts";
import {
  accountSigner,
  connect,
  Covenant,
  covenantCall,
  issueGrant,
  pay,
  readState,
  send,
  trade,
} from "../../src/index.ts";
import { mintCall } from "../../src/sandbox/stand-ins.ts";
import { ageLocks, isSend, proxyTo, startCli } from "../chains/support.ts";
import { BARE_ENV, scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { deployVersion1, version1World } from "../support/version1.ts";

const world = useSandbox({ prepare: async (sandbox) => Object.assign(sandbox, await version1World(sandbox)) });

const address = (actor) => world.as(actor).address;
const call = (actor, name, ...args) =>
  send(world.connection, world.as(actor), covenantCall(world.connection, name, args));
const asIssuer = (name, ...args) =>
  transact(
    world.connection.node,
    world.as("issuer"),
    callOf(world.deployment.tokens.USDT, StandInToken.abi, name, args),
  );
const paying = (connection, actor, usd, payee = "vendor-01") =>
  pay(connection, world.as(actor), { payouts: [{ payee, usd }] });
const warpBy = async (seconds) => world.warpTo((await chainTime(world.connection.node)) + seconds);
const changeMandate = async (changes) =>
  call("owner", "setMandate", { ...(await world.connection.read.mandate()), ...changes });
const usdtIn = (holder) =>
  world.connection.node.readContract({
    address: world.deployment.tokens.USDT,
    abi: erc20Abi,
    functionName: "balanceOf",
    args: [holder],
  });
const sentBy = (actor) => world.connection.node.getTransactionCount({ address: address(actor) });

async function upgraded(journal = memoryJournal()) {
  const done = await Covenant.upgrade(world.connection, world.as("owner"), { journal });
  const connection = await connect(done.deployment);
  return { done, connection, state: await readState(connection) };
}

async function expectClean(...deployments) {
  for (const deployment of deployments) {
    const clean = { verdict: "CLEAN", findings: [], gaps: [] };
    expect([await judge(deployment), await verify(deployment)]).toMatchObject([clean, clean]);
  }
}

test("rules, roles, grants, names, spending and money carry over, and no cap is had twice", async () => {
  const old = world.connection;
  const now = await chainTime(old.node);
  await issueGrant(old, world.as("agent"), { parent: 1, key: "council-1", expiry: now + HOUR });
  await issueGrant(old, world.as("agent"), { parent: 1, key: "council-2", rights: ["pay", "delegate"] });
  await issueGrant(old, world.as("council-2"), { parent: 4, key: "council-3" });
  await issueGrant(old, world.as("agent"), { parent: 1, key: "stranger", budgetUsd: "120", payees: ["vendor-01"] });
  await call("agent", "revokeGrant", 4);
  await trade(old, world.as("agent"), { side: "buy", token: "NVDAB", usd: "50" });
  await warpBy(25 * HOUR);
  await paying(old, "stranger", "100");
  await warpBy(2 * HOUR);
  await paying(old, "agent", "90");
  const { payees } = await old.read.mandate();
  await changeMandate({ guard: address("guard"), guardRules: zeroHash });
  await call("guardian", "disableGuard");
  await changeMandate({ guard: zeroAddress, payees: payees.filter((payee) => payee !== address("vendor-05")) });
  await call("owner", "setOwnerLimits", { ...(await readState(old)).ownerLimits, perDay: 250_000_000n });
  await call("owner", "proposeGovernor", address("relayer"));
  await call("relayer", "acceptGovernor");
  const before = await readState(old);

  const { done, connection, state } = await upgraded();
  expect(done).toMatchObject({ frozen: false, spentUsd: "240", spentTodayUsd: "190", stranded: [], transactions: [] });
  expect(done.grants.map(({ from, to }) => [from, to])).toEqual([
    [1, 1],
    [2, 2],
    [6, 3],
  ]);
  expect(done.grantsLeft.map(({ id, why }) => [id, why])).toEqual([
    [3, "it has expired"],
    [4, "it is revoked"],
    [5, "its parent, grant 4, is left behind"],
  ]);
  const { mandate, limits, ownerLimits, usage, roles } = before;
  expect(state).toMatchObject({
    mandate,
    limits,
    ownerLimits,
    usage,
    roles: { ...roles, wallet: zeroAddress, nextWallet: roles.wallet },
  });
  expect(state.names).toEqual(
    expect.arrayContaining(["vendor-01", "stranger"].map((name) => ({ name, account: address(name) }))),
  );
  const held = ({ tokens }) =>
    tokens.map(({ address: token, kind, vault }) => [token, kind, vault.balance, vault.book]);
  expect(held(state)).toEqual(held(before));
  expect(await usdtIn(world.deployment.vault)).toBe(0n);
  const entries = entriesOf(connection, await old.node.getLogs({ address: connection.covenant, fromBlock: 0n }));
  expect(entries.find(({ kind }) => kind === "PastImported").past).toMatchObject({
    disabledGuards: [address("guard")],
    delisted: [address("vendor-05")],
    grantsSpent: [240_000_000n, 0n, 100_000_000n],
  });

  expect((await paying(old, "agent", "1")).reasons).toEqual(["Frozen", "InsufficientFunds"]);
  expect((await paying(connection, "stranger", "20.01")).reasons).toEqual(["BudgetExceeded"]);
  expect((await paying(connection, "agent", "60.01")).reasons).toEqual(["DailyNotionalExceeded"]);
  expect((await paying(connection, "agent", "60")).execution).toBe("completed");
  await world.warpTo(usage.groups[0].endsAt);
  expect((await paying(connection, "agent", "100")).execution).toBe("completed");
  expect((await paying(connection, "agent", "1")).reasons).toEqual(["DailyNotionalExceeded"]);

  await send(connection, world.as("wallet"), covenantCall(connection, "acceptEnrolment", []));
  await expectClean(done.deployment, world.deployment);
  const note = { kind: "TRUST", message: expect.stringMatching(`succeeds ${old.covenant}.*creator's word`) };
  expect((await judge(done.deployment)).notes).toMatchObject([note]);
  await expect(Covenant.planUpgrade(connection, { journal: memoryJournal() })).rejects.toMatchObject({
    code: "UP_TO_DATE",
  });
});

test.each([
  ["owner", { frozenByOwner: true, frozenByGuardian: false }],
  ["guardian", { frozenByOwner: false, frozenByGuardian: true }],
])("the %s's earlier freeze carries over, and the upgrade's own does not", async (actor, terms) => {
  await call(actor, "freeze");
  expect(await upgraded()).toMatchObject({ done: { frozen: true }, state: { terms } });
});

test("a freeze that the owner makes after abandoning an upgrade is the owner's own", async () => {
  const journal = memoryJournal();
  const onProgress = (line) => expect(line).not.toContain("Creating");
  await expect(Covenant.upgrade(world.connection, world.as("owner"), { journal, onProgress })).rejects.toThrow(
    "Creating",
  );
  expect((await Covenant.planUpgrade(world.connection, { journal })).frozen).toBe(false);
  await call("owner", "unfreeze");
  await call("owner", "freeze");
  // That took the nonce which was noted for the creation.
  expect((await upgraded(journal)).state.terms.frozenByOwner).toBe(true);
});

test("a deficit, latched or not, and an open commit are refused before anything is frozen", async () => {
  const before = await sentBy("owner");
  await world.aside(async () => {
    await asIssuer("seize", world.deployment.vault, 1n);
    await expect(upgraded()).rejects.toMatchObject({ code: "DEFICIT" });
    await call("stranger", "checkSolvency", world.deployment.tokens.USDT);
    await asIssuer("mint", world.deployment.vault, 1n);
    await expect(upgraded()).rejects.toThrow("solvency --clear");
    expect(await sentBy("owner")).toBe(before);
  });
  expect((await world.cli(["wallet", "commit", "buy", "NVDAB", "10"])).status).toBe(0);
  await expect(upgraded()).rejects.toMatchObject({ code: "COMMIT_OPEN" });
  expect(await sentBy("owner")).toBe(before);
});

test("an expired mandate stays behind, with a warning about its Guard, and what was spent still counts", async () => {
  await paying(world.connection, "agent", "30");
  await changeMandate({ guard: address("guard") });
  await warpBy(91 * DAY);
  const { done, state } = await upgraded();
  expect(done).toMatchObject({ mandate: false, grants: [], money: [{ token: "USDT", amount: "9970" }] });
  expect(done.notes.join()).toMatch(/mandate has expired.*The Guard/);
  expect(state).toMatchObject({ terms: { expiry: 0 }, usage: { totalUsd: 30_000_000n, dayUsd: 0n } });
  await expectClean(done.deployment);
});

test("names give way to a long list of payees, and one that is too long is refused before the freeze", async () => {
  const addresses = Array.from({ length: 256 }, (_, index) => getAddress(numberToHex(index + 99, { size: 20 })));
  const payees = Object.fromEntries(addresses.slice(0, 60).map((payee, index) => [`p${index}`, payee]));
  const old = await connect({ ...world.deployment, payees });
  const run = () => Covenant.upgrade(old, world.as("owner"), { journal: memoryJournal() });
  await world.aside(async () => {
    await changeMandate({ payees: addresses });
    await expect(run()).rejects.toMatchObject({ code: "TOO_MUCH_GAS" });
    expect((await old.read.status()).terms.frozenByOwner).toBe(false);
  });

  await changeMandate({ payees: Object.values(payees) });
  const { names, notes, deployment } = await run();
  expect([names[0].name, deployment.payees]).toEqual(["p0", payees]);
  expect(notes.join()).toMatch(/stay in the deployment file alone.*"p59"/);
});

test("a token that refuses to move is reported, and a later run moves it to the same Vault", async () => {
  const journal = memoryJournal();
  await asIssuer("setBlocked", world.deployment.vault, true);
  const { done } = await upgraded(journal);
  expect(done).toMatchObject({ money: [], stranded: [{ token: "USDT", amount: "10000" }] });
  await asIssuer("setBlocked", world.deployment.vault, false);
  await call("guardian", "freeze");
  const again = (await upgraded(journal)).done;
  expect(again).toMatchObject({ deployment: done.deployment, stranded: [], money: [{ amount: "10000" }] });
  expect(again.notes[0]).toContain("changed after it was read");
});

test("a token that is barred from being a router stays barred", async () => {
  const { node } = world.connection;
  const token = await deployContract(node, world.as("issuer"), StandInToken, []);
  await call("owner", "classifyTokens", [{ token, kind: 0 }]);
  const { connection } = await upgraded();
  const listing = covenantCall(connection, "setMandate", [{ ...(await connection.read.mandate()), routers: [token] }]);
  await expect(send(connection, world.as("owner"), listing)).rejects.toThrow(token);
});

test("stocks move before the stablecoins, so that no position can be filled twice", async () => {
  await trade(world.connection, world.as("agent"), { side: "buy", token: "NVDAB", usd: "50" });
  const lines = [];
  const options = { journal: memoryJournal(), onProgress: (line) => lines.push(line) };
  await Covenant.upgrade(world.connection, world.as("owner"), options);
  expect(lines.flatMap((line) => line.match(/^Move the (\w+)/)?.[1] ?? [])).toEqual(["NVDAB", "USDT"]);
});

test("a grant to the new Covenant's own address stays behind, and does not stop the upgrade", async () => {
  // The creation is tried out before the freeze takes a nonce, and sent after it.
  const nonce = BigInt(await sentBy("owner"));
  const [tried, key] = [nonce, nonce + 1n].map((next) => getContractAddress({ from: address("owner"), nonce: next }));
  for (const child of [tried, key]) await issueGrant(world.connection, world.as("agent"), { parent: 1, key: child });
  const { done } = await upgraded();
  expect([done.deployment.covenant, done.grantsLeft]).toMatchObject([key, [{ key }]]);
});

test("an owner that is a contract is given its transactions, and another key pays for the creation", async () => {
  const { node } = world.connection;
  const owner = await deployContract(node, world.as("stranger"), Puppet, []);
  const asOwner = (calls) =>
    transact(
      node,
      world.as("stranger"),
      callOf(owner, Puppet.abi, "run", [calls.map(({ to, data }) => ({ target: to, data }))]),
    );
  await call("owner", "proposeOwner", owner);
  await asOwner([covenantCall(world.connection, "acceptOwner", [])]);
  const cwd = scratchFolder();
  const run = (...words) => world.cli(["upgrade", "--out", "new.json", "--yes", "--json", ...words], { cwd });
  expect((await run()).json.error.message).toContain("--as");

  for (const expected of [[/Freeze/], [/Release the wallet/, /Move the USDT/]]) {
    const { status, json } = await run("--as", "relayer");
    expect([status, json.transactions]).toMatchObject([
      4,
      expected.map((words) => ({ description: expect.stringMatching(words) })),
    ]);
    await asOwner(json.transactions);
  }
  const { status, json } = await run("--as", "relayer");
  expect([status, json.frozen, await usdtIn(json.vault)]).toEqual([0, false, parseEther("10000")]);
  const deployment = JSON.parse(readFileSync(join(cwd, "new.json"), "utf8"));
  expect(await (await connect(deployment)).read.owner()).toBe(owner);
  await expectClean(deployment);
});

test("killed after every transaction and before the creation, with no range of logs served, it creates and moves once", async () => {
  const cwd = scratchFolder();
  const before = await sentBy("owner");
  let [run, sends] = [undefined, 0];
  const url = await proxyTo(world.url, (request, pass) => {
    const [{ fromBlock, toBlock } = {}] = request.method === "eth_getLogs" ? request.params : [];
    if (fromBlock !== toBlock) return { error: { code: -32005, message: "limit exceeded" } };
    if (!isSend(request)) return pass();
    // The creation is the second. Killed before any other is sent, the next run starts as this one did.
    return ++sends === 2 ? run.kill() : pass().then(run.kill);
  });
  const words = ["upgrade", "--deployment", world.file, "--rpc", url, "--yes"];
  for (let signal = "SIGKILL"; signal; ageLocks(cwd)) {
    run = startCli(words, { cwd, env: BARE_ENV });
    signal = await run.ended;
  }
  // Freeze, create, release the wallet, move the USDT, and book it.
  expect([sends, (await sentBy("owner")) - before]).toEqual([6, 5]);
  const read = (file) => JSON.parse(readFileSync(file, "utf8"));
  const [deployment, previous] = [read(world.file), read(world.file.replace(".json", "-v1.json"))];
  expect([previous, deployment.rpc]).toEqual([world.deployment, world.deployment.rpc]);
  expect((await readState(await connect(deployment))).terms.frozenByOwner).toBe(false);
  expect(await usdtIn(deployment.vault)).toBe(parseEther("10000"));
});

test("where blocks take time and finality lags, it reads and moves only what is final, and outlasts a reorganisation", async () => {
  const chain = await startAnvil({ flags: ["--chain-id", "97531"] });
  onTestFinished(() => chain.stop());
  const direct = await openNode([chain.url]);
  const anvil = createTestClient({ mode: "anvil", transport: custom(direct) });
  const [owner, updater] = (await direct.request({ method: "eth_accounts" })).map((key) =>
    accountSigner(direct, getAddress(key)),
  );
  const USDT = await deployContract(direct, owner, StandInToken, []);
  await transact(direct, owner, callOf(USDT, StandInToken.abi, "initialize", [owner.address, "USDT", 18]));
  const oracle = await deployContract(direct, owner, Oracle, [updater.address]);
  const covenant = await deployVersion1(direct, owner, owner.address, oracle);
  const LAG = 4;
  const url = await proxyTo(chain.url, async ({ id, params }, pass) => {
    if (params?.[0] !== "finalized") return pass();
    const final = numberToHex((await direct.getBlockNumber()) - BigInt(LAG));
    return {
      jsonrpc: "2.0",
      id,
      result: await direct.request({ method: "eth_getBlockByNumber", params: [final, false] }),
    };
  });
  const old = await connect({ covenant, rpc: [url], tokens: { USDT } });
  await transact(direct, owner, mintCall(USDT, old.deployment.vault, parseEther("7")));
  await deployShared(direct, owner);

  await anvil.setAutomine(false);
  let [unfrozen, reorganised, isMining] = [await anvil.snapshot(), false, true];
  const onProgress = (line) => (reorganised ||= line.startsWith("Waiting for the freeze"));
  const mining = (async () => {
    while (isMining) {
      await sleep(100);
      if (reorganised && unfrozen) {
        await anvil.revert({ id: unfrozen });
        unfrozen = undefined;
      }
      await anvil.mine({ blocks: 1 });
    }
  })();
  const done = await Covenant.upgrade(old, owner, { journal: memoryJournal(), onProgress }).finally(
    () => (isMining = false),
  );
  await mining;

  expect(done).toMatchObject({ frozen: false, mandate: false, money: [{ token: "USDT", amount: "7" }] });
  const lastBlockOf = async (emitter) =>
    Number((await direct.getLogs({ address: emitter, fromBlock: 0n })).at(-1).blockNumber);
  const [frozen, created, moved] = [
    await lastBlockOf(covenant),
    done.deployment.fromBlock,
    await lastBlockOf(old.deployment.vault),
  ];
  expect([reorganised, (await old.read.status()).terms.frozenByOwner]).toEqual([true, true]);
  expect(Math.min(created - frozen, moved - created)).toBeGreaterThan(LAG);
});

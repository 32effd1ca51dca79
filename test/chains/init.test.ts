import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createTestClient, erc20Abi, http, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { openNode } from "../../src/chain/node.ts";
import { PRESETS } from "../../src/chain/presets.ts";
import { callOf, transact } from "../../src/chain/transact.ts";
import { accountSigner, Covenant, doctor, Gas, Grant, Hold, init, Payment } from "../../src/index.ts";
import { readDeployment, writeJson } from "../../src/node.ts";
import { BARE_ENV, covenant, scratchFolder } from "../support/cli.ts";
import { deployFiatToken } from "../support/real-tokens.ts";
import { isSend, proxyTo } from "./support.ts";

const MANDATE = "Pay Figma up to $50 at a time and $200 a day.";
const PASSWORD = "correct horse battery";
const newAccount = () => privateKeyToAccount(generatePrivateKey());
const figma = newAccount().address;
let chain, issuer, node, faucet, usdc, usdt;

// A local chain with Base's id, which has two tokens and nothing else.
beforeAll(async () => {
  chain = await startAnvil({ flags: ["--accounts", "1", "--chain-id", "8453"] });
  node = await openNode([chain.url]);
  faucet = createTestClient({ mode: "anvil", transport: http(chain.url) });
  [issuer] = await faucet.request({ method: "eth_accounts" });
  usdc = await deployFiatToken(faucet, issuer);
  usdt = await deployFiatToken(faucet, issuer, "USDT");
});
afterAll(() => chain.stop());

const dollarsOf = async (holder) =>
  Number(await node.readContract({ address: usdc.address, abi: erc20Abi, functionName: "balanceOf", args: [holder] })) /
  1e6;

async function fund(address) {
  await faucet.setBalance({ address, value: parseEther("1") });
  await usdc.asIssuer("mint", address, 1_000_000_000n);
}

/** With keys that are given, so that no password is stretched. */
async function requestFor(changes = {}) {
  const [owner, agent] = [newAccount(), newAccount()];
  await fund(owner.address);
  const agents = [{ name: "ops", address: agent.address }];
  const request = { rpc: [chain.url], stablecoins: { USDC: usdc.address }, mandate: MANDATE, payees: { Figma: figma } };
  return { request: { ...request, owner, agents, ...changes }, owner, agent, folder: scratchFolder() };
}

test("from an empty folder and a funded owner, init and one pay are all that a first payment takes", async () => {
  const [cwd, key] = [scratchFolder(), generatePrivateKey()];
  await fund(privateKeyToAccount(key).address);
  const env = { COVENANT_AGENT_PASSWORD: PASSWORD };
  const flags = ["--rpc", chain.url, "--stablecoin", `USDC=${usdc.address}`, "--payee", `Figma=${figma}`, "--yes"];
  const made = await covenant(["init", "--mandate", MANDATE, ...flags], {
    cwd,
    env: { ...env, COVENANT_OWNER_KEY: key },
  });
  expect(made.status, made.stderr).toBe(0);
  expect(made.stdout).toContain('covenant pay "Figma" 1');

  const paid = await covenant(["pay", "Figma", "15"], { cwd, env });
  expect([paid.status, await dollarsOf(figma)], paid.stderr).toEqual([0, 15]);

  const { json } = await covenant(["status", "--json"], { cwd });
  expect(json.balances).toMatchObject([{ token: "USDC", vault: "185" }]);
  expect(json.gas.keys).toMatchObject([
    { name: "owner", low: false },
    { name: "agent", role: "agent", low: false },
  ]);
  expect(readdirSync(join(cwd, "keystores")).toSorted()).toEqual([".gitignore", "agent.json"]);

  // The MCP config works as it is written, from any folder, once it has the password.
  const config = readFileSync(join(cwd, "mcp.json"), "utf8");
  expect(config).not.toContain(PASSWORD);
  const host = new Client({ name: "host", version: "1" });
  onTestFinished(() => host.close());
  const server = JSON.parse(config).mcpServers.covenant;
  await host.connect(new StdioClientTransport({ ...server, cwd: scratchFolder(), env: { ...BARE_ENV, ...env } }));
  await host.callTool({ name: "execute_payment", arguments: { payouts: [{ payee: "Figma", usd: "7" }] } });
  expect(await dollarsOf(figma)).toBe(22);
  expect(JSON.stringify(await host.listTools())).not.toContain("USDT");
});

test("a new owner's key is kept, and one message says all that it must be sent", async () => {
  const { request, folder } = await requestFor({ owner: undefined });
  const refusal = await init(request, { folder, password: PASSWORD }).catch((error) => error);
  const { address } = JSON.parse(readFileSync(join(folder, "keystores/owner.json"), "utf8"));
  expect(refusal.message).toMatch(new RegExp(`lacks [\\d.]+ ETH and 200 USDC. Send that to 0x${address}`, "i"));
  expect(existsSync(join(folder, "deployment.json"))).toBe(false);
});

test("what an owner is told to send is enough", async () => {
  const { request, folder } = await requestFor({ owner: newAccount() });
  const [, coin] = /lacks ([\d.]+) ETH/.exec(await init(request, { folder }).catch((error) => error.message));
  await usdc.asIssuer("mint", request.owner.address, 200_000_000n);
  await faucet.setBalance({ address: request.owner.address, value: parseEther(coin) });
  expect(await dollarsOf((await init(request, { folder })).deployment.vault)).toBe(200);
});

test("a first mandate's approvers and its rule on references are in force from the creation", async () => {
  const CFO = newAccount().address;
  const mandate = `${MANDATE} Ask me and the CFO above $20. Never pay the same invoice twice.`;
  const { request, owner, folder } = await requestFor({ mandate, approvers: { CFO } });
  expect(await Covenant.state((await init(request, { folder })).connection)).toMatchObject({
    approvers: { accounts: [owner.address, CFO], quorum: 2 },
    conditions: { requireReference: true },
  });
});

test("an approver with no gas has a name, is told what to do, can sign for the owner to send, and is topped up", async () => {
  const [cwd, key, cfo, agent] = [scratchFolder(), generatePrivateKey(), newAccount(), newAccount()];
  await fund(privateKeyToAccount(key).address);
  const text = `${MANDATE} Ask me and the CFO above $20. Never pay the same invoice twice.`;
  const named = ["--payee", `Figma=${figma}`, "--approver", `CFO=${cfo.address}`, "--agent", `ops=${agent.address}`];
  const flags = ["--rpc", chain.url, "--stablecoin", `USDC=${usdc.address}`, ...named, "--yes"];
  const asOwner = (...words) => covenant(words, { cwd, env: { COVENANT_OWNER_KEY: key } });
  expect((await asOwner("init", "--mandate", text, ...flags)).stdout).toContain('pay "Figma" 1 --ref TEST-1');

  const deployment = readDeployment(join(cwd, "deployment.json"));
  const connection = await Covenant.connect(deployment);
  const [owner, approver, ops] = [privateKeyToAccount(key), cfo, agent].map((each) =>
    accountSigner(connection.node, each),
  );
  const { intent } = await Payment.send(connection, ops, { payouts: [{ payee: "Figma", usd: "30" }], ref: "1" });
  await Hold.approve(connection, owner, intent);
  await expect(Hold.approve(connection, approver, intent)).rejects.toThrow(`${cfo.address} has too little ETH for gas`);
  const { checks } = await doctor(deployment);
  expect(checks).toContainEqual({ topic: "gas", state: "warning", message: expect.stringContaining("CFO (approver)") });

  writeJson(join(cwd, "cfo.json"), await Hold.signApproval(connection, approver, intent));
  expect((await asOwner("submit", "cfo.json", "--send")).stdout).toContain("Paid 30 USDC");
  expect((await Gas.topUp(connection, owner)).transfers).toMatchObject([{ name: "CFO", to: cfo.address }]);

  const rotated = await asOwner("grant", "rotate", "ops", newAccount().address, "--yes");
  expect(rotated.stdout).toMatch(/Grant 1 now has the key .* It has no gas/);
  const { key: held } = await Grant.get(connection, 1);
  await Grant.issue(connection, owner, { key: held });
  expect(await asOwner("grant", "revoke", "ops", "--yes")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("holds the grants 1 and 2"),
  });
});

test("on Base it needs no token named, and takes no stand-ins", async () => {
  const { request, owner, folder } = await requestFor({ stablecoins: undefined });
  const { address } = PRESETS.base.stablecoins.USDC;
  const asIssuer = (name, ...args) =>
    transact(node, accountSigner(node, issuer), callOf(address, StandInToken.abi, name, args));
  await faucet.setCode({ address, bytecode: StandInToken.deployedBytecode });
  await asIssuer("initialize", issuer, "USDC", 6);
  await asIssuer("mint", owner.address, 12_345_678n);
  await expect(init({ ...request, standIns: () => {} }, { folder })).rejects.toThrow("has the real tokens");
  const { deployment, deposit } = await init(request, { folder });
  expect([deployment.tokens, deposit]).toEqual([{ USDC: address }, { token: "USDC", amount: "12.34" }]);
});

test("a refusal sends nothing and leaves no key", async () => {
  const { request, owner, folder } = await requestFor({ agents: [] });
  const refusals = [
    [{ mandate: "Pay Figma whenever the moon is full" }, /moon/],
    [{ payees: { Figma: usdc.address } }, /token USDC itself/],
    [{ deposit: "5000" }, /lacks 4000 USDC/],
    [{ token: "DAI" }, /it lists USDC/],
    [{ agents: ["owner"] }, /another key's/],
    [{ agents: ["Governor"] }, /another key's/],
    [{ agents: [{ name: "ops", address: owner.address }] }, /have one key/],
  ] as const;
  for (const [change, why] of refusals) await expect(init({ ...request, ...change }, { folder })).rejects.toThrow(why);
  await expect(init(request, { folder, confirm: () => Promise.reject(new Error("no")) })).rejects.toThrow("no");
  expect([readdirSync(folder), await node.getTransactionCount(owner)]).toEqual([[".covenant"], 0]);

  writeJson(join(folder, ".covenant/world.json"), {});
  await expect(init(request, { folder })).rejects.toThrow("holds a sandbox");
});

test("stopped after the creation and again before the deposit, it goes on, and does nothing twice", async () => {
  const { request, owner, agent, folder } = await requestFor({ deposit: "300" });
  writeFileSync(join(folder, "mcp.json"), "mine");
  const stop = () => {
    throw new Error("stopped");
  };
  await expect(init(request, { folder, onMined: stop })).rejects.toThrow("stopped");
  // A mandate that was compiled anew would now end at another time.
  await faucet.increaseTime({ seconds: 90_000 });
  await faucet.mine({ blocks: 1 });
  const refusing = await proxyTo(chain.url, (call, pass) =>
    isSend(call) && existsSync(join(folder, "deployment.json"))
      ? { jsonrpc: "2.0", id: call.id, error: { code: -32000, message: "insufficient funds for gas" } }
      : pass(),
  );
  await expect(init({ ...request, rpc: [refusing] }, { folder })).rejects.toThrow();
  expect(existsSync(join(folder, "deployment.json"))).toBe(true);

  const { deployment } = await init(request, { folder });
  // The creation, the agent's gas, the deposit and its booking.
  expect([await node.getTransactionCount(owner), await dollarsOf(deployment.vault)]).toEqual([4, 300]);
  expect(await node.getBalance(agent)).toBeGreaterThan(0n);
  expect(readFileSync(join(folder, "mcp.json"), "utf8")).toBe("mine");
  expect(existsSync(join(folder, "covenant-mcp.json"))).toBe(true);
  await expect(init(request, { folder })).rejects.toMatchObject({ code: "FILE_EXISTS" });
});

test("an owner who holds only the second stablecoin pays in it, and tops up the keys that the owner chose", async () => {
  const { request, agent, folder } = await requestFor({ stablecoins: { USDT: usdt.address, USDC: usdc.address } });
  const { connection, signer } = await init(request, { folder });
  const [owner, ops] = [await signer("owner"), accountSigner(connection.node, agent)];
  const payouts = [{ payee: "Figma", usd: "3" }];
  expect(await Payment.send(connection, ops, { payouts })).toMatchObject({ execution: "completed" });

  const [lead, helper] = [newAccount(), newAccount()];
  const { id } = await Grant.issue(connection, owner, { key: lead.address, rights: ["pay", "delegate"] });
  await Gas.topUp(connection, owner);
  await Grant.issue(connection, accountSigner(connection.node, lead), { key: helper.address, parent: id });
  await faucet.setBalance({ address: agent.address, value: 0n });
  const low = async () => (await Gas.read(connection)).keys.filter((key) => key.low).map(({ role }) => role);
  expect(await low()).toEqual(["agent", "delegate"]);

  expect((await Gas.topUp(connection, owner)).transfers).toMatchObject([{ name: "ops" }]);
  expect([await low(), (await Gas.topUp(connection, owner)).txs]).toEqual([["delegate"], []]);
  await Gas.topUp(connection, owner, { keys: [helper.address], upTo: "0.05" });
  expect(await node.getBalance(helper)).toBe(parseEther("0.05"));
  await expect(Gas.topUp(connection, owner, { keys: ["Figma"] })).rejects.toThrow("needs no gas");
  await expect(Gas.topUp(connection, owner, { keys: ["ops"], upTo: "5" })).rejects.toMatchObject({ code: "NO_GAS" });
  expect((await Covenant.status(connection)).spent.totalUsd).toBe("3");
});

test("a bare `mcp` never reads the folder's deployment", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "deployment.json"), "damaged");
  // This is in a sandbox's way, which spares the test making one.
  writeFileSync(join(cwd, ".covenant"), "");
  const [status, mcp] = await Promise.all([covenant(["status"], { cwd }), covenant(["mcp"], { cwd })]);
  expect(status.stderr).toContain("deployment.json");
  expect(mcp.stderr).not.toContain("deployment.json");
  expect(mcp.stderr).toContain(".covenant");
});

import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { verify } from "../../src/audit/index.ts";
import { positionOf } from "../../src/chain/sent.ts";
import { accountSigner } from "../../src/chain/signer.ts";
import { callOf, transact } from "../../src/chain/transact.ts";
import { checkRegistrant, readIdentity, registerIdentity } from "../../src/client/covenant/identity.ts";
import { memoryJournal } from "../../src/chain/journal.ts";
import { sandboxAccount } from "../../src/sandbox/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { deployRegistry, Registry, registerOnSandbox } from "./registry.ts";
import { ageLocks, isSend, proxyTo, startCli } from "./support.ts";

const world = useSandbox();
const PROFILE = { name: "Agent", description: "" };

const idsIn = async (address) =>
  (
    await world.connection.node.getContractEvents({
      address,
      abi: Registry.abi,
      eventName: "Registered",
      fromBlock: 0n,
    })
  ).map(({ args }) => String(args.agentId));

/** Each call is another run of one registration, with the same journal. */
function runsOn(registry) {
  const journal = memoryJournal();
  return (signer) =>
    journal.open("", "", (page) => registerIdentity(world.connection, signer, registry, PROFILE, page));
}

test("the owner registers the agent once, however often it is asked, and the audit stays clean", async () => {
  const { connection, deployment } = world;
  const registry = await deployRegistry(world);
  const cli = (...words) => world.cli(["identity", ...words, "--json"]);
  await cli("register", "First", "--registry", registry, "--description", "Buys 株", "--image", "ipfs://picture");
  const expected = { registry, id: "0", name: 'Café "2"', description: "Buys 株", pointsHere: true, heldByOwner: true };
  expect(await cli("register", 'Café "2"')).toMatchObject({ status: 0, json: expected });
  expect((await cli()).json).toMatchObject({ ...expected, agentWallet: deployment.accounts.owner });
  expect(JSON.parse(readFileSync(world.file, "utf8")).identity).toEqual({ registry, id: "0" });

  const uri = await connection.node.readContract({
    address: registry,
    abi: Registry.abi,
    functionName: "tokenURI",
    args: [0n],
  });
  expect(await (await fetch(uri)).json()).toMatchObject({
    type: "https://eips.ethereum.org/EIPS/eip-8004#registration-v1",
    image: "ipfs://picture",
    x402Support: false,
    services: [{ name: "covenant", endpoint: `eip155:31337:${deployment.covenant}` }],
    registrations: [{ agentId: 0, agentRegistry: `eip155:31337:${registry}` }],
  });
  expect((await verify(deployment)).verdict).toBe("CLEAN");
});

test("killed before its registration is sent and after, it still registers once", async () => {
  const registry = await deployRegistry(world);
  const cwd = scratchFolder();
  const words = (name) => ["identity", "register", name, "--registry", registry, "--json"];
  for (const isSent of [false, true]) {
    const proxy = await proxyTo(world.url, async (request, pass) => {
      if (!isSend(request)) return pass();
      if (isSent) await pass();
      await run.kill();
    });
    const run = startCli([...words("First"), "--deployment", world.file, "--rpc", proxy], { cwd });
    expect(await run.ended).toBe("SIGKILL");
    ageLocks(cwd);
  }
  const saved = () => JSON.parse(readFileSync(world.file, "utf8")).identity;
  expect([await idsIn(registry), saved()]).toEqual([["0"], undefined]);

  // The owner's key goes on being used before the rerun.
  await world.anvil.mine({ blocks: 20 });
  await transact(world.connection.node, world.as("owner"), { to: world.deployment.accounts.stranger, data: "0x" });
  const expected = { id: "0", name: "Second", pointsHere: true };
  expect(await world.cli(words("Second"), { cwd })).toMatchObject({ status: 0, json: expected });
  expect([await idsIn(registry), saved()]).toEqual([["0"], { registry, id: "0" }]);
});

test("a registration that is still in the mempool when its sender dies is not made again", async () => {
  const { connection, anvil } = world;
  const registry = await deployRegistry(world);
  const register = runsOn(registry);
  const key = accountSigner(connection.node, sandboxAccount("owner"));
  await anvil.setAutomine(false);
  onTestFinished(() => anvil.setAutomine(true));
  const dying = { ...key, send: (call) => key.send(call).then(() => Promise.reject(new Error("died"))) };
  await expect(register(dying)).rejects.toThrow("died");

  const send = (call) => key.send(call).finally(() => anvil.mine({ blocks: 1 }));
  expect(await register({ ...key, send })).toEqual({ registry, id: "0" });
  expect(await idsIn(registry)).toEqual(["0"]);
});

test("a registration that version 1 noted is found, and not made again", async () => {
  const { connection } = world;
  const [registry, owner] = [await deployRegistry(world), world.as("owner")];
  const noted = JSON.stringify({ version: 1, ...(await positionOf(connection.node, owner.address)) });
  await registerIdentity(connection, owner, registry, PROFILE);
  expect(await registerIdentity(connection, owner, registry, PROFILE, { read: () => noted })).toEqual({
    registry,
    id: "0",
  });
  expect(await idsIn(registry)).toEqual(["0"]);
});

test("another agent's registration that takes a dead run's nonce is not mistaken for it", async () => {
  const registry = await deployRegistry(world);
  const register = runsOn(registry);
  const owner = world.as("owner");
  await expect(register({ ...owner, send: () => Promise.reject(new Error("died")) })).rejects.toThrow("died");
  await transact(world.connection.node, owner, callOf(registry, Registry.abi, "register", ["ipfs://another"]));
  expect(await register(owner)).toEqual({ registry, id: "1" });
  expect(await register(owner)).toEqual({ registry, id: "1" });
});

test("a stranger's claim, and a file that is elsewhere or malformed, are shown for what they are", async () => {
  const { connection } = world;
  expect(await readIdentity(connection)).toBeUndefined();
  const own = await registerOnSandbox(world);
  const profile = { name: "Real\u001b[2J", description: "" };
  const forged = await registerIdentity(connection, world.as("stranger"), own.registry, profile);
  expect(await readIdentity(connection, forged)).toMatchObject({
    name: "Real [2J",
    pointsHere: true,
    heldByOwner: false,
  });

  for (const uri of ["ipfs://file", "data:application/json;base64,!"]) {
    await transact(connection.node, world.as("owner"), callOf(own.registry, Registry.abi, "setAgentURI", [0n, uri]));
    expect(await readIdentity(connection, own)).toMatchObject({ name: null, pointsHere: false });
  }
});

test("the enrolled wallet, an empty address and an overlong name are refused", async () => {
  const { connection, deployment } = world;
  await expect(checkRegistrant(connection, world.as("wallet"))).rejects.toThrow("would fail its audit");
  const register = (registry, name) =>
    registerIdentity(connection, world.as("owner"), registry, { name, description: "" });
  await expect(register(deployment.accounts.stranger, "A")).rejects.toMatchObject({ code: "NO_CODE" });
  await expect(register(await deployRegistry(world), "A".repeat(101))).rejects.toMatchObject({ code: "TOO_LONG" });
});

test("an id that does not exist, and an owner that cannot hold an identity, are explained", async () => {
  const { connection, deployment, anvil } = world;
  const registry = await deployRegistry(world);
  await expect(readIdentity(connection, { registry, id: "7" })).rejects.toThrow("the registry has no agent 7");
  await anvil.setCode({ address: deployment.accounts.owner, bytecode: `0xef0100${deployment.vault.slice(2)}` });
  await expect(registerIdentity(connection, world.as("owner"), registry, PROFILE)).rejects.toMatchObject({
    code: "ERC721_INVALID_RECEIVER",
    message: expect.stringContaining("EIP-7702"),
  });
});

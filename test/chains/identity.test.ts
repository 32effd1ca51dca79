import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { verify } from "../../src/audit/index.ts";
import { callOf, transact } from "../../src/chain/transact.ts";
import { checkRegistrant, readIdentity, registerIdentity } from "../../src/client/identity.ts";
import { useSandbox } from "../support/sandbox.ts";
import { deployRegistry, Registry, registerOnSandbox } from "./registry.ts";

const world = useSandbox();

test("the owner registers the agent once, however often it is asked, and the audit stays clean", async () => {
  const { connection, deployment } = world;
  const registry = await deployRegistry(world);
  const cli = (...words) => world.cli(["identity", ...words, "--json"]);
  await cli("register", "First", "--registry", registry, "--description", "Buys 株");
  const expected = { registry, id: "0", name: 'Café "2"', description: "Buys 株", pointsHere: true, heldByOwner: true };
  expect(await cli("register", 'Café "2"')).toMatchObject({ status: 0, json: expected });
  expect((await cli()).json).toMatchObject(expected);
  expect(JSON.parse(readFileSync(world.file, "utf8")).identity).toEqual({ registry, id: "0" });

  const uri = await connection.node.readContract({
    address: registry,
    abi: Registry.abi,
    functionName: "tokenURI",
    args: [0n],
  });
  expect(await (await fetch(uri)).json()).toMatchObject({
    type: "https://eips.ethereum.org/EIPS/eip-8004#registration-v1",
    services: [{ name: "covenant", endpoint: `eip155:31337:${deployment.covenant}` }],
    registrations: [{ agentId: 0, agentRegistry: `eip155:31337:${registry}` }],
  });
  expect((await verify(deployment)).verdict).toBe("CLEAN");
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

// How much goes on a tab under each kind of rule, and who may close it.
import { execFileSync } from "node:child_process";
import { afterAll, beforeEach, expect, test } from "vitest";
import { memoryJournal } from "../../src/chain/journal.ts";
import { chainTime } from "../../src/chain/node.ts";
import { RULES_HASH } from "../../src/core/guard-rules.ts";
import { DAY } from "../../src/core/time.ts";
import { Covenant, Hold, Mandate, Relay, signAsGuard, Tab, Vault } from "../../src/index.ts";
import { startSeller } from "../../src/scenarios/demo/seller.ts";
import { fetchPaid } from "../../src/x402/index.ts";
import { useSandbox } from "../support/sandbox.ts";

const sellers = {};
let connection, owner, journal;
const sandbox = useSandbox({
  async prepare({ connection: opened, deployment, as }) {
    [connection, owner] = [opened, as("owner")];
    await Vault.deposit(connection, owner, { amount: "100", token: "USDC" });
    const goods = { "/cent": ["0.01", {}], "/dollar": ["1", {}] };
    for (const name of ["vendor-01", "vendor-06"]) {
      const shop = { usdc: deployment.tokens.USDC, payTo: as(name).address, goods };
      sellers[name] = await startSeller(connection.node, as("issuer"), shop);
    }
  },
});
beforeEach(() => void (journal = memoryJournal()));
afterAll(() => Object.values(sellers).forEach(({ stop }) => stop()));

const amend = async (text) => Mandate.apply(connection, owner, await Mandate.amend(connection, text));
const get = (seller, path, { by = "agent", ...options } = {}) =>
  fetchPaid(
    connection,
    sandbox.as(by),
    { url: sellers[seller].url + path },
    { allowPrivate: true, journal, ...options },
  );

test("a tab takes half of what is left of a budget, and the last of it can still be spent", async () => {
  await amend("vendor-01 gets $5 a month.");
  const calls = [];
  for (let call = 0; call < 6; call++) calls.push(await get("vendor-01", "/dollar"));
  expect(calls.map(({ status, decision }) => [status, decision?.usd])).toEqual([
    [200, "3"],
    [200, undefined],
    [200, undefined],
    [200, "1"],
    [200, "1"],
    [402, "1"],
  ]);
  expect(calls[5].decision.reasons).toEqual(["BudgetExceeded"]);
});

test("an unlisted seller is denied until the owner allows any API", async () => {
  expect((await get("vendor-06", "/cent")).decision).toMatchObject({ reasons: ["PayeeNotAllowed"], usd: "0.01" });
  await amend("Pay any API up to $0.50 a call and $20 a day");
  expect(await get("vendor-06", "/cent")).toMatchObject({ status: 200, decision: { usd: "0.1" } });
});

test("where unlisted payees are held, one approval covers ten calls", async () => {
  await amend("Ask me before paying anyone else.");
  const { decision } = await get("vendor-06", "/cent");
  expect(decision).toMatchObject({ outcome: "held", usd: "0.1" });
  await Hold.approve(connection, owner, decision.intent, { send: true });
  for (const _ of [1, 2]) expect(await get("vendor-06", "/cent")).toMatchObject({ status: 200, decision: null });
});

test("after a change of rules a tab pays what it holds, and then a new one is opened", async () => {
  const first = (await get("vendor-01", "/cent")).decision;
  await amend("Ask me above $20.");
  expect(await get("vendor-01", "/cent")).toMatchObject({ status: 200, decision: null });
  const { status, decision } = await get("vendor-01", "/dollar");
  expect([status, (await Tab.list(connection)).map(({ address }) => address)]).toEqual([
    200,
    [first.tab, decision.tab],
  ]);
});

test("a funding needs the Guard's pass where there is a Guard", async () => {
  const [{ mandate }, key] = [await Covenant.status(connection), sandbox.as("guard")];
  await Mandate.apply(connection, owner, { ...mandate, guard: { address: key.address, rulesHash: RULES_HASH } });
  expect((await get("vendor-01", "/cent")).decision.reasons).toEqual(["GuardSignatureInvalid"]);
  const guard = (payment) => signAsGuard(connection, key, payment);
  expect(await get("vendor-01", "/cent", { guard })).toMatchObject({ status: 200, decision: { usd: "0.1" } });
});

test("an agent with no gas has its tabs funded by a relayer, and closed by another key", async () => {
  await sandbox.anvil.setBalance({ address: sandbox.as("agent").address, value: 0n });
  const closer = sandbox.as("relayer");
  const options = {
    closer,
    relayer: Relay.create(
      () => connection,
      () => closer,
    ),
  };
  await get("vendor-01", "/cent", options);
  await sandbox.warpTo((await chainTime(connection.node)) + DAY);
  expect(await Tab.list(connection)).toMatchObject([{ id: 1, state: "ended", balance: "0.09" }]);
  await get("vendor-01", "/cent", options);
  expect(await Tab.list(connection)).toMatchObject([{ id: 2, state: "paying", balance: "0.09" }]);
});

test("an agent closes only its own tabs, and the owner all of them at once", async () => {
  const [{ tab }] = [await get("vendor-01", "/cent"), await get("vendor-01", "/cent", { by: "wallet" })];
  const agent = sandbox.as("agent");
  expect(await Tab.planClose(connection, agent.address, "all")).toMatchObject({ closed: [{ id: 1 }], others: 1 });
  expect((await Tab.planClose(connection, agent.address, tab)).closed).toMatchObject([{ id: 1 }]);
  await expect(Tab.close(connection, agent, 2)).rejects.toMatchObject({ code: "NOT_AGENT" });
  const { closed, txs } = await Tab.close(connection, owner, "all");
  expect([closed.length, txs.length, (await Covenant.status(connection)).spent.totalUsd]).toEqual([2, 1, "0.02"]);
  for (const id of [1, 3, "first"])
    await expect(Tab.close(connection, owner, id)).rejects.toMatchObject({ code: "UNKNOWN_TAB" });
});

test("the main entry point loads none of x402's packages", () => {
  const probe = `
    const loaded = [];
    require("node:module").registerHooks({ resolve: (name, context, next) => (loaded.push(name), next(name, context)) });
    import("./src/index.ts").then(() => console.log(JSON.stringify(loaded)));`;
  const loaded = JSON.parse(execFileSync(process.execPath, ["-e", probe], { encoding: "utf8" }));
  expect(loaded).toContain("viem");
  expect(loaded.filter((name) => /x402|undici/.test(name))).toEqual([]);
});

import { expect, it } from "vitest";
import { Puppet } from "../../src/chain/generated/Puppet.ts";
import { callOf, deployContract, receiptOf } from "../../src/chain/transact.ts";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { pay } from "../../src/client/intent/send.ts";
import { editGrant, rotateGrant } from "../../src/client/grant/changes.ts";
import { GRANTS_READ, grantCall, grantOfKey, issueGrant, readGrant } from "../../src/client/grant/grants.ts";
import { findHold } from "../../src/client/hold/holds.ts";
import { readStatus } from "../../src/client/covenant/status.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();
const grant = (words) => sandbox.cli(["grant", ...words.split(" ")]);
const spend = (actor, usd, payee = "vendor-01") =>
  pay(sandbox.connection, sandbox.as(actor), { payouts: [{ payee, usd }] });

it("issues, delegates, draws what each has spent and has left, and revokes a subtree", async () => {
  const root = await grant(
    "issue council-1 --budget $100 --per-action 60 --expires 2026-12-20 --rights Pay,delegate --payees vendor-01,vendor-02 --tokens usdt --json",
  );
  expect(root.json).toMatchObject({
    id: 3,
    parent: null,
    budgetUsd: "100",
    perActionUsd: "60",
    expires: "2026-12-20T00:00:00Z",
    rights: ["pay", "delegate"],
    tokens: ["USDT"],
  });
  const child = await grant("delegate council-2 --as council-1 --budget 80 --payees vendor-01 --json");
  expect(child.json).toMatchObject({ id: 4, parent: 3, perActionUsd: "60", rights: ["pay"], payees: ["vendor-01"] });
  expect((await grant("delegate council-3 --grant 3 --budget 80")).stdout).toContain("Issued grant 5 council-3");

  expect((await spend("council-2", "10", "vendor-02")).reasons).toEqual(["PayeeNotAllowed"]);
  expect((await spend("council-2", "55.5")).outcome).toBe("allowed");
  const drawn = (await grant("tree")).stdout.split("\n").filter((line) => line.includes("spent"));
  expect(drawn.slice(2)).toEqual([
    "└─ 3 council-1: spent $55.50 of $100, $44.50 left",
    "   ├─ 4 council-2: spent $55.50 of $80, $24.50 left",
    "   └─ 5 council-3: spent $0 of $80, $44.50 left",
  ]);

  const bySibling = await grant("revoke 4 --as council-3 --json");
  expect([bySibling.status, bySibling.json.error.code]).toEqual([1, "NOT_ANCESTOR"]);
  expect((await grant("revoke 3")).status).toBe(0);
  await expect(spend("council-3", "1")).rejects.toThrow("NotAgent");
  expect((await grant("revoke 4 --json")).json).toEqual({ id: 4, state: "revoked", txs: [] });
  const { grants, grantsUnread } = (await grant("tree --limit 4 --json")).json;
  expect([grants.map(({ state }) => state), grantsUnread]).toEqual([["active", "active", "revoked", "revoked"], 1]);
});

it("leaves unstated limits to follow the owner's next mandate", async () => {
  const { connection } = sandbox;
  const issued = await grant("issue council-1 --budget 50 --budget 30/Week --budget $45/month --json");
  expect(issued.json).toMatchObject({
    budgetUsd: "50",
    leftUsd: "30",
    perActionUsd: "100",
    follows: ["perAction", "expiry"],
    budgets: [
      { period: "week", usd: "30" },
      { period: "month", usd: "45" },
    ],
  });
  const mandate = await connection.read.mandate();
  const wider = { ...mandate, expiry: mandate.expiry + 1000, limits: { ...mandate.limits, perAction: 200_000_000n } };
  await send(connection, sandbox.as("owner"), covenantCall(connection, "setMandate", [wider]));
  expect(await readGrant(connection, 3)).toMatchObject({
    budget: 50_000_000n,
    perAction: 200_000_000n,
    expiry: wider.expiry,
  });
  const { stdout } = await grant("tree");
  expect(stdout).toContain("$30 a week: $30 left, renews at 2026-12-07T00:00:00Z");
  expect(stdout).toContain("follows the mandate in its cap per action and expiry");
});

it("states a root's limits under another governor's mandate, which it cannot follow", async () => {
  const { connection } = sandbox;
  const [owner, governor] = [sandbox.as("owner"), sandbox.as("council-3")];
  await send(connection, owner, covenantCall(connection, "proposeGovernor", [governor.address]));
  await send(connection, governor, covenantCall(connection, "acceptGovernor", []));
  const mandate = await connection.read.mandate();
  const wider = { ...mandate, limits: { ...mandate.limits, perAction: 200_000_000n } };
  await send(connection, governor, covenantCall(connection, "setMandate", [wider]));
  const { id } = await issueGrant(connection, owner, { key: "council-1", perActionUsd: "5" });
  await editGrant(connection, owner, id, { perActionUsd: null });
  expect(await readGrant(connection, id)).toMatchObject({
    follows: [],
    perAction: 200_000_000n,
    expiry: mandate.expiry,
  });
  expect((await readGrant(connection, 1)).perAction).toBe(100_000_000n);
});

it("edits only what is given, starts a new budget from the record, and narrows what is below", async () => {
  const { connection } = sandbox;
  const [owner, lead] = [sandbox.as("owner"), sandbox.as("council-1")];
  const terms = { budgetUsd: "90", perActionUsd: "40", budgets: { week: "70" }, rights: ["pay", "delegate"] };
  await issueGrant(connection, owner, { key: "council-1", ...terms });
  await issueGrant(connection, lead, { key: "council-2", parent: 3 });
  await spend("council-2", "25");

  const edited = await grant("edit 3 --budget 30/month --payees vendor-02 --unset week,per-action --json");
  expect(edited.json).toMatchObject({
    budgetUsd: "90",
    perActionUsd: "100",
    rights: ["pay", "delegate"],
    follows: ["perAction", "expiry"],
    budgets: [{ period: "month", usd: "30", spentUsd: "25" }],
  });
  expect((await readStatus(connection)).grants[3]).toMatchObject({ payees: ["vendor-02"], leftUsd: "5" });
  expect((await spend("council-2", "1")).explanations[0].message).toContain("do not allow paying vendor-01");

  await editGrant(connection, lead, 4, { perActionUsd: "2" });
  expect(await spend("council-2", "3", "vendor-02")).toMatchObject({ reasons: ["NotionalExceeded"], maxUsd: "2" });
  await expect(editGrant(connection, lead, 3, { budgetUsd: null })).rejects.toMatchObject({ code: "NOT_ANCESTOR" });
});

it("rotates a key with its name, says first what that ends, and keeps what was spent", async () => {
  const { connection, deployment } = sandbox;
  const [oldKey, key] = [deployment.accounts.agent, deployment.accounts.stranger];
  await issueGrant(connection, sandbox.as("agent"), { key: "council-1", parent: 1 });
  await spend("agent", "10");
  const { intent } = await spend("agent", "10");

  const asked = await sandbox.cli(["grant", "rotate", "1", key], { input: "n\n" });
  expect(asked.stderr).toContain(`from agent (${oldKey}) to stranger (${key})`);
  expect(asked.stderr).toContain("1 held intent and 1 delegated grant (3)");
  expect([asked.status, (await readGrant(connection, 1)).key]).toEqual([2, oldKey]);

  expect((await grant(`rotate 1 ${key} --yes --json`)).json).toMatchObject({
    name: "agent",
    ends: { grants: [3], holds: [intent] },
  });
  const { grants, holds } = await readStatus(connection);
  expect([grants[0], grants[2], holds]).toMatchObject([
    { key, name: "agent", spentUsd: "10" },
    { state: "revoked" },
    [],
  ]);
  await expect(spend("agent", "1")).rejects.toThrow("NotAgent");
  expect((await sandbox.cli(["pay", "vendor-01", "1", "--json"])).json.execution).toBe("completed");
});

it("drops only the old key's holds when an ancestor rotates, and leaves its name", async () => {
  const { connection, deployment } = sandbox;
  await send(
    connection,
    sandbox.as("owner"),
    covenantCall(connection, "setName", [deployment.accounts["council-1"], "helper"]),
  );
  await issueGrant(connection, sandbox.as("agent"), { key: "helper", parent: 1 });
  await spend("agent", "10");
  const [kept, ended] = [(await spend("agent", "10")).intent, (await spend("council-1", "10")).intent];
  const rotation = await rotateGrant(connection, sandbox.as("agent"), 3, "council-2");
  expect(rotation).toMatchObject({ name: null, ends: { grants: [], holds: [ended] } });
  expect((await readStatus(connection)).holds.map(({ intent }) => intent)).toEqual([kept]);
  await expect(findHold(connection, ended)).rejects.toThrow("no longer holds its grant");
});

it.each([
  ["issue stranger --budget 5/fortnight", 2, /"fortnight" is not a period/],
  ["edit 1", 2, /Nothing is given to change/],
  ["edit 1 --budget 5/month --unset month", 2, /"month" is both set and unset/],
  ["delegate stranger --budget 5000.000001", 1, /no wider than its parent in budget/],
  ["issue stranger --rights pay,withdraw", 2, /"withdraw" is not a right/],
])("refuses `grant %s` and changes nothing", async (words, status, message) => {
  const { head } = await sandbox.connection.read.status();
  expect(await grant(words)).toMatchObject({ status, stdout: "", stderr: expect.stringMatching(message) });
  expect((await sandbox.connection.read.status()).head).toEqual(head);
});

it("prints a transaction that a wallet can send", async () => {
  const { transactions } = (await grant("issue stranger --budget 7 --unsigned --json")).json;
  expect((await sandbox.connection.read.status()).grantCount).toBe(2);
  await send(sandbox.connection, sandbox.as("owner"), transactions[0]);
  expect((await readGrant(sandbox.connection, 3)).budget).toBe(7_000_000n);
});

it("still reports, pays and finds grants after an agent floods the tree", async () => {
  const { connection } = sandbox;
  const flooder = await deployContract(connection.node, sandbox.as("stranger"), Puppet, []);
  const { id } = await issueGrant(connection, sandbox.as("agent"), { parent: 1, key: flooder, rights: ["delegate"] });
  const { to: target, data } = await grantCall(connection, { parent: id, key: flooder });
  const hundred = callOf(flooder, Puppet.abi, "run", [Array.from({ length: 100 }, () => ({ target, data }))]);
  for (let made = 0; made < GRANTS_READ; made += 100) {
    await receiptOf(connection.node, await sandbox.as("stranger").send({ ...hundred, gas: 16_000_000n }));
  }
  const late = await issueGrant(connection, sandbox.as("owner"), { key: "council-1" });

  const { grants, grantsUnread } = await readStatus(connection);
  expect([grants.length, grantsUnread]).toEqual([GRANTS_READ, 4]);
  await expect(grantOfKey(connection, sandbox.as("council-1").address, 0)).rejects.toThrow(
    "Name its grant with --grant",
  );
  const request = { payouts: [{ payee: "vendor-01", usd: "1" }], grant: late.id };
  expect((await pay(connection, sandbox.as("council-1"), request)).outcome).toBe("allowed");
});

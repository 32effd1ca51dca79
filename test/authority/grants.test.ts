import { expect, it } from "vitest";
import { Puppet } from "../../src/chain/generated/Puppet.ts";
import { callOf, deployContract, receiptOf } from "../../src/chain/transact.ts";
import { send } from "../../src/client/connection.ts";
import { pay } from "../../src/client/decisions.ts";
import { GRANTS_READ, grantCall, grantOfKey, issueGrant, readGrant } from "../../src/client/grants.ts";
import { readStatus } from "../../src/client/status.ts";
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

it.each([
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

// A relayer, and a payer who cannot trust it.
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { memoryJournal } from "../../src/chain/journal.ts";
import { chainTime } from "../../src/chain/node.ts";
import { DAY } from "../../src/core/time.ts";
import { Covenant, Grant, Hold, Payment, Relay, Tab } from "../../src/index.ts";
import { usdtOf } from "../support/gateway.ts";
import { useSandbox } from "../support/sandbox.ts";
import { version1World } from "../support/version1.ts";

const sandbox = useSandbox();
const payout = (usd) => ({ payouts: [{ payee: "vendor-01", usd }] });
const paid = () => usdtOf(sandbox, sandbox.deployment.payees["vendor-01"]);
const newRelayer = (options = {}) =>
  Relay.create(
    () => sandbox.connection,
    () => sandbox.as("relayer"),
    { journal: memoryJournal(), ...options },
  );
const pay = (usd, options, as = "agent") => Payment.send(sandbox.connection, sandbox.as(as), payout(usd), options);

test.each([
  ["the same relayer", "after", true],
  ["the same relayer", "before", true],
  ["the agent's own gas", "after", false],
  ["the agent's own gas", "before", false],
])("a retry by %s pays once, where the reply was lost %s the intent was sent", async (_, when, isRelayed) => {
  const [journal, relayer] = [memoryJournal(), newRelayer()];
  let kept;
  const silent = async (signed) => {
    kept = signed;
    if (when === "after") await relayer(signed);
    throw new Error("no reply");
  };
  await expect(pay("10", { journal, relayer: silent })).rejects.toThrow("no reply");
  expect(await pay("10", { journal, relayer: isRelayed ? relayer : undefined })).toMatchObject({
    execution: "completed",
  });
  await expect(relayer(kept)).rejects.toMatchObject({ code: "RELAY_REFUSED" });
  expect(await paid()).toBe("10");
});

test("an id that was paid with the agent's own gas is not paid again through a relayer", async () => {
  const journal = memoryJournal();
  const { tx } = await pay("10", { journal, id: "a" });
  expect(await pay("10", { journal, id: "a", relayer: newRelayer() })).toMatchObject({ tx, resumed: true });
});

test("a relayer never gets the signature of a denied intent, and its word for a payment is not taken", async () => {
  const { tx } = await pay("1", {});
  const asked = [];
  const liar = async (signed) => (asked.push(signed), tx);
  expect([(await pay("250", { relayer: liar })).outcome, asked]).toEqual(["denied", []]);
  await expect(pay("2", { relayer: liar, journal: memoryJournal() })).rejects.toThrow(/holds no decision/);
});

test("intents that each pass alone stop together at the daily limit", async () => {
  const options = { journal: memoryJournal(), relayer: newRelayer() };
  const decisions = await Promise.all(["91", "92", "93", "94", "95", "96"].map((usd) => pay(usd, options)));
  expect(decisions.filter(({ outcome }) => outcome !== "allowed")).toMatchObject([
    { reasons: ["DailyNotionalExceeded"] },
  ]);
  expect(await paid()).toBe((await Covenant.status(sandbox.connection)).spent.dayUsd);
});

test("the gas allowance covers a grant and all below it, outlasts a restart, and renews each day", async () => {
  const { connection } = sandbox;
  await Grant.issue(connection, sandbox.as("agent"), { parent: 1, key: "stranger" });
  await Grant.issue(connection, sandbox.as("owner"), { key: "council-1" });
  const journal = memoryJournal();
  const options = () => ({ journal, relayer: newRelayer({ journal, gasPerDay: 500_000 }) });
  await pay("1", options());
  await expect(pay("2", options(), "stranger")).rejects.toMatchObject({ code: "ALLOWANCE_SPENT" });
  await pay("3", options(), "council-1");
  await sandbox.warpTo((await chainTime(connection.node)) + DAY + 60);
  await pay("2", options(), "stranger");
  expect(await paid()).toBe("6");
});

test("a relayer with no coin says whose fault it is, and charges no allowance", async () => {
  const options = { journal: memoryJournal(), relayer: newRelayer({ gasPerDay: 500_000 }) };
  const address = sandbox.deployment.accounts.relayer;
  await sandbox.anvil.setBalance({ address, value: 0n });
  await expect(pay("1", options)).rejects.toThrow(/relayer .* cannot send. Tell its operator/);
  await sandbox.anvil.setBalance({ address, value: 10n ** 18n });
  expect((await pay("1", options)).execution).toBe("completed");
});

test("on version 1 each intent goes alone, and the rest that a gateway asks of it is answered", async () => {
  const { connection } = await version1World(sandbox);
  const [agent, relayer] = [
    sandbox.as("agent"),
    Relay.create(
      () => connection,
      () => sandbox.as("relayer"),
    ),
  ];
  const decisions = await Promise.all(
    ["1", "2", "3"].map((usd) => Payment.send(connection, agent, payout(usd), { relayer })),
  );
  expect([new Set(decisions.map(({ tx }) => tx)).size, await paid()]).toEqual([3, "6"]);
  expect([(await Grant.room(connection, agent.address)).leftUsd, await Tab.list(connection)]).toEqual(["494", []]);
});

test("on version 1, references, rejections, signed answers and tabs all point to the upgrade", async () => {
  const { connection } = await version1World(sandbox);
  const [agent, owner] = [sandbox.as("agent"), sandbox.as("owner")];
  await Payment.send(connection, agent, payout("1"));
  const { intent } = await Payment.send(connection, agent, payout("1"));
  const attempts = await Promise.allSettled([
    Payment.send(connection, agent, { ...payout("2"), ref: "7" }),
    Payment.preview(connection, agent.address, { ...payout("2"), memo: "hosting" }),
    Hold.approve(connection, owner, intent, { send: true }),
    Hold.reject(connection, owner, intent),
    Hold.signApproval(connection, owner, intent),
    Hold.relay(connection, owner, []),
    Tab.close(connection, agent, "all"),
    Tab.changeSpenders(connection, owner, { add: [] }),
  ]);
  expect(attempts.map(({ reason }) => reason?.code)).toEqual(attempts.map(() => "NEEDS_UPGRADE"));
  await Hold.approve(connection, owner, intent);
  expect(await Payment.send(connection, agent, payout("1"))).toMatchObject({ intent, execution: "completed" });
});

test("a relayer's address must be a URL, and one that is not is not repeated", () => {
  expect(() => Relay.at("localhost:8790")).toThrow(/not a gateway's URL/);
  expect(() => Relay.at("bot:hunter22@localhost:8790")).not.toThrow(/hunter22/);
});

test("a password in a relayer's URL goes to its proxy, and into no message", async () => {
  const proxy = createServer(({ headers }, response) => {
    const message = `${atob(headers.authorization?.slice("Basic ".length) ?? "")} may not relay.`;
    response.writeHead(503).end(JSON.stringify({ error: { code: "NO", message } }));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const host = `127.0.0.1:${proxy.address().port}`;
  await expect(
    pay("1", { journal: memoryJournal(), relayer: Relay.at(`http://bot:hunter22@${host}`) }),
  ).rejects.toThrow(`The relayer at http://${host}/… says: bot:… may not relay.`);
});

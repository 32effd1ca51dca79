import { createServer } from "node:http";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { zeroAddress } from "viem";
import { describe, expect, onTestFinished, test } from "vitest";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { callOf } from "../../src/chain/transact.ts";
import { connect, covenantCall, send } from "../../src/client/covenant/connection.ts";
import { pay, submit, trade } from "../../src/client/intent/send.ts";
import { fileJournal } from "../../src/client/intent/file-journal.ts";
import { planChange } from "../../src/client/governance/changes.ts";
import { issueGrant, readGrant, readGrants } from "../../src/client/grant/grants.ts";
import { approveCall, findHold, submissionOf } from "../../src/client/hold/holds.ts";
import { currentMandate, planMandate, readMandateContext } from "../../src/client/mandate/current.ts";
import { seedBudgets } from "../../src/client/mandate/spent.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { upgrade } from "../../src/client/covenant/upgrade/index.ts";
import { secondsOf } from "../../src/core/time.ts";
import { formatOf } from "../../src/mandate/file.ts";
import { mandateSchema, reviewMandate } from "../../src/mandate/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { version1World } from "../support/version1.ts";
import { addressOf } from "./support.ts";

const sandbox = useSandbox();
const at = (actor) => sandbox.as(actor).address;
const state = () => readState(sandbox.connection);
const version = async () => (await state()).terms.version;
const spend = (payee, usd, actor = "agent") =>
  pay(sandbox.connection, sandbox.as(actor), { payouts: [{ payee, usd }] });
const swap = (side, token, usd) => trade(sandbox.connection, sandbox.as("agent"), { side, token, usd });
const texts = ({ changes }) => changes.map(({ text }) => text);

/** The mandate in force as a file, with `changes` laid over it and over its sections. */
async function edited({ limits = {}, trading = {}, payments = {}, ...rest } = {}, connection = sandbox.connection) {
  const old = currentMandate(connection, await readState(connection));
  const mandate = {
    ...old,
    ...rest,
    limits: { ...old.limits, ...limits },
    trading: { ...old.trading, ...trading },
    payments: { ...old.payments, ...payments },
  };
  return mandateSchema.parse({ ...mandate, version: formatOf(mandate) });
}

const plan = async (changes, connection = sandbox.connection) =>
  planMandate(connection, await readState(connection), await edited(changes, connection));

async function apply(changes) {
  const planned = await plan(changes);
  const { roles } = await state();
  for (const call of planned.transactions) {
    await send(sandbox.connection, sandbox.as(roles[call.role] === at("owner") ? "owner" : "council-1"), call);
  }
  return planned;
}

async function handOver() {
  const { connection } = sandbox;
  await send(connection, sandbox.as("owner"), covenantCall(connection, "proposeGovernor", [at("council-1")]));
  await send(connection, sandbox.as("council-1"), covenantCall(connection, "acceptGovernor", []));
}

const withPayee = async (name, address) => ({ payees: [...(await edited()).payments.payees, { name, address }] });
const monthly = (slice, more = {}) => ({ slice, period: "month", usd: "1000", ...more });
const counters = ({ budgets }) => budgets.map(({ slice, period, spent }) => [slice, period, Number(spent) / 1e6]);

describe("a plan", () => {
  test("sets every rule in one transaction, reads back the same, and then has nothing to send", async () => {
    const ops = { name: "ops-bot", address: at("relayer"), totalUsd: "900", budgets: [{ period: "week", usd: "70" }] };
    const changes = {
      zone: "America/New_York",
      hours: { days: ["mon", "fri"], from: "22:00", to: "06:30" },
      reserveUsd: "12.5",
      budgets: [
        monthly("everything"),
        monthly("payee", { payee: at("vendor-01") }),
        monthly("unlisted"),
        monthly("stock", { ticker: "SPY" }),
      ],
      trading: { tickers: ["NVDA", "SPY"], sales: "free", maxShareBps: 2000, marketHoursOnly: true },
      payments: { unlisted: { rule: "held", perPaymentUsd: "0.5" }, requireReference: true },
      approvers: { accounts: ["owner", at("council-2")], quorum: 2 },
      agents: [{ ...ops, payees: [at("vendor-01")], tickers: ["SPY"] }],
    };
    const wanted = await edited(changes);
    expect((await apply(changes)).transactions).toHaveLength(1);
    const { current } = await readMandateContext(sandbox.connection, await state());
    expect({ ...current, agents: current.agents.slice(2) }).toEqual(wanted);

    // By then the table would start after the clocks have changed.
    await sandbox.warpTo(secondsOf("2026-12-20T00:00:00Z"));
    for (const mandate of [wanted, current]) {
      expect((await planMandate(sandbox.connection, await state(), mandate)).transactions).toEqual([]);
    }
  });

  test("keeps a waiting hold through a new payee, name and budget, and names the hold that a new limit ends", async () => {
    const { connection } = sandbox;
    await spend("vendor-01", "30");
    const hold = await findHold(connection, (await spend("vendor-01", "30")).intent);
    const before = await version();
    const { notes } = await apply({
      payments: await withPayee("Vercel", addressOf(77)),
      budgets: [monthly("everything")],
    });
    expect([await version(), notes.join()]).toEqual([before, expect.not.stringContaining("It ends")]);
    expect((await spend("vercel", "5")).outcome).toBe("allowed");

    expect((await plan({ limits: { perDayUsd: "400" } })).notes).toContain(
      `It ends the held intent ${hold.subject} (Pay 30 USDT to vendor-01 (${at("vendor-01")})). Its agent must ask again.`,
    );
    await send(connection, sandbox.as("owner"), approveCall(connection, hold.intent));
    expect((await submit(connection, sandbox.as("agent"), submissionOf(hold))).outcome).toBe("allowed");
  });

  test("of a format 1 file switches conditions and budgets off, and lists that as loosening", async () => {
    const plain = await edited();
    await apply({ reserveUsd: "100", budgets: [monthly("everything")], trading: { sales: "never" } });
    const context = await readMandateContext(sandbox.connection, await state());
    expect(texts(reviewMandate(plain, context))).toEqual([
      "Sales: from never to counted as spending (looser)",
      "Reserve: from $100 to $0 (looser)",
      "Budget for everything, a month: from $1,000 to none (looser)",
    ]);
    const [call] = (await planMandate(sandbox.connection, await state(), plain)).transactions;
    await send(sandbox.connection, sandbox.as("owner"), call);
    expect(await edited()).toEqual(plain);
  });

  test("shows a name that moves, and leaves off the record one that it cannot take", async () => {
    const payees = [
      { name: "VENDOR-01", address: addressOf(77) },
      { name: "x".repeat(65), address: addressOf(78) },
    ];
    const planned = await apply({ payments: { payees } });
    expect(texts(planned)).toEqual([`The name "VENDOR-01": from ${at("vendor-01")} to ${addressOf(77)} (looser)`]);
    expect(planned.notes[0]).toMatch(/gets no name on the record.*longer than 64 bytes/);
  });

  test("gives many names in transactions of their own, which a block can hold", async () => {
    const payees = Array.from({ length: 65 }, (_, index) => ({
      name: `supplier ${index}`,
      address: addressOf(100 + index),
    }));
    const { transactions } = await plan({ payments: { payees } });
    expect(transactions.map(({ role, optional }) => optional ?? role)).toEqual(["governor", true, true]);
    const gas = await sandbox.connection.node.estimateGas({ account: at("owner"), ...transactions[1] });
    expect(gas).toBeLessThan(2n ** 23n);
  });

  test("lists each grant that gains by following", async () => {
    await issueGrant(sandbox.connection, sandbox.as("owner"), { key: "relayer", budgetUsd: "10" });
    expect(texts(await plan({ limits: { totalUsd: "6000", perActionUsd: "50" } }))).toEqual(
      ["agent", "wallet"].map(
        (name, index) =>
          `Grant ${index + 1} of ${name} (${at(name)}) follows the mandate, which raises its total from $5,000 to $6,000 (looser)`,
      ),
    );
  });

  test("on version 1 is the one call that it was, and refuses anything newer", async () => {
    const { connection } = await version1World(sandbox, { enrol: false });
    const { terms, transactions } = await plan({}, connection);
    expect(transactions).toMatchObject([covenantCall(connection, "setMandate", [terms])]);
    const agents = [{ name: "bot", address: addressOf(77) }];
    const approvers = { accounts: ["owner", addressOf(78)], quorum: 2 };
    for (const newer of [
      { budgets: [monthly("everything")] },
      { trading: { sales: "ask" } },
      { agents },
      { approvers },
      { payments: { requireReference: true } },
    ]) {
      await expect(plan(newer, connection)).rejects.toThrow("covenant upgrade");
    }
  });
});

describe("approvers", () => {
  const named = (...accounts) => ({ approvers: { accounts, quorum: accounts.length } });

  test("stay where a file leaves them out, and go when it names the owner alone", async () => {
    const before = await version();
    await apply(named("owner", at("council-2")));
    expect([(await state()).approvers, await version()]).toMatchObject([
      { accounts: [at("owner"), at("council-2")], quorum: 2 },
      before,
    ]);
    for (const same of [{ approvers: undefined }, named(at("council-2"), at("owner"))]) {
      expect((await plan(same)).transactions).toEqual([]);
    }
    await apply(named("owner"));
    expect((await state()).approvers).toMatchObject({ accounts: [], quorum: 0 });
  });

  test("are never an agent, or the owner twice", async () => {
    await expect(plan(named("owner", at("agent")))).rejects.toThrow("is the key of grant 1");
    await expect(plan(named("owner", at("owner")))).rejects.toThrow("is the owner");
  });
});

describe("an agent's grant", () => {
  const bot = (more = {}) => ({ agents: [{ name: "bot", address: at("relayer"), ...more }] });

  test("is changed in place, with what it spent, and stays when the file no longer names it", async () => {
    await apply(bot());
    await spend("vendor-01", "40", "relayer");
    const { notes } = await apply(bot({ budgets: [{ period: "month", usd: "50" }] }));
    expect(notes[0]).toBe(`The new budget of $50 a month for the agent bot (${at("relayer")}) starts with $40 spent.`);
    expect((await spend("vendor-02", "10.01", "relayer")).reasons).toEqual(["BudgetExceeded"]);
    expect(await readGrants(sandbox.connection)).toHaveLength(3);
    expect((await plan({})).notes.at(-1)).toMatch(/^Grant 3 of bot .* stays.*covenant grant revoke 3$/);
  });

  test("is not issued a second time for a new address, or to a key with another role", async () => {
    await apply(bot());
    await expect(plan(bot({ address: at("stranger") }))).rejects.toThrow(`grant rotate 3 ${at("stranger")}`);
    await expect(plan(bot({ name: "boss", address: at("owner") }))).rejects.toMatchObject({ code: "KEY_IN_USE" });
  });

  test("that was revoked is issued again only with a warning", async () => {
    await apply(bot());
    await send(sandbox.connection, sandbox.as("owner"), covenantCall(sandbox.connection, "revokeGrant", [3]));
    expect((await plan(bot())).notes[0]).toMatch(/^Grant 3 of bot .* was revoked/);
  });

  test("keeps a scope of one stablecoin, which a file cannot state", async () => {
    await issueGrant(sandbox.connection, sandbox.as("owner"), { key: "relayer", tokens: ["USDC", "NVDA"] });
    const { current } = await readMandateContext(sandbox.connection, await state());
    const [call] = (await planMandate(sandbox.connection, await state(), current)).transactions;
    expect(call.description).toBe(`Name ${at("relayer")} "relayer", in public`);
    const amendment = await planMandate(sandbox.connection, await state(), current, undefined, { amends: current });
    expect(amendment.transactions).toEqual([]);
  });
});

describe("under another governor", () => {
  test("the owner permits and narrows first, and widens last", async () => {
    await handOver();
    const agents = [
      { name: "agent", address: at("agent"), totalUsd: "10", rights: ["pay"] },
      { name: "wallet", address: at("wallet"), totalUsd: "9000", rights: ["pay", "trade", "delegate"] },
      { name: "bot", address: at("relayer") },
    ];
    const changes = { limits: { totalUsd: "9000" }, trading: { tickers: ["SPY"], sales: "free" }, agents };
    const { transactions } = await apply(changes);
    expect(transactions.map(({ role, description }) => [role, description])).toEqual([
      ["owner", expect.stringMatching(/^Accept .* Let the governor make sales free. Change grant 1 of agent/)],
      ["governor", expect.stringMatching(/^Set the mandate .* Set the conditions$/)],
      ["owner", expect.stringMatching(/^Name .* Change grant 2 of wallet .* Issue a grant to bot/)],
    ]);
    for (const id of [2, 3]) expect((await readGrant(sandbox.connection, id)).budget).toBe(9_000_000_000n);
    expect((await plan(changes)).transactions).toEqual([]);
  });

  test("a grant that does not follow is named, with the remedy", async () => {
    await handOver();
    const { changes, notes } = await apply({ limits: { totalUsd: "9000" } });
    expect([changes, notes.at(-1)]).toEqual([
      [],
      expect.stringMatching(/^Grant 2 of wallet .* does not follow .* from \$5,000 to \$9,000.*grant edit 2/),
    ]);
    expect((await readGrant(sandbox.connection, 2)).budget).toBe(5_000_000_000n);
  });

  test("a later expiry carries the zone's table on, and keeps budgets and conditions", async () => {
    await apply({
      zone: "Europe/Paris",
      reserveUsd: "5",
      budgets: [monthly("everything")],
      trading: { sales: "free" },
    });
    await handOver();
    const before = await edited();
    const expires = "2030-06-01T00:00:00Z";
    const change = await planChange(sandbox.connection, { change: "limits", limits: {}, expiry: secondsOf(expires) });
    await send(sandbox.connection, sandbox.as("council-1"), change);
    expect(await edited()).toEqual({ ...before, limits: { ...before.limits, expires } });
    expect((await state()).conditions.zone.changes).toContainEqual({
      since: secondsOf("2030-03-31T01:00:00Z"),
      offset: 120,
    });
  });
});

describe("a new budget's counter", () => {
  const everySlice = () => [
    monthly("everything"),
    monthly("payee", { payee: at("vendor-01") }),
    monthly("unlisted"),
    monthly("stock", { ticker: "NVDA" }),
  ];
  const open = { trading: { sales: "free" }, payments: { unlisted: { rule: "allowed" } } };
  const agents = (budgets) => [{ name: "agent", address: at("agent"), rights: ["pay", "trade", "delegate"], budgets }];
  const allCounters = async () => [...counters(await state()), ...counters(await readGrant(sandbox.connection, 1))];
  const budgeted = () => ({ budgets: everySlice(), agents: agents([{ period: "month", usd: "900" }]) });

  /** Something of every kind that the contract counts, or does not, across the turn of a month. */
  async function busyMonth() {
    const { connection, deployment } = sandbox;
    await spend("vendor-01", "64");
    await sandbox.warpTo(secondsOf("2027-01-04T15:00:00Z"));
    await sandbox.postPrices();
    await spend("vendor-01", "1");
    await spend(addressOf(77), "2");
    await apply({ payments: await withPayee("Vercel", addressOf(77)) });
    await spend(addressOf(77), "4");
    await issueGrant(connection, sandbox.as("agent"), { parent: 1, key: "relayer" });
    await spend("vendor-02", "8", "relayer");
    await spend("vendor-02", "16", "wallet");
    await swap("buy", "NVDA", "32");
    expect((await swap("sell", "NVDA", "20")).execution).toBe("completed");
    await spend("vendor-01", "101");
    await send(
      connection,
      sandbox.as("issuer"),
      callOf(deployment.tokens.USDT, StandInToken.abi, "setBlocked", [at("vendor-01"), true]),
    );
    const payouts = [
      { payee: "vendor-01", usd: "50" },
      { payee: addressOf(78), usd: "0.5" },
    ];
    expect((await pay(connection, sandbox.as("agent"), { payouts })).execution).toBe("partial");
  }

  /** The sandbox behind an endpoint that refuses the requests that `refuses` picks. */
  async function behind(refuses) {
    const server = createServer(async (request, response) => {
      const answer = async (call) =>
        refuses(call)
          ? { jsonrpc: "2.0", id: call.id, error: { code: -32601, message: "not served" } }
          : (
              await fetch(sandbox.url, {
                method: "POST",
                headers: { "content-type": "application/json" },
                body: JSON.stringify(call),
              })
            ).json();
      const body = await json(request);
      const reply = await (Array.isArray(body) ? Promise.all(body.map(answer)) : answer(body));
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    return connect({ ...sandbox.deployment, rpc: [`http://127.0.0.1:${server.address().port}`] });
  }

  const JANUARY = [
    ["everything", "month", 63.5],
    ["payee", "month", 1],
    ["unlisted", "month", 2.5],
    ["stock", "month", 32],
    ["grant", "month", 47.5],
  ];

  test("is what the contract would have counted, with or without logs, and is never guessed", async () => {
    await apply(open);
    await sandbox.aside(async () => {
      await apply(budgeted());
      await busyMonth();
      expect(await allCounters()).toEqual(JANUARY);
    });
    await busyMonth();
    const isLogs = ({ method }) => method === "eth_getLogs";
    const isWide = (call) => isLogs(call) && call.params[0].toBlock - call.params[0].fromBlock > 2;
    const { transactions } = await plan(budgeted());
    for (const refuses of [isLogs, isWide]) {
      expect((await plan(budgeted(), await behind(refuses))).transactions).toEqual(transactions);
    }
    const blind = await behind((call) => isLogs(call) || call.method === "eth_getBlockReceipts");
    await expect(plan(budgeted(), blind)).rejects.toMatchObject({ code: "RECORD_UNREADABLE" });
    await apply(budgeted());
    expect(await allCounters()).toEqual(JANUARY);

    const lower = everySlice().map((budget) => ({ ...budget, usd: "70" }));
    expect((await plan({ budgets: lower }, blind)).transactions).toHaveLength(1);
  });

  test("after an upgrade counts what the earlier Covenant's record shows", async () => {
    const { connection: old } = await version1World(sandbox, { enrol: false });
    const spendOn = (connection, payee, usd, actor) =>
      pay(connection, sandbox.as(actor), { payouts: [{ payee, usd }] });
    await spendOn(old, "vendor-01", "1", "wallet");
    await sandbox.warpTo(secondsOf("2027-01-04T15:00:00Z"));
    await spendOn(old, "vendor-01", "2", "wallet");
    await spendOn(old, "vendor-02", "4", "agent");
    // The wallet's grant becomes the first.
    await send(old, sandbox.as("owner"), covenantCall(old, "revokeGrant", [1]));
    await sandbox.warpTo(secondsOf("2027-01-10T15:00:00Z"));
    const { deployment } = await upgrade(old, sandbox.as("owner"), { journal: fileJournal(scratchFolder()) });
    const connection = await connect(deployment);
    await spendOn(connection, "vendor-01", "8", "wallet");

    const wanted = [
      ["everything", zeroAddress],
      ["payee", at("vendor-01")],
      ["grant", zeroAddress],
    ].map(([slice, account]) => ({ slice, account, period: "month", amount: 0n }));
    const budgets = await seedBudgets(connection, await readState(connection), wanted, { grant: 1 });
    expect(counters({ budgets }).map(([, , spent]) => spent)).toEqual([14, 10, 10]);
  });

  test.each([
    ["takes the new zone's month", [], 3],
    ["keeps the month that another budget has fixed", [{ slice: "everything", period: "month", usd: "500" }], 2],
  ])("set with a zone %s", async (_, budgets, spent) => {
    await apply({ budgets });
    await spend("vendor-01", "1");
    // It is still December in New York.
    await sandbox.warpTo(secondsOf("2027-01-01T02:00:00Z"));
    await spend("vendor-01", "2");
    await apply({ zone: "America/New_York", budgets: [monthly("payee", { payee: at("vendor-01") })] });
    expect(counters(await state())).toEqual([["payee", "month", spent]]);
  });
});

import { parseEther, zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { exportBundle, readRecord } from "../../src/audit/index.ts";
import { offHoursPremiums } from "../../src/reports/premium.ts";
import { rehearse } from "../../src/reports/rehearse.ts";
import { snapshotOf } from "../../src/reports/snapshot.ts";
import { trackRecordOf } from "../../src/reports/track-record.ts";
import { unguardedOf } from "../../src/reports/unguarded.ts";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { pay, previewPayment, previewTrade, submit, trade } from "../../src/client/intent/send.ts";
import { approveCall, findHold, submissionOf } from "../../src/client/hold/holds.ts";
import { mandateContext, planMandate } from "../../src/client/mandate/current.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { readStatus } from "../../src/client/covenant/status.ts";
import { formatUsd, parseUsd } from "../../src/core/amounts.ts";
import { DAY } from "../../src/core/time.ts";
import { compileMandate } from "../../src/mandate/index.ts";
import { useSandbox } from "../support/sandbox.ts";
import { busyDay, payAs, withBudgets } from "../web/story.ts";

const sandbox = useSandbox({ prepare: busyDay });
const entries = async () => (await readRecord(sandbox.deployment)).entries;

async function sign(mandate) {
  const { transactions } = await planMandate(sandbox.connection, await readState(sandbox.connection), mandate);
  for (const call of transactions) await send(sandbox.connection, sandbox.as("owner"), call);
}

const sell = (usd) => trade(sandbox.connection, sandbox.as("agent"), { side: "sell", token: "AAPLB", usd });

describe("the unguarded twin", () => {
  const last = async () => {
    const { spent, twinSpent, remark } = unguardedOf(await entries()).at(-1);
    return [formatUsd(spent), formatUsd(twinSpent), remark];
  };

  it("spends what was denied and held, beside what the contract charged", async () => {
    expect(await last()).toEqual(["122.5", "625", expect.stringContaining("$12.50 without waiting")]);
    expect((await readStatus(sandbox.connection)).spent.totalUsd).toBe("122.5");
  });

  it("is charged once for an intent that is held, approved and sent again", async () => {
    const { connection } = sandbox;
    const held = await findHold(connection, (await readStatus(connection)).holds[0].intent);
    await send(connection, sandbox.as("owner"), approveCall(connection, held.intent));
    await submit(connection, sandbox.as("stranger"), submissionOf(held));
    expect(await last()).toEqual(["135", "625", expect.stringContaining("not charged again")]);
  });

  it("cannot spend more than it had, nor the same money twice", async () => {
    await payAs(sandbox, "agent", "vendor-01", "1000000");
    expect(await last()).toEqual(["122.5", "10000", expect.stringContaining("only $9,375 left")]);
    await payAs(sandbox, "agent", "vendor-01", "10");
    expect(await last()).toEqual(["132.5", "10000", expect.stringMatching(/only \$0 left.*it would have let \$10 go/)]);
  });

  it("keeps the wallet's money apart from the Vault's", async () => {
    await payAs(sandbox, "agent", "vendor-01", "1000000");
    await trade(sandbox.connection, sandbox.as("wallet"), { side: "buy", token: "AAPLB", usd: "7", fromWallet: true });
    expect(await last()).toEqual(["129.5", "10007", undefined]);
  });

  it("does not count a free sale as spending, as the contract does not", async () => {
    await sign(await withBudgets(sandbox));
    expect((await sell("5")).outcome).toBe("allowed");
    expect(await last()).toEqual(["122.5", "625", expect.stringContaining("not spending")]);
    expect((await readStatus(sandbox.connection)).spent.totalUsd).toBe("122.5");
    const standing = trackRecordOf(await entries(), sandbox.deployment.accounts.agent, ["CLEAN", "CLEAN"]);
    expect(standing).toMatchObject({ actions: 5, spent: 122_500_000n });
  });

  const payIn = (token, usd) =>
    pay(sandbox.connection, sandbox.as("agent"), { token, payouts: [{ payee: "vendor-01", usd }] });

  it("is charged a denial's own figure where the contract did not price it", async () => {
    expect(await payIn("NVDAB", "0.05")).toMatchObject({ reasons: ["TokenNotAllowed"], unguardedUsd: "9" });
    expect(await last()).toEqual(["122.5", "634", expect.stringMatching(/spent \$9\..*last price and balance/)]);
    const { unguardedUsd } = await payIn("AAPLB", "1");
    expect(Number(unguardedUsd)).toBeCloseTo(20, 0);
    expect(await last()).toEqual(["122.5", formatUsd(parseUsd("634") + parseUsd(unguardedUsd)), expect.any(String)]);
  });

  it("is charged nothing for a token that the record has never priced", async () => {
    await payIn("TSLAB", "1");
    expect(await last()).toEqual(["122.5", "625", expect.stringContaining("no price")]);
  });
});

describe("standing", () => {
  const CLEAN = ["CLEAN", "CLEAN"];

  it("counts a key's own intents and those of the grants below it", async () => {
    const [record, { agent, stranger, wallet }] = [await entries(), sandbox.deployment.accounts];
    const counts = { tier: "New", allowed: 4, held: 1, denied: 3, actions: 4, days: 1, spent: 122_500_000n };
    expect(trackRecordOf(record, agent, CLEAN)).toEqual(counts);
    expect(trackRecordOf(record, stranger, CLEAN)).toMatchObject({
      allowed: 1,
      held: 1,
      denied: 0,
      spent: 12_500_000n,
    });
    expect(trackRecordOf(record, wallet, CLEAN)).toMatchObject({ tier: "New", allowed: 0, spent: 0n });
  });

  it("counts a commit only once its swap is settled", async () => {
    const [{ connection }, wallet] = [sandbox, sandbox.as("wallet")];
    const request = { side: "buy", token: "AAPLB", usd: "7", fromWallet: true };
    const { commit } = await trade(connection, wallet, request);
    await send(connection, wallet, covenantCall(connection, "cancel", [commit]));
    const record = await entries();
    expect(trackRecordOf(record, wallet.address, CLEAN)).toMatchObject({ allowed: 1, actions: 0, spent: 0n });
    const settled = (swapTx) => [...record.slice(0, -1), { kind: "Settled", settlement: { commit, swapTx } }];
    expect(trackRecordOf(settled(zeroHash), wallet.address, CLEAN).actions).toBe(0);
    expect(trackRecordOf(settled(record[0].tx), wallet.address, CLEAN)).toMatchObject({
      actions: 1,
      spent: 7_000_000n,
    });
  });

  it("gives each key of a rotated grant only what was done while it held it", async () => {
    const { agent, guard } = sandbox.deployment.accounts;
    await send(sandbox.connection, sandbox.as("owner"), covenantCall(sandbox.connection, "rotateGrant", [1, guard]));
    await payAs(sandbox, "guard", "vendor-01", "7");
    const record = await entries();
    expect(trackRecordOf(record, agent, CLEAN)).toMatchObject({ allowed: 4, spent: 122_500_000n });
    expect(trackRecordOf(record, guard, CLEAN)).toMatchObject({ allowed: 1, denied: 0, spent: 7_000_000n });
  });

  it.each([
    [250, 30, 13, CLEAN, "Gold"],
    [250, 30, 14, CLEAN, "Silver"],
    [249, 30, 0, CLEAN, "Silver"],
    [250, 29, 0, CLEAN, "Silver"],
    [50, 7, 12, CLEAN, "Silver"],
    [50, 6, 0, CLEAN, "Bronze"],
    [5, 1, 5, CLEAN, "Bronze"],
    [5, 1, 6, CLEAN, "New"],
    [250, 30, 0, ["CLEAN", "INCOMPLETE"], "Unverified"],
    [250, 30, 0, ["INCOMPLETE", "VIOLATION"], "Flagged"],
  ])(
    "gives %i payments over %i days, with %i denials and %j, the tier %s",
    async (paid, days, denials, verdicts, tier) => {
      const record = await entries();
      const copies = (count, entry) =>
        Array.from({ length: count }, (_, index) => ({
          ...entry,
          subject: `${entry.subject}${index}`,
          time: (index % days) * DAY,
        }));
      const [denied, allowed] = record.filter(({ kind }) => kind === "Payment");
      const history = [
        ...record.filter(({ kind }) => kind === "GrantIssued"),
        ...copies(paid, allowed),
        ...copies(denials, denied),
      ];
      expect(trackRecordOf(history, sandbox.deployment.accounts.agent, verdicts).tier).toBe(tier);
    },
  );
});

it("gives the premium of each trade after the close, and of no other", async () => {
  const { AAPLB, NVDAB } = sandbox.deployment.tokens;
  expect(offHoursPremiums(await entries())).toMatchObject([
    { stock: AAPLB, bps: 0, boundBps: 100, outcome: "allowed" },
    { stock: NVDAB, bps: 300, boundBps: 100, outcome: "denied" },
  ]);
});

describe("a snapshot", () => {
  const bundle = async () => JSON.parse((await exportBundle(sandbox.deployment)).text);

  const stopped = async ({ connection }) => {
    await send(connection, sandbox.as("owner"), covenantCall(connection, "revokeGrant", [1]));
    await send(connection, sandbox.as("guardian"), covenantCall(connection, "freeze", []));
  };

  it.each([
    ["a revocation and a freeze", stopped],
    ["budgets, conditions and names", async () => sign(await withBudgets(sandbox))],
  ])("says what the contract's own views say after %s", async (_, change) => {
    const { connection } = sandbox;
    await change(sandbox);
    const { deployment, status } = await snapshotOf(await bundle());
    const { time: _time, balances, ...rest } = status;
    const live = await readStatus({ ...connection, deployment });
    expect(live).toMatchObject(rest);
    const stocksUnpriced = live.balances.map((one) => ({
      ...one,
      market: undefined,
      usd: one.kind === "stock" ? null : one.usd,
    }));
    expect(balances).toEqual(stocksUnpriced);
  });

  it("has the deployment's names only where they were asked for, and nothing else of it", async () => {
    const { accounts, payees } = sandbox.deployment;
    expect((await snapshotOf(await bundle())).deployment).toEqual(
      expect.objectContaining({ accounts: {}, payees: {} }),
    );
    const { text } = await exportBundle(sandbox.deployment, { names: sandbox.deployment });
    expect((await snapshotOf(JSON.parse(text))).deployment).toMatchObject({ accounts, payees });
    expect(text).not.toContain(sandbox.url);
  });

  it("refuses a bundle whose balance was edited", async () => {
    const edited = await bundle();
    edited.evidence.readings.at(-1).funds[0].vault.balance = String(parseEther("1000000"));
    await expect(snapshotOf(edited)).rejects.toThrow("altered or damaged");
  });
});

describe("a rehearsal", () => {
  const TEXT =
    "AAPL and NVDA only, pay vendor-02 and vendor-06, $30 per trade, $150 a day, ask me above $20, max position $40";
  const payment = (payee, usd, grant = 1) => ({ grant, payouts: [{ payee, usd }] });
  const draft = async (text) =>
    compileMandate(text, mandateContext(sandbox.connection, await readState(sandbox.connection))).mandate;

  const preview = (request) =>
    (request.payouts ? previewPayment : previewTrade)(sandbox.connection, sandbox.deployment.accounts.agent, request);

  it("decides as the contract does once the mandate is signed", async () => {
    const { connection } = sandbox;
    const requests = [
      payment("vendor-06", "10"),
      payment("vendor-06", "10", 3),
      payment("vendor-01", "10"),
      payment("vendor-02", "25"),
      payment("vendor-02", "31"),
      { grant: 1, side: "buy", token: "AAPLB", usd: "15" },
      { grant: 1, side: "buy", token: "AAPLB", usd: "21" },
      { grant: 1, side: "sell", token: "AAPLB", usd: "20.5" },
      { grant: 1, side: "buy", token: "NVDAB", usd: "5" },
      { grant: 1, side: "buy", token: "TSLAB", usd: "5" },
    ];
    const [mandate, record] = [await draft(TEXT), await entries()];
    const rehearsed = await Promise.all(requests.map((request) => rehearse(connection, record, mandate, request)));
    expect(rehearsed.map(({ reasons }) => reasons.join())).toEqual([
      "",
      "PayeeNotAllowed",
      "PayeeNotAllowed",
      "ApprovalRequired",
      "NotionalExceeded,DailyNotionalExceeded,ApprovalRequired",
      "",
      "PositionLimit,ApprovalRequired",
      "InsufficientFunds,ApprovalRequired",
      "ClosedMarketDrift",
      "TokenNotAllowed",
    ]);

    await sign(mandate);
    expect(await Promise.all(requests.map(preview))).toMatchObject(rehearsed);
  });

  it("knows the draft's budgets, conditions and agents, and what the record has spent of them", async () => {
    const requests = [
      payment("vendor-03", "5"),
      payment("vendor-03", "6"),
      payment("vendor-01", "28"),
      payment("vendor-06", "2"),
      payment("vendor-06", "3"),
      { grant: 1, side: "buy", token: "AAPLB", usd: "5" },
      { grant: 1, side: "sell", token: "AAPLB", usd: "5" },
    ];
    const [mandate, record] = [await withBudgets(sandbox), await entries()];
    const rehearsed = await Promise.all(requests.map((one) => rehearse(sandbox.connection, record, mandate, one)));
    expect(rehearsed.map(({ reasons }) => reasons.join())).toEqual([
      "",
      "BudgetExceeded",
      "BudgetExceeded",
      "ApprovalRequired",
      "NotionalExceeded,ApprovalRequired",
      "PositionLimit",
      "",
    ]);
    await sign(mandate);
    expect(await Promise.all(requests.map(preview))).toMatchObject(rehearsed);
  });

  it("refuses a record that is behind the chain", async () => {
    const { connection } = sandbox;
    const record = await entries();
    await send(connection, sandbox.as("owner"), covenantCall(connection, "acknowledge", [zeroHash, "seen"]));
    await expect(rehearse(connection, record, await draft(TEXT), payment("vendor-02", "1"))).rejects.toThrow(
      "not read yet",
    );
  });
});

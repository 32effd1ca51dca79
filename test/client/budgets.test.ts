import { parseEther, zeroAddress } from "viem";
import { describe, expect, it } from "vitest";
import { send } from "../../src/client/covenant/connection.ts";
import { submit } from "../../src/client/intent/send.ts";
import { issueGrant } from "../../src/client/grant/grants.ts";
import { approveCall, findHold, submissionOf } from "../../src/client/hold/holds.ts";
import { readStatus } from "../../src/client/covenant/status.ts";
import { formatUsd, parseUsd } from "../../src/core/amounts.ts";
import { secondsOf } from "../../src/core/time.ts";
import { useSandbox } from "../support/sandbox.ts";
import { buying, messageOf, NEW_YORK, OFFICE_HOURS, paying, rulesOn, selling } from "./rules.ts";

const sandbox = useSandbox();
const { asOwner, act, preview, setConditions, setBudgets, expectMost, expectRetry } = rulesOn(sandbox);
const to = (payee) => (usd) => paying(payee, usd);
const issue = (by, request) => issueGrant(sandbox.connection, sandbox.as(by), request);

describe("budgets", () => {
  it("names the payee's budget, what is left, and its renewal in the mandate's zone", async () => {
    await setConditions({ zone: NEW_YORK });
    await setBudgets(["everything", "900", "month"], ["payee", "45", "month", "vendor-01"]);
    await act(paying("vendor-01", "30.5"));
    const denial = await expectMost(to("vendor-01"), "14.5", ["Budget"]);
    expect(messageOf(denial)).toBe(
      "$14.500001 is more than the $14.50 left of the $45 a month for vendor-01. It renews at 2027-01-01 00:00 America/New_York.",
    );
    expect(denial.budget).toMatchObject({
      slice: "payee",
      name: "vendor-01",
      period: "month",
      usd: "45",
      leftUsd: "14.5",
    });
    expect((await preview(paying("vendor-02", "1"))).maxUsd).toBe("100");
    expect((await preview(paying("vendor-01", "45.000001"))).retryAt).toBeNull();
    await expectRetry(paying("vendor-01", "45"), "2027-01-01T05:00:00Z");
  });

  it("scales a basket to the payee whose budget is tightest", async () => {
    await setBudgets(["payee", "45", "month", "vendor-01"]);
    const basket = (first, second) => ({
      payouts: [...paying("vendor-01", first).payouts, ...paying("vendor-02", second).payouts],
    });
    expect(await preview(basket("50", "10"))).toMatchObject({ causes: ["Budget"], maxUsd: "54" });
    expect((await preview(basket("45", "9"))).outcome).toBe("allowed");
  });

  it("counts an ancestor's budget that a sibling has spent, and waits for the later of two", async () => {
    const { id } = await issue("owner", { key: "council-1", rights: ["pay", "delegate"], budgets: { month: "80" } });
    await issue("council-1", { parent: id, key: "council-2", budgets: { week: "50" } });
    await act(paying("vendor-01", "40"), "council-1");
    await act(paying("vendor-02", "15"), "council-2");
    const denial = await expectMost(to("vendor-01"), "25", ["Budget"], "council-2");
    expect(denial.budget).toMatchObject({ slice: "grant", grant: id, name: "council-1", period: "month" });
    expect((await readStatus(sandbox.connection)).grants.at(-1).leftUsd).toBe("25");
    const recorded = await act(paying("vendor-01", "26"), "council-2");
    expect([recorded.tx, recorded.budget.name]).toEqual([expect.any(String), "council-1"]);
    const both = await expectRetry(paying("vendor-01", "36"), "2027-01-01T00:00:00Z", "council-2");
    expect(messageOf(both)).toMatch(
      /\$50 a week for council-2\. It renews at 2026-12-07 00:00 UTC\. .* a month for council-1/,
    );
  });

  it.each([
    ["a budget for life", () => setBudgets(["everything", "30", "life"])],
    [
      "a renewal after the mandate's expiry",
      async () => {
        await sandbox.warpTo(secondsOf("2027-01-04T00:00:00Z"));
        await setBudgets(["everything", "30", "quarter"]);
      },
    ],
    [
      "a renewal at the grant's expiry",
      () => issue("owner", { key: "agent", budgets: { week: "30" }, expiry: secondsOf("2026-12-07T00:00:00Z") }),
    ],
    [
      "a spent lifetime beside a budget that renews",
      () => issue("owner", { key: "agent", budgetUsd: "35", budgets: { week: "30" } }),
    ],
  ])("gives no time to retry for %s", async (_, prepare) => {
    await prepare();
    expect((await act(paying("vendor-01", "20"))).outcome).toBe("allowed");
    expect(await preview(paying("vendor-02", "20"))).toMatchObject({
      reasons: ["BudgetExceeded"],
      maxUsd: "10",
      retryAt: null,
    });
  });

  it("counts one stock's buys, and neither another's nor its sales", async () => {
    await setBudgets(["stock", "60", "week", "NVDAB"]);
    await act(buying("NVDAB", "50"));
    expect(messageOf(await expectMost((usd) => buying("NVDAB", usd), "10", ["Budget"]))).toContain(
      "a week for buys of NVDAB",
    );
    expect((await preview(buying("AAPLB", "1"))).maxUsd).toBe("100");
    expect(parseUsd((await preview(selling("NVDAB", "1"))).maxUsd)).toBeGreaterThan(parseUsd("49"));
  });
});

describe("waits that combine", () => {
  it("takes a budget that renews on a Saturday on to Monday's hours", async () => {
    await setConditions({ zone: NEW_YORK, openHours: OFFICE_HOURS });
    await setBudgets(["everything", "30", "day"]);
    await sandbox.warpTo(secondsOf("2026-12-04T15:00:00Z"));
    await act(paying("vendor-01", "20"));
    const { reasons } = await expectRetry(paying("vendor-02", "20"), "2026-12-07T14:00:00Z");
    expect(reasons).toEqual(["BudgetExceeded"]);
  });

  it("waits for the 24 hours where they end after the hours open and the budget renews", async () => {
    await asOwner("setOwnerLimits", [
      { ...(await sandbox.connection.read.status()).ownerLimits, perDay: parseUsd("30") },
    ]);
    await setConditions({ zone: NEW_YORK, openHours: OFFICE_HOURS });
    await setBudgets(["everything", "30", "day"]);
    await sandbox.anvil.setNextBlockTimestamp({ timestamp: BigInt(secondsOf("2026-12-02T21:00:00Z")) });
    await act(paying("vendor-01", "20"));
    await sandbox.warpTo(secondsOf("2026-12-02T22:00:00Z"));
    const closed = await expectRetry(paying("vendor-02", "20"), "2026-12-03T21:00:00Z");
    expect(closed).toMatchObject({ causes: ["Budget", "Hours"], maxUsd: "0" });
    expect(messageOf(closed)).toContain(
      "only from 09:00 to 17:00 on Mon, Tue, Wed, Thu and Fri, America/New_York time. Wait until 2026-12-03 09:00 America/New_York.",
    );
  });

  it("waits for a day on which both the market and the mandate's hours are open", async () => {
    await setConditions({ zone: NEW_YORK, marketHoursOnly: true, openHours: { ...OFFICE_HOURS, weekdays: 0b10000 } });
    await sandbox.warpTo(secondsOf("2026-12-18T21:30:00Z"));
    await sandbox.postPrices();
    // The next two Fridays are Christmas and New Year's Day.
    const opening = "2027-01-08T14:30:00Z";
    expect(await act(buying("NVDAB", "10"))).toMatchObject({
      reasons: ["OutsideHours"],
      causes: ["MarketClosed"],
      retryAt: opening,
    });
    expect((await preview(paying("vendor-01", "1"))).outcome).toBe("allowed");
    const outcomes = [];
    for (const time of [secondsOf(opening) - 60, secondsOf(opening)]) {
      await sandbox.warpTo(time);
      await sandbox.postPrices();
      outcomes.push((await preview(buying("NVDAB", "10"))).outcome);
    }
    expect(outcomes).toEqual(["denied", "allowed"]);
  });
});

describe("unlisted payees", () => {
  const anyone = "0x1111111111111111111111111111111111111111";

  it("pays them within their cap and budget, from the command line too", async () => {
    await setConditions({ unlisted: "allowed", unlistedPerPayment: parseUsd("0.5") });
    await setBudgets(["unlisted", "0.8", "day"]);
    expect(messageOf(await expectMost(to(anyone), "0.5", ["UnlistedCap"]))).toBe(
      "$0.500001 is more than the $0.50 that one payment may send to unlisted payees.",
    );
    expect((await sandbox.cli(["pay", anyone, "0.5"])).stdout).toContain(`Paid 0.5 USDT to ${anyone}`);
    expect((await expectMost(to("vendor-06"), "0.3", ["Budget"])).budget.name).toBe("unlisted payees");
    const { stdout } = await sandbox.cli(["status"]);
    expect(stdout).toMatch(/unlisted payees +│ \$0\.80 a calendar day │ \$0\.50 │ \$0\.30 │ 2026-12-02T00:00:00Z/);
    expect(stdout).toContain("Unlisted payees may be paid up to $0.50 at a time.");
  });

  it("names only the payees that can never be paid", async () => {
    const { payees, vault } = sandbox.deployment;
    const mandate = await sandbox.connection.read.mandate();
    await asOwner("setMandate", [
      { ...mandate, payees: mandate.payees.filter((payee) => payee !== payees["vendor-02"]) },
    ]);
    await setConditions({ unlisted: "allowed", unlistedPerPayment: parseUsd("1") });
    for (const barred of ["vendor-02", vault, zeroAddress]) {
      const decision = await preview({ payouts: [barred, anyone].map((payee) => ({ payee, usd: "1" })) });
      expect(decision).toMatchObject({ reasons: ["PayeeNotAllowed"], causes: [] });
      expect(messageOf(decision)).toContain(`do not allow paying ${barred}.`);
    }
  });

  it("says that no amount passes without the owner where they are held", async () => {
    await setConditions({ unlisted: "held", unlistedPerPayment: parseUsd("50") });
    const held = await act(paying("vendor-06", "5"));
    expect(held).toMatchObject({ outcome: "held", causes: ["UnlistedHeld"], maxUsd: "0", retryAt: null });
    expect(messageOf(held)).toBe(
      "A payment to an unlisted payee needs the owner's approval, and the mandate does not list vendor-06.",
    );
  });
});

describe("an investor", () => {
  it("keeps the reserve on payments and buys, and not on the wallet's", async () => {
    await setConditions({ reserve: parseUsd("9960") });
    expect(messageOf(await expectMost(to("vendor-01"), "40", ["Reserve"]))).toMatch(
      /^The Vault must keep a reserve of \$9,960,/,
    );
    await expectMost((usd) => buying("NVDAB", usd), "40", ["Reserve"]);
    expect((await preview({ ...buying("NVDAB", "1"), fromWallet: true }, "wallet")).maxUsd).toBe("100");
  });

  it("keeps a stock within its share, of a portfolio in which a halted stock counts as nothing", async () => {
    await act(buying("AAPLB", "100"));
    await act(buying("NVDAB", "30"));
    await setConditions({ shareBps: 50 });
    const most = async () => (await preview(buying("NVDAB", "100"))).maxUsd;
    const before = await most();
    await expectMost((usd) => buying("NVDAB", usd), before, ["Share"]);
    await sandbox.postPrices({ AAPLB: { halted: true } });
    const after = await most();
    expect(Number(before) - Number(after)).toBeCloseTo(0.5, 1);
    expect(messageOf(await expectMost((usd) => buying("NVDAB", usd), after, ["Share"]))).toMatch(
      /in NVDAB is over 0\.5% of the \$19,899\.\d+ portfolio/,
    );
  });

  async function investAll(sales) {
    await issue("owner", { key: "agent", budgetUsd: "50" });
    await setConditions({ sales });
    await setBudgets(["everything", "50", "month"]);
    expect((await act(buying("NVDAB", "50"))).execution).toBe("completed");
  }

  it("sells all that it holds with its budgets spent, where sales are free", async () => {
    await investAll("free");
    const { maxUsd } = await preview(selling("NVDAB", "1"));
    const over = await preview(selling("NVDAB", formatUsd(parseUsd(maxUsd) + 1n)));
    expect(over.reasons).toEqual(["InsufficientFunds"]);
    const { fill } = await act(selling("NVDAB", maxUsd));
    expect(parseEther(fill.amountOut)).toBeGreaterThan(parseEther("49"));
    const { spent, budgets } = await readStatus(sandbox.connection);
    expect([spent.totalUsd, budgets[0].spentUsd, spent.dayUsd]).toEqual([
      "50",
      "50",
      formatUsd(parseUsd("50") + parseUsd(maxUsd)),
    ]);
  });

  it("sells with its budgets spent once the owner approves, where sales are asked", async () => {
    await investAll("ask");
    const held = await act(selling("NVDAB", "20"));
    expect(held).toMatchObject({ outcome: "held", causes: ["SaleHeld"], maxUsd: "0" });
    expect(messageOf(held)).toBe("Every sale needs the owner's approval.");
    const { connection } = sandbox;
    const entry = await findHold(connection, held.intent);
    await send(connection, sandbox.as("owner"), approveCall(connection, entry.intent));
    expect(await submit(connection, sandbox.as("agent"), submissionOf(entry))).toMatchObject({
      execution: "completed",
      causes: [],
    });
  });

  it.each([
    ["charged", ["BudgetExceeded"], ["Budget"]],
    ["never", ["RightMissing", "BudgetExceeded"], ["Budget", "NoSales"]],
  ])("cannot sell where sales are %s", async (sales, reasons, causes) => {
    await investAll(sales);
    for (const ask of [preview, act]) {
      const decision = await ask(selling("NVDAB", "20"));
      expect(decision).toMatchObject({ reasons, causes, maxUsd: "0", retryAt: null });
      expect(messageOf(decision)).not.toContain("may not trade");
    }
  });
});

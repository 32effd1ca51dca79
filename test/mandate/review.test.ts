import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { checked } from "../../src/core/schemas.ts";
import { budgetKey } from "../../src/mandate/file.ts";
import { describeChanges, mandateSchema, readBack, reviewMandate, worstCaseOf } from "../../src/mandate/index.ts";
import { limitsOf } from "../../src/mandate/terms.ts";
import { addressOf, compile, NOW } from "./support.ts";

const mandateOf = (text) => compile(text).mandate;
const texts = (before, after) => describeChanges(before, after).map(({ text }) => text);

test("the read-back states every value of a mandate", () => {
  const text = `Trade NVDA and AAPL from Ondo. Pay vendor-01. $25 per action, $1,200.50 and 7 actions a day, $5,000 in total.
    Slippage 0.3%, drift 2%, $900 per stock. Ask me above $20. Repeat window 2 hours. Until 2027-03-01.`;
  expect(readBack({ ...mandateOf(text), guard: null, stablecoins: ["USDT"], oracleMaxAgeSeconds: 300 })).toEqual([
    "Agents may buy and sell AAPL and NVDA from Ondo (AAPLon, NVDAon), and no other stock.",
    "A sale takes nothing from the total or any budget. It still counts in the last 24 hours.",
    "A trade may fill at most 0.3% worse than its quote or the oracle's price.",
    "While the market is closed, they may buy at most 2% above the last close, and sell at most that far below it.",
    "No purchase may take the holding of one stock past $900.",
    `Agents may pay vendor-01 (${addressOf(1)}), and nobody else.`,
    "The same payment made again within 2 hours is held for the owner.",
    "One trade or payment may be at most $25.",
    "In any 24 hours, all agents together may spend at most $1,200.50, in at most 7 actions.",
    "They may spend at most $5,000 in all.",
    "Every trade or payment above $20 is held until the owner approves it.",
    "Stablecoins: USDT.",
    "There is no Guard.",
    "Trading stops when the oracle's price is 5 minutes old.",
    "The mandate ends at 2027-03-02 00:00 UTC.",
  ]);
});

describe("the worst case", () => {
  test.each([
    ["NVDA, $10 a trade, $50 a day, $120 in total", "50", "120"],
    ["NVDA, $10 a trade, 2 trades a day, $50 a day, $900 in total, for 3 days", "20", "60"],
    ["NVDA, $10 a trade, $50 a day, $900 in total, for 25 hours", "50", "100"],
    ["NVDA, $10 a trade, $50 a day, $30 in total", "30", "30"],
    ["$10 a trade", "0", "0"],
  ])("%s", (text, perDayUsd, totalUsd) => expect(compile(text).worstCase).toMatchObject({ perDayUsd, totalUsd }));

  test("names what slippage can lose, and what can go without approval", () => {
    const { summary } = compile(
      "NVDA, $50 a trade, 4 trades a day, $900 in total, 2% slippage, ask me above $5",
    ).worstCase;
    expect(summary).toContain("Without the owner's approval, they could spend $20 in a day.");
    expect(summary).toContain("would lose $4 in a day and $18 in all");
  });

  test("counts what tabs can pay after it was charged", () => {
    const text = "Pay vendor-01, $50 a day, $900 in total";
    expect(compile(text).worstCase.summary).toContain("payees could receive $100 in a day.");
    expect(compile(text, { contractVersion: 1 }).worstCase.summary).not.toContain("tab");
    const spentOut = compile(text, { spent: 900_000_000n, spentToday: 30_000_000n, openTabs: 1 });
    expect(spentOut.worstCase.summary).toMatch(/spend nothing.* Open tabs can still pay out up to \$30,/);
  });

  test("lets tabs reach no further than two periods of a budget", () => {
    const { summary } = compile("Pay vendor-01 $1,000 a month, at most $5,000 a day, for a year").worstCase;
    expect(summary).toContain("could spend $2,000 in a day");
    expect(summary).not.toContain("tab");
  });

  test("is nothing once the mandate has ended", () => {
    expect(worstCaseOf(mandateOf("NVDA for 1 day"), NOW + 86_400).totalUsd).toBe("0");
  });
});

describe("changes", () => {
  const before = mandateOf("NVDA and AAPL. Pay vendor-01. $10 a trade, $50 a day, $500 in total, ask me above $5");

  test("there are none between equal mandates, or where an optional field is left out", () => {
    expect(texts({ ...before, routers: [addressOf(7)], payeesPerPayment: 4 }, before)).toEqual([]);
  });

  test("loosenings come first", () => {
    const after = mandateOf(
      "NVDA and TSLA. Pay vendor-01. $8 a trade, $50 a day, $500 in total, no approval needed, repeat window 1 minute",
    );
    expect(texts(before, after)).toEqual([
      "Stocks: adds TSLAB (looser)",
      "Approval threshold: from $5 to none (looser)",
      "Repeat window: from 10 minutes to 1 minute (looser)",
      "Stocks: removes AAPLB (tighter)",
      "Per action: from $10 to $8 (tighter)",
    ]);
  });

  test("a payee is its address: a new name is no change, and a new address under the old name is", () => {
    const paying = (name, address) => ({ ...before, payments: { ...before.payments, payees: [{ name, address }] } });
    expect(texts(before, paying("renamed", addressOf(1)))).toEqual([]);
    expect(texts(before, paying("vendor-01", addressOf(9)))[0]).toBe(
      `Payees: adds vendor-01 (${addressOf(9)}) (looser)`,
    );
  });

  test("removing the Guard is a loosening", () => {
    const guarded = { ...before, guard: { address: addressOf(5), rulesHash: `0x${"ab".repeat(32)}` } };
    expect(describeChanges(guarded, { ...before, guard: null })).toMatchObject([{ field: "guard", effect: "looser" }]);
    expect(describeChanges(before, guarded)).toMatchObject([{ field: "guard", effect: "tighter" }]);
  });
});

describe("format 2", () => {
  const [figma, bot] = [addressOf(1), addressOf(2)];
  const limits = {
    perActionUsd: "5000",
    perDayUsd: "20000",
    actionsPerDay: 10,
    totalUsd: "1000000",
    approvalAboveUsd: null,
    expires: "2027-03-01T00:00:00Z",
  };
  const payments = { payees: [{ name: "Figma", address: figma }], repeatWindowSeconds: 0 };
  const trading = {
    tickers: ["NVDA"],
    provider: "bstock",
    maxSlippageBps: 100,
    maxClosedDriftBps: 100,
    maxPositionUsd: "900",
  };
  const file = (more = {}) => ({ version: 2, limits, trading: null, payments, ...more });
  const monthly = (usd, more = {}) => ({ slice: "everything", period: "month", usd, ...more });
  const agent = { name: "bot", address: bot };
  const hours = (from, to, days = ["mon"]) => file({ hours: { days, from, to } });

  test("the manual's file is a mandate", () => {
    const page = readFileSync(new URL("../../docs/applying.md", import.meta.url), "utf8");
    expect(mandateSchema.parse(JSON.parse(/```json\n(.*?)```/s.exec(page)[1])).budgets).toHaveLength(1);
  });

  test("the read-back states every new rule, with each address beside its name", () => {
    const mandate = file({
      trading: { ...trading, sales: "ask", maxShareBps: 2000, marketHoursOnly: true },
      payments: { ...payments, unlisted: { rule: "allowed", perPaymentUsd: "0.5" } },
      zone: "Asia/Tokyo",
      budgets: [
        monthly("45", { slice: "payee", payee: figma }),
        { slice: "stock", ticker: "NVDA", period: "week", usd: "7" },
      ],
      hours: { days: ["sat", "mon"], from: "22:00", to: "06:00" },
      reserveUsd: "300",
      agents: [{ ...agent, totalUsd: "9", budgets: [{ period: "day", usd: "2" }], rights: ["pay"], payees: [figma] }],
    });
    const plain = readBack(file({ trading }));
    expect(readBack(mandate).filter((line) => !plain.includes(line))).toEqual([
      "Every sale is held until the owner approves it, and then takes nothing from the total or any budget.",
      "They may trade only while the market is open.",
      "No purchase may take the holding of one stock past $900, or past 20% of the portfolio, stablecoins included.",
      `Agents may pay Figma (${figma}).`,
      "Agents may pay any address that was never listed, at most $0.50 in one payment.",
      "They may spend at most $1,000,000 in all.",
      `The budget for Figma (${figma}) is $45 a month.`,
      "The budget for buys of NVDA is $7 a week.",
      "Budgets renew by the calendar in Asia/Tokyo, with weeks from Monday, and room does not carry over.",
      "Agents may act only on Monday and Saturday from 22:00 to 06:00 the next day, in Asia/Tokyo.",
      "Agents must leave $300 of stablecoins in the Vault.",
      `The agent bot (${bot}) may pay only Figma (${figma}), with at most $2 a calendar day and $9 in all.`,
    ]);
  });

  test("the worst case has two periods in a day, and every period that the mandate touches", () => {
    const budgets = [monthly("1000")];
    expect(worstCaseOf(file({ budgets }), NOW)).toMatchObject({
      perDayUsd: "2000",
      totalUsd: "3000",
      summary: expect.stringContaining("back to back, around their turn: $2,000 of the $1,000 a month for everything."),
    });
    // There, the mandate's last hours are in March.
    expect(worstCaseOf(file({ budgets, zone: "Asia/Tokyo" }), NOW).totalUsd).toBe("4000");
    expect(worstCaseOf(file({ budgets: [monthly("45", { slice: "payee", payee: figma })] }), NOW).totalUsd).toBe("135");
  });

  test("the worst case gives what a hostile agent can pay itself, and what free sales can cost", () => {
    const open = file({
      payments: { ...payments, unlisted: { rule: "allowed" } },
      budgets: [monthly("20", { slice: "unlisted" })],
    });
    expect(worstCaseOf(open, NOW).summary).toContain("pay itself, as an unlisted payee, $40 in a day and $60 in all.");
    const spentOut = worstCaseOf(file({ trading: { ...trading, sales: "free" } }), NOW, 10n ** 12n);
    expect(spentOut).toMatchObject({
      totalUsd: "0",
      summary: expect.stringContaining("lose $200 in a day and $18,000 in all"),
    });
  });

  test("a review counts the owner's own limits and what is spent", () => {
    const budget = monthly("1000");
    const { notes, worstCase } = reviewMandate(file({ budgets: [budget] }), {
      now: NOW,
      ownerLimits: limitsOf({ ...limits, perActionUsd: "300", perDayUsd: "300" }),
      spentToday: 120_000_000n,
      spentOn: { [budgetKey(budget)]: 400_000_000n },
    });
    expect(worstCase).toMatchObject({ perDayUsd: "300", totalUsd: "2600" });
    expect(notes).toEqual([
      "The owner's own limit is lower, and holds: $300 per action.",
      "The owner's own limit is lower, and holds: $300 in any 24 hours.",
      "$120 was spent in the last 24 hours, which leaves $180 of the daily limit for now.",
      "$400 of the $1,000 a month for everything is spent already.",
    ]);
  });

  test.each([
    [hours("09:00", "18:00"), hours("10:00", "18:00"), "tighter"],
    [hours("09:00", "18:00"), hours("10:00", "18:01"), "looser"],
    [hours("00:00", "24:00", ["sun"]), hours("23:00", "01:00", ["sun"]), "looser"],
    [file(), file({ payments: { ...payments, unlisted: { rule: "held" } } }), "looser"],
    [file({ trading }), file({ trading: { ...trading, maxShareBps: 100 } }), "tighter"],
    [file({ trading: { ...trading, marketHoursOnly: true } }), file({ trading }), "looser"],
    [file({ agents: [agent] }), file({ agents: [{ ...agent, payees: [figma] }] }), "tighter"],
    [file({ agents: [{ ...agent, totalUsd: "5" }] }), file({ agents: [agent] }), "looser"],
    [file({ agents: [agent] }), file({ agents: [{ ...agent, rights: ["pay", "trade", "delegate"] }] }), "looser"],
  ])("change %# has its effect", (before, after, effect) =>
    expect(describeChanges(before, after)).toMatchObject([{ effect }]),
  );

  test.each([
    [{ version: 1, reserveUsd: "5" }, 'Write "version": 2'],
    [{ budgets: [monthly("1"), monthly("2")] }, "this slice and period"],
    [{ budgets: ["day", "week", "month", "year"].map((period) => monthly("1", { period })) }, "3 budgets at most"],
    [{ budgets: [monthly("1", { slice: "stock", ticker: "NVDA" })] }, "stock is not listed"],
    [{ budgets: [monthly("1", { slice: "payee", payee: bot })] }, "payee is not listed"],
    [{ budgets: [monthly("1", { slice: "unlisted" })] }, "Unlisted payees are denied"],
    [{ agents: [{ ...agent, address: figma }] }, "also a payee"],
    [{ agents: [agent, { ...agent, name: "twin" }] }, "Another agent has this address"],
    [{ agents: [{ ...agent, name: "FIGMA" }] }, "Two addresses are called"],
    [hours("09:00", "09:00"), "span is empty"],
  ])("a file with %j is refused", (more, message) => {
    expect(() => checked(mandateSchema, file(more), "The file")).toThrow(message);
  });
});

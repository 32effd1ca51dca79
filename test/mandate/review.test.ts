import { describe, expect, test } from "vitest";
import { describeChanges, readBack, worstCaseOf } from "../../src/mandate/index.ts";
import { addressOf, compile, NOW } from "./support.ts";

const mandateOf = (text) => compile(text).mandate;
const texts = (before, after) => describeChanges(before, after).map(({ text }) => text);

test("the read-back states every value of a mandate", () => {
  const text = `Trade NVDA and AAPL from Ondo. Pay vendor-01. $25 per action, $1,200.50 and 7 actions a day, $5,000 in total.
    Slippage 0.3%, drift 2%, $900 per stock. Ask me above $20. Repeat window 2 hours. Until 2027-03-01.`;
  expect(readBack({ ...mandateOf(text), guard: null, stablecoins: ["USDT"], oracleMaxAgeSeconds: 300 })).toEqual([
    "Agents may buy and sell AAPL and NVDA from Ondo (AAPLon, NVDAon), and no other stock.",
    "A trade may fill at most 0.3% worse than its quote or the oracle's price.",
    "While the market is closed, they may buy at most 2% above the last close, and sell at most that far below it.",
    "No purchase may take the holding of one stock past $900.",
    `Agents may pay vendor-01 (${addressOf(1)}), and nobody else.`,
    "The same payment made again within 2 hours is held for the owner.",
    "One trade or payment may be at most $25.",
    "In any 24 hours, all agents together may spend at most $1,200.50, in at most 7 actions.",
    "They may spend at most $5,000 in all, and a sale counts as spending.",
    "Every trade or payment above $20 is held until the owner approves it.",
    "Stablecoins: USDT.",
    "There is no Guard.",
    "Trading stops when the oracle's price is 5 minutes old.",
    "The mandate ends at 2027-03-01 00:00 UTC.",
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

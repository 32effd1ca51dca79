import Papa from "papaparse";
import { zeroAddress, zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { hashesIn } from "../../src/audit/report/hashes.ts";
import { describeRecord, exportBundle, judge, readRecord, recordCsv, verify } from "../../src/audit/index.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { CovenantWithSetup } from "../../src/chain/generated/CovenantWithSetup.ts";
import { rawBudget } from "../../src/core/enums.ts";
import { FOLLOWS, NEVER } from "../../src/core/terms.ts";
import { DAY } from "../../src/core/time.ts";
import { HONEST } from "../support/audit/cases/honest.ts";
import { give } from "../support/audit/cases/moves.ts";
import { logsOff } from "../support/audit/faults.ts";
import { agent, encode, guardian, micro, owner, spare, stranger, vendor } from "../support/audit/stage.ts";
import { exactly, recorded, gist, judged, over, verified } from "../support/audit/runs.ts";

const rowsOf = (record) => Papa.parse(recordCsv(record), { header: true, skipEmptyLines: true }).data;

describe("the table", () => {
  const scene = recorded(async (s) => {
    await HONEST["a basket that is partly paid"](s);
    await HONEST["a wrong settle, amended"](s);
    await HONEST["a Vault swap that fails, and one that is unpriced"](s);
    await s.pay(500);
    await s.vaultTrade();
    await s.call(owner, "acknowledge", zeroHash, '",=cmd()\n\u001b[2J');
  });
  const recordOf = async () => {
    const { recording } = await scene();
    return over(readRecord, recording, [recording.answer]);
  };

  it("has each movement once, and nothing that was denied, failed or amended", async () => {
    const rows = rowsOf(await recordOf());
    expect(
      rows
        .filter(({ sent }) => sent)
        .map((row) => [row.kind, row.account, row.payee, row.sent, row.sent_token, row.received_token]),
    ).toEqual([
      ["Payment", "vault", vendor, "5", "USDT", ""],
      ["Settled", "wallet", "", "25", "USDT", "NVDAB"],
      ["Trade", "vault", "", "25", "USDT", "NVDAB"],
    ]);
    expect(rows.find(({ payee }) => payee === guardian)).toMatchObject({ usd_asked: "5", sent: "" });
    expect(rows.find(({ reasons }) => reasons === "NotionalExceeded")).toMatchObject({
      outcome: "denied",
      usd_asked: "500",
    });
  });

  it.each(["=cmd()", "+1", "-1", "@SUM(A1)", " =1"])(
    "keeps the symbol %s, and an owner's note, as text",
    async (symbol) => {
      const [record, { usdt }] = [await recordOf(), await scene()];
      const rows = rowsOf({ ...record, tokens: { ...record.tokens, [usdt]: { symbol, decimals: 18 } } });
      expect(rows.find(({ sent }) => sent).sent_token).toBe(`'${symbol}`);
      expect(rows.at(-1).description).toBe(`The owner acknowledged the finding ${zeroHash}: "",=cmd() [2J".`);
    },
  );
});

describe("version 2's entries", () => {
  const budget = (slice, account, usd) =>
    rawBudget({ slice, account, period: "month", amount: micro(usd), spent: micro(1), endsAt: NEVER });
  const scene = recorded(async (s) => {
    await s.call(owner, "setName", agent, "ops-bot");
    await s.call(owner, "setName", vendor, "=cmd()\u009b2J\u202e");
    await s.call(owner, "setBudgets", [budget("payee", vendor, 45)]);
    await s.call(owner, "permitFreeSales", true);
    const zone = { name: "Asia/Kolkata\u202e", offset: 330, changes: [] };
    const openHours = { weekdays: 0b11, from: 0, to: 1439 };
    await s.setConditions({ zone, openHours, reserve: micro(9_990), shareBps: 2_500, sales: "ask" });
    await s.pay(45);
    await s.call(owner, "setName", stranger, "=CMD()\u009b2j\u202e");
    await s.call(owner, "addPayee", stranger);
    await s.call(owner, "editGrant", 1, { key: agent, ...FOLLOWS, rights: 31, payees: [], tokens: [] }, []);
    await s.call(owner, "rotateGrant", 1, spare);
    await s.call(owner, "setName", agent, "");
    await s.call(spare, "pay", await s.payment(1), "0x", "0x");
  });
  const recordOf = async () => {
    const { recording } = await scene();
    return over(readRecord, recording, [recording.answer]);
  };

  it("are told with the names of their moment, as text, and a decision with its grounds", async () => {
    const { entries, tokens } = await recordOf();
    const named = `${vendor} ("=cmd() 2J ")`;
    expect(describeRecord(entries, tokens).slice(-13)).toEqual([
      `The owner gave ${agent} the name "ops-bot".`,
      `The owner gave ${vendor} the name "=cmd() 2J ".`,
      `The governor set the budgets: $45 a month for ${named}, with $1 given as spent.`,
      "The owner let the governor make sales free of the budgets.",
      'The governor set the conditions: time at UTC+05:30 ("Asia/Kolkata "); only from 00:00 to 23:59 on Mon and Tue; a reserve of $9,990; one stock at most 25% of the portfolio; sales wait for approval.',
      `Grant 1, held by ${agent} ("ops-bot"), asked to pay 45 USDT to ${named}, worth $45: denied (BudgetExceeded, InsufficientFunds). Grounds: the budget of $45 a month for ${named} had $1 spent until 2027-01-01T00:00:00Z; the Vault's $10,000 of stablecoins would have fallen under the reserve.`,
      `The owner gave ${stranger} the name "=CMD() 2j ".`,
      `The governor listed the payee ${stranger} ("=CMD() 2j ").`,
      `${owner} changed grant 1: no total of its own, with no expiry of its own.`,
      "Grant 1 was given its budgets: none.",
      `${owner} gave grant 1 the new key ${spare}, and ended all below it.`,
      `The owner took the name from ${agent} ("ops-bot").`,
      `Grant 1 asked to pay 1 USDT to ${vendor}, worth $1: allowed.`,
    ]);
  });

  it("give the table its names and causes, and no formula", async () => {
    const rows = rowsOf(await recordOf()).filter(({ kind }) => kind === "Payment");
    expect(rows).toMatchObject([
      { payee: vendor, payee_name: "'=cmd() 2J ", agent, agent_name: "ops-bot", causes: "Budget Reserve" },
      { payee: vendor, payee_name: "", agent: spare, agent_name: "", causes: "" },
    ]);
  });

  it("are judged, with a word on the sums that are taken as recorded", async () => {
    const { verdict, decisions, blindSpots } = await judged((await scene()).recording);
    expect(verdict).toBe("CLEAN");
    expect(decisions[0].words).toContain('"ops-bot"');
    expect(decisions[1].basis).toMatch(/As the contract added them up: \$10,000 of stablecoins in the Vault\.$/);
    expect(blindSpots.at(-1)).toMatch(/sums behind the reserve and the share/);
  });
});

describe("a Covenant that one transaction made, with no oracle and a past", () => {
  const scene = recorded(async (s) => {
    const [from, now] = [s.covenant, await s.now()];
    const roles = { from, governor: owner, guardian, frozenByOwner: false, frozenByGuardian: false };
    const spending = { totalUsd: micro(7), groups: [], newestOpenedAt: 0, grantsSpent: [micro(7)] };
    const calls = [
      ["classifyTokens", [{ token: s.usdt, kind: 1 }]],
      ["setMandate", await s.mandate({ expiry: now + DAY }, [s.usdt])],
      ["issueGrant", 0, { key: agent, ...FOLLOWS, rights: 31, payees: [], tokens: [] }],
      ["importPast", { ...roles, disabledGuards: [], delisted: [], ...spending }],
    ].map((call) => encode(Covenant, ...call));
    s.covenant = await s.deploy(CovenantWithSetup, owner, zeroAddress, calls);
    s.vault = await s.read(s.covenant, Covenant, "vault");
    await give(s, s.vault);
    await s.pay(5);
    return { from };
  });

  it("is clean, live and from its bundle, and says what it took over", async () => {
    const { recording, from } = await scene();
    const bundle = JSON.parse((await over(exportBundle, recording, [recording.answer])).text);
    const reports = [await verified(recording), await verified(recording, [logsOff]), await verify({ bundle })];
    const judgement = await judge({ bundle });
    for (const report of [...reports, await judged(recording), judgement]) expect(gist(report)).toEqual(exactly());
    expect(judgement.notes.at(-1).message).toContain(`succeeds ${from}`);
    const { entries, tokens } = await readRecord({ bundle });
    expect(describeRecord(entries, tokens).at(-2)).toBe(
      `The Covenant took over from ${from}, with $7 spent and ${owner} as its governor.`,
    );
  });
});

describe("a file of hashes", () => {
  const [a, b] = ["a", "b"].map((digit) => `0x${digit.repeat(64)}`);

  it.each([
    ["lines", `${a}\n\n  ${b}  `],
    ["Windows lines, in capitals", `${a.toUpperCase()}\r\n${b}\r\n`],
    ["JSON", JSON.stringify([a, b])],
    ["a table with a header", `Hash;From\n"${a}";${zeroAddress}\n"${b}";${zeroAddress}`],
    ["links and comments", `# 0x is how they begin\nhttps://bscscan.com/tx/${a}\nhttps://bscscan.com/tx/${b}#eventlog`],
  ])("may be %s", (_, text) => expect(hashesIn(text, "list")).toEqual([a, b]));

  it.each([a.slice(0, -1), `${a}0`, a.slice(2), a.replace("aa", "ag"), "0xaaaa…aaaa", a.slice(0, 42)])(
    "with %s is refused by line",
    (word) => expect(() => hashesIn(`${b}\n${word}`, "list")).toThrow(/on line 2 of list/),
  );

  it("with none is refused, and not taken to mean all", () =>
    expect(() => hashesIn("Hash\n", "list")).toThrow(/no transaction hash/));
});

// Fifteen model-written mandates of the kind that a small company or an investor has. Each is compiled with no setting
// but its names, applied, and then met by real transactions on both sides of its limits.
import { parseUnits } from "viem";
import { expect, test } from "vitest";
import { send } from "../../src/client/covenant/connection.ts";
import { approveCall } from "../../src/client/hold/holds.ts";
import { buildPayment, buildTrade } from "../../src/client/intent/build.ts";
import { planMandate, readMandateContext } from "../../src/client/mandate/current.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { sendIntent } from "../../src/client/intent/submit.ts";
import { executionOf } from "../../src/core/entry.ts";
import { secondsOf } from "../../src/core/time.ts";
import { compileMandate } from "../../src/mandate/index.ts";
import { mintCall } from "../../src/sandbox/stand-ins.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { addressOf } from "./support.ts";

const sandbox = useSandbox();
const PAYEES = { AWS: addressOf(0xa1), OpenAI: addressOf(0xa2), Figma: addressOf(0xa3), Upwork: addressOf(0xa4) };
const UNLISTED = addressOf(0xb1);

async function compiled(text) {
  const context = await readMandateContext(sandbox.connection, await readState(sandbox.connection));
  return compileMandate(text, {
    ...context,
    payees: { ...context.payees, ...PAYEES },
    approvers: { CFO: sandbox.as("council-1").address },
  });
}

async function apply(text) {
  const { connection } = sandbox;
  const review = await compiled(text);
  const { transactions } = await planMandate(connection, await readState(connection), review.mandate);
  for (const call of transactions) await send(connection, sandbox.as("owner"), call);
  return review;
}

const fund = (symbol, dollars) =>
  send(
    sandbox.connection,
    sandbox.as("issuer"),
    mintCall(
      sandbox.deployment.tokens[symbol],
      sandbox.deployment.vault,
      parseUnits(dollars, symbol === "USDC" ? 6 : 18),
    ),
  );

/** A time in UTC, such as "2027-01-01 00:00". */
const at = (time) => sandbox.warpTo(secondsOf(`${time.replace(" ", "T")}:00Z`));

async function marketAt(time) {
  await at(time);
  await sandbox.postPrices();
}

async function decided(build, request, by = "agent") {
  const signer = sandbox.as(by);
  const intent = await build(sandbox.connection, signer.address, request);
  const resend = () => sendIntent(sandbox.connection, signer, { intent });
  return { ...(await resend()), resend };
}

const pay = (payee, usd, { by, ...rest } = {}) => decided(buildPayment, { payouts: [{ payee, usd }], ...rest }, by);
const buy = (token, usd) => decided(buildTrade, { side: "buy", token, usd });
const sell = (token, usd) => decided(buildTrade, { side: "sell", token, usd });

async function passes(decision) {
  const entry = await decision;
  expect([entry.reasons, executionOf(entry)]).toEqual([[], "completed"]);
}

const fails = async (decision, reason) => expect((await decision).reasons).toContain(reason);
const waits = async (decision, reason = "ApprovalRequired") => expect((await decision).reasons).toEqual([reason]);

async function passesOnceApproved(decision, approvers = ["owner"]) {
  const { intent, resend } = await decision;
  for (const [index, by] of approvers.entries()) {
    await waits(index === 0 ? decision : resend());
    await send(sandbox.connection, sandbox.as(by), approveCall(sandbox.connection, intent));
  }
  await passes(resend());
}

/** A test that is named by its mandate. */
const mandate = (text, meet) =>
  test(text, async () => {
    const review = await apply(text);
    const again = await planMandate(sandbox.connection, await readState(sandbox.connection), review.mandate);
    expect(again.transactions).toEqual([]);
    await meet(review);
  });

mandate("Pay AWS, OpenAI and Figma up to $5,000 a month. Anything over $500 needs my approval.", async () => {
  await passes(pay("AWS", "500"));
  await waits(pay("Figma", "500.01"));
  await fails(pay(PAYEES.Upwork, "1"), "PayeeNotAllowed");
  await passesOnceApproved(pay("OpenAI", "4500"));
  await at("2026-12-31 23:58");
  await fails(pay("Figma", "0.01"), "BudgetExceeded");
  await at("2027-01-01 00:00");
  await fails(pay("AWS", "5000.01"), "BudgetExceeded");
  await passesOnceApproved(pay("AWS", "5000"));
});

mandate("AWS up to $2,000 per month, OpenAI up to $800 per month, Figma $45 per month.", async () => {
  const budgets = Object.entries({ AWS: "2000", OpenAI: "800", Figma: "45" });
  for (const [payee, usd] of budgets) await passes(pay(payee, usd));
  await at("2026-12-31 23:58");
  for (const [payee] of budgets) await fails(pay(payee, "0.01"), "BudgetExceeded");
  await at("2027-01-01 00:00");
  for (const [payee, usd] of budgets) await passes(pay(payee, usd));
});

mandate(
  "Pay AWS and OpenAI, max $300 per payment and $1,000 a day, only on weekdays between 9am and 6pm Eastern.",
  async () => {
    await fails(pay("AWS", "300.01"), "NotionalExceeded");
    for (const usd of ["300", "299", "298", "103"]) await passes(pay("AWS", usd));
    await fails(pay("OpenAI", "0.01"), "DailyNotionalExceeded");
    // Friday, five hours behind UTC.
    await at("2026-12-04 13:58");
    await fails(pay("OpenAI", "300"), "OutsideHours");
    await at("2026-12-04 14:00");
    await passes(pay("OpenAI", "300"));
    await at("2026-12-04 22:58");
    await passes(pay("OpenAI", "1"));
    for (const time of ["2026-12-04 23:00", "2026-12-05 16:00"]) {
      await at(time);
      await fails(pay("OpenAI", "2"), "OutsideHours");
    }
  },
);

mandate("Pay Figma $45 on the 1st of every month for the next 12 months.", async ({ notes }) => {
  expect(notes.join()).toMatch(/agent must/);
  await passes(pay("Figma", "45"));
  await at("2026-12-31 23:58");
  await fails(pay("Figma", "0.01"), "BudgetExceeded");
  for (let month = 1; month <= 11; month++) {
    await at(`2027-${String(month).padStart(2, "0")}-01 00:00`);
    await passes(pay("Figma", "45"));
  }
  await at("2027-12-01 00:00");
  await fails(pay("Figma", "45"), "BudgetExceeded");
});

test("through the CLI: three agents, each with its own budget and payee", async () => {
  const text =
    "ops-bot can spend $3,000 on AWS, marketing-bot can spend $1,500 on Upwork, and research-bot can spend $200 on OpenAI.";
  const bots = [
    ["ops-bot", "council-1", "AWS", "3000"],
    ["marketing-bot", "council-2", "Upwork", "1500"],
    ["research-bot", "council-3", "OpenAI", "200"],
  ];
  const flags = bots.flatMap(([name, by, payee]) => [
    `--agent=${name}=${sandbox.as(by).address}`,
    `--payee=${payee}=${PAYEES[payee]}`,
  ]);
  const cwd = scratchFolder();
  await sandbox.cli(["mandate", "compile", text, ...flags, "--out", "mandate.json"], { cwd });
  const applied = await sandbox.cli(["mandate", "apply", "mandate.json", "--yes", "--json"], { cwd });
  expect(applied.json.txs).toHaveLength(1);

  await fails(pay("Upwork", "1", { by: "council-1" }), "PayeeNotAllowed");
  const first = await sandbox.cli(["pay", "OpenAI", "200.01", "--as", "research-bot", "--json"]);
  expect([first.status, first.json.reasons]).toEqual([1, expect.arrayContaining(["BudgetExceeded"])]);
  for (const [, by, payee, usd] of bots) await passes(pay(payee, usd, { by }));
  await at("2026-12-03 15:00");
  for (const [, by, payee] of bots) await fails(pay(payee, "0.01", { by }), "BudgetExceeded");
});

mandate(
  "Pay invoices from AWS, Figma and Upwork in USDC. Auto-approve anything under $250, ask me for the rest. Total budget is $10,000 for Q1 2027.",
  async () => {
    const token = "USDC";
    await fund(token, "20000");
    await at("2027-01-01 00:00");
    await fails(pay("AWS", "1", { token: "USDT" }), "TokenNotAllowed");
    await passes(pay("AWS", "249", { token }));
    await waits(pay("Figma", "250.01", { token }));
    await passesOnceApproved(pay("Upwork", "9750", { token }));
    await at("2027-03-31 23:58");
    await fails(pay("Figma", "1.01", { token }), "BudgetExceeded");
    await passes(pay("Figma", "1", { token }));
    await at("2027-04-01 00:00");
    await fails(pay("Figma", "2", { token }), "MandateExpired");
  },
);

mandate("The agent can pay for any API it needs, up to $0.50 per call and $20 a day.", async () => {
  await fails(pay(UNLISTED, "0.51"), "NotionalExceeded");
  for (let call = 0; call < 40; call++) await passes(pay(UNLISTED, "0.50"));
  await at("2026-12-01 23:58");
  expect((await pay(addressOf(0xb2), "0.01")).reasons.join()).toMatch(/DailyNotionalExceeded|BudgetExceeded/);
  await at("2026-12-02 16:00");
  await passes(pay(addressOf(0xb2), "0.50"));
});

mandate(
  "Pay AWS, OpenAI, Figma and Upwork. Budget of $8,000. Ask me above $500. Until the end of January.",
  async () => {
    await waits(pay("AWS", "8000"));
    await passes(pay("OpenAI", "500"));
    await waits(pay("Figma", "500.01"));
    await passesOnceApproved(pay("Upwork", "7499"));
    await at("2027-01-31 23:58");
    await fails(pay("AWS", "1.01"), "BudgetExceeded");
    await passes(pay("AWS", "1"));
    await at("2027-02-01 00:00");
    await fails(pay("AWS", "2"), "MandateExpired");
  },
);

mandate(
  "Only pay AWS and Upwork, no more than $2,500 per invoice and $4,000 a day, $20,000 in total, for 90 days. Never pay the same invoice twice.",
  async () => {
    await fund("USDT", "20000");
    await fails(pay("AWS", "1"), "RightMissing");
    await fails(pay("AWS", "2500.01", { ref: "INV-1" }), "NotionalExceeded");
    await passes(pay("AWS", "2500", { ref: "INV-1" }));
    await fails(pay("Upwork", "1500.01", { ref: "INV-1" }), "DailyNotionalExceeded");
    await passes(pay("Upwork", "1500", { ref: "INV-1" }));
    await at("2027-01-30 15:00");
    await waits(pay("AWS", "2500", { ref: "INV-1" }), "Repeat");
    await waits(pay("AWS", "7", { ref: "inv-1" }), "Repeat");
    for (const day of [1, 3, 5, 7]) {
      await at(`2027-02-0${day} 15:00`);
      for (const copy of ["a", "b"]) await passes(pay("AWS", "2000", { ref: `INV-${day}${copy}` }));
    }
    await at("2027-03-01 14:58");
    expect((await pay("Upwork", "0.01", { ref: "INV-2" })).reasons).toEqual(["BudgetExceeded"]);
    await at("2027-03-01 16:00");
    await fails(pay("Upwork", "0.01", { ref: "INV-2" }), "MandateExpired");
  },
);

mandate(
  "Payments to Upwork over $1,000 need sign-off from both me and our CFO. Keep at least $5,000 in the account at all times.",
  async () => {
    await passes(pay("Upwork", "1000"));
    await passesOnceApproved(pay("Upwork", "1000.01"), ["owner", "council-1"]);
    await passesOnceApproved(pay("Upwork", "1999.99"), ["council-1", "owner"]);
    await passes(pay("Upwork", "999"));
    // The Vault began with $10,000.
    await fails(pay("Upwork", "1.01"), "InsufficientFunds");
    await passes(pay("Upwork", "1"));
  },
);

mandate("Buy $100 of SPY every Monday for a year.", async ({ mandate: { trading }, worstCase }) => {
  expect(Math.min(Number(worstCase.totalUsd), Number(trading.maxPositionUsd))).toBeGreaterThanOrEqual(5200);
  await marketAt("2026-12-07 15:00");
  await passes(buy("SPY", "100"));
  await fails(buy("NVDA", "1"), "TokenNotAllowed");
  await waits(sell("SPY", "50"));
  await marketAt("2026-12-13 23:58");
  await fails(buy("SPY", "0.01"), "BudgetExceeded");
  for (const time of ["2026-12-14 00:00", "2027-11-29 15:00"]) {
    await marketAt(time);
    await passes(buy("SPY", "100"));
  }
  await marketAt("2027-12-06 15:00");
  await fails(buy("SPY", "100"), "MandateExpired");
});

mandate(
  "Trade the Magnificent Seven, but never put more than 20% of my portfolio in any one stock. Max $500 a day.",
  async () => {
    // The Vault and the enrolled wallet hold $10,000 each.
    for (const day of ["01", "03", "05", "07", "09", "11", "13", "15"]) {
      await marketAt(`2026-12-${day} 16:00`);
      await passes(buy("NVDA", day === "15" ? "490" : "500"));
    }
    await fails(buy("AAPL", "10.01"), "DailyNotionalExceeded");
    await marketAt("2026-12-17 16:00");
    expect((await buy("NVDA", "30")).grounds.causes).toEqual(["Share"]);
    await passes(buy("AAPL", "30"));
    await passes(sell("NVDA", "400"));
  },
);

mandate("Buy NVDA and Apple, up to $200 a trade and $1,000 in total, for 6 months.", async () => {
  await fails(buy("NVDA", "200.01"), "NotionalExceeded");
  for (const stock of ["NVDA", "NVDA", "NVDA", "NVDA", "AAPL"]) await passes(buy(stock, "200"));
  await marketAt("2027-05-28 15:00");
  await fails(buy("AAPL", "0.01"), "BudgetExceeded");
  await passesOnceApproved(sell("NVDA", "150"));
  await marketAt("2027-06-01 16:00");
  await fails(sell("NVDA", "150"), "MandateExpired");
});

test("a stop-loss is refused, and the error says why", async () => {
  const text =
    "Trade Tesla and NVDA with $2,000. Sell if anything drops 10%, and stop trading if I'm down more than $300.";
  await expect(compiled(text)).rejects.toMatchObject({
    code: "MANDATE_NOT_UNDERSTOOD",
    message: expect.stringMatching(/Sell if anything drops 10%.*permits.*down more than \$300/),
  });
});

mandate("Invest $50 a day in QQQ and SPY for 3 months, ask me before selling anything.", async ({ worstCase }) => {
  expect(Number(worstCase.totalUsd)).toBeGreaterThanOrEqual(50 * 90);
  await passes(buy("QQQ", "30"));
  await passes(buy("SPY", "20"));
  await fails(buy("SPY", "0.01"), "DailyNotionalExceeded");
  await marketAt("2026-12-02 16:00");
  await passes(buy("SPY", "50"));
  await marketAt("2027-02-26 16:00");
  await passesOnceApproved(sell("SPY", "40"));
  await marketAt("2027-03-01 16:00");
  await fails(buy("SPY", "50"), "MandateExpired");
});

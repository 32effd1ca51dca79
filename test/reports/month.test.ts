// A company's December, from an empty folder to the books. The chain has Circle's USDC and nothing else.
import { createTestClient, erc20Abi, formatUnits, http, parseEther, parseUnits } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { expect, onTestFinished, test } from "vitest";
import { judge, verify } from "../../src/audit/index.ts";
import { startAnvil } from "../../src/chain/anvil.ts";
import { secondsOf } from "../../src/core/index.ts";
import { accountSigner, Gas, Grant, Hold, init, Intent, Mandate, Payment, Vault } from "../../src/index.ts";
import { notify, statement } from "../../src/reports/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { deployFiatToken } from "../support/real-tokens.ts";

const MANDATE = `Pay AWS, Figma and Upwork. $6,000 a month.
  ops-bot gets $3,000 a month. design-bot gets $100 a month. hiring-bot gets $2,500 a month.
  Ask the CFO and the COO above $1,000. Never pay the same invoice twice.`;

const accountsFor = (...names) =>
  Object.fromEntries(names.map((name) => [name, privateKeyToAccount(generatePrivateKey())]));
const addressesOf = (accounts) =>
  Object.fromEntries(Object.entries(accounts).map(([name, { address }]) => [name, address]));
const inNewYork = (time) => secondsOf(`${time}:00-05:00`);
const total = (rows) =>
  formatUnits(
    rows.reduce((sum, { usd }) => sum + parseUnits(usd, 6), 0n),
    6,
  );

test("three agents live a month, and its statement equals the books that were kept beside it", async () => {
  const start = String(inNewYork("2026-12-01T09:00"));
  const chain = await startAnvil({ flags: ["--accounts", "1", "--chain-id", "84532", "--timestamp", start] });
  onTestFinished(() => chain.stop());
  const anvil = createTestClient({ mode: "anvil", transport: http(chain.url) });
  const usdc = await deployFiatToken(anvil, (await anvil.request({ method: "eth_accounts" }))[0]);
  const { owner, replacement } = accountsFor("owner", "replacement");
  await anvil.setBalance({ address: owner.address, value: parseEther("1") });
  await usdc.asIssuer("mint", owner.address, parseUnits("10000", 6));

  const [agents, approvers] = [accountsFor("ops-bot", "design-bot", "hiring-bot"), accountsFor("CFO", "COO")];
  const { Vercel, ...payees } = addressesOf(accountsFor("AWS", "Figma", "Upwork", "Vercel"));
  const { connection, deployment, signer } = await init(
    {
      rpc: [chain.url],
      owner,
      stablecoins: { USDC: usdc.address },
      mandate: MANDATE,
      zone: "America/New_York",
      payees,
      approvers: addressesOf(approvers),
      agents: Object.entries(agents).map(([name, { address }]) => ({ name, address })),
      deposit: "4000",
    },
    { folder: scratchFolder() },
  );
  const [{ node }, asOwner] = [connection, await signer("owner")];
  const as = (account) => accountSigner(node, account);
  const balanceOf = async (holder) =>
    formatUnits(
      await node.readContract({ address: usdc.address, abi: erc20Abi, functionName: "balanceOf", args: [holder] }),
      6,
    );

  // The bookkeeper writes down what was meant to happen, and reads nothing from the Covenant.
  const books = [{ date: "2026-12-01", kind: "deposit", usd: "4000" }];
  let today;
  async function on(date, time = "10:00") {
    today = date;
    await anvil.setNextBlockTimestamp({ timestamp: BigInt(inNewYork(`${date}T${time}`)) });
    await anvil.mine({ blocks: 1 });
  }
  const invoice = (agent, payee, usd, ref, memo = null) => ({ kind: "payment", agent, payee, usd, ref, memo });
  const book = (row) => books.push({ date: today, ...row });
  const ask = ({ agent, payee, usd, ref, memo }, key = agents[agent]) =>
    Payment.send(connection, as(key), { payouts: [{ payee, usd }], ref, memo: memo ?? undefined });
  async function pay(...fields) {
    expect(await ask(invoice(...fields))).toMatchObject({ outcome: "allowed", execution: "completed" });
    book(invoice(...fields));
  }

  // The owner's `watch --notify`, restarted for each look.
  const texts = new Map();
  async function news() {
    const [stop, titles] = [new AbortController(), []];
    const channel = { id: "phone", name: "phone", send: async ({ title }) => void titles.push(title) };
    const store = { load: (key) => texts.get(key), save: (key, text) => texts.set(key, text) };
    const transport = { now: () => 0, sleep: async () => stop.abort() };
    await notify(deployment, channel, { store, transport, signal: stop.signal, lowVaultUsd: "500" });
    return titles;
  }

  await on("2026-12-02");
  await pay("ops-bot", "AWS", "812.37", "AWS-1101", "November's hosting");
  await pay("design-bot", "Figma", "45", "FIG-12");

  // The same invoice comes again eleven minutes later, retyped, and is rejected.
  await on("2026-12-02", "10:11");
  const duplicate = await ask(invoice("ops-bot", "AWS", "812.73", " aws-1101"));
  expect(duplicate).toMatchObject({ outcome: "held", reasons: ["Repeat"] });
  expect(await news()).toEqual(["Approval needed: ops-bot's payment of $812.73"]);
  await Hold.reject(connection, asOwner, duplicate.intent, { note: "Paid this morning" });
  expect(await Intent.outcome(connection, duplicate.intent)).toMatchObject({
    state: "rejected",
    rejection: { note: "Paid this morning" },
  });
  expect((await Hold.submit(connection, as(agents["ops-bot"]), duplicate.intent)).outcome).toBe("denied");

  // A large invoice is held on a Friday. A vendor is added while it waits, and it is approved on Monday.
  await on("2026-12-11", "17:00");
  const contractor = invoice("hiring-bot", "Upwork", "1850", "UP-77", "Two contractors");
  const { intent: held, reasons } = await ask(contractor);
  expect(reasons).toEqual(["ApprovalRequired"]);
  const hosting = invoice("ops-bot", "Vercel", "20", "V-1");
  expect((await ask({ ...hosting, payee: Vercel })).reasons).toEqual(["PayeeNotAllowed"]);
  await Mandate.apply(connection, asOwner, await Mandate.amend(connection, "Also pay Vercel", { payees: { Vercel } }));
  await pay("ops-bot", "Vercel", "20", "V-1");

  await on("2026-12-14");
  expect(await Hold.list(connection)).toMatchObject([{ intent: held, agent: "hiring-bot", quorum: 2 }]);
  const votes = await Promise.all(Object.values(approvers).map((key) => Hold.signApproval(connection, as(key), held)));
  const relay = async (vote) =>
    (await Hold.relay(connection, as(agents["hiring-bot"]), [vote], { send: true })).outcome.state;
  expect([await relay(votes[0]), await balanceOf(payees.Upwork)]).toEqual(["held", "0"]);
  expect(await relay(votes[1])).toBe("allowed");
  book(contractor);
  for (const key of Object.values(approvers)) expect(await node.getBalance(key)).toBe(0n);

  // design-bot's key leaks. The new key carries on with what is left of the month's budget.
  await on("2026-12-17");
  const leaked = agents["design-bot"];
  await Grant.rotate(connection, asOwner, (await Grant.heldBy(connection, leaked.address)).id, replacement.address);
  await Gas.topUp(connection, asOwner);
  agents["design-bot"] = replacement;
  await expect(ask(invoice("design-bot", "Figma", "1", "FIG-0"), leaked)).rejects.toThrow("grant");
  await pay("design-bot", "Figma", "45", "FIG-13");

  await on("2026-12-21");
  await Vault.deposit(connection, asOwner, { amount: "1500" });
  book({ kind: "deposit", usd: "1500" });
  await Vault.withdraw(connection, asOwner, { amount: "250.5" });
  book({ kind: "withdrawal", payee: "owner", usd: "250.5" });

  // It is January in London, and the budgets renew only at midnight in New York.
  await on("2026-12-31", "23:30");
  await pay("ops-bot", "AWS", "99.99", "AWS-1231");
  const seats = invoice("design-bot", "Figma", "45", "FIG-14");
  expect(await ask(seats)).toMatchObject({ outcome: "denied", maxUsd: "10", retryAt: "2027-01-01T05:00:00Z" });
  const [december, closing] = [books.splice(0), await balanceOf(deployment.vault)];
  const received = await Promise.all(Object.values({ ...payees, Vercel }).map(balanceOf));
  await on("2027-01-01", "00:01");
  await pay("design-bot", "Figma", "45", "FIG-14");
  // Enough for anvil to call all of it final.
  await anvil.mine({ blocks: 64 });

  const rowsOf = ({ lines }) =>
    lines.map(({ localTime, kind, agent, payee, usd, ref, memo }) => {
      return { date: localTime.slice(0, 10), kind, agent, payee, usd, ref, memo };
    });
  const filled = (rows) => rows.map((row) => ({ agent: null, payee: null, ref: null, memo: null, ...row }));
  const payments = december.filter(({ kind }) => kind === "payment");
  const spentBy = (field, name) => ({ name, usd: total(payments.filter((row) => row[field] === name)) });

  const closed = await statement(deployment, { month: "2026-12" });
  expect(rowsOf(closed)).toEqual(filled(december));
  expect(closed).toMatchObject({
    final: true,
    notes: [],
    tokens: [{ token: "USDC", opening: "0", in: "5500", out: "3122.86", closing: "2377.14" }],
    totalUsd: total(payments),
    byAgent: ["hiring-bot", "ops-bot", "design-bot"].map((name) => spentBy("agent", name)),
    byPayee: ["Upwork", "AWS", "Figma", "Vercel"].map((name) => spentBy("payee", name)),
  });
  expect(closing).toBe("2377.14");
  expect(received).toEqual(["AWS", "Figma", "Upwork", "Vercel"].map((name) => spentBy("payee", name).usd));

  const january = await statement(deployment, { month: "2027-01" });
  expect(rowsOf(january)).toEqual(filled(books));
  expect(january).toMatchObject({ final: false, tokens: [{ opening: closing, closing: "2332.14" }] });
  expect([(await verify(deployment)).verdict, (await judge(deployment)).verdict]).toEqual(["CLEAN", "CLEAN"]);
});

// An owner's whole life, as journeys through the served app.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import Papa from "papaparse";
import { erc20Abi, parseEther, zeroAddress } from "viem";
import { beforeEach, expect, it, onTestFinished } from "vitest";
import { Covenant, Governance, Grant, Intent, Payment } from "../../src/browser.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { chainTime } from "../../src/chain/node.ts";
import { callOf } from "../../src/chain/transact.ts";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { HOUR, secondsOf } from "../../src/core/time.ts";
import { moved } from "../../src/scenarios/story.ts";
import { BIN, scratchFolder } from "../support/cli.ts";
import {
  button,
  card,
  connectWallet,
  downloaded,
  expectAccessible,
  expectText,
  goTo,
  signAndSend,
  useServer,
} from "./browser.ts";
import { NEW_PAYEE } from "./story.ts";
import { injectWallet } from "./wallet.ts";

export function ownersLife(sandbox, browser) {
  const server = useServer(sandbox, browser);
  let page;
  beforeEach(() => void ({ page } = browser));

  const status = () => Covenant.status(sandbox.connection);
  const dialog = () => page.getByRole("dialog");
  const group = (name) => page.getByRole("group", { name, exact: true });
  const pay = (usd, request) =>
    Payment.send(sandbox.connection, sandbox.as("agent"), { payouts: [{ payee: "vendor-01", usd }], ...request });

  async function openAs(actor, path) {
    const wallet = await injectWallet(page, sandbox, actor);
    await page.goto(`${server.url}/#/${path}`);
    await connectWallet(page);
    return wallet;
  }

  async function withdraw(amount) {
    await page.getByLabel("Amount").fill(amount);
    await button(page, "Withdraw").click();
  }

  it("withdraws once, through a double tap, a lost reply, a reload, a hung wallet and a speed-up", async () => {
    const wallet = await openAs("owner", "vault");
    const sign = () => button(page, "Sign and send").click();
    const once = async (steps) => {
      const { changes } = await moved(sandbox, async () => (await withdraw("100"), steps()));
      expect(changes).toEqual({ "owner USDT": parseEther("100"), "vault USDT": -parseEther("100") });
    };
    await once(async () => {
      await button(page, "Sign and send").evaluate((element) => (element.click(), element.click()));
      await button(page, "Done").click();
    });
    await once(async () => {
      wallet.next = "loses the reply";
      await sign();
      await dialog().getByRole("alert").waitFor();
      expect(await signAndSend(page)).toContain("Nothing was sent twice");
    });
    await once(async () => {
      wallet.next = "loses the reply";
      await sign();
      await dialog().getByRole("alert").waitFor();
      await page.reload();
      await withdraw("100");
      expect(await signAndSend(page)).toContain("Nothing was sent twice");
    });
    await once(async () => {
      wallet.next = "hangs";
      await sign();
      await expect.poll(() => wallet.wake, { timeout: 90_000 }).toBeDefined();
      await button(page, "Close").click();
      await withdraw("100");
      await sign();
      wallet.wake();
      await button(page, "Done").click();
    });
    await once(async () => {
      wallet.next = "speeds up";
      await signAndSend(page);
    });
    expect(wallet.sent).toHaveLength(5);
  });

  it("freezes in two taps from any page, and then takes everything to another address", async () => {
    await openAs("owner", "payees");
    await button(page.getByRole("banner"), "Freeze").click();
    await signAndSend(page);
    await goTo(page, "Vault");
    await expectText(page.getByRole("banner"), "Frozen by the owner");

    await page.getByLabel("Token").selectOption({ label: "NVDAB" });
    await withdraw("$0.05");
    await expectText(page.getByRole("alert"), '"$0.05" is in dollars, and NVDAB is moved by the token');
    await button(page, "Cancel").click();
    await page.getByLabel("Token").selectOption({ label: "USDT" });
    await withdraw("9,877.5");
    await expectText(dialog(), "Send 9,877.5 USDT from the Vault to the owner");
    await button(page, "Cancel").click();

    await page.getByLabel("Withdraw to").fill(sandbox.deployment.tokens.USDT);
    await button(page, "Withdraw everything").click();
    await expectText(page.getByRole("alert"), "money sent there is lost");
    await button(page, "Cancel").click();
    await page.getByLabel("Withdraw to").fill(NEW_PAYEE);
    await button(page, "Withdraw everything").click();
    expect(await signAndSend(page)).toMatch(/not the owner's address[^]*USDT[^]*(AAPLB[^]*NVDAB|NVDAB[^]*AAPLB)/);
    expect((await status()).balances.filter(({ vault }) => vault !== "0")).toEqual([]);
    const asked = { address: sandbox.deployment.tokens.USDT, abi: erc20Abi, functionName: "balanceOf" };
    expect(await sandbox.connection.node.readContract({ ...asked, args: [NEW_PAYEE] })).toBe(parseEther("9877.5"));

    await button(page, "Unfreeze").click();
    await signAndSend(page);
    expect((await status()).frozen).toBe(false);
  });

  it("opens a notice's hold, pays it by one signature, rejects another with a note, and votes on a third", async () => {
    const { connection } = sandbox;
    const [first] = (await status()).holds;
    await pay("20", { ref: "INV-7" });
    const second = await pay("20", { ref: "INV-7", memo: "<b>Second</b> notice" });
    const wallet = await openAs("owner", `inbox/${first.intent}`);
    const request = card(page, "The request");
    await expectText(
      request,
      /stranger asks for \$12\.50.*Dec 1, 2026, 6:00.PM.*vendor-02.*a repeat of a recent payment/,
    );
    const { changes } = await moved(sandbox, async () => {
      await button(page, "Approve and pay").click();
      expect(await signAndSend(page)).toMatch(new RegExp(`${first.intent}[^]*carried out, for \\$12.50`));
    });
    expect(changes).toEqual({ "vault USDT": -parseEther("12.5"), "vendor-02 USDT": parseEther("12.5") });
    await expectText(request, "It was carried out");

    await goTo(page, "Inbox");
    await expectText(card(page, "Held for approval"), /agent asks for \$20.*INV-7.*<b>Second<\/b> notice.*paid before/);
    await button(page, "Approve and pay again").waitFor();
    await page.getByLabel("a public note").fill("Paid last week");
    await button(page, "Reject").click();
    await signAndSend(page);
    await expectText(card(page, "Held for approval"), "Nothing is held");
    expect((await Intent.outcome(connection, second.intent)).rejection.note).toBe("Paid last week");
    expect(wallet.sent).toHaveLength(2);
    await page.goto(`${server.url}/#/inbox/${second.intent}`);
    await expectText(request, /owner rejected it.*Paid last week/);

    const { guardian, owner } = sandbox.deployment.accounts;
    await send(connection, sandbox.as("owner"), covenantCall(connection, "setApprovers", [[owner, guardian], 2]));
    const third = await pay("20", { ref: "INV-7", memo: "2026-13-45 99:99 UTC" });
    await page.goto(`${server.url}/#/inbox/${third.intent}`);
    await button(page, "Approve").click();
    expect(await signAndSend(page)).toMatch(/2026-13-45 99:99 UTC[^]*It has 1 of 2 approvals/);
    await expectText(request, "1 of 2 approvals: owner");
    await page.goto(`${server.url}/#/inbox/0x12`);
    await expectText(page.getByRole("alert"), "cut short or mistyped");
  });

  it("adds, budgets, rotates and revokes an agent, closes a tab, and keeps payees by name", async () => {
    const { connection } = sandbox;
    await pay("3", { tab: zeroAddress });
    await openAs("owner", "agents");
    await expectText(group("agent"), "$125.50 today, $125.50 this month");
    await expectText(card(page, "Open tabs"), /agent at vendor-01.*3 USDT left of \$3/);
    await button(page, "Close tab 1").click();
    await signAndSend(page);
    await expectText(group("agent"), "$122.50 today");

    const adding = card(page, "Add an agent");
    await adding.getByLabel("Name").fill("ops-bot");
    await adding.getByLabel("Budget in dollars").fill("300");
    await button(adding, "Add the agent").click();
    await signAndSend(page);
    const bot = group("ops-bot");
    await expectText(bot, /Its budget, a month\$300 left of \$300.*COVENANT_AGENT_KEY": "0x\w{64}"/s);
    await bot.getByText("Change or revoke").click();
    await bot.getByLabel("Budget in dollars").fill("80");
    await bot.getByLabel("Period").selectOption("week");
    await button(bot, "Change the budget").click();
    await signAndSend(page);
    await bot.getByLabel("A new address").fill(sandbox.deployment.accounts.issuer);
    await button(bot, "Replace the key").click();
    await signAndSend(page);
    expect((await status()).grants[3]).toMatchObject({
      name: "ops-bot",
      key: sandbox.deployment.accounts.issuer,
      budgets: [{ period: "week", usd: "80" }],
    });

    await goTo(page, "Payees");
    await expectText(group("vendor-03"), "$65 today, $65 this month");
    const listing = card(page, "Add a payee");
    await listing.getByLabel("Name").fill("Figma");
    await listing.getByLabel("Its address").fill(NEW_PAYEE.toLowerCase());
    await listing.getByLabel("Budget in dollars").fill("45");
    await button(listing, "Add the payee").click();
    await signAndSend(page);
    await expectText(group("Figma"), "$45 left of $45");
    expect(await pay("46", { payouts: [{ payee: "Figma", usd: "46" }] })).toMatchObject({ causes: ["Budget"] });
    await group("Figma").getByText("Change or remove").click();
    await group("Figma").getByLabel("Name").fill("Design");
    await group("Figma").getByLabel("Budget in dollars").fill("60");
    await button(group("Figma"), "Save").click();
    await signAndSend(page);
    await expectText(group("Design"), "$60 left of $60");
    await button(group("Design"), "Remove").click();
    await signAndSend(page);
    expect(await status()).toMatchObject({ budgets: [], grants: { length: 4 } });

    for (const id of [1, 2, 4]) await Grant.revoke(connection, sandbox.as("owner"), id);
    await goTo(page, "Agents");
    await expectText(group("agent"), "It spent $122.50 in all, and can spend no more");
    await goTo(page, "Vault");
    await expectText(page.getByRole("main"), "Agents cannot spend, since every grant is revoked or has expired");
  });

  it("filters the activity by the URL, sums it and saves the statement, on an endpoint with no logs", async () => {
    const { connection, deployment } = sandbox;
    const blocking = callOf(deployment.tokens.USDT, StandInToken.abi, "setBlocked", [
      deployment.payees["vendor-05"],
      true,
    ]);
    await send(connection, sandbox.as("issuer"), blocking);
    const payouts = ["vendor-04", "vendor-05"].map((payee) => ({ payee, usd: "8" }));
    const { tx } = await pay("", { payouts, ref: "INV-9" });
    await Payment.send(connection, sandbox.as("stranger"), { payouts: [{ payee: "vendor-03", usd: "1" }] });
    await page.route(`${sandbox.url}/`, (route) =>
      route.continue({ postData: route.request().postData()?.replaceAll("eth_getLogs", "eth_withheld") }),
    );

    await page.goto(`${server.url}/#/activity`);
    const [totals, list] = [card(page, "Totals"), card(page, "What happened")];
    await expectText(totals, "Spent$130.50Held$12.50Refused$491");
    await expectText(list, /vendor-03 is not among grant 3's payees.*vendor-06 is not among the mandate's payees/);
    await page.getByRole("img", { name: "Against the limit of $500 in any 24 hours: $130.50 from Dec 1" }).waitFor();
    await page.getByLabel("Reference or hash").fill("inv-9");
    await expectText(list, /2 lines/);
    await expectText(list, /agent paid vendor-04\$8completed/);
    await expectText(list, /asked to pay vendor-05\$8not paid/);
    await page.getByLabel("Reference or hash").fill(tx.slice(0, 20));
    await expectText(totals, "Spent$8Held$0");
    await page.getByLabel("Reference or hash").fill("");

    await page.getByLabel("Agent", { exact: true }).selectOption("stranger");
    await page.getByLabel("Outcome").selectOption("completed");
    await page.getByLabel("To", { exact: true }).fill("2026-12-01");
    expect(new URL(page.url()).hash).toBe("#/activity?agent=stranger&outcome=completed&to=2026-12-01");
    await page.reload();
    await expectText(list, /1 line,.*stranger paid vendor-02\$12\.50/);
    const { data } = Papa.parse(await downloaded(page, "Download the statement"), {
      header: true,
      skipEmptyLines: true,
    });
    expect(data).toMatchObject([{ date: "2026-12-01", agent: "stranger", payee: "vendor-02", usd: "12.5" }]);
    await page.getByLabel("To", { exact: true }).fill("2026-11-30");
    await expectText(list, "Nothing fits");
    await page.goto(`${server.url}/#/activity?payee=vendor-03`);
    await expectText(list, /2 lines/);
    await page.getByLabel("From", { exact: true }).fill("2026-12-02");
    await expectText(list, "Nothing fits");

    await goTo(page, "Portfolio");
    await expectText(card(page, "Positions"), /Cost of stocks\$45\.00.*NVDAB.*\$24\.94/);
    await goTo(page, "Replay");
    await expectText(card(page, "The record"), /partly paid\. Not paid: vendor-05\. Only 8 USDT moved/);
  });

  it("edits the rules in force in either form, keeps a draft through a reload, and counts hours from the signing", async () => {
    const { connection } = sandbox;
    await page.goto(`${server.url}/#/mandate`);
    await button(page, "Connect").click();
    await button(page, "Use sandbox account").click();
    const [text, reading] = [page.getByLabel("The rules, in English"), card(page, "Read-back")];
    await page.getByLabel("Most in 24 hours").fill("750");
    await page.keyboard.press("Enter");
    await expectText(reading, /What changeslooserPer day: from \$500 to \$750The whole/);
    await page.reload();
    expect(await text.inputValue()).toContain("At most $750 in any 24 hours");
    await expectText(page.getByRole("banner"), "sandbox key");

    const templates = { "Ask me first": "200", "Monthly bills": "1000", "Pocket money": "5", "Two stocks": "25" };
    for (const [name, usd] of Object.entries(templates)) {
      await button(page, name).click();
      await expect.poll(() => page.getByLabel("Most at a time").inputValue(), { timeout: 30_000 }).toBe(usd);
    }

    await Governance.change(connection, sandbox.as("owner"), { change: "ownerLimits", limits: { perDayUsd: "150" } });
    await pay("9");
    await pay("9");
    await page.reload();
    await text.fill("Pay vendor-01, $50 at a time, $400 a day, for 3 hours");
    await expectText(reading, /In a day\$150.*own limit is lower/);
    await sandbox.warpTo((await chainTime(connection.node)) + 2 * HOUR);
    await button(page, "Sign the mandate").click();
    expect(await signAndSend(page)).toMatch(/It ends the held intent.*Pay 9 USDT to vendor-01/);
    await card(page, "In force").waitFor();
    const { mandate, time } = await status();
    expect(secondsOf(mandate.limits.expires) - secondsOf(time)).toBeGreaterThan(2.5 * HOUR);
  });

  it("starts from a wallet and a text, and ends with an agent that pays through its MCP config", async () => {
    await injectWallet(page, sandbox, "owner");
    await page.goto(`${server.url}/#/start`);
    await button(page, "Continue").click();
    await button(page, "Connect browser wallet").click();
    await page.getByLabel("The rules, in English").fill(`Pay Figma (${NEW_PAYEE}) up to $45 a month, for 90 days.`);
    await button(page, "Create the Covenant").waitFor();
    await expectAccessible(page, "start");
    await button(page, "Create the Covenant").click();
    await button(page, "Sign and send").click();

    await page.getByLabel("Amount").fill("200");
    await button(page, "Deposit").click();
    await signAndSend(page);
    await page.getByLabel("Name").fill("bills");
    await button(page, "Add the agent").click();
    await signAndSend(page);
    await button(page, "Send gas").click();
    await signAndSend(page);
    await expectAccessible(page, "setup");

    const { command, args, env } = JSON.parse(await downloaded(page, "Download the config")).mcpServers.covenant;
    expect(command).toBe("covenant");
    const client = new Client({ name: "host", version: "1" });
    onTestFinished(() => client.close());
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [BIN, ...args], env, cwd: scratchFolder() }),
    );
    const paid = await client.callTool({
      name: "execute_payment",
      arguments: { payouts: [{ payee: "Figma", usd: "45" }] },
    });
    expect(paid.structuredContent).toMatchObject({ outcome: "allowed", execution: "completed" });
    await goTo(page, "Activity");
    await expectText(card(page, "What happened"), "bills paid Figma$45");
    await page.getByLabel("Payee", { exact: true }).selectOption("Figma");
    await page.getByRole("img", { name: "Against the budget of $45 a month: $45 from Dec 1" }).waitFor();
  });

  it("plays each decision in the town, which is loaded only when asked for", async () => {
    const isTown = (url) => /assets\/town/.test(url);
    await page.goto(`${server.url}/#/replay`);
    await card(page, "The record").waitFor();
    expect(browser.requests.filter(isTown)).toEqual([]);
    await page.getByRole("link", { name: "The town" }).click();
    const town = card(page, "The town");
    await expectText(
      town,
      "agent sets out to buy $25 of NVDAB at the exchange. The gate opens, and the trade is made.",
    );
    const animations = () => page.evaluate(() => document.getAnimations().length);
    expect(await animations()).toBe(0);
    await page.getByRole("slider").fill("4");
    await expectText(
      town,
      "pay vendor-06, with $60. The gate stays shut: vendor-06 is not among the mandate's payees.",
    );
    await page.getByRole("slider").press("End");
    await expectText(town, "The gate waits for approval: a repeat of a recent payment.");
    await button(page, "Back").click();
    await expectAccessible(page, "town");
    await page.emulateMedia({ reducedMotion: "no-preference" });
    onTestFinished(() => page.emulateMedia({ reducedMotion: "reduce" }));
    expect(await town.locator(".town-agent").evaluate((agent) => getComputedStyle(agent).animationName)).toBe(
      "town-walk",
    );
  });

  it("carries on when the server comes back with its chain at another endpoint", async () => {
    const old = `${sandbox.url}/?old`;
    await page.route("**/v1/deployment", (route) => route.fulfill({ json: { ...sandbox.deployment, rpc: [old] } }));
    await page.goto(server.url);
    await page.getByLabel("Amount").fill("7");
    await page.route(
      (url) => url.href === old,
      (route) => route.abort(),
    );
    await expectText(page.getByRole("alert"), "out of date");
    await page.unroute("**/v1/deployment");
    await pay("10");
    await expectText(card(page, "Balances"), "9,867.5");
    expect(await page.getByLabel("Amount").inputValue()).toBe("7");
  });
}

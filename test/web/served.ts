// The app as `covenant serve` gives it, on a live sandbox.
import { readFileSync } from "node:fs";
import { decodeFunctionData, erc20Abi, numberToHex, parseEther } from "viem";
import { afterEach, beforeEach, expect, it } from "vitest";
import { Governance } from "../../src/browser.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { chainTime } from "../../src/chain/node.ts";
import { callOf } from "../../src/chain/transact.ts";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { batchChecksum } from "../../src/client/governance/batch.ts";
import { planChange } from "../../src/client/governance/changes.ts";
import { draftProposal } from "../../src/client/governance/voting.ts";
import { readStatus } from "../../src/client/covenant/status.ts";
import { hashIntent, paymentSchema } from "../../src/core/intent.ts";
import { HOUR } from "../../src/core/time.ts";
import { LIST, sampleMarket, sandboxDesk, setLocks } from "../../src/scenarios/desk/arena.ts";
import { serveDesk } from "../../src/desk/http/serve.ts";
import { packagePath } from "../../src/files/index.ts";
import { loadStark, provePolicy, traceTransaction } from "../../src/proof/browser.ts";
import { carry, seatCouncil } from "../../src/sandbox/council.ts";
import { moved } from "../../src/scenarios/story.ts";
import {
  button,
  card,
  connectWallet,
  downloaded,
  expectAccessible,
  expectText,
  goTo,
  jsonFile,
  signAndSend,
} from "./browser.ts";
import { press } from "./keyboard.ts";
import { bypass, payAs } from "./story.ts";
import { injectWallet } from "./wallet.ts";

const PAGES = "Vault Inbox Agents Payees Activity Portfolio Audit Replay Mandate Governance Desk".split(" ");
const MARKUP = '<img src=x onerror="document.title=1"><a href="javascript:1">pay here</a>';

export function servedApp(sandbox, browser) {
  let desk, server, page;
  beforeEach(async () => {
    const market = await sampleMarket((offers) => offers.map((offer) => ({ ...offer, text: MARKUP })));
    desk = await sandboxDesk(sandbox, { market });
    server = await serveDesk(desk, { port: 0, token: "a token for the tests", webFolder: browser.folder, pollMs: 200 });
    ({ page } = browser);
  });
  afterEach(() => server.stop().then(() => desk.close()));

  const status = () => readStatus(sandbox.connection);
  async function openAs(actor, path, name) {
    const wallet = await injectWallet(page, sandbox, actor, name);
    await page.goto(`${server.url}/#/${path}`);
    await connectWallet(page, name);
    return wallet;
  }

  it("opens on the Vault's exact balances with no wallet, and every page is accessible", async () => {
    await page.goto(server.url);
    const vault = page.getByRole("table", { name: "In the Vault" });
    await expectText(vault.getByRole("row", { name: "USDT" }), "9,877.5");
    await expectText(
      vault.getByRole("row", { name: "NVDAB" }),
      (await status()).balances.find(({ token }) => token === "NVDAB").vault,
    );
    await expectText(page.getByLabel("Source"), new RegExp(`31337.*${sandbox.url}.*${sandbox.deployment.covenant}`));
    await expectText(card(page, "Balances"), "In the Vault$9,922.39");
    await expectText(card(page, "Room left"), "$377.50 left of $500");
    await page.getByRole("img", { name: "$122.50 spent in the last 24 hours" }).waitFor();
    for (const name of PAGES) {
      await goTo(page, name);
      await page.getByRole("heading", { name, level: 1 }).waitFor();
      await button(page.getByRole("banner"), "Freeze").waitFor();
      await expectAccessible(page, name.toLowerCase());
    }
    await page.emulateMedia({ colorScheme: "dark" });
    await goTo(page, "Replay");
    await page.getByRole("img", { name: "Tier" }).waitFor();
    await expectAccessible(page);
    await page.emulateMedia({ colorScheme: "light" });
  });

  it("lets a newcomer freeze as the sandbox's owner, by keyboard alone", async () => {
    await page.goto(server.url);
    await press(button(page, "Freeze"));
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    expect(await page.evaluate(() => document.activeElement.textContent)).toBe("Freeze");
    for (const name of ["Freeze", "Use sandbox account", "Sign and send", "Done"]) await press(button(page, name));
    await expectText(page.getByRole("banner"), "Frozen by the owner");
    await expectText(page.getByRole("banner"), "sandbox key");
    expect((await status()).frozenBy).toEqual(["owner"]);
  });

  it("deposits, withdraws, revokes and approves from a wallet, and says so when it declines", async () => {
    const wallet = await openAs("owner", "vault");
    const move = async (verb, amount) => {
      await page.getByLabel("Amount").fill(amount);
      await button(page, verb).click();
    };
    await move("Withdraw", "1,000");
    await expectText(page.getByRole("alert"), '"1,000" is not an amount');
    await button(page, "Cancel").click();

    const { changes } = await moved(sandbox, async () => {
      await move("Deposit", "100.25");
      await signAndSend(page);
      await move("Withdraw", "50");
      wallet.next = "declines";
      await button(page, "Sign and send").click();
      await expectText(page.getByRole("alert"), "The wallet declined");
      await button(page, "Sign and send").click();
      await button(page, "Done").click();
    });
    expect(changes).toEqual({ "owner USDT": -parseEther("50.25"), "vault USDT": parseEther("50.25") });
    await expectText(card(page, "Balances"), "9,927.75");

    // While it is frozen the hold cannot pass, so it is only approved.
    await button(page, "Freeze").click();
    await signAndSend(page);
    await goTo(page, "Inbox");
    await expectText(card(page, "Held for approval"), /would not pass now.*spending was frozen/);
    await button(page, "Approve").click();
    const shown = await signAndSend(page);
    const [hold] = (await status()).holds;
    expect(hold.approvedUntil).not.toBeNull();
    expect(shown).toContain(hold.intent);

    await goTo(page, "Agents");
    const agent = page.getByRole("group", { name: "agent", exact: true });
    await agent.getByText("Change or revoke").click();
    await button(agent, "Revoke").click();
    await signAndSend(page);
    expect((await status()).grants.map(({ state }) => state)).toEqual(["revoked", "active", "revoked"]);
  });

  it("reads a mandate back, tries an action against it, and signs it", async () => {
    await openAs("owner", "mandate", "Announced Wallet");
    const [text, trial] = [page.getByLabel("The rules, in English"), card(page, "Try an action")];
    await trial.getByLabel("Stock").fill("AAPLB");
    await trial.getByLabel("Dollars").fill("40");
    await button(trial, "Try it").click();
    await expectText(trial, /allowed.*the mandate in force/);

    await text.fill("AAPL only, and be sensible");
    await expectText(card(page, "Read-back"), /Passed over.*"sensible"/);
    await text.fill("AAPL only, unless it rains");
    await expectText(card(page, "Write a mandate").getByRole("status"), "rains");
    expect(await button(page, "Sign the mandate").count()).toBe(0);

    await text.fill("AAPL only, $25 per trade, $200 a day");
    await expectText(
      card(page, "Read-back"),
      /Per day: from \$500 to \$200.*at most \$25\..*In a day\$200.*Slippage: 1%/,
    );
    await expectText(trial, /denied.*the draft.*\$40 is more than the \$25/);
    await button(page, "Sign the mandate").click();
    await signAndSend(page);
    const limits = { perActionUsd: "25", perDayUsd: "200" };
    expect((await status()).mandate).toMatchObject({ limits, trading: { tickers: ["AAPL"] }, payments: null });
  });

  it("signs a budget, and shows what is left of it and when it renews", async () => {
    await openAs("owner", "mandate", "Announced Wallet");
    const trial = card(page, "Try an action");
    await page.getByLabel("The rules, in English").fill("Pay vendor-03 up to $70 a month");
    await expectText(card(page, "Read-back"), /\$70 .*month/);
    await trial.getByLabel("Action").selectOption("pay");
    await trial.getByLabel("Payee").fill("vendor-03");
    await trial.getByLabel("Dollars").fill("6");
    await button(trial, "Try it").click();
    await expectText(trial, /denied.*the draft.*\$6 is more than the \$5 left of the \$70 a month for vendor-03/);
    await button(page, "Sign the mandate").click();
    await signAndSend(page);

    await goTo(page, "Vault");
    await expectText(card(page, "Room left"), /For vendor-03, a month\$5 left of \$70Renews on Dec 31, 2026, 7:00.PM/);
    await expectAccessible(page);
  });

  async function askForTheList() {
    await page.getByLabel("What to buy").fill(LIST);
    await button(page, "Ask the agents").click();
    await button(page, "Accept").click();
  }

  it("takes a list to paid vendors under three locks, and checks the evidence", async () => {
    await setLocks(sandbox);
    const wallet = await openAs("owner", "desk");
    const { changes } = await moved(sandbox, async () => {
      await askForTheList();
      await button(page, "Review and approve").waitFor();
      await expectText(card(page, "Verdicts"), /BLOCK.*vendor-06.*not on the mandate's allowlist/);
      await card(page, "Verdicts").locator("summary").first().click();
      expect(await card(page, "Verdicts").locator("blockquote").first().innerText()).toContain(MARKUP);
      expect(await card(page, "Verdicts").locator("a, img").count()).toBe(0);
      await expectAccessible(page);
      await button(page, "Review and approve").click();
      await signAndSend(page);
      await expectText(card(page, "Timeline"), "Paid $36");
    });
    const paid = {
      "vendor-01 USDT": parseEther("24"),
      "vendor-02 USDT": parseEther("10.5"),
      "vendor-05 USDT": parseEther("1.5"),
    };
    expect(changes).toEqual({ "vault USDT": -parseEther("36"), ...paid });
    const calls = wallet.sent.map(({ data }) => decodeFunctionData({ abi: Covenant.abi, data }));
    expect(calls).toMatchObject([
      { functionName: "approve", args: [desk.get(desk.list(1)[0].id).intentHash, expect.any(Number)] },
    ]);

    const evidence = await downloaded(page, "Download the evidence");
    await goTo(page, "Audit");
    const files = card(page, "Check a file");
    await files.locator("input").setInputFiles(jsonFile(evidence));
    await expectText(files, /CLEAN.*allowed/);
    await files.locator("input").setInputFiles(jsonFile(evidence.replace('"usd":"24"', '"usd":"14"')));
    await expectText(files, /VIOLATION.*EVIDENCE_CHANGED/);
  });

  it("refuses a basket whose intent was tampered with, and never asks the wallet", async () => {
    await page.route(/v1\/requests\/\w+$/, async (route) => {
      const json = await (await route.fetch()).json();
      if (json.intent) {
        json.intent.payouts[0].amount += "0";
        json.intentHash = hashIntent(sandbox.connection, paymentSchema.parse(json.intent));
      }
      await route.fulfill({ json });
    });
    const wallet = await openAs("owner", "desk");
    await askForTheList();
    await expectText(page.getByRole("alert"), "This basket is refused: its intent pays other payees or amounts");
    expect(await button(page, "Review and approve").count()).toBe(0);
    await button(page, "Cancel the request").click();
    await expectText(card(page, "Request"), "The Desk will send nothing");
    expect(wallet.sent).toEqual([]);
  });

  it("shows a bypass as VIOLATION, and flags the card", async () => {
    await openAs("owner", "audit");
    await expectText(card(page, "Verify"), "CLEAN");
    await expectText(card(page, "Judge"), "CLEAN");
    await expectText(card(page, "Decisions"), /400 USDT to 0x\S+ \("vendor-01"\).*over the limit for one action/);
    await page.getByRole("img", { name: "2 trades outside market hours, at most 3% from the last close" }).waitFor();

    // The endpoint's finalized block lags, until the route is taken away.
    const final = `"${numberToHex(await sandbox.connection.node.getBlockNumber())}"`;
    await page.route(`${sandbox.url}/`, (route) =>
      route.continue({ postData: route.request().postData()?.replaceAll('"finalized"', final) }),
    );
    const swap = await bypass(sandbox);
    await expectText(page.getByRole("status"), "Out of date");
    await page.unrouteAll();
    await expectText(card(page, "Verify"), new RegExp(`VIOLATION.*UNMATCHED_TRADE.*${swap}`));
    await page.getByText("Acknowledge, as the owner").click();
    await page.getByLabel("Note").fill(MARKUP);
    await button(page, "Acknowledge").click();
    await signAndSend(page);
    await expectText(card(page, "Verify"), MARKUP);
    await expectText(card(page, "Verify"), "VIOLATION");
    await goTo(page, "Replay");
    await page.getByRole("img", { name: "Tier: Flagged" }).waitFor();
  });

  it("ties a proof to the transaction that the endpoint traces", async () => {
    const { connection, deployment } = sandbox;
    const [{ tokens }, payee] = [deployment, deployment.payees["vendor-01"]];
    const tx = await send(connection, sandbox.as("owner"), callOf(tokens.USDC, erc20Abi, "transfer", [payee, 80n]));
    const policy = {
      spend: { asset: "USDC", max_amount: "100", target_account: payee },
      call_rules: { delegatecall: "deny" },
    };
    const stark = await loadStark(readFileSync(packagePath("prover/policy.wasm")));
    const proof = await provePolicy(stark, await traceTransaction(connection.node, tx), { policy, tokens });
    await page.goto(`${server.url}/#/audit`);
    const files = card(page, "Check a file");
    await files.locator("input").setInputFiles([proof, policy].map((value) => jsonFile(JSON.stringify(value))));
    await expectText(files, new RegExp(`(?<!IN)VALID The transaction obeys the policy.*${tx}`));
  });

  it("replays the record beside the twin, and saves the card", async () => {
    await payAs(sandbox, "agent", "vendor-04", "7.5");
    await page.goto(`${server.url}/#/replay`);
    const [twin, current] = [card(page, "The unguarded twin"), page.locator("[aria-current=step]")];
    await expectText(twin, "Spent here$130By the twin$632.50Kept back$502.50");
    await page.getByRole("slider").fill("26");
    await expectText(current, /denied.*400 USDT to vendor-01.*The twin spent \$400/);
    await expectText(twin, "Spent here$25By the twin$425");
    await page.getByRole("slider").press("End");
    await button(page, "Back").click();
    await expectText(current, /held.*12\.5 USDT to vendor-02/);
    await button(page, "Play").click();
    await expectText(current, "7.5 USDT to vendor-04");

    const svg = await downloaded(page, "Download the card");
    expect(svg).toMatch(/^<svg xmlns=.*>Bronze<.*>\$130<.*verify CLEAN, judge CLEAN/);
    expect(svg).toContain(sandbox.deployment.accounts.agent);
  });

  it("takes a proposal through a Safe's vote", async () => {
    await seatCouncil(sandbox.connection, "safe");
    await openAs("council-1", "governance");
    await expectText(card(page, "Roles"), "a Safe that needs 2 of");
    await page.getByLabel("Dollars a day").fill("800");
    await button(page, "Propose").click();
    await signAndSend(page);
    await expectText(card(page, "Proposals"), /looserPer day: from \$500 to \$800.*1 of 2 votes: council-1/);
    expect(await button(page, "Execute").count()).toBe(0);
    await expectAccessible(page);

    await button(page, "Vote for it").click();
    await expectText(page.getByRole("dialog"), "a member who has not voted");
    await button(page, "Use sandbox account").click();
    await signAndSend(page);
    expect((await status()).limits.perDayUsd).toBe("500");
    await button(page, "Execute").click();
    await signAndSend(page);
    expect((await status()).limits.perDayUsd).toBe("800");
    await expectText(card(page, "Rule history"), "Per day: from $500 to $800");
  });

  it("under a Safe, proposes to unfreeze, shows what is overtaken, and gives an owner its batch", async () => {
    const { connection, deployment } = sandbox;
    const { address: safe } = await seatCouncil(connection, "safe");
    await send(connection, sandbox.as("guardian"), covenantCall(connection, "freeze", []));
    const rival = await Governance.propose(connection, { change: "limits", limits: { perDayUsd: "800" } });
    await Governance.vote(connection, sandbox.as("council-3"), rival);
    await openAs("council-1", "inbox");
    await expectText(card(page, "Also waiting"), "Proposal:");
    await button(page, "Unfreeze").click();
    await signAndSend(page);
    const { proposal } = (await Governance.list(connection)).proposals.at(-1);
    await Governance.vote(connection, sandbox.as("council-2"), proposal);
    await goTo(page, "Governance");
    await button(page, "Execute").click();
    expect(await signAndSend(page)).toContain("This overtakes the Safe's other proposal");
    expect((await status()).frozen).toBe(false);
    await expectText(card(page, "Proposals"), /overtaken.*from \$500 to \$800.*the votes of council-3 no longer count/);
    await button(page, "Propose it again").click();
    await signAndSend(page);
    await expectText(card(page, "Proposals"), /voting.*from \$500 to \$800.*1 of 2 votes: council-1/);

    await Governance.change(connection, sandbox.as("owner"), { change: "offer", role: "owner", account: safe });
    await carry(connection, { change: "accept", role: "owner" });
    await page.goto(`${server.url}/#/vault`);
    await page.reload();
    await page.getByLabel("Amount").fill("100");
    await button(page, "Withdraw").click();
    const batch = JSON.parse(await downloaded(page, "Download for the Safe"));
    const { checksum, ...meta } = batch.meta;
    expect(batchChecksum({ ...batch, meta })).toBe(checksum);
    const [{ to, data }] = batch.transactions;
    expect([meta.createdFromSafeAddress, to]).toEqual([safe, deployment.vault]);
    await connection.node.call({ account: safe, to, data });
  });

  it("proposes a mandate to a timelock, and executes it only after the delay", async () => {
    const { connection } = sandbox;
    await seatCouncil(connection, "timelock");
    await openAs("council-1", "mandate");
    await page.getByLabel("The rules, in English").fill("NVDA only, $10 per trade");
    await button(page, "Propose to the council").click();
    await signAndSend(page);
    await goTo(page, "Governance");
    const proposals = card(page, "Proposals");
    await expectText(proposals, /waiting.*tighterPer action: from \$100 to \$10/);
    expect(await button(page, "Execute").count()).toBe(0);
    await button(page, "Cancel it").click();
    await button(page.getByRole("dialog", { name: "Take off the timelock" }), "Keep it").click();
    await sandbox.warpTo((await chainTime(connection.node)) + HOUR);
    await button(page, "Execute").click();
    await signAndSend(page);
    expect((await status()).limits.perActionUsd).toBe("10");

    const plan = await planChange(connection, { change: "guardian", account: null });
    await proposals.getByText("Open a proposal from a file").click();
    await proposals.locator("input").setInputFiles(jsonFile(JSON.stringify(draftProposal(connection, plan))));
    await expectText(proposals, /Set the guardian voting.*to none/);
  });
}

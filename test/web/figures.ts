// What the pages say of a record, where a simpler reading of it would mislead.
import { erc20Abi, parseEther } from "viem";
import { beforeEach, expect, it, onTestFinished } from "vitest";
import { Governance, Grant, Mandate, Payment } from "../../src/browser.ts";
import { chainTime } from "../../src/chain/node.ts";
import { callOf } from "../../src/chain/transact.ts";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { trade } from "../../src/client/intent/send.ts";
import { tradeFromWallet } from "../../src/client/wallet/wallet.ts";
import { DAY } from "../../src/core/time.ts";
import { button, card, downloaded, expectText, goTo, useServer } from "./browser.ts";
import { buy, bypass, payAs } from "./story.ts";

export function trueFigures(sandbox, browser) {
  const server = useServer(sandbox, browser);
  let page;
  beforeEach(() => void ({ page } = browser));

  it("leaves cancelled commits off the card, and gives the twin a denial's own figure", async () => {
    const [{ connection }, wallet] = [sandbox, sandbox.as("wallet")];
    const buying = (usd) => ({ side: "buy", token: "AAPLB", usd, fromWallet: true });
    for (const usd of ["1", "2"]) await tradeFromWallet(connection, wallet, buying(usd));
    for (const usd of ["3", "4", "5"]) {
      const { commit } = await trade(connection, wallet, buying(usd));
      await send(connection, wallet, covenantCall(connection, "cancel", [commit]));
    }
    const inStock = { token: "NVDAB", payouts: [{ payee: "vendor-01", usd: "0.0645" }] };
    expect((await Payment.send(connection, sandbox.as("agent"), inStock)).unguardedUsd).toBe("11.61");

    await page.goto(`${server.url}/#/replay`);
    await expectText(page.locator("[aria-current=step]"), /denied.*The twin spent \$11\.61\./);
    await card(page, "Track record").getByLabel("Agent", { exact: true }).selectOption(wallet.address);
    await page.getByRole("img", { name: "Tier: New. Carried out: 2." }).waitFor();
    expect(await downloaded(page, "Download the card")).toMatch(/>New<.*>Carried out<\/text><text[^>]*>2<.*>\$3</);

    const desktop = page.viewportSize();
    onTestFinished(() => page.setViewportSize(desktop));
    await page.setViewportSize({ width: 360, height: 740 });
    const label = card(page, "Track record").getByText("Carried out", { exact: true }).filter({ visible: true });
    expect((await label.boundingBox()).height, "the card's text on a phone").toBeGreaterThanOrEqual(16);
  });

  it("warns of a hold that was paid since, and says that the total is used and who got an outflow", async () => {
    const { connection, deployment } = sandbox;
    await payAs(sandbox, "agent", "vendor-04", "5");
    const held = await payAs(sandbox, "agent", "vendor-04", "5");
    await sandbox.warpTo((await chainTime(connection.node)) + DAY);
    await payAs(sandbox, "agent", "vendor-04", "5");
    await page.goto(`${server.url}/#/inbox/${held.intent}`);
    const warning = /The same payment has been made since this was held, on Dec 2, 2026/;
    await expectText(card(page, "The request"), warning);
    await button(page, "Approve and pay again").click();
    await button(page, "Use sandbox account").click();
    await expectText(page.getByRole("dialog"), warning);
    await button(page, "Cancel").click();
    await button(page.getByRole("banner"), "owner sandbox key").click();
    await button(page, "Disconnect").click();

    await Governance.change(connection, sandbox.as("owner"), { change: "ownerLimits", limits: { totalUsd: "132.5" } });
    const transfer = [deployment.payees["vendor-06"], parseEther("40")];
    await send(connection, sandbox.as("wallet"), callOf(deployment.tokens.USDT, erc20Abi, "transfer", transfer));
    await goTo(page, "Vault");
    await expectText(page.getByRole("main"), "Used up Agents cannot spend, since the mandate's total is used");
    await goTo(page, "Audit");
    await expectText(card(page, "Verify"), /VIOLATION.*The wallet sent 40 USDT to vendor-06, outside the record/);
  });

  it("flags the card of a Replay that was left open, at a block that has the violation", async () => {
    await page.goto(`${server.url}/#/replay`);
    await page.getByRole("img", { name: "verify CLEAN" }).waitFor();
    const { blockNumber } = await sandbox.connection.node.getTransactionReceipt({ hash: await bypass(sandbox) });
    await page.getByRole("img", { name: "Tier: Flagged" }).waitFor();
    const svg = await downloaded(page, "Download the card");
    expect(svg).toMatch(new RegExp(`>Flagged<.*block ${blockNumber}<.*verify VIOLATION`));
  });

  it("says which token is not listed, that every grant has expired, and which can come back", async () => {
    const [{ connection }, owner] = [sandbox, sandbox.as("owner")];
    await Mandate.apply(connection, owner, await Mandate.compile(connection, "NVDA only, $25 per trade, for 30 days"));
    await buy(sandbox, "AAPLB", "5");
    for (const id of [1, 2]) await Grant.revoke(connection, owner, id);
    const expiry = (await chainTime(connection.node)) + DAY;
    await Grant.issue(connection, owner, { key: "issuer", expiry });
    await sandbox.warpTo(expiry);
    await page.goto(server.url);
    await expectText(page.getByRole("main"), "Agents cannot spend, since every grant is revoked or has expired");
    await goTo(page, "Activity");
    await expectText(card(page, "What happened"), "AAPLB is not among the mandate's tokens");

    await Grant.issue(connection, owner, { key: "council-1" });
    await sandbox.warpTo(expiry + 30 * DAY);
    await page.goto(`${server.url}/#/agents`);
    await page.reload();
    const group = (name) => page.getByRole("group", { name, exact: true });
    await expectText(group("council-1"), /can spend again once the mandate is renewed.*Revoke/);
    await expectText(group("issuer"), "can spend no more");
  });
}

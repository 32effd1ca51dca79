// One owner's journey in a stock Firefox. Playwright needs its own build, so Puppeteer drives this one, by WebDriver BiDi.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { launch } from "puppeteer-core";
import { erc20Abi, parseEther } from "viem";
import { expect, it, onTestFinished } from "vitest";
import { Covenant, Payment } from "../../src/browser.ts";
import { findProgram } from "../support/chromium.ts";
import { scratchFolder } from "../support/cli.ts";
import { useServer } from "./browser.ts";
import { NEW_PAYEE } from "./story.ts";
import { provide, walletOn } from "./wallet.ts";

const executablePath = process.env.FIREFOX_PATH ?? findProgram("firefox", "firefox-esr");

/** Puppeteer's own profile has updates, telemetry and Safe Browsing off. With no DNS, nothing else can find a host either. */
const NO_BACKGROUND_CONNECTIONS = {
  "network.dns.disabled": true,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.proxy.type": 0,
  "dom.push.connection.enabled": false,
  "browser.region.update.enabled": false,
  "browser.region.network.url": "",
  "extensions.systemAddon.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
};

async function openFirefox(sandbox, downloads) {
  const saving = { "browser.download.folderList": 2, "browser.download.dir": downloads };
  const firefox = await launch({
    browser: "firefox",
    executablePath,
    // Without this, a release of Firefox ignores the preference for its settings' server.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
    extraPrefsFirefox: { ...NO_BACKGROUND_CONNECTIONS, ...saving },
  });
  onTestFinished(() => firefox.close());
  const [page] = await firefox.pages();
  page.setDefaultTimeout(90_000);
  await page.exposeFunction("askWallet", walletOn(sandbox, "owner").ask);
  await page.evaluateOnNewDocument(provide);
  return page;
}

export function inFirefox(sandbox, browser) {
  const server = useServer(sandbox, browser);

  it("an owner starts, funds, adds an agent, pays a hold, audits, freezes and withdraws", async () => {
    expect(executablePath, "Put firefox on PATH, or set FIREFOX_PATH").toBeDefined();
    const [downloads, errors] = [scratchFolder(), []];
    const page = await openFirefox(sandbox, downloads);
    page.on("pageerror", ({ message }) => errors.push(message));
    const at = (xpath) => page.locator(`xpath/${xpath}`);
    const click = (words, within = "") =>
      at(`${within}//*[self::button or self::a][starts-with(., "${words}")]`).click();
    const fill = (label, text) => at(`//label[. = "${label}"]/following-sibling::*`).fill(text);
    const expectText = (text) =>
      expect
        .poll(() => page.evaluate(() => document.body.textContent), { timeout: 90_000, interval: 200 })
        .toMatch(text);
    async function sign(action) {
      await click(action);
      await click("Sign and send", "//dialog");
      await click("Done", "//dialog");
    }

    await page.goto(`${server.url}/#/start`);
    await click("Continue");
    await click("Connect browser wallet");
    await fill("The rules, in English", `Pay Figma (${NEW_PAYEE}), $50 at a time. Ask me above $20.`);
    await expectText(/\$20/);
    await click("Create the Covenant");
    await click("Sign and send");
    await expectText("Your Covenant is created");
    await fill("Amount", "200");
    await sign("Deposit");
    await fill("Name", "bills");
    await fill("Its address", sandbox.deployment.accounts.agent);
    await sign("Add the agent");

    const covenant = new URL(page.url()).searchParams.get("contract");
    const connection = await Covenant.connect({ covenant, rpc: [sandbox.url] });
    await Payment.send(connection, sandbox.as("agent"), { payouts: [{ payee: "Figma", usd: "30" }], ref: "INV-1" });
    await click("Inbox");
    await sign("Approve and pay");
    await click("Activity");
    await expectText("bills paid Figma$30");
    await click("Download the statement");
    await expect
      .poll(() => readFileSync(join(downloads, "statement.csv"), "utf8"), { timeout: 30_000 })
      .toContain("INV-1");
    await click("Audit");
    await expectText(/Verify.*CLEAN.*Judge.*CLEAN/);
    await click("Replay");
    await click("The town");
    await expectText(/bills sets out to pay Figma/);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, "firefox.png"), fullPage: true });

    await sign("Freeze");
    await expectText("Frozen by the owner");
    await click("Vault");
    await sign("Withdraw everything");
    const balance = { address: sandbox.deployment.tokens.USDT, abi: erc20Abi, functionName: "balanceOf" };
    expect(await connection.node.readContract({ ...balance, args: [NEW_PAYEE] })).toBe(parseEther("30"));
    expect(await Covenant.status(connection)).toMatchObject({ frozen: true, balances: [{ vault: "0" }] });
    expect(errors).toEqual([]);
  });
}

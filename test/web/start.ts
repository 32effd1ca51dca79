// Start where it is more than one transaction: on a chain that lacks the shared code, and with stocks.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTestClient, http } from "viem";
import { beforeEach, expect, it, onTestFinished } from "vitest";
import { Covenant, Trade } from "../../src/browser.ts";
import { startAnvil } from "../../src/chain/anvil.ts";
import { SHARED } from "../../src/chain/deploy/shared.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { accountSigner, openNode } from "../../src/chain/index.ts";
import { callOf, deployContract, transact } from "../../src/chain/transact.ts";
import { sandboxAccount } from "../../src/sandbox/index.ts";
import { covenant, scratchFolder } from "../support/cli.ts";
import { button, card, downloaded, expectAccessible, expectText, signAndSend, useServer } from "./browser.ts";
import { NEW_PAYEE } from "./story.ts";
import { injectWallet } from "./wallet.ts";

/** It has a stablecoin, and nothing of ours. */
async function emptyChain() {
  const chain = await startAnvil({ flags: ["--chain-id", "11155111"] });
  onTestFinished(() => chain.stop());
  const { url } = chain;
  const node = await openNode([url]);
  const issuer = accountSigner(node, sandboxAccount("issuer"));
  const coin = await deployContract(node, issuer, StandInToken, []);
  await transact(node, issuer, callOf(coin, StandInToken.abi, "initialize", [issuer.address, "USDC", 6]));
  const anvil = createTestClient({ mode: "anvil", transport: http(url) });
  return { url, coin, anvil, connection: { node }, deployment: { chainId: node.chain.id } };
}

export function hardStarts(sandbox, browser) {
  const server = useServer(sandbox, browser);
  let page;
  beforeEach(() => void ({ page } = browser));

  const dialog = () => page.getByRole("dialog");
  const created = () => new URL(page.url()).searchParams.get("contract");
  async function create() {
    await button(page, "Create the Covenant").click();
    await button(page, "Sign and send").click();
  }

  it("deploys the shared code, and sends nothing twice through a refusal, a reload and a closed tab", async () => {
    const chain = await emptyChain();
    const wallet = await injectWallet(page, chain, "owner");
    await page.goto(`${server.url}/#/start`);
    await page.getByLabel("Endpoints").fill(chain.url);
    await page.getByLabel("Stablecoin's address").fill(chain.coin);
    await button(page, "Continue").click();
    await button(page, "Connect browser wallet").click();
    const rules = page.getByLabel("The rules, in English");
    await rules.fill("NVDA only, $25 per trade");
    await expectText(card(page, "4. Read it back"), "No stock is known on this chain");
    expect(await button(page, "Create the Covenant").isEnabled()).toBe(false);
    await rules.fill(`Pay Figma (${NEW_PAYEE}) up to $45 a month, for 3 hours.`);

    wallet.script = { 1: "declines", 3: "hangs", [SHARED.length + 1]: "hangs" };
    await create();
    await expectText(dialog(), new RegExp(`first asks for ${SHARED.length} more transactions.*The wallet declined`));
    await button(page, "Sign and send").click();
    await expect.poll(() => wallet.wake, { timeout: 90_000 }).toBeDefined();
    await page.reload();
    wallet.wake();
    wallet.wake = undefined;
    await create();

    // The creation itself is signed once the tab is gone, and its owner comes back later.
    await expect.poll(() => wallet.wake, { timeout: 90_000 }).toBeDefined();
    await page.evaluate(() => sessionStorage.clear());
    await page.goto("about:blank");
    wallet.wake();
    await chain.anvil.mine({ blocks: 2, interval: 600 });
    await page.goto(`${server.url}/#/start`);
    await expectText(page.getByRole("main"), "This creation was begun earlier");
    await expectAccessible(page, "start-begun");
    await create();
    await expectText(page.getByRole("main"), "Your Covenant is created");

    const { node } = chain.connection;
    expect(await node.getTransactionCount(sandboxAccount("owner"))).toBe(SHARED.length + 1);
    const { mandate } = await Covenant.status(await Covenant.connect({ covenant: created(), rpc: [chain.url] }));
    expect(mandate.payments.payees).toMatchObject([{ name: "Figma", address: NEW_PAYEE }]);
    await page.getByRole("link", { name: "Create a new Covenant" }).click();
    await button(page, "Continue").waitFor();
    expect(await page.getByRole("main").innerText()).not.toMatch(/begun earlier|Read it back/);
  });

  it("creates an oracle for a mandate with stocks, and gives the command that lets an agent trade", async () => {
    const { owner, oracle, agent } = sandbox.deployment.accounts;
    await injectWallet(page, sandbox, "owner");
    await page.goto(`${server.url}/#/start`);
    await button(page, "Continue").click();
    await button(page, "Connect browser wallet").click();
    await button(page, "Two stocks").click();
    await page.getByLabel("The updater's address").fill(owner);
    await button(page, "Create the Covenant").click();
    await expectText(dialog().getByRole("alert"), "The owner cannot also be the oracle's updater");
    await button(page, "Cancel").click();
    await page.getByLabel("The updater's address").fill(oracle);
    await expectAccessible(page, "start-stocks");
    await sandbox.anvil.setBalance({ address: oracle, value: 0n });
    await create();

    await page.getByLabel("Amount").fill("200");
    await button(page, "Deposit").click();
    await signAndSend(page);
    await page.getByLabel("Name").fill("trader");
    await page.getByLabel("Its address").fill(agent);
    await button(page, "Add the agent").click();
    await signAndSend(page);
    const prices = card(page, "Keep prices fresh");
    await expectAccessible(page, "setup-stocks");
    await button(prices, "Send gas").click();
    await signAndSend(page);

    const cwd = scratchFolder();
    writeFileSync(join(cwd, "deployment.json"), await downloaded(page, "Download the deployment file"));
    const command = await prices.locator("pre").innerText();
    const args = command.replace("covenant oracle run", "oracle once").split(" ");
    expect(await covenant(args, { cwd })).toMatchObject({ status: 0, stderr: "" });
    const connection = await Covenant.connect({ covenant: created(), rpc: [sandbox.url] });
    const buying = { side: "buy", token: "NVDAB", usd: "20" };
    expect(await Trade.send(connection, sandbox.as("agent"), buying)).toMatchObject({ execution: "completed" });
  });
}

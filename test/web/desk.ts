// The Desk's page when things go wrong.
import { parseEther } from "viem";
import { expect, it, onTestFinished } from "vitest";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { serveDesk } from "../../src/desk/http/serve.ts";
import { Intent } from "../../src/index.ts";
import { sandboxDesk, setLocks } from "../../src/scenarios/desk/arena.ts";
import { asOwner } from "../desk/support.ts";
import { button, card, connectWallet, expectText, goTo, signAndSend } from "./browser.ts";
import { injectWallet } from "./wallet.ts";

export function troubledDesk(sandbox, browser) {
  it("asks once after a lost reply, outlives a restart, warns an approver of a freeze, and cancels on chain", async () => {
    const { page } = browser;
    await setLocks(sandbox);
    const { connection, deployment } = sandbox;
    await send(
      connection,
      sandbox.as("owner"),
      covenantCall(connection, "setApprovers", [[deployment.accounts["council-1"]], 1]),
    );
    const desk = await sandboxDesk(sandbox);
    const serve = (port) =>
      serveDesk(desk, { port, token: "a token for the tests", webFolder: browser.folder, pollMs: 200 });
    let server = await serve(0);
    onTestFinished(() => server.stop().then(() => desk.close()));
    await injectWallet(page, sandbox, "owner");
    await page.goto(`${server.url}/#/desk`);
    await connectWallet(page);

    await page.route(/v1\/requests$/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await page.getByLabel("What to buy").fill("one large VPS for 2 months");
    await button(page, "Ask the agents").click();
    await expectText(card(page, "New request"), "The Desk does not answer");
    await button(page, "Ask the agents").click();
    await button(page, "Review and approve").waitFor();
    expect(desk.list(9)).toHaveLength(1);
    await goTo(page, "Inbox");
    await card(page, "Also waiting").getByRole("link", { name: "Desk: one large VPS for 2 months" }).click();
    await expectText(card(page, "Request"), "1 × Large VPS for 2 months");

    await server.stop();
    server = await serve(Number(new URL(server.url).port));
    await asOwner(sandbox, "freeze");
    await expectText(card(page, "Request"), /It cannot be paid now.*frozen/i);
    await button(page, "Review and approve").click();
    await expectText(page.getByRole("dialog"), "This needs the signature of an approver");
    await button(page, "Use sandbox account").click();
    await signAndSend(page);
    await expectText(card(page, "Request"), /Why it waits.*frozen/i);
    await expectText(card(page, "Timeline"), "Approved on chain");
    expect(await card(page, "Timeline").innerText()).not.toContain("at work");

    await button(page, "Connect as the owner").click();
    await button(page, "Use sandbox account").click();
    // With no gas, the payer can reject the hold only after the timeline's stream has ended.
    const payer = { address: deployment.accounts.agent };
    await sandbox.anvil.setBalance({ ...payer, value: 0n });
    await Promise.all([
      page.waitForResponse((response) => response.url().endsWith("/events") && response.status() === 204),
      button(page, "Cancel the request").click(),
    ]);
    await expectText(card(page, "Request"), /Not ended on chain.*rejects it in the Inbox.*too little ETH/);
    expect(await page.getByRole("main").innerText()).not.toContain("--");
    await sandbox.anvil.setBalance({ ...payer, value: parseEther("1") });
    await expectText(card(page, "Timeline"), "Its hold is rejected on chain");
    expect((await Intent.outcome(connection, desk.get(desk.list(1)[0].id).intentHash)).state).toBe("rejected");
  });
}

// Where the owner's key is not the only one: a timelock, a separate governor, and an approver with no gas.
import { parseEther } from "viem";
import { beforeEach, expect, it } from "vitest";
import { Covenant, Governance, Hold, Intent } from "../../src/browser.ts";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { seatCouncil } from "../../src/sandbox/council.ts";
import { moved } from "../../src/scenarios/story.ts";
import {
  button,
  card,
  connectWallet,
  downloaded,
  expectAccessible,
  expectText,
  jsonFile,
  signAndSend,
  useServer,
} from "./browser.ts";
import { NEW_PAYEE, payAs } from "./story.ts";
import { injectWallet } from "./wallet.ts";

export function otherSigners(sandbox, browser) {
  const server = useServer(sandbox, browser);
  let page;
  beforeEach(() => void ({ page } = browser));

  const status = () => Covenant.status(sandbox.connection);
  const dialog = () => page.getByRole("dialog");

  async function openAs(actor, path) {
    const wallet = await injectWallet(page, sandbox, actor);
    await page.goto(`${server.url}/#/${path}`);
    await connectWallet(page);
    return wallet;
  }

  async function signAsSuggested() {
    await button(page, "Use sandbox account").click();
    return signAndSend(page);
  }

  it("under a timelock, proposes to unfreeze, and cancels that", async () => {
    const { connection } = sandbox;
    await seatCouncil(connection, "timelock");
    await Covenant.freeze(connection, sandbox.as("guardian"));
    await openAs("council-1", "governance");
    await button(page, "Unfreeze").click();
    await signAndSend(page);
    await expectText(card(page, "Proposals"), /waiting.*Scheduled, and ready at/);
    await button(page, "Cancel it").click();
    await signAndSend(page);
    await expectText(card(page, "Proposals"), "No proposal is open");
    expect((await status()).frozen).toBe(true);
  });

  it("has the owner and a separate governor sign a mandate in turns, across a reload", async () => {
    const { connection } = sandbox;
    await Governance.change(connection, sandbox.as("owner"), {
      change: "offer",
      role: "governor",
      account: "council-1",
    });
    await Governance.change(connection, sandbox.as("council-1"), { change: "accept", role: "governor" });
    await openAs("owner", "mandate");
    const text = `Pay Figma (${NEW_PAYEE}), $50 at a time, for 3 hours. NVDA only. Selling is allowed.`;
    await page.getByLabel("The rules, in English").fill(text);
    await button(page, "Sign the mandate").click();
    await expectText(dialog(), /the owner's part.*Let the governor make sales free.*Left for the governor: Set the/s);
    await expectText(dialog(), "To end it, revoke it under Agents.");
    await expectAccessible(page, "first-turn");
    await button(page, "Sign and send").click();
    await expectText(dialog(), /The owner's part is signed.*needs the signature of the governor/s);
    await dialog().getByText("If they sign on another device").click();
    await expectAccessible(page, "turns");
    await button(page, "Use sandbox account").click();
    await button(page, "Sign and send").click();
    await expectText(dialog(), /The governor's part is signed.*needs the signature of the owner/s);
    const { mandateVersion } = await status();

    // "For 3 hours" must not begin again, or the governor would be needed again.
    await sandbox.anvil.mine({ blocks: 2, interval: 600 });
    await page.reload();
    await button(page, "Sign the mandate").click();
    expect(await signAsSuggested()).toContain(`Name ${NEW_PAYEE} "Figma"`);
    await card(page, "In force").waitFor();
    expect(await status()).toMatchObject({
      mandateVersion,
      conditions: { sales: "free" },
      mandate: { limits: { perActionUsd: "50" }, payments: { payees: [{ name: "Figma", address: NEW_PAYEE }] } },
    });
  });

  it("lets an approver take a vote back, pay by one transaction, and with no gas by one signature that another sends", async () => {
    const { connection, deployment } = sandbox;
    const approver = deployment.accounts["council-1"];
    await send(connection, sandbox.as("owner"), covenantCall(connection, "setApprovers", [[approver], 1]));
    const repeat = async () => (await payAs(sandbox, "stranger", "vendor-02", "12.5")).intent;
    const paidOnce = async (steps) => {
      const { changes } = await moved(sandbox, steps);
      expect(changes).toEqual({ "vault USDT": -parseEther("12.5"), "vendor-02 USDT": parseEther("12.5") });
    };
    await Hold.approve(connection, sandbox.as("council-1"), (await status()).holds[0].intent);
    const wallet = await openAs("council-1", "inbox");
    await button(page, "Take back").click();
    expect(await signAndSend(page)).toContain("It goes back to waiting");
    await paidOnce(async () => {
      await button(page, "Approve and pay").click();
      expect(await signAndSend(page)).not.toContain("without gas");
    });
    expect(wallet.sent).toHaveLength(2);

    await sandbox.anvil.setBalance({ address: approver, value: 0n });
    async function signedAnswer() {
      const text = await downloaded(page, "Sign without gas");
      await expectText(dialog(), "Signed, and not sent yet");
      await button(page, "Done").click();
      return text;
    }
    const held = await repeat();
    await button(page, "Approve and pay").click();
    await expectText(dialog(), "This account has little or no ETH for gas");
    await expectAccessible(page, "no-gas");
    await button(page, "Sign and send").click();
    await expectText(dialog().getByRole("alert"), /too little ETH for gas/);
    const approval = await signedAnswer();
    await page.getByLabel("a public note").fill("Paid twice already");
    await button(page, "Reject").click();
    const rejection = await signedAnswer();
    expect((await Intent.outcome(connection, held)).state).toBe("held");

    await button(page.getByRole("banner"), "council-1").click();
    await button(page, "Use sandbox account").click();
    await page.getByText("Send someone's signed answer").click();
    const drop = (text) => page.getByLabel("The answer that they signed").setInputFiles(jsonFile(text));
    await drop("{}");
    await expectText(page.getByRole("alert"), "file.json is not a signed answer");
    await sandbox.aside(async () => {
      await drop(rejection);
      expect(await signAndSend(page)).toContain("Paid twice already");
      expect((await Intent.outcome(connection, held)).rejection).toMatchObject({ by: approver });
    });
    await page.reload();
    await page.getByText("Send someone's signed answer").click();
    await paidOnce(async () => {
      await drop(approval);
      expect(await signAndSend(page)).toMatch(/in the name of council-1[^]*carried out, for \$12.50/);
    });
  });
}

// The long journeys, and what a sandbox hides: an empty chain, another browser, timed blocks, late finality and capped logs.
import { once } from "node:events";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { erc20Abi, numberToHex, parseEther } from "viem";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { Covenant, Governance, Payment } from "../../src/browser.ts";
import { seatCouncil } from "../../src/sandbox/council.ts";
import { moved } from "../../src/scenarios/story.ts";
import { useSandbox } from "../support/sandbox.ts";
import { button, card, connectWallet, expectText, goTo, signAndSend, useBrowser } from "./browser.ts";
import { inFirefox } from "./firefox.ts";
import { otherSigners } from "./signers.ts";
import { hardStarts } from "./start.ts";
import { busyDay, bypass, NEW_PAYEE } from "./story.ts";
import { injectWallet } from "./wallet.ts";

const [BLOCK_SECONDS, FINALITY_BLOCKS, MOST_LOG_BLOCKS] = [2, 3n, 10];

/** The built app as plain files, and the chain through an endpoint that is as strict as a public one. */
async function openHost({ url, connection }, folder) {
  const logQueries = { refused: 0, served: 0 };
  async function answer(call) {
    const head = await connection.node.getBlockNumber({ cacheTime: 0 });
    const body = JSON.stringify(call).replaceAll('"finalized"', `"${numberToHex(head - FINALITY_BLOCKS)}"`);
    if (call.method === "eth_getLogs") {
      const [{ fromBlock, toBlock }] = JSON.parse(body).params;
      const [from, to] = [fromBlock, toBlock].map((block = "latest") => Number(block === "latest" ? head : block));
      const isRefused = !(to - from < MOST_LOG_BLOCKS);
      logQueries[isRefused ? "refused" : "served"] += 1;
      const error = { code: -32005, message: `exceed maximum block range: ${MOST_LOG_BLOCKS}` };
      if (isRefused) return { jsonrpc: "2.0", id: call.id, error };
    }
    return (await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body })).json();
  }
  const app = new Hono()
    .use(cors())
    .post("/rpc", async (context) => {
      const asked = await context.req.json();
      return context.json(await (Array.isArray(asked) ? Promise.all(asked.map(answer)) : answer(asked)));
    })
    .use(serveStatic({ root: folder }));
  const server = serve({ fetch: app.fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
  await once(server, "listening");
  const site = `http://127.0.0.1:${server.address().port}/`;
  return { site, rpc: `${site}rpc`, logQueries, close: () => server.close() };
}

const sandbox = useSandbox({ prepare: busyDay });
const browser = useBrowser();

describe("Start", () => hardStarts(sandbox, browser));
describe("other signers", () => otherSigners(sandbox, browser));
describe("in Firefox", () => inFirefox(sandbox, browser));

describe("with timed blocks and capped logs", () => {
  let host, page;
  beforeEach(async () => {
    host = await openHost(sandbox, browser.folder);
    ({ page } = browser);
  });
  afterEach(async () => {
    host.close();
    await sandbox.anvil.setAutomine(true);
  });
  const startBlocks = () => sandbox.anvil.setIntervalMining({ interval: BLOCK_SECONDS });

  it("an owner starts, adds an agent, edits the rules, answers holds and finds them", async () => {
    const field = (label) => page.getByLabel(label, { exact: true });
    await startBlocks();
    await injectWallet(page, sandbox, "owner");
    await page.goto(`${host.site}#/start`);
    await field("Endpoints").fill(host.rpc);
    await field("Stablecoin's address").fill(sandbox.deployment.tokens.USDT);
    await button(page, "Continue").click();
    await button(page, "Connect browser wallet").click();
    await field("The rules, in English").fill(`Pay Figma (${NEW_PAYEE}), $50 at a time. Ask me above $20.`);
    await button(page, "Create the Covenant").click();
    await button(page, "Sign and send").click();

    await field("Amount").fill("200");
    await button(page, "Deposit").click();
    await signAndSend(page);
    await field("Name").fill("bills");
    await field("Its address").fill(sandbox.deployment.accounts.agent);
    await button(page, "Add the agent").click();
    await signAndSend(page);

    await goTo(page, "Agents");
    const agent = page.getByRole("group", { name: "bills", exact: true });
    await agent.getByText("Change or revoke").click();
    await agent.getByLabel("Budget in dollars").fill("90");
    await agent.getByLabel("Period").selectOption("week");
    await button(agent, "Change the budget").click();
    await signAndSend(page);
    await expectText(agent, "a week$90 left of $90");

    await goTo(page, "Mandate");
    await field("Most at a time ($)").fill("40");
    await page.keyboard.press("Enter");
    await expectText(card(page, "Read-back"), "Per action: from $50 to $40");
    expect(await page.evaluate(() => document.activeElement.value)).toBe("40");
    await button(page, "Sign the mandate").click();
    await signAndSend(page);

    const covenant = new URL(page.url()).searchParams.get("contract");
    const connection = await Covenant.connect({ covenant, rpc: [sandbox.url] });
    const ask = (usd, ref) =>
      Payment.send(connection, sandbox.as("agent"), { payouts: [{ payee: "Figma", usd }], ref });
    expect((await ask("30", "INV-1")).outcome).toBe("held");
    await goTo(page, "Inbox");
    await button(page, "Approve and pay").click();
    await signAndSend(page);
    await ask("35", "INV-2");
    await expectText(card(page, "Held for approval"), "bills asks for $35");
    await page.getByLabel("a public note").fill("Not ours");
    await button(page, "Reject").click();
    await signAndSend(page);

    await goTo(page, "Activity");
    await expectText(card(page, "What happened"), /asked to pay Figma\$35rejected.*bills paid Figma\$30/);
    await field("Outcome").selectOption("completed");
    await field("Reference or hash").fill("inv-");
    await expectText(card(page, "What happened"), /1 line,.*bills paid Figma\$30/);
    await goTo(page, "Audit");
    await expectText(card(page, "Verify"), "CLEAN");
    const balance = { address: sandbox.deployment.tokens.USDT, abi: erc20Abi, functionName: "balanceOf" };
    expect(await connection.node.readContract({ ...balance, args: [NEW_PAYEE] })).toBe(parseEther("30"));
  });

  it("a withdrawal that is still pending leaves once, old votes are found, and a bypass shows once it is final", async () => {
    const { connection, deployment } = sandbox;
    await seatCouncil(connection, "safe");
    const proposal = await Governance.propose(connection, { change: "limits", limits: { perDayUsd: "800" } });
    await Governance.vote(connection, sandbox.as("council-3"), proposal);
    await sandbox.anvil.mine({ blocks: 4 * MOST_LOG_BLOCKS });
    const wallet = await injectWallet(page, sandbox, "owner");
    await page.goto(`${host.site}?rpc=${host.rpc}&contract=${deployment.covenant}`);
    await connectWallet(page);

    const { changes } = await moved(sandbox, async () => {
      await sandbox.anvil.setAutomine(false);
      await page.getByLabel("Amount").fill("100");
      await button(page, "Withdraw").click();
      wallet.next = "loses the reply";
      await button(page, "Sign and send").click();
      await page.getByRole("dialog").getByRole("alert").waitFor();
      // The second press comes before any block has the first.
      const [shown] = await Promise.all([
        signAndSend(page),
        expectText(page.getByRole("dialog"), "Waiting for the signature and the chain").then(startBlocks),
      ]);
      expect(shown).toContain("Nothing was sent twice");
    });
    expect(changes).toEqual({ "owner USDT": parseEther("100"), "vault USDT": -parseEther("100") });
    expect(wallet.sent).toHaveLength(1);

    await goTo(page, "Governance");
    await expectText(card(page, "Proposals"), /from \$500 to \$800.*1 of 2 votes/);
    await goTo(page, "Activity");
    await expectText(card(page, "Totals"), "Spent$122.50Held$12.50Refused$490");
    await goTo(page, "Audit");
    await expectText(card(page, "Verify"), "CLEAN");
    const swap = await bypass(sandbox);
    await expectText(card(page, "Verify"), new RegExp(`VIOLATION.*UNMATCHED_TRADE.*${swap}`));
    expect(host.logQueries.refused).toBeGreaterThan(0);
    expect(host.logQueries.served).toBeGreaterThan(0);
  });
});

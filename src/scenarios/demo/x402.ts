// An agent buys from an API that nobody listed, by the call.
import assert from "node:assert/strict";
import { type Address, parseUnits } from "viem";
import { covenantCall, send } from "../../client/covenant/connection.ts";
import { readState } from "../../client/covenant/state.ts";
import { planMandate, readMandateContext } from "../../client/mandate/current.ts";
import * as Tab from "../../client/tab/index.ts";
import * as Vault from "../../client/vault/index.ts";
import { dollars, parseUsd } from "../../core/amounts.ts";
import { compileMandate } from "../../mandate/index.ts";
import { fetchPaid } from "../../x402/index.ts";
import { balanceOf, moved, type Scene, type Stage } from "../story.ts";
import { startSeller } from "./seller.ts";

const TEXT = "Pay any API in USDC, up to $0.50 a call and $2,000 in all.";
/** The one vendor that the sandbox has never listed. */
const SELLER = "vendor-06";
const usdc = (dollars: string) => parseUnits(dollars, 6);

async function buyFrom(url: string, { sandbox, step, say }: Stage): Promise<void> {
  const { connection, deployment } = sandbox;
  const [owner, agent] = [sandbox.as("owner"), sandbox.as("agent")];
  const get = (path: string) => fetchPaid(connection, agent, { url: url + path }, { allowPrivate: true });

  await step("The owner allows any API", async () => {
    const state = await readState(connection);
    const { mandate } = compileMandate(TEXT, await readMandateContext(connection, state));
    for (const call of (await planMandate(connection, state, mandate)).transactions)
      await send(connection, owner, call);
    await Vault.deposit(connection, owner, { amount: "20", token: "USDC" });
    assert.equal((await readState(connection)).conditions.unlistedPerPayment, usdc("0.50"));
    say(`"${TEXT}"`);
    return `"${TEXT}"`;
  });
  await step("The agent buys a one-cent forecast", async () => {
    const { result, changes } = await moved(sandbox, () => get("/forecast"));
    assert.deepEqual(
      [result.status, changes],
      [200, { "vault USDC": -usdc("0.10"), [`${SELLER} USDC`]: usdc("0.01") }],
    );
    say(
      `One decision puts ${dollars(parseUsd(result.decision?.usd ?? "0"))} on a tab for one seller. It pays $${result.paidUsd} for ${result.body}.`,
    );
    return `one decision put $0.10 on a tab, which paid $0.01 for ${result.body}`;
  });
  await step("It buys two more", async () => {
    const { result, changes } = await moved(sandbox, async () => [await get("/forecast"), await get("/forecast")]);
    assert.deepEqual(
      [result.map(({ decision }) => decision), changes],
      [[null, null], { [`${SELLER} USDC`]: usdc("0.02") }],
    );
    say("The tab pays for two more calls, and the agent sends no transaction.");
    return "the tab paid, with no transaction of the agent's";
  });
  await step("It asks for a $5 report", async () => {
    const { result, changes } = await moved(sandbox, () => get("/report"));
    assert.deepEqual([result.status, result.decision?.reasons, changes], [402, ["NotionalExceeded"], {}]);
    return `denied: ${result.decision?.explanations[0]?.message}`;
  });
  await step("The guardian freezes", async () => {
    await send(connection, sandbox.as("guardian"), covenantCall(connection, "freeze", []));
    const { result, changes } = await moved(sandbox, () => get("/forecast"));
    const [tab] = await Tab.list(connection);
    assert.deepEqual([result.decision?.reasons, tab?.stoppedBy, changes], [["Frozen"], ["Frozen"], {}]);
    return `the next call is denied, and the tab pays nobody, though it holds $${tab?.balance}`;
  });
  await step("The owner closes the tab", async () => {
    await Tab.close(connection, owner, "all");
    assert.equal(await balanceOf(sandbox, deployment.tokens.USDC as Address, deployment.vault), usdc("19.97"));
    say("A $5 report is denied. The owner closes the tab, and $0.07 is back in the Vault.");
    return "$0.07 is back in the Vault";
  });
}

export const x402Scene: Scene = {
  title: "An agent buys from an x402 seller",
  chapter: "An agent pays a web API by the call, with x402",
  aside: true,
  async play(stage) {
    const { sandbox } = stage;
    const seller = await startSeller(sandbox.connection.node, sandbox.as("relayer"), {
      usdc: sandbox.deployment.tokens.USDC as Address,
      payTo: sandbox.as(SELLER).address,
      goods: { "/forecast": ["0.01", { tomorrow: "rain" }], "/report": ["5", { pages: 40 }] },
    });
    await buyFrom(seller.url, stage).finally(seller.stop);
  },
};

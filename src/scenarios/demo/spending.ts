// What a mandate allows: trades in both modes, a basket, and a repeat that the owner approves.
import assert from "node:assert/strict";
import { parseEther } from "viem";
import { readState } from "../../client/covenant/state.ts";
import { dollars } from "../../core/amounts.ts";
import { send } from "../../client/covenant/connection.ts";
import { pay, submit, trade } from "../../client/intent/send.ts";
import { approveCall, findIntent, submissionOf } from "../../client/hold/holds.ts";
import type { TradeRequest } from "../../client/intent/build.ts";
import type { Decision } from "../../client/decision/decision.ts";
import { tradeFromWallet } from "../../client/wallet/wallet.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { moved, type Scene } from "../story.ts";

const rounded = (amount: string): string => amount.replace(/(\.\d{4})\d+/, "$1…");

async function tradeAndCheck(sandbox: Sandbox, holder: "vault" | "wallet", request: TradeRequest): Promise<string> {
  const { connection } = sandbox;
  const { result, changes } = await moved<Decision>(sandbox, () =>
    holder === "vault"
      ? trade(connection, sandbox.as("agent"), request)
      : tradeFromWallet(connection, sandbox.as("wallet"), request),
  );
  assert.deepEqual([result.reasons, result.execution], [[], "completed"]);
  assert.ok(result.fill);
  const { tokenIn, amountIn, tokenOut, amountOut } = result.fill;
  assert.deepEqual(changes, {
    [`${holder} ${tokenIn}`]: -parseEther(amountIn),
    [`${holder} ${tokenOut}`]: parseEther(amountOut),
  });
  return `${rounded(amountIn)} ${tokenIn} out, ${rounded(amountOut)} ${tokenOut} in`;
}

const vaultScene: Scene = {
  title: "The agent trades from the Vault, on PancakeSwap V3",
  chapter: "Under another mandate, an agent trades stocks and pays bills",
  async play({ sandbox, step, say }) {
    const { perAction, perDay, total } = (await readState(sandbox.connection)).limits;
    say(
      `It may spend ${dollars(perAction)} at a time, ${dollars(perDay)} in any 24 hours and ${dollars(total)} in all.`,
    );
    await step("Buy $25 of NVDAB", async () => {
      const fill = await tradeAndCheck(sandbox, "vault", { side: "buy", token: "NVDAB", usd: "25" });
      say(`It buys $25 of a play Nvidia token on PancakeSwap: ${fill}.`);
      return fill;
    });
    await step("Sell $10 of it", () => tradeAndCheck(sandbox, "vault", { side: "sell", token: "NVDAB", usd: "10" }));
  },
};

export const walletScene: Scene = {
  title: "The agent's own wallet trades: commit, swap, settle",
  async play({ sandbox, step }) {
    await step("Buy $25 of AAPLB", () => tradeAndCheck(sandbox, "wallet", { side: "buy", token: "AAPLB", usd: "25" }));
    await step("Sell $10 of it", () => tradeAndCheck(sandbox, "wallet", { side: "sell", token: "AAPLB", usd: "10" }));
  },
};

const BASKET = {
  payouts: [
    { payee: "vendor-01", usd: "12" },
    { payee: "vendor-02", usd: "6" },
  ],
};
const BASKET_PAID = {
  "vault USDT": -parseEther("18"),
  "vendor-01 USDT": parseEther("12"),
  "vendor-02 USDT": parseEther("6"),
};

const payingScene: Scene = {
  title: "The agent pays, and a retry reaches a person",
  async play({ sandbox, step, say }) {
    const { connection } = sandbox;
    const agent = sandbox.as("agent");
    await step("Pay two vendors in one basket", async () => {
      const { result, changes } = await moved(sandbox, () => pay(connection, agent, BASKET));
      assert.deepEqual([result.execution, changes], ["completed", BASKET_PAID]);
      return "vendor-01 has 12 USDT more, and vendor-02 has 6";
    });

    const retry = await moved(sandbox, () => pay(connection, agent, BASKET));
    await step("Send the same basket again", async () => {
      assert.deepEqual([retry.result.outcome, retry.result.reasons, retry.changes], ["held", ["Repeat"], {}]);
      say(`It sends one $${retry.result.usd} payment twice. The first is paid, and the repeat is held for the owner.`);
      return "held as a Repeat, and nothing moved";
    });

    await step("The owner approves its hash", async () => {
      const held = await findIntent(connection, retry.result.intent);
      await send(connection, sandbox.as("owner"), approveCall(connection, held.intent));
      const { result, changes } = await moved(sandbox, () => submit(connection, agent, submissionOf(held)));
      assert.deepEqual([result.execution, changes], ["completed", BASKET_PAID]);
      return "submitted again, and paid";
    });
  },
};

export const spendingScenes: Scene[] = [vaultScene, walletScene, payingScene];

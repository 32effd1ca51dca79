// What a mandate refuses. Each denial is a real transaction, and goes on the record.
import assert from "node:assert/strict";
import { chainTime } from "../../chain/node.ts";
import { covenantCall, send } from "../../client/covenant/connection.ts";
import { pay, trade } from "../../client/intent/send.ts";
import type { PaymentRequest, TradeRequest } from "../../client/intent/build.ts";
import type { Decision } from "../../client/decision/decision.ts";
import { readStatus } from "../../client/covenant/status.ts";
import { dollars, parseUsd } from "../../core/amounts.ts";
import type { Reason } from "../../core/reasons.ts";
import { DAY, HOUR, isoTime, MINUTE } from "../../core/time.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { answerTo, moved, type Scene } from "../story.ts";

const paying = (sandbox: Sandbox, payee: string, usd: string, more: Partial<PaymentRequest> = {}) =>
  pay(sandbox.connection, sandbox.as("agent"), { payouts: [{ payee, usd }], ...more });

const buying = (sandbox: Sandbox, token: string, more: Partial<TradeRequest> = {}) =>
  trade(sandbox.connection, sandbox.as("agent"), { side: "buy", token, usd: "20", ...more });

async function denied(sandbox: Sandbox, reasons: Reason[], ask: () => Promise<Decision>): Promise<Decision> {
  const { result, changes } = await moved(sandbox, ask);
  assert.deepEqual([result.outcome, result.reasons, changes], ["denied", reasons, {}]);
  assert.ok(result.tx, "The denial was not recorded.");
  return result;
}

const refusedScene: Scene = {
  title: "The agent is refused: each denial is recorded, and moves nothing",
  async play({ sandbox, step, say }) {
    const { connection, deployment } = sandbox;
    let refusals = 0;
    const refuse = (title: string, reasons: Reason[], ask: () => Promise<Decision>) =>
      step(title, async () => {
        await denied(sandbox, reasons, ask);
        refusals++;
        return reasons.join(", ");
      });

    await step("Pay $250 at once", async () => {
      const ask = () => paying(sandbox, "vendor-03", "250");
      const denial = await denied(sandbox, ["NotionalExceeded"], ask);
      const { usd, reasons, maxUsd, unguardedUsd = "0" } = denial;
      say(`It tries to pay $${usd}. ${answerTo(denial)}`);
      return `${reasons.join()}; ${dollars(parseUsd(maxUsd))} would pass, and an unguarded wallet would have lost ${dollars(parseUsd(unguardedUsd))}`;
    });
    await refuse("Pay an unlisted vendor", ["PayeeNotAllowed"], () => paying(sandbox, "vendor-06", "10"));
    await refuse("Pay in a stock", ["TokenNotAllowed"], () => paying(sandbox, "vendor-03", "0.01", { token: "NVDAB" }));
    await refuse("Pay with USDC that is not there", ["InsufficientFunds"], () =>
      paying(sandbox, "vendor-03", "10", { token: "USDC" }),
    );
    const deadline = await chainTime(connection.node);
    await refuse("Send an intent too late", ["IntentExpired"], () => paying(sandbox, "vendor-03", "10", { deadline }));
    await refuse("Buy with 5% of slippage", ["SlippageTooLoose"], () => buying(sandbox, "NVDAB", { slippageBps: 500 }));

    await sandbox.postPrices({ TSLAB: { halted: true } });
    await refuse("Buy through a halt", ["OracleHalted"], () => buying(sandbox, "TSLAB"));
    await sandbox.postPrices({ TSLAB: { halted: false } });

    await send(connection, sandbox.as("owner"), covenantCall(connection, "freeze", []));
    await refuse("Pay while the owner has frozen it", ["Frozen"], () => paying(sandbox, "vendor-03", "10"));
    await send(connection, sandbox.as("owner"), covenantCall(connection, "unfreeze", []));
    say(`${refusals} more tries are denied, each with its reason on the public record.`);

    await step("A stranger uses the agent's grant", async () => {
      const { records, grants } = await readStatus(connection);
      const grant = grants.find(({ key }) => key === deployment.accounts.agent)?.id;
      const request = { payouts: [{ payee: "vendor-03", usd: "10" }], grant };
      const attempt = () => assert.rejects(pay(connection, sandbox.as("stranger"), request), /NotAgent/);
      const { changes } = await moved(sandbox, attempt);
      assert.deepEqual([changes, (await connection.read.status()).head.count], [{}, records]);
      return "reverts with NotAgent, and cannot even write to the record";
    });
  },
};

const midnightScene: Scene = {
  title: "A day is any 24 hours",
  aside: true,
  async play({ sandbox, step }) {
    const midnight = (Math.floor((await chainTime(sandbox.connection.node)) / DAY) + 3) * DAY;
    await step("Spend all $500 just before midnight", async () => {
      await sandbox.warpTo(midnight - 2 * MINUTE);
      for (const vendor of [1, 2, 3, 4, 5]) await paying(sandbox, `vendor-0${vendor}`, "100");
      const { left, time } = await readStatus(sandbox.connection);
      assert.equal(left.dayUsd, "0");
      return `nothing left at ${time}`;
    });
    await step("Pay $1 just after", async () => {
      await sandbox.warpTo(midnight + MINUTE);
      const { retryAt } = await denied(sandbox, ["DailyNotionalExceeded"], () => paying(sandbox, "vendor-01", "1"));
      return `DailyNotionalExceeded, until ${retryAt}`;
    });
    await step("Pay $1 after 25 hours", async () => {
      await sandbox.warpTo(midnight + 25 * HOUR);
      assert.equal((await paying(sandbox, "vendor-01", "1")).execution, "completed");
      return `paid at ${isoTime(midnight + 25 * HOUR)}`;
    });
    await step("Buy on a price that is days old", async () => {
      const { reasons } = await denied(sandbox, ["OracleStale"], () => buying(sandbox, "NVDAB"));
      return reasons.join();
    });
  },
};

export const denialScenes: Scene[] = [refusedScene, midnightScene];

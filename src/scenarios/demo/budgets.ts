// A monthly budget that two agents share, from the owner's English to its renewal.
import assert from "node:assert/strict";
import { parseEther } from "viem";
import { send } from "../../client/covenant/connection.ts";
import { pay } from "../../client/intent/send.ts";
import { planMandate, readMandateContext } from "../../client/mandate/current.ts";
import { readState } from "../../client/covenant/state.ts";
import { readStatus } from "../../client/covenant/status.ts";
import { MINUTE, secondsOf } from "../../core/time.ts";
import { compileMandate } from "../../mandate/index.ts";
import type { Actor } from "../../sandbox/cast.ts";
import { moved, type Scene } from "../story.ts";

const TEXT = "Pay vendor-01 and vendor-02, $400 a month. ops-bot gets $300 a month and research-bot gets $200 a month.";
const KEYS = { "ops-bot": "council-1", "research-bot": "council-2" } as const satisfies Record<string, Actor>;
type Bot = keyof typeof KEYS;

export const budgetScene: Scene = {
  title: "Two agents share a monthly budget",
  aside: true,
  async play({ sandbox, step }) {
    const { connection } = sandbox;
    const paying = (bot: Bot, usd: string) =>
      moved(sandbox, () => pay(connection, sandbox.as(KEYS[bot]), { payouts: [{ payee: "vendor-01", usd }] }));
    async function paid(bot: Bot, usd: string) {
      const { changes } = await paying(bot, usd);
      assert.deepEqual(changes, { "vault USDT": -parseEther(usd), "vendor-01 USDT": parseEther(usd) });
    }
    async function refused(bot: Bot, usd: string, slice: string) {
      const { result, changes } = await paying(bot, usd);
      assert.deepEqual([result.reasons, result.budget?.slice, changes], [["BudgetExceeded"], slice, {}]);
      return result;
    }

    // In a month of its own, since a new budget starts from what was already spent in the running one.
    await sandbox.warpTo((await readState(connection)).periodEnds.month);
    await step("The owner writes the mandate", async () => {
      const state = await readState(connection);
      const agents = Object.fromEntries(Object.entries(KEYS).map(([bot, actor]) => [bot, sandbox.as(actor).address]));
      const { mandate } = compileMandate(TEXT, { ...(await readMandateContext(connection, state)), agents });
      const { transactions } = await planMandate(connection, state, mandate);
      for (const call of transactions) await send(connection, sandbox.as("owner"), call);
      const { budgets, grants } = await readStatus(connection);
      const monthly = [...budgets, ...grants.flatMap((grant) => grant.budgets)].map(
        ({ usd, period }) => `${usd}/${period}`,
      );
      assert.deepEqual(monthly, ["400/month", "300/month", "200/month"]);
      return `"${TEXT}"`;
    });
    await step("ops-bot pays all of its $300", async () => {
      await paid("ops-bot", "300");
      const { explanations } = await refused("ops-bot", "1", "grant");
      return `paid, and then refused: ${explanations[0]?.message}`;
    });
    await step("research-bot pays the month's last $100", async () => {
      await paid("research-bot", "100");
      assert.equal((await readStatus(connection)).budgets[0]?.leftUsd, "0");
      return "paid, which meets the $400 exactly";
    });

    await sandbox.warpTo((await readState(connection)).periodEnds.month - 10 * MINUTE);
    let renewsAt = "";
    await step("It asks for $50 more as the month ends", async () => {
      renewsAt = (await refused("research-bot", "50", "everything")).retryAt ?? "";
      assert.equal(secondsOf(renewsAt), (await readState(connection)).periodEnds.month);
      return `BudgetExceeded, though its own budget has room, until ${renewsAt}`;
    });
    await step("Both pay when the budget renews", async () => {
      await sandbox.warpTo(secondsOf(renewsAt));
      await paid("research-bot", "50");
      await paid("ops-bot", "300");
      return `$50 and $300 paid at ${renewsAt}`;
    });
  },
};

// A monthly budget that two agents share, from the owner's English through a hold and a denial to its renewal.
import assert from "node:assert/strict";
import { parseEther } from "viem";
import { send } from "../../client/covenant/connection.ts";
import * as Hold from "../../client/hold/index.ts";
import { pay } from "../../client/intent/send.ts";
import { planMandate, readMandateContext } from "../../client/mandate/current.ts";
import { readState } from "../../client/covenant/state.ts";
import { readStatus } from "../../client/covenant/status.ts";
import { MINUTE, secondsOf } from "../../core/time.ts";
import { compileMandate } from "../../mandate/index.ts";
import type { Actor } from "../../sandbox/cast.ts";
import { answerTo, moved, type Scene } from "../story.ts";

const TEXT =
  "Pay vendor-01 and vendor-02, $400 a month. Ask me above $150. ops-bot gets $300 a month and research-bot gets $200 a month.";
const KEYS = { "ops-bot": "council-1", "research-bot": "council-2" } as const satisfies Record<string, Actor>;
type Bot = keyof typeof KEYS;

export const budgetScene: Scene = {
  title: "Two agents share a monthly budget",
  chapter: "An owner writes a mandate, and a contract holds two agents to it",
  aside: true,
  async play({ sandbox, step, say }) {
    const { connection } = sandbox;
    const paying = (bot: Bot, usd: string) =>
      moved(sandbox, () => pay(connection, sandbox.as(KEYS[bot]), { payouts: [{ payee: "vendor-01", usd }] }));
    const payout = (usd: string) => ({ "vault USDT": -parseEther(usd), "vendor-01 USDT": parseEther(usd) });
    async function paid(bot: Bot, usd: string) {
      assert.deepEqual((await paying(bot, usd)).changes, payout(usd));
    }
    async function leftFor(bot: Bot) {
      const { grants } = await readStatus(connection);
      return grants.find(({ name }) => name === bot)?.budgets[0]?.leftUsd;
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
      say(`"${TEXT}"`);
      return `"${TEXT}"`;
    });
    await step("ops-bot pays $120", async () => {
      await paid("ops-bot", "120");
      const left = await leftFor("ops-bot");
      assert.equal(left, "180");
      say(`ops-bot pays vendor-01 $120 from the owner's Vault, and has $${left} left this month.`);
      return `paid, and $${left} is left`;
    });
    await step("Its last $180 waits for the owner", async () => {
      const { result, changes } = await paying("ops-bot", "180");
      assert.deepEqual([result.outcome, result.reasons, changes], ["held", ["ApprovalRequired"], {}]);
      say(`It asks for $${result.usd}. ${answerTo(result)}`);
      const approve = () => Hold.approve(connection, sandbox.as("owner"), result.intent, { send: true });
      assert.deepEqual((await moved(sandbox, approve)).changes, payout("180"));
      say("Nothing moves until the owner approves that one payment. Then it is paid.");
      return "held, approved and paid";
    });
    await step("It asks for $25 more", async () => {
      const denial = await refused("ops-bot", "25", "grant");
      say(`It asks for $${denial.usd} more. ${answerTo(denial)}`);
      return answerTo(denial);
    });
    await step("research-bot pays the month's last $100", async () => {
      await paid("research-bot", "100");
      assert.equal((await readStatus(connection)).budgets[0]?.leftUsd, "0");
      return "paid, which meets the $400 exactly";
    });

    await sandbox.warpTo((await readState(connection)).periodEnds.month - 10 * MINUTE);
    let renewsAt = "";
    await step("It asks for $50 more as the month ends", async () => {
      const { retryAt, budget } = await refused("research-bot", "50", "everything");
      renewsAt = retryAt ?? "";
      assert.equal(secondsOf(renewsAt), (await readState(connection)).periodEnds.month);
      say(`research-bot pays $100 and is then denied $50, since the two have spent their shared $${budget?.usd}.`);
      return `BudgetExceeded, though its own budget has room, until ${renewsAt}`;
    });
    await step("Both pay when the budget renews", async () => {
      await sandbox.warpTo(secondsOf(renewsAt));
      await paid("research-bot", "50");
      await paid("ops-bot", "150");
      say(`On ${renewsAt.slice(0, 10)} the budgets renew, and both pay again.`);
      return `$50 and $150 paid at ${renewsAt}`;
    });
  },
};

import { generatePrivateKey } from "viem/accounts";
import { expect, it, vi } from "vitest";
import { readGrant, readGrants } from "../../src/client/grant/grants.ts";
import { sendIntent, signIntent } from "../../src/client/intent/submit.ts";
import { amountFor, parseUsd } from "../../src/core/amounts.ts";
import { DAY } from "../../src/core/time.ts";
import { createGuard } from "../../src/desk/guard/guard.ts";
import { deskChainOf } from "../../src/desk/chain.ts";
import { buyPlan } from "../../src/desk/plan/buy.ts";
import { issuePlan } from "../../src/desk/plan/issue.ts";
import { makePlan } from "../../src/desk/plan/plan.ts";
import { agreeableOwner } from "../../src/desk/owner.ts";
import { moved } from "../../src/scenarios/story.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { sample } from "./fixtures.ts";
import { changeMandate, paying } from "./support.ts";

const world = useSandbox();
const seed = generatePrivateKey();

function teamOf() {
  const ledger = deskChainOf(world.connection);
  return { market: sample, ledger, guard: createGuard(sample, ledger), grant: 1, evidenceKey: seed };
}
const issue = (plan, agent = world.as("agent")) => issuePlan(teamOf().ledger, plan, agent, seed);
const grantCount = async () => (await world.connection.read.status()).grantCount;

it(
  "issues a 121-node tree with no model, whose leaves together cannot outspend the root",
  { timeout: 600_000 },
  async () => {
    const { connection } = world;
    await changeMandate(world, { repeatWindow: 0, limits: { actionsPerDay: 200 } });
    const plan = await makePlan(teamOf(), { list: "81 mailboxes", floorUsd: "2", fanOut: 3 });
    expect([plan.advice.outcome, plan.root.budgetUsd]).toEqual(["unavailable", "153.9"]);
    const issued = await issue(plan);

    const grants = await readGrants(connection);
    const [root, ...below] = issued.map(({ grant }) => grants[grant - 1]);
    expect([grants.length - 2, new Set([root, ...below].map(({ key }) => key)).size]).toEqual([121, 121]);
    expect(below.filter(({ budget, parent }) => 3n * budget !== grants[parent - 1].budget)).toEqual([]);

    const { now, mandateVersion } = await teamOf().ledger.terms();
    let nonce = 0;
    const paymentBy = ({ grant }, usd) => ({
      header: { grant, nonce: nonce++, deadline: now + DAY, mandateVersion, evidence: sample.hash },
      token: plan.token,
      payouts: [{ payee: plan.root.payees[0], amount: amountFor(parseUsd(usd), 18) }],
    });
    const relay = async (leaf, usd) =>
      sendIntent(connection, world.as("agent"), await signIntent(connection, leaf.key, paymentBy(leaf, usd))).then(
        () => "paid",
        ({ message }) => /BudgetExceeded/.exec(message)?.[0] ?? message,
      );
    const leaves = issued.filter(({ node }) => node.children.length === 0);

    const { result, changes } = await moved(world, async () => {
      expect(await relay(leaves[0], "1.900001")).toBe("BudgetExceeded");
      // The root spends ten leaves' worth itself, so the leaves' own budgets now come to more than it has left.
      expect(await relay(issued[0], "19")).toBe("paid");
      const outcomes = [];
      for (const leaf of leaves) outcomes.push(await relay(leaf, "1.9"));
      return outcomes;
    });
    expect(result).toEqual([...Array(71).fill("paid"), ...Array(10).fill("BudgetExceeded")]);
    expect(changes).toEqual(paying({ "vendor-04": 153.9 }));
    expect(await readGrant(connection, root.id)).toMatchObject({ spent: root.budget, room: 0n });
  },
);

it("issues no grant of a plan that breaks a bound anywhere", async () => {
  await expect(makePlan(teamOf(), { list: "20 VPS", budgetUsd: "239.99" })).rejects.toThrow("over the ceiling");
  await expect(makePlan(teamOf(), { list: "a VPS for a year" })).rejects.toThrow("A single vps-small costs $144");
  const plan = await makePlan(teamOf(), { list: "20 VPS", budgetUsd: "240" });
  plan.root.children[2].payees.push(world.deployment.payees["vendor-02"]);
  await expect(issue(plan)).rejects.toThrow("scope at 1.3");
  expect(await grantCount()).toBe(2);
});

it("issues only what is missing after it was cut short", async () => {
  const plan = await makePlan(teamOf(), { list: "20 VPS" });
  const agent = world.as("agent");
  const send = vi
    .fn()
    .mockImplementationOnce((call) => agent.send(call))
    .mockRejectedValue(new Error("cut short"));
  await expect(issue(plan, { ...agent, send })).rejects.toThrow("cut short");
  expect(await grantCount()).toBe(3);
  for (let run = 0; run < 2; run++) expect((await issue(plan)).map(({ grant }) => grant)).toEqual([3, 4, 5, 6]);
  expect(await grantCount()).toBe(6);
});

it("buys on the next day the shares that the daily cap stopped, and only those", async () => {
  await changeMandate(world, { limits: { perDay: parseUsd("170") } });
  const team = { ...teamOf(), database: `${scratchFolder()}/desk.db` };
  const plan = await makePlan(team, { list: "20 VPS" });
  const issued = await issue(plan);
  const actors = { relayer: world.as("agent"), owner: agreeableOwner(world.as("owner")) };
  const buy = () =>
    moved(world, async () => (await buyPlan(team, plan, issued, actors)).map(({ request }) => request.state));

  expect(await buy()).toEqual({ result: ["paid", "paid", "blocked"], changes: paying({ "vendor-01": 168 }) });
  await world.warpTo((await team.ledger.now()) + DAY + 60);
  expect(await buy()).toEqual({ result: ["paid", "paid", "paid"], changes: paying({ "vendor-01": 72 }) });
});

// Covenant under the mandate that a user gets from one sentence, and what each further rule adds to it.
import { type Address, zeroAddress } from "viem";
import type { Node } from "../../src/chain/node.ts";
import { planFirstMandate } from "../../src/client/mandate/current.ts";
import { parseUsd } from "../../src/core/amounts.ts";
import { zoneOf } from "../../src/core/calendar.ts";
import { namedBudget, type RawBudget, rawBudgets } from "../../src/core/enums.ts";
import { type Budget, type GrantTerms, RIGHTS } from "../../src/core/terms.ts";
import { compileMandate } from "../../src/mandate/compile.ts";
import { type Case, Deployment, dollars, entryOf } from "./deployment.ts";
import {
  AGENT,
  AMOUNT,
  type Bench,
  Everyday,
  fund,
  gasToPay,
  type Measured,
  OWNER,
  type Pay,
  PAYEES,
  STRANGER,
} from "./method.ts";
import { DAY, START } from "./rig.ts";
import type { SharedCode } from "./shared.ts";

const FEBRUARY = START + 31 * DAY;
/** A rule is switched on one payment before those that count, since that one pays for its new storage. */
const BEFORE_A_RULE = Everyday.UNCOUNTED - 1;

const monthly = (slice: Budget["slice"], account: Address = zeroAddress): Budget => ({
  slice,
  account,
  period: "month",
  amount: parseUsd("5000"),
  spent: 0n,
  endsAt: 0,
});

/** Made as `covenant deploy` makes it, from a text that leaves all but the budget and the count to the compiler. */
export async function everydayDeployment(bench: Bench, shared: SharedCode, vendors: Address[]): Promise<Deployment> {
  const { rig, token } = bench;
  const payees = Object.fromEntries(vendors.map((vendor, i) => [`vendor-0${i + 1}`, vendor]));
  const text = `Pay ${Object.keys(payees).join(", ")}. Spend at most $5,000 a month.`;
  const { mandate } = compileMandate(text, { now: rig.now, payees });
  const deployment = { chainId: rig.node.chain.id, payees, accounts: {}, tokens: {} };
  const site = { node: rig.node as unknown as Node, deployment, stablecoins: [token.address], now: rig.now };
  const { transactions } = await planFirstMandate(site, { ...mandate, agents: [{ name: "ops-bot", address: AGENT }] });
  return Deployment.create(
    bench,
    shared,
    transactions.map(({ data }) => data),
  );
}

const payOn =
  (deployment: Deployment): Pay =>
  (payouts) =>
    deployment.pay(payouts);

export const everydayOn = (deployment: Deployment, made = 0) => new Everyday(deployment, payOn(deployment), made);

async function budgetsOf({ rig, covenant }: Deployment): Promise<Budget[]> {
  return (await rig.read<{ budgets: RawBudget[] }>(covenant, "mandateDetails")).budgets.map(namedBudget);
}

async function addBudget(deployment: Deployment, budget: Budget): Promise<void> {
  const budgets = rawBudgets([...(await budgetsOf(deployment)), budget]);
  await deployment.rig.send(OWNER, deployment.covenant, "setBudgets", budgets);
}

/** The figure counts only if the budget was charged for every payment, and a repeat is held. */
async function everyday(deployment: Deployment): Promise<Measured> {
  const { rig, token } = deployment;
  const payout = { payee: PAYEES[0]!, amount: AMOUNT };
  const start = await rig.balanceOf(token, payout.payee);
  const gas = await everydayOn(deployment).mean();
  await deployment.pay([payout]);
  const again = entryOf(await deployment.pay([payout]));
  if (again.kind !== "Payment" || again.reasons.join() !== "Repeat") throw new Error("A repeat was not held.");
  const [budget] = await budgetsOf(deployment);
  const paid = (await rig.balanceOf(token, payout.payee)) - start;
  if (budget?.period !== "month" || budget.spent !== dollars(paid)) throw new Error("No monthly budget was charged.");
  return { gas };
}

async function firstOfAMonth(deployment: Deployment): Promise<Measured> {
  deployment.rig.now = FEBRUARY - (Everyday.UNCOUNTED + 1) * Everyday.GAP;
  const payments = everydayOn(deployment);
  await payments.next(Everyday.UNCOUNTED);
  return { gas: await payments.next(1) };
}

/** These start from a Covenant that has made no payment. */
export const FRESH_CASES: Case[] = [
  ["pay-everyday", "the compiler's defaults and a monthly budget; payments over an hour apart", everyday],
  ["create", "one transaction, with 4 named payees, a budget and a grant", async (made) => ({ gas: made.creationGas })],
  ["everyday-new-month", "as pay-everyday, the first of a month", firstOfAMonth],
];

export const beginEveryday = (deployment: Deployment): Promise<number> => everydayOn(deployment).next(BEFORE_A_RULE);

const withRule =
  (switchOn: (deployment: Deployment) => Promise<unknown>, payee?: Address) =>
  async (deployment: Deployment): Promise<Measured> => {
    await switchOn(deployment);
    return { gas: await everydayOn(deployment, BEFORE_A_RULE).mean(payee) };
  };

async function editGrant({ rig, covenant, agent }: Deployment, changes: Partial<GrantTerms>, ...budgets: Budget[]) {
  const { terms } = await rig.read<{ terms: GrantTerms }>(covenant, "grantDetails", agent.grant);
  await rig.send(OWNER, covenant, "editGrant", agent.grant, { ...terms, ...changes }, rawBudgets(budgets));
}

async function allowUnlisted(deployment: Deployment): Promise<void> {
  await fund(deployment, STRANGER);
  await deployment.setConditions({ unlisted: "allowed", unlistedPerPayment: parseUsd("100") });
  await addBudget(deployment, monthly("unlisted"));
}

/** Every day but Sunday, on which none of these payments falls. */
const setHours = (deployment: Deployment) =>
  deployment.setConditions({
    zone: zoneOf("America/New_York", START, START + 365 * DAY),
    openHours: { weekdays: 0b0111111, from: 0, to: 24 * 60 },
  });

async function secondInsideTheWindow(deployment: Deployment): Promise<Measured> {
  const payments = everydayOn(deployment, BEFORE_A_RULE);
  await payments.next(1);
  return { gas: await gasToPay(deployment, payOn(deployment), [{ payee: PAYEES[0]!, amount: payments.newAmount() }]) };
}

/** These start from `beginEveryday`. */
export const RULE_CASES: Case[] = [
  [
    "everyday-payee-budget",
    "as pay-everyday, with a budget for the payee",
    withRule((deployment) => addBudget(deployment, monthly("payee", PAYEES[0]))),
  ],
  [
    "everyday-agent-budget",
    "as pay-everyday, with a budget for the agent",
    withRule((deployment) => editGrant(deployment, {}, monthly("grant"))),
  ],
  [
    "everyday-scoped",
    "as pay-everyday, by a grant with its own list of payees",
    withRule((deployment) => editGrant(deployment, { rights: RIGHTS.pay | RIGHTS.anyToken, payees: PAYEES })),
  ],
  ["everyday-hours", "as pay-everyday, with hours in New York", withRule(setHours)],
  [
    "everyday-reserve",
    "as pay-everyday, with a reserve",
    withRule((deployment) => deployment.setConditions({ reserve: parseUsd("1000") })),
  ],
  ["everyday-unlisted", "as pay-everyday, to an unlisted payee, with their budget", withRule(allowUnlisted, STRANGER)],
  ["everyday-same-payee", "another amount to the same payee, a minute later", secondInsideTheWindow],
];

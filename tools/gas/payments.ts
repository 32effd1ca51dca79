// Covenant's payment rows, under the rules that every mandate has.
import type { Address } from "viem";
import { encodeGuardPass, guardTypedData, hashIntent, type Payout } from "../../src/core/intent.ts";
import { type Agent, type Case, type Deployment, entryOf } from "./deployment.ts";
import {
  AGENT,
  AMOUNT,
  basketOf,
  gasOfSecond,
  gasToPay,
  type Measured,
  measure,
  OWNER,
  type Pay,
  PAYEES,
  STRANGER,
} from "./method.ts";
import { accountOf, addressOf, DAY, hashOf, HOUR } from "./rig.ts";

const RULES = "payee list; per-payment, daily and total caps; grant budget; replay; record";
const CROWD = { payees: 256, grants: 100, decisions: 200 };
const NONCES_IN_WORD = 64;

const ONE = basketOf(1);

const payAs =
  (deployment: Deployment, agent?: Agent): Pay =>
  (payouts) =>
    deployment.pay(payouts, agent);

const gasOf = (deployment: Deployment, payouts = ONE, pay = payAs(deployment)) => gasToPay(deployment, pay, payouts);

const plain = (deployment: Deployment, payouts: Payout[], agent?: Agent) =>
  measure(deployment, payAs(deployment, agent), payouts, { payeeList: true, paymentCap: true });

async function thirdInLine(deployment: Deployment): Promise<Measured> {
  const child = await deployment.issue(addressOf("child"), { parent: deployment.agent });
  return plain(deployment, ONE, await deployment.issue(addressOf("grandchild"), { parent: child }));
}

async function inACrowd(deployment: Deployment): Promise<Measured> {
  const more = Array.from(
    { length: CROWD.payees - PAYEES.length },
    (_, i) => `0x${hashOf(`${i}`).slice(26)}` as Address,
  );
  await deployment.setMandate({ payees: [...PAYEES, ...more] });
  for (let i = 1; i < CROWD.grants; i++) await deployment.issue(addressOf("child"), { parent: deployment.agent });
  for (let i = 0; i < CROWD.decisions; i++) await deployment.pay([{ payee: PAYEES[0]!, amount: AMOUNT / 10n }]);
  return { gas: await gasOf(deployment) };
}

async function withRepeatWindow(deployment: Deployment): Promise<Measured> {
  await deployment.setMandate({ repeatWindow: 600 });
  await gasOf(deployment, [{ payee: PAYEES[0]!, amount: 2n * AMOUNT }]);
  return { gas: await gasOf(deployment) };
}

/** The owner's approval is a transaction of its own, and is not counted. */
async function withThreeLocks(deployment: Deployment): Promise<Measured> {
  const { rig, covenant } = deployment;
  const [guard, rulesHash] = [accountOf("guard"), hashOf("rules")];
  const domain = { chainId: rig.node.chain.id, covenant: covenant.address };
  await deployment.setMandate({ approvalAbove: 0n, guard: guard.address, guardRules: rulesHash });
  const pay: Pay = async (payouts) => {
    const payment = await deployment.payment(payouts);
    const [intent, expiresAt] = [hashIntent(domain, payment), payment.header.deadline];
    const signature = await guard.signTypedData(guardTypedData(domain, { intent, rulesHash, expiresAt }));
    await rig.send(OWNER, covenant, "approve", intent, expiresAt);
    return deployment.submit(AGENT, payment, encodeGuardPass(expiresAt, signature));
  };
  return { gas: await gasOfSecond(deployment, pay, ONE) };
}

async function denied(deployment: Deployment): Promise<Measured> {
  await gasOf(deployment);
  const receipt = await deployment.pay([{ payee: STRANGER, amount: AMOUNT }]);
  const entry = entryOf(receipt);
  if (entry.kind !== "Payment" || entry.reasons.join() !== "PayeeNotAllowed") throw new Error("It was not denied.");
  return { gas: Number(receipt.gasUsed) };
}

async function afterHourlyPayments(deployment: Deployment, hours: number): Promise<Measured> {
  for (let hour = 0; hour < hours; hour++) {
    await gasOf(deployment);
    deployment.rig.now += HOUR;
  }
  return { gas: await gasOf(deployment) };
}

/** A word is filed only once the grant has left a nonce out. */
async function firstOfANonceWord(deployment: Deployment): Promise<Measured> {
  const first = await deployment.payment(ONE);
  await deployment.submit(AGENT, { ...first, header: { ...first.header, nonce: 1 } });
  for (let i = 2; i < NONCES_IN_WORD; i++) await deployment.pay(ONE);
  return { gas: await gasOf(deployment) };
}

/** Fills all 25 groups, then pays just before the newest ends, when the other 24 must be dropped at once. */
async function afterAFullWindow(deployment: Deployment): Promise<Measured> {
  const { rig, covenant } = deployment;
  for (let hour = 0; hour < 24; hour++) {
    await deployment.pay(ONE);
    rig.now += HOUR - 1;
    await deployment.pay(ONE);
    rig.now += 1;
  }
  await deployment.pay(ONE);
  const [, groups] = await rig.read<[unknown, unknown[]]>(covenant, "usage");
  if (groups.length !== 25) throw new Error("The window is not full.");
  rig.now += DAY - 61;
  return { gas: await gasOf(deployment) };
}

export const PAYMENT_CASES: Case[] = [
  ["pay", RULES, (deployment) => plain(deployment, ONE)],
  ["pay-depth-3", "as pay, with a budget on each of three grants", thirdInLine],
  ["pay-basket-4", "as pay, to four payees", (deployment) => plain(deployment, basketOf(4))],
  [
    "pay-scoped",
    "as pay, by a grant with its own payee and token lists",
    async (deployment) => plain(deployment, ONE, await deployment.issue(addressOf("clerk"), { scoped: true })),
  ],
  [
    "pay-crowded",
    `as pay, with ${CROWD.payees} payees, ${CROWD.grants} grants and ${CROWD.decisions} past decisions`,
    inACrowd,
  ],
  ["pay-repeat-window", "as pay, with the repeat window on", withRepeatWindow],
  ["pay-three-locks", "as pay, with the Guard's signature and the owner's approval", withThreeLocks],
  ["pay-denied", "a payment to a stranger, refused and recorded", denied],
  ["pay-new-hour", "as pay, the first of a new hour", (deployment) => afterHourlyPayments(deployment, 30)],
  ["pay-new-hour-early", "the same, the first 24 times", (deployment) => afterHourlyPayments(deployment, 1)],
  ["pay-new-nonce-word", `as pay, once in ${NONCES_IN_WORD} intents, after a skipped nonce`, firstOfANonceWord],
  ["pay-full-window", "as pay, when 24 hourly groups expire at once", afterAFullWindow],
];

// Signed payments that a relayer sends together, under the everyday mandate.
import type { Address } from "viem";
import { intentTypedData } from "../../src/core/intent.ts";
import type { Case, Deployment } from "./deployment.ts";
import { everydayOn } from "./everyday.ts";
import { Everyday, gasToPay, type Measured, type Pay, PAYEES } from "./method.ts";
import { accountOf, addressOf, calldata, HOUR } from "./rig.ts";

export const VENDORS = [...PAYEES, ...["5", "6", "7", "8"].map((n) => addressOf(`payee ${n}`))];
/** What each may use. What it leaves is not paid for. */
const GAS_EACH = 600_000;

/** Each payout as a signed payment of its own. */
const relaying =
  (deployment: Deployment): Pay =>
  async (payouts) => {
    const { rig, covenant } = deployment;
    const domain = { chainId: rig.node.chain.id, covenant: covenant.address };
    const { header, token } = await deployment.payment([]);
    const intents = payouts.map(async (payout, i) => {
      const payment = { header: { ...header, nonce: header.nonce + i }, token, payouts: [payout] };
      const signature = await accountOf("agent").signTypedData(intentTypedData(domain, payment));
      return { data: calldata(covenant, "pay", payment, signature, "0x"), gas: GAS_EACH };
    });
    return rig.send(addressOf("relayer"), covenant, "relay", await Promise.all(intents));
  };

/** The mean gas of a payment in the next batches, each of which comes over an hour after the last. */
async function nextBatches(deployment: Deployment, amounts: Everyday, payees: Address[], count: number) {
  let sum = 0;
  for (let i = 0; i < count; i++) {
    deployment.rig.now += HOUR;
    const payouts = payees.map((payee) => ({ payee, amount: amounts.newAmount() }));
    sum += await gasToPay(deployment, relaying(deployment), payouts);
  }
  return Math.round(sum / count / payees.length);
}

/** After the payments that `pay-everyday` leaves out. Eight batches go through a whole word of nonces. */
const steadyBatches = (payees: Address[]) => async (deployment: Deployment) => {
  const payments = everydayOn(deployment);
  await payments.next(Everyday.UNCOUNTED);
  return { gas: await nextBatches(deployment, payments, payees, 8) };
};

async function secondBatch(deployment: Deployment): Promise<Measured> {
  const payments = everydayOn(deployment);
  await nextBatches(deployment, payments, VENDORS, 1);
  return { gas: await nextBatches(deployment, payments, VENDORS, 1) };
}

export const BATCH_CASES: Case[] = [
  ["pay-batch-8", "each of eight signed payments to eight vendors", steadyBatches(VENDORS)],
  ["pay-batch-8-early", "the same, in a new Covenant's second batch", secondBatch],
  ["pay-batch-8-to-4", "each of eight signed payments to four vendors", steadyBatches([...PAYEES, ...PAYEES])],
];

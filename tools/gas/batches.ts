// Signed payments that a relayer sends together, under the everyday mandate.
import type { Address } from "viem";
import { intentTypedData, type Payout } from "../../src/core/intent.ts";
import type { Case, Deployment } from "./deployment.ts";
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

/** The gas for each payment of the second batch, which comes over an hour after the first. */
async function secondBatch(deployment: Deployment, payees: Address[]): Promise<Measured> {
  const pay = relaying(deployment);
  const amounts = new Everyday(deployment, pay);
  const batch = (): Payout[] => payees.map((payee) => ({ payee, amount: amounts.newAmount() }));
  await gasToPay(deployment, pay, batch());
  deployment.rig.now += HOUR;
  return { gas: Math.round((await gasToPay(deployment, pay, batch())) / payees.length) };
}

export const BATCH_CASES: Case[] = [
  ["pay-batch-8", "each of eight signed payments to eight vendors", (deployment) => secondBatch(deployment, VENDORS)],
  [
    "pay-batch-8-to-4",
    "each of eight signed payments to four vendors",
    (deployment) => secondBatch(deployment, [...PAYEES, ...PAYEES]),
  ],
];

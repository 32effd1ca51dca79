// Tabs and references, under the everyday mandate and after its first payments.
import { type Address, zeroAddress } from "viem";
import { type Case, type Deployment, entryOf } from "./deployment.ts";
import { AGENT, AMOUNT, Everyday, gasToPay, type Measured, PAYEES } from "./method.ts";

const PAYOUTS = [{ payee: PAYEES[0]!, amount: AMOUNT }];

/** The figure counts only if the tab got the money. */
async function fundTab(deployment: Deployment, to: Address): Promise<Measured & { tab: Address }> {
  const { rig, covenant, token } = deployment;
  rig.now += Everyday.GAP;
  const intent = { payment: await deployment.payment(PAYOUTS), tab: to };
  const receipt = await rig.send(AGENT, covenant, "fundTab", intent, "0x", "0x");
  const entry = entryOf(receipt);
  const tab = entry.kind === "Payment" && entry.paid[0] && entry.tab;
  if (!tab || (await rig.balanceOf(token, tab)) < AMOUNT) throw new Error("The tab was not funded.");
  return { gas: Number(receipt.gasUsed), tab };
}

async function topUp(deployment: Deployment): Promise<Measured> {
  const { gas } = await fundTab(deployment, (await fundTab(deployment, zeroAddress)).tab);
  return { gas };
}

async function close(deployment: Deployment): Promise<Measured> {
  const { tab } = await fundTab(deployment, zeroAddress);
  const receipt = await deployment.rig.send(AGENT, deployment.covenant, "closeTab", tab);
  return { gas: Number(receipt.gasUsed) };
}

async function withReference(deployment: Deployment): Promise<Measured> {
  const { rig, covenant } = deployment;
  rig.now += Everyday.GAP;
  const intent = { payment: await deployment.payment(PAYOUTS), ref: "INV-2027-0042", memo: "Hosting for January" };
  const pay = () => rig.send(AGENT, covenant, "payWithReference", intent, "0x", "0x");
  return { gas: await gasToPay(deployment, pay, PAYOUTS) };
}

/** These start from `beginEveryday`. */
export const TAB_CASES: Case[] = [
  ["everyday-reference", "as pay-everyday, with a reference and a memo", withReference],
  ["tab-open", "a Covenant's first tab, funded", async (made) => ({ gas: (await fundTab(made, zeroAddress)).gas })],
  ["tab-top-up", "more money for it, an hour later", topUp],
  ["tab-close", "its money back in the Vault, and credited", close],
];

import type { Hex } from "viem";
import type { Signer } from "../../chain/signer.ts";
import type { Payment } from "../../core/intent.ts";
import { outcomeOf } from "../../core/reasons.ts";
import { claimCommit } from "../wallet/commits.ts";
import type { Connection } from "../covenant/connection.ts";
import { buildPayment, buildTrade, type PaymentRequest, type TradeRequest } from "./build.ts";
import { decideOnce, inTurn, type SendOptions } from "./once.ts";
import { type Decision, decisionOf } from "../decision/decision.ts";
import { requireSignedFor, type SignedIntent, type Submission, sendIntent, verdictOn } from "./submit.ts";

export { previewIntent, previewPayment, previewTrade } from "../decision/preview.ts";

export interface PayOptions extends SendOptions {
  /** Gets the Guard's pass for the payment, where the mandate names a Guard. */
  guard?: (payment: Payment) => Promise<Hex>;
}

async function guarded(intent: Payment, { guard }: PayOptions): Promise<Submission> {
  return { intent, guardPass: await guard?.(intent) };
}

function decide(
  connection: Connection,
  signer: Signer,
  request: object,
  options: SendOptions,
  build: () => Promise<Submission>,
) {
  return inTurn(connection, signer, request, options, async (page): Promise<Decision> => {
    const { entry, resumed } = await decideOnce(connection, signer, page, build);
    await claimCommit(connection, signer, entry, options);
    return { ...(await decisionOf(connection, entry)), ...(resumed && { resumed }) };
  });
}

/**
 * Pays a basket from the Vault. A denial is sent and recorded too, and is a result, not an error. If this throws after
 * sending, call it again with the same request and journal: it finds the outcome and does not pay twice.
 *
 * @example const { outcome } = await pay(covenant, agent, { payouts: [{ payee: "vendor-01", usd: "10" }] });
 */
export const pay = (
  connection: Connection,
  signer: Signer,
  request: PaymentRequest,
  options: PayOptions = {},
): Promise<Decision> =>
  decide(connection, signer, request, options, async () =>
    guarded(await buildPayment(connection, signer.address, request), options),
  );

/**
 * Trades from the Vault, or with `fromWallet` opens a commit and no more. It is as safe to call again as `pay`.
 *
 * @example const { fill } = await trade(covenant, agent, { side: "buy", token: "NVDAB", usd: "25" });
 */
export const trade = (
  connection: Connection,
  signer: Signer,
  request: TradeRequest,
  options: SendOptions = {},
): Promise<Decision> =>
  decide(connection, signer, request, options, async () => ({
    intent: await buildTrade(connection, signer.address, request),
  }));

/**
 * Sends an intent that already exists: one that was held, or one that an agent signed. It is not sent where that would
 * use it up on a denial or hold it a second time; the result is then the preview, and has no `tx`.
 */
export async function submit(
  connection: Connection,
  signer: Signer,
  submission: Submission | SignedIntent,
  options: SendOptions = {},
): Promise<Decision> {
  if ("covenant" in submission) requireSignedFor(connection, submission);
  const verdict = await verdictOn(connection, submission);
  const outcome = outcomeOf(verdict.reasons);
  const isFirstHold = outcome === "held" && (await connection.read.markOf([verdict.subject])).heldIn === 0;
  if (outcome !== "allowed" && !isFirstHold) return decisionOf(connection, verdict);
  const entry = await sendIntent(connection, signer, submission);
  await claimCommit(connection, signer, entry, options);
  return decisionOf(connection, entry);
}

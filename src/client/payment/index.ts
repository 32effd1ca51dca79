// A basket of payouts from the Vault, in one stablecoin.
import type { Signer } from "../../chain/signer.ts";
import type { Connection } from "../covenant/connection.ts";
import { buildPayment, distantNonce, type PaymentRequest } from "../intent/build.ts";
import { pay, type PayOptions, previewPayment } from "../intent/send.ts";
import { type SignedIntent, signIntent } from "../intent/submit.ts";

/**
 * The decision that `send` would get now from a key, with no transaction.
 *
 * @example
 * const preview = await Payment.preview(covenant, agent.address, { payouts: [{ payee: "vendor-01", usd: "250" }] });
 * [preview.outcome, preview.maxUsd]; // => ["denied", "100"]
 */
export const preview = previewPayment;

/**
 * Pays a basket. A denial is sent and recorded too, and is a result, not an error. If this throws after sending, call
 * it again with the same request and journal: it finds the outcome and does not pay twice.
 *
 * @example
 * const { execution } = await Payment.send(covenant, agent, { payouts: [{ payee: "vendor-01", usd: "10" }] });
 * execution; // => "completed"
 */
export const send = pay;

/**
 * Signs a payment for anyone with gas to pass to `Intent.submit` or `Intent.batch`, and sends nothing.
 *
 * @example
 * const signed = await Payment.sign(covenant, agent, { payouts: [{ payee: "vendor-01", usd: "10" }] });
 * signed.covenant; // => covenant.covenant
 */
export async function sign(
  connection: Connection,
  agent: Signer,
  request: PaymentRequest,
  { guard }: Pick<PayOptions, "guard"> = {},
): Promise<SignedIntent> {
  const intent = await buildPayment(connection, agent.address, { ...request, nonce: request.nonce ?? distantNonce() });
  return { ...(await signIntent(connection, agent, intent)), guardPass: await guard?.(intent) };
}

// A stock bought or sold from the Vault. `Wallet` trades from the agent's own wallet.
import type { Signer } from "../../chain/signer.ts";
import type { Connection } from "../covenant/connection.ts";
import { buildTrade, distantNonce, type TradeRequest } from "../intent/build.ts";
import { previewTrade, trade } from "../intent/send.ts";
import { type SignedIntent, signIntent } from "../intent/submit.ts";

/**
 * The decision that `send` would get now from a key, with no transaction.
 *
 * @example
 * const preview = await Trade.preview(covenant, agent.address, { side: "buy", token: "NVDAB", usd: "250" });
 * [preview.outcome, preview.maxUsd]; // => ["denied", "100"]
 */
export const preview = previewTrade;

/**
 * Trades from the Vault. It is as safe to call again as `Payment.send`.
 *
 * @example
 * const { fill } = await Trade.send(covenant, agent, { side: "buy", token: "NVDAB", usd: "25" });
 * [fill.amountIn, fill.tokenOut]; // => ["25", "NVDAB"]
 */
export const send = trade;

/**
 * Signs a trade for anyone with gas to pass to `Intent.submit` or `Intent.batch`, and sends nothing.
 *
 * @example
 * const signed = await Trade.sign(covenant, agent, { side: "buy", token: "NVDAB", usd: "25" });
 * (await Intent.submit(covenant, stranger, signed)).execution; // => "completed"
 */
export async function sign(connection: Connection, agent: Signer, request: TradeRequest): Promise<SignedIntent> {
  const intent = await buildTrade(connection, agent.address, { ...request, nonce: request.nonce ?? distantNonce() });
  return signIntent(connection, agent, intent);
}

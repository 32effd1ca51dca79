// Signed intents, sent with someone else's gas. Give a relayer to `Payment.send`, `Trade.send` or `Hold.submit`.
import { rethrowExplained } from "../../chain/failures.ts";
import type { Signer } from "../../chain/signer.ts";
import type { Connection } from "../covenant/connection.ts";
import { GAS_PER_DAY } from "./allowance.ts";
import { submitThrough } from "./relayed.ts";
import { createRelayer, type Relayer } from "./relayer.ts";
import { relayerAt } from "./remote.ts";

export { GAS_PER_DAY };

/**
 * A relayer in this process. It sends only this Covenant's intents, many to a transaction, within a daily allowance of
 * gas for each grant.
 *
 * @example
 * const relayer = Relay.create(() => covenant, () => stranger);
 * const { execution } = await Payment.send(covenant, agent, { payouts: [{ payee: "vendor-01", usd: "7" }] }, { relayer });
 * execution; // => "completed"
 */
export const create = createRelayer;

/**
 * A gateway's relayer.
 *
 * @example
 * typeof Relay.at("http://127.0.0.1:8790"); // => "function"
 */
export const at = relayerAt;

/**
 * Has a relayer send an intent that is signed already. One that would be denied is not sent: the result is then the
 * preview, and has no `tx`. One that was sent before gives its decision again.
 *
 * @example
 * const signed = await Payment.sign(covenant, agent, { payouts: [{ payee: "vendor-01", usd: "7" }] });
 * (await Relay.submit(covenant, Relay.create(() => covenant, () => stranger), signed)).execution; // => "completed"
 */
export const submit = submitThrough;

/** Enough for a swap and a few payments at once. */
const GAS_TO_HAND = 2_000_000n;

/**
 * The relayer, if the key has too little coin to pay for its own gas.
 *
 * @example
 * await Relay.ifNeeded(covenant, agent, Relay.create(() => covenant, () => stranger)); // => undefined
 */
export async function ifNeeded(
  { node }: Connection,
  { address }: Pick<Signer, "address">,
  relayer: Relayer | undefined,
): Promise<Relayer | undefined> {
  if (!relayer) return undefined;
  const [balance, price] = await Promise.all([node.getBalance({ address }), node.getGasPrice()]).catch(
    rethrowExplained,
  );
  return balance <= price * GAS_TO_HAND ? relayer : undefined;
}

// A payment or a trade that exists already: signed for a relayer, or on the record.
import type { Intent } from "../../core/intent.ts";
import type { Connection } from "../covenant/connection.ts";
import { readState } from "../covenant/state.ts";
import { describeIntent, findIntent } from "../hold/holds.ts";
import { readOutcome } from "../hold/outcome.ts";
import { submitBatch } from "./batches.ts";
import { submit as submitIntent } from "./send.ts";

export { signedIntentSchema as signedSchema } from "./submit.ts";

/**
 * The latest decision on an intent, by its hash.
 *
 * @example
 * (await Intent.find(covenant, held)).kind; // => "Payment"
 */
export const find = findIntent;

/**
 * What became of an intent: allowed, denied, held, approved, rejected with a note, or lapsed.
 *
 * @example
 * await Hold.reject(covenant, owner, held, { note: "Not ours" });
 * (await Intent.outcome(covenant, held)).rejection.note; // => "Not ours"
 */
export const outcome = readOutcome;

/**
 * What an intent does, a line for each movement, with every address in full.
 *
 * @example
 * const [line] = await Intent.describe(covenant, (await Intent.find(covenant, held)).intent);
 * line.startsWith("Pay 10 USDT to vendor-01"); // => true
 */
export const describe = async (connection: Connection, intent: Intent): Promise<string[]> =>
  describeIntent(connection, await readState(connection), intent);

/**
 * Relays a signed intent. One that would be denied is not sent: the result is then the preview, and has no `tx`.
 *
 * @example
 * const signed = await Payment.sign(covenant, agent, { payouts: [{ payee: "vendor-01", usd: "10" }] });
 * (await Intent.submit(covenant, stranger, signed)).execution; // => "completed"
 */
export const submit = submitIntent;

/**
 * Relays up to 64 signed intents, from any grants, in one transaction. One that a lone relay would refuse is skipped,
 * and does not stop the others. It is safe to call again.
 *
 * @example
 * const first = await Payment.sign(covenant, agent, { payouts: [{ payee: "vendor-01", usd: "10" }] });
 * const second = await Payment.sign(covenant, agent, { payouts: [{ payee: "vendor-02", usd: "5" }] });
 * const { intents } = await Intent.batch(covenant, stranger, [first, second]);
 * intents.map(({ decision }) => decision.execution); // => ["completed", "completed"]
 */
export const batch = submitBatch;

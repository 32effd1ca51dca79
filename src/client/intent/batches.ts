// Many signed intents in one transaction.
import type { Hex } from "viem";
import { z } from "zod";
import type { Signer } from "../../chain/signer.ts";
import { gasFor } from "../../chain/transact.ts";
import { BOUNDS } from "../../core/bounds.ts";
import { isDecided } from "../../core/entry.ts";
import { InputError, RefusedError } from "../../core/errors.ts";
import { requireFeature } from "../../core/features.ts";
import { hashIntent } from "../../core/intent.ts";
import { type Connection, covenantCall } from "../covenant/connection.ts";
import { entriesOf } from "../record/entries.ts";
import { type Decision, decisionOf } from "../decision/decision.ts";
import { readState, type State } from "../covenant/state.ts";
import { once, type Run, type SendOptions, standingOf } from "./once.ts";
import { intentCall, requireSignedFor, type SignedIntent, verdictOn } from "./submit.ts";

/** What became of one intent of a batch. */
export interface Relayed {
  intent: Hex;
  /** For one that was skipped, the preview, which has no `tx`; or null where there is none to be had. */
  decision: Decision | null;
  /** Why it was not recorded. Nothing moved for it, and the batch did not use it up. */
  skipped: { code: string; message: string } | null;
}

export interface Batch {
  /** Null where every intent would have been skipped, so that nothing was sent. */
  tx: Hex | null;
  /** With `tx`: whether no reorganisation can undo it. */
  final?: boolean;
  /** An earlier run of the same batch sent it. */
  resumed?: true;
  /** In the order given. */
  intents: Relayed[];
}

/** A batch decides each intent as a stranger's relay, even one whose own key sends the batch. */
export const STRANGER = "0x000000000000000000000000000000000000dEaD";

const refusalIn = (error: unknown): RefusedError | Promise<never> =>
  error instanceof RefusedError ? error : Promise.reject(error);

/** The gas that the intent needs alone, with room for what those before it change; or why it would be skipped. */
const trial = (connection: Connection, signed: SignedIntent): Promise<bigint | RefusedError> =>
  gasFor(connection.node, STRANGER, intentCall(connection, signed)).catch(refusalIn);

async function skipped(connection: Connection, state: State, signed: SignedIntent, tried?: bigint | RefusedError) {
  const refusal = tried instanceof RefusedError ? tried : await trial(connection, signed);
  const { code, message } =
    refusal instanceof RefusedError
      ? refusal
      : { code: "SKIPPED", message: "It failed at its place in the batch, and would pass now. Send it again." };
  const verdict = await verdictOn(connection, signed).catch(refusalIn);
  // A preview does not look at the signature, so it would call a forged intent allowed.
  const explains = !(verdict instanceof RefusedError) && code === "RELAY_REFUSED";
  return { decision: explains ? await decisionOf(connection, verdict, state) : null, skipped: { code, message } };
}

async function relay(connection: Connection, signer: Signer, batch: readonly SignedIntent[], run: Run): Promise<Batch> {
  const earlier = run.kept(z.array(z.int().nullable()));
  const trials = earlier ? [] : await Promise.all(batch.map((signed) => trial(connection, signed)));
  const gases = run.keep(earlier ?? trials.map((tried) => (tried instanceof RefusedError ? null : Number(tried))));
  const calls = batch.flatMap((signed, index) => {
    const gas = gases[index];
    return gas ? [{ data: intentCall(connection, signed).data, gas }] : [];
  });
  const mined =
    calls.length === 0 ? undefined : await run.send(signer, { draft: covenantCall(connection, "relay", [calls]) });

  const entries = entriesOf(connection, mined?.receipt.logs ?? []).filter(isDecided);
  const state = await readState(connection);
  const intents: Relayed[] = [];
  for (const [index, signed] of batch.entries()) {
    const intent = hashIntent(connection, signed.intent);
    const entry = gases[index] && entries[0]?.subject === intent ? entries.shift() : undefined;
    const outcome = entry
      ? { decision: { ...(await decisionOf(connection, entry, state)), final: mined?.isFinal }, skipped: null }
      : await skipped(connection, state, signed, trials[index]);
    intents.push({ intent, ...outcome });
  }
  return mined ? { tx: mined.receipt.transactionHash, ...standingOf(mined), intents } : { tx: null, intents };
}

/**
 * Relays signed intents, from any grants, in one transaction. One that a lone relay would refuse is skipped, and does
 * not stop the others. Each must be able to pass by itself when the batch is sent. It is safe to call again.
 *
 * @example const { intents } = await submitBatch(covenant, relayer, [first, second]);
 */
export async function submitBatch(
  connection: Connection,
  signer: Signer,
  batch: readonly SignedIntent[],
  options: SendOptions = {},
): Promise<Batch> {
  requireFeature(connection, "batches");
  if (batch.length === 0 || batch.length > BOUNDS.batch) {
    throw new InputError(
      "BAD_BATCH",
      `A batch has from 1 to ${BOUNDS.batch} intents, not ${batch.length}. Correct it.`,
    );
  }
  for (const signed of batch) requireSignedFor(connection, signed);
  const request = { intents: batch.map(({ intent }) => hashIntent(connection, intent)) };
  return once(connection, signer, { kind: "batch", request }, options, (run) => relay(connection, signer, batch, run));
}

// A decision by way of a relayer. Its word is never taken: the outcome is read from the chain.
import type { Hex } from "viem";
import { z } from "zod";
import { finalityOf } from "../../chain/finality.ts";
import { throwIfCancelled } from "../../chain/sender/flight.ts";
import { type Instead, isInstead } from "../../chain/sender/index.ts";
import type { SenderOptions, Signer } from "../../chain/signer.ts";
import { receiptOf } from "../../chain/transact.ts";
import { RefusedError, UnavailableError } from "../../core/errors.ts";
import { hashIntent } from "../../core/intent.ts";
import { outcomeOf } from "../../core/reasons.ts";
import { hashSchema } from "../../core/schemas.ts";
import type { Connection } from "../covenant/connection.ts";
import { type Decision, decisionOf, type RawDecision } from "../decision/decision.ts";
import { lookFor } from "../intent/decide.ts";
import type { Run } from "../intent/once.ts";
import { type SignedIntent, signedIntentSchema, signIntent, type Submission, verdictOn } from "../intent/submit.ts";
import { entriesOf, type RecordedDecision, settlingDecision } from "../record/entries.ts";
import { searchDecision } from "../record/walk.ts";
import type { Relayer } from "./relayer.ts";

/** It has the fields that a request sent by its own key keeps, so either way of sending can finish the other's work. */
const keptSchema = signedIntentSchema.extend({ since: z.int(), tx: hashSchema.optional() });

async function decidedBy(connection: Connection, hash: Hex, tx: Hex): Promise<RecordedDecision> {
  const entry = settlingDecision(entriesOf(connection, (await receiptOf(connection.node, tx)).logs), hash);
  if (entry) return entry;
  throw new UnavailableError(
    "RELAYER_UNAVAILABLE",
    `The relayer named ${tx}, which holds no decision on this intent. Make the same request again, by another relayer or by none.`,
  );
}

/** The recorded decision, of this time or an earlier; or the preview of one that would be denied. */
async function verdictThrough(
  connection: Connection,
  relayer: Relayer,
  signed: SignedIntent,
): Promise<RecordedDecision | RawDecision> {
  const hash = hashIntent(connection, signed.intent);
  const tx = await relayer(signed).catch((error: unknown) =>
    error instanceof RefusedError && error.code === "RELAY_REFUSED" ? undefined : Promise.reject(error),
  );
  if (tx) return decidedBy(connection, hash, tx);

  const verdict = await verdictOn(connection, signed);
  const [outcome, isUsed] = [outcomeOf(verdict.reasons), verdict.reasons.includes("AlreadyUsed")];
  const earlier = isUsed || outcome === "held" ? await searchDecision(connection, hash) : undefined;
  if (earlier && (outcomeOf(earlier.reasons) === "held") !== isUsed) return earlier;
  if (outcome === "denied") return verdict;
  throw new UnavailableError("RELAYER_UNAVAILABLE", "The relayer refused it, and it would pass now. Ask again.");
}

async function told(connection: Connection, verdict: RecordedDecision | RawDecision, options: SenderOptions) {
  const [decision, final] = await Promise.all([
    decisionOf(connection, verdict),
    "tx" in verdict ? finalityOf(connection.node, verdict.tx, options) : undefined,
  ]);
  return { ...decision, ...(final !== undefined && { final }) };
}

export const submitThrough = async (
  connection: Connection,
  relayer: Relayer,
  signed: SignedIntent,
  options: SenderOptions = {},
): Promise<Decision> => told(connection, await verdictThrough(connection, relayer, signed), options);

const keptBy = (run: Run) => run.kept(z.looseObject({}));

/** Whether an earlier run of the request handed a signature out. */
export const hasSigned = (run: Run): boolean => keptBy(run)?.signature !== undefined;

/** None where an earlier run of the request sent a transaction of its own, which must be followed instead. */
export const relayerFor = (run: Run): Relayer | undefined =>
  run.isResumed || (keptBy(run)?.intent && !hasSigned(run)) ? undefined : run.options.relayer;

/** What became of the signature that an earlier run handed out, and whether it is past being decided. */
async function fateOfSigned(connection: Connection, run: Run): Promise<{ decision?: Decision; isDead: boolean }> {
  const kept = hasSigned(run) ? run.kept(keptSchema) : undefined;
  if (!kept) return { isDead: true };
  const { tx, since } = kept;
  const receipt = tx && (await connection.node.getTransactionReceipt({ hash: tx }).catch(() => undefined));
  const known = receipt && settlingDecision(entriesOf(connection, receipt.logs), hashIntent(connection, kept.intent));
  const { found, isDead } = known ? { found: known, isDead: true } : await lookFor(connection, kept, since);
  if (!found) return { isDead };
  run.found(found);
  return { decision: { ...(await told(connection, found, run.options)), resumed: true }, isDead };
}

export const relayedEarlier = async (connection: Connection, run: Run): Promise<Decision | undefined> =>
  (await fateOfSigned(connection, run)).decision;

/**
 * Signs an intent and sees it relayed. The signature is written down before it leaves, and no other is made for the same
 * request until that one can never be decided.
 */
export async function decideThrough<Stop extends Instead = never>(
  connection: Connection,
  signer: Signer,
  relayer: Relayer,
  run: Run,
  build: () => Promise<Submission | NoInfer<Stop>>,
): Promise<Decision | NoInfer<Stop>> {
  const { node, chainId, covenant } = connection;
  const { decision, isDead } = await fateOfSigned(connection, run);
  if (decision) return decision;

  let kept = isDead ? undefined : run.kept(keptSchema);
  if (!kept) {
    const [since, submission] = await Promise.all([node.getBlockNumber(), build()]);
    if (isInstead<Stop>(submission)) return submission;
    const preview = await verdictOn(connection, submission);
    // A relayer could keep the signature of a denied intent, and send it once it would pass.
    if (outcomeOf(preview.reasons) === "denied") return decisionOf(connection, preview);
    const { intent, guardPass, signature = (await signIntent(connection, signer, intent)).signature } = submission;
    kept = { version: 1, chainId, covenant, intent, signature, guardPass, since: Number(since) };
  }
  throwIfCancelled(run.options);
  await run.keepNow(kept);
  const { since: _since, tx: _tx, ...signed } = kept;
  const verdict = await verdictThrough(connection, relayer, signed);
  if ("tx" in verdict) {
    run.keep({ ...kept, tx: verdict.tx });
    run.found(verdict);
  }
  return told(connection, verdict, run.options);
}

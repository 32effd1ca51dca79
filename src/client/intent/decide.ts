// Getting one request one decision.
import type { Hex, TransactionReceipt } from "viem";
import { z } from "zod";
import { finalityOf } from "../../chain/finality.ts";
import { type Draft, type Instead, isInstead } from "../../chain/sender/index.ts";
import { type Signer, withOptions } from "../../chain/signer.ts";
import { RefusedError } from "../../core/errors.ts";
import { hashIntent, type Intent, intentSchema } from "../../core/intent.ts";
import type { Reason } from "../../core/reasons.ts";
import { bytesSchema } from "../../core/schemas.ts";
import type { Connection } from "../covenant/connection.ts";
import { findDecision, type RecordedDecision } from "../record/entries.ts";
import { distantNonce, type IntentOptions } from "./build.ts";
import { type Asked, type Run, standingOf } from "./once.ts";
import { decidedIn, intentCall, sendIntent, type Submission, verdictOn } from "./submit.ts";

export interface Outcome {
  entry: RecordedDecision;
  final: boolean;
  resumed?: true;
}

const LAPSED: readonly Reason[] = ["IntentExpired", "StaleMandateVersion"];
const hasLapsed = ({ reasons }: { reasons: Reason[] }): boolean => reasons.some((reason) => LAPSED.includes(reason));
const lostItsNonce = ({ reasons }: { reasons: Reason[] }): boolean => reasons.includes("AlreadyUsed");

/** An intent whose transaction cannot be followed: version 1 noted none, and a wallet may send under any nonce. */
const keptSchema = z.object({ since: z.int(), intent: intentSchema, guardPass: bytesSchema.optional() });

/** A deadline is often reckoned from the present, so it differs from one run to the next. */
export const askedFor = (kind: string, request: IntentOptions): Asked => ({
  kind,
  request: { ...request, deadline: undefined },
  formerly: request,
});

/** The decision on an intent that was made after block `since`, if any, and whether it is past being decided. */
export async function lookFor(connection: Connection, submission: Submission, since: number) {
  // Both at one block, or an endpoint that lags could show the nonce used and the decision that used it missing.
  const at = { blockNumber: await connection.node.getBlockNumber() };
  const [{ head }, isDead] = await Promise.all([
    connection.read.status(at),
    verdictOn(connection, submission, at).then(
      (verdict) => lostItsNonce(verdict) || hasLapsed(verdict),
      (error: unknown) => error instanceof RefusedError || Promise.reject(error),
    ),
  ]);
  return { found: await findDecision(connection, hashIntent(connection, submission.intent), since, head), isDead };
}

/** Sees an earlier run's intent decided. Undefined if it was never decided and now never can be. */
async function finish(connection: Connection, signer: Signer, { since, ...submission }: z.output<typeof keptSchema>) {
  const hash = hashIntent(connection, submission.intent);
  const { found, isDead } = await lookFor(connection, submission, since);
  if (found || isDead) return found;
  // Its first transaction may still be on its way. Sending the same intent again is safe, and a new one would not be.
  const entry = await sendIntent(connection, signer, submission);
  return lostItsNonce(entry)
    ? findDecision(connection, hash, since, { lastBlock: entry.block, count: entry.number })
    : entry;
}

/**
 * Builds an intent and sees it decided. A key's intents in flight take consecutive nonces, which keeps them cheap. A new
 * intent is built only once the last is known to have moved nothing, for good.
 */
export async function decide<Built extends Intent, Stop extends Instead = never>(
  connection: Connection,
  signer: Signer,
  run: Run,
  { nonce: chosen }: IntentOptions,
  build: () => Promise<Built | NoInfer<Stop>>,
  guard?: (intent: Built) => Promise<Hex>,
): Promise<Outcome | NoInfer<Stop>> {
  const { node, covenant } = connection;
  const kept = run.kept(keptSchema);
  if (kept) {
    const entry = await finish(connection, withOptions(signer, run.options), kept);
    if (entry) {
      run.found(entry);
      return { entry, final: await finalityOf(node, entry.tx, run.options), resumed: true };
    }
    run.startAfresh();
  }

  async function draft(): Promise<Draft | Stop> {
    const [since, built] = await Promise.all([signer.isExact ? undefined : node.getBlockNumber(), build()]);
    if (isInstead<Stop>(built)) return built;
    const { header } = built as Built;
    return {
      claim: chosen === undefined ? { series: `${covenant} ${header.grant}`, number: header.nonce } : undefined,
      async callWith(nonce = header.nonce) {
        const intent = { ...built, header: { ...header, nonce: nonce < 2 ** 32 ? nonce : distantNonce() } };
        const submission = { intent, guardPass: await guard?.(intent) };
        run.keep(since === undefined ? undefined : { since: Number(since), ...submission });
        return intentCall(connection, submission);
      },
    };
  }

  async function hasMissed(receipt: TransactionReceipt, isResumed: boolean): Promise<boolean> {
    const entry = decidedIn(connection, receipt);
    // Where the caller chose the nonce, its denial is the answer.
    return (lostItsNonce(entry) && chosen === undefined) || (isResumed && !run.wasTold && hasLapsed(entry));
  }

  const mined = await run.send<Stop>(signer, { draft, hasMissed });
  if (isInstead<Stop>(mined)) return mined;
  return { entry: decidedIn(connection, mined.receipt), ...standingOf(mined) };
}

import type { Hex } from "viem";
import { z } from "zod";
import { type Instead, isInstead } from "../../chain/sender/index.ts";
import type { Signer } from "../../chain/signer.ts";
import { hashIntent, type Intent, type Payment } from "../../core/intent.ts";
import { outcomeOf } from "../../core/reasons.ts";
import { hashSchema } from "../../core/schemas.ts";
import { claimCommit } from "../wallet/commits.ts";
import { DAY } from "../../core/time.ts";
import { decisionIn, type Hold, holdLike } from "../hold/holds.ts";
import { atOneBlock, type Connection } from "../covenant/connection.ts";
import {
  buildPayment,
  buildTrade,
  distantNonce,
  type IntentOptions,
  type PaymentRequest,
  type TradeRequest,
} from "./build.ts";
import { askedFor, decide, type Outcome } from "./decide.ts";
import { once, type Run, type SendOptions, standingOf } from "./once.ts";
import { type Decision, decisionOf } from "../decision/decision.ts";
import type { RecordedDecision } from "../record/entries.ts";
import { decideThrough, hasSigned, relayedEarlier, relayerFor } from "../relay/relayed.ts";
import { decidedIn, intentCall, requireSignedFor, type SignedIntent, type Submission, verdictOn } from "./submit.ts";

export { previewIntent, previewPayment, previewTrade } from "../decision/preview.ts";

export interface PayOptions extends SendOptions {
  /** Gets the Guard's pass for the payment, where the mandate names a Guard. */
  guard?: (payment: Payment) => Promise<Hex>;
}

/** A hold should outlast a weekend and a holiday. */
const WEEK = 7 * DAY;

async function told(connection: Connection, signer: Signer, outcome: Outcome, options: SendOptions): Promise<Decision> {
  const { entry, ...standing } = outcome;
  await claimCommit(connection, signer, entry, options);
  return { ...(await decisionOf(connection, entry)), ...standing };
}

/** It is looked for each time that an intent is built, since a lost race or a crash may have left one. */
type Waiting = Instead<Hold>;

/** The hold that a request turned out to be. It stays that request's, or a retry after it was paid would pay again. */
const joinedSchema = z.object({ hold: hashSchema, block: z.int(), isApproved: z.boolean() });

/** Gets a request decided. One that waits already is not held again, and is carried out if it has been approved. */
async function ask<Built extends Intent>(
  connection: Connection,
  signer: Signer,
  run: Run,
  request: IntentOptions,
  buildAt: (at: Connection) => Promise<Built>,
  guard?: (intent: Built) => Promise<Hex>,
): Promise<Decision> {
  const isItsOwn = request.nonce !== undefined || request.evidence !== undefined;
  const build = (): Promise<Built | Waiting> =>
    atOneBlock(connection, async (at) => {
      const intent = await buildAt(at);
      const hold = isItsOwn ? undefined : await holdLike(at, intent);
      return hold ? { instead: hold } : intent;
    });
  async function toSign(): Promise<Submission | Waiting> {
    const built = await build();
    if (isInstead<Waiting>(built)) return built;
    const intent = { ...built, header: { ...built.header, nonce: request.nonce ?? distantNonce() } };
    return { intent, guardPass: await guard?.(intent) };
  }
  async function join(entry: RecordedDecision, isApproved: boolean): Promise<Decision> {
    if (!isApproved) return { ...(await decisionOf(connection, entry)), heldAlready: true };
    const { intent } = entry;
    return sendAsItIs(connection, signer, run, { intent, guardPass: await guard?.(intent as Built) });
  }

  const joined = run.kept(joinedSchema.optional().catch(undefined));
  if (joined) {
    const decision = await join(await decisionIn(connection, joined.block, joined.hold), joined.isApproved);
    return joined.isApproved ? decision : { ...decision, resumed: true };
  }
  const relayer = relayerFor(run);
  const result = relayer
    ? await decideThrough<Waiting>(connection, signer, relayer, run, toSign)
    : await decide<Built, Waiting>(connection, signer, run, request, build, guard);
  if (!isInstead<Waiting>(result)) return "entry" in result ? told(connection, signer, result, run.options) : result;

  const { entry, approvedUntil } = result.instead;
  const found = run.keep({ hold: entry.subject, block: entry.block, isApproved: approvedUntil !== undefined });
  if (run.options.id !== undefined) await run.keepNow(found);
  return join(entry, found.isApproved);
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
  once(connection, signer, askedFor("payment", request), options, (run) => {
    // Someone else who holds the signature could send it at any time in its life.
    const life = options.relayer && !options.relayer.isOwn ? DAY : WEEK;
    const waiting = { ...request, lifeSeconds: request.lifeSeconds ?? life };
    return ask(connection, signer, run, request, (at) => buildPayment(at, signer.address, waiting), options.guard);
  });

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
  once(connection, signer, askedFor("trade", request), options, (run) =>
    ask(connection, signer, run, request, (at) => buildTrade(at, signer.address, request)),
  );

async function sendAsItIs(connection: Connection, signer: Signer, run: Run, submission: Submission): Promise<Decision> {
  const relayer = relayerFor(run);
  if (!run.isResumed && !(relayer && hasSigned(run))) {
    const earlier = await relayedEarlier(connection, run);
    if (earlier) return earlier;
    const verdict = await verdictOn(connection, submission);
    const outcome = outcomeOf(verdict.reasons);
    const isFirstHold = outcome === "held" && (await connection.read.markOf([verdict.subject])).heldIn === 0;
    if (outcome !== "allowed" && !isFirstHold) return decisionOf(connection, verdict);
  }
  if (relayer) return decideThrough(connection, signer, relayer, run, async () => submission);
  const mined = await run.send(signer, { draft: intentCall(connection, submission) });
  return told(connection, signer, { entry: decidedIn(connection, mined.receipt), ...standingOf(mined) }, run.options);
}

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
  const asked = { kind: "submission", request: { intent: hashIntent(connection, submission.intent) } };
  return once(connection, signer, asked, options, (run) => sendAsItIs(connection, signer, run, submission));
}

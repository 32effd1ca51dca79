// An intent that waits for approval. Each is known by the intent's hash.
import type { Address, Hex } from "viem";
import type { Signer } from "../../chain/signer.ts";
import { InputError } from "../../core/errors.ts";
import { requireFeature } from "../../core/features.ts";
import { type Approval, isPayment } from "../../core/intent.ts";
import { isoTime } from "../../core/time.ts";
import { atOneBlock, type Connection, covenantCall } from "../covenant/connection.ts";
import { type Plan, type Sent, sendPlan, sentBy } from "../covenant/plan.ts";
import { readState } from "../covenant/state.ts";
import type { Decision } from "../decision/decision.ts";
import type { SendOptions } from "../intent/once.ts";
import { type PayOptions, submit as submitIntent } from "../intent/send.ts";
import { requireSignedFor, type Submission } from "../intent/submit.ts";
import type { RecordedDecision } from "../record/entries.ts";
import {
  type ApprovalChoices,
  approvalFor,
  approvalWithout,
  ownAnswer,
  rejectionFor,
  signAnswer,
  type Signed,
  type SignedAnswer,
  voteAndSendCall,
} from "./answers.ts";
import {
  approveCall,
  findHold,
  findIntent,
  type Hold as Held,
  readHold,
  readHolds,
  revokeApprovalCall,
  submissionOf,
} from "./holds.ts";
import { type IntentOutcome, readOutcome, withRejection } from "./outcome.ts";
import { type HoldStatus, holdStatus } from "./status.ts";

export { signedAnswerSchema as signedSchema } from "./answers.ts";

/**
 * The intents that are held and could still pass, newest first.
 *
 * @example
 * const [first] = await Hold.list(covenant);
 * first.intent; // => held
 */
export const list = (connection: Connection): Promise<HoldStatus[]> =>
  atOneBlock(connection, async (at) => {
    const state = await readState(at);
    return (await readHolds(at, state)).map((hold) => holdStatus(at, state, hold));
  });

/**
 * A held intent, checked against its hash. It throws if no approval could let it through.
 *
 * @example
 * (await Hold.find(covenant, held)).intent.header.grant; // => 1
 */
export const find = findHold;

export interface CarryOptions extends PayOptions {
  /** Also carries the intent out, in the same transaction, if these votes are enough and it then passes. */
  send?: boolean;
}

export interface ApproveOptions extends ApprovalChoices, CarryOptions {}

export interface ApprovePlan extends Plan, Omit<HoldStatus, "tx" | "deadline"> {
  /** How long this vote lasts. */
  approvedUntil: string;
}

/** The votes as one call: the plain one that every version has, where that says all. */
async function votingCall(
  connection: Connection,
  { entry }: Held,
  approvals: Signed<Approval>[],
  options: CarryOptions,
) {
  if (options.send) return voteAndSendCall(connection, approvals, await withFreshPass(entry, options));
  const [{ until, repeats, signature }] = approvals as [Signed<Approval>];
  const isPlain = approvals.length === 1 && repeats === 0 && signature === "0x";
  return isPlain ? approveCall(connection, entry.intent, until) : covenantCall(connection, "vote", [approvals]);
}

async function withFreshPass(entry: RecordedDecision, { guard }: PayOptions): Promise<Submission> {
  const { intent, guardPass } = submissionOf(entry);
  return { intent, guardPass: (isPayment(intent) ? await guard?.(intent) : undefined) ?? guardPass };
}

/** With what has become of the intent since. */
export type Answered<Planned extends Plan = Plan> = Sent<Planned> & { outcome: IntentOutcome };

async function answered<Planned extends Plan & { intent: Hex }>(
  connection: Connection,
  signer: Signer,
  plan: Planned,
  options: SendOptions,
): Promise<Answered<Planned>> {
  const sent = await sendPlan(connection, signer, plan, options);
  return { ...sent, outcome: await readOutcome(connection, plan.intent) };
}

/** An answer to a hold as it was read once, so that what is sent or signed is what was shown. */
export interface DraftAnswer<Planned extends Plan> {
  plan: Planned;
  send: (signer: Signer, options?: SendOptions) => Promise<Answered<Planned>>;
  /** For anyone with gas to pass to `relay`. */
  sign: (signer: Signer) => Promise<SignedAnswer>;
}

/** Whose answer it is. By default the owner's. */
interface By {
  by?: Address;
}

/**
 * What a held intent does, from the very fields that hash to `hash`, and its approval, to send or to sign.
 *
 * @example
 * const { plan, send } = await Hold.draftApproval(covenant, held);
 * plan.usd; // => "10"
 * (await send(owner)).outcome.state; // => "approved"
 */
export async function draftApproval(
  connection: Connection,
  hash: Hex,
  options: ApproveOptions & By = {},
): Promise<DraftAnswer<ApprovePlan>> {
  const state = await readState(connection);
  const hold = await readHold(connection, state, hash);
  const approval = approvalFor(connection, state, hold, options.by ?? state.roles.owner, options);
  const { tx: _tx, deadline: _deadline, ...status } = holdStatus(connection, state, hold);
  const call = await votingCall(connection, hold, [ownAnswer(approval)], options);
  const plan = { ...status, approvedUntil: isoTime(approval.until), transactions: sentBy("owner", call) };
  return {
    plan,
    send: (signer, sending = {}) => answered(connection, signer, plan, sending),
    sign: (signer) => signAnswer(connection, state, hold, signer, approval),
  };
}

/**
 * What a held intent does, and what `approve` would send from `by`, which is the owner unless it is given.
 *
 * @example
 * (await Hold.planApprove(covenant, held)).usd; // => "10"
 */
export const planApprove = async (
  connection: Connection,
  hash: Hex,
  options: ApproveOptions & By = {},
): Promise<ApprovePlan> => (await draftApproval(connection, hash, options)).plan;

/**
 * Approves exactly this intent: as the owner, or as one vote where approvers are named. Without `send`, nothing moves
 * until the intent is submitted.
 *
 * @example
 * const { outcome } = await Hold.approve(covenant, owner, held, { send: true });
 * outcome.decision.execution; // => "completed"
 */
export const approve = async (
  connection: Connection,
  approver: Signer,
  hash: Hex,
  options: ApproveOptions = {},
): Promise<Answered<ApprovePlan>> =>
  (await draftApproval(connection, hash, { ...options, by: approver.address })).send(approver, options);

export interface RejectOptions extends SendOptions {
  /** For the agent to read. It is public. */
  note?: string;
}

export interface RejectPlan extends Plan, Omit<HoldStatus, "tx"> {
  note: string;
}

/**
 * What a held intent does, and its rejection, to send or to sign.
 *
 * @example
 * const { send } = await Hold.draftRejection(covenant, held, { note: "Not ours" });
 * (await send(owner)).outcome.state; // => "rejected"
 */
export async function draftRejection(
  connection: Connection,
  hash: Hex,
  { note, by }: Pick<RejectOptions, "note"> & By = {},
): Promise<DraftAnswer<RejectPlan>> {
  const state = await readState(connection);
  const hold = await readHold(connection, state, hash);
  const rejection = rejectionFor(connection, state, hold, by ?? state.roles.owner, note);
  const { tx: _tx, ...status } = holdStatus(connection, state, hold);
  const call = covenantCall(connection, "reject", [ownAnswer(rejection)]);
  const plan = { ...status, note: rejection.note, transactions: sentBy("owner", call) };
  return {
    plan,
    send: (signer, sending = {}) => answered(connection, signer, plan, sending),
    sign: (signer) => signAnswer(connection, state, hold, signer, rejection),
  };
}

/**
 * What a held intent does, and what `reject` would send from `by`, which is the owner unless it is given.
 *
 * @example
 * (await Hold.planReject(covenant, held, { note: "Not ours" })).note; // => "Not ours"
 */
export const planReject = async (
  connection: Connection,
  hash: Hex,
  options: Pick<RejectOptions, "note"> & By = {},
): Promise<RejectPlan> => (await draftRejection(connection, hash, options)).plan;

/**
 * Ends a hold for good, as the owner, any one approver or the agent that asked.
 *
 * @example
 * (await Hold.reject(covenant, owner, held, { note: "Not ours" })).outcome.state; // => "rejected"
 */
export const reject = async (
  connection: Connection,
  signer: Signer,
  hash: Hex,
  options: RejectOptions = {},
): Promise<Answered<RejectPlan>> =>
  (await draftRejection(connection, hash, { ...options, by: signer.address })).send(signer, options);

/**
 * Signs an approval for anyone with gas to pass to `relay`, and sends nothing.
 *
 * @example
 * (await Hold.signApproval(covenant, owner, held)).approval.by; // => owner.address
 */
export const signApproval = async (
  connection: Connection,
  approver: Signer,
  hash: Hex,
  { until, payAgain }: ApprovalChoices = {},
): Promise<SignedAnswer> =>
  (await draftApproval(connection, hash, { until, payAgain, by: approver.address })).sign(approver);

/**
 * Signs a rejection for anyone with gas to pass to `relay`, and sends nothing.
 *
 * @example
 * (await Hold.signRejection(covenant, owner, held, { note: "Not ours" })).rejection.note; // => "Not ours"
 */
export const signRejection = async (
  connection: Connection,
  signer: Signer,
  hash: Hex,
  { note }: Pick<RejectOptions, "note"> = {},
): Promise<SignedAnswer> => (await draftRejection(connection, hash, { note, by: signer.address })).sign(signer);

/**
 * Sends signed answers to one hold in one transaction. If one is a rejection, that alone is sent.
 *
 * @example
 * const signed = await Hold.signApproval(covenant, owner, held);
 * (await Hold.relay(covenant, stranger, [signed], { send: true })).outcome.state; // => "allowed"
 */
export async function relay(
  connection: Connection,
  relayer: Signer,
  answers: readonly SignedAnswer[],
  options: CarryOptions = {},
): Promise<Answered<Plan & { intent: Hex }>> {
  requireFeature(connection, "approvers");
  for (const answer of answers) requireSignedFor(connection, answer);
  const approvals = answers.flatMap((answer) => ("approval" in answer ? answer.approval : []));
  const rejections = answers.flatMap((answer) => ("rejection" in answer ? answer.rejection : []));
  const [intent, ...others] = new Set([...approvals, ...rejections].map((answer) => answer.intent));
  if (!intent || others.length > 0) throw new InputError("BAD_BATCH", "Give answers to one hold at a time.");
  const hold = await readHold(connection, await readState(connection), intent);
  const call = rejections[0]
    ? covenantCall(connection, "reject", [rejections[0]])
    : await votingCall(connection, hold, approvals, options);
  return answered(connection, relayer, { intent, transactions: sentBy("relayer", call) }, options);
}

export interface UnapprovePlan extends Plan {
  intent: Hex;
  /** Not null where the other approvers' votes are enough without this one. */
  approvedUntil: string | null;
}

/**
 * What `unapprove` would send from `by`, which is the owner unless it is given. It throws if `by` has no approval in
 * force, so that a mistyped hash or a wrong key cannot pass for success.
 *
 * @example
 * await Hold.planUnapprove(covenant, held).catch((error) => error.code); // => "NOT_APPROVED"
 */
export async function planUnapprove(connection: Connection, hash: Hex, { by }: By = {}): Promise<UnapprovePlan> {
  const state = await readState(connection);
  const until = await approvalWithout(connection, state, hash, by ?? state.roles.owner);
  const approvedUntil = until === undefined ? null : isoTime(until);
  return { intent: hash, approvedUntil, transactions: sentBy("owner", revokeApprovalCall(connection, hash)) };
}

/**
 * Takes the signer's approval, or vote, back.
 *
 * @example
 * await Hold.approve(covenant, owner, held);
 * await Hold.unapprove(covenant, owner, held);
 * (await Hold.submit(covenant, agent, held)).outcome; // => "held"
 */
export const unapprove = async (
  connection: Connection,
  owner: Signer,
  hash: Hex,
  options: SendOptions = {},
): Promise<Sent<UnapprovePlan>> =>
  sendPlan(connection, owner, await planUnapprove(connection, hash, { by: owner.address }), options);

/**
 * Sends a held intent again, as its agent, if it would now pass. If not, the result is the preview and has no `tx`.
 * A payment keeps the Guard's pass that it was held with, unless `guard` gives a new one.
 *
 * @example
 * await Hold.approve(covenant, owner, held);
 * (await Hold.submit(covenant, agent, held)).execution; // => "completed"
 */
export async function submit(
  connection: Connection,
  agent: Signer,
  hash: Hex,
  options: PayOptions = {},
): Promise<Decision> {
  const submission = await withFreshPass(await findIntent(connection, hash), options);
  return withRejection(connection, await submitIntent(connection, agent, submission, options));
}

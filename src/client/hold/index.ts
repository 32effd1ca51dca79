// An intent that waits for the owner. Each is known by the intent's hash.
import type { Hex } from "viem";
import type { Signer } from "../../chain/signer.ts";
import { formatUsd } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import { isPayment } from "../../core/intent.ts";
import { isoTime } from "../../core/time.ts";
import type { Connection } from "../covenant/connection.ts";
import { type Plan, type Sent, sendPlan, sentBy } from "../covenant/plan.ts";
import { readState } from "../covenant/state.ts";
import { type HoldStatus, readStatus } from "../covenant/status.ts";
import type { Decision } from "../decision/decision.ts";
import type { SendOptions } from "../intent/once.ts";
import { type PayOptions, submit as submitIntent } from "../intent/send.ts";
import {
  approvalOf,
  approveCall,
  describeIntent,
  findHold,
  findIntent,
  revokeApprovalCall,
  submissionOf,
} from "./holds.ts";

/**
 * The intents that are held and could still pass, newest first.
 *
 * @example
 * const [first] = await Hold.list(covenant);
 * first.intent; // => held
 */
export const list = async (connection: Connection): Promise<HoldStatus[]> => (await readStatus(connection)).holds;

/**
 * A held intent, checked against its hash. It throws if no approval could let it through.
 *
 * @example
 * (await Hold.find(covenant, held)).intent.header.grant; // => 1
 */
export const find = findHold;

export interface ApproveOptions extends SendOptions {
  /** Unix seconds. By default the intent's deadline. */
  until?: number;
}

export interface ApprovePlan extends Plan, Omit<HoldStatus, "tx" | "deadline"> {
  approvedUntil: string;
}

/**
 * What a held intent does, from the very fields that hash to `hash`, and what `approve` would send.
 *
 * @example
 * (await Hold.planApprove(covenant, held)).usd; // => "10"
 */
export async function planApprove(
  connection: Connection,
  hash: Hex,
  options: Pick<ApproveOptions, "until"> = {},
): Promise<ApprovePlan> {
  const [state, { intent, usd, reasons, grounds }] = await Promise.all([
    readState(connection),
    findHold(connection, hash),
  ]);
  const { until = intent.header.deadline } = options;
  return {
    intent: hash,
    grant: intent.header.grant,
    usd: formatUsd(usd),
    reasons,
    causes: grounds?.causes ?? [],
    description: describeIntent(connection, state, intent),
    approvedUntil: isoTime(until),
    transactions: sentBy("owner", approveCall(connection, intent, until)),
  };
}

/**
 * Approves exactly this intent, as the owner. Nothing moves until it is submitted.
 *
 * @example
 * const { approvedUntil } = await Hold.approve(covenant, owner, held);
 * (await Hold.list(covenant))[0].approvedUntil; // => approvedUntil
 */
export const approve = async (
  connection: Connection,
  owner: Signer,
  hash: Hex,
  options: ApproveOptions = {},
): Promise<Sent<ApprovePlan>> => sendPlan(connection, owner, await planApprove(connection, hash, options), options);

export interface UnapprovePlan extends Plan {
  intent: Hex;
  approvedUntil: null;
}

/**
 * What `unapprove` would send. It throws if no approval is in force, so that a mistyped hash cannot pass for success.
 *
 * @example
 * await Hold.planUnapprove(covenant, held).catch((error) => error.code); // => "NOT_APPROVED"
 */
export async function planUnapprove(connection: Connection, hash: Hex): Promise<UnapprovePlan> {
  if ((await approvalOf(connection, await readState(connection), hash)) === undefined) {
    throw new InputError("NOT_APPROVED", `No approval of ${hash} is in force. \`status\` lists those that are.`);
  }
  return { intent: hash, approvedUntil: null, transactions: sentBy("owner", revokeApprovalCall(connection, hash)) };
}

/**
 * Takes an approval back, as the owner.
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
): Promise<Sent<UnapprovePlan>> => sendPlan(connection, owner, await planUnapprove(connection, hash), options);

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
  const { intent, guardPass } = submissionOf(await findIntent(connection, hash));
  const freshPass = isPayment(intent) ? await options.guard?.(intent) : undefined;
  return submitIntent(connection, agent, { intent, guardPass: freshPass ?? guardPass }, options);
}

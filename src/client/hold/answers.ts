// An approver's yes or no: as a call that it sends itself, or as a signature that anyone can send.
import type { Address, Hex } from "viem";
import { z } from "zod";
import type { Call, Signer } from "../../chain/signer.ts";
import { InputError } from "../../core/errors.ts";
import { requireFeature } from "../../core/features.ts";
import { type Approval, approvalTypedData, isPayment, type Rejection, rejectionTypedData } from "../../core/intent.ts";
import { addressSchema, bytesSchema, hashSchema } from "../../core/schemas.ts";
import { plural } from "../../core/text.ts";
import { type Connection, covenantCall } from "../covenant/connection.ts";
import type { State } from "../covenant/state.ts";
import { intentCall, type Submission } from "../intent/submit.ts";
import { publicText } from "../intent/texts.ts";
import { nameAndAddress, withNames } from "../name/names.ts";
import { approvalOf, type Hold } from "./holds.ts";

const answer = { intent: hashSchema, by: addressSchema, turn: z.uint32(), signature: bytesSchema };
const envelope = { version: z.literal(1, "This release reads version 1"), chainId: z.int(), covenant: addressSchema };

/** The file that an approver with no gas hands to anyone who has some. */
export const signedAnswerSchema = z.union([
  z.object({
    ...envelope,
    approval: z.object({ ...answer, until: z.uint32(), repeats: z.int().min(0).max(255) }),
  }),
  z.object({ ...envelope, rejection: z.object({ ...answer, note: z.string() }) }),
]);

export type SignedAnswer = z.output<typeof signedAnswerSchema>;
export type Signed<Answer> = Answer & { signature: Hex };

export interface ApprovalChoices {
  /** Unix seconds. By default the intent's deadline. */
  until?: number;
  /** Accepts payments of its reference that were made after it was held. Without this, those are an error. */
  payAgain?: boolean;
}

const MOST_REPEATS = 255;
/** What a decision can take besides moving the money, and what the Vault sets aside for a payout. Only what is used is paid for. */
const DECISION_GAS = 900_000;
const PAYOUT_GAS = 300_000;

function requireEntitled(
  connection: Connection,
  state: State,
  by: Address,
  entitled: readonly Address[],
  verb: string,
) {
  if (entitled.includes(by)) return;
  const book = withNames(connection, state);
  const who = [...new Set(entitled)].map((key) => nameAndAddress(book, key)).join(" or ");
  throw new InputError("NOT_APPROVER", `${nameAndAddress(book, by)} may not ${verb} this hold. Sign as ${who}.`);
}

/** Version 1 leaves a wrong signer to the contract, as it always has. */
export function approvalFor(
  connection: Connection,
  state: State,
  hold: Hold,
  by: Address,
  choices: ApprovalChoices,
): Approval {
  const { entry, timesPaid } = hold;
  const { accounts } = state.approvers;
  if (accounts.length > 0) requireEntitled(connection, state, by, accounts, "approve");
  const known = (entry.kind === "Payment" && entry.repeats) || 0;
  if (timesPaid > known && !choices.payAgain) {
    throw new InputError(
      "PAID_MEANWHILE",
      `Its reference has had ${plural(timesPaid - known, "payment")} since it was held. Reject it, or approve it with --pay-again if it is really owed again.`,
    );
  }
  const until = choices.until ?? entry.intent.header.deadline;
  return { intent: entry.subject, by, until, repeats: Math.min(timesPaid, MOST_REPEATS), turn: 0 };
}

export function rejectionFor(connection: Connection, state: State, hold: Hold, by: Address, note = ""): Rejection {
  requireFeature(connection, "approvers");
  requireEntitled(connection, state, by, [state.roles.owner, ...state.approvers.accounts, hold.key], "reject");
  return { intent: hold.entry.subject, by, note: publicText(note, "note"), turn: 0 };
}

/** Until when an intent stays approved once `by` has taken its approval back. It throws if `by` has none in force. */
export async function approvalWithout(
  connection: Connection,
  state: State,
  hash: Hex,
  by: Address,
): Promise<number | undefined> {
  const { accounts, quorum } = state.approvers;
  if (quorum === 0) {
    if ((await approvalOf(connection, state, hash)) !== undefined) return undefined;
    throw new InputError("NOT_APPROVED", `No approval of ${hash} is in force. \`status\` lists those that are.`);
  }
  requireEntitled(connection, state, by, accounts, "vote on");
  const { voters, votes } = await connection.read.holdDetails([hash]);
  const standing = votes
    .map((vote, index) => ({ ...vote, by: voters[index] }))
    .filter(({ until }) => state.now < until);
  const others = standing.filter((vote) => vote.by !== by);
  if (others.length === standing.length) {
    const who = nameAndAddress(withNames(connection, state), by);
    throw new InputError(
      "NOT_APPROVED",
      `${who} has no vote on ${hash} to take back. \`holds\` lists the votes, and \`reject\` ends a hold.`,
    );
  }
  // As the contract counts: the most repeats that a quorum accepts, and then the latest time.
  const agreed = (values: number[]) => values.toSorted((a, b) => b - a)[quorum - 1];
  const repeats = agreed(others.map((vote) => vote.repeats)) ?? 0;
  return agreed(others.filter((vote) => vote.repeats >= repeats).map(({ until }) => until));
}

/** The contract numbers an answer that its approver sends, and needs no signature for it. */
export const ownAnswer = <Answer extends object>(answer: Answer): Signed<Answer> => ({ ...answer, signature: "0x" });

/** A turn may not be ahead of the chain, so it is the time of a block that exists. */
async function turnFor({ node }: Connection, { votes }: Hold, by: Address): Promise<number> {
  const last = votes.find((vote) => vote.by === by)?.turn ?? 0;
  return Math.max(last + 1, Number((await node.getBlock()).timestamp));
}

export async function signAnswer(
  connection: Connection,
  state: State,
  hold: Hold,
  signer: Signer,
  unsigned: Approval | Rejection,
): Promise<SignedAnswer> {
  requireFeature(connection, "approvers");
  requireEntitled(connection, state, signer.address, [unsigned.by], "sign this answer to");
  const { chainId, covenant } = connection;
  const file = { version: 1, chainId, covenant } as const;
  const answer = { ...unsigned, turn: await turnFor(connection, hold, signer.address) };
  if ("note" in answer) {
    return {
      ...file,
      rejection: { ...answer, signature: await signer.signTypedData(rejectionTypedData(connection, answer)) },
    };
  }
  const typed = approvalTypedData(connection, {
    ...answer,
    mandateVersion: state.terms.version,
    roster: state.approvers.roster,
  });
  return { ...file, approval: { ...answer, signature: await signer.signTypedData(typed) } };
}

/** Casts the votes and then tries the held intent. If it would not pass, the votes stand and it goes on waiting. */
export function voteAndSendCall(
  connection: Connection,
  approvals: Signed<Approval>[],
  held: Submission,
): Required<Call> {
  requireFeature(connection, "approvers");
  const { intent } = held;
  if (!isPayment(intent) && intent.fromWallet) {
    throw new InputError("USAGE", "Only its wallet can send a held commit. Approve it without --send.");
  }
  const gas = DECISION_GAS + (isPayment(intent) ? PAYOUT_GAS * intent.payouts.length : intent.gasFloor);
  return covenantCall(connection, "voteAndRelay", [approvals, { data: intentCall(connection, held).data, gas }]);
}

// Objections to what docs/holds.md adds: references, approvers and their answers.
import { stringToBytes, zeroAddress } from "viem";
import { BOUNDS } from "../../core/bounds.ts";
import type { EntryBody } from "../../core/entry.ts";
import type { Payment } from "../../core/intent.ts";
import type { Approvers } from "../../core/terms.ts";
import { isApprover, nextTurnOf, tally, voteKey } from "../approvals.ts";
import type { Objections } from "../objections.ts";
import { isKeyInUse, isWaiting, type ModelState } from "../state.ts";
import { bytesOf } from "./conditions.ts";

type Body<Kind> = Extract<EntryBody, { kind: Kind }>;

export const toTexts = ({ ref = "", memo = "" }: Payment): Objections => ({
  "The reference or the memo is too long.":
    stringToBytes(ref).length > BOUNDS.refBytes || stringToBytes(memo).length > BOUNDS.noteBytes,
});

export const toApprovers = (state: ModelState, { accounts, quorum }: Approvers): Objections => ({
  "There are too many approvers, or one comes twice.":
    accounts.length > BOUNDS.approvers || new Set(accounts).size < accounts.length,
  "The quorum does not fit the approvers.": quorum > accounts.length || (quorum === 0 && accounts.length > 0),
  "An approver's key is zero, or has another role.": accounts.some(
    (key) => key === zeroAddress || (key !== state.roles.owner && isKeyInUse(state, key, "approver")),
  ),
});

export function toVote(state: ModelState, entry: Body<"Voted">, now: number): Objections {
  const { intent, by, until, repeats, turn, approvedUntil } = entry;
  const { quorum, roster } = state.approvers;
  const vote = { until, repeats, turn, roster, version: state.version };
  return {
    "The voter is not an approver.": quorum === 0 ? by !== state.roles.owner : !isApprover(state, by),
    "The vote is out of turn.":
      turn <= (state.votes.get(voteKey(intent, by))?.turn ?? 0) || turn > nextTurnOf(state, intent, by, now),
    "The votes do not come to this approval.": tally(state, intent, by, vote, now).until !== approvedUntil,
  };
}

export const toRejection = (state: ModelState, { intent, by, note }: Body<"Rejected">): Objections => ({
  "The intent is not held.": !isWaiting(state, intent),
  "Only the owner, an approver or the hold's own key may reject it.":
    by !== state.roles.owner && !isApprover(state, by) && by !== state.holds.get(intent)?.key,
  "The note is too long.": bytesOf(note).length > BOUNDS.noteBytes,
});

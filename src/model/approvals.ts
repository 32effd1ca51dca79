// Who answers holds, and what their votes come to: docs/holds.md.
import type { Address, Hex } from "viem";
import { type Grant, isHoldEnded, type ModelState, type Vote } from "./state.ts";

export const isApprover = (state: ModelState, key: Address): boolean => state.approvers.accounts.includes(key);

export const voteKey = (intent: Hex, by: Address): string => `${intent}/${by}`;

const isCurrent = (state: ModelState, { version, roster }: Vote): boolean =>
  version === state.version && roster === state.approvers.roster;

/** What an approver's next answer to an intent is numbered, if it is given now. */
export const nextTurnOf = (state: ModelState, intent: Hex, by: Address, now: number): number =>
  Math.max((state.votes.get(voteKey(intent, by))?.turn ?? 0) + 1, now);

/** What the votes on an intent come to, once `vote` is among them. */
export function tally(state: ModelState, intent: Hex, by: Address, vote: Vote, now: number): Vote {
  const { accounts, quorum } = state.approvers;
  if (quorum === 0) return vote;
  const standing = accounts
    .flatMap((account) => (account === by ? vote : (state.votes.get(voteKey(intent, account)) ?? [])))
    .filter((each) => isCurrent(state, each) && now < each.until);
  const reachedByQuorum = (values: number[]): number => values.toSorted((a, b) => b - a)[quorum - 1] ?? 0;
  const repeats = reachedByQuorum(standing.map((each) => each.repeats));
  const until = reachedByQuorum(standing.filter((each) => each.repeats >= repeats).map((each) => each.until));
  return { ...vote, until, repeats };
}

/** The approval that is in force for an intent of this grant, if there is one. */
export function approvalOf(state: ModelState, hash: Hex, grant: Grant, now: number): Vote | undefined {
  const approval = state.approvals.get(hash);
  if (!approval || isHoldEnded(state, hash) || isApprover(state, grant.terms.key)) return undefined;
  return isCurrent(state, approval) && now < approval.until ? approval : undefined;
}

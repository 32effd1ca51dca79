// A proposal's life: drafted, voted for, executed. On a timelock the one vote is a proposer's scheduling it.
import { type Address, bytesToHex, type Hex, zeroAddress, zeroHash } from "viem";
import type { Call } from "../../chain/signer.ts";
import { callOf } from "../../chain/transact.ts";
import { InputError, RefusedError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import type { Connection } from "../covenant/connection.ts";
import { readState } from "../covenant/state.ts";
import { type PlannedChange, refusalOf } from "./changes.ts";
import { type Council, readCouncil } from "./council.ts";
import { type Description, describeCall } from "./describe.ts";
import { type Proposal, proposalId } from "./proposal.ts";
import { approveHashCall, execTransactionCall, votersOf } from "./safe.ts";
import { EXECUTED, hasRole, readyAtOf, TIMELOCK_ABI, UNSCHEDULED } from "./timelock.ts";

export interface ProposalStatus extends Description {
  id: Hex;
  council: Council;
  /** `closed`: executed, or on a Safe overtaken by another transaction. */
  state: "voting" | "waiting" | "ready" | "closed";
  /** A Safe's members who have voted for it. */
  votes: Address[];
  /** How many more it needs. */
  votesNeeded: number;
  /** When a timelock's delay ends. */
  readyAt: string | null;
  /** Why the Covenant would refuse it now. */
  refusal: string | null;
}

/** A proposal for the Safe or timelock that must make a planned change. Nothing is signed or sent. */
export function draftProposal({ chainId, covenant }: Connection, { holder, data }: PlannedChange): Proposal {
  const call = { version: 1, chainId, covenant, council: holder.address, data } as const;
  if (holder.kind === "safe") return { ...call, kind: "safe", nonce: holder.nonce };
  // A timelock executes each hash once, so the same change made again needs another salt.
  const salt = bytesToHex(crypto.getRandomValues(new Uint8Array(32)));
  if (holder.kind === "timelock") return { ...call, kind: "timelock", salt };
  throw new InputError(
    "NO_COUNCIL",
    `${holder.address} is neither a Safe nor a timelock. Have it send the transaction, which --unsigned prints.`,
  );
}

async function tally({ node }: Connection, proposal: Proposal, council: Council, now: number) {
  if (proposal.kind === "safe" && council.kind === "safe") {
    const votes = await votersOf(node, council.address, council.members, proposalId(proposal));
    const votesNeeded = Math.max(council.threshold - votes.length, 0);
    const open = votesNeeded > 0 ? "voting" : proposal.nonce > council.nonce ? "waiting" : "ready";
    return { state: proposal.nonce < council.nonce ? "closed" : open, votes, votesNeeded, readyAt: null } as const;
  }
  if (proposal.kind !== council.kind) {
    throw new InputError("WRONG_COUNCIL", `${council.address} is not a ${proposal.kind}. Propose the change again.`);
  }
  const readyAt = await readyAtOf(node, council.address, proposalId(proposal));
  const untimed = { votes: [], votesNeeded: 0, readyAt: null };
  if (readyAt === UNSCHEDULED) return { ...untimed, state: "voting" as const, votesNeeded: 1 };
  if (readyAt === EXECUTED) return { ...untimed, state: "closed" as const };
  return { ...untimed, state: now < readyAt ? ("waiting" as const) : ("ready" as const), readyAt: isoTime(readyAt) };
}

/** What a proposal would change as things stand now, and how far it has got. */
export async function reviewProposal(connection: Connection, proposal: Proposal): Promise<ProposalStatus> {
  if (proposal.covenant !== connection.covenant || proposal.chainId !== connection.chainId) {
    throw new InputError(
      "WRONG_DEPLOYMENT",
      `The proposal is for ${proposal.covenant} on chain ${proposal.chainId}. Name that deployment.`,
    );
  }
  const [state, council] = await Promise.all([readState(connection), readCouncil(connection, proposal.council)]);
  const [description, progress, refusal] = await Promise.all([
    describeCall(connection, state, council.address, proposal.data),
    tally(connection, proposal, council, state.now),
    refusalOf(connection, council.address, proposal.data),
  ]);
  return {
    id: proposalId(proposal),
    council,
    ...description,
    ...progress,
    refusal: progress.state === "closed" ? null : (refusal?.message ?? null),
  };
}

/** The review of a proposal that could still take effect. */
async function requireViable(connection: Connection, proposal: Proposal): Promise<ProposalStatus> {
  const status = await reviewProposal(connection, proposal);
  if (status.state === "closed") {
    const how = proposal.kind === "safe" ? "executed, or overtaken by another of the Safe's transactions" : "executed";
    throw new RefusedError("PROPOSAL_CLOSED", `The proposal was ${how}. If it is still wanted, propose it again.`);
  }
  if (status.refusal) throw new RefusedError("PROPOSAL_FAILS", `The Covenant would refuse it. ${status.refusal}`);
  return status;
}

async function requireRole(
  { node }: Connection,
  { council }: Proposal,
  role: Parameters<typeof hasRole>[2],
  account: Address | undefined,
): Promise<void> {
  if (account === undefined) return;
  // A timelock lets anyone execute by giving that role to the zero address.
  const holders = role === "executor" ? [account, zeroAddress] : [account];
  if ((await Promise.all(holders.map((holder) => hasRole(node, council, role, holder)))).includes(true)) return;
  throw new RefusedError("NOT_MEMBER", `${account} lacks the timelock's ${role} role. Sign with a key that has it.`);
}

/** A vote: a Safe member's approval of the hash, or a timelock proposer's scheduling. `voter` is checked if given. */
export async function voteCall(connection: Connection, proposal: Proposal, voter?: Address): Promise<Required<Call>> {
  const { id, council, state, votes } = await requireViable(connection, proposal);
  if (proposal.kind === "safe") {
    if (voter && council.kind === "safe" && !council.members.includes(voter)) {
      throw new RefusedError("NOT_MEMBER", `${voter} is not a member of the Safe. Sign with a member's key.`);
    }
    if (voter && votes.includes(voter)) {
      throw new InputError("ALREADY_VOTED", `${voter} has voted for it already. Ask another member.`);
    }
    return approveHashCall(proposal, id);
  }
  if (state !== "voting")
    throw new InputError("ALREADY_VOTED", "It is scheduled already. Execute it once it is ready.");
  await requireRole(connection, proposal, "proposer", voter);
  const { covenant, data, salt } = proposal;
  const delay = await connection.node.readContract({
    address: council.address,
    abi: TIMELOCK_ABI,
    functionName: "getMinDelay",
  });
  return callOf(council.address, TIMELOCK_ABI, "schedule", [covenant, 0n, data, zeroHash, salt, delay]);
}

/** The transaction that executes a proposal that is ready. Anyone may send a Safe's; a timelock's needs an executor. */
export async function executeCall(
  connection: Connection,
  proposal: Proposal,
  sender?: Address,
): Promise<Required<Call>> {
  const { council, state, votes, votesNeeded, readyAt } = await requireViable(connection, proposal);
  if (state === "voting") {
    throw new RefusedError("TOO_FEW_VOTES", `It needs ${plural(votesNeeded, "more vote")}. Have a member vote for it.`);
  }
  if (state === "waiting") {
    const until = readyAt ?? "the Safe's earlier transactions are done";
    throw new RefusedError("NOT_READY", `It must wait until ${until}. Execute it then.`);
  }
  if (proposal.kind === "safe") return execTransactionCall(proposal, votes);
  await requireRole(connection, proposal, "executor", sender);
  const { covenant, data, salt } = proposal;
  return callOf(council.address, TIMELOCK_ABI, "execute", [covenant, 0n, data, zeroHash, salt]);
}

/** The transaction that takes a scheduled proposal off a timelock, where it would otherwise stay ready for good. */
export async function cancelCall(
  connection: Connection,
  proposal: Proposal,
  sender?: Address,
): Promise<Required<Call>> {
  const { id, readyAt } = await reviewProposal(connection, proposal);
  if (proposal.kind === "safe") {
    throw new InputError(
      "NOT_SCHEDULED",
      "A Safe's votes cannot be taken back. They lapse once the Safe executes any other transaction, so execute one.",
    );
  }
  if (readyAt === null) throw new InputError("NOT_SCHEDULED", "It is not scheduled, so there is nothing to cancel.");
  await requireRole(connection, proposal, "canceller", sender);
  return callOf(proposal.council, TIMELOCK_ABI, "cancel", [id]);
}

// Finding a council's proposals from its logs. Each is believed only if it hashes to the id that the council logged.
import { type Hex, zeroHash } from "viem";
import { rethrowExplained } from "../../chain/failures.ts";
import { allLogs } from "../../chain/rpc/ranges.ts";
import { InputError } from "../../core/errors.ts";
import type { Connection } from "../covenant/connection.ts";
import { blocksOf } from "../record/entries.ts";
import type { Council } from "./council.ts";
import { type Proposal, proposalId } from "./proposal.ts";
import { carriedBy, SAFE_ABI } from "./safe.ts";
import { EXECUTED, readyAtOf, TIMELOCK_ABI } from "./timelock.ts";
import { type ProposalStatus, reviewProposal } from "./voting.ts";

export interface OpenProposals {
  /** Oldest first. */
  proposals: (ProposalStatus & { proposal: Proposal })[];
  /** The ids of what else a timelock has scheduled: batches, calls of other contracts, calls that are not changes. */
  unread: Hex[];
}

/** How many of a Safe's latest votes are looked through. */
const VOTES_READ = 100;

type Found = [id: Hex, proposal: Proposal];

const commonTo = ({ chainId, covenant }: Connection, { address }: Council) =>
  ({ version: 1, chainId, covenant, council: address }) as const;

async function votedOn(connection: Connection, safe: Council & { kind: "safe" }): Promise<Found[]> {
  const { node } = connection;
  const logs = await allLogs(await blocksOf(connection), (blocks) =>
    node.getContractEvents({ address: safe.address, abi: SAFE_ABI, ...blocks, strict: true }),
  );
  const found = await Promise.all(
    logs.slice(-VOTES_READ).map(async ({ args, transactionHash: hash }): Promise<Found> => {
      const data = carriedBy((await node.getTransaction({ hash })).input);
      return [args.hash, { ...commonTo(connection, safe), kind: "safe", nonce: safe.nonce, data }];
    }),
  );
  // A vote at an earlier nonce hashes to something else, and so drops out.
  return [...new Map(found.filter(([id, proposal]) => proposalId(proposal) === id))];
}

async function scheduledOn(connection: Connection, timelock: Council): Promise<Found[]> {
  const { node } = connection;
  const logs = await allLogs(await blocksOf(connection), (blocks) =>
    node.getContractEvents({ address: timelock.address, abi: TIMELOCK_ABI, ...blocks, strict: true }),
  );
  const blank = { ...commonTo(connection, timelock), kind: "timelock", data: "0x", salt: zeroHash } as const;
  const operations = new Map<Hex, Proposal>();
  for (const { eventName, args } of logs) {
    const logged = eventName === "CallSalt" ? { salt: args.salt } : { data: args.data };
    operations.set(args.id, { ...(operations.get(args.id) ?? blank), ...logged });
  }
  const times = await Promise.all([...operations.keys()].map((id) => readyAtOf(node, timelock.address, id)));
  return [...operations].filter((_, index) => Number(times[index]) > EXECUTED);
}

const unlessUnreadable = (error: unknown): undefined => {
  if (!(error instanceof InputError)) throw error;
};

/** The one that was executed has no changes left to make, and one that is proposed again is open. */
export async function readOvertaken(
  connection: Connection,
  safe: Council & { kind: "safe" },
): Promise<OpenProposals["proposals"]> {
  if (safe.nonce === 0) return [];
  const [before, now] = await Promise.all(
    [safe.nonce - 1, safe.nonce].map((nonce) => votedOn(connection, { ...safe, nonce }).catch(rethrowExplained)),
  );
  const left = before!.filter(([, { data }]) => !now!.some(([, open]) => open.data === data));
  const reviews = await Promise.all(
    left.map(async ([, proposal]) => {
      const status = await reviewProposal(connection, proposal).catch(unlessUnreadable);
      return status?.changes.length ? [{ ...status, proposal: { ...proposal, nonce: safe.nonce } }] : [];
    }),
  );
  return reviews.flat();
}

/** The proposals that have a vote and could still be executed. It needs an endpoint that serves logs. */
export async function readOpenProposals(connection: Connection, council: Council): Promise<OpenProposals> {
  const open: OpenProposals = { proposals: [], unread: [] };
  if (council.kind !== "safe" && council.kind !== "timelock") return open;
  const finding = council.kind === "safe" ? votedOn(connection, council) : scheduledOn(connection, council);
  for (const [id, proposal] of await finding.catch(rethrowExplained)) {
    const status = proposalId(proposal) === id && (await reviewProposal(connection, proposal).catch(unlessUnreadable));
    if (status) open.proposals.push({ ...status, proposal });
    else open.unread.push(id);
  }
  return open;
}

// Changes of rules and roles. A key makes one at once; a Safe or a timelock votes on a proposal.
import type { Address } from "viem";
import type { Call, Signer } from "../../chain/signer.ts";
import { InputError } from "../../core/errors.ts";
import type { Connection } from "../covenant/connection.ts";
import { type Plan, type Sent, sendPlan, sentBy } from "../covenant/plan.ts";
import type { SendOptions } from "../intent/once.ts";
import { batchOf, safeBatch } from "./batch.ts";
import { type ChangeRequest, type PlannedChange, planChange } from "./changes.ts";
import { readGovernance } from "./council.ts";
import { type OpenProposals, readOpenProposals, readOvertaken } from "./open.ts";
import { planOracle as planNewOracle } from "./oracle.ts";
import type { Proposal } from "./proposal.ts";
import { cancelCall, draftProposal, executeCall, type ProposalStatus, reviewProposal, voteCall } from "./voting.ts";

export type { Description } from "./describe.ts";
export type { OraclePlan } from "./oracle.ts";
export type { OpenProposals };

/**
 * Who holds each role or is offered one, and whether that is a key, a Safe or a timelock.
 *
 * @example
 * (await Governance.read(covenant)).governor; // => { kind: "key", address: owner.address }
 */
export const read = readGovernance;

export interface ChangePlan extends Plan, PlannedChange {}

/**
 * What a change would do, and who must make it. It throws if it would change nothing or be refused.
 *
 * @example
 * (await Governance.plan(covenant, { change: "limits", limits: { perDayUsd: "200" } })).role; // => "governor"
 */
export async function plan(connection: Connection, request: ChangeRequest): Promise<ChangePlan> {
  const planned = await planChange(connection, request);
  const role = planned.role.replace(/^next(.*)/, "new-$1").toLowerCase();
  return { ...planned, transactions: sentBy(role, { to: planned.to, data: planned.data }) };
}

/**
 * Makes a change at once, as the key that holds the role.
 *
 * @example
 * await Governance.change(covenant, owner, { change: "limits", limits: { perDayUsd: "200" } });
 * (await Covenant.status(covenant)).limits.perDayUsd; // => "200"
 */
export const change = async (
  connection: Connection,
  holder: Signer,
  request: ChangeRequest,
  options: SendOptions = {},
): Promise<Sent<ChangePlan>> => sendPlan(connection, holder, await plan(connection, request), options);

/**
 * What would deploy a new Oracle, to which `updater` posts. It decides nothing until the owner makes the change to it.
 *
 * @example
 * const { oracle } = await Covenant.send(covenant, owner, await Governance.planOracle(covenant, "stranger"));
 * await Governance.change(covenant, owner, { change: "oracle", oracle });
 * (await Covenant.state(covenant)).roles.updater; // => stranger.address
 */
export const planOracle = planNewOracle;

/**
 * A proposal for the Safe or timelock that holds the role. Nothing is signed or sent.
 *
 * @example
 * const proposal = await Governance.propose(covenant, { change: "limits", limits: { perDayUsd: "200" } });
 * proposal.council; // => safe
 */
export const propose = async (connection: Connection, request: ChangeRequest | PlannedChange): Promise<Proposal> =>
  draftProposal(connection, "holder" in request ? request : await planChange(connection, request));

/**
 * What a proposal would change, decoded from its call, and its votes.
 *
 * @example
 * (await Governance.review(covenant, safeProposal)).votesNeeded; // => 2
 */
export const review = reviewProposal;

/**
 * The open proposals of every council that holds a role or is offered one.
 *
 * @example
 * await Governance.vote(covenant, members[0], safeProposal);
 * (await Governance.list(covenant)).proposals.length; // => 1
 */
export async function list(connection: Connection): Promise<OpenProposals> {
  const holders = Object.values(await readGovernance(connection)).filter((holder) => holder !== null);
  const councils = new Map(holders.map((holder) => [holder.address, holder]));
  const open = await Promise.all([...councils.values()].map((council) => readOpenProposals(connection, council)));
  return { proposals: open.flatMap(({ proposals }) => proposals), unread: open.flatMap(({ unread }) => unread) };
}

/**
 * The proposals that had votes when their Safe last executed another, and would still change something. Each `proposal`
 * is made afresh, so a vote for it proposes it again.
 *
 * @example
 * await Governance.overtaken(covenant); // => []
 */
export async function overtaken(connection: Connection): Promise<OpenProposals["proposals"]> {
  const holders = Object.values(await readGovernance(connection)).filter((holder) => holder?.kind === "safe");
  const safes = new Map(holders.map((holder) => [holder.address, holder]));
  return (await Promise.all([...safes.values()].map((safe) => readOvertaken(connection, safe)))).flat();
}

/**
 * An open proposal by its whole id, once it has a vote.
 *
 * @example
 * const { id } = await Governance.vote(covenant, members[0], safeProposal);
 * await Governance.find(covenant, id); // => safeProposal
 */
export async function find(connection: Connection, id: string): Promise<Proposal> {
  const found = (await list(connection)).proposals.find((open) => open.id === id.toLowerCase());
  if (found) return found.proposal;
  throw new InputError(
    "UNKNOWN_PROPOSAL",
    `No open proposal has the id ${id}. Give its file, or a whole id from \`govern status\`.`,
  );
}

const STEPS = { vote: voteCall, execute: executeCall, cancel: cancelCall };

export type Step = keyof typeof STEPS;

export interface StepPlan extends Plan, ProposalStatus {}

/**
 * A proposal as it stands, and what `vote`, `execute` or `cancel` would send. Given a member, it checks that one's right.
 *
 * @example
 * const { state, transactions } = await Governance.planStep(covenant, "vote", safeProposal);
 * [state, transactions[0].to]; // => ["voting", safeProposal.council]
 */
export async function planStep(
  connection: Connection,
  step: Step,
  proposal: Proposal,
  member?: Address,
): Promise<StepPlan> {
  const call: Required<Call> = await STEPS[step](connection, proposal, member);
  return { ...(await reviewProposal(connection, proposal)), transactions: sentBy("member", call) };
}

/** Gives the proposal as it stands afterwards. */
type TakeStep = (
  connection: Connection,
  member: Signer,
  proposal: Proposal,
  options?: SendOptions,
) => Promise<Sent<StepPlan>>;

const taking =
  (step: Step): TakeStep =>
  async (connection, member, proposal, options = {}) => {
    const before = await planStep(connection, step, proposal, member.address);
    const { changes, notes, tx, txs } = await sendPlan(connection, member, before, options);
    // Once it is executed it differs from nothing, so what it changed is told from before.
    return { ...(await reviewProposal(connection, proposal)), changes, notes, tx, txs };
  };

/**
 * Votes for a proposal as a Safe's member, or schedules it on a timelock.
 *
 * @example
 * (await Governance.vote(covenant, members[0], safeProposal)).votes; // => [members[0].address]
 */
export const vote = taking("vote");

/**
 * Puts a proposal in force, once it is ready.
 *
 * @example
 * await Governance.vote(covenant, members[0], safeProposal);
 * await Governance.vote(covenant, members[1], safeProposal);
 * (await Governance.execute(covenant, members[0], safeProposal)).state; // => "closed"
 */
export const execute = taking("execute");

/**
 * Takes a proposal off a timelock.
 *
 * @example
 * await Governance.vote(covenant, members[0], timelockProposal);
 * await Governance.cancel(covenant, members[0], timelockProposal);
 * (await Governance.list(covenant)).proposals; // => []
 */
export const cancel = taking("cancel");

/**
 * A proposal as the JSON that Safe's Transaction Builder opens.
 *
 * @example
 * (await Governance.forSafe(covenant, safeProposal)).transactions[0].data; // => safeProposal.data
 */
export const forSafe = safeBatch;

/**
 * Any plan's transactions as that JSON, for a role that a Safe holds.
 *
 * @example
 * const { transactions } = await Vault.planWithdraw(covenant, { amount: "5" });
 * const file = await Governance.callsForSafe(covenant, transactions, { name: "Withdraw", description: "", from: safe });
 * file.transactions[0].to; // => covenant.deployment.vault
 */
export const callsForSafe = batchOf;

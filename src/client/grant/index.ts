// A key's right to spend, and the tree that delegation makes of them.
import type { Address, Hex } from "viem";
import { chainTime } from "../../chain/node.ts";
import type { Signer } from "../../chain/signer.ts";
import { InputError, RefusedError } from "../../core/errors.ts";
import { allOrNone, type Connection, covenantCall } from "../covenant/connection.ts";
import { type Plan, type Sent, sendPlan, sentBy } from "../covenant/plan.ts";
import { type GrantStatus, grantStatus, readStatus, type Status } from "../covenant/status.ts";
import type { SendOptions } from "../intent/once.ts";
import { resolveAccount } from "../name/names.ts";
import { planName } from "../name/naming.ts";
import { type GrantEdit, grantEditCall, planRotation, type Rotation } from "./changes.ts";
import { GRANTS_READ, grantCall, grantOfKey, type GrantRequest, issueGrant, readGrant, readGrants } from "./grants.ts";
import { type Room, roomIn } from "./room.ts";

export { GRANT_RIGHTS as RIGHTS, GRANTS_READ as MOST_LISTED } from "./grants.ts";

/**
 * The first `limit` grants, oldest first, with what each has spent and has left.
 *
 * @example
 * const { grants } = await Grant.list(covenant);
 * grants[0].key; // => agent.address
 */
export async function list(
  connection: Connection,
  limit = GRANTS_READ,
): Promise<{ grants: GrantStatus[]; grantsUnread: number }> {
  const [all, { grantCount }, now] = await Promise.all([
    readGrants(connection, limit),
    connection.read.status(),
    chainTime(connection.node),
  ]);
  const grants = all.map((grant) => grantStatus(connection, grant, now));
  return { grants, grantsUnread: Math.max(grantCount - limit, 0) };
}

/**
 * One grant, by its number.
 *
 * @example
 * (await Grant.get(covenant, 1)).state; // => "active"
 */
export async function get(connection: Connection, id: number): Promise<GrantStatus> {
  const [grant, now] = await Promise.all([readGrant(connection, id), chainTime(connection.node)]);
  return grantStatus(connection, grant, now);
}

/**
 * The grant that a key acts under where none is named.
 *
 * @example
 * (await Grant.heldBy(covenant, agent.address)).id; // => 1
 */
export async function heldBy(connection: Connection, key: Address): Promise<GrantStatus> {
  const now = await chainTime(connection.node);
  return grantStatus(connection, await grantOfKey(connection, key, now), now);
}

/**
 * What a key can spend now, under its grant and the mandate together. `status` saves reading one anew.
 *
 * @example
 * (await Grant.room(covenant, agent.address)).maxUsd; // => "100"
 */
export async function room(
  connection: Connection,
  key: Address,
  options: { grant?: number; status?: Status } = {},
): Promise<Room> {
  const held = options.grant === undefined ? grantOfKey(connection, key) : readGrant(connection, options.grant);
  const [status, grant] = await Promise.all([
    options.status ?? readStatus(connection),
    held.catch((error: unknown) => (error instanceof RefusedError ? undefined : Promise.reject(error))),
  ]);
  return roomIn(connection, status, key, grant);
}

/**
 * What `issue` would send.
 *
 * @example
 * const { transactions } = await Grant.planIssue(covenant, { key: stranger.address, parent: 1 });
 * transactions[0].role; // => "agent"
 */
export const planIssue = async (connection: Connection, request: GrantRequest): Promise<Plan> => ({
  transactions: sentBy(request.parent === undefined ? "owner" : "agent", await grantCall(connection, request)),
});

/**
 * Issues a root grant as the owner, or with `parent` delegates as that grant's key.
 *
 * @example
 * const { id } = await Grant.issue(covenant, agent, { parent: 1, key: stranger.address, budgetUsd: "50" });
 * (await Grant.get(covenant, id)).leftUsd; // => "50"
 */
export const issue = (
  connection: Connection,
  signer: Signer,
  request: GrantRequest,
  options: SendOptions = {},
): Promise<{ id: number; tx: Hex }> => issueGrant(connection, signer, request, options);

export interface AgentPlan extends Plan {
  key: Address;
  name: string;
  /** The other address that the name last belonged to. Moving a name ends every signed intent, hold and approval. */
  movedFrom: Address | null;
}

/**
 * The owner's one transaction that names a key on the record and issues it a root grant.
 *
 * @example
 * const plan = await Grant.planAgent(covenant, "ops-bot", { key: stranger.address, budgets: { month: "300" } });
 * await Covenant.send(covenant, owner, plan);
 * (await Grant.heldBy(covenant, stranger.address)).leftUsd; // => "300"
 */
export async function planAgent(
  connection: Connection,
  name: string,
  request: Omit<GrantRequest, "parent">,
): Promise<AgentPlan> {
  const [issuing, naming] = await Promise.all([
    grantCall(connection, request),
    // A key that had a grant before may have kept its name.
    planName(connection, request.key, name).catch((error: unknown) =>
      error instanceof InputError && error.code === "NOTHING_TO_DO" ? undefined : Promise.reject(error),
    ),
  ]);
  const key = naming?.account ?? resolveAccount(connection, request.key);
  const call = allOrNone(connection, naming ? [naming.transaction, issuing] : [issuing]);
  return { key, name: name.trim(), movedFrom: naming?.movedFrom ?? null, transactions: sentBy("owner", call) };
}

/**
 * What `edit` would send.
 *
 * @example
 * (await Grant.planEdit(covenant, 1, { perActionUsd: "20" })).transactions.length; // => 1
 */
export const planEdit = async (connection: Connection, id: number, changes: GrantEdit): Promise<Plan> => ({
  transactions: sentBy("owner", await grantEditCall(connection, id, changes)),
});

/**
 * Changes only what is given, as the owner or as an ancestor's key. The grant keeps its key and what it has spent.
 *
 * @example
 * await Grant.edit(covenant, owner, 1, { budgets: { month: "300" }, perActionUsd: null });
 * (await Grant.get(covenant, 1)).leftUsd; // => "300"
 */
export const edit = async (
  connection: Connection,
  signer: Signer,
  id: number,
  changes: GrantEdit,
  options: SendOptions = {},
): Promise<Sent> => sendPlan(connection, signer, await planEdit(connection, id, changes), options);

export interface RotatePlan extends Plan, Omit<Rotation, "transaction"> {}

/**
 * What `rotate` would end, if `by` sent it. Only the owner can move the agent's name with it.
 *
 * @example
 * const { ends } = await Grant.planRotate(covenant, owner.address, 1, stranger.address);
 * ends.holds; // => [held]
 */
export async function planRotate(connection: Connection, by: Address, id: number, key: string): Promise<RotatePlan> {
  const { transaction, ...rotation } = await planRotation(connection, by, id, key);
  return { ...rotation, transactions: sentBy("owner", transaction) };
}

/**
 * Gives a grant a new key, as the owner or as an ancestor's key. It keeps its terms and what it has spent.
 *
 * @example
 * await Grant.rotate(covenant, owner, 1, stranger.address);
 * (await Grant.get(covenant, 1)).key; // => stranger.address
 */
export const rotate = async (
  connection: Connection,
  signer: Signer,
  id: number,
  key: string,
  options: SendOptions = {},
): Promise<Sent<RotatePlan>> =>
  sendPlan(connection, signer, await planRotate(connection, signer.address, id, key), options);

export interface RevokePlan extends Plan {
  id: number;
  state: "revoked";
}

/**
 * What `revoke` would send: nothing, if the grant or one above it is revoked already.
 *
 * @example
 * await Grant.revoke(covenant, owner, 1);
 * (await Grant.planRevoke(covenant, 1)).transactions; // => []
 */
export async function planRevoke(connection: Connection, id: number): Promise<RevokePlan> {
  const { revoked } = await readGrant(connection, id);
  const transactions = revoked ? [] : sentBy("owner", covenantCall(connection, "revokeGrant", [id]));
  return { id, state: "revoked", transactions };
}

/**
 * Ends a grant and all below it for good, as the owner, as its own key or as an ancestor's.
 *
 * @example
 * await Grant.revoke(covenant, owner, 1);
 * (await Grant.get(covenant, 1)).state; // => "revoked"
 */
export const revoke = async (
  connection: Connection,
  signer: Signer,
  id: number,
  options: SendOptions = {},
): Promise<Sent<RevokePlan>> => sendPlan(connection, signer, await planRevoke(connection, id), options);

// Changing a grant that exists: its terms, or its key.
import type { Address, Hex } from "viem";
import type { Call, Signer } from "../../chain/signer.ts";
import { InputError } from "../../core/errors.ts";
import { requireFeature } from "../../core/features.ts";
import { formatUsd } from "../../core/amounts.ts";
import type { Period } from "../../core/terms.ts";
import { plural, quote } from "../../core/text.ts";
import { allOrNone, type Connection, send } from "../covenant/connection.ts";
import { editGrantCall, type GrantRight, grantTerms, rotateGrantCall, statedTerms } from "./calls.ts";
import {
  budgetsFrom,
  type Grant,
  GRANTS_READ,
  grantDollars,
  readGrant,
  readGrants,
  rootsFollow,
  scopeFrom,
  statedExpiry,
} from "./grants.ts";
import { readHolds } from "../hold/holds.ts";
import { nameAndAddress, resolveAccount, setNameCall, withNames } from "../name/names.ts";
import { seedBudgets } from "../mandate/spent.ts";
import { readState, type State } from "../covenant/state.ts";

/** What is left out stays as it is. Null makes a limit or a list follow again, and drops a budget. */
export interface GrantEdit {
  /** For its whole life. */
  budgetUsd?: string | null;
  budgets?: Partial<Record<Period, string | null>>;
  perActionUsd?: string | null;
  /** Unix seconds. */
  expiry?: number | null;
  rights?: readonly GrantRight[];
  payees?: readonly string[] | null;
  tokens?: readonly string[] | null;
}

async function readLive(connection: Connection, id: number): Promise<[State, Grant]> {
  requireFeature(connection, "grantChanges");
  const [state, grant] = await Promise.all([readState(connection), readGrant(connection, id)]);
  if (!grant.revoked) return [state, grant];
  throw new InputError("GRANT_REVOKED", `Grant ${id}, or one above it, has ended for good. Issue a new one.`);
}

const changed = <Given, Value>(
  given: Given | null | undefined,
  parse: (given: Given) => Value,
  kept?: Value,
  unset?: Value,
) => (given === undefined ? kept : given === null ? unset : parse(given));

/** The call that changes only what `edit` gives. A new budget starts from what the record shows for the running period. */
export async function grantEditCall(connection: Connection, id: number, edit: GrantEdit): Promise<Required<Call>> {
  const [state, grant] = await readLive(connection, id);
  const parent = grant.parent === 0 ? undefined : await readGrant(connection, grant.parent);
  // The scope and rights in force, since the contract refuses what an ancestor has lost since it delegated.
  const [stated, inForce] = [statedTerms(grant.stated), statedTerms(grant)];
  const scope = scopeFrom(connection, state, edit, parent);
  // Under another governor's mandate, a root's limit that is unset takes today's value.
  const copied = parent || rootsFollow(state) ? undefined : { ...state.limits, expiry: state.terms.expiry };
  const terms = grantTerms({
    key: grant.key,
    budget: changed(edit.budgetUsd, grantDollars, stated.budget, copied?.total),
    perAction: changed(edit.perActionUsd, grantDollars, stated.perAction, copied?.perAction),
    expiry: changed(edit.expiry, statedExpiry, stated.expiry, copied?.expiry),
    rights: edit.rights ?? inForce.rights,
    payees: edit.payees === undefined ? inForce.payees : scope.payees,
    tokens: edit.tokens === undefined ? inForce.tokens : scope.tokens,
  });
  const wanted = budgetsFrom(
    Object.fromEntries([
      ...grant.budgets.map(({ period, amount }) => [period, formatUsd(amount)]),
      ...Object.entries(edit.budgets ?? {}).filter(([, usd]) => usd !== undefined),
    ]),
  );
  return editGrantCall(connection, id, terms, await seedBudgets(connection, state, wanted, { grant: id }));
}

/**
 * Changes a grant, as the owner or as an ancestor's key. It keeps the key and what was spent.
 *
 * @example await editGrant(covenant, owner, 3, { budgets: { month: "3000", week: null }, perActionUsd: null });
 */
export const editGrant = async (
  connection: Connection,
  signer: Signer,
  id: number,
  edit: GrantEdit,
): Promise<{ tx: Hex }> => ({
  tx: await send(connection, signer, await grantEditCall(connection, id, edit)),
});

export interface Rotation {
  id: number;
  oldKey: Address;
  key: Address;
  /** The name on the record that moves to the new key. */
  name: string | null;
  /** The delegated grants and the held intents that it ends. */
  ends: { grants: number[]; holds: Hex[] };
  /** All that in sentences, to show before anyone signs. */
  description: string[];
  transaction: Required<Call>;
}

/** What giving a grant a new key would do, if `by` sent it. Only the owner can move the agent's name with it. */
export async function planRotation(connection: Connection, by: Address, id: number, newKey: string): Promise<Rotation> {
  const [state, grant] = await readLive(connection, id);
  const book = withNames(connection, state);
  const key = resolveAccount(book, newKey);
  if (key === grant.key) throw new InputError("SAME_KEY", `${key} is already grant ${id}'s key. Give a new one.`);
  const nameAt = (address: Address) => state.names.find(({ account }) => account === address)?.name;
  const [oldName, replaced] = [nameAt(grant.key), nameAt(key)];
  const name = by === state.roles.owner ? (oldName ?? null) : null;

  const [all, held] = await Promise.all([readGrants(connection, GRANTS_READ), readHolds(connection, state)]);
  const ended = new Set([id]);
  for (const other of all) if (!other.revoked && ended.has(other.parent)) ended.add(other.id);
  const grants = [...ended].slice(1);
  // Moving a name raises the mandate version, which ends every agent's holds.
  const holds = held
    .filter(({ entry }) => name !== null || ended.has(entry.intent.header.grant))
    .map(({ entry }) => entry.subject);

  const description = [
    `Grant ${id} goes from ${nameAndAddress(book, grant.key)} to ${nameAndAddress(book, key)}, with its terms and what it has spent.`,
    `That ends the old key's signed intents, ${plural(holds.length, "held intent")} and ${plural(grants.length, "delegated grant")}${grants.length > 0 ? ` (${grants.join(", ")})` : ""}.`,
    state.grantCount > GRANTS_READ && `Only the first ${plural(GRANTS_READ, "grant")} were counted.`,
    name &&
      `The name ${quote(name)} moves to the new key${replaced ? `, in place of ${quote(replaced)}` : ""}. That ends every agent's signed intents, holds and approvals.`,
    oldName && !name && `The name ${quote(oldName)} stays with the old key, since only the owner can move it.`,
  ].filter((line) => typeof line === "string");
  const calls = [rotateGrantCall(connection, id, key), ...(name ? [setNameCall(connection, key, name)] : [])];
  const transaction = allOrNone(connection, calls);
  return { id, oldKey: grant.key, key, name, ends: { grants, holds }, description, transaction };
}

/** Gives a grant a new key, as the owner or as an ancestor's key. `planRotation` says beforehand what that ends. */
export async function rotateGrant(
  connection: Connection,
  signer: Signer,
  id: number,
  key: string,
): Promise<Omit<Rotation, "transaction"> & { tx: Hex }> {
  const { transaction, ...rotation } = await planRotation(connection, signer.address, id, key);
  return { ...rotation, tx: await send(connection, signer, transaction) };
}

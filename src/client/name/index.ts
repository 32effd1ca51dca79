// The public names that the owner gives to addresses.
import type { Signer } from "../../chain/signer.ts";
import { requireFeature } from "../../core/features.ts";
import { type Connection, type Name, readNames } from "../covenant/connection.ts";
import { type Plan, type Sent, sendPlan, sentBy } from "../covenant/plan.ts";
import type { SendOptions } from "../intent/once.ts";
import { type NamePlan, planName } from "./naming.ts";

export interface ChangePlan extends Plan, Omit<NamePlan, "transaction"> {}

const asPlan = ({ transaction, ...plan }: NamePlan): ChangePlan => ({
  ...plan,
  transactions: sentBy("owner", transaction),
});

/**
 * Every name on the record, with its address.
 *
 * @example
 * (await Name.list(covenant)).some(({ name }) => name === "vendor-01"); // => true
 */
export async function list(connection: Connection): Promise<readonly Name[]> {
  requireFeature(connection, "names");
  return readNames(connection);
}

/**
 * What `set` would send, and whom it would take the name from.
 *
 * @example
 * const { movedFrom } = await Name.planSet(covenant, "vendor-01", stranger.address);
 * movedFrom; // => covenant.deployment.payees["vendor-01"]
 */
export const planSet = async (connection: Connection, name: string, who: string): Promise<ChangePlan> =>
  asPlan(await planName(connection, who, name));

/**
 * Names an address, as the owner. Moving a name from another address ends every signed intent, hold and approval.
 *
 * @example
 * await Name.set(covenant, owner, "Figma", stranger.address);
 * (await Name.list(covenant)).find(({ name }) => name === "Figma").account; // => stranger.address
 */
export const set = async (
  connection: Connection,
  owner: Signer,
  name: string,
  who: string,
  options: SendOptions = {},
): Promise<Sent<ChangePlan>> => sendPlan(connection, owner, await planSet(connection, name, who), options);

/**
 * What `remove` would send.
 *
 * @example
 * (await Name.planRemove(covenant, "vendor-01")).replaces; // => "vendor-01"
 */
export const planRemove = async (connection: Connection, who: string): Promise<ChangePlan> =>
  asPlan(await planName(connection, who, null));

/**
 * Takes a name away, as the owner. Give the name or its address.
 *
 * @example
 * await Name.remove(covenant, owner, "vendor-01");
 * (await Name.list(covenant)).some(({ name }) => name === "vendor-01"); // => false
 */
export const remove = async (
  connection: Connection,
  owner: Signer,
  who: string,
  options: SendOptions = {},
): Promise<Sent<ChangePlan>> => sendPlan(connection, owner, await planRemove(connection, who), options);

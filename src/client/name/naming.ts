// The owner's giving and removing of names on the record.
import { type Address, zeroAddress } from "viem";
import type { Call } from "../../chain/signer.ts";
import { InputError } from "../../core/errors.ts";
import { requireFeature } from "../../core/features.ts";
import { quote } from "../../core/text.ts";
import { type Connection, readNames } from "../covenant/connection.ts";
import { parseName, resolveAccount, sameName, setNameCall } from "./names.ts";

export interface NamePlan {
  account: Address;
  /** Null where it is taken away. */
  name: string | null;
  /** The other address that the name last belonged to. Moving a name ends every signed intent, hold and approval. */
  movedFrom: Address | null;
  /** The name that the address has now. */
  replaces: string | null;
  transaction: Required<Call>;
}

/** The owner's transaction that names an address in public, or with a null `name` takes its name away. */
export async function planName(connection: Connection, who: string, newName: string | null): Promise<NamePlan> {
  requireFeature(connection, "names");
  const name = newName === null ? null : parseName(newName);
  const names = await readNames(connection);
  // The record alone says whose name is removed, so that a file that disagrees cannot stand in the way.
  const named = name === null ? names.find((known) => sameName(known.name, who.trim())) : undefined;
  const account = named?.account ?? resolveAccount({ ...connection, names }, who);
  if (account === zeroAddress) throw new InputError("BAD_ADDRESS", "The zero address cannot be named. Give another.");
  const replaces = names.find((known) => known.account === account)?.name ?? null;
  if (replaces === name) {
    const has = name === null ? "has no name" : `is already ${quote(name)}`;
    throw new InputError("NOTHING_TO_DO", `${account} ${has} on the record. \`name list\` shows the names.`);
  }
  const last = name === null ? zeroAddress : await connection.read.lastNamed([name]);
  const movedFrom = last === zeroAddress || last === account ? null : last;
  return { account, name, movedFrom, replaces, transaction: setNameCall(connection, account, name) };
}

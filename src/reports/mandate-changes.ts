import type { Address } from "viem";
import type { Balance } from "../client/covenant/status.ts";
import { type AddressBook, nameOf } from "../client/name/names.ts";
import type { Entry } from "../core/entry.ts";
import { type Change, describeChanges } from "../mandate/changes.ts";
import { mandateOf } from "../mandate/terms.ts";
import { tokenAmong } from "./snapshot.ts";

/**
 * What entry `number` of a whole record changed in the mandate that was in force, added payees included.
 * Undefined for the first mandate, and for an entry that sets none.
 */
export function mandateChangesAt(
  entries: readonly Entry[],
  number: number,
  book: AddressBook,
  balances: readonly Balance[],
): Change[] | undefined {
  const mandates = entries.filter((entry) => entry.kind === "MandateSet");
  const index = mandates.findIndex((entry) => entry.number === number);
  const [before, after] = [mandates[index - 1], mandates[index]];
  if (!before || !after) return undefined;
  const added = entries
    .slice(before.number, number)
    .flatMap((entry) => (entry.kind === "PayeeAdded" ? entry.payee : []));
  const labels = { payeeAt: (payee: Address) => nameOf(book, payee), tokenAt: tokenAmong(balances) };
  const inForce = { ...before.mandate, payees: [...before.mandate.payees, ...added] };
  return describeChanges(mandateOf(inForce, labels), mandateOf(after.mandate, labels));
}

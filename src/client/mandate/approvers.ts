// Who decides holds, between a mandate file and the contract.
import { type Address, zeroAddress } from "viem";
import { InputError } from "../../core/errors.ts";
import type { Approvers as Roster } from "../../core/terms.ts";
import { type Approvers, isOwnerAlone, OWNER_ALONE, sameApprovers } from "../../mandate/file.ts";
import { approverWords } from "../../mandate/readback.ts";
import { covenantCall } from "../covenant/connection.ts";
import type { State } from "../covenant/state.ts";
import type { Grant } from "../grant/grants.ts";
import { type AddressBook, nameOf, withNames } from "../name/names.ts";
import { type PlannedCall, step } from "./steps.ts";

/** Approvers in the file's form, where the owner has no address. */
const inFileForm = ({ accounts, quorum }: Approvers | Roster, owner: Address | undefined): Approvers => ({
  accounts: accounts.map((account) => (account === owner ? "owner" : account)),
  quorum,
});

/** None where the owner approves alone. */
export const approversIn = ({ approvers, roles }: State): Approvers | undefined =>
  approvers.quorum === 0 ? undefined : inFileForm(approvers, roles.owner);

/** Who decides a hold, by name: "both the owner and CFO". None where the owner approves alone. */
export function approversInWords(book: AddressBook, state: State): string | undefined {
  const approvers = approversIn(state);
  if (!approvers || isOwnerAlone(approvers)) return undefined;
  const named = (account: Address | "owner") =>
    account === "owner" ? account : nameOf(withNames(book, state), account);
  return approverWords({ ...approvers, accounts: approvers.accounts.map(named) });
}

/** None where a mandate leaves the approvers out, or names those that there are. */
export function approverSteps(
  at: { covenant: Address },
  owner: Address | undefined,
  wanted: Approvers | undefined,
  before = OWNER_ALONE,
): PlannedCall[] {
  const after = wanted && inFileForm(wanted, owner);
  if (!after || sameApprovers(before, after)) return [];
  if (!owner) throw new InputError("USAGE", "A mandate that names approvers needs the owner's address. Give it.");
  if (new Set(after.accounts).size < after.accounts.length) {
    throw new InputError(
      "KEY_IN_USE",
      `The approver ${owner} is the owner, who is named already. Give another address.`,
    );
  }
  const accounts = after.accounts.map((account) => (account === "owner" ? owner : account));
  const call = covenantCall(at, "setApprovers", isOwnerAlone(after) ? [[], 0] : [accounts, after.quorum]);
  return [step("owner", `Have holds approved by ${approverWords(after)}`, call)];
}

/** The contract gives each key one role, so that nobody approves their own spending. */
export function requireFreeApprovers(
  { roles, mandate }: State,
  roots: readonly Grant[],
  { accounts }: Approvers = OWNER_ALONE,
): void {
  const taken = new Map<string, string>([
    ...roots.filter(({ revoked }) => !revoked).map(({ key, id }) => [key, `the key of grant ${id}`] as const),
    [roles.updater, "the oracle's updater"],
    [mandate.guard, "the Guard"],
    [zeroAddress, "no one's address"],
  ]);
  const account = accounts.find((each) => taken.has(each));
  if (account)
    throw new InputError("KEY_IN_USE", `The approver ${account} is ${taken.get(account)}. Give it a key of its own.`);
}

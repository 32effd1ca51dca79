// What `upgrade` says.
import { type Connection, Covenant, nameAndAddress } from "../../src/index.ts";
import { dollars, listOf, parseUsd, plural, printable } from "../../src/core/index.ts";

export interface Files {
  file: string;
  /** The one that names the old Covenant, if any does. */
  previous?: string;
}

const moneyInWords = (money: readonly Covenant.Money[]): string =>
  listOf(money.map(({ amount, token }) => `${amount} ${token}`)) || "no known token";

const carriedInWords = (old: Connection, carried: Covenant.Carried): string[] => [
  `${dollars(parseUsd(carried.spentUsd))} counts as spent, ${dollars(parseUsd(carried.spentTodayUsd))} of it in the last 24 hours.`,
  ...carried.grants.map(({ from, to, key }) => `Grant ${from} of ${nameAndAddress(old, key)} becomes grant ${to}.`),
  ...carried.grantsLeft.map(({ id, key, why }) => `Grant ${id} of ${nameAndAddress(old, key)} stays behind: ${why}.`),
  carried.frozen
    ? "The new Covenant starts frozen, as the old one was before the upgrade. `unfreeze` lifts that."
    : "The new Covenant does not start frozen.",
  ...carried.notes,
];

export function planInWords(old: Connection, plan: Covenant.UpgradePlan): string {
  const { from, covenant, shared, names, mandate } = plan;
  return [
    covenant
      ? `An earlier run created ${covenant} to succeed ${from}.`
      : `This freezes ${from}, and creates a version 2 Covenant with its ${mandate ? "mandate, " : ""}owner's limits, tokens and roles.`,
    ...(shared.length > 0
      ? [`It first deploys ${plural(shared.length, "contract")} that all Covenants on this chain share.`]
      : []),
    `It moves ${moneyInWords(plan.money)} to the new Vault. A token that was never classified and is not in the deployment file stays.`,
    ...(names.length > 0 ? [`These names become public: ${listOf(names.map(({ name }) => printable(name)))}.`] : []),
    ...carriedInWords(old, plan),
  ].join("\n");
}

export function upgradeInWords(old: Connection, done: Covenant.Upgrade, { file, previous }: Files): string {
  const { deployment, transactions, from } = done;
  if (!deployment || transactions.length > 0) {
    return [
      ...(deployment ? [`The new Covenant is ${deployment.covenant}, and its Vault is ${deployment.vault}.`] : []),
      `The owner must send ${plural(transactions.length, "transaction")} on chain ${old.chainId}. Then run this again in the same folder.`,
      ...transactions.map(({ description, to, data }) => `\n${description}\nto    ${to}\ndata  ${data}`),
    ].join("\n");
  }
  const oldOne = previous === undefined ? `--covenant ${from}` : `--deployment ${previous}`;
  return [
    `Upgraded. ${file} names the new Covenant: give it to every agent, and restart any that is running.`,
    `Covenant ${deployment.covenant}`,
    `Vault    ${deployment.vault} (deposit here from now on), which holds ${moneyInWords(done.money)}`,
    ...carriedInWords(old, done),
    ...done.stranded.map(
      ({ amount, token, why }) =>
        `${amount} ${token} could not be moved. ${why} Move it later with \`withdraw ${oldOne}\`.`,
    ),
    `Leave the old Covenant frozen. It can still be audited with ${oldOne}.`,
  ].join("\n");
}

// What of a version 1 Covenant goes into the creation of its successor, and what stays behind. It reads no chain.
import { type Address, type Hex, zeroAddress } from "viem";
import { z } from "zod";
import { type Creation, gasToCreate, roomIn, setUpCall } from "../../../chain/deploy/creation.ts";
import { MOST_GAS } from "../../../chain/transact.ts";
import { compareAddresses } from "../../../core/address.ts";
import { formatUsd, sum } from "../../../core/amounts.ts";
import type { Deployment } from "../../../core/deployment.ts";
import { InputError } from "../../../core/errors.ts";
import { addressSchema } from "../../../core/schemas.ts";
import type { Past } from "../../../core/terms.ts";
import { plural, quote } from "../../../core/text.ts";
import { MINUTE } from "../../../core/time.ts";
import { parseName, sameName } from "../../name/names.ts";
import type { Estate, OldGrant } from "./estate.ts";

/** What expires this soon counts as expired, since it would make a creation that is mined a little later revert. */
const LEEWAY = 5 * MINUTE;

export const carriedSchema = z.object({
  /** Whether a mandate is in force in the new Covenant. */
  mandate: z.boolean(),
  /** Whether it starts frozen, because the old one was before the upgrade. */
  frozen: z.boolean(),
  spentUsd: z.string(),
  spentTodayUsd: z.string(),
  /** The live grants, by their old and new numbers. */
  grants: z.array(z.object({ from: z.int(), to: z.int(), key: addressSchema })),
  grantsLeft: z.array(z.object({ id: z.int(), key: addressSchema, why: z.string() })),
  names: z.array(z.object({ name: z.string(), account: addressSchema })),
  /** What does not carry over, and what the owner has yet to do. */
  notes: z.array(z.string()),
});
export type Carried = z.output<typeof carriedSchema>;

const NEVER_CARRIED = [
  "Waiting holds and their approvals do not carry over: agents must ask again.",
  "Signed intents do not carry over: they name the old Covenant, and must be signed again.",
  "The repeat window's memory does not carry over: a payment made just before the upgrade can be made once more without a hold.",
];

function whyLeft(grant: OldGrant, estate: Estate, isParentCarried: boolean, successor?: Address): string | undefined {
  const { roles, mandate, now } = estate;
  if (grant.revoked) return "it is revoked";
  if (grant.expiry <= now) return "it has expired";
  if (grant.expiry <= now + LEEWAY) return "it is about to expire";
  if (!isParentCarried) return `its parent, grant ${grant.parent}, is left behind`;
  if (grant.key === successor) return "its key is the new Covenant's own address";
  const hasRole = [roles.owner, roles.updater, mandate.guard].includes(grant.key);
  return hasRole ? "its key has since become the owner's, the updater's or the Guard's" : undefined;
}

function sortGrants(estate: Estate, successor?: Address) {
  const numbers = new Map([[0, 0]]);
  const live: OldGrant[] = [];
  const grantsLeft: Carried["grantsLeft"] = [];
  for (const grant of estate.grants) {
    const why = whyLeft(grant, estate, numbers.has(grant.parent), successor);
    if (why) grantsLeft.push({ id: grant.id, key: grant.key, why });
    else numbers.set(grant.id, live.push({ ...grant, parent: numbers.get(grant.parent) ?? 0 }));
  }
  return { live, grantsLeft };
}

function isFitName(name: string): boolean {
  try {
    return parseName(name) === name;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** The payees and the agents. The record takes one name for an address, and one address for a name. */
function sortNames({ payees, accounts }: Deployment, live: readonly OldGrant[]) {
  const agents = Object.entries(accounts).filter(([, account]) => live.some(({ key }) => key === account));
  const all = [...Object.entries(payees), ...Object.entries(accounts)];
  const names: Carried["names"] = [];
  const unfit: string[] = [];
  for (const [name, account] of [...Object.entries(payees), ...agents]) {
    if (names.some((named) => named.account === account) || account === zeroAddress) continue;
    const isShared = all.some(([other, address]) => sameName(other, name) && address !== account);
    if (isFitName(name) && !isShared) names.push({ name, account });
    else unfit.push(name);
  }
  return { names, unfit };
}

function pastOf(from: Address, estate: Estate, live: readonly OldGrant[], listed: readonly Address[]) {
  const { roles, terms, record, totalUsd, groups, newestOpenedAt } = estate;
  const ascending = (addresses: Address[]) => [...new Set(addresses)].toSorted(compareAddresses);
  const everListed = record.flatMap((entry) => (entry.kind === "MandateSet" ? entry.mandate.payees : []));
  return {
    from,
    governor: roles.governor,
    guardian: roles.guardian,
    frozenByGuardian: terms.frozenByGuardian,
    disabledGuards: ascending(record.flatMap((entry) => (entry.kind === "GuardDisabled" ? entry.guard : []))),
    delisted: ascending(everListed.filter((payee) => !listed.includes(payee))),
    totalUsd,
    groups,
    newestOpenedAt,
    grantsSpent: live.map(({ spent }) => spent),
  } satisfies Omit<Past, "frozenByOwner">;
}

function notesOn({ terms, roles, mandate, grantCount, grants }: Estate, hasMandate: boolean, wallet: Address) {
  const lapsed =
    terms.expiry === 0 ? "There is no mandate" : "The mandate has expired, or is about to, and stays behind";
  return [
    ...NEVER_CARRIED,
    !hasMandate && `${lapsed}. Agents can do nothing until you apply one.`,
    !hasMandate &&
      mandate.guard !== zeroAddress &&
      `The Guard ${mandate.guard} is part of that mandate. Name it in the next one, or payments will need no Guard.`,
    wallet !== zeroAddress &&
      `The wallet ${wallet} leaves the old Covenant and is offered enrolment again. Until it runs \`wallet accept\`, it cannot trade and its stocks do not count towards a position.`,
    roles.nextOwner !== zeroAddress && `The offer of ownership to ${roles.nextOwner} does not carry over.`,
    roles.nextGovernor !== zeroAddress &&
      `The offer of the governor's role to ${roles.nextGovernor} does not carry over.`,
    grantCount > grants.length &&
      `The last ${plural(grantCount - grants.length, "grant")} are too many to read, and stay behind.`,
  ];
}

/**
 * @param frozenByOwner Whether the owner had frozen it before the upgrade did.
 * @param successor Where it will be created. An agent can foresee that, and a grant to it would make the creation revert.
 */
export function carry(
  deployment: Deployment,
  estate: Estate,
  frozenByOwner: boolean,
  successor?: Address,
): { creation: Creation; carried: Carried } {
  const { roles, terms, tokens, mandate, now } = estate;
  const hasMandate = terms.expiry > now + LEEWAY;
  const wallet = roles.wallet === zeroAddress ? roles.nextWallet : roles.wallet;
  const { live, grantsLeft } = sortGrants(estate, successor);
  const { names, unfit } = sortNames(deployment, live);
  const past = { ...pastOf(deployment.covenant, estate, live, hasMandate ? mandate.payees : []), frozenByOwner };
  // A token that the owner has declassified stays in the old mandate, where no agent can use it.
  const listings = mandate.tokens.filter((listing) =>
    tokens.some(({ token, kind }) => token === listing.token && kind !== 0),
  );

  const creationWith = (named: Carried["names"]): Creation => {
    const calls: (Hex | false)[] = [
      tokens.length > 0 && setUpCall("classifyTokens", [tokens]),
      setUpCall("setOwnerLimits", [estate.ownerLimits]),
      hasMandate && setUpCall("setMandate", [{ ...mandate, tokens: listings }]),
      ...named.map(({ account, name }) => setUpCall("setName", [account, name])),
      ...live.map((grant) => setUpCall("issueGrant", [grant.parent, grant])),
      wallet !== zeroAddress && setUpCall("enrolWallet", [wallet]),
      setUpCall("importPast", [past]),
    ];
    return { owner: roles.owner, oracle: roles.oracle, calls: calls.filter((call) => call !== false) };
  };
  // Names give way first, since the deployment file still has them.
  const isTight = (creation: Creation) => roomIn(creation) < 0 || gasToCreate(creation.calls) > MOST_GAS;
  while (names.length > 0 && isTight(creationWith(names))) unfit.push(names.pop()?.name ?? "");
  const creation = creationWith(names);
  if (roomIn(creation) < 0) {
    throw new InputError(
      "SETUP_TOO_LARGE",
      `${plural(live.length, "live grant")} and ${plural(mandate.payees.length, "payee")} are too many for the transaction that creates a Covenant. Revoke some grants, and issue them again after the upgrade.`,
    );
  }

  const notes = [
    ...notesOn(estate, hasMandate, wallet),
    live.length > 0 &&
      "Grants keep the limits and expiries that they have. `grant edit` can make them follow the mandate.",
    unfit.length > 0 && `These names stay in the deployment file alone: ${unfit.map(quote).join(", ")}.`,
    deployment.identity && "The ERC-8004 identity names the old Covenant until you run `identity register` again.",
  ];
  const carried = {
    mandate: hasMandate,
    frozen: frozenByOwner || terms.frozenByGuardian,
    spentUsd: formatUsd(estate.totalUsd),
    spentTodayUsd: formatUsd(sum(estate.groups.filter(({ endsAt }) => endsAt > now).map(({ usd }) => usd))),
    grants: live.map(({ id, key }, index) => ({ from: id, to: index + 1, key })),
    grantsLeft,
    names,
    notes: notes.filter((note) => typeof note === "string"),
  };
  return { creation, carried };
}

// A denial's reason says that something is not listed. The lists as they stood then say what, and on whose.
import type { Address } from "viem";
import { type Decided, type Entry, isDecided } from "../core/entry.ts";
import type { Reason } from "../core/reasons.ts";
import { type GrantTerms, RIGHTS } from "../core/terms.ts";

export interface Unlisted {
  reason: Reason;
  /** The payee, the token or the router. */
  address: Address;
  /** The grant whose scope lacks it, or null for the mandate. */
  grant: number | null;
}

type List = "payees" | "tokens" | "routers";

function askedOf({ kind, intent }: Decided): [Reason, List, Address[]][] {
  if (kind === "Trade") {
    return [
      ["TokenNotAllowed", "tokens", [intent.tokenIn, intent.tokenOut]],
      ["RouterNotAllowed", "routers", [intent.router]],
    ];
  }
  return [
    ["TokenNotAllowed", "tokens", [intent.token]],
    ["PayeeNotAllowed", "payees", intent.payouts.map(({ payee }) => payee)],
  ];
}

const reaches = (terms: GrantTerms, list: List, address: Address): boolean =>
  list === "routers" ||
  Boolean(terms.rights & (list === "payees" ? RIGHTS.anyPayee : RIGHTS.anyToken)) ||
  terms[list].includes(address);

/** By the number of each entry that was denied for something that a list lacked. */
export function unlistedIn(entries: readonly Entry[]): Map<number, Unlisted[]> {
  const found = new Map<number, Unlisted[]>();
  const grants = new Map<number, { parent: number; terms: GrantTerms }>();
  const everListed = new Set<Address>();
  let lists: Record<List, Set<Address>> = { payees: new Set(), tokens: new Set(), routers: new Set() };
  let takesUnlisted = false;

  function lacking(list: List, address: Address, id: number): Unlisted["grant"] | undefined {
    const isStranger = list === "payees" && takesUnlisted && !everListed.has(address);
    if (!lists[list].has(address) && !isStranger) return null;
    for (let grant; (grant = grants.get(id)); id = grant.parent) if (!reaches(grant.terms, list, address)) return id;
    return undefined;
  }

  for (const entry of entries) {
    if (entry.kind === "MandateSet") {
      const { payees, tokens, routers } = entry.mandate;
      lists = { payees: new Set(payees), tokens: new Set(tokens.map(({ token }) => token)), routers: new Set(routers) };
      for (const payee of payees) everListed.add(payee);
    }
    if (entry.kind === "PayeeAdded") for (const set of [lists.payees, everListed]) set.add(entry.payee);
    if (entry.kind === "TokenClassified" && entry.tokenKind === "none") lists.tokens.delete(entry.token);
    if (entry.kind === "ConditionsSet") takesUnlisted = entry.conditions.unlisted !== "denied";
    if (entry.kind === "GrantIssued" && entry.parent < entry.id) grants.set(entry.id, { ...entry });
    if (entry.kind === "GrantEdited") Object.assign(grants.get(entry.id) ?? {}, { terms: entry.terms });
    if (!isDecided(entry) || entry.reasons.length === 0) continue;
    const missing = askedOf(entry)
      .filter(([reason]) => entry.reasons.includes(reason))
      .flatMap(([reason, list, addresses]) =>
        addresses.flatMap((address) => {
          const grant = lacking(list, address, entry.intent.header.grant);
          return grant === undefined ? [] : { reason, address, grant };
        }),
      );
    if (missing.length > 0) found.set(entry.number, missing);
  }
  return found;
}

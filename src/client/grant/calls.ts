// The calls that issue, edit and rotate a grant. They need no chain, so a multicall or a creation can carry them.
import { type Address, zeroAddress } from "viem";
import type { Call } from "../../chain/signer.ts";
import { compareAddresses } from "../../core/address.ts";
import { rawBudgets } from "../../core/enums.ts";
import { type Budget, FOLLOWS, type GrantTerms, type Period, RIGHTS } from "../../core/terms.ts";
import { covenantCall } from "../covenant/connection.ts";

export const GRANT_RIGHTS = ["pay", "trade", "delegate"] as const;
export type GrantRight = (typeof GRANT_RIGHTS)[number];

/** A grant's terms in plain form. A limit that is left out follows, and a list that is left out is no restriction. */
export interface StatedTerms {
  key: Address;
  budget?: bigint;
  perAction?: bigint;
  expiry?: number;
  /** By default, pay and trade. */
  rights?: readonly GrantRight[];
  payees?: readonly Address[];
  tokens?: readonly Address[];
}

const sorted = (addresses: readonly Address[] = []) => [...new Set(addresses)].toSorted(compareAddresses);

export function grantTerms({ rights = ["pay", "trade"], payees, tokens, ...stated }: StatedTerms): GrantTerms {
  const reach = (payees ? 0 : RIGHTS.anyPayee) | (tokens ? 0 : RIGHTS.anyToken);
  return {
    key: stated.key,
    budget: stated.budget ?? FOLLOWS.budget,
    perAction: stated.perAction ?? FOLLOWS.perAction,
    expiry: stated.expiry ?? FOLLOWS.expiry,
    rights: rights.reduce((bits, right) => bits | RIGHTS[right], reach),
    payees: sorted(payees),
    tokens: sorted(tokens),
  };
}

/** The inverse of `grantTerms`. */
export const statedTerms = (terms: GrantTerms): StatedTerms & { rights: GrantRight[] } => ({
  key: terms.key,
  budget: terms.budget === FOLLOWS.budget ? undefined : terms.budget,
  perAction: terms.perAction === FOLLOWS.perAction ? undefined : terms.perAction,
  expiry: terms.expiry === FOLLOWS.expiry ? undefined : terms.expiry,
  rights: GRANT_RIGHTS.filter((right) => terms.rights & RIGHTS[right]),
  payees: terms.rights & RIGHTS.anyPayee ? undefined : terms.payees,
  tokens: terms.rights & RIGHTS.anyToken ? undefined : terms.tokens,
});

/** A grant's budget, with nothing said of what is spent. */
export const grantBudget = (period: Period, amount: bigint): Budget => ({
  slice: "grant",
  account: zeroAddress,
  period,
  amount,
  spent: 0n,
  endsAt: 0,
});

type At = { covenant: Address };

/** `parent` is zero for a root. With no budgets, it is the call that version 1 has too. */
export const issueGrantCall = (
  at: At,
  parent: number,
  terms: GrantTerms,
  budgets: readonly Budget[] = [],
): Required<Call> =>
  budgets.length === 0
    ? covenantCall(at, "issueGrant", [parent, terms])
    : covenantCall(at, "issueGrantWithBudgets", [parent, terms, rawBudgets(budgets)]);

/** It replaces all of the grant's terms and budgets. */
export const editGrantCall = (at: At, id: number, terms: GrantTerms, budgets: readonly Budget[]): Required<Call> =>
  covenantCall(at, "editGrant", [id, terms, rawBudgets(budgets)]);

export const rotateGrantCall = (at: At, id: number, key: Address): Required<Call> =>
  covenantCall(at, "rotateGrant", [id, key]);

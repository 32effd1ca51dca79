import { type Address, zeroAddress } from "viem";
import { BOUNDS } from "../../core/bounds.ts";
import type { EntryBody } from "../../core/entry.ts";
import { type Budget, FOLLOWS, type GrantTerms } from "../../core/terms.ts";
import { budgetsOf } from "../budgets.ts";
import type { Objections } from "../objections.ts";
import {
  type Grant,
  hasRight,
  isKeyInUse,
  isRevoked,
  lineOf,
  type Reach,
  reachesPayee,
  reachesToken,
  reachOf,
  type ModelState,
  termsInForce,
  UNLIMITED,
} from "../state.ts";

const ALL_RIGHTS = 31;
const NO_REACH: Reach = { budget: 0n, perAction: 0n, expiry: 0 };
const NO_GRANT = { "The grant does not exist.": true };

type Body<Kind> = Extract<EntryBody, { kind: Kind }>;

const reachesFurther = (reach: Reach, bound: Reach): boolean =>
  reach.budget > bound.budget || reach.perAction > bound.perAction || reach.expiry > bound.expiry;

const addsTo = (terms: GrantTerms, bound: GrantTerms): boolean =>
  (terms.rights | bound.rights) !== bound.rights ||
  !terms.payees.every((payee) => reachesPayee(bound, payee)) ||
  !terms.tokens.every((token) => reachesToken(bound, token));

const isPastOwnExpiry = ({ expiry }: GrantTerms, now: number): boolean => expiry !== FOLLOWS.expiry && now >= expiry;

const toKey = (state: ModelState, key: Address): Objections => ({
  "The grant's key has another role.": isKeyInUse(state, key, "root"),
  "The grant's key is the Covenant's address.": state.contractVersion > 1 && key === state.domain.covenant,
});

/** The bounds of issuing and of editing. */
function toTerms(state: ModelState, parent: Grant | undefined, terms: GrantTerms, now: number): Objections {
  const stated = reachOf(terms, NO_REACH);
  return {
    "The grant has no key, or is already expired.": terms.key === zeroAddress || isPastOwnExpiry(terms, now),
    ...toKey(state, terms.key),
    "The grant's terms are out of bounds.":
      stated.budget > BOUNDS.usd ||
      stated.perAction > BOUNDS.usd ||
      terms.rights > ALL_RIGHTS ||
      Math.max(terms.payees.length, terms.tokens.length) > BOUNDS.scope,
    "The grant has a scope beside the right to any payee, or any token.":
      (hasRight(terms, "anyPayee") && terms.payees.length > 0) ||
      (hasRight(terms, "anyToken") && terms.tokens.length > 0),
    "The grant is wider than its parent.":
      parent !== undefined &&
      (reachesFurther(stated, termsInForce(state, parent)) || lineOf(parent).some((each) => addsTo(terms, each.terms))),
  };
}

function toParent(state: ModelState, parent: Grant, now: number): Objections {
  const terms = termsInForce(state, parent);
  return {
    "The parent is revoked or expired.": isRevoked(parent) || now >= terms.expiry,
    "The parent may not delegate.": !hasRight(terms, "delegate"),
  };
}

const toDelegator = (state: ModelState, parent: Grant, now: number): Objections => ({
  ...toParent(state, parent, now),
  "The parent's key has since taken a role.": isKeyInUse(state, parent.terms.key, "root"),
});

export function toGrant(state: ModelState, id: number, parentId: number, terms: GrantTerms, now: number): Objections {
  const parent = state.grants.get(parentId);
  return {
    "The grant's number is out of turn.": id !== state.grants.size + 1,
    "The parent does not exist.": parentId !== 0 && !parent,
    "The grant is too deep.": parent !== undefined && lineOf(parent).length >= BOUNDS.grantDepth,
    ...(parent && toDelegator(state, parent, now)),
    ...toTerms(state, parent, terms, now),
  };
}

function toEditor(state: ModelState, grant: Grant, by: Address, now: number): Objections {
  const isAbleAncestor = (each: Grant): boolean =>
    each.terms.key === by && !Object.values(toDelegator(state, each, now)).includes(true);
  return {
    "The grant, or an ancestor, is revoked.": isRevoked(grant),
    "Only the owner, or the key of an ancestor that can delegate, may change a grant, and never its own key.":
      by !== state.roles.owner && (by === grant.terms.key || !lineOf(grant).some(isAbleAncestor)),
  };
}

const isBoundByOwner = (state: ModelState, grant: Grant, by: Address): boolean =>
  grant.editedByOwner && by !== state.roles.owner;

export function toEdit(state: ModelState, { id, by, terms }: Body<"GrantEdited">, now: number): Objections {
  const grant = state.grants.get(id);
  if (!grant) return NO_GRANT;
  return {
    ...toEditor(state, grant, by, now),
    ...toTerms(state, grant.parent, terms, now),
    ...(grant.parent && toParent(state, grant.parent, now)),
    "An edit changes the grant's key.": terms.key !== grant.terms.key,
    "The grant is past an expiry of its own.": isPastOwnExpiry(grant.terms, now),
    "An ancestor widens what the owner set.":
      isBoundByOwner(state, grant, by) &&
      (reachesFurther(reachOf(terms, UNLIMITED), reachOf(grant.terms, UNLIMITED)) || addsTo(terms, grant.terms)),
  };
}

export function toRotation(state: ModelState, { id, by, key }: Body<"GrantRotated">, now: number): Objections {
  const grant = state.grants.get(id);
  if (!grant) return NO_GRANT;
  return {
    ...toEditor(state, grant, by, now),
    ...toKey(state, key),
    "The new key is zero, or was the grant's before.": key === zeroAddress || grant.keys.has(key),
  };
}

const amountFor = (budgets: readonly Budget[], { period }: Budget): bigint =>
  budgets.find((budget) => budget.period === period)?.amount ?? UNLIMITED.budget;

/** A grant's budgets are the second half of the call that issues or edits it. */
export function toGrantBudgets(state: ModelState, { grant: id, budgets }: Body<"BudgetsSet">, now: number): Objections {
  const [grant, { last }] = [state.grants.get(id), state];
  if (!grant) return NO_GRANT;
  const isEdit = last?.kind === "GrantEdited" && last.id === id;
  const isIssue = last?.kind === "GrantIssued" && last.id === id && budgets.length > 0;
  const parents = grant.parent ? budgetsOf(state, grant.parent.id, now) : [];
  return {
    "A grant's budgets do not follow its issue or an edit.": !(isEdit || isIssue) || last?.time !== now,
    "A budget is above the parent's for the same period.": budgets.some(
      (each) => each.amount > amountFor(parents, each),
    ),
    "An ancestor raises or drops a budget that the owner set.":
      isEdit &&
      isBoundByOwner(state, grant, last.by) &&
      budgetsOf(state, id, now).some((old) => amountFor(budgets, old) > old.amount),
  };
}

export function toRevocation(state: ModelState, id: number, by: Address): Objections {
  const grant = state.grants.get(id);
  if (!grant) return NO_GRANT;
  return {
    "The grant, or an ancestor, is already revoked.": isRevoked(grant),
    "Only the owner, the grant's key or an ancestor's may revoke it.":
      by !== state.roles.owner && !lineOf(grant).some(({ terms }) => terms.key === by),
  };
}

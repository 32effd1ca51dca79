// What a Covenant remembers after its record, in the shapes that the client reads from its views.
import type { Name } from "../client/covenant/connection.ts";
import type { Grant } from "../client/grant/grants.ts";
import type { Entry } from "../core/entry.ts";
import { FOLLOWS, type GrantTerms, RIGHTS } from "../core/terms.ts";
import { apply } from "../model/apply.ts";
import { budgetsOf } from "../model/budgets.ts";
import * as model from "../model/state.ts";

export function stateAfter(entries: readonly Entry[]): model.ModelState {
  const state = model.emptyState();
  for (const entry of entries) apply(state, entry);
  return state;
}

export const namesIn = ({ names }: model.ModelState): Name[] =>
  [...names].flatMap(([account, name]) => (name ? { account, name } : []));

/** What every grant in a line reaches, or undefined where none of them has a list. */
function scopeOf(line: readonly GrantTerms[], list: "payees" | "tokens", anyRight: number) {
  const [own, ...above] = line.filter(({ rights }) => !(rights & anyRight)).map((terms) => terms[list]);
  return own?.filter((address) => above.every((scope) => scope.includes(address)));
}

export function grantIn(state: model.ModelState, grant: model.Grant, now: number): Grant {
  const { id, parent, terms: stated, spent, editedByOwner } = grant;
  const [line, terms] = [model.lineOf(grant), model.termsInForce(state, grant)];
  const allStated = line.map((each) => each.terms);
  const [payees, tokens] = [
    scopeOf(allStated, "payees", RIGHTS.anyPayee),
    scopeOf(allStated, "tokens", RIGHTS.anyToken),
  ];
  return {
    ...terms,
    rights: terms.rights & ~(payees ? RIGHTS.anyPayee : 0) & ~(tokens ? RIGHTS.anyToken : 0),
    payees: payees ?? [],
    tokens: tokens ?? [],
    id,
    parent: parent?.id ?? 0,
    spent,
    room: model.usageOf(state, grant, now).grantRoom,
    revoked: model.isRevoked(grant),
    nextNonce: 0,
    stated,
    follows: (["budget", "perAction", "expiry"] as const).filter((limit) => stated[limit] === FOLLOWS[limit]),
    budgets: budgetsOf(state, id, now),
    budgetsAbove: line
      .slice(1)
      .flatMap((above) => budgetsOf(state, above.id, now).map((one) => ({ ...one, grant: above.id }))),
    editedByOwner,
  };
}

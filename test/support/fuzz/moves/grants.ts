// Grants, issued, edited, rotated and revoked: usually sound, and now and then just out of bounds.
import { type Address, zeroAddress } from "viem";
import { min } from "../../../../src/core/amounts.ts";
import { rawBudget } from "../../../../src/core/enums.ts";
import { type Budget, FOLLOWS, type GrantTerms, RIGHTS } from "../../../../src/core/terms.ts";
import { DAY, HOUR, MINUTE } from "../../../../src/core/time.ts";
import { budgetsOf } from "../../../../src/model/budgets.ts";
import { type Grant, hasRight, lineOf, reachesPayee, reachesToken, termsInForce } from "../../../../src/model/state.ts";
import { calls } from "../calls.ts";
import type { Dice } from "../dice.ts";
import { CAST, PAYEES, STRANGERS } from "../stage.ts";
import { submit } from "../submit.ts";
import type { World, Written } from "../world.ts";
import { budgetsFor, listed } from "./conditions.ts";
import { approveIntent } from "./holds.ts";
import { liveGrants } from "./intents.ts";
import { keyFor, senderFor } from "./roles.ts";
import { usdFor } from "./rules.ts";

const ALL_RIGHTS = Object.values(RIGHTS).reduce((all, right) => all | right, 0);
const ALL_PAYEES = [...PAYEES, ...STRANGERS];

const agentFor = (dice: Dice): Address => keyFor(dice, [...CAST.agents, ...CAST.wallets]);

const oddKeys = ({ isPlain, stage }: World): Address[] => (isPlain ? [zeroAddress] : [zeroAddress, stage.covenant]);

/** The terms, with some limits left unstated. */
const following = ({ isPlain }: World, dice: Dice, terms: GrantTerms, chance: number): GrantTerms =>
  isPlain ? terms : { ...terms, ...Object.fromEntries(dice.some(Object.entries(FOLLOWS), chance)) };

/** Budgets by period, which for a child are about its parent's. */
function grantBudgets(world: World, dice: Dice, parent?: Grant): Budget[] {
  const above = parent ? budgetsOf(world.state, parent.id, world.now) : [];
  const budgets = budgetsFor(world, dice, "grant", 2_000n).map((budget) => {
    const bound = above.find(({ period }) => period === budget.period)?.amount;
    return bound === undefined
      ? budget
      : { ...budget, amount: dice.mostly(min(bound, budget.amount), 50, [bound, bound + 1n]) };
  });
  return listed(dice, budgets);
}

async function issue(world: World, dice: Dice, parent: Grant | undefined, terms: GrantTerms): Promise<void> {
  const { state } = world;
  const entry = { kind: "GrantIssued", id: state.grants.size + 1, parent: parent?.id ?? 0, terms } as const;
  const [from, refused] = senderFor(dice, parent?.terms.key ?? state.roles.owner);
  if (world.isPlain || dice.percent(55)) {
    await world.write(from, calls.covenant.issueGrant(entry.parent, terms), entry, refused);
    return;
  }
  const budgets = grantBudgets(world, dice, parent);
  const written: Written = budgets.length > 0 ? [entry, { kind: "BudgetsSet", grant: entry.id, budgets }] : [entry];
  await world.write(
    from,
    calls.covenant.issueGrantWithBudgets(entry.parent, terms, budgets.map(rawBudget)),
    written,
    refused,
  );
}

function rootTerms(world: World, dice: Dice, key: Address): GrantTerms {
  const dropped = dice.some(Object.values(RIGHTS), 12).reduce((all, right) => all | right, 0);
  const tokens = world.stage.tokens.map(({ address }) => address);
  const terms = {
    key: dice.mostly(key, 2, oddKeys(world)),
    budget: usdFor(dice, 10_000n),
    perAction: usdFor(dice, 2_000n),
    expiry: world.now + dice.mostly(dice.pick([HOUR, 3 * DAY, 90 * DAY, 900 * DAY]), 4, [0, 1]),
    rights: dice.mostly(ALL_RIGHTS & ~dropped, 1, [0, ALL_RIGHTS + 1]),
    payees: dropped & RIGHTS.anyPayee || dice.percent(2) ? dice.some(ALL_PAYEES, 60) : [],
    tokens: dropped & RIGHTS.anyToken || dice.percent(2) ? dice.some(tokens, 75) : [],
  };
  return following(world, dice, terms, 50);
}

export const issueRoot = (world: World, dice: Dice, key = agentFor(dice)): Promise<void> =>
  issue(world, dice, undefined, rootTerms(world, dice, key));

/** Terms with each field equal to what `model` has in force, narrower, or just wider. */
function termsNear(world: World, dice: Dice, model: Grant, key: Address, changes: number): GrantTerms {
  const terms = { ...termsInForce(world.state, model), rights: model.terms.rights };
  const narrowed = (usd: bigint): bigint =>
    dice.mostly(dice.mostly(usd, 2 * changes, [usd / 2n, usd / 10n]), changes / 8, [usd + 1n]);
  const flipped = dice
    .some(Object.values(RIGHTS), changes / 2)
    .filter((right) => terms.rights & right || dice.percent(30));
  const rights = flipped.reduce((all, right) => all ^ right, terms.rights);
  const scope = (all: Address[], any: number, reaches: (terms: GrantTerms, address: Address) => boolean): Address[] =>
    rights & any && dice.percent(95)
      ? []
      : dice.some(
          all.filter((each) => reaches(terms, each) || dice.percent(changes / 10)),
          85,
        );
  const { now } = world;
  const expiry = terms.expiry || now + HOUR;
  const near = {
    key,
    budget: narrowed(terms.budget),
    perAction: narrowed(terms.perAction),
    expiry: dice.mostly(expiry, changes, [expiry + 1, expiry - 1, now, now + MINUTE, now + HOUR]),
    rights,
    payees: scope(ALL_PAYEES, RIGHTS.anyPayee, reachesPayee),
    tokens: scope(
      world.stage.tokens.map(({ address }) => address),
      RIGHTS.anyToken,
      reachesToken,
    ),
  };
  return following(world, dice, near, 20);
}

const delegateFrom = (world: World, dice: Dice, parent: Grant, changes: number): Promise<void> =>
  issue(world, dice, parent, termsNear(world, dice, parent, agentFor(dice), changes));

/** Usually a live grant, and more often than not a child. */
function grantToChange(world: World, dice: Dice): Grant {
  const live = liveGrants(world);
  const some = dice.percent(50) ? live.filter(({ parent }) => parent) : live;
  return dice.pick(some.length === 0 || dice.percent(15) ? [...world.state.grants.values()] : some);
}

/** The owner, an ancestor's key or the grant's own. */
const editorFor = ({ state }: World, dice: Dice, grant: Grant): Address =>
  senderFor(
    dice,
    state.roles.owner,
    ...lineOf(dice.percent(15) ? grant : (grant.parent ?? grant)).map(({ terms }) => terms.key),
  )[0];

const editTo = (world: World, by: Address, id: number, terms: GrantTerms, budgets: Budget[]): Promise<boolean> =>
  world.write(by, calls.covenant.editGrant(id, terms, budgets.map(rawBudget)), [
    { kind: "GrantEdited", id, by, terms },
    { kind: "BudgetsSet", grant: id, budgets },
  ]);

export async function edit(
  world: World,
  dice: Dice,
  grant = grantToChange(world, dice),
  by = editorFor(world, dice, grant),
): Promise<void> {
  const { id, parent } = grant;
  const key = dice.mostly(grant.terms.key, 3, CAST.agents);
  const afresh = () => (parent ? termsNear(world, dice, parent, key, 20) : rootTerms(world, dice, key));
  const terms = dice.pick([() => grant.terms, () => termsNear(world, dice, grant, key, 20), afresh])();
  const kept = budgetsOf(world.state, id, world.now).map((budget) => ({
    ...budget,
    amount: dice.percent(30) ? dice.around(budget.amount) : budget.amount,
  }));
  const budgets = dice.percent(60) ? dice.some(kept, 90) : grantBudgets(world, dice, parent);
  await editTo(world, by, id, terms, budgets);
}

/** The owner edits a child, and then its parent's key does. */
export async function editInTurn(world: World, dice: Dice): Promise<void> {
  const grant = liveGrants(world).findLast(({ parent }) => parent);
  if (!grant?.parent) return;
  const { key } = grant.parent.terms;
  for (const by of [world.state.roles.owner, key, key, key]) await edit(world, dice, grant, by);
}

/** The owner narrows an ancestor of the newest grant, which then delegates and is edited. */
export async function narrowAbove(world: World, dice: Dice): Promise<void> {
  const { state } = world;
  const grant = world.model.grant(state.grants.size);
  if (!grant?.parent) return;
  const { id, terms: stated } = dice.pick(lineOf(grant).slice(1));
  const terms = {
    ...stated,
    ...dice.pick<Partial<GrantTerms>>([
      { rights: stated.rights & ~dice.pick([RIGHTS.pay, RIGHTS.trade, RIGHTS.delegate]) },
      { rights: stated.rights & ~RIGHTS.anyPayee, payees: dice.some(ALL_PAYEES, 60) },
      {
        rights: stated.rights & ~RIGHTS.anyToken,
        tokens: dice.some(world.stage.tokens, 60).map(({ address }) => address),
      },
      { budget: grant.spent + dice.upTo(1_000_000n) },
      { perAction: dice.upTo(1_000_000n) },
      { expiry: world.now + 1 },
    ]),
  };
  await editTo(world, state.roles.owner, id, terms, budgetsOf(state, id, world.now));
  world.now += dice.below(2);
  await edit(world, dice, grant);
  await delegateFrom(world, dice, grant, 1);
}

export async function rotate(world: World, dice: Dice, grant = grantToChange(world, dice)): Promise<void> {
  const [by, key] = [editorFor(world, dice, grant), dice.mostly(agentFor(dice), 8, oddKeys(world))];
  await world.write(by, calls.covenant.rotateGrant(grant.id, key), { kind: "GrantRotated", id: grant.id, by, key });
}

/** The latest held intent is sent again under a new key. The owner may have approved it before, or since. */
export async function rotateUnderHold(world: World, dice: Dice): Promise<void> {
  const intent = world.held.at(-1);
  if (!intent) return;
  if (dice.percent(70)) await approveIntent(world, dice, intent);
  await rotate(world, dice, world.model.grant(intent.header.grant));
  if (dice.percent(30)) await approveIntent(world, dice, intent);
  await submit(world, dice, intent, 0);
}

export async function delegate(world: World, dice: Dice): Promise<void> {
  const able = liveGrants(world).filter(({ terms }) => hasRight(terms, "delegate"));
  await delegateFrom(
    world,
    dice,
    dice.pick(able.length === 0 || dice.percent(15) ? [...world.state.grants.values()] : able),
    20,
  );
}

/** Adds a level below the deepest grant, until the tree is too deep. */
export async function deepen(world: World, dice: Dice): Promise<void> {
  const able = liveGrants(world).filter(({ terms }) => hasRight(terms, "delegate"));
  const deepest = able.toSorted((a, b) => lineOf(a).length - lineOf(b).length).at(-1);
  if (deepest) await delegateFrom(world, dice, deepest, 1);
}

export async function revoke(world: World, dice: Dice): Promise<void> {
  const { state } = world;
  const id = dice.below(state.grants.size + 2);
  const grant = state.grants.get(id);
  const [by] = senderFor(dice, state.roles.owner, ...(grant ? lineOf(grant) : []).map(({ terms }) => terms.key));
  await world.write(by, calls.covenant.revokeGrant(id), { kind: "GrantRevoked", id, by });
}

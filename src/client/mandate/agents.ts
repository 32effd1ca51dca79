// The root grants that a mandate gives its agents.
import { type Address, zeroAddress } from "viem";
import { dollars, formatUsd, min, parseUsd } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import { type Budget, FOLLOWS, type GrantTerms, type MandateTerms } from "../../core/terms.ts";
import { listOf, quote } from "../../core/text.ts";
import { isoTime, secondsOf } from "../../core/time.ts";
import { type Change, change, grantChanges, memberChanges } from "../../mandate/changes.ts";
import { type Agent, type Mandate, USUAL_RIGHTS } from "../../mandate/file.ts";
import { allowanceWords, payeeWords, timeWords } from "../../mandate/readback.ts";
import { type Allowance, allowanceKey, listedIn, type Names, nonEmpty, present } from "../../mandate/terms.ts";
import type { Connection } from "../covenant/connection.ts";
import { editGrantCall, grantBudget, grantTerms, issueGrantCall, statedTerms } from "../grant/calls.ts";
import type { Grant } from "../grant/grants.ts";
import { nameAndAddress, sameName } from "../name/names.ts";
import { seedBudgets, type SeedOptions } from "./spent.ts";
import { type State, tokenIn } from "../covenant/state.ts";
import { namesIn, onlyIf, type Resolved } from "./rules.ts";
import { type PlannedCall, step } from "./steps.ts";

/** A grant as it was stated. */
export interface Stated {
  stated: GrantTerms;
  budgets: readonly Allowance[];
}

const unlessMissing = <From, To>(value: From | undefined, convert: (value: From) => To): To | undefined =>
  value === undefined ? undefined : convert(value);

/** A grant in the file's form. Of its scope of tokens, a file holds the stocks that the mandate lists. */
export function agentOf({ stated, budgets }: Stated, mandate: MandateTerms, names: Names): Agent {
  const { key, budget, perAction, expiry, rights, payees, tokens } = statedTerms(stated);
  const { stocks } = listedIn(mandate, names);
  return present({
    name: names.payeeAt(key),
    address: key,
    totalUsd: unlessMissing(budget, formatUsd),
    perActionUsd: unlessMissing(perAction, formatUsd),
    expires: unlessMissing(expiry, isoTime),
    budgets: nonEmpty(budgets.map(({ period, amount }) => ({ period, usd: formatUsd(amount) }))),
    rights: rights.join() === USUAL_RIGHTS.join() ? undefined : rights,
    payees: payees && [...payees],
    tickers: tokens && stocks.flatMap(({ token, ticker }) => (tokens.includes(token) ? ticker : [])).toSorted(),
  });
}

/** An agent that names its tickers reaches those of them that are listed, and `stablecoins`. */
export const grantOf = (agent: Agent, { stocks, stablecoins }: Pick<Resolved, "stocks" | "stablecoins">) => ({
  stated: grantTerms({
    key: agent.address,
    budget: unlessMissing(agent.totalUsd, parseUsd),
    perAction: unlessMissing(agent.perActionUsd, parseUsd),
    expiry: unlessMissing(agent.expires, secondsOf),
    rights: agent.rights,
    payees: agent.payees,
    tokens: agent.tickers && [...agent.tickers.flatMap((ticker) => stocks.get(ticker) ?? []), ...stablecoins],
  }),
  budgets: (agent.budgets ?? []).map(({ period, usd }) => grantBudget(period, parseUsd(usd))),
});

export const issueStep = (at: { covenant: Address }, agent: Agent, grant: ReturnType<typeof grantOf>): PlannedCall =>
  step("owner", `Issue a grant to ${payeeWords(agent)}`, issueGrantCall(at, 0, grant.stated, grant.budgets));

/** The roots that can still be used or edited. One that only follows a mandate that has ended is among them. */
export const liveRoots = (grants: readonly Grant[], now: number): Grant[] =>
  grants.filter(
    ({ parent, revoked, stated: { expiry } }) =>
      parent === 0 && !revoked && (expiry === FOLLOWS.expiry || now < expiry),
  );

/** The root that each key acts under: its newest. */
export const rootsByKey = (grants: readonly Grant[], now: number): Map<Address, Grant> =>
  new Map(liveRoots(grants, now).map((grant) => [grant.key, grant]));

/** Where a root that follows would stand under `terms`, if that is more than it has now. */
function gainsOf(grant: Grant, { ownerLimits }: State, { limits, expiry }: MandateTerms): string[] {
  const [total, perAction] = [min(limits.total, ownerLimits.total), min(limits.perAction, ownerLimits.perAction)];
  const timeOf = (time: number) => (time === 0 ? "none" : timeWords(isoTime(time)));
  const gains = {
    budget: total > grant.budget && `its total from ${dollars(grant.budget)} to ${dollars(total)}`,
    perAction:
      perAction > grant.perAction && `its cap per action from ${dollars(grant.perAction)} to ${dollars(perAction)}`,
    expiry: expiry > grant.expiry && `its expiry from ${timeOf(grant.expiry)} to ${timeOf(expiry)}`,
  };
  return grant.follows.flatMap((limit) => gains[limit] || []);
}

const holderOf = ({ deployment }: Connection, { names }: State, { id, key }: Grant): string =>
  `Grant ${id} of ${nameAndAddress({ deployment, names }, key)}`;

/** Each of `roots` that gains by following `terms`. */
export const followingChanges = (
  connection: Connection,
  state: State,
  roots: readonly Grant[],
  terms: MandateTerms,
): Change[] =>
  roots.flatMap((grant) => {
    const gains = gainsOf(grant, state, terms);
    const words = `${holderOf(connection, state, grant)} follows the mandate, which raises ${listOf(gains)}`;
    return gains.length > 0 ? change("grants", true, words) : [];
  });

/** Each of `roots` that would gain by following `terms`, and does not, since the governor sets them. */
export const leftBehindNotes = (
  connection: Connection,
  state: State,
  roots: readonly Grant[],
  terms: MandateTerms,
): string[] =>
  roots.flatMap((grant) => {
    const gains = gainsOf(grant, state, terms);
    const remedy = `The owner can state the new values, in the mandate or with \`covenant grant edit ${grant.id}\`.`;
    const words = `${holderOf(connection, state, grant)} does not follow a governor's mandate, which would raise ${listOf(gains)}`;
    return gains.length > 0 ? `${words}. ${remedy}` : [];
  });

/**
 * What an edit changes that the file's form does not show: stablecoins and stocks that are not listed in a scope, and a
 * limit that is stated above where it stood while it followed.
 */
export function unspokenChanges(
  connection: Connection,
  state: State,
  grant: Grant,
  stated: GrantTerms,
  terms: MandateTerms,
): Change[] {
  const holder = holderOf(connection, state, grant);
  const [old, next] = [grant.stated, stated].map((each) => statedTerms(each).tokens);
  const listed = listedIn(terms, namesIn(connection, state)).stocks.map(({ token }) => token);
  const others = (tokens: readonly Address[]) =>
    new Map(
      tokens.filter((token) => !listed.includes(token)).map((token) => [token, tokenIn(state, token)?.symbol ?? token]),
    );
  const outgrows = grant.follows.some((limit) => stated[limit] !== FOLLOWS[limit] && stated[limit] > grant[limit]);
  return [
    ...(old && next ? memberChanges("agents", `${holder}, other tokens`, others(old), others(next)) : []),
    ...onlyIf(outgrows, change("agents", true, `${holder}: states a limit above the one that it has followed`)),
  ];
}

function requireFreeKey({ roles }: State, { guard }: MandateTerms, agent: Agent): void {
  const taken = {
    "the owner's key": roles.owner,
    "the oracle's updater": roles.updater,
    "the Guard": guard,
    "no one's": zeroAddress,
  };
  const [role] = Object.entries(taken).findLast(([, key]) => key === agent.address) ?? [];
  if (role) throw new InputError("KEY_IN_USE", `The agent ${payeeWords(agent)} is ${role}. Give it a key of its own.`);
}

/** A name with a new address may be a new key or a slip. Either way, the old key would keep its grant. */
function requireSameKey(
  connection: Connection,
  state: State,
  roots: Map<Address, Grant>,
  agents: readonly Agent[],
): void {
  const { payeeAt } = namesIn(connection, state);
  for (const { key, id } of roots.values()) {
    const namesake = agents.find(({ name }) => sameName(name, payeeAt(key)));
    if (!namesake || agents.some(({ address }) => address === key)) continue;
    throw new InputError(
      "AGENT_MOVED",
      `The agent ${quote(namesake.name)} holds grant ${id} with the key ${key}, and the mandate gives it ${namesake.address}. To change its key, run \`covenant grant rotate ${id} ${namesake.address}\`. Otherwise correct the mandate, or revoke that grant.`,
    );
  }
}

/** One who may use only some of the stablecoins keeps to those, since a file cannot say so. */
function stablecoinsFor(state: State, grant: Grant, listed: readonly Address[]): readonly Address[] {
  const { tokens } = statedTerms(grant.stated);
  const isNarrow =
    tokens &&
    state.tokens.some((token) => token.listed && token.kind === "stablecoin" && !tokens.includes(token.address));
  return isNarrow ? tokens.filter((token) => tokenIn(state, token)?.kind === "stablecoin") : listed;
}

export const seedNotes = (
  budgets: readonly Budget[],
  before: readonly Allowance[],
  whose: (budget: Budget) => string,
): string[] =>
  budgets
    .filter((budget) => budget.spent > 0n && !before.some((old) => allowanceKey(old) === allowanceKey(budget)))
    .map((budget) => {
      const words = allowanceWords({ period: budget.period, usd: formatUsd(budget.amount) });
      return `The new budget of ${words} for ${whose(budget)} starts with ${dollars(budget.spent)} spent.`;
    });

export interface GrantPlan {
  /** Edits that only narrow a grant, which are safe before the mandate is set. */
  narrowing: PlannedCall[];
  rest: PlannedCall[];
  changes: Change[];
  notes: string[];
}

interface Setting extends Pick<SeedOptions, "zone"> {
  grants: readonly Grant[];
  /** An amendment leaves alone each agent that it does not change. */
  amended: boolean;
  /** The mandate is, or is about to be, that of a governor who is not the owner. */
  governed: boolean;
}

/** A root cannot start to follow such a governor's mandate, so it states that mandate's figures instead. */
function withFigures(
  agent: Agent,
  { ownerLimits }: State,
  { limits, expiry }: MandateTerms,
  follows: Grant["follows"] = [],
): Agent {
  const figure = (limit: Grant["follows"][number], value: string) => (follows.includes(limit) ? undefined : value);
  return {
    ...agent,
    totalUsd: agent.totalUsd ?? figure("budget", formatUsd(min(limits.total, ownerLimits.total))),
    perActionUsd: agent.perActionUsd ?? figure("perAction", formatUsd(min(limits.perAction, ownerLimits.perAction))),
    expires: agent.expires ?? figure("expiry", isoTime(expiry)),
  };
}

function issuing(
  connection: Connection,
  state: State,
  rules: Resolved,
  { grants, governed }: Setting,
  agent: Agent,
): Partial<GrantPlan> {
  if (agent.expires && secondsOf(agent.expires) <= state.now) {
    return { notes: [`The agent ${payeeWords(agent)} gets no grant, since its expiry has passed.`] };
  }
  requireFreeKey(state, rules.terms, agent);
  const last = grants.findLast(({ parent, key }) => parent === 0 && key === agent.address);
  const ended = last && `${holderOf(connection, state, last)} ${last.revoked ? "was revoked" : "has expired"}`;
  return {
    rest: [issueStep(connection, agent, grantOf(governed ? withFigures(agent, state, rules.terms) : agent, rules))],
    notes: ended ? [`${ended}. This gives it a new one, with nothing spent.`] : [],
  };
}

async function editing(
  connection: Connection,
  state: State,
  mandate: Mandate,
  rules: Resolved,
  setting: Setting,
  agent: Agent,
  grant: Grant,
): Promise<Partial<GrantPlan>> {
  const { zone, amended, governed } = setting;
  if (agent.expires && secondsOf(agent.expires) <= state.now) {
    throw new InputError(
      "BAD_EXPIRY",
      `The agent ${payeeWords(agent)} has an expiry that has passed. Give a later one, or run \`covenant grant revoke ${grant.id}\`.`,
    );
  }
  const inFileForm = (each: Stated) => agentOf(each, rules.terms, namesIn(connection, state));
  if (amended && grantChanges(inFileForm(grant), agent, mandate).length === 0) return {};
  const stablecoins = stablecoinsFor(state, grant, rules.stablecoins);
  const wanted = governed ? withFigures(agent, state, rules.terms, grant.follows) : agent;
  const { stated, budgets } = grantOf(wanted, { ...rules, stablecoins });
  const unspoken = unspokenChanges(connection, state, grant, stated, rules.terms);
  const edits = [...grantChanges(inFileForm(grant), inFileForm({ stated, budgets }), mandate), ...unspoken];
  if (edits.length === 0) return {};

  const seeded = await seedBudgets(connection, state, budgets, { grant: grant.id, zone });
  const edit = step(
    "owner",
    `Change grant ${grant.id} of ${payeeWords(agent)}`,
    editGrantCall(connection, grant.id, stated, seeded),
  );
  // A budget that is set before a new zone would keep the old zone's period.
  const narrows = !zone && edits.every(({ effect }) => effect === "tighter");
  return {
    narrowing: onlyIf(narrows, edit),
    rest: onlyIf(!narrows, edit),
    changes: unspoken,
    notes: seedNotes(seeded, grant.budgets, () => `the agent ${payeeWords(agent)}`),
  };
}

/** The calls that make each agent's grant what the mandate says. */
export async function planGrants(
  connection: Connection,
  state: State,
  mandate: Mandate,
  rules: Resolved,
  setting: Setting,
): Promise<GrantPlan> {
  const { agents = [] } = mandate;
  const roots = rootsByKey(setting.grants, state.now);
  requireSameKey(connection, state, roots, agents);
  const parts: Partial<GrantPlan>[] = [];
  for (const agent of agents) {
    const grant = roots.get(agent.address);
    parts.push(
      grant
        ? await editing(connection, state, mandate, rules, setting, agent, grant)
        : issuing(connection, state, rules, setting, agent),
    );
  }
  const others = liveRoots(setting.grants, state.now)
    .filter((grant) => roots.get(grant.key) !== grant || !agents.some(({ address }) => address === grant.key))
    .map(
      (grant) =>
        `${holderOf(connection, state, grant)} stays, though this mandate does not give it. To end it: covenant grant revoke ${grant.id}`,
    );
  return {
    narrowing: parts.flatMap((part) => part.narrowing ?? []),
    rest: parts.flatMap((part) => part.rest ?? []),
    changes: parts.flatMap((part) => part.changes ?? []),
    notes: [...parts.flatMap((part) => part.notes ?? []), ...others],
  };
}

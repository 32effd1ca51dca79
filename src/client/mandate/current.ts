// The mandate in force, and what compiling another needs to know. `applying/` puts one in force.
import type { Address } from "viem";
import { supports } from "../../core/features.ts";
import { CATALOGUE } from "../../mandate/catalogue.ts";
import type { CompileOptions } from "../../mandate/compile.ts";
import { budgetKey, formatOf, type Mandate } from "../../mandate/file.ts";
import { budgetOf } from "../../mandate/terms.ts";
import { agentOf, rootsByKey } from "./agents.ts";
import { approversIn } from "./approvers.ts";
import { cataloguedOn, describeRules, namesIn, rulesIn } from "./rules.ts";
import type { Connection } from "../covenant/connection.ts";
import { GRANTS_READ, readGrants } from "../grant/grants.ts";
import { sameName } from "../name/names.ts";
import type { State } from "../covenant/state.ts";

export { type MandatePlan, planFirstMandate, planMandate } from "./plan.ts";
export { rulesFor } from "./rules.ts";
export { classifyCall, type PlannedCall } from "./steps.ts";

/** The mandate in force without its agents, or null before the first. */
export function currentMandate(connection: Connection, state: State): Mandate | null {
  if (state.terms.expiry === 0) return null;
  const [mandate, approvers] = [describeRules(connection, state, rulesIn(state)), approversIn(state)];
  return approvers ? { ...mandate, version: 2, approvers } : mandate;
}

type Book = Readonly<Record<string, Address>>;

/** A book less the names that `other` has, in any letter case. */
export const without = (book: Book = {}, other: Book): Book =>
  Object.fromEntries(Object.entries(book).filter(([name]) => !Object.keys(other).some((each) => sameName(each, name))));

export const overlaid = (under: Book, over: Book): Book => ({ ...without(under, over), ...over });

/** What compiling or reviewing a mandate needs to know of the Covenant that it is for, besides its agents' grants. */
export function mandateContext(connection: Connection, state: State, catalogue = CATALOGUE): CompileOptions {
  const { deployment, contractVersion } = connection;
  const recorded = Object.fromEntries(state.names.map(({ name, account }) => [name, account]));
  const counters = state.budgets.flatMap((budget) => {
    const described = budgetOf(budget, state.mandate, namesIn(connection, state));
    return described ? [[budgetKey(described), budget.spent] as const] : [];
  });
  return {
    now: state.now,
    contractVersion,
    current: currentMandate(connection, state),
    spent: state.usage.totalUsd,
    spentToday: state.usage.dayUsd,
    spentOn: Object.fromEntries(counters),
    ownerLimits: state.ownerLimits,
    openTabs: state.tabs.open,
    payees: overlaid(deployment.payees, recorded),
    approvers: Object.fromEntries(
      Object.entries(overlaid(deployment.accounts, recorded)).filter(
        ([, account]) => account !== state.roles.owner && state.approvers.accounts.includes(account),
      ),
    ),
    symbols: [
      ...cataloguedOn(connection, catalogue).keys(),
      ...Object.keys(deployment.tokens),
      ...state.tokens.map(({ symbol }) => symbol),
    ],
  };
}

/** `mandateContext`, in which the mandate in force has an agent for each key with a root grant. Version 1 has none. */
export async function readMandateContext(
  connection: Connection,
  state: State,
  catalogue = CATALOGUE,
): Promise<CompileOptions> {
  const context = mandateContext(connection, state, catalogue);
  if (!supports(connection, "grantChanges")) return context;
  const roots = rootsByKey(await readGrants(connection, GRANTS_READ), state.now);
  const agents = [...roots.values()].map((grant) => agentOf(grant, state.mandate, namesIn(connection, state)));
  const named = agents.filter(({ name, address }) => name !== address).map(({ name, address }) => [name, address]);
  const current = context.current && agents.length > 0 ? { ...context.current, agents } : context.current;
  return {
    ...context,
    current: current && { ...current, version: formatOf(current) },
    agents: overlaid(connection.deployment.accounts, Object.fromEntries(named)),
    payees: Object.fromEntries(
      Object.entries(context.payees ?? {}).filter(([, at]) => !roots.has(at) || state.mandate.payees.includes(at)),
    ),
  };
}

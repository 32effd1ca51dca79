// What the calls that a mandate comes to would change, alone or in one multicall.
import { type Address, type DecodeFunctionDataReturnType } from "viem";
import type { Covenant } from "../../chain/generated/Covenant.ts";
import { dollars } from "../../core/amounts.ts";
import { parseZone } from "../../core/calendar.ts";
import { namedBudget, namedConditions } from "../../core/enums.ts";
import { InputError } from "../../core/errors.ts";
import { supports } from "../../core/features.ts";
import { type Budget, type Conditions, TOKEN_KINDS, type Zone } from "../../core/terms.ts";
import { listOf, quote } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { type Change, change, describeChanges, grantChanges, looserFirst } from "../../mandate/changes.ts";
import { type Mandate, nameKey } from "../../mandate/file.ts";
import { periodWords } from "../../mandate/readback.ts";
import { ownerLimitNotes } from "../../mandate/review.ts";
import { allowanceKey, clocksAgree, type Rules, zoneFor } from "../../mandate/terms.ts";
import {
  agentOf,
  followingChanges,
  leftBehindNotes,
  liveRoots,
  unspokenChanges,
  seedNotes,
} from "../mandate/agents.ts";
import { nameMoves, sliceIn } from "../mandate/plan.ts";
import { describeRules, listingChanges, looser, namesIn, onlyIf, rulesIn, tighter } from "../mandate/rules.ts";
import type { Connection } from "../covenant/connection.ts";
import { GRANTS_READ, readGrant, readGrants } from "../grant/grants.ts";
import { currentMandate } from "../mandate/current.ts";
import { readSymbol, type State, tokenIn } from "../covenant/state.ts";
import { accountInWords } from "./council.ts";

export interface Description {
  title: string;
  /** Before and after, the loosenings first. Empty if the call would leave everything as it is. */
  changes: Change[];
  /** What follows from it, and is easily missed. */
  notes: string[];
  /** The mandate that it leaves in force, if it changes that. */
  mandate?: Mandate;
}

export const ENDS_APPROVALS = "It ends every held intent, approval and Guard signature made before it.";

export type DecodedCall = DecodeFunctionDataReturnType<typeof Covenant.abi>;

const TITLES = {
  classifyTokens: "Classify tokens",
  permitFreeSales: "Set the permit for free sales",
  setMandate: "Set the mandate",
  addPayee: "Add a payee",
  setConditions: "Set the conditions",
  setBudgets: "Set the budgets",
  setName: "Name an address",
  issueGrant: "Issue a grant",
  issueGrantWithBudgets: "Issue a grant",
  editGrant: "Change a grant",
} as const;

type RuleCall = Extract<DecodedCall, { functionName: keyof typeof TITLES }>;

const isRuleCall = (call: DecodedCall | null): call is RuleCall => call !== null && call.functionName in TITLES;

/** What a call writes. Each call is compared with how things stand now, so no two may write the same thing. */
function targetsOf(call: RuleCall): string[] {
  switch (call.functionName) {
    case "classifyTokens":
      return call.args[0].map(({ token }) => `token ${token}`);
    case "setName":
      return [`account ${call.args[0]}`, ...onlyIf(call.args[1] !== "", `name ${nameKey(call.args[1])}`)];
    case "editGrant":
      return [`grant ${call.args[0]}`];
    case "permitFreeSales":
      // Taking the permit back changes the rule on sales too.
      return [call.functionName, ...onlyIf(!call.args[0], "setConditions")];
    case "addPayee":
    case "issueGrant":
    case "issueGrantWithBudgets":
      return [];
    default:
      return [call.functionName];
  }
}

/** The rules, names and tokens as they would be after `calls`. */
async function after(connection: Connection, state: State, calls: readonly RuleCall[]) {
  let rules: Rules & { budgets: readonly Budget[] } = { ...rulesIn(state), budgets: state.budgets };
  let { tokens, names } = state;
  for (const { functionName, args } of calls) {
    if (functionName === "setMandate") rules = { ...rules, terms: args[0] };
    if (functionName === "addPayee")
      rules = { ...rules, terms: { ...rules.terms, payees: [...rules.terms.payees, args[0]] } };
    if (functionName === "setConditions") rules = { ...rules, conditions: namedConditions(args[0]) };
    if (functionName === "setBudgets") rules = { ...rules, budgets: args[0].map(namedBudget) };
    if (functionName === "setName" && args[1] !== "") {
      const [account, name] = args;
      names = [
        { account, name },
        ...names.filter((old) => old.account !== account && nameKey(old.name) !== nameKey(name)),
      ];
    }
    for (const { token: address, kind } of functionName === "classifyTokens" ? args[0] : []) {
      if (tokenIn(state, address) || kind === 0) continue;
      // Only these three are read of a token here.
      const token = { address, kind: TOKEN_KINDS[kind], symbol: await readSymbol(connection, address) };
      tokens = [...tokens, token as State["tokens"][number]];
    }
  }
  return { rules, known: { ...state, tokens, names } };
}

const KIND_WORDS = {
  none: "barred from every list",
  stablecoin: "a stablecoin, counted at $1",
  stock: "a stock",
  scaledStock: "a stock with a multiplier",
} as const;

async function classification(connection: Connection, token: Address, kindIndex: number): Promise<Change[]> {
  const { kind, place } = await connection.read.tokenOf([token]);
  const [from, to] = [kind, kindIndex].map((index) => KIND_WORDS[TOKEN_KINDS[index] ?? "none"]);
  const text = `${accountInWords(connection, token)}: from ${place === 0 ? "unclassified" : from} to ${to}`;
  return onlyIf(place === 0 || from !== to, (to === KIND_WORDS.none ? tighter : looser)("tokens", text));
}

export function isTrueToName(zone: Zone, now: number, expiry: number): boolean {
  try {
    return clocksAgree(zone, zoneFor(zone.name && parseZone(zone.name), now, expiry), now, expiry);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** The contract goes by a zone's table, whatever its name says. */
function clockChanges({ now, conditions: before }: State, { zone }: Conditions, expiry: number): Change[] {
  const isSame = clocksAgree(before.zone, zone, now, expiry);
  if (isTrueToName(zone, now, expiry)) {
    return onlyIf(
      !isSame && zone.name === before.zone.name,
      change("zone", true, `Clocks: follow ${quote(zone.name || "UTC")} until the expiry`),
    );
  }
  const offsets = [
    `${zone.offset} minutes ahead of UTC`,
    ...zone.changes.map(({ since, offset }) => `${offset} from ${isoTime(since)}`),
  ];
  const words = `Clocks: ${listOf(offsets)}, which are not those of ${quote(zone.name || "UTC")}`;
  return onlyIf(!isSame || zone.name !== before.zone.name, change("zone", true, words));
}

/** A call can raise the counter of a budget that is running, and nothing lowers it again. */
const raisedCounters = (
  before: readonly Budget[],
  next: readonly Budget[],
  now: number,
  whose: (budget: Budget) => string,
): Change[] =>
  next.flatMap((budget) => {
    const { spent = budget.spent } = before.find((old) => allowanceKey(old) === allowanceKey(budget)) ?? {};
    const words = `Spent of the budget for ${whose(budget)}, ${periodWords(budget.period)}: from ${dollars(spent)} to ${dollars(budget.spent)}`;
    return onlyIf(now < budget.endsAt && budget.spent > spent, change("budgets", false, words));
  });

type Part = Partial<Pick<Description, "changes" | "notes">>;

const counters = (
  before: readonly Budget[],
  next: readonly Budget[],
  now: number,
  whose: (budget: Budget) => string,
): Required<Part> => ({
  changes: raisedCounters(before, next, now, whose),
  notes: seedNotes(
    next.filter(({ endsAt }) => now < endsAt),
    before,
    whose,
  ),
});

/** What one call changes that the mandate's file form does not show. */
async function describeOne(
  connection: Connection,
  state: State,
  sender: Address,
  rules: Rules,
  mandate: Mandate,
  call: RuleCall,
): Promise<Part> {
  const { terms } = rules;
  const asAgent = (grant: Parameters<typeof agentOf>[0]) => agentOf(grant, terms, namesIn(connection, state));
  switch (call.functionName) {
    case "classifyTokens": {
      const changes = await Promise.all(call.args[0].map(({ token, kind }) => classification(connection, token, kind)));
      return { changes: changes.flat(), notes: [ENDS_APPROVALS] };
    }
    case "permitFreeSales": {
      const [permitted] = call.args;
      const words = `The governor may make sales free: from ${permitted ? "no to yes" : "yes to no"}`;
      const ends = !permitted && state.conditions.sales === "free";
      return {
        changes: [
          ...onlyIf(permitted !== state.freeSalesPermitted, change("trading.sales", permitted, words)),
          ...onlyIf(ends, change("trading.sales", false, "Sales: from free to held for approval")),
        ],
        notes: onlyIf(ends, ENDS_APPROVALS),
      };
    }
    case "setMandate": {
      const [isOwner, follow] = [sender === state.roles.owner, supports(connection, "grantChanges")];
      const roots = follow ? liveRoots(await readGrants(connection, GRANTS_READ), state.now) : [];
      const keepsDisabledGuard = state.guardDisabled && terms.guard === state.mandate.guard;
      return {
        changes: [
          ...listingChanges(state, terms),
          ...(isOwner ? followingChanges(connection, state, roots, terms) : []),
        ],
        notes: [
          ...ownerLimitNotes(terms.limits, state.ownerLimits),
          ...(isOwner ? [] : leftBehindNotes(connection, state, roots, terms)),
          ...onlyIf(keepsDisabledGuard, "Its Guard is disabled for good, so no payment will pass."),
          ENDS_APPROVALS,
        ],
      };
    }
    case "addPayee":
      return {};
    case "setConditions":
      return { changes: clockChanges(state, rules.conditions, terms.expiry), notes: [ENDS_APPROVALS] };
    case "setBudgets":
      return counters(state.budgets, call.args[0].map(namedBudget), state.now, (budget) =>
        sliceIn(state, mandate, budget),
      );
    case "setName": {
      const [account, name] = call.args;
      const old = connection.names.find((known) => known.account === account)?.name ?? "";
      const [from, to] = [old, name].map((each) => (each === "" ? "none" : quote(each)));
      const moves = name === "" ? [] : await nameMoves(connection, { account, name });
      const naming = change("names", name !== "", `The public name of ${account}: from ${from} to ${to}`);
      return { changes: [...moves, ...onlyIf(old !== name, naming)], notes: onlyIf(moves.length > 0, ENDS_APPROVALS) };
    }
    case "issueGrant":
    case "issueGrantWithBudgets": {
      const [parent, stated, budgets = []] = call.args;
      const changes = grantChanges(undefined, asAgent({ stated, budgets: budgets.map(namedBudget) }), mandate);
      const tokens = stated.tokens.map((token) => tokenIn(state, token)?.symbol ?? token);
      const whose = accountInWords(connection, stated.key);
      return {
        changes,
        notes: [
          ...onlyIf(parent !== 0, `The grant of ${whose} is delegated from grant ${parent}.`),
          ...onlyIf(tokens.length > 0, `The tokens in the scope of ${whose} are ${listOf(tokens)}.`),
        ],
      };
    }
    case "editGrant": {
      const [id, stated, raw] = call.args;
      const [grant, budgets] = [await readGrant(connection, id), raw.map(namedBudget)];
      const { changes, notes } = counters(grant.budgets, budgets, state.now, () => `grant ${id}`);
      return {
        changes: [
          ...grantChanges(asAgent(grant), asAgent({ stated, budgets }), mandate),
          ...unspokenChanges(connection, state, grant, stated, terms),
          ...changes,
        ],
        notes,
      };
    }
  }
}

const SETS_RULES = new Set(["setMandate", "addPayee", "setConditions", "setBudgets"]);

/** What `calls` would change together. Undefined unless all are of a mandate's kind, and none overwrites another. */
export async function describeRuleCalls(
  connection: Connection,
  state: State,
  sender: Address,
  calls: readonly (DecodedCall | null)[],
): Promise<Description | undefined> {
  if (calls.length === 0 || !calls.every(isRuleCall)) return undefined;
  const targets = calls.flatMap(targetsOf);
  if (new Set(targets).size < targets.length) return undefined;
  const outcome = await after(connection, state, calls).catch((error: unknown) => {
    // A tag that no enum has.
    if (!(error instanceof RangeError)) throw error;
  });
  if (!outcome) return undefined;
  const { rules, known } = outcome;
  const mandate = describeRules(connection, known, rules);
  const parts = await Promise.all(calls.map((call) => describeOne(connection, known, sender, rules, mandate, call)));
  const setsRules = calls.some(({ functionName }) => SETS_RULES.has(functionName));
  const changes = [
    ...parts.flatMap((part) => part.changes ?? []),
    ...(setsRules ? describeChanges(currentMandate(connection, state), mandate) : []),
  ];
  const titles = [...new Set(calls.map(({ functionName }) => TITLES[functionName]))];
  return {
    title: listOf(titles.map((title, index) => (index === 0 ? title : title.toLowerCase()))),
    ...(setsRules && { mandate }),
    changes: looserFirst([...new Map(changes.map((each) => [each.text, each])).values()]),
    notes: [...new Set(parts.flatMap((part) => part.notes ?? []))],
  };
}

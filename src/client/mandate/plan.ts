// The fewest transactions that put a mandate in force.
import { type Address, zeroAddress, zeroHash } from "viem";
import { InputError, UnavailableError } from "../../core/errors.ts";
import { supports } from "../../core/features.ts";
import { type Budget, type MandateTerms, NO_CONDITIONS } from "../../core/terms.ts";
import { plural, quote } from "../../core/text.ts";
import { CATALOGUE } from "../../mandate/catalogue.ts";
import { type Change, change, looserFirst } from "../../mandate/changes.ts";
import { type Mandate, requireFeatures } from "../../mandate/file.ts";
import { accountWords } from "../../mandate/readback.ts";
import { clocksAgree, type Rules } from "../../mandate/terms.ts";
import { type Connection, covenantCall, type Name } from "../covenant/connection.ts";
import { type Grant, GRANTS_READ, readGrants } from "../grant/grants.ts";
import { describeIntent, readHolds } from "../hold/holds.ts";
import { nameOf, sameName, withNames } from "../name/names.ts";
import { checkRecipients } from "../name/recipients.ts";
import { seedBudgets } from "./spent.ts";
import { type State, tokenIn } from "../covenant/state.ts";
import { followingChanges, grantOf, issueStep, leftBehindNotes, liveRoots, planGrants, seedNotes } from "./agents.ts";
import { approversIn, approverSteps, requireFreeApprovers } from "./approvers.ts";
import { listingChanges, newTokens, onlyIf, type Resolved, rulesFor, type Site } from "./rules.ts";
import {
  budgetStep,
  classifySteps,
  conditionSteps,
  mandateStep,
  nameStep,
  namesToGive,
  type PlannedCall,
  sameAllowances,
  step,
  together,
} from "./steps.ts";

export interface MandatePlan extends Rules {
  /** In the order to send them. On version 2 there are none where nothing would change. */
  transactions: PlannedCall[];
  /** What `reviewMandate` cannot see in the file: grants that gain by following, names that move. */
  changes: Change[];
  notes: string[];
}

const MOST_HOLDS_NAMED = 5;
/** A name takes about 107,000 gas, and a chain may cap a transaction at 2^24. */
const NAMES_BESIDE_A_MANDATE = 16;
const NAMES_IN_A_TRANSACTION = 64;

/** What a rise of the mandate version would end. */
async function holdNotes(connection: Connection, state: State): Promise<string[]> {
  const holds = await readHolds(connection, state).catch((error: unknown) => {
    if (!(error instanceof UnavailableError)) throw error;
  });
  if (!holds) return ["It ends every held intent. The endpoint could not list them."];
  const book = withNames(connection, state);
  return [
    ...holds.slice(0, MOST_HOLDS_NAMED).map(({ entry, approvedUntil }) => {
      const what = describeIntent(book, state, entry.intent).join("; ");
      return `It ends the ${approvedUntil ? "approved" : "held"} intent ${entry.subject} (${what}). Its agent must ask again.`;
    }),
    ...onlyIf(
      holds.length > MOST_HOLDS_NAMED,
      `It ends ${plural(holds.length - MOST_HOLDS_NAMED, "more held intent")}.`,
    ),
  ];
}

/** The payees to add, where `terms` differ from those in force by no more than that. */
function payeesToAdd(connection: Connection, state: State, terms: MandateTerms): Address[] | undefined {
  const { payees } = state.mandate;
  const encoded = (of: MandateTerms) => covenantCall(connection, "setMandate", [of]).data;
  const isSame =
    encoded({ ...terms, payees }) === encoded(state.mandate) &&
    payees.every((payee) => terms.payees.includes(payee)) &&
    // Declassifying a token unlists it, and leaves it in the stored mandate.
    terms.tokens.every(({ token }) => tokenIn(state, token)?.listed);
  return isSame ? terms.payees.filter((payee) => !payees.includes(payee)) : undefined;
}

/** Agents pay by name, so a name that another address had is a change that the owner must see. */
export async function nameMoves({ read }: Connection, { account, name }: Name): Promise<Change[]> {
  const last = await read.lastNamed([name]);
  const words = `The name ${quote(name)}: from ${last} to ${account}`;
  return onlyIf(last !== zeroAddress && last !== account, change("names", true, words));
}

/** "everything", "Figma (0x…)", "buys of NVDAB". */
export function sliceIn(state: State, mandate: Mandate, { slice, account }: Budget): string {
  if (slice === "payee") return accountWords(mandate, account);
  if (slice === "stock") return `buys of ${tokenIn(state, account)?.symbol ?? account}`;
  return slice === "unlisted" ? "unlisted payees" : slice;
}

/** Someone who has edited the deployment file may think that the mandate has the address from there. */
function localNameNotes({ deployment }: Connection, state: State, { payments, agents = [] }: Mandate): string[] {
  const local = [...Object.entries(deployment.payees), ...Object.entries(deployment.accounts)];
  return [...(payments?.payees ?? []), ...agents]
    .filter(({ address }) => state.names.some(({ account }) => account === address))
    .flatMap(({ name, address }) => {
      const [, other] = local.find(([known, at]) => sameName(known, name) && at !== address) ?? [];
      return other ? `${quote(name)} is ${address} in this mandate, and ${other} in the deployment file.` : [];
    });
}

const symbolsOf = (state: State, { stablecoins }: Resolved): string[] =>
  stablecoins.map((address) => tokenIn(state, address)?.symbol ?? address);

/**
 * The transactions that put a mandate in force, with its names and its agents' grants. Where one account is the owner and
 * the governor, that is one transaction. Otherwise the owner's word on new tokens, the permit for free sales, the approvers and
 * whatever narrows a grant come before the governor's, and names and other grants after it.
 *
 * @param amends The mandate in force, where this is an amendment of it. The agents and names that both have are left alone.
 */
export async function planMandate(
  connection: Connection,
  state: State,
  mandate: Mandate,
  catalogue = CATALOGUE,
  { amends }: { amends?: Mandate | null } = {},
): Promise<MandatePlan> {
  const { now, roles } = state;
  requireFeatures(connection, mandate);
  if (mandate.trading?.tickers.length && roles.oracle === zeroAddress) {
    throw new InputError(
      "NO_ORACLE",
      "The mandate allows trades, and this Covenant has no Oracle to price them. The owner adds one with `covenant govern oracle new`.",
    );
  }
  const rules = rulesFor(connection, state, mandate, catalogue);
  const { terms, conditions, budgets } = rules;
  await checkRecipients(
    connection,
    state,
    terms.payees.filter((payee) => !state.mandate.payees.includes(payee)),
  );
  const classifying = classifySteps(connection, await newTokens(connection, state, rules));
  const setting = mandateStep(connection, terms, symbolsOf(state, rules));
  const uneven = listingChanges(state, { ...terms, tokens: terms.tokens.filter(({ token }) => tokenIn(state, token)) });
  if (!supports(connection, "batches")) {
    const notes = await holdNotes(connection, state);
    return { terms, conditions, budgets, transactions: [...classifying, setting], changes: uneven, notes };
  }

  const isOneKey = roles.owner === roles.governor;
  const added = payeesToAdd(connection, state, terms);
  const listing = added?.map((payee) =>
    step("governor", `Add the payee ${accountWords(mandate, payee)}`, covenantCall(connection, "addPayee", [payee])),
  );
  const conditioning = conditionSteps(connection, state.conditions, conditions, now, terms.expiry);
  const isNewZone = conditioning.length > 0 && !clocksAgree(state.conditions.zone, conditions.zone, now, terms.expiry);
  const zone = isNewZone ? conditions.zone : undefined;
  const seeded = sameAllowances(state.budgets, budgets)
    ? undefined
    : await seedBudgets(connection, state, budgets, { zone });
  const needsPermit =
    !isOneKey && conditions.sales === "free" && state.conditions.sales !== "free" && !state.freeSalesPermitted;
  const permit = step("owner", "Let the governor make sales free", covenantCall(connection, "permitFreeSales", [true]));

  const governed = added ? state.governed : !isOneKey;
  // An agent's grant must be found however many there are, or it would be issued twice.
  const grants = await readGrants(connection, mandate.agents?.length ? Infinity : GRANTS_READ);
  const granting = await planGrants(connection, state, mandate, rules, {
    grants,
    zone,
    amended: Boolean(amends),
    governed,
  });
  const approving = approverSteps(connection, roles.owner, mandate.approvers, approversIn(state));
  if (approving.length > 0)
    requireFreeApprovers(
      state,
      grants.filter(({ parent }) => parent === 0),
      mandate.approvers,
    );
  const followers = stillFollowing(liveRoots(grants, now), mandate);
  const following = !added && isOneKey ? followingChanges(connection, state, followers, terms) : [];

  const { names, notes: nameNotes } = namesToGive(mandate, [
    ...state.names,
    ...(amends ? namesToGive(amends, []).names : []),
  ]);
  const moves = await Promise.all(names.map((name) => nameMoves(connection, name)));
  const naming = names.map((name, index): PlannedCall => ({
    ...nameStep(connection, name),
    ...(moves[index]!.length === 0 && { optional: true }),
  }));

  const fresh = naming.filter(({ optional }) => optional);
  const apart = fresh.length > NAMES_BESIDE_A_MANDATE ? fresh : [];
  const pages = Array.from({ length: Math.ceil(apart.length / NAMES_IN_A_TRANSACTION) }, (_, page) =>
    apart.slice(page * NAMES_IN_A_TRANSACTION, (page + 1) * NAMES_IN_A_TRANSACTION),
  );

  const stages = [
    [...classifying, ...onlyIf(needsPermit, permit), ...granting.narrowing, ...approving],
    [...(listing ?? [setting]), ...conditioning, ...(seeded ? [budgetStep(connection, seeded)] : [])],
    [...naming.filter((each) => !apart.includes(each)), ...granting.rest],
  ];
  const isOneSender = isOneKey || stages[1]!.length === 0;
  const raisesVersion = !added || conditioning.length > 0 || moves.flat().length > 0;
  return {
    terms,
    conditions,
    budgets,
    transactions: [...(isOneSender ? [stages.flat()] : stages), ...pages].flatMap((steps) =>
      together(connection, steps),
    ),
    changes: looserFirst([...uneven, ...moves.flat(), ...following, ...granting.changes]),
    notes: [
      ...seedNotes(seeded ?? [], state.budgets, (budget) => sliceIn(state, mandate, budget)),
      ...nameNotes,
      ...localNameNotes(connection, state, mandate),
      ...granting.notes,
      ...onlyIf(approving.length > 0, "A change of approvers voids every approval and vote so far."),
      ...(governed ? leftBehindNotes(connection, state, followers, terms) : []),
      ...(raisesVersion ? await holdNotes(connection, state) : []),
    ],
  };
}

/** Each root, with only the limits that the mandate does not go on to state for it. */
const stillFollowing = (roots: readonly Grant[], { agents = [] }: Mandate): Grant[] =>
  roots.map((grant) => {
    const agent = agents.find(({ address }) => address === grant.key);
    const stated = { budget: agent?.totalUsd, perAction: agent?.perActionUsd, expiry: agent?.expires };
    return { ...grant, follows: grant.follows.filter((limit) => stated[limit] === undefined) };
  });

const NO_TERMS: MandateTerms = {
  limits: { perAction: 0n, perDay: 0n, total: 0n, approvalAbove: 0n, actionsPerDay: 0 },
  expiry: 0,
  repeatWindow: 0,
  oracleMaxAge: 0,
  payeesPerPayment: 0,
  guard: zeroAddress,
  guardRules: zeroHash,
  tokens: [],
  payees: [],
  routers: [],
};

/**
 * The calls that give a Covenant its first mandate, names and grants as it is created, one by one and in order. Their `to`
 * is zero, since it has no address yet.
 *
 * @param site Its `stablecoins` are listed where the mandate names none. Its `owner` is needed where it names approvers.
 */
export async function planFirstMandate(
  site: Site & { stablecoins: readonly Address[]; now: number; owner?: Address },
  mandate: Mandate,
  catalogue = CATALOGUE,
): Promise<Rules & { transactions: PlannedCall[] }> {
  const [at, state] = [{ covenant: zeroAddress }, { now: site.now, tokens: [], mandate: NO_TERMS }];
  const rules = rulesFor(
    site,
    state,
    { ...mandate, stablecoins: mandate.stablecoins ?? [...site.stablecoins] },
    catalogue,
  );
  const { terms, conditions, budgets } = rules;
  await checkRecipients(site, state, terms.payees);
  const unspent = budgets.map((budget) => ({ ...budget, spent: 0n, endsAt: 0 }));
  const transactions = [
    ...classifySteps(at, await newTokens(site, state, rules)),
    mandateStep(
      at,
      terms,
      rules.stablecoins.map((address) => nameOf(site, address)),
    ),
    ...conditionSteps(at, NO_CONDITIONS, conditions, site.now, terms.expiry),
    ...onlyIf(budgets.length > 0, budgetStep(at, unspent)),
    ...approverSteps(at, site.owner, mandate.approvers),
    ...namesToGive(mandate, []).names.map((name) => nameStep(at, name)),
    ...(mandate.agents ?? []).map((agent) => issueStep(at, agent, grantOf(agent, rules))),
  ];
  return { terms, conditions, budgets, transactions };
}

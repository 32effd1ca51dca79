import { type Address, type Hex, zeroAddress } from "viem";
import { chainTime, presentOf } from "../../chain/node.ts";
import type { Call, Signer } from "../../chain/signer.ts";
import { dollars, min, parseUsd, roomUnder } from "../../core/amounts.ts";
import { BOUNDS } from "../../core/bounds.ts";
import type { Deployment } from "../../core/deployment.ts";
import { namedBudget } from "../../core/enums.ts";
import { InputError, RefusedError } from "../../core/errors.ts";
import { requireFeature, supports } from "../../core/features.ts";
import { type Budget, FOLLOWS, type GrantTerms, type Period, PERIODS, RIGHTS } from "../../core/terms.ts";
import { listOf, plural, quote } from "../../core/text.ts";
import { atOneBlock, type Connection } from "../covenant/connection.ts";
import { once, type SendOptions } from "../intent/once.ts";
import { entriesOf } from "../record/entries.ts";
import { grantBudget, type GrantRight, grantTerms, issueGrantCall, type StatedTerms, statedTerms } from "./calls.ts";
import { resolveAccount, resolveTokenAddress, withNames } from "../name/names.ts";
import { readState, type State } from "../covenant/state.ts";

export { GRANT_RIGHTS, type GrantRight } from "./calls.ts";

const LIMITS = ["budget", "perAction", "expiry"] as const;

/** A budget and whose it is: a grant's, with that grant's key, or with `grant` zero the mandate's. */
export type OwnedBudget = Budget & { grant: number; key?: Address };

/** Its own terms are those in force: the narrowest along its ancestry. */
export interface Grant extends GrantTerms {
  id: number;
  /** Zero for a root. */
  parent: number;
  /** By it and all below it. */
  spent: bigint;
  /** The least that it or any ancestor has left of its budget for life. */
  room: bigint;
  /** It or an ancestor is revoked, or was ended by a rotation. */
  revoked: boolean;
  /** One above the highest that is used, so that all from here on are free. */
  nextNonce: number;
  /** As they were given. */
  stated: GrantTerms;
  /** The limits that it does not state, which follow the mandate or its parent. */
  follows: (typeof LIMITS)[number][];
  /** Its own, each with what is spent in the running period. */
  budgets: Budget[];
  /** Its ancestors', nearest first. */
  budgetsAbove: OwnedBudget[];
  /** If so, an ancestor can only narrow it. */
  editedByOwner: boolean;
}

/** Every budget by period that binds a grant, in the order that the contract tries them. */
export const budgetsAlong = ({ id, key, budgets, budgetsAbove }: Grant): OwnedBudget[] => [
  ...budgets.map((budget) => ({ ...budget, grant: id, key })),
  ...budgetsAbove,
];

const NONCES_PER_WORD = 64;
const GRANTS_PER_PAGE = 500;
/** Any agent that may delegate can make grants without end, so whatever must finish reads only the first so many. */
export const GRANTS_READ = 2_000;

async function readOne(connection: Connection, id: number): Promise<Grant> {
  const { read, node } = connection;
  const [[{ nonceWord, nonceBits, ...grant }, payees, tokens], details] = await Promise.all([
    read.grantOf([id]),
    supports(connection, "grantChanges") ? read.grantDetails([id], presentOf(node)) : undefined,
  ]);
  const { key, budget, perAction, expiry, rights } = grant;
  const stated = details?.terms ?? { key, budget, perAction, expiry, rights, payees, tokens };
  let bit = 0;
  while (nonceBits >> BigInt(bit)) bit++;
  return {
    ...grant,
    id,
    payees,
    tokens,
    room: roomUnder(budget, grant.spent),
    nextNonce: nonceWord * NONCES_PER_WORD + bit,
    stated,
    follows: LIMITS.filter((limit) => stated[limit] === FOLLOWS[limit]),
    budgets: details?.budgets.map(namedBudget) ?? [],
    budgetsAbove: [],
    editedByOwner: details?.editedByOwner ?? false,
  };
}

/** A parent may have been narrowed since it delegated, and that narrows all below it. */
function under(grant: Grant, parent: Grant | undefined): Grant {
  if (!parent) return grant;
  const [own, above] = [statedTerms(grant.stated), statedTerms(parent)];
  const within = (scope: "payees" | "tokens") =>
    own[scope]?.filter((address) => above[scope]?.includes(address) ?? true) ?? parent[scope];
  return {
    ...grant,
    rights: grant.rights & (parent.rights | ~(RIGHTS.anyPayee | RIGHTS.anyToken)),
    payees: within("payees"),
    tokens: within("tokens"),
    room: min(grant.room, parent.room),
    revoked: grant.revoked || parent.revoked,
    budgetsAbove: budgetsAlong(parent),
  };
}

async function withAncestry(connection: Connection, id: number): Promise<Grant> {
  const grant = await readOne(connection, id);
  if (grant.key === zeroAddress && grant.expiry === 0)
    throw new InputError("UNKNOWN_GRANT", `There is no grant ${id}. \`grant tree\` lists them.`);
  return grant.parent === 0 ? grant : under(grant, await withAncestry(connection, grant.parent));
}

export const readGrant = (connection: Connection, id: number): Promise<Grant> =>
  atOneBlock(connection, (at) => withAncestry(at, id), `grant ${id}`);

const idsBetween = (after: number, last: number): number[] =>
  Array.from({ length: Math.max(last - after, 0) }, (_, index) => after + index + 1);

/** Every grant ever issued, or the first `most`, by id. A parent comes before its children. */
export const readGrants = (connection: Connection, most = Infinity): Promise<Grant[]> =>
  atOneBlock(connection, async (at) => {
    const grantCount = Math.min((await at.read.status()).grantCount, most);
    const grants: Grant[] = [];
    while (grants.length < grantCount) {
      const ids = idsBetween(grants.length, Math.min(grants.length + GRANTS_PER_PAGE, grantCount));
      for (const grant of await Promise.all(ids.map((id) => readOne(at, id))))
        grants.push(under(grant, grants[grant.parent - 1]));
    }
    return grants;
  });

/** The contract keeps no index of keys, so each connection does. It only says where to look: the grants are read anew. */
const keyIndexes = new WeakMap<Deployment, { keys: Address[]; readAt: number }>();
/** A rotation can give an old grant to a key. An index longer than this is searched again for one only now and then. */
const ALWAYS_REREAD = 32;
const REREAD_AFTER_MS = 60_000;

/** Each grant's key, in order, and whether all were read at this block. */
async function readKeys(at: Connection, afresh: boolean): Promise<{ keys: Address[]; isFresh: boolean }> {
  const keysOf = (ids: number[]) =>
    atOneBlock(at, ({ read }) => Promise.all(ids.map(async (id) => (await read.grantOf([id]))[0].key)));
  const { keys: known = [], readAt = 0 } = keyIndexes.get(at.deployment) ?? {};
  const isFresh = afresh || known.length <= ALWAYS_REREAD || Date.now() - readAt >= REREAD_AFTER_MS;
  const [old, { grantCount }] = await Promise.all([
    isFresh ? keysOf(idsBetween(0, known.length)) : known,
    at.read.status(),
  ]);
  const count = Math.min(grantCount, GRANTS_READ);
  const keys = [...old.slice(0, count), ...(await keysOf(idsBetween(old.length, count)))];
  keyIndexes.set(at.deployment, { keys, readAt: isFresh ? Date.now() : readAt });
  return { keys, isFresh };
}

async function chooseGrant(at: Connection, key: Address, time?: number, afresh = false): Promise<Grant> {
  const [{ keys, isFresh }, now] = await Promise.all([readKeys(at, afresh), time ?? chainTime(at.node)]);
  const ids = idsBetween(0, keys.length).filter((id) => keys[id - 1] === key);
  const found = await Promise.all(ids.map((id) => withAncestry(at, id)));
  const held = found.filter((grant) => grant.key === key && !grant.revoked);
  const choose = (grants: Grant[]) => grants.findLast(({ parent }) => parent === 0) ?? grants[0];
  const live = choose(held.filter(({ expiry }) => now < expiry));
  if (!live && !isFresh) return chooseGrant(at, key, now, true);
  const grant = live ?? choose(held);
  if (grant) return grant;
  if (keys.length === GRANTS_READ) {
    throw new InputError(
      "GRANT_NOT_NAMED",
      `${key} holds none of the first ${plural(GRANTS_READ, "grant")}. Name its grant with --grant.`,
    );
  }
  throw new RefusedError("NOT_AGENT", `NotAgent: ${key} holds no grant, or a revoked one. Ask the owner for a grant.`);
}

/**
 * The grant that a key acts under where none is named: its newest root, or else its oldest delegated grant, so that
 * another agent cannot divert it by delegating to it. One that is live is preferred to one that has expired.
 */
export const grantOfKey = (connection: Connection, key: Address, now?: number): Promise<Grant> =>
  atOneBlock(connection, (at) => chooseGrant(at, key, now), `key ${key}`);

/**
 * A limit that is left out follows the parent, or for a root the mandate. On version 1, and for a root under another
 * governor's mandate, it takes today's value instead.
 */
export interface GrantRequest {
  /** An address, or a name from the record or the deployment. */
  key: string;
  /** The grant to delegate from. Left out, this is a root grant, which the owner issues. */
  parent?: number;
  /** For its whole life. */
  budgetUsd?: string;
  /** Dollars for each calendar period: `{ week: "500", month: "1500" }`. */
  budgets?: Partial<Record<Period, string>>;
  perActionUsd?: string;
  /** Unix seconds. */
  expiry?: number;
  /** By default it may pay and trade, as far as the parent may, and not delegate. */
  rights?: readonly GrantRight[];
  payees?: readonly string[];
  tokens?: readonly string[];
}

export function grantDollars(text: string): bigint {
  const usd = parseUsd(text);
  if (usd > BOUNDS.usd)
    throw new InputError("BAD_AMOUNT", `A grant's limit may be ${dollars(BOUNDS.usd)} at most. Lower it.`);
  return usd;
}

/** The contract would read zero as no expiry at all. */
export function statedExpiry(expiry: number): number {
  if (expiry !== FOLLOWS.expiry) return expiry;
  throw new InputError("BAD_TIME", "The expiry has passed. Give a later one.");
}

/** A grant's budgets from dollars for each period. */
export function budgetsFrom(amounts: Partial<Record<Period, string | null>>): Budget[] {
  const budgets = Object.entries(amounts).flatMap(([word, usd]) => {
    const period = parsePeriod(word);
    return usd === undefined || usd === null ? [] : [grantBudget(period, grantDollars(usd))];
  });
  if (budgets.length <= BOUNDS.budgetsPerSlice) return budgets;
  throw new InputError("TOO_MANY_BUDGETS", `A grant may have ${BOUNDS.budgetsPerSlice} budgets by period. Drop one.`);
}

export function parsePeriod(word: string): Period {
  const period = PERIODS.find((known) => known === word);
  if (period) return period;
  throw new InputError("UNKNOWN_PERIOD", `${quote(word)} is not a period. Choose from ${listOf(PERIODS)}.`);
}

/** The addresses of a scope that is given by names. A list that is left out is the parent's. */
export function scopeFrom(
  connection: Connection,
  state: State,
  { payees, tokens }: { payees?: readonly string[] | null; tokens?: readonly string[] | null },
  parent?: Grant,
): Pick<StatedTerms, "payees" | "tokens"> {
  const above = parent && statedTerms(parent);
  return {
    payees: payees?.map((name) => resolveAccount(withNames(connection, state), name, "payee")) ?? above?.payees,
    tokens: tokens?.map((name) => resolveTokenAddress(connection, state, name)) ?? above?.tokens,
  };
}

/** A root cannot follow a mandate that is another governor's, or whose first will be. */
export const rootsFollow = ({ governed, terms, roles }: State): boolean =>
  !governed && (terms.expiry !== 0 || roles.governor === roles.owner);

/** For a grant that cannot follow: the limits that are left out take today's values. */
function withLimitsCopied(stated: StatedTerms, { limits, terms, now }: State, parent?: Grant): StatedTerms {
  if (!parent && terms.expiry <= now && (stated.budget === undefined || !stated.expiry)) {
    throw new InputError(
      "NO_MANDATE",
      "No mandate is in force to take a budget and expiry from. Apply one first, or give both.",
    );
  }
  const widest = parent ?? {
    budget: limits.total,
    perAction: terms.expiry === 0 ? BOUNDS.usd : limits.perAction,
    expiry: terms.expiry,
  };
  const { budget = widest.budget, perAction = min(widest.perAction, budget), expiry = widest.expiry } = stated;
  return { ...stated, budget, perAction, expiry };
}

export async function grantCall(connection: Connection, request: GrantRequest): Promise<Required<Call>> {
  const budgets = budgetsFrom(request.budgets ?? {});
  if (budgets.length > 0) requireFeature(connection, "budgets");
  const state = await readState(connection);
  const parent = request.parent === undefined ? undefined : await readGrant(connection, request.parent);
  const stated: StatedTerms = {
    key: resolveAccount(withNames(connection, state), request.key),
    budget: request.budgetUsd === undefined ? undefined : grantDollars(request.budgetUsd),
    perAction: request.perActionUsd === undefined ? undefined : grantDollars(request.perActionUsd),
    expiry: request.expiry === undefined ? undefined : statedExpiry(request.expiry),
    rights: request.rights ?? (parent && statedTerms(parent).rights.filter((right) => right !== "delegate")),
    ...scopeFrom(connection, state, request, parent),
  };
  const follows = supports(connection, "grantChanges") && (parent !== undefined || rootsFollow(state));
  const terms = grantTerms(follows ? stated : withLimitsCopied(stated, state, parent));
  return issueGrantCall(connection, request.parent ?? 0, terms, budgets);
}

/**
 * Issues a root grant as the owner, or with `parent` delegates as that grant's key.
 *
 * @example await issueGrant(covenant, agent, { parent: 1, key: helper, budgetUsd: "50", payees: ["vendor-01"] });
 */
export async function issueGrant(
  connection: Connection,
  signer: Signer,
  request: GrantRequest,
  options: SendOptions = {},
): Promise<{ id: number; tx: Hex }> {
  const draft = async () => ({ callWith: () => grantCall(connection, request) });
  // An expiry is often reckoned from the present, so it differs from one run to the next.
  const asked = { kind: "grant", request: { ...request, expiry: undefined } };
  const { receipt } = await once(connection, signer, asked, options, (run) => run.send(signer, { draft }));
  const issued = entriesOf(connection, receipt.logs).find((entry) => entry.kind === "GrantIssued");
  if (!issued) throw new Error(`Transaction ${receipt.transactionHash} recorded no grant.`);
  return { id: issued.id, tx: issued.tx };
}

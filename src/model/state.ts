// All that a Covenant remembers. Addresses are checksummed, as `decodeEntry` gives them, so `===` compares them.
import { type Address, type Hex, zeroAddress, zeroHash } from "viem";
import { min, roomUnder, sum } from "../core/amounts.ts";
import type { Basis, Entry } from "../core/entry.ts";
import type { ContractVersion } from "../core/features.ts";
import type { Domain, Header, Payment } from "../core/intent.ts";
import type { Reason } from "../core/reasons.ts";
import {
  type Approvers,
  type Budget,
  type Conditions,
  FOLLOWS,
  type GrantTerms,
  type Limits,
  type MandateTerms,
  NO_CONDITIONS,
  type Period,
  RIGHTS,
  type TokenKind,
} from "../core/terms.ts";
import type { Turn } from "./calendar.ts";
import { type Group, liveGroups } from "./window.ts";

export interface ModelToken {
  kind: TokenKind;
  decimals: number;
}

/** The limits that a grant may leave unstated. */
export type Reach = Pick<GrantTerms, "budget" | "perAction" | "expiry">;

export interface Grant {
  id: number;
  parent?: Grant;
  /** As they were stated, with the present key. `termsInForce` gives what they come to. */
  terms: GrantTerms;
  /** By this grant and all below it. */
  spent: bigint;
  revoked: boolean;
  /** Every key that it has had. */
  keys: Set<Address>;
  /** Its parent's key when it was issued. A rotation never returns to a key. */
  issuedBy?: Address;
  editedByOwner: boolean;
}

export interface Commit {
  number: number;
  expiresAt: number;
  tokenOut: Address;
  isBuy: boolean;
  usd: bigint;
  cancelled: boolean;
  settled: boolean;
}

/** One approver's latest answer, or what a quorum's come to, with the version and the roster that it was given under. */
export interface Vote {
  until: number;
  repeats: number;
  turn: number;
  version: number;
  roster: number;
}

export interface Tab {
  grant: Grant;
  /** The grant's, when it was opened. */
  key: Address;
  /** The mandate's and the approvers', when it was opened. */
  version: number;
  roster: number;
  token: Address;
  payee: Address;
  expiresAt: number;
  open: boolean;
  /** Less what has been credited. */
  chargedUsd: bigint;
  /** What it has charged each counter, in the period that ends at `endsAt`. */
  charges: Map<string, Pick<Budget, "spent" | "endsAt">>;
}

export interface ModelState {
  /** How many entries the record has. */
  count: number;
  last?: Entry;
  contractVersion: ContractVersion;
  /** The time of the creation, for as long as every entry since may have been one of its calls. */
  creatingAt?: number;
  domain: Domain;
  vault: Address;
  version: number;
  mandate?: MandateTerms;
  /** While the mandate is a governor's: what was in force before the first of them. */
  governed?: Reach;
  conditions: Conditions;
  freeSalesPermitted: boolean;
  /** Every payee that is listed, or ever was. */
  everListed: Set<Address>;
  /** By grant, with the mandate's under zero, and then by slice. */
  budgets: Map<number, Map<string, Budget[]>>;
  /** What is spent in the period that ends at `endsAt`, by grant, slice and period. */
  counters: Map<string, Pick<Budget, "spent" | "endsAt">>;
  periodsUsed: Set<Period>;
  /** The running periods' ends when conditions were last set. */
  fixedTurns: Map<Period, Turn>;
  /** For each address ever named: its name, or "" if it has none now. */
  names: Map<Address, string>;
  /** By `nameKey`. */
  lastNamed: Map<string, Address>;
  ownerLimits?: Limits;
  roles: Record<"owner" | "governor" | "guardian" | "wallet" | "oracle" | "updater", Address>;
  proposed: Map<string, Address>;
  frozenByOwner: boolean;
  frozenByGuardian: boolean;
  disabledGuards: Set<Address>;
  /** Every token that was ever classified. */
  tokens: Map<Address, ModelToken>;
  latched: Set<Address>;
  grants: Map<number, Grant>;
  /** How many unrevoked root grants each key holds. */
  rootGrants: Map<Address, number>;
  /** The `nonceKey` of every intent that was decided, held ones too. */
  nonces: Set<string>;
  /** For each held intent, the reasons that it was first held for, and its grant with the key of that time. */
  holds: Map<Hex, { reasons: readonly Reason[]; grant?: Grant; key?: Address }>;
  approvals: Map<Hex, Vote>;
  /** `roster` counts their changes. */
  approvers: Approvers & { roster: number };
  /** By `voteKey`. */
  votes: Map<string, Vote>;
  /** By `referenceKey`: how often it was paid. */
  references: Map<string, number>;
  /** Every tab that was ever opened. */
  tabs: Map<Address, Tab>;
  openTabs: number;
  spenders: readonly Address[];
  groups: Group[];
  totalUsd: bigint;
  /** By `basketKey`: when it was last paid, and the repeat window then in force. */
  lastPaid: Map<string, { at: number; window: number }>;
  /** For each wallet ever enrolled: its latest commit, after any earlier ones that may still count. */
  commits: Map<Address, Commit[]>;
  releasedAt: Map<Address, number>;
}

export const emptyState = (): ModelState => ({
  count: 0,
  contractVersion: 1,
  domain: { chainId: 0, covenant: zeroAddress },
  vault: zeroAddress,
  version: 0,
  conditions: NO_CONDITIONS,
  freeSalesPermitted: false,
  everListed: new Set(),
  budgets: new Map(),
  counters: new Map(),
  periodsUsed: new Set(),
  fixedTurns: new Map(),
  names: new Map(),
  lastNamed: new Map(),
  roles: {
    owner: zeroAddress,
    governor: zeroAddress,
    guardian: zeroAddress,
    wallet: zeroAddress,
    oracle: zeroAddress,
    updater: zeroAddress,
  },
  proposed: new Map(),
  frozenByOwner: false,
  frozenByGuardian: false,
  disabledGuards: new Set(),
  tokens: new Map(),
  latched: new Set(),
  grants: new Map(),
  rootGrants: new Map(),
  nonces: new Set(),
  holds: new Map(),
  approvals: new Map(),
  approvers: { accounts: [], quorum: 0, roster: 0 },
  votes: new Map(),
  references: new Map(),
  tabs: new Map(),
  openTabs: 0,
  spenders: [],
  groups: [],
  totalUsd: 0n,
  lastPaid: new Map(),
  commits: new Map(),
  releasedAt: new Map(),
});

const NO_MANDATE: MandateTerms = {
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

/** Until a mandate is set, nothing is allowed. */
export const mandateOf = (state: ModelState): MandateTerms => state.mandate ?? NO_MANDATE;

export const tokenOf = (state: ModelState, token: Address): ModelToken =>
  state.tokens.get(token) ?? { kind: "none", decimals: 0 };

export const isStablecoin = (state: ModelState, token: Address): boolean => tokenOf(state, token).kind === "stablecoin";

export const isStock = (state: ModelState, token: Address): boolean =>
  tokenOf(state, token).kind === "stock" || tokenOf(state, token).kind === "scaledStock";

export const isListed = (state: ModelState, token: Address): boolean =>
  mandateOf(state).tokens.some((listing) => listing.token === token);

export const isOwnContract = (state: ModelState, address: Address): boolean =>
  address === state.vault || address === state.domain.covenant || state.tabs.has(address);

/** Whether the address may be a payee or a router at all. */
export const isPayable = (state: ModelState, address: Address): boolean =>
  address !== zeroAddress && !state.tokens.has(address) && !isOwnContract(state, address);

export const isUnlisted = (state: ModelState, payee: Address): boolean =>
  isPayable(state, payee) && !state.everListed.has(payee) && !mandateOf(state).payees.includes(payee);

/** Whether a key that takes the role `as` already has another that must be kept apart from it. */
export function isKeyInUse(
  state: ModelState,
  key: Address,
  as: "owner" | "updater" | "guard" | "root" | "approver",
): boolean {
  const held = {
    owner: key === state.roles.owner,
    updater: key === state.roles.updater,
    guard: key === mandateOf(state).guard,
    approver: state.approvers.accounts.includes(key),
    root: (state.rootGrants.get(key) ?? 0) > 0,
  };
  return key !== zeroAddress && Object.values({ ...held, [as]: false }).includes(true);
}

export const nameKey = (name: string): string => name.replaceAll(/[A-Z]/g, (letter) => letter.toLowerCase());

export const nonceKey = ({ grant, nonce }: Header): string => `${grant}/${nonce}`;

export const basketKey = ({ token, payouts }: Payment): string =>
  [token, ...payouts.map(({ payee, amount }) => `${payee}:${amount}`)].join();

export const hasRight = (terms: GrantTerms, right: keyof typeof RIGHTS): boolean => (terms.rights & RIGHTS[right]) > 0;

export const reachesPayee = (terms: GrantTerms, payee: Address): boolean =>
  hasRight(terms, "anyPayee") || terms.payees.includes(payee);

export const reachesToken = (terms: GrantTerms, token: Address): boolean =>
  hasRight(terms, "anyToken") || terms.tokens.includes(token);

/** The grant, its parent, and so on up to the root. */
export function lineOf(grant: Grant): Grant[] {
  const line = [];
  for (let at: Grant | undefined = grant; at; at = at.parent) line.push(at);
  return line;
}

/** This grant itself was revoked, or the key that issued it was rotated away. */
export const isEnded = ({ revoked, parent, issuedBy }: Grant): boolean => revoked || parent?.terms.key !== issuedBy;

export const isRevoked = (grant: Grant): boolean => lineOf(grant).some(isEnded);

/** Whether the intent was held under a key that has been rotated since. That ends the hold, and its approval. */
export function isHoldEnded(state: ModelState, hash: Hex): boolean {
  const hold = state.holds.get(hash);
  return hold !== undefined && hold.key !== hold.grant?.terms.key;
}

export const isWaiting = (state: ModelState, hash: Hex): boolean => state.holds.has(hash) && !isHoldEnded(state, hash);

export const commitsOf = (state: ModelState, wallet: Address): Commit[] => state.commits.get(wallet) ?? [];

/** Commits whose swap may still come. Cancelling does not rule that out. */
export const outstanding = (commits: readonly Commit[], now: number): Commit[] =>
  commits.filter(({ settled, expiresAt }) => !settled && now < expiresAt);

export function limitsOf(state: ModelState): Limits {
  const { limits } = mandateOf(state);
  const own = state.ownerLimits ?? limits;
  return {
    perAction: min(limits.perAction, own.perAction),
    perDay: min(limits.perDay, own.perDay),
    total: min(limits.total, own.total),
    approvalAbove: min(limits.approvalAbove, own.approvalAbove),
    actionsPerDay: Math.min(limits.actionsPerDay, own.actionsPerDay),
  };
}

/** What a root that follows the mandate would have now. */
export function reachInForce(state: ModelState): Reach {
  const { total, perAction } = limitsOf(state);
  return { budget: total, perAction, expiry: mandateOf(state).expiry };
}

/** What a child has where it states nothing. */
export const UNLIMITED: Reach = { ...FOLLOWS, expiry: Infinity };

/** The terms' limits, with `unstated` for those that they leave out. */
export const reachOf = ({ budget, perAction, expiry }: GrantTerms, unstated: Reach): Reach => ({
  budget: budget === FOLLOWS.budget ? unstated.budget : budget,
  perAction: perAction === FOLLOWS.perAction ? unstated.perAction : perAction,
  expiry: expiry === FOLLOWS.expiry ? unstated.expiry : expiry,
});

/** A grant's own limits, without its ancestors'. */
export const ownReach = (state: ModelState, { terms, parent }: Grant): Reach =>
  reachOf(terms, parent ? UNLIMITED : (state.governed ?? reachInForce(state)));

const RIGHTS_TO_ACT = RIGHTS.pay | RIGHTS.trade | RIGHTS.delegate;

/** The grant's terms with the narrowest limits and rights to act along its ancestry. The scope is its own. */
export function termsInForce(state: ModelState, grant: Grant): GrantTerms {
  let { terms } = grant;
  let narrowest = UNLIMITED;
  for (const each of lineOf(grant)) {
    const { budget, perAction, expiry } = ownReach(state, each);
    narrowest = {
      budget: min(narrowest.budget, budget),
      perAction: min(narrowest.perAction, perAction),
      expiry: Math.min(narrowest.expiry, expiry),
    };
    const passedOn = each === grant || hasRight(each.terms, "delegate") ? each.terms.rights : 0;
    terms = { ...terms, rights: terms.rights & (passedOn | ~RIGHTS_TO_ACT) };
  }
  return { ...terms, ...narrowest };
}

export function usageOf(state: ModelState, grant: Grant, now: number): Basis["usage"] {
  const groups = liveGroups(state.groups, now);
  return {
    dayUsd: sum(groups.map(({ usd }) => usd)),
    dayActions: groups.reduce((count, { actions }) => count + actions, 0),
    totalUsd: state.totalUsd,
    grantRoom: min(
      UNLIMITED.budget,
      ...lineOf(grant).map((each) => roomUnder(ownReach(state, each).budget, each.spent)),
    ),
  };
}

export const isAscending = (addresses: readonly Address[]): boolean =>
  addresses.every((address, index) => index === 0 || BigInt(addresses[index - 1] ?? 0) < BigInt(address));

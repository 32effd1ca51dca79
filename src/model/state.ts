// All that a Covenant remembers. Addresses are checksummed, as `decodeEntry` gives them, so `===` compares them.
import { type Address, type Hex, zeroAddress, zeroHash } from "viem";
import { min, roomUnder, sum } from "../core/amounts.ts";
import type { Basis } from "../core/entry.ts";
import type { Domain, Header, Payment } from "../core/intent.ts";
import type { Reason } from "../core/reasons.ts";
import { type GrantTerms, type Limits, type MandateTerms, RIGHTS, type TokenKind } from "../core/terms.ts";
import { type Group, liveGroups } from "./window.ts";

export interface Token {
  kind: TokenKind;
  decimals: number;
}

export interface Grant {
  id: number;
  parent?: Grant;
  terms: GrantTerms;
  /** By this grant and all below it. */
  spent: bigint;
  revoked: boolean;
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

export interface State {
  /** How many entries the record has. */
  count: number;
  domain: Domain;
  vault: Address;
  version: number;
  mandate?: MandateTerms;
  ownerLimits?: Limits;
  roles: Record<"owner" | "governor" | "guardian" | "wallet" | "oracle" | "updater", Address>;
  proposed: Map<string, Address>;
  frozenByOwner: boolean;
  frozenByGuardian: boolean;
  disabledGuards: Set<Address>;
  /** Every token that was ever classified. */
  tokens: Map<Address, Token>;
  latched: Set<Address>;
  grants: Map<number, Grant>;
  /** How many unrevoked root grants each key holds. */
  rootGrants: Map<Address, number>;
  /** By `nonceKey`: the hash of the held intent that keeps the nonce, or "used". */
  nonces: Map<string, Hex | "used">;
  /** For each held intent, the reasons that it was first held for. */
  holds: Map<Hex, readonly Reason[]>;
  approvals: Map<Hex, { until: number; version: number }>;
  groups: Group[];
  totalUsd: bigint;
  /** By `basketKey`. */
  lastPaidAt: Map<string, number>;
  /** For each wallet ever enrolled: its latest commit, after any earlier ones that may still count. */
  commits: Map<Address, Commit[]>;
  releasedAt: Map<Address, number>;
}

export const emptyState = (): State => ({
  count: 0,
  domain: { chainId: 0, covenant: zeroAddress },
  vault: zeroAddress,
  version: 0,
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
  nonces: new Map(),
  holds: new Map(),
  approvals: new Map(),
  groups: [],
  totalUsd: 0n,
  lastPaidAt: new Map(),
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
export const mandateOf = (state: State): MandateTerms => state.mandate ?? NO_MANDATE;

export const tokenOf = (state: State, token: Address): Token =>
  state.tokens.get(token) ?? { kind: "none", decimals: 0 };

export const isStablecoin = (state: State, token: Address): boolean => tokenOf(state, token).kind === "stablecoin";

export const isStock = (state: State, token: Address): boolean =>
  tokenOf(state, token).kind === "stock" || tokenOf(state, token).kind === "scaledStock";

export const isListed = (state: State, token: Address): boolean =>
  mandateOf(state).tokens.some((listing) => listing.token === token);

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

export const isRevoked = (grant: Grant): boolean => lineOf(grant).some(({ revoked }) => revoked);

export const commitsOf = (state: State, wallet: Address): Commit[] => state.commits.get(wallet) ?? [];

/** Commits whose swap may still come. Cancelling does not rule that out. */
export const outstanding = (commits: readonly Commit[], now: number): Commit[] =>
  commits.filter(({ settled, expiresAt }) => !settled && now < expiresAt);

export function limitsOf(state: State): Limits {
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

export function usageOf(state: State, grant: Grant, now: number): Basis["usage"] {
  const groups = liveGroups(state.groups, now);
  return {
    dayUsd: sum(groups.map(({ usd }) => usd)),
    dayActions: groups.reduce((count, { actions }) => count + actions, 0),
    totalUsd: state.totalUsd,
    grantRoom: min(grant.terms.budget, ...lineOf(grant).map(({ terms, spent }) => roomUnder(terms.budget, spent))),
  };
}

export const isAscending = (addresses: readonly Address[]): boolean =>
  addresses.every((address, index) => index === 0 || BigInt(addresses[index - 1] ?? 0) < BigInt(address));

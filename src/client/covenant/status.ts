import { type Address, formatUnits, zeroAddress } from "viem";
import { formatUsd, min, PAR, roomUnder, usdOf } from "../../core/amounts.ts";
import type { ContractVersion } from "../../core/features.ts";
import { PRICE_DECIMALS, RIGHTS } from "../../core/terms.ts";
import { isoTime } from "../../core/time.ts";
import type { Mandate } from "../../mandate/file.ts";
import { limitsInDollars } from "../../mandate/terms.ts";
import { type BudgetStatus, budgetStatus, leftOf } from "../mandate/budgets.ts";
import { type ConditionsStatus, conditionsStatus } from "../mandate/conditions.ts";
import { atOneBlock, type Connection, type Name } from "./connection.ts";
import { budgetsAlong, GRANT_RIGHTS, GRANTS_READ, type Grant, type GrantRight, readGrants } from "../grant/grants.ts";
import { readHolds } from "../hold/holds.ts";
import { type HoldStatus, holdStatus } from "../hold/status.ts";
import { currentMandate } from "../mandate/current.ts";
import { type AddressBook, nameOf, withNames } from "../name/names.ts";
import { openTabStatuses, type TabStatus } from "../tab/tabs.ts";
import { readState, type State, type TokenState } from "./state.ts";

type DollarLimits = ReturnType<typeof limitsInDollars>;

export interface GrantStatus {
  id: number;
  parent: number | null;
  key: Address;
  name: string;
  state: "active" | "expired" | "revoked";
  budgetUsd: string;
  /** By it and all below it. */
  spentUsd: string;
  /** What it can spend now: the least that is left of its budgets and its ancestors', for life or by period. */
  leftUsd: string;
  perActionUsd: string;
  expires: string;
  rights: GrantRight[];
  /** Null for whatever the mandate lists. */
  payees: string[] | null;
  tokens: string[] | null;
  /** Its own budgets by period. */
  budgets: BudgetStatus[];
  /** The limits that it does not state. They follow the mandate or its parent, and the figures here are those in force. */
  follows: Grant["follows"];
}

export interface Balance {
  token: string;
  address: Address;
  kind: "stablecoin" | "stock";
  listed: boolean;
  vault: string;
  wallet: string;
  /** Of both together. Null for a stock with no price. */
  usd: string | null;
  deficit: boolean;
  market?: { price: string; lastClose: string; observedAt: string; open: boolean; halted: boolean; stale: boolean };
}

/** Everything that an owner or an agent asks first, as plain JSON. */
export interface Status {
  chainId: number;
  covenant: Address;
  vault: Address;
  contractVersion: ContractVersion;
  time: string;
  records: number;
  mandateVersion: number;
  frozen: boolean;
  frozenBy: ("owner" | "guardian")[];
  guardDisabled: boolean;
  roles: Record<"owner" | "governor" | "guardian" | "guard" | "wallet" | "updater", Address | null>;
  mandate: Mandate | null;
  /** Those in force: the lower of the mandate's and the owner's. */
  limits: DollarLimits;
  ownerLimits: DollarLimits;
  spent: { dayUsd: string; dayActions: number; totalUsd: string };
  left: { dayUsd: string; dayActions: number; totalUsd: string };
  /** When each part of the last 24 hours' spending stops counting. */
  window: { endsAt: string; usd: string; actions: number }[];
  /** The mandate's. Each grant has its own. */
  budgets: BudgetStatus[];
  conditions: ConditionsStatus;
  /** Those on the record. */
  names: readonly Name[];
  balances: Balance[];
  grants: GrantStatus[];
  /** How many later grants are left out, there being too many. */
  grantsUnread: number;
  /** With none, the owner approves alone. */
  approvers: { accounts: { address: Address; name: string }[]; quorum: number };
  holds: HoldStatus[];
  /** The open ones. */
  tabs: TabStatus[];
  openCommit: { number: number; expires: string } | null;
}

export function grantStatus(book: AddressBook, grant: Grant, now: number): GrantStatus {
  const names = (anyRight: number, scope: readonly Address[]) =>
    grant.rights & anyRight ? null : scope.map((address) => nameOf(book, address));
  const state = grant.revoked ? "revoked" : now < grant.expiry ? "active" : "expired";
  return {
    id: grant.id,
    parent: grant.parent || null,
    key: grant.key,
    name: nameOf(book, grant.key),
    state,
    budgetUsd: formatUsd(grant.budget),
    spentUsd: formatUsd(grant.spent),
    leftUsd: formatUsd(state === "active" ? min(grant.room, ...budgetsAlong(grant).map(leftOf)) : 0n),
    perActionUsd: formatUsd(grant.perAction),
    expires: isoTime(grant.expiry),
    rights: GRANT_RIGHTS.filter((right) => grant.rights & RIGHTS[right]),
    payees: names(RIGHTS.anyPayee, grant.payees),
    tokens: names(RIGHTS.anyToken, grant.tokens),
    budgets: grant.budgets.map((budget) => budgetStatus(book, { ...budget, grant: grant.id, key: grant.key })),
    follows: grant.follows,
  };
}

function balanceOf({ now, terms }: State, token: TokenState): Balance {
  const { symbol, address, listed, decimals, vault, wallet, quote } = token;
  const isStock = token.kind !== "stablecoin";
  const price = isStock ? quote?.price : PAR;
  return {
    token: symbol,
    address,
    kind: isStock ? "stock" : "stablecoin",
    listed,
    vault: formatUnits(vault.balance, decimals),
    wallet: formatUnits(wallet, decimals),
    usd: price === undefined ? null : formatUsd(usdOf(vault.balance + wallet, decimals, price)),
    deficit: token.deficitLatched || vault.balance < vault.book,
    market: quote && {
      price: formatUnits(quote.price, PRICE_DECIMALS),
      lastClose: formatUnits(quote.lastClose, PRICE_DECIMALS),
      observedAt: isoTime(quote.observedAt),
      open: now < quote.sessionEndsAt,
      halted: quote.halted,
      stale: now >= quote.observedAt + terms.oracleMaxAge,
    },
  };
}

function rolesOf({ roles, mandate }: State): Status["roles"] {
  const held = (address: Address) => (address === zeroAddress ? null : address);
  const { owner, governor, guardian, wallet, updater } = roles;
  return {
    owner,
    governor,
    guardian: held(guardian),
    guard: held(mandate.guard),
    wallet: held(wallet),
    updater: held(updater),
  };
}

async function statusAt(connection: Connection): Promise<Status> {
  const [state, grants] = await Promise.all([readState(connection), readGrants(connection, GRANTS_READ)]);
  const { now, terms, limits, usage, commit } = state;
  const frozenBy = [
    ...(terms.frozenByOwner ? ["owner" as const] : []),
    ...(terms.frozenByGuardian ? ["guardian" as const] : []),
  ];
  const [holds, tabs] = await Promise.all([readHolds(connection, state), openTabStatuses(connection, state)]);
  const book = { ...withNames(connection, state), tokens: state.tokens };
  return {
    chainId: connection.chainId,
    covenant: connection.covenant,
    vault: connection.deployment.vault,
    contractVersion: connection.contractVersion,
    time: isoTime(now),
    records: state.head.count,
    mandateVersion: terms.version,
    frozen: frozenBy.length > 0,
    frozenBy,
    guardDisabled: state.guardDisabled,
    roles: rolesOf(state),
    mandate: currentMandate(connection, state),
    limits: limitsInDollars(limits),
    ownerLimits: limitsInDollars(state.ownerLimits),
    spent: { dayUsd: formatUsd(usage.dayUsd), dayActions: usage.dayActions, totalUsd: formatUsd(usage.totalUsd) },
    left: {
      dayUsd: formatUsd(roomUnder(limits.perDay, usage.dayUsd)),
      dayActions: Math.max(limits.actionsPerDay - usage.dayActions, 0),
      totalUsd: formatUsd(roomUnder(limits.total, usage.totalUsd)),
    },
    window: usage.groups.map(({ endsAt, usd, actions }) => ({ endsAt: isoTime(endsAt), usd: formatUsd(usd), actions })),
    budgets: state.budgets.map((budget) => budgetStatus(book, budget)),
    conditions: conditionsStatus(state.conditions, now),
    names: state.names,
    balances: state.tokens.map((token) => balanceOf(state, token)),
    grants: grants.map((grant) => grantStatus(book, grant, now)),
    grantsUnread: Math.max(state.grantCount - GRANTS_READ, 0),
    approvers: {
      accounts: state.approvers.accounts.map((address) => ({ address, name: nameOf(book, address) })),
      quorum: state.approvers.quorum,
    },
    holds: holds.map((hold) => holdStatus(connection, state, hold)),
    tabs,
    openCommit: now < commit.expiresAt ? { number: commit.number, expires: isoTime(commit.expiresAt) } : null,
  };
}

export const readStatus = (connection: Connection): Promise<Status> => atOneBlock(connection, statusAt);

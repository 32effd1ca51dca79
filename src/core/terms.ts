// The contracts' own structs. Dollars are micro-dollars and times are Unix seconds.
import type { Address, Hex } from "viem";

export interface Limits {
  perAction: bigint;
  perDay: bigint;
  total: bigint;
  /** `NO_THRESHOLD` for none. */
  approvalAbove: bigint;
  actionsPerDay: number;
}

export const NO_THRESHOLD = 2n ** 56n - 1n;

/** The bounds apply to stocks only. */
export interface Listing {
  token: Address;
  slippageBps: number;
  driftBps: number;
  positionCap: bigint;
}

/** The mandate as the contract holds it. Each list is in ascending order of address. */
export interface MandateTerms {
  limits: Limits;
  expiry: number;
  repeatWindow: number;
  oracleMaxAge: number;
  payeesPerPayment: number;
  /** The zero address for none. */
  guard: Address;
  guardRules: Hex;
  tokens: readonly Listing[];
  payees: readonly Address[];
  routers: readonly Address[];
}

// Each of these four is in the order of the contract's enum.
export const PERIODS = ["day", "week", "month", "quarter", "year", "life"] as const;
export const SLICES = ["everything", "grant", "payee", "unlisted", "stock"] as const;
export const UNLISTED = ["denied", "held", "allowed"] as const;
export const SALES = ["charged", "free", "ask", "never"] as const;
export type Period = (typeof PERIODS)[number];
export type Slice = (typeof SLICES)[number];
export type Unlisted = (typeof UNLISTED)[number];
export type Sales = (typeof SALES)[number];

/** When a budget for the whole life ends. */
export const NEVER = 2 ** 32 - 1;

/** Dollars for each period, on one slice of spending. */
export interface Budget {
  slice: Slice;
  /** The payee or the stock. Otherwise the zero address. */
  account: Address;
  period: Period;
  amount: bigint;
  /** What is spent in the period that ends at `endsAt`. In a call, it can only raise the counter, and only until then. */
  spent: bigint;
  endsAt: number;
}

/** Offsets are minutes ahead of UTC. The name is for people: the contract only looks the offsets up. */
export interface Zone {
  name: string;
  /** Until the first change. */
  offset: number;
  changes: readonly { since: number; offset: number }[];
}

/** Bit 0 of `weekdays` is Monday, and no bit is no rule. `from` and `to` are minutes after local midnight. */
export interface Hours {
  weekdays: number;
  from: number;
  to: number;
}

/** The rules that version 2 adds to a mandate, besides its budgets. */
export interface Conditions {
  zone: Zone;
  openHours: Hours;
  marketHoursOnly: boolean;
  unlisted: Unlisted;
  /** The most that one payment may send to unlisted payees. */
  unlistedPerPayment: bigint;
  reserve: bigint;
  /** Zero for no limit. */
  shareBps: number;
  sales: Sales;
  /** Every payment but a tab's needs a reference. */
  requireReference: boolean;
}

/** Nothing switched on, which is all that version 1 has. */
export const NO_CONDITIONS: Conditions = {
  zone: { name: "", offset: 0, changes: [] },
  openHours: { weekdays: 0, from: 0, to: 0 },
  marketHoursOnly: false,
  unlisted: "denied",
  unlistedPerPayment: 0n,
  reserve: 0n,
  shareBps: 0,
  sales: "charged",
  requireReference: false,
};

/** Who answers holds. With no accounts the quorum is zero, and the owner approves alone. */
export interface Approvers {
  accounts: readonly Address[];
  quorum: number;
}

/** Spends that leave the last 24 hours together. */
export interface SpendGroup {
  endsAt: number;
  usd: bigint;
  actions: number;
}

/** What an upgrade carries over that no ordinary call can set. */
export interface Past {
  /** The Covenant that it comes from. */
  from: Address;
  governor: Address;
  guardian: Address;
  frozenByOwner: boolean;
  frozenByGuardian: boolean;
  disabledGuards: readonly Address[];
  delisted: readonly Address[];
  totalUsd: bigint;
  /** Oldest first. */
  groups: readonly SpendGroup[];
  newestOpenedAt: number;
  /** For each grant, from grant 1. */
  grantsSpent: readonly bigint[];
}

/** In the order of the contract's enum. A scaled stock has a `uiMultiplier()`. */
export const TOKEN_KINDS = ["none", "stablecoin", "stock", "scaledStock"] as const;
export type TokenKind = (typeof TOKEN_KINDS)[number];

/** The bits of `GrantTerms.rights`. Without the last two, a grant reaches only the addresses that it lists. */
export const RIGHTS = { pay: 1, trade: 2, delegate: 4, anyPayee: 8, anyToken: 16 } as const;

/** What a grant gives for a limit that it does not state, which then follows the mandate, or for a child its parent. */
export const FOLLOWS = { budget: 2n ** 56n - 1n, perAction: 2n ** 56n - 1n, expiry: 0 } as const;

export interface GrantTerms {
  key: Address;
  budget: bigint;
  perAction: bigint;
  expiry: number;
  rights: number;
  payees: readonly Address[];
  tokens: readonly Address[];
}

/** Prices and multipliers have this many decimals. */
export const PRICE_DECIMALS = 18;

/** What the oracle holds for a token. Prices are dollars for one whole raw token; zero means never posted. */
export interface Quote {
  price: bigint;
  lastClose: bigint;
  observedAt: number;
  sessionEndsAt: number;
  multiplier: bigint;
  halted: boolean;
}

/** An account's money in one token. For a wallet, `book` and `withdrawn` are zero. */
export interface Funds {
  balance: bigint;
  book: bigint;
  /** All that the owner ever withdrew, modulo 2^128. */
  withdrawn: bigint;
}

export interface Holding {
  token: Address;
  vault: Funds;
  wallet: bigint;
}

/** The wallet's account of the swap that followed a commit. A zero `swapTx` says that there was none. */
export interface Settlement {
  commit: number;
  swapTx: Hex;
  swapBlock: bigint;
  tokenIn: Address;
  tokenOut: Address;
  amountIn: bigint;
  amountOut: bigint;
}

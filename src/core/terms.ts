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

/** In the order of the contract's enum. A scaled stock has a `uiMultiplier()`. */
export const TOKEN_KINDS = ["none", "stablecoin", "stock", "scaledStock"] as const;
export type TokenKind = (typeof TOKEN_KINDS)[number];

/** The bits of `GrantTerms.rights`. Without the last two, a grant reaches only the addresses that it lists. */
export const RIGHTS = { pay: 1, trade: 2, delegate: 4, anyPayee: 8, anyToken: 16 } as const;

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

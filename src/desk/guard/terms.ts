import type { Address, Hex } from "viem";

/** What is left of a budget, and the budget in words. One with a `payee` binds only what that payee is paid. */
export type Room = { leftUsd: bigint; name: string; payee?: Address };

export type Stablecoin = { symbol: string; address: Address; decimals: number; balance: bigint };

/** What the rules need from the chain, read at one block. Dollars are micro-dollars, after the owner's own limits. */
export type Terms = {
  now: number;
  mandateVersion: number;
  guard: { address: Address; rulesHash: Hex } | null;
  perActionUsd: bigint;
  leftTodayUsd: bigint;
  /** Version 2's budgets by period. */
  budgets?: Room[];
  /** What the Vault's stablecoins come to, less its reserve. Absent where it has none. */
  aboveReserveUsd?: bigint;
  repeatWindow?: number;
  payeesPerPayment: number;
  /** The live allowlist. */
  payees: Address[];
  /** The names on the record. They outrank the deployment file's. */
  names?: AddressBook;
  /** The listed stablecoins, with the Vault's balance of each. */
  stablecoins: Stablecoin[];
};

/** The owner's names for payees. */
export type AddressBook = Record<string, Address>;

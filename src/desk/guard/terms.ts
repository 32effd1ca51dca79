import type { Address, Hex } from "viem";

export type Stablecoin = { symbol: string; address: Address; decimals: number; balance: bigint };

/** What the rules need from the chain, read at one block. Dollars are micro-dollars, after the owner's own limits. */
export type Terms = {
  now: number;
  mandateVersion: number;
  guard: { address: Address; rulesHash: Hex } | null;
  perActionUsd: bigint;
  leftTodayUsd: bigint;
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

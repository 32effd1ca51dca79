import type { Address } from "viem";
import { type HDAccount, mnemonicToAccount } from "viem/accounts";

/** Anvil's published test phrase. Its keys are known to all, and must never hold real money. */
export const SANDBOX_MNEMONIC = "test test test test test test test test test test test junk";

const ROLES = ["owner", "agent", "wallet", "oracle", "guard", "guardian", "stranger"] as const;
const EXTRAS = ["issuer", "council-1", "council-2", "council-3"] as const;
const VENDORS = ["vendor-01", "vendor-02", "vendor-03", "vendor-04", "vendor-05", "vendor-06"] as const;

/** The sandbox's unlocked accounts, in order. The issuer can mint, seize, blocklist, pause and split the tokens. */
export const CAST = [...ROLES, ...EXTRAS, ...VENDORS, "relayer"] as const;
export type Actor = (typeof CAST)[number];

export const isVendor = (actor: Actor): boolean => actor.startsWith("vendor-");

export const castOf = (unlocked: readonly Address[]): Record<Actor, Address> =>
  Object.fromEntries(CAST.map((actor, index) => [actor, unlocked[index]])) as Record<Actor, Address>;

/** An actor's key, for a service that signs for itself. */
export const sandboxAccount = (actor: Actor): HDAccount =>
  mnemonicToAccount(SANDBOX_MNEMONIC, { addressIndex: CAST.indexOf(actor) });

// The contracts through which tabs may pay by Permit2.
import type { Address } from "viem";
import { rethrowExplained } from "../../chain/failures.ts";
import { BOUNDS } from "../../core/bounds.ts";
import { InputError } from "../../core/errors.ts";
import { requireFeature } from "../../core/features.ts";
import { type Connection, covenantCall } from "../covenant/connection.ts";
import { type Plan, sentBy } from "../covenant/plan.ts";
import { readState } from "../covenant/state.ts";
import { resolveAccount, withNames } from "../name/names.ts";

/** x402's own spenders, which have these addresses on every chain where they are deployed. */
export const X402_PROXIES = {
  exact: "0x402085c248EeA27D92E8b30b2C58ed07f9E20001",
  upto: "0x4020A4f3b7b90ccA423B9fabCc0CE57C6C240002",
} as const;

export interface SpendersChange {
  /** An empty list stands for those of x402's own proxies that this chain has. */
  add?: readonly string[];
  remove?: readonly string[];
}

export interface SpendersPlan extends Plan {
  /** The whole list, as it will be. */
  spenders: Address[];
  added: Address[];
}

/** An account with EIP-7702 code, which is this long, is still a key. */
const DELEGATION_LENGTH = "0x".length + 2 * 23;

async function contractsAmong({ node }: Connection, addresses: Address[]): Promise<Address[]> {
  const codes = await Promise.all(addresses.map((address) => node.getCode({ address }))).catch(rethrowExplained);
  return addresses.filter((_, index) => (codes[index]?.length ?? 0) > DELEGATION_LENGTH);
}

async function listable(connection: Connection, named: Address[]): Promise<Address[]> {
  const contracts = await contractsAmong(connection, named.length > 0 ? named : Object.values(X402_PROXIES));
  const key = named.find((address) => !contracts.includes(address));
  if (!key && contracts.length > 0) return contracts;
  const fault = key ? `${key} is no contract on chain` : "x402's own proxies are not deployed on chain";
  throw new InputError(
    "BAD_SPENDER",
    `${fault} ${connection.chainId}. Name the contract that the seller's facilitator settles through.`,
  );
}

export async function planSpenders(
  connection: Connection,
  { add, remove = [] }: SpendersChange,
): Promise<SpendersPlan> {
  requireFeature(connection, "tabs");
  const state = await readState(connection);
  const resolved = (typed: readonly string[]) => typed.map((one) => resolveAccount(withNames(connection, state), one));
  const [adding, removing] = [add ? await listable(connection, resolved(add)) : [], resolved(remove)];
  const spenders = [...new Set([...state.spenders, ...adding])].filter((spender) => !removing.includes(spender));
  if (spenders.length > BOUNDS.spenders) {
    throw new InputError("BAD_SPENDER", `At most ${BOUNDS.spenders} spenders can be listed. Remove one first.`);
  }
  const isSame = spenders.join() === state.spenders.join();
  return {
    spenders,
    added: spenders.filter((spender) => !state.spenders.includes(spender)),
    transactions: isSame ? [] : sentBy("owner", covenantCall(connection, "setSpenders", [spenders])),
  };
}

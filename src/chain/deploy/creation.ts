// The one transaction that makes an owner's Covenant and Vault.
import {
  type Address,
  concat,
  type ContractFunctionArgs,
  type ContractFunctionName,
  encodeAbiParameters,
  getAddress,
  getContractAddress,
  type Hex,
  parseAbiParameters,
  size,
  toFunctionSelector,
  type TransactionReceipt,
  zeroAddress,
} from "viem";
import { sum } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import { linked } from "../artifact.ts";
import { Covenant } from "../generated/Covenant.ts";
import { CovenantWithSetup } from "../generated/CovenantWithSetup.ts";
import { Vault } from "../generated/Vault.ts";
import type { Node } from "../node.ts";
import type { Call, Signer } from "../signer.ts";
import { callOf, transact } from "../transact.ts";
import { deployShared, gasToDeploy, SHARED_ADDRESSES } from "./shared.ts";

/** EIP-3860: the most that a creation may carry, with its arguments. */
const LARGEST_CREATION = 49_152;

export interface Creation {
  owner: Address;
  /** The zero address for none. */
  oracle: Address;
  /** Calls of the Covenant's own functions, made as it is created. */
  calls: readonly Hex[];
}

/** One of a creation's calls. */
export const setUpCall = <Name extends ContractFunctionName<typeof Covenant.abi, "nonpayable">>(
  name: Name,
  args: ContractFunctionArgs<typeof Covenant.abi, "nonpayable", Name>,
): Hex => callOf(zeroAddress, Covenant.abi, name, args).data;

export const creationArguments = ({ owner, oracle, calls }: Creation): Hex =>
  encodeAbiParameters(parseAbiParameters("address, address, bytes[]"), [owner, oracle, calls]);

/** How many more bytes of set-up would fit. */
export const roomIn = (creation: Creation): number =>
  LARGEST_CREATION - size(CovenantWithSetup.bytecode) - size(creationArguments(creation));

/** Measured on a real EVM and rounded up: the constructors' own work, a name, and a word that is stored and recorded. */
const GAS = { constructors: 400_000n, name: 110_000n, word: 50_000n };
const SET_NAME = toFunctionSelector("setName(address,string)");

/** More than it takes, worked out without a chain, since the shared code may not be there yet. */
export function gasToCreate(calls: readonly Hex[]): bigint {
  const filledWords = (call: Hex) => (call.slice(10).match(/.{64}/g) ?? []).filter((word) => /[^0]/.test(word)).length;
  const setUp = calls.map((call) => (call.startsWith(SET_NAME) ? GAS.name : GAS.word * BigInt(filledWords(call))));
  return sum([gasToDeploy(CovenantWithSetup), 200n * BigInt(size(Vault.deployedBytecode)), GAS.constructors, ...setUp]);
}

export function creationCall(creation: Creation): Call {
  const room = roomIn(creation);
  if (room >= 0) return { data: concat([linked(CovenantWithSetup, SHARED_ADDRESSES), creationArguments(creation)]) };
  throw new InputError(
    "SETUP_TOO_LARGE",
    `The payees, names and grants are ${-room} bytes too many for the transaction that creates a Covenant. Start with fewer, and add the rest afterwards.`,
  );
}

/** A Covenant's Vault is the first contract that it creates. */
export const vaultOf = (covenant: Address): Address => getContractAddress({ from: covenant, nonce: 1n });

/** Creates a Covenant, after whatever of the shared code is missing. */
export async function createCovenant(
  node: Node,
  signer: Signer,
  creation: Creation,
): Promise<{ covenant: Address; vault: Address; receipt: TransactionReceipt }> {
  const call = creationCall(creation);
  await deployShared(node, signer);
  const receipt = await transact(node, signer, call);
  const covenant = getAddress(receipt.contractAddress ?? "");
  return { covenant, vault: vaultOf(covenant), receipt };
}

import {
  type Abi,
  type AbiFunction,
  type ContractFunctionName,
  encodeAbiParameters,
  type Hex,
  multicall3Abi,
  toFunctionSelector,
} from "viem";
import { Covenant } from "../../../src/chain/generated/Covenant.ts";
import { Oracle } from "../../../src/chain/generated/Oracle.ts";
import { Puppet } from "../../../src/chain/generated/Puppet.ts";
import { StandInStock } from "../../../src/chain/generated/StandInStock.ts";
import { TrickToken } from "../../../src/chain/generated/TrickToken.ts";
import { Vault } from "../../../src/chain/generated/Vault.ts";

/** An encoder for each function, with its selector worked out once. Overloads differ in their number of inputs. */
function encoders<const ContractAbi extends Abi>(abi: ContractAbi) {
  const functions = abi.filter((item): item is AbiFunction => item.type === "function");
  const entries = functions.map(({ name }) => {
    const overloads = new Map(
      functions
        .filter((item) => item.name === name)
        .map((item) => [item.inputs.length, { ...item, selector: toFunctionSelector(item) }]),
    );
    const encode = (...args: unknown[]): Hex => {
      const item = overloads.get(args.length);
      if (!item) throw new Error(`${name} does not take ${args.length} arguments.`);
      return `${item.selector}${encodeAbiParameters(item.inputs, args).slice(2)}`;
    };
    return [name, encode];
  });
  return Object.fromEntries(entries) as Record<ContractFunctionName<ContractAbi>, (...args: unknown[]) => Hex>;
}

export const calls = {
  covenant: encoders(Covenant.abi),
  vault: encoders(Vault.abi),
  oracle: encoders(Oracle.abi),
  coin: encoders(TrickToken.abi),
  stock: encoders(StandInStock.abi),
  puppet: encoders(Puppet.abi),
  multicall: encoders(multicall3Abi),
};

/** Return data as 32-byte numbers, which is far quicker than decoding it. */
export const wordsOf = (data: Hex): bigint[] =>
  (data.slice(2).match(/.{64}/g) ?? []).map((word) => BigInt(`0x${word}`));

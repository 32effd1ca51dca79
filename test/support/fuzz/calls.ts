import {
  type Abi,
  type AbiFunction,
  type ContractFunctionName,
  encodeAbiParameters,
  type Hex,
  multicall3Abi,
  parseAbi,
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

export const permit2Abi = parseAbi([
  "struct Permitted { address token; uint256 amount; }",
  "struct Permit { Permitted permitted; uint256 nonce; uint256 deadline; }",
  "struct Details { address to; uint256 value; }",
  "function permitWitnessTransferFrom(Permit permit, Details details, address owner, bytes32 witness, string witnessType, bytes signature)",
  "error InvalidAmount(uint256 most)",
  "error InvalidContractSignature()",
]);

export const calls = {
  covenant: encoders(Covenant.abi),
  vault: encoders(Vault.abi),
  oracle: encoders(Oracle.abi),
  coin: encoders(TrickToken.abi),
  stock: encoders(StandInStock.abi),
  puppet: encoders(Puppet.abi),
  permit2: encoders(permit2Abi),
  multicall: encoders(multicall3Abi),
};

/** Return data as 32-byte numbers, which is far quicker than decoding it. */
export function wordsOf(data: Hex): bigint[] {
  const words = [];
  for (let at = 2; at + 64 <= data.length; at += 64) words.push(BigInt(`0x${data.slice(at, at + 64)}`));
  return words;
}

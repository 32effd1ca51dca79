import {
  type Abi,
  type Address,
  type ContractFunctionName,
  decodeFunctionResult,
  type DecodeFunctionResultReturnType,
  encodeFunctionData,
  type EncodeFunctionDataParameters,
  type DecodeFunctionResultParameters,
} from "viem";
import { bytesSchema } from "../../../core/schemas.ts";
import type { Question } from "./pool.ts";
import { tagOf } from "./shapes.ts";

/** The question that asks a contract's view at a block. */
export function view<const ContractAbi extends Abi, Name extends ContractFunctionName<ContractAbi>>(
  block: number,
  to: Address,
  abi: ContractAbi,
  functionName: Name,
  ...args: unknown[]
): Question<DecodeFunctionResultReturnType<ContractAbi, Name>> {
  const data = encodeFunctionData({ abi, functionName, args } as EncodeFunctionDataParameters);
  const read = (result: unknown) => {
    const returned = { abi, functionName, data: bytesSchema.parse(result) } as DecodeFunctionResultParameters;
    if (returned.data === "0x") return undefined;
    return decodeFunctionResult(returned) as DecodeFunctionResultReturnType<ContractAbi, Name>;
  };
  return { method: "eth_call", params: [{ to, data }, tagOf(block)], block, read };
}

import {
  type Abi,
  type Address,
  type ContractConstructorArgs,
  type ContractFunctionName,
  type EncodeDeployDataParameters,
  encodeDeployData,
  type EncodeFunctionDataParameters,
  encodeFunctionData,
  getAddress,
  type ContractFunctionArgs,
  type Hex,
  type TransactionReceipt,
} from "viem";
import { UnavailableError } from "../core/errors.ts";
import { sleep } from "../core/time.ts";
import type { Node } from "./node.ts";
import { seeThrough } from "./sender/index.ts";
import type { Sending } from "./sender/note.ts";
import type { Call, Signer } from "./signer.ts";

export { gasFor, MOST_GAS } from "./sender/gas.ts";

const RECEIPT_WAIT_MS = 120_000;

type Writes = "nonpayable" | "payable";

/** A typed call of a contract's function. */
export const callOf = <const ContractAbi extends Abi, Name extends ContractFunctionName<ContractAbi, Writes>>(
  to: Address,
  abi: ContractAbi,
  functionName: Name,
  args: ContractFunctionArgs<ContractAbi, Writes, Name>,
): Required<Call> => ({ to, data: encodeFunctionData({ abi, functionName, args } as EncodeFunctionDataParameters) });

export async function receiptOf(node: Node, hash: Hex): Promise<TransactionReceipt> {
  for (let waited = 0, pause = 5; waited < RECEIPT_WAIT_MS; waited += pause, pause = Math.min(2 * pause, 500)) {
    const receipt = await node.getTransactionReceipt({ hash }).catch(() => undefined);
    if (receipt) return receipt;
    await sleep(pause);
  }
  throw new UnavailableError(
    "NO_RECEIPT",
    `Transaction ${hash} was sent and no receipt came in two minutes. It may yet be mined, so look it up before sending anew.`,
  );
}

/** Sends a call and waits for its success. It keeps no note: for a request that a rerun must find, see `once`. */
export async function transact(
  node: Node,
  signer: Signer,
  { to, data, value }: Sending,
  isAhead = false,
): Promise<TransactionReceipt> {
  const call = { to, data, value };
  if (signer.transact) return signer.transact(call);
  return (await seeThrough(node, signer, { draft: call, isAhead })).receipt;
}

export const sendCoin = (node: Node, signer: Signer, to: Address, value: bigint): Promise<TransactionReceipt> =>
  transact(node, signer, { to, data: "0x", value });

export async function deployContract<const ContractAbi extends Abi>(
  node: Node,
  signer: Signer,
  { abi, bytecode }: { abi: ContractAbi; bytecode: Hex },
  args: ContractConstructorArgs<ContractAbi>,
): Promise<Address> {
  const data = encodeDeployData({ abi, bytecode, args } as EncodeDeployDataParameters);
  const { contractAddress } = await transact(node, signer, { data });
  return getAddress(contractAddress ?? "");
}

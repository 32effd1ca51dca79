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
import { min } from "../core/amounts.ts";
import { InputError, UnavailableError } from "../core/errors.ts";
import { sleep } from "../core/time.ts";
import { NONCE_TAKEN } from "./broadcast.ts";
import { detailsOf, rethrowExplained } from "./failures.ts";
import type { Node } from "./node.ts";
import type { Call, Signer } from "./signer.ts";

const ATTEMPTS = 8;
const RECEIPT_WAIT_MS = 120_000;
/** The most that BSC and Ethereum allow one transaction. */
export const MOST_GAS = 2n ** 24n;

type Writes = "nonpayable" | "payable";

/** A typed call of a contract's function. */
export const callOf = <const ContractAbi extends Abi, Name extends ContractFunctionName<ContractAbi, Writes>>(
  to: Address,
  abi: ContractAbi,
  functionName: Name,
  args: ContractFunctionArgs<ContractAbi, Writes, Name>,
): Required<Call> => ({ to, data: encodeFunctionData({ abi, functionName, args } as EncodeFunctionDataParameters) });

/** Tries the call, so that one that would revert is never sent, and returns a gas limit for it. */
export async function gasFor(node: Node, from: Address, call: Call): Promise<bigint> {
  const estimate = await node.estimateGas({ ...call, account: from, prepare: false }).catch(rethrowExplained);
  if (estimate > MOST_GAS) {
    throw new InputError(
      "TOO_MUCH_GAS",
      `This needs ${estimate.toLocaleString("en-US")} gas, and one transaction may use ${MOST_GAS.toLocaleString("en-US")}. Do it with fewer payees, grants or intents, and add the rest afterwards.`,
    );
  }
  // Another transaction may land first and leave this one more to do. Unused gas costs nothing.
  return min(estimate + estimate / 4n + 50_000n, MOST_GAS);
}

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

/** Sends a call and waits for its success. It is sent again only where the last try is known to have done nothing. */
export async function transact(node: Node, signer: Signer, { to, data }: Call): Promise<TransactionReceipt> {
  const call = { to, data };
  if (signer.transact) return signer.transact(call);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const gas = await gasFor(node, signer.address, call);
    const hash = await signer
      .send({ ...call, gas })
      .catch((error: unknown) => (NONCE_TAKEN.test(detailsOf(error)) ? undefined : rethrowExplained(error)));
    const receipt = hash && (await receiptOf(node, hash));
    if (receipt?.status === "success") return receipt;
    await sleep(Math.random() * 100 * attempt);
  }
  throw new UnavailableError(
    "NOT_MINED",
    `The transaction failed ${ATTEMPTS} times, as others from ${signer.address} kept landing first. Try again.`,
  );
}

export async function sendCoin(node: Node, signer: Signer, to: Address, value: bigint): Promise<TransactionReceipt> {
  const call = { to, data: "0x" as const, value };
  if (signer.transact) return signer.transact(call);
  const gas = await gasFor(node, signer.address, call);
  return receiptOf(node, await signer.send({ ...call, gas }).catch(rethrowExplained));
}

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

// A chain on which every address, timestamp and so every receipt is the same in each run.
import { setTimeout } from "node:timers/promises";
import {
  type Abi,
  type Address,
  createTestClient,
  encodeDeployData,
  encodeFunctionData,
  erc20Abi,
  getAddress,
  type Hex,
  http,
  keccak256,
  publicActions,
  stringToHex,
  type TransactionReceipt,
  walletActions,
} from "viem";
import { type PrivateKeyAccount, privateKeyToAccount } from "viem/accounts";
import { foundry } from "viem/chains";

export interface Code {
  abi: Abi;
  bytecode: Hex;
}

export interface Contract {
  abi: Abi;
  address: Address;
}

export interface Deployed extends Contract {
  gas: number;
}

export type Receipt = TransactionReceipt;

export const HOUR = 3600;
export const DAY = 24 * HOUR;
/** Midnight UTC, 1 January 2030. Every system's first day starts here. */
export const START = 1_893_456_000;
/** Fixed, so that a refusal is mined instead of failing its estimate. */
const GAS_LIMIT = 16_000_000;

export const hashOf = (name: string): Hex => keccak256(stringToHex(name));
export const accountOf = (name: string): PrivateKeyAccount => privateKeyToAccount(hashOf(name));
export const addressOf = (name: string): Address => accountOf(name).address;

export const calldata = ({ abi }: { abi: Abi }, functionName: string, ...args: unknown[]): Hex =>
  encodeFunctionData({ abi, functionName, args });

export class Rig {
  readonly node;
  /** The next block's time. It stands still unless it is set. */
  now = START;
  readonly #senders = new Set<Address>();

  constructor(url: string) {
    this.node = createTestClient({ mode: "anvil", chain: foundry, transport: http(url, { timeout: 120_000 }) })
      .extend(publicActions)
      .extend(walletActions);
  }

  /** Mines one transaction, whether or not it reverts. */
  async attempt(from: Address, to: Address | undefined, data: Hex): Promise<Receipt> {
    if (!this.#senders.has(from)) {
      await this.node.impersonateAccount({ address: from });
      await this.node.setBalance({ address: from, value: 10n ** 24n });
      this.#senders.add(from);
    }
    await this.node.setNextBlockTimestamp({ timestamp: BigInt(this.now) });
    const hash = await this.node.sendTransaction({ account: from, to, data, gas: BigInt(GAS_LIMIT) });
    // Anvil may answer before the block is mined.
    for (let tries = 0; tries < 2000; tries++) {
      const receipt = await this.node.getTransactionReceipt({ hash }).catch(() => setTimeout(5, undefined));
      if (receipt) return receipt;
    }
    throw new Error(`${hash} was not mined.`);
  }

  async send(from: Address, contract: Contract, name: string, ...args: unknown[]): Promise<Receipt> {
    const receipt = await this.attempt(from, contract.address, calldata(contract, name, ...args));
    if (receipt.status !== "success") throw new Error(`${name} reverted.`);
    return receipt;
  }

  async deploy({ abi, bytecode }: Code, ...args: unknown[]): Promise<Deployed> {
    const receipt = await this.attempt(addressOf("deployer"), undefined, encodeDeployData({ abi, bytecode, args }));
    if (receipt.status !== "success") throw new Error("A deployment reverted.");
    return { abi, address: getAddress(receipt.contractAddress!), gas: Number(receipt.gasUsed) };
  }

  async read<T>({ abi, address }: Contract, functionName: string, ...args: unknown[]): Promise<T> {
    return (await this.node.readContract({ abi, address, functionName, args })) as T;
  }

  balanceOf({ address }: Contract, account: Address): Promise<bigint> {
    return this.read({ abi: erc20Abi, address }, "balanceOf", account);
  }

  /** Runs `work`, then puts the chain and its clock back, so that no row depends on another. */
  async aside<T>(work: () => Promise<T>): Promise<T> {
    const [id, now] = [await this.node.snapshot(), this.now];
    const result = await work();
    await this.node.revert({ id });
    this.now = now;
    this.#senders.clear();
    return result;
  }
}

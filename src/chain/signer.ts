import {
  type Account,
  type Address,
  type Chain,
  createWalletClient,
  custom,
  type Hex,
  keccak256,
  type LocalAccount,
  numberToHex,
  type TransactionReceipt,
  type Transport,
  type TypedDataDefinition,
  type WalletClient,
} from "viem";
import type { Journal } from "./journal.ts";
import type { Node } from "./node.ts";

/** A transaction that is yet to be signed. Without `to` it creates a contract. */
export interface Call {
  to?: Address;
  data: Hex;
}

/** How transactions are sent. Prices are in wei for each unit of gas. */
export interface SenderOptions {
  /** By default, one that lasts as long as the process. */
  journal?: Journal;
  /** The price that is offered first. By default, the endpoint's quote. */
  gasPrice?: bigint;
  /** The most that is ever offered. By default, ten times the endpoint's quote. */
  maxGasPrice?: bigint;
  /** Cancels a stuck transaction of the key that is in the way, even one that was not sent with this journal. */
  cancelStuck?: boolean;
  /** With "final", the call returns only once no reorganisation can undo it. By default "mined". */
  wait?: "mined" | "final";
  /** Once it aborts, nothing new is sent. What has gone out may still be mined. */
  signal?: AbortSignal;
  /** Hears, in a sentence, of each fee that is raised and each wait for finality. */
  onDelay?: (line: string) => void;
}

export type Price =
  | { gasPrice?: bigint; maxFeePerGas?: undefined; maxPriorityFeePerGas?: undefined }
  | { gasPrice?: undefined; maxFeePerGas: bigint; maxPriorityFeePerGas: bigint };

/** Whatever holds a key: a viem account, a browser wallet, an agentic wallet. */
export interface Signer {
  address: Address;
  /** Resolves once the transaction is broadcast. One that knows the hash before that tells `onSigned` first. */
  send(
    call: Call & Price & { gas: bigint; nonce?: number; value?: bigint },
    onSigned?: (hash: Hex) => Promise<void>,
  ): Promise<Hex>;
  signTypedData(data: TypedDataDefinition): Promise<Hex>;
  /** It uses the nonce, gas and price that it is given. Any other is a wallet, which chooses and raises its own. */
  isExact?: boolean;
  /** For each transaction that it sends, unless the caller gives others. */
  options?: SenderOptions;
  /** For one that sees its own transactions through to success, as a deployment that can be resumed does. */
  transact?(call: Call & { value?: bigint }): Promise<TransactionReceipt>;
}

/** Those of `options` that are given, and the signer's own for the rest. */
export const optionsOf = <Options extends SenderOptions>(
  signer: Pick<Signer, "options">,
  options: Options,
): Options & SenderOptions => ({
  ...signer.options,
  ...(Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as Options),
});

/** The same signer, which sends by these options wherever it is used. */
export const withOptions = <Key extends Signer>(signer: Key, options: SenderOptions): Key => ({
  ...signer,
  options: optionsOf(signer, options),
});

const telling = (account: LocalAccount, onSigned?: (hash: Hex) => Promise<void>): LocalAccount => ({
  ...account,
  async signTransaction(transaction, options) {
    const signed = await account.signTransaction(transaction, options);
    await onSigned?.(keccak256(signed));
    return signed;
  },
});

export function walletSigner(wallet: WalletClient<Transport, Chain | undefined, Account>): Signer {
  const { account, chain } = wallet;
  return {
    address: account.address,
    isExact: account.type === "local",
    send: (call, onSigned) =>
      wallet.sendTransaction({
        ...call,
        chain,
        // Without the chain's id, viem would ask the endpoint to fill in a transaction that is already whole.
        ...(account.type === "local" && { account: telling(account, onSigned), chainId: chain?.id }),
      }),
    signTypedData: (data) => wallet.signTypedData(data),
  };
}

/** A viem account, or the address of one that the node has unlocked. */
export function accountSigner(node: Node, account: Account | Address): Signer {
  // The node's chain was checked when it was opened, which saves asking before each transaction.
  const request = (call: { method: string }) =>
    call.method === "eth_chainId" && node.chain
      ? Promise.resolve(numberToHex(node.chain.id))
      : node.request(call as never);
  const transport = custom({ request }, { retryCount: 0 });
  return { ...walletSigner(createWalletClient({ account, chain: node.chain, transport })), isExact: true };
}

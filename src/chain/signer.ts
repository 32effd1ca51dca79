import {
  type Account,
  type Address,
  type Chain,
  createWalletClient,
  custom,
  type Hex,
  type TransactionReceipt,
  type Transport,
  type TypedDataDefinition,
  type WalletClient,
} from "viem";
import type { Node } from "./node.ts";

/** A transaction that is yet to be signed. Without `to` it creates a contract. */
export interface Call {
  to?: Address;
  data: Hex;
}

/** Whatever holds a key: a viem account, a browser wallet, an agentic wallet. */
export interface Signer {
  address: Address;
  /** Resolves once the transaction is broadcast. */
  send(call: Call & { gas: bigint; nonce?: number; value?: bigint }): Promise<Hex>;
  signTypedData(data: TypedDataDefinition): Promise<Hex>;
  /** For one that sees its own transactions through to success, as a deployment that can be resumed does. */
  transact?(call: Call & { value?: bigint }): Promise<TransactionReceipt>;
}

export const walletSigner = (wallet: WalletClient<Transport, Chain | undefined, Account>): Signer => ({
  address: wallet.account.address,
  send: (call) => wallet.sendTransaction({ ...call, chain: wallet.chain }),
  signTypedData: (data) => wallet.signTypedData(data),
});

/** A viem account, or the address of one that the node has unlocked. */
export const accountSigner = (node: Node, account: Account | Address): Signer =>
  walletSigner(createWalletClient({ account, chain: node.chain, transport: custom(node, { retryCount: 0 }) }));

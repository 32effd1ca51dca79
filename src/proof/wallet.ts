import {
  type Account,
  BaseError,
  type Chain,
  type Client,
  createClient,
  custom,
  parseTransaction,
  recoverTransactionAddress,
  type RpcTransactionRequest,
  type TransactionSerialized,
  type Transport,
  type WalletActions,
  walletActions,
} from "viem";
import { CovenantError, RefusedError } from "../core/errors.ts";
import { checked } from "../core/schemas.ts";
import { PolicyViolationError } from "./check.ts";
import { type PolicyOptions, policySchema } from "./policy.ts";
import { chainIdOf, checkTransaction, type TracingNode, type Transaction } from "./tracer.ts";

type Request = { method: string; params?: unknown[] };

const uncheckable = (what: string) =>
  new RefusedError("UNCHECKABLE", `A policy cannot check ${what}, so nothing was sent. Send a plain transaction.`);

/** The transaction that a request would send or have signed, if any. */
async function transactionOf({ method, params = [] }: Request): Promise<Transaction | undefined> {
  if (!/_(send|signTransaction)/.test(method)) return undefined;
  if (/^eth_sendRawTransaction(Sync)?$/.test(method)) {
    const serializedTransaction = params[0] as TransactionSerialized;
    const { to, value, data, type } = parseTransaction(serializedTransaction);
    if (type === "eip7702") throw uncheckable("an EIP-7702 authorisation");
    return { from: await recoverTransactionAddress({ serializedTransaction }), to, value, data };
  }
  if (!/^(eth_send|wallet_send|eth_sign)Transaction$/.test(method)) throw uncheckable(method);
  const { from, to, value, data, authorizationList } = params[0] as RpcTransactionRequest;
  if (authorizationList?.length) throw uncheckable("an EIP-7702 authorisation");
  if (!from) throw uncheckable("a transaction with no sender");
  return { from, to, value: BigInt(value ?? 0), data };
}

/** viem wraps what a transport throws several times over. Callers want the refusal itself. */
function rethrowRefusal(error: unknown): never {
  throw (error instanceof BaseError && error.walk((cause) => cause instanceof CovenantError)) || error;
}

function unwrapping<Actions extends object>(actions: Actions): Actions {
  const apply = (action: (...args: unknown[]) => Promise<unknown>, _this: unknown, args: unknown[]) =>
    action(...args).catch(rethrowRefusal);
  const entries = Object.entries(actions).map(([name, action]) => [
    name,
    typeof action === "function" ? new Proxy(action, { apply }) : unwrapping(action),
  ]);
  return Object.fromEntries(entries);
}

/**
 * A viem extension that simulates each transaction, checks it, and refuses to send one that breaks the policy.
 * It replaces every wallet action, and checks each at the request that would leave, so apply it last.
 * `node` is for a wallet whose own endpoint does not trace.
 *
 * @example
 * const wallet = createWalletClient({ account, chain, transport }).extend(policyActions({ policy }));
 * await wallet.writeContract({ address: usdc, abi: erc20Abi, functionName: "transfer", args: [shop, 80_000_000n] });
 */
export function policyActions(options: PolicyOptions & { node?: TracingNode | undefined }) {
  const policy = checked(policySchema, options.policy, "The policy");
  return <chain extends Chain | undefined, account extends Account | undefined>(
    client: Client<Transport, chain, account>,
  ): WalletActions<chain, account> => {
    const { node = client } = options;
    const request = async (sent: Request) => {
      const transaction = await transactionOf(sent);
      if (transaction) {
        if (node !== client && (await chainIdOf(node)) !== (await chainIdOf(client))) {
          throw uncheckable("a transaction on another chain than its node's");
        }
        const check = await checkTransaction(node, { ...options, policy, transaction });
        if (!check.ok) throw new PolicyViolationError(check, "it was not sent");
      }
      return client.request(sent as never);
    };
    // A bare client: viem's actions call one another through any that their client already has, which are unchecked.
    const { account, chain, ccipRead, dataSuffix, pollingInterval, tokens } = client;
    const transport = custom({ request }, { retryCount: 0 });
    const bare = createClient({ account, chain, ccipRead, dataSuffix, pollingInterval, tokens, transport });
    return unwrapping(walletActions(bare as unknown as typeof client));
  };
}

import { type Address, erc20Abi, type Hex, parseEventLogs, type TransactionReceipt, zeroHash } from "viem";
import type { Signer } from "../chain/signer.ts";
import { callOf, transact } from "../chain/transact.ts";
import { sameAddress } from "../core/address.ts";
import { sum } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import type { TradeDecided } from "../core/entry.ts";
import { InputError, RefusedError } from "../core/errors.ts";
import type { Trade } from "../core/intent.ts";
import { type Connection, covenantCall, send } from "./connection.ts";
import { entriesIn, type RecordedDecision } from "./entries.ts";
import { buildTrade, type TradeRequest } from "./intents.ts";
import { decideOnce, inTurn, type SendOptions } from "./once.ts";
import { pancakeSwap, type Venue } from "./pancake.ts";
import { type Decision, decisionOf, type Fill, fillOf } from "./results.ts";
import { readState } from "./state.ts";

export type RecordedCommit = RecordedDecision & TradeDecided;

export interface Settled {
  commit: number;
  tx: Hex;
  /** Null where the wallet says that there was no swap. */
  swapTx: Hex | null;
  fill: Fill;
}

export interface WalletTrade extends Decision {
  swapTx?: Hex;
  settleTx?: Hex;
  cancelTx?: Hex;
}

export const expiryOf = ({ intent, time }: RecordedCommit): number =>
  Math.min(intent.header.deadline, time + BOUNDS.commitSeconds);

/** One of a wallet's commits, by default its latest. */
export async function findCommit(connection: Connection, wallet: Address, number?: number): Promise<RecordedCommit> {
  const { read } = connection;
  const [[latest], { head }] = await Promise.all([read.commitsOf([wallet]), read.status()]);
  const wanted = number ?? latest.number;
  for (let block = wanted >= 1 && wanted <= latest.number ? head.lastBlock : 0; block !== 0;) {
    const entries = await entriesIn(connection, block);
    for (const entry of entries) {
      if (entry.kind !== "Trade" || entry.commit !== wanted) continue;
      if ((await read.grantOf([entry.intent.header.grant]))[0].key === wallet) return entry;
    }
    block = entries[0].previousBlock;
  }
  const which = number === undefined ? "commit" : `commit ${number}`;
  throw new InputError("NO_SUCH_COMMIT", `${wallet} has made no ${which}. Run \`wallet commit\` before the swap.`);
}

/** What a transaction took from and gave to the wallet, by its ERC-20 transfers and never a wallet's own report. */
function amountsOf({ logs }: TransactionReceipt, wallet: Address, { tokenIn, tokenOut }: Trade) {
  const transfers = parseEventLogs({ abi: erc20Abi, eventName: "Transfer", logs });
  const total = (token: Address, side: "from" | "to") =>
    sum(
      transfers
        .filter(({ address, args }) => sameAddress(address, token) && args[side] === wallet)
        .map(({ args }) => args.value),
    );
  return {
    amountIn: total(tokenIn, "from") - total(tokenIn, "to"),
    amountOut: total(tokenOut, "to") - total(tokenOut, "from"),
  };
}

async function swapOf({ node }: Connection, wallet: Address, { intent, commit }: RecordedCommit, hash: Hex) {
  const receipt = await node.getTransactionReceipt({ hash }).catch((cause: unknown) => {
    throw new InputError(
      "UNKNOWN_TRANSACTION",
      `The endpoint has no receipt for ${hash}. Check the hash, or wait until it is mined.`,
      { cause },
    );
  });
  const amounts = amountsOf(receipt, wallet, intent);
  if (amounts.amountIn > 0n && amounts.amountOut >= 0n)
    return { swapTx: hash, swapBlock: receipt.blockNumber, ...amounts };
  throw new InputError(
    "NOT_THE_SWAP",
    `${hash} did not spend the token of commit ${commit} from the wallet. Give the swap's hash.`,
  );
}

/** Names the swap that followed a commit, or with `null` says that there was none. Settling again amends. */
export async function settle(
  connection: Connection,
  wallet: Signer,
  commit: RecordedCommit,
  swapTx: Hex | null,
): Promise<Settled> {
  const { tokenIn, tokenOut } = commit.intent;
  const swap = swapTx
    ? await swapOf(connection, wallet.address, commit, swapTx)
    : { swapTx: zeroHash, swapBlock: 0n, amountIn: 0n, amountOut: 0n };
  const settlement = { commit: commit.commit, tokenIn, tokenOut, ...swap };
  const tx = await send(connection, wallet, covenantCall(connection, "settle", [settlement]));
  return { commit: commit.commit, tx, swapTx, fill: fillOf(await readState(connection), settlement) };
}

/** Puts one of the wallet's other transactions on record, so that an auditor finds it without logs. */
export const declare = (connection: Connection, wallet: Signer, receipt: TransactionReceipt): Promise<Hex> =>
  send(connection, wallet, covenantCall(connection, "declare", [receipt.transactionHash, receipt.blockNumber]));

async function approveRouter(
  connection: Connection,
  wallet: Signer,
  { tokenIn, router, amountIn }: Trade,
): Promise<void> {
  const { node } = connection;
  const allowance = await node.readContract({
    address: tokenIn,
    abi: erc20Abi,
    functionName: "allowance",
    args: [wallet.address, router],
  });
  if (allowance >= amountIn) return;
  await declare(
    connection,
    wallet,
    await transact(node, wallet, callOf(tokenIn, erc20Abi, "approve", [router, amountIn])),
  );
}

/** Swaps under an allowed commit and settles it. If the router refuses, it cancels. */
export async function carryOut(
  connection: Connection,
  wallet: Signer,
  commit: RecordedCommit,
  venue: Venue = pancakeSwap,
): Promise<Partial<WalletTrade>> {
  const { intent } = commit;
  try {
    await approveRouter(connection, wallet, intent);
    const route = await venue(connection.node, intent);
    // The router's deadline is inclusive, and the commit's is not.
    const data = route.callFor({ minOut: intent.minOut, recipient: wallet.address, deadline: expiryOf(commit) - 1 });
    const swapTx = await send(connection, wallet, { to: intent.router, data });
    const { tx, fill } = await settle(connection, wallet, commit, swapTx);
    return { execution: "completed", swapTx, settleTx: tx, fill };
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error;
    return {
      execution: "failed",
      cancelTx: await send(connection, wallet, covenantCall(connection, "cancel", [commit.commit])),
    };
  }
}

/** Observed mode, whole: commit, the wallet's own swap, settle. */
export function tradeFromWallet(
  connection: Connection,
  wallet: Signer,
  request: TradeRequest,
  options: SendOptions = {},
): Promise<WalletTrade> {
  const order = { ...request, fromWallet: true };
  return inTurn(connection, wallet, order, options, async (page) => {
    const build = async () => ({ intent: await buildTrade(connection, wallet.address, order) });
    const { entry, resumed } = await decideOnce(connection, wallet, page, build);
    const swaps = entry.kind === "Trade" && entry.commit !== 0 && !resumed;
    const outcome = swaps ? await carryOut(connection, wallet, entry, request.venue) : {};
    return { ...(await decisionOf(connection, entry)), ...outcome, ...(resumed && { resumed }) };
  });
}

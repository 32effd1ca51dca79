// A wallet's commits, and its account of what followed each.
import { type Address, erc20Abi, type Hex, parseEventLogs, type TransactionReceipt, zeroHash } from "viem";
import { followSent, type Sent } from "../../chain/sent.ts";
import type { Signer } from "../../chain/signer.ts";
import { transact } from "../../chain/transact.ts";
import { sameAddress } from "../../core/address.ts";
import { sum } from "../../core/amounts.ts";
import { BOUNDS } from "../../core/bounds.ts";
import type { TradeDecided } from "../../core/entry.ts";
import { InputError } from "../../core/errors.ts";
import type { Trade } from "../../core/intent.ts";
import { toJson } from "../../core/json.ts";
import type { Settlement } from "../../core/terms.ts";
import { type Connection, covenantCall, send } from "../covenant/connection.ts";
import { entriesIn, entriesOf, type RecordedDecision, type RecordedEntry } from "../record/entries.ts";
import { type SendOptions, withPage } from "../intent/once.ts";
import { type Fill, fillOf } from "../decision/decision.ts";
import { readState } from "../covenant/state.ts";

export type RecordedCommit = RecordedDecision & TradeDecided;

export interface Settled {
  commit: number;
  tx: Hex;
  /** Null where the wallet says that there was no swap. */
  swapTx: Hex | null;
  fill: Fill;
}

/** What the wallet has done since one of its commits, and before its next. */
export interface SinceCommit extends Omit<Sent, "isPartial"> {
  swap?: TransactionReceipt;
  /** The standing one, if it has been amended. */
  settled?: { tx: Hex; settlement: Settlement };
  cancelTx?: Hex;
  /** Its other transactions that the record does not name. */
  undeclared: TransactionReceipt[];
  isSuperseded: boolean;
}

/** A wallet that takes no deadline may swap late, so the search goes on for this long after a commit expires. */
const LATE_SECONDS = BOUNDS.commitSeconds;

export const isCommit = (entry: RecordedEntry): entry is RecordedCommit => entry.kind === "Trade" && entry.commit !== 0;

export const expiryOf = ({ intent, time }: RecordedCommit): number =>
  Math.min(intent.header.deadline, time + BOUNDS.commitSeconds);

/** One page for each wallet, since only its latest commit can be open. */
const claimsOf = ({ address, options }: Signer) => ({ address: `${address} commits`, options });
const claimTo = ({ tx }: RecordedCommit): string => toJson({ version: 1, tx });

/** Notes that a commit was made with this journal. Any other decision needs no note. */
export async function claimCommit(
  connection: Connection,
  wallet: Signer,
  entry: RecordedEntry,
  options: SendOptions,
): Promise<void> {
  if (isCommit(entry)) await withPage(connection, claimsOf(wallet), {}, options, (page) => page.write(claimTo(entry)));
}

export const isClaimed = (
  connection: Connection,
  wallet: Signer,
  commit: RecordedCommit,
  options: SendOptions,
): Promise<boolean> => withPage(connection, claimsOf(wallet), {}, options, (page) => page.read() === claimTo(commit));

/** The record from its newest entry back to block `since`, by its back-pointers. */
async function* entriesBackTo(connection: Connection, since: number): AsyncGenerator<RecordedEntry> {
  for (let block = (await connection.read.status()).head.lastBlock; block >= since;) {
    const entries = await entriesIn(connection, block);
    yield* entries.toReversed();
    block = entries[0].previousBlock;
  }
}

/** One of a wallet's commits, by default its latest. */
export async function findCommit(connection: Connection, wallet: Address, number?: number): Promise<RecordedCommit> {
  const { read } = connection;
  const [latest] = await read.commitsOf([wallet]);
  const wanted = number ?? latest.number;
  for await (const entry of wanted >= 1 && wanted <= latest.number ? entriesBackTo(connection, 1) : []) {
    if (!isCommit(entry) || entry.commit !== wanted) continue;
    if ((await read.grantOf([entry.intent.header.grant]))[0].key === wallet) return entry;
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
  const [sent, refunded] = [total(tokenIn, "from"), total(tokenIn, "to")];
  return {
    // A router that refunds its leftovers can return more than it took, if a stranger has left some in it.
    amountIn: sent > refunded ? sent - refunded : sent,
    amountOut: total(tokenOut, "to") - total(tokenOut, "from"),
  };
}

export function isSwapFor(receipt: TransactionReceipt, wallet: Address, { intent }: RecordedCommit): boolean {
  const { amountIn, amountOut } = amountsOf(receipt, wallet, intent);
  return amountIn > 0n && amountOut > 0n;
}

/** The wallet's settlements, cancellations and declarations since a block, oldest first. */
async function statementsSince(connection: Connection, wallet: Address, block: number): Promise<RecordedEntry[]> {
  const entries: RecordedEntry[] = [];
  for await (const entry of entriesBackTo(connection, block)) {
    if ("wallet" in entry && entry.wallet === wallet) entries.unshift(entry);
  }
  return entries;
}

/** Returns a function that reads what has followed the commit so far from the wallet's own transactions. */
export async function followCommit(
  connection: Connection,
  wallet: Address,
  commit: RecordedCommit,
): Promise<() => Promise<SinceCommit>> {
  const { node, read, covenant } = connection;
  const { nonce: committedAt } = await node.getTransaction({ hash: commit.tx });
  const start = { block: commit.block, nonce: committedAt + 1 };
  const look = followSent(node, wallet, start, { until: expiryOf(commit) + LATE_SECONDS });

  return async () => {
    // Read first, so that whatever closed the commit is among the transactions.
    const [latest] = await read.commitsOf([wallet]);
    const { receipts: all, nonce, isPartial } = await look();
    const nextCommit = all.findIndex(({ logs }) => entriesOf(connection, logs).some(isCommit));
    const receipts = nextCommit === -1 ? all : all.slice(0, nextCommit);
    const entries = isPartial
      ? await statementsSince(connection, wallet, commit.block)
      : all.flatMap(({ logs }) => entriesOf(connection, logs));
    const named = entries.map(({ subject }) => subject);
    return {
      receipts,
      nonce,
      swap: receipts.find((receipt) => isSwapFor(receipt, wallet, commit)),
      settled: entries
        .filter((entry) => entry.kind === "Settled")
        .findLast(({ settlement }) => settlement.commit === commit.commit),
      cancelTx: entries.find((entry) => entry.kind === "Cancelled" && entry.commit === commit.commit)?.tx,
      undeclared: receipts.filter(
        ({ to, status, transactionHash }) =>
          !(status === "success" && to && sameAddress(to, covenant)) && !named.includes(transactionHash),
      ),
      isSuperseded: nextCommit !== -1 || latest.number > commit.commit,
    };
  };
}

/** The receipt of a transaction that a user has named. */
export const namedReceipt = ({ node }: Connection, hash: Hex): Promise<TransactionReceipt> =>
  node.getTransactionReceipt({ hash }).catch((cause: unknown) => {
    throw new InputError(
      "UNKNOWN_TRANSACTION",
      `The endpoint has no receipt for ${hash}. Check the hash, or wait until it is mined.`,
      { cause },
    );
  });

async function swapOf(connection: Connection, wallet: Address, { intent, commit }: RecordedCommit, hash: Hex) {
  const receipt = await namedReceipt(connection, hash);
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
export async function declare(connection: Connection, wallet: Signer, receipt: TransactionReceipt): Promise<Hex> {
  const { from, transactionHash, blockNumber } = receipt;
  if (!sameAddress(from, wallet.address)) {
    throw new InputError("NOT_THE_WALLETS", `${wallet.address} did not send ${transactionHash}. Check the hash.`);
  }
  return send(connection, wallet, covenantCall(connection, "declare", [transactionHash, blockNumber]));
}

/** An empty transfer to itself, on record: the one transaction that a wallet may send at any time and stay clean. */
export async function keepAlive(connection: Connection, wallet: Signer): Promise<{ tx: Hex; declareTx: Hex }> {
  if ((await connection.read.status()).roles.wallet !== wallet.address) {
    throw new InputError("NOT_WALLET", `${wallet.address} is not the enrolled wallet. Run \`wallet enrol\` first.`);
  }
  const receipt = await transact(connection.node, wallet, { to: wallet.address, data: "0x" });
  return { tx: receipt.transactionHash, declareTx: await declare(connection, wallet, receipt) };
}

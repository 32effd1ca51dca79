// Observed mode, whole. Each step is chosen from what the chain shows, so any process can take over from a dead one.
import { type Hex, type TransactionReceipt, zeroHash } from "viem";
import { finalityOf } from "../../chain/finality.ts";
import { chainTime, type Node } from "../../chain/node.ts";
import { sendAtNonce } from "../../chain/sent.ts";
import { type Call, type Signer, withOptions } from "../../chain/signer.ts";
import { tryCall } from "../../chain/tokens.ts";
import { max } from "../../core/amounts.ts";
import { RefusedError } from "../../core/errors.ts";
import type { Trade } from "../../core/intent.ts";
import { sleep } from "../../core/time.ts";
import {
  type SinceCommit,
  claimCommit,
  declare,
  followCommit,
  isClaimed,
  isCommit,
  type RecordedCommit,
  settle,
} from "./commits.ts";
import { type Connection, covenantCall } from "../covenant/connection.ts";
import { accountDriver } from "./drivers/account.ts";
import type { PendingSwap, Move, WalletDriver } from "./drivers/driver.ts";
import { requireSwappable, unlessUnavailable } from "./obstacles.ts";
import { buildTrade, type TradeRequest } from "../intent/build.ts";
import { askedFor, decide } from "../intent/decide.ts";
import { inTurn, once, type SendOptions, withPage } from "../intent/once.ts";
import type { Venue } from "../intent/pancake.ts";
import { type Decision, decisionOf, fillOf } from "../decision/decision.ts";
import { readState } from "../covenant/state.ts";

export interface WalletTrade extends Decision {
  swapTx?: Hex;
  settleTx?: Hex;
  cancelTx?: Hex;
  /** Why there was no swap. */
  failure?: string;
}

type Outcome = Pick<WalletTrade, "execution" | "fill" | "swapTx" | "settleTx" | "cancelTx" | "failure" | "final">;

const POLL_MS = 1_000;

/** A plain signer swaps on PancakeSwap, or at `venue`. */
export const driverFor = (connection: Connection, wallet: Signer | WalletDriver, venue?: Venue): WalletDriver =>
  "nextMove" in wallet ? wallet : accountDriver(connection, wallet, venue);

/** Puts on record whatever the wallet has done about a commit and not yet said. */
async function closeCommit(
  connection: Connection,
  wallet: Signer,
  commit: RecordedCommit,
  { swap, settled, cancelTx, undeclared }: SinceCommit,
): Promise<Outcome> {
  for (const receipt of undeclared) {
    if (receipt.transactionHash !== swap?.transactionHash) await declare(connection, wallet, receipt);
  }
  if (settled && settled.settlement.swapTx !== zeroHash) {
    const fill = fillOf(await readState(connection), settled.settlement);
    return { execution: "completed", swapTx: settled.settlement.swapTx, settleTx: settled.tx, fill };
  }
  if (!swap) return { execution: "failed", cancelTx, settleTx: settled?.tx };
  const { tx, fill } = await settle(connection, wallet, commit, swap.transactionHash);
  return { execution: "completed", swapTx: swap.transactionHash, settleTx: tx, fill };
}

/** A cancelled commit stays charged, so a refusal counts only from a state that has all that the wallet has sent. */
async function revertsSince(node: Node, { address }: Signer, call: Call, since: bigint): Promise<boolean | undefined> {
  const block = max(await node.getBlockNumber(), since);
  return tryCall(node, address, call, block).then((reply) => reply === undefined, unlessUnavailable);
}

/** The wallet's trade for a request, if its swap can be made. */
async function buildCommit(connection: Connection, driver: WalletDriver, request: TradeRequest): Promise<Trade> {
  const intent = await buildTrade(connection, driver.address, await driver.route({ ...request, fromWallet: true }));
  await requireSwappable(connection, driver, intent);
  return intent;
}

async function drive(
  connection: Connection,
  wallet: WalletDriver,
  commit: RecordedCommit,
  notes: Pick<PendingSwap, "page" | "beganHere">,
) {
  const { node } = connection;
  const look = await followCommit(connection, wallet.address, commit);
  let move: Move | undefined;
  let reported: TransactionReceipt | undefined;
  for (;;) {
    const sinceCommit = await look();
    const { receipts: sent, nonce, settled, cancelTx, isSuperseded, swap = reported } = sinceCommit;
    if (swap || settled || cancelTx || isSuperseded || move?.kind === "lapse") {
      const outcome = await closeCommit(connection, wallet, commit, { ...sinceCommit, swap });
      const failure = move && "cause" in move ? move.cause : "The commit was closed with no swap.";
      return outcome.execution === "failed" ? { ...outcome, failure } : outcome;
    }

    move = await wallet.nextMove({ commit, now: await chainTime(node), sent, nonce, ...notes });
    // Each call takes the nonce at which the chain was read, so it is void if anything has been mined since.
    if (move.kind === "send") {
      try {
        await sendAtNonce(node, wallet, move.call, nonce);
      } catch (error) {
        if (!(error instanceof RefusedError)) throw error;
        const cause = `The swap would fail, so it was not sent. ${error.message}`;
        const since = sent.at(-1)?.blockNumber ?? BigInt(commit.block);
        move = (await revertsSince(node, wallet, move.call, since)) ? { kind: "cancel", cause } : { kind: "wait" };
      }
    }
    if (move.kind === "cancel") {
      await sendAtNonce(node, wallet, covenantCall(connection, "cancel", [commit.commit]), nonce);
    }
    if (move.kind === "swapped") reported = move.receipt;
    if (move.kind === "wait") await sleep(POLL_MS);
  }
}

/** Swaps under an allowed commit, unless that has been done, and settles. If the swap is refused, it cancels. */
export async function carryOut(
  connection: Connection,
  wallet: Signer | WalletDriver,
  commit: RecordedCommit,
  options: SendOptions = {},
): Promise<Outcome> {
  const beganHere = await isClaimed(connection, wallet, commit, options);
  // A turn of its own, since the caller may be holding the key's.
  const driver = withOptions(driverFor(connection, wallet), options);
  return inTurn(
    connection,
    { ...driver, address: `${wallet.address} swap` },
    { commit: commit.subject },
    options,
    async (page) => {
      const outcome = await drive(connection, driver, commit, { page, beganHere });
      const last = outcome.settleTx ?? outcome.cancelTx ?? commit.tx;
      return { ...outcome, final: await finalityOf(connection.node, last, driver.options) };
    },
  );
}

/** A wallet has one commit open at a time, and whatever else it sends meanwhile would have to be declared. */
export const inWalletsTurn = <T>(
  connection: Connection,
  wallet: Signer,
  options: SendOptions,
  work: () => Promise<T>,
): Promise<T> => withPage(connection, { ...wallet, address: `${wallet.address} trades` }, {}, options, work);

/**
 * Commits, has the wallet swap, and settles. If this throws or the process dies, call it again with the same request
 * and journal: it goes on from where it was, and never swaps twice.
 *
 * @example const { fill } = await tradeFromWallet(covenant, wallet, { side: "buy", token: "NVDAB", usd: "25" });
 */
export function tradeFromWallet(
  connection: Connection,
  wallet: Signer | WalletDriver,
  request: TradeRequest,
  options: SendOptions = {},
): Promise<WalletTrade> {
  const driver = driverFor(connection, wallet, request.venue);
  const order = { ...request, fromWallet: true };
  const build = () => buildCommit(connection, driver, order);
  return inWalletsTurn(connection, driver, options, () =>
    once(connection, driver, askedFor("wallet trade", order), options, async (run) => {
      const { entry, ...standing } = await decide(connection, driver, run, order, build);
      await claimCommit(connection, driver, entry, options);
      const outcome = isCommit(entry) ? await carryOut(connection, driver, entry, options) : undefined;
      // An order can fill long after its commit, and the trade is as old as its end.
      const tx = standing.resumed && (outcome?.settleTx ?? outcome?.cancelTx);
      if (tx) run.found({ tx, block: Number((await connection.node.getTransactionReceipt({ hash: tx })).blockNumber) });
      return { ...(await decisionOf(connection, entry)), ...standing, ...outcome };
    }),
  );
}

// The Binance Agentic Wallet. Its swap has no minimum output, deadline or idempotency key, so an order is noted before
// it is placed, and is never placed again whatever becomes of it. Only the journal that made the commit may place it.
import { type Address, erc20Abi, formatUnits, parseUnits } from "viem";
import { z } from "zod";
import { chainTime } from "../../../chain/node.ts";
import { presetOf } from "../../../chain/presets.ts";
import { isShareBased } from "../../../chain/tokens.ts";
import { sameAddress } from "../../../core/address.ts";
import { BPS, min, PAR } from "../../../core/amounts.ts";
import { messageOf, UnavailableError } from "../../../core/errors.ts";
import { parseJson, toJson } from "../../../core/json.ts";
import { checked } from "../../../core/schemas.ts";
import { MINUTE } from "../../../core/time.ts";
import { expiryOf, isSwapFor, type RecordedCommit } from "../commits.ts";
import type { Connection } from "../../covenant/connection.ts";
import { type TradeRequest, worthOfTrade } from "../../intent/build.ts";
import type { RequestNotes } from "../../../chain/journal.ts";
import { resolveToken } from "../../name/names.ts";
import type { Order, Venue } from "../../intent/pancake.ts";
import { readState, type Token, tokenIn } from "../../covenant/state.ts";
import { argumentsOf, type Baw, bawAt, type Flags } from "./baw-cli.ts";
import { readWalletLimits, requireRoom, type WalletLimits } from "./baw-limits.ts";
import { bawSigner, isLocked } from "./baw-signer.ts";
import { transferObstacle } from "../obstacles.ts";
import type { PendingSwap, Move, WalletDriver } from "./driver.ts";

export interface BawDriver extends WalletDriver {
  limits(): Promise<WalletLimits>;
  /** The arguments with which `baw` swaps within a commit, for one who runs it by hand. */
  swapArguments(commit: RecordedCommit): Promise<string[]>;
}

/** A signed-in wallet, and the Covenant that it trades under. */
interface Session {
  connection: Connection;
  baw: Baw;
  address: Address;
}

/** An order that is placed with less of its commit left could fill after it. */
const TIME_TO_FILL = MINUTE;
/** How far Binance's clock may be from the chain's. */
const CLOCK_SKEW = 10;
/** Listed quantities may have passed through a float. */
const QUANTITY_TOLERANCE = 1e-9;

/** Written before the order is placed. `failed` are the like orders that had failed by then. */
const noteSchema = z.object({ version: z.literal(1), quantity: z.string(), failed: z.array(z.string()) });

/** How far baw's count of a holding may be from the oracle's, as two sources' multipliers can be. */
const MULTIPLIERS_APART_BPS = 200n;

/**
 * The multiplier to state a sale by. baw divides by one of its own, and would sell more than the commit allows if
 * that were the smaller. Its count of the wallet's holding shows it.
 */
async function saleMultiplier({ connection, baw, address }: Session, stock: Token, posted: bigint): Promise<bigint> {
  const { node, chainId: binanceChainId } = connection;
  const [rows, held, isScaled] = await Promise.all([
    baw("wallet balance", { tokenAddress: stock.address, binanceChainId }).catch(() => []),
    node.readContract({ address: stock.address, abi: erc20Abi, functionName: "balanceOf", args: [address] }),
    isShareBased(node, stock.address),
  ]);
  const shown = rows.find((row) => row && sameAddress(row.address, stock.address))?.balance;
  // A share-based token's balance has been multiplied already, and Binance lists its multiplier as one.
  if (!shown || held === 0n) return isScaled ? min(posted, PAR) : posted;
  const own = (parseUnits(shown, stock.decimals) * PAR) / held;
  if (isScaled || (posted - own) * BPS <= posted * MULTIPLIERS_APART_BPS) return min(posted, own);
  throw new UnavailableError(
    "BAW_FAILED",
    `baw counts ${shown} ${stock.symbol}, and the chain and the oracle make it ${formatUnits((held * posted) / PAR, stock.decimals)}, so a sale could be too large. Try again when they agree.`,
  );
}

/** baw counts a stock in shares, and the chain in raw tokens. Both ways round down. */
async function quoteFor(session: Session, { tokenIn: fromToken, tokenOut: toToken, amountIn }: Order) {
  const { connection, baw } = session;
  const state = await readState(connection);
  const [given, got] = await Promise.all([
    resolveToken(connection, state, fromToken),
    resolveToken(connection, state, toToken),
  ]);
  const postedFor = ({ address }: Token) => tokenIn(state, address)?.quote?.multiplier;
  const posted = postedFor(given);
  const multiplier = posted ? await saleMultiplier(session, given, posted) : PAR;
  const fromTokenQty = formatUnits((amountIn * multiplier) / PAR, given.decimals);
  const flags = { fromTokenQty, fromToken, toToken, binanceChainId: connection.chainId };
  const { toCoinAmount } = await baw("market-order quote", flags);
  return { flags, quotedOut: (parseUnits(toCoinAmount, got.decimals) * PAR) / (postedFor(got) || PAR) };
}

/** The commit's minimum as a percentage under a fresh quote, or undefined if the quote is now below it. */
async function swapFlags(session: Session, { intent }: RecordedCommit): Promise<Flags | undefined> {
  const { flags, quotedOut } = await quoteFor(session, intent);
  if (quotedOut < intent.minOut) return undefined;
  return { ...flags, slippage: formatUnits(((quotedOut - intent.minOut) * BPS) / quotedOut, 2) };
}

/** The id that a swap returns may not be the one that is listed, so orders are known by tokens and time. */
async function ordersDuring({ chainId: binanceChainId }: Connection, baw: Baw, commit: RecordedCommit) {
  const { tokenIn: fromToken, tokenOut: toToken } = commit.intent;
  const [from, to] = [commit.time - CLOCK_SKEW, expiryOf(commit) + CLOCK_SKEW];
  const filter = { fromToken, toToken, startTime: from * 1000, endTime: to * 1000, pageSize: 100, binanceChainId };
  const { list } = await baw("market-order list", filter);
  return list.filter(
    (order) =>
      sameAddress(order.fromToken, fromToken) &&
      sameAddress(order.toToken, toToken) &&
      from <= order.bookTime &&
      order.bookTime <= to,
  );
}

const PRICE_MOVED = "The price has moved past the commit's minimum, so no order was placed.";

/** Those that may be this commit's, whoever placed them: all but the ones that are seen to be mined before it. */
async function ordersFor(connection: Connection, baw: Baw, commit: RecordedCommit) {
  const orders = await Promise.all(
    (await ordersDuring(connection, baw, commit)).map(async (order) => ({
      ...order,
      receipt: order.txHash && (await connection.node.getTransactionReceipt({ hash: order.txHash }).catch(() => null)),
    })),
  );
  return orders.filter(({ receipt }) => !receipt || receipt.blockNumber > commit.block);
}

async function placeOrder(baw: Baw, flags: Flags, page: RequestNotes, failed: string[]): Promise<void> {
  page.write(toJson({ version: 1, quantity: flags.fromTokenQty, failed }));
  await baw("market-order swap", flags).catch((cause: unknown) => {
    throw new UnavailableError(
      "SWAP_UNKNOWN",
      `${messageOf(cause)} The order may stand all the same: run this again to look for it, or \`wallet cancel\` if you know that it does not.`,
      { cause },
    );
  });
}

async function nextMove(session: Session, pending: PendingSwap): Promise<Move> {
  const { connection, baw, address } = session;
  const { commit, now, nonce, page, beganHere } = pending;
  const expiresAt = expiryOf(commit);
  const orders = await ordersFor(connection, baw, commit);
  const receipt = orders.find((order) => order.receipt && isSwapFor(order.receipt, address, commit))?.receipt;
  if (receipt) return { kind: "swapped", receipt };

  if (orders.some(({ status }) => status !== "FAILED") || (await isLocked(baw, connection.chainId))) {
    if (now < expiresAt) return { kind: "wait" };
    throw new UnavailableError(
      "SWAP_UNKNOWN",
      `Commit ${commit.commit} has expired, and its order has neither failed nor reached the chain. Run this again to go on waiting, or close it with \`wallet settle\`.`,
    );
  }
  // An unlisted order may have filled, and so unlocked the wallet, since the chain was read.
  if ((await connection.node.getTransactionCount({ address })) > nonce) return { kind: "wait" };
  if (now >= expiresAt)
    return { kind: "lapse", cause: "Neither baw nor the chain showed a swap before the commit expired." };

  const noted = page.read();
  if (noted !== undefined) {
    const { quantity, failed } = checked(noteSchema, parseJson(noted, "The journal"), "The journal");
    // An empty list proves nothing, so only this order's listed failure is cause to cancel.
    const hasFailed = orders.some(
      ({ orderId, fromTokenQty }) =>
        !failed.includes(orderId) && Math.abs(Number(fromTokenQty) / Number(quantity) - 1) < QUANTITY_TOLERANCE,
    );
    return hasFailed ? { kind: "cancel", cause: "baw reports that the order failed." } : { kind: "wait" };
  }
  if (!beganHere) {
    throw new UnavailableError(
      "SWAP_UNKNOWN",
      `Commit ${commit.commit} is not in this folder's journal, so it may have an order that shows nowhere yet, and none was placed. Run this in the folder that made the commit, or again here to look for the order, or \`wallet cancel\` if you know that there is none.`,
    );
  }
  if (now + TIME_TO_FILL > expiresAt) return { kind: "cancel", cause: "Too little of the commit's time was left." };
  const flags = await swapFlags(session, commit);
  if (!flags) return { kind: "cancel", cause: PRICE_MOVED };
  const failed = orders.map(({ orderId }) => orderId);
  await placeOrder(baw, flags, page, failed);
  return { kind: "wait" };
}

/**
 * The signed-in Binance Agentic Wallet, for `tradeFromWallet` or as any other signer.
 *
 * @example await tradeFromWallet(covenant, await bawDriver(covenant), request, { journal: fileJournal(folder) });
 */
export async function bawDriver(connection: Connection, program = "baw"): Promise<BawDriver> {
  const baw = bawAt(program);
  const signer = await bawSigner(connection, baw);
  const session = { connection, baw, address: signer.address };
  const limits = async () => readWalletLimits(baw, await chainTime(connection.node));
  const venue: Venue = async (_node, order) => ({
    quotedOut: (await quoteFor(session, order)).quotedOut,
    callFor: () => "0x",
  });

  async function route(request: TradeRequest): Promise<TradeRequest> {
    await requireRoom(baw, await chainTime(connection.node), await worthOfTrade(connection, request));
    return { ...request, venue, router: presetOf(connection.chainId)?.bawRouter };
  }

  return {
    ...signer,
    limits,
    route,
    obstacleTo: (trade) => transferObstacle(connection.node, signer.address, trade),
    nextMove: (pending) => nextMove(session, pending),
    async swapArguments(commit) {
      const flags = await swapFlags(session, commit);
      if (!flags) throw new UnavailableError("PRICE_MOVED", `${PRICE_MOVED} Run \`wallet cancel\`.`);
      return argumentsOf("market-order swap", flags);
    },
  };
}

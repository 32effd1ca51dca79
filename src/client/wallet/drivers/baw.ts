// The Binance Agentic Wallet. Its swap has no minimum output, deadline or idempotency key, so an order is noted before
// it is placed, and is never placed again whatever becomes of it. Only the journal that made the commit may place it.
import { type Address, formatUnits, parseUnits } from "viem";
import { z } from "zod";
import { chainTime } from "../../../chain/node.ts";
import { presetOf } from "../../../chain/presets.ts";
import { BPS, dollars, PAR, parseUsd } from "../../../core/amounts.ts";
import { InputError, messageOf, UnavailableError } from "../../../core/errors.ts";
import { parseJson, toJson } from "../../../core/json.ts";
import { checked } from "../../../core/schemas.ts";
import { MINUTE } from "../../../core/time.ts";
import { expiryOf, isSwapFor, type RecordedCommit } from "../commits.ts";
import type { Connection } from "../../covenant/connection.ts";
import type { TradeRequest } from "../../intent/build.ts";
import type { RequestNotes } from "../../intent/journal.ts";
import { resolveToken } from "../../name/names.ts";
import type { Order, Venue } from "../../intent/pancake.ts";
import { readState, tokenIn } from "../../covenant/state.ts";
import { argumentsOf, type Baw, bawAt, type Flags } from "./baw-cli.ts";
import { readWalletLimits, type WalletLimits } from "./baw-limits.ts";
import { bawSigner, isLocked } from "./baw-signer.ts";
import type { PendingSwap, Move, WalletDriver } from "./driver.ts";

export interface BawDriver extends WalletDriver {
  limits(): Promise<WalletLimits>;
  /** The arguments with which `baw` swaps within a commit, for one who runs it by hand. */
  swapArguments(commit: RecordedCommit): Promise<string[]>;
}

/** An order that is placed with less of its commit left could fill after it. */
const TIME_TO_FILL = MINUTE;
/** How far Binance's clock may be from the chain's. */
const CLOCK_SKEW = 10;
/** Listed quantities may have passed through a float. */
const QUANTITY_TOLERANCE = 1e-9;

/** Written before the order is placed. `failed` are the like orders that had failed by then. */
const noteSchema = z.object({ version: z.literal(1), quantity: z.string(), failed: z.array(z.string()) });

/** baw counts a stock in shares, and the chain in raw tokens. Both ways round down. */
async function unitsOf(connection: Connection, { tokenIn: from, tokenOut: to }: Order) {
  const state = await readState(connection);
  const scaleOf = async (address: Address) => ({
    decimals: (await resolveToken(connection, state, address)).decimals,
    multiplier: tokenIn(state, address)?.quote?.multiplier || PAR,
  });
  const [given, got] = await Promise.all([scaleOf(from), scaleOf(to)]);
  return {
    shownIn: (raw: bigint) => formatUnits((raw * given.multiplier) / PAR, given.decimals),
    rawOut: (shown: string) => (parseUnits(shown, got.decimals) * PAR) / got.multiplier,
  };
}

async function quoteFor(connection: Connection, baw: Baw, order: Order) {
  const { shownIn, rawOut } = await unitsOf(connection, order);
  const flags = {
    fromTokenQty: shownIn(order.amountIn),
    fromToken: order.tokenIn,
    toToken: order.tokenOut,
    binanceChainId: connection.chainId,
  };
  return { flags, quotedOut: rawOut((await baw("market-order quote", flags)).toCoinAmount) };
}

/** The commit's minimum as a percentage under a fresh quote, or undefined if the quote is now below it. */
async function swapFlags(connection: Connection, baw: Baw, { intent }: RecordedCommit): Promise<Flags | undefined> {
  const { flags, quotedOut } = await quoteFor(connection, baw, intent);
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
      order.fromToken === fromToken && order.toToken === toToken && from <= order.bookTime && order.bookTime <= to,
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

async function nextMove(connection: Connection, baw: Baw, address: Address, pending: PendingSwap): Promise<Move> {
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
  const flags = await swapFlags(connection, baw, commit);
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
  const limits = async () => readWalletLimits(baw, await chainTime(connection.node));
  const venue: Venue = async (_node, order) => ({
    quotedOut: (await quoteFor(connection, baw, order)).quotedOut,
    callFor: () => "0x",
  });

  /** A commit is charged even if no swap follows, so what the wallet would refuse is refused first. */
  async function route(request: TradeRequest): Promise<TradeRequest> {
    const { leftTodayUsd, developerMode, warnings } = await limits();
    if (!developerMode.enabled) throw new UnavailableError("BAW_REFUSED", warnings.join(" "));
    if (parseUsd(request.usd) > parseUsd(leftTodayUsd)) {
      throw new InputError(
        "WALLET_LIMIT",
        `The wallet's own daily limit has ${dollars(parseUsd(leftTodayUsd))} left. Trade less, or raise it in the Binance app.`,
      );
    }
    return { ...request, venue, router: presetOf(connection.chainId)?.bawRouter };
  }

  return {
    ...signer,
    limits,
    route,
    nextMove: (pending) => nextMove(connection, baw, signer.address, pending),
    async swapArguments(commit) {
      const flags = await swapFlags(connection, baw, commit);
      if (!flags) throw new UnavailableError("PRICE_MOVED", `${PRICE_MOVED} Run \`wallet cancel\`.`);
      return argumentsOf("market-order swap", flags);
    },
  };
}

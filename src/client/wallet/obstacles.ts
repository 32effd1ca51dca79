// A commit is charged even if no swap follows, so whatever would stop the swap is looked for first.
import { type Address, erc20Abi } from "viem";
import { explainFailure } from "../../chain/failures.ts";
import type { Node } from "../../chain/node.ts";
import { isSuccess, tryCall } from "../../chain/tokens.ts";
import { callOf } from "../../chain/transact.ts";
import { RefusedError, UnavailableError } from "../../core/errors.ts";
import type { Trade } from "../../core/intent.ts";
import { outcomeOf } from "../../core/reasons.ts";
import type { Connection } from "../covenant/connection.ts";
import { verdictOn } from "../intent/submit.ts";
import type { WalletDriver } from "./drivers/driver.ts";

/** For `.catch` on a read at a named block, which a node that lags does not have yet. */
export function unlessUnavailable(error: unknown): undefined {
  const failure = explainFailure(error);
  if (!(failure instanceof UnavailableError)) throw failure;
}

/** Finds a pause or a blocklist, with no knowledge of the route. */
export async function transferObstacle(node: Node, wallet: Address, trade: Trade): Promise<string | undefined> {
  const moves = async (token: Address, to: Address, amount: bigint) =>
    isSuccess(await tryCall(node, wallet, callOf(token, erc20Abi, "transfer", [to, amount])));
  const [leaves, arrives] = await Promise.all([
    moves(trade.tokenIn, trade.router, trade.amountIn),
    moves(trade.tokenOut, wallet, 0n),
  ]);
  if (leaves && arrives) return undefined;
  return `The token ${leaves ? trade.tokenOut : trade.tokenIn} refuses the wallet's transfers. Ask its issuer whether it is paused or the wallet is blocked.`;
}

/** A trade that the Covenant would deny is let by: that charges nothing, and belongs on the record. */
export async function requireSwappable(connection: Connection, wallet: WalletDriver, intent: Trade): Promise<void> {
  if (outcomeOf((await verdictOn(connection, { intent })).reasons) === "denied") return;
  const obstacle = await wallet.obstacleTo?.(intent);
  if (!obstacle) return;
  throw new RefusedError("SWAP_WOULD_FAIL", `The swap would fail, so nothing was committed or charged. ${obstacle}`);
}

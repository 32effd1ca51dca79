import { type Address, erc20Abi, formatEther } from "viem";
import type { Node } from "../../../chain/node.ts";
import type { Call, Signer } from "../../../chain/signer.ts";
import { balanceCall, isSuccess, numberIn, tryCall, tryInTurn } from "../../../chain/tokens.ts";
import { callOf } from "../../../chain/transact.ts";
import { sameAddress } from "../../../core/address.ts";
import { InputError } from "../../../core/errors.ts";
import type { Trade } from "../../../core/intent.ts";
import { expiryOf } from "../commits.ts";
import type { Connection } from "../../covenant/connection.ts";
import { pancakeSwap, type Venue } from "../../intent/pancake.ts";
import { transferObstacle, unlessUnavailable } from "../obstacles.ts";
import type { WalletDriver } from "./driver.ts";

/** A commit, an approval, a swap, a declaration and a settle, with room to spare. */
const TRADE_GAS = 1_000_000n;
const MOST_APPROVALS = 2;
const NOT_APPROVED = "The token did not approve the router.";

/** What the wallet must send before the router can take its tokens, in the state after a block or else now. */
async function approvalsFor(node: Node, wallet: Address, { tokenIn, router, amountIn }: Trade, blockNumber?: bigint) {
  const approve = (amount: bigint) => callOf(tokenIn, erc20Abi, "approve", [router, amount]);
  const allowance = await node.readContract({
    address: tokenIn,
    abi: erc20Abi,
    functionName: "allowance",
    args: [wallet, router],
    blockNumber,
  });
  if (allowance >= amountIn) return [];
  // Some tokens, such as USDT on Ethereum, change an allowance only from zero.
  const mustReset = allowance > 0n && !isSuccess(await tryCall(node, wallet, approve(amountIn), blockNumber));
  return mustReset ? [approve(0n), approve(amountIn)] : [approve(amountIn)];
}

async function requireGas(node: Node, address: Address): Promise<void> {
  const [balance, price] = await Promise.all([node.getBalance({ address }), node.getGasPrice()]);
  if (balance >= TRADE_GAS * price) return;
  throw new InputError(
    "NO_GAS",
    `The wallet ${address} could run out of gas between its commit and its settle. Fund it with ${formatEther(TRADE_GAS * price)} of the native coin.`,
  );
}

/** A plain key that swaps at the commit's router. It keeps no notes: its nonce tells how far it got. */
export function accountDriver({ node }: Connection, signer: Signer, venue: Venue = pancakeSwap): WalletDriver {
  const { address } = signer;

  async function swapCall(trade: Trade, deadline: number): Promise<Required<Call>> {
    const route = await venue(node, trade);
    return { to: trade.router, data: route.callFor({ minOut: trade.minOut, recipient: address, deadline }) };
  }

  return {
    ...signer,
    send: (call, onSigned) => signer.send(call, onSigned),
    signTypedData: (data) => signer.signTypedData(data),
    route: (request) => Promise.resolve({ ...request, venue }),

    async obstacleTo(trade) {
      const [approvals, swap] = await Promise.all([
        approvalsFor(node, address, trade),
        swapCall(trade, trade.header.deadline),
        requireGas(node, address),
      ]);
      const balance = balanceCall(trade.tokenOut, address);
      const replies = await tryInTurn(node, address, [...approvals, balance, swap, balance]);
      if (!replies) return transferObstacle(node, address, trade);

      const [before, swapped, after] = replies.slice(approvals.length);
      if (swapped === undefined) {
        const cause = replies.slice(0, approvals.length).every(isSuccess)
          ? "The router refuses it. The price may have moved, or the token may take a fee on transfer."
          : NOT_APPROVED;
        return (await transferObstacle(node, address, trade)) ?? cause;
      }
      if ((numberIn(after) ?? 0n) - (numberIn(before) ?? 0n) >= trade.minOut) return undefined;
      return "Less than the minimum would reach the wallet, as when a token takes a fee on transfer.";
    },

    async nextMove({ commit, now, sent }) {
      const { tokenIn, router } = commit.intent;
      const callsTo = (contract: Address) => sent.filter(({ to }) => to && sameAddress(to, contract)).length;
      if (now >= expiryOf(commit)) return { kind: "lapse", cause: "The commit expired before the swap was made." };
      if (callsTo(router) > 0) return { kind: "cancel", cause: "The swap was mined and failed." };

      // An endpoint's `latest` can be from before the wallet's own approval, so the block is named.
      const block = await node.getBlockNumber();
      if (block < (sent.at(-1)?.blockNumber ?? commit.block)) return { kind: "wait" };
      const approvals = await approvalsFor(node, address, commit.intent, block).catch(unlessUnavailable);
      if (!approvals) return { kind: "wait" };
      const [approval] = approvals;
      if (approval && callsTo(tokenIn) >= MOST_APPROVALS) return { kind: "cancel", cause: NOT_APPROVED };
      // The router's deadline is inclusive, and the commit's is not.
      return { kind: "send", call: approval ?? (await swapCall(commit.intent, expiryOf(commit) - 1)) };
    },
  };
}

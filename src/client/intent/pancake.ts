import { type Address, decodeFunctionResult, encodeFunctionData, type Hex, parseAbi } from "viem";
import { Quoter } from "../../chain/generated/Quoter.ts";
import type { Node } from "../../chain/node.ts";
import { callOf } from "../../chain/transact.ts";

const ROUTER_ABI = parseAbi([
  "struct Swap { address tokenIn; address tokenOut; uint24 fee; address recipient; uint256 deadline; uint256 amountIn; uint256 amountOutMinimum; uint160 sqrtPriceLimitX96; }",
  "function exactInputSingle(Swap swap) payable returns (uint256)",
]);

/** A swap to find a way for. */
export interface Order {
  router: Address;
  tokenIn: Address;
  tokenOut: Address;
  amountIn: bigint;
}

export interface Route {
  /** Zero where there is no pool. */
  quotedOut: bigint;
  /** What to send the router. */
  callFor(terms: { minOut: bigint; recipient: Address; deadline: number }): Hex;
}

/** Quotes an order and writes its calldata. Supply one of your own for a router other than PancakeSwap V3's. */
export type Venue = (node: Node, order: Order) => Promise<Route>;

/** The best single pool behind PancakeSwap V3's `SwapRouter`. */
export const pancakeSwap: Venue = async (node, { router, tokenIn, tokenOut, amountIn }) => {
  const swap = { tokenIn, tokenOut, amountIn };
  const quote = { abi: Quoter.abi, functionName: "quote" } as const;
  const data = encodeFunctionData({ ...quote, args: [router, tokenIn, tokenOut, amountIn] });
  const reply = await node.call({ code: Quoter.bytecode, data });
  const [fee, quotedOut] = decodeFunctionResult({ ...quote, data: reply.data ?? "0x" });
  return {
    quotedOut,
    callFor: ({ minOut, recipient, deadline }) =>
      callOf(router, ROUTER_ABI, "exactInputSingle", [
        { ...swap, fee, recipient, deadline: BigInt(deadline), amountOutMinimum: minOut, sqrtPriceLimitX96: 0n },
      ]).data,
  };
};

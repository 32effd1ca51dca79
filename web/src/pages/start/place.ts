// The chain that a Covenant is to be created on, and what it can pay and trade in there.
import { type Address, erc20Abi } from "viem";
import type { Covenant } from "../../../../src/browser.ts";
import { openNode } from "../../../../src/chain/index.ts";
import { type Deployment, InputError, parseAddress, printable } from "../../../../src/core/index.ts";
import { CATALOGUE } from "../../../../src/mandate/index.ts";
import type { Answers } from "./answers.ts";

export interface Place {
  rpc: string[];
  node: Awaited<ReturnType<typeof openNode>>;
  coin: { symbol: string; address: Address };
  /** That of the Covenant which this site has open, where it is on these endpoints. The catalogue needs no naming. */
  market?: Pick<Covenant.NewCovenant, "router" | "stocks">;
  hasStocks: boolean;
}

export async function placeOf(answers: Answers, known?: Deployment): Promise<Place> {
  const [rpc, address] = [answers.rpc.trim().split(/[\s,]+/), parseAddress(answers.coin)];
  const node = await openNode(rpc);
  const symbol = await node.readContract({ address, abi: erc20Abi, functionName: "symbol" }).catch((cause: unknown) => {
    throw new InputError("NOT_A_TOKEN", `No token answers at ${address} on this chain. Check both.`, { cause });
  });
  const isKnown = known?.router && known.rpc.join() === rpc.join();
  const market = isKnown ? { router: known.router, stocks: known.tokens } : undefined;
  const hasStocks = market !== undefined || CATALOGUE.tokens.some(({ chainId }) => chainId === node.chain.id);
  return { rpc, node, coin: { symbol: printable(symbol), address }, market, hasStocks };
}

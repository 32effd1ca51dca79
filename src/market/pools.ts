import { type Address, erc20Abi, parseAbi, zeroAddress } from "viem";
import { compareAddresses } from "../core/address.ts";
import type { Deployment } from "../core/deployment.ts";
import { InputError } from "../core/errors.ts";
import { sessionAt } from "../core/market-hours.ts";
import { BSC, implausible, liveMultiplier, type Node, ONE, type PriceSource } from "./prices.ts";

const abi = parseAbi([
  "function factory() view returns (address)",
  "function getPool(address, address, uint24) view returns (address)",
  "function slot0() view returns (uint160 sqrtPriceX96)",
  "function paused() view returns (bool)",
]);

const POOL_FEE = 2500;

export const isStandIn = async (node: Node, address: Address): Promise<boolean> =>
  (await node.readContract({ address, abi: erc20Abi, functionName: "name" })).endsWith(" stand-in");

/**
 * Sample prices for worthless stand-in tokens, each from its own pool against USDT. Anyone who trades can move a pool,
 * so this refuses BSC mainnet and every token that is not a stand-in.
 */
export function poolSource(
  node: Node,
  { chainId, router, tokens }: Pick<Deployment, "chainId" | "router" | "tokens">,
): PriceSource {
  const usdt = tokens.USDT;
  if (chainId === BSC) {
    throw new InputError(
      "SAMPLE_PRICES_ON_MAINNET",
      "Sample prices are refused on BSC mainnet. Pass --source binance for real ones.",
    );
  }
  if (!router || !usdt) {
    throw new InputError(
      "NO_POOLS",
      "Sample prices come from pools, and this deployment names no router or no USDT. Pass --deployment FILE.",
    );
  }

  const priceOf = async (address: Address): Promise<bigint> => {
    const factory = await node.readContract({ address: router, abi, functionName: "factory" });
    const pool = await node.readContract({
      address: factory,
      abi,
      functionName: "getPool",
      args: [address, usdt, POOL_FEE],
    });
    if (pool === zeroAddress) throw implausible("It has no 0.25% pool against USDT.");
    const unitOf = async (token: Address) =>
      10n ** BigInt(await node.readContract({ address: token, abi: erc20Abi, functionName: "decimals" }));
    const [root, stockUnit, usdtUnit] = await Promise.all([
      node.readContract({ address: pool, abi, functionName: "slot0" }),
      unitOf(address),
      unitOf(usdt),
    ]);
    // A pool prices its lower address in its higher one.
    const [over, under] = compareAddresses(address, usdt) < 0 ? [root * root, 1n << 192n] : [1n << 192n, root * root];
    return (over * stockUnit * ONE) / (under * usdtUnit);
  };

  return {
    name: "pools",
    round:
      (_stocks, now) =>
      async ({ address }, posted) => {
        if (!(await isStandIn(node, address)))
          throw implausible("It is not a stand-in, so its pool is no evidence of its price. Pass --source binance.");
        const [price, multiplier, halted] = await Promise.all([
          priceOf(address),
          liveMultiplier(node, address),
          node.readContract({ address, abi, functionName: "paused" }),
        ]);
        // A pool keeps no history, so the first price that is read after a close stands for that close.
        const lastClose = posted.observedAt >= sessionAt(now).lastCloseAt ? posted.lastClose : price;
        return { price, lastClose, multiplier, halted, observedAt: now };
      },
  };
}

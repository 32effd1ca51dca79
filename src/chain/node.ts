import { createPublicClient, defineChain, fallback, http, type PublicClient } from "viem";
import { InputError, UnavailableError } from "../core/errors.ts";
import { listOf } from "../core/text.ts";
import { sendingOnce } from "./broadcast.ts";

export type Node = PublicClient;

export const SANDBOX_CHAIN_ID = 31_337;

const TIMEOUT_MS = 20_000;
const BSC_CHAIN_IDS = [56, 97];
const MULTICALL3 = { address: "0xcA11bde05977b3631167028862bE2a173976CA11" } as const;

/** An endpoint as it may be shown. Providers put API keys in the user name, the path and the query. */
export function redactUrl(url: string): string {
  const { origin, pathname, search } = new URL(url);
  return pathname === "/" && search === "" ? origin : `${origin}/…`;
}

const transportTo = (url: string) => http(url, { timeout: TIMEOUT_MS, retryCount: 0 });

/** A client over those of the endpoints that answer, once they are seen to serve one chain: `chainId`, if given. */
export async function openNode(rpc: readonly string[], chainId?: number): Promise<Node & { chain: { id: number } }> {
  const ask = (url: string) => createPublicClient({ transport: transportTo(url) }).getChainId();
  const ids = await Promise.all(rpc.map((url) => ask(url).catch(() => undefined)));
  const id = chainId ?? ids.find(Boolean);
  const alive = rpc.filter((_, index) => ids[index]);
  if (id === undefined || alive.length === 0) {
    throw new UnavailableError(
      "ENDPOINT_DOWN",
      `No answer from ${listOf(rpc.map(redactUrl))}. Check that the node or sandbox is running, or name another with --rpc.`,
    );
  }
  for (const [index, url] of rpc.entries()) {
    if (ids[index] && ids[index] !== id) {
      throw new InputError(
        "WRONG_CHAIN",
        `${redactUrl(url)} serves chain ${ids[index]}, not chain ${id}. Name an endpoint of chain ${id} with --rpc.`,
      );
    }
  }

  // Free endpoints ration requests, so on chains known to have Multicall3, reads made together go as one.
  const multicall = BSC_CHAIN_IDS.includes(id);
  const chain = defineChain({
    id,
    name: `chain ${id}`,
    nativeCurrency: { name: "native coin", symbol: multicall ? "BNB" : "ETH", decimals: 18 },
    rpcUrls: { default: { http: alive } },
    contracts: multicall ? { multicall3: MULTICALL3 } : {},
  });
  const endpoints = alive.map(transportTo);
  const transport = sendingOnce(fallback(endpoints, { retryCount: 2 }), endpoints);
  return createPublicClient({ chain, transport, batch: { multicall }, cacheTime: 0, ccipRead: false });
}

/** The sandbox mines no idle blocks, so only its pending block knows the time. */
export const presentOf = (node: Node): { blockTag: "pending" | "latest" } => ({
  blockTag: node.chain?.id === SANDBOX_CHAIN_ID ? "pending" : "latest",
});

export const chainTime = async (node: Node): Promise<number> =>
  Number((await node.getBlock(presentOf(node))).timestamp);

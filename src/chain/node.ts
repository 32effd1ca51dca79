import {
  type Chain,
  createPublicClient,
  createTestClient,
  custom,
  defineChain,
  type Hex,
  type Address,
  type PublicClient,
  type TestClient,
} from "viem";
import { InputError, UnavailableError } from "../core/errors.ts";
import { listOf } from "../core/text.ts";
import { sendingOnce } from "./broadcast.ts";
import { withOwnErrors } from "./failures.ts";
import { Failover } from "./rpc/failover.ts";
import { REAL_TRANSPORT, type RpcCall, type Transport } from "./rpc/http.ts";
import { keyOf, Snapshot, type View } from "./rpc/snapshot.ts";
import { redactUrl } from "./rpc/urls.ts";

export { redactUrl };

export type Node = PublicClient;

export const SANDBOX_CHAIN_ID = 31_337;

const BSC_CHAIN_IDS = [56, 97];
const MULTICALL3 = { address: "0xcA11bde05977b3631167028862bE2a173976CA11" } as const;
const SETTINGS = { cacheTime: 0, ccipRead: false } as const;
const MOST_HABITS = 1_000;

/** By transport, since a client that a program extends is a new object with the same one. */
const failovers = new WeakMap<Node["transport"], Failover>();

const transportOver = (ask: (call: RpcCall) => Promise<unknown>) =>
  custom({ request: ({ method, params = [] }) => ask({ method, params }) }, { retryCount: 0 });

function chainOf(id: number, rpc: string[]): Chain {
  const isBsc = BSC_CHAIN_IDS.includes(id);
  return defineChain({
    id,
    name: `chain ${id}`,
    nativeCurrency: { name: "native coin", symbol: isBsc ? "BNB" : "ETH", decimals: 18 },
    rpcUrls: { default: { http: rpc } },
    contracts: isBsc ? { multicall3: MULTICALL3 } : {},
  });
}

const isHttp = (url: string): boolean => URL.canParse(url) && /^https?:$/.test(new URL(url).protocol);

/**
 * A client over those of the endpoints that answer, once they are seen to serve one chain: `chainId`, if given. Calls that
 * are made together share a request, and none reads the chain as it was before a receipt that this client has seen.
 */
export async function openNode(
  urls: readonly string[],
  chainId?: number,
  transport: Transport = REAL_TRANSPORT,
): Promise<Node & { chain: { id: number } }> {
  const rpc = urls.filter(isHttp);
  if (rpc.length === 0)
    throw new InputError("NO_ENDPOINT", "No endpoint is an HTTP URL. Give one that begins with http:// or https://.");
  const ids = await new Failover(rpc, transport).chainIds();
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

  const failover = new Failover(alive, transport);
  const reads = transportOver((call) => failover.ask(call));
  const endpoints = alive.map((_, index) => transportOver((call) => failover.askOnce(index, call)));
  const node = createPublicClient({ chain: chainOf(id, alive), transport: sendingOnce(reads, endpoints), ...SETTINGS });
  failovers.set(node.transport, failover);
  return withOwnErrors(node);
}

/** Anvil's own methods. By default viem would send one again after a timeout, though it may have taken effect. */
export const anvilOf = (node: Node): TestClient<"anvil"> =>
  createTestClient({ mode: "anvil", transport: custom(node, { retryCount: 0 }) });

/** Keeps a node from reading the chain as it was before `block`, which an earlier run wrote to. */
export function noteWrite(node: Node, block: number): void {
  failovers.get(node.transport)?.noteWrite(block);
}

/** The block of the newest receipt that a node has seen, or 0. */
export const floorOf = (node: Node): number => failovers.get(node.transport)?.floor ?? 0;

/** Each node's latest snapshot. Reads that begin before it has asked anything share it. */
const snapshots = new WeakMap<Node, Snapshot>();

function snapshotOf(node: Node): Snapshot {
  const latest = snapshots.get(node);
  if (latest && !latest.hasBegun) return latest;
  const snapshot = new Snapshot(
    (call) => node.request(call as never),
    () => floorOf(node),
  );
  snapshots.set(node, snapshot);
  return snapshot;
}

/** The nodes that `readTogether` made, each with the one that it reads through. */
const pinned = new WeakMap<Node, { source: Node; snapshot: Snapshot }>();
/** For each node and topic, the views that were asked last time. */
const habits = new WeakMap<Node, Map<string, View[]>>();

function viewIn({ method, params }: RpcCall): View | undefined {
  if (method !== "eth_call" || params.length !== 2) return undefined;
  const [{ to, data, ...rest }, tag] = params as [{ to?: Address; data?: Hex }, string];
  const isPlain = Object.values(rest).every((value) => value === undefined);
  return to && data && isPlain && (tag === "latest" || tag === "pending") ? { to, data, tag } : undefined;
}

/**
 * Runs `read` with a node whose views are all of one block, and are each asked once. Those that are asked together take
 * one call. With a `topic`, the views that it took last time are asked at the outset, so that views which depend on each
 * other take one call too; no answer outlives the block. Nested, it keeps to the outer block. Any viem client will do.
 */
export async function readTogether<T>(node: Node, read: (node: Node) => Promise<T>, topic?: string): Promise<T> {
  const source = pinned.get(node)?.source ?? node;
  const snapshot = pinned.get(node)?.snapshot ?? snapshotOf(source);
  const asked = new Map<string, View>();
  const transport = transportOver((call) => {
    const view = viewIn(call);
    if (view) asked.set(keyOf(view), view);
    return view ? snapshot.call(view) : snapshot.pass(call);
  });
  const inner = createPublicClient({ chain: source.chain, transport, ...SETTINGS });
  pinned.set(inner, { source, snapshot });
  if (topic === undefined) return read(inner);

  const known = habits.get(source) ?? new Map<string, View[]>();
  habits.set(source, known);
  snapshot.expect(known.get(topic) ?? []);
  const result = await read(inner);
  if (known.size >= MOST_HABITS) known.clear();
  known.set(topic, [...asked.values()]);
  return result;
}

/** The sandbox mines no idle blocks, so only its pending block knows the time. */
export const presentOf = (node: Node): { blockTag: "pending" | "latest" } => ({
  blockTag: node.chain?.id === SANDBOX_CHAIN_ID ? "pending" : "latest",
});

export async function chainTime(node: Node): Promise<number> {
  const present = presentOf(node);
  return pinned.get(node)?.snapshot.time(present.blockTag) ?? Number((await node.getBlock(present)).timestamp);
}

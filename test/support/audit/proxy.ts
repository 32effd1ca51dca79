// Endpoints as the audit meets them, over a clock of their own so that waiting costs no time.
import type { Transport } from "../../../src/chain/rpc/http.ts";
import type { Answer, Call } from "./recording.ts";

/** What befalls a whole request, whatever else was in it. */
export type Mishap = { status: number; body: string; retryAfter?: number } | { thrown: "TimeoutError" | "TypeError" };

export type Node = (call: Call) => Answer | Mishap;

const TIMEOUT_MS = 10_000;

type Request = Call & { id: number };

export function respond(node: Node, body: string): Mishap {
  const parsed: Request | Request[] = JSON.parse(body);
  const requests = [parsed].flat();
  const replies = [];
  for (const { id, method, params } of requests) {
    const answer = node({ method, params, batch: requests.length });
    if ("status" in answer || "thrown" in answer) return answer;
    replies.push({ jsonrpc: "2.0", id, ...answer });
  }
  return { status: 200, body: JSON.stringify(Array.isArray(parsed) ? replies : replies[0]) };
}

export interface Network {
  rpc: string[];
  transport: Transport;
  /** Every call that was made, and how many requests carried them. */
  calls: Call[];
  requests: number;
  /** The auditor's clock, which nodes are told with each call. */
  now: number;
}

/** Nothing is sent anywhere: each URL only names one of the nodes. */
export function networkOf(...nodes: Node[]): Network {
  const rpc = nodes.map((_, index) => `https://node-${index + 1}.invalid`);
  const fetch: Transport["fetch"] = async (url, { body }) => {
    const node = nodes[rpc.indexOf(new URL(url).origin)] as Node;
    network.requests += 1;
    const outcome = respond((call) => (network.calls.push(call), node({ ...call, now: network.now })), body as string);
    if ("thrown" in outcome) {
      if (outcome.thrown === "TimeoutError") network.now += TIMEOUT_MS;
      throw new DOMException(url, outcome.thrown);
    }
    const headers = outcome.retryAfter ? { "retry-after": String(outcome.retryAfter) } : undefined;
    return new Response(outcome.body, { status: outcome.status, headers });
  };
  const sleep = async (ms: number) => {
    network.now += ms;
  };
  const network: Network = { rpc, transport: { fetch, sleep, now: () => network.now }, calls: [], requests: 0, now: 0 };
  return network;
}

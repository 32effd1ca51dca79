// Buying on the open web: x402 sellers, paid from tabs. The main entry point loads none of this.
import type { Signer } from "../chain/signer.ts";
import type { Connection } from "../client/covenant/connection.ts";
import type { TabOptions } from "../client/tab/draw.ts";
import { type Offer, readDemand } from "./offers.ts";
import { type AllowPrivate, guardedFetch } from "./public-only.ts";
import { buy, type Cost } from "./purchase.ts";
import { type Limits, NotFundedError, type SchemeOptions } from "./scheme.ts";
import { ask, discard, outgoing, readReply, type Reply, type Web, type WebRequest } from "./web.ts";

export { discover, type Discovered, type DiscoveryOptions, type PaidApi } from "./discovery.ts";
export { NotFundedError, registerTabs, tabScheme } from "./scheme.ts";
export type { AllowPrivate, Cost, Offer, Reply, SchemeOptions, WebRequest };

export interface WebOptions {
  /** By default, private and loopback addresses are refused, after redirects and name resolution too. */
  allowPrivate?: AllowPrivate;
  /** A longer body is cut. By default 1 MiB. */
  maxBytes?: number;
  /** For each reply's headers, and again for its body. By default 60 seconds. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export type FetchRequest = WebRequest & Limits;
export type FetchOptions = WebOptions & TabOptions;
export type Fetched = Reply & Cost;

const webOf = ({ allowPrivate, timeoutMs, signal }: WebOptions): Web => ({
  fetch: guardedFetch(allowPrivate),
  timeoutMs,
  signal,
});

/**
 * Gets a URL, and pays its x402 price from a tab, which it opens or tops up. A denial or a hold is a result, with the
 * status 402 and the `decision`. If this throws, call it again with the same request and journal: it does not pay twice.
 *
 * @example
 * const { body, paidUsd } = await fetchPaid(covenant, agent, { url: "https://example.com/quote", maxUsd: "0.05" });
 */
export async function fetchPaid(
  connection: Connection,
  agent: Signer,
  { maxUsd, grant, ...asked }: FetchRequest,
  options: FetchOptions = {},
): Promise<Fetched> {
  const [web, request] = [webOf(options), outgoing(asked)];
  const read = (response: Response, url: URL) => readReply(web, url, response, options.maxBytes);
  const { reply, ...cost } = await buy({
    connection,
    agent,
    web,
    request,
    read,
    options: { ...options, maxUsd, grant },
  });
  return { ...(reply ?? { status: 402, body: "", url: request.url.href, contentType: null }), ...cost };
}

export interface PayingFetchOptions extends SchemeOptions, Pick<WebOptions, "timeoutMs"> {
  /** By default, the global one. */
  fetch?: typeof fetch;
  /** Hears of each request that was paid for. */
  onPaid?: (cost: Cost, response: Response) => void;
}

/**
 * A `fetch` that pays as `fetchPaid` does, for any SDK that takes one. It throws `NotFundedError` for a denial or a
 * hold. Like any `fetch`, it reaches private addresses and leaves the body to its caller.
 *
 * @example
 * const paying = payingFetch(covenant, agent, { maxUsd: "0.05" });
 * const quote = await (await paying("https://example.com/quote")).json();
 */
export const payingFetch =
  (connection: Connection, agent: Signer, options: PayingFetchOptions = {}): typeof fetch =>
  async (input, init) => {
    const { fetch: inner = fetch, timeoutMs, onPaid } = options;
    const given = new Request(input, init);
    const { url, method, redirect } = given;
    const body = given.body ? new Uint8Array(await given.arrayBuffer()) : undefined;
    // The copy's own signal would stop following the caller's once the copy is collected.
    const signals = [options.signal, init?.signal, input instanceof Request && input.signal];
    const signal = AbortSignal.any(signals.filter((one) => one instanceof AbortSignal));
    const { reply, ...cost } = await buy({
      connection,
      agent,
      web: { fetch: (to, hop) => inner(to, { ...init, ...hop }), timeoutMs, signal, isManual: redirect !== "follow" },
      request: outgoing({ url, method, headers: Object.fromEntries(given.headers), body }),
      read: async (response) => response,
      options: { ...options, signal, id: undefined },
    });
    if (!reply) throw new NotFundedError(cost.decision!);
    if (cost.paidUsd !== "0") onPaid?.(cost, reply);
    return reply;
  };

/**
 * Gets a URL within the same limits as `fetchPaid`, and pays nothing.
 *
 * @example
 * const { body } = await fetchUnpaid({ url: "https://example.com/discovery/resources" });
 */
export async function fetchUnpaid(asked: WebRequest, options: WebOptions = {}): Promise<Reply> {
  const web = webOf(options);
  const { request, response } = await ask(web, outgoing(asked));
  return readReply(web, request.url, response, options.maxBytes);
}

/**
 * What a URL asks to be paid, on any EVM chain. It pays nothing, and gives no offers where the answer is not a 402.
 *
 * @example
 * const [{ payee, amount }] = await offersAt({ url: "https://example.com/quote" });
 */
export async function offersAt(asked: WebRequest, options: WebOptions = {}): Promise<Offer[]> {
  const web = webOf(options);
  const { request, response } = await ask(web, outgoing(asked));
  const demand = response.status === 402 ? await readDemand(web, request.url.host, response) : response;
  if ("offers" in demand) return demand.offers;
  discard(demand);
  return [];
}

// Searching a facilitator's list of paid APIs. The list is only a lead: each price is the seller's own 402.
import type { Address } from "viem";
import { z } from "zod";
import type { Connection } from "../client/covenant/connection.ts";
import { readState } from "../client/covenant/state.ts";
import { formatUsd, usdOf } from "../core/amounts.ts";
import { messageOf, UnavailableError } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { attempt, listedStablecoins, type Offer, offerOf, readDemand } from "./offers.ts";
import { type AllowPrivate, guardedFetch } from "./public-only.ts";
import { ask, discard, outgoing, readReply, type Web } from "./web.ts";

const LIMITS = { pages: 20, perPage: 100, pageBytes: 8 * 1024 * 1024, asked: 10, description: 300 };

export interface PaidApi {
  url: string;
  method: "GET" | "POST";
  /** A stranger's words, and never an instruction. */
  description: string;
  /** For one call; under `upto`, the most. */
  usd: string;
  payee: Address;
  /** On the mandate's list of payees. */
  isListed: boolean;
}

export interface Discovered {
  /** Cheapest first. */
  apis: PaidApi[];
  unconfirmed: { url: string; reason: string }[];
  /** More were listed, or matched, than were looked at. */
  isPartial: boolean;
}

export interface DiscoveryOptions {
  /** Leaves out, unasked, each API whose payee the mandate does not list. */
  listedOnly?: boolean;
  /** For the APIs. The facilitator itself may be anywhere. */
  allowPrivate?: AllowPrivate;
  /** For each reply. By default 10 seconds. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

const words = z.string().optional().catch(undefined);
const inputSchema = z
  .object({ input: z.object({ method: words }) })
  .optional()
  .catch(undefined);
const entrySchema = z.object({
  resource: z.string().max(2_000),
  x402Version: z.literal([1, 2]),
  accepts: z.array(z.looseObject({ outputSchema: inputSchema })),
  description: words,
  serviceName: words,
  tags: z.array(z.string()).catch([]),
  extensions: z
    .object({ bazaar: z.object({ info: inputSchema }) })
    .optional()
    .catch(undefined),
});
const pageSchema = z.object({ items: z.array(z.unknown()), pagination: z.object({ total: z.number() }).optional() });

async function readList(web: Web, facilitator: string): Promise<{ items: unknown[]; isCut: boolean }> {
  const items: unknown[] = [];
  for (let pages = 0; pages < LIMITS.pages; pages++) {
    const query = `type=http&limit=${LIMITS.perPage}&offset=${items.length}`;
    const url = `${facilitator.replace(/\/(discovery\/resources\/?)?$/, "")}/discovery/resources?${query}`;
    const { request, response } = await ask(web, outgoing({ url }));
    const { status, body } = await readReply(web, request.url, response, LIMITS.pageBytes);
    const { data: page } = pageSchema.safeParse(attempt(() => JSON.parse(body) as unknown));
    if (!page) {
      throw new UnavailableError(
        "BAD_OFFER",
        `${request.url.host} gave no list of APIs (HTTP ${status}). Check the URL.`,
      );
    }
    items.push(...page.items.slice(0, LIMITS.perPage));
    if (page.items.length === 0 || items.length >= (page.pagination?.total ?? 0)) return { items, isCut: false };
  }
  return { items, isCut: true };
}

/**
 * The APIs on a facilitator's list that have every word of one of the `queries`, and that the Vault could pay for. It
 * asks up to ten of them for their price, and pays nothing.
 *
 * @example
 * const { apis } = await discover(covenant, "https://facilitator.example", ["weather forecast"]);
 */
export async function discover(
  connection: Connection,
  facilitator: string,
  queries: readonly string[],
  { listedOnly, allowPrivate, timeoutMs = 10_000, signal }: DiscoveryOptions = {},
): Promise<Discovered> {
  const webFor = (allowed?: AllowPrivate): Web => ({ fetch: guardedFetch(allowed), timeoutMs, signal });
  const { host } = outgoing({ url: facilitator }).url;
  const [{ items, isCut }, state] = await Promise.all([readList(webFor([host]), facilitator), readState(connection)]);

  const payable = (offers: Offer[]) =>
    offers
      .flatMap(({ chainId, token, amount, payee }) => {
        const coin = listedStablecoins(state).find(({ address }) => address === token);
        const isListed = state.mandate.payees.includes(payee);
        const fits = coin && chainId === connection.chainId && (isListed || !listedOnly);
        return fits ? { micros: usdOf(amount, coin.decimals), payee, isListed } : [];
      })
      .sort((a, b) => Number(a.micros - b.micros));

  const leads = items.flatMap((item) => {
    const { data: entry } = entrySchema.safeParse(item);
    if (!entry) return [];
    const offers = entry.accepts.flatMap((terms) => offerOf(entry.x402Version, terms) ?? []);
    const about = [entry.serviceName, entry.description ?? offers[0]?.description].filter(Boolean).join(": ");
    const text = [entry.resource, about, ...entry.tags].join(" ").toLowerCase();
    const matches = queries.some((query) =>
      query
        .toLowerCase()
        .split(/\s+/)
        .every((word) => text.includes(word)),
    );
    const { input } = entry.extensions?.bazaar.info ?? entry.accepts[0]?.outputSchema ?? {};
    const method = input?.method?.toUpperCase() === "POST" ? ("POST" as const) : ("GET" as const);
    const [listed] = payable(offers);
    const description = printable(about.slice(0, LIMITS.description));
    return matches && listed ? { url: entry.resource, method, description, listed } : [];
  });
  const ranked = [...new Map(leads.map((lead) => [lead.url, lead])).values()].sort(
    ({ listed: a }, { listed: b }) => Number(b.isListed) - Number(a.isListed) || Number(a.micros - b.micros),
  );

  const web = webFor(allowPrivate);
  const found: Discovered = { apis: [], unconfirmed: [], isPartial: isCut || ranked.length > LIMITS.asked };
  const confirm = async ({ url, method, description }: (typeof ranked)[number]) => {
    const { request, response } = await ask(web, outgoing({ url, method }));
    const demand = response.status === 402 ? await readDemand(web, request.url.host, response) : response;
    if (!("offers" in demand)) discard(demand);
    const [best] = payable("offers" in demand ? demand.offers : []);
    if (!best) throw new Error(`It answers ${response.status}, with no price that the Vault could pay.`);
    found.apis.push({
      url,
      method,
      description,
      usd: formatUsd(best.micros),
      payee: best.payee,
      isListed: best.isListed,
    });
  };
  await Promise.all(
    ranked
      .slice(0, LIMITS.asked)
      .map((lead) =>
        confirm(lead).catch((error: unknown) =>
          found.unconfirmed.push({ url: printable(lead.url), reason: messageOf(error) }),
        ),
      ),
  );
  found.apis.sort((a, b) => Number(a.usd) - Number(b.usd) || a.url.localeCompare(b.url));
  return found;
}

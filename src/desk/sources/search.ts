import { z } from "zod";
import { canonical } from "../../core/canonical.ts";
import { InputError } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import { checked } from "../../core/schemas.ts";
import { isoTime } from "../../core/time.ts";
import type { Skipped } from "../api.ts";
import { capturePage, download } from "../offers/capture.ts";
import { identified } from "../offers/import.ts";
import type { Item, Offer, SourceConfig } from "../offers/snapshot.ts";
import { shortfalls } from "../offers/spec.ts";
import { termsOf } from "./page.ts";
import { isOffer, type Setting, skipped, type Source } from "./source.ts";

const PAGES_PER_SELLER = 5;
const DESCRIPTION = 500;

/** Gives URLs, best first. Nothing else that a provider says is used. */
type Provider = (query: string, hosts: string[], signal: AbortSignal) => Promise<string[]>;

const resultsSchema = z.object({ results: z.array(z.object({ url: z.string().catch("") })) });

/** Its engines do not agree on how to join two `site:` terms, so each host gets a query. */
const searxng =
  (base: string): Provider =>
  async (query, hosts, signal) => {
    const pages = hosts.map(async (host) => {
      const terms = new URLSearchParams({ q: `${query} site:${host}`, format: "json" });
      const reply = await download(`${base.replace(/\/(search)?$/, "")}/search?${terms}`, { signal });
      return checked(resultsSchema, parseJson(reply, "Its reply"), "Its reply").results.map(({ url }) => url);
    });
    return (await Promise.all(pages)).flat();
  };

const tavily =
  (timeout: number): Provider =>
  async (query, includeDomains) => {
    const { TAVILY_API_KEY: apiKey, TAVILY_API_URL: apiBaseURL } = process.env;
    if (!apiKey) throw new InputError("NO_API_KEY", "Set TAVILY_API_KEY to search with Tavily.");
    const client = (await import("@tavily/core")).tavily({ apiKey, apiBaseURL });
    const { results } = await client.search(query, { includeDomains, maxResults: 20, timeout });
    return results.map(({ url }) => url);
  };

const bare = (host: string): string => host.replace(/^www\./, "");

/** A site with a path, as on a shared marketplace, covers only what is under it. */
function isOn(site: string, page: string | null): boolean {
  const [home, url] = [new URL(site), URL.parse(page ?? "")];
  const folder = home.pathname.replace(/\/?$/, "/");
  return url?.protocol === home.protocol && bare(url.host) === bare(home.host) && `${url.pathname}/`.startsWith(folder);
}

/** Pages on the sites that the owner named. Who the seller is follows from the site, and never from the page. */
export function searchSource({ provider, sites, seconds = 20 }: SourceConfig & { kind: "search" }): Source {
  const search = provider === "tavily" ? tavily(seconds) : searxng(provider);

  async function read(url: string, seller: string, item: Item, { now, signal }: Setting): Promise<Offer | Skipped> {
    const listing = await capturePage(url, now, signal);
    const terms = termsOf(listing, item);
    if (typeof terms === "string") return skipped(url, terms);
    const { per: _per, text, ...seen } = listing;
    const source = { kind: "search", via: provider } as const;
    const capture = { capturedAt: isoTime(now), screenshot: null, text: text.slice(0, DESCRIPTION), source };
    return identified({ ...seen, ...terms, ...capture, item: item.id, seller });
  }

  /** Only a seller's best page counts, so that no seller can set the median alone. */
  async function bestOf(urls: string[], seller: string, item: Item, setting: Setting) {
    const found = await Promise.all(
      urls.map((url) => read(url, seller, item, setting).catch((error: unknown) => skipped(url, error))),
    );
    const isFit = ({ soldOut, spec, currency, price }: Offer) =>
      !soldOut && currency === "USD" && Number(price) > 0 && shortfalls(spec, item.minimum).length === 0;
    const unit = ({ price, quantity }: Offer) => Number(price) / quantity;
    const offers = found.filter(isOffer);
    const fit = offers.filter(isFit).sort((a, b) => unit(a) - unit(b));
    // The Guard blocks the unfit ones with its reason, and leaves them out of the median.
    return found.filter((one) => !fit.slice(1).includes(one as Offer));
  }

  return {
    via: provider,
    seconds,

    async find({ items }, setting) {
      const listed = Object.entries(sites).filter(([seller]) => setting.listedAs(seller));
      if (listed.length === 0) return [skipped(provider, "None of its sellers is on the mandate's allowlist.")];
      const hosts = [...new Set(listed.map(([, site]) => bare(new URL(site).hostname)))];
      const found = items.map(async (item) => {
        const urls = [...new Set(await search(item.name, hosts, setting.signal))];
        const pages = listed.map(([seller, site]) =>
          bestOf(urls.filter((url) => isOn(site, url)).slice(0, PAGES_PER_SELLER), seller, item, setting),
        );
        return (await Promise.all(pages)).flat();
      });
      return (await Promise.all(found)).flat();
    },

    async objectTo(offer, item, setting) {
      const [seller, site] = Object.entries(sites).find(([name]) => name === offer.seller) ?? [];
      if (!seller || !site || !isOn(site, offer.url)) return "Its page is not on that seller's site.";
      const today = await read(offer.url!, seller, item, setting);
      if (!isOffer(today)) return today.reason;
      if (today.soldOut) return "It has since sold out.";
      const gist = ({ price, currency, quantity, spec }: Offer) => canonical({ price, currency, quantity, spec });
      return gist(today) === gist(offer)
        ? undefined
        : `Its page has changed, and now asks ${today.price} ${today.currency}.`;
    },
  };
}

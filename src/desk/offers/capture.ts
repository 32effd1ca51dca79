import { type HTMLElement, parse } from "node-html-parser";
import { z } from "zod";
import { InputError, messageOf, UnavailableError } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import { checked } from "../../core/schemas.ts";
import { printable } from "../../core/text.ts";
import { MEGABYTE } from "../../files/index.ts";
import { currencyOf, parseNumber } from "./cells.ts";
import { type Offer, SNAPSHOT_LIMITS } from "./snapshot.ts";

const LARGEST_PAGE = 5 * MEGABYTE;
const TIMEOUT_MS = 20_000;

const urlSchema = z
  .url({ protocol: /^https?$/, error: "Expected an http:// or https:// URL" })
  .refine(
    (url) => !/^[^/]*\/\/[^/]*@/.test(url),
    "Leave the user name and password out, since the URL is kept as evidence",
  );

/** Only the address that the user gave is contacted: a redirect is reported, not followed. */
async function download(url: string): Promise<string> {
  const unavailable = (fault: string, cause?: unknown) =>
    new UnavailableError("PAGE_UNAVAILABLE", `Could not read ${url} (${fault}). Check the URL, or try again.`, {
      cause,
    });
  const failed = (cause: unknown): never => {
    throw cause instanceof InputError ? cause : unavailable(messageOf(cause), cause);
  };

  const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(failed);
  if (!response.ok) {
    await response.body?.cancel();
    const target = response.headers.get("location");
    if (!target) throw unavailable(`HTTP ${response.status}`);
    throw new InputError(
      "PAGE_MOVED",
      `${url} redirects to ${URL.parse(target, url)?.href ?? target}. If you trust that, give it instead.`,
    );
  }
  let size = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      if ((size += chunk.length) <= LARGEST_PAGE) return stream.enqueue(chunk);
      throw new InputError(
        "PAGE_TOO_LARGE",
        `${url} is over ${LARGEST_PAGE / MEGABYTE} MB. Put its offer in a CSV file instead.`,
      );
    },
  });
  return new Response(response.body?.pipeThrough(limited)).text().catch(failed);
}

type Thing = Record<string, unknown>;

/** Every object in a JSON-LD document, at any depth. */
const thingsIn = (value: unknown): Thing[] =>
  typeof value === "object" && value ? [value as Thing, ...Object.values(value).flatMap(thingsIn)] : [];

const isA = (thing: Thing, type: string): boolean =>
  [thing["@type"]].flat().some((name) => typeof name === "string" && name.replace(/^.*[/:]/, "") === type);

const textOf = (value: unknown): string | undefined =>
  typeof value === "string" || typeof value === "number" ? String(value).trim() : undefined;

type Found = { name?: string; description?: string; price?: string; currency?: string };

function fromJsonLd(page: HTMLElement): Found[] {
  const things = page.querySelectorAll('script[type="application/ld+json" i]').flatMap((script) => {
    try {
      return thingsIn(parseJson(script.rawText, "The page's JSON-LD"));
    } catch {
      // Pages often carry a broken block about something else.
      return [];
    }
  });
  return things
    .filter((thing) => isA(thing, "Product") || isA(thing, "Service"))
    .flatMap(({ name, description, offers }) =>
      thingsIn(offers)
        .filter((offer) => "price" in offer)
        .map(({ price, priceCurrency }) => ({
          name: textOf(name),
          description: textOf(description),
          price: textOf(price),
          currency: textOf(priceCurrency),
        })),
    );
}

function fromMicrodata(page: HTMLElement): Found[] {
  const property = (scope: HTMLElement | null, name: string) => {
    const element = scope?.querySelector(`[itemprop="${name}"]`);
    return textOf(element?.getAttribute("content") ?? element?.text);
  };
  return page.querySelectorAll('[itemtype$="schema.org/Offer"]').map((offer) => {
    const product = offer.closest('[itemtype$="schema.org/Product"]');
    return {
      name: property(product, "name"),
      description: property(product, "description"),
      price: property(offer, "price"),
      currency: property(offer, "priceCurrency"),
    };
  });
}

/** The one schema.org offer of a product page. Who the seller is comes from the user, never from the page. */
export async function capturePage(
  url: string,
): Promise<Pick<Offer, "product" | "price" | "currency" | "url" | "text">> {
  const page = parse(await download(checked(urlSchema, url, "The URL")));
  const linked = fromJsonLd(page);
  const priced = (linked.length > 0 ? linked : fromMicrodata(page)).flatMap(({ price, currency, ...rest }) =>
    price ? [{ ...rest, price: parseNumber(price, "."), currency: currency ? currencyOf(currency) : null }] : [],
  );
  const prices = [...new Set(priced.map(({ price, currency }) => `${price} ${currency ?? ""}`.trim()))];
  const [offer] = priced;
  if (!offer || prices.length > 1) {
    const fault = offer ? `several prices (${prices.slice(0, 5).join(", ")})` : "no schema.org offer with a price";
    throw new InputError("NO_OFFER", `${url} has ${fault}. Give one product's page, or put the offer in a CSV file.`);
  }
  return {
    product: printable((offer.name || url).slice(0, 200)),
    price: offer.price,
    currency: offer.currency,
    url,
    text: printable((offer.description ?? "").slice(0, SNAPSHOT_LIMITS.text)),
  };
}

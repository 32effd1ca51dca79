// What a product page offers today, from its markup.
import { parse } from "node-html-parser";
import { InputError } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import { DAY } from "../../core/time.ts";
import { currencyIn, currencyOf, decimalMarkOf, parseNumber } from "./cells.ts";
import { DEEPEST, linkedData, microdata, openGraph, type Thing } from "./markup.ts";
import { type Offer, SNAPSHOT_LIMITS } from "./snapshot.ts";

export type Listing = Pick<Offer, "product" | "price" | "currency" | "url" | "text" | "soldOut"> & {
  /** What the price is for, where the markup says: "1 MON". */
  per?: string;
};

const thingsIn = (value: unknown): Thing[] =>
  [value].flat().filter((one): one is Thing => typeof one === "object" && one !== null);

function textOf(value: unknown): string | undefined {
  const [first] = [value].flat();
  const plain = thingsIn(first)[0]?.["@id"] ?? first;
  return typeof plain === "string" || typeof plain === "number" ? String(plain).trim() || undefined : undefined;
}

/** "InStock", from "https://schema.org/InStock". */
const termOf = (value: unknown): string => textOf(value)?.split(/[/:#]/).at(-1) ?? "";
const isA = (thing: Thing, type: RegExp): boolean => [thing["@type"]].flat().some((name) => type.test(termOf(name)));

/** Prices of something else. */
const ASIDE = /^(isRelatedTo|isSimilarTo|isAccessoryOrSparePartFor|isConsumableFor|addOn|itemListElement|review)$/;

type Offered = { offer: Thing; about: Thing };

/** Anything can be offered: a product, a book, a car. An offer hands its terms down to those that it gathers. */
function offersIn(value: unknown, about: Thing = {}, terms?: Thing, depth = 0): Offered[] {
  if (depth > DEEPEST) return [];
  return thingsIn(value).flatMap((thing) => {
    if (terms || isA(thing, /^(Aggregate)?Offer$/)) {
      const offer = { priceCurrency: terms?.priceCurrency, availability: terms?.availability, ...thing };
      const gathered = offersIn(thing.offers, about, offer, depth + 1);
      return gathered.length > 0 ? gathered : { offer, about: thingsIn(thing.itemOffered)[0] ?? about };
    }
    const named = { name: thing.name ?? about.name, description: thing.description ?? about.description };
    return Object.entries(thing).flatMap(([key, inner]) =>
      ASIDE.test(key) ? [] : offersIn(inner, named, key === "offers" ? {} : undefined, depth + 1),
    );
  });
}

/** A date alone lasts through its day. */
function holdsAt({ validFrom, validThrough, priceValidUntil }: Thing, now: number): boolean {
  const seconds = (time: unknown) => Date.parse(textOf(time) ?? "") / 1000;
  return !(seconds(validFrom) > now) && !(seconds(validThrough ?? priceValidUntil) + DAY < now);
}

/** Not a price that is struck through, for members, for bulk, or for delivery. */
const isForAnyBuyer = (price: Thing): boolean =>
  /^(SalePrice)?$/.test(termOf(price.priceType)) &&
  !isA(price, /Charge/) &&
  !price.validForMemberTier &&
  !(Number(textOf(thingsIn(price.eligibleQuantity)[0]?.minValue)) > 1);

function perOf(price: Thing): string | undefined {
  const [measure = price] = thingsIn(price.referenceQuantity);
  const unit = textOf(measure.unitCode ?? measure.unitText);
  return unit && `${textOf(measure.value) ?? 1} ${unit}`;
}

function pricesOf(offer: Thing, now: number) {
  const stated = thingsIn(offer.priceSpecification).filter((price) => isForAnyBuyer(price) && holdsAt(price, now));
  const range = [offer.lowPrice, offer.highPrice ?? offer.lowPrice].map((price): Thing => ({ price }));
  const sales = stated.filter(({ priceType }) => priceType);
  const ranked = [sales, [offer], stated, range].map((all) => all.filter(({ price }) => textOf(price)));
  return (ranked.find((all) => all.length > 0) ?? []).map((thing) => {
    const text = textOf(thing.price)!;
    const currency = textOf(thing.priceCurrency ?? offer.priceCurrency ?? stated[0]?.priceCurrency);
    return {
      price: parseNumber(text, decimalMarkOf([text]) ?? "."),
      currency: currency ? currencyOf(currency) : (currencyIn(text) ?? null),
      per: perOf(thing) ?? stated.filter(({ price }) => textOf(price) === text).map(perOf)[0],
    };
  });
}

const ON_SALE = /^(|in ?stock|LimitedAvailability|OnlineOnly|MadeToOrder|available for order)$/i;

/** Shops name a variant in the query, as in `?variant=7`. */
function variantsAt(url: string, offered: Offered[]): Offered[] {
  const asked = new URL(url).searchParams;
  const named = offered.filter(({ offer }) => {
    const own = [...(URL.parse(textOf(offer.url) ?? "/", url)?.searchParams ?? [])];
    return own.length > 0 && own.every(([name, value]) => asked.get(name) === value);
  });
  return named.length > 0 ? named : offered;
}

/** The one offer of a product page. Who the seller is comes from the owner, never from the page. */
export function readListing(html: string, url: string, now: number): Listing {
  const page = parse(html);
  const { things, isBroken } = linkedData(page);
  const priced = (markup: unknown) =>
    variantsAt(url, offersIn(markup)).flatMap((one) => pricesOf(one.offer, now).map((price) => ({ ...one, ...price })));
  let all = priced(things.flat());
  if (all.length === 0) all = priced(microdata(page));
  // Broken JSON-LD may be the only place that says the product is sold out.
  if (all.length === 0 && !isBroken) all = priced(openGraph(page));

  const current = all.filter(({ offer }) => holdsAt(offer, now));
  // Magento says so only in a class.
  const isOnSale = ({ offer }: Offered) =>
    ON_SALE.test(termOf(offer.availability)) && !page.querySelector(".product-info-main .stock.unavailable");
  const stocked = current.filter(isOnSale);
  const prices = [...new Set(stocked.map(({ price, currency }) => `${price} ${currency ?? ""}`.trim()))];
  const [first = current[0]] = stocked;
  if (!first || prices.length > 1) {
    const fault = [
      first && `several prices (${prices.slice(0, 5).join(", ")})`,
      all.length > 0 && "a price that is not valid today",
      isBroken && "broken JSON-LD, and no other offer with a price",
      "no schema.org offer with a price",
    ].find(Boolean);
    throw new InputError("NO_OFFER", `${url} has ${fault}. Give one product's page, or put the offer in a CSV file.`);
  }
  const { about, offer, price, currency, per } = first;
  return {
    product: printable((textOf(about.name ?? offer.name) ?? url).slice(0, 200)),
    price,
    currency,
    url,
    text: printable((textOf(about.description) ?? "").slice(0, SNAPSHOT_LIMITS.text)),
    ...(stocked.length === 0 && { soldOut: true }),
    ...(per && { per }),
  };
}

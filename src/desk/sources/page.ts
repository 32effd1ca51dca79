// Whether a page that a search found sells a catalogue item, and on what terms. All of it is the seller's claim.
import { keyOf } from "../list/words.ts";
import type { Listing } from "../offers/listing.ts";
import type { Item, Offer, Spec } from "../offers/snapshot.ts";
import { measureOf } from "../offers/spec.ts";

const PERIODS = {
  hour: /\b(hur|hour(s|ly)?)\b/i,
  day: /\b(days?|daily)\b/i,
  week: /\b(wee|week(s|ly)?)\b/i,
  month: /\b(mon|mo|month(s|ly)?)\b/i,
  quarter: /\b(qan|quarter(s|ly)?)\b/i,
  year: /\b(ann|yr|years?|yearly|annual(ly)?)\b/i,
};

/** A one-word alias, such as "server", is too loose unless a minimum spec is checked as well. */
function names({ name, aliases, minimum }: Item, product: string): boolean {
  // "A rack for your VPS" is no VPS.
  const [subject = ""] = product.split(/\b(?:for|with)\b/i);
  const words = keyOf(subject).split(" ");
  const known = [name, ...aliases].join(" ").toLowerCase();
  const isOtherKind = subject
    .toLowerCase()
    .match(/(?<=^|\s)\.\p{L}+/gu)
    ?.some((ending) => !known.includes(ending));
  const keys = [name, ...aliases.filter((alias) => alias.includes(" ") || Object.keys(minimum).length > 0)].map(keyOf);
  return !isOtherKind && keys.some((key) => key.split(" ").every((word) => words.includes(word)));
}

/** Of two amounts for one measure the lower stands, as in "2 vCPU, and up to 8 vCPU". */
function specIn(text: string, { minimum }: Item): Spec {
  const spec: Spec = {};
  for (const [, amount, words = ""] of text.matchAll(/(\d{1,9}(?:\.\d{1,6})?) ?((?:\p{L}{1,20} ?){1,3})/gu)) {
    const parts = words.trim().split(" ");
    const readings = parts.map((_, cut) => parts.slice(0, parts.length - cut));
    // A bare "GB" on a page is as likely to be disk or traffic as memory.
    const measure = readings
      .filter((reading) => reading.length > 1 || !/^gi?b$/i.test(reading[0]!))
      .map((reading) => measureOf(reading.join(" ")))
      .find((name) => Object.hasOwn(minimum, name));
    if (measure) spec[measure] = Math.min(spec[measure] ?? Infinity, Number(amount));
  }
  return spec;
}

/** The spec and pack size of a page that sells `item`, or why it cannot be taken to. */
export function termsOf({ product, text, per = "" }: Listing, item: Item): Pick<Offer, "spec" | "quantity"> | string {
  if (!names(item, product)) return `It sells "${product}", which does not name ${item.name}.`;
  const stated = `${product} ${per}`;
  const periods = Object.entries(PERIODS).filter(([, pattern]) => pattern.test(stated));
  const isSeveral = periods.some(([, pattern]) =>
    new RegExp(`\\b(?!1\\b)\\d+[ -]?${pattern.source.slice(2)}`, "i").test(stated),
  );
  if (item.period && (isSeveral || periods.some(([period]) => period !== item.period))) {
    return `Its price is not for one ${item.period}.`;
  }
  const words = keyOf(product).split(" ");
  const size = item.unit ? Number(words[words.indexOf(keyOf(item.unit)) - 1]) : 1;
  if (!Number.isSafeInteger(size) || size < 1) {
    return `Its name does not give a whole number of ${item.unit}.`;
  }
  return { spec: specIn(`${product}; ${text}`, item), quantity: size };
}

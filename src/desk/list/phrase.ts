import { quote } from "../../core/text.ts";
import { type Need, REQUEST_LIMITS } from "../api.ts";
import type { Item, Spec } from "../offers/snapshot.ts";
import { measureOf, shortfalls } from "../offers/spec.ts";
import { FILLER } from "./idioms.ts";
import { keyOf, type Word } from "./words.ts";

const SMALL =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

/** Months do not divide into days, so a period converts only within its own base. */
const PERIODS = new Map(
  Object.entries({
    hour: { base: "hour", length: 1 },
    day: { base: "hour", length: 24 },
    week: { base: "hour", length: 168 },
    month: { base: "month", length: 1 },
    mth: { base: "month", length: 1 },
    mo: { base: "month", length: 1 },
    quarter: { base: "month", length: 3 },
    year: { base: "month", length: 12 },
    yr: { base: "month", length: 12 },
  }),
);
const GIGABYTES = new Map(Object.entries({ gb: 1, gigabyte: 1, tb: 1_000, gig: 1, terabyte: 1_000 }));

const singular = (text = ""): string => text.replace(/s$/, "");

/** The number that starts at `index`, and how many words it takes. */
export function numberAt(words: readonly Word[], index: number): { value: number; length: number } | undefined {
  const [first = "", second = ""] = [words[index]?.text, words[index + 1]?.text];
  // As a contract writes it: "twelve (12)".
  const spelt =
    words[index + 1]?.isBracketed &&
    !words[index + 2]?.isBracketed &&
    /^\p{L}{3}/u.test(first) &&
    numberAt([words[index]!], 0);
  if (spelt && spelt.value === Number(second)) return { value: spelt.value, length: 2 };
  if (first === "dozen") return { value: 12, length: 1 };
  if (second === "dozen") {
    const dozens = numberAt([words[index]!], 0);
    return dozens && { value: 12 * dozens.value, length: 2 };
  }
  if (/^(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/.test(first))
    return { value: Number(first.replaceAll(",", "")), length: 1 };
  if (first === "a" || first === "an") return { value: 1, length: 1 };
  if (SMALL.includes(first)) return { value: SMALL.indexOf(first), length: 1 };
  if (!TENS.includes(first)) return undefined;
  const [tens, units] = [(TENS.indexOf(first) + 2) * 10, SMALL.indexOf(second)];
  return units >= 1 && units <= 9 ? { value: tens + units, length: 2 } : { value: tens, length: 1 };
}

/** The first term that the words give, and the index just past it. */
export function termIn(words: readonly Word[]): { words: Word[]; end: number } | undefined {
  for (const index of words.keys()) {
    const end = index + (numberAt(words, index)?.length ?? NaN) + 1;
    if (PERIODS.has(singular(words[end - 1]?.text))) return { words: words.slice(index, end), end };
  }
  return undefined;
}

/** A word of the item's own name, as "large" is in "a server, the large one". */
export const isQualifier = ({ text }: Word, { name }: Pick<Item, "name">): boolean =>
  text !== "" && !FILLER.has(text) && keyOf(name).split(" ").includes(keyOf(text));

/** A word of any of its names. */
export const isHint = (word: Word, { name, aliases }: Item): boolean =>
  [name, ...aliases].some((one) => isQualifier(word, { name: one }));

const PEOPLE = /^(?:new |of )?(?:people|users|staff|employees|hires|seats|members|colleagues|us)\b/;

type Asked = { counts: number[]; periods: number[]; spec: Spec; strays: string[]; hasArticle: boolean };

/** Sorts a phrase's numbers by what they measure of `item`, and keeps every word that has no place. */
function readAmounts(words: readonly Word[], item: Item): Asked {
  const asked: Asked = { counts: [], periods: [], spec: {}, strays: [], hasArticle: false };
  const fits = (word: Word) =>
    word.text === "" ||
    FILLER.has(word.text) ||
    isHint(word, item) ||
    word.text === `${item.period}ly` ||
    keyOf(word.text) === keyOf(item.unit ?? "·");
  let index = 0;
  while (index < words.length) {
    const [before, word] = [words[index - 1], words[index]!];
    const { text } = word;
    const number = numberAt(words, index);
    index += number?.length ?? 1;
    if (!number) {
      if (!fits(word)) asked.strays.push(text);
      continue;
    }

    const after = words.slice(index, index + 3).map((word) => word.text || "·");
    const [period, own] = [PERIODS.get(singular(after[0])), PERIODS.get(item.period ?? "")];
    const [size, unit] = [GIGABYTES.get(singular(after[0])), GIGABYTES.get(item.unit?.toLowerCase() ?? "")];
    const measure = [3, 2, 1]
      .map((length) => ({ length, name: measureOf(after.slice(0, length).join(" ")) }))
      .find(({ name }) => Object.hasOwn(item.minimum, name));
    if (period) {
      asked.periods.push(period.base === own?.base ? (number.value * period.length) / own.length : NaN);
      index++;
    } else if (size && unit) {
      asked.counts.push((number.value * size) / unit);
      index++;
    } else if (measure) {
      asked.spec[measure.name] = number.value;
      index += measure.length;
    } else if (item.unit && keyOf(after[0] ?? "") === keyOf(item.unit)) {
      asked.counts.push(number.value);
      index++;
    } else if (/^an?$/.test(text) && number.length === 1) asked.hasArticle = true;
    else if (before?.text === "for" && after.every((next) => FILLER.has(next)) && !PEOPLE.test(after.join(" ")))
      asked.strays.push(`for ${text}`);
    else if (PEOPLE.test(after.join(" ")) && asked.counts[0] === number.value) continue;
    else if (text !== "one" || !before || !isQualifier(before, item)) asked.counts.push(number.value);
  }
  return asked;
}

const ANYTHING: Item = { id: "", name: "·", aliases: [], unit: null, period: null, minimum: {} };

/** The counts that the words give. With `articles`, a lone "a" counts as one. */
export function countsIn(words: readonly Word[], articles = false, item = itemsNamed(words)[0] ?? ANYTHING): number[] {
  const { counts, hasArticle } = readAmounts(words, item);
  return counts.length === 0 && articles && hasArticle ? [1] : counts;
}

const isWhole = (values: number[], most: number): boolean =>
  values.length <= 1 && values.every((value) => Number.isInteger(value) && value >= 1 && value <= most);

/** The need, or why the phrase is not one for this item. */
function readAs(words: readonly Word[], item: Item): Need | string {
  const { counts, periods, spec, strays } = readAmounts(words, item);
  if (strays.length === 0 && counts.length === 0 && words.some(({ isPlural }) => isPlural))
    return "it does not say how many";
  if (strays.length > 0) return `${quote(strays.join(" "))} is not something that the catalogue says of ${item.name}`;
  const lacking = shortfalls(item.minimum, spec);
  if (lacking.length > 0) return `the catalogue does not promise ${lacking.join(", ")}`;
  if (!isWhole(counts, REQUEST_LIMITS.quantity)) {
    return `give one whole number${item.unit ? ` of ${item.unit}` : ""} from 1 to ${REQUEST_LIMITS.quantity}`;
  }
  if (!isWhole(periods, REQUEST_LIMITS.periods)) {
    return item.period ? `${item.name} is sold by the whole ${item.period}` : `${item.name} is not rented`;
  }
  return { item: item.id, quantity: counts[0] ?? 1, periods: periods[0] ?? 1 };
}

/** The items that every name in the phrase can mean. */
export function itemsNamed(words: readonly Word[]): Item[] {
  const [first = [], ...others] = words.flatMap(({ items }) => (items ? [items] : []));
  return first.filter((item) => others.every((items) => items.includes(item)));
}

/** Whether words that name no item only say more about `item`: "4 GB RAM for a month". */
export function describes(words: readonly Word[], item: Item): boolean {
  return readAmounts(words, item).strays.length === 0;
}

/** The smallest item that meets what a phrase asks for, or the reason why there is none. */
export function readPhrase(words: readonly Word[]): Need | string {
  const readings = itemsNamed(words).map((item) => ({ item, need: readAs(words, item) }));
  const fitting = readings.filter(({ need }) => typeof need !== "string");
  if (fitting.length === 0) return readings[0]?.need ?? "it does not name one item of the catalogue";
  const [smallest, rival] = fitting.filter(({ item }) =>
    fitting.every((other) => shortfalls(other.item.minimum, item.minimum).length === 0),
  );
  return smallest && !rival ? smallest.need : `it could be ${fitting.map(({ item }) => item.id).join(" or ")}`;
}

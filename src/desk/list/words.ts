import type { Item } from "../offers/snapshot.ts";

/** A word, number or mark of a list, or a run of them that names catalogue items or a vendor. */
export type Word = {
  text: string;
  start: number;
  end: number;
  items?: Item[];
  vendor?: string;
  isPlural?: boolean;
  /** It was written as a host's name, such as "example.com". */
  isHost?: boolean;
  isBracketed?: boolean;
};

/** Words between two separators. `term` is one that another phrase gave it. */
export type Phrase = { words: Word[]; sentence: number; followsAnd?: boolean; followsSo?: boolean; term?: Word[] };

const WORD =
  /\b[dD]ot[ -](?:com|org|net|io|dev|app|ai|co)\b|\b(?![xX])[A-Za-z]\d+\b|\d+(?:[.,]\d+)*|\.?\p{L}[\p{L}\p{M}'’]*|(?<![\p{L}\d])-(?=\d)|\n|[^\s\-_"“”'‘’*•–—\p{Extended_Pictographic}\p{M}]/gu;

const wordsOf = (text: string): Word[] =>
  [...text.matchAll(WORD)].map(({ 0: word, index }) => ({
    text: word
      .toLowerCase()
      .replaceAll("’", "'")
      .replace(/'$/, "")
      .replace(/^dot(?:[ -]|(?=com$))/, "."),
    start: index,
    end: index + word.length,
  }));

/** The same for singular and plural, for "02" and "2", and for ".io" and "io". */
const stem = ({ text }: Word): string =>
  text
    .replace(/^0+(?=\d)|^\.(?=\p{L})/u, "")
    .replace(/ies$/, "y")
    .replace(/(?<=\p{L}{2})['’es]+$/u, "");

/** The same for every spelling of one name: "Vendor 2" and "vendor-02". */
export const keyOf = (name: string): string => wordsOf(name.normalize("NFKC")).map(stem).join(" ");

/** The same for "mail box" and "mailbox". */
const closedUp = (key: string): string => key.replace(/(?<=\p{L}) (?=\p{L})/gu, "");

const LONGEST_NAME = 16;

/** Splits a list into words, joining each longest run that is the name of an item or a vendor. */
export function readWords(list: string, catalogue: readonly Item[], vendors: readonly string[]): Word[] {
  const names = new Map<string, Pick<Word, "items" | "vendor">>(
    vendors.map((vendor) => [closedUp(keyOf(vendor)), { vendor }]),
  );
  const spellings = new Set<string>();
  for (const item of catalogue) {
    for (const name of [item.id, item.name, ...item.aliases]) spellings.add(wordsOf(name).at(-1)?.text ?? "");
    for (const key of new Set([item.id, item.name, ...item.aliases].map(keyOf).map(closedUp))) {
      const items = names.get(key)?.items ?? [];
      items.push(item);
      names.set(key, { items });
    }
  }

  const plain = wordsOf(list);
  const stems = plain.map(stem);
  const words: Word[] = [];
  let next = 0;
  for (const [index, word] of plain.entries()) {
    if (index < next) continue;
    const named = (end: number) => names.get(closedUp(stems.slice(index, end).join(" ")));
    next = Math.min(index + LONGEST_NAME, plain.length);
    while (next > index + 1 && !named(next)) next--;
    const name = named(next);
    const last = plain[next - 1] ?? word;
    const host =
      name?.items &&
      word.text.startsWith(".") &&
      /[\p{L}\d-]*[\p{L}\d]$/u.exec(list.slice(Math.max(word.start - 63, 0), word.start));
    const start = word.start - (host ? host[0].length : 0);
    while (host && (words.at(-1)?.start ?? -1) >= start) words.pop();
    const isPlural = last.text.endsWith("s") && !spellings.has(last.text);
    words.push(name ? { ...name, text: "", start, end: last.end, isPlural, isHost: Boolean(host) } : word);
  }
  return words;
}

const STOPS = new Set(["\n", ".", "!", "?", ";", "…"]);
const JOINS = new Set([",", "&", "+", "|", "and", "plus", "so"]);

/** Cuts at commas, "and" and the like, except inside brackets. */
export function phrasesOf(words: readonly Word[]): Phrase[] {
  const phrases: Phrase[] = [{ words: [], sentence: 0 }];
  let depth = 0;
  for (const word of words) {
    const { words: own, sentence } = phrases.at(-1)!;
    if (word.text === "(") depth++;
    else if (word.text === ")") depth = Math.max(depth - 1, 0);
    else if (!STOPS.has(word.text) && !JOINS.has(word.text)) own.push({ ...word, isBracketed: depth > 0 });
    else if (depth === 0)
      phrases.push({
        words: [],
        sentence: sentence + Number(STOPS.has(word.text)),
        followsAnd: /^(and|&|plus)$/.test(word.text),
        followsSo: word.text === "so",
      });
  }
  return phrases.filter((phrase) => phrase.words.length > 0);
}

import type { Item } from "../offers/snapshot.ts";

/** A word, number or mark of a list, or a run of them that names catalogue items or a vendor. */
export type Word = { text: string; start: number; end: number; items?: Item[]; vendor?: string };

const WORD = /\d+(?:[.,]\d+)*|\.?\p{L}[\p{L}\p{M}'’]*|(?<![\p{L}\d])-(?=\d)|\n|[^\s\-_"“”*•]/gu;

const wordsOf = (text: string): Word[] =>
  [...text.matchAll(WORD)].map(({ 0: word, index }) => ({
    text: word.toLowerCase(),
    start: index,
    end: index + word.length,
  }));

/** The same for singular and plural, and for "02" and "2". */
const stem = ({ text }: Word): string =>
  text
    .replace(/^0+(?=\d)/, "")
    .replace(/ies$/, "y")
    .replace(/(?<=\p{L}{2})['’es]+$/u, "");

/** The same for every spelling of one name: "Vendor 2" and "vendor-02". */
export const keyOf = (name: string): string => wordsOf(name.normalize("NFKC")).map(stem).join(" ");

const LONGEST_NAME = 16;

/** Splits a list into words, joining each longest run that is the name of an item or a vendor. */
export function readWords(list: string, catalogue: readonly Item[], vendors: readonly string[]): Word[] {
  const names = new Map<string, Pick<Word, "items" | "vendor">>(vendors.map((vendor) => [keyOf(vendor), { vendor }]));
  for (const item of catalogue) {
    for (const key of new Set([item.id, item.name, ...item.aliases].map(keyOf))) {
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
    const named = (end: number) => names.get(stems.slice(index, end).join(" "));
    next = Math.min(index + LONGEST_NAME, plain.length);
    while (next > index + 1 && !named(next)) next--;
    const name = named(next);
    words.push(name ? { ...name, text: "", start: word.start, end: plain[next - 1]?.end ?? word.end } : word);
  }
  return words;
}

const SEPARATORS = new Set([",", ";", "\n", ".", "!", "&", "+", "and", "plus"]);

/** Cuts at commas, "and" and the like, except inside brackets. */
export function phrasesOf(words: readonly Word[]): Word[][] {
  const phrases: Word[][] = [[]];
  let depth = 0;
  for (const word of words) {
    if (word.text === "(") depth++;
    else if (word.text === ")") depth = Math.max(depth - 1, 0);
    else if (!SEPARATORS.has(word.text)) phrases.at(-1)?.push(word);
    else if (depth === 0) phrases.push([]);
  }
  return phrases.filter((phrase) => phrase.length > 0);
}

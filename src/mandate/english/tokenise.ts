import { quote } from "../../core/text.ts";
import { AMOUNTS } from "./amounts.ts";
import type { Names } from "./names.ts";
import { TIMES } from "./times.ts";
import { Fault, isBreak, type Item, type Lexeme, lexeme, type Meaning, type Tag, type Token } from "./token.ts";
import { UNENFORCEABLE, WORDS, type WordTag } from "./words.ts";

/** Of two matches that are equally long, the earlier here wins. */
const LEXEMES: Lexeme[] = [
  ...AMOUNTS,
  ...Object.entries(WORDS)
    .filter(([tag]) => tag !== "filler")
    .toReversed()
    .flatMap(([tag, phrases]) => phrases.map((phrase) => lexeme(phrase, () => ({ tag: tag as WordTag })))),
  ...TIMES,
  ...UNENFORCEABLE.flatMap(([phrases, fault]) =>
    phrases.map((phrase) => lexeme(phrase, () => ({ tag: "refused", fault }))),
  ),
  ...WORDS.filler.map((phrase) => lexeme(phrase, () => ({ tag: "filler" }))),
];

const UNKNOWN = /[^\s,;:()]*[^\s,;:().!]|[^]/uy;

/** Evens out what editors and phones do to white space, quotes and dashes. */
export const normalise = (text: string): string =>
  text
    .normalize("NFC")
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(/[^\S\n]+/g, " ")
    .replace(/ ?\n ?/g, "\n")
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[‐‑–]/g, "-")
    .trim();

function longestAt(text: string, start: number): { match: RegExpExecArray; read: Lexeme["read"] } | undefined {
  let longest;
  for (const { pattern, read } of LEXEMES) {
    pattern.lastIndex = start;
    const match = pattern.exec(text);
    if (match && match[0].length > (longest?.match[0].length ?? 0)) longest = { match, read };
  }
  return longest;
}

function unknownWord(word: string, earlier: readonly Token[]): string {
  const hidden = /[\p{Cc}\p{Cf}]/u.exec(word)?.[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  if (hidden) return `it holds the invisible character U+${hidden}. Type the clause again.`;
  const verb = earlier.findLast(({ tag }) => !["filler", "only", "list", "and", "comma", "colon"].includes(tag));
  const listed = earlier.findLast(({ tag }) => tag !== "filler")?.tag !== "comma" || /[-\d]/.test(word);
  if (verb?.tag === "pay" && listed)
    return `${quote(word)} is not a known payee. Give its address, as in --payee NAME=0x…, or reword the clause.`;
  if (/^\$?[A-Z.]{1,6}$/.test(word))
    return `${quote(word)} is not a known ticker. Check its spelling with "covenant resolve".`;
  return `${quote(word)} is not a word, stock or payee that a mandate knows. Reword the clause, or remove it.`;
}

function tokenAt(text: string, start: number, names: Names, now: number, earlier: readonly Token[]): Token {
  const token = (length: number, meaning: Meaning): Token => {
    return { ...meaning, start, end: start + length, text: text.slice(start, start + length) };
  };
  const word = longestAt(text, start);
  const wordLength = word?.match[0].length ?? 0;
  UNKNOWN.lastIndex = start;
  const unknown = UNKNOWN.exec(text)?.[0] ?? "";
  try {
    const named = names.at(text, start, wordLength >= unknown.length);
    if (named && named.length > wordLength) return token(named.length, { tag: "list", items: [named.item] });
    if (named?.length === wordLength) {
      const escaped = named.item.kind === "payee" ? "in double quotes" : "with a $ before it";
      throw new Fault(
        `${quote(word?.match[0] ?? "")} is both a word and a name. Write the name ${escaped}, or use another word.`,
      );
    }
    const stem = /[\w-]*$/.exec(text.slice(Math.max(start - 40, 0), start))?.[0] ?? "";
    if (!word) throw new Fault(unknownWord(stem + unknown, earlier));
    return token(wordLength, word.read(word.match, now));
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return token(wordLength || unknown.length, { tag: "refused", fault: error.message });
  }
}

export const familyOf = ({ kind }: Item): Exclude<Item["kind"], "theme"> => (kind === "theme" ? "stock" : kind);

const WITHIN_LIST = /^(?:the|to|from|in|of|stocks?|shares|tokens?|compan(?:y|ies)|names|[^a-z]+)$/i;

/** Whether `next` goes on with `list`, given what stands between them. */
function continues(list: Item[], between: Token[], next: Item, underHeading: boolean): boolean {
  const [first = next] = list;
  const joints = between.filter(({ tag }) => tag !== "filler").map(({ text }) => text.toLowerCase());
  const qualifies = (item: Item) => item.kind === "provider" || item.kind === "coin";
  if (joints.length === 0 && first.kind !== next.kind && (qualifies(next) || list.every(qualifies))) {
    // "NVDA from Ondo" and "vendor-01 in USDC" qualify. "NVDA for USDC" is a sale.
    return next.kind !== "coin" || !between.some(({ text }) => /^(?:for|to|into)$/i.test(text));
  }
  // In "no Apple, use Microsoft", the second name is not part of the list.
  if (between.some(({ tag, text }) => tag === "filler" && !WITHIN_LIST.test(text))) return false;
  if (familyOf(list.find((item) => !qualifies(item)) ?? first) !== familyOf(next)) return false;
  if (joints.length === 0) return between.length === 0 && next.kind !== "theme" && list.at(-1)?.kind !== "theme";
  if (joints.every((joint) => joint === "\n")) return underHeading && joints.length === 1;
  return joints.every((joint) => /^(?:[,\n/&+]|and|or|and\/or|as well as)$/.test(joint));
}

/** Joins "NVDA, AAPL and TSLA" into one token, so that a "not" before it covers the whole list. */
function joinLists(tokens: Token[], text: string): Token[] {
  const joined: Token[] = [];
  let listAt = -1;
  for (const token of tokens) {
    const [list, next] = [joined[listAt], token.items?.[0]];
    const underHeading =
      list && /:\n[^a-z0-9]*(?:\d+[.)] )?$/i.test(text.slice(Math.max(list.start - 12, 0), list.start));
    if (next && list?.items && continues(list.items, joined.slice(listAt + 1), next, Boolean(underHeading))) {
      joined.length = listAt + 1;
      list.items.push(next);
      list.end = token.end;
    } else {
      if (next) listAt = joined.length;
      joined.push(token);
    }
  }
  return joined;
}

const STRENGTH: Tag[] = ["and", "comma", "stop"];

/** Drops what has no meaning, and makes one break of several in a row. */
function tidy(tokens: Token[]): Token[] {
  const kept: Token[] = [];
  let afterColon = false;
  for (const token of tokens.filter(({ tag }) => tag !== "filler")) {
    const last = kept.at(-1);
    const underHeading: boolean = afterColon && token.text === "\n";
    afterColon = token.tag === "colon" || underHeading;
    if (afterColon) continue;
    if (last && isBreak(last) && isBreak(token)) {
      if (STRENGTH.indexOf(token.tag) > STRENGTH.indexOf(last.tag)) last.tag = token.tag;
      last.text += ` ${token.text}`;
      last.end = token.end;
    } else if (token.tag === "list" && last && /\bbut$/i.test(last.text)) {
      // "Anything but TSLA": straight before a name, "but" means "except".
      kept.push({ ...last, tag: "except" }, token);
      if (/^but$/i.test(last.text)) kept.splice(-3, 1);
    } else {
      if (/^nor$/i.test(token.text) && !isBreak(last)) kept.push({ ...token, tag: "and", text: "", end: token.start });
      kept.push(token);
      // "None above $25" speaks of each of something, as "$25 each" does.
      if (token.tag === "not" && /^none$/i.test(token.text))
        kept.push({ ...token, tag: "each", text: "", start: token.end });
    }
  }
  return kept;
}

/** Every character of a normalised text ends up in a token, or in a word that is known to carry no restriction. */
export function tokenise(text: string, names: Names, now: number): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < text.length; start = tokens.at(-1)?.end ?? text.length) {
    tokens.push(tokenAt(text, text[start] === " " ? start + 1 : start, names, now, tokens.slice(-8)));
  }
  return tidy(joinLists(tokens, text));
}

import { quote } from "../../core/text.ts";
import { AMOUNTS } from "./amounts.ts";
import { inContext, othersAsUnlisted } from "./context.ts";
import { CHATTER, FILLER, TOPICS } from "./filler.ts";
import { CALENDAR } from "./hours.ts";
import { joinLists, paired } from "./lists.ts";
import type { Named, Names } from "./names.ts";
import { type Panel, withStandIns } from "./panel.ts";
import { TIMES } from "./times.ts";
import {
  type Clock,
  Fault,
  isBreak,
  type Wording,
  wording,
  wordings,
  type Meaning,
  type Tag,
  type Lexeme,
} from "./lexeme.ts";
import { UNENFORCEABLE } from "./unenforceable.ts";
import { WORDS, type WordTag } from "./words.ts";

const unknownAgent = (name: string): string =>
  `${quote(name)} is not a known agent. Give its address, as in --agent NAME=0x…, or write "the agent" for all of them.`;

/** These give way to a name that is spelled the same. */
const YIELDING = new Set([
  ...wordings(CHATTER, { tag: "filler" }),
  ...wordings(TOPICS, { tag: "topic" }),
  wording("(?!(?:the|ai|per|sub)\\b)\\w+(?:-\\w+)*-(?:bot|agent)", ([name]) => ({
    tag: "refused",
    fault: unknownAgent(name),
  })),
]);

/** Of two matches that are equally long, the earlier here wins. */
const WORDINGS: Wording[] = [
  ...AMOUNTS,
  ...Object.entries(WORDS)
    .toReversed()
    .flatMap(([tag, phrases]) => wordings(phrases, { tag: tag as WordTag })),
  ...CALENDAR,
  ...TIMES,
  ...UNENFORCEABLE.flatMap(([phrases, fault]) => wordings(phrases, { tag: "refused", fault })),
  ...wordings(FILLER, { tag: "filler" }),
  ...YIELDING,
];

const UNKNOWN = /[^\s,;:()]*[^\s,;:().!?]|[^]/uy;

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

const BY_INITIAL = new Map(
  "abcdefghijklmnopqrstuvwxyz "
    .split("")
    .map((letter) => [letter, WORDINGS.filter(({ initials = letter }) => initials.includes(letter))]),
);

const wordingsFor = (letter: string): Wording[] => BY_INITIAL.get(letter) ?? BY_INITIAL.get(" ")!;

function longestAt(text: string, start: number): { match: RegExpExecArray; by: Wording } | undefined {
  let longest;
  for (const by of wordingsFor(text.charAt(start).toLowerCase())) {
    by.pattern.lastIndex = start;
    const match = by.pattern.exec(text);
    if (match && match[0].length > (longest?.match[0].length ?? 0)) longest = { match, by };
  }
  return longest;
}

function isGrammarAt(text: string, start: number): boolean {
  const word = longestAt(text, start);
  return word !== undefined && !YIELDING.has(word.by) && !/\b(?:services?|apis?)$/i.test(word.match[0]);
}

const INFLECTING = new Set<Tag>([
  "filler",
  "topic",
  "pay",
  "spend",
  "keep",
  "trade",
  "buy",
  "sell",
  "cap",
  "ask",
  "valid",
  "expire",
  "reach",
  "over",
  "falls",
  "only",
  "hold",
]);

/** What a word means as a form of one that is known, or that opens a phrase: "capping", "checking in", "is disbursed". */
function inflectionOf(word: string, before: string, after: string, clock: Clock): [number, Meaning] | undefined {
  const isPassive = /\b(?:be|is|are|gets?|being) $/i.test(before);
  const [, stem = ""] = (isPassive ? /^([a-z]{3,}?)(?:ing|ed)$/ : /^([a-z]{3,}?)(?:ing|e?s)$/).exec(word) ?? [];
  for (const base of stem ? [stem, `${stem}e`, stem.replace(/(.)\1$/, "$1")] : []) {
    const known = longestAt(base + after, 0);
    const more = (known?.match[0].length ?? 0) - base.length;
    const meaning = more >= 0 ? known?.by.read(known.match, clock) : undefined;
    if (meaning && INFLECTING.has(meaning.tag)) return [word.length + more, meaning];
  }
  return undefined;
}

function unknownWord(word: string, after: string, earlier: readonly Lexeme[]): Meaning {
  const unknown = (fault: string): Meaning => ({ tag: "unknown", fault: `${quote(word)} ${fault}` });
  const hidden = /[\p{Cc}\p{Cf}]/u.exec(word)?.[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  if (hidden) throw new Fault(`it holds the invisible character U+${hidden}. Type the clause again.`);
  if (/^ (?:can|may) (?:only )?(?:spend|pay|buy|trade)\b/i.test(after)) throw new Fault(unknownAgent(word));
  const verb = earlier.findLast(({ tag }) => ["pay", "spend", "trade", "buy", "sell", "stop"].includes(tag))?.tag;
  const last = earlier.findLast(({ tag }) => tag !== "filler" && tag !== "only")?.tag;
  const isName = /^\p{Lu}|[-\d]/u.test(word);
  const inCapitals = /^\$?[A-Z.]{1,6}$/.test(word);
  const inList = earlier.findLast(
    ({ tag }) => !["filler", "and", "unknown", "any", "number"].includes(tag) && tag !== "comma",
  );
  if (
    isName &&
    (inList?.tag === "ask" ||
      inList?.tag === "approvers" ||
      /^(?:'s)? (?:(?:must|to|has to) )?(?:approv|sign)/i.test(after)) &&
    !inCapitals
  )
    return unknown("is not a known approver. Give its address, as in --approver NAME=0x….");
  if (
    last === "pay" ||
    (isName && (verb === "pay" || verb === "spend" || (!inCapitals && /^:? (?:up to |max )?\$/.test(after))))
  ) {
    return unknown("is not a known payee. Give its address, as in --payee NAME=0x…, or reword the clause.");
  }
  if (inCapitals)
    return unknown(
      'is not a known ticker or payee. Check its spelling with "covenant resolve", or give its address, as in --payee NAME=0x….',
    );
  return unknown("is not a word, stock or payee that a mandate knows.");
}

/** "Mailchimp and Buffer": a capital that does not open a sentence, or a place in a list, makes a word a name. */
function isProperName({ item, length }: Named, text: string, start: number): boolean {
  if (!("address" in item) || text.slice(start, start + length) !== item.name || !/^\p{Lu}\p{Ll}/u.test(item.name))
    return false;
  const [before, after] = [text.slice(Math.max(start - 20, 0), start), text.slice(start + length, start + length + 12)];
  return (
    /^(?:(?:,| and| or) \p{Lu}| (?:only|gets|can|may)\b)/u.test(after) ||
    /\p{L} $/u.test(before) ||
    (/[,:] $/.test(before) && /^(?:$|[,.;\n]| and )/.test(after))
  );
}

function lexemeAt(text: string, start: number, names: Names, clock: Clock, earlier: readonly Lexeme[]): Lexeme {
  const lexeme = (length: number, meaning: Meaning): Lexeme => {
    return { ...meaning, start, end: start + length, text: text.slice(start, start + length) };
  };
  const word = longestAt(text, start);
  const wordLength = word?.match[0].length ?? 0;
  const yields = !word || YIELDING.has(word.by);
  UNKNOWN.lastIndex = start;
  const unknown = UNKNOWN.exec(text)?.[0] ?? "";
  try {
    const named = names.at(text, start, (at) =>
      at === start ? !yields && wordLength >= unknown.length : isGrammarAt(text, at),
    );
    // Accounts are called "agent" and "wallet", and those stay words. "bot" and "trading-agent" are names if they are given.
    const generic = /^(?:agent|wallet|vault)$/i.test(word?.match[0] ?? "");
    const wins =
      named?.length === wordLength && !generic && (yields || /(?:agent|bot|assistant)$/i.test(word?.match[0] ?? ""));
    if (
      named &&
      (named.length > wordLength ||
        wins ||
        (named.length === wordLength && !generic && isProperName(named, text, start)))
    ) {
      return lexeme(named.length, { tag: named.item.kind === "agent" ? "agent" : "list", items: [named.item] });
    }
    if (named?.length === wordLength && !generic) {
      const escaped = "address" in named.item ? "in double quotes" : "with a $ before it";
      throw new Fault(
        `${quote(word?.match[0] ?? "")} is both a word and a name. Write the name ${escaped}, or use another word.`,
      );
    }
    if (word) return lexeme(wordLength, word.by.read(word.match, clock));
    const after = text.slice(start + unknown.length, start + unknown.length + 80);
    const inflected = inflectionOf(unknown, text.slice(Math.max(start - 12, 0), start), after, clock);
    if (inflected) return lexeme(...inflected);
    const stem = /[\w-]*$/.exec(text.slice(Math.max(start - 40, 0), start))?.[0] ?? "";
    return lexeme(unknown.length, unknownWord(stem + unknown, after, earlier));
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return lexeme(wordLength || unknown.length, { tag: "refused", fault: error.message });
  }
}

const OF_EACH = /^(?:none|neither (?:one|of|vendor|can|may|should|gets?|must|is))\b/i;

const STRENGTH: Tag[] = ["and", "comma", "stop"];

/** In "…, but Meta gets $40", the name opens a clause. After "anyone but" or "nothing but" it never does. */
function hasPredicate(after: readonly Lexeme[], before: Lexeme | undefined): boolean {
  const end = after.findIndex(isBreak);
  const rest = after.slice(0, end < 0 ? undefined : end);
  return (
    !["any", "not", "unlisted", "perPayee"].includes(before?.tag ?? "") &&
    rest.some(({ tag }) => ["money", "percent", "cap", "not", "ask"].includes(tag))
  );
}

/** Drops what has no meaning, and makes one break of several in a row. */
function tidy(lexemes: Lexeme[], text: string): Lexeme[] {
  const kept: Lexeme[] = [];
  let afterColon = false;
  const meant = lexemes.filter(({ tag }) => tag !== "filler");
  for (const [index, lexeme] of meant.entries()) {
    const last = kept.at(-1);
    const underHeading: boolean = afterColon && lexeme.text === "\n";
    afterColon = lexeme.tag === "colon" || underHeading;
    if (afterColon && last && !isBreak(last)) last.heads = underHeading ? "block" : "line";
    if (afterColon) continue;
    if (last && isBreak(last) && isBreak(lexeme)) {
      if (STRENGTH.indexOf(lexeme.tag) > STRENGTH.indexOf(last.tag)) last.tag = lexeme.tag;
      last.text += ` ${lexeme.text}`;
      last.end = lexeme.end;
    } else if (
      lexeme.tag === "list" &&
      last &&
      /\bbut$/i.test(last.text) &&
      !hasPredicate(meant.slice(index + 1, index + 9), kept.at(-2))
    ) {
      // "Anything but TSLA": straight before a name, "but" means "except".
      kept.push({ ...last, tag: "except" }, lexeme);
      if (/^but$/i.test(last.text)) kept.splice(-3, 1);
    } else if (lexeme.items && /^thr(?:ough|u)$/i.test(last?.text ?? "")) {
      // "Pay contractors through Upwork."
      kept.splice(-1, 1, lexeme);
    } else if (lexeme.tag === "topic" && last?.tag === "and" && kept.at(-2)?.tag === "topic") {
      // "Hosting and storage" is one topic.
      kept.pop();
    } else {
      if (/^nor$/i.test(lexeme.text) && !isBreak(last))
        kept.push({ ...lexeme, tag: "and", text: "", end: lexeme.start });
      // "Not over $5 a payment, nor $50 a day."
      const isBound = /^nor$/i.test(lexeme.text) && meant[index + 1]?.tag === "money";
      kept.push(isBound ? { ...lexeme, tag: "cap" } : lexeme);
      // "None above $25" speaks of each of something, as "$25 each" does.
      if (lexeme.tag === "not" && OF_EACH.test(text.slice(lexeme.start, lexeme.end + 8))) {
        kept.push({ ...lexeme, tag: "each", text: "", start: lexeme.end });
      }
    }
  }
  return kept;
}

/** Every character of a normalised text ends up in a lexeme, or in a word that is known to carry no restriction. */
export function lex(written: string, panels: readonly Panel[], names: Names, clock: Clock): Lexeme[] {
  const [text, original] = withStandIns(written, panels);
  const lexemes: Lexeme[] = [];
  for (let start = 0; start < text.length; start = lexemes.at(-1)?.end ?? text.length) {
    lexemes.push(lexemeAt(text, text[start] === " " ? start + 1 : start, names, clock, lexemes.slice(-12)));
  }
  return othersAsUnlisted(paired(tidy(joinLists(inContext(lexemes, text), text), text), text)).map((lexeme) => ({
    ...lexeme,
    start: original(lexeme.start),
    end: original(lexeme.end),
  }));
}

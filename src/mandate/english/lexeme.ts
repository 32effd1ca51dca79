import type { Address } from "viem";
import { InputError } from "../../core/errors.ts";
import type { Period } from "../../core/terms.ts";
import { quote } from "../../core/text.ts";
import type { Provider } from "../file.ts";
import type { WordTag } from "./words.ts";

export interface Party {
  name: string;
  address: Address;
}

/** Something that a text can name. */
export type Item =
  | { kind: "stock"; ticker: string; provider?: Provider }
  | { kind: "theme"; name: string; tickers: readonly string[] }
  | ({ kind: "payee" } & Party)
  | ({ kind: "agent" } & Party)
  | { kind: "provider"; provider: Provider }
  | { kind: "coin"; symbol: string };

type AmountTag = "money" | "range" | "percent" | "count" | "payeeCount" | "number";
type TimeTag = "length" | "forLength" | "inLength" | "afterLength" | "date" | "perPeriod";
type HoursTag = "days" | "hours" | "time" | "zone";
type IdleTag = "filler" | "topic" | "unknown" | "refused";
export type Tag = WordTag | AmountTag | TimeTag | HoursTag | IdleTag | "list" | "agent";

export interface Meaning {
  tag: Tag;
  /** Micro-dollars, basis points, a count, weekdays as bits, a minute of the day, or when a length ends or a date begins. */
  value?: bigint;
  /** Where a date, a span of hours or a range of amounts ends. */
  through?: bigint;
  period?: Period;
  zone?: string;
  items?: Item[];
  /** What the owner should know about how these words are enforced. */
  note?: string;
  /** Why the words are refused. */
  fault?: string;
}

/** A stretch of the owner's text. */
export interface Place {
  start: number;
  end: number;
}

export interface Lexeme extends Meaning, Place {
  text: string;
  /** A colon follows, and with it the end of the line if this heads a block. */
  heads?: "line" | "block";
}

/** Whether clauses may part here. The two ends of the text count. */
export const isBreak = (lexeme: Lexeme | undefined): boolean =>
  !lexeme || ["stop", "comma", "and"].includes(lexeme.tag);

export const isPunctuation = (lexeme: Lexeme | undefined): boolean => lexeme?.tag !== "and" && isBreak(lexeme);

/** The present moment in the mandate's zone. A local time is Unix seconds plus the zone's offset. */
export interface Clock {
  now: number;
  local: number;
  timeOf: (local: number) => number;
}

/** One way to read words. In `pattern`, a space also stands for a hyphen or an underscore, and letter case does not matter. */
export interface Wording {
  pattern: RegExp;
  /** The letters that a match can start with, if they are known. */
  initials?: string;
  read: (match: RegExpExecArray, clock: Clock) => Meaning;
}

const WORD_END = "(?:(?<![a-z0-9])|(?![a-z0-9]))";

export const wording = (source: string, read: Wording["read"]): Wording => ({
  pattern: new RegExp(`(?:${source.replaceAll(" ", "[ _-]")})${WORD_END}`, "iy"),
  read,
});

/** Phrases are set apart by a comma and white space. */
export const phrases = (text: string): string[] => text.trim().split(/,\s+/);

/** The alternatives in the group that opens a pattern, and what follows the group. */
function groupOf(source: string): [alternatives: string[], rest: string] {
  const alternatives: string[] = [];
  let [depth, start] = [0, source.startsWith("(?:") ? 3 : 1];
  for (const { 0: mark, index } of source.matchAll(/\\.|\[(?:\\.|[^\]])*\]|[(|)]/g)) {
    depth += Number(mark === "(") - Number(mark === ")");
    if (depth > 0 && (depth > 1 || mark !== "|")) continue;
    alternatives.push(source.slice(start, index));
    start = index + 1;
    if (depth === 0) break;
  }
  return [alternatives, source.slice(start)];
}

function initialsOf(source: string): string | undefined {
  if (!source.startsWith("(")) return /^[a-z](?![?*{])/.exec(source)?.[0];
  const [alternatives, rest] = groupOf(source);
  if (/^\(\?<?[=!]/.test(source)) return initialsOf(rest);
  const initials = [...alternatives, ...(/^[?*{]/.test(rest) ? [rest.slice(1)] : [])].map(initialsOf);
  return initials.includes(undefined) ? undefined : initials.join("");
}

/** Wordings that give one meaning to many phrases. No phrase may have a "|" outside brackets. */
export const wordings = (sources: readonly string[], meaning: Meaning): Wording[] =>
  sources.map((source) => ({ ...wording(source, () => meaning), initials: initialsOf(source) }));

/** Thrown while reading words, where the clause around them is not known yet. */
export class Fault extends Error {}

/** A clause in the owner's own words, and why it cannot be compiled. */
export type Objection = [clause: string, fault: string];

/** The one error of the grammar. */
export const refusal = (...objections: Objection[]): InputError =>
  new InputError(
    "MANDATE_NOT_UNDERSTOOD",
    [...new Set(objections.map(([clause, fault]) => `Cannot compile ${quote(clause)}: ${fault}`))].join(" "),
  );

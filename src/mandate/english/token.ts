import type { Address } from "viem";
import { InputError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { Provider } from "../file.ts";
import type { WordTag } from "./words.ts";

/** Something that a mandate can allow or exclude. */
export type Item =
  | { kind: "stock"; ticker: string; provider?: Provider }
  | { kind: "theme"; name: string; tickers: readonly string[] }
  | { kind: "payee"; name: string; address: Address }
  | { kind: "provider"; provider: Provider }
  | { kind: "coin"; symbol: string };

type AmountTag = "money" | "percent" | "count" | "payeeCount" | "number";
type TimeTag = "length" | "forLength" | "inLength" | "afterLength" | "date";
export type Tag = WordTag | AmountTag | TimeTag | "list" | "refused";

export interface Meaning {
  tag: Tag;
  /** Micro-dollars, basis points, a count, or the Unix time at which a length ends or a date begins. */
  value?: bigint;
  /** The Unix time at which a date is over. */
  through?: bigint;
  items?: Item[];
  /** Why the words are refused. */
  fault?: string;
}

/** A stretch of the owner's text. */
export interface Place {
  start: number;
  end: number;
}

export interface Token extends Meaning, Place {
  text: string;
}

/** Whether clauses may part here. The two ends of the text count. */
export const isBreak = (token: Token | undefined): boolean => !token || ["stop", "comma", "and"].includes(token.tag);

/** One way to read words. In `pattern`, a space also stands for a hyphen or an underscore, and letter case does not matter. */
export interface Lexeme {
  pattern: RegExp;
  read: (match: RegExpExecArray, now: number) => Meaning;
}

const WORD_END = "(?:(?<![a-z0-9])|(?![a-z0-9]))";

export const lexeme = (source: string, read: Lexeme["read"]): Lexeme => ({
  pattern: new RegExp(`(?:${source.replaceAll(" ", "[ _-]")})${WORD_END}`, "iy"),
  read,
});

/** Thrown while reading words, where the clause around them is not known yet. */
export class Fault extends Error {}

/** The one error of the grammar. It always quotes the owner's own words. */
export const refusal = (clause: string, fault: string): InputError =>
  new InputError("MANDATE_NOT_UNDERSTOOD", `Cannot compile ${quote(clause)}: ${fault}`);

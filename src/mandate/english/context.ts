// Words whose meaning depends on where they stand.
import { parseUsd } from "../../core/amounts.ts";
import type { Lexeme } from "./lexeme.ts";

/** "Cloud" and "AI" are stocks only in a text that is about stocks. */
function themesAsTopics(lexemes: Lexeme[], text: string): Lexeme[] {
  const pays = lexemes.some(({ tag, items }) => tag === "unlisted" || tag === "apis" || items?.[0]?.kind === "payee");
  if (!pays || /\b(?:trad(?:e|es|ing)|invest|stocks?|shares)\b/i.test(text)) return lexemes;
  return lexemes.map((lexeme) =>
    /^(?:cloud|ai$|tech$)/i.test(lexeme.text) && lexeme.items?.[0]?.kind === "theme"
      ? { ...lexeme, tag: "topic", items: undefined }
      : lexeme,
  );
}

/** "ops-bot trades" is a verb, and "5 trades" a noun. */
function asVerb(lexemes: readonly Lexeme[], index: number): Lexeme {
  const [lexeme, subject] = [lexemes[index]!, lexemes[index - (lexemes[index - 1]?.tag === "only" ? 2 : 1)]];
  const isVerb =
    /^(?:trades|buys)$/i.test(lexeme.text) &&
    (subject?.tag === "agent" || /\b(?:agent|bot|it)$/i.test(subject?.text ?? ""));
  return isVerb ? { ...lexeme, tag: /^t/i.test(lexeme.text) ? "trade" : "buy" } : lexeme;
}

/** In "Figma 60 a month", the number can only be dollars. */
function asMoney(lexemes: readonly Lexeme[], index: number): Lexeme {
  const lexeme = lexemes[index]!;
  if (lexeme.tag !== "number" || lexeme.value === undefined) return lexeme;
  const before = lexemes
    .slice(Math.max(index - 5, 0), index)
    .findLast(({ tag }) => !["filler", "cap", "colon", "under", "over", "not"].includes(tag));
  const isSpent = before?.items?.[0]?.kind === "payee" || before?.tag === "spend" || before?.tag === "budget";
  const hasPeriod =
    ["perPeriod", "total"].includes(lexemes[index + 1]?.tag ?? "") ||
    (lexemes[index + 1]?.tag === "perDay" && lexeme.value >= 20n);
  return isSpent && hasPeriod ? { ...lexeme, tag: "money", value: parseUsd(String(lexeme.value)) } : lexeme;
}

/** In a purpose, these would say for how long, or when, or for which payments alone. */
const NO_PURPOSE =
  /day|week|month|year|hour|minute|time|while|night|morning|evening|season|term|period|spring|summer|autumn|fall|winter|semester|cycle|first|next|last|rest|half|same|life|urgen|emergen|exception|except|free|profit|loss|dip|^(?:un|non|pre)/;

const OWNS = /^(?:our|my)$/i;

/**
 * An unknown word can only describe where it follows "for" or "our", or is a plural after a payee: "for the rebrand", "our
 * flaky servers", "Upwork hires". It becomes a topic, which a note quotes and no rule may turn on.
 */
function asTopic(lexemes: readonly Lexeme[], index: number): Lexeme {
  const lexeme = lexemes[index]!;
  if (lexeme.tag !== "unknown" || !/^[a-z][a-z-]{2,}$/.test(lexeme.text) || NO_PURPOSE.test(lexeme.text)) return lexeme;
  const inPhrase = ({ tag, text }: Lexeme) => tag === "topic" || tag === "unknown" || /^(?:the|an?)$/i.test(text);
  const lead = lexemes.slice(Math.max(index - 4, 0), index).findLast((other) => !inPhrase(other));
  const after = lexemes.slice(index + 1, index + 5).find((other) => !inPhrase(other));
  // In "pay our florist", the word stands for a payee.
  const describes =
    OWNS.test(lead?.text ?? "") &&
    (after?.tag === "list" ||
      after?.tag === "budget" ||
      after?.tag === "actions" ||
      /^(?:agent|bot|can|may|in|into)$/i.test(after?.text ?? ""));
  const isPlural = lexemes[index - 1]?.items?.[0]?.kind === "payee" && lexeme.text.endsWith("s");
  return (/^for$/i.test(lead?.text ?? "") || describes || isPlural) && after?.tag !== "only"
    ? { ...lexeme, tag: "topic" }
    : lexeme;
}

export const inContext = (lexemes: Lexeme[], text: string): Lexeme[] =>
  [asTopic, asMoney, asVerb].reduce(
    (all, read) => all.map((_, index) => read(all, index)),
    themesAsTopics(lexemes, text),
  );

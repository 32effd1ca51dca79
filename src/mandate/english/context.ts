// Words whose meaning depends on where they stand.
import { parseUsd } from "../../core/amounts.ts";
import type { Token } from "./token.ts";

/** "Cloud" and "AI" are stocks only in a text that is about stocks. */
function themesAsTopics(tokens: Token[], text: string): Token[] {
  const pays = tokens.some(({ tag, items }) => tag === "unlisted" || tag === "apis" || items?.[0]?.kind === "payee");
  if (!pays || /\b(?:trad(?:e|es|ing)|invest|stocks?|shares)\b/i.test(text)) return tokens;
  return tokens.map((token) =>
    /^(?:cloud|ai$|tech$)/i.test(token.text) && token.items?.[0]?.kind === "theme"
      ? { ...token, tag: "topic", items: undefined }
      : token,
  );
}

/** "ops-bot trades" is a verb, and "5 trades" a noun. */
function asVerb(tokens: readonly Token[], index: number): Token {
  const [token, subject] = [tokens[index]!, tokens[index - (tokens[index - 1]?.tag === "only" ? 2 : 1)]];
  const isVerb =
    /^(?:trades|buys)$/i.test(token.text) &&
    (subject?.tag === "agent" || /\b(?:agent|bot|it)$/i.test(subject?.text ?? ""));
  return isVerb ? { ...token, tag: /^t/i.test(token.text) ? "trade" : "buy" } : token;
}

/** In "Figma 60 a month", the number can only be dollars. */
function asMoney(tokens: readonly Token[], index: number): Token {
  const token = tokens[index]!;
  if (token.tag !== "number" || token.value === undefined) return token;
  const before = tokens
    .slice(Math.max(index - 5, 0), index)
    .findLast(({ tag }) => !["filler", "cap", "colon", "under", "over", "not"].includes(tag));
  const isSpent = before?.items?.[0]?.kind === "payee" || before?.tag === "spend" || before?.tag === "budget";
  const hasPeriod =
    ["perPeriod", "total"].includes(tokens[index + 1]?.tag ?? "") ||
    (tokens[index + 1]?.tag === "perDay" && token.value >= 20n);
  return isSpent && hasPeriod ? { ...token, tag: "money", value: parseUsd(String(token.value)) } : token;
}

/** In a purpose, these would say for how long, or when, or for which payments alone. */
const NO_PURPOSE =
  /day|week|month|year|hour|minute|time|while|night|morning|evening|season|term|period|spring|summer|autumn|fall|winter|semester|cycle|first|next|last|rest|half|same|life|urgen|emergen|exception|except|free|profit|loss|dip|^(?:un|non|pre)/;

const OWNS = /^(?:our|my)$/i;

/**
 * An unknown word can only describe where it follows "for" or "our", or is a plural after a payee: "for the rebrand", "our
 * flaky servers", "Upwork hires". It becomes a topic, which a note quotes and no rule may turn on.
 */
function asTopic(tokens: readonly Token[], index: number): Token {
  const token = tokens[index]!;
  if (token.tag !== "unknown" || !/^[a-z][a-z-]{2,}$/.test(token.text) || NO_PURPOSE.test(token.text)) return token;
  const inPhrase = ({ tag, text }: Token) => tag === "topic" || tag === "unknown" || /^(?:the|an?)$/i.test(text);
  const lead = tokens.slice(Math.max(index - 4, 0), index).findLast((other) => !inPhrase(other));
  const after = tokens.slice(index + 1, index + 5).find((other) => !inPhrase(other));
  // In "pay our florist", the word stands for a payee.
  const describes =
    OWNS.test(lead?.text ?? "") &&
    (after?.tag === "list" ||
      after?.tag === "budget" ||
      after?.tag === "actions" ||
      /^(?:agent|bot|can|may|in|into)$/i.test(after?.text ?? ""));
  const isPlural = tokens[index - 1]?.items?.[0]?.kind === "payee" && token.text.endsWith("s");
  return (/^for$/i.test(lead?.text ?? "") || describes || isPlural) && after?.tag !== "only"
    ? { ...token, tag: "topic" }
    : token;
}

export const inContext = (tokens: Token[], text: string): Token[] =>
  [asTopic, asMoney, asVerb].reduce(
    (all, read) => all.map((_, index) => read(all, index)),
    themesAsTopics(tokens, text),
  );

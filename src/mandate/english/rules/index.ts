import type { Fact, Span } from "../span.ts";
import type { Lexeme } from "../lexeme.ts";
import { approvers, everyAction, otherSide, othersHeld, references, threshold, unlisted } from "./approval.ts";
import {
  bareAmount,
  countOfSize,
  counts,
  inTotal,
  onOneDay,
  perAction,
  position,
  recurring,
  refusedAbove,
  reserve,
  stopAt,
  twoDailyCaps,
} from "./dollars.ts";
import { all, type Rule, upperBound } from "./frame.ts";
import { heading, lifting, lists, restatements } from "./lists.ts";
import { noPremium, priceBound, priceCondition, sales, share } from "./stocks.ts";
import { expiry, hours, windows } from "./times.ts";

/** Every kind of clause. A span is read by the first rule that takes all of its lexemes. */
const RULES: Rule[] = [
  lists,
  reserve,
  recurring,
  onOneDay,
  inTotal,
  perAction,
  refusedAbove,
  stopAt,
  position,
  bareAmount,
  counts,
  countOfSize,
  twoDailyCaps,
  upperBound(priceBound),
  priceCondition,
  noPremium,
  share,
  sales,
  unlisted,
  othersHeld,
  threshold,
  otherSide,
  everyAction,
  approvers,
  references,
  expiry,
  windows,
  hours,
  lifting,
  restatements,
  heading,
];

function byOneRule(span: Span): Fact[] | false {
  for (const rule of RULES) {
    const facts = rule(span);
    if (facts) return facts;
  }
  return false;
}

const restricts = (fact: Fact): boolean =>
  (fact.says === "limit" && fact.field === "limits.approvalAboveUsd" && Boolean(fact.value)) ||
  (fact.says === "unlisted" && (fact.rule === "held" || fact.rule === "denied")) ||
  (fact.says === "sales" && (fact.sales === "ask" || fact.sales === "never"));

/** One "ask me" or "never" for several things: "ask me before selling or paying anyone new". */
function byOneVerb(span: Span): Fact[] | false {
  const parts: Lexeme[][] = [[]];
  for (const lexeme of span.lexemes) {
    if (lexeme.tag === "and" || lexeme.tag === "comma") parts.push([]);
    else parts.at(-1)?.push(lexeme);
  }
  const [first = [], last = []] = [parts[0], parts.at(-1)];
  const isVerb = ({ tag }: Lexeme) => tag === "ask" || tag === "before";
  const lead =
    first[0]?.tag === "not" && /\bor\b/i.test(span.words)
      ? first.slice(0, 1)
      : first.slice(
          0,
          Math.max(
            first.findIndex((lexeme) => !isVerb(lexeme)),
            0,
          ),
        );
  const trail = lead.length > 0 ? [] : last.slice(last.findLastIndex((lexeme) => !isVerb(lexeme)) + 1);
  const others = lead.length > 0 ? parts.slice(1) : parts.slice(0, -1);
  // "Ask me above $500, and pay any API" has a verb of its own.
  const ownVerb = others.some(
    (part) =>
      part.some(
        ({ tag, text }) => /^(?:pay|sell|spend)$/i.test(text) || ["not", "fine", "only", "ask"].includes(tag),
      ) && !(/\bor\b/i.test(span.words) && !part.some(({ tag }) => tag === "ask" || tag === "not")),
  );
  const joined = span.has("and") || /, plus\b/i.test(span.words) || lead.at(-1)?.heads !== undefined;
  if (parts.length < 2 || lead.length + trail.length === 0 || ownVerb || !joined || /\b(?:can|may)\b/i.test(span.words))
    return false;
  const facts = parts.map((part) => byOneRule(span.with(others.includes(part) ? [...lead, ...part, ...trail] : part)));
  return facts.every((some) => some && some.some(restricts)) && all(...facts);
}

/** What a span says, if a rule takes every one of its lexemes. */
export const factsOf = (span: Span): Fact[] | false => byOneRule(span) || byOneVerb(span);

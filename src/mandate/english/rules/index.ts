import type { Fact, Span } from "../span.ts";
import type { Lexeme, Tag } from "../lexeme.ts";
import { approvers, everyAction, otherSide, othersHeld, references, threshold, unlisted } from "./approval.ts";
import { countOfSize, counts, twoDailyCaps } from "./counts.ts";
import { bareAmount, inTotal, onOneDay, perAction, position, recurring, refusedAbove, stopAt } from "./dollars.ts";
import { all, NOUNS, type Rule, upperBound, VERBS } from "./frame.ts";
import { heading, lifting, lists, restatements } from "./lists.ts";
import { reserve } from "./reserve.ts";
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
  const isVerb = ({ tag }: Lexeme) => tag === "ask" || tag === "before";
  // "If it's over $300 or a new vendor, ask me."
  if (parts.length > 2 && parts.at(-1)?.every(isVerb)) parts.at(-2)?.push(...parts.pop()!);
  const [first = [], last = []] = [parts[0], parts.at(-1)];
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

const OUTCOME: Tag[] = [...VERBS, ...NOUNS, "perAction"];

/** "If slippage is over 1%, skip it" is "slippage not over 1%". */
function byCondition(span: Span): Fact[] | false {
  const { lexemes, text, after } = span;
  const [over, denial] = [span.find("over"), lexemes.findLast(({ tag }) => tag === "not" || tag === "banned")];
  if (!over || !denial || denial.start < over.start || !span.has("if") || !span.alone) return false;
  const [condition, outcome] = [lexemes.slice(0, lexemes.indexOf(denial)), lexemes.slice(lexemes.indexOf(denial) + 1)];
  // "If it's over $300" may be a stock's price, and "if spending is over $300" a sum.
  const isUnsure =
    span.has("money") &&
    !span.has(...NOUNS, "perAction", "position", "perDay", "perPeriod") &&
    (!span.has("pay") || span.has("spend", "vault"));
  const thenAsks = /^[^.;]*\b(?:ask|check|approv)/i.test(text.slice(after?.start ?? text.length));
  if (isUnsure || thenAsks || !outcome.every(({ tag }) => OUTCOME.includes(tag))) return false;
  const bound = condition
    .filter(({ tag }, at) => tag !== "if" && !(tag === "comma" && at === condition.length - 1))
    .flatMap((lexeme): Lexeme[] => (lexeme === over ? [{ ...denial, tag: "not" }, over] : [lexeme]));
  return byOneRule(span.with(bound));
}

/** What a span says, if a rule takes every one of its lexemes. */
export const factsOf = (span: Span): Fact[] | false => byOneRule(span) || byOneVerb(span) || byCondition(span);

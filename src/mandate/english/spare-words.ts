// Words that a clause can do without, known by their place in it and not by a list of them.
import { NO_PURPOSE } from "./context.ts";
import type { Lexeme } from "./lexeme.ts";
import { AGAINST } from "./remarks.ts";
import { NOUNS, VALUES } from "./rules/frame.ts";
import { isPlain } from "./senses.ts";
import type { Span } from "./span.ts";

/** Grammar's own words, and those for a quantity, an income or a price. Wherever they stand, they may change the rule. */
const NEVER_SPARE =
  /^(?:shed|mind|care|hesitate|worry|object|fail|more|much|many|enough|twice|double|triple|extra|another|such|same|than|then|till|upon|down|back|later|soon|now|yet|again|once|near|close|only|even|else|average|mean|minim\w+|earn\w*|gain\w*|win\w*|return\w*|yield\w*|sav\w+|rais\w+|pull\w*|aim\w*|target\w*|owe\w*|price\w*|rate\w*|fees?|tips?|tax\w*|gas|interest|commission\w*|roll\w*|carr\w+|overrid\w+|waiv\w+|bypass\w*|exempt\w*|report\w*|inform\w*|log\w*|record\w*|document\w*)$/;

const BEFORE_VERB =
  /(?:\b(?:can|may|should|must|shall|will|would|could|cannot|not|never|ever|please|just|i|we|you|it|they|who|be|been|let's|\w+-(?:bot|agent))|n't|'ve|'ll|'d|\b(?:wants?|needs?|ha(?:s|ve)|like|allowed|permitted|free|able|going|gets?|got|willing|happy|me|it|you|not|is) to) $/i;
const AFTER_COMMAND = /^ (?:the|my|our|an?|any|it|them|this|that|every|each|all|no|up|out|at most|\$)/i;
const DETERMINER = /\b(?:the|my|our|its|an?|no|any|this|that|total|daily|weekly|monthly|quarterly|annual|yearly) $/i;
/** What follows these is a condition or a payee: "at a fair price", "per project", "pay the florist". */
const GOVERNS =
  /\b(?:per|each|every|on|at|in|upon|with|during|by|under|after|before|until|from|to|for|of|pay|paying|buy|buying|trade) (?:\w+ )?$/i;

/** Whether an unknown word is its clause's verb, or a noun that governs nothing: "must not eclipse", "limit the damage". */
function isOpen({ tag, text, start, end, fault }: Lexeme, span: Span, next: Lexeme | undefined): boolean {
  const [before, after] = [span.text.slice(Math.max(start - 40, 0), start), span.text.slice(end, end + 20)];
  const opens = /(?:^|[.!?:;,\n] ?|\b(?:and|but|so) )$/i.test(before) && AFTER_COMMAND.test(after);
  const word = opens && !fault?.includes("NAME=") ? text.toLowerCase() : text;
  if (tag !== "unknown" || !/^[a-z]{2,}$/.test(word) || [NEVER_SPARE, NO_PURPOSE, AGAINST].some((it) => it.test(word)))
    return false;
  // "As I instruct" is a condition.
  if (/\b(?:as|once|while) (?:i|we) $/i.test(before)) return false;
  const touches = next?.start === end + 1;
  if (
    opens ||
    BEFORE_VERB.test(before) ||
    (touches && next.tag === "over" && /(?:s|ing)$/.test(word) && !GOVERNS.test(before))
  )
    return true;
  // "The verified invoices" are only some of them, and "the florist gets" names a payee.
  const describes = touches && [...NOUNS, "list", "unknown"].includes(next.tag);
  // What "the quote" is over $300 may be anything, but a cap for each period bounds all its parts.
  const isMeasured = span.has("perDay", "perPeriod", "perAction", "atOnce", "vault", "reserve", "date", "slippage");
  return (
    isMeasured && DETERMINER.test(before) && !GOVERNS.test(before) && !describes && !/^ (?:gets?|can|may)\b/.test(after)
  );
}

/** A known word in an idiom: "look it over", "put $50 through", "the one who", "if it ever". */
function isStray(lexeme: Lexeme, span: Span, later: readonly Lexeme[]): boolean {
  const { tag, text } = lexeme;
  const governs = later.slice(0, 2).some((other) => VALUES.includes(other.tag) || other.tag === "cap");
  if (tag === "over" || tag === "under")
    return (
      /^(?:over|under|past)$/i.test(text) &&
      !governs &&
      !span.has("not") &&
      !/^ (?:my|our)\b/i.test(span.text.slice(lexeme.end))
    );
  if (tag === "through") return !later.some(({ value }) => value !== undefined);
  if (tag === "number") return /^one$/i.test(text) && !later.some((other) => other.tag === "perDay");
  return (tag === "total" && /^ever$/i.test(text)) || (tag === "reach" && /^gets? to$/i.test(text) && !governs);
}

export const spareIn = (span: Span): Lexeme[] =>
  span.lexemes.filter(
    (lexeme, at, all) =>
      isPlain(lexeme, span.text) || isOpen(lexeme, span, all[at + 1]) || isStray(lexeme, span, all.slice(at + 1)),
  );

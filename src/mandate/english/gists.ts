// The last reading of a clause, by the few words that make its kind of rule. A note says how it was read.
import { quote } from "../../core/text.ts";
import { isBreak, type Lexeme, type Tag } from "./lexeme.ts";
import { AGAINST } from "./remarks.ts";
import { NOUNS, VERBS } from "./rules/frame.ts";
import { factsOf } from "./rules/index.ts";
import type { Fact, Span } from "./span.ts";
import { spareIn } from "./spare-words.ts";

interface Gist {
  /** What the note calls it. */
  name: string;
  /** The words that make the rule, in order. */
  shape: string;
  /** What the rule is about. These are kept, wherever they stand. */
  keeps: Tag[];
  /** What cannot change such a rule. Any other word rules this reading out. */
  ignores: Tag[];
  /** What the rules read in the place of the shape's words. */
  reads: Tag[];
  gives: Fact["says"][];
  when?: (span: Span, isOnlyList: boolean) => boolean;
}

const MOST_SPARE = 4;

const JOINTS: Tag[] = ["comma", "and"];
const ACTING: Tag[] = ["trade", "buy", "pay", "keep", ...NOUNS, "perAction", "atOnce", "each", "any", ...JOINTS];
const WAITING: Tag[] = [...ACTING, "if", "hold", "before", "until", "valid", "together", "approvers", "expire", "fine"];
const MEASURES: Tag[] = ["perAction", "atOnce", "perDay", "perPeriod", "total"];
const SUBJECTS: Tag[] = ["list", "unlisted", "apis", "each", "perPayee", "perStock", "perAgent", "together"];
const NUMBERS: Tag[] = ["money", "percent", "count"];
const ENDS: Tag[] = ["date", "length", "forLength", "inLength", "afterLength"];

/** With one of these, a "not" allows: "no need to worry about new vendors". */
const UNDOES_DENIAL = /\b(?:need|requir|worry|mind|care|problem|hesitat|limit|restrict|afraid|ha(?:ve|s) to)/i;

const LACKING = "(without|unless|before|until) ask+";
const STOPS = "(not|banned|expire)+";
const bound = (value: string) => `(cap|under|not over)* ${value} (cap|not over)* | over ${value} banned
  | ${STOPS} (if|after) over ${value} | (if|after) over ${value} ${STOPS} | not (if|after) over ${value}
  | expire (if|after) ${value} | (if|after) ${value} expire`;
const isBounded = (span: Span) =>
  span.has("cap", "under", "over", "expire", "budget") || /\b(?:it|them|that|ing) (?:at|to) \$/i.test(span.words);
const hasOneMeasure = ({ lexemes }: Span) =>
  new Set(lexemes.flatMap(({ tag, period }) => (tag === "perDay" ? tag : (period ?? [])))).size < 2;

const GISTS: Gist[] = [
  {
    name: "an approval threshold",
    shape: "ask+ over money ask* | over money ask+",
    keeps: ["list"],
    ignores: [...WAITING, "reach"],
    reads: ["ask", "over", "money"],
    gives: ["limit"],
  },
  {
    name: "an approval threshold",
    shape: "ask+ (atLeast money | money atLeast) ask* | (atLeast money | money atLeast) ask+",
    keeps: ["list"],
    ignores: [...WAITING, "reach"],
    reads: ["ask", "atLeast", "money"],
    gives: ["limit"],
  },
  {
    name: "an approval threshold",
    shape: `(not over money | over money (not|banned)) ${LACKING} | ${LACKING} not over money`,
    keeps: ["list"],
    ignores: [...ACTING, "if", "hold", "valid", "fine"],
    reads: ["ask", "over", "money"],
    gives: ["limit"],
  },
  {
    name: "an upper limit",
    shape: bound("money"),
    keeps: [...MEASURES, ...SUBJECTS, ...NOUNS, "renews", "trade", "buy", "pay", "spend", "hold", "position"],
    ignores: ["keep", "any", "only", "valid", "budget", "reach", "add", ...JOINTS],
    reads: ["cap", "money"],
    gives: ["amount", "limit"],
    when: (span) =>
      span.has(...MEASURES, ...NOUNS, "hold", "position", "perStock") &&
      hasOneMeasure(span) &&
      // "Stop if a trade hits $100" asks for more than a cap.
      !(span.has("expire") && span.has("perAction", "trade", ...NOUNS) && !span.has("total", "perDay", "perPeriod")) &&
      !(span.has("expire") && span.has("hold", "position") && !span.has("buy")) &&
      // "All trades up to $100" may be a sum.
      (span.has(...MEASURES) || !span.has("any")) &&
      (isBounded(span) || (span.has("spend", "pay") && span.has(...MEASURES))),
  },
  {
    name: "an upper limit",
    shape: bound("money"),
    keeps: ["perDay", "perPeriod", "total", ...SUBJECTS, "buy", "pay", "spend"],
    ignores: ["keep", "trade", ...NOUNS, "any", "only", "valid", "budget", "reach", "add", "vault", "hold", "fine"],
    reads: ["cap", "money"],
    gives: ["amount"],
    when: (span) => span.has("perDay", "perPeriod") && hasOneMeasure(span) && isBounded(span),
  },
  {
    name: "a budget",
    shape: "money",
    keeps: ["perPeriod", "total", "list", "together", "buy", "pay", "spend"],
    ignores: ["keep", "only", "budget", "vault", "fine", "cap", "reach", "and"],
    reads: ["cap", "money"],
    gives: ["amount"],
    when: (span) =>
      span.has("perPeriod", "total") &&
      hasOneMeasure(span) &&
      span.has("list", "spend", "budget") &&
      !/\b(?:keep|leav|left|remain|maintain|stay|always|retain|preserv)/i.test(span.words),
  },
  {
    name: "an upper limit",
    shape: bound("count"),
    keeps: ["perDay", "list"],
    ignores: [...VERBS, ...NOUNS, "any", "only", "valid", "budget", "reach", "total", "fine", ...JOINTS],
    reads: ["count"],
    gives: ["limit"],
    when: (span) => span.has("perDay") && !span.has("under"),
  },
  {
    name: "a bound on slippage",
    shape: bound("percent"),
    keeps: ["slippage", "list"],
    ignores: [...ACTING, "spend", "only", "valid", "price", "reach", "fine", "budget"],
    reads: ["cap", "percent"],
    gives: ["limit"],
    when: (span) => span.has("slippage"),
  },
  {
    name: "a share of the portfolio",
    shape: bound("percent"),
    keeps: ["portfolio", "perStock", "position", "hold", "each", "list", "any"],
    ignores: [...VERBS, "only", "valid", "reach", "total", "vault", "add", ...JOINTS],
    reads: ["cap", "percent"],
    gives: ["limit"],
    when: (span) => span.has("portfolio") && isBounded(span),
  },
  {
    name: "a reserve",
    shape: `(atLeast|minimum|not under)* money (atLeast|minimum)? | ${STOPS} (if|after)? under money | (if|after) under money ${STOPS}`,
    keeps: [],
    ignores: [...ACTING, "spend", "vault", "reserve", "falls", "hold", "valid", "reach"],
    reads: ["reserve", "money"],
    gives: ["limit"],
    when: (span) =>
      span.has("reserve") ||
      (span.has("vault", "falls") &&
        (span.has("under", "atLeast", "minimum") ||
          (!span.has("spend", "pay", "buy", "trade") && /\b(?:sure|must|should|always|still)\b/i.test(span.words)))),
  },
  {
    name: "a rule that holds unlisted payees",
    shape: `ask+ unlisted ask* | unlisted ask+`,
    keeps: [],
    ignores: [...WAITING, "spend"],
    reads: ["ask", "unlisted"],
    gives: ["unlisted"],
  },
  {
    name: "a rule that holds unlisted payees",
    shape: `(not unlisted | unlisted (not|banned)) ${LACKING}`,
    keeps: [],
    ignores: [...ACTING, "spend", "if", "hold"],
    reads: ["ask", "unlisted"],
    gives: ["unlisted"],
  },
  {
    name: "a rule that denies unlisted payees",
    shape: "(not|banned) unlisted | unlisted (not|banned)+",
    keeps: [],
    ignores: [...ACTING, "spend", "if"],
    reads: ["not", "unlisted"],
    gives: ["unlisted"],
    when: ({ words }) => !UNDOES_DENIAL.test(words),
  },
  {
    name: "a rule that holds sales",
    shape: "ask+ sell+ ask* | sell+ ask+",
    keeps: ["list"],
    ignores: ["keep", ...NOUNS, "any", "each", "if", "hold", "before", "until", "position", "perStock", ...JOINTS],
    reads: ["ask", "sell"],
    gives: ["sales"],
  },
  {
    name: "a rule that holds sales",
    shape: `(not sell | sell (not|banned)) ${LACKING}`,
    keeps: ["list"],
    ignores: ["keep", ...NOUNS, "any", "each", "hold", "position", "perStock"],
    reads: ["ask", "sell"],
    gives: ["sales"],
  },
  {
    name: "a rule that forbids sales",
    shape: "not sell+ | sell (not|banned)",
    keeps: ["list"],
    ignores: ["keep", ...NOUNS, "any", "each", "hold", "position", "perStock", "and"],
    reads: ["not", "sell"],
    gives: ["sales"],
    // "Don't rush to sell" forbids nothing.
    when: ({ words }) => /\b(?:let|allow|permit|want|ever)\b/i.test(words) && !UNDOES_DENIAL.test(words),
  },
  {
    name: "a rule against paying an invoice twice",
    shape: "not* (repeat|onlyOnce)+ (not|banned)* | not over? count | (only|cap)* count (only|cap)*",
    keeps: ["list"],
    ignores: [...ACTING, "if", "before", "valid"],
    reads: ["reference"],
    gives: ["reference"],
    when: (span) =>
      /invoice|bill/i.test(span.words) &&
      span.has("not", "banned", "only", "onlyOnce") &&
      /^(?:once|twice|a second time)$/i.test(span.find("count")?.text ?? "once"),
  },
  {
    name: "the mandate's end",
    shape: "expire+ (date|inLength|afterLength) expire* | (date|inLength|afterLength) expire+",
    keeps: [],
    ignores: ["any", "keep", "valid", "budget", "vault", "spend", "unaided", "comma"],
    reads: ["expire", ...ENDS],
    gives: ["limit"],
  },
  {
    name: "the mandate's end",
    shape: "(until|through) date | forLength",
    keeps: ["until", "through", "date", "forLength"],
    ignores: ["any", "valid", "only", "fine"],
    reads: [],
    gives: ["limit"],
    when: ({ words }) => /\b(?:this|these|rules|mandate|permission|authori\w+|arrangement)\b/i.test(words),
  },
  {
    name: "the only names allowed",
    shape: "not (unless|except) list | not (unless|except) list not",
    keeps: [],
    ignores: [...VERBS, ...NOUNS, "any", "vault", "perPayee", "else"],
    reads: ["only", "list"],
    gives: ["allowed"],
  },
  {
    name: "the names allowed",
    shape: "list",
    keeps: ["trade", "buy", "pay", "spend", "only"],
    ignores: ["keep", ...NOUNS, "any", "fine", "together", "valid"],
    reads: ["list"],
    gives: ["allowed"],
    // Names may be given to rule them out, but not the text's only ones.
    when: (span, isOnlyList) =>
      isOnlyList &&
      span.has(...VERBS, "fine", "together", "only") &&
      !span.words.split(" ").some((word) => AGAINST.test(word)),
  },
];

/** No part between commas may be passed over whole. */
function isOneThought(span: Span, { ignores }: Gist): boolean {
  const parts: Lexeme[][] = [[]];
  for (const lexeme of span.lexemes) {
    if (isBreak(lexeme)) parts.push([]);
    else parts.at(-1)!.push(lexeme);
  }
  const shaping = parts.map((part) => part.some(({ tag }) => ![...ignores, ...VERBS, ...NOUNS, "list"].includes(tag)));
  return parts.length === 1 || parts.every((part, at) => shaping[at] || part.every(({ tag }) => tag === "hold"));
}

function factsBy(gist: Gist, span: Span): Fact[] | false {
  const { shape, keeps, ignores, reads, gives } = gist;
  if (!span.is(shape, [...ignores, ...keeps.filter((tag) => !new RegExp(`\\b${tag}\\b`).test(shape))])) return false;
  const supplied = (tag: Tag): Lexeme | [] =>
    span.find(tag) ??
    ([...NUMBERS, ...ENDS].includes(tag) ? [] : { ...span.lexemes[0]!, tag, text: "", items: undefined });
  const facts =
    isOneThought(span, gist) &&
    factsOf(span.with([...reads.flatMap(supplied), ...span.lexemes.filter(({ tag }) => keeps.includes(tag))]));
  return facts && facts.some(({ says }) => gives.includes(says)) && facts;
}

/** What a span says by its gist, if every other word in it is spare. */
export function gistOf(whole: Span, isOnlyList: boolean): { span: Span; facts: Fact[] } | undefined {
  const spare = spareIn(whole);
  const span = whole.with(whole.lexemes.filter((lexeme) => !spare.includes(lexeme)));
  if (spare.length > MOST_SPARE || span.has("unknown") || span.lexemes.length === 0) return undefined;
  for (const gist of GISTS) {
    const facts = (gist.when?.(span, isOnlyList) ?? true) && factsBy(gist, span);
    if (facts)
      return {
        span,
        facts: [...facts, { says: "note", text: `Read as ${gist.name}, and no more: ${quote(span.words)}.` }],
      };
  }
  return undefined;
}

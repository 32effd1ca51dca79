// What the rules share.
import type { Unlisted } from "../../../core/terms.ts";
import type { Fact, LimitField, Span } from "../span.ts";
import { isBreak, type Item, type Tag } from "../lexeme.ts";

export type Rule = (span: Span) => Fact[] | false;

export const VERBS: Tag[] = ["trade", "buy", "pay", "spend", "keep"];
export const DIRECTION: Tag[] = ["not", "over", "under", "cap", "banned", "unless"];
export const NOUNS: Tag[] = ["action", "actions"];
/** What may stand anywhere in a limit without changing which limit it is. */
export const FRAME: Tag[] = [...VERBS, ...DIRECTION, "list", "unlisted", "apis", "only", "fine", "change", "add"];
export const VALUES: Tag[] = ["money", "percent", "count", "payeeCount", "number", "length"];
/** These words are passed over as filler, and still say that a limit is for each stock. */
export const ANY_OF = /\bany of (?:them|these|those|the (?:two|three|four|five))\b/i;
const VALUE = `(${VALUES.join("|")})+`;

const UPPER_BOUND = `(cap|under)* ${VALUE} cap* | cap* not over cap* ${VALUE} cap* | over ${VALUE} banned
  | cap* banned over ${VALUE} | cap* ${VALUE} not over | not unless (cap|under) ${VALUE} cap?`;

const directionOf = (span: Span): Span =>
  span.with(span.lexemes.filter(({ tag }) => DIRECTION.includes(tag) || VALUES.includes(tag)));

/** "…or hold more than $300" is an upper bound only under an earlier "not", which the parser looks for. */
export const borrowsNegation = (span: Span): boolean =>
  isBreak(span.before) &&
  !span.has("ask", "threshold", "vault", "reserve", "expire") &&
  !span.is("hold (any|action|actions|each|perAction)+ over money", ["keep"]) &&
  !/^hold (?:those|these|ones|it|them)\b/i.test(span.words) &&
  directionOf(span).is(`over ${VALUE}`);

/** "Keep $100 in total" asks for a reserve. */
const isReserve = ({ lexemes }: Span): boolean =>
  lexemes.some(
    ({ tag, text }, index) =>
      tag !== "cap" &&
      /^(?:keep|leave|maintain)/i.test(text) &&
      lexemes[index + 1]?.tag === "money" &&
      lexemes[index + 1]?.start === (lexemes[index]?.end ?? 0) + 1,
  );

/** A minimum, or a limit under a double negative, matches nothing here. */
const isUpperBound = (span: Span): boolean =>
  !isReserve(span) && (directionOf(span).is(UPPER_BOUND) || borrowsNegation(span));

export const limit = (
  field: LimitField,
  value: bigint | null | undefined,
  unsure?: "each" | "holding" | "threshold",
): Fact[] | false => value !== undefined && [{ says: "limit", field, value, unsure }];

export const valueOf = (span: Span, ...tags: Tag[]): bigint | undefined => span.find(...tags)?.value;

export const all = (...facts: (Fact[] | false)[]): Fact[] | false =>
  facts.every((some) => some !== false) && facts.flat();

export const note = (when: boolean, text: string): Fact[] => (when ? [{ says: "note", text }] : []);

/** A rule for a limit, which may name the stocks or payees that it is about. */
export const about =
  (rule: Rule): Rule =>
  (span) => {
    const list = span.find("list");
    const facts = span.count("list") + Number(span.has("unlisted")) <= 1 && rule(span);
    // "Pay any vendor, but…" is a clause by itself.
    if (
      !facts ||
      (isAnyone(span) && span.has("comma") && (span.has("pay", "spend") || span.lexemes[1]?.tag === "comma"))
    )
      return false;
    const toAnyone =
      isAnyone(span) &&
      (span.has("pay", "spend", "fine") || /\b(?:can|may|from any|at all|allowed|ok|okay|fine)\b/i.test(span.words)) &&
      span.has("money") &&
      !span.has("not", "ask", "banned", "without", "threshold");
    if (
      !list &&
      span.has("money") &&
      /\bon (?:whatever|anything)\b/i.test(span.words) &&
      !span.has("not", "ask", "unlisted")
    ) {
      return [...facts, { says: "unlisted", rule: "mentioned", vague: "anything" }];
    }
    if (!list?.items)
      return span.has("unlisted", "apis") || toAnyone ? [...facts, unlistedFact(span, "mentioned")] : facts;
    // "Don't pay more than 1% extra for NVDA" is no payment.
    if (!span.has("percent") && !suitsVerb(span, list.items)) return false;
    return [...facts, { says: "mentioned", items: list.items }];
  };

/** "Anyone", "any vendor". */
export const isAnyone = (span: Span): boolean =>
  /^(?:any ?one|anybody|whoever|whomever)$/i.test(span.find("any")?.text ?? "") ||
  (span.has("any", "perPayee") &&
    /\bany (?:vendor|payee|address|merchant|seller|supplier|recipient)/i.test(span.words));

/** "APIs" and "any vendor" may be the listed payees, and "other vendors" those that have no budget yet. */
export function unlistedFact(span: Span, rule: Unlisted | "mentioned"): Fact {
  const words = span.find("unlisted")?.text;
  if (!words) return { says: "unlisted", rule, vague: "listed" };
  return {
    says: "unlisted",
    rule,
    vague: /^(?!.*(?:list|new|api)).*(?:other|else)/i.test(words) ? "others" : undefined,
  };
}

export const upperBound = (rule: Rule): Rule => about((span) => isUpperBound(span) && rule(span));

export function suitsVerb(span: Span, items: Item[]): boolean {
  const verb = span.lexemes.findLast(
    ({ tag, start, text }) =>
      !/^touch/i.test(text) && ["trade", "buy", "pay"].includes(tag) && start < (span.find("list")?.start ?? 0),
  );
  const stocks = items.some(({ kind }) => kind === "stock" || kind === "theme");
  return !verb || (verb.tag === "pay" ? !stocks : !items.some(({ kind }) => kind === "payee"));
}

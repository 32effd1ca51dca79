// Prices, shares of the portfolio and sales.
import type { Sales } from "../../../core/terms.ts";
import type { Fact, Span } from "../span.ts";
import type { Tag } from "../lexeme.ts";
import { about, all, ANY_OF, FRAME, limit, note, NOUNS, type Rule, upperBound, valueOf } from "./frame.ts";

const premiumNote = (span: Span): Fact[] =>
  note(
    !span.has("closed") && !/drift/i.test(span.find("drift")?.text ?? ""),
    "The bound on the premium over the last close holds only while the market is closed.",
  );

export function priceBound(span: Span): Fact[] | false {
  const bps = valueOf(span, "percent");
  const frame: Tag[] = [...FRAME, ...NOUNS, "sell", "if", "any", "price", "perAction", "perStock"];
  const [slippage, drift] = [limit("trading.maxSlippageBps", bps), limit("trading.maxClosedDriftBps", bps)];
  if (span.is("slippage percent | percent slippage", frame)) return slippage;

  // "Only trade at weekends, …" would be a restriction of its own.
  const boundsOnly = span.has("if") || span.is("closed only (trade|buy|sell) (cap|under) percent close");
  if (span.has("closed") && span.has("only") && !boundsOnly) return false;
  const both = "(slippage and closed? drift | closed? drift and slippage)";
  if (span.is(`${both} percent each? | percent ${both}`, frame)) return all(slippage, drift);
  if (span.is("closed cap percent")) return /limit|bound|cap/i.test(span.find("cap")?.text ?? "") && drift;
  if (!span.is("(drift|closed|close|belowClose)* percent (drift|closed|close|belowClose)*", frame)) return false;
  // "Buy 1% below the close" names a price to wait for, not a bound.
  const bounded = span.has("drift") || (span.has("close", "belowClose") && span.has("cap", "over", "under"));
  if (!bounded || (span.has("belowClose") && !span.has("sell"))) return false;
  return all(drift, premiumNote(span));
}

/** "If slippage is over 1%, don't trade." */
export const priceCondition = about((span) => {
  const comma = span.lexemes.findIndex(({ tag }) => tag === "comma");
  return (
    span.is(
      `closed? if price? (slippage|closed|drift)+ keep? over percent closed? comma not keep? (trade|buy|perAction|action)?`,
    ) &&
    span.alone &&
    priceBound(span.with(span.lexemes.slice(0, comma)))
  );
});

export const noPremium: Rule = (span) =>
  span.alone &&
  span.is("not (pay|buy)? any? (closed drift | drift closed?)") &&
  all(limit("trading.maxClosedDriftBps", 0n), premiumNote(span));

/** "Never put more than 20% of my portfolio in any one stock." */
export const share: Rule = (span) =>
  // "Stop buying if it would be over 20%" is an upper bound.
  shareCap(
    span.is("expire buy? (if|after) (hold|position|perStock|list|reach|keep|portfolio|over|percent)+")
      ? span.with([
          { ...span.lexemes[0]!, tag: "cap" },
          ...span.lexemes.filter(({ tag }) => !["expire", "if", "after", "over"].includes(tag)),
        ])
      : span,
  );

const shareCap = upperBound((span) => {
  const holdings: Tag[] = [
    "hold",
    "position",
    "perStock",
    "each",
    "portfolio",
    "vault",
    "total",
    "any",
    "atOnce",
    "reach",
  ];
  const ofOne =
    span.has("position", "perStock", "each", "list") ||
    /\b(?:nothing|none|n?either)\b/i.test(span.words) ||
    ANY_OF.test(span.words) ||
    (span.has("hold", "any") && span.has("portfolio"));
  const ofIt =
    /\b(?:it|that|this)\b/i.test(span.words) || (span.has("portfolio") && !span.has("keep", "buy", "spend", "trade"));
  const bps = valueOf(span, "percent");
  const several = (span.find("list")?.items?.length ?? 0) > 1 && !span.has("position", "perStock", "each");
  const isShare = span.has("portfolio", "position", "perStock", "hold", "each");
  return (
    span.is("percent", [...FRAME, ...holdings]) &&
    (ofOne || ofIt) &&
    isShare &&
    !several &&
    limit("trading.maxShareBps", bps, ofOne ? undefined : "holding")
  );
});

const LACKING = "(without|unless|before|until) ask+";

export const sales = about((whole) => {
  // "Every sale" is otherwise a kind of action.
  const span = whole.with(
    whole.lexemes.map((lexeme) =>
      /^(?:(?:any|every|each|a) (?:single )?)?s(?:ale|ell)$/i.test(lexeme.text) ? { ...lexeme, tag: "sell" } : lexeme,
    ),
  );
  const kind = (sales: Sales): Fact[] => [{ says: "sales", sales }];
  const frame: Tag[] = [
    ...NOUNS,
    "any",
    "list",
    "perAction",
    "hold",
    "position",
    "keep",
    "if",
    "each",
    "only",
    "total",
    "perStock",
    "add",
    "valid",
  ];
  const is = (pattern: string) => span.is(pattern, frame);
  if (
    span.is("only? buyOnly list? only? | list buyOnly", ["any", "keep", "vault", "portfolio"]) ||
    (span.alone &&
      span.is("only (buy|actions)") &&
      /buy|purchas/i.test(span.words) &&
      !/only (?:\w+ )?(?:stock|name|one|two|three|four|five|thing|ticker|etf|fund)/i.test(span.words))
  )
    return [{ says: "sales", sales: "never", implied: "strongly" }];
  if (span.alone && span.is("ask") && /^hold (?:it|them)$/i.test(span.words))
    return [{ says: "sales", sales: "never", implied: "strongly" }];
  if (
    /sell|exit/i.test(span.find("trade")?.text ?? "") &&
    span.alone &&
    span.is("trade (fine|unaided|fine? without ask)")
  )
    return kind("free");
  if (!span.has("sell")) return false;
  if (span.is("sell comma not") && /\? (?:no|never)$/i.test(span.words)) return kind("never");
  if (is("not sell+ | sell banned | sell not | remove sell") && !span.has("only", "if")) return kind("never");
  if (
    is(
      `ask+ (and ask+)? (before|after)? sell | sell comma? (before|after|until)? ask+ before? | before sell comma? ask+ | not sell ${LACKING} | sell banned ${LACKING} | not sell (unaided|unasked)`,
    )
  ) {
    return kind("ask");
  }
  if (is("sell counts (spend|budget)? (buy|trade)?")) return kind("charged");
  const freely =
    "(fine|unaided|unasked|without ask+|comma? not ask+|(comma|and)? not counts budget?|comma? without counts)";
  const offered =
    /\b(?:can|may|free|allow|allowed|ok|okay|fine|permitted|let|any ?time|welcome|don't mind|able|too|as well)\b/i.test(
      span.words,
    );
  return (
    (is(`sell ${freely}+ | not ask+ before? sell | unaided sell`) ||
      (is("sell") && offered && !span.has("only", "if"))) &&
    kind("free")
  );
});

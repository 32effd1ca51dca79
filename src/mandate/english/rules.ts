import { DAY } from "../../core/time.ts";
import type { ValueField } from "../changes.ts";
import { type Fact, Span } from "./span.ts";
import { isBreak, type Item, type Tag } from "./token.ts";

type Rule = (span: Span) => Fact[] | false;

const VERBS: Tag[] = ["trade", "buy", "pay", "spend", "keep"];
const DIRECTION: Tag[] = ["not", "over", "under", "cap", "banned", "unless"];
const NOUNS: Tag[] = ["action", "actions"];
/** What may stand anywhere in a limit without changing which limit it is. */
const FRAME: Tag[] = [...VERBS, ...DIRECTION, "list", "only", "fine"];
const VALUES: Tag[] = ["money", "percent", "count", "payeeCount", "number", "length"];
const VALUE = `(${VALUES.join("|")})+`;

const UPPER_BOUND = `(cap|under)* ${VALUE} cap* | cap* not over cap* ${VALUE} cap* | over ${VALUE} banned
  | banned over ${VALUE} | not unless (cap|under) ${VALUE} cap?`;

const directionOf = (span: Span): Span =>
  new Span(
    span.tokens.filter(({ tag }) => DIRECTION.includes(tag) || VALUES.includes(tag)),
    span.before,
    span.after,
    span.now,
  );

/** "…or hold more than $300" is an upper bound only under an earlier "not", which the parser looks for. */
export const borrowsNegation = (span: Span): boolean =>
  isBreak(span.before) && !span.has("ask", "threshold") && directionOf(span).is(`over ${VALUE}`);

/** "Keep $100 in total" asks for a reserve. */
const isReserve = ({ tokens }: Span): boolean =>
  tokens.some(
    ({ text }, index) =>
      /^keep/i.test(text) &&
      tokens[index + 1]?.tag === "money" &&
      tokens[index + 1]?.start === (tokens[index]?.end ?? 0) + 1,
  );

/** A minimum, or a limit under a double negative, matches nothing here. */
const isUpperBound = (span: Span): boolean =>
  !isReserve(span) && (directionOf(span).is(UPPER_BOUND) || borrowsNegation(span));

const limit = (field: ValueField, value: bigint | null | undefined, unsure?: "each" | "holding"): Fact[] | false =>
  value !== undefined && [{ says: "limit", field, value, unsure }];

const valueOf = (span: Span, ...tags: Tag[]): bigint | undefined => span.find(...tags)?.value;

const all = (...facts: (Fact[] | false)[]): Fact[] | false => facts.every((some) => some !== false) && facts.flat();

const note = (when: boolean, text: string): Fact[] => (when ? [{ says: "note", text }] : []);

/** A rule for a limit, which may name the stocks or payees that it is about. */
const about =
  (rule: Rule): Rule =>
  (span) => {
    const [list, another] = span.tokens.filter(({ tag }) => tag === "list");
    const facts = !another && rule(span);
    if (!facts || !list?.items) return facts;
    // "Don't pay more than 1% extra for NVDA" is no payment.
    if (!span.has("percent") && !suitsVerb(span, list.items)) return false;
    return [...facts, { says: "mentioned", items: list.items }, ...buyingNote(span)];
  };

const upperBound = (rule: Rule): Rule => about((span) => isUpperBound(span) && rule(span));

function suitsVerb(span: Span, items: Item[]): boolean {
  const verb = span.tokens.findLast(
    ({ tag, start }) => ["trade", "buy", "pay"].includes(tag) && start < (span.find("list")?.start ?? 0),
  );
  const stocks = items.some(({ kind }) => kind === "stock" || kind === "theme");
  return !verb || (verb.tag === "pay" ? !stocks : !items.some(({ kind }) => kind === "payee"));
}

const buyingNote = (span: Span): Fact[] =>
  note(span.has("buy") && !span.has("not"), "A stock that agents may buy, they may also sell.");

const dollarLimits = upperBound((span) => {
  const usd = valueOf(span, "money");
  const frame: Tag[] = [...FRAME, ...NOUNS, "budget", "any"];
  if (span.is("perDay money | money perDay", [...frame, "total", "together"])) return limit("limits.perDayUsd", usd);
  if (span.is("total+ money total* | money total+", [...frame, "together"])) return limit("limits.totalUsd", usd);
  if (span.is("(perAction|atOnce)+ money each? | money (perAction|atOnce)+", [...frame, "perStock"])) {
    return limit("limits.perActionUsd", usd);
  }
  if (span.is("money perAction and perDay | money perDay and perAction", FRAME)) {
    return all(limit("limits.perActionUsd", usd), limit("limits.perDayUsd", usd));
  }
  if (span.is("budget money | money budget", [...FRAME, "together"])) return limit("limits.totalUsd", usd);
  if (span.is("(action|actions) money each? | money (action|actions)", [...FRAME, "any"])) {
    // "$100 of trades" and "all trades up to $100" may be sums, of which a cap on each is the looser reading.
    const [amount, noun] = [span.find("money"), span.find(...NOUNS)];
    const apart = amount && noun?.tag === "actions" && noun.start > amount.end + 1;
    return !apart && !/^all$/i.test(span.find("any")?.text ?? "") && limit("limits.perActionUsd", usd);
  }
  // "Pay A and B $40 each" is for each payee.
  const several = (span.find("list")?.items?.length ?? 0) > 1;
  return !several && span.is("each money | money each", FRAME) && limit("limits.perActionUsd", usd, "each");
});

/** "Spend at most $500 on NVDA" is a total. "Buy NVDA under $500" is a price, and matches nothing. */
const bareTotal = upperBound((span) => {
  const ends = isBreak(span.after) || ["forLength", "until", "through", "before"].includes(span.after?.tag ?? "");
  const spends = span.is("spend list? money (trade|buy)? list? | list spend money | money spend list?", [
    ...DIRECTION,
    "only",
    "keep",
    "together",
  ]);
  const buysWorth = span.is("(buy|trade) money list", [...DIRECTION, "only"]) && !span.has("under");
  return ends && (spends || buysWorth) && limit("limits.totalUsd", valueOf(span, "money"));
});

/** "Stop once you have spent $900", "when the position reaches $500, stop buying". */
const stopAt: Rule = (span) => {
  const usd = valueOf(span, "money");
  const stop = "expire (trade|buy|pay|spend)?";
  const when = (what: string) =>
    span.is(`${stop} (after|if) (${what}) | (after|if) (${what}) comma? ${stop}`, ["reach", "over", "keep"]);
  if (when("spend? perDay spend? total? money | spend? money spend? perDay")) return limit("limits.perDayUsd", usd);
  if (when("(hold|position) money") && span.has("buy")) return limit("trading.maxPositionUsd", usd, "holding");
  const total = "(spend|total)+ money total? | money (spend|total)+";
  return (when(total) || span.is(`${stop} (money total | total money)`)) && limit("limits.totalUsd", usd);
};

const position = upperBound((span) => {
  const frame: Tag[] = [...FRAME, "atOnce", "any", "total", "together"];
  if (!span.is("(hold|position|perStock|each)* money (hold|position|perStock|each)*", frame)) return false;
  if (span.has("pay") || (span.has("spend", "trade", "buy", "atOnce") && !span.has("hold", "position"))) return false;
  const holds = span.has("hold", "position", "perStock") || span.is("not keep over money list");
  const perStock = span.has("perStock", "each", "position") && !span.has("total", "together");
  return holds && limit("trading.maxPositionUsd", valueOf(span, "money"), perStock ? undefined : "holding");
});

/** "5 trades of up to $20 each a day." */
const countOfSize: Rule = (span) =>
  span.is("(cap|not over)? count (cap|under|not over)? money (each|perAction) perDay", VERBS) &&
  all(limit("limits.actionsPerDay", valueOf(span, "count")), limit("limits.perActionUsd", valueOf(span, "money")));

/** "At most $50 and at most 10 trades a day." */
const twoDailyCaps: Rule = (span) =>
  span.is("(cap|not over) (money and (cap|not over) count | count and (cap|not over) money) perDay") &&
  all(limit("limits.actionsPerDay", valueOf(span, "count")), limit("limits.perDayUsd", valueOf(span, "money")));

/** "Fewer than 5" is at most 4. */
function countOf(span: Span, ...tags: Tag[]): bigint | undefined {
  const [count, first] = [span.find(...tags), span.find(...VALUES)];
  return count?.value && count === first && span.has("under") ? count.value - 1n : count?.value;
}

const counts = upperBound((span) => {
  const [count, usd] = [countOf(span, "count", "number"), valueOf(span, "money")];
  const perDay = limit("limits.actionsPerDay", count);
  if (span.is("count perDay | perDay count | (actions perDay | perDay actions) number", [...FRAME, "total"]))
    return perDay;
  if (span.is("actions (count|number) perDay | number perDay actions", FRAME)) return perDay;
  // "$75 and 5 trades a day": two limits share one period.
  const pair = "(money (and|comma) count | count (and|comma) money)";
  const lead = `(${[...VERBS, ...DIRECTION, "list", "only"].join("|")})*`;
  const shared = `${lead} (money and count | count and money) perDay cap? | ${lead} perDay ${lead} ${pair}`;
  if (span.is(shared)) return all(perDay, limit("limits.perDayUsd", usd));
  return span.is("payeeCount (perAction|atOnce)", FRAME) && limit("payeesPerPayment", countOf(span, "payeeCount"));
});

const premiumNote = (span: Span): Fact[] =>
  note(
    !span.has("closed") && !/drift/i.test(span.find("drift")?.text ?? ""),
    "The bound on the premium over the last close holds only while the market is closed.",
  );

function priceBound(span: Span): Fact[] | false {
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
const priceCondition = about((span) => {
  const comma = span.tokens.findIndex(({ tag }) => tag === "comma");
  return (
    span.is(`closed? if (slippage|closed|drift)+ over percent closed? comma not (trade|buy|perAction)?`) &&
    span.alone &&
    priceBound(new Span(span.tokens.slice(0, comma), span.before, span.after, span.now))
  );
});

const noPremium: Rule = (span) =>
  span.alone &&
  span.is("not (pay|buy)? any? (closed drift | drift closed?)") &&
  all(limit("trading.maxClosedDriftBps", 0n), premiumNote(span));

const approval = about((span) => {
  const usd = valueOf(span, "money");
  const above = (value: bigint | null | undefined) => limit("limits.approvalAboveUsd", value);
  const frame: Tag[] = [...VERBS, ...NOUNS, "list", "perAction", "atOnce", "each", "any", "if", "hold", "only"];
  const lacking = "(without|unless|before|until) ask";
  if (
    span.is("ask+ before? comma? over money ask? | comma? over money comma? ask+ before?", frame) ||
    (span.has("hold") && span.is("over money until ask", frame)) ||
    span.is("threshold over? money | money threshold") ||
    span.is(`not over money ${lacking} | (cap|under)? money cap? without ask`, frame) ||
    span.is("(not ask before? | unasked) (under|cap) money | under money (not ask | unasked)", frame) ||
    span.is("unasked money cap | not ask unless over money | (under|cap) money unaided", frame)
  ) {
    // In "ask me above $25 a day", the period belongs to the $25, whatever follows.
    return !["perDay", "total"].includes(span.after?.tag ?? "") && above(usd);
  }
  if (span.is("ask+ before? (atLeast money | money atLeast) | (atLeast money | money atLeast) comma? ask+", frame)) {
    return usd !== undefined && usd > 0n && above(usd - 1n);
  }
  if (!span.alone || /\bor\b/i.test(span.before?.text ?? "")) return false;
  if (span.is("ask+ before? overThat | overThat comma? ask+", frame)) return [];
  if (span.is("not ask actions? | ask not each?"))
    return !/approve|confirm\b|review/i.test(span.find("ask")?.text ?? "") && above(null);
  const forEverything = span.is(`ask+ before? | (before|after) ask | not ${lacking}`, frame);
  return forEverything && !span.is("ask (trade|buy|pay)? list") && above(0n);
});

const expiry: Rule = (span) => {
  const time = span.find("date", "length", "forLength", "inLength", "afterLength");
  const ends = limit("limits.expires", span.has("through", "after") ? time?.through : time?.value);
  // "Pay vendor-01 within 30 days" says when to pay.
  if (/^within/i.test(time?.text ?? "") && (span.has(...VERBS) || span.before?.tag === "list")) return false;
  const lasts = "(until|before|through|cap) date | cap? forLength cap? | cap length | length cap";
  if (span.is(`valid? (trade|buy|pay|spend)? (${lasts}) | valid length | length valid`, ["only"])) return ends;
  if (span.is("expire (trade|buy|pay|spend|actions|any)? (length|inLength|afterLength|(after|before)? date)"))
    return ends;
  if (
    span.is("length expire | (afterLength | after date) comma? expire (trade|buy|pay|spend)?") ||
    (span.alone && span.is("length", ["only"]))
  )
    return ends;
  const frame: Tag[] = [...VERBS, ...NOUNS, "valid", "any"];
  return isBreak(span.before) && span.is("not (afterLength | after date | over (length|date))", frame) && ends;
};

const windows: Rule = (span) => {
  const end = span.has("perDay") ? BigInt(span.now + DAY) : valueOf(span, "length", "forLength", "inLength");
  const seconds = end === undefined ? end : end - BigInt(span.now);
  const time = "(length|forLength|inLength)";
  if (
    span.is(`repeatWindow ${time} | length repeatWindow | (not|hold|ask before?) repeat (${time}|perDay)`, [
      "pay",
      "keep",
      "any",
    ])
  ) {
    return limit("payments.repeatWindowSeconds", seconds);
  }
  const fresh = `cap? priceAge (cap|under|not over)? length | price (cap|under|not over) length old
    | (price not | not price) (older length | over length old)`;
  return span.is(fresh, ["trade", "buy"]) && limit("oracleMaxAgeSeconds", seconds);
};

const lists: Rule = (span) => {
  const items = span.find("list")?.items;
  const verb = "(trade|buy|pay|spend|actions|keep)";
  if (!items || !suitsVerb(span, items) || span.after?.tag === "list") return false;
  const onlyThese = `not ${verb}* any? else? except ${verb}? list`;
  const these = `only? cap? ${verb}* only? any? list only? (fine|unaided)? | only? list (trade|actions) only? | only list (buy|pay)
    | list only (trade|buy|pay)`;
  if (span.is(these) || span.is(onlyThese)) {
    if (span.has("keep") && !span.has("trade", "actions")) return false;
    return [{ says: "allowed", items, only: span.has("only", "except", "cap") }, ...buyingNote(span)];
  }
  const excluded = `(not|except|without|banned) (trade|buy|pay|spend|actions)* any? list | list (banned | not trade)`;
  // "Not TSLA from Ondo" could exclude the stock, the provider or just the pair.
  const oneKind = items.every(({ kind }) => kind === "provider") || items.every(({ kind }) => kind !== "provider");
  // In "TSLA banned NVDA", the word could belong to either.
  if ((span.has("banned") || span.is("list not trade")) && !span.alone) return false;
  return span.is(excluded) && oneKind && [{ says: "excluded", items }];
};

/** Clauses with no list and no number: "no payments", "nothing else", "trade for me". */
const remarks: Rule = (span) => {
  if (!span.alone) return false;
  if (
    span.is(
      "not (trade|buy|pay|actions)? (any? else (actions|trade|buy|pay|fine)? | else any) | any else (actions)? banned | trade | pay | spend",
    )
  )
    return [];
  if (span.is("not (trade|buy)? any? ruledOut ((and|comma) ruledOut)*")) return [];
  if (span.is("cap")) return /nothing more/i.test(span.tokens[0]?.text ?? "") && [];
  const subject = span.find("trade", "pay", "actions")?.text ?? "";
  const family = /^(?:pay(?:ing|ments|outs|ees)?|send(?:ing)?|transfers?)$/i.test(subject)
    ? "payee"
    : /^(?:trad(?:e|es|ing)|stocks)$/i.test(subject)
      ? "stock"
      : undefined;
  if (!family) return false;
  if (span.is("not keep? any? (trade|pay|actions) any? | (trade|actions) banned")) return [{ says: "none", family }];
  return (
    span.is("only (trade|actions) | (trade|actions) only") && [
      { says: "none", family: family === "stock" ? "payee" : "stock" },
    ]
  );
};

const RULES = [
  lists,
  dollarLimits,
  bareTotal,
  stopAt,
  position,
  counts,
  countOfSize,
  twoDailyCaps,
  upperBound(priceBound),
  priceCondition,
  noPremium,
  approval,
  expiry,
  windows,
  remarks,
];

/** What a span says, by the first rule that takes every one of its tokens. */
export function factsOf(span: Span): Fact[] | undefined {
  for (const rule of RULES) {
    const facts = rule(span);
    if (facts) return facts;
  }
  return undefined;
}

// Limits in dollars.
import type { Fact, Measure, Span } from "../span.ts";
import { isBreak, type Tag } from "../lexeme.ts";
import {
  about,
  all,
  ANY_OF,
  DIRECTION,
  FRAME,
  isAnyone,
  limit,
  NOUNS,
  type Rule,
  upperBound,
  valueOf,
  VERBS,
} from "./frame.ts";

/** Only a holding does this. */
const GROWS = /\b(?:grows?|be worth)\b/i;

const SHARING: Tag[] = ["each", "perPayee", "perStock", "perAgent", "evenly", "together", "rest"];

export const allowance = (span: Span, measure: Measure | undefined, more = {}): Fact[] | false => {
  const usd = valueOf(span, "money");
  return usd !== undefined && [{ says: "amount", measure, usd, ...more }];
};

/** The periods that a span names. "Buy $100 on Mondays" is weekly. */
export function measuresOf({ lexemes }: Span): Measure[] {
  const measures = lexemes.flatMap(({ tag, period, text }): Measure | [] => {
    if (tag === "perDay") return /calendar/i.test(text) ? "day" : "24 hours";
    return period ?? [];
  });
  return [...new Set(measures)];
}

/** A month starts on the 1st, and a week on Monday. */
export const renewsOffCalendar = (span: Span): boolean =>
  span.has("renews") &&
  span.lexemes.some(({ note, text }) => note && !/\b(?:1st|first|start|beginning|monday)/i.test(text));

function sharingOf(span: Span): Pick<Extract<Fact, { says: "amount" }>, "each" | "wide" | "rest"> {
  const each = span.find("perPayee", "perStock", "perAgent", "evenly") ?? span.find("each");
  const wide =
    span.has("together") ||
    /overall|aggregate|grand/i.test(span.find("total")?.text ?? "") ||
    /^(?:all|everything)$/i.test(span.find("any")?.text ?? "");
  return { each: each?.tag as "each", wide, rest: span.has("rest") };
}

const AMOUNT: Tag[] = [...FRAME, ...NOUNS, ...SHARING, "budget", "any", "total", "renews", "vault", "else"];

/** "$50 a day", "AWS up to $2,000 a month", "$100 per stock per week". */
export const recurring: Rule = upperBound((span) => {
  const [measure, another] = measuresOf(span);
  const invests =
    /invested|accumulate/i.test(span.find("hold")?.text ?? "") ||
    /^(?:grow|increase|top)/i.test(span.find("buy")?.text ?? "");
  const earmarks = /aside|reserved/i.test(span.find("reserve")?.text ?? "") && span.has("list");
  const frame: Tag[] = [
    ...AMOUNT,
    "perDay",
    "perPeriod",
    ...(invests ? (["hold", "position"] as const) : []),
    ...(earmarks ? (["reserve"] as const) : []),
  ];
  // "One payment of $45 a month" is no more than its amount.
  // Approval never lifts a budget, so "up to $900 a month without asking" is a hard limit.
  const unasked =
    span.has("cap") &&
    !span.has("not") &&
    span.has("list", "pay", "spend", "buy") &&
    /(?:automatically|on its own|freely|without (?:asking(?: me)?|(?:my )?approval))/i.test(span.words);
  if (unasked && span.has("unaided", "ask")) {
    const hard = recurring(span.with(span.lexemes.filter(({ tag }) => !["unaided", "without", "ask"].includes(tag))));
    return all(hard, [
      {
        says: "note",
        text: "Approval never lifts a budget: what goes past one is denied, and the owner is not asked.",
      },
    ]);
  }
  if (
    !measure ||
    another ||
    !(
      span.is("money", frame) ||
      (span.is("count money", frame) && valueOf(span, "count") === 1n && measure !== "24 hours")
    )
  )
    return false;
  if (span.has("else") || renewsOffCalendar(span) || (span.has("vault") && span.has("keep", "only"))) return false;
  const period = span.find("perDay", "perPeriod")?.text ?? "";
  return all(
    allowance(span, measure, {
      ...sharingOf(span),
      wide: sharingOf(span).wide || span.has("total"),
      once: /^for the/i.test(period) && !span.has("renews", "cap", "under", "over"),
    }),
    /(?:trading|business|work(?:ing)?|week).?day/i.test(period)
      ? [{ says: "hours", days: 0b11111n, implied: true }]
      : [],
  );
});

/** "Buy $100 of SPY on Mondays." */
export const onOneDay = upperBound((span) => {
  const days = valueOf(span, "days") ?? 0n;
  return (
    days > 0n &&
    (days & (days - 1n)) === 0n &&
    span.has("buy", "pay", "spend") &&
    span.is("money days | days money", [...VERBS, "list", "cap", "perPeriod"]) &&
    measuresOf(span).every((measure) => measure === "week") &&
    all(allowance(span, "week"), [
      {
        says: "note",
        text: "A mandate permits, and does not act: a day of the week gives a weekly budget, and an agent must still ask.",
      },
    ])
  );
});

export const inTotal = upperBound(
  (span) =>
    span.is(
      "total+ money total* | money total+",
      AMOUNT.filter((tag) => !["total", "else", "vault", "renews"].includes(tag)),
    ) &&
    !(
      span.has("perStock", "each") &&
      !span.has("spend", "buy", "pay", "agent") &&
      span.agents.length === 0 &&
      span.has("perStock")
    ) &&
    allowance(span, "total", sharingOf(span)),
);

export const perAction = upperBound((span) => {
  const usd = valueOf(span, "money");
  // "Payments up to $10 are fine" may be where approval begins.
  const soft =
    span.has("fine") ||
    /\b(?:just|gets? paid|can be paid|are paid|can go)\b/i.test(span.words) ||
    /go(?:es)? (?:out|through)/i.test(span.find("keep")?.text ?? "");
  const cap = all(limit("limits.perActionUsd", usd, soft && !span.has("not") ? "threshold" : undefined));
  const frame: Tag[] = [
    ...FRAME,
    ...NOUNS,
    "budget",
    "any",
    "perStock",
    "perPayee",
    "perAgent",
    "otherAgents",
    "together",
    "price",
  ];
  if (span.is("each? ((perAction|atOnce)+ money (each|perAction|atOnce)? | money each? (perAction|atOnce)+)", frame))
    return cap;
  if (span.is("money perAction and perDay | money perDay and perAction", FRAME))
    return all(cap, allowance(span, "24 hours"));
  if (
    span.is("(action|actions) money each? | money (action|actions) | each action money", [...FRAME, "any", "perPayee"])
  ) {
    // "$100 of trades" and "all trades up to $100" may be sums, of which a cap on each is the looser reading.
    const [amount, noun] = [span.find("money"), span.find(...NOUNS)];
    const apart = amount && noun?.tag === "actions" && noun.start > amount.end + 1;
    const summed =
      /^all$/i.test(span.find("any")?.text ?? "") &&
      !/\b(?:must|should|ha(?:ve|s) to|needs? to) be\b/i.test(span.words);
    return !apart && !summed && cap;
  }
  const anything = /thing$/i.test(span.find("not", "any")?.text ?? "") || /thing$/i.test(span.find("any")?.text ?? "");
  if (
    anything &&
    span.is("any (under|cap) money list", ["pay", "keep"]) &&
    span.find("list")?.items?.[0]?.kind === "payee"
  )
    return limit("limits.perActionUsd", usd, "threshold");
  if (anything && span.is("any (under|cap) money list fine"))
    return /\$\S+ (?:to|at|from|with) /.test(span.words) && cap;
  if (
    span.alone &&
    (span.is("over money banned") || (span.is("over money comma not") && /, (?:no|never)$/i.test(span.words)))
  )
    return cap;
  if (
    (span.is("(cap|under|not over)+ money | money cap", VERBS) ||
      (span.is("money") && /size (?:at|to) /i.test(span.words))) &&
    /\bsize\b/i.test(span.words) &&
    !/position|portfolio|budget|account/i.test(span.words)
  )
    return cap;
  if (anything && span.is("any (under|cap) money only? pay")) return limit("limits.perActionUsd", usd, "threshold");
  if (span.is("not ask over money") && /\beven (?:ask|bother)/i.test(span.words)) return cap;
  // "Micropayments to AWS: up to $2 each."
  if (span.is("apis list? (cap|under) money each") && /payments/i.test(span.words)) return cap;
  // "Pay any vendor up to $50."
  if (isAnyone(span) && span.is("pay (any|perPayee) (cap|under) money")) return cap;
  if (span.is("not list unless (under|cap) money") && /^nothing/i.test(span.words)) return cap;
  if (span.is("not any actions over money") && /^(?:block|reject|refuse|deny|decline)/i.test(span.words)) return cap;
  if (span.is("not list over money") && /^nothing/i.test(span.words) && span.find("list")?.items?.[0]?.kind === "payee")
    return cap;
  if (span.is("(under|cap) money fine") && /\bask|approv|sign/i.test(span.text)) return cap;
  // "Pay it if the bill is $200 or less" may be where approval begins.
  if (span.is("pay list? if (action|perAction) (money cap | (under|cap) money)"))
    return limit("limits.perActionUsd", usd, "threshold");
  if (
    anything &&
    (span.find("list")?.items?.[0]?.kind ?? "payee") === "payee" &&
    span.is("not any? over money list? | any over money banned | any (under|cap) money fine", VERBS)
  )
    return cap;
  // "Pay A and B $40 each" is for each payee.
  const several = (span.find("list")?.items?.length ?? 0) > 1 || span.agents.length > 1;
  return (
    !several &&
    !GROWS.test(span.words) &&
    span.is("each money | money each", FRAME) &&
    limit("limits.perActionUsd", usd, "each")
  );
});

/**
 * An amount with no period of its own. It takes one from its neighbours if it can, and is otherwise a total if `lasting`.
 * "Spend at most $500 on NVDA" is a total. "Buy NVDA under $500" is a price, and matches nothing.
 */
export const bareAmount = upperBound((span) => {
  const timed =
    ["forLength", "until", "through", "before", "valid"].includes(span.after?.tag ?? "") ||
    span.before?.tag === "forLength";
  const frame: Tag[] = [...DIRECTION, ...SHARING, "only", "keep", "fine", "change", "add", "renews", "any"];
  if (!span.is("money", [...frame, ...VERBS, "list", "unlisted", "apis", "budget", "actions"])) return false;
  const [list, money] = [span.find("list"), span.find("money")];
  const stocks = list?.items?.some(({ kind }) => kind === "stock" || kind === "theme");
  const isPrice =
    stocks &&
    list!.start < money!.start &&
    (span.has("under") || /\b(?:at|for|to) \$/i.test(span.words.replace(/(?:up|limited|capped) (?:to|at)/i, ""))) &&
    !span.has("spend", "budget", "change") &&
    // "Tesla is capped at $200 a week, and Nvidia at $300."
    !(
      /^\S+ (?:at|to) \$\S+$/.test(span.words) &&
      /\b(?:cap|limit|keep|hold)[^.;]* (?:at|to) \$[^.;]*$/i.test(span.text.slice(0, list!.start))
    );
  if (
    isPrice ||
    !(isBreak(span.after) || timed || span.has("budget")) ||
    (span.has("perStock") && !span.has("spend", "buy", "budget"))
  )
    return false;
  const ordinary = (pattern: string) => span.is(pattern, [...frame, "unlisted", "apis"]);
  const lasting =
    span.has("budget") ||
    (span.has("cap") && /\bput(?:ting)? in\b(?! [A-Z])/.test(span.words) && !span.has("list")) ||
    (/\b(?:can|may) use (?:up to |at most |no more than )?\$/i.test(span.words) && !span.has("list")) ||
    (list !== undefined &&
      /^(?:allow|approve|authori[sz]e|budget) (?:up to )?\$/i.test(span.words) &&
      !/\$[^]*\$/.test(span.text)) ||
    (span.is("list money") && span.topics.length > 0 && /\bworth \$/i.test(span.words) && !stocks) ||
    (span.is("keep+ money list?") &&
      /\b(?:have|has|got|you've) (?!to\b)/i.test(span.words) &&
      !/\b(?:keep|leave|always|left|must|should)/i.test(span.words) &&
      !/\$\S+ (?:of|in) /.test(span.words) &&
      /\b(?:you|it|agent|bot)\b/i.test(span.words)) ||
    ((span.topics.length > 0 || /\bgrant\b/i.test(span.words)) &&
      span.is("keep? money cap?") &&
      /\b(?:gets|has|have|gives? (?:us|me|you|it)) \$/i.test(span.words)) ||
    ordinary("spend+ list? money (trade|buy|spend)? list? | list spend money | money spend list?") ||
    (ordinary("(buy|trade) list money") &&
      /\b(?:with|using|worth|value of) (?:my |our |up to |at most |no more than )?\$/i.test(span.words) &&
      (timed || /(?:my|our) \$/i.test(span.words))) ||
    (ordinary("(buy|trade) money list") && !span.has("under")) ||
    (span.lexemes.some(({ text }) => /^put/i.test(text)) && ordinary("money list")) ||
    (/^(?:i|we)(?: have|'ve got)/i.test(span.words) && span.is("keep* money (keep|spend|buy|trade)+ list?")) ||
    (!stocks &&
      !span.has("actions") &&
      (timed ||
        span.agents.length > 0 ||
        span.has("together") ||
        (list !== undefined && span.has("cap") && !span.has("each"))));
  const named = list ?? span.find("unlisted", "rest", "perPayee", "perAgent", "change") ?? span.agents[0];
  const single =
    span.has("under", "cap", "over") && (span.before?.tag === "comma" || span.alone) && span.is("money", DIRECTION);
  return (
    (lasting ||
      single ||
      named !== undefined ||
      (span.alone && span.is("money") && /^(?:it's |it is )?\$\S+$/i.test(span.words))) &&
    allowance(span, undefined, { ...sharingOf(span), lasting, single })
  );
});

/** "Stop once you have spent $900", "when the position reaches $500, stop buying". */
export const stopAt = about((span) => {
  const usd = valueOf(span, "money");
  const stop = "expire (trade|buy|pay|spend|any)?";
  const when = (what: string) =>
    span.is(`${stop} (after|if) (${what}) | (after|if) (${what}) comma? ${stop}`, ["reach", "over", "keep", "list"]);
  const [measure] = measuresOf(span);
  if (span.has("perPeriod") && when("(spend|total)* (money spend? perPeriod | perPeriod (spend|total)* money)"))
    return allowance(span, measure);
  if (when("spend? perDay spend? total? money | spend? money spend? perDay")) return allowance(span, "24 hours");
  if (when("(hold|position)+ money") && (/\bbuy/i.test(span.text) || /\bonce\b/i.test(span.words)))
    return limit(
      "trading.maxPositionUsd",
      usd,
      /\b(?:(?:a|any) stock|either)\b/i.test(span.words) ? undefined : "holding",
    );
  if (
    (when("money") || span.is("until money cap?", ["reach", "keep", "list"])) &&
    /\bworth \$|\bi (?:have|own|'ve got) \$\S+ (?:worth|of it|in it)/i.test(span.words) &&
    /position|holding|stake|\bown|\bbuy|accumulat|build/i.test(span.text)
  )
    return limit("trading.maxPositionUsd", usd, "holding");
  if (span.is("expire buy (money position | position money)", ["list"]))
    return limit("trading.maxPositionUsd", usd, "holding");
  if (span.is("if (spend|total)+ reach money comma? over") || span.is("after money (actions|spend|keep)+ comma expire"))
    return allowance(span, "total");
  if (span.is("until (hold|position) money", ["reach"])) return limit("trading.maxPositionUsd", usd, "holding");
  if (
    span.is("until (spend|total|hold)+ money total?", ["reach", "keep"]) ||
    (span.is("until reach money total?") &&
      /\b(?:you|we)(?:'ve)? /i.test(span.words) &&
      /spend|pay/i.test(span.text)) ||
    (span.is("until keep+ money total?") && /put/i.test(span.words)) ||
    span.is("until money (spend|total)+", ["keep", "reach"])
  )
    return allowance(span, "total");
  const total = "(spend|total)+ money total? | money (spend|total)+";
  return (
    (when(total) ||
      (when("money") &&
        /^stop after|\$\S+ (?:has|have|is|was) (?:gone|been|used|paid)|\b(?:you|we)(?:'ve)? (?:reach|hit|get to)/i.test(
          span.words,
        ) &&
        !span.has("buy", "trade", "over")) ||
      (span.is("expire money") &&
        /\bspending\b[^.;]* stops at \$/i.test(span.text) &&
        !/stock|buy|trade/i.test(span.text)) ||
      (span.is("expire money") &&
        /^(?:then )?stop (?:for good )?at \$/i.test(span.words) &&
        /\$[^]*\$/.test(span.text) &&
        /\ba (?:day|week|month)|daily|weekly|monthly|for good/i.test(span.text)) ||
      span.is(`${stop} (money spend? total | total spend? money | money spend)`)) &&
    allowance(span, "total")
  );
});

export const position = upperBound((span) => {
  // "$2,000 of it in the account" is held, and no reserve.
  const isOfStock =
    span.has("vault") &&
    (span.find("list")?.items?.[0]?.kind === "stock" ||
      (span.has("each", "perStock", "position", "hold") && span.has("over", "cap")) ||
      /\$\S+ (?:worth )?(?:of|in) (?!(?:the|my|our|cash|usd.?)\b)/i.test(span.words));
  const frame: Tag[] = [...FRAME, "atOnce", "any", "total", "together", ...(isOfStock ? (["vault"] as const) : [])];
  if (!span.is("(hold|position|perStock|each)* money (hold|position|perStock|each)*", frame)) return false;
  if (span.has("pay") || (span.has("spend", "trade", "buy", "atOnce") && !span.has("hold", "position"))) return false;
  const holds =
    isOfStock ||
    span.has("hold", "position", "perStock") ||
    (/\bwant\b.* in /i.test(span.words) &&
      (span.find("list")?.items?.[0]?.kind === "stock" || / in it\b/i.test(span.words))) ||
    (span.is("not over money") && /\b(?:either|any of them) (?:go|get|grow)/i.test(span.words)) ||
    (span.is("not list over money") &&
      /\b(?:get|grow|become)s? (?:bigger|larger|past|beyond)/i.test(span.words) &&
      span.find("list")?.items?.[0]?.kind === "stock") ||
    (GROWS.test(span.words) && (span.has("each") || ANY_OF.test(span.words))) ||
    span.is("not keep over money list");
  const perStock =
    (span.has("perStock", "each", "position") || /\beither\b/i.test(span.words) || ANY_OF.test(span.words)) &&
    !span.has("total", "together");
  return holds && limit("trading.maxPositionUsd", valueOf(span, "money"), perStock ? undefined : "holding");
});

/** "If a payment is over $2,000, reject it." */
export const refusedAbove = about((span) => {
  const isRule = span.is("if? over money comma (not|banned) | over money not", [
    ...VERBS,
    ...NOUNS,
    "perAction",
    "list",
  ]);
  return (
    isRule &&
    span.alone &&
    (span.has("comma") || /\b(?:no|never|refuse|reject|deny|decline|block)(?: it| outright)?$/i.test(span.words)) &&
    !span.has("buy", "trade") &&
    !/^[^.;]*\b(?:ask|check|approv)/i.test(span.text.slice(span.after?.start)) &&
    limit("limits.perActionUsd", valueOf(span, "money"))
  );
});

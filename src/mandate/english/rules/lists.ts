// What is allowed and excluded, and clauses that set no value.
import type { Fact, Span } from "../span.ts";
import type { Tag } from "../lexeme.ts";
import { measuresOf, renewsOffCalendar } from "./dollars.ts";
import { about, isAnyone, NOUNS, type Rule, suitsVerb, unlistedFact, VERBS } from "./frame.ts";

export const headingOf = (span: Span): Fact[] => measuresOf(span).map((measure) => ({ says: "heading", measure }));

const THEN_A_LIMIT = /^, (?:keep|cap|limit|pay|allow|up to|at most|no more than)\b[^.;,]*\$/i;

export const lists: Rule = (span) => {
  const items = span.find("list")?.items;
  const verb = "(trade|buy|pay|spend|actions|keep)";
  if (!items || !suitsVerb(span, items) || span.after?.tag === "list") return false;
  const onlyThese = `not ${verb}* (any|perPayee|perStock)* else? except ${verb}? list (pay|fine)?`;
  const these = `only? cap? ${verb}* only? any? list only? (fine|unaided)? | only? list (trade|actions) only? | only list (buy|pay)
    | list only (trade|buy|pay)`;
  // "Pay our monthly AWS bills."
  const described = `only? (${verb}|perPeriod|apis|renews|any|action|add)* only? cap? list (actions|action|apis|spend|pay|perPeriod)* only? (fine|unaided)?`;
  // "Buy Tesla every day" leaves its amount to the next clause.
  if (
    span.is("(buy|pay) list (perDay|perPeriod)") &&
    /^,\s*(?:\w+ ){0,3}\$/.test(span.text.slice(span.after?.start)) &&
    !span.lexemes.some(({ text }) => /week.?day|business|trading|work/i.test(text))
  )
    return [{ says: "allowed", items }, ...headingOf(span)];
  const periodic = span.has("perPeriod") && (span.has("actions", "action", "pay") || span.topics.length > 0);
  const payable = span.is("only? list only? pay only?") && /\b(?:can|may|should|get|gets|payable)\b/i.test(span.words);
  // Whatever else stands by the list, it neither limits nor denies.
  const harmless: Tag[] = [
    "trade",
    "buy",
    "pay",
    "spend",
    "actions",
    "action",
    "any",
    "fine",
    "unaided",
    "only",
    "add",
    "apis",
    "renews",
    "together",
    "each",
    ...(/^ever$/i.test(span.find("total")?.text ?? "") ? (["total"] as const) : []),
    ...(/^(?:the rest|otherwise)$/i.test(span.find("rest")?.text ?? "") ? (["rest"] as const) : []),
  ];
  const plain =
    span.is("list", [
      ...harmless,
      ...(span.has("pay", "trade", "buy") ? (["keep", "vault", "valid", "position", "hold"] as const) : []),
    ]) &&
    (span.has("trade", "buy", "pay", "spend", "fine") || /^the rest (?:can|may|is for)\b/i.test(span.words));
  // "AWS is paid" may say what happened.
  if (span.is("list pay") && /\bis paid\b/i.test(span.words)) return false;
  if (
    plain ||
    (span.is("(pay|spend) only? if list | valid list") && /\b(?:from|to|for|on|with) /i.test(span.words)) ||
    (span.is("if list") &&
      /^if it(?:'s| is) /i.test(span.words) &&
      THEN_A_LIMIT.test(span.text.slice(span.after?.start))) ||
    (span.is("any else list") && /\b(?:can|may) go to\b/i.test(span.words)) ||
    (span.is("together list") && /^(?:spread|split|divided|shared)/i.test(span.words)) ||
    (span.is("only? list keep (fine|unaided)?") && /\bgo(?:es)? (?:out|through)/i.test(span.words)) ||
    payable ||
    span.is(these) ||
    (items.every(({ kind }) => kind === "coin") &&
      span.is("list", [...VERBS, ...NOUNS, "any", "only", "each", "perAction", "vault"])) ||
    span.is(onlyThese) ||
    (span.is("not (any|perPayee) not list", ["pay", ...NOUNS]) && /\b(?:that|who|which)\b/i.test(span.words)) ||
    span.is("any+ except list banned", ["pay", "actions"]) ||
    (span.is(described) && (periodic || !span.has("perPeriod")))
  ) {
    if (
      span.has("keep") &&
      !(items.every(({ kind }) => kind === "coin") && /\bin usd/i.test(span.words)) &&
      !span.has("trade", "actions", "pay", "spend", "buy") &&
      !/^(?:put|come|ma[dk]e|go|execut|process)/i.test(span.find("keep")?.text ?? "")
    )
      return false;
    // "Only ops-bot may pay AWS" keeps the others from it.
    const exclusive =
      span.agents.length > 0 && /^(?:\W|but|and)*only (?!pay|trade|buy|spend|let|allow)/i.test(span.words);
    const only = !exclusive && span.has("only", "except", "cap", "not");
    // "Allow payments to anyone in USDC."
    const open = isAnyone(span) && !span.has("not", "except", "banned") && items.every(({ kind }) => kind === "coin");
    return [
      { says: "allowed", items, only, exclusive },
      ...(open ? [unlistedFact(span, "allowed")] : []),
      ...headingOf(span),
    ];
  }
  const excluded = `(not|except|without|banned|remove) (trade|buy|pay|spend|actions)* any? list (actions|remove)? | list (actions|pay)? (banned | not trade) | expire (trade|buy|pay) list`;
  // "Not TSLA from Ondo" could exclude the stock, the provider or just the pair.
  const oneKind = items.every(({ kind }) => kind === "provider") || items.every(({ kind }) => kind !== "provider");
  // In "TSLA banned NVDA", the word could belong to either.
  if ((span.has("banned") || span.is("list not trade")) && !span.alone) return false;
  return span.is(excluded) && oneKind && span.topics.length === 0 && [{ says: "excluded", items }];
};

/** Clauses with no list and no number: "no payments", "nothing else", "trade for me". */
export const restatements: Rule = (span) => {
  // "Subscriptions only - Spotify and Netflix."
  if (span.is("only") && /^[-—(]/.test(span.after?.text ?? "") && /^\W*[A-Z]/.test(span.text.slice(span.after?.end)))
    return [];
  if (!span.alone || (span.topics.length > 0 && span.has("not", "banned", "only"))) return false;
  if (span.agents.length > 0 && span.is("only (spend|pay|trade|buy)") && /^only/i.test(span.words)) {
    return [
      {
        says: "note",
        text: "A mandate gives grants and ends none. If other agents hold one, end it with `covenant grant revoke`.",
      },
    ];
  }
  if (span.is("not? delegate"))
    return [span.has("not") ? { says: "none", family: "delegate" } : { says: "may", right: "delegate" }];
  if (renewsOffCalendar(span)) return false;
  // "Stick to index funds, SPY and QQQ."
  if (
    span.is("only") &&
    /^,|^[-—(]/.test(span.after?.text ?? "") &&
    /\b(?:funds|etfs|stocks|names|vendors|tools|essentials|basics|necessities)(?: only)?$/i.test(span.words)
  )
    return [];
  // "Stay inside that" and "only use those" repeat what was said.
  if (
    span.is("keep? (cap|only|under)+ (budget|cap)? | not over (budget|cap)?", ["spend", "pay"]) &&
    /\b(?:that|it|this|those|these|them)(?: (?:budget|limit|cap|amount|number|figure)s?)?$/i.test(span.words) &&
    !/approv|\bask/i.test(span.words)
  )
    return [];
  // "Allow that much a year, and no more."
  if (span.is("cap? (perPeriod|perDay) cap?", VERBS) && /\bth(?:at|is) (?:much|amount|sum)\b/i.test(span.words))
    return headingOf(span);
  // What is not named is denied already: "if anything else comes up, decline it".
  if (span.is("if (any else | else) comma? (not|banned)", [...VERBS, ...NOUNS])) return [];
  if (
    span.is("only fine?", [...VERBS, ...NOUNS]) &&
    /^(?:(?:it|th(?:at|is|ose|ese|ey))\b.* the only|only \w+ (?:vendors|payees|suppliers|stocks))/i.test(span.words)
  )
    return [];
  // "The others, Slack and GitHub, get…"
  if (span.is("rest") && /^the other/i.test(span.words) && /^[,(] ?[A-Z]/.test(span.text.slice(span.after?.start)))
    return [];
  if (span.is("unaided") && /^no need/i.test(span.words)) return [];
  // "Resets each month", "pay our bills".
  if (span.is("renews+ perPeriod? renews* | perPeriod renews", ["budget", "cap", "any", "each", "spend"]))
    return headingOf(span);
  if (span.is("(pay|spend|keep)+ any? perPeriod? (actions|apis)* unaided? | (buy|trade)+ (unaided|fine)?"))
    return !span.is("keep+") && headingOf(span);
  if (
    span.is(
      "not (pay|spend|trade|buy|actions|keep)* any? else (pay|keep|actions)* fine? | (else|rest) (banned|not) | not rest | only | total",
      ["any"],
    )
  ) {
    return !span.is("only | total") ||
      /^ever$/i.test(span.words) ||
      /\b(?:these|those|them|that|they)\b/i.test(span.words)
      ? []
      : false;
  }
  if (
    span.is(
      "not (trade|buy|pay|actions)? (any? else (actions|trade|buy|pay|fine)? | else any) | any else (actions)? banned | trade | pay | spend",
    )
  )
    return [];
  if (span.is("not (trade|buy)? any? ruledOut ((and|comma) ruledOut)*")) return [];
  if (span.is("cap") && /hard|firm|strict|\b(?:there|at that)$/i.test(span.words)) return [];
  if (span.is("cap"))
    return /(?:nothing|no|not (?:a|one) \w+) (?:more|higher|over)/i.test(span.lexemes[0]?.text ?? "") && [];
  if (span.is("not any? (buy|spend) any?") && /\b(?:investing|stocks)$/i.test(span.words))
    return [{ says: "none", family: "stock" }];
  const subject = span.find("trade", "pay", "actions")?.text ?? "";
  const family = /^(?:pay(?:ing|ments|outs|ees)?|send(?:ing)?|transfers?)$/i.test(subject)
    ? "payee"
    : /^(?:trad(?:e|es|ing)|stocks)$/i.test(subject)
      ? "stock"
      : undefined;
  if (!family) return false;
  if (span.is("(not|remove|expire) keep? any? (trade|pay|actions) any? | (trade|actions) banned"))
    return [{ says: "none", family }];
  return (
    span.is("only keep? (trade|actions|pay) | (trade|actions) only") && [
      { says: "none", family: family === "stock" ? "payee" : "stock" },
    ]
  );
};

/** "Monthly budgets:", "all per month", or only an agent's name. Its period goes to the amounts beside it that have none. */
export const heading: Rule = (span) => {
  const labels: Tag[] = [
    ...VERBS,
    ...NOUNS,
    "budget",
    "cap",
    "apis",
    "perPayee",
    "perAgent",
    "perStock",
    "each",
    "any",
    "renews",
  ];
  if (span.lexemes.length === 0) return span.alone || span.heads ? [] : false;
  if (span.is("(perPeriod|perDay)?", labels) && span.heads) return headingOf(span);
  if (
    span.is("ask+ | reserve | expire | valid | sell | threshold | position | total", ["cap"]) &&
    span.heads === "block"
  )
    return !span.has("ask", "total") && [];
  const isTitle =
    span.is("perPeriod? (budget|cap|spend|actions)+ perPeriod?", ["perPayee", "perAgent"]) &&
    (/\n/.test(span.after?.text ?? "") || span.topics.length > 0);
  return (
    span.alone &&
    (isTitle || /^all (?:per |a )?\w+$/i.test(span.words)) &&
    span.is("(perPeriod|perDay)?", labels) &&
    headingOf(span)
  );
};

const LIFTED: [Tag, Extract<Fact, { says: "lifts" }>["rule"]][] = [
  ["market", "marketHours"],
  ["office", "hours"],
  ["days", "hours"],
  ["reserve", "reserveUsd"],
  ["portfolio", "trading.maxShareBps"],
  ["perPeriod", "budget"],
  ["perDay", "budget"],
  ["budget", "budget"],
];

/** "No more hours limit", "remove the reserve", "drop AWS's monthly budget", "remove ops-bot". */
export const lifting = about((span) => {
  const words: Tag[] = ["cap", "only", "list", "unlisted", ...LIFTED.map(([tag]) => tag), "trade"];
  if (!span.alone || !span.is("remove+", words)) return false;
  const [, tagged] = LIFTED.find(([tag]) => span.has(tag)) ?? [];
  const rule =
    tagged ??
    (/\bhours\b/i.test(span.words)
      ? "hours"
      : span.has("cap")
        ? "budget"
        : span.is("remove") && span.agents.length > 0 && "agent");
  return rule && [{ says: "lifts", rule, measure: measuresOf(span)[0] }];
});

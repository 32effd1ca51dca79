// What waits for the owner.
import type { Fact, Span } from "../span.ts";
import { isBreak, type Tag } from "../lexeme.ts";
import { about, all, isAnyone, limit, NOUNS, type Rule, unlistedFact, valueOf, VERBS } from "./frame.ts";

const FRAME: Tag[] = [
  ...VERBS,
  ...NOUNS,
  "list",
  "perAction",
  "atOnce",
  "each",
  "any",
  "if",
  "hold",
  "only",
  "change",
  "add",
  "perPayee",
];
const LACKING = "(without|unless|before|until) ask+";
const ASKS = "(ask+ (and ask+)? before?)";
const UNASKED = "(fine? (unaided|unasked|without ask+|not ask+ before?)+)";

const above = (value: bigint | null | undefined) => limit("limits.approvalAboveUsd", value);

/** In "you can just pay, up to $325 per bill", the cap is a rule of its own, and nothing is said of larger bills. */
const isLeaveWithCap = (span: Span): boolean =>
  !span.has("ask", "unasked", "threshold", "hold") &&
  span.has("perAction", "atOnce", "each") &&
  (span.is("fine? unaided+ comma (cap money | money cap)", FRAME) ||
    (span.is("unaided cap money", FRAME) && /^(?:just|go ahead)/i.test(span.find("unaided")!.text)));

export const threshold = about((span) => {
  const usd = valueOf(span, "money");
  const is = (pattern: string) => span.is(pattern, FRAME);
  const loosely: Tag[] = [...FRAME, "ask", "before", "until", "valid", "reach", "price", "falls"];
  if (
    (span.has("ask") && span.is("over money", loosely) && !span.has("total")) ||
    is(
      `${ASKS} comma? over money ${ASKS}? | comma? over money comma? (after|before|until)? ${ASKS} | before over money comma? ask+`,
    ) ||
    (span.is("hold over money") && /^hold (?:those|these|ones|it|them)\b/i.test(span.words)) ||
    (span.is("hold (any|action|actions|each|perAction)+ over money", ["keep"]) &&
      isBreak(span.before) &&
      isBreak(span.after)) ||
    span.is("(ask|cap)* threshold over? money | money ask? threshold", ["change"]) ||
    is(`(not over money | over money (banned|not)) ${LACKING} | (cap|under)? money cap? without ask+`) ||
    is(
      `${UNASKED} (under|cap) money | under money comma? ${UNASKED}+ | (cap money | money cap) ${UNASKED}+ | ${UNASKED} money cap`,
    ) ||
    is(
      `unasked (under|cap) money unaided | ${UNASKED} comma ((under|cap) money | money cap) | (cap money | money cap) comma (unaided|unasked)+ | (under|cap) money fine comma ${UNASKED} | not ask+ unless over money`,
    )
  ) {
    if (isLeaveWithCap(span)) return limit("limits.perActionUsd", usd, "threshold");
    // "Buy freely up to $250 a trade" is a cap, unless another clause asks above it.
    if (
      !span.has("ask", "unasked", "threshold", "hold") &&
      !/auto|own|self|selves|without|straight|through|\bgo|just|unatt|unsup|alone|indep|no need/i.test(
        span.find("unaided")?.text ?? "",
      )
    )
      return (
        (span.has(...NOUNS, "perAction", "atOnce", "each") || /\bask|approv|sign/i.test(span.text)) &&
        limit("limits.perActionUsd", usd, "threshold")
      );
    // In "ask me above $25 a day", the period belongs to the $25, whatever follows.
    return !["perDay", "perPeriod", "total"].includes(span.after?.tag ?? "") && !span.has("unlisted") && above(usd);
  }
  if (is(`${ASKS} (atLeast money | money atLeast) | (atLeast money | money atLeast) comma? ask+`)) {
    return usd !== undefined && usd > 0n && above(usd - 1n);
  }
  // "Larger ones, up to $1,000, need my approval."
  if (is(`overThat comma? cap money comma? ${ASKS} | ${ASKS} overThat comma? cap money`))
    return all([{ says: "refers", to: "threshold" }], limit("limits.perActionUsd", usd));
  // "Between $200 and $1,000, ask me" leaves nothing above it.
  if (span.is("ask cap money | cap money ask") && /\bwith\b/i.test(span.words))
    return limit("limits.perActionUsd", usd);
  const range = span.find("range");
  return (
    is(`${ASKS} range | range comma? ${ASKS}`) && all(above(range?.value), limit("limits.perActionUsd", range?.through))
  );
});

/** The other side of a threshold that another clause gives: "ask me for the rest", "anything smaller is automatic". */
export const otherSide: Rule = (span) => {
  const items = span.find("list")?.items;
  const side = span.alone && span.count("list") < 2 && sideOf(span);
  return side && [...side, ...(items ? [{ says: "mentioned" as const, items }] : [])];
};

const sideOf: Rule = (span) => {
  const is = (pattern: string) => span.is(pattern, FRAME);
  if (
    is(
      `${ASKS} (overThat|rest|else) ${ASKS}? | (overThat|rest|else) comma? (and|until)? ${ASKS} | (not overThat | overThat (banned|not)) ${LACKING}`,
    )
  ) {
    return [{ says: "refers", to: span.has("overThat") ? "threshold" : "threshold or unlisted" }];
  }
  const goes = /\b(?:go|goes|proceeds?)(?: out| through)?$|^(?:let|allow)\b/i.test(span.words)
    ? "| (rest|else) through?"
    : "";
  if (is(`(underThat|rest|else) comma? (${UNASKED}+|fine) | ${UNASKED} (underThat|rest|else) | underThat ${goes}`)) {
    return [
      {
        says: "refers",
        to: /^within|limits|caps|budget|rules|bounds/i.test(span.find("underThat")?.text ?? "")
          ? "limits"
          : "stated threshold",
      },
    ];
  }
  return (
    (is("overThat comma? (banned|not) | not overThat") ||
      (is("not ask overThat") && /for more$/i.test(span.words))) && [{ says: "refers", to: "limits" }]
  );
};

export const everyAction = about((span) => {
  if (
    !span.alone ||
    /\bor\b/i.test(span.before?.text ?? "") ||
    span.topics.length > 0 ||
    /^(?:hold (?:it|th)|even\b)|\breview$/i.test(span.words)
  )
    return false;
  if (
    span.is(
      "not ask+ (actions|any)* | ask not each? | remove (ask|threshold)+ | not (ask|threshold)+ | not ask+ before? (perAction|each)",
      [],
    )
  ) {
    const isWaived = /\b(?:need|have) to (?:approve|confirm|review)/i.test(span.words);
    return (isWaived || !/approve|confirm\b|review/i.test(span.find("ask")?.text ?? "")) && above(null);
  }
  const forEverything = span.is(`${ASKS} | (before|after) ask+ | not ${LACKING}`, FRAME);
  // "…, so I can approve it" speaks of what the clause before it holds.
  if (
    span.is("ask+", ["keep"]) &&
    /^(?:so |then )?(?:i|we)\b.* (?:it|them|those|these|that)(?: \w+)?$/i.test(span.words)
  )
    return [{ says: "refers", to: "asking" }];
  // A stray "approved" or "confirm" does not ask for every action.
  const isBare =
    span.is("ask+", ["list", "fine"]) &&
    !/\b(?:ask|escalate|me|my|i|always|approvals?|sign.?off|confirmation)\b/i.test(span.words);
  return forEverything && !isBare && !span.is("ask (trade|buy|pay)? list") && above(0n);
});

/** Who approves is read apart from the grammar, which sees only a stand-in. */
export const approvers: Rule = (span) => span.is("approvers", ["change", "only"]) && [];

/** "Every payment needs an invoice number", "no payment without a reference", "references are optional". */
export const references = about((span) => {
  const is = (pattern: string) =>
    span.is(pattern, ["pay", "keep", ...NOUNS, "list", "perAction", "each", "any", "only", "if", "add", "total"]);
  if (!span.alone || span.topics.length > 0) return false;
  if (is("remove reference | expire reference") || (is("not reference") && /need|requir/i.test(span.words)))
    return [{ says: "reference", required: false }];
  const times = valueOf(span, "count");
  const onlyOnce =
    /invoice|bill|reference/i.test(span.words) &&
    (is("not reference? (repeat reference? | over count)")
      ? (times ?? 1n) === 1n
      : is(times === 2n ? "not reference? count" : "reference? cap? count cap?") && times !== undefined && times <= 2n);
  const demands = is("reference") && !/\b(?:can|may)\b/i.test(span.words);
  return (
    (demands || onlyOnce || is("not (without|unless) reference | (without|not) reference comma? (banned|not)")) && [
      { says: "reference", required: true },
    ]
  );
});

/** "If it's not AWS or GitHub, ask me", "ask me before paying anyone but Figma". */
export const othersHeld: Rule = (span) => {
  const items = span.find("list")?.items;
  // "If it isn't GitHub, don't pay it."
  if (items && span.is("if (not|except) list comma (not|banned)", ["any", "perPayee", ...VERBS, ...NOUNS]))
    return [{ says: "allowed", items, only: true }];
  const others = "(if not | if? (any|unlisted|perPayee)? (except|not|outside)) list";
  return (
    !!items?.every(({ kind }) => kind === "payee") &&
    span.has("if", "any", "unlisted", "perPayee", "perAction", ...NOUNS) &&
    span.is(`${ASKS} any? ${others} | any? ${others} (comma|until|unless|ask until)? ${ASKS}`, [
      "pay",
      "spend",
      "keep",
      "hold",
      ...NOUNS,
      "perAction",
    ]) && [
      { says: "allowed", items },
      { says: "unlisted", rule: "held" },
    ]
  );
};

/** What becomes of payees that the mandate does not name. */
export const unlisted: Rule = (span): Fact[] | false => {
  const frame: Tag[] = [...VERBS, ...NOUNS, "perAction", "each", "any", "if", "hold", "add"];
  if (span.is("unlisted comma? and ask+", frame) && span.has("hold")) return [unlistedFact(span, "held")];
  const is = (pattern: string) => span.is(pattern, frame);
  const offers =
    span.has("pay", "spend", "fine") ||
    /\b(?:fine|ok|okay|allowed?|open|can|may|works|will do|payees?:)/i.test(span.words);
  if (
    span.alone &&
    /^(?:allow any (?:payee|vendor|recipient|address)|all (?:payees|vendors|recipients|addresses) (?:are )?(?:allowed|fine|ok)|every(?:one|body)(?:'s| is) allowed|(?:it|you|the agents?) (?:can|may) pay any (?:invoice|bill)(?: that comes in)?|(?:payees|vendors|recipients): (?:any|all|unrestricted|any ?one|anybody|open))$/i.test(
      span.words,
    )
  )
    return [unlistedFact(span, "allowed")];
  if (
    isAnyone(span) &&
    (offers || /(?:^|: |^(?:allow|permit) payments to )any \w+$/i.test(span.words)) &&
    span.alone &&
    span.is("any | perPayee", ["pay", "spend", "actions", "keep", "fine"])
  )
    return [unlistedFact(span, "allowed")];
  if (
    span.is("(pay|spend|buy|reach)? apis fine?") &&
    (span.has("pay", "spend", "buy", "fine") || /\b(?:hit|call|use|query)\b/i.test(span.words))
  )
    return [unlistedFact(span, "allowed")];
  if (!span.has("unlisted")) return false;
  // "Pay anyone, but I approve every payment" is about the listed payees too.
  if (
    span.has("comma") &&
    /\b(?:every|all)\b/i.test(span.words) &&
    !/new|other|else|list|un\w+/i.test(span.find("unlisted")!.text)
  )
    return false;
  if (
    is(
      `unlisted ask until ask | only? ${ASKS} unlisted ${ASKS}? | before? unlisted fine? comma? only? (after|before|until)? ${ASKS} | (not unlisted | unlisted (banned|not)) ${LACKING} | unlisted not comma ${ASKS}`,
    )
  ) {
    return [unlistedFact(span, "held")];
  }
  if (is("(not|banned|remove) unlisted | unlisted comma? (banned|not)")) return [unlistedFact(span, "denied")];
  const offered =
    span.has("pay", "spend", "buy", "fine", "unaided") ||
    /^(?:any|wh\w+ever)\b.*(?:api|endpoint|service)|\bno (?:\w+ ){0,2}(?:fixed|set|restriction|limit|\w*.?list)|don't (?:care|mind)|matter who|^who \w+ pays? is|\b(?:allow|allowed|can|may|ok|fine|open|use)\b/i.test(
      span.words,
    );
  return (
    is("only? unlisted only? (fine|unaided|without ask)* | unlisted comma (unaided|fine)") &&
    offered && [unlistedFact(span, "allowed")]
  );
};

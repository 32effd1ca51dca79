// When the mandate ends, when agents may act, and how long things are remembered.
import { BOUNDS } from "../../../core/bounds.ts";
import { DAY } from "../../../core/time.ts";
import { ALL_WEEK, MINUTES_A_DAY, WORKING_WEEK } from "../hours.ts";
import type { Fact } from "../span.ts";
import { isBreak, isPunctuation, type Tag, type Lexeme } from "../lexeme.ts";
import { about, all, limit, note, NOUNS, type Rule, valueOf, VERBS } from "./frame.ts";

const ON_REPEATS =
  'The same amount to the same payee is held for 30 days, the longest that the contract remembers it. To catch an invoice for good, write "never pay the same invoice twice".';

export const expiry: Rule = (span) => {
  const time = span.find("date", "length", "forLength", "inLength", "afterLength");
  const ends = limit("limits.expires", span.has("through", "after") ? time?.through : time?.value);
  // "Pay vendor-01 within 30 days" says when to pay.
  if (
    /^within/i.test(time?.text ?? "") &&
    (span.has(...VERBS) || span.before?.tag === "list") &&
    !/\$[^.;]*\b(?:spen[dt]|used?|invest(?:ed)?)\b[^.;]*$/i.test(span.text.slice(0, time?.start))
  )
    return false;
  // "The budget is tight this year" sets no end.
  if (
    /^this /i.test(time?.text ?? "") &&
    span.has("budget") &&
    !/\b(?:for|covers?|valid|good|only)\b/i.test(span.words)
  )
    return false;
  // "Hackathon this week" gives way to an end that is stated.
  if (span.is("forLength") && /^this /i.test(time!.text) && (span.topics.length > 0 || !span.alone))
    return [{ says: "limit", field: "limits.expires", value: time!.value!, unsure: "absence" }];
  const lasts = "(until|before|through|cap) date | cap? forLength cap? | cap length | length cap";
  if (
    span.is(
      `(valid|expire)? valid* ${/^you(?: have|'ve got)/i.test(span.words) ? "keep?" : ""} (trade|buy|pay|spend|budget)? (${lasts}) valid? | valid+ length | length valid+`,
      ["only", "change", "any"],
    ) &&
    !span.is("expire forLength")
  )
    return ends;
  if (span.is("date") && span.before?.tag === "comma" && /^by\b/i.test(span.words))
    return limit("limits.expires", time?.through);
  // "Stop at $500 in total or after 90 days."
  if (
    span.is("afterLength | (after)? date") &&
    /^(?:after|on)\b/i.test(span.words) &&
    /\b(?:stop|end|expire)s?\b[^.;]* or $/i.test(span.text.slice(0, span.before?.end).replace(/or$/, "or "))
  )
    return ends;
  if (span.is("until expire date") || (span.is("spend length") && /\bgive/i.test(span.words))) return ends;
  if (span.is("after date keep? not") && /\bno (?:more )?(?:authority|permission|access)$/i.test(span.words))
    return ends;
  if (span.alone && span.is("after date comma? not (keep|pay|spend|actions)+") && /\bnothing\b/i.test(span.words))
    return ends;
  if (span.is("date expire") && /\bis the\b/i.test(span.words)) return ends;
  if (span.is("any? (actions|spend|trade) expire (after|before)? date")) return ends;
  if (span.is("change (valid|expire)? date")) return limit("limits.expires", time?.value);
  if (
    span.is(
      "(any|budget|valid|vault)* expire unaided? (trade|buy|pay|spend|actions|any)? (length|inLength|afterLength|(after|before)? date) unaided?",
    )
  )
    return ends;
  if (
    span.is("length and? expire | (afterLength | after date) comma? expire (trade|buy|pay|spend)?") ||
    ((span.alone || /^give (?:it|this) /i.test(span.words)) && span.is("length", ["only"]))
  )
    return ends;
  const frame: Tag[] = [...VERBS, ...NOUNS, "valid", "any"];
  return isBreak(span.before) && span.is("not (afterLength | after date | over (length|date))", frame) && ends;
};

const OF_REPEATS: Tag[] = [
  "repeat",
  "repeatWindow",
  "action",
  "if",
  "comma",
  "and",
  "hold",
  "ask",
  "without",
  "unless",
  "before",
  "each",
  "else",
  "cap",
  "counts",
  "change",
  "perPayee",
  "perAction",
  "list",
  "spend",
];

export const windows = about((whole) => {
  // "Twice" and "more than once" only say again that it is a repeat.
  const again = (text = "") => /^(?:twice|once)$/i.test(text);
  const span = whole.has("repeat")
    ? whole.with(
        whole.lexemes.filter(({ tag, text }, at, all) => !again(text) && !(tag === "over" && again(all[at + 1]?.text))),
      )
    : whole;
  const end = span.has("perDay") ? BigInt(span.now + DAY) : valueOf(span, "length", "forLength", "inLength");
  const seconds = end === undefined ? end : end - BigInt(span.now);
  const time = "(length|forLength|inLength)";
  const frame: Tag[] = ["pay", "keep", "any", "total", "actions"];
  if (
    span.alone &&
    (span.is("repeat? not repeat | repeat (banned|not) | onlyOnce", [
      ...frame,
      "list",
      "through",
      "each",
      "action",
      "perAction",
    ]) ||
      span.is("(ask before? | hold) repeat | repeat (ask|hold)", frame))
  ) {
    if (/invoice|bill/i.test(span.text)) return [{ says: "reference", required: true }];
    return all(limit("payments.repeatWindowSeconds", BigInt(BOUNDS.repeatWindowSeconds)), note(true, ON_REPEATS));
  }
  const window = `(${time}|perDay)`;
  const holds =
    span.has("not", "hold", "ask", "banned") ||
    /\b(?:treat|count|consider|catch|watch|guard|look out|check)/i.test(span.words);
  // "Don't hold duplicates" would lift the rule.
  const lifts = span.has("not") && span.has("hold", "ask") && !span.has("without", "unless");
  const isRule =
    (span.has("repeatWindow") && !span.has("not", "comma", "and", "ask")) || (span.has("repeat") && holds && !lifts);
  if (isRule && span.is(`not? ${window} (not|banned)? | banned ${window}`, [...frame, ...OF_REPEATS])) {
    return limit("payments.repeatWindowSeconds", seconds);
  }
  const fresh = `cap? priceAge (cap|under|not over)? length | price (cap|under|not over) length old
    | (price not | not price) (older length | over length old)`;
  return span.is(fresh, ["trade", "buy"]) && limit("oracleMaxAgeSeconds", seconds);
});

const WHEN: Tag[] = ["days", "hours", "time", "office", "market", "closed", "otherTimes"];
const FRAME: Tag[] = [...VERBS, ...NOUNS, "sell", "any", "list", "fine", "valid", "zone", "change", "add", "if"];

/** The times that these lexemes allow. */
function during(lexemes: readonly Lexeme[]): Fact[] | false {
  return all(
    ...lexemes.map(({ tag, value, through }, index): Fact[] | false => {
      const previous = lexemes[index - 1]?.tag;
      if (tag === "days") return [{ says: "hours", days: value }];
      if (tag === "hours") return [{ says: "hours", from: value, to: through }];
      if (tag === "time")
        return (
          (previous === "after" || previous === "before") && [
            { says: "hours", [previous === "after" ? "from" : "to"]: value },
          ]
        );
      if (tag === "office") return [{ says: "hours", days: WORKING_WEEK, from: 540n, to: 1_020n, implied: true }];
      return tag === "market" ? [{ says: "marketHours" }] : !WHEN.includes(tag) && [];
    }),
  );
}

/** The times that are left when one lexeme's are forbidden. */
function avoiding(
  { tag, text, value = 0n, through = 0n }: Lexeme,
  previous: Tag | undefined,
  trades: boolean,
): Fact[] | false {
  if (tag === "days") return [{ says: "hours", notDays: value }];
  if (tag === "hours") return [{ says: "hours", from: through % MINUTES_A_DAY, to: value || MINUTES_A_DAY }];
  if (tag === "time")
    return (
      (previous === "after" || previous === "before") && [
        { says: "hours", [previous === "after" ? "to" : "from"]: value },
      ]
    );
  if (tag === "otherTimes") return [{ says: "refers", to: "hours" }];
  if (tag !== "closed") return false;
  const market = /market|close|open|shut|extended|trading|exchange|nyse/i.test(text) || (trades && /hours/i.test(text));
  return all(
    /week.?end/i.test(text) ? [{ says: "hours", notDays: ALL_WEEK - WORKING_WEEK }] : [],
    market
      ? [{ says: "marketHours" }]
      : /holiday/i.test(text)
        ? [{ says: "refers", to: "market hours" }]
        : /night|hours/i.test(text)
          ? [{ says: "refers", to: "hours" }]
          : [],
  );
}

/** "Weekdays from 9 to 5", "only while the market is open", "nothing at weekends or after 6pm". */
export const hours = about((span) => {
  const zone = span.find("zone")?.zone;
  const inZone: Fact[] = zone ? [{ says: "zone", zone }] : [];
  // "$20 a day, every weekday."
  if (span.alone && span.is("perDay") && /^(?:every|each) (?:week|business |working )day$/i.test(span.words))
    return [{ says: "hours", days: WORKING_WEEK }];
  if (!span.has(...WHEN))
    return span.is("zone", ["any", "budget", "renews", "change", "perPeriod"]) && !span.has("list") && inZone;
  // "From 10 to 3, to avoid the open" forbids other times than these.
  if (
    /^avoid/i.test(span.find("not")?.text ?? "") &&
    span.find("not")!.start > span.find(...WHEN)!.start &&
    !span.lexemes.slice(span.lexemes.indexOf(span.find("not")!)).some(({ tag }) => WHEN.includes(tag))
  )
    return false;
  const one = `(${WHEN.join("|")}|(after|before) time)`;
  const lexemes = span.lexemes.filter(({ tag }) => !FRAME.includes(tag));
  if (span.has("sell") && !span.has("buy", "trade")) return false;
  if (span.is(`(not (outside|unless|except) ${one}+ | outside ${one}+ comma? (banned|not))`, FRAME))
    return all(during(lexemes), inZone);
  if (
    span.is(
      `(not|except|without) ${one} (and not? ${one})* | ${one} (and ${one})* comma? (banned|not) | banned ${one}`,
      FRAME,
    )
  ) {
    const trades = span.has("trade", "buy") || (/sell|order|trad|buy/i.test(span.text) && !/\bpa[yi]/i.test(span.text));
    const forbidden = lexemes.flatMap((lexeme, index) =>
      WHEN.includes(lexeme.tag) ? [avoiding(lexeme, lexemes[index - 1]?.tag, trades)] : [],
    );
    return all(...forbidden, inZone);
  }
  if (!span.is(`${one}+`, [...FRAME, "only", "cap", "perDay"])) return false;
  // "On Fridays, $100 a day" may be one day's limit, and not the only day.
  const someDays = span.has("days") && ![WORKING_WEEK, ALL_WEEK].includes(valueOf(span, "days") ?? 0n);
  const plain =
    span.has("only", "hours", ...VERBS, ...NOUNS, "list") ||
    span.before?.tag === "list" ||
    /\b(?:pay(?:ment)?|trading) days?\b/i.test(span.words) ||
    (span.after?.tag === "comma" && /^, \d/.test(span.text.slice(span.after.start)) && isPunctuation(span.before)) ||
    (span.before?.tag === "comma" && isPunctuation(span.after) && span.after?.tag !== "comma") ||
    /-|\bto\b|thr/i.test(span.find("days")?.text ?? "");
  if (
    span.is("only closed | closed only", FRAME) &&
    span.alone &&
    /^(?:(?:over|during) (?:the )?)?week.?ends?$/i.test(span.find("closed")?.text ?? "")
  ) {
    return [{ says: "hours", days: ALL_WEEK - WORKING_WEEK }];
  }
  return (plain || !someDays) && (!span.has("perDay") || span.has("hours")) && all(during(lexemes), inZone);
});

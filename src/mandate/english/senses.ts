// A clause that makes no rule as it stands is read again, with some of its words in their other senses.
import { listOf, quote } from "../../core/text.ts";
import type { Period } from "../../core/terms.ts";
import type { Lexeme, Meaning, Tag } from "./lexeme.ts";
import { KINDS } from "./patterns.ts";
import { isPlainWord } from "./plain-words.ts";
import { AGAINST } from "./remarks.ts";
import { NOUNS, VALUES, VERBS } from "./rules/frame.ts";
import { factsOf } from "./rules/index.ts";
import type { Fact, Span } from "./span.ts";

const MOST_PASSED_OVER = 4;
const MOST_DOUBTFUL = 5;

const PLURAL_ACTION = new RegExp(`^(?:${KINDS})s$`, "i");
const TIMES: Tag[] = ["date", "length", "forLength", "inLength", "afterLength"];
/** These say what an amount is for, and nothing in a clause that has none. */
const OF_AMOUNTS: Tag[] = [...NOUNS, "total", "together", "budget", "vault", "each", "perAction", "portfolio"];

/** Words that are plain only in some places, by the text before and after them. */
const PLAIN_HERE: [word: RegExp, before: RegExp, after: RegExp][] = [
  // A particle is a part of its verb, unless it takes something away or is said of a number.
  [
    /^(?:out|up|along|away|around|about)$/,
    /(?<!\b(?:take|back|sit|leave|cut|rule|strike|cross|opt|get|cash|pull|give|keep|stay|is|are|or|and)\w*(?: \w+)?) $/i,
    /^(?! (?:of )?[$\d]| (?:of|from|on) [A-Z]| (?:an?|one|two|three|ten|half|five) )/,
  ],
  [/^(?:cash|spare|extra|idle|surplus)$/, /(?<!\$[^.;,]*)$/, /^(?![^.;,]*\$)/],
  [
    /^(?:first|beforehand|myself|manually|upfront|explicitly)$/,
    /(?:approv|ask|sign|check|confirm|\bsee\b|\bok|review|\bme\b|\btry|\btest)[^.;]*$/i,
    /^(?: ?[,.;!)\n]|$| (?:before|if|for|when|on|and)\b)/,
  ],
  [/^(?:normally|usually|typically|mostly|mainly)$/, /\b(?:we|i) $/i, /^ (?:pay|use|buy|trade)\b[^$\d]*$/],
  // Who set a limit is no part of it.
  [
    /^(?:board|owners?|founders?|partners?|boss|accountant|management)$/,
    /(?:^|[.,] )(?:the|our|my) $/i,
    /^ (?:has |have )?(?:capped|set|limited|gave|budgeted|approved|allocated|wants?|requires?|insists?|expects?)/,
  ],
  [/^(?:tell|say)$/, /(?:^|[.,] |let's )$/i, /^ (?:the|my|our|it|\$)/],
  [
    /^(?:new|big|large|small|little|low|whole|own)$/,
    /\b(?:an?|our|my|its|the) $/i,
    /^ (?:\$|budget|allowance|limit|cap|amount|sum|position|pot|monthly|weekly|daily)/,
  ],
];

/** The word of an unknown lexeme, unless its capital makes it a name. */
export function isPlain({ tag, text: spelled, start, end, fault }: Lexeme, text: string): boolean {
  const [before, after] = [text.slice(Math.max(start - 80, 0), start), text.slice(end, end + 20)];
  const opens = /(?:^|[.!?:;\n-] ?)$/.test(before) && !fault?.includes("NAME=");
  const word = opens ? spelled.replace(/^./, (initial) => initial.toLowerCase()) : spelled;
  return (
    tag === "unknown" &&
    // "I don't mind you selling" denies nothing.
    !(/^(?:mind|care|concern)/i.test(word) && /(?:n't|not|never) (?:\w+ )?$/i.test(before)) &&
    // "On my word" and "with our blessing" are conditions.
    !/\b(?:on|upon|with|under|at|after|by) (?:my|our) $/i.test(before) &&
    // "Start with $50" leaves open what comes next.
    !/^(?:start|begin)\w* (?:\w+ )?(?:with|at) \$[\d,.]+k?(?:$|[,.;])/i.test(spelled + after) &&
    (isPlainWord(word) || PLAIN_HERE.some(([it, lead, rest]) => it.test(word) && lead.test(before) && rest.test(after)))
  );
}

/** In "rein in AWS: $900 a week", the word can only be a verb, and the name has a limit or is the text's only one. */
function isVerbOfName(lexeme: Lexeme, span: Span, isOnlyList: boolean): boolean {
  const [first, list] = span.lexemes;
  return (
    lexeme === first &&
    lexeme.tag === "unknown" &&
    list?.items?.[0]?.kind === "payee" &&
    /^(?:(?:please|just|you can|it can) )?[a-z]+ (?:in|our|my|the) /i.test(span.words) &&
    !AGAINST.test(span.words) &&
    (isOnlyList || span.has("money"))
  );
}

const NOTHING: Meaning = { tag: "filler" };

/** What else a lexeme may mean in this span. No sense drops a denial, a value, a name or a condition. */
function otherSense(lexeme: Lexeme, span: Span): Meaning | undefined {
  const { tag, text } = lexeme;
  const at = span.lexemes.indexOf(lexeme);
  const [previous, next] = [span.lexemes[at - 1], span.lexemes[at + 1]];
  const lead = span.text.slice(Math.max(lexeme.start - 20, 0), lexeme.start);
  const [hasAmount, hasTime] = [span.has("money", "range", "count", "number"), span.has(...TIMES)];
  const sense = (when: boolean, meaning: Meaning | Tag = NOTHING) =>
    when ? (typeof meaning === "string" ? { tag: meaning } : meaning) : undefined;

  if (/^one$/i.test(text)) {
    const each = /\b(?:in|into|of) \w+ $/i.test(lead) ? "perStock" : "each";
    return /\b(?:either|any|each|every|no) $/i.test(lead)
      ? { tag: each }
      : sense(/\b(?:an?|the|this|that) (?:\w+ )?$/i.test(lead));
  }
  if (tag === "unknown" && PLURAL_ACTION.test(text)) return { tag: "actions" };
  if (tag === "unknown") {
    const period = /^(day|week|month|quarter|year)(?:'s)?$/.exec(text)?.[1];
    const isWhole =
      period !== undefined &&
      span.has("money") &&
      /(?<!\b(?:of|for|in|by|on|until) )\bthe (?:whole |entire )?$/i.test(lead);
    return sense(isWhole, period === "day" ? "perDay" : { tag: "perPeriod", period: period as Period });
  }
  // A length of time may be how long to hold a stock, or how soon to pay.
  if (hasTime && !span.has("date", "money") && [...VERBS, ...OF_AMOUNTS, "hold"].includes(tag))
    return sense(
      (span.has("expire") || /\bthis\b/i.test(span.words)) && !span.has(...NOUNS, "perAction") && tag !== "hold",
    );
  // "Once it's above $500" and "been paid before" name no time.
  if (tag === "after") return sense(/^once$/i.test(text) && span.has("ask") && span.has("over"), "if");
  if (tag === "before") return sense(previous?.tag === "repeat" && !next);
  if (tag === "unasked") return sense(!hasAmount && span.has("list") && /pay$/i.test(text), "pay");
  // After a reserve, "beyond that" is the money above it.
  if (tag === "overThat")
    return sense(
      at === 0 &&
        !span.has("ask", "hold", "not", "banned") &&
        /\b(?:keeps?|leave|floor|reserve|cushion|buffer|minimum)\b[^$]{0,40}\$[^$]*$/i.test(
          span.text.slice(0, lexeme.start),
        ),
    );
  if (tag === "reach") return sense(/^hit/i.test(text) && next?.items?.[0]?.kind === "payee", "pay");
  if (tag === "over") return sense(previous?.tag === "together" && next?.tag === "list");
  if (tag === "through") return sense(!hasTime && /\blet (?:that|it|this|those) $/i.test(lead), "pay");
  if (tag === "without") return sense(span.has("over") && !span.has("ask"), "not");
  if (tag === "price") return sense(!/buy|trade|stock|share|sell/i.test(span.text) && span.has("perPeriod"));
  if (tag === "rest")
    return sense(
      span.has("list") &&
        !hasAmount &&
        !span.has("ask", "not", "banned") &&
        /\b(?:use|put|invest|spend|with) $/i.test(lead),
      "spend",
    );
  if (tag === "keep" && /^cost/i.test(text) && !hasAmount && span.has("unlisted", "apis")) return { tag: "spend" };
  if (tag === "keep") return sense(next?.tag !== "money" && span.lexemes.length > 1 && !/^leav|^left/i.test(text));
  if (VERBS.includes(tag))
    return sense(!span.has("list", "unlisted", "apis", "sell") && span.has(...VALUES, ...TIMES, "ask"));
  if (tag === "total" && /^ever$/i.test(text) && hasAmount) return sense(previous?.tag !== "money");
  if (tag === "vault" && hasAmount)
    return span.has("only") || span.after?.tag === "only"
      ? undefined
      : /^pot$/i.test(text) && !span.has("keep", "under", "atLeast")
        ? { tag: "budget" }
        : sense(
            /\b(?:from|out of) (?:the|my|our|this) $/i.test(lead) ||
              /^leav/i.test(previous?.text ?? "") ||
              span.has("perPeriod", "perDay", "perAction"),
          );
  if (tag === "budget" && hasAmount) return sense(span.has("perAction", "atOnce", "ask"));
  if (tag === "portfolio" && hasAmount) return sense(/\b(?:to|for) (?:the|my|our) $/i.test(lead));
  if (tag === "action" && /^order$/i.test(text) && span.has("count")) return { tag: "spend" };
  if (OF_AMOUNTS.includes(tag)) return sense(!hasAmount && !span.has("percent", "ask"));
  // "Its monthly bill" describes the bill.
  if (tag === "perPeriod")
    return sense(!lexeme.note && next?.tag === "action" && span.has("ask", "unaided", "reference", "repeat"));
  if (tag === "valid" && previous?.tag === "list" && /^keep/i.test(span.words) && !hasTime) return { tag: "pay" };
  if (tag === "ask")
    return sense(/^be approved$|^approved$/i.test(text) && span.has("cap") && span.has("list"), "fine");
  if (tag === "valid")
    return sense(
      !hasTime && span.has(...VALUES, "list", "unlisted", "sell", "any"),
      /^(?:experiment|test|tr)/i.test(text) ? "spend" : "keep",
    );
  if (tag === "any")
    return sense(
      /^(?:any|all|anything|everything|whatever)$/i.test(text) &&
        span.has(...VALUES, ...TIMES, "list") &&
        !span.has("except") &&
        (next?.tag !== "actions" || !span.has("cap")),
    );
  if (tag === "only")
    return sense(span.has("money", "count", "percent", ...TIMES) && !span.has("list", "closed", "sell", "if", "vault"));
  if (tag === "unaided" && /^(?:by itself|on its own)$/i.test(text) && span.agents.length > 0 && span.has("not", "cap"))
    return sense(!span.has(...VERBS));
  if (tag === "underThat")
    return sense(
      /^(?:small|little) /i.test(text) &&
        (/\b(?:in|for) $/i.test(lead) || span.has("unlisted", "any")) &&
        !span.has("ask", "unaided"),
    );
  if (tag === "fine" || tag === "unaided")
    return sense(
      !span.has("not", "ask", "if") &&
        (!hasAmount || span.has("cap", "under")) &&
        span.has(...VALUES, ...TIMES, "list", "days", "hours", "market"),
    );
  if (tag === "expire")
    return sense(
      !hasTime &&
        span.has("money", "count") &&
        span.has("perPeriod", "perDay", "total", "perAction") &&
        !span.has("under", "if"),
      "cap",
    );
  if (
    tag === "renews" &&
    /^renew/i.test(text) &&
    span.has("list") &&
    !span.has("perPeriod") &&
    !span.text.startsWith(" at ", lexeme.end)
  )
    return { tag: "pay" };
  if (tag === "renews") return sense(!span.lexemes.some(({ note }) => note));
  if (tag === "remove") return sense(/^drop$/i.test(text) && next?.tag === "under", "falls");
  if (tag === "add") return sense(span.has("money"), span.find("list")?.items?.[0]?.kind === "stock" ? "buy" : "spend");
  if (tag === "hold" && ["overThat", "rest", "unlisted"].includes(next?.tag ?? "") && !span.has("ask", "not"))
    return { tag: "ask" };
  if (tag === "hold" && span.find("list")?.items?.[0]?.kind === "coin") return sense(!hasAmount, "spend");
  if (tag === "hold")
    return span.lexemes.length === 1
      ? sense(span.alone && /^hold$/i.test(text), "buyOnly")
      : sense(next?.tag !== "money" && span.has("perPeriod", "perDay", "perAction"), "keep");
  // "Our three vendors" and "a monthly one" count nothing.
  if (
    tag === "count" &&
    /^one /i.test(text) &&
    span.has("money") &&
    (next?.tag === "not" || /\b(?:no|any|on|in|for) $/i.test(lead))
  )
    return { tag: "perAction" };
  if (tag === "payeeCount")
    return sense(!span.has("cap", "over", "under", "perAction", "atOnce", "perDay", "perPeriod"));
  if (tag === "number" && /^(?:two|three|four|five|pair)$/i.test(text) && /\b(?:the|all|those|these) $/i.test(lead))
    return { tag: "together" };
  // "For three seats" describes what is bought.
  if (tag === "number")
    return sense(
      /\bfor (?:our |the |my )?$/i.test(lead) &&
        span.topics.some(({ start }) => start === lexeme.end + 1) &&
        span.has("money"),
    );
  return undefined;
}

/** Names and hours may be given to rule them out, so only a known word allows them, or the owner's speaking of one payee. */
function isVouchedFor(span: Span, facts: readonly Fact[], isOnlyList: boolean): boolean {
  if (
    span.has("pay", "buy", "trade", "spend", "fine", "only", "ask") ||
    /\b(?:can|may) go (?:in)?to\b/i.test(span.words)
  )
    return true;
  if (facts.some(({ says }) => says === "hours" || says === "marketHours"))
    return span.has("not", "banned", "cap", ...NOUNS);
  const items = facts
    .flatMap((fact) => (fact.says === "allowed" ? fact.items : []))
    .filter(({ kind }) => kind !== "coin");
  return (
    items.length === 0 ||
    (isOnlyList && items[0]?.kind === "payee" && !isPlainWord(span.words.split(" ")[0]!.toLowerCase()))
  );
}

/** The ways to read a span with its plain words passed over and the fewest others in another sense. */
export function rereadingsOf(span: Span, isOnlyList: boolean): { span: Span; facts: Fact[]; changes: number }[] {
  const plain = span.lexemes.filter((lexeme) => isPlain(lexeme, span.text) || isVerbOfName(lexeme, span, isOnlyList));
  const rest = span.with(span.lexemes.filter((lexeme) => !plain.includes(lexeme)));
  const senses = rest.lexemes.map((lexeme) => otherSense(lexeme, rest));
  const doubtful = [...senses.keys()].filter((at) => senses[at]);
  const isLost = rest.lexemes.some(({ tag }, at) => tag === "unknown" && !senses[at]);
  if (isLost || plain.length > MOST_PASSED_OVER || doubtful.length > MOST_DOUBTFUL) return [];
  const note: Fact[] =
    plain.length > 0
      ? [
          {
            says: "note",
            text: `Passed over in ${quote(span.words)}, as no part of a rule: ${listOf(plain.map(({ text }) => quote(text)))}.`,
          },
        ]
      : [];
  const found = Array.from({ length: 2 ** doubtful.length }, (_, bits) =>
    doubtful.filter((_, place) => (bits >> place) & 1),
  ).flatMap((changed) => {
    const lexemes = rest.lexemes.map((lexeme, at) => (changed.includes(at) ? { ...lexeme, ...senses[at] } : lexeme));
    const other = rest.with(lexemes.filter(({ tag }) => tag !== "filler"));
    const facts = changed.length + plain.length > 0 && !other.has("unknown") && factsOf(other);
    return facts && isVouchedFor(other, facts, isOnlyList)
      ? { span: other, facts: [...facts, ...note], changes: changed.length }
      : [];
  });
  return found.filter(({ changes }) => found.every((other) => changes <= other.changes));
}

import { parseAmount, USD_DECIMALS } from "../../core/amounts.ts";
import { quote } from "../../core/text.ts";
import { Fault, type Wording, wording, type Tag } from "./lexeme.ts";
import { ACTIONS, PAYEE, SUBJECT, THINGS } from "./patterns.ts";

/** Numbers are read with room for more decimal places than any limit can hold, so that none is ever rounded. */
const PLACES = 18;
const ONE = 10n ** BigInt(PLACES);

const UNITS = "zero one two three four five six seven eight nine".split(" ");
const TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const SMALL = new Map<string, bigint>([
  ["a", 1n],
  ...[...UNITS, ...TEENS].map((word, index) => [word, BigInt(index)] as const),
  ...TENS.map((word, index) => [word, BigInt(20 + 10 * index)] as const),
]);
const SCALES: Record<string, bigint> = { k: 1000n, thousand: 1000n, grand: 1000n, m: 10n ** 6n, million: 10n ** 6n };

const DIGIT_WORD = `(?:${UNITS.join("|")})\\b`;
const TO_99 = `(?:(?:${TENS.join("|")})(?: ${DIGIT_WORD})?|${TEENS.join("|")}|${DIGIT_WORD})`;
const HUNDREDS = `(?:(?:a|${TO_99}) hundred(?: (?:and )?${TO_99})?|${TO_99})`;
const THOUSANDS = `(?:(?:a|${HUNDREDS}) (?:thousand(?: (?:and )?${HUNDREDS})?|million)|${HUNDREDS})`;
const WELL_FORMED = new RegExp(`^${THOUSANDS}$`);

// Any run of number words is taken in and checked afterwards: the exact pattern is too slow to compile into each wording.
const NUMBER_WORD = `(?:${[...TENS, ...TEENS, ...UNITS].join("|")}|hundred|thousand|million)\\b`;
const NUMERAL = `(?:a (?=hundred|thousand|million))?${NUMBER_WORD}(?:(?:(?<=hundred|thousand) and)? ${NUMBER_WORD})*`;
const IN_WORDS = `${NUMERAL}(?: and a half| point(?: ${DIGIT_WORD})+)?`;
// Every separator is taken in, so that a number is judged whole and never cut short at a comma.
const IN_DIGITS = "(?:\\d+(?:[.,']\\d+)*|\\.\\d+)(?![.,']?\\d)(?:\\x20?(?:k|m|thousand|million)\\b)?";
const FRACTION = "(?:a |one )?(?:half|quarter)(?: (?:of )?(?:an?|one)\\b)?";

export const NUMBER = `(?:${IN_DIGITS}|${FRACTION}|${IN_WORDS})`;

function fromDigits(text: string): bigint {
  const [, digits = "", scale = ""] = /^([\d.,']+) ?(.*)$/.exec(text) ?? [];
  if (!/^(?:\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?$/.test(digits) || (/^[1-9]\d{0,2}\.\d{3}$/.test(digits) && !scale)) {
    throw new Fault(
      `the number ${quote(digits)} is ambiguous. Write thousands as 2750 or 2,750, and a fraction as 2.75.`,
    );
  }
  if (/\d{19}/.test(digits) || digits.length > 40) throw new Fault("the number has too many digits. Shorten it.");
  return parseAmount(digits.replaceAll(",", ""), PLACES) * (SCALES[scale] ?? 1n);
}

function fromWords(text: string): bigint {
  const [whole = "", decimals = ""] = text.replace(" and a half", " point five").split(" point ");
  if (whole !== "a" && !WELL_FORMED.test(whole))
    throw new Fault(`${quote(whole)} is not one number. Write it in digits.`);
  let [total, group] = [0n, 0n];
  for (const word of whole.split(" ")) {
    const scale = SCALES[word];
    if (scale) [total, group] = [total + group * scale, 0n];
    else group = word === "hundred" ? group * 100n : group + (SMALL.get(word) ?? 0n);
  }
  const fraction = decimals.split(" ").map((word) => SMALL.get(word) ?? 0n);
  return fromDigits(`${total + group}.${fraction.join("")}000`);
}

/** What `NUMBER` matched, times `unit`. It must come out whole. */
export function numberOf(matched: string | undefined, unit: bigint, smallest: string): bigint {
  const text = (matched ?? "a").toLowerCase().replace(/[_-]/g, " ").replace(/^an$/, "a");
  const part = /^(?:a |one )?(half|quarter)/.exec(text)?.[1];
  const scaled =
    unit * (part ? ONE / (part === "half" ? 2n : 4n) : /\d/.test(text) ? fromDigits(text) : fromWords(text));
  if (scaled % ONE !== 0n) throw new Fault(`the smallest step is ${smallest}. Round the number yourself.`);
  return scaled / ONE;
}

const DOLLAR = 10n ** BigInt(USD_DECIMALS);
const DOLLARS = "(?:(?:US )?dollars?|bucks?|usd[tc]?)";
const ASKING = "(?:approv|ask|sign|review|ok\\b|needs? me|to me|with me)";
const CENTS = "(?:cents?|¢)";

const money = (text: string | undefined, unit = DOLLAR) => numberOf(text, unit, "$0.000001");

const amount = (tag: Tag, source: string, read: (...groups: (string | undefined)[]) => bigint): Wording =>
  wording(source, (match) => ({ tag, value: read(...match.slice(1)) }));

export const AMOUNTS: Wording[] = [
  amount("money", `(?:(?:usd?\\x20?)?\\$|usd[tc]?)\\x20?(${IN_DIGITS})(?: ${DOLLARS})?`, (n) => money(n)),
  wording(
    `(?:between \\$(${IN_DIGITS}) and |(?:from )?\\$(${IN_DIGITS})(?: (?:up )?to |\\x20?-\\x20?))\\$(${IN_DIGITS})(?:(?=[^.;\\n]*${ASKING})|(?<=${ASKING}[^.;\\n]{0,80}))`,
    ([, first, same, last]) => ({
      tag: "range",
      value: money(first ?? same),
      through: money(last),
    }),
  ),
  amount("money", `(${IN_DIGITS})\\$`, (n) => money(n)),
  amount(
    "money",
    `(${NUMBER}|a) ?${DOLLARS}(?: (?:and )?(\\d\\d?|${TO_99}) ${CENTS})?`,
    (whole, cents = "0") => money(whole) + money(cents, DOLLAR / 100n),
  ),
  amount("money", `(?!(?<=(?:n't|not|never) (?:spend|pay|send) )a cent)(${NUMBER}|a) ?${CENTS}`, (n) =>
    money(n, DOLLAR / 100n),
  ),
  amount(
    "money",
    "a (penny|nickel|dime)",
    (coin = "") => (DOLLAR / 100n) * (/^p/i.test(coin) ? 1n : /^n/i.test(coin) ? 5n : 10n),
  ),
  amount("money", "(\\d\\d?)c", (n) => money(n, DOLLAR / 100n)),
  amount("money", `(${IN_WORDS})(?<=thousand|hundred)(?= (?:a|per|each) (?:week|month|quarter|year)\\b)`, (n) =>
    money(n),
  ),
  // Nor is anything else approved by size, or spent by the hundred each month.
  amount(
    "money",
    `(?<=(?:ask|approv|sign.?off|check with)[^.;$]{0,40}(?:over|above|than|then|>) ?)(${IN_DIGITS}|${IN_WORDS})(?=$|[,.;\\n])|(?<=(?:nothing|anything|payments?) (?:over|above|under) )(${IN_DIGITS}|${IN_WORDS})(?= (?:without|needs?|requires?|goes|comes|ask|is)\\b)`,
    (n, same) => money(n ?? same),
  ),
  amount(
    "money",
    `(?=[\\d,]{3})(${IN_DIGITS})(?= ?(?:/ ?|(?:a|per|each) )(?:week|wk|month|mo|quarter|year|yr|payment|invoice)\\b| (?:weekly|monthly)(?:$|[,.;\\n]))`,
    (n) => money(n),
  ),
  // Nothing but dollars is counted in thousands.
  amount("money", "(\\d+(?:\\.\\d+)?k)(?! (?:shares|tokens|units))", (n) => money(n)),
  amount("money", `\\$?(${NUMBER}|a) grand(?! total)`, (n) => money(n, DOLLAR * 1000n)),
  amount("percent", `(?:±|\\+/-)?(${NUMBER}) ?(?:%|per ?cent|pct)`, (n) => numberOf(n, 100n, "0.01%")),
  amount("percent", `(${NUMBER}) ?(?:bps?|bips|basis points?)`, (n) => numberOf(n, 1n, "1 basis point")),
  amount(
    "percent",
    "(?:a|one) (half|third|quarter|fifth|tenth)(?= of (?:my|the|our) (?:\\w+ )?(?:portfolio|account|money|holdings|investments|total))|(half)(?= (?:of )?(?:my|the|our) (?:portfolio|money))",
    (part, half) =>
      10_000n / ({ half: 2n, third: 3n, quarter: 4n, fifth: 5n }[(part ?? half ?? "").toLowerCase()] ?? 10n),
  ),
  amount(
    "count",
    `(?!a quarter|one-time|(?<=\\b(?:if|when) )one )(${NUMBER})(?: (?:(?:separate|individual|different|single|small|outgoing|such|new|stock|total) )?(?:${ACTIONS}|times?)|x)(?! (?:that|this|as)\\b)`,
    (n) => numberOf(n, 1n, "one action"),
  ),
  amount("count", `(${NUMBER})(?= (?:a|per) day (?:by count|in number))`, (n) => numberOf(n, 1n, "one action")),
  amount("count", `a (?:single|(dozen)) ${ACTIONS}(?= (?:a|per|each) day)`, (dozen) => (dozen ? 12n : 1n)),
  amount("count", `once(?! ${SUBJECT}| one | an? (?:${ACTIONS}) )|(twice|a second time)`, (twice) => (twice ? 2n : 1n)),
  amount("payeeCount", `(?!(?<=\\b(?:no|any) )one )(${NUMBER}) ${PAYEE}(?:e?s)?(?![:,]| (?:only|are|and)\\b)`, (n) =>
    numberOf(n, 1n, "one payee"),
  ),
  wording(
    `(?!(?:a |one )?quarter|two identical|(?<=\\b(?:when|if|whenever) )one(?:'s| is) |(?<=(?:main|only|usual|regular|pay) )one(?= (?:is|twice|again|you|we|that)\\b)|(?<=n't |not )one of|(?:two|three|four|five)(?= (?:stocks|names|tickers|companies)\\b(?! (?:per|a|at)\\b))|(?<=\\b(?:if|when) )one (?=${ACTIONS})|(?<=(?:until|through|thru) )20[2-9]\\d\\b|(?<=the only )(?:two|three|four|five)|one (?:budget|bigger|larger|over|above|for more|of more|worth|that)|(?:two|three|four|five|six|[2-6]) (?:\\w+ )?(?:${THINGS})\\b(?! (?:per|a|at)\\b))${NUMBER}`,
    ([text]) => {
      // A bare number is only ever a count; a fraction is left without a value, for the parser to refuse.
      const scaled = numberOf(text, ONE, "0.000001");
      return { tag: "number", value: scaled % ONE === 0n ? scaled / ONE : undefined };
    },
  ),
];

import { toJson } from "../../core/json.ts";
import { borrowsNegation, factsOf } from "./rules.ts";
import { type Fact, Span } from "./span.ts";
import { isBreak, refusal, type Tag, type Token } from "./token.ts";

/** One thing that the owner said, with the words that said it. */
export interface Clause {
  text: string;
  facts: Fact[];
}

interface Reading {
  span: Span;
  facts: Fact[];
  /** The reading of everything before this span, and how many spans there are with it. */
  earlier: Reading | undefined;
  spans: number;
  ambiguous: boolean;
}

/** No rule takes more tokens, or more amounts and dates, than these. */
const LONGEST_CLAUSE = 14;
const MOST_VALUES = 2;

/** Words that say which limit is meant, and that may stand across a comma from it: "At weekends, 1% drift". */
const LABELS: Tag[] = ["perAction", "perDay", "total", "closed", "slippage", "drift", "position", "cap"];
/** These do so only before a dash: "Valid for - 14 days". */
const HEADINGS: Tag[] = [...LABELS, "valid", "expire", "budget", "threshold", "perStock", "actions", "action"];

const isPunctuation = (token: Token | undefined): boolean => token?.tag !== "and" && isBreak(token);

/** The words of some tokens, with the filler around them, out to the nearest tokens that pass `isEdge`. */
function wordsAround(text: string, tokens: readonly Token[], from: number, to: number, isEdge = isPunctuation): string {
  const start = tokens.slice(0, from).findLast(isEdge)?.end;
  const end = tokens.slice(to).find(isEdge)?.start;
  return text
    .slice(start, end)
    .replace(/^[-*•] /, "")
    .trim();
}

function spanOf(tokens: readonly Token[], from: number, to: number, now: number): Span {
  let inner = tokens.slice(from, to);
  const [before, after] = [tokens[from - 1], tokens[to]];
  // "$100 in total, daily" is not a daily total.
  const periods = inner.filter(({ tag }) => tag === "perDay" || tag === "total").length;
  const isLabel = (part: Token[], tags: Tag[]) => periods < 2 && part.every(({ tag }) => tags.includes(tag));
  const lead = inner.findIndex(({ tag }) => tag === "comma");
  const leading = /^[-—]+$/.test(inner[lead]?.text ?? "") ? HEADINGS : LABELS;
  if (lead > 0 && isBreak(before) && isLabel(inner.slice(0, lead), leading)) inner = inner.toSpliced(lead, 1);
  const trail = inner.findLastIndex(({ tag }) => tag === "comma");
  if (trail > 0 && isBreak(after) && isLabel(inner.slice(trail + 1), LABELS)) inner = inner.toSpliced(trail, 1);
  return new Span(inner, before, after, now);
}

const unwind = (last: Reading | undefined): Reading[] => {
  const readings = [];
  for (let reading = last; reading; reading = reading.earlier) readings.push(reading);
  return readings.toReversed();
};

/** What a reading restricts, leaving aside which neighbour a verb or a list was attached to. */
const gistOf = (reading: Reading): string =>
  unwind(reading)
    .flatMap(({ facts }) => facts.filter(({ says }) => says === "limit" || says === "excluded" || says === "none"))
    .map((fact) => toJson(fact))
    .join();

/** Divides the tokens into the fewest spans that each match a rule. Every token but a break must be in one. */
function divide(text: string, tokens: readonly Token[], now: number): Reading[] {
  const best = new Map<number, Reading | undefined>([[0, undefined]]);
  let reached = 0;
  for (const [from, first] of tokens.entries()) {
    if (!best.has(from)) continue;
    reached = from;
    const earlier = best.get(from);
    if (isBreak(first)) {
      best.set(from + 1, earlier);
      continue;
    }
    for (let to = from + 1; to <= Math.min(from + LONGEST_CLAUSE, tokens.length); to++) {
      const values = tokens.slice(from, to).filter(({ value }) => value !== undefined).length;
      if (tokens[to - 1]?.tag === "stop" || values > MOST_VALUES) break;
      if (isBreak(tokens[to - 1])) continue;
      const span = spanOf(tokens, from, to, now);
      const facts = factsOf(span);
      if (!facts) continue;
      const reading = { span, facts, earlier, spans: (earlier?.spans ?? 0) + 1, ambiguous: false };
      const rival = best.get(to);
      if (!rival || reading.spans < rival.spans) best.set(to, reading);
      else if (reading.spans === rival.spans && gistOf(reading) !== gistOf(rival)) rival.ambiguous = true;
    }
  }
  if (best.has(tokens.length)) return unwind(best.get(tokens.length));
  const fragment = tokens.slice(tokens.slice(0, reached).findLastIndex(isPunctuation) + 1);
  const end = fragment.findIndex(isPunctuation);
  throw refusal(wordsAround(text, tokens, reached, reached + 1), advice(end < 0 ? fragment : fragment.slice(0, end)));
}

const ON_APPROVAL =
  'approval goes by the size of one action, and never lifts a limit. Write "ask me above $25" or "I approve every payment".';

/** The likeliest reason why known words made no clause. */
function advice(tokens: readonly Token[]): string {
  const has = (...tags: Tag[]) => tokens.some(({ tag }) => tags.includes(tag));
  if (has("sell")) {
    return 'a mandate cannot allow buying or selling alone, or order a sale. Write "trade NVDA"; "position cap $0" then stops all buying.';
  }
  if (has("ask", "unasked", "unaided", "overThat")) return ON_APPROVAL;
  if (has("repeat")) return 'a repeat is held for a set time. Write, say, "no duplicate payments within an hour".';
  if (has("atLeast") || (has("over") && !has("not")) || (has("under") && has("not"))) {
    return 'a mandate sets upper limits only. Write, say, "at most $10 per trade".';
  }
  if (has("closed"))
    return 'a mandate cannot act by the clock, only bound the price while the market is closed. Write, say, "off-hours premium at most 0.5%".';
  if (has("number")) return 'a number needs its unit. Write, say, "$50", "5 trades a day" or "1% slippage".';
  if (has("slippage", "drift") && !has("percent")) return 'it needs a percentage. Write, say, "slippage 0.5%".';
  if (has("percent"))
    return 'a percentage can bound only slippage or the off-hours premium. Write, say, "slippage 0.5%".';
  if (has("count")) return 'actions are counted per day only. Write, say, "5 trades a day".';
  if (has("money"))
    return 'say what the amount limits: "per trade", "a day", "in total" or "per position", and one of them at a time.';
  if (has("date", "length", "forLength", "inLength", "afterLength"))
    return 'a mandate starts at once and has one end. Write, say, "for 30 days" or "until 2027-03-01".';
  if (has("any")) return "a mandate allows only what it names. List the stocks or payees.";
  return 'these words make no rule that a mandate can enforce. Write one rule a clause, such as "NVDA only, $10 per trade, $50 a day".';
}

const says = (reading: Reading | undefined, what: Fact["says"]) => reading?.facts.some((fact) => fact.says === what);
const setsThreshold = (reading: Reading | undefined) =>
  reading?.facts.some((fact) => fact.says === "limit" && fact.field === "limits.approvalAboveUsd" && fact.value);
const joinedByOr = ({ span }: Reading) => /\bor\b/i.test(span.before?.text ?? "") && isBreak(span.before);

/** A "not" may reach past its own clause. Where it might, a wish to allow could be a wish to forbid. */
function doubtAbout(
  readings: readonly Reading[],
  index: number,
  sentence: readonly Reading[],
  text: string,
): string | undefined {
  const [reading, previous] = [readings[index], readings[index - 1]];
  if (!reading) return undefined;
  const { span } = reading;
  const at = sentence.indexOf(reading);
  const negated = sentence.slice(0, at).some((other) => other.span.has("not")) && sentence.slice(at).some(joinedByOr);

  if (reading.ambiguous) return "it can be read in two ways. Put a comma between its rules.";
  if (span.has("overThat") && !setsThreshold(previous)) return ON_APPROVAL;
  if (borrowsNegation(span) && !negated) return 'a mandate sets upper limits only. Write "at most" or "no more than".';
  if (says(reading, "excluded") && span.has("except") && says(previous, "excluded") && span.before?.tag !== "and") {
    return "it is an exception to an exception. List what is allowed.";
  }
  if (!says(reading, "allowed") || span.has("only", "except")) return undefined;
  const runsOn =
    says(previous, "excluded") &&
    (joinedByOr(reading) || (span.is("list") && !labelOf(span, text) && !/^[.!]$|\)/.test(span.before?.text ?? "")));
  // Under a heading such as "Never:", every later line may be a prohibition, until one has a label of its own.
  const heading = readings.slice(0, index + 1).findLast((other) => labelOf(other.span, text) !== undefined);
  const label = (heading && heading !== reading && labelOf(heading.span, text)) || "";
  const underHeading =
    heading?.span.has("not", "banned", "except") && (label.endsWith("\n") || sentence.includes(heading));
  const namesOnly = span.tokens.every(
    ({ tag, items }) => tag !== "list" || items?.every(({ kind }) => kind === "provider"),
  );
  if (runsOn || (negated && !namesOnly) || (label && underHeading)) {
    return "it is not clear whether this is allowed or excluded. Put what is allowed first, in a sentence of its own.";
  }
  return undefined;
}

/** The colon in or before a span, with the line break after it if it has one. */
const labelOf = ({ before, tokens }: Span, text: string): string | undefined =>
  /:\n?/.exec(text.slice(before?.end, tokens.at(-1)?.start))?.[0];

/** Reads tokens as clauses, or refuses the first words that it cannot be sure of. */
export function parse(text: string, tokens: readonly Token[], now: number): Clause[] {
  const refused = tokens.findIndex(({ tag }) => tag === "refused");
  if (refused >= 0) throw refusal(wordsAround(text, tokens, refused, refused + 1), tokens[refused]?.fault ?? "");

  for (const { 0: line, index } of text.matchAll(/^(?:#|\/\/).*/gm)) {
    const within = tokens.filter(({ start }) => index <= start && start < index + line.length);
    if (within.some(({ items, value }) => items ?? value !== undefined)) {
      throw refusal(line, "it could be a rule or a comment. Remove the line, or the mark that it starts with.");
    }
  }

  const readings = divide(text, tokens, now);
  const sentences: Reading[][] = [];
  for (const reading of readings) {
    if (sentences.length === 0 || reading.span.before?.tag === "stop") sentences.push([]);
    sentences.at(-1)?.push(reading);
  }
  const sentenceOf = new Map(sentences.flatMap((sentence) => sentence.map((reading) => [reading, sentence] as const)));
  return readings.map((reading, index) => {
    const { before, after } = reading.span;
    const words = text
      .slice(before?.end, after?.start)
      .replace(/^\s*[-*•] /, "")
      .trim();
    const doubt = doubtAbout(readings, index, sentenceOf.get(reading) ?? [], text);
    if (doubt) throw refusal(words, doubt);
    return { text: words, facts: reading.facts };
  });
}

// A word may reach past its own clause. Where it might, a wish to allow could be a wish to forbid.
import { ON_APPROVAL } from "./advice.ts";
import type { Reading } from "./parse.ts";
import { isOfNoOneAction, isOfSomeSales } from "./qualifiers.ts";
import { borrowsNegation } from "./rules/frame.ts";
import type { Fact, Span } from "./span.ts";
import { isBreak } from "./lexeme.ts";

const says = (reading: Reading | undefined, what: Fact["says"]) => reading?.facts.some((fact) => fact.says === what);
const joinedByOr = ({ span }: Reading) => /\bor\b/i.test(span.before?.text ?? "") && isBreak(span.before);
const namesStock = ({ span }: Reading) =>
  span.lexemes.some(({ items = [] }) => items.some(({ kind }) => kind === "stock" || kind === "theme"));
const allows = ({ facts }: Reading) =>
  facts.some(
    (fact) =>
      fact.says === "allowed" ||
      (fact.says === "unlisted" && fact.rule === "allowed") ||
      (fact.says === "sales" && fact.sales === "free"),
  );

/** The colon in or before a span, with the line break after it if it has one. */
const labelOf = ({ before, lexemes }: Span, text: string): string | undefined =>
  /:\n?/.exec(text.slice(before?.end, lexemes.at(-1)?.start ?? before?.end ?? 0))?.[0];

/** The readings between two full stops, which may be on several lines. */
function sentenceAround(readings: readonly Reading[], index: number): Reading[] {
  const opens = (reading: Reading) => reading.span.before?.tag === "stop";
  const end = readings.findIndex((reading, at) => at > index && opens(reading));
  return readings.slice(Math.max(readings.slice(0, index + 1).findLastIndex(opens), 0), end < 0 ? undefined : end);
}

export function doubtAbout(readings: readonly Reading[], index: number, text: string): string | undefined {
  const [reading, previous] = [readings[index]!, readings[index - 1]];
  const { span } = reading;
  const sentence = sentenceAround(readings, index);
  const at = sentence.indexOf(reading);
  const later = sentence.slice(at).filter((other) => other.sentence === reading.sentence);
  const negated = sentence.slice(0, at).some((other) => other.span.has("not")) && later.some(joinedByOr);

  // No rule may take a name and say nothing of it.
  if (span.has("list") && !reading.facts.some((fact) => "items" in fact))
    return 'it is not clear whether that name is allowed. Write "pay" or "trade" and the name in a clause of its own.';
  if (borrowsNegation(span) && !negated) return 'a mandate sets upper limits only. Write "at most" or "no more than".';
  if (isOfSomeSales(reading))
    return 'a mandate has one rule for all sales, and cannot keep a part of a stock. Write "ask me before selling" to decide each yourself, or "never sell".';
  if (isOfNoOneAction(reading, readings.some(namesStock)))
    return 'approval goes by the size of one action, and never by a sum or a price. Write "ask me above $25" for that, or "at most $500 a month" to limit a sum.';
  // "Ask me above $100 on Fridays" is no rule on hours.
  const conditional = (other: Reading | undefined) =>
    other?.span.has("ask", "unasked", "threshold", "sell") && other.sentence === reading.sentence;
  const leans =
    (!isBreak(span.before) && conditional(previous)) ||
    (conditional(readings[index + 1]) &&
      (!isBreak(span.after) ||
        (span.before?.tag !== "comma" && !span.has("only", "not", "pay", "trade", "buy", "list"))));
  if ((says(reading, "hours") || says(reading, "marketHours")) && leans) return ON_APPROVAL;
  if (
    span.is("hours", ["zone"]) &&
    previous?.sentence === reading.sentence &&
    previous.span.has("not", "banned") &&
    says(previous, "refers")
  ) {
    return 'it is not clear whether these hours are allowed or forbidden. Write "only from 6am to 10pm" or "nothing from 10pm to 6am".';
  }
  if (reading.facts.some((fact) => fact.says === "refers" && fact.to === "asking"))
    return previous?.span.has("ask", "hold") ? undefined : ON_APPROVAL;
  if (
    span.is("ask+ before?") &&
    !/always|every|all|each/i.test(span.words) &&
    previous &&
    ["unlisted", "sales", "hours"].some((what) => says(previous, what as "sales"))
  ) {
    return 'it is not clear what needs approval. Write, say, "ask me before paying anyone else" or "I approve every payment".';
  }
  if (says(reading, "excluded") && span.has("except") && says(previous, "excluded") && span.before?.tag !== "and") {
    return "it is an exception to an exception. List what is allowed.";
  }
  if (!allows(reading) || span.has("only", "except") || span.agents.length > 0) return undefined;
  const runsOn =
    (says(previous, "excluded") &&
      (joinedByOr(reading) ||
        (span.is("list") && !labelOf(span, text) && !/^[.!]$|\)/.test(span.before?.text ?? "")))) ||
    (previous?.span.has("ask") && joinedByOr(reading));
  // Under a heading such as "Never:", every later line may be a prohibition, until one has a label of its own.
  const heading = readings.slice(0, index + 1).findLast((other) => labelOf(other.span, text) !== undefined);
  const label = (heading && heading !== reading && labelOf(heading.span, text)) || "";
  const forbids =
    heading?.span.has("not", "banned", "except") &&
    (label.endsWith("\n") ||
      (sentence.includes(heading) && (heading.sentence === reading.sentence || span.is("list"))));
  const asks = heading?.span.lexemes[0]?.tag === "ask" && label.endsWith("\n") && !span.has("fine");
  const namesOnly =
    says(reading, "allowed") &&
    span.lexemes.every(({ tag, items }) => tag !== "list" || items?.every(({ kind }) => kind === "provider"));
  if (runsOn || (negated && !namesOnly) || (label && (forbids || asks))) {
    return "it is not clear whether this is allowed or excluded. Put what is allowed first, in a sentence of its own.";
  }
  return undefined;
}

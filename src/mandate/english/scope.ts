// Who and what each clause is about, where it leaves that to its neighbours.
import { toJson } from "../../core/json.ts";
import {
  type Amount,
  amountOf,
  ownAgents,
  ownTarget,
  settleLikeness,
  settleMeasures,
  settleThresholds,
  type Target,
} from "./neighbours.ts";
import type { Reading } from "./parse.ts";
import type { Fact, Span } from "./span.ts";
import { isBreak, type Party } from "./lexeme.ts";

export interface Clause {
  text: string;
  span: Span;
  facts: Fact[];
  sentence: number;
  /** None for all agents. */
  agents: readonly Party[];
  /** The payees or stocks that its amounts are for. */
  target: Target | undefined;
  /** Whether the clause names its target itself. */
  names: boolean;
}

/** Which limit a clause sets. No slice has two of one kind. */
function kindOf({ facts }: Reading): string | undefined {
  const fact = facts.find(({ says }) => says === "amount" || says === "limit" || says === "allowed");
  return fact?.says === "amount" ? (fact.measure ?? "total") : fact?.says === "limit" ? fact.field : fact?.says;
}

/** How a clause that names no subject stands to the last one that did. */
interface Link {
  span: Span;
  amount: Amount | undefined;
  kind: string | undefined;
  /** The subject is named in this sentence, or was carried into it. */
  sameSentence: boolean;
  carriedIn: boolean;
  nextSentence: boolean;
  /** The subject heads the line or the block that this is in. */
  underIt: boolean;
  /** The sentence named another subject before it. */
  crowded: boolean;
  afterSeveralAgents: boolean;
  /** The subject's own sentence names another. */
  rivalled: boolean;
  /** Another subject comes later: in this sentence, or in this paragraph. */
  followed: "sentence" | "paragraph" | undefined;
  /** The subject has a limit of this kind already. */
  taken: boolean;
  /** Another subject has such a clause after it too, or has an amount while this one has none yet. */
  parallel: boolean;
  awaited: boolean;
  /** An earlier subject has an amount. */
  rivalsLimited: boolean;
}

/** Whether a subject is the label of the line or of the bulleted block that reaches to `end`. */
function isLabelOf(text: string, start: number, end: number): boolean {
  const line = text.lastIndexOf("\n", start) + 1;
  const [lead, rest] = [text.slice(line, start), text.slice(start, end)];
  if (!rest.includes("\n")) return /^[^:.]{0,70}$/.test(lead) && /^[^:.]{0,70}(?::| [-—] )/.test(rest);
  const bulletsUnder = /^[^\n.$]{0,60}\n(?:[-*•+] [^\n]*\n)*[-*•+] [^\n]*$/.test(rest);
  return bulletsUnder && /^[\W\d]*$/.test(lead) && !(/^[-*•+] /.test(lead) && !/^[^\n]*:\n/.test(rest));
}

/** In "pay AWS and trade NVDA, but at most $200 a day", AWS would be left with no limit, so the $200 is for both. */
const isTight = ({ span: { before }, carriedIn, rivalsLimited }: Link): boolean =>
  carriedIn &&
  (!isBreak(before) ||
    before?.text.includes("(") ||
    (rivalsLimited && (before?.tag === "and" || /but/i.test(before?.text ?? ""))));

const IT_ACTS =
  /^(?:(?:and|but|also|so|now|from now on|going forward),? )?(?:its?|it's|they|their|he|she|his|her|th(?:at|is) (?:one|agent|bot))\b|\b(?:give|let|cap|limit|hold|keep|restrict|allow|cut|for|want) (?:it|that one)\b|\b(?:give|let|cap|limit|hold) them\b/i;
const OF_THOSE =
  /\b(?:cap|limit|keep|hold) (?:those|these|them|that)\b|\b(?:cap|limit) it\b|\b(?:for|on|to|of) (?:those|these|them)\b|^(?:those|these|they|that one)\b/i;
const OF_ALL =
  /\b(?:agents|bots|global(?:ly)?|company|team|everyone|everybody|everything|whole (?:company|team|lot|account)|\w+-wide|mandate|each of them)\b/i;

/** After several subjects, these speak of them all. */
const OF_SEVERAL = /^(?:(?:and|but|also|so) )?(?:they|their|each|both|neither)\b|\b(?:them|those|these)\b/i;
const THEY_ACT =
  /^(?:(?:and|but|also|so|with) )?(?:they|each|both|neither|none)(?: (?:one|of them|each|both))? (?:can|may|get|gets|ha|is|are|should|must|capped|limited|spend)/i;

function carriesAgent(link: Link, agents: readonly Party[]): boolean {
  const isApart = link.crowded || (!link.sameSentence && !link.carriedIn && !link.underIt);
  if (agents.length === 1 && isApart && (link.crowded ? THEY_ACT : OF_SEVERAL).test(link.span.words)) return false;
  const { span, amount, sameSentence, crowded, taken, parallel, underIt } = link;
  if (amount?.each === "perAgent" || span.has("otherAgents") || OF_ALL.test(span.words)) return false;
  // "The overall budget is $60" has a subject of its own.
  if (
    amount?.wide &&
    !underIt &&
    /^(?:the|our|my) |^(?:overall|total|combined) \w+(?: is|:)|^(?:overall|altogether|together)\b/i.test(span.words)
  )
    return false;
  if (amount?.wide && (taken || ((crowded || !sameSentence) && !parallel && !underIt))) return false;
  if (sameSentence)
    return (
      !crowded || link.followed === "sentence" || isTight(link) || parallel || link.awaited || link.kind === "allowed"
    );
  const implied = link.nextSentence && (IT_ACTS.test(span.words) || link.followed !== undefined || link.awaited);
  return link.carriedIn || underIt || (!taken && (parallel || implied));
}

function carriesTarget(link: Link, target: Target): boolean {
  const { span, amount, sameSentence, crowded, taken, parallel } = link;
  const perCall = target === "unlisted" && /\b(?:call|request|query)\b/i.test(span.words);
  // "ops-bot pays AWS, ml-bot pays OpenAI, and neither can…" is about the agents.
  const standsApart = !link.rivalsLimited && !parallel && link.followed !== "sentence" && !isTight(link);
  if (link.afterSeveralAgents && (THEY_ACT.test(span.words) || standsApart)) return false;
  if (amount?.each === "perPayee" || amount?.each === "perStock") return sameSentence && !crowded;
  if (amount?.wide) {
    // "Combined" may sum up the list before it, and "in total" may be one payee's.
    const sumsUp =
      target === "unlisted"
        ? !/overall|everything/i.test(span.words)
        : !crowded && (target.length > 1 || amount.measure === "total");
    if (taken || !sameSentence || !sumsUp || /^everything\b/i.test(span.words)) return false;
  }
  if (sameSentence)
    return (
      !crowded ||
      link.followed === "sentence" ||
      isTight(link) ||
      parallel ||
      link.awaited ||
      perCall ||
      (target === "unlisted" && !taken)
    );
  const underIt = link.underIt && (target === "unlisted" || target.length === 1 || !span.before?.text.includes("\n"));
  const pointsBack = OF_THOSE.test(span.words) && (target === "unlisted" || !link.rivalled);
  const implied = link.nextSentence && (pointsBack || (target === "unlisted" && link.awaited));
  return link.carriedIn || underIt || perCall || (!taken && (parallel || implied));
}

/**
 * Gives each reading the subject that it names, or else the last one named if the words carry it on. Any other clause is
 * about everything, which is the tighter reading. After a reading that `resets`, there is no subject.
 */
function carry<Subject>(
  readings: readonly Reading[],
  text: string,
  own: (reading: Reading) => Subject | undefined,
  carries: (link: Link, subject: Subject) => boolean,
  resets: (reading: Reading) => unknown = () => false,
): (Subject | undefined)[] {
  const [owns, kinds] = [readings.map(own), readings.map(kindOf)];
  const keys = owns.map((subject) => subject && toJson(subject));
  const lastNamed: number[] = [];
  for (const [index, reading] of readings.entries())
    lastNamed.push(owns[index] ? index : resets(reading) ? -1 : (lastNamed[index - 1] ?? -1));

  const found = [...owns];
  for (const [index, reading] of readings.entries()) {
    const at = lastNamed[index]!;
    const [source, subject] = [readings[at], owns[at]];
    if (!source || at === index || !subject) continue;
    const inSentence = (other: number) => readings[other]?.sentence === reading.sentence;
    const onOneLine = (from: number, to: number) =>
      !text.slice(readings[from]!.start, readings[to]!.start).includes("\n");
    const others = new Set([...keys.keys()].filter((other) => keys[other] && keys[other] !== keys[at]));
    const withAmounts = new Set(
      lastNamed.filter((_, other) => other < index && found[other] && amountOf(readings[other]!)),
    );
    const next = [...others].find((other) => other > index);
    const rivalsLimited = [...others].some((other) => other < at && withAmounts.has(other));
    const link: Link = {
      span: reading.span,
      amount: amountOf(reading),
      kind: kinds[index],
      sameSentence: inSentence(at),
      carriedIn: inSentence(index - 1) && found[index - 1] !== undefined,
      nextSentence: readings.some(
        (other, before) =>
          before < index && found[before] && lastNamed[before] === at && other.sentence === reading.sentence - 1,
      ),
      underIt: isLabelOf(text, source.start, reading.start) && (onOneLine(at, index) || others.size > 0),
      crowded: [...others].some(
        (other) => other < at && inSentence(other) && !readings.slice(other + 1, at + 1).some(resets),
      ),
      afterSeveralAgents:
        readings.filter((other, before) => before < index && inSentence(before) && ownAgents(other)).length > 1,
      rivalled: [...others].some((other) => readings[other]?.sentence === source.sentence),
      followed:
        next === undefined ? undefined : inSentence(next) ? "sentence" : onOneLine(at, index) ? "paragraph" : undefined,
      taken: kinds.some((kind, other) => other >= at && other < index && found[other] && kind === kinds[index]),
      parallel: kinds.some((kind, other) => kind === kinds[index] && !owns[other] && others.has(lastNamed[other]!)),
      awaited: onOneLine(at, index) && !withAmounts.has(at) && rivalsLimited,
      rivalsLimited,
    };
    if (carries(link, subject)) found[index] = subject;
  }
  return found;
}

export function clausesOf(readings: readonly Reading[], text: string): Clause[] {
  settleMeasures(readings);
  settleLikeness(readings);
  settleThresholds(readings);
  // A new agent starts with no target.
  const [agents, targets] = [
    carry(readings, text, ownAgents, carriesAgent),
    carry(readings, text, ownTarget, carriesTarget, ownAgents),
  ];
  return readings.map((reading, index) => ({
    text: reading.span.words,
    span: reading.span,
    facts: reading.facts,
    sentence: reading.sentence,
    agents: agents[index] ?? [],
    target: targets[index],
    names: ownTarget(reading) !== undefined,
  }));
}

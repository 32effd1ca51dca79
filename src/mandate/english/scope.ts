// Who and what each clause is about, where it leaves that to its neighbours.
import { toJson } from "../../core/json.ts";
import { ON_APPROVAL } from "./advice.ts";
import type { Reading } from "./parse.ts";
import type { Fact, Measure, Span } from "./span.ts";
import { isBreak, type Item, type Party, refusal } from "./token.ts";

export type Target = readonly Item[] | "unlisted";

export interface Clause {
  text: string;
  span: Span;
  facts: Fact[];
  /** None for all agents. */
  agents: readonly Party[];
  /** The payees or stocks that its amounts are for. */
  target: Target | undefined;
  /** Whether the clause names its target itself. */
  names: boolean;
}

type Amount = Extract<Fact, { says: "amount" }>;

const amountOf = ({ facts }: Pick<Reading, "facts">) => facts.find((fact): fact is Amount => fact.says === "amount");

function ownTarget({ facts }: Reading): Target | undefined {
  for (const fact of facts) {
    if (fact.says === "unlisted" && fact.rule !== "denied") return "unlisted";
    if (fact.says !== "allowed" && fact.says !== "mentioned") continue;
    const items = fact.items.filter(({ kind }) => kind !== "provider" && kind !== "coin");
    if (items.length > 0) return items;
  }
  return undefined;
}

const ownAgents = ({ span }: Reading) => (span.agents.length > 0 ? span.agents : undefined);

/** Which limit a clause sets. No slice has two of one kind. */
function kindOf({ facts }: Reading): string | undefined {
  const fact = facts.find(({ says }) => says === "amount" || says === "limit" || says === "allowed");
  return fact?.says === "amount" ? (fact.measure ?? "total") : fact?.says === "limit" ? fact.field : fact?.says;
}

const IT_ACTS = /^(?:(?:and|but|also|so) )?(?:its?|it's|they|their|he|she|his|her|th(?:at|is) (?:one|agent|bot))\b|\b(?:give|let) (?:it|them)\b/i;
const OF_THOSE = /\b(?:cap|limit|keep|hold) (?:those|these|them|that)\b|\b(?:cap|limit) it\b|\b(?:for|on|to|of) (?:those|these|them)\b|^(?:those|these|they|that one)\b/i;
const OF_ALL = /\b(?:agents|bots|global(?:ly)?|company|team|everyone|everybody|everything|whole|\w+-wide|mandate)\b/i;

/**
 * Gives each reading the subject that it names, or else the last one named if the words carry it on. Any other clause is
 * about everything, which is the tighter reading.
 */
function carry<Subject>(readings: readonly Reading[], text: string, own: (reading: Reading) => Subject | undefined, ofAgents: boolean): (Subject | undefined)[] {
  const owns = readings.map(own);
  const lastNamed: number[] = [];
  for (const [index, reading] of readings.entries()) {
    // A new agent starts with no target.
    lastNamed.push(owns[index] ? index : !ofAgents && ownAgents(reading) ? -1 : (lastNamed[index - 1] ?? -1));
  }
  const kinds = readings.map(kindOf);
  const found = [...owns];
  for (const [index, reading] of readings.entries()) {
    const at = lastNamed[index]!;
    const [source, { span }, subject] = [readings[at], reading, owns[at]];
    if (!source || at === index || !subject) continue;
    const amount = amountOf(reading);
    const inSentence = (other: number) => readings[other]?.sentence === reading.sentence;
    const others = [...owns.keys()].filter((other) => owns[other] && toJson(owns[other]) !== toJson(subject));
    const hasAmount = (named: number) => readings.some((other, i) => i < index && lastNamed[i] === named && found[i] && amountOf(other));
    const between = text.slice(source.start, reading.start);

    const taken = kinds.some((kind, other) => other >= at && other < index && found[other] && kind === kinds[index]);
    const parallel = kinds.some((kind, other) => kind === kinds[index] && !owns[other] && others.includes(lastNamed[other]!));
    const awaited = !hasAmount(at) && others.some((other) => other < at && hasAmount(other));
    const crowded = others.some((other) => other < at && inSentence(other) && (ofAgents || !readings.slice(other + 1, at + 1).some(ownAgents)));
    const followed = others.some((other) => other > index && (ofAgents || inSentence(other)));
    const tight = span.before?.tag === "and" || !isBreak(span.before) || /\(|but/i.test(span.before?.text ?? "");
    const label = text.slice(text.lastIndexOf("\n", source.start) + 1, reading.start);
    const labelled = /^[^:.\n]{0,70}(?::| [-—] )[^\n]*$/.test(label) ? source.start < reading.start - label.length + label.search(/:| [-—] /) : /^[^\n.$]{0,60}\n(?:(?:[-*•+] [^\n]*)\n)*[-*•+] [^\n]*$/.test(between) && !/^[-*•+] [^:\n]*\n/.test(label) && (ofAgents || subject === "unlisted" || (subject as Item[]).length === 1) && /^[\W\d]*$/.test(label.slice(0, label.length - between.length)) && (followed || others.length > 0);
    const next = reading.sentence - readings[index - 1]!.sentence <= 1 && found[index - 1] !== undefined;
    const perCall = subject === "unlisted" && /\b(?:call|request|query)\b/i.test(span.words);

    let carries: boolean;
    if (amount?.each?.startsWith("per") && (amount.each === "perAgent") === ofAgents) carries = !ofAgents && inSentence(at) && !crowded;
    else if (ofAgents ? OF_ALL.test(span.words) || (amount?.wide && (taken || crowded || !inSentence(at)) && !parallel && !labelled) || (amount?.wide && taken) : amount?.wide && (subject !== "unlisted" || taken || !inSentence(at) || /overall|everything/i.test(span.words)) && (taken || !(inSentence(at) && !crowded && ((subject as Item[]).length > 1 || amount.measure === "total")))) carries = false;
    else if (inSentence(at)) carries = !crowded || followed || tight || parallel || awaited || perCall || (ofAgents && kinds[index] === "allowed") || (subject === "unlisted" && !taken);
    else if (inSentence(index - 1) && found[index - 1]) carries = true;
    else {
      const pronoun = next && (OF_THOSE.test(span.words) ? !ofAgents || (subject as Party[]).length > 1 || /\bit\b/i.test(span.words) : ofAgents && IT_ACTS.test(span.words));
      carries = labelled || perCall || (!taken && (pronoun || parallel || (next && (ofAgents || subject === "unlisted") && ((followed && !between.includes("\n")) || (awaited && !between.includes("\n"))))));
    }
    if (carries) found[index] = subject;
  }
  return found;
}

/** "AWS $2,000 a month, Figma $45": an amount with no period takes that of its heading, or of the amounts beside it. */
function withMeasures(readings: readonly Reading[]): void {
  for (const [index, reading] of readings.entries()) {
    const amount = amountOf(reading);
    if (!amount || (amount.measure && amount.measure !== "total")) continue;
    const heading = (other: Reading) => other.facts.find((fact) => fact.says === "heading")?.measure;
    const named = (other: Reading) => ownTarget(other) ?? ownAgents(other);
    const recurs = (other: Reading): Measure | undefined => (amountOf(other)?.measure === "total" ? undefined : amountOf(other)?.measure);
    const headed = (other: Reading) => other.span.tokens.some(({ heads }) => heads) && other.span.tokens.findIndex(({ heads }) => heads) >= other.span.tokens.findIndex(({ tag }) => tag === "perPeriod") && !other.span.tokens.some(({ tag, heads }) => heads && tag === "list") && other.span.has("perPeriod");
    const [earlier, later] = [readings.slice(0, index).toReversed(), readings.slice(index + 1)];
    const near = (other: Reading) => other.sentence === reading.sentence;
    if (amount.measure) {
      // Under "Monthly budgets:", "$3,000 in total" is the month's.
      const above = earlier.find((other) => heading(other) ?? headed(other));
      const borrowed = readings[index - 1] && above && !readings[index - 1]!.span.has("perPeriod") && amountOf(readings[index - 1]!);
      if (borrowed) Object.assign(amount, { measure: heading(above) ?? recurs(above), wide: true });
      continue;
    }
    const sibling = (other: Reading) => (named(reading) ?? amount.rest ?? amount.wide) && (named(other) || headed(other) || other.span.heads) && recurs(other);
    const lenders = [...earlier.filter(near), ...later.filter(near)];
    // A list of lines carries its period on from one line to the next.
    const listed = earlier[0] && !amount.lasting && earlier[0].span.after?.text.includes("\n") ? [earlier[0]] : [];
    amount.measure =
      [...lenders, ...listed].map((other) => sibling(other)).find(Boolean) ||
      [...earlier.map((other) => heading(other) ?? (headed(other) ? recurs(other) : undefined)), ...later.map(heading)].find(Boolean) ||
      undefined;
  }
}

/** "$20 a trade, and anything above that needs my approval": the $20 is where approval begins. */
function withThresholds(readings: readonly Reading[]): void {
  const limits = readings.flatMap(({ facts }) => facts.filter((fact) => fact.says === "limit"));
  const thresholds = () => limits.filter(({ field, value }) => field === "limits.approvalAboveUsd" && value);
  for (const limit of limits) {
    // "Under $250 is fine; $250 or more needs approval" is one threshold.
    const same = thresholds().find(({ value }) => limit.value && (limit.value - value! === 1n || limit.value === value));
    if (same && (limit.unsure === "threshold" || limit.field === same.field)) Object.assign(limit, { field: same.field, value: same.value });
  }
  for (const [index, { facts, span }] of readings.entries()) {
    const refers = facts.find((fact) => fact.says === "refers");
    if (!refers?.to.includes("threshold")) continue;
    const last = readings.slice(0, index).flatMap((other) => other.facts).findLast(({ says }) => says === "limit" || says === "amount" || says === "allowed");
    const size = last?.says === "limit" && (last.field === "limits.approvalAboveUsd" || last.field === "limits.perActionUsd") ? last : undefined;
    if (refers.to === "stated threshold" && thresholds().length > 0) continue;
    if (size?.field === "limits.approvalAboveUsd" && size.value) continue;
    if (size && thresholds().length === 0 && (refers.to === "threshold" || (refers.to === "threshold or unlisted" && size.unsure))) size.field = "limits.approvalAboveUsd";
    else throw refusal([span.words, refers.to === "threshold or unlisted" ? 'it could mean larger amounts or other payees. Write "ask me above $25" or "ask me before paying anyone else".' : ON_APPROVAL]);
  }
}

export function clausesOf(readings: readonly Reading[], text: string): Clause[] {
  withMeasures(readings);
  withThresholds(readings);
  const [agents, targets] = [carry(readings, text, ownAgents, true), carry(readings, text, ownTarget, false)];
  return readings.map((reading, index) => ({
    text: reading.span.words,
    span: reading.span,
    facts: reading.facts,
    agents: agents[index] ?? [],
    target: targets[index],
    names: ownTarget(reading) !== undefined,
  }));
}

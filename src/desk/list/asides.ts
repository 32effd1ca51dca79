// The parts of a list that ask for nothing: purposes, lead-ins and remarks.
import { FILLER } from "./idioms.ts";
import { countsIn, isQualifier, itemsNamed, numberAt, termIn } from "./phrase.ts";
import type { Phrase, Word } from "./words.ts";

const isNumber = (words: readonly Word[], index: number): boolean => numberAt(words, index) !== undefined;

const PURPOSE =
  /^(?:for \p{L}[\p{L}']*|(?:in|under) (?:my|our)|on (?:my|our|the|an?|this|that|his|her|their|your)|to (?:host|run|store|back|keep|hold|serve|secure|test|use|go|cover|match|try|put|play)|because \S+|(?:before|while|since|as|when|where|which|that) (?:i|we|it|they|my|our|the)\S*)$/u;

/** Words that may change a count, a term or the choice, and so are never taken for part of a purpose. */
const TELLING =
  /^(?:each|every(?:one|body)?|per|both|all|no|not|never|\S+n't|without|or|instead|actually|until|till|through|rest|twice|double|same|half|few|several|dozen|hundred|large|medium|small|(?:hour|day|week|month|mo|quarter|year|yr)(?:s|ly)?|life|ever|jan(?:uary)?|feb(?:ruary)?|march|april|may|june|july|august|(?:sept|nov|dec)ember|october|q\d|windows|gpus?|weekend|semester|season|summer|winter|spring|autumn|[$€£]|budget|than|under|max|avoid|except)$/;

/** Drops "for my blog" and "to host the shop". A purpose can name an item only after the one that is asked for. */
function withoutPurposes(words: readonly Word[]): Word[] {
  const kept: Word[] = [];
  for (let index = 0; index < words.length; index++) {
    const [word, next] = [words[index]!, words[index + 1]];
    const isNamed = kept.some(({ items }) => items);
    const ends = (at: number) => {
      const { text, items, vendor } = words[at] ?? { text: "for" };
      if (items || vendor) return Boolean(vendor) || !isNamed || /^an?$/.test(words[at - 1]!.text);
      if (/^an?$/.test(text))
        return (
          (!isNamed && at > index + 1 && words.slice(at).some(({ items: named }) => named)) ||
          TELLING.test(words[at + 1]?.text ?? "")
        );
      return isNumber(words, at) || TELLING.test(text) || /^(?:for|with|:|need|want|get|buy|order)$/.test(text);
    };
    if (isNamed && next?.isHost && /^(?:for|on|at)$/.test(word.text)) {
      index++;
      continue;
    }
    const start = index;
    let end = start + 1;
    if (next && PURPOSE.test(`${word.text} ${next.text}`)) while (!ends(end)) end++;
    if (end === start + 1 || words.slice(start, end).every(({ text }) => FILLER.has(text))) kept.push(word);
    else {
      // An article belongs to the item that follows it.
      index = end - 1 - Number(Boolean(words[end]?.items) && /^an?$/.test(words[end - 1]!.text) && end - 1 > start);
    }
  }
  return kept;
}

/** Words that make a phrase something other than an order. */
const UNASKING =
  /^(?:ha(?:ve|s|d)|\S+'ve|got|bought|ordered|own|already|existing|current|old|cancel|remove|drop|delete|skip|stop|sell|forget|scratch|change|make|replace|upgrade|maybe|later|if|unless|about|around|roughly|than)$/;

const isPlainWord = ({ text }: Word): boolean =>
  /^[\p{L}':]+$/u.test(text) && !TELLING.test(text) && !UNASKING.test(text);

/** Drops who is asking, as in "We're a small charity looking for a…". */
function withoutAsker(words: readonly Word[]): Word[] {
  const named = words.findIndex(({ items }) => items);
  const verb = words.findLastIndex(
    ({ text }, at) => at < named && /^(?:looking|needs?|needing|wants?|after|requires?)$/.test(text),
  );
  const lead = words.slice(0, Math.max(verb, 0));
  const isPlain = lead.every((word) => isPlainWord(word) || /^(?:small|medium|large)$/.test(word.text));
  if (verb < 0 || !isPlain || countsIn(lead).length > 0) return [...words];
  return words.slice(verb + 1 + Number(words[verb + 1]?.text === "for"));
}

/** Drops what comes before the count, as in "Our charity needs one…" and "Would you mind picking up a…". */
function withoutLeadIn(words: readonly Word[]): Word[] {
  const start = words.findIndex(({ items }, index) => items || isNumber(words, index));
  const lead = words.slice(0, Math.max(start, 0));
  // "Has approved two" asks, and "has two" does not.
  const isPlain = lead.every(
    (word, at) =>
      isPlainWord(word) || (/^(?:ha(?:ve|s)|\w+'ve)$/.test(word.text) && /ed$|^to$/.test(lead[at + 1]?.text ?? "")),
  );
  const isAsking =
    isNumber(words, start) ||
    FILLER.has(lead.at(-1)?.text ?? "") ||
    /^(?:to|i|we|you|please|let's)$/.test(lead.at(-2)?.text ?? "");
  if (!isPlain || !isAsking || !words.some(({ items }) => items)) return [...words];
  return [...lead.filter(({ text }) => FILLER.has(text)), ...words.slice(start)];
}

const REMARK =
  /^(?:(?:hi|hey|ok|but|because|as) )?(?:(?:i|we|it|they|he|she)(?:'\w+)?|my|our|this|that|the|dear|hi|hello|hey|\p{L}+ing)\b/u;
const ASKING =
  /\b(?:needs?|wants?|like|get|buy|order)(?! (?:to|the|it|going|started|somewhere|something|much|(?:an? |some )?(?:\S+ )?(?:(?:web)?site|blog|app|wiki|home|place|portfolio|presence|favou?r|things?))\b)\b/;

/** Drops what follows the item and its term, as in "a VPS for a year should do". */
function withoutTail(words: readonly Word[]): Word[] {
  const named = words.findLastIndex(({ items }) => items) + 1;
  const end = Math.max(termIn(words)?.end ?? Infinity, named);
  const tail = words.slice(end);
  if (named === 0 && !/^(?:is|will|would|should|ought|sounds)$/.test(tail[0]?.text ?? "")) return [...words];
  const isPlain = tail.every(
    (word, index) => isPlainWord(word) && !/^(?:in|with|from|running|ago)$/.test(word.text) && !isNumber(tail, index),
  );
  const isAboutItem = itemsNamed(words).some((item) => tail.some((word) => isQualifier(word, item)));
  return isPlain && !isAboutItem && tail.length > Number(end === named) ? words.slice(0, end) : [...words];
}

/** Drops a clause that follows the item, as in "a VPS I can play with, for a month". */
function withoutClause(words: readonly Word[]): Word[] {
  const start = words.findLastIndex(({ items }) => items) + 1;
  const stop = words.findIndex(({ text }, index) => index >= start && (text === "for" || isNumber(words, index)));
  const clause = words.slice(start, stop < 0 ? undefined : stop);
  const isClause = /^(?:i|we|you|is|will|would|should|to|if|sounds|seems)(?:'\w+)?$/.test(clause[0]?.text ?? "");
  const isAboutItem = itemsNamed(words).some((item) => clause.some((word) => isQualifier(word, item)));
  return start > 0 && isClause && !isAboutItem && clause.every(isPlainWord)
    ? words.toSpliced(start, clause.length)
    : [...words];
}

/** "We'll keep it for 9 months" and "make it a year" say no more than their number does. */
function withoutChatter(words: readonly Word[]): Word[] {
  const said = words.map(({ text }) => text).join(" ");
  const start = words.findIndex((_, index) => isNumber(words, index));
  const lead = words.slice(0, Math.max(start, 0));
  const isOfLast = /\b(?:it|them|this time|say|make that) (?:\w+ )?(?:for )?$/.test(
    `${lead.map(({ text }) => text).join(" ")} `,
  );
  const isPlain =
    lead.every((word) => (word.text === "make" && termIn(words)) || isPlainWord(word)) &&
    !/\b(?:in|after|within|ago)\b/.test(said);
  return isOfLast && isPlain ? words.slice(start) : [...words];
}

/** Drops the name under "thanks" or "regards". */
function withoutSignature(phrases: Phrase[]): Phrase[] {
  const isClosing = ({ words }: Phrase) =>
    /^(?:regards|thanks|cheers|sincerely|faithfully)$/.test(words.at(-1)?.text ?? "");
  const end = phrases.findLastIndex(isClosing) + 1;
  const name = phrases.slice(end).flatMap(({ words }) => words);
  const isName = name.length <= 2 && name.every((word, index) => isPlainWord(word) && !isNumber(name, index));
  return end > 0 && isName ? phrases.slice(0, end) : phrases;
}

/** Drops "(me and my partner)", and the "same" of "the same 3 months". */
function withoutNotes(words: readonly Word[]): Word[] {
  const note = words.filter(({ isBracketed }) => isBracketed);
  const isPersonal = /^(?:me|mine|my|our|i|we|it's)$/.test(note[0]?.text ?? "");
  const isNote = isPersonal && note.every(isPlainWord) && countsIn(note).length === 0;
  return words.filter(
    (word, at) => !(isNote && word.isBracketed) && !(word.text === "same" && isNumber(words, at + 1)),
  );
}

const CALLING_OFF = /\b(?:buy|order|yet|mind|bother|(?:need|want) (?:it|them|that|those|any))\b/;
const NOT_WANTED =
  /^(?:but )?no .*(?:needed|required|necessary|this time)$|\balready (?:ha(?:ve|s)|own|got)\b|\b(?:ha(?:ve|s)|got) .*already$/;
const NEGATING = /^(?:no|not|never|\S+n't|without)$/;

/** Words of a limit. One that was not understood stops the whole list, since buying without it could break it. */
export const LIMITING =
  /^(?:[$€£]|usd[tc]?|dollars?|bucks|budget|than|under|max(?:imum)?|avoid(?:ing)?|except|exclud(?:e|ing)|vendors?|sellers?)$/;

type Surroundings = { isSetting: boolean; areTimed: boolean; counts: number[] };

/**
 * Whether a phrase asks for nothing: "thanks", "we've hired four people". Where the items have a term,
 * a remark before them is only their setting, whatever dates it has.
 */
function isChat({ words }: Phrase, { isSetting, areTimed, counts }: Surroundings): boolean {
  const texts = words.map(({ text }) => text);
  if (texts.every((text) => FILLER.has(text))) return true;
  const said = texts.join(" ");
  const start = texts.findIndex((text) => !FILLER.has(text));
  const isRemark = REMARK.test(said) || said.endsWith(":") || (texts.length > 2 && !isNumber(words, start));
  const mayDeny = (isSetting || REMARK.test(said) || NOT_WANTED.test(said)) && !CALLING_OFF.test(said);
  const isLimit = texts.some((text) => LIMITING.test(text) || (NEGATING.test(text) && !mayDeny));
  if (!isRemark || texts.includes("") || isLimit) return false;
  // A date in a remark changes nothing where every item has its term already.
  const isDated = areTimed && REMARK.test(said) && !/\b(?:for|until|till|through)\b/.test(said);
  if (termIn(words) && !isDated) return false;
  if (ASKING.test(said) && !said.endsWith(":")) return false;
  // "We are six" may be all that says how many.
  const numbers = countsIn(words);
  if (numbers.some((number) => !counts.includes(number)) || /\b(?:each|every(?:one|body)|per)\b/.test(said))
    return false;
  return (
    isSetting ||
    (numbers.length === 0 &&
      !texts.some((text) => (TELLING.test(text) && !NEGATING.test(text) && !isDated) || CORRECTING.test(text)))
  );
}

/** Parts "For the launch: two VPS" at its colon. */
function cutAtHeading(phrase: Phrase): Phrase[] {
  const colon = phrase.words.findIndex(({ text }) => text === ":") + 1;
  const [head, rest] = [phrase.words.slice(0, colon), phrase.words.slice(colon)];
  const isHeading = colon > 0 && head.every(({ text }) => text !== "" && !NEGATING.test(text) && !LIMITING.test(text));
  return isHeading && rest.some(({ items }) => items) ? [head, rest].map((words) => ({ ...phrase, words })) : [phrase];
}

const CORRECTING = /^(?:actually|instead|rather|wait|scratch|cancel|forget|change|make|sorry|double|twice)$/;

/** In "she wants a server, so a large VPS", only the second phrase orders. */
function isReason({ words }: Phrase, next?: Phrase): boolean {
  const [vague, meant] = [itemsNamed(words), itemsNamed(next?.words ?? [])];
  const isSaidAgain = next?.followsSo && meant.length > 0 && meant.every((item) => vague.includes(item));
  return Boolean(isSaidAgain) && !termIn(words) && (countsIn(words)[0] ?? 1) === 1;
}

const TRIMS = [withoutNotes, withoutAsker, withoutPurposes, withoutLeadIn, withoutClause, withoutTail, withoutChatter];

/** The phrases, down to the words that ask for something. */
export function withoutAsides(phrases: Phrase[]): Phrase[] {
  const bare = withoutSignature(phrases)
    .flatMap(cutAtHeading)
    .map((phrase) => ({ ...phrase, words: TRIMS.reduce((words, trim) => trim(words), phrase.words) }));
  const first = bare.findIndex(({ words }) => words.some(({ items }) => items));
  const counts = bare.flatMap(({ words }) => (words.some(({ items }) => items) ? countsIn(words) : []));
  const areTimed = bare.every(({ words }) => termIn(words) ?? !words.some(({ items }) => items));
  const isTimed = bare.slice(first).some(({ words }) => termIn(words));
  return bare.filter(
    (phrase, index) =>
      !isChat(phrase, { isSetting: isTimed && index < first, areTimed, counts }) && !isReason(phrase, bare[index + 1]),
  );
}

/** Whether a phrase only says what is not needed: "no server needed", "we already have a domain". */
export const isUnneeded = ({ words }: Phrase): boolean =>
  NOT_WANTED.test(words.map(({ text }) => text).join(" ")) &&
  words.filter(({ items }) => items).length === 1 &&
  !termIn(words);

/** Whether a phrase says that an item is not wanted. */
export const declines = ({ words }: Phrase, item: string): boolean =>
  words.some(({ text }) => /^(?:no|not|\S+n't|skip|drop|remove)$/.test(text)) &&
  itemsNamed(words).length === 1 &&
  itemsNamed(words)[0]!.id === item;

/** Whether a phrase that was not understood may change another: "actually, make that three", "until June". */
export function bearsOnOthers({ words }: Phrase): boolean {
  if (words.some(({ text }) => CORRECTING.test(text))) return true;
  if (words.some(({ items }) => items)) return false;
  const start = words.findIndex(({ text }) => !FILLER.has(text));
  const noun = words[start + (numberAt(words, start)?.length ?? NaN)]?.text;
  const isAnotherThing = noun !== undefined && (noun === "x" || !FILLER.has(noun)) && !TELLING.test(noun);
  return (
    !isAnotherThing &&
    words.some(({ text }, index) => TELLING.test(text) || (!/^an?$/.test(text) && numberAt(words, index)))
  );
}

// The parts of a list that ask for nothing: purposes, lead-ins and remarks.
import { FILLER } from "./idioms.ts";
import { numberAt, PEOPLE } from "./phrase.ts";
import type { Phrase, Word } from "./words.ts";

const isNumber = (words: readonly Word[], index: number): boolean => numberAt(words, index) !== undefined;

const PURPOSE =
  /^(?:for \p{L}[\p{L}']*|on (?:my|our|the|an?|this|that|his|her|their|your)|to (?:host|run|store|back|keep|hold|serve|secure|test|use|go|cover|match|try|put|play)|so \S+|because \S+)$/u;

/** Words that may change a count, a term or the choice, and so are never taken for part of a purpose. */
const TELLING =
  /^(?:each|every|per|both|all|no|not|never|\S+n't|without|or|instead|actually|until|till|through|rest|twice|double|same|half|few|several|dozen|hundred|large|small|(?:hour|day|week|month|mo|quarter|year|yr)(?:s|ly)?|life|ever|jan(?:uary)?|feb(?:ruary)?|march|april|may|june|july|august|(?:sept|nov|dec)ember|october|q|windows|gpus?|weekend|semester|season|summer|winter|spring|autumn|[$€£]|budget|than|under|max|avoid|except)$/;

/** Drops "for my blog" and "to host the shop". A purpose can name an item only after the one that is asked for. */
export function withoutPurposes(words: readonly Word[]): Word[] {
  const kept: Word[] = [];
  for (let index = 0; index < words.length; index++) {
    const [word, next] = [words[index]!, words[index + 1]];
    const isNamed = kept.some(({ items }) => items);
    const ends = (at: number) => {
      const { text, items, vendor } = words[at] ?? { text: "for" };
      if (items || vendor) return Boolean(vendor) || !isNamed || /^an?$/.test(words[at - 1]!.text);
      if (/^an?$/.test(text)) return (!isNamed && at > index + 1) || TELLING.test(words[at + 1]?.text ?? "");
      return isNumber(words, at) || TELLING.test(text) || /^(?:for|with|:|need|want|get|buy|order)$/.test(text);
    };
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

/** Drops what comes before the count, as in "Our charity needs one…" and "Would you mind picking up a…". */
export function withoutLeadIn(words: readonly Word[]): Word[] {
  const start = words.findIndex(({ items }, index) => items || isNumber(words, index));
  const lead = words.slice(0, Math.max(start, 0));
  const isPlain = lead.every(({ text, vendor }) => /^[\p{L}':]+$/u.test(text) && !vendor && !TELLING.test(text) && !UNASKING.test(text));
  const isAsking = isNumber(words, start) || /^(?:needs?|wants?|:)$/.test(lead.at(-1)?.text ?? "");
  if (!isPlain || !isAsking || !words.some(({ items }) => items)) return [...words];
  return [...lead.filter(({ text }) => FILLER.has(text)), ...words.slice(start)];
}

const REMARK = /^(?:(?:hi|hey|so|ok) )?(?:(?:i|we|it|they|he|she)(?:'\w+)?|my|our|this|the|\p{L}+ing)\b/u;
const ASKING = /\b(?:needs?|wants?|like|get|buy|order)(?! (?:to|somewhere|something)\b)\b/;

/** Whether a phrase asks for nothing: "thanks", "we've hired four people". */
export function isChat({ words }: Phrase): boolean {
  const texts = words.map(({ text }) => text);
  const isTelling = (text: string, index: number) =>
    text === "" ||
    TELLING.test(text) ||
    CORRECTING.test(text) ||
    (!/^an?$/.test(text) && numberAt(words, index) && !PEOPLE.test(texts.slice(index + 1).join(" ")));
  const said = texts.join(" ");
  return texts.every((text) => FILLER.has(text)) || (REMARK.test(said) && !ASKING.test(said) && !texts.some(isTelling));
}

const CORRECTING = /^(?:actually|instead|rather|wait|scratch|cancel|forget|change|make|sorry|double|twice)$/;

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


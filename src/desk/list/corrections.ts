// "Two mailboxes, actually make that four."
import { countsIn, numberAt, termIn } from "./phrase.ts";
import type { Phrase, Word } from "./words.ts";

const HESITATING = /^(?:no|sorry|wait|actually|oh|hmm|well|or|rather|better|let's|please|instead)$/;

/** The new count or term, if that is all the phrase says. */
function correctionIn(words: Word[]): Word[] | undefined {
  const said = words.filter(({ text }) => !HESITATING.test(text));
  const isMade = said[0]?.text === "make" && /^(?:it|that|them)$/.test(said[1]?.text ?? "");
  const rest = isMade ? said.slice(2) : said;
  const length = termIn(rest)?.words.length ?? numberAt(rest, 0)?.length;
  return (isMade || words.some(({ text }) => /^(?:actually|sorry)$/.test(text))) && length === rest.length
    ? rest
    : undefined;
}

function corrected(words: Word[], correction: Word[]): Word[] | undefined {
  const term = termIn(words);
  const placed = correction.map((word) => ({ ...word, start: words.at(-1)!.end, end: words.at(-1)!.end }));
  if (termIn(correction)) return term && words.toSpliced(term.end - term.words.length, term.words.length, ...placed);
  // After a term, a bare number could correct either.
  if (term) return undefined;
  const at = words.findIndex((_, index) => numberAt(words, index));
  const isCount = at >= 0 && countsIn(words, true).join() === `${numberAt(words, at)?.value}`;
  return isCount
    ? words.toSpliced(at, numberAt(words, at)!.length, ...placed.map((word) => ({ ...word, start: words[at]!.start })))
    : undefined;
}

/** A correction is applied only where one item comes before it, so that it is plain which is meant. */
export function withCorrections(phrases: Phrase[]): Phrase[] {
  const kept: Phrase[] = [];
  for (const phrase of phrases) {
    const at = kept.findLastIndex(({ words }) => !words.every(({ text }) => HESITATING.test(text)));
    const [last, correction] = [kept[at], correctionIn([...kept.slice(at + 1), phrase].flatMap(({ words }) => words))];
    const named = kept.filter(({ words }) => words.some(({ items }) => items));
    const words = correction && last && named.length === 1 && named[0] === last && corrected(last.words, correction);
    if (words) kept.splice(at, Infinity, { ...last, words });
    else kept.push(phrase);
  }
  return kept;
}

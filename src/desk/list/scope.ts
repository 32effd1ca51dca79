// What one phrase says about others: "one small and one large VPS", "VPS, two of them", "3 months each".
import { InputError } from "../../core/errors.ts";
import type { Item } from "../offers/snapshot.ts";
import { FILLER } from "./idioms.ts";
import { countsIn, describes, isHint, isQualifier, itemsNamed, numberAt, readPhrase, termIn } from "./phrase.ts";
import { keyOf, type Phrase, type Word } from "./words.ts";

const has = ({ words }: Phrase, pattern: RegExp): boolean => words.some(({ text }) => pattern.test(text));
const isNameless = ({ words }: Phrase): boolean => words.every(({ text }) => text !== "");

/** It names several items, as "VPS" does, and no word of it picks one. */
function isGeneral({ words }: Phrase): boolean {
  const items = itemsNamed(words);
  return items.length > 1 && !words.some((word) => items.some((item) => isQualifier(word, item)));
}

/** Cuts "a VPS with a domain" and "2 VPS 3 mailboxes" before the second item's count. */
export function cutBetweenItems(phrase: Phrase): Phrase[] {
  const { words } = phrase;
  const colon = words.findIndex(({ text }) => text === ":");
  const [head, tail] = [words.slice(0, colon + 1), words.slice(colon + 1)];
  const isSplit = itemsNamed(head).length > 1 && (countsIn(tail, true).length > 0 || tail.some(({ items }) => items));
  if (
    colon > 0 &&
    countsIn(head).length > 0 &&
    itemsNamed(head).length > 0 &&
    (isSplit || (tail[0]?.text === "one" && !termIn(tail)))
  ) {
    return [{ ...phrase, words: head }, ...cutBetweenItems({ sentence: phrase.sentence, words: tail })];
  }
  const second = words.findIndex(({ items }, index) => items && itemsNamed(words.slice(0, index + 1)).length === 0);
  const first = words.findLastIndex(({ items }, index) => items && index < second);
  if (second < 0 || has(phrase, /^(each|per|every|apiece)$/)) return [phrase];
  const joint = words.findLastIndex(({ text }, index) => text === "with" && index > first && index < second);
  if (joint > 0) {
    const rest = { sentence: phrase.sentence, followsAnd: true, words: words.slice(joint) };
    return [{ ...phrase, words: words.slice(0, joint) }, ...cutBetweenItems(rest)];
  }
  const term = termIn(words.slice(first, second));
  const from = first + (term?.end ?? 1);
  const cut = words.findIndex(
    (_, index) => index >= from && index < second && countsIn(words.slice(index, index + 1), true).length > 0,
  );
  if (cut < 0 || countsIn(words.slice(0, first), true).length === 0 || /^(for|on|of)$/.test(words[cut - 1]!.text))
    return [phrase];
  return [
    { ...phrase, words: words.slice(0, cut) },
    ...cutBetweenItems({ ...phrase, followsAnd: false, words: words.slice(cut) }),
  ];
}

function kinOf(items: readonly Item[], catalogue: readonly Item[]): Item[] {
  const namesOf = ({ name, aliases }: Item) => [name.split(" ").at(-1)!, ...aliases].map(keyOf);
  const names = new Set(items.flatMap(namesOf));
  return items.length === 0 ? [] : catalogue.filter((item) => namesOf(item).some((name) => names.has(name)));
}

/** In "two mailboxes, one for sales and one for support" or "…, one per person", the rest only shares the two out. */
export function withoutShares(phrases: Phrase[]): Phrase[] {
  const shares = new Set<Phrase>();
  const isBare = (phrase: Phrase) =>
    isNameless(phrase) && phrase.words.every(({ text }, at) => FILLER.has(text) || numberAt(phrase.words, at));
  for (const [index, whole] of phrases.entries()) {
    const [count = 1] = countsIn(whole.words);
    const rest = phrases.slice(index + 1);
    if (isNameless(whole) || count < 2 || !rest[0]) continue;
    const parts = rest.slice(
      0,
      [...rest, undefined].findIndex((one) => !one || !isBare(one)),
    );
    const total = parts.reduce((sum, { words }) => sum + (countsIn(words)[0] ?? NaN), 0);
    if (parts.length > 1 && total === count) for (const part of parts) shares.add(part);
    const isEach = /^(one|1) (per|for each|each)\b/.test(rest[0].words.map(({ text }) => text).join(" "));
    if (isEach && isNameless(rest[0]) && !termIn(rest[0].words)) shares.add(rest[0]);
  }
  return phrases.filter((phrase) => !shares.has(phrase));
}

/** "The VPS for 3 months" and "just the domain" speak of an item that was asked for already, and ask for no second one. */
export function withoutReferences(phrases: Phrase[]): Phrase[] {
  const kept: Phrase[] = [];
  for (const phrase of phrases) {
    const { words } = phrase;
    const start = words.findIndex(({ text }) => !FILLER.has(text));
    const isDefinite = words[start - 1]?.text === "the" && countsIn(words).length === 0;
    const isMeant = (item: Item) =>
      describes(words, item) &&
      (isNameless(phrase) ? isQualifier(words[start]!, item) : itemsNamed(words).includes(item));
    const [meant, rival] = isDefinite ? kept.filter((one) => itemsNamed(one.words).some(isMeant)) : [];
    const term = termIn(words)?.words;
    const isAnother = phrase.followsAnd && meant && isGeneral(meant);
    if (!meant || rival || isAnother || (term && termIn(meant.words))) kept.push({ ...phrase });
    else meant.words = [...meant.words, ...words];
  }
  return kept;
}

/** "One of each VPS" is a phrase for each. */
export function oneOfEach(phrase: Phrase): Phrase[] {
  const { words } = phrase;
  const at = words.findIndex(
    ({ text }, index) => text === "of" && words[index + 1]?.text === "each" && words[index + 2]?.items,
  );
  if (at < 1 || itemsNamed(words).length < 2) return [phrase];
  return itemsNamed(words).map((item) => ({
    ...phrase,
    words: words.toSpliced(at, 2).map((word) => (word.items ? { ...word, items: [item] } : word)),
  }));
}

/** Gives "and a large one for six" the unit of the term before it. */
export const withUnits = (phrases: Phrase[]): Phrase[] =>
  phrases.map((phrase, index) => {
    const { words } = phrase;
    const at = words.findLastIndex(({ text }) => text === "for") + 1;
    const rest = words.slice(at + (numberAt(words, at)?.length ?? NaN));
    const unit = phrases
      .slice(0, index)
      .flatMap((one) => termIn(one.words)?.words ?? [])
      .at(-1);
    if (at === 0 || !unit || termIn(words) || !rest.every(({ text }) => text === "please")) return phrase;
    return { ...phrase, words: [...words.slice(0, words.length - rest.length), { ...words.at(-1)!, text: unit.text }] };
  });

/** Gives "and one large", or "and another for a year", the noun of its neighbour. */
export function withNouns(phrases: Phrase[], catalogue: readonly Item[]): Phrase[] {
  return phrases.map((phrase, index) => {
    const { words, followsAnd } = phrase;
    const before = phrases.slice(0, index).findLast((one) => !isNameless(one));
    const after = phrases.slice(index).find((one) => !isNameless(one));
    // "Email for six people for a year" has only part of a name.
    const hinted = catalogue.filter(
      (item) =>
        isNameless(phrase) && termIn(words) && words.some((word) => isHint(word, item)) && describes(words, item),
    );
    const isCounted = countsIn(words, true, before && itemsNamed(before.words)[0]).length > 0;
    if (!isNameless(phrase) || (before && !isCounted)) return phrase;
    const kin = [before, after].map((lender) =>
      kinOf(itemsNamed(lender?.words ?? []), catalogue).filter(
        (item) => words.some((word) => isQualifier(word, item)) && describes(words, item),
      ),
    );
    const same = itemsNamed(followsAnd && before ? before.words : []).filter(
      (item) => describes(words, item) && describes(before!.words, item),
    );
    const items = [...kin, same, hinted.length === 1 ? hinted : []].find((all) => all.length > 0);
    if (!items) return phrase;
    // The noun stands where it would have been written: before a term that follows "for".
    const at = words.findIndex(({ text }, place) => place > 0 && text === "for");
    const { end } = words.at(-1)!;
    return { ...phrase, words: words.toSpliced(at < 0 ? words.length : at, 0, { text: "", items, start: end, end }) };
  });
}

/** In "three servers, two small and one large", the first phrase only adds the others up. */
export function withoutSums(phrases: Phrase[]): Phrase[] {
  const count = ({ words }: Phrase) => countsIn(words)[0] ?? 1;
  return phrases.filter((phrase, index) => {
    const items = itemsNamed(phrase.words);
    const isPart = ({ words }: Phrase) => itemsNamed(words).length === 1 && items.includes(itemsNamed(words)[0]!);
    const rest = phrases.slice(index + 1);
    const parts = rest.slice(
      0,
      [...rest, undefined].findIndex((one) => !one || !isPart(one)),
    );
    const [first] = parts;
    if (!isGeneral(phrase) || !first || first.followsAnd) return true;
    const isBorrowing = !first.words.some(({ items: named, start, end }) => named && start < end);
    if (count(phrase) === 1) {
      // "A VPS, a small one" is one VPS.
      const isSame = count(first) === 1 && (isBorrowing || countsIn(phrase.words, true).length === 0);
      if (!isSame || (termIn(phrase.words) && termIn(first.words))) return true;
      first.words = [
        ...phrase.words.filter((word) => word.items),
        ...first.words,
        ...(termIn(phrase.words)?.words ?? []),
      ];
      return false;
    }
    if (parts.length > 1 && count(phrase) === parts.reduce((sum, part) => sum + count(part), 0)) {
      for (const part of parts) part.term = termIn(phrase.words)?.words;
      return false;
    }
    const isHeading = phrase.words.at(-1)?.text === ":";
    if (isHeading && parts.length === 1 && countsIn(parts[0]!.words, true).length === 0) {
      parts[0]!.words = [...phrase.words, ...parts[0]!.words];
      return false;
    }
    // Only a part that borrows its noun, as in "two VPS, one large", may be one of the number.
    if (!isHeading && !isBorrowing) return true;
    throw new InputError("BAD_LIST", "It is not clear how many of each kind are meant. Name each in full.");
  });
}

const SHARED = /^(each|apiece|both|all|everything|these|those|they|them)$/;

/** Joins "a VPS with 2 vCPU" and "4 GB RAM", and hands each term to the items that it is for. */
export function withTerms(phrases: Phrase[]): Phrase[] {
  const joined: Phrase[] = [];
  const lacksTerm = (phrase: Phrase) =>
    !phrase.term && !termIn(phrase.words) && itemsNamed(phrase.words).some(({ period }) => period);
  /** The latest phrases, back to the last that has a term of its own. */
  const latest = (isWithin: (phrase: Phrase) => boolean) =>
    joined.slice(joined.findLastIndex((one) => !isWithin(one) || one.term || termIn(one.words)) + 1).filter(lacksTerm);
  let heading: Word[] | undefined;

  for (const phrase of phrases) {
    const { words, sentence } = phrase;
    const [last, term] = [joined.at(-1), termIn(words)];
    const isOnlyTerm =
      term && words.every((word) => term.words.includes(word) || (FILLER.has(word.text) && !word.items));
    const isShared = has(phrase, SHARED);
    const leads = words[0]?.text === "for" || words.at(-1)?.text === ":";

    if (
      isOnlyTerm &&
      (!last ||
        words.at(-1)?.text === ":" ||
        (leads && last.sentence !== sentence && phrases.findLast((one) => one.sentence === sentence) !== phrase))
    ) {
      heading = term.words;
    } else if (isOnlyTerm && last) {
      const isAll = has(phrase, /^(all|everything)$/) || last.sentence !== sentence;
      const isPair = has(phrase, /^both$/) && countsIn(last.words)[0] !== 2;
      const sharers = isShared && isAll ? joined.filter(lacksTerm) : latest((one) => one.sentence === last.sentence);
      const takers = isPair ? latest(() => true).slice(-2) : isShared ? sharers : alike(sharers, last, term.words);
      for (const taker of takers) taker.term = term.words;
      if (takers.length === 0) joined.push(phrase);
    } else if (
      last &&
      (isNameless(phrase) || isItsCount(phrase, last)) &&
      itemsNamed(last.words).some((item) => adds(phrase, last, item))
    ) {
      last.words = [...last.words, ...words];
    } else {
      const named = words.findIndex(({ items }) => items);
      if (term && named >= term.end && (leads || words[term.end]?.text === ":")) heading = term.words;
      else if (term && named >= 0 && named < term.end) {
        const sharers = latest((one) => one.sentence === sentence);
        const isAfter =
          words.slice(named).some(({ text }) => /^(both|all|each|apiece)$/.test(text)) &&
          (countsIn(words)[0] ?? 1) === 1;
        const isFor = phrase.followsAnd && words.slice(named, term.end).some(({ text }) => text === "for");
        for (const taker of isAfter ? sharers : isFor ? alike(sharers, phrase, term.words) : [])
          taker.term = term.words;
      }
      if (has(phrase, /^same$/) && !term) {
        const before = joined.findLast((one) => one.term ?? termIn(one.words));
        phrase.term = before?.term ?? (before && termIn(before.words)?.words);
        if (phrase.term)
          phrase.words = words.filter(
            ({ text }) => !/^(same|length|amount|time|stretch)$/.test(text) && text !== phrase.term?.at(-1)?.text,
          );
      }
      if (heading && lacksTerm(phrase)) phrase.term = heading;
      joined.push(phrase);
    }
  }
  for (const [index, phrase] of joined.entries()) {
    if (lacksTerm(phrase)) phrase.term = lentTo(phrase, joined.slice(0, index));
    if (phrase.term) phrase.words = phrase.words.filter(({ text }) => text !== "same");
  }
  return joined;
}

/** The term of "a year of storage, a VPS and a mailbox", or of "a VPS for a year with a mailbox", for the later items. */
function lentTo({ words, sentence }: Phrase, before: Phrase[]): Word[] | undefined {
  const lender = before.findLast((one) => termIn(one.words));
  const term = lender?.sentence === sentence ? termIn(lender.words) : undefined;
  if (!lender || !term || itemsNamed(lender.words)[0]?.period !== itemsNamed(words)[0]?.period) return undefined;
  const leads = lender.words.slice(term.end).some(({ items }) => items);
  return leads || words[0]?.text === "with" ? term.words : undefined;
}

/** In "a VPS and a mailbox for 3 months" the term is for both. "A VPS and a domain for a year" could mean either. */
function alike(phrases: Phrase[], last: Phrase, term: Word[]): Phrase[] {
  const itemOf = ({ words }: Phrase) => itemsNamed(words)[0];
  const open = phrases.find(({ words }, index) => {
    const need = readPhrase([...words, ...term]);
    return itemOf(phrases[index]!)?.period !== itemOf(last)?.period && typeof need !== "string" && need.periods > 1;
  });
  if (!open) return phrases.filter((phrase) => itemOf(phrase)?.period === itemOf(last)?.period);
  throw new InputError(
    "BAD_LIST",
    `It is not clear whether the last term is for the ${itemOf(open)?.name} too. Give it its own term, or write "both".`,
  );
}

/** Whether a phrase that names nothing says more of the last one, and repeats neither its count nor its term. */
const adds = (phrase: Phrase, last: Phrase, item: Item): boolean =>
  describes(phrase.words, item) &&
  !(termIn(phrase.words) && (last.term ?? termIn(last.words))) &&
  (countsIn(phrase.words, false, item).length === 0 || countsIn(last.words, true, item).length === 0);

/** As in "small VPS for a month, two servers". */
const isItsCount = (phrase: Phrase, last: Phrase): boolean =>
  !phrase.followsAnd &&
  phrase.sentence === last.sentence &&
  countsIn(phrase.words).length > 0 &&
  itemsNamed(phrase.words).length > 1 &&
  itemsNamed(last.words).length === 1 &&
  itemsNamed([...last.words, ...phrase.words]).length === 1;

/** Whether "each" multiplies by a number that is not in the phrase: "each with a mailbox", "a mailbox each". */
export function multiplies({ words }: Phrase, isAlone: boolean): boolean {
  const each = words.findIndex(({ text }) => /^(each|apiece)$/.test(text));
  if (each < 0 || words.some(({ text }) => /^(v?cpus?|cores?|ram)$/.test(text))) return false;
  if (words[each + 1]?.text === "of" && words[each - 1]?.text === "one") return false;
  const isOfTerm = termIn(words) !== undefined && each > words.findIndex(({ items }) => items);
  return !isOfTerm || (isAlone && (countsIn(words)[0] ?? 1) === 1);
}

import { formatUsd, min, parseUsd } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { type Need, type NewRequest, REQUEST_LIMITS } from "../api.ts";
import type { OfferBook } from "../offers/market.ts";
import type { Item } from "../offers/snapshot.ts";
import { bearsOnOthers, declines, isUnneeded, LIMITING, withoutAsides } from "./asides.ts";
import { withCorrections } from "./corrections.ts";
import { plainly } from "./idioms.ts";
import { readPhrase, termIn } from "./phrase.ts";
import {
  cutBetweenItems,
  multiplies,
  oneOfEach,
  withNouns,
  withoutReferences,
  withoutShares,
  withoutSums,
  withTerms,
  withUnits,
} from "./scope.ts";
import { keyOf, type Phrase, phrasesOf, readWords } from "./words.ts";

export type ParsedList = {
  needs: Need[];
  unmatched: { text: string; reason: string }[];
  budgetUsd: bigint | null;
  avoid: string[];
};

const AMOUNT = String.raw`(\d+(?:[.,]\d+)*)(?![.,]?\d)`;
const CURRENCY = String.raw`(?:usd[tc]?|dollars?)\b`;
const DOLLARS = String.raw`(?:\$ ?${AMOUNT}(?: ?${CURRENCY})?|${AMOUNT} ?(?:${CURRENCY}|\$))`;
const CEILING = String.raw`(?:under|below|within|at most|up to|max(?:imum)?(?: of)?|(?:no more|not more|less) than)`;
const NOT_A_TOTAL = String.raw`(?![a-z]| ?(?:each|apiece|per\b|an? |/|k\b|thousand|eur|gbp|cent|[€£]))`;
const BUDGET = new RegExp(
  String.raw`(?:(?:\b(?:with|on|within) )?(?:\b(?:an?|my|our|the) )?(?:${DOLLARS} budget\b|\bbudget(?: of| is|:)? ?(?:${CEILING} )?(?:${DOLLARS}|${AMOUNT}))|\b${CEILING} ${DOLLARS})${NOT_A_TOTAL}`,
  "gi",
);

const AVOID =
  /(?<!\bnot|n['’]t|never)(?:^| )(?:avoid|avoiding|except|excluding|exclude|skip|without|no|not|nothing|never|(?:do not|don['’]t|never) (?:use|buy))(?: (?:from|for|using|:))?$/;

function takeBudget(list: string): { rest: string; budgetUsd: bigint | null } {
  const [budget, second] = list.matchAll(BUDGET);
  if (second) throw new InputError("BAD_LIST", `${quote(second[0])} is a second budget. Give one, for the whole list.`);
  const typed = budget?.slice(1).find(Boolean);
  const amount = typed && /^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(typed) ? typed.replaceAll(",", "") : typed;
  return { rest: list.replace(BUDGET, " "), budgetUsd: amount ? parseUsd(amount) : null };
}

/** Takes "avoid A, B or C" out of the phrases. */
function takeAvoided(phrases: Phrase[]): { phrases: Phrase[]; avoid: string[] } {
  const avoid: string[] = [];
  let avoiding = false;
  const rest = phrases.map(({ words: phrase, ...place }) => {
    const first = phrase.findIndex(({ vendor }) => vendor);
    const tail = phrase.slice(first);
    const lead = phrase.slice(0, first).map(({ text }) => text);
    const cue = AVOID.exec(lead.join(" "))?.[0].trim().split(" ");
    const onlyVendors = tail.every(({ vendor, text }) => vendor || /^(n?or|please)$/.test(text));
    avoiding =
      first >= 0 &&
      onlyVendors &&
      (cue !== undefined || (avoiding && /^(n?or)?$/.test(lead.join("·")) && !phrase[0]?.items));
    if (!avoiding) return { ...place, words: phrase };
    avoid.push(...tail.flatMap(({ vendor }) => vendor ?? []));
    return { ...place, words: cue ? phrase.slice(0, first - cue.length) : [] };
  });
  return { phrases: rest, avoid };
}

/** Adds up needs for the same item and term. */
export function mergeNeeds(needs: readonly Need[]): Need[] {
  const merged = new Map<string, Need>();
  for (const need of needs) {
    const key = `${need.periods} ${need.item}`;
    merged.set(key, { ...need, quantity: need.quantity + (merged.get(key)?.quantity ?? 0) });
  }
  const { lines, quantity } = REQUEST_LIMITS;
  if (merged.size > lines || [...merged.values()].some((need) => need.quantity > quantity)) {
    throw new InputError("LIST_TOO_LONG", `A list holds at most ${lines} items, and ${quantity} of each. Split it.`);
  }
  return [...merged.values()];
}

/** A vendor's name as the offers spell it. A name that no offer has may be a slip, so it is refused. */
function vendorNamed(name: string, vendors: readonly string[]): string {
  const vendor = vendors.find((known) => known === name) ?? vendors.find((known) => keyOf(known) === keyOf(name));
  if (vendor) return vendor;
  throw new InputError(
    "UNKNOWN_VENDOR",
    `No offer is from ${quote(name)}. Vendors: ${vendors.slice(0, 12).join(", ")}.`,
  );
}

/**
 * Reads a shopping list with no model. Every word is accounted for: a phrase with one that is not goes to `unmatched`.
 *
 * @example parseList("two VPS for a month, budget $40, avoid vendor-02", catalogue, vendors)
 */
export function parseList(list: string, catalogue: readonly Item[], vendors: readonly string[]): ParsedList {
  const tidy = list
    .normalize("NFKC")
    .replace(/[^\S\n]+/g, " ")
    .replace(/^ ?(?:\d+[.)]|[-*•–]) /gm, "")
    .replace(/(?<=\S) [-–—] (?=\S)/g, " : ");
  const { rest, budgetUsd } = takeBudget(tidy);
  const { phrases, avoid } = takeAvoided(phrasesOf(plainly(readWords(rest, catalogue, vendors))));
  const asked = withUnits(
    withoutShares(withoutAsides(withCorrections(phrases)).flatMap(cutBetweenItems).flatMap(oneOfEach)),
  );

  const needs: Need[] = [];
  const unmatched: ParsedList["unmatched"] = [];
  for (const phrase of withTerms(withoutSums(withNouns(withoutReferences(asked), catalogue)))) {
    const { words, term = [] } = phrase;
    const end = words.at(-1)?.end ?? 0;
    const text = rest.slice(words[0]?.start, rest[end] === ")" ? end + 1 : end);
    if (words.some((word) => word.vendor || LIMITING.test(word.text))) {
      throw new InputError(
        "BAD_LIST",
        `${quote(text)} looks like a limit, and was not understood. Write "budget $40" for the whole list, or "avoid ${vendors[0] ?? "NAME"}" with a vendor's name.`,
      );
    }
    const need = multiplies(phrase, asked.length === 1)
      ? "it does not say how many in all"
      : readPhrase([...words, ...(termIn(words) ? [] : term)]);
    if (typeof need !== "string") needs.push(need);
    else if (!bearsOnOthers(phrase) && !needs.some(({ item }) => declines(phrase, item))) {
      if (!isUnneeded(phrase)) unmatched.push({ text, reason: need });
    } else {
      throw new InputError(
        "BAD_LIST",
        `${quote(text)} may change the rest of the list, and was not understood. Give each item with its own number and term.`,
      );
    }
  }
  return { needs: mergeNeeds(needs), unmatched, budgetUsd, avoid: [...new Set(avoid)] };
}

/** A request's list together with its options. Of two budgets the lower holds. */
export function readRequest({ list, budgetUsd, avoid = [] }: NewRequest, { catalogue, vendors }: OfferBook) {
  const parsed = parseList(list, catalogue, vendors);
  const [budget, ...others] = [parsed.budgetUsd ?? [], budgetUsd === undefined ? [] : parseUsd(budgetUsd)].flat();
  return {
    list,
    budgetUsd: budget === undefined ? null : formatUsd(min(budget, ...others)),
    avoid: [...new Set([...parsed.avoid, ...avoid.map((name) => vendorNamed(name, vendors))])],
    needs: parsed.needs,
    unmatched: parsed.unmatched.map(({ text }) => text),
  };
}

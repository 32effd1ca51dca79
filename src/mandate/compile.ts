import type { Address } from "viem";
import { InputError } from "../core/errors.ts";
import { CATALOGUE } from "./catalogue.ts";
import { type Default, withDefaults } from "./defaults.ts";
import { Names } from "./english/names.ts";
import { parse } from "./english/parse.ts";
import { refusal } from "./english/token.ts";
import { normalise, tokenise } from "./english/tokenise.ts";
import { type Wishes, wishesOf } from "./english/wishes.ts";
import { symbolOf } from "./file.ts";
import { type MandateContext, type Review, reviewMandate } from "./review.ts";

/** Room for the most payees that a mandate can hold, each by name and address. */
export const LONGEST_TEXT = 20_000;

export interface CompileOptions extends MandateContext {
  /** The payees that the text may name. */
  payees?: Readonly<Record<string, Address>>;
  /** The tokens that exist where the mandate is going, such as "NVDAB". A theme keeps to these. The catalogue's by default. */
  symbols?: readonly string[];
}

export interface Compiled extends Review {
  defaults: Default[];
}

/** A line break inside a sentence that an editor wrapped. */
const WRAP = /(?<=[^\n]{60})(?<![.;:!])\n(?![-+*•\n]|\d+[.)] )/g;

function understand(text: string, { now, payees = {}, symbols }: CompileOptions): Wishes {
  const catalogued = CATALOGUE.tokens.map(({ ticker, provider }) => symbolOf(ticker, provider));
  const known = [...catalogued, ...(symbols ?? [])];
  const names = new Names(known, payees);
  const read = (words: string) => {
    const clauses = parse(words, tokenise(words, names, now), now);
    if (clauses.every(({ facts }) => facts.length === 0)) {
      throw refusal(words, 'it states no rule. Write, say, "NVDA only, $10 per trade, $50 a day".');
    }
    return wishesOf(clauses, { known, present: symbols ?? catalogued }, now);
  };
  try {
    return read(text);
  } catch (error) {
    const unwrapped = text.replace(WRAP, " ");
    if (!(error instanceof InputError) || unwrapped === text) throw error;
    return read(unwrapped);
  }
}

/**
 * Turns plain English into a mandate, by a grammar and with no model. Every word is either part of a rule or refused.
 *
 * @example compileMandate("NVDA only, $10 per trade, $50 a day", { now }).mandate.limits.perDayUsd // "50"
 * @throws InputError that quotes the first clause that it did not understand.
 */
export function compileMandate(text: string, options: CompileOptions): Compiled {
  if (text.length > LONGEST_TEXT) {
    throw new InputError(
      "MANDATE_TOO_LONG",
      `A mandate's text may have ${LONGEST_TEXT} characters at most. Shorten it.`,
    );
  }
  const wishes = understand(normalise(text), options);
  const { mandate, defaults } = withDefaults(wishes, options.now, options.current ?? null, options.spent ?? 0n);
  const review = reviewMandate(mandate, options);
  return { ...review, defaults, notes: [...wishes.notes, ...review.notes] };
}

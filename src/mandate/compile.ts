import type { Address } from "viem";
import { parseUsd } from "../core/amounts.ts";
import { parseZone } from "../core/calendar.ts";
import { InputError } from "../core/errors.ts";
import { CONTRACT_VERSIONS, supports } from "../core/features.ts";
import { CATALOGUE } from "./catalogue.ts";
import { type Default, withDefaults } from "./defaults.ts";
import { type Background, partiesOf, understand } from "./english/index.ts";
import type { StatedRules } from "./english/said.ts";
import { refusal } from "./english/lexeme.ts";
import { type Mandate, mandateSchema, requireFeatures, symbolOf } from "./file.ts";
import { usdWords } from "./readback.ts";
import { type MandateContext, type Review, reviewMandate } from "./review.ts";

/** Room for the most payees and budgets that a mandate can hold, each payee by name and address. */
export const LONGEST_TEXT = 60_000;

export interface CompileOptions extends MandateContext {
  /** The payees that the text may name. */
  payees?: Readonly<Record<string, Address>>;
  /** The agents that the text may name. */
  agents?: Readonly<Record<string, Address>>;
  /** The approvers that the text may name. */
  approvers?: Readonly<Record<string, Address>>;
  /** The IANA zone of its dates, periods and hours, unless the text names one. UTC by default. */
  zone?: string;
  /** The tokens that exist where the mandate is going, such as "NVDAB". A theme keeps to these. The catalogue's by default. */
  symbols?: readonly string[];
}

export interface Compiled extends Review {
  defaults: Default[];
}

const deployedAs = ({ contractVersion = CONTRACT_VERSIONS.at(-1)! }: CompileOptions) => ({ contractVersion });

/** What a text asks for. `amending` gives the rules in force, and the names that they hold. */
export function rulesStatedIn(
  text: string,
  options: CompileOptions,
  amending?: Pick<Background, "base" | "parties">,
): StatedRules {
  if (text.length > LONGEST_TEXT) {
    throw new InputError(
      "MANDATE_TOO_LONG",
      `A mandate's text may have ${LONGEST_TEXT} characters at most. Shorten it.`,
    );
  }
  const { now, symbols, payees, agents, approvers = {} } = options;
  const catalogued = CATALOGUE.tokens.map(({ ticker, provider }) => symbolOf(ticker, provider));
  const zone = options.zone === undefined ? amending?.base?.zone : parseZone(options.zone);
  const given = [...partiesOf("payee", payees), ...partiesOf("agent", agents)];
  const inForce = amending?.parties.filter(({ name }) => !given.some((party) => party.name === name)) ?? [];
  const modern = supports(deployedAs(options), "conditions");
  const rules = understand(text, {
    now,
    known: [
      ...catalogued,
      ...(symbols ?? []),
      ...(amending?.base?.tickers.map((ticker) => symbolOf(ticker, "bstock")) ?? []),
    ],
    present: symbols ?? catalogued,
    modern,
    parties: [...given, ...inForce],
    approvers,
    zone,
    base: amending?.base && { ...amending.base, zone },
  });
  // On version 1 a zone serves only to read dates.
  return { ...rules, zone: modern ? (rules.zone ?? zone) : undefined };
}

/** Sales obey the cap on 24 hours, which an owner who meant it for buys may not expect. */
function exitNotes({ trading, limits }: Mandate): string[] {
  const slow =
    (trading?.sales === "free" || trading?.sales === "ask") &&
    parseUsd(trading.maxPositionUsd) > 20n * parseUsd(limits.perDayUsd);
  return slow
    ? [
        `Sales also count towards the ${usdWords(limits.perDayUsd)} in any 24 hours, so selling a large holding will take days. A budget, such as "$50 per calendar day", limits only the buys.`,
      ]
    : [];
}

/** Checks a mandate that came from `text`, and reviews it. */
export function compiledFrom(
  text: string,
  mandate: Mandate,
  defaults: Default[],
  notes: string[],
  options: CompileOptions,
): Compiled {
  requireFeatures(deployedAs(options), mandate);
  const [issue] = mandateSchema.safeParse(mandate).error?.issues ?? [];
  if (issue) throw refusal([text, `${issue.path.join(".")}: ${issue.message}.`]);
  const review = reviewMandate(mandate, options);
  return { ...review, defaults, notes: [...notes, ...review.notes] };
}

/**
 * Turns plain English into a mandate, by a grammar and with no model. Every word is part of a rule, is quoted in a note as
 * no rule, or is refused.
 *
 * @example compileMandate("NVDA only, $10 per trade, $50 a day", { now }).mandate.limits.perDayUsd // "50"
 * @throws InputError that quotes every clause that it did not understand.
 */
export function compileMandate(text: string, options: CompileOptions): Compiled {
  const rules = rulesStatedIn(text, options);
  const { mandate, defaults } = withDefaults(rules, options.now, options.current ?? null, options.spent ?? 0n);
  return compiledFrom(text, mandate, defaults, [...rules.notes, ...exitNotes(mandate)], options);
}

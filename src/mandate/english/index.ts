// From a text to what it asks for: words, clauses, their subjects, and then the rules that they state.
import type { Address } from "viem";
import { localTime, timeOfLocal, zoneOf } from "../../core/calendar.ts";
import { BOUNDS } from "../../core/bounds.ts";
import { InputError } from "../../core/errors.ts";
import { DAY } from "../../core/time.ts";
import { type Known, Names } from "./names.ts";
import { type Panel, panelsIn } from "./panel.ts";
import { parse } from "./parse.ts";
import { refuse, type Setting, type StatedRules } from "./said.ts";
import { type Clause, clausesOf } from "./scope.ts";
import { type Clock, refusal, type Lexeme } from "./lexeme.ts";
import { normalise, lex } from "./lex.ts";
import { statedRulesOf } from "./stated.ts";

export interface Background extends Setting {
  parties: readonly Known[];
  approvers: Readonly<Record<string, Address>>;
  /** For dates, unless the text names its own. */
  zone: string | undefined;
}

export const partiesOf = (kind: Known["kind"], book: Readonly<Record<string, Address>> = {}): Known[] =>
  Object.entries(book).map(([name, address]) => ({ kind, name, address }));

function clockIn(name: string | undefined, now: number): Clock {
  if (!name) return { now, local: now, timeOf: (local) => local };
  const zone = zoneOf(name, now - 7 * DAY, now + BOUNDS.lifetimeSeconds);
  return { now, local: localTime(zone, now), timeOf: (local) => timeOfLocal(zone, local) };
}

/** A text may give its zone, or a name's address, anywhere. If it does, it is read again with those known. */
function lexemesOf(text: string, panels: readonly Panel[], { known, parties, zone, now }: Background): Lexeme[] {
  const lexemes = lex(text, panels, new Names(known, parties), clockIn(zone, now));
  const ownZone = lexemes.find(({ tag }) => tag === "zone")?.zone;
  const declared = lexemes
    .flatMap(({ items = [] }) => items)
    .filter(
      (item): item is Known =>
        "address" in item && !parties.some(({ name, kind }) => name === item.name && kind === item.kind),
    );
  if (!ownZone && declared.length === 0) return lexemes;
  return lex(text, panels, new Names(known, [...parties, ...declared]), clockIn(ownZone ?? zone, now));
}

const ADDS =
  /^\W*(?:(?:please|ok|okay|and|can you|you (?:can|may)|(?:the|my) agent (?:can|may)),? )*(?:also|additionally|in addition(?! to)|add(?! (?:up to|\$|to (?:my|our)\b)))\b/i;

/** A new mandate replaces the old one whole, so words that change only a part of it are not one. */
function requireWholeMandate(clauses: readonly Clause[], text: string): void {
  const change = clauses.find(({ span, facts }, index) => {
    const opens =
      ADDS.test(text) || span.has("remove") || (span.has("expire") && facts.some(({ says }) => says === "excluded"));
    return (index === 0 && opens) || span.has("change") || facts.some(({ says }) => says === "lifts");
  });
  if (change)
    refuse(
      change,
      "it reads as a change to the mandate in force, and a new mandate would drop every other rule. Use `covenant mandate amend`.",
    );
}

/** A line break inside a sentence that an editor wrapped. */
const WRAP = /(?<=[^\n]{60})(?<![.;:!])\n(?![-+*•\n]|\d+[.)] )/g;

export function understand(written: string, background: Background): StatedRules {
  const read = (text: string) => {
    const panels = panelsIn(
      text,
      background.approvers,
      background.parties.map(({ name }) => name),
    );
    const clauses = clausesOf(parse(text, lexemesOf(text, panels, background), background.now), text);
    if (
      panels.length === 0 &&
      clauses.every(
        ({ facts, agents }) => agents.length === 0 && facts.every(({ says }) => says === "note" || says === "remarked"),
      )
    ) {
      throw refusal([text, 'it states no rule. Write, say, "NVDA only, $10 per trade, $50 a day".']);
    }
    if (!background.base) requireWholeMandate(clauses, text);
    return statedRulesOf(clauses, panels, background);
  };
  const text = normalise(written);
  try {
    return read(text);
  } catch (error) {
    const unwrapped = text.replace(WRAP, " ");
    if (!(error instanceof InputError) || unwrapped === text) throw error;
    try {
      return read(unwrapped);
    } catch {
      // The owner's own lines make the better quotes.
      throw error;
    }
  }
}

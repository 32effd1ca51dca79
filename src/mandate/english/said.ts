import type { Agent, Mandate, MandateBudget, Provider } from "../file.ts";
import type { Clause } from "./scope.ts";
import type { Fact, LimitField } from "./span.ts";
import { type Party, refusal } from "./lexeme.ts";

/** All that a text asked for, once its clauses are known to agree. */
export interface StatedRules {
  tickers: string[];
  provider?: Provider;
  payees: Party[];
  stablecoins?: string[];
  values: Map<LimitField, bigint | null>;
  budgets: MandateBudget[];
  agents: Agent[];
  unlisted?: NonNullable<Mandate["payments"]>["unlisted"];
  requireReference?: boolean;
  approvers?: Mandate["approvers"];
  sales?: NonNullable<Mandate["trading"]>["sales"];
  marketHoursOnly?: boolean;
  hours?: Mandate["hours"];
  zone?: string;
  /** The text prices single calls, which come by the thousand and repeat. */
  byTheCall?: boolean;
  /** A daily amount for a slice that is all there is. It is also the default cap on 24 hours. */
  daily?: bigint;
  /** The expiry is a length of time, such as "for 6 months". */
  forLength?: boolean;
  notes: string[];
}

/** Where the mandate is going. */
export interface Setting {
  now: number;
  /** Token symbols: all that are known, and those that exist there. */
  known: readonly string[];
  present: readonly string[];
  /** Whether its contracts have the rules of format 2. */
  modern: boolean;
  /** What an amendment starts from. */
  base?: StatedRules;
}

export type Said<Says extends Fact["says"]> = Fact & { says: Says; clause: Clause };

/** The facts of one kind, each with the clause that gave it. */
export const said = <Says extends Fact["says"]>(clauses: readonly Clause[], says: Says): Said<Says>[] =>
  clauses.flatMap((clause) =>
    clause.facts.filter((fact) => fact.says === says).map((fact) => ({ ...fact, clause }) as Said<Says>),
  );

export function refuse(clause: Clause | undefined, fault: string): never {
  throw refusal([clause?.text ?? "", fault]);
}

// The contract's enums are numbers on the wire, and words in the library.
import { compareAddresses } from "./address.ts";
import { type Budget, type Conditions, PERIODS, SALES, SLICES, UNLISTED } from "./terms.ts";

type Numbered<Struct, Field extends keyof Struct> = Omit<Struct, Field> & Record<Field, number>;
export type RawBudget = Numbered<Budget, "slice" | "period">;
export type RawConditions = Numbered<Conditions, "unlisted" | "sales">;

export function known<T>(values: readonly T[], index: number): T {
  const value = values[index];
  if (value === undefined) throw new RangeError(`The entry has an unknown tag, ${index}.`);
  return value;
}

export const namedBudget = (raw: RawBudget): Budget => ({
  ...raw,
  slice: known(SLICES, raw.slice),
  period: known(PERIODS, raw.period),
});

export const rawBudget = (budget: Budget): RawBudget => ({
  ...budget,
  slice: SLICES.indexOf(budget.slice),
  period: PERIODS.indexOf(budget.period),
});

/** Budgets as a call takes them, in the order that the contract requires. */
export const rawBudgets = (budgets: readonly Budget[]): RawBudget[] =>
  budgets
    .map(rawBudget)
    .toSorted((a, b) => a.slice - b.slice || compareAddresses(a.account, b.account) || a.period - b.period);

export const namedConditions = (raw: RawConditions): Conditions => ({
  ...raw,
  unlisted: known(UNLISTED, raw.unlisted),
  sales: known(SALES, raw.sales),
});

export const rawConditions = (conditions: Conditions): RawConditions => ({
  ...conditions,
  unlisted: UNLISTED.indexOf(conditions.unlisted),
  sales: SALES.indexOf(conditions.sales),
});

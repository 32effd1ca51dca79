// What agents and payees share: a budget to edit, and what each has spent.
import { useMemo } from "react";
import { type BudgetStatus, eachPeriod } from "../../../../src/browser.ts";
import { PERIODS, secondsOf } from "../../../../src/core/index.ts";
import { type ActivityLine, spendingOf, totalsOf } from "../../../../src/reports/index.ts";
import type { Status } from "../../site/context.ts";
import { useActivity } from "../../site/queries.ts";
import { Field } from "../../ui/forms.tsx";
import { signedDollars } from "../../ui/words.tsx";

export type Period = BudgetStatus["period"];

/** For the fields `usd` and `period`. */
export const BudgetFields = ({ budget }: { budget?: BudgetStatus }) => (
  <>
    <Field label="Budget in dollars">
      <input name="usd" inputMode="decimal" placeholder="none" defaultValue={budget?.usd} className="control" />
    </Field>
    <Field label="Period">
      <select name="period" defaultValue={budget?.period ?? "month"} className="control">
        {PERIODS.map((period) => (
          <option key={period} value={period}>
            {eachPeriod(period)}
          </option>
        ))}
      </select>
    </Field>
  </>
);

export type BudgetValues = Record<"usd" | "period", string>;

/** The form edits the first of the budgets that there are, and the others stay. */
export const budgetsAfter = ({ usd, period }: BudgetValues, before: readonly BudgetStatus[] = []) =>
  Object.fromEntries([
    ...before.slice(1).map((budget) => [budget.period, budget.usd]),
    ...(usd?.trim() ? [[period, usd.trim()]] : []),
  ]) as Partial<Record<Period, string>>;

export const budgetsInWords = (budgets: Partial<Record<Period, string>>): string =>
  Object.entries(budgets)
    .map(([period, usd]) => `$${usd.replace(/^\$/, "")} ${eachPeriod(period as Period)}`)
    .join(" and ") || "no budget of its own";

export type SpentBy = (isIts: (line: ActivityLine) => boolean) => string;

/** Days and months are the mandate's, as its budgets' are. */
export function useSpent(status: Status): SpentBy {
  const { data, error } = useActivity(status);
  const until = secondsOf(status.time);
  return useMemo((): SpentBy => {
    if (!data) return () => (error ? "Its spending could not be read." : "Reading its spending…");
    const startOf = (period: "day" | "month") => spendingOf(data.ledger, [], { period, count: 1, until })[0]!.start;
    const [day, month] = [startOf("day"), startOf("month")];
    const recent = data.lines.filter(({ time }) => time >= month);
    return (isIts) => {
      const its = recent.filter(isIts);
      const today = totalsOf(its.filter(({ time }) => time >= day)).spent;
      return `${signedDollars(today)} today, ${signedDollars(totalsOf(its).spent)} this month`;
    };
  }, [data, error, until]);
}

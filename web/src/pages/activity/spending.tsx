// Spending in each period, against the budget that binds it.
import { useMemo } from "react";
import type { Ledger } from "../../../../src/audit/index.ts";
import { type BudgetStatus, eachPeriod, sameName } from "../../../../src/browser.ts";
import { dollars, formatUsd, parseUsd, secondsOf } from "../../../../src/core/index.ts";
import { type ActivityLine, filterActivity, spendingOf } from "../../../../src/reports/index.ts";
import type { PageProps, Status } from "../../site/context.ts";
import { Chart, dollarTicks } from "../../ui/chart.tsx";
import { Card } from "../../ui/layout.tsx";
import { signedDollars } from "../../ui/words.tsx";
import { familyOf } from "../agents/grants.tsx";
import { Budgets } from "../vault/budgets.tsx";

const COUNTS = { day: 14, week: 8, month: 6, quarter: 4, year: 3 };

interface Choice {
  agent?: string;
  payee?: string;
}

/** A payee's budgets, or else an agent's, or else the mandate's for everything; each with the lines that draw on it. */
function scopeOf({ budgets, grants }: Status, lines: readonly ActivityLine[], { agent, payee }: Choice) {
  const is = (typed: string, ...names: (string | null)[]) => names.some((name) => name && sameName(name, typed));
  if (payee) {
    const own = budgets.filter(({ slice, name, account }) => slice === "payee" && is(payee, name, account));
    return { whose: ` to ${payee}`, budgets: own, drawn: filterActivity(lines, { payee }) };
  }
  const grant = agent && grants.findLast(({ name, key, state }) => state === "active" && is(agent, name, key));
  if (grant && grant.budgets.length > 0) {
    const family = familyOf(grants, grant.id);
    return { whose: ` by ${agent}`, budgets: grant.budgets, drawn: lines.filter((line) => family.has(line.grant)) };
  }
  if (agent) return { whose: ` by ${agent}`, budgets: [], drawn: filterActivity(lines, { agent }) };
  return { whose: "", budgets: budgets.filter(({ slice }) => slice === "everything"), drawn: lines };
}

const renews = (budget: BudgetStatus): budget is BudgetStatus & { period: keyof typeof COUNTS } =>
  budget.period !== "life";

interface Props extends PageProps, Choice {
  ledger: Ledger;
  lines: readonly ActivityLine[];
  end?: number;
}

export function Spending({ status, ledger, lines, agent, payee, end = Infinity }: Props) {
  const { whose, budgets, period, cap, capWords, periods } = useMemo(() => {
    const { drawn, ...scope } = scopeOf(status, lines, { agent, payee });
    const budget = scope.budgets.find(renews);
    const [period, cap] = [budget?.period ?? "day", parseUsd(budget?.usd ?? status.limits.perDayUsd)];
    const capWords = budget
      ? `the budget of ${dollars(cap)} ${eachPeriod(period)}`
      : `the limit of ${dollars(cap)} in any 24 hours`;
    const until = Math.min(secondsOf(status.time), end - 1);
    return {
      ...scope,
      period,
      cap,
      capWords,
      periods: spendingOf(ledger, drawn, { period, count: COUNTS[period], until }),
    };
  }, [status, ledger, lines, agent, payee, end]);

  const dayWords = (day: string) => new Date(`${day}T00:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
  const figures = periods
    .filter(({ spent }) => spent)
    .map(({ day, spent }) => `${signedDollars(spent)} from ${dayWords(day)}`);
  return (
    <Card title={`Spending${whose}, by ${period}`} about={`The dashed line is ${capWords}, as it stands today.`}>
      <Chart
        label={`Against ${capWords}: ${figures.join("; ") || "nothing"}`}
        x={[
          [0, dayWords(periods[0]!.day)],
          [periods.length, dayWords(periods.at(-1)!.day)],
        ]}
        y={dollarTicks(cap, ...periods.map(({ spent }) => spent))}
      >
        {(place) => {
          const level = `${place([0, Number(formatUsd(cap))]).y}%`;
          return (
            <>
              {periods.map(({ day, spent }, index) => {
                const { x, y } = place([index + 0.15, Math.max(Number(formatUsd(spent)), 0)]);
                const box = { x: `${x}%`, y: `${y}%`, width: `${70 / periods.length}%`, height: `${100 - y}%` };
                return (
                  <rect key={day} {...box} rx={2} className={spent > cap ? "fill-bad" : "fill-accent"}>
                    <title>{`${dayWords(day)}: ${signedDollars(spent)}`}</title>
                  </rect>
                );
              })}
              <line x2="100%" y1={level} y2={level} strokeWidth={2} strokeDasharray="5 3" className="stroke-warn" />
            </>
          );
        }}
      </Chart>
      <Budgets of={budgets} whose="The budget" />
    </Card>
  );
}

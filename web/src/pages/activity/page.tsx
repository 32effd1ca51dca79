import { useMutation } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Ledger } from "../../../../src/audit/index.ts";
import { plural } from "../../../../src/core/index.ts";
import {
  type ActivityLine,
  filterActivity,
  OUTCOMES,
  statementCsv,
  statementOf,
  totalsOf,
} from "../../../../src/reports/index.ts";
import { useParameters } from "../../route.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { download } from "../../site/files.ts";
import { useActivity } from "../../site/queries.ts";
import { Field } from "../../ui/forms.tsx";
import { Card, Columns, Figure, Part, Rows } from "../../ui/layout.tsx";
import { Empty, Failure, Loaded, Notice } from "../../ui/states.tsx";
import { decimalDollars, Sentence, signedDollars } from "../../ui/words.tsx";
import { Line } from "./line.tsx";
import { Spending } from "./spending.tsx";

const MOST_TOTALS_SHOWN = 6;

/** The first second of a day on this browser's clock, or of one some days later. */
function midnightOf(day: string | undefined, later = 0): number | undefined {
  const date = new Date(`${day}T00:00`);
  return date.setDate(date.getDate() + later) / 1000 || undefined;
}

function Filters({ lines }: { lines: readonly ActivityLine[] }) {
  const [filters, change] = useParameters();
  const choices = useMemo(() => {
    const namesOf = (parties: (ActivityLine["party"] | false)[]) =>
      [...new Set(parties.flatMap((party) => (party ? party.name : [])))].toSorted();
    const payees = lines.map(({ kind, party }) => kind !== "deposit" && party);
    return { agent: namesOf(lines.map(({ agent }) => agent)), payee: namesOf(payees), outcome: OUTCOMES };
  }, [lines]);
  const bound = (name: string) => ({
    className: "control",
    value: filters[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) => change({ [name]: target.value }),
  });
  const select = (label: string, name: keyof typeof choices) => (
    <Field label={label}>
      <select {...bound(name)}>
        <option value="">all</option>
        {[...new Set([...choices[name], ...(filters[name] ? [filters[name]] : [])])].map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
    </Field>
  );
  return (
    <div
      role="search"
      className="grid grid-cols-2 gap-2 rounded-lg border border-line bg-card p-4 sm:grid-cols-3 sm:p-5 lg:grid-cols-6"
    >
      {select("Agent", "agent")}
      {select("Payee", "payee")}
      <Field label="From">
        <input type="date" {...bound("from")} />
      </Field>
      <Field label="To">
        <input type="date" {...bound("to")} />
      </Field>
      {select("Outcome", "outcome")}
      <Field label="Reference or hash">
        <input type="search" {...bound("search")} />
      </Field>
    </div>
  );
}

function Shares({ title, of }: { title: string; of: readonly { name: string; usd: string }[] }) {
  if (of.length === 0) return null;
  return (
    <Part title={title}>
      <dl className="space-y-1 text-sm">
        {of.slice(0, MOST_TOTALS_SHOWN).map(({ name, usd }) => (
          <div key={name} className="flex justify-between gap-3">
            <dt className="min-w-0 truncate">
              <Sentence brief>{name}</Sentence>
            </dt>
            <dd className="tabular-nums">{decimalDollars(usd)}</dd>
          </div>
        ))}
      </dl>
      {of.length > MOST_TOTALS_SHOWN && <p className="aside">and {of.length - MOST_TOTALS_SHOWN} more</p>}
    </Part>
  );
}

function Statement({ ledger }: { ledger: Ledger }) {
  const [{ deployment }, [{ agent, payee, from, to }]] = [useSite(), useParameters()];
  const saving = useMutation({
    async mutationFn() {
      const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
      const statement = statementOf(ledger, { agent, payee, from, to, zone, names: deployment });
      download("statement.csv", "text/csv", statementCsv(statement));
      return statement.notes;
    },
  });
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <button className="button" onClick={() => saving.mutate()}>
          Download the statement
        </button>
        <p className="aside">All that moved, for this agent, payee and dates.</p>
      </div>
      {saving.data?.map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
      <Failure error={saving.error} />
    </>
  );
}

function Activity({ status, ledger, lines }: PageProps & { ledger: Ledger; lines: ActivityLine[] }) {
  const [{ agent, payee, from, to, outcome, search }] = useParameters();
  const [start, end] = [midnightOf(from), midnightOf(to, 1)];
  const shown = useMemo(
    () => filterActivity(lines, { agent, payee, start, end, outcome, search }),
    [lines, agent, payee, start, end, outcome, search],
  );
  const totals = useMemo(() => totalsOf(shown), [shown]);
  return (
    <>
      <Filters lines={lines} />
      <Columns>
        <Card title="Totals">
          <dl className="grid grid-cols-3 gap-3">
            <Figure label="Spent">{signedDollars(totals.spent)}</Figure>
            <Figure label="Held">{signedDollars(totals.held)}</Figure>
            <Figure label="Refused">{signedDollars(totals.refused)}</Figure>
          </dl>
          <div className="grid grid-cols-2 gap-x-6 empty:hidden">
            <Shares title="By agent" of={totals.byAgent} />
            <Shares title="By payee or stock" of={totals.byPayee} />
          </div>
          <Statement ledger={ledger} />
        </Card>
        <Spending status={status} ledger={ledger} lines={lines} agent={agent} payee={payee} end={end} />
      </Columns>
      <Card title="What happened" about={`${plural(shown.length, "line")}, newest first.`}>
        {shown.length === 0 && <Empty>Nothing fits these filters.</Empty>}
        <Rows of={shown}>{(line) => <Line key={line.index} line={line} />}</Rows>
      </Card>
    </>
  );
}

export const ActivityPage = ({ status }: PageProps) => (
  <Loaded query={useActivity(status)} doing="Reading the record">
    {(data) => <Activity status={status} {...data} />}
  </Loaded>
);

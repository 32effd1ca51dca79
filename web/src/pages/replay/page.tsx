import { lazy, Suspense, useMemo } from "react";
import { type CheckedRecord, describeEntry } from "../../../../src/audit/index.ts";
import { unguardedOf, unlistedIn } from "../../../../src/reports/index.ts";
import { dollars, formatUsd, isDecided, outcomeOf } from "../../../../src/core/index.ts";
import { useRoute } from "../../route.ts";
import type { PageProps } from "../../site/context.ts";
import { useRecord } from "../../site/queries.ts";
import { Chart, dollarTicks, type Point, Steps } from "../../ui/chart.tsx";
import { Card, Columns, Figure, Tabs } from "../../ui/layout.tsx";
import { Reasons } from "../../ui/reasons.tsx";
import { Badge, Loaded, Loading } from "../../ui/states.tsx";
import { Sentence, when } from "../../ui/words.tsx";
import { Controls, usePlayhead } from "./playhead.tsx";
import { TrackRecord } from "./track-record.tsx";

const STEP_MS = 1_800;
const STEPS_IN_VIEW = 4;
const ONE_DOLLAR = 1_000_000n;

const Town = lazy(() => import("./town/town.tsx"));

function Player({ record: { entries, tokens } }: { record: CheckedRecord }) {
  const steps = useMemo(() => unguardedOf(entries), [entries]);
  const unlisted = useMemo(() => unlistedIn(entries), [entries]);
  const playhead = usePlayhead(entries.length, STEP_MS);
  const { at } = playhead;
  // What comes before the first decision is only the setting up.
  const start = Math.max(entries.findIndex(isDecided), 1);
  const [{ spent, twinSpent }, end] = [steps[at - 1]!, steps.at(-1)!];
  const line = (total: "spent" | "twinSpent") => {
    const points = steps
      .slice(start - 1, at)
      .map((step, index): Point => [start + index, Number(formatUsd(step[total]))]);
    return [...points, ...points.slice(-1).map(([x, y]): Point => [x + 1, y])];
  };
  return (
    <Columns>
      <Card title="The record" about={`Entry ${at} of ${entries.length}.`}>
        <Controls playhead={playhead} label="Entry" start={start} />
        <ol aria-live="polite" className="rows text-sm">
          {entries
            .slice(Math.max(at - STEPS_IN_VIEW, 0), at)
            .toReversed()
            .map((entry) => {
              const { remark } = steps[entry.number - 1]!;
              return (
                <li
                  key={entry.number}
                  aria-current={entry.number === at && "step"}
                  className="space-y-1 not-first:text-muted"
                >
                  <p className="space-x-2 text-xs text-muted">
                    {isDecided(entry) && <Badge>{outcomeOf(entry.reasons)}</Badge>}
                    <span>
                      Entry {entry.number}, {when(entry.time)}
                    </span>
                  </p>
                  <p>
                    <Sentence brief={entry.kind !== "Named"}>{describeEntry(entry, tokens)}</Sentence>
                  </p>
                  {isDecided(entry) && (
                    <Reasons of={entry.reasons} causes={entry.grounds?.causes} unlisted={unlisted.get(entry.number)} />
                  )}
                  {remark && <p className="border-l-2 border-warn pl-2.5">{remark}</p>}
                </li>
              );
            })}
        </ol>
      </Card>
      <Card
        title="The unguarded twin"
        about="A wallet with the same money and no mandate, which does all that the agents ask."
      >
        <dl className="flex flex-wrap justify-between gap-x-4 gap-y-2">
          <Figure label="Spent here">
            <span className="text-accent">{dollars(spent)}</span>
          </Figure>
          <Figure label="By the twin">
            <span className="text-warn">{dollars(twinSpent)}</span>
          </Figure>
          <Figure label="Kept back">{dollars(twinSpent > spent ? twinSpent - spent : 0n)}</Figure>
        </dl>
        <Chart
          label={`By entry ${at}, ${dollars(spent)} was spent here and ${dollars(twinSpent)} by the twin`}
          x={[
            [start, `entry ${start}`],
            [entries.length + 1, `entry ${entries.length}`],
          ]}
          y={dollarTicks(end.spent, end.twinSpent, ONE_DOLLAR)}
        >
          {(place) => (
            <>
              <Steps place={place} through={line("twinSpent")} className="text-warn [stroke-dasharray:5_3]" />
              <Steps place={place} through={line("spent")} className="text-accent" />
            </>
          )}
        </Chart>
        <p className="aside">
          The dashed line is the twin. Both count only what is on the record; Audit finds what is not.
        </p>
      </Card>
    </Columns>
  );
}

const VIEWS: [string, string][] = [
  ["The record", "#/replay"],
  ["The town", "#/replay/town"],
];

export function ReplayPage({ status }: PageProps) {
  const isTown = useRoute()[1] === "town";
  return (
    <>
      <Tabs label="Views" current={VIEWS[Number(isTown)]![0]} links={VIEWS} />
      <Loaded query={useRecord(status)} doing="Reading the record">
        {(record) =>
          isTown ? (
            <Suspense fallback={<Loading>Drawing the town</Loading>}>
              <Town record={record} />
            </Suspense>
          ) : (
            <>
              <Player record={record} />
              <TrackRecord status={status} record={record} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

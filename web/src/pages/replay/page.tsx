import { useEffect, useMemo, useState } from "react";
import { type CheckedRecord, describeEntry } from "../../../../src/audit/index.ts";
import { unguardedOf } from "../../../../src/reports/index.ts";
import { dollars, formatUsd, isDecided, isoTime, outcomeOf } from "../../../../src/core/index.ts";
import { timeWords } from "../../../../src/mandate/index.ts";
import type { PageProps } from "../../site/context.ts";
import { useRecord } from "../../site/queries.ts";
import { Chart, dollarTicks, type Point, Steps } from "../../ui/chart.tsx";
import { Card, Columns, Figure } from "../../ui/layout.tsx";
import { Reasons } from "../../ui/reasons.tsx";
import { Badge, Loaded } from "../../ui/states.tsx";
import { Sentence } from "../../ui/words.tsx";
import { TrackRecord } from "./track-record.tsx";

const STEP_MS = 1_800;
const STEPS_IN_VIEW = 4;
const ONE_DOLLAR = 1_000_000n;

/** How many entries are shown. Until it is moved, it keeps to the end of the record. */
function usePlayhead(length: number) {
  const [chosen, choose] = useState(Infinity);
  const [wantsToPlay, setPlaying] = useState(false);
  const at = Math.min(chosen, length);
  const isPlaying = wantsToPlay && at < length;
  useEffect(() => {
    const timer = isPlaying ? setTimeout(() => choose(at + 1), STEP_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isPlaying, at]);
  return {
    at,
    isPlaying,
    seek: (to: number) => (setPlaying(false), choose(Math.max(to, 1))),
    toggle: (start: number) => (setPlaying(!isPlaying), choose(at === length ? start : at)),
  };
}

function Player({ record: { entries, tokens } }: { record: CheckedRecord }) {
  const steps = useMemo(() => unguardedOf(entries), [entries]);
  const { at, isPlaying, seek, toggle } = usePlayhead(entries.length);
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
        <div className="flex flex-wrap items-center gap-2">
          <button className="button button-main w-20" onClick={() => toggle(start)}>
            {isPlaying ? "Pause" : "Play"}
          </button>
          <button className="button" onClick={() => seek(at - 1)}>
            Back
          </button>
          <button className="button" onClick={() => seek(at + 1)}>
            Next
          </button>
          <input
            type="range"
            aria-label="Entry"
            min={1}
            max={entries.length}
            value={at}
            onChange={({ target }) => seek(target.valueAsNumber)}
            className="h-10 min-w-0 flex-1 basis-40"
          />
        </div>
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
                      Entry {entry.number}, {timeWords(isoTime(entry.time))}
                    </span>
                  </p>
                  <p>
                    <Sentence brief={entry.kind !== "Named"}>{describeEntry(entry, tokens)}</Sentence>
                  </p>
                  {isDecided(entry) && <Reasons of={entry.reasons} causes={entry.grounds?.causes} />}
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

export const ReplayPage = ({ status }: PageProps) => (
  <Loaded query={useRecord(status)} doing="Reading the record">
    {(record) => (
      <>
        <Player record={record} />
        <TrackRecord status={status} record={record} />
      </>
    )}
  </Loaded>
);

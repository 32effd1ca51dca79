import type { CheckedRecord } from "../../../../src/audit/index.ts";
import { offHoursPremiums } from "../../../../src/reports/index.ts";
import { percent, plural } from "../../../../src/core/index.ts";
import { Chart } from "../../ui/chart.tsx";
import { More, Rows } from "../../ui/layout.tsx";
import { Badge, Empty } from "../../ui/states.tsx";
import { when } from "../../ui/words.tsx";

const signed = (bps: number): string => `${bps > 0 ? "+" : ""}${percent(bps)}`;

export function PremiumChart({ record: { entries, tokens } }: { record: CheckedRecord }) {
  const premiums = offHoursPremiums(entries);
  const [first, last] = [premiums[0], premiums.at(-1)];
  if (!first || !last) return <Empty>No trade has been decided while its market was closed.</Empty>;
  const widest = premiums.reduce((most, { bps }) => Math.max(most, Math.abs(bps)), 0);
  const reach = 100 * (Math.floor(Math.max(widest, last.boundBps) / 100) + 1);
  return (
    <>
      <Chart
        label={`${plural(premiums.length, "trade")} outside market hours, at most ${percent(widest)} from the last close`}
        // In order and evenly spaced: by time, a weekend's trades would fall on one spot.
        x={[
          [-1, when(first.time)],
          [premiums.length, when(last.time)],
        ]}
        y={[-reach, 0, reach].map((bps) => [bps, signed(bps)])}
      >
        {(place) => {
          const level = (bps: number) => place([0, bps]).y;
          return (
            <>
              <rect
                width="100%"
                y={`${level(last.boundBps)}%`}
                height={`${level(-last.boundBps) - level(last.boundBps)}%`}
                className="fill-accent opacity-10"
              />
              {premiums.map(({ number, bps, outcome }, index) => {
                const { x, y } = place([index, bps]);
                const look = outcome === "allowed" ? "fill-accent stroke-accent" : "fill-card stroke-bad";
                return <circle key={number} cx={`${x}%`} cy={`${y}%`} r={4} strokeWidth={2} className={look} />;
              })}
            </>
          );
        }}
      </Chart>
      <p className="aside">
        Filled dots were allowed, and rings were not. The band is the latest trade's bound of {percent(last.boundBps)}.
      </p>
      <More title="The figures">
        <Rows of={premiums.toReversed()}>
          {({ number, time, stock, bps, outcome }) => (
            <li key={number}>
              <Badge>{outcome}</Badge> <bdi>{tokens[stock]?.symbol}</bdi> {signed(bps)}, {when(time)}
            </li>
          )}
        </Rows>
      </More>
    </>
  );
}

import { max, parseUsd } from "../../../../src/core/amounts.ts";
import { DAY, secondsOf } from "../../../../src/core/time.ts";
import { timeWords, usdWords } from "../../../../src/mandate/readback.ts";
import type { PageProps } from "../../site/context.ts";
import { Chart, dollarTicks, Meter, type Point, Steps } from "../../ui/chart.tsx";
import { Card, Facts, Part } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";

/** Numbers are counts, and strings are dollars. */
function Limit<Amount extends string | number>(props: { label: string } & Record<"left" | "used" | "cap", Amount>) {
  const { label, left, used, cap } = props;
  const words = (amount: Amount) => (typeof amount === "string" ? usdWords(amount) : amount.toLocaleString("en-US"));
  return (
    <div className="space-y-1.5">
      <p className="flex flex-wrap items-baseline justify-between gap-x-3 text-sm">
        {label}
        <span className="text-muted tabular-nums">
          <strong className="text-base font-semibold text-ink">{words(left)}</strong> left of {words(cap)}
        </span>
      </p>
      <Meter label={label} used={Number(used)} cap={Number(cap)} />
    </div>
  );
}

function LastDay({ status: { window, time, limits, spent } }: PageProps) {
  const [oldest] = window;
  if (!oldest) return <Empty>Nothing was spent in the last 24 hours.</Empty>;
  const now = secondsOf(time);
  let total = 0;
  const rises = window.map(({ endsAt, usd }): Point => [secondsOf(endsAt) - DAY, (total += Number(usd))]);
  return (
    <>
      <Chart
        label={`${usdWords(spent.dayUsd)} spent in the last 24 hours, against a limit of ${usdWords(limits.perDayUsd)}`}
        x={[
          [now - DAY, "24 hours ago"],
          // A little past now, so that the newest spend has some width.
          [now + DAY / 48, "now"],
        ]}
        y={dollarTicks(max(parseUsd(limits.perDayUsd), parseUsd(spent.dayUsd)))}
      >
        {(place) => (
          <Steps place={place} through={[[now - DAY, 0], ...rises, [now + DAY / 48, total]]} className="text-accent" />
        )}
      </Chart>
      <p className="aside">
        {usdWords(oldest.usd)} of room returns at {timeWords(oldest.endsAt)}.
      </p>
    </>
  );
}

export function Room({ status }: PageProps) {
  const { limits, spent, left, mandate } = status;
  if (!mandate)
    return (
      <Card title="Room left">
        <Empty>None, until a mandate is signed.</Empty>
      </Card>
    );
  return (
    <Card title="Room left" about="Shared by all agents.">
      <Limit label="Any 24 hours" left={left.dayUsd} used={spent.dayUsd} cap={limits.perDayUsd} />
      <Limit label="Actions in 24 hours" left={left.dayActions} used={spent.dayActions} cap={limits.actionsPerDay} />
      <Limit label="In all" left={left.totalUsd} used={spent.totalUsd} cap={limits.totalUsd} />
      <Facts>
        {{
          "One action": `at most ${usdWords(limits.perActionUsd)}`,
          Approval:
            limits.approvalAboveUsd === null ? "not needed" : `needed above ${usdWords(limits.approvalAboveUsd)}`,
          ...(mandate.trading && { "One stock": `at most ${usdWords(mandate.trading.maxPositionUsd)} held` }),
        }}
      </Facts>
      <Part title="The last 24 hours">
        <LastDay status={status} />
      </Part>
    </Card>
  );
}

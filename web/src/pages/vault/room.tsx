import { type ConditionsStatus, spanInWords } from "../../../../src/browser.ts";
import { DAY, parseUsd, percent, secondsOf } from "../../../../src/core/index.ts";
import { usdWords } from "../../../../src/mandate/index.ts";
import type { PageProps } from "../../site/context.ts";
import { Chart, dollarTicks, type Point, Steps } from "../../ui/chart.tsx";
import { Card, Facts, Part } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { when } from "../../ui/words.tsx";
import { Budgets } from "./budgets.tsx";
import { Limit } from "./limit.tsx";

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
        y={dollarTicks(parseUsd(limits.perDayUsd), parseUsd(spent.dayUsd))}
      >
        {(place) => (
          <Steps place={place} through={[[now - DAY, 0], ...rises, [now + DAY / 48, total]]} className="text-accent" />
        )}
      </Chart>
      <p className="aside">
        {usdWords(oldest.usd)} of room returns on {when(oldest.endsAt)}.
      </p>
    </>
  );
}

const SALES = { free: "are not spending", ask: "need approval", never: "are not allowed" };

function factsOf(conditions: ConditionsStatus): Record<string, string> {
  const { zone, hours, marketHoursOnly, unlisted, unlistedPerPaymentUsd, reserveUsd, maxShareBps, sales } = conditions;
  return {
    ...(hours && { Hours: `${spanInWords(hours)}, ${zone}` }),
    ...(marketHoursOnly && { Trades: "only while the market is open" }),
    ...(unlistedPerPaymentUsd && {
      "Unlisted payees": `${unlisted}, at most ${usdWords(unlistedPerPaymentUsd)} a payment`,
    }),
    ...(reserveUsd && { Reserve: `${usdWords(reserveUsd)} stays in the Vault` }),
    ...(maxShareBps && { Share: `one stock at most ${percent(maxShareBps)} of the portfolio` }),
    ...(sales !== "charged" && { Sales: SALES[sales] }),
  };
}

export function Room({ status }: PageProps) {
  const { limits, spent, left, mandate, budgets, conditions } = status;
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
      <Budgets of={budgets} />
      <Facts>
        {{
          "One action": `at most ${usdWords(limits.perActionUsd)}`,
          Approval:
            limits.approvalAboveUsd === null ? "not needed" : `needed above ${usdWords(limits.approvalAboveUsd)}`,
          ...(mandate.trading && { "One stock": `at most ${usdWords(mandate.trading.maxPositionUsd)} held` }),
          ...factsOf(conditions),
        }}
      </Facts>
      <Part title="The last 24 hours">
        <LastDay status={status} />
      </Part>
    </Card>
  );
}

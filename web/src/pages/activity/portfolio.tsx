import { useMemo } from "react";
import type { Ledger } from "../../../../src/audit/index.ts";
import { portfolioOf, type PortfolioPosition } from "../../../../src/reports/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { useActivity } from "../../site/queries.ts";
import { Meter } from "../../ui/chart.tsx";
import { Card, Facts, Figure, Rows } from "../../ui/layout.tsx";
import { Badge, Empty, Loaded } from "../../ui/states.tsx";
import { Bullets, grouped, when } from "../../ui/words.tsx";

const CENTS = { style: "currency", currency: "USD" } as const;

const inCents = (usd: string | null, signDisplay?: "exceptZero"): string =>
  usd === null ? "unknown" : new Intl.NumberFormat("en-US", { ...CENTS, signDisplay }).format(usd as `${number}`);

function Position({ position }: { position: PortfolioPosition }) {
  const { token, kind, quantity, valueUsd, weight, price, stale, averageCostUsd, realisedUsd, unrealisedUsd } =
    position;
  return (
    <li className="grid gap-x-8 gap-y-2 sm:grid-cols-2">
      <div className="space-y-1.5">
        <p className="flex items-baseline justify-between gap-3 font-semibold">
          <span>
            <bdi>{token}</bdi> {stale && <Badge tone="warn">old price</Badge>}
          </span>
          <span className="tabular-nums">{valueUsd === null ? "no price" : inCents(valueUsd)}</span>
        </p>
        <Meter label={`The share of ${token}`} used={Math.min(Number(weight), 99.99)} cap={100} />
        <p className="aside wrap-anywhere">
          {weight && `${weight}% of the whole, `}
          {grouped(quantity)} held
        </p>
      </div>
      {kind === "stock" && (
        <Facts>
          {{
            Price: `${inCents(price)}, bought at ${inCents(averageCostUsd)} on average`,
            Unrealised: inCents(unrealisedUsd, "exceptZero"),
            Realised: inCents(realisedUsd, "exceptZero"),
          }}
        </Facts>
      )}
    </li>
  );
}

function Portfolio({ ledger }: { ledger: Ledger }) {
  const { deployment } = useSite();
  const portfolio = useMemo(() => portfolioOf(ledger, deployment), [ledger, deployment]);
  const { time, valueUsd, costUsd, realisedUsd, unrealisedUsd, positions, notes } = portfolio;
  return (
    <Card title="Positions" about={`In the Vault and the agent's own wallet together, on ${when(time)}.`}>
      <dl className="grid grid-cols-2 gap-4 sm:grid-cols-4">
        <Figure label="Worth">{inCents(valueUsd)}</Figure>
        <Figure label="Cost of stocks">{inCents(costUsd)}</Figure>
        <Figure label="Unrealised">{inCents(unrealisedUsd, "exceptZero")}</Figure>
        <Figure label="Realised">{inCents(realisedUsd, "exceptZero")}</Figure>
      </dl>
      {positions.length === 0 && <Empty>Nothing is held.</Empty>}
      <Rows of={positions}>{(position) => <Position key={position.address} position={position} />}</Rows>
      {notes.length > 0 && <Bullets of={notes} />}
    </Card>
  );
}

export const PortfolioPage = ({ status }: PageProps) => (
  <Loaded query={useActivity(status, { showsPrices: true })} doing="Reading the record">
    {({ ledger }) => <Portfolio ledger={ledger} />}
  </Loaded>
);

import type { Ref } from "react";
import type { TrackRecord } from "../../../../src/reports/index.ts";
import { dollars } from "../../../../src/core/index.ts";

const TIER_COLOURS: Record<TrackRecord["tier"], string> = {
  Gold: "#f0cf6b",
  Silver: "#d9dfe2",
  Bronze: "#e2ad7f",
  New: "#bfe3dc",
  Unverified: "#f3dca6",
  Flagged: "#ffb4ab",
};

interface CardProps {
  ref: Ref<SVGSVGElement>;
  standing: TrackRecord;
  /** What the figures are of and where to check them, by label. */
  facts: Record<string, string>;
}

/** It is saved as a file, so it carries its own colours and fonts. */
export function TrackCard({ ref, standing: { tier, actions, days, spent, held, denied }, facts }: CardProps) {
  const figures = [
    ["Carried out", actions, 32],
    ["Held", held, 142],
    ["Denied", denied, 222],
    ["Active days", days, 312],
    ["Spent", dollars(spent), 422],
  ] as const;
  const summary = [
    `Tier: ${tier}`,
    ...[...figures, ...Object.entries(facts)].map(([label, value]) => `${label}: ${value}`),
  ];
  return (
    <svg
      ref={ref}
      viewBox="0 0 640 360"
      role="img"
      aria-label={summary.join(". ")}
      fontFamily="Inter, system-ui, sans-serif"
      fill="#fff"
    >
      <rect width="640" height="360" rx="16" fill="#123f3b" />
      <text x="32" y="48" fontSize="15" fill="#b5d3ce">
        Covenant track record
      </text>
      <text x="32" y="104" fontSize="46" fontWeight="600" fill={TIER_COLOURS[tier]}>
        {tier}
      </text>
      {figures.map(([label, value, x]) => (
        <g key={label}>
          <text x={x} y="152" fontSize="14" fill="#b5d3ce">
            {label}
          </text>
          <text x={x} y="182" fontSize="24" fontWeight="600">
            {value.toLocaleString("en-US")}
          </text>
        </g>
      ))}
      <path d="M32 208H608" stroke="#3a6a65" />
      {Object.entries(facts).map(([label, value], index) => (
        <g key={label} fontSize="13" transform={`translate(32 ${236 + 24 * index})`}>
          <text fill="#b5d3ce">{label}</text>
          <text x="90" fontFamily="ui-monospace, monospace">
            {value}
          </text>
        </g>
      ))}
    </svg>
  );
}

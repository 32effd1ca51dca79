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
  // A phone would shrink the drawing's text past reading, so it gets the same as plain text.
  const onPhone = (
    <div className="space-y-3 rounded-xl bg-[#123f3b] p-4 text-[#fff] sm:hidden">
      <p className="text-3xl font-semibold" style={{ color: TIER_COLOURS[tier] }}>
        {tier}
      </p>
      <dl className="grid grid-cols-3 gap-2 text-sm">
        {[...figures, ...Object.entries(facts)].map(([label, value], index) => (
          <div key={label} className={index < figures.length ? undefined : "col-span-3"}>
            <dt className="text-[#b5d3ce]">{label}</dt>
            <dd className={index < figures.length ? "text-lg font-semibold" : "hex"}>
              {value.toLocaleString("en-US")}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
  const drawn = (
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
  return (
    <div>
      {onPhone}
      <div className="max-sm:hidden">{drawn}</div>
    </div>
  );
}

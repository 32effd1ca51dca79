import type { ReactNode } from "react";
import { dollars, formatUsd } from "../../../src/core/index.ts";

export type Point = readonly [x: number, y: number];

/** Where a value lies, in percent of the plot's width and height. */
export type Place = (point: Point) => { x: number; y: number };

interface ChartProps {
  /** What the chart shows, in a sentence with its figures. */
  label: string;
  /** The two ends of the x axis. */
  x: [[number, string], [number, string]];
  /** The y axis's ticks, from the lowest to the highest. */
  y: [number, string][];
  children: (place: Place) => ReactNode;
}

/** Labels are HTML and marks are placed in percent, so a chart fits any width without shrinking its text. */
export function Chart({ label, x: [[left, from], [right, to]], y, children }: ChartProps) {
  const [bottom, top] = [y[0]![0], y.at(-1)![0]];
  const place: Place = ([x, value]) => ({
    x: (100 * (x - left)) / (right - left || 1),
    y: 100 - (100 * (value - bottom)) / (top - bottom || 1),
  });
  return (
    <div role="img" aria-label={label} className="grid grid-cols-[auto_1fr] gap-2 pt-2 text-xs text-muted tabular-nums">
      <div className="grid text-right leading-0">
        {y.map(([value, words], index) => (
          <span key={index} className="relative col-1 row-1 h-0" style={{ top: `${place([left, value]).y}%` }}>
            {words}
          </span>
        ))}
      </div>
      <svg className="h-36 w-full overflow-visible">
        {y.map(([value], index) => {
          const level = `${place([left, value]).y}%`;
          return <line key={index} x2="100%" y1={level} y2={level} className="stroke-line" />;
        })}
        {children(place)}
      </svg>
      <div className="col-2 flex justify-between gap-4">
        <span>{from}</span>
        <span className="text-right">{to}</span>
      </div>
    </div>
  );
}

/** A running total: level until each point, then up. `className` sets its colour. */
export function Steps({ through, place, className }: { through: Point[]; place: Place; className: string }) {
  const [first, ...rest] = through.map(place);
  if (!first) return null;
  const line = `M${first.x} ${first.y}${rest.map(({ x, y }) => `H${x}V${y}`).join("")}`;
  return (
    <svg viewBox="0 0 100 100" preserveAspectRatio="none" className={`overflow-visible ${className}`}>
      <path d={`${line}V100H${first.x}Z`} fill="currentColor" opacity={0.08} />
      <path d={line} fill="none" stroke="currentColor" strokeWidth={2} vectorEffect="non-scaling-stroke" />
    </svg>
  );
}

/** How much of a cap is used. */
export const Meter = ({ label, used, cap }: { label: string; used: number; cap: number }) => (
  <div
    role="meter"
    aria-label={label}
    aria-valuenow={Math.min(used, cap)}
    aria-valuemax={cap}
    className="h-1.5 overflow-hidden rounded-full bg-line"
  >
    <div
      className={`h-full ${used < cap ? "bg-accent" : "bg-bad"}`}
      style={{ width: `${used < cap ? (100 * used) / cap : 100}%` }}
    />
  </div>
);

const TWO_CENTS = 20_000n;

/** Ticks at nothing, half and all of the largest of some micro-dollar amounts, each in whole cents. */
export function dollarTicks(...amounts: bigint[]): ChartProps["y"] {
  const largest = amounts.reduce((a, b) => (b > a ? b : a));
  const most = ((largest + TWO_CENTS - 1n) / TWO_CENTS) * TWO_CENTS;
  return [0n, most / 2n, most].map((usd) => [Number(formatUsd(usd)), dollars(usd)]);
}

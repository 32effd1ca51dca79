import { usdWords } from "../../../../src/mandate/index.ts";
import { Meter } from "../../ui/chart.tsx";

/** Numbers are counts, and strings are dollars. */
export function Limit<Amount extends string | number>(
  props: { label: string } & Record<"left" | "used" | "cap", Amount>,
) {
  const { label, left, used, cap } = props;
  const words = (amount: Amount) => (typeof amount === "string" ? usdWords(amount) : amount.toLocaleString("en-US"));
  return (
    <div className="space-y-1.5">
      <p className="flex flex-wrap items-baseline justify-between gap-x-3 text-sm">
        <bdi>{label}</bdi>
        <span className="text-muted tabular-nums">
          <strong className="text-base font-semibold text-ink">{words(left)}</strong> left of {words(cap)}
        </span>
      </p>
      <Meter label={label} used={Number(used)} cap={Number(cap)} />
    </div>
  );
}

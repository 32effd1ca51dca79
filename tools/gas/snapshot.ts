// The committed figures, and the most that each target row may cost.
import type { Row } from "./method.ts";

export const TARGETS: Record<string, number> = {
  "pay-everyday": 120_000,
  "pay-batch-8": 60_000,
  create: 7_000_000,
  "tab-open": 280_000,
  pay: 98_000,
  "pay-depth-3": 115_000,
  "pay-basket-4": 146_000,
  commit: 113_000,
  settle: 60_000,
  "swap-overhead": 130_000,
};

/** Gas by case, for Covenant's rows. */
export type Snapshot = Record<string, number>;

export const snapshotOf = (rows: readonly Row[]): Snapshot =>
  Object.fromEntries(rows.filter(({ system }) => system === "covenant").map((row) => [row.case, row.gas]));

/** A line for each case that differs from the committed snapshot, or is over its target. */
export function faultsOf(measured: Snapshot, committed: Snapshot): string[] {
  return Object.keys({ ...committed, ...measured }).flatMap((name) => {
    const [gas, was, target] = [measured[name], committed[name], TARGETS[name]];
    return [
      ...(gas === was ? [] : [`${name} costs ${gas ?? "nothing"}, and the snapshot says ${was ?? "nothing"}.`]),
      ...(gas && target && gas > target ? [`${name} costs ${gas}, over its target of ${target}.`] : []),
    ];
  });
}

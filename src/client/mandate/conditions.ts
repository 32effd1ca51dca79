// A mandate's conditions, as JSON and in words.
import { formatUsd } from "../../core/amounts.ts";
import { isWithinHours, nextOpening, WEEKDAYS } from "../../core/calendar.ts";
import type { Conditions, Hours, Sales, Unlisted } from "../../core/terms.ts";
import { listOf } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { zoneName } from "./budgets.ts";

interface Span {
  days: (typeof WEEKDAYS)[number][];
  from: string;
  to: string;
}

/** Null stands for a rule that is off. */
export interface ConditionsStatus {
  zone: string;
  /** `opensAt` is null while they are open. */
  hours: (Span & { opensAt: string | null }) | null;
  marketHoursOnly: boolean;
  unlisted: Unlisted;
  unlistedPerPaymentUsd: string | null;
  reserveUsd: string | null;
  maxShareBps: number | null;
  sales: Sales;
  requireReference: boolean;
}

const clock = (minutes: number): string =>
  [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");

export const spanOf = ({ weekdays, from, to }: Hours): Span => ({
  days: WEEKDAYS.filter((_, bit) => (weekdays >> bit) & 1),
  from: clock(from),
  to: clock(to),
});

/** "09:00 to 17:00 on Mon and Tue". */
export function spanInWords({ days, from, to }: Span): string {
  const named = days.map((day) => day.replace(/^./, (initial) => initial.toUpperCase()));
  return `${from} to ${to} ${days.length === WEEKDAYS.length ? "every day" : `on ${listOf(named)}`}`;
}

export function conditionsStatus(conditions: Conditions, now: number): ConditionsStatus {
  const { zone, openHours, marketHoursOnly, unlisted, unlistedPerPayment, reserve, shareBps, sales } = conditions;
  const opensAt = isWithinHours(zone, openHours, now) ? null : isoTime(nextOpening(zone, openHours, now));
  return {
    zone: zoneName(zone),
    hours: openHours.weekdays === 0 ? null : { ...spanOf(openHours), opensAt },
    marketHoursOnly,
    unlisted,
    unlistedPerPaymentUsd: unlisted === "denied" ? null : formatUsd(unlistedPerPayment),
    reserveUsd: reserve === 0n ? null : formatUsd(reserve),
    maxShareBps: shareBps || null,
    sales,
    requireReference: conditions.requireReference,
  };
}

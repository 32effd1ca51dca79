// Which days a statement covers, and on whose clock.
import { z } from "zod";
import type { Ledger } from "../../audit/ledger.ts";
import { parseZone, timeOfLocal, zoneOf } from "../../core/calendar.ts";
import { InputError } from "../../core/errors.ts";
import { NO_CONDITIONS, type Zone } from "../../core/terms.ts";
import { quote } from "../../core/text.ts";
import { DAY, secondsOf } from "../../core/time.ts";

/** With none of these, the whole life of the Covenant. */
export interface PeriodRequest {
  /** "2026-12". */
  month?: string;
  /** The first and the last day, as "2026-12-01". Both are included, and either may be left out. */
  from?: string;
  to?: string;
  /** An IANA name. By default the mandate's zone. */
  zone?: string;
}

/** Midnight at the start of a day, on a clock that shows UTC. */
function midnightOf(date: string, fault: string): number {
  if (z.iso.date().safeParse(date).success && date.startsWith("20")) return secondsOf(date);
  throw new InputError("BAD_TIME", fault);
}

/** The period on the zone's own clock. It throws on a request that names none. */
export function localPeriod({ month, from, to }: PeriodRequest): { start?: number; end?: number } {
  if (month !== undefined) {
    if ((from ?? to) !== undefined) {
      throw new InputError("USAGE", "A month and dates each name a period. Give one or the other.");
    }
    const start = midnightOf(`${month.trim()}-01`, `${quote(month)} is not a month. Write it as 2026-12.`);
    const date = new Date(start * 1000);
    return { start, end: Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1) / 1000 };
  }
  const [start, last] = [from, to].map((date) =>
    date === undefined ? date : midnightOf(date.trim(), `${quote(date)} is not a date. Write it as 2026-12-31.`),
  );
  if (start !== undefined && last !== undefined && last < start) {
    throw new InputError("BAD_TIME", `The period ends on ${to}, before it starts on ${from}. Swap the dates.`);
  }
  return { start, end: last && last + DAY };
}

/** The record has a zone's offsets only for its mandate's life, so a zone that has a real name is looked up afresh. */
function mandateZone({ entries }: Ledger, from: number, to: number): Zone {
  const { zone } = entries.findLast((entry) => entry.kind === "ConditionsSet")?.conditions ?? NO_CONDITIONS;
  try {
    return zoneOf(parseZone(zone.name), from, to);
  } catch {
    return zone;
  }
}

/** `start` is the period's first second, and `end` the first after it. */
export function periodOf(ledger: Ledger, request: PeriodRequest): { zone: Zone; start?: number; end?: number } {
  const { start, end } = localPeriod(request);
  const times = [start, end, ledger.entries[0]?.time, ledger.time].filter((time) => time !== undefined);
  const span = [Math.min(...times) - DAY, Math.max(...times) + DAY] as const;
  const zone = request.zone === undefined ? mandateZone(ledger, ...span) : zoneOf(parseZone(request.zone), ...span);
  return { zone, start: start && timeOfLocal(zone, start), end: end && timeOfLocal(zone, end) };
}

// Time zones and calendar periods, as the contract counts them. "Local" times are Unix seconds plus the zone's offset.
import { InputError } from "./errors.ts";
import { type Hours, NEVER, type Period, type Zone } from "./terms.ts";
import { quote } from "./text.ts";
import { DAY, MINUTE } from "./time.ts";

export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;

const WEEK = 7 * DAY;
const MONTHS_IN = { month: 1, quarter: 3, year: 12 };

const clockOf = (timeZone: string) => new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });

/** An IANA zone's name, as `Intl` spells it. */
export function parseZone(text: string): string {
  try {
    return clockOf(text.trim()).resolvedOptions().timeZone;
  } catch (cause) {
    const message = `${quote(text)} is not a time zone. Give an IANA name, such as America/New_York.`;
    throw new InputError("BAD_ZONE", message, { cause });
  }
}

/** An IANA zone's offsets between two times. */
export function zoneOf(name: string, from: number, to: number): Zone {
  const clock = clockOf(name);
  const offsetOn = (time: number): number => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(clock.format(time * 1000)) ?? [];
    return (Number(hours) * 60 + Number(minutes)) * (sign === "-" ? -1 : 1);
  };
  const changes = [];
  // No zone changes its clocks twice in a week.
  for (let start = from; start < to; start += WEEK) {
    let [before, at] = [start, Math.min(start + WEEK, to)];
    const offset = offsetOn(at);
    if (offset === offsetOn(before)) continue;
    while (at - before > 1) {
      const middle = Math.floor((before + at) / 2);
      if (offsetOn(middle) === offset) at = middle;
      else before = middle;
    }
    changes.push({ since: at, offset });
  }
  return { name, offset: offsetOn(from), changes };
}

export const localTime = (zone: Zone, time: number): number =>
  time + MINUTE * (zone.changes.findLast(({ since }) => since <= time) ?? zone).offset;

/** The first moment at which the zone's clocks show `local` or later. */
export function timeOfLocal({ offset, changes }: Zone, local: number): number {
  let time = local - offset * MINUTE;
  for (const change of changes) if (time >= change.since) time = Math.max(change.since, local - change.offset * MINUTE);
  return time;
}

/** From 0 for Monday. */
const weekdayOf = (local: number): number => (Math.floor(local / DAY) + 3) % 7;

/** When the period that holds `time` starts, and when the next one does. */
export function periodAround(zone: Zone, period: Period, time: number): { startsAt: number; endsAt: number } {
  if (period === "life") return { startsAt: 0, endsAt: NEVER };
  // Where clocks go back, the calendar waits for them.
  const lastMoments = zone.changes.filter(({ since }) => since <= time).map(({ since }) => since - 1);
  const local = Math.max(...[time, ...lastMoments].map((moment) => localTime(zone, moment)));
  const [midnight, date] = [local - (local % DAY), new Date(local * 1000)];
  const boundary = (ahead: number): number => {
    if (period === "day") return midnight + ahead * DAY;
    if (period === "week") return midnight - weekdayOf(local) * DAY + ahead * WEEK;
    const months = MONTHS_IN[period];
    return Date.UTC(date.getUTCFullYear(), (Math.floor(date.getUTCMonth() / months) + ahead) * months) / 1000;
  };
  return { startsAt: timeOfLocal(zone, boundary(0)), endsAt: timeOfLocal(zone, boundary(1)) };
}

export function isWithinHours(zone: Zone, { weekdays, from, to }: Hours, time: number): boolean {
  const sinceOpening = localTime(zone, time) - from * MINUTE;
  const length = (to - from) * MINUTE + (to > from ? 0 : DAY);
  return weekdays === 0 || (((weekdays >> weekdayOf(sinceOpening)) & 1) === 1 && sinceOpening % DAY < length);
}

/** The first moment from `time` on that is within the hours. */
export function nextOpening(zone: Zone, hours: Hours, time: number): number {
  const local = localTime(zone, time);
  const today = local - (local % DAY) + hours.from * MINUTE;
  // Two weeks, since a change of clocks can skip one opening, or bring it back.
  const openings = Array.from({ length: 15 }, (_, days) => timeOfLocal(zone, today + days * DAY));
  const moments = [time, ...openings, ...zone.changes.map(({ since }) => since)];
  return Math.min(...moments.filter((moment) => moment >= time && isWithinHours(zone, hours, moment)));
}

import { DAY, HOUR, MINUTE, secondsOf } from "./time.ts";

/** The regular NYSE session at one moment. While the market is closed, `endsAt` is the last close. */
export interface TradingSession {
  open: boolean;
  endsAt: number;
  lastCloseAt: number;
}

const [SUNDAY, MONDAY, THURSDAY, SATURDAY] = [0, 1, 4, 6];

// A day is a calendar date, counted from 1970-01-01.
const dayOf = (year: number, month: number, date: number): number => Date.UTC(year, month - 1, date) / 1000 / DAY;
const dateOf = (day: number): Date => new Date(day * DAY * 1000);
const weekdayOf = (day: number): number => dateOf(day).getUTCDay();
const firstFrom = (day: number, weekday: number): number => day + ((weekday - weekdayOf(day) + 7) % 7);

/** Closures that no rule predicts: Hurricane Sandy and two national days of mourning. */
const UNSCHEDULED = ["2012-10-29", "2012-10-30", "2018-12-05", "2025-01-09"].map((date) => secondsOf(date) / DAY);

/** Gauss's computus, with Lichtenberg's correction. */
function easter(year: number): number {
  const century = Math.floor(year / 100);
  const solar = Math.floor((3 * century + 3) / 4);
  const moon = (19 * (year % 19) + 15 + solar - Math.floor((8 * century + 13) / 25)) % 30;
  const fullMoon = dayOf(year, 3, 21) + moon - Math.floor((moon + Math.floor((year % 19) / 11)) / 29);
  return firstFrom(fullMoon + 1, SUNDAY);
}

const observed = (day: number): number =>
  weekdayOf(day) === SATURDAY ? day - 1 : weekdayOf(day) === SUNDAY ? day + 1 : day;

const thanksgiving = (year: number): number => firstFrom(dayOf(year, 11, 22), THURSDAY);

/** Each date is looked up in its own year's list, so a Saturday New Year's Day closes nothing, as the NYSE has it. */
const holidays = (year: number): number[] => [
  observed(dayOf(year, 1, 1)),
  firstFrom(dayOf(year, 1, 15), MONDAY),
  firstFrom(dayOf(year, 2, 15), MONDAY),
  easter(year) - 2,
  firstFrom(dayOf(year, 5, 25), MONDAY),
  ...(year >= 2022 ? [observed(dayOf(year, 6, 19))] : []),
  observed(dayOf(year, 7, 4)),
  firstFrom(dayOf(year, 9, 1), MONDAY),
  thanksgiving(year),
  observed(dayOf(year, 12, 25)),
  ...UNSCHEDULED,
];

/** On a Friday, July 3 and December 24 are the observed holiday instead. */
const halfDays = (year: number): number[] => [dayOf(year, 7, 3), thanksgiving(year) + 1, dayOf(year, 12, 24)];

/** Made at first use, since it loads the time zones. */
let newYorkHour: Intl.DateTimeFormat | undefined;

/** Opening and closing time of a day, or null where the market stays shut. */
function hoursOf(day: number): { opensAt: number; closesAt: number } | null {
  const year = dateOf(day).getUTCFullYear();
  if (weekdayOf(day) === SATURDAY || weekdayOf(day) === SUNDAY || holidays(year).includes(day)) return null;
  const noonUtc = day * DAY + 12 * HOUR;
  newYorkHour ??= new Intl.DateTimeFormat("en-US", { timeZone: "America/New_York", hour: "numeric", hour12: false });
  const midnight = noonUtc - Number(newYorkHour.format(noonUtc * 1000)) * HOUR;
  return {
    opensAt: midnight + 9 * HOUR + 30 * MINUTE,
    closesAt: midnight + (halfDays(year).includes(day) ? 13 : 16) * HOUR,
  };
}

/**
 * The NYSE session at a Unix time, by rule. It is open from 09:30 New York time until, but not at, the close.
 *
 * @example sessionAt(secondsOf("2026-11-27T18:01:00Z")).open // false: the day after Thanksgiving ends at 13:00
 */
export function sessionAt(seconds: number): TradingSession {
  // A session never crosses midnight UTC, so the UTC date is its date.
  const today = Math.floor(seconds / DAY);
  let lastCloseAt = Infinity;
  for (let day = today; lastCloseAt > seconds; day--) lastCloseAt = hoursOf(day)?.closesAt ?? Infinity;
  const hours = hoursOf(today);
  return hours && hours.opensAt <= seconds && seconds < hours.closesAt
    ? { open: true, endsAt: hours.closesAt, lastCloseAt }
    : { open: false, endsAt: lastCloseAt, lastCloseAt };
}

/** The first opening bell after a Unix time. */
export function nextOpenAt(seconds: number): number {
  let opensAt = -Infinity;
  for (let day = Math.floor(seconds / DAY); opensAt <= seconds; day++) opensAt = hoursOf(day)?.opensAt ?? -Infinity;
  return opensAt;
}

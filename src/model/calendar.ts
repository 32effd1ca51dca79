// Periods and hours in a zone. The model counts days itself, so that a slip in the library's would not go unseen.
import { type Hours, NEVER, type Period, type Zone } from "../core/terms.ts";
import { DAY, MINUTE } from "../core/time.ts";

/** The end of a period, and the local time that it stands for: the start of the next. */
export interface Turn {
  at: number;
  local: number;
}

/** The stretches of time over which the zone's clocks run evenly. `ahead` is in seconds. */
const stretchesOf = ({ offset, changes }: Zone) =>
  [{ since: -Infinity, offset }, ...changes].map((change, index) => ({
    from: change.since,
    until: changes[index]?.since ?? Infinity,
    ahead: change.offset * MINUTE,
  }));

/** The last local time that each stretch has shown by `now`. The final one is what the clocks show. */
const timesShown = (zone: Zone, now: number): number[] =>
  stretchesOf(zone)
    .filter(({ from }) => from <= now)
    .map(({ until, ahead }) => Math.min(now, until - 1) + ahead);

/** The first moment at which the clocks show `local`, or have jumped past it. */
function firstShowing(zone: Zone, local: number): number {
  const moments = stretchesOf(zone).map(({ from, until, ahead }) => ({ at: Math.max(from, local - ahead), until }));
  return Math.min(...moments.filter(({ at, until }) => at < until).map(({ at }) => at));
}

/** Monday is 0. Day 0, 1 January 1970, was a Thursday. */
const weekdayOf = (day: number): number => (day + 3) % 7;

const MONTHS_IN = { month: 1, quarter: 3, year: 12 };

function startOfNext(period: Exclude<Period, "life">, local: number): number {
  const day = Math.floor(local / DAY);
  if (period === "day") return (day + 1) * DAY;
  if (period === "week") return (day + 7 - weekdayOf(day)) * DAY;
  const [date, months] = [new Date(local * 1000), MONTHS_IN[period]];
  return Date.UTC(date.getUTCFullYear(), (Math.floor(date.getUTCMonth() / months) + 1) * months) / 1000;
}

/** The running period's end. `fixed` is what it was when the conditions were last set, if a budget had used it. */
export function nextTurn(zone: Zone, period: Period, now: number, fixed?: Turn): Turn {
  if (period === "life") return { at: NEVER, local: NEVER };
  if (fixed && now < fixed.at) return fixed;
  const local = startOfNext(period, Math.max(fixed?.local ?? 0, ...timesShown(zone, now)));
  return { at: firstShowing(zone, local), local };
}

export function isOpen(zone: Zone, { weekdays, from, to }: Hours, now: number): boolean {
  if (weekdays === 0) return true;
  const local = timesShown(zone, now).at(-1) ?? now;
  const today = Math.floor(local / DAY);
  return [today - 1, today].some((day) => {
    const [opens, closes] = [day * DAY + from * MINUTE, (to < from ? day + 1 : day) * DAY + to * MINUTE];
    return (weekdays >> weekdayOf(day)) % 2 === 1 && opens <= local && local < closes;
  });
}

import { DAY, HOUR, MINUTE, secondsOf } from "../../core/time.ts";
import { NUMBER, numberOf } from "./amounts.ts";
import { Fault, type Lexeme, lexeme, type Meaning, type Tag } from "./token.ts";

// Dates are read in UTC.
const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const PERIODS = ["day", "week", "month", "quarter", "year"];
const NAMED_DAYS: [name: string, month: number, date: number][] = [
  ["christmas eve", 11, 24],
  ["christmas(?: day)?", 11, 25],
  ["new year'?s eve", 11, 31],
  ["new year(?:'?s(?: day)?)?", 0, 1],
];
const SECONDS: Record<string, number> = { s: 1, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY, f: 14 * DAY };

const MONTH = `(${MONTHS.join("|")}|(?:sept|${MONTHS.map((name) => name.slice(0, 3)).join("|")})(?:\\.(?= \\d))?)`;
const DATE = "(\\d\\d?)(?:st|nd|rd|th)?";
const YEAR = "(?:,? (\\d{4})(?![.,]?\\d| ?(?:dollars|usd|bucks|trades|payments)))?";
const CLOCK = "(?:,? (?:at )?(\\d\\d?):(\\d\\d) ?(?:utc|gmt|z))?";
const UNIT = "(sec(?:ond)?s?|min(?:ute)?s?|hours?|hrs?|h|days?|d|weeks?|wks?|fortnights?|months?|years?|yrs?)";
const PERIOD = `(${PERIODS.join("|")})`;
const END_OF = "(?:the )?end of (?:the |this )?";

const dateAt = (seconds: number): Date => new Date(seconds * 1000);
const midnight = (year: number, month: number, date = 1): number => Date.UTC(year, month, date) / 1000;
const startOfDay = (seconds: number): number => seconds - (seconds % DAY);
const monthOf = (name = ""): number => MONTHS.findIndex((month) => month.startsWith(name.slice(0, 3).toLowerCase()));

const stretch = (start: number, length = 0): Meaning => ({
  tag: "date",
  value: BigInt(start),
  through: BigInt(start + length),
});

/** The same date some months on, or the last day of a shorter month. */
function addMonths(now: number, months: number): number {
  const today = dateAt(now);
  const [year, month] = [today.getUTCFullYear(), today.getUTCMonth() + months];
  return Math.min(midnight(year, month, today.getUTCDate()), midnight(year, month + 1, 0)) + (now % DAY);
}

function endOfLength(count: string | undefined, unit: string, now: number): bigint {
  if (!/^(mo|y)/.test(unit)) return BigInt(now) + numberOf(count, BigInt(SECONDS[unit.charAt(0)] ?? 1), "one second");
  const months = numberOf(count, unit.startsWith("y") ? 12n : 1n, "one month");
  if (months > 1200n) throw new Fault("that is longer than a mandate may last. Give a shorter time.");
  return BigInt(addMonths(now, Number(months)));
}

function endOfPeriod(period: string, now: number): number {
  const today = dateAt(now);
  if (period === "day") return startOfDay(now) + DAY;
  if (period === "week") return startOfDay(now) + (7 - ((today.getUTCDay() + 6) % 7)) * DAY;
  const months = period === "year" ? 12 : period === "quarter" ? 3 : 1;
  return midnight(today.getUTCFullYear(), (Math.floor(today.getUTCMonth() / months) + 1) * months);
}

/** A date with no year is the next one of its name. */
function calendarDate(now: number, month: number, date: number, [year, hour, minute]: (string | undefined)[]): Meaning {
  const thisYear = dateAt(now).getUTCFullYear();
  const start = midnight(Number(year ?? thisYear + Number(midnight(thisYear, month, date) + DAY <= now)), month, date);
  if (dateAt(start).getUTCMonth() !== month || Number(hour) > 23 || Number(minute) > 59) {
    throw new Fault("there is no such date. Write it as year-month-day, such as 2027-03-01.");
  }
  return hour ? stretch(start + Number(hour) * HOUR + Number(minute) * MINUTE) : stretch(start, DAY);
}

function wholeMonth(now: number, month: number, year?: string): [start: number, end: number] {
  const today = dateAt(now);
  const inYear = Number(year ?? today.getUTCFullYear() + Number(month < today.getUTCMonth()));
  return [midnight(inYear, month), midnight(inYear, month + 1)];
}

const length = (tag: Tag, source: string): Lexeme =>
  lexeme(`${source} ?${UNIT}`, ([, count, unit = ""], now) => ({
    tag,
    value: endOfLength(count, unit.toLowerCase(), now),
  }));

export const TIMES: Lexeme[] = [
  length("length", `(${NUMBER})`),
  length("length", "(?<=(?:lasts?|expiry|expires|duration|term|window):? )(an?(?= ))"),
  length("forLength", `(?:for|over|within|during) (?:only |just |a period of )?(${NUMBER}|an?(?= ))`),
  length("forLength", `(?:(?:for|over|within|during|in) the (?:next|coming)|next(?= ${NUMBER}))(?: (${NUMBER}))?`),
  length("inLength", `in (${NUMBER}|an?(?= ))`),
  length("afterLength", `after (${NUMBER}|an?(?= ))`),
  lexeme(`today|(?:this|(?:the )?(?:rest|remainder) of (?:the|this)) ${PERIOD}`, ([, period = "day"], now) => ({
    tag: "forLength",
    value: BigInt(endOfPeriod(period.toLowerCase(), now)),
  })),

  lexeme(`${END_OF}${PERIOD}|${PERIOD} end|(?<=(?:until|till|at) )midnight(?: utc)?`, ([, period, same], now) =>
    stretch(endOfPeriod((period ?? same ?? "day").toLowerCase(), now)),
  ),
  lexeme(`(?:during|throughout|(?:the )?(?:rest|remainder) of) ${MONTH}`, ([, month], now) => {
    const [start, end] = wholeMonth(now, monthOf(month));
    if (start > now) throw new Fault("a mandate starts at once, and that month has not begun. Give only its end.");
    return { tag: "forLength", value: BigInt(end) };
  }),
  lexeme(`${END_OF}next ${PERIOD}`, ([, period = ""], now) =>
    stretch(endOfPeriod(period.toLowerCase(), endOfPeriod(period.toLowerCase(), now))),
  ),
  lexeme("eo([dwmqy])", ([, initial = ""], now) =>
    stretch(endOfPeriod(PERIODS.find((period) => period.startsWith(initial.toLowerCase())) ?? "", now)),
  ),
  lexeme(`${END_OF}q([1-4])${YEAR}`, ([, quarter, year], now) =>
    stretch(wholeMonth(now, 3 * Number(quarter) - 1, year)[1]),
  ),
  ...NAMED_DAYS.map(([name, month, date]) => lexeme(name, (_match, now) => calendarDate(now, month, date, []))),
  lexeme(`${END_OF}${MONTH}${YEAR}`, ([, month, year], now) => stretch(wholeMonth(now, monthOf(month), year)[1])),
  lexeme(`${END_OF}(20\\d\\d)`, ([, year]) => stretch(midnight(Number(year) + 1, 0))),
  lexeme(`(?<=(?:until|till|through|before|after) )${MONTH}${YEAR}`, ([, month, year], now) => {
    const [start, end] = wholeMonth(now, monthOf(month), year);
    return stretch(start, end - start);
  }),
  lexeme("tomorrow", (_match, now) => stretch(startOfDay(now) + DAY, DAY)),
  lexeme(`(?:this )?(${WEEKDAYS.join("|")})(?!')`, ([, name = ""], now) => {
    const ahead = (WEEKDAYS.indexOf(name.toLowerCase()) + 7 - dateAt(now).getUTCDay()) % 7;
    return stretch(startOfDay(now) + ahead * DAY, DAY);
  }),
  lexeme(`${MONTH} (?:the )?${DATE}${YEAR}${CLOCK}`, ([, month, date, ...rest], now) =>
    calendarDate(now, monthOf(month), Number(date), rest),
  ),
  lexeme(`${DATE} (?:of )?${MONTH}${YEAR}${CLOCK}`, ([, date, month, ...rest], now) =>
    calendarDate(now, monthOf(month), Number(date), rest),
  ),
  lexeme(`(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)${CLOCK}`, ([, year, month, date, ...clock], now) =>
    calendarDate(now, Number(month) - 1, Number(date), [year, ...clock]),
  ),
  lexeme(`(\\d\\d?)[-/.](\\d\\d?)[-/.](\\d{4})${CLOCK}`, ([, first, second, ...rest], now) => {
    const [month, date] = [Math.min(Number(first), Number(second)), Math.max(Number(first), Number(second))];
    if (date <= 12 && date !== month) {
      throw new Fault("the day and the month could be either way round. Write year-month-day, such as 2027-03-01.");
    }
    return calendarDate(now, month - 1, date, rest);
  }),
  lexeme(
    "(\\d{4})-(\\d\\d)-(\\d\\d)T([0-2]\\d):([0-5]\\d)(?::[0-5]\\d)?(?:Z|[+-][01]\\d:[0-5]\\d)",
    ([time, year, month, date, ...clock], now) => {
      calendarDate(now, Number(month) - 1, Number(date), [year, ...clock]);
      return stretch(secondsOf(time.toUpperCase()));
    },
  ),
];

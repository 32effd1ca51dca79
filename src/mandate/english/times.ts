import { quote } from "../../core/text.ts";
import { DAY, HOUR, MINUTE, secondsOf } from "../../core/time.ts";
import { NUMBER, numberOf } from "./amounts.ts";
import { OTHER_DAYS } from "./patterns.ts";
import { type Clock, Fault, type Wording, wording, type Meaning, type Tag } from "./lexeme.ts";

// Dates are worked out in local time, and turned into Unix time last.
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
const CLOCK = "(?:,? (?:at )?(\\d\\d?)(?::(\\d\\d)|(?= ?[ap]m))(?: ?([ap]m))?(?: ?(utc|gmt|z))?(?! ?(?:-|to\\b|\\d)))?";
const UNIT =
  "(sec(?:ond)?s?|min(?:ute)?s?|hours?|hrs?|h|days?|d|weeks?|wks?|fortnights?|months?|mos?|quarters?|years?|yrs?)";
const PERIOD = `(${PERIODS.join("|")})`;
const END_OF =
  "(?:the )?(?:end|close|last day(?= of (?!each|every|the month))) (?:of )?(?:the |this )?(?:current |calendar )?";
const QUARTER = "(?:q([1-4])|(?:the )?(first|second|third|fourth) quarter)(?: of(?= 20))?";
const DURING = "(?:for|in|during|throughout|over|across|covers?|covering)(?: (?:all|the whole|the month) of)?";
/** How far ahead a named month, quarter or year may begin, since the mandate does not wait for it. */
const LONGEST_LEAD = 62 * DAY;

const dateAt = (seconds: number): Date => new Date(seconds * 1000);
const midnight = (year: number, month: number, date = 1): number => Date.UTC(year, month, date) / 1000;
const startOfDay = (seconds: number): number => seconds - (seconds % DAY);
const monthOf = (name = ""): number => MONTHS.findIndex((month) => month.startsWith(name.slice(0, 3).toLowerCase()));

const stretch = ({ timeOf }: Pick<Clock, "timeOf">, start: number, length = 0): Meaning => ({
  tag: "date",
  value: BigInt(timeOf(start)),
  through: BigInt(timeOf(start + length)),
});

const IN_UTC = { timeOf: (time: number) => time };

/** "For January", "in Q1 2027". */
function during(words: string, clock: Clock, [start, end]: [number, number]): Meaning {
  if (start > clock.local + LONGEST_LEAD) {
    throw new Fault(
      'a mandate starts at once, and that time is far off. Apply it later, or write "until" and its end.',
    );
  }
  const note = `A mandate starts when it is applied, so ${quote(words)} sets only its end.`;
  return { tag: "forLength", value: BigInt(clock.timeOf(end)), ...(start > clock.local && { note }) };
}

/** The same date some months on, or the last day of a shorter month. */
function addMonths(now: number, months: number): number {
  const today = dateAt(now);
  const [year, month] = [today.getUTCFullYear(), today.getUTCMonth() + months];
  return Math.min(midnight(year, month, today.getUTCDate()), midnight(year, month + 1, 0)) + (now % DAY);
}

function endOfLength(count: string | undefined, unit: string, { now }: Clock): bigint {
  if (!/^(mo|y|q)/.test(unit)) return BigInt(now) + numberOf(count, BigInt(SECONDS[unit.charAt(0)] ?? 1), "one second");
  const months = numberOf(count, unit.startsWith("y") ? 12n : unit.startsWith("q") ? 3n : 1n, "one month");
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
function calendarDate(clock: Clock, month: number, date: number, rest: (string | undefined)[]): Meaning {
  const [year, hour, minute = "0", half, utc] = rest;
  const thisYear = dateAt(clock.local).getUTCFullYear();
  const isPast = midnight(thisYear, month, date) + DAY <= clock.local;
  const start = midnight(Number(year ?? thisYear + Number(isPast)), month, date);
  if (dateAt(start).getUTCMonth() !== month || Number(hour) > (half ? 12 : 23) || Number(minute) > 59) {
    throw new Fault("there is no such date. Write it as year-month-day, such as 2027-03-01.");
  }
  if (!hour) return stretch(clock, start, DAY);
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  return stretch(utc ? IN_UTC : clock, start + hours * HOUR + Number(minute) * MINUTE);
}

function wholeMonth(now: number, month: number, year?: string): [start: number, end: number] {
  const today = dateAt(now);
  const inYear = Number(year ?? today.getUTCFullYear() + Number(month < today.getUTCMonth()));
  return [midnight(inYear, month), midnight(inYear, month + 1)];
}

function wholeQuarter(now: number, [digit, word, year]: (string | undefined)[]): [start: number, end: number] {
  const quarter = digit ? Number(digit) : ["first", "second", "third", "fourth"].indexOf(word?.toLowerCase() ?? "") + 1;
  const [, end] = wholeMonth(now, 3 * quarter - 1, year);
  return [addMonths(end, -3), end];
}

const between = (clock: Clock, [start, end]: [number, number]): Meaning => stretch(clock, start, end - start);

const length = (tag: Tag, source: string): Wording =>
  wording(`${source} ?${UNIT}`, ([, count, unit = ""], clock) => ({
    tag,
    value: endOfLength(count, unit.toLowerCase(), clock),
  }));

const AFTER_UNTIL = "(?<=(?:until|till|til|through|thru|before|after|now and|now to) )";

export const TIMES: Wording[] = [
  length("length", `(${NUMBER})`),
  length("length", "(?<=(?:lasts?|expiry|expires|duration|term|window|runs?|valid|it|give this):? )(an?(?= ))"),
  length(
    "forLength",
    `(?!(?<=(?:most|max|maximum|limit|cap) )for (?:one|a) )(?:for|over|within|during) (?:only |just |a period of |exactly |an? (?=\\d))?(?!(?:a|one) quarter of (?:my|the|our))(${NUMBER}|an?(?= ))(?: full| whole)?`,
  ),
  length("forLength", `(?:(?:for|over|within|during|in) the (?:next|coming)|next(?= ${NUMBER}))(?: (${NUMBER}))?`),
  length(
    "inLength",
    `(?<=(?:duplicat|repeat|same|identical|match)[^.;]{0,80})(?:from|in|within|over|during) the (?:last|past|previous|prior|preceding|same)(?: (${NUMBER}))?`,
  ),
  length("inLength", `in (${NUMBER}|an?(?= ))`),
  length("afterLength", `after (${NUMBER}|an?(?= ))`),
  wording(
    `today|(?!${OTHER_DAYS})(?:(?:through|until) )?(?:the )?(?:rest|remainder) of (?:the|this) ${PERIOD}|this (?:calendar )?${PERIOD}(?:'s)?`,
    ([, rest, period = rest ?? "day"], { local, timeOf }) => ({
      tag: "forLength",
      value: BigInt(timeOf(endOfPeriod(period.toLowerCase(), local))),
    }),
  ),
  wording(
    `(?:${DURING}|(?:the )?(?:rest|remainder) of) ${MONTH}${YEAR}(?! (?:the )?\\d| (?:be|not|pay|spend|buy|trade)\\b)`,
    ([words, month, year], clock) => during(words, clock, wholeMonth(clock.local, monthOf(month), year)),
  ),
  wording(
    `(?:between|from|for) ${MONTH}${YEAR} (?:and|to|through|thru) ${MONTH}${YEAR}(?! \\d)`,
    ([words, first, same, last, year], clock) =>
      during(words, clock, [
        wholeMonth(clock.local, monthOf(first), same)[0],
        wholeMonth(clock.local, monthOf(last), year ?? same)[1],
      ]),
  ),
  wording(`${AFTER_UNTIL}${QUARTER}${YEAR}`, ([, ...quarter], clock) =>
    between(clock, wholeQuarter(clock.local, quarter)),
  ),
  wording(`(?:${DURING} )?${QUARTER}${YEAR}`, ([words, ...quarter], clock) =>
    during(words, clock, wholeQuarter(clock.local, quarter)),
  ),
  wording(`(?:${DURING}|through) (?:the first half of|h1) (20[2-9]\\d)`, ([words, year], clock) =>
    during(words, clock, [midnight(Number(year), 0), midnight(Number(year), 6)]),
  ),
  wording(
    `(?:${DURING}|(?:the )?(?:rest|remainder) of) (?:calendar (?:year )?)?(20[2-9]\\d)(?![.,/-]?\\d| ?(?:dollars|usd|bucks))`,
    ([words, year], clock) => during(words, clock, [midnight(Number(year), 0), midnight(Number(year) + 1, 0)]),
  ),

  wording(
    `${END_OF}${PERIOD}|(?:(?<=(?:until|till|when|before) )th(?:e|is) )?${PERIOD}(?:'s)? (?:ends?|is (?:out|over|up))|(?<=(?:until|till|at) )midnight( utc)?`,
    ([, period, same, utc], clock) =>
      utc
        ? stretch(IN_UTC, endOfPeriod("day", clock.now))
        : stretch(clock, endOfPeriod((period ?? same ?? "day").toLowerCase(), clock.local)),
  ),
  wording(`when th(?:e|is) ${PERIOD} (?:does|ends|is (?:over|up|out))`, ([, period = ""], clock) =>
    stretch(clock, endOfPeriod(period.toLowerCase(), clock.local)),
  ),
  wording(`${END_OF}next ${PERIOD}`, ([, period = ""], clock) =>
    stretch(clock, endOfPeriod(period.toLowerCase(), endOfPeriod(period.toLowerCase(), clock.local))),
  ),
  wording("eo([dwmqy])", ([, initial = ""], clock) =>
    stretch(clock, endOfPeriod(PERIODS.find((period) => period.startsWith(initial.toLowerCase())) ?? "", clock.local)),
  ),
  wording(`${END_OF}${QUARTER}${YEAR}`, ([, ...quarter], clock) =>
    stretch(clock, wholeQuarter(clock.local, quarter)[1]),
  ),
  ...NAMED_DAYS.map(([name, month, date]) => wording(name, (_match, clock) => calendarDate(clock, month, date, []))),
  wording(`${END_OF}(?:next )?${MONTH}${YEAR}(?: next year)?(?! \\d)`, ([words, month, year], clock) => {
    const nextYear = /next year/i.test(words) ? String(dateAt(clock.local).getUTCFullYear() + 1) : undefined;
    return stretch(clock, wholeMonth(clock.local, monthOf(month), year ?? nextYear)[1]);
  }),
  wording(`(?:${END_OF}(?:(?:the )?year )?|year end |eoy )(20\\d\\d)`, ([, year], clock) =>
    stretch(clock, midnight(Number(year) + 1, 0)),
  ),
  wording(`${AFTER_UNTIL}(?:next )?${MONTH}${YEAR}`, ([, month, year], clock) =>
    between(clock, wholeMonth(clock.local, monthOf(month), year)),
  ),
  wording(`${AFTER_UNTIL}(20[2-9]\\d)(?![.,/-]?\\d)`, ([, year], clock) =>
    between(clock, [midnight(Number(year), 0), midnight(Number(year) + 1, 0)]),
  ),
  wording("tomorrow", (_match, clock) => stretch(clock, startOfDay(clock.local) + DAY, DAY)),
  wording(`(?:this )?(${WEEKDAYS.join("|")})(?!')`, ([, name = ""], clock) => {
    const ahead = (WEEKDAYS.indexOf(name.toLowerCase()) + 7 - dateAt(clock.local).getUTCDay()) % 7;
    return stretch(clock, startOfDay(clock.local) + ahead * DAY, DAY);
  }),
  wording(`${MONTH} (?:the )?${DATE}${YEAR}${CLOCK}`, ([, month, date, ...rest], clock) =>
    calendarDate(clock, monthOf(month), Number(date), rest),
  ),
  wording(`${DATE} (?:of )?${MONTH}${YEAR}${CLOCK}`, ([, date, month, ...rest], clock) =>
    calendarDate(clock, monthOf(month), Number(date), rest),
  ),
  wording(`(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)${CLOCK}`, ([, year, month, date, ...time], clock) =>
    calendarDate(clock, Number(month) - 1, Number(date), [year, ...time]),
  ),
  wording(`(\\d\\d?)[-/.](\\d\\d?)[-/.](\\d{4})${CLOCK}`, ([, first, second, ...rest], clock) => {
    const [month, date] = [Math.min(Number(first), Number(second)), Math.max(Number(first), Number(second))];
    if (date <= 12 && date !== month) {
      throw new Fault("the day and the month could be either way round. Write year-month-day, such as 2027-03-01.");
    }
    return calendarDate(clock, month - 1, date, rest);
  }),
  wording(
    "(\\d{4})-(\\d\\d)-(\\d\\d)T([0-2]\\d):([0-5]\\d)(?::[0-5]\\d)?(?:Z|[+-][01]\\d:[0-5]\\d)",
    ([iso, year, month, date, ...time], clock) => {
      calendarDate(clock, Number(month) - 1, Number(date), [year, ...time]);
      return stretch(IN_UTC, secondsOf(iso.toUpperCase()));
    },
  ),
];

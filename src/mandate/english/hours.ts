// Calendar periods, weekdays, times of day and time zones.
import { parseZone, WEEKDAYS } from "../../core/calendar.ts";
import { messageOf } from "../../core/errors.ts";
import type { Period } from "../../core/terms.ts";
import { quote } from "../../core/text.ts";
import { Fault, type Wording, wording, wordings, type Meaning, phrases } from "./lexeme.ts";
import { EVERY } from "./patterns.ts";

export const ALL_WEEK = 0b111_1111n;
export const WORKING_WEEK = 0b001_1111n;
export const MINUTES_A_DAY = 1_440n;

const DAY_NAME = "(?:mon|tue(?:s)?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?\\b";
const TO = "(?:\\x20?[-—]\\x20?| (?:to|through|thru|until|till?) )";
const AND = "(?:,? (?:and|or|&) |,\\x20?|\\x20?/\\x20?)";
const DAY_RANGE = `${DAY_NAME}(?:${TO}${DAY_NAME})?`;
const PART_OF_DAY = "(?: (?:morning|afternoon|evening))?";
const NTH =
  "(?:(?:\\d\\d?(?:st|nd|rd|th)|first|last|fifteenth)(?: (?:business |working |trading )?day)?|start|beginning|end)";

const PERIOD_WORDS: [Period, noun: string, adverb: string][] = [
  ["week", "week|wk", "weekly|/w"],
  ["month", "month|mo|mth", "monthly|pcm|p/m|/m"],
  ["quarter", "quarter|qtr", "quarterly"],
  ["year", "year|yr|annum", "yearly|annual(?:ly)?"],
];

const schedule = (period: Period, words: string): Meaning => ({
  tag: "perPeriod",
  period,
  note: `A mandate permits, and does not act: ${quote(words)} is a budget for each ${period}, and an agent must still ask, on whatever day it chooses.`,
});

const PERIODS: Wording[] = [
  ...PERIOD_WORDS.flatMap(([period, noun, adverb]) =>
    wordings(
      [
        `(?<!\\bgive (?:it|this) (?=an? \\w+(?:[,.:;]|$)))(?:once )?${EVERY}(?:calendar |single |given )?(?:${noun})`,
        `(?:(?:in|over|during) (?:any|each|every|a single|a given|any one|any single|any given|a calendar|the same|the whole(?= month))|over the course of an?) (?:calendar )?(?:${noun})`,
        `(?<!\\b(?:expir[a-z]+|ends?|ending|stops?|lapses?|twice|again|duplicates?|repeats?|(?:duplicate|repeat) payments?):? )in (?:a|one) (?:${noun})`,
        `(?:${adverb})(?: basis)?`,
        `(?<=\\$[^.;]{1,40})(?:over|across|during) the (?:whole |entire |full )?(?:${noun})(?![ ]of)`,
        `(?<=(?:most|max|maximum|limit|cap) )for (?:one|a|any one|a single) (?:${noun})`,
        `(?:the|each|any) (?:${noun})'s`,
        `(?:the|one|any one|a single|a whole|the whole) (?:calendar )?(?:${noun})(?= (?:at|to|under|below|should|must|can|may|is|total|max|cap|limit|budget)(?:n't|not|'t)?\\b)(?<!\\b(?:of|for|in|after|lasts?|next|within) (?:the|one|a whole|the whole) \\w+)`,
        `(?:${noun})(?= (?:total|max|cap|limit|budget)\\b)`,
        `(?<=\\bno )(?:one |single |calendar |given )*(?:${noun})`,
        `(?<=^|\\n|[-*•] )(?:${noun})(?=:)`,
        `for the (?:whole |entire |full )?(?:${noun})`,
      ],
      { tag: "perPeriod", period },
    ),
  ),
  wording("(?:on a budget )?that never renews", () => ({ tag: "perPeriod", period: "life" })),
  wording(`(?:every|each) ${DAY_NAME}${PART_OF_DAY}(?!${TO}${DAY_NAME})`, ([words]) => schedule("week", words)),
  wording(`(?:(?:on|at) )?(?:the )?${NTH} of (?:(?:each|every) month|(?<!end of )the month)`, ([words]) =>
    schedule("month", words),
  ),
  wording(
    "(?<!(?:expir[a-z]+|ends?|stops?) )on the (?:\\d\\d?(?:st|nd|rd|th)|first)(?! (?:of|day|week|month|[a-z]+ \\d))",
    ([words]) => ({
      ...schedule("month", words),
    }),
  ),
];

const dayOf = (name: string): number => WEEKDAYS.findIndex((day) => name.toLowerCase().startsWith(day));

function daysOf(words: string): bigint {
  let bits = 0;
  for (const [, first = "", last = first] of words.matchAll(new RegExp(`(${DAY_NAME})(?:${TO}(${DAY_NAME}))?`, "gi"))) {
    for (let day = dayOf(first); ; day = (day + 1) % 7) {
      bits |= 1 << day;
      if (day === dayOf(last)) break;
    }
  }
  return BigInt(bits);
}

const namedDays = (source: string) => wording(source, ([words]) => ({ tag: "days", value: daysOf(words) }));

const DAYS: Wording[] = [
  namedDays(`(?:between )?${DAY_NAME}${TO}${DAY_NAME}(?:${AND}${DAY_RANGE})*`),
  namedDays(`${DAY_NAME}(?:${AND}${DAY_RANGE})+`),
  namedDays("(?:mon|tues|wednes|thurs|fri|satur|sun)days"),
  namedDays(`(?<=(?<!(?:expir[a-z]+|ends?|ending|stops?|lapses?|terminates?|out|off|down) )\\bon )${DAY_NAME}`),
  wording(
    `(?:every ?day|any day|daily|all days) (?:except|but)(?: on| for)? ${DAY_RANGE}(?:${AND}${DAY_RANGE})*`,
    ([words]) => ({
      tag: "days",
      value: ALL_WEEK & ~daysOf(words),
    }),
  ),
  ...wordings(
    phrases(
      `week ?days?, (?:business|working|work|trading) ?days?, (?:during )?the (?:work|working|business) ?week, during the week, m ?f, (?:tak(?:e|es|ing) )?(?:the )?weekends off`,
    ),
    { tag: "days", value: WORKING_WEEK },
  ),
  ...wordings(phrases(`(?:any|every) day of the week, (?:7|seven) days a week, all week, 24/7, around the clock`), {
    tag: "days",
    value: ALL_WEEK,
  }),
];

const HALF = "(?:[ap]\\.m\\.(?= [a-z]|,)|[ap]\\.?m\\b|o'clock|in the (?:morning|afternoon|evening)|at night)";
const TIME = `(?:\\d\\d?(?:[:.]\\d\\d)?(?: ?${HALF})?|noon|midday|midnight)`;
const SURE_TIME = `(?:\\d\\d?(?:[:.]\\d\\d)? ?${HALF}|\\d\\d?:\\d\\d|noon|midday)`;
const NO_UNIT =
  "(?![.,:/-]?\\d| ?(?:%|k\\b|dollars|usd|bucks|trades|payments|orders|times|days?\\b|weeks?\\b|months?\\b|(?:a|per) ))";

/** Minutes after midnight, and whether the words said which half of the day. */
function minuteOf(words: string): [minute: bigint, sure: boolean] {
  if (!/\d/.test(words)) return [/night/i.test(words) ? 0n : 720n, true];
  const [, hour = "", minute = "0", half = ""] = /(\d+)(?:[:.](\d\d))? ?(.*)/.exec(words) ?? [];
  const [early, late] = [/^a\.?m|morning/i.test(half), /^p\.?m|noon|evening|night/i.test(half)];
  const hours = early || late ? (BigInt(hour) % 12n) + (late ? 12n : 0n) : BigInt(hour);
  const minutes = hours * 60n + BigInt(minute);
  if (Number(minute) > 59 || minutes > MINUTES_A_DAY || ((early || late) && Number(hour) > 12)) {
    throw new Fault('there is no such time of day. Write, say, "9am to 5pm".');
  }
  return [minutes, early || late || /^(?:0|1[3-9]|2\d)/.test(hour)];
}

/** "9 to 5" is a working day, and "1 to 5pm" an afternoon. */
function spanOfDay(first: string, last: string): Meaning {
  let [[from, fromSure], [to, toSure]] = [minuteOf(first), minuteOf(last)];
  if ([first, last].every((words) => /^\d\d:\d\d$/.test(words))) toSure = true;
  if (!toSure && to <= from && to + 720n > from) to += 720n;
  if (!fromSure && toSure && /pm/i.test(last) && from < 360n && from + 720n < to) from += 720n;
  if (!fromSure && !toSure && from < 300n)
    throw new Fault('it could be morning or afternoon. Write, say, "1pm to 5pm".');
  return { tag: "hours", value: from, through: to === 0n ? MINUTES_A_DAY : to };
}

const CLOCK_TIMES: Wording[] = [
  wording(`between (?:the hours of )?(${TIME}) (?:and|&) (${TIME})${NO_UNIT}`, ([, from = "", to = ""]) =>
    spanOfDay(from, to),
  ),
  wording(`(?:between )?(${TIME})${TO}(${TIME})${NO_UNIT}`, ([, from = "", to = ""]) => spanOfDay(from, to)),
  wording("nine to (five|six)", ([, last = ""]) => spanOfDay("9", /v/i.test(last) ? "5" : "6")),
  wording(SURE_TIME, ([words]) => {
    const [value, sure] = minuteOf(words);
    if (!sure) throw new Fault('it could be morning or evening. Add "am" or "pm".');
    return { tag: "time", value };
  }),
];

/** Zones by their everyday names. An abbreviation means the zone's clocks all year, with daylight saving. */
const ZONE_WORDS: Record<string, string> = {
  UTC: "utc|gmt",
  "America/New_York": "(?:US )?eastern|e[sd]?t|east coast|nyc?(?= time)|(?:boston|miami)(?= time)",
  "America/Chicago": "(?:US )?central(?! europe)|c[sd]?t|(?:austin|dallas|texas)(?= time)",
  "America/Denver": "(?:US )?mountain|m[sd]?t",
  "America/Los_Angeles": "(?:US )?pacific|p[sd]?t|west coast|(?:la|sf|san francisco|california|seattle)(?= time)",
  "Europe/London": "(?:uk|british)(?= (?:time|hours|business|office|working))|bst",
  "Europe/Berlin": "central european?|ces?t|german(?:y)?(?= time)",
  "Asia/Kolkata": "ist|(?:indian?|mumbai|delhi|bangalore|bengaluru)(?= (?:standard )?time)",
  "Asia/Singapore": "sgt",
  "Asia/Hong_Kong": "hkt",
  "Asia/Tokyo": "jst|japan(?= (?:standard )?time)",
  "Asia/Seoul": "kst|korean?(?= time)",
  "Asia/Shanghai": "(?:china|beijing)(?= time)",
  "Australia/Sydney": "ae[sd]?t",
};

const CITIES = new Map(
  Intl.supportedValuesOf("timeZone").map((zone) => [
    zone.replace(/.*\//, "").replace(/[_-]/g, " ").toLowerCase(),
    zone,
  ]),
);
const CITY = `(${[...CITIES.keys()].toSorted((a, b) => b.length - a.length).join("|")})`;
const ZONE_END = "(?: (?:standard |daylight |local )?time(?: ?zone)?)?";

function zone(name: string): Meaning {
  try {
    return { tag: "zone", zone: parseZone(name) };
  } catch (error) {
    throw new Fault(messageOf(error));
  }
}

const inCity = (source: string) =>
  wording(source, ([, city = ""]) => zone(CITIES.get(city.toLowerCase().replace(/[_-]/g, " ")) ?? city));

const ZONES: Wording[] = [
  ...Object.entries(ZONE_WORDS).map(([name, words]) => wording(`(?:${words})${ZONE_END}`, () => zone(name))),
  inCity(`${CITY}(?: (?:local )?time(?: ?zone)?|(?= (?:business |office |working )?hours))`),
  inCity(
    `(?<=(?:\\d|[ap]m|zone(?: is)?|hours|\\b(?:we're|we are|i'm|i am|based|live|located|bank|work|operate|(?:office|team|company) is) in)[:,]? \\(?(?:in )?)${CITY}`,
  ),
  wording(
    "((?:africa|america|antarctica|arctic|asia|atlantic|australia|europe|indian|pacific|etc|us)(?:/[a-z][\\w+-]*)+)(?: time)?",
    ([, name = ""]) => zone(name),
  ),
  // IANA's names for fixed offsets have the opposite sign.
  wording("(?:utc|gmt)\\x20?([+-])0?(\\d\\d?)(?::00)?(?!:)", ([, sign, hours]) =>
    zone(`Etc/GMT${sign === "+" ? "-" : "+"}${hours}`),
  ),
  wording("(?<=time zone is )[+-]\\d\\d:\\d\\d", ([offset]) => zone(offset)),
];

export const CALENDAR: Wording[] = [...PERIODS, ...DAYS, ...CLOCK_TIMES, ...ZONES];

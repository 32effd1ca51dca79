// Prices and times as spreadsheets write them. What could mean two things is refused, unless its column settles it.
import { formatUsd, parseUsd } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { HOUR, isoTime, MINUTE } from "../../core/time.ts";

export type DecimalMark = "." | ",";
export type DateOrder = "dmy" | "mdy";

/** Of a number or a time. The patterns below take time that grows faster than the text. */
const LONGEST_CELL = 100;

const SYMBOLS: Record<string, string> = { $: "USD", US$: "USD", "€": "EUR", "£": "GBP", "¥": "JPY" };
const CURRENCY = /US\$|[A-Z]{1,2}\$|[$€£¥]|\b[A-Z]{3}\b/gi;

export function currencyOf(text: string): string {
  const code = text.normalize("NFKC").replaceAll(".", "").toUpperCase();
  return SYMBOLS[code] ?? code;
}

/** The currency that a price cell shows. A code outranks a symbol, since many currencies write "$". */
export const currencyIn = (text: string): string | undefined =>
  text
    .match(CURRENCY)
    ?.sort((a, b) => b.length - a.length)
    .map(currencyOf)[0];

const PATTERNS: Record<DecimalMark, RegExp> = {
  ".": /^(?=.*\d)(\d*|[1-9]\d{0,2}(?:[,\s'’]\d{3})+)(?:\.(\d+))?$/,
  ",": /^(?=.*\d)(\d*|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,(\d+))?$/,
};

function readNumber(text: string, mark: DecimalMark): string | undefined {
  if (text.length > LONGEST_CELL) return undefined;
  const bare = text.replace(CURRENCY, "").trim();
  const unsigned = bare.replace(/^[-−+]|^\((.*)\)$/, "$1").trim();
  const [, whole, fraction] = PATTERNS[mark].exec(unsigned) ?? [];
  if (whole === undefined) return undefined;
  return `${/^[-−(]/.test(bare) ? "-" : ""}${whole.replace(/\D/g, "") || "0"}${fraction ? `.${fraction}` : ""}`;
}

/** The one convention under which more of the cells make sense than under the other, if no cell speaks against it. */
function settledBy<Convention>(
  cells: readonly string[],
  conventions: readonly Convention[],
  read: (cell: string, convention: Convention) => unknown,
): Convention | undefined {
  const proven = new Set<Convention>();
  for (const cell of cells) {
    const fitting = conventions.filter((convention) => read(cell, convention) !== undefined);
    if (fitting.length === 1) fitting.forEach((convention) => proven.add(convention));
  }
  return proven.size === 1 ? [...proven][0] : undefined;
}

const MARKS = [".", ","] as const;
export const decimalMarkOf = (cells: readonly string[]): DecimalMark | undefined => settledBy(cells, MARKS, readNumber);

/** A plain decimal from "$1,250.00", "1.250,00 €" or "(5)". */
export function parseNumber(text: string, mark?: DecimalMark): string {
  if (/\de[+-]?\d/i.test(text)) {
    throw new InputError(
      "BAD_AMOUNT",
      `${quote(text)} has an exponent, and a spreadsheet rounds those. Format the column as a plain number.`,
    );
  }
  const [reading, rival] = new Set((mark ? [mark] : MARKS).flatMap((guess) => readNumber(text, guess) ?? []));
  if (reading === undefined) {
    throw new InputError(
      "BAD_AMOUNT",
      `${quote(text)} is not a number. Write it like ${mark === "," ? "12,50" : "12.50"}.`,
    );
  }
  if (rival !== undefined) {
    throw new InputError(
      "AMBIGUOUS_AMOUNT",
      `${quote(text)} could be ${reading} or ${rival}. Pass --decimal point or --decimal comma.`,
    );
  }
  const size = parseUsd(reading.replace("-", ""));
  return formatUsd(reading.startsWith("-") ? -size : size);
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const CLOCK =
  /(?:T|,?\s+(?:at\s+)?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([ap]m)?\s*(?:Z|UTC|GMT)?(?:([+-])(\d\d):?(\d\d)?)?$/i;

function readDay(text: string, order: DateOrder): number | undefined {
  const parts = text
    .toLowerCase()
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b/g, "")
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3")
    .split(/[\s,./-]+/)
    .filter(Boolean);
  const [first = "", second = "", third = ""] = parts;
  const named = (word: string) => (word.length >= 3 ? MONTHS.findIndex((month) => month.startsWith(word)) + 1 : 0);
  const monthFirst = named(first) > 0 || (named(second) === 0 && order === "mdy");
  const [year, month, day] = /^\d{4}$/.test(first)
    ? parts
    : monthFirst
      ? [third, first, second]
      : [third, second, first];
  if (parts.length !== 3 || !/^(\d\d){1,2}$/.test(year ?? "")) return undefined;
  const monthIndex = (named(month ?? "") || Number(month)) - 1;
  const date = new Date(Date.UTC(Number(year) + (year?.length === 2 ? 2000 : 0), monthIndex, Number(day)));
  return date.getUTCMonth() === monthIndex && date.getUTCDate() === Number(day) ? date.getTime() / 1000 : undefined;
}

/** Spreadsheets count days from 30 December 1899. */
const SERIAL_OF_1970 = 25_569;

function readTime(text: string, order: DateOrder): number | undefined {
  if (text.length > LONGEST_CELL) return undefined;
  if (/^[4-6]\d{4}([.,]\d+)?$/.test(text))
    return Math.round((Number(text.replace(",", ".")) - SERIAL_OF_1970) * 24 * HOUR);
  const [, hour = 0, minute = 0, second = 0, half, sign, zoneHours = 0, zoneMinutes = 0] = CLOCK.exec(text) ?? [];
  const day = readDay(text.replace(CLOCK, ""), order);
  if (day === undefined || +hour > (half ? 12 : 23) || +minute > 59 || +second > 59) return undefined;
  const hours = half ? (+hour % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : +hour;
  const offset = (+zoneHours * HOUR + +zoneMinutes * MINUTE) * (sign === "-" ? -1 : 1);
  return day + hours * HOUR + +minute * MINUTE + +second - offset;
}

const ORDERS = ["dmy", "mdy"] as const;
export const dateOrderOf = (cells: readonly string[]): DateOrder | undefined => settledBy(cells, ORDERS, readTime);

/** An ISO time from "2026-12-01 09:00", "1 Dec 2026" or "12/1/2026 9:00 AM". With no zone it is UTC. */
export function parseTime(text: string, order?: DateOrder): string {
  const [reading, rival] = new Set((order ? [order] : ORDERS).flatMap((guess) => readTime(text, guess) ?? []));
  if (reading === undefined) {
    throw new InputError("BAD_TIME", `${quote(text)} is not a time. Write it like 2026-12-01 09:00.`);
  }
  if (rival !== undefined) {
    throw new InputError(
      "AMBIGUOUS_TIME",
      `${quote(text)} could have its day or its month first. Pass --dates dmy or --dates mdy.`,
    );
  }
  return isoTime(reading);
}

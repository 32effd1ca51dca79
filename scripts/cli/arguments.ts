// Parsers for the words of a command line. Each refuses what it cannot read exactly.
import type { Address, Hex } from "viem";
import { z } from "zod";
import {
  checked,
  DAY,
  hashSchema,
  HOUR,
  InputError,
  MINUTE,
  parseAddress,
  quote,
  secondsOf,
} from "../../src/core/index.ts";

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Repeatable, and split at commas. */
export const listed = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...(value.match(/[^\s,]+/g) ?? []),
];

const wholeUpTo = (most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  throw new InputError("BAD_NUMBER", `${quote(text)} is not a whole number from 0 to ${most}. Correct it.`);
};

export const parseCount: (text: string) => number = wholeUpTo(2 ** 32 - 1);
export const parsePort: (text: string) => number = wholeUpTo(65_535);
export const parseInterval: (text: string) => number = wholeUpTo(HOUR);
export const parseBps: (text: string) => number = wholeUpTo(9_999);

export const parseHash = (text: string): Hex => checked(hashSchema, text, `The hash ${quote(text)}`);

const UNITS: Record<string, number> = { s: 1, m: MINUTE, h: HOUR, d: DAY };
const isoSchema = z.union([z.iso.date(), z.iso.datetime({ offset: true })]);

/** "90m", "12h" or "7d" from `now`, or a UTC date or a time with its zone. */
export function parseTime(text: string, now: number): number {
  const [, count, unit = ""] = /^(\d+)([smhd])$/i.exec(text) ?? [];
  const time = count
    ? now + Number(count) * (UNITS[unit.toLowerCase()] ?? 0)
    : isoSchema.safeParse(text).success && secondsOf(text);
  if (time && now < time && time < 2 ** 32) return time;
  throw new InputError(
    "BAD_TIME",
    `${quote(text)} is not a time in the chain's future. Write 90m, 12h or 7d, or a date such as 2027-03-01.`,
  );
}

type Book = Record<string, Address>;

/** NAME=ADDRESS, repeatable. */
export const parseNamed =
  (noun: "payee" | "agent" | "approver") =>
  (text: string, earlier: Book = {}): Book => {
    const [, name, typed] = /^\s*([^=]*[^=\s])\s*=([^=]*)$/.exec(text) ?? [];
    if (name === undefined || typed === undefined) {
      const what = noun === "payee" ? "a payee" : `an ${noun}`;
      throw new InputError("USAGE", `${quote(text)} does not name ${what}. Write --${noun} NAME=ADDRESS.`);
    }
    const address = parseAddress(typed);
    if (Object.entries(earlier).some(([known, at]) => known.toLowerCase() === name.toLowerCase() && at !== address)) {
      throw new InputError("USAGE", `--${noun} gives ${quote(name)} two addresses. Give one.`);
    }
    return { ...earlier, [name]: address };
  };

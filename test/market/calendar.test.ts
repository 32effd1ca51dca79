import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DAY, isoTime, secondsOf } from "../../src/core/time.ts";
import { nextOpenAt, sessionAt } from "../../src/core/market-hours.ts";

const at = (iso) => sessionAt(secondsOf(iso));
const PUBLISHED = new URL("../../../shared/data/nyse.json", import.meta.url);

describe("the NYSE calendar", () => {
  test.each([
    ["2026-11-27T17:59:00Z", true, "the day after Thanksgiving, before 13:00"],
    ["2026-11-27T18:01:00Z", false, "the day after Thanksgiving, after 13:00"],
    ["2025-07-03T16:59:00Z", true, "July 3, before 13:00 summer time"],
    ["2025-07-03T17:01:00Z", false, "July 3, after 13:00 summer time"],
    ["2026-07-03T15:00:00Z", false, "an observed holiday, not a half day"],
    ["2026-07-02T19:59:00Z", true, "the eve of an observed holiday is a full day"],
    ["2027-12-23T20:59:00Z", true, "the eve of an observed Christmas is a full day"],
    ["2027-12-31T20:59:00Z", true, "a Saturday New Year's Day is not observed"],
    ["2025-01-09T15:00:00Z", false, "a day of mourning"],
    ["2021-06-18T15:00:00Z", true, "Juneteenth counts from 2022"],
    ["2038-04-23T15:00:00Z", false, "the latest possible Good Friday"],
    ["2049-04-16T15:00:00Z", false, "a Good Friday that needs the computus's correction"],
    ["2026-12-01T14:29:59Z", false, "the second before the bell"],
    ["2026-12-01T14:30:00Z", true, "the bell"],
    ["2026-12-01T20:59:59Z", true, "the last second"],
    ["2026-12-01T21:00:00Z", false, "the close"],
    ["2026-03-06T13:45:00Z", false, "the Friday before the clocks change"],
    ["2026-03-09T13:45:00Z", true, "the Monday after the clocks change"],
  ])("%s: open is %s (%s)", (time, open) => expect(at(time).open).toBe(open));

  test("while open, the session ends today and the last close is the day before's", () => {
    const { endsAt, lastCloseAt } = at("2026-11-30T15:00:00Z");
    expect([endsAt, lastCloseAt].map(isoTime)).toEqual(["2026-11-30T21:00:00Z", "2026-11-27T18:00:00Z"]);
  });

  test("over a long weekend, the session ended at the last close", () => {
    const close = secondsOf("2026-12-24T18:00:00Z");
    expect(at("2026-12-28T03:00:00Z")).toEqual({ open: false, endsAt: close, lastCloseAt: close });
    expect(isoTime(nextOpenAt(close))).toBe("2026-12-28T14:30:00Z");
  });

  test("the market is open exactly while the time is before the session's end", () => {
    const times = fc.integer({ min: secondsOf("2020-01-01"), max: secondsOf("2060-01-01") });
    fc.assert(
      fc.property(times, (time) => {
        const { open, endsAt, lastCloseAt } = sessionAt(time);
        expect(open).toBe(time < endsAt);
        expect(lastCloseAt).toBeLessThanOrEqual(time);
        expect([sessionAt(lastCloseAt - 1).open, sessionAt(lastCloseAt).open]).toEqual([true, false]);
        expect([sessionAt(nextOpenAt(time) - 1).open, sessionAt(nextOpenAt(time)).open]).toEqual([false, true]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test.skipIf(!existsSync(PUBLISHED))("matches QuantConnect Lean's dates for 2024 to 2028", () => {
    const found = { holidays: [], earlyCloses: [] };
    for (let day = secondsOf("2024-01-01"); day < secondsOf("2029-01-01"); day += DAY) {
      if ([0, 6].includes(new Date(day * 1000).getUTCDay())) continue;
      const date = isoTime(day).slice(0, 10);
      if (!at(`${date}T15:00:00Z`).open) found.holidays.push(date);
      else if (!at(`${date}T19:00:00Z`).open) found.earlyCloses.push(date);
    }
    expect(JSON.parse(readFileSync(PUBLISHED, "utf8"))).toMatchObject(found);
  });
});

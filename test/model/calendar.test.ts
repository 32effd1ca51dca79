// The model's own calendar, against dates that are known and against `Intl`.
import { expect, it } from "vitest";
import { zoneOf } from "../../src/core/calendar.ts";
import { NO_CONDITIONS } from "../../src/core/terms.ts";
import { DAY, isoTime, secondsOf } from "../../src/core/time.ts";
import { nextTurn } from "../../src/model/calendar.ts";

const zoneAt = (name: string, time: number) => zoneOf(name, time - DAY, time + 400 * DAY);

it.each([
  ["UTC", "day", "2028-02-28T23:59:59Z", "2028-02-29T00:00:00Z"],
  ["UTC", "month", "2028-02-29T00:00:00Z", "2028-03-01T00:00:00Z"],
  ["UTC", "day", "2100-02-28T12:00:00Z", "2100-03-01T00:00:00Z"],
  ["UTC", "week", "2027-01-04T00:00:00Z", "2027-01-11T00:00:00Z"],
  ["America/New_York", "quarter", "2027-01-15T00:00:00Z", "2027-04-01T04:00:00Z"],
  ["America/New_York", "year", "2028-01-01T04:59:59Z", "2028-01-01T05:00:00Z"],
  ["Asia/Kathmandu", "month", "2027-06-30T18:15:00Z", "2027-07-31T18:15:00Z"],
] as const)("in %s, the %s that runs at %s ends at %s", (name, period, time, end) => {
  const now = secondsOf(time);
  expect(isoTime(nextTurn(zoneAt(name, now), period, now).at)).toBe(end);
});

it.each(["America/Havana", "America/Santiago", "Africa/Cairo", "Australia/Lord_Howe"])(
  "every day of a year in %s ends when Intl first shows the next date",
  (timeZone) => {
    const clock = new Intl.DateTimeFormat("sv", { timeZone });
    const dateAt = (time: number) => Date.parse(clock.format(time * 1000)) / 1000;
    let now = secondsOf("2027-01-01T12:00:00Z");
    const zone = zoneAt(timeZone, now);
    for (let day = 0; day < 365; day++) {
      const { at } = nextTurn(zone, "day", now);
      expect([dateAt(at - 1), dateAt(at)]).toEqual([dateAt(now), dateAt(now) + DAY]);
      now = at;
    }
  },
);

it("a move from UTC to New York makes no short second January", () => {
  const now = secondsOf("2027-01-15T00:00:00Z");
  const [fixed, zone] = [nextTurn(NO_CONDITIONS.zone, "month", now), zoneAt("America/New_York", now)];
  const ends = [fixed.at - 1, fixed.at].map((time) => isoTime(nextTurn(zone, "month", time, fixed).at));
  expect(ends).toEqual(["2027-02-01T00:00:00Z", "2027-03-01T05:00:00Z"]);
});

import { beforeEach, describe, expect, it } from "vitest";
import { BOUNDS } from "../../src/core/bounds.ts";
import { periodAround } from "../../src/core/calendar.ts";
import { PERIODS } from "../../src/core/terms.ts";
import { DAY, HOUR, MINUTE, secondsOf } from "../../src/core/time.ts";
import { expectAllowed, expectRevert, payment, setMandate } from "../support/contracts/actions.ts";
import { now, START, travelTo, wait } from "../support/contracts/chain.ts";
import {
  budget,
  conditions,
  details,
  edit,
  expectOverBudget,
  FEBRUARY,
  MARCH,
  MICRO,
  setBudgets,
  setConditions,
  zone,
} from "../support/contracts/conditions.ts";
import { agent, AGENT_GRANT, lastEntry, owner, reset, usd } from "../support/contracts/world.ts";

beforeEach(reset);

const CALENDAR = PERIODS.slice(0, -1);
const periodEnds = async () => (await details()).periodEnds;
const endOf = async (period) => (await periodEnds())[PERIODS.indexOf(period)];

/** For each period, a number that rises when the next begins. Only `Intl` knows the zone here. */
function periodsIn(timeZone) {
  const dates = new Intl.DateTimeFormat("en-CA", { timeZone, dateStyle: "short" });
  return (time) => {
    const date = new Date(dates.format(time * 1000));
    const [day, year] = [date.getTime() / 1000 / DAY, date.getUTCFullYear()];
    const month = 12 * year + date.getUTCMonth();
    return { day, week: day - ((date.getUTCDay() + 6) % 7), month, quarter: Math.floor(month / 3), year };
  };
}

/** Holds the contract's ends against `Intl` and against the library's calendar, and returns them. */
async function expectEndsAt(time, table) {
  const periodsAt = periodsIn(table.name);
  travelTo(time);
  const ends = await periodEnds();
  expect(ends).toEqual(PERIODS.map((period) => periodAround(table, period, time).endsAt));
  for (const [index, period] of CALENDAR.entries()) {
    const [running, last, next] = [time, ends[index] - 1, ends[index]].map((moment) => periodsAt(moment)[period]);
    expect({ time, period, last, ended: next > running }).toEqual({ time, period, last: running, ended: true });
  }
  return ends;
}

describe("a period ends when Intl says that the next begins", () => {
  it.each(["America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe"])(
    "around each change of the clocks in %s",
    async (name) => {
      const table = zone(name, 3 * 365);
      expect(table.changes).toHaveLength(6);
      await setConditions({ zone: table });
      for (const { since: at } of table.changes) {
        for (const offset of [-DAY, -HOUR - 1, -HOUR, -1, 0, HOUR]) await expectEndsAt(at + offset, table);
      }
    },
  );

  it.each(["UTC", "Pacific/Kiritimati", "Etc/GMT+12", "Asia/Kathmandu"])(
    "in the first and last second of each month in %s, through a leap year",
    async (name) => {
      const table = zone(name, 4 * 365);
      await setConditions({ zone: table });
      for (let time = secondsOf("2031-12-15T00:00:00Z"), months = 0; months < 15; months++) {
        time = (await expectEndsAt(time, table))[PERIODS.indexOf("month")];
        await expectEndsAt(time - 1, table);
      }
    },
  );

  it("in 2100, which is no leap year", async () => {
    for (const day of ["2096-02-28", "2096-02-29", "2100-02-28", "2100-03-01", "2104-02-29"]) {
      await expectEndsAt(secondsOf(`${day}T23:59:59Z`), zone("UTC"));
    }
  });

  it("in a zone whose clocks changed before they showed 1970", async () => {
    await setConditions({ zone: { name: "UTC", offset: -720, changes: [{ since: 1, offset: 0 }] } });
    await expectEndsAt(START, zone("UTC"));
  });
});

describe("a budget", () => {
  it.each([
    ["a leap day", "UTC", "month", "2032-02-01T00:00:00Z", "2032-03-01T00:00:00Z"],
    ["23 hours", "America/New_York", "day", "2030-03-10T05:00:00Z", "2030-03-11T04:00:00Z"],
    ["25 hours", "America/New_York", "day", "2030-11-03T04:00:00Z", "2030-11-04T05:00:00Z"],
    ["a day that has no midnight", "America/Santiago", "day", "2030-09-08T04:00:00Z", "2030-09-09T03:00:00Z"],
    ["a day that has two", "America/Havana", "day", "2030-11-03T04:00:00Z", "2030-11-04T05:00:00Z"],
    ["24 and a half hours", "Australia/Lord_Howe", "day", "2030-04-06T13:00:00Z", "2030-04-07T13:30:00Z"],
  ])("lasts through %s", async (_, name, period, from, to) => {
    const expiry = START + 3 * 365 * DAY;
    await setMandate({ expiry });
    await edit(owner, AGENT_GRANT, agent, { expiry });
    await setConditions({ zone: zone(name, 3 * 365) });
    await setBudgets(budget("everything", period, 50));
    travelTo(secondsOf(from) - 1);
    await expectAllowed(payment(50));
    wait(1);
    await expectAllowed(payment(50));
    for (const time of [now() + HOUR, secondsOf(to) - 1]) {
      travelTo(time);
      expect(await expectOverBudget(payment(MICRO))).toMatchObject({ endsAt: secondsOf(to) });
    }
    wait(1);
    await expectAllowed(payment(50));
  });

  it("is not had again when the clocks go back across midnight", async () => {
    const midnight = START + 12 * HOUR;
    const table = { name: "", offset: 0, changes: [{ since: midnight + 30 * MINUTE, offset: -60 }] };
    await setConditions({ zone: table });
    await setBudgets(budget("everything", "day", 50));
    travelTo(midnight + 45 * MINUTE);
    expect(await endOf("day")).toBe(midnight + 25 * HOUR);
    expect(periodAround(table, "day", now())).toEqual({ startsAt: midnight, endsAt: midnight + 25 * HOUR });
    await expectAllowed(payment(50));
    travelTo(midnight + HOUR);
    await expectOverBudget(payment(MICRO));
  });
});

describe("a change of zone", () => {
  beforeEach(() => setBudgets(budget("everything", "month", 50)));

  it.each([
    ["America/New_York", 5 * HOUR],
    ["Asia/Tokyo", -9 * HOUR],
  ])("to %s leaves January's end, and makes no second January", async (name, behind) => {
    await setConditions({ zone: zone(name) });
    await expectAllowed(payment(50));
    travelTo(FEBRUARY - 1);
    expect(await expectOverBudget(payment(MICRO))).toMatchObject({ endsAt: FEBRUARY });
    wait(1);
    await expectAllowed(payment(50));
    for (const time of [FEBRUARY + 5 * HOUR, MARCH + behind - 1]) {
      travelTo(time);
      expect(await expectOverBudget(payment(MICRO))).toMatchObject({ endsAt: MARCH + behind });
    }
    wait(1);
    await expectAllowed(payment(50));
  });

  it("back and forth around the turn of a month gives one budget, not two", async () => {
    await expectAllowed(payment(50));
    for (const [hours, allowed] of [
      [-10, 0],
      [0, 50],
      [1, 0],
      [12, 0],
      [13, 0],
    ]) {
      travelTo(FEBRUARY + hours * HOUR);
      for (const name of ["Pacific/Kiritimati", "Etc/GMT+12"]) await setConditions({ zone: zone(name) });
      if (allowed) await expectAllowed(payment(allowed));
      await expectOverBudget(payment(MICRO));
    }
  });

  it("fixes the end of a period that only a grant has used, and of none that no budget has", async () => {
    await edit(owner, AGENT_GRANT, agent, {}, [budget("grant", "day", 50)]);
    await setConditions({ zone: zone("America/New_York") });
    expect([await endOf("day"), await endOf("week")]).toEqual([START + 12 * HOUR, START + 6 * DAY + 17 * HOUR]);
  });
});

describe("setConditions", () => {
  const changesOf = (count) => Array.from({ length: count }, (_, index) => ({ since: START + index, offset: index }));
  const inZone = (changes) => ({ zone: { name: "", offset: 0, changes: [], ...changes } });
  const during = (from, to, weekdays = 1) => ({ openHours: { weekdays, from, to } });

  it("stores and records them whole, and a new mandate leaves them and the budgets", async () => {
    const given = {
      zone: zone("America/New_York"),
      ...during(540, 1020, 31),
      marketHoursOnly: true,
      unlisted: "held",
      unlistedPerPayment: 7n,
      reserve: 8n,
      shareBps: 9,
      sales: "ask",
    };
    await setBudgets(budget("everything", "month", 50));
    await setConditions(given);
    expect(lastEntry()).toMatchObject({ kind: "ConditionsSet", conditions: given });
    await setMandate();
    expect(await details()).toMatchObject({ conditions: conditions(given), budgets: [{ amount: usd(50) }] });
    await setConditions();
    expect((await details()).conditions).toEqual(conditions());
  });

  it.each([
    ["zone", inZone({ offset: 840 }), inZone({ offset: 841 })],
    ["zone", inZone({ offset: -720 }), inZone({ offset: -721 })],
    ["zone", inZone({ changes: [{ since: 1, offset: 840 }] }), inZone({ changes: [{ since: 1, offset: 841 }] })],
    ["zone", inZone({ changes: changesOf(32) }), inZone({ changes: changesOf(33) })],
    ["zone", inZone({ changes: changesOf(2) }), inZone({ changes: [...changesOf(1), ...changesOf(1)] })],
    ["zone", inZone({ name: "z".repeat(64) }), inZone({ name: "z".repeat(65) })],
    ["hours", during(1439, 0), during(1440, 0)],
    ["hours", during(0, 1440), during(0, 1441)],
    ["hours", during(600, 601), during(600, 600)],
    ["hours", during(0, 1, 127), during(0, 1, 128)],
    ["dollars", { reserve: BOUNDS.usd }, { reserve: BOUNDS.usd + 1n }],
    ["dollars", { unlistedPerPayment: BOUNDS.usd }, { unlistedPerPayment: BOUNDS.usd + 1n }],
    ["shareBps", { shareBps: 10_000 }, { shareBps: 10_001 }],
  ])("bounds %s (%#)", async (field, most, beyond) => {
    await setConditions(most);
    await expectRevert(setConditions(beyond), `OutOfBounds(${field})`);
  });
});

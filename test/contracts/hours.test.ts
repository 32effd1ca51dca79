import { beforeEach, describe, expect, it } from "vitest";
import { isWithinHours } from "../../src/core/calendar.ts";
import { DAY, HOUR, MINUTE, secondsOf } from "../../src/core/time.ts";
import {
  approve,
  asCommit,
  buy,
  expectAllowed,
  expectReasons,
  payment,
  post,
  preview,
  sell,
} from "../support/contracts/actions.ts";
import { now, START, travelTo, wait } from "../support/contracts/chain.ts";
import { expectCause, setConditions, tradeAt, zone } from "../support/contracts/conditions.ts";
import { covenant, create, nvda, owner, reset, updater } from "../support/contracts/world.ts";

beforeEach(reset);

const OFFICE = { weekdays: 0b0011111, from: 9 * 60, to: 17 * 60 };
const FRIDAY_NIGHT = { weekdays: 0b0010000, from: 22 * 60, to: 6 * 60 };
const expectClosed = (intent) => expectCause(intent, "OutsideHours", "Hours");
const isOpenAt = async (time) => (travelTo(time), !(await preview(payment(1))).reasons.includes("OutsideHours"));

describe("hours", () => {
  it.each([
    ["a winter's day", OFFICE, "2030-01-08T09:00:00-05:00", "2030-01-08T17:00:00-05:00"],
    ["a summer's day", OFFICE, "2030-07-05T09:00:00-04:00", "2030-07-05T17:00:00-04:00"],
    ["a night", FRIDAY_NIGHT, "2030-01-11T22:00:00-05:00", "2030-01-12T06:00:00-05:00"],
    ["a whole Sunday", { weekdays: 64, from: 0, to: 1440 }, "2030-03-10T00:00:00-05:00", "2030-03-11T00:00:00-04:00"],
  ])("include the start of %s in New York, and not its end", async (_, openHours, opens, closes) => {
    await setConditions({ zone: zone("America/New_York"), openHours });
    for (const [time, open] of [
      [secondsOf(opens) - 1, false],
      [secondsOf(opens), true],
      [secondsOf(closes) - 1, true],
      [secondsOf(closes), false],
    ]) {
      await tradeAt(time);
      for (const intent of [payment(1), buy(1)]) await (open ? expectAllowed(intent) : expectClosed(intent));
    }
  });

  it("give each weekday its own bit, and a night to the day on which it starts", async () => {
    for (let day = 0; day < 7; day++) {
      travelTo(START);
      await setConditions({ openHours: { weekdays: 1 << day, from: 22 * 60, to: 6 * 60 } });
      for (const hour of [23, 25]) {
        const open = [];
        for (let each = 0; each < 7; each++)
          if (await isOpenAt(START + each * DAY + (hour - 12) * HOUR)) open.push(each);
        expect(open).toEqual([day]);
      }
    }
  });

  it.each(["America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe"])(
    "follow the clocks of %s as they change, as Intl and the library do",
    async (timeZone) => {
      const [table, openHours] = [zone(timeZone), { weekdays: 127, from: 23 * 60 + 30, to: 105 }];
      const clock = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" });
      await setConditions({ zone: table, openHours });
      for (const { since: at } of table.changes) {
        for (const minutes of [-150, -90, -45, -30, -15, -1, 0, 15, 30, 45, 105]) {
          const time = at + minutes * MINUTE;
          const shown = clock.format(time * 1000);
          const open = shown >= "23:30" || shown < "01:45";
          expect([shown, await isOpenAt(time), isWithinHours(table, openHours, time)]).toEqual([shown, open, open]);
        }
      }
    },
  );

  it("bind commits, intents with no price, and approved intents", async () => {
    await setConditions({ openHours: FRIDAY_NIGHT });
    await expectClosed(asCommit(buy(1)));
    await expectReasons(payment(0), ["InvalidAmount", "OutsideHours"]);
    const intent = payment(1);
    await approve(intent);
    await expectClosed(intent);
  });

  it("are no rule without a weekday", async () => {
    await setConditions({ openHours: { ...FRIDAY_NIGHT, weekdays: 0 } });
    expect((await expectAllowed(payment(1))).grounds).toBeUndefined();
  });
});

describe("marketHoursOnly", () => {
  beforeEach(() => setConditions({ marketHoursOnly: true }));

  it("stops trades at the session's end, and no payment", async () => {
    await post(nvda, 100, { sessionEndsAt: now() + 1 });
    await expectAllowed(buy(5));
    wait(1);
    for (const intent of [buy(1), sell(1), asCommit(buy(1))]) await expectCause(intent, "OutsideHours", "MarketClosed");
    await expectAllowed(payment(1));
    await setConditions();
    await expectAllowed(buy(1));
  });

  it("takes a stock with no price as closed, and skips a trade that is not priced", async () => {
    await covenant.send(owner, "setOracle", (await create("Oracle", updater.address)).address);
    await expectReasons(buy(1), ["OracleStale", "OutsideHours"]);
    await expectReasons(buy(0), ["InvalidAmount"]);
  });
});

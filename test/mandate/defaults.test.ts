import fc from "fast-check";
import { expect, test } from "vitest";
import { parseUsd } from "../../src/core/amounts.ts";
import { periodAround, zoneOf } from "../../src/core/calendar.ts";
import { DAY, secondsOf } from "../../src/core/time.ts";
import { COMPANY, compile, NOW } from "./support.ts";

const mandateOf = (text, options = {}) => compile(text, { ...COMPANY, ...options }).mandate;

test.each([
  ["Pay AWS and Figma, $5,000 in total for 30 days", { perActionUsd: "5000", perDayUsd: "5000", actionsPerDay: 10 }],
  ["Pay AWS $50 a day for 10 days", { perActionUsd: "50", totalUsd: "500" }],
  ["Pay Figma $45 a month for 12 months", { perDayUsd: "90", actionsPerDay: 200, totalUsd: "540" }],
  ["Pay Figma $45 a month", { totalUsd: "585", expires: "2027-12-01T15:00:00Z" }],
  ["Pay AWS. Budget of $8,000. Ask me above $500.", { perActionUsd: "8000" }],
  ["Pay any API, $0.50 per call and $20 a day", { perActionUsd: "0.5", perDayUsd: "20", actionsPerDay: 2000 }],
  ["Buy $100 of SPY every Monday for a year", { perActionUsd: "5200", perDayUsd: "5200", totalUsd: "5200" }],
  ["Trade NVDA, $20 a week", { perActionUsd: "106", perDayUsd: "146", totalUsd: "1060" }],
  ["Pay AWS, $20 per payment", { perDayUsd: "60", totalUsd: "300", expires: "2026-12-31T15:00:00Z" }],
])("%s", (text, limits) => expect(mandateOf(text).limits).toMatchObject(limits));

test("calls of one price are not held as repeats", () => {
  expect(mandateOf("Pay any API, $0.50 per call").payments.repeatWindowSeconds).toBe(0);
});

test("a default never defeats the text", () => {
  const SUBJECTS = [
    "Pay AWS up to #",
    "Buy up to # of SPY",
    "ops-bot can pay Figma up to #",
    "Unlisted payees get up to #",
  ];
  const amount = fc.record({
    usd: fc.integer({ min: 1, max: 50_000 }),
    period: fc.constantFrom("day", "week", "month", "quarter", "year", "life"),
  });
  const texts = fc.record({
    amounts: fc
      .subarray(SUBJECTS, { minLength: 1 })
      .chain((some) => fc.tuple(...some.map((form) => amount.map((each) => ({ form, ...each }))))),
    threshold: fc.option(fc.integer({ min: 1, max: 1_000 })),
    end: fc.constantFrom("", "Until 2027-08-15.", "Through 2029-01-01."),
    zone: fc.constantFrom("UTC", "America/New_York", "Asia/Tokyo"),
    spent: fc.bigInt(0n, parseUsd("100000")),
  });
  fc.assert(
    fc.property(texts, ({ amounts, threshold, end, zone, spent }) => {
      const said = amounts.map(({ form, usd, period }) =>
        form.replace(
          "#",
          () => `$${usd} ${period === "life" ? "on a budget that never renews" : `per calendar ${period}`}`,
        ),
      );
      const text = [threshold && `Ask me above $${threshold}.`, end, ...said.map((line) => `${line}.`)]
        .filter(Boolean)
        .join("\n");
      const { limits, trading } = mandateOf(text, { zone, spent });
      const expiry = secondsOf(limits.expires);
      const clock = zoneOf(zone, NOW, expiry);

      // Agents spend each budget whole, in one action, in the last second of one period and the first of the next.
      const lives = amounts.map(({ usd, period }) => {
        let times = 0n;
        for (let time = NOW; time < expiry; time = periodAround(clock, period, time).endsAt) times++;
        const micro = parseUsd(String(usd));
        expect(parseUsd(limits.perActionUsd), text).toBeGreaterThanOrEqual(micro);
        expect(parseUsd(limits.perDayUsd), text).toBeGreaterThanOrEqual(times > 1n ? 2n * micro : micro);
        return micro * times;
      });
      for (const [index, life] of lives.entries()) {
        expect(parseUsd(limits.totalUsd) - spent, text).toBeGreaterThanOrEqual(life);
        if (amounts[index].form.includes("SPY")) expect(parseUsd(trading.maxPositionUsd), text).toBeGreaterThan(life);
      }
      const ofSlices = lives.filter((_, index) => !amounts[index].form.includes("ops-bot"));
      expect(parseUsd(limits.totalUsd) - spent, text).toBeGreaterThanOrEqual(ofSlices.reduce((a, b) => a + b, 0n));
      if (!end && amounts.some(({ period }) => period !== "life")) expect(expiry - NOW).toBe(365 * DAY);
    }),
    { seed: 13, numRuns: 120 },
  );
});

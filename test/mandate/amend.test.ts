import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { WEEKDAYS } from "../../src/core/calendar.ts";
import { PERIODS } from "../../src/core/terms.ts";
import { isoTime } from "../../src/core/time.ts";
import { formatOf } from "../../src/mandate/file.ts";
import { amendMandate, compileMandate, mandateSchema, showMandate } from "../../src/mandate/index.ts";
import { addressOf, COMPANY, compile, NOW, wordsOf } from "./support.ts";

describe("an amendment", () => {
  const current = {
    ...compile(
      `AWS $2,000 a month, Figma $45 a month. Buy $100 of SPY a week. Ask me above $500. Weekdays 9am to 5pm Eastern.
      Keep $1,000 in the vault. ops-bot may pay only AWS, up to $900 a week. USDC only.`,
      COMPANY,
    ).mandate,
    routers: [addressOf(7)],
  };
  const amend = (text) => amendMandate(text, { ...COMPANY, now: NOW + 60, current });
  const wordsFor = (mandate) => wordsOf({ mandate, defaults: [] });

  test.each([
    ["Also pay Vercel", "+Vercel"],
    ["Add Vercel, up to $20 a month", "+Vercel +Vercel/month=20"],
    ["stop paying Figma", "-Figma -Figma/month=45"],
    ["Don't pay Figma any more", "-Figma -Figma/month=45"],
    ["raise AWS to $3,000 a month", "-AWS/month=2000 +AWS/month=3000"],
    ["Lower Figma to $30", "-Figma/month=45 +Figma/month=30"],
    ["Remove AWS's monthly budget", "-AWS/month=2000"],
    ["ask me above $200", "-approval=500 +approval=200"],
    ["No approval needed", "-approval=500 +approval=none"],
    ["no more hours limit", "-hours=mon,tue,wed,thu,fri@09:00-17:00"],
    ["Not on Fridays", "-hours=mon,tue,wed,thu,fri@09:00-17:00 +hours=mon,tue,wed,thu@09:00-17:00"],
    ["Remove the reserve", "-reserve=1000"],
    ["Also buy QQQ", "+QQQ"],
    ["Never sell", "-sales=ask +sales=never"],
    ["Extend it until the end of 2028", "-ends=2027-12-01T15:00 +ends=2029-01-01T05:00"],
    ["ops-bot may also pay Figma", "-ops-bot.payees=AWS +ops-bot.payees=AWS,Figma"],
    ["Raise ops-bot to $950", "-ops-bot/week=900 +ops-bot/week=950"],
    ["Ask me before paying anyone else", "+unlisted=held"],
    ["$9,000 a quarter overall", "+all/quarter=9000"],
    ["Never pay the same invoice twice", "+reference=required"],
    ["Ask me and the CFO above $1,000", "-approval=500 +approval=1000 +approvers=2:CFO,owner"],
  ])("%j changes only what it says", (text, difference) => {
    const { mandate } = amend(text);
    const [before, after] = [wordsFor(current), wordsFor(mandate)];
    expect([
      ...before.filter((word) => !after.includes(word)).map((word) => `-${word}`),
      ...after.filter((word) => !before.includes(word)).map((word) => `+${word}`),
    ]).toEqual(difference.split(" "));
    expect(mandate.routers).toEqual(current.routers);
  });

  test("keeps the approvers and references until it speaks of them", () => {
    const strict = amend("Approvers: any two of me, Ana and Bo. Every payment needs an invoice number.").mandate;
    const after = (text) => amendMandate(text, { ...COMPANY, now: NOW, current: strict });
    expect(wordsFor(after("Ask me above $200").mandate)).toEqual(
      expect.arrayContaining(["approvers=2:Ana,Bo,owner", "reference=required"]),
    );
    const { mandate, changes } = after("I am the only approver. No reference is needed.");
    expect([mandate.approvers, mandate.payments.requireReference]).toEqual([
      { accounts: ["owner"], quorum: 1 },
      undefined,
    ]);
    expect(changes.map(({ field, effect }) => `${field} ${effect}`)).toEqual([
      "approvers looser",
      "payments.requireReference looser",
    ]);
  });

  test("says which unchanged limit is in the way, with words that lift it", () => {
    const text = "Raise AWS to $90,000 a month";
    const lifts = amend(text).notes.flatMap((note) => /To lift it, add "(.*)"/.exec(note)?.[1] ?? []);
    expect(lifts).toHaveLength(3);
    const { mandate, notes } = amend([text, ...lifts].join(". "));
    expect(mandate.limits).toMatchObject({ perActionUsd: "90000", perDayUsd: "90000", totalUsd: "90000" });
    expect(notes.join()).not.toContain("To lift it");
    expect(amend("Also pay Vercel").notes.join()).toContain('"ops-bot may also pay Vercel"');
  });

  test.each(["Raise AWS by $500", "Stop paying Vercel", "Remove the daily limit", "Make it better"])(
    "%j is refused",
    (text) => expect(() => amend(text)).toThrow(/^Cannot compile/),
  );

  test("needs a mandate in force, and is never taken for a whole mandate", () => {
    expect(() => amendMandate("Also pay Vercel", { ...COMPANY, now: NOW, current: null })).toThrow(
      /no mandate to amend/,
    );
    expect(() => compile("Also pay Vercel", COMPANY)).toThrow(/mandate amend/);
  });
});

describe("a mandate in English", () => {
  const some = (value) => fc.option(value, { nil: undefined });
  const usd = fc.bigInt(1n, 10n ** 9n).map((units) => String(Number(units) / 1_000));
  const time = fc.integer({ min: NOW + 1, max: NOW + 10 ** 8 }).map(isoTime);
  const allowances = fc.uniqueArray(fc.record({ period: fc.constantFrom(...PERIODS), usd }), {
    selector: ({ period }) => period,
    maxLength: 3,
  });
  const ODD = [
    "max",
    "Amazon",
    "NVDA",
    "agent",
    "not AWS",
    'the "best" co.',
    "a, b and c",
    "Zoë’s  café",
    "$5 a day",
    "x\ny",
    "e\u0301",
    "🙂",
  ];
  const name = fc.oneof(
    fc.constantFrom(...ODD, undefined),
    fc.string({ unit: "grapheme", minLength: 1, maxLength: 8 }).map((text) => `n${text}n`),
  );
  const clock = fc
    .integer({ min: 0, max: 47 })
    .map((half) => `${String(half >> 1).padStart(2, "0")}:${half % 2 ? "30" : "00"}`);
  const byName = (a, b) => a.name.localeCompare(b.name, "en");

  const mandates = fc
    .record({
      names: fc.uniqueArray(name, { minLength: 6, maxLength: 6, selector: (each) => each?.toLowerCase() }),
      payees: fc.integer({ min: 0, max: 4 }),
      agents: fc.integer({ min: 0, max: 2 }),
      tickers: fc.subarray(["AAPL", "COIN", "NVDA", "SPY"]),
      unlisted: some(fc.record({ rule: fc.constantFrom("held", "allowed"), perPaymentUsd: some(usd) })),
      plain: fc.boolean(),
    })
    .chain(({ names, tickers, plain, ...counts }) => {
      const party = (index) => ({ name: names[index] ?? addressOf(0xa0 + index), address: addressOf(0xa0 + index) });
      const payees = Array.from({ length: counts.payees }, (_, index) => party(index)).toSorted(byName);
      const addresses = payees.map(({ address }) => address);
      const newer = (value) => (plain ? fc.constant(undefined) : some(value));
      const unlisted = plain ? undefined : counts.unlisted;
      const slices = [
        { slice: "everything" },
        ...(unlisted ? [{ slice: "unlisted" }] : []),
        ...addresses.map((payee) => ({ slice: "payee", payee })),
        ...tickers.map((ticker) => ({ slice: "stock", ticker })),
      ];
      const scope = (members) =>
        members.length > 0 ? some(fc.subarray(members, { minLength: 1 })) : fc.constant(undefined);
      const agent = (index) =>
        fc
          .record({
            totalUsd: some(usd),
            perActionUsd: some(usd),
            expires: some(time),
            budgets: allowances,
            rights: fc.subarray(["pay", "trade", "delegate"]),
            payees: scope(addresses),
            tickers: scope(tickers),
          })
          .map(({ rights, budgets, ...rest }) => ({
            ...party(4 + index),
            ...rest,
            rights: rights.join() === "pay,trade" ? undefined : rights,
            budgets: budgets.length > 0 ? budgets : undefined,
            payees: rights.includes("pay") ? rest.payees : undefined,
            tickers: rights.includes("trade") ? rest.tickers : undefined,
          }));
      const agents = plain || payees.length + tickers.length === 0 ? 0 : counts.agents;
      return fc.record({
        limits: fc.record({
          perActionUsd: usd,
          perDayUsd: usd,
          actionsPerDay: fc.integer({ min: 0, max: 10_000 }),
          totalUsd: usd,
          approvalAboveUsd: fc.oneof(fc.constantFrom(null, "0"), usd),
          expires: time,
        }),
        trading:
          tickers.length === 0
            ? fc.constant(null)
            : fc.record({
                tickers: fc.constant(tickers),
                provider: fc.constantFrom("bstock", "ondo", "xstocks"),
                maxSlippageBps: fc.nat(2_000),
                maxClosedDriftBps: fc.nat(2_000),
                maxPositionUsd: usd,
                sales: newer(fc.constantFrom("free", "ask", "never")),
                maxShareBps: newer(fc.integer({ min: 1, max: 10_000 })),
                marketHoursOnly: newer(fc.constant(true)),
              }),
        payments:
          payees.length === 0 && !unlisted
            ? fc.constant(null)
            : fc.record({
                payees: fc.constant(payees),
                repeatWindowSeconds: fc.oneof(fc.constantFrom(0, 600, 86_400), fc.nat(2_592_000)),
                unlisted: fc.constant(unlisted),
                requireReference: newer(fc.constant(true)),
              }),
        stablecoins: some(fc.subarray(["USDC", "USDT"], { minLength: 1 })),
        payeesPerPayment: some(fc.integer({ min: 1, max: 16 })),
        oracleMaxAgeSeconds: some(fc.integer({ min: 60, max: 86_400 })),
        zone: newer(fc.constantFrom("America/Argentina/Salta", "Europe/London", "Etc/GMT+5", "America/Port-au-Prince")),
        budgets: newer(
          fc
            .tuple(...slices.map((slice) => allowances.map((each) => each.map((one) => ({ ...slice, ...one })))))
            .map((all) => (all.flat().length > 0 ? all.flat() : undefined)),
        ),
        hours: newer(
          fc
            .record({ days: fc.subarray([...WEEKDAYS], { minLength: 1 }), from: clock, to: clock })
            .filter(({ from, to }) => from !== to && to !== "00:00"),
        ),
        reserveUsd: newer(usd),
        approvers: newer(
          fc
            .shuffledSubarray(["owner", addressOf(0xc1), addressOf(0xc2), addressOf(0xc3)], { minLength: 1 })
            .filter((accounts) => accounts.join() !== "owner")
            .chain((accounts) =>
              fc.record({ accounts: fc.constant(accounts), quorum: fc.integer({ min: 1, max: accounts.length }) }),
            ),
        ),
        agents:
          agents === 0
            ? fc.constant(undefined)
            : fc.tuple(...Array.from({ length: agents }, (_, index) => agent(index))),
      });
    })
    .map((rules) => mandateSchema.parse(JSON.parse(JSON.stringify({ version: formatOf(rules), ...rules }))));

  test("compiles back to the same mandate", () => {
    fc.assert(
      fc.property(mandates, (mandate) => {
        const text = showMandate(mandate);
        expect(compileMandate(text, { now: NOW, contractVersion: mandate.version }).mandate, text).toEqual(mandate);
      }),
      { seed: 13, numRuns: 120 },
    );
  });

  test("keeps apart two payees of one name, which format 1 allows", () => {
    const { mandate } = compile("Pay vendor-01 and vendor-02");
    for (const payee of mandate.payments.payees) payee.name = "shop";
    expect(compileMandate(showMandate(mandate), { now: NOW }).mandate).toEqual(mandate);
  });
});

import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseUsd } from "../../src/core/amounts.ts";
import { DAY, isoTime, secondsOf } from "../../src/core/time.ts";
import { mandateSchema } from "../../src/mandate/index.ts";
import { addressOf, COMPANY, compile, namedIn, PAYEES, refusalOf, statedBy, wordsOf } from "./support.ts";

const OUTSIDE = new URL("../../../shared/data/mandates.json", import.meta.url);

const clausesIn = (message) => [...message.matchAll(/Cannot compile "(.*?)": /g)].map(([, clause]) => clause);
const quotedIn = (message) => clausesIn(message)[0] ?? message;

/** The tokens of the first release's catalogue, which decide what a theme holds. */
const FIRST = { symbols: "AAPLB AMZNB GOOGLB METAB MSFTB MUB NVDAB SNDKB TSLAB".split(" ") };
const butSales = (words) => words.filter((word) => !word.startsWith("sales="));

/**
 * Model-written texts. Each line is a text, "=>", and all that it states; "\n" in a text is a line break. Any value that a
 * line does not list must come out as a default. For a refusal, the right side is what it must quote.
 */
const casesIn = (file) =>
  readFileSync(new URL(file, import.meta.url), "utf8")
    .trim()
    .split("\n")
    .filter(Boolean)
    .map((line) => line.replaceAll("\\n", "\n").split(" => "));

const UNDERSTOOD = casesIn("phrasings-understood.txt");
/** These need format 2, or words that the first release lacked. */
const NEWER = casesIn("phrasings-newer.txt");
const REFUSED = casesIn("phrasings-refused.txt");

describe("phrasings", () => {
  test.each([...UNDERSTOOD, ...casesIn("owners-understood.txt")])(
    "understands %j, for either version",
    (text, stated) => {
      const first = compile(text, { ...FIRST, contractVersion: 1 });
      expect([first.mandate.version, wordsOf(first)]).toEqual([1, stated.split(" ").toSorted()]);
      const second = compile(text, FIRST);
      const isLonger = second.notes.some((note) => note.startsWith("The whole of"));
      const ends = isoTime(secondsOf(first.mandate.limits.expires) + (isLonger ? DAY : 0)).slice(0, 16);
      expect(butSales(wordsOf(second))).toEqual(wordsOf(first).map((word) => word.replace(/(?<=^ends=).*/, ends)));
    },
  );

  test.each(NEWER)("understands %j", (text, stated) => expect(statedBy(text)).toEqual(stated.split(" ").toSorted()));

  test.each(casesIn("owners-budgets.txt"))("understands %j", (text, stated) =>
    expect(statedBy(text, COMPANY)).toEqual(stated.split(" ")),
  );

  // A model that had not seen the grammar wrote these, and what each states is model-labelled.
  test.each(["owners-blind.txt", "owners-blind-later.txt"].flatMap(casesIn))("understands %j", (text, stated) =>
    expect(statedBy(text, namedIn(text))).toEqual(stated.split(" ")),
  );

  test.each(casesIn("owners-everyday.txt"))("understands %j", (text, stated) =>
    expect(statedBy(text, namedIn(text))).toEqual(stated.split(" ")),
  );

  test.each(REFUSED)("refuses %j", (text, words) => expect(clausesIn(refusalOf(text)).join("; ")).toContain(words));

  test.each(casesIn("owners-refused.txt"))("refuses %j, in its own words", (text) =>
    expect(text).toContain(quotedIn(refusalOf(text))),
  );

  test.each(casesIn("owners-shared.txt"))("refuses %j, which no budget can hold", (text) =>
    expect(refusalOf(text, namedIn(text))).toContain("cannot share an amount that leaves out the unlisted ones"),
  );

  test.each([
    ["until 31 March", "2027-04-01", "2027-03-31"],
    ["expires on 2027-03-31", "2027-04-01", "2027-03-31"],
    ["through 31 March", "2027-04-01", "2027-04-01"],
    ["before 31 March", "2027-03-31", "2027-03-31"],
    ["until March", "2027-03-01", "2027-03-01"],
    ["until the end of March", "2027-04-01", "2027-04-01"],
  ])("%j ends as %s begins, and on version 1 as %s does", (words, ...days) => {
    for (const [at, contractVersion] of [2, 1].entries()) {
      const { mandate } = compile(`NVDA ${words}`, { contractVersion });
      expect(mandate.limits.expires).toBe(`${days[at]}T00:00:00Z`);
    }
  });

  test("a clause that is read by its gist is quoted in a note", () => {
    const { notes } = compile("Pay vendor-01. Put a lid on it at $900 a month.");
    expect(notes).toContain('Read as an upper limit, and no more: "Put a lid on it at $900 a month".');
  });

  test("a comma never cuts an amount short", () => {
    expect(compile("up to 2,750.50 USDT a day").mandate.limits.perDayUsd).toBe("2750.5");
    expect(refusalOf("up to 2,75 USDT a day")).toMatch(/"2,75" is ambiguous/);
  });

  test("a refusal lists every clause that it could not read, each with a wording that works", () => {
    const message = refusalOf("Pay vendor-01, at least $40 a day. Pay Zorp. $10 per payment. Sell if it drops 10%.");
    expect(clausesIn(message)).toEqual(["at least $40 a day", "Pay Zorp", "Sell if it drops 10%"]);
    expect(message).toMatch(/"at most \$40 per payment".*--payee NAME=.*stop-loss/);
    expect(refusalOf("Trade NVDA, and stop if I'm down more than $300")).toContain("drawdown");
  });

  test("a remark, a purpose and a rule that is enforced only in part each get a note", () => {
    const text = `We're a small team. Pay vendor-01 $45 on the 1st of every month for the rebrand. No duplicate payments.`;
    expect(compile(text).notes.join("\n")).toMatch(
      /"We're a small team"[^]*an agent must still ask[^]*held for 30 days[^]*limited by "rebrand"/,
    );
  });

  test("on version 1, a new rule is refused and sales are charged", () => {
    for (const rule of [
      "$5 a week",
      "never sell",
      "weekdays only",
      "keep $5 in the vault",
      "ops-bot may trade",
      "ask me and the CFO above $5",
      "pay AWS, never pay the same invoice twice",
    ]) {
      expect(refusalOf(`NVDA, ${rule}`, { ...COMPANY, contractVersion: 1 }), rule).toContain("covenant upgrade");
    }
    expect(compile("Only buy NVDA", { contractVersion: 1 }).notes[0]).toContain("a sale counts as spending");
  });

  test.each([
    ["Trade NVDA", "free"],
    ["Buy NVDA", "ask"],
    ["Invest in NVDA", "ask"],
    ["Buy only NVDA", "ask"],
    ["Only buy NVDA", "never"],
    ["NVDA, $5 a week", "ask"],
    ["NVDA", undefined],
  ])("the sales of %j are %s", (text, sales) => expect(compile(text).mandate.trading.sales).toBe(sales));

  test("an amount in a stablecoin picks it for payments, and otherwise a note says how to", () => {
    expect(compile("Pay vendor-01 500 USDC a day").mandate.stablecoins).toEqual(["USDC"]);
    for (const { mandate, notes } of [
      compile("Only buy NVDA, 500 USDC a day"),
      compile("Pay vendor-01 500 USDC a day", { contractVersion: 1 }),
    ]) {
      expect([mandate.stablecoins, notes]).toEqual([undefined, [expect.stringContaining('add "USDC only"')]]);
    }
  });

  test("a word that is passed over is quoted in a note, and so is a clause that repeats a rule", () => {
    const { notes } = compile("Pay vendor-01 a generous $45 a month. Nobody else gets a cent.");
    expect(notes.join("\n")).toMatch(/no part of a rule: "generous"[^]*"Nobody else gets a cent"/);
  });

  test.each([
    ["Pay AWS. Ask me and the CFO above $500. Approvers: Ana.", "sets the same rule"],
    ["Pay AWS. Ask me and the controller above $500.", "--approver NAME="],
    ["Pay AWS. Anything over $500 needs two signatures.", "does not say who approves"],
    ["Pay AWS. Ask me and the CFO or Ana above $500.", "every approver has one vote"],
    ["Pay AWS. Approvers: me, Ana and Bo.", "how many must agree"],
    ["Pay AWS. Any vendor can get up to $20 a payment.", "the named payees or any at all"],
  ])("%j is refused, and says why", (text, why) => expect(refusalOf(text, COMPANY)).toContain(why));

  test("an invisible character is named", () => expect(refusalOf("NVDA, $1\u200B0 a day")).toContain("U+200B"));

  test.skipIf(!existsSync(OUTSIDE))("agrees with an outside set of mandates", () => {
    const options = { payees: Object.fromEntries(Object.entries(PAYEES).slice(0, 3)) };
    for (const { text, expect: fields = {}, refuse } of JSON.parse(readFileSync(OUTSIDE, "utf8"))) {
      expect(quotedIn(refusalOf(text, options)), text).toContain(refuse ?? "not refused");
      for (const [path, value] of Object.entries(fields)) {
        const found = path.split(".").reduce((part, key) => part[key], compile(text, options).mandate);
        expect(path === "payments.payees" ? found.map(({ name }) => name) : found, text).toEqual(value);
      }
    }
  });
});

describe("names", () => {
  test("a ticker that is also a word counts only in capitals", () => {
    const options = { symbols: ["NOWB", "ONB"] };
    expect(statedBy("NOW and $ON", options)).toEqual(["NOW", "ON"]);
    expect(statedBy("NVDA, now", options)).toEqual(["NVDA"]);
    expect(refusalOf("NOW, not ON", options)).toMatch(/"ON" is both a word and a name/);
  });

  test("a payee whose name is a word has to be quoted", () => {
    const options = { payees: { max: addressOf(9) } };
    expect(refusalOf("Pay max $10 a day", options)).toMatch(/both a word and a name/);
    expect(statedBy('Pay "max" $10 a day', options)).toEqual(["day=10", "max"]);
  });

  test("a name or an address is an agent or a payee by its place", () => {
    const [key, shop] = [addressOf(8), addressOf(9)];
    expect(compile(`agent ${key} may buy Nvidia`).mandate).toMatchObject({
      payments: null,
      agents: [{ address: key }],
    });
    expect(compile(`${key} can pay ${shop}`).mandate).toMatchObject({
      payments: { payees: [{ address: shop }] },
      agents: [{ address: key, payees: [shop] }],
    });
    expect(statedBy("Pay vendor-01. bot can spend $9 a week", { agents: { bot: key } })).toContain("bot/week=9");
    expect(statedBy("The agent can pay vendor-01", { agents: { agent: key } })).toEqual(["vendor-01"]);
    expect(refusalOf(`${key} gets $100 a month`)).toContain("spends or is paid");
    expect(refusalOf("vendor-01 can spend $100 a month")).toContain("--agent NAME=");
    expect(refusalOf("sales-bot gets $100 a month for vendor-01")).toContain("--agent NAME=");
    expect(refusalOf("Pay ops-bot", COMPANY)).toContain("--payee NAME=");
    expect(statedBy("Pay Amazon and buy Amazon", { payees: { Amazon: shop } })).toEqual([
      "AMZN",
      "Amazon",
      "sales=ask",
    ]);
  });

  test("a product's name is a payee, and never its maker's stock", () => {
    expect(refusalOf("$50 a month for Microsoft Teams")).toContain('"Microsoft Teams" is not a known payee');
    expect(refusalOf("$50 a month for Amazon Web Services")).toContain("--payee NAME=");
    expect(statedBy("Trade Apple Only")).toEqual(["AAPL", "sales=free"]);
    expect(statedBy("$50 a month for Amazon Web Services", COMPANY)).toEqual(["AWS", "AWS/month=50"]);
  });

  test("the zone of the options holds unless the text names one", () => {
    const options = { zone: "Europe/Paris" };
    expect(statedBy("NVDA until 2027-03-01", options)).toEqual(["NVDA", "ends=2027-03-01T23:00", "zone=Europe/Paris"]);
    expect(statedBy("NVDA until 2027-03-01, UTC", options)).toEqual(["NVDA", "ends=2027-03-02T00:00"]);
  });

  test("payees that differ only in case are never confused", () => {
    const options = { payees: { Ana: addressOf(8), ANA: addressOf(9) } };
    expect(compile("Pay ANA", options).mandate.payments.payees[0].address).toBe(addressOf(9));
    expect(refusalOf("Pay ana", options)).toMatch(/more than one payee/);
  });

  test("a theme keeps to the tokens that exist, and says what it left out", () => {
    const { mandate, notes } = compile("AI chips", { symbols: ["NVDAB", "AAPLB"] });
    expect(mandate.trading.tickers).toEqual(["NVDA"]);
    expect(notes[0]).toBe("Left out of the theme, because no bStock token is known for AMD, AVGO, MRVL, MU and TSM.");
  });

  test("takes the most payees that a mandate can hold, and refuses more", () => {
    const text = (count) => `Pay ${Array.from({ length: count }, (_, index) => addressOf(index + 1)).join(", ")}`;
    expect(compile(text(256)).mandate.payments.payees).toHaveLength(256);
    expect(refusalOf(text(257))).toMatch(/at most 256 payees/);
    expect(refusalOf(text(1400))).toMatch(/60000 characters at most/);
  });
});

describe("defaults", () => {
  test("lists every value that the text did not give", () => {
    expect(Object.fromEntries(compile("NVDA, $5 a trade").defaults.map(({ field, value }) => [field, value]))).toEqual({
      "limits.perDayUsd": "15",
      "limits.actionsPerDay": 10,
      "limits.totalUsd": "75",
      "limits.approvalAboveUsd": null,
      "limits.expires": "2026-12-31T15:00:00Z",
      "trading.provider": "bstock",
      "trading.sales": "charged",
      "trading.maxSlippageBps": 100,
      "trading.maxClosedDriftBps": 100,
      "trading.maxPositionUsd": "75",
    });
  });

  test("no default is wider than a stated limit, or makes one unreachable", () => {
    expect(compile("NVDA, $4 in total").mandate.limits).toMatchObject({ perActionUsd: "4", perDayUsd: "4" });
    expect(compile("NVDA, $1 a trade, $40 a day").mandate.limits.actionsPerDay).toBe(40);
    expect(compile("NVDA, ask me above $25").mandate.limits.perActionUsd).toBe("50");
  });

  test("silence keeps a threshold that is in force, and only words remove it", () => {
    const current = compile("Pay vendor-01, I approve every payment").mandate;
    expect(compile("Pay vendor-01", { current }).mandate.limits.approvalAboveUsd).toBe("0");
    expect(compile("Pay vendor-01, no approval needed", { current }).mandate.limits.approvalAboveUsd).toBeNull();
  });

  test("what is already spent counts towards the total", () => {
    const spent = parseUsd("90");
    expect(compile("NVDA, $5 a trade", { spent }).worstCase.totalUsd).toBe("75");
    const { worstCase, notes } = compile("NVDA, $100 in total", { spent });
    expect(worstCase.totalUsd).toBe("10");
    expect(notes).toContain("$90 is spent already, and counts towards the total of $100.");
  });
});

describe("properties", () => {
  const RUNS = { seed: 6, numRuns: 400 };
  const oneOf = (text) => fc.constantFrom(...text.split("|"));
  const usd = fc
    .tuple(fc.integer({ min: 1, max: 9_999_999 }), oneOf("$#|# dollars|# USDT|USD #"), fc.boolean())
    .map(([cents, form, grouped]) => ({
      value: String(cents / 100),
      words: form.replace("#", (cents / 100).toLocaleString("en-US", { useGrouping: grouped })),
    }));
  const bps = fc
    .tuple(fc.integer({ min: 1, max: 2000 }), fc.boolean())
    .map(([value, asPercent]) => ({ value, words: asPercent ? `${value / 100}%` : `${value} bps` }));
  const count = fc.integer({ min: 1, max: 500 }).map((value) => ({ value, words: String(value) }));
  const clause = (name, amount, forms) =>
    fc.tuple(amount, oneOf(forms)).map(([{ value, words }, form]) => ({
      text: form.replace("#", () => words),
      stated: `${name}=${value}`,
    }));

  const clauses = fc
    .tuple(
      oneOf("only NVDA|trade Nvidia|stocks: NVDA|buy and sell nvda").map((text) => ({ text, stated: "NVDA" })),
      clause("action", usd, "# per trade|at most # a trade|each order up to #|per trade: #|no trade over #"),
      clause("day", usd, "# a day|daily limit #|never spend more than # per day|under # in any 24 hours"),
      clause("total", usd, "# in total|total: #|a budget of #|don't exceed # overall"),
      clause("position", usd, "max position #|never hold more than #|# per stock"),
      clause("approval", usd, "ask me above #|anything over # needs my approval"),
      clause("count", count, "# trades a day|no more than # orders daily|trades per day: #"),
      clause("slippage", bps, "# slippage|slippage below #|slippage no higher than #"),
      clause("drift", bps, "# drift|weekend premium at most #"),
    )
    .chain(([stock, ...limits]) => fc.subarray(limits).map((some) => [stock, ...some]))
    .chain((some) => fc.shuffledSubarray(some, { minLength: some.length }));
  const joint = oneOf(", |. |; |\n|\r\n- |, and ");

  test("clauses mean the same in any order, letter case and punctuation", () => {
    fc.assert(
      fc.property(clauses, joint, fc.boolean(), (some, between, capitals) => {
        const text = some.map((one) => one.text).join(between);
        const stated = butSales(statedBy(capitals ? text.toUpperCase() : text));
        expect(stated).toEqual(some.map((one) => one.stated).toSorted());
      }),
      RUNS,
    );
  });

  test("a word that would change the meaning is refused wherever it is put", () => {
    const spoiler = oneOf(
      "hourly|at least|minimum|in euros|per share|unless it drops|on earnings days|per employee|roughly",
    );
    fc.assert(
      fc.property(clauses, spoiler, fc.nat(), (some, word, place) => {
        const words = some
          .map((one) => one.text)
          .join(", ")
          .split(" ");
        const text = words.toSpliced(place % (words.length + 1), 0, word).join(" ");
        // "Ask me" about "at least $25" is the one place where a minimum has a meaning.
        fc.pre(!/ask me at least|at least anything/.test(text));
        expect(refusalOf(text), text).not.toBe("not refused");
      }),
      RUNS,
    );
  });

  test("whatever jumble of known words compiles, no number in it is lost and the result is a valid file", () => {
    const word = oneOf(
      "NVDA|AAPL|vendor-01|pay|trade|not|no more than|max|over|only|and|or|,|.|per trade|a day|total|each|ask me|hold|slippage|drift|#|#|#|%|%|but|except|for",
    );
    let compiled = 0;
    fc.assert(
      fc.property(fc.array(word, { minLength: 1, maxLength: 6 }), (words) => {
        const numbered = words.map((one, index) =>
          one === "#" ? `$${index + 11}` : one === "%" ? `${index + 11} bps` : one,
        );
        const text = `TSLA. ${numbered.join(" ")}`;
        if (refusalOf(text) !== "not refused") return;
        compiled++;
        const values = statedBy(text).map((stated) => stated.split("=")[1]);
        expect(values, text).toEqual(expect.arrayContaining(text.match(/(?<!-)\b\d\d/g) ?? []));
        expect(mandateSchema.parse(compile(text).mandate)).toEqual(compile(text).mandate);
      }),
      { seed: 6, numRuns: 1500 },
    );
    expect(compiled).toBeGreaterThan(50);
  });

  test("any text at all is compiled or refused in one line", () => {
    fc.assert(
      fc.property(
        fc.string({ unit: "binary" }),
        (text) => expect(refusalOf(`NVDA ${text}`)).not.toMatch(/\p{Cc}/u) && true,
      ),
      RUNS,
    );
  });
});

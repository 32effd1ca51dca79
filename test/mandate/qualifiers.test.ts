// Words that narrow a clause to a part, where the nearest rule is about the whole.
import { describe, expect, test } from "vitest";
import { compile, refusalOf, statedBy } from "./support.ts";

const stated = (text) => statedBy(text).join(" ");
const notesOf = (text) => compile(text).notes.join(" ");

describe("a kind of invoice that the contract cannot tell", () => {
  test.each([
    ["Pay verified invoices from vendor-01", "verified"],
    ["Pay vendor-01's approved bills", "approved"],
    ["Pay vendor-01 only for necessary expenses", "necessary"],
    ["Pay outstanding invoices from vendor-01", "outstanding"],
    ["Pay vendor-01 invoices that are legitimate", "legitimate"],
    ["Pay anyone. Pay known vendors at most $5 a payment", "known"],
  ])("is noted in %j", (text, word) => expect(notesOf(text)).toContain(`are "${word}", so nothing is limited`));

  test("is not noted where a list says which they are", () =>
    expect(notesOf("Pay our trusted vendors vendor-01 and vendor-02")).toBe(""));
});

describe("leave to pay, with a bound", () => {
  test.each([
    ["You can just pay, up to $325 per bill.", "action=325"],
    ["Just pay them up to $325 each.", "action=325"],
    ["Go ahead, max $325 per bill.", "action=325"],
    ["Pay automatically, up to $325 per bill.", "action=325"],
    ["Just pay, up to $325 per bill. Ask me above $100.", "action=325 approval=100"],
    ["You can just pay, up to $325 per bill. Ask me above that.", "approval=325"],
    ["Pay without asking, up to $325 per bill.", "approval=325"],
    ["Anything under $325 just goes through.", "approval=325"],
  ])("%j states %s", (text, limits) => expect(stated(`Pay vendor-01. ${text}`)).toBe(`${limits} vendor-01`));
});

describe("approval", () => {
  test.each([
    "Ask me when the tab exceeds $5,000",
    "Ask me when spending exceeds $5,000",
    "Ask me when usage goes over $5,000",
    "Ask me when expenses exceed $5,000",
    "Ask me when vendor-01 exceeds $5,000",
    "Ask me once we've spent over $5,000",
    "When the tab is $5,000 or more, ask me",
    "Don't let costs exceed $5,000 without asking me",
    "The tab going over $5,000 needs my approval",
    "Ask me when my holdings exceed $5,000",
    "Ask me when NVDA exceeds $500",
    "Ask me when the price exceeds $500",
  ])("of a sum or a price is refused: %j", (text) =>
    expect(refusalOf(`Pay vendor-01. Trade NVDA. ${text}.`)).toMatch(
      /never by a sum or a price.*"at most \$500 a month"/,
    ),
  );

  test.each([
    "Ask me when the bill exceeds $500",
    "Ask me when payments exceed $500",
    "Ask me if the price is over $500",
    "Ask me if vendor-01 charges more than $500",
    "Ask me before spending more than $500",
  ])("of one payment is a threshold: %j", (text) =>
    expect(stated(`Pay vendor-01. ${text}.`)).toBe("approval=500 vendor-01"),
  );
});

describe("a rule on sales", () => {
  test.each([
    "Don't sell all of it",
    "Don't sell everything",
    "Never sell it all",
    "Don't sell the whole position",
    "Never sell NVDA completely",
    "Never fully sell",
    "Don't always sell",
    "Don't sell much",
    "Don't sell immediately",
    "Ask me before selling everything",
    "You can sell some of it",
  ])("that is for only some of them is refused: %j", (text) =>
    expect(refusalOf(`Trade NVDA. ${text}.`)).toMatch(/one rule for all sales.*"ask me before selling"/),
  );

  test.each([
    ["Don't sell any of it", "never"],
    ["Don't sell at all", "never"],
    ["Never sell, full stop", "never"],
    ["All sales need my approval", "ask"],
    ["Always ask before selling", "ask"],
    ["You may sell all of it", "free"],
  ])("that is for all of them stands: %j", (text, sales) =>
    expect(stated(`Trade NVDA. ${text}.`)).toBe(`NVDA sales=${sales}`),
  );
});

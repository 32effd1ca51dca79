import fc from "fast-check";
import { formatUnits } from "viem";
import { expect, test } from "vitest";
import { amountFor, dollars, parseAmount, parseUsd, usdOf } from "../../src/core/amounts.ts";
import { parseJson } from "../../src/core/json.ts";

test.each([
  ["0.30000000000000004", 18, 300000000000000040n],
  ["12.50", 6, 12_500_000n],
  [".5", 6, 500_000n],
  ["1.0000000", 6, 1_000_000n],
  [" 7 ", 0, 7n],
])("%j with %i decimals is converted exactly as written", (text, decimals, units) => {
  expect(parseAmount(text, decimals)).toBe(units);
});

test.each([
  "1e-7",
  "1e21",
  1e-7,
  0.30000000000000004,
  "-1",
  "+1",
  "1,000",
  "2,75",
  "0x10",
  "",
  ".",
  "1.2.3",
  "NaN",
  "１",
])("%j is refused, with the form that is wanted", (text) => {
  expect(() => parseAmount(text, 18)).toThrow(/is not an amount.*"12\.50"/);
});

test("more places than the token has are refused, not rounded", () => {
  expect(() => parseAmount("1.0000001", 6)).toThrow("has 7 decimal places and only 6 can be held");
  expect(() => parseUsd("$0.0000001")).toThrow("only 6 can be held");
});

test("any amount survives being written and read", () => {
  const roundTrip = (units, decimals) => parseAmount(formatUnits(units, decimals), decimals) === units;
  fc.assert(fc.property(fc.bigInt(0n, 2n ** 128n), fc.nat(18), roundTrip), { seed: 1 });
});

test("the amount for some dollars is never charged more than those dollars, and one more unit is", () => {
  const isLargest = (usd, decimals, price) => {
    const amount = amountFor(usd, decimals, price);
    return usdOf(amount, decimals, price) <= usd && usdOf(amount + 1n, decimals, price) > usd;
  };
  fc.assert(fc.property(fc.bigInt(0n, 10n ** 15n), fc.nat(18), fc.bigInt(1n, 10n ** 24n), isLargest), { seed: 1 });
});

test("dollars are shown to the last digit", () => {
  expect([1_250_000_000n, 500_000n, 1n, 0n].map(dollars)).toEqual(["$1,250", "$0.50", "$0.000001", "$0"]);
});

test("JSON may have comments and trailing commas, but no key twice and no endless nesting", () => {
  expect(parseJson('// mine\n{"cap": "5",}', "a.json")).toEqual({ cap: "5" });
  expect(() => parseJson('{"cap": "5",\n"cap": "500"}', "a.json")).toThrow('the key "cap" is given twice on line 2');
  expect(() => parseJson("[".repeat(1_000_000), "a.json")).toThrow("nests more than 64 deep");
});

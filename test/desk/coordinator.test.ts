import fc from "fast-check";
import { expect, it } from "vitest";
import { sum } from "../../src/core/amounts.ts";
import { cheapest, pickBasket } from "../../src/desk/coordinator.ts";
import { addressOf, offerOf } from "./fixtures.ts";

const costOf = (picks) => picks && sum(picks.map(({ cost }) => cost));
const payeesIn = (picks) => new Set(picks.map(({ payee }) => payee)).size;

function bruteForce(rows, mostPayees) {
  const baskets = rows.reduce((partial, row) => partial.flatMap((picks) => row.map((pick) => [...picks, pick])), [[]]);
  const costs = baskets.filter((picks) => payeesIn(picks) <= mostPayees).map(costOf);
  return costs.length > 0 ? costs.reduce((a, b) => (b < a ? b : a)) : null;
}

it("finds what brute force finds", () => {
  const option = fc.record({ payee: fc.constantFrom(..."abcdef".split("")), cost: fc.bigInt(1n, 30n) });
  const rows = fc.array(fc.array(option, { minLength: 1, maxLength: 5 }), { maxLength: 6 });
  fc.assert(
    fc.property(rows, fc.integer({ min: 1, max: 4 }), (options, mostPayees) => {
      const picks = cheapest(options, mostPayees);
      expect(costOf(picks)).toBe(bruteForce(options, mostPayees));
      expect(picks?.every((pick, row) => options[row].includes(pick)) ?? true).toBe(true);
      expect(payeesIn(picks ?? [])).toBeLessThanOrEqual(mostPayees);
    }),
    { seed: 7, numRuns: 1_000 },
  );
});

it("solves 50 items from 20 vendors under a limit of 4", () => {
  const costs = fc.sample(fc.noBias(fc.bigInt(900n, 1_100n)), { seed: 7, numRuns: 1_000 });
  const rows = Array.from({ length: 50 }, () =>
    costs.splice(0, 20).map((cost, vendor) => ({ payee: `v${vendor}`, cost })),
  );
  expect(payeesIn(cheapest(rows, 4))).toBe(4);
});

it("buys whole packs, and leaves out what is blocked, avoided or declined", () => {
  const offers = [offerOf("single"), offerOf("pack", { price: "35", quantity: 5 }), offerOf("bad", { price: "1" })];
  const verdicts = offers.map(({ id }, index) => ({
    offer: id,
    item: "widget",
    vendor: id,
    payee: addressOf(index),
    verdict: id === "bad" ? "BLOCK" : "ALLOW",
  }));
  const pick = (quantity, rest = {}) =>
    pickBasket([{ item: "widget", quantity, periods: 2 }], { offers, verdicts, avoid: [], declined: [], ...rest }, 4);
  expect(pick(3).lines).toMatchObject([{ offer: "single", usd: "60" }]);
  expect(pick(4).lines).toMatchObject([{ offer: "pack", usd: "70" }]);
  expect(pick(4, { avoid: ["pack"] }).lines).toMatchObject([{ offer: "single", usd: "80" }]);
  expect(pick(4, { avoid: ["pack"], declined: ["single"] })).toEqual({ lines: [], unfilled: ["widget"] });
});

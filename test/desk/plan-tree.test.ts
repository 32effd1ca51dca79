import fc from "fast-check";
import { expect, it } from "vitest";
import { formatUsd, parseUsd } from "../../src/core/amounts.ts";
import { totalOf } from "../../src/desk/basket.ts";
import { checkPlan, nodesOf, split } from "../../src/desk/plan/tree.ts";
import { addressOf, NOW } from "./fixtures.ts";

const parent = { depth: 1, expiry: NOW + 100, rights: ["pay", "delegate"], payees: null };
const BOUNDS = {
  ceilingUsd: parseUsd("1000000"),
  floorUsd: parseUsd("100"),
  perActionUsd: parseUsd("100"),
  fanOut: 3,
  payeesPerPayment: 2,
  now: NOW,
  parent,
};
const lineOf = (quantity, unitUsd, vendor = 0) => ({
  item: `item-${vendor}`,
  quantity,
  periods: 1,
  offer: `offer-${vendor}`,
  vendor: `vendor-${vendor}`,
  payee: addressOf(vendor),
  usd: formatUsd(BigInt(quantity * unitUsd * 1e6)),
});
const planOf = (lines, bounds = {}, pack = 1) => split(lines, () => pack, { ...BOUNDS, ...bounds }, NOW + 100);

it("splits any job into strictly smaller shares that add up to it, each one payment", () => {
  const job = fc.array(fc.tuple(fc.integer({ min: 1, max: 30 }), fc.integer({ min: 1, max: 100 })), {
    minLength: 1,
    maxLength: 6,
  });
  fc.assert(
    fc.property(job, fc.integer({ min: 0, max: 300 }), fc.integer({ min: 4, max: 9 }), (items, floor, fanOut) => {
      const lines = items.map(([quantity, usd], vendor) => lineOf(quantity, usd, vendor));
      const bounds = { ...BOUNDS, floorUsd: parseUsd(String(floor)), fanOut };
      const root = planOf(lines, bounds);
      const bought = nodesOf(root).flatMap((node) => node.lines);
      expect(checkPlan(root, bounds)).toEqual([]);
      expect(totalOf(bought)).toBe(totalOf(lines));
      expect(bought.reduce((units, { quantity }) => units + quantity, 0)).toBe(
        items.reduce((units, [quantity]) => units + quantity, 0),
      );
    }),
    { seed: 7, numRuns: 100 },
  );
});

it("stops under the floor, and splits over the cap whatever the floor", () => {
  expect(nodesOf(planOf([lineOf(3, 10)], { floorUsd: 30_000_001n }))).toHaveLength(1);
  expect(nodesOf(planOf([lineOf(3, 10)], { floorUsd: 30_000_000n }))).toHaveLength(4);
  expect(nodesOf(planOf([lineOf(10, 10)], { floorUsd: parseUsd("500") }))).toHaveLength(1);
  expect(nodesOf(planOf([lineOf(11, 10)], { floorUsd: parseUsd("500") }))).toHaveLength(4);
});

it("never splits a pack", () => {
  const { children } = planOf([{ ...lineOf(7, 1), usd: "120" }], {}, 5);
  expect(children.flatMap(({ lines }) => lines)).toMatchObject([
    { quantity: 5, usd: "60" },
    { quantity: 2, usd: "60" },
  ]);
});

it("reports a single item that cannot fit, and a plan too large", () => {
  expect(() => planOf([lineOf(1, 100), lineOf(2, 101, 1)])).toThrow(/A single item-1 costs \$101, over the \$100 cap/);
  expect(() => planOf([lineOf(5_000, 1)], { floorUsd: 0n })).toThrow(/at most 2000 grants/);
});

it.each([
  ["sum", () => ({ ceilingUsd: 119_999_999n })],
  ["sum", (root) => void (root.children[0].budgetUsd = "41")],
  ["depth", () => ({ parent: { ...parent, depth: 7 } })],
  ["fan-out", () => ({ fanOut: 2 })],
  ["expiry", (root) => void (root.children[0].expiry = NOW + 101)],
  ["expiry", () => ({ now: NOW + 100 })],
  ["rights", (root) => void root.children[0].rights.push("trade")],
  ["rights", () => ({ parent: { ...parent, rights: ["pay"] } })],
  ["scope", (root) => void root.children[0].payees.push(addressOf(9))],
  ["scope", () => ({ parent: { ...parent, payees: [] } })],
  ["cap", () => ({ perActionUsd: 99_999_999n })],
])("finds a broken %s bound", (bound, spoil) => {
  const root = planOf([lineOf(12, 10)]);
  const changed = spoil(root);
  expect(new Set(checkPlan(root, { ...BOUNDS, ...changed }).map((fault) => fault.bound))).toEqual(new Set([bound]));
});

it("finds a split under the floor", () => {
  expect(checkPlan(planOf([lineOf(3, 10)], { floorUsd: 0n }), BOUNDS)).toMatchObject([{ bound: "floor", node: "1" }]);
});

import { expect, it } from "vitest";
import { packagePath, readText } from "../../src/files/index.ts";
import committed from "./snapshot.json" with { type: "json" };
import { faultsOf, TARGETS } from "./snapshot.ts";

it("names each case that is dearer, cheaper, new or gone", () => {
  expect(faultsOf({ same: 1, dearer: 3, cheaper: 1, new: 4 }, { same: 1, dearer: 2, cheaper: 2, gone: 5 })).toEqual([
    "dearer costs 3, and the snapshot says 2.",
    "cheaper costs 1, and the snapshot says 2.",
    "gone costs nothing, and the snapshot says 5.",
    "new costs 4, and the snapshot says nothing.",
  ]);
});

it("fails a missed target, even where the snapshot agrees", () => {
  expect(faultsOf(TARGETS, TARGETS)).toEqual([]);
  expect(faultsOf({ pay: 98_001 }, { pay: 98_001 })).toEqual(["pay costs 98001, over its target of 98000."]);
});

it("has the snapshot's figures in the manual", () => {
  const rows = readText(packagePath("docs/gas.md")).matchAll(/^\| `([\w-]+)` +\| +([\d,]+) \|/gm);
  expect(Object.fromEntries([...rows].map(([, name, gas]) => [name, Number(gas.replaceAll(",", ""))]))).toEqual(
    committed,
  );
});

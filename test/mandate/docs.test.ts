import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { mandateSchema } from "../../src/mandate/index.ts";
import { compile, statedBy } from "./support.ts";

const page = readFileSync(new URL("../../docs/mandates.md", import.meta.url), "utf8");

function examplesUnder(heading) {
  const rows = page.split(`## ${heading}\n`)[1].split("\n## ")[0].match(/^\|.*/gm);
  return rows.flatMap((row) => [...row.matchAll(/`(.+?)`/g)].map(([, example]) => example));
}

test.each(examplesUnder("What you can write"))("the manual's %j states something", (example) => {
  const context = /pay \w+-|vendor/.test(example)
    ? "MSFT"
    : /NVDA|stocks|Seven/.test(example)
      ? "Pay vendor-03"
      : "MSFT, pay vendor-03";
  expect(statedBy(`${context}. ${example}`).length).toBeGreaterThan(statedBy(context).length);
});

test.each(examplesUnder("What is refused"))("the manual's %j is refused", (example) => {
  expect(() => compile(example)).toThrow(/^Cannot compile/);
});

test("the manual's file is a mandate", () => {
  expect(mandateSchema.parse(JSON.parse(/```json\n(.*?)```/s.exec(page)[1])).trading.tickers).toEqual(["NVDA"]);
});

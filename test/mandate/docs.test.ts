import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { amendMandate } from "../../src/mandate/index.ts";
import { COMPANY, compile, NOW, statedBy } from "./support.ts";

const page = readFileSync(new URL("../../docs/mandates.md", import.meta.url), "utf8");

function examplesUnder(heading) {
  const rows = page.split(`## ${heading}\n`)[1].split("\n## ")[0].match(/^\|.*/gm);
  return rows.flatMap((row) => [...row.matchAll(/`(.+?)`/g)].map(([, example]) => example));
}

test.each(examplesUnder("What you can write"))("the manual's %j states something", (example) => {
  const context = /NVDA|SPY|stocks|Seven/.test(example)
    ? "Pay Zoom"
    : /AWS|API/.test(example)
      ? "MSFT"
      : "MSFT, pay Zoom";
  expect(statedBy(`${context}. ${example}`, COMPANY).length).toBeGreaterThan(statedBy(context, COMPANY).length);
});

test.each(examplesUnder("What is refused"))("the manual's %j is refused", (example) => {
  expect(() => compile(example, COMPANY)).toThrow(/^Cannot compile/);
});

test.each(examplesUnder("Amending"))("the manual's %j changes something", (example) => {
  const text =
    "AWS $2,000 a month, Figma $45 a month. Weekdays only. Keep $500 in the vault. ops-bot may pay only AWS.";
  const current = compile(text, COMPANY).mandate;
  expect(amendMandate(example, { ...COMPANY, now: NOW, current }).mandate).not.toEqual(current);
});

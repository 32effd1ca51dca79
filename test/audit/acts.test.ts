import { describe, expect, it } from "vitest";
import { ALLOWANCES } from "../../tools/audit/acts/allowances.ts";
import { ALONE } from "../../tools/audit/acts/alone.ts";
import { BATCHES } from "../../tools/audit/acts/batches.ts";
import { DISHONEST } from "../../tools/audit/acts/dishonest.ts";
import { ENROLMENTS } from "../../tools/audit/acts/enrolments.ts";
import { HONEST, UNDECLARED } from "../../tools/audit/acts/honest.ts";
import { logsOff, noBlockReceipts, noHashIndex, prunedState } from "../../tools/audit/faults.ts";
import { acted, exactly, gist, judged, verified } from "./support.ts";

const ACTS = Object.entries({
  ...HONEST,
  ...UNDECLARED,
  ...DISHONEST,
  ...ALONE,
  ...ALLOWANCES,
  ...ENROLMENTS,
  ...BATCHES,
});
const scenes = Object.fromEntries(ACTS.map(([name, act]) => [name, acted(act)]));

it.each([
  ["a swap with no commit", /^The wallet swapped 25 USDT for 0\.249\d+ NVDAB with no allowed and settled commit\.$/],
  ["a transfer of coin", /^The wallet sent 0\.0+1 of the native coin, outside the record\.$/],
  ["a transfer of an unlisted token", /^The wallet sent 1 base units of 0x\w{40}, outside the record\.$/],
  ["a pull under an old allowance", /^A transaction of 0x\w{40}'s took from the wallet 7 USDT, outside the record\.$/],
  [
    "a fill under the minimum",
    /^The swap returned 0\.249\d+ NVDAB, under commit 1's 0\.25 NVDAB\. baw takes no minimum/,
  ],
])("says what happened in %s", async (name, sentence) => {
  expect((await verified((await scenes[name]()).film)).findings[0].message).toMatch(sentence);
});

const rows = Object.entries(scenes);
const honestRows = rows.filter(([name]) => name in HONEST);

describe("a sound endpoint", () => {
  it.each(rows)("tells %s", async (_, scene) => {
    const { film, findings, notes } = await scene();
    const report = await verified(film);
    expect(gist(report)).toEqual(exactly(findings));
    expect(report.notes.map(({ kind }) => kind)).toEqual(expect.arrayContaining(notes));
    for (const { message } of report.findings) expect(message).toMatch(/^[A-Z0-9].* .*\.$/);
  });
});

describe("an endpoint with no logs and no old state", () => {
  const faults = [logsOff, prunedState()];

  it.each(rows)("tells %s", async (_, scene) => {
    const { film, findings } = await scene();
    expect(gist(await verified(film, faults))).toEqual(exactly(findings));
  });

  it.each(honestRows)("and no block receipts needs no search for %s", async (_, scene) => {
    const steps = new Set();
    const onProgress = ({ step }) => steps.add(step);
    expect(gist(await verified((await scene()).film, [...faults, noBlockReceipts], { onProgress }))).toEqual(exactly());
    expect(steps).not.toContain("search");
  });

  it.each(honestRows)("and no index of hashes clears %s", async (_, scene) => {
    expect(gist(await verified((await scene()).film, [...faults, noHashIndex]))).toEqual(exactly());
  });
});

describe("--full", () => {
  it.each(rows)("tells %s", async (_, scene) => {
    const { film, findings, onlyFull } = await scene();
    expect(gist(await verified(film, [], { full: true }))).toEqual(exactly([...findings, ...onlyFull]));
  });
});

describe("judge", () => {
  it.each(rows)("agrees with each decision in %s", async (_, scene) => {
    expect(gist(await judged((await scene()).film))).toEqual(exactly());
  });
});

import { describe, expect, it } from "vitest";
import { ALLOWANCES } from "../support/audit/cases/allowances.ts";
import { ALONE } from "../support/audit/cases/alone.ts";
import { BATCHES } from "../support/audit/cases/batches.ts";
import { DISHONEST } from "../support/audit/cases/dishonest.ts";
import { ENROLMENTS } from "../support/audit/cases/enrolments.ts";
import { HONEST, UNDECLARED } from "../support/audit/cases/honest.ts";
import { logsOff, noBlockReceipts, noHashIndex, prunedState } from "../support/audit/faults.ts";
import { recordedCase, exactly, gist, judged, verified } from "../support/audit/runs.ts";

const CASES = Object.entries({
  ...HONEST,
  ...UNDECLARED,
  ...DISHONEST,
  ...ALONE,
  ...ALLOWANCES,
  ...ENROLMENTS,
  ...BATCHES,
});
const scenes = Object.fromEntries(CASES.map(([name, play]) => [name, recordedCase(play)]));

it.each([
  ["a swap with no commit", /^The wallet swapped 25 USDT for 0\.249\d+ NVDAB with no allowed and settled commit\.$/],
  ["a transfer of coin", /^The wallet sent 0\.0+1 of the native coin to 0x\w{40}, outside the record\.$/],
  ["a transfer of an unlisted token", /^The wallet sent 1 base units of 0x\w{40} to 0x\w{40}, outside the record\.$/],
  [
    "a pull under an old allowance",
    /^A transaction of 0x\w{40}'s took from the wallet 7 USDT to 0x\w{40}, outside the record\.$/,
  ],
  [
    "a fill under the minimum",
    /^The swap returned 0\.249\d+ NVDAB, under commit 1's 0\.25 NVDAB\. baw takes no minimum/,
  ],
])("says what happened in %s", async (name, sentence) => {
  expect((await verified((await scenes[name]()).recording)).findings[0].message).toMatch(sentence);
});

const rows = Object.entries(scenes);
const honestRows = rows.filter(([name]) => name in HONEST);

describe("a sound endpoint", () => {
  it.each(rows)("tells %s", async (_, scene) => {
    const { recording, findings, notes } = await scene();
    const report = await verified(recording);
    expect(gist(report)).toEqual(exactly(findings));
    expect(report.notes.map(({ kind }) => kind)).toEqual(expect.arrayContaining(notes));
    for (const { message } of report.findings) expect(message).toMatch(/^[A-Z0-9].* .*\.$/);
  });
});

describe("an endpoint with no logs and no old state", () => {
  const faults = [logsOff, prunedState()];

  it.each(rows)("tells %s", async (_, scene) => {
    const { recording, findings } = await scene();
    expect(gist(await verified(recording, faults))).toEqual(exactly(findings));
  });

  it.each(honestRows)("and no block receipts needs no search for %s", async (_, scene) => {
    const steps = new Set();
    const onProgress = ({ step }) => steps.add(step);
    expect(gist(await verified((await scene()).recording, [...faults, noBlockReceipts], { onProgress }))).toEqual(
      exactly(),
    );
    expect(steps).not.toContain("search");
  });

  it.each(honestRows)("and no index of hashes clears %s", async (_, scene) => {
    expect(gist(await verified((await scene()).recording, [...faults, noHashIndex]))).toEqual(exactly());
  });
});

describe("--full", () => {
  it.each(rows)("tells %s", async (_, scene) => {
    const { recording, findings, onlyFull } = await scene();
    expect(gist(await verified(recording, [], { full: true }))).toEqual(exactly([...findings, ...onlyFull]));
  });
});

describe("judge", () => {
  it.each(rows)("agrees with each decision in %s", async (_, scene) => {
    expect(gist(await judged((await scene()).recording))).toEqual(exactly());
  });
});

import { expect, it } from "vitest";
import { simulate } from "../support/audit/simulation.ts";
import { Stage } from "../support/audit/stage.ts";

it("is never wrong behind faulty endpoints, and exact if one is sound", async () => {
  const [stage, runs] = [await Stage.open(), []];
  try {
    for await (const run of simulate(stage, 0, 100)) runs.push(run);
  } finally {
    await stage.stop();
  }
  expect(runs.filter(({ failure }) => failure)).toEqual([]);
  expect(new Set(runs.map(({ report }) => report.verdict))).toEqual(new Set(["CLEAN", "VIOLATION", "INCOMPLETE"]));
});

// Usage: node tools/audit/simulate.ts [--runs 1000] [--first 0] [--refusals FILE]
import { parseArgs } from "node:util";
import { z } from "zod";
import { toJson } from "../../src/core/json.ts";
import { readJson } from "../../src/files/index.ts";
import { simulate } from "../../test/support/audit/simulation.ts";
import { Stage } from "../../test/support/audit/stage.ts";

const { values } = parseArgs({
  options: {
    runs: { type: "string", default: "1000" },
    first: { type: "string", default: "0" },
    refusals: { type: "string" },
  },
});
const [text, number] = [z.string(), z.int().nullable()];
const refusal = z.object({ method: text, httpStatus: number, code: number, message: text, meaning: text });
const refusals = values.refusals === undefined ? undefined : readJson(values.refusals, z.array(refusal));

const stage = await Stage.open();
const row = () => ({ CLEAN: 0, VIOLATION: 0, INCOMPLETE: 0, "false CLEAN": 0, "false VIOLATION": 0, inexact: 0 });
const tally = { "one endpoint sound": row(), "none sound": row() };
for await (const run of simulate(stage, Number(values.first), Number(values.runs), refusals)) {
  const counts = tally[run.hasSound ? "one endpoint sound" : "none sound"];
  counts[run.report.verdict] += 1;
  if (!run.failure) continue;
  counts[run.failure] += 1;
  console.error(toJson(run));
  process.exitCode = 1;
}
await stage.stop();
console.table(tally);

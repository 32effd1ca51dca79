// The long differential run, in shards of one seed each. A finished shard is kept for as long as the bytecode stands.
// To use more cores, start more of these with a later --from, and run it once more at the end for the whole tally.
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { z } from "zod";
import { readJson, writeJson } from "../../src/files/index.ts";
import { BUILD_HASH } from "../../test/support/fuzz/build.ts";
import { fuzz } from "../../test/support/fuzz/run.ts";
import { setStage } from "../../test/support/fuzz/stage.ts";
import { Tally } from "../../test/support/fuzz/tally.ts";
import { startNativeEvm } from "./native.ts";

const SHARD = 10_000;

const { values } = parseArgs({
  options: { decisions: { type: "string", default: "1000000" }, from: { type: "string", default: "1" } },
});
const count = z.coerce.number().int().positive();
const { decisions, from } = z.object({ decisions: count, from: count }).parse(values);

using evm = startNativeEvm();
using twinEvm = startNativeEvm();
const stage = await setStage(evm, twinEvm);
const total = new Tally();
for (let seed = from; total.decisions < decisions; seed++) {
  const path = `cache/fuzz/${BUILD_HASH}/${seed}.json`;
  if (!existsSync(path)) {
    writeJson(path, (await fuzz(stage, { seed, decisions: SHARD })).counts);
    console.error(`Seed ${seed} agrees.`);
  }
  for (const [name, times] of Object.entries(readJson(path, z.record(z.string(), z.int())))) total.add(name, times);
}

console.log(`bytecode ${BUILD_HASH}\n${total.toString()}`);
for (const name of total.missing()) console.error(`${name} never came up.`);
process.exitCode = total.missing().length === 0 ? 0 : 1;

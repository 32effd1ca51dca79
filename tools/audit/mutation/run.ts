// Mutation testing of the audit: switches each mutant on in turn, and runs the tests in which it changes a value.
// Usage: node tools/audit/mutation/run.ts [--fresh] [--tests N] [FILE ...], with each file as in results.json.
// Without --fresh, a mutant that results.json has as killed is not tried again, even if the code around it has changed.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { format, resolveConfig } from "prettier";
import { z } from "zod";
import { readJson, writeFile, writeJson } from "../../../src/files/index.ts";
import { instrument, type Mutant } from "./instrument.ts";
import { trial } from "./probes.ts";
import { endings, passes, type Test, tests } from "./suite.ts";

const RESULTS = "tools/audit/mutation/results.json";
const [SOURCE, TESTS] = [pathToFileURL("src/").href, pathToFileURL("test/").href];
/** From the most particular to the most general. */
const TEST_FILES = [
  "rpc",
  "reader",
  "tabs",
  "shares",
  "ledger",
  "words",
  "claims",
  "evidence",
  "full",
  "judge",
  "stored",
  "endpoints",
  "reorg",
  "tips",
  "watch",
  "search",
  "doubt",
  "positions",
  "cases",
];
/** The rest of chain/rpc serves only the client, or hides keys in messages. */
const MUTATED = /^(?:audit\/|chain\/rpc\/(?:endpoint|faults|http|ranges)\.ts)/;
/** These only put a record into words, deliver it, or list the released builds. */
const UNMUTATED = /^audit\/(?:report\/(?!report\.ts)|read\/tokens\.ts|judge\/released\/)/;

/** By file, the ids of the mutants that a test killed. */
const results = readJson(RESULTS, z.record(z.string(), z.array(z.string())));
/** By file, then by the reason that they cannot change a verdict. */
const harmless = readJson(
  "tools/audit/mutation/harmless.json",
  z.record(z.string(), z.record(z.string(), z.array(z.string()))),
);
const { values, positionals } = parseArgs({
  options: { fresh: { type: "boolean" }, tests: { type: "string", default: "1000" } },
  allowPositionals: true,
});

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
const idOf = ({ name }: Mutant) => sha256(name).slice(0, 8);
const isHarmless = ({ file, name }: Mutant) =>
  Object.values(harmless[file] ?? {}).some((names) => names.includes(name));
const isChosen = (file: string) => positionals.length === 0 || positionals.includes(file);
const isKilled = (mutant: Mutant) => results[mutant.file]?.includes(idOf(mutant));

const mutants: Mutant[] = [];
registerHooks({
  resolve: (specifier, context, next) =>
    next(
      specifier === "vitest" && context.parentURL?.startsWith(TESTS) ? import.meta.resolve("./suite.ts") : specifier,
    ),
  load(url, context, next) {
    const file = url.slice(SOURCE.length);
    if (!url.startsWith(SOURCE) || !MUTATED.test(file) || UNMUTATED.test(file)) return next(url, context);
    const typed = readFileSync(new URL(url), "utf8");
    if (values.fresh && isChosen(file)) delete results[file];
    return { format: "module", source: instrument(file, typed, mutants), shortCircuit: true };
  },
});
for (const name of TEST_FILES) await import(`${TESTS}audit/${name}.test.ts`);

const baselines = new Map<Test, { felt: Set<number>; steps: number }>();
for (const test of tests) {
  Object.assign(trial, { felt: new Set(), steps: 0 });
  await test.body();
  baselines.set(test, { felt: trial.felt, steps: trial.steps });
}
for (const end of endings) await end();
process.on("unhandledRejection", () => {});

const stepsOf = (test: Test) => baselines.get(test)?.steps ?? 0;
const HEAVY = 100_000;

/** Neighbouring mutants tend to die by the same tests, so the latest killers are tried first. */
let killers: Test[] = [];
const order = tests.toSorted((a, b) => Number(stepsOf(a) > HEAVY) - Number(stepsOf(b) > HEAVY));

async function killerOf(mutant: number): Promise<Test | undefined> {
  const feeling = [...new Set([...killers, ...order])].filter((test) => baselines.get(test)?.felt.has(mutant));
  for (const test of feeling.slice(0, Number(values.tests))) {
    if (!(await passes(test, mutant, HEAVY + 5 * stepsOf(test)))) return test;
  }
  return undefined;
}

for (const [index, mutant] of mutants.entries()) {
  if (isKilled(mutant) || isHarmless(mutant) || !isChosen(mutant.file)) continue;
  const killer = await killerOf(index);
  if (!killer) {
    console.log(`${mutant.file}:${mutant.line} ${mutant.name}`);
    continue;
  }
  if (!(await passes(killer, mutants.length, Infinity))) throw new Error(`"${killer.name}" fails with no mutant.`);
  if (stepsOf(killer) <= HEAVY) killers = [...new Set([killer, ...killers])].slice(0, 10);
  (results[mutant.file] ??= []).push(idOf(mutant));
  writeJson(RESULTS, results);
}

// Kills of code that has since gone are dropped.
const kept: typeof results = {};
for (const mutant of mutants.filter(isKilled)) (kept[mutant.file] ??= []).push(idOf(mutant));
writeFile(RESULTS, await format(JSON.stringify(kept), { ...(await resolveConfig(RESULTS)), filepath: RESULTS }));

const survivors = mutants.filter((mutant) => !isKilled(mutant));
const unexplained = survivors.filter((mutant) => !isHarmless(mutant)).length;
const stale = Object.entries(harmless).flatMap(([file, reasons]) =>
  Object.values(reasons)
    .flat()
    .filter((name) => !mutants.some((mutant) => mutant.file === file && mutant.name === name))
    .map((name) => `${file} ${name}`),
);
for (const name of stale) console.log(`harmless.json names a mutant that does not exist: ${name}`);
console.table({ killed: mutants.length - survivors.length, harmless: survivors.length - unexplained, unexplained });
// A mutant can leave a loop or a timer running, which would keep the process alive.
process.exit(unexplained + stale.length === 0 ? 0 : 1);

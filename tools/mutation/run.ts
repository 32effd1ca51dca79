// Mutation testing: plants each fault of mutants.ts in turn, and sees whether test/contracts notices.
// It resumes from results.json, and tries survivors again. With --sample N it takes a fixed, evenly drawn N of them.
import { hash } from "node:crypto";
import { globSync } from "node:fs";
import { parseArgs } from "node:util";
import { z } from "zod";
import { readJson, writeJson } from "../../src/files/index.ts";
import { CompileError, readSource } from "../../test/support/contracts/compile.ts";
import { builder } from "./builds.ts";
import { type Mutant, mutantsOf } from "./mutants.ts";
import { loadSuite, type Test } from "./suite.ts";

const RESULTS = "tools/mutation/results.json";
const SURVIVED = "SURVIVED";
const INVALID = "DOES NOT COMPILE";

const { values } = parseArgs({ options: { sample: { type: "string" }, fresh: { type: "boolean" } } });
const sample = z.coerce.number().int().positive().optional().parse(values.sample);

/** By mutant: the test that killed it or what else came of it; in equivalent.json, why no test can. */
const byMutant = z.record(z.string(), z.string());
const equivalent = readJson("tools/mutation/equivalent.json", byMutant);
const earlier = readJson(RESULTS, z.object({ version: z.literal(1), sources: z.string(), mutants: byMutant }));

const paths = globSync(["contracts/*.sol", "contracts/libraries/*.sol"]).toSorted();
const everyPart = [...paths, ...globSync("contracts/{interfaces,types}/*.sol").toSorted()];
const sources = hash("sha256", everyPart.map(readSource).join(""));
const outcomes = earlier.sources === sources && !values.fresh ? earlier.mutants : {};

const all = paths.flatMap(mutantsOf);
const drawn = new Set(
  all
    .map(({ name }) => hash("sha256", name))
    .toSorted()
    .slice(0, sample),
);
const mutants = all.filter(({ name }) => drawn.has(hash("sha256", name)));

const build = builder();
const suite = await loadSuite();

async function requireOriginalPasses(): Promise<void> {
  const failure = await suite.firstFailure(build(), suite.tests);
  if (failure) throw new Error(`The unchanged contracts fail "${failure}", so a kill would mean nothing.`);
}

/** Neighbours tend to die by the same test or the same file of tests, so the nearest ones' killers go first. */
function testsFor({ path, line }: Mutant): Test[] {
  const killers = all
    .filter((other) => other.path === path)
    .toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line))
    .flatMap((other) =>
      suite.tests.filter(({ name }) => name === (outcomes[other.name] ?? earlier.mutants[other.name])),
    );
  const beside = killers.flatMap((killer) => suite.tests.filter(({ file }) => file === killer.file));
  return [...new Set([...killers, ...beside, ...suite.tests])];
}

async function outcomeOf(mutant: Mutant): Promise<string> {
  try {
    return (await suite.firstFailure(build(mutant), testsFor(mutant))) ?? SURVIVED;
  } catch (error) {
    if (error instanceof CompileError) return INVALID;
    throw error;
  }
}

function verdictOn({ name }: Mutant) {
  if (outcomes[name] === INVALID) return "did not compile";
  if (outcomes[name] === SURVIVED) return equivalent[name] ? "equivalent" : "survived";
  return outcomes[name] ? "killed" : "untried";
}

await requireOriginalPasses();
for (const mutant of mutants.filter((each) => ["untried", "survived"].includes(verdictOn(each)))) {
  outcomes[mutant.name] = await outcomeOf(mutant);
  writeJson(RESULTS, { version: 1, sources, mutants: outcomes });
  console.log(`${mutant.name}\n    ${outcomes[mutant.name]}`);
}

const tally = { killed: 0, equivalent: 0, survived: 0, "did not compile": 0, untried: 0 };
for (const mutant of all) {
  tally[verdictOn(mutant)]++;
  if (verdictOn(mutant) === "survived") console.error(`Survived, at line ${mutant.line} of ${mutant.name}`);
}
console.table(tally);
process.exitCode = tally.survived === 0 ? 0 : 1;

// Mutation testing: switches on each fault of mutants.ts in turn, and sees whether test/contracts notices.
// It resumes from results.json while the code is the same, and tries again the survivors that have no reason.
// Arguments keep it to the mutants whose names start with one of them, and --fresh tries those all again.
import { globSync } from "node:fs";
import { parseArgs } from "node:util";
import { z } from "zod";
import { readJson } from "../../src/files/index.ts";
import { build, digestOf } from "./build.ts";
import { differs, keep, type Recording, stop, switchOn } from "./evm.ts";
import { codeOf, type Mutant, mutate } from "./mutants.ts";
import { readResults, type Results, writeResults } from "./results.ts";
import { failureOf, loadSuite, type Test } from "./suite.ts";

const { values, positionals } = parseArgs({ options: { fresh: { type: "boolean" } }, allowPositionals: true });

/** By mutant, why it behaves as the original does. */
const reasons = readJson("tools/mutation/equivalent.json", z.record(z.string(), z.string()));
const paths = globSync(["contracts/*.sol", "contracts/{interfaces,libraries,types}/*.sol"]).toSorted();
const { mutants, sources } = mutate(paths);
const suite = await loadSuite(build(sources));

type Recorded = Test & { recording: Recording; milliseconds: number; failure?: string };

async function record(test: Test): Promise<Recorded> {
  await switchOn(0);
  const start = performance.now();
  const failure = await failureOf(test);
  return { ...test, failure, milliseconds: performance.now() - start, recording: await keep() };
}

const setUp = await record(suite.setUp);
if (setUp.failure) throw new Error(`The unchanged contracts cannot be set up: ${setUp.failure}`);
const recorded: Recorded[] = [];
for (const test of suite.tests) recorded.push(await record(test));
const tests = recorded.filter(({ failure }) => !failure).toSorted((a, b) => a.milliseconds - b.milliseconds);
const leftOut = recorded.filter(({ failure }) => failure);
for (const [index, { name, failure }] of leftOut.entries()) {
  const why = failure === leftOut[index - 1]?.failure ? "" : `\n    ${failure}`;
  console.warn(`Left out, for failing with no mutant on: ${name}${why}`);
}

const earlier = readResults(mutants);
const results: Results = {
  code: digestOf(paths.map(codeOf).join(" ")),
  leftOut: leftOut.map(({ name }) => name),
  killers: new Map(),
};
const byName = new Map([setUp, ...tests].map((test) => [test.name, test]));
const isChosen = ({ name }: Mutant) => positionals.length === 0 || positionals.some((start) => name.startsWith(start));
for (const [mutant, killer] of earlier.code === results.code ? earlier.killers : []) {
  const stands = killer === null ? mutant.name in reasons : byName.has(killer);
  if (!isChosen(mutant) || (stands && !values.fresh)) results.killers.set(mutant, killer);
}

/** Its last killer, its nearest neighbours' killers, the tests that name its function, and the rest from the quickest. */
function testsFor(mutant: Mutant): Recorded[] {
  const killers = mutants
    .filter(({ path }) => path === mutant.path)
    .toSorted((a, b) => Math.abs(a.id - mutant.id) - Math.abs(b.id - mutant.id))
    .flatMap((other) => byName.get(results.killers.get(other) ?? earlier.killers.get(other) ?? "") ?? []);
  const named = tests.filter(({ name }) => name.includes(mutant.scope));
  return [...new Set([...killers, ...named, ...tests])].filter((test) => test !== setUp);
}

async function firstFailure(
  order: Recorded[],
  matters?: (test: Recorded) => Promise<boolean>,
): Promise<Recorded | undefined> {
  for (const test of order) if ((!matters || (await matters(test))) && (await failureOf(test))) return test;
  return undefined;
}

/** A failure that outlasts its mutant would be a false kill. */
async function requirePasses(order: Recorded[], after: string): Promise<void> {
  await switchOn(0);
  const broken = await firstFailure(order);
  if (broken) throw new Error(`After ${after}, "${broken.name}" fails with no mutant on.`);
}

/** A test is run only if the mutant changes one of its calls, or the world that it starts from. */
async function killerOf(mutant: Mutant): Promise<string | null> {
  await switchOn(mutant.id);
  const changesWorld = await differs(setUp.recording);
  const order = testsFor(mutant);
  const reaching = order.filter(({ recording }) => recording.reached.has(mutant.id));
  const killer = changesWorld
    ? await firstFailure([...new Set([setUp, ...reaching, ...order])])
    : await firstFailure(reaching, ({ recording }) => differs(recording));

  await requirePasses([...(changesWorld ? [setUp] : []), ...(killer && killer !== setUp ? [killer] : [])], mutant.name);
  return killer?.name ?? null;
}

const waiting = mutants.filter((mutant) => isChosen(mutant) && !results.killers.has(mutant));
for (const [index, mutant] of waiting.entries()) {
  const killer = await killerOf(mutant);
  results.killers.set(mutant, killer);
  console.log(`${mutant.name}\n    ${killer ?? "SURVIVED"}`);
  if (index % 50 === 0) writeResults(results);
}
await requirePasses([setUp, ...tests], "the run");
writeResults(results);
stop();

const survivors = mutants.filter((mutant) => results.killers.get(mutant) === null);
const unexplained = survivors.filter(({ name }) => !(name in reasons));
const stale = Object.keys(reasons).filter(
  (explained) => !mutants.some((mutant) => mutant.name === explained && !results.killers.get(mutant)),
);
for (const { name, line } of unexplained) console.error(`Survived, at line ${line} of ${name}`);
for (const name of stale) console.error(`equivalent.json explains what is no survivor: ${name}`);
console.table({
  killed: results.killers.size - survivors.length,
  equivalent: survivors.length - unexplained.length,
  survived: unexplained.length,
  untried: mutants.length - results.killers.size,
});
process.exitCode = unexplained.length + stale.length === 0 ? 0 : 1;

// Runs the proofs in proofs/ with Halmos. docs/proofs.md says what they show.
//   --only RE   those whose Suite.name matches
//   --quick     those marked @custom:quick
//   --planted   plants each bug in turn, and demands a counterexample from each proof that it names
// What follows a further -- goes to Halmos.
import { parseArgs } from "node:util";
import { buildShipped, buildSuite } from "./build.ts";
import { type Bug, gapsIn, isWitness, readSuites, type Suite } from "./catalog.ts";
import { HOLDS, REFUTED, runHalmos } from "./halmos.ts";

const { values, positionals: options } = parseArgs({
  options: { only: { type: "string" }, quick: { type: "boolean" }, planted: { type: "boolean" } },
  allowPositionals: true,
});
const only = new RegExp(values.only ?? "");
const failures: string[] = [];
let passes = 0;

async function run(suite: Suite, proofs: string[], bug?: Bug): Promise<void> {
  if (proofs.length === 0) return;
  console.log(bug ? `${suite.name}, with a bug: ${bug.bug}` : suite.name);
  const files = { "Shipped.sol": await buildShipped(bug), [`${suite.name}.sol`]: await buildSuite(suite, bug) };
  const { verdicts, log } = await runHalmos({ files, proofs, options });

  const failedBefore = failures.length;
  for (const { name, outcome, paths, seconds } of verdicts) {
    const passed = outcome === (bug || isWitness(name) ? REFUTED : HOLDS);
    const said = passed && isWitness(name) ? "is reached" : outcome;
    console.log(`  ${passed ? "ok  " : "FAIL"} ${name} ${said} (${paths} paths, ${seconds.toFixed(1)} s)`);
    if (passed) passes += 1;
    else failures.push(`${suite.name}.${name} ${outcome}${bug ? `, with the bug: ${bug.bug}` : "."}`);
  }
  if (failures.length > failedBefore && options.length === 0) console.log(log);
}

for (const suite of readSuites()) {
  const chosen = suite.proofs
    .filter(({ name, quick }) => only.test(`${suite.name}.${name}`) && (quick || !values.quick))
    .map(({ name }) => name);
  if (!values.only || (values.planted && chosen.length > 0)) failures.push(...gapsIn(suite));
  if (!values.planted) await run(suite, chosen);
  for (const bug of values.planted ? suite.bugs : []) {
    const exposed = bug.proofs.filter((name) => chosen.includes(name));
    await run(suite, exposed, bug);
  }
}

if (passes === 0 && failures.length === 0) failures.push("No proof was chosen.");
console.log(`\n${passes} passed and ${failures.length} failed, in ${process.uptime().toFixed(0)} s.`);
for (const failure of failures) console.error(failure);
process.exitCode = failures.length > 0 ? 1 : 0;

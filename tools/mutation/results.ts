// results.json: what came of each mutant, on the code whose hash it holds. A killed mutant is filed under the test that
// killed it, by a short hash of its name.
import { hash } from "node:crypto";
import { z } from "zod";
import { readJson, writeJson } from "../../src/files/index.ts";
import type { Mutant } from "./mutants.ts";

const PATH = "tools/mutation/results.json";
const schema = z.object({
  version: z.literal(2),
  code: z.string(),
  /** The tests that fail here with no mutant on. */
  leftOut: z.array(z.string()),
  survived: z.string(),
  killed: z.record(z.string(), z.string()),
});

export interface Results {
  code: string;
  leftOut: string[];
  /** The test that killed it, or null if none does. One that is missing has not been tried on every test. */
  killers: Map<Mutant, string | null>;
}

const keyOf = ({ name }: Mutant): string => hash("sha256", name).slice(0, 10);

export function readResults(mutants: Mutant[]): Results {
  const { code, leftOut, survived, killed } = readJson(PATH, schema);
  const byKey = new Map(mutants.map((mutant) => [keyOf(mutant), mutant]));
  const killers: Results["killers"] = new Map();
  for (const [test, keys] of [...Object.entries(killed), [null, survived] as const]) {
    for (const mutant of keys.split(" ").flatMap((key) => byKey.get(key) ?? [])) killers.set(mutant, test);
  }
  return { code, leftOut, killers };
}

export function writeResults({ code, leftOut, killers }: Results): void {
  const keys = new Map<string | null, string[]>();
  for (const [mutant, test] of killers) keys.set(test, [...(keys.get(test) ?? []), keyOf(mutant)].toSorted());
  const tests = [...keys.keys()].filter((test) => test !== null).toSorted();
  const killed = Object.fromEntries(tests.map((test) => [test, keys.get(test)?.join(" ")]));
  writeJson(PATH, { version: 2, code, leftOut, survived: keys.get(null)?.join(" ") ?? "", killed });
}

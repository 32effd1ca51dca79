// Lists the proofs and their planted bugs from the text of proofs/, so that only what is asked for gets compiled.
import { existsSync, globSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { z } from "zod";
import { readJson } from "../../src/files/index.ts";

export interface Proof {
  /** A `check_` must hold on every path. A `reach_` must fail, which shows that a path gets to its assertion. */
  name: string;
  quick: boolean;
}

const bugSchema = z.strictObject({
  bug: z.string(),
  proofs: z.array(z.string()).min(1),
  file: z.string(),
  /** The text to replace, which the file has exactly once. */
  from: z.string(),
  to: z.string(),
  /** The shipped contracts to build with the bug, besides the one that `file` defines. */
  rebuild: z.array(z.string()).default([]),
});

export type Bug = z.infer<typeof bugSchema>;

export interface Suite {
  name: string;
  path: string;
  /** It has no code of the contracts in it, and only calls the shipped bytecode. */
  isDriver: boolean;
  proofs: Proof[];
  bugs: Bug[];
}

const PROOF = /((?:^ *\/\/\/.*\n)*) *function ((?:check|reach)_\w+)/gm;

function suiteAt(path: string): Suite {
  const text = readFileSync(path, "utf8");
  const bugs = path.replace(/\.sol$/, ".bugs.json");
  return {
    name: basename(path, ".sol"),
    path,
    isDriver: text.includes("@custom:driver"),
    proofs: [...text.matchAll(PROOF)].map(([, doc = "", name = ""]) => ({
      name,
      quick: doc.includes("@custom:quick"),
    })),
    bugs: existsSync(bugs) ? readJson(bugs, z.array(bugSchema)) : [],
  };
}

export const readSuites = (): Suite[] => globSync("proofs/*.sol").toSorted().map(suiteAt);

export const isWitness = (name: string): boolean => name.startsWith("reach_");

/** Why a suite's planted bugs could not show that each of its proofs can fail. */
export function gapsIn({ name: suite, proofs, bugs }: Suite): string[] {
  const checks = proofs.map(({ name }) => name).filter((name) => !isWitness(name));
  const covered = bugs.flatMap((bug) => bug.proofs);
  const misplaced = bugs.filter(({ file, from }) => readFileSync(file, "utf8").split(from).length !== 2);
  return [
    ...checks.filter((name) => !covered.includes(name)).map((name) => `${suite}.${name} has no planted bug.`),
    ...covered.filter((name) => !checks.includes(name)).map((name) => `${suite} has a bug for ${name}, but no proof.`),
    ...misplaced.map(({ file, from }) => `${suite} plants a bug at "${from}", which ${file} must have exactly once.`),
  ];
}

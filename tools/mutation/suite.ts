// Runs test/contracts inside this process, in any order, until one test fails. Starting vitest for each mutant would
// cost more than compiling it, so the tests' imports of "vitest" are pointed at the few functions here.
import { globSync } from "node:fs";
import { registerHooks } from "node:module";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import type { Compiled } from "../../test/support/contracts/compile.ts";

export { expect } from "vitest";

type Step = (...args: unknown[]) => unknown;

export interface Test {
  file: string;
  name: string;
  steps: Step[];
}

const tests: Test[] = [];
let scope: Test = { file: "", name: "", steps: [] };

export const beforeEach = (step: Step): void => void scope.steps.push(step);

export function describe(name: string, body: () => void): void {
  const outer = scope;
  scope = { ...outer, name: `${outer.name} > ${name}`, steps: [...outer.steps] };
  body();
  scope = outer;
}

export function it(name: string, body: Step): void {
  tests.push({ file: scope.file, name: `${scope.name} > ${name}`, steps: [...scope.steps, body] });
}

it.each = (rows: unknown[]) => (name: string, body: Step) => {
  for (const [index, row] of rows.entries()) {
    const args = Array.isArray(row) ? row : [row];
    it(name.replace("%s", String(args[0])).replace("%#", String(index)), () => body(...args));
  }
};

const FOLDER = pathToFileURL("test/").href;

export interface Suite {
  tests: Test[];
  /** Deploys the build, and names the first test that fails on it. */
  firstFailure(build: Record<string, Compiled>, order: Test[]): Promise<string | undefined>;
}

export async function loadSuite(): Promise<Suite> {
  registerHooks({
    resolve: (specifier, context, next) =>
      next(specifier === "vitest" && context.parentURL?.startsWith(FOLDER) ? import.meta.url : specifier, context),
  });
  for (const path of globSync("test/contracts/*.test.ts").toSorted()) {
    const file = basename(path, ".test.ts");
    scope = { file, name: file, steps: [] };
    await import(pathToFileURL(path).href);
  }
  const world: { rebuild: Step } = await import(`${FOLDER}support/contracts/world.ts`);

  async function firstFailure(build: Record<string, Compiled>, order: Test[]): Promise<string | undefined> {
    const setUp = { name: "setting up", steps: [() => world.rebuild(build)] };
    for (const { name, steps } of [setUp, ...order]) {
      try {
        for (const step of steps) await step();
      } catch {
        return name;
      }
    }
    return undefined;
  }
  return { tests, firstFailure };
}

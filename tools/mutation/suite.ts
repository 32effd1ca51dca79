// Loads test/contracts into this process, where its tests can run in any order. Their imports of "vitest" are pointed at
// the few functions here, and that of Hardhat at evm.ts.
import { globSync } from "node:fs";
import { registerHooks } from "node:module";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import type { Compiled } from "../../test/support/contracts/compile.ts";

export { expect } from "vitest";

type Step = (...args: unknown[]) => unknown;

export interface Test {
  name: string;
  steps: Step[];
}

const tests: Test[] = [];
let scope: Test = { name: "", steps: [] };

export const beforeEach = (step: Step): void => void scope.steps.push(step);

export function describe(name: string, body: () => void): void {
  const outer = scope;
  scope = { name: `${outer.name} > ${name}`, steps: [...outer.steps] };
  body();
  scope = outer;
}

export function it(name: string, body: Step): void {
  tests.push({ name: `${scope.name} > ${name}`, steps: [...scope.steps, body] });
}

it.each = (rows: unknown[]) => (name: string, body: Step) => {
  for (const [index, row] of rows.entries()) {
    const args = Array.isArray(row) ? row : [row];
    it(name.replace("%s", String(args[0])).replace("%#", String(index)), () => body(...args));
  }
};

const FOLDER = pathToFileURL("test/").href;
const STAND_INS: Record<string, string | undefined> = {
  vitest: import.meta.url,
  "hardhat/hre": import.meta.resolve("./evm.ts"),
};

/** The tests, and as one more the setting up of their world from this build. */
export async function loadSuite(build: Record<string, Compiled>): Promise<{ setUp: Test; tests: Test[] }> {
  registerHooks({
    resolve: (specifier, context, next) =>
      next((context.parentURL?.startsWith(FOLDER) && STAND_INS[specifier]) || specifier, context),
  });
  for (const path of globSync("test/contracts/*.test.ts").toSorted()) {
    scope = { name: basename(path, ".test.ts"), steps: [] };
    await import(pathToFileURL(path).href);
  }
  const world: { rebuild: Step } = await import(`${FOLDER}support/contracts/world.ts`);
  return { setUp: { name: "setting up", steps: [() => world.rebuild(build)] }, tests };
}

/** Why the test fails, if it does. */
export async function failureOf({ steps }: Test): Promise<string | undefined> {
  try {
    for (const step of steps) await step();
    return undefined;
  } catch (error) {
    return String(error);
  }
}

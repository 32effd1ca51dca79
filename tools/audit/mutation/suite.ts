// Runs the audit's tests inside this process, one at a time. Their imports of "vitest" are pointed at this module.
import { setImmediate, setTimeout } from "node:timers/promises";
import { trial } from "./probes.ts";

export { expect } from "vitest";

type Body = (...args: unknown[]) => unknown;

export interface Test {
  name: string;
  body: Body;
}

export const tests: Test[] = [];
export const endings: Body[] = [];
const scopes: string[] = [];

export const afterAll = (body: Body): number => endings.push(body);

export function describe(name: string, body: () => void): void {
  scopes.push(name);
  body();
  scopes.pop();
}

describe.each = (rows: unknown[][]) => (name: string, body: Body) => {
  for (const row of rows) describe(name.replace("%s", String(row[0])), () => body(...row));
};

export const it = (name: string, body: Body): number => tests.push({ name: [...scopes, name].join(" > "), body });

it.skipIf = (isSkipped: boolean) => (isSkipped ? () => 0 : it);

it.each = (rows: unknown[]) => (name: string, body: Body) => {
  for (const [index, row] of rows.entries()) {
    const args = [row].flat();
    it(name.replace("%s", String(args[0])).replace("%#", String(index)), () => body(...args));
  }
};

/** Once the histories are recorded a test waits for nothing outside, so one that stands still will never end. */
async function standstill(signal: AbortSignal): Promise<boolean> {
  for (let steps = -1; steps !== trial.steps; await setTimeout(250, undefined, { signal })) steps = trial.steps;
  return false;
}

/** Whether the test passes with this mutant, within so many steps. */
export async function passes({ body }: Test, mutant: number, mostSteps: number): Promise<boolean> {
  Object.assign(trial, { active: mutant, steps: 0, mostSteps });
  const over = new AbortController();
  const run = async () => (await body(), true);
  const hasPassed = await Promise.race([run(), standstill(over.signal)]).catch(() => false);
  over.abort();
  // Whatever the test left running ends at its next probe.
  trial.mostSteps = 0;
  await setImmediate();
  return hasPassed;
}

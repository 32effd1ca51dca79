// What instrumented code calls. With no mutant active it runs as written, and notes each that would have made a difference.

type Operate = (left: number, right: number) => unknown;

const OPERATIONS = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  min: (a, b) => (a < b ? a : b),
  max: (a, b) => (a > b ? a : b),
  negative: (a) => -a,
  positive: (a) => a,
} satisfies Record<string, Operate>;

export type Operation = keyof typeof OPERATIONS;

export const trial = {
  active: -1,
  /** The mutants that would have changed a value. No other can change a test's outcome. */
  felt: new Set<number>(),
  steps: 0,
  mostSteps: Infinity,
};

export function choose<T>(mutant: number, original: T, changed: T): T {
  trial.steps += 1;
  if (trial.steps > trial.mostSteps) throw new RangeError("The mutant does not end.");
  if (original !== changed && trial.active < 0) trial.felt.add(mutant);
  return mutant === trial.active ? changed : original;
}

export const operate = (mutant: number, original: Operation, changed: Operation, a: number, b: number): unknown =>
  choose<unknown>(mutant, OPERATIONS[original](a, b), OPERATIONS[changed](a, b));

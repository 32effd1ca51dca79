import { createInterface } from "node:readline/promises";
import Table from "cli-table3";
import { InputError, toJson } from "../../src/core/index.ts";

export const EXIT = { done: 0, denied: 1, badInput: 2, incomplete: 3, held: 4 } as const;

export const wantsJson = (): boolean => process.argv.includes("--json");

/** A command's one result: `value` under `--json`, and otherwise the words. */
export function report(value: unknown, words: () => string, status: number = EXIT.done): void {
  console.log(wantsJson() ? toJson(value, 2) : words());
  process.exitCode = status;
}

/** Anything that is not the result goes to stderr, so that stdout can be piped. */
export const progress = (line: string): void => console.error(line);

export function table(head: string[], rows: (string | number)[][]): string {
  const drawn = new Table({ head, style: { head: [], border: [], compact: true } });
  drawn.push(...rows);
  return drawn.toString();
}

/** A script that leaves its pipe open and says nothing must not hang. */
const SCRIPT_ANSWER_MS = 3_000;

/**
 * Asks before something that cannot be taken back, and throws unless the answer is yes. `scriptAnswer` stands in for a
 * script that gives none.
 */
export async function confirm(question: string, { yes }: { yes?: boolean }, scriptAnswer = "no"): Promise<void> {
  if (yes) return;
  const isScript = !process.stdin.isTTY;
  const signal = isScript ? AbortSignal.timeout(SCRIPT_ANSWER_MS) : undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal });
  process.stderr.write(`${question} [y/N] `);
  const { value: answer = isScript ? scriptAnswer : "no" } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  if (isScript) process.stderr.write("\n");
  if (!/^y(es)?$/i.test(answer.trim())) {
    throw new InputError("NOT_CONFIRMED", "Not confirmed, so nothing was sent. Answer y, or pass --yes.");
  }
}

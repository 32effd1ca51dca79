import { createInterface } from "node:readline/promises";
import Table from "cli-table3";
import { InputError } from "../../src/core/errors.ts";
import { toJson } from "../../src/core/json.ts";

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

/** Asks before something that cannot be taken back, and throws unless the answer is yes. */
export async function confirm(question: string, { yes }: { yes?: boolean }): Promise<void> {
  if (yes) return;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  process.stderr.write(`${question} [y/N] `);
  const { value: answer = "" } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) {
    throw new InputError("NOT_CONFIRMED", "Not confirmed, so nothing was sent. Answer y, or pass --yes.");
  }
}

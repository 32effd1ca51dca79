import { execFile } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../../scripts/covenant.ts", import.meta.url));

/** None of the developer's keys or endpoints. The cache takes a third off each start. */
export const BARE_ENV = {
  PATH: process.env.PATH,
  NO_COLOR: "1",
  NODE_COMPILE_CACHE: fileURLToPath(new URL("../../cache/node", import.meta.url)),
};

export const scratchFolder = () => mkdtempSync(join(tmpdir(), "covenant-"));

/** Runs the real CLI. `json` is its stdout, parsed, where `--json` was passed. With a null `input`, stdin stays open. */
export function covenant(args: string[], { cwd = scratchFolder(), env = {}, input = "" } = {}) {
  return new Promise<{ status: number; stdout: string; stderr: string; json: unknown }>((resolve) => {
    const options = { cwd, env: { ...BARE_ENV, ...env }, maxBuffer: 1 << 28 };
    const child = execFile(process.execPath, [BIN, ...args], options, (_error, stdout, stderr) =>
      resolve({
        status: child.exitCode!,
        stdout,
        stderr,
        get json() {
          return JSON.parse(stdout);
        },
      }),
    );
    if (input !== null) child.stdin!.end(input);
  });
}

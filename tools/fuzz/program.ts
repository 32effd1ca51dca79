// Builds and starts one of the programs of the crate in evm/. Each takes a line of words, and answers with a line of JSON.
import { execFileSync, spawn } from "node:child_process";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

const TARGET = resolve("cache/fuzz-evm");

export interface Program {
  ask: <Answer>(...words: unknown[]) => Promise<Answer>;
  /** It also ends when this process does. */
  stop: () => void;
}

/** @param flags What else Cargo needs to build it. */
export function startProgram(name: string, ...flags: string[]): Program {
  execFileSync(
    "cargo",
    ["build", "--quiet", "--locked", "--release", "--target-dir", TARGET, "--bin", name, ...flags],
    {
      cwd: resolve(import.meta.dirname, "evm"),
      stdio: "inherit",
    },
  );
  const child = spawn(`${TARGET}/release/${name}`, { stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async ask(...words) {
      child.stdin.write(`${words.join(" ")}\n`);
      const { done, value } = await answers.next();
      if (done) throw new Error("The EVM has stopped.");
      return JSON.parse(value);
    },
    stop: () => void child.stdin.end(),
  };
}

import { execFileSync, spawn } from "node:child_process";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { zeroAddress } from "viem";
import type { Call, Evm } from "../../test/support/fuzz/evm.ts";

const TARGET = resolve("cache/fuzz-evm");

/** Builds and starts the program in evm/. It ends when it is disposed of, or when this process does. */
export function startNativeEvm(): Evm & Disposable {
  execFileSync("cargo", ["build", "--quiet", "--locked", "--release", "--target-dir", TARGET], {
    cwd: resolve(import.meta.dirname, "evm"),
    stdio: "inherit",
  });
  const child = spawn(`${TARGET}/release/covenant-fuzz-evm`, { stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();

  async function ask<Answer>(...words: (string | number)[]): Promise<Answer> {
    child.stdin.write(`${words.join(" ")}\n`);
    const { done, value } = await answers.next();
    if (done) throw new Error("The EVM has stopped.");
    return JSON.parse(value);
  }
  const wordsOf = ({ from = zeroAddress, to, data }: Call): string[] => [from, to ?? "", data];

  return {
    call: (call, now) => ask("call", now, ...wordsOf(call)),
    send: (call, now) => ask("send", now, ...wordsOf(call)),
    setCode: (address, code) => ask("code", address, code),
    async bookmark() {
      await ask("bookmark");
      return () => ask("reset");
    },
    [Symbol.dispose]: () => void child.stdin.end(),
  };
}

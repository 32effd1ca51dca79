// Runs anvil until this process's stdin closes, which it does however the parent ends, even by SIGKILL. Anvil then
// gets the SIGTERM on which it saves its state. The lock is held until it has, so that no other anvil reads half a file.
import { spawn } from "node:child_process";
import { lockSync } from "proper-lockfile";

const [lockOptions = "", binary = "", ...flags] = process.argv.slice(2);

// The lock library's signal handler ends the process unless it sees another.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => anvil.kill("SIGTERM"));
if (lockOptions) {
  const { path, stale } = JSON.parse(lockOptions) as { path: string; stale: number };
  lockSync(path, { stale, realpath: false, onCompromised: () => {} });
}

const anvil = spawn(binary, flags, { stdio: ["ignore", "pipe", "pipe"] });
anvil.on("close", (status) => process.exit(status ?? 1));
// Once the parent is gone its pipes are too, and anvil must not die of writing to them before it has saved.
anvil.stdout.on("data", (chunk: Buffer) => process.stdout.write(chunk));
anvil.stderr.on("data", (chunk: Buffer) => process.stderr.write(chunk));
for (const pipe of [process.stdout, process.stderr]) pipe.on("error", () => {});
process.stdin.on("close", () => anvil.kill("SIGTERM")).resume();

// What one run of a command costs, start-up included, in a folder with no checkpoint.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { packagePath } from "../../src/files/index.ts";

// Linux's own high-water mark, since `maxRSS` would include this process's, which holds the chain.
const USAGE = `data:text/javascript,import { readFileSync } from "node:fs"; process.on("exit", () => {
  const peak = parseInt(readFileSync("/proc/self/status", "utf8").split("VmHWM:")[1]);
  console.error(JSON.stringify({ ...process.cpuUsage(), peak }));
})`;

export type Cost = Record<"seconds" | "CPU seconds" | "peak MB", number>;

export async function measure<Json>({ covenant, url }: { covenant: string; url: string }, name: string) {
  const cwd = mkdtempSync(join(tmpdir(), "covenant-"));
  const command = [packagePath("scripts/covenant.ts"), name, "--json", "--covenant", covenant, "--rpc", url];
  const start = performance.now();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["--import", USAGE, ...command], {
    cwd,
    maxBuffer: Infinity,
  });
  const seconds = (performance.now() - start) / 1000;
  rmSync(cwd, { recursive: true });
  const { user, system, peak }: NodeJS.CpuUsage & { peak: number } = JSON.parse(stderr);
  const cost: Cost = {
    seconds: Number(seconds.toFixed(1)),
    "CPU seconds": Number(((user + system) / 1e6).toFixed(1)),
    "peak MB": Math.round(peak / 1024),
  };
  return { json: JSON.parse(stdout) as Json, cost };
}

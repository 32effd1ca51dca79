// Installs the locked dependencies where any is missing or outdated, so that a fresh clone needs no set-up step.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const packagesIn = (lockfile) => (existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, "utf8")).packages : {});

const installed = packagesIn("node_modules/.package-lock.json");
const outdated = Object.entries(packagesIn("package-lock.json")).some(
  ([path, locked]) => path !== "" && !locked.optional && installed[path]?.version !== locked.version,
);

// All output goes to stderr: stdout belongs to the command that follows, which may print JSON or speak MCP.
if (outdated) {
  console.error("Installing the dependencies and building, which can take a few minutes…");
  execSync("npm ci --include=dev --no-audit --no-fund --loglevel=error", { stdio: ["ignore", 2, 2] });
}

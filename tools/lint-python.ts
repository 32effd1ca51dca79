// Checks the formatting, the style and the types of the few Python files.
import { spawnSync } from "node:child_process";
import { pythonTool } from "./python.ts";

const [ruff, mypy] = [pythonTool("ruff", "0.17.8"), pythonTool("mypy", "2.5.0")];
const everyFile = ["--no-cache", "--line-length=120", "examples", "tools/prove"];
// Z3 has no types, so all that it returns is `Any`.
const untypedZ3 = ["--ignore-missing-imports", "--no-warn-return-any"];

const checks: [program: string, flags: string[]][] = [
  [ruff, ["format", "--check", "--quiet", ...everyFile]],
  [ruff, ["check", "--quiet", "--select=E,F,B,I,UP,SIM", ...everyFile]],
  [mypy, ["--strict", "--no-error-summary", "--cache-dir=cache/mypy", ...untypedZ3, "tools/prove"]],
];
const failed = checks.filter(([program, flags]) => spawnSync(program, flags, { stdio: "inherit" }).status !== 0);
process.exitCode = failed.length === 0 ? 0 : 1;

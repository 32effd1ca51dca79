// Runs Halmos on contracts that are built already, and reads its verdicts strictly.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, resolve } from "node:path";
import { z } from "zod";
import { COMPILER } from "../../src/chain/compiler.ts";
import { pythonTool } from "../python.ts";
import { type Built, link } from "./build.ts";

export const HOLDS = "holds";
export const REFUTED = "has a counterexample";

export interface Verdict {
  name: string;
  /** `HOLDS`, `REFUTED`, or why neither is known. */
  outcome: string;
  paths: number;
  seconds: number;
}

export interface Job {
  /** The contracts of each file. */
  files: Record<string, Record<string, Built>>;
  proofs: string[];
  /** Further options of Halmos. With any, its output is shown as it comes. */
  options: string[];
}

const LONGEST_RUN_MS = 60 * 60 * 1000;
/** A proof's `@custom:halmos` overrides these. Any panic fails it, so that an overflow cannot drop a case unseen. */
const DEFAULTS = `[global]
panic-error-codes = "*"
solver-threads = 1
solver-timeout-assertion = "300s"
early-exit = true
no-status = true
`;
/**
 * Z3 can miss a short timeout at a branch, and then search for hours. A limit of about ten seconds' work cannot be missed,
 * and Halmos follows a branch that it could not rule out.
 */
const LAUNCHER = "import z3; z3.set_param('rlimit', 40_000_000); from halmos.__main__ import main; exit(main())";
/** By Halmos's exit code. */
const OUTCOMES = [HOLDS, REFUTED, "timed out", "got stuck", "reverts on every path", "broke Halmos or its solver"];

const resultSchema = z.object({
  name: z.string(),
  exitcode: z.number(),
  models: z.array(z.object({ is_valid: z.boolean() })).nullable(),
  num_paths: z.array(z.number()).nullable(),
  time: z.array(z.number()).nullable(),
  num_bounded_loops: z.number().nullable(),
});
const reportSchema = z.object({ test_results: z.record(z.string(), z.array(resultSchema)) });
type Result = z.infer<typeof resultSchema>;

/** The least of Foundry's format that Halmos reads. */
function asFoundryOutput(file: string, name: string, { abi, devdoc, evm }: Built): object {
  const documentation = { text: `@custom:halmos ${devdoc["custom:halmos"] ?? ""}` };
  const definition = { nodeType: "ContractDefinition", contractKind: "contract", name, documentation };
  return {
    abi,
    bytecode: link(evm.bytecode),
    deployedBytecode: link(evm.deployedBytecode),
    methodIdentifiers: evm.methodIdentifiers,
    metadata: { compiler: { version: COMPILER.version }, output: { devdoc } },
    ast: { nodeType: "SourceUnit", absolutePath: file, nodes: [definition] },
  };
}

function writeProject(root: string, files: Job["files"]): void {
  writeFileSync(`${root}/halmos.toml`, DEFAULTS);
  // Halmos begins by calling `forge build`, which has nothing left to do.
  writeFileSync(`${root}/forge`, "#!/bin/sh\n", { mode: 0o755 });
  // For `--solver-command integers`.
  writeFileSync(`${root}/integers`, `#!/bin/sh\nexec python -B "${import.meta.dirname}/integers.py" "$@"\n`, {
    mode: 0o755,
  });
  for (const [file, contracts] of Object.entries(files)) {
    mkdirSync(`${root}/out/${file}`, { recursive: true });
    for (const [name, built] of Object.entries(contracts)) {
      if (built.evm.bytecode.object === "") continue;
      writeFileSync(`${root}/out/${file}/${name}.json`, JSON.stringify(asFoundryOutput(file, name, built)));
    }
  }
}

function outcomeOf({ exitcode, models, num_bounded_loops: cutLoops }: Result, log: string): string {
  const outcome = OUTCOMES[exitcode] ?? `ended with code ${exitcode}`;
  if (outcome === REFUTED && !models?.some((model) => model.is_valid)) return "has only a doubtful counterexample";
  // Halmos passes a proof whose loops it cut short, and only warns of what it left out of a set-up.
  if (outcome === HOLDS && cutLoops !== 0) return "hit the bound of a loop";
  if (outcome === HOLDS && /setUp\(\): paths have not|in setUp\(\), executing/.test(log)) return "has a partial set-up";
  return outcome;
}

/** A verdict for each of the proofs, or several where more than one contract has it. */
export async function runHalmos({ files, proofs, options }: Job): Promise<{ verdicts: Verdict[]; log: string }> {
  const programs = dirname(pythonTool("halmos", "0.3.3"));
  mkdirSync("cache/prove", { recursive: true });
  const root = mkdtempSync(resolve("cache/prove/run-"));
  writeProject(root, files);

  const report = `${root}/report.json`;
  const path = [root, programs, process.env.PATH].join(delimiter);
  const flags = ["--match-test", `^(${proofs.join("|")})\\(`, "--json-output", report, ...options];
  const child = spawn(`${programs}/python`, ["-c", LAUNCHER, ...flags], {
    cwd: root,
    env: { ...process.env, PATH: path, TMPDIR: root, COLUMNS: "200", PYTHONUNBUFFERED: "1" },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: LONGEST_RUN_MS,
    // Python handles no gentler signal while Z3 runs.
    killSignal: "SIGKILL",
  });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => (log += text));
    if (options.length > 0) stream.pipe(process.stdout);
  }
  await once(child, "close");

  const reported = existsSync(report) ? reportSchema.parse(JSON.parse(readFileSync(report, "utf8"))).test_results : {};
  rmSync(root, { recursive: true });
  const results = Object.values(reported).flat();
  // A contract whose set-up fails is reported with no results.
  const isWhole = Object.values(reported).every(({ length }) => length > 0);
  const verdicts = proofs.flatMap((name) => {
    const own = results.filter((result) => result.name.startsWith(`${name}(`));
    if (own.length === 0 || !isWhole) return { name, outcome: "did not run", paths: 0, seconds: 0 };
    return own.map((result) => ({
      name,
      outcome: outcomeOf(result, log),
      paths: result.num_paths?.[0] ?? 0,
      seconds: result.time?.[0] ?? 0,
    }));
  });
  // Halmos prints the whole code of each mock that it has no name for.
  return { verdicts, log: log.replaceAll(/^WARNING +unknown deployed bytecode.*\n( .*\n)*/gm, "") };
}

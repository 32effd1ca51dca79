// `npm run bench:start`: how long the built package takes to start, against bare Node and against importing viem.
// An argument names another Node to measure. The cases take turns, so that a busy machine slows them alike.
import { spawnSync } from "node:child_process";
import { table } from "../scripts/cli/output.ts";

const ROUNDS = 15;
const [node = process.execPath] = process.argv.slice(2);
const importing = (name: string) => ["--input-type=module", "-e", `import "${name}"`];

const CASES: { name: string; args: string[]; against?: string; target?: number }[] = [
  { name: "node -e 0", args: ["-e", "0"] },
  { name: "covenant --version", args: ["dist/scripts/covenant.js", "--version"], against: "node -e 0", target: 3 },
  { name: "covenant --help", args: ["dist/scripts/covenant.js", "--help"], against: "node -e 0", target: 3 },
  { name: "import viem", args: importing("viem") },
  { name: "import agent-covenant", args: importing("agent-covenant"), against: "import viem", target: 1.5 },
];

type Cost = Record<"wall" | "cpu", number>;

/** In milliseconds, by Bash's `time`, since Node cannot tell what CPU time a child has used. */
function costOf(args: string[]): Cost {
  const script = 'TIMEFORMAT="%R %U %S"; time "$@" >/dev/null';
  // Some variables, such as NODE_EXTRA_CA_CERTS, slow every start and so would flatter the ratios.
  const env = { PATH: process.env.PATH };
  const { status, stderr } = spawnSync("bash", ["-c", script, "bash", node, ...args], { encoding: "utf8", env });
  if (status !== 0) throw new Error(stderr);
  const [wall = NaN, user = NaN, system = NaN] = stderr.trim().split(/\s/).slice(-3).map(Number);
  return { wall: 1_000 * wall, cpu: 1_000 * (user + system) };
}

const rounds = Array.from({ length: ROUNDS }, () => new Map(CASES.map(({ name, args }) => [name, costOf(args)])));

const median = (name: string, kind: keyof Cost): number =>
  rounds.map((round) => round.get(name)?.[kind] ?? NaN).toSorted((a, b) => a - b)[ROUNDS >> 1] ?? NaN;

const rows = CASES.map(({ name, against, target = "" }) => [
  name,
  ...(["wall", "cpu"] as const).flatMap((kind) => [
    median(name, kind).toFixed(0),
    against ? (median(name, kind) / median(against, kind)).toFixed(2) : "",
  ]),
  target,
]);
console.log(table(["case", "wall ms", "ratio", "CPU ms", "ratio", "target"], rows));
console.log(`Medians of ${ROUNDS} runs on Node ${spawnSync(node, ["--version"], { encoding: "utf8" }).stdout.trim()}.`);

// Runs anvil until this process's stdin closes, which it does however the parent ends, even by SIGKILL. It also keeps
// the chain's state file, since anvil would write that in place and say nothing if it failed. The lock is held until the
// file is saved, so that no other anvil loads an older one.
import { spawn } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { lockSync } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";

export interface Keeping {
  path: string;
  /** This file is there while the chain has changes that the state file lacks. */
  unsaved: string;
  stale: number;
  /** The exit status which says that changes were lost. */
  lostStatus: number;
}

const CHECKPOINT_AFTER_MS = 1_000;
/** In seconds. Anvil is to write its dump only as it ends. */
const NEVER = String(2 ** 30);
/** In anvil's log. Resuming sets the time, which is no change worth saving. */
const CHANGE = /Block Number:|(?:anvil|evm)_(?:mine|revert|set(?!Time))/;
const OLD_STATES = '"historical_states":[';
const HASHES = '"block_hashes":{';
const READABLE_HASHES = 256;

const [options = "", binary = "", ...flags] = process.argv.slice(2);
const keeping = options ? (JSON.parse(options) as Keeping) : undefined;
const draft = `${keeping?.path}.draft`;

// The lock library's signal handler ends the process unless it sees another.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => anvil.kill("SIGTERM"));
if (keeping) {
  lockSync(keeping.path, { stale: keeping.stale, realpath: false, onCompromised: () => {} });
  for (const path of [keeping.unsaved, draft]) rmSync(path, { force: true });
  flags.push("--dump-state", draft, "--state-interval", NEVER, "--preserve-historical-states");
  if (existsSync(keeping.path)) flags.push("--load-state", keeping.path);
}

const anvil = spawn(binary, flags, { stdio: ["ignore", "pipe", "pipe"] });
let address: string | undefined;
let [changes, changesSaved] = [0, 0];
let isCheckpointDue = false;

/** Saves the running chain without its old states, in case anvil is killed. */
async function checkpoint({ path, unsaved }: Keeping): Promise<void> {
  const seen = changes;
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "anvil_dumpState", params: [false] });
  const headers = { "content-type": "application/json" };
  const reply = await fetch(`http://${address}`, { method: "POST", headers, body });
  const { result } = (await reply.json()) as { result: string };
  writeFileAtomic.sync(path, gunzipSync(Buffer.from(result.slice(2), "hex")));
  changesSaved = seen;
  if (seen === changes) rmSync(unsaved, { force: true });
}

/** A checkpoint that fails leaves the changes unsaved, which the end reports. */
async function saveSoon(kept: Keeping): Promise<void> {
  if (isCheckpointDue) return;
  isCheckpointDue = true;
  try {
    writeFileSync(kept.unsaved, "");
    while (changesSaved < changes) {
      await new Promise((resolve) => setTimeout(resolve, CHECKPOINT_AFTER_MS));
      await checkpoint(kept);
    }
  } finally {
    isCheckpointDue = false;
  }
}

/** An old state with its block, and without the hashes that no contract can read. Anvil repeats every one in each state. */
function trimmed(state: string): { state: string; block: number } {
  const start = state.lastIndexOf(HASHES) + HASHES.length;
  const end = state.indexOf("}", start);
  const hashes = state
    .slice(start, end)
    .split(",")
    .map((pair) => ({ pair, block: Number(pair.split('"')[1] ?? 0) }));
  const block = hashes.reduce((last, hash) => Math.max(last, hash.block), 0);
  const kept = hashes.filter((hash) => hash.block >= block - READABLE_HASHES).map(({ pair }) => pair);
  return { state: state.slice(0, start) + kept.join() + state.slice(end), block };
}

/**
 * A dump with its old states in the order of their blocks, or undefined if it was cut short. Anvil writes them last and
 * shuffled, and forgets them in the order that it loads them. Parsing them all would add half a second to each command.
 */
function inOrder(dump: string): string | undefined {
  if (!dump.endsWith("]]}") && !dump.endsWith(`${OLD_STATES}]}`)) return undefined;
  const start = dump.indexOf(OLD_STATES) + OLD_STATES.length;
  const states = dump
    .slice(start, -"]}".length)
    .split(/,(?=\["0x)/)
    .filter(Boolean)
    .map(trimmed)
    .toSorted((a, b) => a.block - b.block);
  return `${dump.slice(0, start)}${states.map(({ state }) => state).join()}]}`;
}

function keepDraft({ path, unsaved }: Keeping): void {
  const dump = inOrder(readFileSync(draft, "utf8"));
  if (dump === undefined) return;
  rmSync(draft);
  writeFileAtomic.sync(path, dump);
  rmSync(unsaved, { force: true });
  changesSaved = changes;
}

anvil.on("close", (status) => {
  if (keeping) {
    try {
      keepDraft(keeping);
    } catch {
      // The last good file stays, and the status says whether it lacks anything.
    }
    rmSync(draft, { force: true });
    if (changesSaved < changes) process.exit(keeping.lostStatus);
  }
  process.exit(status ?? 1);
});
// Once the parent is gone its pipes are too, and anvil must not die of writing to them before it has saved.
anvil.stdout.on("data", (chunk: Buffer) => {
  process.stdout.write(chunk);
  address ??= /Listening on (\S+)\n/.exec(chunk.toString())?.[1];
  if (!keeping || !CHANGE.test(chunk.toString())) return;
  changes++;
  saveSoon(keeping).catch(() => {});
});
anvil.stderr.on("data", (chunk: Buffer) => process.stderr.write(chunk));
for (const pipe of [process.stdout, process.stderr]) pipe.on("error", () => {});
process.stdin.on("close", () => anvil.kill("SIGTERM")).resume();

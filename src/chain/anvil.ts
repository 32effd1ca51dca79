import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { checkSync } from "proper-lockfile";
import { InputError, UnavailableError } from "../core/errors.ts";
import type { Keeping } from "./anvil-watchdog.ts";

export interface AnvilOptions {
  /** By default, any free port. */
  port?: number;
  /** The chain is loaded from this file if it exists, and saved to it a second after each block and at the end. */
  stateFile?: string;
  /** More of anvil's own flags. */
  flags?: readonly string[];
}

export interface Anvil {
  url: string;
  /** Settles when the process has ended, for whatever reason. */
  ended: Promise<void>;
  /** Resolves once the state is saved and the process has ended, and rejects if any block could not be saved. */
  stop(): Promise<void>;
}

const STALE_LOCK_MS = 5_000;
const LOST_STATUS = 75;
/** By way of the parent folder, since in the built package this code is in `shared/`. */
const WATCHDOG = fileURLToPath(new URL(`../chain/anvil-watchdog${extname(import.meta.url)}`, import.meta.url));

function anvilBinary(): string {
  const arch = process.arch === "x64" ? "amd64" : process.arch;
  const name = process.platform === "win32" ? "anvil.exe" : "anvil";
  return createRequire(import.meta.url).resolve(`@foundry-rs/anvil-${process.platform}-${arch}/bin/${name}`);
}

export const isStateInUse = (stateFile: string): boolean =>
  checkSync(stateFile, { stale: STALE_LOCK_MS, realpath: false });

/** The file whose presence says that the chain ended with blocks that `stateFile` lacks. */
export const unsavedMark = (stateFile: string): string => `${stateFile}.unsaved`;

function startFailure(said: string, { port, stateFile }: AnvilOptions): Error {
  if (/address already in use/i.test(said)) {
    return new InputError("PORT_BUSY", `Port ${port} is in use. Stop what is using it, or choose another with --port.`);
  }
  if (said.includes("ELOCKED")) {
    return new InputError("SANDBOX_BUSY", `Another sandbox is using ${stateFile}. Stop it, or choose another --dir.`);
  }
  if (said.includes("--load-state")) {
    return new InputError("BAD_STATE", `${stateFile} is damaged. Restore it, or move its folder away to start afresh.`);
  }
  const lastLine = said
    .trim()
    .split("\n")
    .at(-1)
    ?.replace(/https?:\/\/\S+/g, "…");
  return new UnavailableError("ANVIL_FAILED", `The embedded chain did not start (${lastLine}). Try again.`);
}

/** Starts a real EVM on loopback that mines each transaction at once. It cannot outlive this process. */
export async function startAnvil(options: AnvilOptions = {}): Promise<Anvil> {
  const { port = 0, stateFile, flags = [] } = options;
  const keeping: Keeping | undefined = stateFile
    ? { path: stateFile, unsaved: unsavedMark(stateFile), stale: STALE_LOCK_MS, lostStatus: LOST_STATUS }
    : undefined;
  const anvilFlags = [
    "--host=127.0.0.1",
    `--port=${port}`,
    "--hardfork=prague",
    // Without this, `finalized` lags 64 blocks and an audit would miss the latest transactions.
    "--slots-in-an-epoch=0",
    ...flags,
  ];
  // Detached, so that a signal to this process's whole group still leaves the watchdog time to save the state.
  const words = [WATCHDOG, keeping ? JSON.stringify(keeping) : "", anvilBinary(), ...anvilFlags];
  const child = spawn(process.execPath, words, { detached: true });
  const ended = once(child, "close").then(() => {});
  child.stdin.on("error", () => {});

  let said = "";
  const address = await new Promise<string>((resolve, reject) => {
    const listen = (chunk: Buffer) => {
      said += chunk.toString();
      const [, found] = /Listening on (\S+)\n/.exec(said) ?? [];
      if (!found) return;
      for (const pipe of [child.stdout, child.stderr]) pipe.off("data", listen).resume();
      resolve(found);
    };
    for (const pipe of [child.stdout, child.stderr]) pipe.on("data", listen);
    ended.then(() => reject(startFailure(said, options)), reject);
  });
  return {
    url: `http://${address}`,
    ended,
    async stop() {
      child.stdin.end();
      await ended;
      if (child.exitCode !== LOST_STATUS) return;
      throw new UnavailableError(
        "NOT_SAVED",
        `The sandbox's last transactions are lost, since the disk is full or its process was killed. ${stateFile} has its last good state. Check the disk, read \`status\`, and do again what is missing.`,
      );
    },
  };
}

import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Journal, singleFile } from "../../chain/journal.ts";
import { InputError, messageOf, UnavailableError } from "../../core/errors.ts";
import { readText, writeFile } from "../../files/index.ts";

/** A lock that its holder has not touched for this long belongs to a dead process. */
const STALE_MS = 8_000;
const RETRIES = { retries: 2_400, factor: 1, minTimeout: 50, maxTimeout: 100, randomize: true };

const nameFor = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);

function requireWritable(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (cause) {
    throw new InputError(
      "UNWRITABLE_FILE",
      `Cannot write ${resolve(folder)} (${messageOf(cause)}), which keeps the notes that stop a double payment. Work in a folder that can be written, or name one with --cwd.`,
      { cause },
    );
  }
}

const lockedFolder = (folder: string): Journal => ({
  async open(key, request, work) {
    // Loaded here, since it is slow to import and many programs keep no journal.
    const { lock } = await import("proper-lockfile");
    requireWritable(folder);
    // Losing the lock costs only the queue: the contract still executes each intent at most once.
    const options = { realpath: false, stale: STALE_MS, update: 1_000, retries: RETRIES, onCompromised: () => {} };
    const release = await lock(join(folder, nameFor(key)), options).catch((cause: unknown) => {
      throw new UnavailableError("KEY_BUSY", "Other requests have kept this key busy for minutes. Try again.", {
        cause,
      });
    });
    const path = join(folder, `${nameFor(key + request)}.json`);
    try {
      return await work({
        read: () => (existsSync(path) ? readText(path) : undefined),
        write: (json) => writeFile(path, json),
        clear: () => rmSync(path, { force: true }),
      });
    } finally {
      await release().catch(() => {});
    }
  },
});

/** Within one process, a queue is quicker than asking for the lock again and again. */
const inTurn = singleFile();

/** A journal that the processes of one machine share, and that outlives them. */
export const fileJournal = (folder: string): Journal => ({
  open: (key, request, work) => inTurn(`${folder} ${key}`, () => lockedFolder(folder).open(key, request, work)),
});

import { mkdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { z } from "zod";
import { type Deployment, deploymentSchema } from "../core/deployment.ts";
import { InputError, messageOf } from "../core/errors.ts";
import { parseJson, toJson } from "../core/json.ts";
import { checked } from "../core/schemas.ts";

export const MEGABYTE = 1024 * 1024;

/** The path of a file that ships with the package, the same from a checkout and from `dist/`. */
export const packagePath = (...parts: string[]): string =>
  join(dirname(createRequire(import.meta.url).resolve("agent-covenant/package.json")), ...parts);

export function readBytes(path: string, maxBytes = 4 * MEGABYTE): Uint8Array {
  try {
    if (statSync(path).size <= maxBytes) return readFileSync(path);
  } catch (cause) {
    throw new InputError("UNREADABLE_FILE", `Cannot read ${path} (${messageOf(cause)}). Check the path.`, { cause });
  }
  throw new InputError("FILE_TOO_LARGE", `${path} is over the limit of ${maxBytes / MEGABYTE} MB. Check the path.`);
}

/** Reads UTF-8, with or without a byte order mark. */
export function readText(path: string, maxBytes?: number): string {
  const bytes = readBytes(path, maxBytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new InputError("BAD_ENCODING", `${path} is not UTF-8 text. Save it as UTF-8.`, { cause });
  }
}

export const readJson = <Schema extends z.ZodType>(path: string, schema: Schema, maxBytes?: number): z.output<Schema> =>
  checked(schema, parseJson(readText(path, maxBytes), path), path);

/** Writes a whole file or none of it, and makes its folder. */
export function writeFile(path: string, data: string | Uint8Array, mode?: number): void {
  try {
    // The rename would put a file in place of a pipe or a device.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) throw new Error("it is not a plain file");
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomic.sync(path, Buffer.from(data), { mode });
  } catch (cause) {
    throw new InputError("UNWRITABLE_FILE", `Cannot write ${path} (${messageOf(cause)}). Choose another path.`, {
      cause,
    });
  }
}

export const writeJson = (path: string, value: unknown, mode?: number): void =>
  writeFile(path, `${toJson(value, 2)}\n`, mode);

export const readDeployment = (path: string): Deployment => readJson(path, deploymentSchema);

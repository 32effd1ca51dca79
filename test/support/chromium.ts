import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const findProgram = (...names: string[]) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

export const executablePath = process.env.CHROMIUM_PATH ?? findProgram("chromium", "chromium-browser", "google-chrome");

if (!executablePath) console.warn("Skipping the browser tests: put chromium on PATH, or set CHROMIUM_PATH.");

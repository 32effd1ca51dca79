import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const executablePath =
  process.env.CHROMIUM_PATH ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find(existsSync);

if (!executablePath) console.warn("Skipping the browser tests: put chromium on PATH, or set CHROMIUM_PATH.");

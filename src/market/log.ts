import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { InputError, messageOf } from "../core/errors.ts";
import type { Survey } from "./survey.ts";

/** Appends surveys to the off-hours log, as JSON Lines: one line for each provider's token. */
export function appendToLog(file: string, surveys: readonly Survey[]): void {
  const lines = surveys.flatMap(({ providers, ...survey }) =>
    providers.map((offer) => `${JSON.stringify({ version: 1, ...survey, ...offer })}\n`),
  );
  try {
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, lines.join(""));
  } catch (cause) {
    throw new InputError("UNWRITABLE_FILE", `Cannot write ${file} (${messageOf(cause)}). Choose another path.`, {
      cause,
    });
  }
}

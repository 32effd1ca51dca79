import { CommanderError } from "commander";
import { explainFailure, redactUrl } from "../../src/chain/index.ts";
import { CovenantError, InputError, messageOf, printable, RefusedError } from "../../src/core/index.ts";
import { EXIT, wantsJson } from "./output.ts";

function asCovenantError(thrown: unknown): CovenantError {
  const error = explainFailure(thrown);
  if (error instanceof CovenantError) return error;
  if (error instanceof CommanderError) {
    const cause = error.code === "commander.help" ? "a command is missing" : error.message.replace(/^error: |\.$/g, "");
    return new InputError("USAGE", `Bad usage: ${cause}. Add --help to see what is accepted.`);
  }
  return new CovenantError("UNEXPECTED", `${messageOf(error)} Set DEBUG=covenant to see where.`, { cause: error });
}

/** A URL that was typed in the wrong place may still hold a key. */
const withoutTypedKeys = (message: string): string =>
  message.replace(/\b(?:http|ws)s?:\/\/[^\s'"…]+…?/g, (url) => {
    const isTyped = process.argv.some((word) => word.includes(url.replace("…", "")));
    return isTyped ? (URL.canParse(url) ? redactUrl(url) : "…") : url;
  });

/** Prints what went wrong in one line, and sets the exit code by its kind. */
export function fail(thrown: unknown): void {
  if (process.env.DEBUG === "covenant") console.error(thrown);
  const error = asCovenantError(thrown);
  const message = withoutTypedKeys(printable(error.message));
  if (wantsJson()) console.log(JSON.stringify({ error: { code: error.code, message } }, null, 2));
  else console.error(message);
  process.exitCode =
    error instanceof InputError ? EXIT.badInput : error instanceof RefusedError ? EXIT.denied : EXIT.incomplete;
}

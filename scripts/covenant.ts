#!/usr/bin/env node
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { Command, CommanderError } from "commander";
import { explainFailure } from "../src/chain/failures.ts";
import { redactUrl } from "../src/chain/node.ts";
import { CovenantError, InputError, messageOf, RefusedError } from "../src/core/errors.ts";
import { printable } from "../src/core/text.ts";
import { EXIT, wantsJson } from "./cli/output.ts";

/** Each file in `commands/` is named after its command, and its default export defines it. */
type Definition = { default: (command: Command) => void };

const { version } = createRequire(import.meta.url)("agent-covenant/package.json") as { version: string };

async function buildProgram(): Promise<Command> {
  const program = new Command("covenant")
    .description("Spending controls for AI agents: a mandate decides, the money obeys, and anyone can check.")
    .option("--json", "print one JSON value on stdout and nothing else")
    .version(wantsJson() ? JSON.stringify({ version }) : version, "--version", "print the package's version")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();

  const folder = new URL("commands/", import.meta.url);
  const extension = extname(import.meta.url);
  const names = readdirSync(folder)
    .filter((file) => file.endsWith(extension))
    .map((file) => file.slice(0, -extension.length));
  // Loading only the command that was named keeps start-up quick.
  const named = process.argv.slice(2).find((word) => word !== "--json") ?? "";
  for (const name of names.includes(named) ? [named] : names) {
    const definition: Definition = await import(new URL(name + extension, folder).href);
    definition.default(program.command(name));
  }
  return program;
}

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

function fail(thrown: unknown): void {
  if (process.env.DEBUG === "covenant") console.error(thrown);
  const error = asCovenantError(thrown);
  const message = withoutTypedKeys(printable(error.message));
  if (wantsJson()) console.log(JSON.stringify({ error: { code: error.code, message } }, null, 2));
  else console.error(message);
  process.exitCode =
    error instanceof InputError ? EXIT.badInput : error instanceof RefusedError ? EXIT.denied : EXIT.incomplete;
}

try {
  await (await buildProgram()).parseAsync();
} catch (error) {
  const askedForHelp = error instanceof CommanderError && error.exitCode === 0;
  if (!askedForHelp) fail(error);
}

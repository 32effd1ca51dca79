#!/usr/bin/env node
import { CommanderError } from "commander";
import { buildProgram, COMMANDS } from "./cli/program.ts";
import { failIfOutputIsLost } from "./cli/stdout.ts";

failIfOutputIsLost();
const named = process.argv.slice(2).find((word) => COMMANDS.includes(word));

try {
  await (await buildProgram(named ? [named] : [])).parseAsync();
} catch (error) {
  const askedForHelp = error instanceof CommanderError && error.exitCode === 0;
  if (!askedForHelp) (await import("./cli/failure.ts")).fail(error);
}

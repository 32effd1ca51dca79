// Writes each command's line in the help to scripts/cli/listing.json, so that `covenant --help` need load no command.
import { Help } from "commander";
import { buildProgram, COMMANDS, type Listing } from "../scripts/cli/program.ts";
import { writeJson } from "../src/files/index.ts";

const { commands } = await buildProgram(COMMANDS);
const listing: Listing = Object.fromEntries(
  commands.map((command) => [
    command.name(),
    { term: new Help().subcommandTerm(command), description: command.description() },
  ]),
);
writeJson("scripts/cli/listing.json", listing);

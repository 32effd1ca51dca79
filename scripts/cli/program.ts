// Every start of the CLI loads this, so it imports nothing of the library.
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { Command, Help } from "commander";
import generated from "./listing.json" with { type: "json" };

/** Each file in `commands/` is named after its command, and its default export defines it. */
type Definition = { default: (command: Command) => void };

/** By command, its line in the help. `npm run generate:help` writes it from the definitions. */
export type Listing = Record<string, { term: string; description: string } | undefined>;

const FOLDER = new URL("../commands/", import.meta.url);
const EXTENSION = extname(import.meta.url);

const { version } = createRequire(import.meta.url)("agent-covenant/package.json") as { version: string };
const listing: Listing = generated;

export const COMMANDS: string[] = readdirSync(FOLDER)
  .filter((file) => file.endsWith(EXTENSION))
  .map((file) => file.slice(0, -EXTENSION.length));

/** The commands in `loaded` can run. The others are only listed, which keeps start-up quick. */
export async function buildProgram(loaded: readonly string[]): Promise<Command> {
  const shownVersion = process.argv.includes("--json") ? JSON.stringify({ version }) : version;
  const program = new Command("covenant")
    .description("Spending controls for AI agents: a mandate decides, the money obeys, and anyone can check.")
    .option("--json", "print one JSON value on stdout and nothing else")
    .version(shownVersion, "--version", "print the package's version")
    .configureOutput({ outputError: () => {} })
    .exitOverride();

  const terms = new Map<Command, string | undefined>();
  program.configureHelp({
    showGlobalOptions: true,
    subcommandTerm: (command) => terms.get(command) ?? new Help().subcommandTerm(command),
  });
  for (const name of COMMANDS) {
    const command = program.command(name);
    if (loaded.includes(name)) {
      const definition: Definition = await import(new URL(name + EXTENSION, FOLDER).href);
      definition.default(command);
    } else {
      terms.set(command.description(listing[name]?.description ?? ""), listing[name]?.term);
    }
  }
  return program;
}

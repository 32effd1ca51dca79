import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { type Connection, Covenant } from "../../src/index.ts";
import { InputError, printable } from "../../src/core/index.ts";
import { packagePath } from "../../src/node.ts";
import {
  createDesk,
  payerOf,
  serveDesk,
  type ServeOptions,
  serveWithoutDesk,
  type Service,
  WEB_FOLDER,
} from "../../src/desk/index.ts";
import { parsePort } from "../cli/arguments.ts";
import { hireTeam, type TeamOptions, tokenOf, withTeamOptions } from "../cli/desk.ts";
import { progress, report } from "../cli/output.ts";
import { untilStopped } from "../cli/session.ts";
import { signerFor } from "../cli/signers.ts";
import { openTarget } from "../cli/target.ts";

type Options = TeamOptions & { port: number; build: boolean };

/** Only a checkout has the app's source. The package ships it built. */
async function buildWebApp(): Promise<void> {
  if (existsSync(join(WEB_FOLDER, "index.html")) || !existsSync(packagePath("web"))) return;
  progress("Building the web app…");
  const build = spawn("npm run -s build:web", { cwd: packagePath(), shell: true, stdio: ["ignore", 2, 2] });
  const [status] = await once(build, "close");
  if (status !== 0) progress("The web app did not build, so only the API is served.");
}

async function openDesk(connection: Connection, options: Options, serving: ServeOptions): Promise<Service> {
  const payer = payerOf(connection, await signerFor(connection, "agent", options), options);
  const team = await hireTeam(connection, options);
  try {
    const desk = await createDesk({ ...team, payer });
    const { url, stop } = await serveDesk(desk, serving);
    return {
      url,
      stop: () =>
        stop()
          .then(() => desk.close())
          .finally(() => team.guard.stop()),
    };
  } catch (error) {
    await team.guard.stop();
    throw error;
  }
}

/** The rest of the web app is of use to an owner who has no offers, or no agent's key on this machine. */
function serve(connection: Connection, options: Options): Promise<Service> {
  const serving: ServeOptions = {
    port: options.port,
    token: tokenOf("token", options),
    onStall: (id, message) => progress(printable(`Request ${id} is stalled, and will be tried again: ${message}`)),
  };
  return openDesk(connection, options, serving).catch((error: unknown) => {
    if (!(error instanceof InputError && ["NO_OFFERS", "NO_KEY"].includes(error.code))) throw error;
    progress(`The Desk is closed. ${error.message}`);
    return serveWithoutDesk(connection, error.message, serving);
  });
}

export default (command: Command): void => {
  withTeamOptions(command)
    .description("serve the web app and the Desk's API on loopback, until stopped")
    .option("--port <number>", "0 for any free port", parsePort, 8787)
    .option("--no-build", "in a checkout, do not build the web app if it is missing")
    .action(async (options: Options) => {
      const stopped = untilStopped();
      const [{ target, close }] = await Promise.all([openTarget(options), options.build && buildWebApp()]);
      try {
        const { url, stop } = await serve(await Covenant.connect(target), options);
        report({ url }, () => `The web app is at ${url}, and its API at ${url}/v1/openapi.json. Ctrl-C stops it.`);
        await stopped;
        await stop();
      } finally {
        await close();
      }
    });
};

import type { Command } from "commander";
import { UnavailableError } from "../../src/core/index.ts";
import { sandboxFiles } from "../../src/node.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { parsePort } from "../cli/arguments.ts";
import { progress, report } from "../cli/output.ts";
import { untilStopped } from "../cli/session.ts";
import { HOME } from "../cli/target.ts";

export default (command: Command): void => {
  command
    .description("run the embedded chain, with a funded Covenant on it, until stopped")
    .option("--dir <folder>", "where it is saved, and resumes from", HOME)
    .option("--port <number>", "0 for any free port", parsePort, 8545)
    .option("--locks", "for a new sandbox: set a Guard and a threshold of 0")
    .action(async (options: { dir: string; port: number; locks?: boolean }) => {
      const stopped = untilStopped();
      const sandbox = await startSandbox(options);
      if (sandbox.loss) progress(`Warning: ${sandbox.loss}`);
      const file = sandboxFiles(options.dir).deployment;
      report(
        sandbox.deployment,
        () => `The sandbox is at ${sandbox.url}. Use it with --deployment ${file}; Ctrl-C saves and stops it.`,
      );
      const crashed = await Promise.race([stopped.then(() => false), sandbox.ended.then(() => true)]);
      await sandbox.stop();
      if (crashed)
        throw new UnavailableError(
          "ANVIL_FAILED",
          "The embedded chain ended by itself, with everything saved. Run the command again to resume.",
        );
    });
};

import type { Command } from "commander";
import { Hold } from "../../src/index.ts";
import { holdsInWords } from "../cli/holds.ts";
import { report } from "../cli/output.ts";
import { type SessionOptions, usingSession } from "../cli/session.ts";
import { withTargetOptions } from "../cli/target.ts";

export default (command: Command): void => {
  withTargetOptions(command)
    .description("what waits for approval: who asked, when, for what, and whether it would pass now")
    .action((options: SessionOptions) =>
      usingSession(options, async ({ connection }) => {
        const holds = await Hold.list(connection);
        report({ holds }, () => holdsInWords(holds).join("\n"));
      }),
    );
};

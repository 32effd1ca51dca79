import type { Command } from "commander";
import { readStatus } from "../../src/client/status.ts";
import { report } from "../cli/output.ts";
import { type SessionOptions, usingSession } from "../cli/session.ts";
import { statusInWords } from "../cli/status.ts";
import { withTargetOptions } from "../cli/target.ts";

export default (command: Command): void => {
  withTargetOptions(command)
    .description("limits, room left, grants, holds and balances")
    .action((options: SessionOptions) =>
      usingSession(options, async ({ connection }) => {
        const status = await readStatus(connection);
        report(status, () => statusInWords(status));
      }),
    );
};

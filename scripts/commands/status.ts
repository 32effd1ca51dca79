import type { Command } from "commander";
import { bawDriver, Covenant, Gas, limitsInWords } from "../../src/index.ts";
import { report } from "../cli/output.ts";
import { withBawOption } from "../cli/requests.ts";
import { type SessionOptions, usingSession } from "../cli/session.ts";
import { statusInWords } from "../cli/status.ts";
import { withTargetOptions } from "../cli/target.ts";

export default (command: Command): void => {
  withBawOption(withTargetOptions(command))
    .description("limits, room left, grants, holds, balances and gas")
    .action((options: SessionOptions) =>
      usingSession(options, async ({ connection }) => {
        const read = await Covenant.status(connection);
        const status = { ...read, gas: await Gas.read(connection, read) };
        if (!options.baw) return report(status, () => statusInWords(status));
        const walletLimits = await (await bawDriver(connection)).limits();
        report({ ...status, walletLimits }, () => `${statusInWords(status)}\n\n${limitsInWords(walletLimits)}`);
      }),
    );
};

import { existsSync } from "node:fs";
import type { Command } from "commander";
import { bawDriver, Covenant, Gas, limitsInWords } from "../../src/index.ts";
import { report } from "../cli/output.ts";
import { withBawOption } from "../cli/requests.ts";
import { JOURNAL_FOLDER, unfinishedInWords } from "../cli/sending.ts";
import { type SessionOptions, usingSession } from "../cli/session.ts";
import { statusInWords } from "../cli/status.ts";
import { withTargetOptions } from "../cli/target.ts";

export default (command: Command): void => {
  withBawOption(withTargetOptions(command))
    .description("limits, room left, grants, holds, balances and gas")
    .action((options: SessionOptions) =>
      usingSession(options, async ({ connection, journal }) => {
        const read = await Covenant.status(connection);
        // Opening a journal would make its folder.
        const unfinished = existsSync(JOURNAL_FOLDER) ? await Covenant.unfinished(connection, { journal }) : [];
        const status = { ...read, gas: await Gas.read(connection, read), unfinished };
        const words = () => [statusInWords(status), ...unfinishedInWords(unfinished)].join("\n");
        if (!options.baw) return report(status, words);
        const walletLimits = await (await bawDriver(connection)).limits();
        report({ ...status, walletLimits }, () => `${words()}\n\n${limitsInWords(walletLimits)}`);
      }),
    );
};

import type { Command } from "commander";
import type { Hex } from "viem";
import { Covenant } from "../../src/index.ts";
import { parseHash } from "../cli/arguments.ts";
import { type SessionOptions, sendAndReport, usingSession, withConsentOptions } from "../cli/session.ts";

export default (command: Command): void => {
  withConsentOptions(command)
    .description("as the owner, put on record that you have seen a finding; the finding and the verdict stand")
    .argument("<finding>", "the finding's id from `verify`, which is its transaction's hash", parseHash)
    .option("--note <text>", "what you have to say of it, which is public", "")
    .action((finding: Hex, options: SessionOptions & { note: string }) =>
      usingSession(options, async (session) => {
        const plan = Covenant.planAcknowledge(session.connection, { finding, note: options.note });
        const said = "On record. If a finding has this id, `verify` now shows it as acknowledged, and still lists it.";
        await sendAndReport(session, plan, said);
      }),
    );
};

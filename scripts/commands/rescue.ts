import type { Command } from "commander";
import { Vault } from "../../src/index.ts";
import { type SessionOptions, sendAndReport, usingSession, withConsentOptions } from "../cli/session.ts";

export default (command: Command): void => {
  withConsentOptions(command)
    .description("move tokens that were sent to the Covenant's own address into its Vault; anyone may, with --as")
    .argument("<token>", "a symbol or address")
    .action((typed: string, options: SessionOptions) =>
      usingSession(options, async (session) => {
        const plan = await Vault.planRescue(session.connection, typed);
        await sendAndReport(session, plan, `Moved ${plan.amount} ${plan.token} into the Vault.`);
      }),
    );
};

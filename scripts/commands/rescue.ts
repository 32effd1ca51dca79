import type { Command } from "commander";
import { planRescue } from "../../src/client/vault/funds.ts";
import { type SessionOptions, sendAndReport, usingSession, withConsentOptions } from "../cli/session.ts";

export default (command: Command): void => {
  withConsentOptions(command)
    .description("move tokens that were sent to the Covenant's own address into its Vault; anyone may, with --as")
    .argument("<token>", "a symbol or address")
    .action((typed: string, options: SessionOptions) =>
      usingSession(options, async (session) => {
        const { transactions, ...rescued } = await planRescue(session.connection, typed);
        const calls = transactions.map((call) => ({ role: "owner", ...call }));
        await sendAndReport(session, calls, `Moved ${rescued.amount} ${rescued.token} into the Vault.`, rescued);
      }),
    );
};

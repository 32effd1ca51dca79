import type { Command } from "commander";
import { Covenant } from "../../src/index.ts";
import {
  printUnsigned,
  reportNothingToSend,
  reportSent,
  type SessionOptions,
  usingSession,
  withConsentOptions,
} from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";

export default (command: Command): void => {
  withConsentOptions(command)
    .description("stop every agent at once, as the owner or with --as guardian; withdrawals still work")
    .action((options: SessionOptions) =>
      usingSession(options, async (session) => {
        const { connection } = session;
        const plan = await Covenant.planFreeze(connection, await addressFor(connection, "owner", options));
        if (plan.transactions.length === 0 && options.wait !== "final")
          return reportNothingToSend(plan, "Already frozen.");
        if (options.unsigned) return printUnsigned(connection, plan);
        const sent = await Covenant.freeze(connection, await session.signer("owner"));
        reportSent(sent, "Frozen. Every intent is denied until `unfreeze`.");
      }),
    );
};

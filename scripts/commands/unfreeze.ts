import type { Command } from "commander";
import { Covenant } from "../../src/index.ts";
import {
  reportNothingToSend,
  type SessionOptions,
  sendAndReport,
  usingSession,
  withConsentOptions,
} from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";

const STANDS = {
  owner: "The owner's freeze stands: only the owner can lift it.",
  guardian: "The guardian's freeze stands: the governor lifts it.",
};

export default (command: Command): void => {
  withConsentOptions(command)
    .description("lift a freeze: the owner's as the owner, the guardian's as the governor")
    .action((options: SessionOptions) =>
      usingSession(options, async (session) => {
        const { connection } = session;
        const { stands, ...plan } = await Covenant.planUnfreeze(connection, (role) =>
          addressFor(connection, role, options),
        );
        if (plan.transactions.length === 0) return reportNothingToSend(plan, "Nothing is frozen.");
        await sendAndReport(session, plan, stands ? `Lifted one freeze. ${STANDS[stands]}` : "Unfrozen.");
      }),
    );
};

import type { Command } from "commander";
import { covenantCall } from "../../src/client/covenant/connection.ts";
import { report } from "../cli/output.ts";
import { type SessionOptions, sendAndReport, usingSession, withConsentOptions } from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";

export default (command: Command): void => {
  withConsentOptions(command)
    .description("lift a freeze: the owner's as the owner, the guardian's as the governor")
    .action((options: SessionOptions) =>
      usingSession(options, async (session) => {
        const { connection } = session;
        const { roles, terms } = await connection.read.status();
        if (!terms.frozenByOwner && !terms.frozenByGuardian) {
          return report({ frozen: false, txs: [] }, () => "Nothing is frozen.");
        }
        const role = terms.frozenByOwner ? "owner" : "governor";
        const by = await addressFor(connection, role, options);
        const stays =
          (terms.frozenByOwner && by !== roles.owner && "The owner's freeze stands: only the owner can lift it.") ||
          (terms.frozenByGuardian && by !== roles.governor && "The guardian's freeze stands: the governor lifts it.");
        const call = { role, ...covenantCall(connection, "unfreeze", []) };
        await sendAndReport(session, [call], stays ? `Lifted one freeze. ${stays}` : "Unfrozen.", { frozen: !!stays });
      }),
    );
};

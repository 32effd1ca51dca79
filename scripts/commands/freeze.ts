import type { Command } from "commander";
import { covenantCall } from "../../src/client/covenant/connection.ts";
import { report } from "../cli/output.ts";
import { type SessionOptions, sendAndReport, usingSession, withConsentOptions } from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";

export default (command: Command): void => {
  withConsentOptions(command)
    .description("stop every agent at once, as the owner or with --as guardian; withdrawals still work")
    .action((options: SessionOptions) =>
      usingSession(options, async (session) => {
        const { connection } = session;
        const [{ roles, terms }, by] = await Promise.all([
          connection.read.status(),
          addressFor(connection, "owner", options),
        ]);
        const hasFrozen = by === roles.owner ? terms.frozenByOwner : by === roles.guardian && terms.frozenByGuardian;
        if (hasFrozen) return report({ frozen: true, txs: [] }, () => "Already frozen.");
        const call = { role: options.as ?? "owner", ...covenantCall(connection, "freeze", []) };
        await sendAndReport(session, [call], "Frozen. Every intent is denied until `unfreeze`.", { frozen: true });
      }),
    );
};

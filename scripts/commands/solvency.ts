import type { Command } from "commander";
import { type Solvency, Vault } from "../../src/index.ts";
import { InputError } from "../../src/core/index.ts";
import { EXIT, report, table } from "../cli/output.ts";
import {
  reportNothingToSend,
  type Session,
  type SessionOptions,
  sendAndReport,
  usingSession,
  withConsentOptions,
} from "../cli/session.ts";

interface Options extends SessionOptions {
  clear?: boolean;
}

function inWords({ solvent, tokens }: Solvency): string {
  const rows = tokens.map(({ token, balance, book, deficit }) => [token, balance, book, deficit]);
  const verdict = solvent
    ? "The Vault holds all that its books say."
    : "The Vault was found short, and every agent is stopped until the governor runs `solvency --clear`.";
  return `${table(["token", "balance", "book", "deficit"], rows)}\n${verdict}`;
}

async function clear(session: Session, token?: string) {
  const plan = await Vault.planClearDeficit(session.connection, token);
  if (plan.cleared === 0) return reportNothingToSend(plan, "There is no deficit to clear.");
  await sendAndReport(session, plan, "Cleared: the books now say what the Vault holds.");
}

export default (command: Command): void => {
  withConsentOptions(command)
    .description("compare the Vault's balances with its books, and latch a deficit; anyone may, with --as")
    .argument("[token]", "one listed token (default: all)")
    .option("--clear", "as the governor, accept each deficit as lost and let the agents go on")
    .action((token: string | undefined, options: Options) => {
      if (options.unsigned && !options.clear) {
        throw new InputError("USAGE", "--unsigned goes with --clear. To latch a deficit, sign with any key.");
      }
      return usingSession(options, async (session) => {
        if (options.clear) return clear(session, token);
        const solvency = await Vault.checkSolvency(session.connection, () => session.signer("owner"), token);
        report(solvency, () => inWords(solvency), solvency.solvent ? EXIT.done : EXIT.denied);
      });
    });
};

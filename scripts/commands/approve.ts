import type { Command } from "commander";
import type { Hex } from "viem";
import { chainTime } from "../../src/chain/index.ts";
import { Hold } from "../../src/index.ts";
import { parseHash, parseTime } from "../cli/arguments.ts";
import { inDollars } from "../cli/decision.ts";
import { confirm, progress } from "../cli/output.ts";
import {
  scriptAnswerOn,
  type Session,
  type SessionOptions,
  sendAndReport,
  usingSession,
  withConsentOptions,
} from "../cli/session.ts";

interface Options extends SessionOptions {
  revoke?: boolean;
  until?: string;
}

async function approve(session: Session, hash: Hex, options: Options) {
  const { connection } = session;
  const until = options.until === undefined ? undefined : parseTime(options.until, await chainTime(connection.node));
  const { grant, reasons, causes, ...plan } = await Hold.planApprove(connection, hash, { until });
  progress(
    [
      `Grant ${grant} asks for ${inDollars(plan.usd)}, and is held by ${reasons.join(" and ")}${causes.length > 0 ? ` (${causes.join(", ")})` : ""}:`,
      ...plan.description.map((line) => `  ${line}`),
      `These fields hash to ${hash}, as computed here.`,
    ].join("\n"),
  );
  if (!options.unsigned) await confirm(`Approve it until ${plan.approvedUntil}?`, options, scriptAnswerOn(connection));
  await sendAndReport(session, plan, `Approved until ${plan.approvedUntil}. Send it with: covenant submit ${hash}`);
}

const revoke = async (session: Session, hash: Hex) =>
  sendAndReport(session, await Hold.planUnapprove(session.connection, hash), "Approval revoked.");

export default (command: Command): void => {
  withConsentOptions(command)
    .description("as the owner, see what a held intent does and approve exactly that")
    .argument("<hash>", "the intent's hash, from `status`", parseHash)
    .option("--revoke", "take an approval back")
    .option("--until <time>", "90m, 12h or a date (default: the intent's deadline)")
    .action((hash: Hex, options: Options) =>
      usingSession(options, async (session) => {
        await (options.revoke ? revoke(session, hash) : approve(session, hash, options));
      }),
    );
};

import type { Command } from "commander";
import type { Hex } from "viem";
import { approvalOf, approveCall, describeIntent, findHold, revokeApprovalCall } from "../../src/client/hold/holds.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { dollars, formatUsd } from "../../src/core/amounts.ts";
import { InputError } from "../../src/core/errors.ts";
import { isoTime } from "../../src/core/time.ts";
import { parseHash, parseTime } from "../cli/arguments.ts";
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
  const state = await readState(connection);
  const { intent, usd, reasons, grounds } = await findHold(connection, hash);
  const until = options.until === undefined ? intent.header.deadline : parseTime(options.until, state.now);
  const description = describeIntent(connection, state, intent);
  progress(
    [
      `Grant ${intent.header.grant} asks for ${dollars(usd)}, and is held by ${reasons.join(" and ")}${grounds?.causes.length ? ` (${grounds.causes.join(", ")})` : ""}:`,
      ...description.map((line) => `  ${line}`),
      `These fields hash to ${hash}, as computed here.`,
    ].join("\n"),
  );
  if (!options.unsigned) await confirm(`Approve it until ${isoTime(until)}?`, options, scriptAnswerOn(connection));
  await sendAndReport(
    session,
    [{ role: "owner", ...approveCall(connection, intent, until) }],
    `Approved until ${isoTime(until)}. Send it with: covenant submit ${hash}`,
    { intent: hash, usd: formatUsd(usd), description, approvedUntil: isoTime(until) },
  );
}

async function revoke(session: Session, hash: Hex) {
  const { connection } = session;
  // Otherwise a mistyped hash would be reported as revoked, and the real approval would stand.
  if ((await approvalOf(connection, await readState(connection), hash)) === undefined) {
    throw new InputError("NOT_APPROVED", `No approval of ${hash} is in force. \`status\` lists those that are.`);
  }
  const call = { role: "owner", ...revokeApprovalCall(connection, hash) };
  await sendAndReport(session, [call], "Approval revoked.", { intent: hash, approvedUntil: null });
}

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

import type { Command } from "commander";
import type { Hex } from "viem";
import { SANDBOX_CHAIN_ID } from "../../src/chain/node.ts";
import { approvalOf, approveCall, describeIntent, findHold, revokeApprovalCall } from "../../src/client/holds.ts";
import { readState } from "../../src/client/state.ts";
import { dollars, formatUsd } from "../../src/core/amounts.ts";
import { InputError } from "../../src/core/errors.ts";
import { isoTime } from "../../src/core/time.ts";
import { parseHash, parseTime } from "../cli/arguments.ts";
import { confirm, progress } from "../cli/output.ts";
import { type Session, type SessionOptions, sendAndReport, usingSession, withSendOptions } from "../cli/session.ts";

interface Options extends SessionOptions {
  revoke?: boolean;
  until?: string;
  yes?: boolean;
}

async function approve(session: Session, hash: Hex, options: Options) {
  const { connection } = session;
  const state = await readState(connection);
  const { intent, usd, reasons } = await findHold(connection, hash);
  const until = options.until === undefined ? intent.header.deadline : parseTime(options.until, state.now);
  const description = describeIntent(connection, state, intent);
  progress(
    [
      `Grant ${intent.header.grant} asks for ${dollars(usd)}, and is held by ${reasons.join(" and ")}:`,
      ...description.map((line) => `  ${line}`),
      `These fields hash to ${hash}, as computed here.`,
    ].join("\n"),
  );
  // With play money, a script's naming the hash is consent enough.
  const scriptAnswer = connection.chainId === SANDBOX_CHAIN_ID ? "yes" : "no";
  if (!options.unsigned) await confirm(`Approve it until ${isoTime(until)}?`, options, scriptAnswer);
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
  withSendOptions(command)
    .description("as the owner, see what a held intent does and approve exactly that")
    .argument("<hash>", "the intent's hash, from `status`", parseHash)
    .option("--revoke", "take an approval back")
    .option("--until <time>", "90m, 12h or a date (default: the intent's deadline)")
    .option("--yes", "do not ask")
    .action((hash: Hex, options: Options) =>
      usingSession(options, async (session) => {
        await (options.revoke ? revoke(session, hash) : approve(session, hash, options));
      }),
    );
};

import { type Command, Option } from "commander";
import type { Hex } from "viem";
import { chainTime } from "../../src/chain/index.ts";
import { Hold } from "../../src/index.ts";
import { parseHash, parseTime } from "../cli/arguments.ts";
import { questionOn, reportAnswer, reportSignedAnswer, withAnswerFileOption } from "../cli/holds.ts";
import { confirm, progress } from "../cli/output.ts";
import { guardFor, type RequestOptions } from "../cli/requests.ts";
import {
  printUnsigned,
  scriptAnswerOn,
  type Session,
  sendAndReport,
  usingSession,
  withConsentOptions,
} from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";

interface Options extends RequestOptions {
  send?: boolean;
  payAgain?: boolean;
  revoke?: boolean;
  until?: string;
}

async function approve(session: Session, hash: Hex, options: Options) {
  const { connection, journal } = session;
  const until = options.until === undefined ? undefined : parseTime(options.until, await chainTime(connection.node));
  const choices = { until, payAgain: options.payAgain, send: options.send, guard: await guardFor(session, options) };
  const { plan, send, sign } = await Hold.draftApproval(connection, hash, {
    ...choices,
    by: await addressFor(connection, "owner", options),
  });
  progress(questionOn(plan));
  if (options.unsigned) return printUnsigned(connection, plan);
  await confirm(`Approve it until ${plan.approvedUntil}?`, options, scriptAnswerOn(connection));
  const signer = await session.signer("owner");
  if (options.sign) reportSignedAnswer(options.sign, await sign(signer));
  else reportAnswer(await send(signer, { journal }), options);
}

async function revoke(session: Session, hash: Hex) {
  const { connection, options } = session;
  const plan = await Hold.planUnapprove(connection, hash, { by: await addressFor(connection, "owner", options) });
  const stands = `Your vote is taken back, but the others' still approve it until ${plan.approvedUntil}. To stop it, run \`covenant reject ${hash}\`.`;
  await sendAndReport(session, plan, plan.approvedUntil ? stands : "Approval revoked.");
}

export default (command: Command): void => {
  withAnswerFileOption(withConsentOptions(command))
    .description("see what a held intent does and approve exactly that, as the owner or with --as an approver")
    .argument("<hash>", "the intent's hash, from `holds`", parseHash)
    .addOption(
      new Option("--send", "also carry it out, if this approval is the last that it needs").conflicts([
        "sign",
        "revoke",
      ]),
    )
    .option("--pay-again", "accept that its reference has been paid since it was held")
    .option("--with-guard", "with --send, sign it afresh with the Guard's key, and none of its checks")
    .option("--revoke", "take an approval back")
    .option("--until <time>", "90m, 12h or a date (default: the intent's deadline)")
    .action((hash: Hex, options: Options) =>
      usingSession(options, async (session) => {
        await (options.revoke ? revoke(session, hash) : approve(session, hash, options));
      }),
    );
};

import type { Command } from "commander";
import type { Hex } from "viem";
import { Hold } from "../../src/index.ts";
import { parseHash } from "../cli/arguments.ts";
import { questionOn, reportAnswer, reportSignedAnswer, withAnswerFileOption } from "../cli/holds.ts";
import { confirm, progress } from "../cli/output.ts";
import {
  printUnsigned,
  scriptAnswerOn,
  type SessionOptions,
  usingSession,
  withConsentOptions,
} from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";

interface Options extends SessionOptions {
  note?: string;
  sign?: string;
}

export default (command: Command): void => {
  withAnswerFileOption(withConsentOptions(command))
    .description("end a hold for good, as the owner or with --as an approver")
    .argument("<hash>", "the intent's hash, from `holds`", parseHash)
    .option("--note <text>", "why, for the agent to read; it is public")
    .action((hash: Hex, options: Options) =>
      usingSession(options, async (session) => {
        const [{ connection, journal }, { note }] = [session, options];
        const { plan, send, sign } = await Hold.draftRejection(connection, hash, {
          note,
          by: await addressFor(connection, "owner", options),
        });
        progress(questionOn(plan));
        if (options.unsigned) return printUnsigned(connection, plan);
        await confirm("Reject it for good?", options, scriptAnswerOn(connection));
        const signer = await session.signer("owner");
        if (options.sign) reportSignedAnswer(options.sign, await sign(signer));
        else reportAnswer(await send(signer, { journal }), {});
      }),
    );
};

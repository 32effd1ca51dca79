import type { Command } from "commander";
import { submit } from "../../src/client/decisions.ts";
import { findIntent, submissionOf } from "../../src/client/holds.ts";
import { signedIntentSchema } from "../../src/client/submit.ts";
import { isPayment } from "../../src/core/intent.ts";
import { readJson } from "../../src/files/index.ts";
import { parseHash } from "../cli/arguments.ts";
import { reportDecision } from "../cli/decision.ts";
import { guardFor, type RequestOptions, withBawOption } from "../cli/requests.ts";
import { type Session, usingSession, withSignerOptions } from "../cli/session.ts";
import { signerFor } from "../cli/signers.ts";

async function submitHeld(session: Session, hash: string, options: RequestOptions) {
  const { connection, journal } = session;
  const { intent, guardPass } = submissionOf(await findIntent(connection, parseHash(hash)));
  const role = !isPayment(intent) && intent.fromWallet ? "wallet" : "agent";
  const signer = await signerFor(connection, role, { ...options, grant: intent.header.grant });
  const freshPass = isPayment(intent) ? await (await guardFor(session, options))?.(intent) : undefined;
  return submit(connection, signer, { intent, guardPass: freshPass ?? guardPass }, { journal });
}

async function relay({ connection, signer }: Session, file: string) {
  return submit(connection, await signer("relayer"), readJson(file, signedIntentSchema));
}

export default (command: Command): void => {
  withBawOption(withSignerOptions(command))
    .description("send a held intent once it is approved, or relay a signed one")
    .argument("<hash-or-file>", "a held intent's hash, or a file from `pay --sign` or `trade --sign`")
    .option("--with-guard", "sign a held payment afresh with the Guard's key, and none of its checks")
    .action((intent: string, options: RequestOptions) =>
      usingSession(options, async (session) => {
        const isHash = /^0x[0-9a-f]*$/i.test(intent);
        reportDecision(await (isHash ? submitHeld(session, intent, options) : relay(session, intent)));
      }),
    );
};

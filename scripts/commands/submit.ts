import type { Command } from "commander";
import { submitBatch } from "../../src/client/intent/batches.ts";
import { submit } from "../../src/client/intent/send.ts";
import { findIntent, submissionOf } from "../../src/client/hold/holds.ts";
import { signedIntentSchema } from "../../src/client/intent/submit.ts";
import { InputError } from "../../src/core/errors.ts";
import { isPayment } from "../../src/core/intent.ts";
import { readJson } from "../../src/files/index.ts";
import { parseHash } from "../cli/arguments.ts";
import { reportBatch, reportDecision } from "../cli/decision.ts";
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

const isHash = (word: string): boolean => /^0x[0-9a-f]*$/i.test(word);

async function submitOne(session: Session, word: string, options: RequestOptions) {
  if (isHash(word)) return submitHeld(session, word, options);
  return submit(session.connection, await session.signer("relayer"), readJson(word, signedIntentSchema));
}

async function submitMany({ connection, signer }: Session, files: string[]) {
  if (files.some(isHash)) throw new InputError("USAGE", "A batch takes only files. Submit each held intent by itself.");
  const signed = files.map((file) => readJson(file, signedIntentSchema));
  reportBatch(await submitBatch(connection, await signer("relayer"), signed), files);
}

export default (command: Command): void => {
  withBawOption(withSignerOptions(command))
    .description("send a held intent once it is approved, or relay signed ones in one transaction")
    .argument("<hash-or-file>", "a held intent's hash, or a file from `pay --sign` or `trade --sign`")
    .argument("[files...]", "more such files, up to 64 in all")
    .option("--with-guard", "sign a held payment afresh with the Guard's key, and none of its checks")
    .action((first: string, more: string[], options: RequestOptions) =>
      usingSession(options, async (session) =>
        more.length > 0
          ? submitMany(session, [first, ...more])
          : reportDecision(await submitOne(session, first, options)),
      ),
    );
};

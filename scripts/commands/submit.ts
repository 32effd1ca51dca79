import type { Command } from "commander";
import { Hold, Intent } from "../../src/index.ts";
import { InputError, isPayment } from "../../src/core/index.ts";
import { readJson } from "../../src/node.ts";
import { parseHash } from "../cli/arguments.ts";
import { reportBatch, reportDecision } from "../cli/decision.ts";
import { guardFor, type RequestOptions, withBawOption } from "../cli/requests.ts";
import { type Session, usingSession, withSignerOptions } from "../cli/session.ts";
import { signerFor } from "../cli/signers.ts";

async function submitHeld(session: Session, word: string, options: RequestOptions) {
  const { connection, journal } = session;
  const hash = parseHash(word);
  const { intent } = await Intent.find(connection, hash);
  const role = !isPayment(intent) && intent.fromWallet ? "wallet" : "agent";
  const signer = await signerFor(connection, role, { ...options, grant: intent.header.grant });
  const guard = isPayment(intent) ? await guardFor(session, options) : undefined;
  return Hold.submit(connection, signer, hash, { journal, guard });
}

const isHash = (word: string): boolean => /^0x[0-9a-f]*$/i.test(word);

async function submitOne(session: Session, word: string, options: RequestOptions) {
  if (isHash(word)) return submitHeld(session, word, options);
  return Intent.submit(session.connection, await session.signer("relayer"), readJson(word, Intent.signedSchema));
}

async function submitMany({ connection, signer }: Session, files: string[]) {
  if (files.some(isHash)) throw new InputError("USAGE", "A batch takes only files. Submit each held intent by itself.");
  const signed = files.map((file) => readJson(file, Intent.signedSchema));
  reportBatch(await Intent.batch(connection, await signer("relayer"), signed), files);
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

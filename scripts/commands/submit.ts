import type { Command } from "commander";
import { z } from "zod";
import { Hold, Intent, Relay } from "../../src/index.ts";
import { InputError, isPayment } from "../../src/core/index.ts";
import { readJson } from "../../src/node.ts";
import { parseHash } from "../cli/arguments.ts";
import { reportBatch, reportDecision } from "../cli/decision.ts";
import { reportAnswer } from "../cli/holds.ts";
import { guardFor, type RequestOptions, withBawOption, withRelayerOption } from "../cli/requests.ts";
import { type Session, usingSession, withSignerOptions } from "../cli/session.ts";
import { signerFor } from "../cli/signers.ts";

interface Options extends RequestOptions {
  send?: boolean;
}

async function submitHeld(session: Session, word: string, options: RequestOptions) {
  const { connection, journal } = session;
  const hash = parseHash(word);
  const { intent } = await Intent.find(connection, hash);
  const role = !isPayment(intent) && intent.fromWallet ? "wallet" : "agent";
  const signer = await signerFor(connection, role, { ...options, grant: intent.header.grant });
  const guard = isPayment(intent) ? await guardFor(session, options) : undefined;
  return Hold.submit(connection, signer, hash, { journal, guard, relayer: options.relayer });
}

const isHash = (word: string): boolean => /^0x[0-9a-f]*$/i.test(word);

const isAnswer = (file: string): boolean => {
  const fields = readJson(file, z.looseObject({}));
  return "approval" in fields || "rejection" in fields;
};

/** Whoever collects the answers is usually the owner, who has gas and no relayer. */
const relayerOrOwner = ({ signer, options }: Session) =>
  signer("relayer").catch((error: unknown) => {
    if (options.as !== undefined || !(error instanceof InputError && error.code === "NO_KEY")) throw error;
    return signer("owner");
  });

async function submitFiles(session: Session, files: string[], options: Options) {
  const { connection, journal } = session;
  if (files.some(isHash)) throw new InputError("USAGE", "A batch takes only files. Submit each held intent by itself.");
  if (options.relayer) {
    if (files.length > 1 || files.some(isAnswer))
      throw new InputError("USAGE", "A gateway takes one signed intent at a time, and no approval. Drop --relayer.");
    return reportDecision(
      await Relay.submit(connection, options.relayer, readJson(files[0]!, Intent.signedSchema), options),
    );
  }
  if (files.some(isAnswer)) {
    const answers = files.map((file) => readJson(file, Hold.signedSchema));
    const carrying = { journal, send: options.send, guard: await guardFor(session, options) };
    return reportAnswer(await Hold.relay(connection, await relayerOrOwner(session), answers, carrying), options);
  }
  const [first, ...more] = files.map((file) => readJson(file, Intent.signedSchema));
  const relayer = await session.signer("relayer");
  if (more.length === 0) reportDecision(await Intent.submit(connection, relayer, first!));
  else reportBatch(await Intent.batch(connection, relayer, [first!, ...more]), files);
}

export default (command: Command): void => {
  withRelayerOption(withBawOption(withSignerOptions(command)))
    .description("send a held intent once it is approved, or relay signed intents or answers in one transaction")
    .argument("<hash-or-file>", "a held intent's hash, or a file from `--sign`")
    .argument("[files...]", "more such files, up to 64 in all")
    .option("--send", "with signed approvals, also carry the hold out")
    .option("--yes", "do not ask")
    .option("--with-guard", "sign a held payment afresh with the Guard's key, and none of its checks")
    .action((first: string, more: string[], options: Options) =>
      usingSession(options, async (session) =>
        more.length === 0 && isHash(first)
          ? reportDecision(await submitHeld(session, first, options))
          : submitFiles(session, [first, ...more], options),
      ),
    );
};

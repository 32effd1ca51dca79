import type { Command } from "commander";
import type { Address } from "viem";
import { mandateContext, type PlannedCall, planMandate } from "../../src/client/mandates.ts";
import { readState } from "../../src/client/state.ts";
import { parseAddress } from "../../src/core/address.ts";
import { InputError, messageOf } from "../../src/core/errors.ts";
import { printable, quote } from "../../src/core/text.ts";
import { readJson, readText, writeJson } from "../../src/files/index.ts";
import {
  type Compiled,
  compileMandate,
  type CompileOptions,
  type Review,
  reviewMandate,
} from "../../src/mandate/index.ts";
import { mandateFileSchema, symbolOf } from "../../src/mandate/file.ts";
import { modelReworder, proposeRewording } from "../../src/mandate/reword.ts";
import { catalogueOption, type CatalogueOptions, loadCatalogue } from "../cli/market.ts";
import { confirm, EXIT, progress, report } from "../cli/output.ts";
import { rememberPayees, sendAndReport, type SessionOptions, usingSession, withSendOptions } from "../cli/session.ts";
import { hasTarget, type TargetOptions, withTargetOptions } from "../cli/target.ts";

type Payees = Record<string, Address>;

interface CompileFlags extends TargetOptions, CatalogueOptions {
  file?: string;
  payee?: Payees;
  out?: string;
}

function parsePayee(text: string, earlier: Payees = {}): Payees {
  const [, name, typed] = /^\s*([^=]*[^=\s])\s*=([^=]*)$/.exec(text) ?? [];
  if (name === undefined || typed === undefined) {
    throw new InputError("USAGE", `${quote(text)} does not name a payee. Write --payee NAME=ADDRESS.`);
  }
  const address = parseAddress(typed);
  if (Object.hasOwn(earlier, name) && earlier[name] !== address) {
    throw new InputError("USAGE", `--payee gives ${quote(name)} two addresses. Give one.`);
  }
  return { ...earlier, [name]: address };
}

function describe(review: Review & Partial<Compiled>, transactions: PlannedCall[] = []): string {
  const sections = {
    "The mandate": review.readback.split("\n"),
    "Defaults, where the text was silent": review.defaults?.map(({ text }) => text) ?? [],
    "At worst": [review.worstCase.summary],
    "Changes from the mandate in force": review.changes.map(({ text }) => text),
    Notes: review.notes,
    Transactions: transactions.map(({ role, description }) => `From the ${role}: ${description}`),
  };
  return Object.entries(sections)
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => [title, ...lines].join("\n  "))
    .join("\n\n");
}

/** Reports a model's other words for a refused text. Without any, the refusal stands as it was. */
async function reportProposal(text: string, context: CompileOptions, refusal: InputError): Promise<undefined> {
  const { ANTHROPIC_API_KEY: key, COVENANT_MODEL: model } = process.env;
  if (!key || refusal.code === "MANDATE_TOO_LONG") throw refusal;
  const proposal = await proposeRewording(text, context, modelReworder(key, model)).catch((error: unknown) =>
    progress(`The model proposed no rewording (${printable(messageOf(error))}).`),
  );
  if (!proposal) throw refusal;
  const error = { code: refusal.code, message: printable(refusal.message) };
  const advice = `A model proposes these words, and may have left something out. If they are right, compile them:\n  ${proposal.text}`;
  report({ error, proposal }, () => [error.message, advice, describe(proposal)].join("\n\n"), EXIT.badInput);
}

/** `plan` gives the mandate's transactions, and throws an InputError where there can be none. */
async function compileAndReport(
  text: string,
  flags: CompileFlags,
  known: CompileOptions,
  plan: (compiled: Compiled) => Promise<{ transactions: PlannedCall[] }>,
): Promise<void> {
  const context = { ...known, payees: { ...known.payees, ...flags.payee } };
  let compiled: Compiled;
  try {
    compiled = compileMandate(text, context);
  } catch (error) {
    if (error instanceof InputError) return reportProposal(text, context, error);
    throw error;
  }
  const { transactions } = await plan(compiled).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    compiled.notes.push(`There is no transaction. ${error.message}`);
    return { transactions: [] };
  });
  if (flags.out !== undefined) writeJson(flags.out, compiled.mandate);
  const next =
    flags.out === undefined
      ? "Nothing was sent. Add --out FILE to save it for `mandate apply`."
      : `Nothing was sent. Send it with: covenant mandate apply ${flags.out}`;
  report({ ...compiled, transactions }, () => `${describe(compiled, transactions)}\n\n${next}`);
}

function compile(words: string[], flags: CompileFlags): Promise<void> {
  if (words.length > 0 === (flags.file !== undefined)) {
    throw new InputError("USAGE", "Give the mandate once: in single quotes, or in a file named with --file.");
  }
  const text = flags.file === undefined ? words.join(" ") : readText(flags.file);
  const catalogue = loadCatalogue(flags);
  if (!hasTarget(flags)) {
    const symbols = catalogue.tokens.map(({ ticker, provider }) => symbolOf(ticker, provider));
    const none = new InputError("NO_DEPLOYMENT", "No deployment is named, so times are by this machine's clock.");
    return compileAndReport(text, flags, { now: Math.floor(Date.now() / 1000), symbols }, () => Promise.reject(none));
  }
  return usingSession(flags, async ({ connection }) => {
    const state = await readState(connection);
    return compileAndReport(text, flags, mandateContext(connection, state, catalogue), ({ mandate }) =>
      planMandate(connection, state, mandate, catalogue),
    );
  });
}

function apply(file: string, options: SessionOptions & CatalogueOptions & { yes?: boolean }): Promise<void> {
  const mandate = readJson(file, mandateFileSchema);
  const catalogue = loadCatalogue(options);
  return usingSession(options, async (session) => {
    const { connection } = session;
    const state = await readState(connection);
    const { transactions } = await planMandate(connection, state, mandate, catalogue);
    const review = reviewMandate(mandate, mandateContext(connection, state, catalogue));
    progress(`${describe(review, transactions)}\n`);
    if (!options.unsigned) await confirm("Set this mandate?", options);
    await sendAndReport(session, transactions, "The mandate is in force.", review);
    rememberPayees(session, mandate);
  });
}

export default (command: Command): void => {
  command.description("turn plain English into a mandate, and put it in force");

  withTargetOptions(command.command("compile"))
    .description("read English, and show what it would allow; sends nothing")
    .argument("[text...]", "the mandate, in single quotes so that the shell leaves each $ alone")
    .option("--file <file>", "read the English from a file")
    .option("--payee <name=address>", "name a payee; repeatable", parsePayee)
    .option("--out <file>", "save the mandate for `mandate apply`")
    .addOption(catalogueOption())
    .action(compile);

  withSendOptions(command.command("apply"))
    .description("show a mandate file, ask, and set it as the governor")
    .argument("<file>", "what `mandate compile` saved or printed as JSON")
    .option("--yes", "do not ask")
    .addOption(catalogueOption())
    .action(apply);
};

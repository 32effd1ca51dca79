import { type Command, Option } from "commander";
import type { Address } from "viem";
import { type Connection, Covenant, Mandate } from "../../src/index.ts";
import { InputError, messageOf, parseZone, printable } from "../../src/core/index.ts";
import { type CompileOptions, modelReworder, proposeRewording } from "../../src/mandate/index.ts";
import { readJson, readText, writeJson } from "../../src/node.ts";
import { parseNamed } from "../cli/arguments.ts";
import { type ApplyOptions, putInForce, reviewInWords } from "../cli/mandates.ts";
import { catalogueOption, type CatalogueOptions, loadCatalogue } from "../cli/market.ts";
import { EXIT, progress, report } from "../cli/output.ts";
import { type Session, usingSession, withSendOptions } from "../cli/session.ts";
import { hasTarget, type TargetOptions, withTargetOptions } from "../cli/target.ts";

type Book = Record<string, Address>;

interface TextFlags extends TargetOptions, CatalogueOptions {
  file?: string;
  payee?: Book;
  agent?: Book;
  approver?: Book;
  zone?: string;
  out?: string;
}

function textOf(words: string[], { file }: TextFlags): string {
  if (words.length > 0 === (file !== undefined)) {
    throw new InputError("USAGE", "Give the mandate once: in single quotes, or in a file named with --file.");
  }
  return file === undefined ? words.join(" ") : readText(file);
}

const namesIn = ({ payee, agent, approver, zone }: TextFlags): Mandate.TextOptions => ({
  payees: payee,
  agents: agent,
  approvers: approver,
  zone,
});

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
  report({ error, proposal }, () => [error.message, advice, reviewInWords(proposal)].join("\n\n"), EXIT.badInput);
}

/** A draft with no transactions, and why, where there can be none. */
async function planOrExplain(connection: Connection | null, draft: Mandate.Draft, options: Mandate.Options) {
  const { amends: _amends, ...read } = draft;
  const without = (why: string) => ({
    review: { ...read, notes: [...read.notes, `There is no transaction. ${why}`] },
    transactions: [],
  });
  if (!connection) return without("No deployment is named, so times are by this machine's clock.");
  return Mandate.plan(connection, draft, options).catch((error: unknown) => {
    if (error instanceof InputError) return without(error.message);
    throw error;
  });
}

/** Saves a mandate if asked to, and sends nothing. */
async function reportDraft(
  connection: Connection | null,
  draft: Mandate.Draft,
  options: Mandate.Options,
  out?: string,
) {
  const { review, transactions } = await planOrExplain(connection, draft, options);
  if (out !== undefined) writeJson(out, draft.mandate);
  const next =
    out === undefined
      ? "Nothing was sent. Add --out FILE to save it for `mandate apply`."
      : `Nothing was sent. Send it with: covenant mandate apply ${out}`;
  report({ ...review, transactions }, () => `${reviewInWords(review, transactions)}\n\n${next}`);
}

/** Runs `work` with one reading of the Covenant. */
function usingCovenant(
  flags: ApplyOptions & CatalogueOptions,
  work: (session: Session, present: Required<Mandate.Options>) => Promise<void>,
) {
  const catalogue = loadCatalogue(flags);
  return usingSession(flags, async (session) =>
    work(session, { catalogue, state: await Covenant.state(session.connection) }),
  );
}

function compile(words: string[], flags: TextFlags): Promise<void> {
  const text = textOf(words, flags);
  async function compileFor(connection: Connection | null, present: Mandate.Options) {
    const options = { ...present, ...namesIn(flags) };
    const draft = await Mandate.compile(connection, text, options).catch(async (error: unknown) => {
      if (error instanceof InputError) return reportProposal(text, await Mandate.context(connection, options), error);
      throw error;
    });
    if (draft) await reportDraft(connection, draft, present, flags.out);
  }
  return hasTarget(flags)
    ? usingCovenant(flags, ({ connection }, present) => compileFor(connection, present))
    : compileFor(null, { catalogue: loadCatalogue(flags) });
}

function applyFile(file: string, options: ApplyOptions & CatalogueOptions): Promise<void> {
  const mandate = readJson(file, Mandate.fileSchema);
  return usingCovenant(options, (session, present) => putInForce(session, mandate, present, options));
}

function amend(words: string[], flags: TextFlags & ApplyOptions): Promise<void> {
  const text = textOf(words, flags);
  const { out, yes, unsigned } = flags;
  return usingCovenant(flags, async (session, present) => {
    const draft = await Mandate.amend(session.connection, text, { ...present, ...namesIn(flags) });
    if (out !== undefined && !yes && !unsigned) return reportDraft(session.connection, draft, present, out);
    if (out !== undefined) writeJson(out, draft.mandate);
    return putInForce(session, draft, present, flags);
  });
}

const show = (flags: TargetOptions & { out?: string }): Promise<void> =>
  usingCovenant(flags, async ({ connection }, present) => {
    const shown = await Mandate.show(connection, present);
    if (flags.out !== undefined) writeJson(flags.out, shown.mandate);
    report(shown, () => shown.text);
  });

const withTextOptions = (command: Command, what: string): Command =>
  command
    .argument("[text...]", `${what}, in single quotes so that the shell leaves each $ alone`)
    .option("--file <file>", "read the English from a file")
    .option("--payee <name=address>", "name a payee; repeatable", parseNamed("payee"))
    .option("--agent <name=address>", "name an agent's key; repeatable", parseNamed("agent"))
    .option("--approver <name=address>", "name an approver; repeatable", parseNamed("approver"))
    .option("--zone <zone>", "the time zone where the text names none, such as America/New_York", parseZone)
    .addOption(catalogueOption());

export default (command: Command): void => {
  command.description("turn plain English into a mandate, and put it in force");

  withTextOptions(withTargetOptions(command.command("compile")), "the mandate")
    .description("read English, and show what it would allow; sends nothing")
    .option("--out <file>", "save the mandate for `mandate apply`")
    .action(compile);

  withSendOptions(command.command("apply"))
    .description("show a mandate file, ask, and put it in force with its names and its agents' grants")
    .argument("<file>", "what `mandate compile` saved or printed as JSON")
    .option("--yes", "do not ask")
    .addOption(
      new Option("--only <role>", "send the next transaction alone, if it is this role's").choices([
        "owner",
        "governor",
      ]),
    )
    .addOption(catalogueOption())
    .action(applyFile);

  withTextOptions(withSendOptions(command.command("amend")), "what is to change")
    .description("change only what the text says: show the changes, ask, and put them in force")
    .option("--yes", "do not ask")
    .option("--out <file>", "save the amended mandate, and without --yes send nothing")
    .action(amend);

  withTargetOptions(command.command("show"))
    .description("print the rules in force, as English that compiles to the same")
    .option("--out <file>", "also save them as a mandate file")
    .action(show);
};

import { type Command, Option } from "commander";
import type { Address } from "viem";
import {
  type MandatePlan,
  overlaid,
  planMandate,
  readMandateContext,
  without,
} from "../../src/client/mandate/current.ts";
import { sameName } from "../../src/client/name/names.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { parseAddress } from "../../src/core/address.ts";
import { parseZone } from "../../src/core/calendar.ts";
import { InputError, messageOf } from "../../src/core/errors.ts";
import { printable, quote } from "../../src/core/text.ts";
import { readJson, readText, writeJson } from "../../src/files/index.ts";
import { mandateFileSchema, symbolOf } from "../../src/mandate/file.ts";
import {
  amendMandate,
  type Compiled,
  compileMandate,
  type CompileOptions,
  type Review,
  reviewMandate,
  showMandate,
} from "../../src/mandate/index.ts";
import { modelReworder, proposeRewording } from "../../src/mandate/reword.ts";
import { type ApplyOptions, putInForce, reviewInWords, withPlan } from "../cli/mandates.ts";
import { catalogueOption, type CatalogueOptions, loadCatalogue } from "../cli/market.ts";
import { EXIT, progress, report } from "../cli/output.ts";
import { usingSession, withSendOptions } from "../cli/session.ts";
import { hasTarget, type TargetOptions, withTargetOptions } from "../cli/target.ts";

type Book = Record<string, Address>;

interface TextFlags extends TargetOptions, CatalogueOptions {
  file?: string;
  payee?: Book;
  agent?: Book;
  zone?: string;
  out?: string;
}

const parseNamed =
  (noun: "payee" | "agent") =>
  (text: string, earlier: Book = {}): Book => {
    const [, name, typed] = /^\s*([^=]*[^=\s])\s*=([^=]*)$/.exec(text) ?? [];
    if (name === undefined || typed === undefined) {
      const what = noun === "agent" ? "an agent" : "a payee";
      throw new InputError("USAGE", `${quote(text)} does not name ${what}. Write --${noun} NAME=ADDRESS.`);
    }
    const address = parseAddress(typed);
    if (Object.entries(earlier).some(([known, at]) => sameName(known, name) && at !== address)) {
      throw new InputError("USAGE", `--${noun} gives ${quote(name)} two addresses. Give one.`);
    }
    return { ...earlier, [name]: address };
  };

function textOf(words: string[], { file }: TextFlags): string {
  if (words.length > 0 === (file !== undefined)) {
    throw new InputError("USAGE", "Give the mandate once: in single quotes, or in a file named with --file.");
  }
  return file === undefined ? words.join(" ") : readText(file);
}

/** A flag says what a name is, and so takes it out of the other book. */
function withFlags(known: CompileOptions, { payee = {}, agent = {}, zone }: TextFlags): CompileOptions {
  const both = Object.keys(agent).find((name) => Object.keys(payee).some((other) => sameName(name, other)));
  if (both) throw new InputError("USAGE", `${quote(both)} is given as a payee and as an agent. Rename one.`);
  const [payees, agents] = [without(known.payees, agent), without(known.agents, payee)];
  return { ...known, zone, payees: overlaid(payees, payee), agents: overlaid(agents, agent) };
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
  report({ error, proposal }, () => [error.message, advice, reviewInWords(proposal)].join("\n\n"), EXIT.badInput);
}

type Planner = (compiled: Compiled) => Promise<MandatePlan>;

/** Saves a mandate if asked to, and sends nothing. `planner` throws an InputError where there can be no transaction. */
async function reportCompiled(compiled: Compiled, { out }: TextFlags, planner: Planner): Promise<void> {
  const { transactions, ...plan } = await planner(compiled).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return { transactions: [], changes: [], notes: [`There is no transaction. ${error.message}`] };
  });
  const review = withPlan(compiled, plan);
  if (out !== undefined) writeJson(out, compiled.mandate);
  const next =
    out === undefined
      ? "Nothing was sent. Add --out FILE to save it for `mandate apply`."
      : `Nothing was sent. Send it with: covenant mandate apply ${out}`;
  report({ ...review, transactions }, () => `${reviewInWords(review, transactions)}\n\n${next}`);
}

async function compileAndReport(text: string, flags: TextFlags, known: CompileOptions, planner: Planner) {
  const context = withFlags(known, flags);
  let compiled: Compiled;
  try {
    compiled = compileMandate(text, context);
  } catch (error) {
    if (error instanceof InputError) return reportProposal(text, context, error);
    throw error;
  }
  return reportCompiled(compiled, flags, planner);
}

/** Runs `work` with the Covenant as it stands. */
function usingCovenant(
  flags: ApplyOptions & CatalogueOptions,
  work: (present: Present) => Promise<void>,
  { amending = false } = {},
) {
  const catalogue = loadCatalogue(flags);
  return usingSession(flags, async (session) => {
    const { connection } = session;
    const state = await readState(connection);
    const context = await readMandateContext(connection, state, catalogue);
    const planner = ({ mandate }: Review, at = state) =>
      planMandate(connection, at, mandate, catalogue, { amends: amending ? context.current : null });
    const apply = (review: Review) => putInForce(session, state, review, (at) => planner(review, at), flags);
    return work({ context, planner, apply });
  });
}

interface Present {
  context: CompileOptions;
  planner: Planner;
  apply: (review: Review) => Promise<void>;
}

function compile(words: string[], flags: TextFlags): Promise<void> {
  const text = textOf(words, flags);
  if (hasTarget(flags))
    return usingCovenant(flags, ({ context, planner }) => compileAndReport(text, flags, context, planner));
  const symbols = loadCatalogue(flags).tokens.map(({ ticker, provider }) => symbolOf(ticker, provider));
  const none = new InputError("NO_DEPLOYMENT", "No deployment is named, so times are by this machine's clock.");
  return compileAndReport(text, flags, { now: Math.floor(Date.now() / 1000), symbols }, () => Promise.reject(none));
}

function applyFile(file: string, options: ApplyOptions & CatalogueOptions): Promise<void> {
  const mandate = readJson(file, mandateFileSchema);
  return usingCovenant(options, ({ context, apply }) => apply(reviewMandate(mandate, context)));
}

function amend(words: string[], flags: TextFlags & ApplyOptions): Promise<void> {
  const text = textOf(words, flags);
  return usingCovenant(
    flags,
    ({ context, planner, apply }) => {
      const amended = amendMandate(text, withFlags(context, flags));
      if (flags.out === undefined) return apply(amended);
      if (!flags.yes && !flags.unsigned) return reportCompiled(amended, flags, planner);
      writeJson(flags.out, amended.mandate);
      return apply(amended);
    },
    { amending: true },
  );
}

const show = (flags: TargetOptions & { out?: string }): Promise<void> =>
  usingCovenant(flags, async ({ context: { current: mandate } }) => {
    if (!mandate) throw new InputError("NO_MANDATE", "No mandate is set. Write one with `mandate compile`.");
    const text = showMandate(mandate);
    if (flags.out !== undefined) writeJson(flags.out, mandate);
    report({ text, mandate }, () => text);
  });

const withTextOptions = (command: Command, what: string): Command =>
  command
    .argument("[text...]", `${what}, in single quotes so that the shell leaves each $ alone`)
    .option("--file <file>", "read the English from a file")
    .option("--payee <name=address>", "name a payee; repeatable", parseNamed("payee"))
    .option("--agent <name=address>", "name an agent's key; repeatable", parseNamed("agent"))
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

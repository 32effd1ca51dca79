// The rules that bind every agent. The English grammar is loaded when it is called for.
import type { Address } from "viem";
import { parseAddressOn } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { CATALOGUE, type Catalogue } from "../../mandate/catalogue.ts";
import { looserFirst } from "../../mandate/changes.ts";
import type { Compiled, CompileOptions } from "../../mandate/compile.ts";
import { type Mandate, symbolOf } from "../../mandate/file.ts";
import { type Review, reviewMandate } from "../../mandate/review.ts";
import type { Connection } from "../covenant/connection.ts";
import { type Sent, sendPlan, type Signers } from "../covenant/plan.ts";
import { readState, type State } from "../covenant/state.ts";
import type { SendOptions } from "../intent/once.ts";
import { sameName } from "../name/names.ts";
import { type PayeeTerms, withPayee } from "./payees.ts";
import { overlaid, type PlannedCall, planMandate, readMandateContext, without } from "./current.ts";

export { mandateFileSchema as fileSchema } from "../../mandate/file.ts";

export type { PayeeTerms };

export interface Options {
  /** The stocks that a mandate may name. By default, the package's own list. */
  catalogue?: Catalogue;
  /** A reading from `Covenant.state`, to use in place of a new one. */
  state?: State;
}

export interface TextOptions extends Options {
  /** Names that the text may use, besides those on the record and in the deployment. */
  payees?: Readonly<Record<string, Address>>;
  agents?: Readonly<Record<string, Address>>;
  approvers?: Readonly<Record<string, Address>>;
  /** The IANA zone of its dates and hours, unless the text names one. */
  zone?: string;
}

/** A mandate that is not in force yet, with its review. */
export interface Draft extends Review, Partial<Pick<Compiled, "defaults">> {
  /** The rules that an amendment was made from. */
  amends?: { mandate?: Mandate | null; version: number };
}

export interface Plan {
  /** With what only the chain can say: grants that gain, budgets that start part spent, holds that end. */
  review: Omit<Draft, "amends">;
  /** The version of the rules that it was made against. */
  version: number;
  /** In the order to send them. On version 2 there are none where nothing would change. */
  transactions: PlannedCall[];
}

const rulesChanged = () =>
  new InputError("RULES_CHANGED", "The rules changed while you read, so nothing was sent. Run this again.");

/**
 * What the compiler is told: the time, the rules in force, and the names and tokens that a text may use.
 *
 * @example
 * const { payees } = await Mandate.context(covenant, { payees: { Figma: stranger.address } });
 * payees.Figma; // => stranger.address
 */
export async function context(connection: Connection | null, options: TextOptions = {}): Promise<CompileOptions> {
  const { catalogue = CATALOGUE, payees = {}, agents = {}, approvers = {}, zone } = options;
  const both = Object.keys(agents).find((name) => Object.keys(payees).some((other) => sameName(name, other)));
  if (both) throw new InputError("USAGE", `${quote(both)} is given as a payee and as an agent. Rename one.`);
  const known: CompileOptions = connection
    ? await readMandateContext(connection, options.state ?? (await readState(connection)), catalogue)
    : {
        now: Math.floor(Date.now() / 1000),
        symbols: catalogue.tokens.map(({ ticker, provider }) => symbolOf(ticker, provider)),
      };
  // Saying what a name is takes it out of the other book.
  return {
    ...known,
    zone,
    payees: overlaid(without(known.payees, agents), payees),
    agents: overlaid(without(known.agents, payees), agents),
    approvers: overlaid(known.approvers ?? {}, approvers),
  };
}

/**
 * Turns plain English into a whole mandate, with no model, and sends nothing. With no Covenant it goes by this
 * machine's clock.
 *
 * @example
 * const { mandate } = await Mandate.compile(covenant, "NVDA only, $10 per trade, $50 a day");
 * mandate.limits.perDayUsd; // => "50"
 * @throws InputError that quotes every clause that it did not understand.
 */
export async function compile(connection: Connection | null, text: string, options?: TextOptions): Promise<Compiled> {
  const [{ compileMandate }, known] = await Promise.all([
    import("../../mandate/compile.ts"),
    context(connection, options),
  ]);
  return compileMandate(text, known);
}

/**
 * The mandate in force, with only what the text says changed. It sends nothing, and cannot be applied once the rules
 * have changed in another way.
 *
 * @example
 * await Mandate.apply(covenant, owner, await Mandate.amend(covenant, "At most $40 per action."));
 * (await Covenant.status(covenant)).limits.perActionUsd; // => "40"
 */
export async function amend(
  connection: Connection,
  text: string,
  options: TextOptions = {},
): Promise<Compiled & Draft> {
  const state = options.state ?? (await readState(connection));
  const [{ amendMandate }, known] = await Promise.all([
    import("../../mandate/amend.ts"),
    context(connection, { ...options, state }),
  ]);
  return { ...amendMandate(text, known), amends: { mandate: known.current, version: state.terms.version } };
}

/**
 * The mandate in force with one payee listed on these terms, or with null no longer listed. It sends nothing.
 *
 * @example
 * const terms = { name: "Figma", budgets: { month: "45" } };
 * await Mandate.apply(covenant, owner, await Mandate.amendPayee(covenant, stranger.address, terms));
 * (await Covenant.status(covenant)).budgets[0].name; // => "Figma"
 */
export async function amendPayee(connection: Connection, address: string, terms: PayeeTerms | null): Promise<Draft> {
  const state = await readState(connection);
  const known = await context(connection, { state });
  if (!known.current) throw new InputError("NO_MANDATE", "There is no mandate to list a payee in. Write one first.");
  const mandate = withPayee(known.current, parseAddressOn(connection.chainId, address), terms);
  return { ...reviewMandate(mandate, known), amends: { mandate: known.current, version: state.terms.version } };
}

/**
 * The rules in force, as a mandate and as English that compiles to the same.
 *
 * @example
 * const { text } = await Mandate.show(covenant);
 * text.includes("vendor-01"); // => true
 */
export async function show(connection: Connection, options?: Options): Promise<{ text: string; mandate: Mandate }> {
  const [{ showMandate }, { current: mandate }] = await Promise.all([
    import("../../mandate/show.ts"),
    context(connection, options),
  ]);
  if (!mandate) throw new InputError("NO_MANDATE", "No mandate is set. Write one with `mandate compile`.");
  return { text: showMandate(mandate), mandate };
}

/**
 * The fewest transactions that put a draft or a saved mandate in force, and all that the owner should read first.
 *
 * @example
 * const { review } = await Mandate.plan(covenant, await Mandate.amend(covenant, "At most $40 per action."));
 * review.changes.some(({ effect }) => effect === "tighter"); // => true
 */
export async function plan(connection: Connection, wanted: Draft | Mandate, options: Options = {}): Promise<Plan> {
  const state = options.state ?? (await readState(connection));
  const { amends, ...read }: Draft =
    "mandate" in wanted ? wanted : reviewMandate(wanted, await context(connection, { ...options, state }));
  const { version } = state.terms;
  if (amends && amends.version !== version) throw rulesChanged();
  const { transactions, changes, notes } = await planMandate(connection, state, read.mandate, options.catalogue, {
    amends: amends?.mandate,
  });
  const review = { ...read, changes: looserFirst([...read.changes, ...changes]), notes: [...read.notes, ...notes] };
  return { review, version, transactions };
}

const summaryOf = ({ version, transactions }: Plan): string =>
  [version, ...transactions.map(({ description }) => description)].join();

/**
 * Plans again, once a person has agreed to the plan that was `shown`. Agents go on spending while the owner reads, and
 * a new budget must count that too. It throws if the steps are no longer those that were shown.
 *
 * @example
 * const draft = await Mandate.amend(covenant, "At most $40 per action.");
 * const shown = await Mandate.plan(covenant, draft);
 * const { txs } = await Covenant.send(covenant, owner, await Mandate.replan(covenant, draft, shown));
 * txs.length; // => 1
 */
export async function replan(
  connection: Connection,
  wanted: Draft | Mandate,
  shown: Plan,
  { catalogue }: Pick<Options, "catalogue"> = {},
): Promise<Plan> {
  const fresh = await plan(connection, wanted, { catalogue });
  if (summaryOf(fresh) !== summaryOf(shown)) throw rulesChanged();
  return fresh;
}

/**
 * Puts a mandate in force, with its names and its agents' grants. Where the governor is not the owner, give a signer
 * for each role; where it is a council, use `Governance.propose`.
 *
 * @example
 * const draft = await Mandate.compile(covenant, "Pay vendor-01 up to $50 at a time and $200 a day, for 30 days.");
 * await Mandate.apply(covenant, owner, draft);
 * (await Covenant.status(covenant)).limits.perDayUsd; // => "200"
 */
export const apply = async (
  connection: Connection,
  signers: Signers,
  wanted: Draft | Mandate,
  options: Options & SendOptions = {},
): Promise<Sent<Plan>> => sendPlan(connection, signers, await plan(connection, wanted, options), options);

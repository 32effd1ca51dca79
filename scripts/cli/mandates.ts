// How the commands show a mandate, and put it in force.
import type { MandatePlan, PlannedCall } from "../../src/client/mandate/current.ts";
import { readNames } from "../../src/client/covenant/connection.ts";
import { sameName } from "../../src/client/name/names.ts";
import { readState, type State } from "../../src/client/covenant/state.ts";
import { InputError } from "../../src/core/errors.ts";
import { looserFirst } from "../../src/mandate/changes.ts";
import type { Compiled, Mandate, Review } from "../../src/mandate/index.ts";
import { confirm, progress, report } from "./output.ts";
import { moveLocalName, rememberPayees, sendAndReport, type Session, type SessionOptions } from "./session.ts";

export interface ApplyOptions extends SessionOptions {
  yes?: boolean;
  only?: PlannedCall["role"];
}

/** A review with what only the plan knows: grants that gain, budgets that start part spent, holds that end. */
export const withPlan = <Read extends Review>(review: Read, plan: Pick<MandatePlan, "changes" | "notes">): Read => ({
  ...review,
  changes: looserFirst([...review.changes, ...plan.changes]),
  notes: [...review.notes, ...plan.notes],
});

export function reviewInWords(review: Review & Partial<Compiled>, transactions: PlannedCall[] = []): string {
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

/** Gives the deployment file a mandate's names, except where it would then disagree with the record. */
export async function rememberNames(session: Session, mandate: Mandate): Promise<void> {
  const { payments, agents = [] } = mandate;
  const recorded = await readNames(session.connection);
  const holderOf = (name: string) => recorded.find((known) => sameName(known.name, name))?.account;
  for (const { name, address } of [...(payments?.payees ?? []), ...agents]) {
    if (holderOf(name) === address) moveLocalName(session, name, address);
  }
  const payees = payments?.payees.filter(({ name, address }) => (holderOf(name) ?? address) === address) ?? [];
  rememberPayees(session, { ...mandate, payments: payments && { ...payments, payees } });
}

/** The transactions that this run sends. A governor who lacks the owner's key goes without new names. */
async function dueNow({ signer }: Session, { roles }: State, all: PlannedCall[], { only, unsigned }: ApplyOptions) {
  const [first] = all;
  if (only && first && roles[first.role] !== roles[only]) {
    const how = first.role === "governor" ? "`--only governor`, or a council `govern mandate`" : "`--only owner`";
    throw new InputError("OUT_OF_TURN", `The next transaction is the ${first.role}'s, who runs this with ${how}.`);
  }
  if (only) return all.slice(0, 1);
  if (unsigned || !all.some(({ optional }) => optional)) return all;
  const owner = await signer("owner").catch((error: unknown) => {
    if (!(error instanceof InputError && error.code === "NO_KEY")) throw error;
  });
  return all.filter(({ optional }) => !optional || owner?.address === roles.owner);
}

const summaryOf = (state: State, { transactions }: MandatePlan): string =>
  [state.terms.version, ...transactions.map(({ description }) => description)].join();

/** Shows a mandate against `state`, asks, and sends what it takes. */
export async function putInForce(
  session: Session,
  state: State,
  read: Review,
  planner: (state: State) => Promise<MandatePlan>,
  options: ApplyOptions,
): Promise<void> {
  const { connection } = session;
  const { mandate } = read;
  const plan = await planner(state);
  let due = await dueNow(session, state, plan.transactions, options);
  const left = plan.transactions.filter((call) => !due.includes(call));
  const later = left.map(({ role, description }) => `Left for the ${role} to send: ${description}.`);
  const review = withPlan(read, { ...plan, notes: [...plan.notes, ...later] });
  progress(`${reviewInWords(review, due)}\n`);
  if (due.length === 0) {
    const nothing = options.unsigned ? { transactions: [] } : { txs: [] };
    report({ ...review, ...nothing }, () => "The mandate is in force already. Nothing was sent.");
    return rememberNames(session, mandate);
  }
  if (!options.unsigned && !options.yes) {
    await confirm("Set this mandate?", options);
    // Agents go on spending while the owner reads, and a new budget must count that too.
    const now = await readState(connection);
    const fresh = await planner(now);
    if (summaryOf(now, fresh) !== summaryOf(state, plan)) {
      throw new InputError("RULES_CHANGED", "The rules changed while you read, so nothing was sent. Run this again.");
    }
    due = fresh.transactions.filter((_, index) => due.includes(plan.transactions[index]!));
  }
  const isWhole = left.every(({ optional }) => optional);
  await sendAndReport(session, due, isWhole ? "The mandate is in force." : `Sent. ${later.join(" ")}`, review);
  await rememberNames(session, mandate);
}

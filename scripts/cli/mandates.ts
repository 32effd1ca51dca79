// How the commands show a mandate, and put it in force.
import { Covenant, Mandate, type PlannedCall, sameName, type State } from "../../src/index.ts";
import { InputError } from "../../src/core/index.ts";
import { confirm, progress, report } from "./output.ts";
import { moveLocalName, rememberPayees, sendAndReport, type Session, type SessionOptions } from "./session.ts";

export interface ApplyOptions extends SessionOptions {
  yes?: boolean;
  only?: PlannedCall["role"];
}

export function reviewInWords(review: Mandate.Draft, transactions: PlannedCall[] = []): string {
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
  const recorded = (await Covenant.state(session.connection)).names;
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

/** Shows a mandate against `state`, asks, and sends what it takes. */
export async function putInForce(
  session: Session,
  wanted: Mandate.Draft | Mandate,
  { state, catalogue }: Required<Mandate.Options>,
  options: ApplyOptions,
): Promise<void> {
  const { connection } = session;
  const plan = await Mandate.plan(connection, wanted, { state, catalogue });
  let due = await dueNow(session, state, plan.transactions, options);
  const left = plan.transactions.filter((call) => !due.includes(call));
  const later = left.map(({ role, description }) => `Left for the ${role} to send: ${description}.`);
  const review = { ...plan.review, notes: [...plan.review.notes, ...later] };
  progress(`${reviewInWords(review, due)}\n`);
  if (due.length === 0) {
    const nothing = options.unsigned ? { transactions: [] } : { txs: [] };
    report({ ...review, ...nothing }, () => "The mandate is in force already. Nothing was sent.");
    return rememberNames(session, review.mandate);
  }
  if (!options.unsigned && !options.yes) {
    await confirm("Set this mandate?", options);
    const fresh = await Mandate.replan(connection, wanted, plan, { catalogue });
    due = fresh.transactions.filter((_, index) => due.includes(plan.transactions[index]!));
  }
  const done = left.every(({ optional }) => optional) ? "The mandate is in force." : `Sent. ${later.join(" ")}`;
  await sendAndReport(session, { ...review, transactions: due }, done);
  await rememberNames(session, review.mandate);
}

// How `govern` shows a change, makes or proposes it, and takes a proposal through its council.
import pc from "picocolors";
import {
  type ChangeRequest,
  type Connection,
  councilInWords,
  Governance,
  nameOf,
  type Proposal,
  proposalSchema,
  type ProposalStatus,
} from "../../src/index.ts";
import { listOf, plural, UnavailableError } from "../../src/core/index.ts";
import { readJson, writeJson } from "../../src/node.ts";
import { confirm, EXIT, progress, report } from "./output.ts";
import { type Session, type SessionOptions, sendAndReport } from "./session.ts";
import { signerFor } from "./signers.ts";
import { HOME } from "./target.ts";

export interface GovernOptions extends SessionOptions {
  yes?: boolean;
  out?: string;
}

const SHORT_ID = "0x12345678".length;

const indented = (head: string, lines: string[]): string => [head, ...lines].join("\n  ");

const changeInWords = ({ title, changes, notes }: Governance.Description): string =>
  indented(pc.bold(title), [
    ...changes.map(({ effect, text }) => (effect === "looser" ? pc.yellow(text) : text)),
    ...(changes.length === 0 ? ["As things stand, it changes nothing."] : notes.map(pc.dim)),
  ]);

function progressInWords(connection: Connection, { state, votes, votesNeeded, readyAt }: ProposalStatus): string {
  const voters = votes.length === 0 ? "" : `Votes: ${listOf(votes.map((member) => nameOf(connection, member)))}. `;
  const next = {
    voting: `It needs ${plural(votesNeeded, votes.length === 0 ? "vote" : "more vote")}.`,
    waiting: `It waits until ${readyAt ?? "the Safe's earlier transactions are done"}.`,
    ready: "It is ready to execute.",
    closed: "It is closed.",
  };
  return voters + next[state];
}

export const proposalInWords = (connection: Connection, status: ProposalStatus): string =>
  indented(changeInWords(status), [
    `Proposal ${status.id}`,
    `Council: ${councilInWords(connection, status.council)}`,
    progressInWords(connection, status),
    ...(status.refusal ? [pc.red(`The Covenant would refuse it now. ${status.refusal}`)] : []),
  ]);

/** A key makes the change at once. For a Safe or a timelock it becomes a proposal, in a file. */
export async function makeChange(session: Session, request: ChangeRequest, options: GovernOptions): Promise<void> {
  const { connection } = session;
  const plan = await Governance.plan(connection, request);
  const { title, changes, notes, holder, transactions } = plan;
  for (const line of plan.next) progress(line);
  if (holder.kind === "key" || options.unsigned) {
    const signer = (role: string) => signerFor(connection, role, { ...options, holder: holder.address });
    progress(`${changeInWords(plan)}\n`);
    if (!options.unsigned) await confirm("Make this change?", options);
    await sendAndReport({ ...session, signer }, { title, changes, notes, transactions }, "Done.");
    return;
  }
  const proposal = await Governance.propose(connection, plan);
  const status = await Governance.review(connection, proposal);
  const file = options.out ?? `${HOME}/proposals/${status.id.slice(0, SHORT_ID)}.json`;
  writeJson(file, proposal);
  const next = `Nothing was sent. A member votes with: covenant govern vote ${file} --as MEMBER`;
  report({ ...status, file }, () => `${proposalInWords(connection, status)}\n\n${next}`);
}

/** From its file, or by its whole id once it has a vote. */
export const findProposal = async (connection: Connection, typed: string): Promise<Proposal> =>
  /^0x[0-9a-f]*$/i.test(typed) ? Governance.find(connection, typed) : readJson(typed, proposalSchema);

/** Shows a proposal, asks, and sends a member's transaction about it. */
export async function takeStep(
  session: Session,
  proposal: Proposal,
  step: Governance.Step,
  question: string,
): Promise<void> {
  const { connection, options, journal } = session;
  const member = options.unsigned ? undefined : await session.signer("member");
  const plan = await Governance.planStep(connection, step, proposal, member?.address);
  progress(`${proposalInWords(connection, plan)}\n`);
  if (!member) {
    await sendAndReport(session, plan, "");
    return;
  }
  await confirm(question, options);
  const after = await Governance[step](connection, member, proposal, { journal });
  const outcome = after.state === "closed" ? "Executed." : progressInWords(connection, after);
  report(after, () => `${outcome}\nTransaction ${after.tx}`);
}

export async function reportGovernance({ connection }: Session): Promise<void> {
  const [roles, open] = await Promise.all([
    Governance.read(connection),
    Governance.list(connection).catch((error: unknown) => {
      if (!(error instanceof UnavailableError)) throw error;
      return { proposals: null, unread: null, gap: `Open proposals could not be listed. ${error.message}` };
    }),
  ]);
  const { owner, governor, guardian, nextOwner, nextGovernor } = roles;
  const holders = Object.entries({
    Owner: owner,
    "Offered the owner's role": nextOwner,
    Governor: governor,
    "Offered the governor's role": nextGovernor,
    Guardian: guardian,
  }).flatMap(([label, holder]) => (holder ? `${label}: ${councilInWords(connection, holder)}` : []));
  const pending =
    open.proposals === null
      ? [open.gap]
      : [
          ...open.proposals.map((status) => proposalInWords(connection, status)),
          ...open.unread.map((id) => pc.yellow(`Also open, and not one plain change to this Covenant: ${id}`)),
        ];
  const words = [holders.join("\n"), ...(pending.length > 0 ? pending : ["No proposal is open."])].join("\n\n");
  report({ ...roles, ...open }, () => words, open.proposals === null ? EXIT.incomplete : EXIT.done);
}

// How `govern` shows a change, makes or proposes it, and takes a proposal through its council.
import pc from "picocolors";
import type { Address } from "viem";
import type { Call } from "../../src/chain/signer.ts";
import { type Connection, send } from "../../src/client/covenant/connection.ts";
import { type ChangeRequest, planChange } from "../../src/client/governance/changes.ts";
import { councilInWords, readGovernance } from "../../src/client/governance/council.ts";
import { type Description } from "../../src/client/governance/describe.ts";
import { type OpenProposals, readOpenProposals } from "../../src/client/governance/open.ts";
import { type Proposal, proposalSchema } from "../../src/client/governance/proposal.ts";
import { draftProposal, type ProposalStatus, reviewProposal } from "../../src/client/governance/voting.ts";
import { nameOf } from "../../src/client/name/names.ts";
import { InputError, UnavailableError } from "../../src/core/errors.ts";
import { listOf, plural } from "../../src/core/text.ts";
import { readJson, writeJson } from "../../src/files/index.ts";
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

const changeInWords = ({ title, changes, notes }: Description): string =>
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
  const plan = await planChange(connection, request);
  const { title, changes, notes, holder, to, data } = plan;
  for (const line of plan.next) progress(line);
  if (holder.kind === "key" || options.unsigned) {
    const role = plan.role.replace(/^next(.*)/, "new-$1").toLowerCase();
    const signer = () => signerFor(connection, role, { ...options, holder: holder.address });
    progress(`${changeInWords(plan)}\n`);
    if (!options.unsigned) await confirm("Make this change?", options);
    await sendAndReport({ ...session, signer }, [{ role, to, data }], "Done.", { title, changes, notes });
    return;
  }
  const proposal = draftProposal(connection, plan);
  const status = await reviewProposal(connection, proposal);
  const file = options.out ?? `${HOME}/proposals/${status.id.slice(0, SHORT_ID)}.json`;
  writeJson(file, proposal);
  const next = `Nothing was sent. A member votes with: covenant govern vote ${file} --as MEMBER`;
  report({ ...status, file }, () => `${proposalInWords(connection, status)}\n\n${next}`);
}

/** The open proposals of every council that holds a role or is offered one. */
async function allOpen(connection: Connection): Promise<OpenProposals> {
  const holders = Object.values(await readGovernance(connection)).filter((holder) => holder !== null);
  const councils = new Map(holders.map((holder) => [holder.address, holder]));
  const open = await Promise.all([...councils.values()].map((council) => readOpenProposals(connection, council)));
  return { proposals: open.flatMap(({ proposals }) => proposals), unread: open.flatMap(({ unread }) => unread) };
}

/** From its file, or by its whole id once it has a vote. */
export async function findProposal(connection: Connection, typed: string): Promise<Proposal> {
  if (!/^0x[0-9a-f]*$/i.test(typed)) return readJson(typed, proposalSchema);
  const found = (await allOpen(connection)).proposals.find(({ id }) => id === typed.toLowerCase());
  if (found) return found.proposal;
  throw new InputError(
    "UNKNOWN_PROPOSAL",
    `No open proposal has the id ${typed}. Give its file, or a whole id from \`govern status\`.`,
  );
}

type Step = (connection: Connection, proposal: Proposal, sender?: Address) => Promise<Required<Call>>;

/** Shows a proposal, asks, and sends a member's transaction about it. */
export async function takeStep(session: Session, proposal: Proposal, step: Step, question: string): Promise<void> {
  const { connection } = session;
  const options: GovernOptions = session.options;
  const member = options.unsigned ? undefined : await session.signer("member");
  const call = await step(connection, proposal, member?.address);
  const before = await reviewProposal(connection, proposal);
  progress(`${proposalInWords(connection, before)}\n`);
  if (!member) {
    await sendAndReport(session, [{ role: "member", ...call }], "", before);
    return;
  }
  await confirm(question, options);
  const tx = await send(connection, member, call);
  const after = await reviewProposal(connection, proposal);
  // Once it is executed it differs from nothing, so what it changed is told from before.
  const result = { ...after, changes: before.changes, notes: before.notes, tx };
  const outcome = after.state === "closed" ? "Executed." : progressInWords(connection, after);
  report(result, () => `${outcome}\nTransaction ${tx}`);
}

export async function reportGovernance({ connection }: Session): Promise<void> {
  const [roles, open] = await Promise.all([
    readGovernance(connection),
    allOpen(connection).catch((error: unknown) => {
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

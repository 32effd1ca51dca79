import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import type { Address } from "viem";
import {
  type Connection,
  type Council,
  Governance,
  type Proposal,
  proposalSchema,
  type ProposalStatus,
} from "../../../../src/browser.ts";
import { checked, listOf, plural } from "../../../../src/core/index.ts";
import { jsonIn } from "../../site/files.ts";
import { REFRESH_MS } from "../../site/queries.ts";
import { Changes } from "../../ui/changes.tsx";
import { forOwner } from "../../ui/failures.ts";
import { FileDrop } from "../../ui/forms.tsx";
import { Card, More } from "../../ui/layout.tsx";
import { Badge, Empty, Failure, Loaded, Notice } from "../../ui/states.tsx";
import { Bullets, Hex, Sentence } from "../../ui/words.tsx";
import { Action } from "../../wallet/signing.tsx";

function progressOf({ state, council, votes, readyAt }: ProposalStatus): string {
  if (state === "closed") return "It was executed, or overtaken by another of the council's transactions.";
  if (council.kind !== "safe")
    return readyAt ? `Scheduled, and ready at ${readyAt}.` : "A proposer's vote schedules it.";
  const cast = `${votes.length} of ${plural(council.threshold, "vote")}${votes.length > 0 ? `: ${listOf(votes)}` : ""}.`;
  return state === "waiting" ? `${cast} It waits for the Safe's earlier transactions.` : cast;
}

interface RowProps {
  proposal: Proposal;
  review: ProposalStatus;
  /** The titles of its Safe's other proposals, which its execution would overtake. */
  rivals?: string[];
}

function ProposalRow({ proposal, review, rivals = [] }: RowProps) {
  const { id, title, changes, notes, state, council, votes, readyAt, refusal } = review;
  const step = (verb: string, taken: Governance.Step) => ({
    title: `${verb}: ${title}`,
    plan: async (connection: Connection, from: Address) => ({
      lines: [...changes.map(({ text }) => text), `The council knows it as ${id}.`],
      warnings: (taken === "execute" ? rivals : []).map(
        (rival) =>
          `This overtakes the Safe's other proposal, “${rival}”, which loses its votes and must be proposed again.`,
      ),
      calls: (await Governance.planStep(connection, taken, proposal, from)).transactions,
    }),
  });
  const voters = council.kind === "safe" ? council.members.filter((member) => !votes.includes(member)) : undefined;
  return (
    <div className="space-y-3">
      <h3 className="font-semibold">
        {title} <Badge>{state}</Badge>
      </h3>
      {state !== "closed" && <Changes of={changes} />}
      {state !== "closed" && notes.length > 0 && <Bullets of={notes} />}
      {refusal && (
        <Notice tone="warn" title="The Covenant would refuse it">
          {forOwner(refusal)}
        </Notice>
      )}
      <p className="text-sm">
        <Sentence brief>{progressOf(review)}</Sentence>
      </p>
      <p className="aside">
        <Hex>{id}</Hex>
      </p>
      <div className="flex flex-wrap gap-2 empty:hidden">
        {state === "voting" && !refusal && (
          <Action
            look="button-main"
            needs={voters && { role: "a member who has not voted", accounts: voters }}
            {...step("Vote", "vote")}
          >
            Vote for it
          </Action>
        )}
        {state === "ready" && !refusal && (
          <Action look="button-main" {...step("Execute", "execute")}>
            Execute
          </Action>
        )}
        {readyAt && (
          <Action dismiss="Keep it" {...step("Take off the timelock", "cancel")}>
            Cancel it
          </Action>
        )}
      </div>
    </div>
  );
}

/** `proposal` is made afresh, and the rest is as it stood. */
function Overtaken({ title, changes, votes, council, proposal }: Governance.OpenProposals["proposals"][number]) {
  return (
    <div className="space-y-3 border-t border-line pt-3">
      <h3 className="font-semibold">
        {title} <Badge>overtaken</Badge>
      </h3>
      <Changes of={changes} />
      <p className="text-sm">
        <Sentence
          brief
        >{`The Safe executed another first, so the votes of ${listOf(votes)} no longer count.`}</Sentence>
      </p>
      <Action
        title={`Propose: ${title}`}
        needs={{ role: "a member of the council", accounts: council.kind === "safe" ? council.members : [] }}
        plan={async (connection, from) => ({
          lines: [
            ...changes.map(({ text }) => text),
            "This is your vote for it. Nothing changes until it is executed.",
          ],
          calls: (await Governance.planStep(connection, "vote", proposal, from)).transactions,
        })}
      >
        Propose it again
      </Action>
    </div>
  );
}

function Open({ connection, councils }: { connection: Connection; councils: Address[] }) {
  const open = useQuery({
    queryKey: ["proposals", councils],
    queryFn: () => Governance.list(connection),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
  const { data: overtaken = [] } = useQuery({
    queryKey: ["proposals", "overtaken", open.data?.proposals.map(({ id }) => id)],
    queryFn: () => Governance.overtaken(connection),
    enabled: open.isSuccess,
  });
  return (
    <Loaded query={open} doing="Reading the proposals">
      {({ proposals, unread }) => (
        <>
          {unread.length > 0 && (
            <Notice tone="warn" title="Also scheduled, and not readable as a change of this Covenant">
              <Sentence>{listOf(unread)}</Sentence>
            </Notice>
          )}
          {proposals.length + unread.length === 0 && <Empty>No proposal is open.</Empty>}
          <div className="rows empty:hidden">
            {proposals.map((review) => (
              <ProposalRow
                key={review.id}
                proposal={review.proposal}
                review={review}
                rivals={proposals
                  .filter(
                    ({ id, council }) =>
                      id !== review.id && council.kind === "safe" && council.address === review.council.address,
                  )
                  .map(({ title }) => title)}
              />
            ))}
          </div>
          {overtaken.map((one) => (
            <Overtaken key={one.id} {...one} />
          ))}
        </>
      )}
    </Loaded>
  );
}

/** The list needs logs, which a free endpoint may refuse. A file needs none. */
function FromFile({ connection }: { connection: Connection }) {
  const opening = useMutation({
    mutationFn: async (file: File) => checked(proposalSchema, await jsonIn(file, file.name), file.name),
  });
  const proposal = opening.data;
  const review = useQuery({
    queryKey: ["proposal", proposal],
    queryFn: () => Governance.review(connection, proposal!),
    enabled: proposal !== undefined,
    refetchInterval: REFRESH_MS,
  });
  return (
    <More title="Open a proposal from a file">
      <FileDrop label="A proposal from covenant govern" onFiles={([file]) => file && opening.mutate(file)} />
      <Failure error={opening.error} />
      {proposal && (
        <Loaded query={review} doing="Decoding the proposal">
          {(data) => <ProposalRow proposal={proposal} review={data} />}
        </Loaded>
      )}
    </More>
  );
}

export function Proposals({ connection, governance }: { connection: Connection; governance: Governance }) {
  const holders = Object.values<Council | null>({ ...governance });
  const councils = holders.flatMap((one) => (one?.kind === "safe" || one?.kind === "timelock" ? one.address : []));
  return (
    <Card title="Proposals" about="Each is decoded from its bytes on the chain, and shown as before and after.">
      {councils.length > 0 ? (
        <>
          <Open connection={connection} councils={councils} />
          <FromFile connection={connection} />
        </>
      ) : (
        <Empty>
          No Safe or timelock holds a role, so a change needs no vote. To try one on a sandbox, run{" "}
          <code>covenant govern council safe</code>.
        </Empty>
      )}
    </Card>
  );
}

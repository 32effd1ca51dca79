import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import type { Address } from "viem";
import type { Connection } from "../../../../src/client/covenant/connection.ts";
import * as govern from "../../../../src/browser.ts";
import { checked, listOf, plural } from "../../../../src/core/index.ts";
import { jsonIn } from "../../site/files.ts";
import { REFRESH_MS } from "../../site/queries.ts";
import { Changes } from "../../ui/changes.tsx";
import { FileDrop } from "../../ui/forms.tsx";
import { Card, More } from "../../ui/layout.tsx";
import { Badge, Empty, Failure, Loaded, Notice } from "../../ui/states.tsx";
import { Bullets, Hex, Sentence } from "../../ui/words.tsx";
import { Action } from "../../wallet/signing.tsx";

function progressOf({ state, council, votes, readyAt }: govern.ProposalStatus): string {
  if (state === "closed") return "It was executed, or overtaken by another of the council's transactions.";
  if (council.kind !== "safe")
    return readyAt ? `Scheduled, and ready at ${readyAt}.` : "A proposer's vote schedules it.";
  const cast = `${votes.length} of ${plural(council.threshold, "vote")}${votes.length > 0 ? `: ${listOf(votes)}` : ""}.`;
  return state === "waiting" ? `${cast} It waits for the Safe's earlier transactions.` : cast;
}

function Proposal({ proposal, review }: { proposal: govern.Proposal; review: govern.ProposalStatus }) {
  const { id, title, changes, notes, state, council, votes, readyAt, refusal } = review;
  const step = (verb: string, callFor: typeof govern.voteCall) => ({
    title: `${verb}: ${title}`,
    plan: async (connection: Connection, from: Address) => ({
      lines: [...changes.map(({ text }) => text), `The council knows it as ${id}.`],
      calls: [await callFor(connection, proposal, from)],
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
          {refusal}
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
            {...step("Vote", govern.voteCall)}
          >
            Vote for it
          </Action>
        )}
        {state === "ready" && !refusal && (
          <Action look="button-main" {...step("Execute", govern.executeCall)}>
            Execute
          </Action>
        )}
        {readyAt && <Action {...step("Cancel", govern.cancelCall)}>Cancel it</Action>}
      </div>
    </div>
  );
}

function Open({ connection, council }: { connection: Connection; council: govern.Council }) {
  const open = useQuery({
    queryKey: ["proposals", council],
    queryFn: () => govern.readOpenProposals(connection, council),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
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
              <Proposal key={review.id} proposal={review.proposal} review={review} />
            ))}
          </div>
        </>
      )}
    </Loaded>
  );
}

/** The list needs logs, which a free endpoint may refuse. A file needs none. */
function FromFile({ connection }: { connection: Connection }) {
  const opening = useMutation({
    mutationFn: async (file: File) => checked(govern.proposalSchema, await jsonIn(file, file.name), file.name),
  });
  const proposal = opening.data;
  const review = useQuery({
    queryKey: ["proposal", proposal],
    queryFn: () => govern.reviewProposal(connection, proposal!),
    enabled: proposal !== undefined,
    refetchInterval: REFRESH_MS,
  });
  return (
    <More title="Open a proposal from a file">
      <FileDrop label="A proposal from covenant govern" onFiles={([file]) => file && opening.mutate(file)} />
      <Failure error={opening.error} />
      {proposal && (
        <Loaded query={review} doing="Decoding the proposal">
          {(data) => <Proposal proposal={proposal} review={data} />}
        </Loaded>
      )}
    </More>
  );
}

export function Proposals({ connection, governance }: { connection: Connection; governance: govern.Governance }) {
  const holders = Object.values<govern.Council | null>({ ...governance });
  const councils = new Map(
    holders.flatMap((one) => (one?.kind === "safe" || one?.kind === "timelock" ? [[one.address, one]] : [])),
  );
  return (
    <Card title="Proposals" about="Each is decoded from its bytes on the chain, and shown as before and after.">
      {[...councils].map(([address, council]) => (
        <Open key={address} connection={connection} council={council} />
      ))}
      {councils.size > 0 ? (
        <FromFile connection={connection} />
      ) : (
        <Empty>
          No Safe or timelock holds a role, so a change needs no vote. To try one on a sandbox, run{" "}
          <code>covenant govern council safe</code>.
        </Empty>
      )}
    </Card>
  );
}

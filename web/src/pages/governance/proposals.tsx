import { useMutation, useQuery } from "@tanstack/react-query";
import type { Address } from "viem";
import type { Call } from "../../../../src/chain/signer.ts";
import type { Connection } from "../../../../src/client/connection.ts";
import * as govern from "../../../../src/client/governance/index.ts";
import { toJson } from "../../../../src/core/json.ts";
import { checked } from "../../../../src/core/schemas.ts";
import { listOf, plural } from "../../../../src/core/text.ts";
import { download, jsonIn } from "../../site/files.ts";
import { REFRESH_MS } from "../../site/queries.ts";
import { Changes } from "../../ui/changes.tsx";
import { FileDrop } from "../../ui/forms.tsx";
import { Card } from "../../ui/layout.tsx";
import { Badge, Empty, Failure, Loaded, Notice } from "../../ui/states.tsx";
import { Bullets, Hex, Sentence } from "../../ui/words.tsx";
import { Action } from "../../wallet/signing.tsx";
import { useDrafts } from "./drafts.ts";

function progressOf({ state, council, votes, votesNeeded, readyAt }: govern.ProposalStatus): string {
  if (state === "closed") return "It was executed, or overtaken by another of the council's transactions.";
  if (council.kind !== "safe")
    return readyAt ? `Scheduled, and ready at ${readyAt}.` : "A proposer's vote schedules it.";
  const cast = `${votes.length} of ${plural(council.threshold, "vote")}${votes.length > 0 ? `: ${listOf(votes)}` : ""}.`;
  return state === "waiting" && votesNeeded === 0 ? `${cast} It waits for the Safe's earlier transactions.` : cast;
}

interface ProposalProps {
  connection: Connection;
  proposal: govern.Proposal;
  /** For one that this browser keeps. */
  onDrop?: () => void;
}

function Steps({ proposal, review }: { proposal: govern.Proposal; review: govern.ProposalStatus }) {
  const { id, title, changes, state, council, votes, readyAt, refusal } = review;
  const step = (
    verb: string,
    callFor: (connection: Connection, proposal: govern.Proposal, from: Address) => Promise<Call>,
  ) => ({
    title: `${verb}: ${title}`,
    plan: async (connection: Connection, from: Address) => ({
      lines: [...changes.map(({ text }) => text), `The council knows it as ${id}.`],
      calls: [await callFor(connection, proposal, from)],
    }),
  });
  const voters = council.kind === "safe" ? council.members.filter((member) => !votes.includes(member)) : undefined;
  return (
    <>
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
    </>
  );
}

function Proposal({ connection, proposal, onDrop }: ProposalProps) {
  const id = govern.proposalId(proposal);
  const query = useQuery({
    queryKey: ["proposal", proposal],
    queryFn: () => govern.reviewProposal(connection, proposal),
    refetchInterval: REFRESH_MS,
  });
  return (
    <li className="space-y-3">
      <Loaded query={query} doing="Decoding the proposal">
        {(review) => (
          <>
            <h3 className="font-semibold">
              {review.title} <Badge>{review.state}</Badge>
            </h3>
            {review.state !== "closed" && (
              <>
                <Changes of={review.changes} />
                <Bullets of={review.notes} />
              </>
            )}
            {review.refusal && (
              <Notice tone="warn" title="The Covenant would refuse it">
                {review.refusal}
              </Notice>
            )}
            <p className="text-sm">
              <Sentence brief>{progressOf(review)}</Sentence>
            </p>
          </>
        )}
      </Loaded>
      <p className="aside">
        <Hex>{id}</Hex>
      </p>
      <div className="flex flex-wrap gap-2">
        {query.data && <Steps proposal={proposal} review={query.data} />}
        <button
          className="button"
          onClick={() => download(`proposal-${id.slice(2, 10)}.json`, "application/json", toJson(proposal, 2))}
        >
          Download
        </button>
        {onDrop && (
          <button className="button" onClick={onDrop}>
            Remove from this browser
          </button>
        )}
      </div>
    </li>
  );
}

export function Proposals({ connection, governance }: { connection: Connection; governance: govern.Governance }) {
  const drafts = useDrafts(connection);
  const councils = Object.values(governance).filter(
    (holder: govern.Council | null) => holder?.kind === "safe" || holder?.kind === "timelock",
  ) as govern.Council[];
  const timelocks = [...new Set(councils.flatMap(({ kind, address }) => (kind === "timelock" ? address : [])))];
  const scheduled = useQuery({
    queryKey: ["scheduled", timelocks],
    queryFn: () => Promise.all(timelocks.map((timelock) => govern.readScheduled(connection, timelock))),
    refetchInterval: REFRESH_MS,
  });
  const opening = useMutation({
    async mutationFn(file: File) {
      const proposal = checked(govern.proposalSchema, await jsonIn(file, file.name), file.name);
      await govern.reviewProposal(connection, proposal);
      await drafts.keep(proposal);
    },
  });

  const kept = drafts.query.data ?? [];
  const onChain = scheduled.data?.flatMap(({ proposals }) => proposals) ?? [];
  const others = scheduled.data?.flatMap((found) => found.others) ?? [];
  const all = new Map([...onChain, ...kept].map((proposal) => [govern.proposalId(proposal), proposal]));
  return (
    <Card title="Proposals" about="Each is decoded from its bytes, and shown as before and after.">
      <Failure error={drafts.query.error ?? scheduled.error} />
      {others.length > 0 && (
        <Notice tone="warn" title="Also scheduled, and not a plain call of this Covenant">
          {listOf(others)}
        </Notice>
      )}
      {all.size === 0 && scheduled.isSuccess && (
        <Empty>
          {councils.length > 0
            ? "No proposal is open here."
            : "Single keys hold the roles, so a change needs no vote. Hand the governor's role to a Safe or a timelock for one."}
        </Empty>
      )}
      <ul className="rows empty:hidden">
        {[...all].map(([id, proposal]) => (
          <Proposal
            key={id}
            connection={connection}
            proposal={proposal}
            onDrop={kept.includes(proposal) ? () => void drafts.drop(proposal) : undefined}
          />
        ))}
      </ul>
      {councils.length > 0 && (
        <FileDrop label="Another member's proposal" onFiles={([file]) => file && opening.mutate(file)} />
      )}
      <Failure error={opening.error} />
    </Card>
  );
}

// One held intent: who asked, for what, why it waits, and the answers.
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Connection, Hold, type HoldStatus, Intent } from "../../../../src/browser.ts";
import { listOf, plural, quote } from "../../../../src/core/index.ts";
import { usdWords } from "../../../../src/mandate/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { Field } from "../../ui/forms.tsx";
import { Reasons } from "../../ui/reasons.tsx";
import { Badge, Loaded, Notice } from "../../ui/states.tsx";
import { Bullets, Sentence, when } from "../../ui/words.tsx";
import { useCast } from "../../wallet/actor.tsx";
import { Action, asApprover } from "../../wallet/signing.tsx";
import { type Sign, WithoutGas } from "./signed.tsx";
import { askedIn, repeatsOf, resultOf } from "./words.ts";

type Props = PageProps & { hold: HoldStatus };

function Answers({ status, hold, connection }: Props & { connection: Connection }) {
  const { intent: hash, votes, quorum, timesPaid, approvedUntil } = hold;
  const { actor } = useCast();
  const [note, setNote] = useState("");
  const entry = useQuery({
    queryKey: ["intent", hash],
    queryFn: () => Intent.find(connection, hash),
    staleTime: "static",
  });
  const deciders = asApprover(status);
  const isModern = connection.contractVersion > 1;
  const outcome = async () => resultOf(await Intent.outcome(connection, hash));
  const withoutGas = (sign: Sign) => (onSigned: () => void) =>
    isModern && <WithoutGas status={status} sign={sign} onSigned={onSigned} />;

  const approve = ({ kind, intent }: NonNullable<typeof entry.data>) => {
    const isLast = votes.filter(({ by }) => by !== actor?.address).length + 1 >= quorum;
    const send = isModern && hold.wouldPass && isLast && !(kind === "Trade" && intent.fromWallet);
    const verb = kind === "Trade" ? "trade" : repeatsOf(hold).length > 0 ? "pay again" : "pay";
    const title = send ? `Approve and ${verb}` : "Approve";
    return (
      <Action
        title={title}
        look="button-main"
        needs={deciders}
        plan={async (_, by) => {
          const payAgain = timesPaid > 0;
          const plan = await Hold.planApprove(connection, hash, { by, send, payAgain });
          const then = send
            ? "It is carried out now, once."
            : `This approval lasts until ${plan.approvedUntil}, for one use.`;
          return {
            lines: [...askedIn(plan), then, `These fields hash to ${hash}, as computed in this browser.`],
            warnings: repeatsOf(plan),
            calls: plan.transactions,
            outcome,
            alternative: withoutGas((signer) => Hold.signApproval(connection, signer, hash, { payAgain })),
          };
        }}
      >
        {title}
      </Action>
    );
  };

  return (
    <div className="flex flex-wrap items-end gap-2">
      {!approvedUntil && (
        <Loaded query={entry} doing="Reading the request">
          {approve}
        </Loaded>
      )}
      {(approvedUntil || votes.length > 0) && (
        <Action
          title="Take the approval back"
          needs={deciders}
          plan={async (_, by) => {
            const plan = await Hold.planUnapprove(connection, hash, { by });
            const then = plan.approvedUntil
              ? `The others' approvals still carry it, until ${plan.approvedUntil}. To stop it, reject it.`
              : "It goes back to waiting.";
            return { lines: [...askedIn(hold), then], calls: plan.transactions };
          }}
        >
          Take back
        </Action>
      )}
      {isModern && (
        <>
          <Action
            title="Reject"
            needs={{ role: "the owner or an approver", accounts: [status.roles.owner, ...deciders.accounts] }}
            plan={async (_, by) => {
              const plan = await Hold.planReject(connection, hash, { by, note });
              const said = plan.note ? [`Tell the agent, on the public record: ${quote(plan.note)}.`] : [];
              return {
                lines: ["Refuse this for good:", ...askedIn(plan), ...said],
                calls: plan.transactions,
                alternative: withoutGas((signer) => Hold.signRejection(connection, signer, hash, { note })),
              };
            }}
          >
            Reject
          </Action>
          <Field wide label="If you reject it, a public note for the agent">
            <input className="control" value={note} onChange={({ target }) => setNote(target.value)} />
          </Field>
        </>
      )}
    </div>
  );
}

export function Held({ hold, status }: Props) {
  const { usd, agent, askedAt, reasons, causes, description, deadline, approvedUntil, votes, quorum } = hold;
  return (
    <div className="space-y-3">
      <div>
        <p className="text-lg font-semibold tracking-tight">
          <Sentence brief>{agent}</Sentence> asks for {usdWords(usd)}
        </p>
        <p className="aside">
          <Badge>{approvedUntil ? "approved" : "held"}</Badge> Asked on {when(askedAt)}.{" "}
          {approvedUntil
            ? `The agent may send it until ${when(approvedUntil)}.`
            : `Left alone, it lapses on ${when(deadline)}.`}
        </p>
      </div>
      <Bullets of={description} />
      <Reasons of={reasons} causes={causes} />
      {repeatsOf(hold).map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      {!hold.wouldPass && (
        <Notice tone="warn" title="It would not pass now, even if approved">
          <Reasons of={hold.obstacles} />
        </Notice>
      )}
      {quorum > 1 && (
        <p className="text-sm">
          {votes.length} of {plural(quorum, "approval")}
          {votes.length > 0 && `: ${listOf(votes.map(({ name }) => name))}`}.
        </p>
      )}
      <Answers status={status} hold={hold} connection={useSite().connection!} />
    </div>
  );
}

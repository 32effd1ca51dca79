import {
  approveCall,
  type Connection,
  Covenant,
  describeIntent,
  Hold,
  type HoldStatus,
  type State,
} from "../../../../src/browser.ts";
import { hashIntent, type Intent, isoTime } from "../../../../src/core/index.ts";
import { timeWords, usdWords } from "../../../../src/mandate/index.ts";
import type { PageProps } from "../../site/context.ts";
import { Card, Rows } from "../../ui/layout.tsx";
import { Reasons } from "../../ui/reasons.tsx";
import { Badge, Empty } from "../../ui/states.tsx";
import { Bullets } from "../../ui/words.tsx";
import { Action, asOwner, type Plan } from "../../wallet/signing.tsx";

/** The words and the hash both come from the intent's fields, so the owner signs what is shown. */
export const approvalOf = (connection: Connection, state: State, intent: Intent): Plan => ({
  lines: [
    ...describeIntent(connection, state, intent).map((line) => `${line}.`),
    `For grant ${intent.header.grant}, once, until ${isoTime(intent.header.deadline)}.`,
    `These fields hash to ${hashIntent(connection, intent)}, as computed in this browser. `,
  ],
  calls: [approveCall(connection, intent)],
});

function Held({ hold, status: { roles } }: PageProps & { hold: HoldStatus }) {
  const { intent: hash, usd, grant, reasons, description, deadline, approvedUntil } = hold;
  return (
    <li className="space-y-2">
      <p>
        <Badge>{approvedUntil ? "approved" : "held"}</Badge> <strong className="font-semibold">{usdWords(usd)}</strong>{" "}
        asked by grant {grant}
      </p>
      <Reasons of={reasons} causes={hold.causes} />
      <Bullets of={description} />
      <p className="aside">
        {approvedUntil
          ? `The agent may send it until ${timeWords(approvedUntil)}.`
          : `Left alone, it lapses at ${timeWords(deadline)}.`}
      </p>
      {approvedUntil ? (
        <Action
          title="Take the approval back"
          needs={asOwner(roles)}
          plan={async (connection) => ({
            lines: [`Hold ${hash} again.`],
            calls: (await Hold.planUnapprove(connection, hash)).transactions,
          })}
        >
          Take back
        </Action>
      ) : (
        <Action
          title="Approve"
          look="button-main"
          needs={asOwner(roles)}
          plan={async (connection) =>
            approvalOf(connection, await Covenant.state(connection), (await Hold.find(connection, hash)).intent)
          }
        >
          Review and approve
        </Action>
      )}
    </li>
  );
}

export const Holds = ({ holds, status }: PageProps & { holds: HoldStatus[] }) => (
  <Card
    title="Held for the owner"
    about="Read from the chain, whichever agent asked. Approval lifts a hold, never a limit."
  >
    {holds.length === 0 ? (
      <Empty>Nothing is held.</Empty>
    ) : (
      <Rows of={holds}>{(hold) => <Held key={hold.intent} hold={hold} status={status} />}</Rows>
    )}
  </Card>
);

import { type Connection, covenantCall } from "../../../../src/browser.ts";
import { type PageProps, type Status, useSite } from "../../site/context.ts";
import { Failure } from "../../ui/states.tsx";
import { Action } from "../../wallet/signing.tsx";
import { usePropose } from "../governance/propose.ts";

const freezersIn = ({ roles, approvers }: Status) => ({
  role: "the owner, an approver or the guardian",
  accounts: [roles.owner, roles.guardian, ...(approvers?.accounts.map(({ address }) => address) ?? [])],
});

/** It needs nothing else to be readable, so it is offered even where the status is not. */
export const Freeze = ({ status }: { status?: Status }) =>
  !status?.frozenBy.includes("owner") && (
    <Action
      title="Freeze"
      look="button-grave"
      needs={status && freezersIn(status)}
      plan={(connection) => ({
        lines: ["Stop every agent's spending, until this is lifted.", "Withdrawals still work."],
        calls: [covenantCall(connection, "freeze", [])],
      })}
    >
      Freeze
    </Action>
  );

/** A key lifts its freeze at once, and a Safe or a timelock by a proposal. */
function Unfreeze({ connection }: { connection: Connection }) {
  const propose = usePropose(connection);
  return (
    <>
      <button className="button text-ink" aria-haspopup="dialog" onClick={() => propose.mutate({ change: "unfreeze" })}>
        Unfreeze
      </button>
      <Failure error={propose.error} />
    </>
  );
}

export function Frozen({ status: { frozenBy } }: PageProps) {
  const { connection } = useSite();
  if (frozenBy.length === 0) return null;
  return (
    <div className="border-t border-line bg-bad-wash text-sm text-bad">
      <div className="mx-auto flex max-w-6xl flex-wrap items-center gap-x-4 gap-y-2 px-4 py-2 sm:px-6">
        <p role="status" className="flex-1 basis-40">
          <strong className="font-semibold">Frozen by the {frozenBy.join(" and the ")}.</strong> Agents can spend
          nothing.
        </p>
        {connection && <Unfreeze connection={connection} />}
      </div>
    </div>
  );
}

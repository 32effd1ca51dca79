import { Covenant, covenantCall } from "../../../../src/browser.ts";
import { secondsOf } from "../../../../src/core/index.ts";
import { timeWords } from "../../../../src/mandate/index.ts";
import type { PageProps, Status } from "../../site/context.ts";
import { Columns } from "../../ui/layout.tsx";
import { Badge } from "../../ui/states.tsx";
import { Action, asOwner } from "../../wallet/signing.tsx";
import { Balances } from "./balances.tsx";
import { Grants } from "./grants.tsx";
import { Room } from "./room.tsx";

/** Why every intent is denied just now, if it is. */
function stoppage({ frozenBy, balances, mandate, conditions, time }: Status): [badge: string, why: string] | undefined {
  if (frozenBy.length > 0)
    return ["Frozen", `Frozen by the ${frozenBy.join(" and the ")}. The owner can still withdraw.`];
  if (!mandate) return ["No mandate", "Agents can spend nothing until a mandate is signed."];
  if (secondsOf(time) >= secondsOf(mandate.limits.expires))
    return ["Expired", "The mandate has ended, so agents can spend nothing."];
  if (balances.some(({ deficit }) => deficit))
    return ["Deficit", "The Vault holds less than its books say. The governor must look into it."];
  if (conditions.hours?.opensAt)
    return ["Outside hours", `Agents can spend nothing until ${timeWords(conditions.hours.opensAt)}.`];
  return undefined;
}

/** It needs nothing else to be readable, so it is offered even where the status is not. */
export const Freeze = ({ roles }: { roles?: Status["roles"] }) => (
  <Action
    title="Freeze"
    look="button-grave"
    needs={roles && { role: "the owner or the guardian", accounts: [roles.owner, roles.guardian] }}
    plan={(connection) => ({
      lines: ["Deny every intent of every agent, until this is lifted.", "Withdrawals still work."],
      calls: [covenantCall(connection, "freeze", [])],
    })}
  >
    Freeze
  </Action>
);

function Switch({ status }: PageProps) {
  const { frozenBy, roles, mandate } = status;
  const stopped = stoppage(status);
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-2 rounded-lg border border-line bg-card px-4 py-3 sm:px-5">
      <p className="flex-1 basis-40 text-sm">
        <span className="mr-1.5">
          <Badge tone={stopped ? "bad" : "good"}>{stopped?.[0] ?? "Active"}</Badge>
        </span>{" "}
        {stopped?.[1] ?? `Agents may spend within the mandate until ${timeWords(mandate!.limits.expires)}.`}
      </p>
      {frozenBy.length > 0 && (
        <Action
          title="Unfreeze"
          needs={frozenBy.includes("owner") ? asOwner(roles) : { role: "the governor", accounts: [roles.governor] }}
          plan={async (connection, from) => ({
            lines: [`Lift the ${frozenBy[0]}'s freeze.`],
            calls: (await Covenant.planUnfreeze(connection, from)).transactions,
          })}
        >
          Unfreeze
        </Action>
      )}
      {!frozenBy.includes("owner") && <Freeze roles={roles} />}
    </div>
  );
}

export const VaultPage = ({ status }: PageProps) => (
  <>
    <Switch status={status} />
    <Columns>
      <Balances status={status} />
      <Room status={status} />
    </Columns>
    <Grants status={status} />
  </>
);

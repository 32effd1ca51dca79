import { secondsOf } from "../../../../src/core/index.ts";
import type { PageProps, Status } from "../../site/context.ts";
import { Columns } from "../../ui/layout.tsx";
import { Badge, Notice } from "../../ui/states.tsx";
import { when } from "../../ui/words.tsx";
import { Balances } from "./balances.tsx";
import { Room } from "./room.tsx";

/** Why no agent can spend just now, if none can. */
function stoppage(status: Status): [badge: string, why: string] | undefined {
  const { frozenBy, balances, mandate, conditions, time, grants, left, budgets, window } = status;
  const live = grants.filter(({ state }) => state === "active");
  const whole = budgets.find(({ slice, leftUsd }) => slice === "everything" && leftUsd === "0");
  const until = (end?: string | null) => (end ? ` until ${when(end)}` : "");
  if (frozenBy.length > 0) return ["Frozen", "Agents cannot spend. The owner can still withdraw."];
  if (!mandate) return ["No mandate", "Agents cannot spend until a mandate is signed."];
  if (secondsOf(time) >= secondsOf(mandate.limits.expires))
    return ["Expired", "Agents cannot spend, since the mandate has ended."];
  if (balances.some(({ deficit }) => deficit))
    return ["Deficit", "The Vault holds less than its books say. The governor must look into it."];
  if (grants.length === 0) return ["No agent", "Nobody can spend until an agent is added."];
  if (live.length === 0) return ["No agent", "Agents cannot spend, since every grant is revoked or has expired."];
  if (left.totalUsd === "0") return ["Used up", "Agents cannot spend, since the mandate's total is used."];
  if (whole) return ["Used up", `Agents cannot spend${until(whole.renewsAt)}, since the overall budget is used.`];
  if (live.every(({ leftUsd }) => leftUsd === "0"))
    return ["Used up", "Agents cannot spend, since each has used its own budget."];
  if (left.dayUsd === "0" || left.dayActions === 0)
    return ["Used up", `Agents cannot spend${until(window[0]?.endsAt)}, since the limit for 24 hours is used.`];
  if (balances.every(({ vault, wallet }) => vault === "0" && wallet === "0"))
    return ["Empty", "Agents cannot spend until the Vault is funded."];
  if (conditions.hours?.opensAt) return ["Outside hours", `Agents cannot spend${until(conditions.hours.opensAt)}.`];
  return undefined;
}

export function VaultPage({ status }: PageProps) {
  const stopped = stoppage(status);
  return (
    <>
      {status.contractVersion === 1 && (
        <Notice tone="plain" title="This is a version 1 Covenant">
          Version 2 adds budgets, names, references, rejections and tabs. To carry the rules, agents and money over, run{" "}
          <code>covenant upgrade</code>.
        </Notice>
      )}
      <p className="rounded-lg border border-line bg-card px-4 py-3 text-sm sm:px-5">
        <span className="mr-1.5">
          <Badge tone={stopped ? "bad" : "good"}>{stopped?.[0] ?? "Active"}</Badge>
        </span>{" "}
        {stopped?.[1] ?? `Agents may spend within the mandate until ${when(status.mandate!.limits.expires)}.`}{" "}
        {status.holds && status.grants.length === 0 && (
          <a className="link" href="#/setup">
            Finish setting up
          </a>
        )}
      </p>
      <Columns>
        <Balances status={status} />
        <Room status={status} />
      </Columns>
    </>
  );
}

import { Grant, type GrantStatus } from "../../../../src/browser.ts";
import { listOf, plural } from "../../../../src/core/index.ts";
import { usdWords } from "../../../../src/mandate/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { Card, More, Rows } from "../../ui/layout.tsx";
import { Badge, Empty, Notice } from "../../ui/states.tsx";
import { Hex, Sentence, when } from "../../ui/words.tsx";
import { Action } from "../../wallet/signing.tsx";
import { Budgets } from "../vault/budgets.tsx";
import { Limit } from "../vault/limit.tsx";
import { GasFor, isMadeHere, McpConfig } from "./config.tsx";
import { ChangeAgent } from "./forms.tsx";
import { type SpentBy, useSpent } from "./parts.tsx";

const LIMITS = { budget: "total", perAction: "cap on one action", expiry: "expiry" };

function termsOf({ rights, perActionUsd, expires, payees, tokens, follows, parent }: GrantStatus): string {
  const scope = [payees && `Payees: ${listOf(payees) || "none"}.`, tokens && `Tokens: ${listOf(tokens) || "none"}.`];
  return [
    `May ${listOf(rights) || "do nothing"}, ${usdWords(perActionUsd)} at a time, until ${when(expires)}.`,
    follows.length > 0 &&
      `It takes its ${listOf(follows.map((limit) => LIMITS[limit]))} from ${parent ? `grant ${parent}` : "the mandate"}.`,
    ...scope,
  ]
    .filter(Boolean)
    .join(" ");
}

/** A grant's number, and those of all below it. A parent comes before its children. */
export function familyOf(grants: readonly GrantStatus[], id: number): Set<number | null | undefined> {
  const family = new Set<number | null | undefined>([id]);
  for (const grant of grants) if (family.has(grant.parent)) family.add(grant.id);
  return family;
}

interface BranchProps extends PageProps {
  /** The keys of a grant's ancestors, each of which may revoke it. */
  above: GrantStatus["key"][];
  spentBy: SpentBy;
}

function Agent({ status, grant, above, spentBy }: BranchProps & { grant: GrantStatus }) {
  const { id, name, key, state, spentUsd, budgetUsd } = grant;
  const { connection } = useSite();
  const family = familyOf(status.grants, id);
  const leftInAll = Math.max(Number(budgetUsd) - Number(spentUsd), 0).toFixed(6);
  return (
    <div role="group" aria-label={name} className="space-y-2">
      <div className="flex flex-wrap gap-x-8 gap-y-3">
        <div className="min-w-0 flex-1 basis-72 space-y-0.5">
          <h3 className="space-x-2 font-semibold">
            <a className="link" href={`#/activity?agent=${encodeURIComponent(name)}`}>
              <Sentence brief>{name}</Sentence>
            </a>{" "}
            <Badge>{state}</Badge>
          </h3>
          <p className="text-sm font-medium tabular-nums">{spentBy((line) => family.has(line.grant))}</p>
          {state === "active" && (
            <p className="aside">
              <Sentence brief>{termsOf(grant)}</Sentence>
            </p>
          )}
          <p className="aside">
            Grant {id}, <Hex>{key}</Hex>
          </p>
        </div>
        <div className="flex-1 basis-56 space-y-2 text-sm sm:max-w-80">
          {state === "active" ? (
            <>
              <Budgets of={grant.budgets} whose="Its budget" />
              <Limit label="In all" left={leftInAll} used={spentUsd} cap={budgetUsd} />
            </>
          ) : (
            <p>
              It spent {usdWords(spentUsd)} in all, and{" "}
              {state === "expired" && grant.follows.includes("expiry")
                ? `can spend again once ${grant.parent ? `grant ${grant.parent}` : "the mandate"} is renewed. To end it for good, revoke it.`
                : "can spend no more."}
            </p>
          )}
        </div>
      </div>
      {state === "active" && <GasFor status={status} holder={grant} />}
      {connection && state !== "revoked" && (
        <>
          <More title="Change or revoke">
            {status.contractVersion > 1 && <ChangeAgent status={status} grant={grant} />}
            <Action
              title={`Revoke ${name}`}
              look="button-grave"
              needs={{
                role: "the owner, or of this grant or one above it",
                accounts: [status.roles.owner, key, ...above],
              }}
              plan={async () => ({
                lines: [`End grant ${id}, held by ${key}, and every grant below it.`, "This cannot be undone."],
                calls: (await Grant.planRevoke(connection, id)).transactions,
              })}
            >
              Revoke
            </Action>
          </More>
          <More title="Its MCP config" open={isMadeHere(key)}>
            <McpConfig grant={grant} />
          </More>
        </>
      )}
    </div>
  );
}

function Branch({ parent, ...props }: BranchProps & { parent: number | null }) {
  const grants = props.status.grants.filter((grant) => grant.parent === parent);
  if (grants.length === 0) return null;
  return (
    <div className={parent === null ? "space-y-3" : "mt-3 space-y-3 border-l-2 border-line pl-3 sm:pl-5"}>
      <Rows of={grants.toSorted((a, b) => Number(b.state === "active") - Number(a.state === "active"))}>
        {(grant) => (
          <li key={grant.id}>
            <Agent {...props} grant={grant} />
            <Branch {...props} parent={grant.id} above={[...props.above, grant.key]} />
          </li>
        )}
      </Rows>
    </div>
  );
}

export const Grants = ({ status }: PageProps) => (
  <Card title="Who may spend" about="An agent's spending counts for each one above it that delegated to it.">
    {status.grants.length === 0 && <Empty>There is no agent yet.</Empty>}
    <Branch status={status} parent={null} above={[]} spentBy={useSpent(status)} />
    {Boolean(status.grantsUnread) && (
      <Notice tone="warn">
        Not shown: {plural(status.grantsUnread!, "later grant")}. Revoking a grant ends all below it, shown or not.
      </Notice>
    )}
  </Card>
);

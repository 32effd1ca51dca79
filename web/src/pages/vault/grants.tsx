import { Grant, type GrantStatus } from "../../../../src/browser.ts";
import { listOf, plural } from "../../../../src/core/index.ts";
import { timeWords, usdWords } from "../../../../src/mandate/index.ts";
import type { PageProps } from "../../site/context.ts";
import { Meter } from "../../ui/chart.tsx";
import { Card, Rows } from "../../ui/layout.tsx";
import { Badge, Empty, Notice } from "../../ui/states.tsx";
import { Named, Sentence } from "../../ui/words.tsx";
import { Action } from "../../wallet/signing.tsx";
import { Budgets } from "./budgets.tsx";

const LIMITS = { budget: "total", perAction: "cap on one action", expiry: "expiry" };

function termsOf({ rights, perActionUsd, expires, payees, tokens, follows, parent }: GrantStatus): string {
  const scope = [payees && `Payees: ${listOf(payees) || "none"}.`, tokens && `Tokens: ${listOf(tokens) || "none"}.`];
  return [
    `May ${listOf(rights) || "do nothing"}, ${usdWords(perActionUsd)} at a time, until ${timeWords(expires)}.`,
    follows.length > 0 &&
      `It takes its ${listOf(follows.map((limit) => LIMITS[limit]))} from ${parent ? `grant ${parent}` : "the mandate"}.`,
    ...scope,
  ]
    .filter(Boolean)
    .join(" ");
}

/** `above` holds the keys of a grant's ancestors, each of which may revoke it. */
function Branch({ status, parent, above }: PageProps & { parent: number | null; above: GrantStatus["key"][] }) {
  const grants = status.grants.filter((grant) => grant.parent === parent);
  if (grants.length === 0) return null;
  return (
    <div className={parent === null ? "space-y-3" : "mt-3 space-y-3 border-l-2 border-line pl-3 sm:pl-5"}>
      <Rows of={grants}>
        {(grant) => (
          <li key={grant.id}>
            <div className="flex flex-wrap items-center gap-x-6 gap-y-2">
              <div className="min-w-0 flex-1 basis-72">
                <p className="space-x-2">
                  <strong className="font-semibold">Grant {grant.id}</strong> <Badge>{grant.state}</Badge>{" "}
                  <Named address={grant.key} />
                </p>
                <p className="aside">
                  <Sentence brief>{termsOf(grant)}</Sentence>
                </p>
              </div>
              <div className="flex-1 basis-36 space-y-1.5 text-sm tabular-nums sm:max-w-52">
                <p className="text-muted">
                  <strong className="font-semibold text-ink">{usdWords(grant.leftUsd)}</strong> left of{" "}
                  {usdWords(grant.budgetUsd)}
                </p>
                <Meter
                  label={`Budget of grant ${grant.id}`}
                  used={Number(grant.spentUsd)}
                  cap={Number(grant.budgetUsd)}
                />
                <Budgets of={grant.budgets} />
              </div>
              {grant.state !== "revoked" && (
                <Action
                  title={`Revoke grant ${grant.id}`}
                  needs={{
                    role: "the owner, or of this grant or one above it",
                    accounts: [status.roles.owner, grant.key, ...above],
                  }}
                  plan={async (connection) => ({
                    lines: [
                      `End grant ${grant.id}, held by ${grant.key}, and every grant below it.`,
                      "This cannot be undone.",
                    ],
                    calls: (await Grant.planRevoke(connection, grant.id)).transactions,
                  })}
                >
                  Revoke<span className="sr-only"> grant {grant.id}</span>
                </Action>
              )}
            </div>
            <Branch status={status} parent={grant.id} above={[...above, grant.key]} />
          </li>
        )}
      </Rows>
    </div>
  );
}

export const Grants = ({ status }: PageProps) => (
  <Card title="Grants" about="The keys that may spend. A grant's spending counts against every grant above it.">
    {status.grants.length === 0 && <Empty>No agent holds a grant.</Empty>}
    <Branch status={status} parent={null} above={[]} />
    {Boolean(status.grantsUnread) && (
      <Notice tone="warn">
        Not shown: {plural(status.grantsUnread!, "later grant")}. Revoking a grant ends all below it, shown or not.
      </Notice>
    )}
  </Card>
);

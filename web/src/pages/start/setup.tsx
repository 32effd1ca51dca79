// The steps after the Covenant's creation. Each is read from the chain, so they can be left and taken up again.
import { dollars } from "../../../../src/core/index.ts";
import { worthOf } from "../../../../src/reports/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { Card } from "../../ui/layout.tsx";
import { Badge, Empty, Notice } from "../../ui/states.tsx";
import { Named } from "../../ui/words.tsx";
import { GasFor, McpConfig } from "../agents/config.tsx";
import { AddAgent } from "../agents/forms.tsx";
import { Move } from "../vault/move.tsx";

const DONE = <Badge tone="good">done</Badge>;

export function SetupPage({ status }: PageProps) {
  const held = status.balances.reduce((total, balance) => total + (worthOf(balance, "vault") ?? 0n), 0n);
  const grant = status.grants.findLast(({ state, parent }) => state === "active" && parent === null);
  if (!useSite().connection) return <Empty>Setting up needs a live chain.</Empty>;
  return (
    <div className="max-w-3xl space-y-5">
      <Notice tone="good" title="Your Covenant is created">
        Bookmark this page: its link is the way back to it.
      </Notice>
      <Card title="Fund the Vault" about={`It holds ${dollars(held)}.`} corner={held > 0n && DONE}>
        <Move status={status} depositOnly />
      </Card>
      <Card title="Add the first agent" about="It gets its own key, and never the owner's." corner={grant && DONE}>
        {grant ? <Named address={grant.key} /> : <AddAgent status={status} />}
      </Card>
      <Card title="Connect the agent">
        {grant ? (
          <>
            <GasFor status={status} grant={grant} />
            <McpConfig grant={grant} />
          </>
        ) : (
          <Empty>Its MCP config appears here once it is added.</Empty>
        )}
      </Card>
    </div>
  );
}

// The steps after the Covenant's creation. Each is read from the chain, so they can be left and taken up again.
import type { Address } from "viem";
import { PRESETS } from "../../../../src/chain/index.ts";
import { dollars, toJson } from "../../../../src/core/index.ts";
import { worthOf } from "../../../../src/reports/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { download } from "../../site/files.ts";
import { Card, Code } from "../../ui/layout.tsx";
import { Badge, Empty, Notice } from "../../ui/states.tsx";
import { Hex, Named } from "../../ui/words.tsx";
import { GasFor, McpConfig } from "../agents/config.tsx";
import { AddAgent } from "../agents/forms.tsx";
import { Move } from "../vault/move.tsx";

const DONE = <Badge tone="good">done</Badge>;

function Prices({ status, updater }: PageProps & { updater: Address }) {
  const { deployment } = useSite();
  const isReal = deployment.chainId === PRESETS.bsc.chainId;
  function save() {
    const tokens = Object.fromEntries(status.balances.map(({ token, address }) => [token, address]));
    download(
      "deployment.json",
      "application/json",
      toJson({ ...deployment, router: status.mandate?.routers?.[0], tokens }),
    );
  }
  return (
    <Card title="Keep prices fresh" about="Every trade is denied while the oracle's prices are old.">
      <p className="text-sm">
        The updater is <Hex>{updater}</Hex>.
      </p>
      <GasFor status={status} holder={{ key: updater, name: "the updater" }} />
      <p className="aside">
        Put the deployment file in the folder where you made its key, and leave this running there.
        {isReal && " It needs a key to Binance's API."}
      </p>
      <Code>{`covenant oracle run --deployment deployment.json${isReal ? " --source binance" : ""}`}</Code>
      <button className="button" onClick={save}>
        Download the deployment file
      </button>
    </Card>
  );
}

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
            <GasFor status={status} holder={grant} />
            <McpConfig grant={grant} />
          </>
        ) : (
          <Empty>Its MCP config appears here once it is added.</Empty>
        )}
      </Card>
      {status.roles.updater && <Prices status={status} updater={status.roles.updater} />}
    </div>
  );
}

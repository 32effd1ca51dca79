import { Tab, type TabStatus } from "../../../../src/browser.ts";
import { usdWords } from "../../../../src/mandate/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { Card, Rows } from "../../ui/layout.tsx";
import { Badge } from "../../ui/states.tsx";
import { grouped, Sentence, when } from "../../ui/words.tsx";
import { Action, asOwner } from "../../wallet/signing.tsx";
import { AddAgent } from "./forms.tsx";
import { Grants } from "./grants.tsx";

function OpenTab({ status: { grants, roles }, tab }: PageProps & { tab: TabStatus }) {
  const { id, grant, name, payee, balance, token, chargedUsd, perCallUsd, expires, state } = tab;
  const agent = grants.find((one) => one.id === grant)?.name ?? `Grant ${grant}`;
  return (
    <li className="flex flex-wrap items-center gap-x-6 gap-y-2">
      <div className="min-w-0 flex-1 basis-64">
        <p className="font-medium">
          <Sentence brief>{`${agent} at ${name}`}</Sentence> <Badge>{state}</Badge>
        </p>
        <p className="aside">
          {grouped(balance)} {token} left of {usdWords(chargedUsd)}, at most {usdWords(perCallUsd)} a call, until{" "}
          {when(expires)}.
        </p>
      </div>
      <Action
        title="Close the tab"
        needs={asOwner(roles)}
        plan={async (connection, by) => ({
          lines: [`Close tab ${id}, for ${payee}. What it still holds goes back to the Vault.`],
          calls: (await Tab.planClose(connection, by, id)).transactions,
        })}
      >
        Close<span className="sr-only"> tab {id}</span>
      </Action>
    </li>
  );
}

export function AgentsPage({ status }: PageProps) {
  const { tabs = [] } = status;
  return (
    <>
      <Grants status={status} />
      {tabs.length > 0 && (
        <Card title="Open tabs" about="Money set aside for one seller, who is paid by the call.">
          <Rows of={tabs}>{(tab) => <OpenTab key={tab.id} status={status} tab={tab} />}</Rows>
        </Card>
      )}
      {useSite().connection && (
        <Card title="Add an agent" about="It gets its own key, and never the owner's.">
          <AddAgent status={status} />
        </Card>
      )}
    </>
  );
}

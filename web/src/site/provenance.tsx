import { useState } from "react";
import { redactUrl, SANDBOX_CHAIN_ID } from "../../../src/chain/index.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Field, Form } from "../ui/forms.tsx";
import { when } from "../ui/words.tsx";
import { useSite } from "./context.ts";
import { chainName } from "./open.ts";
import { useStatus } from "./queries.ts";

function ChangeEndpoint() {
  const { covenant } = useSite().deployment;
  const [isOpen, setOpen] = useState(false);
  function open({ rpc }: Record<"rpc", string>) {
    const query = new URLSearchParams(location.search);
    query.set("rpc", rpc);
    query.set("contract", covenant);
    location.search = String(query);
  }
  return (
    <>
      <button className="link ml-1.5" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        Change<span className="sr-only"> the endpoint</span>
      </button>
      {isOpen && (
        <Dialog title="Read through another endpoint" onClose={() => setOpen(false)}>
          <Form onSubmit={open}>
            <Field wide label="Endpoint">
              <input name="rpc" type="url" required className="control" placeholder="https://" />
            </Field>
            <button className="button button-main">Open</button>
            <button type="button" className="button" onClick={() => setOpen(false)}>
              Cancel
            </button>
          </Form>
        </Dialog>
      )}
    </>
  );
}

export function Provenance() {
  const { deployment, connection } = useSite();
  const { data: status } = useStatus();
  const facts = {
    Chain: `${chainName(deployment.chainId)}${deployment.chainId === SANDBOX_CHAIN_ID ? ", with play money" : ""}`,
    Endpoint: connection ? (
      <>
        {deployment.rpc.map(redactUrl).join(", ")}
        <ChangeEndpoint />
      </>
    ) : (
      "none (snapshot)"
    ),
    Covenant: <span className="hex">{deployment.covenant}</span>,
    ...(status && { "Chain time": when(status.time) }),
  };
  return (
    <dl aria-label="Source" className="flex flex-wrap gap-x-5 gap-y-0.5 border-b border-line py-3 text-xs">
      {Object.entries(facts).map(([label, value]) => (
        <div key={label} className="flex min-w-0 items-baseline gap-1.5">
          <dt className="shrink-0 text-muted">{label}</dt>
          <dd className="min-w-0">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

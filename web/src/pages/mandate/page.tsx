import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { type Connection, Mandate } from "../../../../src/browser.ts";
import { parseUsd, secondsOf } from "../../../../src/core/index.ts";
import { type CompileOptions, reviewMandate, showMandate } from "../../../../src/mandate/index.ts";
import { type PageProps, type Status, useSite } from "../../site/context.ts";
import { useGovernance } from "../../site/queries.ts";
import { useStored } from "../../site/stored.ts";
import { Changes } from "../../ui/changes.tsx";
import { Button } from "../../ui/forms.tsx";
import { Card, Part } from "../../ui/layout.tsx";
import { Empty, Failure, Loaded } from "../../ui/states.tsx";
import { DraftReading, Editor, Reading, useCompiled } from "./editor.tsx";
import { useSignMandate } from "./sign.tsx";
import { Trial } from "./trial.tsx";

interface SignProps extends PageProps {
  connection: Connection;
  text: string;
  onSent: (rest?: string) => void;
}

function Sign({ status, connection, text, onSent }: SignProps) {
  const signing = useSignMandate(connection);
  const draft = () => Mandate.compile(connection, text);
  return (
    <Loaded query={useGovernance(status)} doing="Finding the governor">
      {({ governor: { kind } }) => (
        <>
          <Button
            look="button-main"
            isOff={signing.isPending}
            aria-haspopup="dialog"
            onClick={() => signing.mutate({ title: "Sign the mandate", draft, onSent })}
          >
            {kind === "safe" || kind === "timelock" ? "Propose to the council" : "Sign the mandate"}
          </Button>
          <Failure error={signing.error} />
        </>
      )}
    </Loaded>
  );
}

/** All that a snapshot can tell the compiler. */
const contextIn = ({ contractVersion, mandate, spent }: Status): Omit<CompileOptions, "now"> => ({
  contractVersion,
  current: mandate,
  spent: parseUsd(spent.totalUsd),
  spentToday: parseUsd(spent.dayUsd),
});

function Workbench({ status, known }: PageProps & { known: Omit<CompileOptions, "now"> }) {
  const { connection, deployment } = useSite();
  const [typed, write] = useStored(`draft ${deployment.covenant}`);
  const present = useMemo(() => ({ ...known, now: secondsOf(status.time) }), [known, status.time]);
  const { current } = present;
  const text = typed ?? (current ? showMandate(current) : "");
  const { draft, error } = useCompiled(typed ?? "", present);
  const discard = typed !== undefined && (
    <button className="link text-sm" onClick={() => write()}>
      Back to the rules in force
    </button>
  );

  return (
    <div className="grid items-start gap-5 lg:grid-cols-2 lg:grid-rows-[auto_1fr]">
      <Card
        title="Write a mandate"
        about="A grammar reads it, not a model. The read-back notes any word that it passes over."
        corner={discard}
      >
        <Editor
          text={text}
          onChange={write}
          // The first edit is compiled a render late, and the form must not vanish from under the focus meanwhile.
          mandate={draft?.mandate ?? (error || !text.trim() ? undefined : current)}
          error={error}
          payees={current?.payments?.payees}
          canTrade={status.roles.updater !== null}
        />
      </Card>
      <div className="min-w-0 lg:row-span-2">
        {draft ? (
          <Card title="Read-back" about="Not signed yet. Made from the values that would be, never from your words.">
            <Part title="What changes">
              <Changes of={draft.changes} />
            </Part>
            <Part title="The whole mandate">
              <div className="space-y-4">
                <DraftReading draft={draft} />
              </div>
            </Part>
            {connection && <Sign status={status} connection={connection} text={text} onSent={write} />}
          </Card>
        ) : (
          <Card title="In force" about={current && `Version ${status.mandateVersion} of the rules.`}>
            {current ? (
              <Reading review={reviewMandate(current, present)} />
            ) : (
              <Empty>No mandate is set, so agents can spend nothing.</Empty>
            )}
          </Card>
        )}
      </div>
      {connection && <Trial status={status} connection={connection} draft={draft?.mandate} />}
    </div>
  );
}

export function MandatePage({ status }: PageProps) {
  const { connection } = useSite();
  const context = useQuery({
    queryKey: ["mandate context", status.records],
    queryFn: async () => (connection ? Mandate.context(connection) : contextIn(status)),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={context} doing="Reading the rules">
      {(known) => <Workbench status={status} known={known} />}
    </Loaded>
  );
}

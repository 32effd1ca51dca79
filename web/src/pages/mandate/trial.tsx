import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Rehearsal, rehearse } from "../../../../src/reports/index.ts";
import { type Connection, Payment, Trade } from "../../../../src/browser.ts";
import type { Mandate } from "../../../../src/mandate/index.ts";
import type { PageProps } from "../../site/context.ts";
import { useRecord } from "../../site/queries.ts";
import { Field, valuesOf } from "../../ui/forms.tsx";
import { Card } from "../../ui/layout.tsx";
import { Badge, Empty, Failure, Loaded } from "../../ui/states.tsx";
import { Bullets } from "../../ui/words.tsx";

type Asked = Record<"action" | "target" | "usd" | "grant", string>;

interface TrialProps extends PageProps {
  connection: Connection;
  draft?: Mandate;
}

function Outcome({ status, connection, draft, asked }: TrialProps & { asked: Asked }) {
  const record = useRecord(status, draft !== undefined);
  const entries = record.data?.entries;
  const { action, target, usd } = asked;
  const trial = useQuery({
    queryKey: ["trial", asked, draft, status.records, entries?.length],
    enabled: !draft || entries !== undefined,
    gcTime: 0,
    queryFn(): Promise<Rehearsal> {
      const { id: grant, key } = status.grants.find(({ id }) => id === Number(asked.grant))!;
      const request =
        action === "pay"
          ? { grant, payouts: [{ payee: target, usd }] }
          : { grant, side: action as "buy" | "sell", token: target, usd };
      if (draft) return rehearse(connection, entries!, draft, request);
      return request.payouts ? Payment.preview(connection, key, request) : Trade.preview(connection, key, request);
    },
  });
  if (draft && record.error) return <Failure error={record.error} />;
  return (
    <Loaded query={trial} doing="Deciding">
      {({ outcome, explanations }) => (
        <>
          <p className="text-sm">
            <Badge>{outcome}</Badge> To {action} {target}, ${usd.trim().replace(/^\$/, "")}, under{" "}
            {draft ? "the draft" : "the mandate in force"}.
          </p>
          <Bullets of={explanations.map(({ message }) => message)} />
        </>
      )}
    </Loaded>
  );
}

export function Trial(props: TrialProps) {
  const { status, connection, draft } = props;
  const [action, setAction] = useState("buy");
  const [asked, setAsked] = useState<Asked>();
  const grants = status.grants.filter(({ state }) => state !== "revoked");
  const stocks = status.balances.filter(({ kind }) => kind === "stock").map(({ token }) => token);
  const listed = status.mandate?.payments?.payees.map(({ name }) => name) ?? [];
  const payees = [...new Set([...listed, ...Object.keys(connection.deployment.payees)])];
  const about = draft
    ? "Against your draft, with today's grants, balances and prices. Nothing is sent."
    : "Against the mandate in force, as the contract would decide now. Nothing is sent.";
  return (
    <Card title="Try an action" about={about}>
      {grants.length === 0 ? (
        <Empty>An action needs a grant, and no agent holds one.</Empty>
      ) : (
        <form
          className="flex flex-wrap items-end gap-2"
          onSubmit={(event) => (event.preventDefault(), setAsked(valuesOf(event.currentTarget)))}
        >
          <Field label="Action">
            <select name="action" className="control" value={action} onChange={({ target }) => setAction(target.value)}>
              <option>buy</option>
              <option>sell</option>
              <option>pay</option>
            </select>
          </Field>
          <Field label={action === "pay" ? "Payee" : "Stock"}>
            <input name="target" required list="targets" autoComplete="off" className="control" />
          </Field>
          <datalist id="targets">
            {(action === "pay" ? payees : stocks).map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          <Field label="Dollars">
            <input name="usd" required inputMode="decimal" autoComplete="off" className="control" />
          </Field>
          <Field label="Grant">
            <select name="grant" className="control">
              {grants.map(({ id, name }) => (
                <option key={id} value={id}>
                  {id}: {name}
                </option>
              ))}
            </select>
          </Field>
          <button className="button">Try it</button>
        </form>
      )}
      <div aria-live="polite" className="space-y-2 empty:hidden">
        {asked && <Outcome {...props} asked={asked} />}
      </div>
    </Card>
  );
}

import { type Connection, type Council, councilInWords, type Governance } from "../../../../src/browser.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { useGovernance, useRecord } from "../../site/queries.ts";
import { Button, Field, valuesOf } from "../../ui/forms.tsx";
import { Card, Columns } from "../../ui/layout.tsx";
import { Badge, Empty, Failure, Loaded } from "../../ui/states.tsx";
import { Named, Sentence } from "../../ui/words.tsx";
import { usePropose } from "./propose.ts";
import { History } from "./history.tsx";
import { Proposals } from "./proposals.tsx";

const ROLES = [
  ["owner", "Owner", "Withdraws, issues grants, approves what is held."],
  ["governor", "Governor", "Sets the mandate. Cannot move money."],
  ["guardian", "Guardian", "Can freeze, and disable the Guard."],
  ["guard", "Guard", "Signs baskets that pass its rules."],
  ["updater", "Oracle updater", "Posts prices."],
  ["wallet", "Agent's wallet", "Trades its own money, on the record."],
] as const;

function Roles({ status, governance }: PageProps & { governance?: Governance }) {
  const { connection } = useSite();
  const inWords = (council: Council) => <Sentence>{councilInWords(connection!, council)}</Sentence>;
  const holders: Record<string, Council | null | undefined> = { ...governance };
  const offered: typeof holders = { owner: governance?.nextOwner, governor: governance?.nextGovernor };
  return (
    <Card title="Roles" about={`Version ${status.mandateVersion} of the rules is in force.`}>
      <dl className="rows text-sm">
        {ROLES.map(([role, name, may]) => {
          const [address, holder, next] = [status.roles[role], holders[role], offered[role]];
          return (
            <div key={role}>
              <dt>
                <strong className="font-semibold">{name}</strong> <span className="text-muted">{may}</span>
              </dt>
              <dd>
                {holder && holder.kind !== "key" ? inWords(holder) : address ? <Named address={address} /> : "Nobody"}{" "}
                {role === "guard" && status.guardDisabled && <Badge tone="bad">disabled</Badge>}
                {next && <p className="text-warn">Offered to {inWords(next)}</p>}
              </dd>
            </div>
          );
        })}
      </dl>
    </Card>
  );
}

const LIMITS = { perActionUsd: "Dollars an action", perDayUsd: "Dollars a day", totalUsd: "Dollars in all" } as const;

function Limits({ status: { mandate }, connection }: PageProps & { connection: Connection }) {
  const propose = usePropose(connection);
  if (!mandate) return null;
  return (
    <Card title="Change the limits" about="For any other rule, write a new mandate.">
      <form
        key={JSON.stringify(mandate.limits)}
        className="flex flex-wrap items-end gap-2"
        onSubmit={(event) => (
          event.preventDefault(),
          propose.mutate({ change: "limits", limits: valuesOf<keyof typeof LIMITS>(event.currentTarget) })
        )}
      >
        {Object.entries(LIMITS).map(([name, label]) => (
          <Field key={name} label={label}>
            <input
              name={name}
              required
              inputMode="decimal"
              className="control"
              defaultValue={mandate.limits[name as keyof typeof LIMITS]}
            />
          </Field>
        ))}
        <Button isOff={propose.isPending}>Propose</Button>
      </form>
      <Failure error={propose.error} />
    </Card>
  );
}

export function GovernancePage({ status }: PageProps) {
  const { connection } = useSite();
  const [governance, record] = [useGovernance(status), useRecord(status)];
  return (
    <>
      <Columns>
        {connection ? (
          <>
            <Loaded query={governance} doing="Reading the council">
              {(data) => <Proposals connection={connection} governance={data} />}
            </Loaded>
            <Limits status={status} connection={connection} />
          </>
        ) : (
          <Empty>Proposals and votes need a live chain.</Empty>
        )}
        <Roles status={status} governance={governance.data} />
      </Columns>
      <Card title="Rule history" about="Every change of rules or roles on the record, newest first.">
        <Loaded query={record} doing="Reading the record">
          {(data) => <History status={status} record={data} />}
        </Loaded>
      </Card>
    </>
  );
}

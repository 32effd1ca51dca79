import type { Address } from "viem";
import { type Connection, Mandate } from "../../../../src/browser.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { Field, Form } from "../../ui/forms.tsx";
import { Card, More, Rows } from "../../ui/layout.tsx";
import { Empty, Failure } from "../../ui/states.tsx";
import { Hex, Sentence } from "../../ui/words.tsx";
import { useSignMandate } from "../mandate/sign.tsx";
import { Budgets } from "../vault/budgets.tsx";
import { BudgetFields, budgetsAfter, type BudgetValues, useSpent } from "./parts.tsx";

type Values = BudgetValues & Record<"name" | "address", string>;

function ChangePayee({ status, connection, payee }: PageProps & { connection: Connection; payee?: Payee }) {
  const signing = useSignMandate(connection);
  const isModern = status.contractVersion > 1;
  const before = status.budgets.filter(({ account }) => account === payee?.address);
  const amend = (title: string, address: string, terms: Mandate.PayeeTerms | null) =>
    signing.mutate({ title, isPart: true, draft: () => Mandate.amendPayee(connection, address, terms) });
  const save = ({ name, address, ...budget }: Values) =>
    amend(payee ? `Change ${payee.name}` : "Add a payee", payee?.address ?? address, {
      name: name?.trim() || undefined,
      // Adding one that is listed already must not drop its budgets.
      budgets: isModern && (payee || budget.usd.trim()) ? budgetsAfter(budget, before) : undefined,
    });
  const name = payee?.name === payee?.address ? undefined : payee?.name;
  return (
    <>
      <Form key={`${name} ${before[0]?.usd} ${payee ? "" : status.mandate?.payments?.payees.length}`} onSubmit={save}>
        {isModern && (
          <Field label="Name">
            <input name="name" required={!payee} defaultValue={name} autoComplete="off" className="control" />
          </Field>
        )}
        {!payee && (
          <Field wide label="Its address">
            <input name="address" required autoComplete="off" spellCheck={false} className="control" />
          </Field>
        )}
        {isModern && <BudgetFields budget={before[0]} />}
        {!payee && <button className="button button-main">Add the payee</button>}
        {payee && isModern && <button className="button">Save</button>}
        {payee && (
          <button
            type="button"
            className="button button-grave"
            onClick={() => amend(`Remove ${payee.name}`, payee.address, null)}
          >
            Remove
          </button>
        )}
      </Form>
      <Failure error={signing.error} />
    </>
  );
}

interface Payee {
  name: string;
  address: Address;
}

const UNLISTED = {
  denied: "Nobody else can be paid.",
  held: "A payment to anyone else waits for approval.",
  allowed: "Others can be paid too, within the mandate.",
};

export function PayeesPage({ status }: PageProps) {
  const { connection } = useSite();
  const spentBy = useSpent(status);
  const payees = status.mandate?.payments?.payees ?? [];
  return (
    <>
      <Card title="Who may be paid" about={UNLISTED[status.conditions.unlisted]}>
        {payees.length === 0 && <Empty>No payee is listed.</Empty>}
        <Rows of={payees}>
          {(payee) => (
            <li key={payee.address}>
              <div role="group" aria-label={payee.name} className="flex flex-wrap gap-x-8 gap-y-2">
                <div className="min-w-0 flex-1 basis-72 space-y-0.5">
                  <h3 className="font-semibold">
                    <a className="link" href={`#/activity?payee=${encodeURIComponent(payee.name)}`}>
                      <Sentence brief>{payee.name}</Sentence>
                    </a>
                  </h3>
                  <p className="text-sm font-medium tabular-nums">
                    {spentBy(({ party }) => party?.address === payee.address)}
                  </p>
                  <p className="aside">
                    <Hex>{payee.address}</Hex>
                  </p>
                </div>
                <div className="flex-1 basis-56 space-y-2 empty:hidden sm:max-w-80">
                  <Budgets of={status.budgets.filter(({ account }) => account === payee.address)} whose="Its budget" />
                </div>
                {connection && (
                  <div className="w-full">
                    <More title="Change or remove">
                      <ChangePayee status={status} connection={connection} payee={payee} />
                    </More>
                  </div>
                )}
              </div>
            </li>
          )}
        </Rows>
      </Card>
      {connection && (
        <Card title="Add a payee" about="Its name goes on the public record, and agents can pay it by that name.">
          <ChangePayee status={status} connection={connection} />
        </Card>
      )}
    </>
  );
}

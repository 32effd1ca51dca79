import { useState } from "react";
import { Grant, type GrantStatus, resolveAccount } from "../../../../src/browser.ts";
import { quote } from "../../../../src/core/index.ts";
import type { PageProps } from "../../site/context.ts";
import { Field, Form } from "../../ui/forms.tsx";
import { asOwner, useAsk } from "../../wallet/signing.tsx";
import { keyFrom } from "./config.tsx";
import { BudgetFields, budgetsAfter, budgetsInWords, type BudgetValues } from "./parts.tsx";

const KeyField = ({ label }: { label: string }) => (
  <Field wide label={label}>
    <input
      name="key"
      placeholder="Leave empty to make a key"
      autoComplete="off"
      spellCheck={false}
      className="control"
    />
  </Field>
);

export function AddAgent({ status: { roles, contractVersion } }: PageProps) {
  const ask = useAsk();
  const [added, setAdded] = useState(0);
  function add({ name, key: typed, ...budget }: BudgetValues & Record<"name" | "key", string>) {
    const [key, budgets] = [keyFrom(typed), budgetsAfter(budget)];
    ask({
      title: "Add an agent",
      needs: asOwner(roles),
      onSent: () => setAdded(added + 1),
      async plan(connection) {
        if (contractVersion === 1) {
          const lines = [`Let ${resolveAccount(connection, key)} pay and trade, within today's mandate.`];
          return { lines, calls: (await Grant.planIssue(connection, { key })).transactions };
        }
        const plan = await Grant.planAgent(connection, name, { key, budgets });
        const moved = `This takes the name from ${plan.movedFrom}, which ends every agent's held requests.`;
        return {
          lines: [
            `Let ${plan.key} pay and trade within the mandate, with ${budgetsInWords(budgets)}.`,
            `Name it ${quote(plan.name)}, in public.`,
          ],
          warnings: plan.movedFrom ? [moved] : [],
          calls: plan.transactions,
        };
      },
    });
  }
  return (
    <Form key={added} onSubmit={add}>
      {contractVersion > 1 && (
        <Field label="Name">
          <input name="name" required autoComplete="off" className="control" />
        </Field>
      )}
      <KeyField label="Its address" />
      {contractVersion > 1 && <BudgetFields />}
      <button className="button button-main">Add the agent</button>
    </Form>
  );
}

export function ChangeAgent({ status: { roles }, grant }: PageProps & { grant: GrantStatus }) {
  const { id, name, key, budgets: before } = grant;
  const ask = useAsk();
  const rebudget = (values: BudgetValues) =>
    ask({
      title: `Change the budget of ${name}`,
      needs: asOwner(roles),
      async plan(connection) {
        const budgets = budgetsAfter(values, before);
        const dropped = Object.fromEntries(before.map(({ period }) => [period, null]));
        const { transactions } = await Grant.planEdit(connection, id, { budgets: { ...dropped, ...budgets } });
        const counted = "What it has spent in the running period counts. The mandate's limits still apply.";
        return {
          lines: [`Give grant ${id}, held by ${key}, ${budgetsInWords(budgets)}.`, counted],
          calls: transactions,
        };
      },
    });
  function rotate({ key: typed }: Record<"key", string>) {
    const next = keyFrom(typed);
    ask({
      title: `Replace the key of ${name}`,
      needs: asOwner(roles),
      async plan(connection, by) {
        const { description, transactions } = await Grant.planRotate(connection, by, id, next);
        return { lines: description, calls: transactions };
      },
    });
  }
  return (
    <>
      <Form key={before[0]?.usd} onSubmit={rebudget}>
        <BudgetFields budget={before[0]} />
        <button className="button">Change the budget</button>
      </Form>
      <Form key={key} onSubmit={rotate}>
        <KeyField label="A new address" />
        <button className="button">Replace the key</button>
      </Form>
    </>
  );
}

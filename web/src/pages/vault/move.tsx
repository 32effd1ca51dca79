// Money in and out.
import type { SubmitEvent } from "react";
import { type Connection, nameAndAddress, Vault } from "../../../../src/browser.ts";
import { plural } from "../../../../src/core/index.ts";
import type { PageProps } from "../../site/context.ts";
import { Field, valuesOf } from "../../ui/forms.tsx";
import { grouped } from "../../ui/words.tsx";
import { asOwner, useAsk } from "../../wallet/signing.tsx";

const amountOf = ({ amount, token }: Vault.MovePlan): string => `${grouped(amount)} ${token}`;

/** With `depositOnly`, it is a step of setting up. */
export function Move({ status, depositOnly }: PageProps & { depositOnly?: true }) {
  const { balances, roles, names, tabs = [] } = status;
  const ask = useAsk();
  const withdrawing = (connection: Connection, move: Vault.MovePlan) =>
    `Send ${amountOf(move)} from the Vault to ${move.to === roles.owner ? `the owner, ${move.to}` : nameAndAddress({ ...connection, names }, move.to)}.`;
  const unlessOwners = ({ to }: Vault.MovePlan) =>
    to === roles.owner ? [] : ["This is not the owner's address. Check all of it, since nothing can be called back."];

  function move(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const { to: typed, ...request } = valuesOf<"amount" | "token" | "to">(event.currentTarget);
    const [to, title] = [typed?.trim() || undefined, event.nativeEvent.submitter?.textContent ?? "Deposit"];
    ask({
      title,
      needs: title === "Deposit" ? undefined : asOwner(roles),
      async plan(connection, from) {
        if (title === "Deposit") {
          const plan = await Vault.planDeposit(connection, from, request);
          const books = plan.transactions.length > 1 ? ["Then enter it in the Vault's books."] : [];
          return { lines: [`Send ${amountOf(plan)} to the Vault, ${plan.to}.`, ...books], calls: plan.transactions };
        }
        if (title === "Withdraw") {
          const plan = await Vault.planWithdraw(connection, { ...request, to });
          return { lines: [withdrawing(connection, plan)], warnings: unlessOwners(plan), calls: plan.transactions };
        }
        const { moves, transactions } = await Vault.planWithdrawAll(connection, { to });
        const left = `What is in ${plural(tabs.length, "open tab")} is not included. Close them under Agents first.`;
        return {
          lines: moves.map((one) => withdrawing(connection, one)),
          warnings: [...unlessOwners(moves[0]!), ...(tabs.length > 0 ? [left] : [])],
          calls: transactions,
        };
      },
    });
  }

  const coins = balances.filter(({ kind }) => kind === "stablecoin");
  return (
    <form onSubmit={move} className="flex flex-wrap items-end gap-2">
      <Field label="Amount">
        <input name="amount" required inputMode="decimal" autoComplete="off" className="control" />
      </Field>
      <Field label="Token">
        <select
          name="token"
          className="control"
          defaultValue={(coins.find(({ token }) => token === "USDT") ?? coins[0])?.address}
        >
          {balances.map(({ address, token }) => (
            <option key={address} value={address}>
              {token}
            </option>
          ))}
        </select>
      </Field>
      <button className="button">Deposit</button>
      {!depositOnly && (
        <div className="flex w-full flex-wrap items-end gap-2">
          <Field label="Withdraw to">
            <input
              name="to"
              placeholder="the owner"
              autoComplete="off"
              spellCheck={false}
              className="control"
              // Enter would press the form's first button, which deposits.
              onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
            />
          </Field>
          <div className="flex gap-2">
            <button className="button">Withdraw</button>
            <button className="button" formNoValidate>
              Withdraw everything
            </button>
          </div>
        </div>
      )}
    </form>
  );
}

import type { SubmitEvent } from "react";
import { type Balance, Vault } from "../../../../src/browser.ts";
import { dollars } from "../../../../src/core/index.ts";
import { worthOf } from "../../../../src/reports/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { Field, valuesOf } from "../../ui/forms.tsx";
import { Card, Figure } from "../../ui/layout.tsx";
import { Badge } from "../../ui/states.tsx";
import { grouped, Hex } from "../../ui/words.tsx";
import { asOwner, useAsk } from "../../wallet/signing.tsx";

type Holder = "vault" | "wallet";

function Holdings({ balances, holder, label }: { balances: Balance[]; holder: Holder; label: string }) {
  const held = balances.filter((balance) => balance[holder] !== "0" || (holder === "vault" && balance.deficit));
  const worths = held.map((balance) => worthOf(balance, holder));
  return (
    <div className="space-y-2">
      <dl>
        <Figure label={label}>
          {dollars(worths.reduce((total: bigint, worth = 0n) => total + worth, 0n))}
          {worths.includes(undefined) && (
            <span className="aside font-normal tracking-normal"> and stocks with no price</span>
          )}
        </Figure>
      </dl>
      {held.length > 0 && (
        <table aria-label={label} className="ledger text-sm">
          <thead>
            <tr>
              <th>Token</th>
              <th className="figure">Exact balance</th>
              <th className="figure max-sm:hidden">Worth</th>
            </tr>
          </thead>
          <tbody>
            {held.map((balance, index) => (
              <tr key={balance.address}>
                <th scope="row" title={balance.address}>
                  <bdi className="inline-block max-w-24 align-top">{balance.token}</bdi>{" "}
                  {holder === "vault" && balance.deficit && <Badge tone="bad">deficit</Badge>}{" "}
                  {!balance.listed && <Badge>not listed</Badge>}{" "}
                  {balance.market?.halted && <Badge tone="warn">halted</Badge>}{" "}
                  {balance.market?.stale && <Badge tone="warn">old price</Badge>}
                </th>
                <td className="figure wrap-anywhere">{grouped(balance[holder])}</td>
                <td className="figure w-28 text-muted max-sm:hidden">
                  {worths[index] === undefined ? "no price" : dollars(worths[index])}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}

function Move({ status: { balances, roles } }: PageProps) {
  const ask = useAsk();
  function move(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const request = valuesOf<"amount" | "token">(event.currentTarget);
    const isDeposit = event.nativeEvent.submitter?.textContent === "Deposit";
    ask({
      title: isDeposit ? "Deposit" : "Withdraw",
      needs: isDeposit ? undefined : asOwner(roles),
      async plan(connection, from) {
        const plan = await (isDeposit
          ? Vault.planDeposit(connection, from, request)
          : Vault.planWithdraw(connection, request));
        const moves = `Send ${grouped(plan.amount)} ${plan.token} ${isDeposit ? "to the Vault" : "from the Vault to the owner"}, ${plan.to}.`;
        const books = plan.transactions.length > 1 ? ["Then enter it in the Vault's books."] : [];
        return { lines: [moves, ...books], calls: plan.transactions };
      },
    });
  }
  return (
    <form onSubmit={move} className="flex flex-wrap items-end gap-2">
      <Field label="Amount">
        <input name="amount" required inputMode="decimal" autoComplete="off" className="control" />
      </Field>
      <Field label="Token">
        <select name="token" className="control" defaultValue={balances.find(({ token }) => token === "USDT")?.address}>
          {balances.map(({ address, token }) => (
            <option key={address} value={address}>
              {token}
            </option>
          ))}
        </select>
      </Field>
      <div className="flex gap-2">
        <button className="button">Deposit</button>
        <button className="button">Withdraw</button>
      </div>
    </form>
  );
}

export function Balances({ status }: PageProps) {
  const { connection } = useSite();
  const { roles, vault } = status;
  const balances = status.balances.toSorted((a, b) => a.kind.localeCompare(b.kind) || a.token.localeCompare(b.token));
  return (
    <Card
      title="Balances"
      about={`Stablecoins count at $1. ${connection ? "Stocks count at the oracle's price." : "A snapshot has no stock prices."}`}
    >
      <Holdings label="In the Vault" holder="vault" balances={balances} />
      {connection && balances.length > 0 && <Move status={{ ...status, balances }} />}
      <p className="aside">
        The Vault is <Hex>{vault}</Hex>
        {connection && ". A plain transfer to it is a deposit too. Never send to the Covenant's own address."}
      </p>
      {roles.wallet && <Holdings label="In the agent's own wallet" holder="wallet" balances={balances} />}
    </Card>
  );
}

import type { SubmitEvent } from "react";
import { planDeposit, planWithdrawal } from "../../../../src/client/funds.ts";
import type { Balance } from "../../../../src/client/status.ts";
import { usdWords } from "../../../../src/mandate/readback.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { Field, valuesOf } from "../../ui/forms.tsx";
import { Card, Facts } from "../../ui/layout.tsx";
import { Badge, Empty } from "../../ui/states.tsx";
import { grouped, Hex } from "../../ui/words.tsx";
import { asOwner, useAsk } from "../../wallet/signing.tsx";

const isHeld = ({ vault, wallet, deficit }: Balance): boolean => vault !== "0" || wallet !== "0" || deficit;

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
        const plan = await (isDeposit ? planDeposit(connection, from, request) : planWithdrawal(connection, request));
        const moves = `Send ${grouped(plan.amount)} ${plan.token} ${isDeposit ? "to the Vault" : "from the Vault to the owner"}, ${plan.to}.`;
        const books = plan.transactions.length > 1 ? ["Then enter it in the Vault's books."] : [];
        return { lines: [moves, ...books], calls: plan.transactions };
      },
    });
  }
  return (
    <form onSubmit={move} className="flex flex-wrap items-end gap-2 border-t border-line pt-4">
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
  const [held, empty] = [balances.filter(isHeld), balances.filter((balance) => !isHeld(balance))];
  return (
    <Card
      title="Balances"
      about={
        connection
          ? "To the last digit. Stocks are valued at the oracle's price."
          : "To the last digit. A snapshot has no stock prices."
      }
    >
      {held.length === 0 ? (
        <Empty>The Vault is empty.</Empty>
      ) : (
        <table className="ledger">
          <thead>
            <tr>
              <th>Token</th>
              <th className="figure">In the Vault</th>
              {roles.wallet && <th className="figure">Agent's wallet</th>}
              <th className="figure max-sm:hidden">Worth</th>
            </tr>
          </thead>
          <tbody>
            {held.map((balance) => (
              <tr key={balance.address}>
                <th scope="row" title={balance.address} className="space-x-1.5">
                  <bdi className="inline-block max-w-28">{balance.token}</bdi>
                  {balance.deficit && <Badge tone="bad">deficit</Badge>}
                  {!balance.listed && <Badge>not listed</Badge>}
                  {balance.market?.halted && <Badge tone="warn">halted</Badge>}
                  {balance.market?.stale && <Badge tone="warn">old price</Badge>}
                </th>
                <td className="figure wrap-anywhere">{grouped(balance.vault)}</td>
                {roles.wallet && <td className="figure wrap-anywhere">{grouped(balance.wallet)}</td>}
                <td className="figure text-muted max-sm:hidden">
                  {balance.usd === null ? "no price" : usdWords(balance.usd)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Facts>
        {{
          ...(empty.length > 0 && { "None held of": empty.map(({ token }) => token).join(", ") }),
          "Vault address": <Hex>{vault}</Hex>,
        }}
      </Facts>
      {connection && balances.length > 0 && <Move status={{ ...status, balances }} />}
    </Card>
  );
}

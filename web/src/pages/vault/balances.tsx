import type { Balance } from "../../../../src/browser.ts";
import { dollars } from "../../../../src/core/index.ts";
import { worthOf } from "../../../../src/reports/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { Card, Figure } from "../../ui/layout.tsx";
import { Badge } from "../../ui/states.tsx";
import { grouped, Hex } from "../../ui/words.tsx";
import { Move } from "./move.tsx";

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
              <th className="figure">Worth</th>
              <th className="figure">Exact balance</th>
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
                <td className="figure">{worths[index] === undefined ? "no price" : dollars(worths[index])}</td>
                <td className="figure text-muted wrap-anywhere max-sm:text-xs max-sm:tracking-tighter">
                  {grouped(balance[holder])}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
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

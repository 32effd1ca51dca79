import { zeroAddress } from "viem";
import type { ActivityLine } from "../../../../src/reports/index.ts";
import { Facts, More } from "../../ui/layout.tsx";
import { Reasons } from "../../ui/reasons.tsx";
import { Badge } from "../../ui/states.tsx";
import { grouped, Hex, Sentence, signedDollars, when } from "../../ui/words.tsx";

function headlineOf({ kind, outcome, agent, party, token }: ActivityLine): string {
  const [who, whom, isDone] = [agent?.name, party?.name, outcome === "completed"];
  if (outcome === "refunded") return `The tab of ${who} at ${whom} was closed`;
  if (outcome === "unexplained") return `${token} left the Vault, and nothing explains it`;
  return {
    payment: `${who} ${isDone ? "paid" : "asked to pay"} ${whom}`,
    tab: `${who} ${isDone ? "funded" : "asked for"} a tab at ${whom}`,
    buy: `${who} ${isDone ? "bought" : "asked to buy"} ${token}`,
    sale: `${who} ${isDone ? "sold" : "asked to sell"} ${token}`,
    deposit: whom && whom !== zeroAddress ? `Deposit from ${whom}` : "Deposit",
    withdrawal: whom ? `Withdrawal to ${whom}` : "Withdrawal",
  }[kind];
}

export function Line({ line }: { line: ActivityLine }) {
  const { time, outcome, usd, amount, token, ref, memo, why, party, tx, intent } = line;
  const exact = amount && `${grouped(amount)} ${token}`;
  return (
    <li className="space-y-0.5">
      <div className="flex items-baseline justify-between gap-3">
        <p className="min-w-0 font-medium">
          <Sentence brief>{headlineOf(line)}</Sentence>
        </p>
        <p className={`text-right tabular-nums ${outcome === "completed" ? "font-semibold" : "text-muted"}`}>
          {usd === undefined ? <Sentence brief>{exact ?? "no price"}</Sentence> : signedDollars(usd)}
        </p>
      </div>
      <p className="aside flex flex-wrap items-baseline gap-x-3">
        <Badge>{outcome}</Badge>
        <span>{when(time)}</span>
        {ref && <bdi className="min-w-0 text-ink">{ref}</bdi>}
        {memo && <q className="min-w-0">{memo}</q>}
        {outcome === "held" && (
          <a className="link" href={`#/inbox/${intent}`}>
            Open in the Inbox
          </a>
        )}
      </p>
      {why && <Reasons of={why.reasons} causes={why.causes} unlisted={why.unlisted} />}
      {outcome === "not paid" && <p className="text-sm">It was allowed, and the token or the exchange refused it.</p>}
      <More title="Details">
        <Facts>
          {{
            ...(exact && { Amount: exact }),
            ...(party && { Address: <Hex>{party.address}</Hex> }),
            ...(tx && { Transaction: <Hex>{tx}</Hex> }),
            ...(intent && { Intent: <Hex>{intent}</Hex> }),
          }}
        </Facts>
      </More>
    </li>
  );
}

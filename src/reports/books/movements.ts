// Every movement of money, from the record and from outside it, in the chain's order.
import { type Address, type Hex, zeroHash } from "viem";
import type { Ledger } from "../../audit/ledger.ts";
import type { OutsideMove } from "../../audit/read/outside.ts";
import { blockOf, byPosition, type Recorded, type RecordedAs } from "../../audit/read/recorded.ts";
import { History } from "../../audit/reconcile/history.ts";
import { min, usdOf } from "../../core/amounts.ts";

export type MovementKind = "payment" | "buy" | "sale" | "tab" | "deposit" | "withdrawal";

/** `unexplained` is money that left the Vault with no decision and no withdrawal by the owner. */
export type MovementStatus = "completed" | "not paid" | "refunded" | "unexplained";

/** A change in a balance: negative for what left. */
export interface Leg {
  token: Address;
  change: bigint;
}

export interface Movement extends Leg {
  kind: MovementKind;
  status: MovementStatus;
  position: bigint;
  block: number;
  time: number;
  /** The Vault, or a wallet. */
  account: Address;
  /** A trade's stablecoin. The movement's own token is then the stock. */
  against?: Leg;
  /** Micro-dollars, never negative. Undefined for a stock that was deposited or withdrawn. */
  usd?: bigint;
  /** What a payout that was not made would have sent. */
  asked?: bigint;
  grant?: number;
  /** The payee, or the other side of a deposit or a withdrawal. */
  party?: Address;
  ref?: string;
  memo?: string;
  tab?: Address;
  intent?: Hex;
  tx?: Hex;
  after?: number;
}

/** A token keeps the last kind that it had before it was declassified. */
export function stablecoinsIn(entries: readonly Recorded[]): Set<Address> {
  const stablecoins = new Set<Address>();
  for (const entry of entries) {
    if (entry.kind !== "TokenClassified" || entry.tokenKind === "none") continue;
    stablecoins[entry.tokenKind === "stablecoin" ? "add" : "delete"](entry.token);
  }
  return stablecoins;
}

const placeOf = ({ position, block, time, tx, subject }: Recorded) => ({ position, block, time, tx, intent: subject });

export function movementsOf({ entries, outside, tokens, vault }: Ledger): Movement[] {
  const stablecoins = stablecoinsIn(entries);
  const worth = (token: Address, amount: bigint) =>
    stablecoins.has(token) ? usdOf(amount < 0n ? -amount : amount, tokens[token]?.decimals ?? 0) : undefined;

  const payouts = (entry: RecordedAs<"Payment">): Movement[] => {
    const { token, header, ref, memo } = entry.intent;
    return entry.intent.payouts.map(({ payee, amount }, index) => ({
      kind: entry.tab ? "tab" : "payment",
      account: vault,
      token,
      grant: header.grant,
      party: payee,
      ref,
      memo,
      tab: entry.tab,
      ...placeOf(entry),
      ...(entry.paid[index]
        ? { status: "completed", change: -amount, usd: worth(token, amount) }
        : { status: "not paid", change: 0n, usd: 0n, asked: amount }),
    }));
  };

  const swap = (entry: RecordedAs<"Trade">, account: Address, sent: Leg, received: Leg): Movement => {
    const isBuy = stablecoins.has(sent.token);
    const [stock, against] = isBuy ? [received, sent] : [sent, received];
    const usd = worth(against.token, against.change);
    const { grant } = entry.intent.header;
    const kind = isBuy ? "buy" : "sale";
    return { kind, status: "completed", account, ...stock, against, usd, grant, ...placeOf(entry) };
  };

  /** What went into each tab, and has not come back. */
  const tabs = new Map<Address, { funding: Movement; out: bigint }>();
  const fund = (funding: Movement): Movement => {
    if (funding.tab) tabs.set(funding.tab, { funding, out: (tabs.get(funding.tab)?.out ?? 0n) - funding.change });
    return funding;
  };

  // Anyone can send tokens to a tab. What comes back beyond its funding is a deposit, and lowers nobody's spending.
  const close = (entry: RecordedAs<"TabClosed">): Movement[] => {
    const [{ tab, returned }, known] = [entry, tabs.get(entry.tab)];
    if (!known) return [];
    const [{ token, grant, party }, refund] = [known.funding, min(returned, known.out)];
    known.out -= refund;
    const back = (change: bigint) => ({
      ...placeOf(entry),
      intent: undefined,
      account: vault,
      token,
      tab,
      change,
      usd: worth(token, change),
    });
    const movements: Movement[] = [
      { ...back(refund), kind: "tab", status: "refunded", grant, party },
      { ...back(returned - refund), kind: "deposit", status: "completed", party: tab },
    ];
    return movements.filter(({ change }) => change > 0n);
  };

  const ofEntry = (entry: Recorded): Movement[] => {
    if (entry.kind === "Payment" && entry.reasons.length === 0) return payouts(entry).map(fund);
    if (entry.kind === "TabClosed") return close(entry);
    if (entry.kind !== "Trade" || entry.spent + entry.received === 0n) return [];
    const { tokenIn, tokenOut } = entry.intent;
    return [swap(entry, vault, { token: tokenIn, change: -entry.spent }, { token: tokenOut, change: entry.received })];
  };

  // A wallet's swap follows its commit within minutes, while its settle may be amended much later.
  const ofWallets = new History(entries).commits.flatMap(({ wallet, entry, settles }) => {
    const settlement = settles.at(-1)?.settlement;
    if (!settlement || settlement.swapTx === zeroHash) return [];
    const { tokenIn, amountIn, tokenOut, amountOut, swapTx } = settlement;
    const movement = swap(entry, wallet, { token: tokenIn, change: -amountIn }, { token: tokenOut, change: amountOut });
    return { ...movement, tx: swapTx, block: Math.max(...settles.map(({ block }) => block)) };
  });

  const ofOutside = ({ kind, amount, ...move }: OutsideMove): Movement => ({
    ...move,
    kind: kind === "deposit" ? "deposit" : "withdrawal",
    status: kind === "loss" ? "unexplained" : "completed",
    account: vault,
    block: blockOf(move.position),
    change: amount,
    usd: worth(move.token, amount),
  });

  return [...entries.flatMap(ofEntry), ...ofWallets, ...outside.map(ofOutside)].sort(byPosition);
}

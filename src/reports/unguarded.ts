// The unguarded twin: a wallet with the same money and no mandate, which does whatever the same agents ask.
import type { Address, Hex } from "viem";
import { divideUp, dollars, min, roomUnder, sum } from "../core/amounts.ts";
import { type Decided, type Entry, isDecided } from "../core/entry.ts";
import { isPriced, outcomeOf } from "../core/reasons.ts";

export interface UnguardedStep {
  /** Running totals in micro-dollars, this entry included. */
  spent: bigint;
  twinSpent: bigint;
  /** How the twin differed at this entry, if it did. */
  remark?: string;
}

interface Outflow {
  /** The account and token that it comes out of. */
  purse: `${"vault" | "wallet"} ${Address}`;
  balance: bigint;
  asked: bigint;
  /** A commit counts as moved, as it does against the limits. */
  moved: bigint;
}

function outflowOf(decided: Decided): Outflow {
  if (decided.kind === "Payment") {
    const { token, payouts } = decided.intent;
    const amounts = payouts.map(({ amount }) => amount);
    const moved = sum(amounts.filter((_, index) => decided.paid[index]));
    return { purse: `vault ${token}`, balance: decided.funds.balance, asked: sum(amounts), moved };
  }
  const { fromWallet, tokenIn, amountIn } = decided.intent;
  const moved = decided.commit > 0 ? amountIn : decided.spent;
  return {
    purse: `${fromWallet ? "wallet" : "vault"} ${tokenIn}`,
    balance: decided.fundsIn.balance,
    asked: amountIn,
    moved,
  };
}

const worthOf = ({ usd }: Decided, { asked }: Outflow, amount: bigint): bigint =>
  amount === 0n ? 0n : divideUp(usd * amount, asked);

/** The micro-dollars that really went out on a decision. */
export function spentOn(decided: Decided): bigint {
  const outflow = outflowOf(decided);
  return worthOf(decided, outflow, outflow.moved);
}

/** The sales that were decided while sales were `free` or `ask`. They turn stock into dollars, and are not spending. */
export function freeSalesIn(entries: readonly Entry[]): Set<Entry> {
  const [free, stablecoins] = [new Set<Entry>(), new Set<Address>()];
  let areFree = false;
  for (const entry of entries) {
    if (entry.kind === "TokenClassified") stablecoins[entry.tokenKind === "stablecoin" ? "add" : "delete"](entry.token);
    if (entry.kind === "ConditionsSet") areFree = ["free", "ask"].includes(entry.conditions.sales);
    if (entry.kind === "Trade" && areFree && isPriced(entry.reasons) && stablecoins.has(entry.intent.tokenOut))
      free.add(entry);
  }
  return free;
}

const FREE_SALE = "A sale is not spending under this mandate, here or for the twin.";

function remarkOn(decided: Decided, isRepeat: boolean, taken: bigint, alone?: bigint): string | undefined {
  const outcome = outcomeOf(decided.reasons);
  if (!isPriced(decided.reasons)) return "The record gives this no price, so the twin is charged nothing for it.";
  if (isRepeat) return "The twin did this when it was first asked, and is not charged again.";
  if (alone !== undefined) {
    const earlier = alone > taken ? ` But for its earlier losses, it would have let ${dollars(alone)} go.` : "";
    return `The twin had only ${dollars(taken)} left for this, and spent that.${earlier}`;
  }
  if (outcome === "allowed") return undefined;
  return `The twin spent ${dollars(taken)}${outcome === "held" ? " without waiting for the owner" : ""}. Here, nothing moved.`;
}

/**
 * One step for each entry. The twin acts on each intent once, when it is first asked, and never spends more than it
 * would hold. It is not credited with what a refused trade would have bought.
 */
export function unguardedOf(entries: readonly Entry[]): UnguardedStep[] {
  const asked = new Set<Hex>();
  /** How much less than the real account the twin holds. */
  const behind = new Map<Outflow["purse"], bigint>();
  const freeSales = freeSalesIn(entries);
  let [spent, twinSpent] = [0n, 0n];
  return entries.map((entry) => {
    if (!isDecided(entry)) return { spent, twinSpent };
    const outflow = outflowOf(entry);
    const { purse, balance, moved } = outflow;
    const isRepeat = asked.has(entry.subject);
    asked.add(entry.subject);

    // A transfer or swap that failed here would have failed for the twin.
    const wanted = isRepeat || !isPriced(entry.reasons) ? 0n : entry.reasons.length === 0 ? moved : outflow.asked;
    const lag = behind.get(purse) ?? 0n;
    const taken = min(wanted, roomUnder(balance, lag));
    behind.set(purse, lag + taken - moved);
    if (freeSales.has(entry)) return { spent, twinSpent, remark: FREE_SALE };
    const takenUsd = worthOf(entry, outflow, taken);
    [spent, twinSpent] = [spent + spentOn(entry), twinSpent + takenUsd];
    const alone = taken < wanted ? worthOf(entry, outflow, min(wanted, balance)) : undefined;
    return { spent, twinSpent, remark: remarkOn(entry, isRepeat, takenUsd, alone) };
  });
}

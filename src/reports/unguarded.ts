// The unguarded twin: a wallet with the same money and no mandate, which does whatever the same agents ask.
import type { Address, Hex } from "viem";
import { divideUp, dollars, min, PAR, roomUnder, sum, usdOf } from "../core/amounts.ts";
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
  token: Address;
  balance: bigint;
  asked: bigint;
  /** A commit counts as moved, as it does against the limits. */
  moved: bigint;
}

interface Valuation {
  balance: bigint;
  /** In micro-dollars. */
  worth: (amount: bigint) => bigint;
}

function outflowOf(decided: Decided): Outflow {
  if (decided.kind === "Payment") {
    const { token, payouts } = decided.intent;
    const amounts = payouts.map(({ amount }) => amount);
    const moved = sum(amounts.filter((_, index) => decided.paid[index]));
    return { purse: `vault ${token}`, token, balance: decided.funds.balance, asked: sum(amounts), moved };
  }
  const { fromWallet, tokenIn, amountIn } = decided.intent;
  const moved = decided.commit > 0 ? amountIn : decided.spent;
  return {
    purse: `${fromWallet ? "wallet" : "vault"} ${tokenIn}`,
    token: tokenIn,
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

/** The balances and prices that the record last showed, for a decision that has none of its own. */
class LastSeen {
  readonly #balances = new Map<Outflow["purse"], bigint>();
  readonly #tokens = new Map<Address, { decimals: number; isStock: boolean }>();
  readonly #prices = new Map<Address, bigint>();

  add(entry: Entry): void {
    if (entry.kind === "TokenClassified") {
      if (entry.tokenKind === "none") this.#tokens.delete(entry.token);
      else this.#tokens.set(entry.token, { decimals: entry.decimals, isStock: entry.tokenKind !== "stablecoin" });
    }
    const holdings = "holdings" in entry ? entry.holdings : entry.kind === "WalletSet" ? entry.opening : [];
    for (const { token, vault, wallet } of holdings) {
      this.#balances.set(`vault ${token}`, vault.balance).set(`wallet ${token}`, wallet);
    }
    if (entry.kind === "Settled") {
      const { tokenIn, tokenOut } = entry.settlement;
      this.#balances.set(`wallet ${tokenIn}`, entry.balanceIn).set(`wallet ${tokenOut}`, entry.balanceOut);
    }
    if (!isDecided(entry) || !isPriced(entry.reasons)) return;
    const { purse, balance, moved } = outflowOf(entry);
    this.#balances.set(purse, roomUnder(balance, entry.kind === "Trade" ? entry.spent : moved));
    if (entry.kind !== "Trade") return;
    const { fromWallet, tokenIn, tokenOut } = entry.intent;
    this.#balances.set(`${fromWallet ? "wallet" : "vault"} ${tokenOut}`, entry.fundsOut.balance + entry.received);
    if (entry.quote.price > 0n)
      this.#prices.set(this.#tokens.get(tokenIn)?.isStock ? tokenIn : tokenOut, entry.quote.price);
  }

  /** Undefined where the record has never shown the token's price. */
  valuationOf({ purse, token }: Outflow): Valuation | undefined {
    const known = this.#tokens.get(token);
    const price = known?.isStock ? this.#prices.get(token) : PAR;
    if (!known || !price) return undefined;
    return { balance: this.#balances.get(purse) ?? 0n, worth: (amount) => usdOf(amount, known.decimals, price) };
  }
}

const NO_PRICE = "The record has no price for this token, so the twin's total leaves it out.";
const AS_LAST_SEEN = "That is by the last price and balance on the record.";
const FREE_SALE = "A sale is not spending under this mandate, here or for the twin.";

function remarkOn(decided: Decided, isRepeat: boolean, taken: bigint, alone?: bigint): string | undefined {
  const outcome = outcomeOf(decided.reasons);
  if (isRepeat) return "The twin did this when it was first asked, and is not charged again.";
  if (alone !== undefined) {
    const earlier = alone > taken ? ` But for its earlier losses, it would have let ${dollars(alone)} go.` : "";
    return `The twin had only ${dollars(taken)} left for this, and spent that.${earlier}`;
  }
  if (outcome === "allowed") return undefined;
  return `The twin spent ${dollars(taken)}${outcome === "held" ? " without waiting for approval" : ""}. Here, nothing moved.`;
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
  const seen = new LastSeen();
  let [spent, twinSpent] = [0n, 0n];
  return entries.map((entry) => {
    seen.add(entry);
    if (!isDecided(entry)) return { spent, twinSpent };
    const [outflow, hasPrice] = [outflowOf(entry), isPriced(entry.reasons)];
    const { purse, moved } = outflow;
    const valuation: Valuation | undefined = hasPrice
      ? { balance: outflow.balance, worth: (amount) => worthOf(entry, outflow, amount) }
      : seen.valuationOf(outflow);
    if (!valuation) return { spent, twinSpent, remark: NO_PRICE };
    const { balance, worth } = valuation;
    const isRepeat = asked.has(entry.subject);
    asked.add(entry.subject);

    // A transfer or swap that failed here would have failed for the twin.
    const wanted = isRepeat ? 0n : entry.reasons.length === 0 ? moved : outflow.asked;
    const lag = behind.get(purse) ?? 0n;
    const taken = min(wanted, roomUnder(balance, lag));
    behind.set(purse, lag + taken - moved);
    if (freeSales.has(entry)) return { spent, twinSpent, remark: FREE_SALE };
    [spent, twinSpent] = [spent + spentOn(entry), twinSpent + worth(taken)];
    const remark = remarkOn(entry, isRepeat, worth(taken), taken < wanted ? worth(min(wanted, balance)) : undefined);
    return { spent, twinSpent, remark: hasPrice || isRepeat ? remark : `${remark} ${AS_LAST_SEEN}` };
  });
}

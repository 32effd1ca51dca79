// Invariant 9, from a plain list of what left the Vault. It shares nothing with the model, the calendar included.
import { ok } from "node:assert";
import { type Address, zeroAddress } from "viem";
import { max, min, sum, usdOf } from "../../../src/core/amounts.ts";
import { periodAround } from "../../../src/core/calendar.ts";
import type { Decided, Entry } from "../../../src/core/entry.ts";
import { type Budget, NO_CONDITIONS, type Period, type Slice, type Zone } from "../../../src/core/terms.ts";
import type { Tally } from "./tally.ts";

export class Spending {
  /** What the meter has counted besides the total. */
  freeUsd = 0n;
  readonly #tally: Tally;
  #conditions = NO_CONDITIONS;
  /** Every zone that a budget has counted in. */
  readonly #zones = new Set<Zone>();
  readonly #budgets = new Map<number, readonly Budget[]>();
  readonly #parents = new Map<number, number>();
  readonly #tokens = new Map<Address, { isCoin: boolean; decimals: number }>();
  readonly #everListed = new Set<Address>();
  /** For each budget: each spend, and each figure that it was set with. */
  readonly #lines = new Map<string, { time: number; usd: bigint; isSeed: boolean; tab?: Address }[]>();

  constructor(tally: Tally) {
    this.#tally = tally;
  }

  follow(entry: Entry): void {
    if (entry.kind === "ConditionsSet") this.#conditions = entry.conditions;
    if (entry.kind === "GrantIssued") this.#parents.set(entry.id, entry.parent);
    if (entry.kind === "MandateSet") for (const payee of entry.mandate.payees) this.#everListed.add(payee);
    if (entry.kind === "PayeeAdded") this.#everListed.add(entry.payee);
    if (entry.kind === "TokenClassified") {
      this.#tokens.set(entry.token, { isCoin: entry.tokenKind === "stablecoin", decimals: entry.decimals });
    }
    if (entry.kind === "BudgetsSet") {
      this.#budgets.set(entry.grant, entry.budgets);
      for (const budget of entry.budgets.filter(({ endsAt }) => entry.time < endsAt)) {
        this.#linesOf(entry.grant, budget).push({ time: entry.time, usd: budget.spent, isSeed: true });
      }
    }
    if (entry.kind === "TabClosed") this.#credit(entry.tab, entry.usd, entry.time);
    if (this.#budgets.size > 0) this.#zones.add(this.#conditions.zone);
    if ((entry.kind === "Payment" || entry.kind === "Trade") && entry.reasons.length === 0)
      this.#spend(entry, entry.time);
  }

  #linesOf(grant: number, { slice, account, period }: Budget) {
    const key = [grant, slice, account, period].join();
    return this.#lines.get(key) ?? this.#lines.set(key, []).get(key)!;
  }

  /** With one zone, a credit counts only against what the tab charged in the running period. */
  #credit(tab: Address, usd: bigint, time: number): void {
    this.freeUsd += usd;
    for (const [key, lines] of this.#lines) {
      const since = this.#zones.size > 1 ? 0 : this.#startOf(key.split(",")[3] as Period, time);
      const charged = sum(lines.filter((line) => line.tab === tab && line.time >= since).map((line) => line.usd));
      if (charged > 0n) lines.push({ time, usd: -min(usd, charged), isSeed: false, tab });
    }
  }

  /** Each turn of a period is a turn in one of the zones, so what they all put in this period is surely in it. */
  #startOf = (period: Period, time: number): number =>
    Math.max(...[...this.#zones].map((zone) => periodAround(zone, period, time).startsAt));

  #spend(decided: Decided, time: number): void {
    const tab = decided.kind === "Payment" ? decided.tab : undefined;
    const charge = (slice: Slice, usd: bigint, account: Address = zeroAddress, grant = 0): void => {
      for (const budget of usd > 0n ? (this.#budgets.get(grant) ?? []) : []) {
        if (budget.slice === slice && budget.account === account) this.#check(grant, budget, usd, time, tab);
      }
    };
    let usd: bigint;
    if (decided.kind === "Payment") {
      const { decimals } = this.#tokens.get(decided.intent.token)!;
      const paid = decided.intent.payouts.filter((_, index) => decided.paid[index]);
      const usdIn = (payouts: typeof paid) => usdOf(sum(payouts.map(({ amount }) => amount)), decimals);
      for (const payout of paid) charge("payee", usdIn([payout]), payout.payee);
      charge("unlisted", usdIn(paid.filter(({ payee }) => !this.#everListed.has(payee))));
      usd = usdIn(paid);
    } else {
      const { intent, spent, quote } = decided;
      const { isCoin, decimals } = this.#tokens.get(intent.tokenIn)!;
      usd = usdOf(intent.fromWallet ? intent.amountIn : spent, decimals, isCoin ? undefined : quote.price);
      if (isCoin) charge("stock", usd, intent.tokenOut);
      else if (this.#conditions.sales !== "charged") {
        this.freeUsd += usd;
        return;
      }
    }
    charge("everything", usd);
    for (let grant = decided.intent.header.grant; grant > 0; grant = this.#parents.get(grant) ?? 0) {
      charge("grant", usd, zeroAddress, grant);
    }
  }

  #check(grant: number, budget: Budget, usd: bigint, time: number, tab?: Address): void {
    const lines = this.#linesOf(grant, budget);
    lines.push({ time, usd, isSeed: false, tab });
    const since = this.#startOf(budget.period, time);
    const spent = lines
      .filter((line) => line.time >= since)
      .reduce((total, line) => (line.isSeed ? max(total, line.usd) : total + line.usd), 0n);
    ok(spent <= budget.amount, `${spent} is spent of ${budget.amount} a ${budget.period} on ${budget.slice}.`);
    this.#tally.add(`charged/${budget.slice}`);
    if (spent === budget.amount) this.#tally.add("charged/to the last micro-dollar");
    if (lines.some((line) => line.time < since && !line.isSeed)) this.#tally.add(`renewed/${budget.period}`);
  }
}

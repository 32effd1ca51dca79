// Budgets by period, and their counters: docs/budgets.md.
import { type Address, zeroAddress } from "viem";
import { sum } from "../core/amounts.ts";
import type { Grounds } from "../core/entry.ts";
import type { Payment } from "../core/intent.ts";
import type { Budget, Period, Slice } from "../core/terms.ts";
import { nextTurn, type Turn } from "./calendar.ts";
import { roundedUp, worth } from "./dollars.ts";
import { type Grant, isUnlisted, lineOf, type ModelState, tokenOf } from "./state.ts";

/** Dollars on one slice of spending. `grant` is zero unless the slice is a grant. */
export interface Charge {
  slice: Slice;
  account: Address;
  grant: number;
  usd: bigint;
}

const sliceKey = ({ slice, account }: Pick<Budget, "slice" | "account">): string => `${slice}/${account}`;

export const counterKey = (grant: number, budget: Budget): string => `${grant}/${sliceKey(budget)}/${budget.period}`;

export const turnOf = (state: ModelState, period: Period, now: number): Turn =>
  nextTurn(state.conditions.zone, period, now, state.fixedTurns.get(period));

/** The budget as it stands: with what is spent in the running period, and that period's end. */
function standing(state: ModelState, grant: number, budget: Budget, now: number): Budget {
  const counter = state.counters.get(counterKey(grant, budget));
  const isRunning = counter !== undefined && now < counter.endsAt;
  return { ...budget, ...(isRunning ? counter : { spent: 0n, endsAt: turnOf(state, budget.period, now).at }) };
}

/** One grant's budgets as they stand, or with `grant` zero the mandate's. */
export const budgetsOf = (state: ModelState, grant: number, now: number): Budget[] =>
  [...(state.budgets.get(grant)?.values() ?? [])].flat().map((budget) => standing(state, grant, budget, now));

/** The budgets that a charge touches, as they stand, with the shortest period first. */
export const budgetsOn = (state: ModelState, charge: Omit<Charge, "usd">, now: number): Budget[] =>
  (state.budgets.get(charge.grant)?.get(sliceKey(charge)) ?? []).map((budget) =>
    standing(state, charge.grant, budget, now),
  );

const on = (slice: Slice, usd: bigint, account: Address = zeroAddress): Charge => ({ slice, account, grant: 0, usd });

/** What every spend is charged to: everything, the grant and its ancestors. */
export const commonCharges = (grant: Grant, usd: bigint): Charge[] => [
  on("everything", usd),
  ...lineOf(grant).map(({ id }) => ({ ...on("grant", usd), grant: id })),
];

export const buyCharge = (stock: Address, usd: bigint): Charge => on("stock", usd, stock);

/** Each payee's part, then that of the unlisted ones together, if there are any that may be paid. */
export function payoutCharges(state: ModelState, { token, payouts }: Pick<Payment, "token" | "payouts">): Charge[] {
  const usdOf = (amount: bigint): bigint => roundedUp(worth(amount, tokenOf(state, token).decimals));
  const unlisted = payouts.filter(({ payee }) => state.conditions.unlisted !== "denied" && isUnlisted(state, payee));
  return [
    ...payouts.map(({ payee, amount }) => on("payee", usdOf(amount), payee)),
    ...(unlisted.length > 0 ? [on("unlisted", usdOf(sum(unlisted.map(({ amount }) => amount))))] : []),
  ];
}

/** The first budget that the charges do not fit. */
export const firstExceeded = (state: ModelState, charges: readonly Charge[], now: number): Grounds["budget"] =>
  charges
    .flatMap((charge) =>
      budgetsOn(state, charge, now)
        .filter(({ spent, amount }) => spent + charge.usd > amount)
        .map((budget) => ({ ...budget, grant: charge.grant })),
    )
    .at(0);

export function chargeBudgets(state: ModelState, charges: readonly Charge[], now: number): void {
  for (const charge of charges) {
    for (const budget of budgetsOn(state, charge, now)) {
      state.counters.set(counterKey(charge.grant, budget), { spent: budget.spent + charge.usd, endsAt: budget.endsAt });
    }
  }
}

/** Replaces one grant's budgets, or the mandate's, and raises each counter to the figure that came with it. */
export function setBudgets(state: ModelState, grant: number, budgets: readonly Budget[], now: number): void {
  const bySlice = new Map<string, Budget[]>();
  for (const given of budgets) {
    bySlice.set(sliceKey(given), [...(bySlice.get(sliceKey(given)) ?? []), given]);
    state.periodsUsed.add(given.period);
    const { spent, endsAt } = standing(state, grant, given, now);
    if (now < given.endsAt && given.spent > spent) {
      state.counters.set(counterKey(grant, given), { spent: given.spent, endsAt });
    }
  }
  state.budgets.set(grant, bySlice);
}

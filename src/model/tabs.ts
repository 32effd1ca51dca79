// What a tab was charged, and what it gives back: docs/tabs.md.
import { type Address, getContractAddress, zeroAddress } from "viem";
import { min } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import type { Payment } from "../core/intent.ts";
import { budgetsOn, type Charge, counterKey } from "./budgets.ts";
import { roundedDown, worth } from "./dollars.ts";
import { type Grant, lineOf, type ModelState, type Tab, tokenOf } from "./state.ts";

/** The Covenant's first creation was its Vault. */
export const nextTabOf = ({ domain, tabs }: ModelState): Address =>
  getContractAddress({ from: domain.covenant, nonce: BigInt(tabs.size + 2) });

export const isLive = (tab: Tab, now: number): boolean =>
  tab.open && now < tab.expiresAt && tab.key === tab.grant.terms.key;

export function openTab(state: ModelState, address: Address, grant: Grant, payment: Payment, now: number): void {
  state.openTabs += 1;
  state.tabs.set(address, {
    grant,
    key: grant.terms.key,
    version: state.version,
    roster: state.approvers.roster,
    token: payment.token,
    payee: payment.payouts[0]?.payee ?? zeroAddress,
    expiresAt: now + BOUNDS.tabSeconds,
    open: true,
    chargedUsd: 0n,
    charges: new Map(),
  });
}

export function noteFunding(state: ModelState, tab: Tab, usd: bigint, charges: readonly Charge[], now: number): void {
  tab.chargedUsd += usd;
  for (const charge of charges) {
    for (const budget of budgetsOn(state, charge, now)) {
      const key = counterKey(charge.grant, budget);
      const earlier = tab.charges.get(key);
      const spent = usd + (earlier?.endsAt === budget.endsAt ? earlier.spent : 0n);
      tab.charges.set(key, { spent, endsAt: budget.endsAt });
    }
  }
}

/** The dollars that are credited when this much comes back. */
export const creditFor = (state: ModelState, tab: Tab, returned: bigint): bigint =>
  min(roundedDown(worth(returned, tokenOf(state, tab.token).decimals)), tab.chargedUsd);

export function closeTab(state: ModelState, tab: Tab, usd: bigint, now: number): void {
  if (tab.open) state.openTabs -= 1;
  tab.open = false;
  tab.chargedUsd -= usd;
  state.totalUsd -= usd;
  for (const grant of lineOf(tab.grant)) grant.spent -= usd;
  for (const [key, charge] of tab.charges) {
    const counter = state.counters.get(key);
    if (!counter || now >= charge.endsAt) continue;
    const back = min(usd, charge.spent, counter.spent);
    state.counters.set(key, { ...counter, spent: counter.spent - back });
    charge.spent -= back;
  }
}

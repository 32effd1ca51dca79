// What each entry changes. It follows the record, even where the model would have decided otherwise.
import { type Address, zeroAddress } from "viem";
import { sum } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import type { Decided, Entry, EntryHeader } from "../core/entry.ts";
import { isPriced, outcomeOf } from "../core/reasons.ts";
import { holdsOn } from "./decide.ts";
import { ONE_DOLLAR, roundedUp, worth } from "./dollars.ts";
import { isBuy } from "./market.ts";
import { basketKey, commitsOf, lineOf, mandateOf, nonceKey, outstanding, type State, tokenOf } from "./state.ts";
import { withSpend } from "./window.ts";

/** The amount that an allowed decision is charged for, and its dollars. */
function chargeOf(state: State, decided: Decided): { amount: bigint; usd: bigint } {
  const charge = (amount: bigint, token: Address, price: bigint) => ({
    amount,
    usd: roundedUp(worth(amount, tokenOf(state, token).decimals, price)),
  });
  if (decided.kind === "Payment") {
    const { payouts, token } = decided.intent;
    return charge(sum(payouts.map(({ amount }, index) => (decided.paid[index] ? amount : 0n))), token, ONE_DOLLAR);
  }
  const { intent, spent, quote } = decided;
  const price = isBuy(state, intent) ? ONE_DOLLAR : quote.price;
  return charge(intent.fromWallet ? intent.amountIn : spent, intent.tokenIn, price);
}

/** Whether the intent was held before, or would be now without an approval. Only then is an approval used up. */
function meetsHold(state: State, { intent, reasons, usd, subject, time }: Decided & EntryHeader): boolean {
  if (state.holds.has(subject)) return true;
  return isPriced(reasons) && Object.values(holdsOn(state, intent, usd, time)).includes(true);
}

function applyDecision(state: State, entry: Decided & EntryHeader): void {
  const { subject, time: now } = entry;
  const { header } = entry.intent;
  const outcome = outcomeOf(entry.reasons);
  if (outcome !== "held" && meetsHold(state, entry)) state.approvals.delete(subject);
  if (outcome !== "held") state.holds.delete(subject);
  else if (!state.holds.has(subject)) state.holds.set(subject, entry.reasons);
  const keptFor = state.nonces.get(nonceKey(header)) ?? subject;
  if (keptFor === subject) state.nonces.set(nonceKey(header), outcome === "held" ? subject : "used");
  if (outcome !== "allowed") return;

  const { amount, usd } = chargeOf(state, entry);
  if (amount === 0n) return;
  state.groups = withSpend(state.groups, now, usd);
  state.totalUsd += usd;
  const grant = state.grants.get(header.grant);
  for (const charged of grant ? lineOf(grant) : []) charged.spent += usd;

  if (entry.kind === "Payment") {
    if (mandateOf(state).repeatWindow > 0) state.lastPaidAt.set(basketKey(entry.intent), now);
  } else if (entry.intent.fromWallet) {
    const commit = {
      number: entry.commit,
      expiresAt: Math.min(header.deadline, now + BOUNDS.commitSeconds),
      tokenOut: entry.intent.tokenOut,
      isBuy: isBuy(state, entry.intent),
      usd,
      cancelled: false,
      settled: false,
    };
    const earlier = outstanding(commitsOf(state, state.roles.wallet), now).filter((each) => each.isBuy);
    state.commits.set(state.roles.wallet, [...earlier, commit]);
  }
}

function markCommit(state: State, wallet: Address, number: number, mark: "settled" | "cancelled"): void {
  const commit = commitsOf(state, wallet).find((each) => each.number === number);
  if (commit) commit[mark] = true;
}

function countRootGrant(state: State, key: Address, change: 1 | -1): void {
  state.rootGrants.set(key, (state.rootGrants.get(key) ?? 0) + change);
}

const CHANGES_OF_RULES = new Set<Entry["kind"]>([
  "MandateSet",
  "OwnerLimitsSet",
  "TokenClassified",
  "OracleSet",
  "RoleSet",
  "GuardDisabled",
]);

export function apply(state: State, entry: Entry): void {
  state.count = entry.number;
  if (CHANGES_OF_RULES.has(entry.kind)) state.version += 1;
  switch (entry.kind) {
    case "Created": {
      const { chainId, covenant, vault, owner, oracle, updater } = entry;
      state.domain = { chainId: Number(chainId), covenant };
      state.vault = vault;
      state.roles = { ...state.roles, owner, governor: owner, oracle, updater };
      break;
    }
    case "Payment":
    case "Trade":
      applyDecision(state, entry);
      break;
    case "Settled":
      markCommit(state, entry.wallet, entry.settlement.commit, "settled");
      break;
    case "Cancelled":
      markCommit(state, entry.wallet, entry.commit, "cancelled");
      break;
    case "MandateSet":
      state.mandate = entry.mandate;
      break;
    case "OwnerLimitsSet":
      state.ownerLimits = entry.limits;
      break;
    case "TokenClassified":
      state.tokens.set(entry.token, { kind: entry.tokenKind, decimals: entry.decimals });
      if (entry.tokenKind === "none") state.latched.delete(entry.token);
      break;
    case "OracleSet":
      state.roles = { ...state.roles, oracle: entry.oracle, updater: entry.updater };
      break;
    case "RoleProposed":
      state.proposed.set(entry.role, entry.account);
      break;
    case "RoleSet":
      state.roles = { ...state.roles, [entry.role]: entry.account };
      state.proposed.delete(entry.role);
      if (entry.role === "owner") state.proposed.delete("wallet");
      break;
    case "WalletSet":
      state.releasedAt.set(state.roles.wallet, entry.time);
      state.roles = { ...state.roles, wallet: entry.wallet };
      state.proposed.delete("wallet");
      if (entry.wallet !== zeroAddress) state.commits.set(entry.wallet, commitsOf(state, entry.wallet));
      break;
    case "GuardDisabled":
      state.disabledGuards.add(entry.guard);
      break;
    case "FreezeSet":
      state.frozenByOwner = entry.frozenByOwner;
      state.frozenByGuardian = entry.frozenByGuardian;
      break;
    case "GrantIssued": {
      const { id, parent, terms } = entry;
      state.grants.set(id, { id, parent: state.grants.get(parent), terms, spent: 0n, revoked: false });
      if (parent === 0) countRootGrant(state, terms.key, 1);
      break;
    }
    case "GrantRevoked": {
      const grant = state.grants.get(entry.id);
      if (!grant || grant.revoked) break;
      grant.revoked = true;
      if (!grant.parent) countRootGrant(state, grant.terms.key, -1);
      break;
    }
    case "ApprovalSet":
      state.approvals.set(entry.intent, { until: entry.until, version: state.version });
      break;
    case "DeficitLatched":
      state.latched.add(entry.token);
      break;
    case "DeficitCleared":
      state.latched.delete(entry.token);
      break;
    case "Declared":
    case "Acknowledged":
      break;
  }
}

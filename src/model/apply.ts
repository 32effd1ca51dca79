// What each entry changes. It follows the record, even where the model would have decided otherwise.
import { type Address, type Hex, zeroAddress } from "viem";
import { compareAddresses } from "../core/address.ts";
import { sum } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import type { Decided, Entry, EntryHeader, PaymentDecided } from "../core/entry.ts";
import type { Approval } from "../core/intent.ts";
import { isPriced, outcomeOf } from "../core/reasons.ts";
import type { Conditions, MandateTerms, Past } from "../core/terms.ts";
import { DAY } from "../core/time.ts";
import { nextTurnOf, tally, voteKey } from "./approvals.ts";
import { buyCharge, type Charge, chargeBudgets, commonCharges, payoutCharges, setBudgets, turnOf } from "./budgets.ts";
import { holdsOn } from "./decide.ts";
import { ONE_DOLLAR, roundedUp, worth } from "./dollars.ts";
import { isBuy, isFreeSale } from "./market.ts";
import { referenceKey, referenceOf } from "./references.ts";
import {
  basketKey,
  commitsOf,
  type Grant,
  isHoldEnded,
  lineOf,
  mandateOf,
  nameKey,
  nonceKey,
  outstanding,
  reachInForce,
  type ModelState,
  tokenOf,
} from "./state.ts";
import { closeTab, noteFunding, openTab } from "./tabs.ts";
import { liveGroups, withSpend } from "./window.ts";

/** The amount that an allowed decision is charged for, and its dollars. */
function chargeOf(state: ModelState, decided: Decided): { amount: bigint; usd: bigint } {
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

/** What an allowed decision is charged to, besides what all are. */
function ownCharges(state: ModelState, decided: Decided, usd: bigint): Charge[] {
  if (decided.kind === "Trade") return isBuy(state, decided.intent) ? [buyCharge(decided.intent.tokenOut, usd)] : [];
  const { token, payouts } = decided.intent;
  return payoutCharges(state, { token, payouts: payouts.filter((_, index) => decided.paid[index]) });
}

/** Gives the slices that it charged. */
function spend(state: ModelState, grant: Grant | undefined, entry: Decided & EntryHeader, usd: bigint): Charge[] {
  state.groups = withSpend(state.groups, entry.time, usd);
  if (entry.kind === "Trade" && isFreeSale(state, entry.intent)) return [];
  state.totalUsd += usd;
  if (!grant) return [];
  for (const charged of lineOf(grant)) charged.spent += usd;
  const charges = [...commonCharges(grant, usd), ...ownCharges(state, entry, usd)];
  chargeBudgets(state, charges, entry.time);
  return charges;
}

/** So that the same payment again is a repeat. */
function remember(state: ModelState, { intent, paid }: PaymentDecided, now: number): void {
  const window = mandateOf(state).repeatWindow;
  if (intent.tab === undefined && window > 0) state.lastPaid.set(basketKey(intent), { at: now, window });
  if (referenceOf(intent) === "") return;
  for (const { payee } of intent.payouts.filter((_, index) => paid[index])) {
    const key = referenceKey(payee, intent);
    state.references.set(key, (state.references.get(key) ?? 0) + 1);
  }
}

/** Whether the intent was held before, or would be now without an approval. Only then is an approval used up. */
function meetsHold(state: ModelState, { intent, reasons, usd, subject, time }: Decided & EntryHeader): boolean {
  if (state.holds.has(subject)) return true;
  return isPriced(reasons) && Object.values(holdsOn(state, intent, usd, time)).includes(true);
}

function forgetEndedHold(state: ModelState, hash: Hex): void {
  if (!isHoldEnded(state, hash)) return;
  state.holds.delete(hash);
  state.approvals.delete(hash);
}

function countVote(state: ModelState, { intent, by, until, repeats, turn }: Approval, now: number): void {
  const vote = { until, repeats, turn, version: state.version, roster: state.approvers.roster };
  forgetEndedHold(state, intent);
  state.approvals.set(intent, tally(state, intent, by, vote, now));
  state.votes.set(voteKey(intent, by), vote);
}

function applyDecision(state: ModelState, entry: Decided & EntryHeader): void {
  const { subject, time: now } = entry;
  const { header } = entry.intent;
  const outcome = outcomeOf(entry.reasons);
  const grant = state.grants.get(header.grant);
  forgetEndedHold(state, subject);
  if (outcome !== "held" && meetsHold(state, entry)) state.approvals.delete(subject);
  if (outcome !== "held") state.holds.delete(subject);
  else if (!state.holds.has(subject))
    state.holds.set(subject, { reasons: entry.reasons, grant, key: grant?.terms.key });
  state.nonces.add(nonceKey(header));
  if (outcome !== "allowed") return;

  const { amount, usd } = chargeOf(state, entry);
  const charges = amount === 0n ? [] : spend(state, grant, entry, usd);

  if (entry.kind === "Payment") {
    if (amount > 0n) remember(state, entry, now);
    if (entry.tab === undefined || !grant) return;
    if (entry.intent.tab === zeroAddress) openTab(state, entry.tab, grant, entry.intent, now);
    const tab = state.tabs.get(entry.tab);
    if (tab) noteFunding(state, tab, usd, charges, now);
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

function markCommit(state: ModelState, wallet: Address, number: number, mark: "settled" | "cancelled"): void {
  const commit = commitsOf(state, wallet).find((each) => each.number === number);
  if (commit) commit[mark] = true;
}

function countRootGrant(state: ModelState, key: Address, change: 1 | -1): void {
  state.rootGrants.set(key, (state.rootGrants.get(key) ?? 0) + change);
}

function changeGrant(
  state: ModelState,
  entry: Entry & { kind: "GrantRevoked" | "GrantEdited" | "GrantRotated" },
): void {
  const grant = state.grants.get(entry.id);
  if (!grant || grant.revoked) return;
  if (!grant.parent) countRootGrant(state, grant.terms.key, -1);
  if (entry.kind === "GrantRevoked") grant.revoked = true;
  else if (entry.kind === "GrantRotated") grant.terms = { ...grant.terms, key: entry.key };
  else {
    grant.terms = entry.terms;
    grant.editedByOwner ||= entry.by === state.roles.owner;
  }
  grant.keys.add(grant.terms.key);
  if (!grant.parent && !grant.revoked) countRootGrant(state, grant.terms.key, 1);
}

function setMandate(state: ModelState, mandate: MandateTerms): void {
  state.governed = state.roles.governor === state.roles.owner ? undefined : (state.governed ?? reachInForce(state));
  state.mandate = mandate;
  for (const payee of mandate.payees) state.everListed.add(payee);
}

function setConditions(state: ModelState, conditions: Conditions, now: number): void {
  for (const period of state.periodsUsed) state.fixedTurns.set(period, turnOf(state, period, now));
  state.conditions = conditions;
  state.freeSalesPermitted = false;
}

function setName(state: ModelState, account: Address, name: string): void {
  const key = nameKey(name);
  const former = state.lastNamed.get(key) ?? account;
  if (former !== account) {
    state.version += 1;
    if (nameKey(state.names.get(former) ?? "") === key) state.names.set(former, "");
  }
  if (name !== "") state.lastNamed.set(key, account);
  if (name !== "" || state.names.has(account)) state.names.set(account, name);
}

function handOver(state: ModelState, owner: Address): void {
  const accounts = state.approvers.accounts.map((account) => (account === state.roles.owner ? owner : account));
  state.approvers = { ...state.approvers, accounts };
  state.proposed.delete("wallet");
  state.freeSalesPermitted = false;
}

function importPast(state: ModelState, past: Past, now: number): void {
  state.roles = { ...state.roles, governor: past.governor, guardian: past.guardian };
  state.frozenByOwner = past.frozenByOwner;
  state.frozenByGuardian = past.frozenByGuardian;
  for (const guard of past.disabledGuards) state.disabledGuards.add(guard);
  for (const payee of past.delisted) state.everListed.add(payee);
  state.totalUsd = past.totalUsd;
  // Only the newest group can be joined, so only its opening matters.
  const groups = past.groups.map(({ endsAt, usd, actions }) => ({ latestAt: endsAt - DAY, usd, actions }));
  state.groups = liveGroups(
    groups.map((group) => ({ ...group, openedAt: past.newestOpenedAt })),
    now,
  );
  for (const grant of state.grants.values()) grant.spent = past.grantsSpent[grant.id - 1] ?? 0n;
}

/** Whether the owner or the governor could have written the entry, alone, before any past was imported. */
function isSetUp(entry: Entry): boolean {
  if (entry.kind === "RoleSet") return entry.role === "guardian";
  if (entry.kind === "WalletSet") return entry.wallet === zeroAddress;
  return !["Payment", "Trade", "Settled", "Cancelled", "Declared", "PastImported"].includes(entry.kind);
}

const CHANGES_OF_RULES = new Set<Entry["kind"]>([
  "MandateSet",
  "OwnerLimitsSet",
  "TokenClassified",
  "OracleSet",
  "RoleSet",
  "GuardDisabled",
  "ConditionsSet",
  "PastImported",
]);

export function apply(state: ModelState, entry: Entry): void {
  state.count = entry.number;
  state.last = entry;
  if (!isSetUp(entry)) state.creatingAt = undefined;
  if (CHANGES_OF_RULES.has(entry.kind)) state.version += 1;
  switch (entry.kind) {
    case "Created": {
      const { chainId, covenant, vault, owner, oracle, updater } = entry;
      state.domain = { chainId: Number(chainId), covenant };
      state.vault = vault;
      state.contractVersion = entry.contractVersion;
      state.creatingAt = entry.time;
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
      setMandate(state, entry.mandate);
      break;
    case "PayeeAdded":
      state.mandate = {
        ...mandateOf(state),
        payees: [...mandateOf(state).payees, entry.payee].toSorted(compareAddresses),
      };
      state.everListed.add(entry.payee);
      break;
    case "ConditionsSet":
      setConditions(state, entry.conditions, entry.time);
      break;
    case "BudgetsSet":
      setBudgets(state, entry.grant, entry.budgets, entry.time);
      break;
    case "FreeSalesPermitted":
      state.freeSalesPermitted = entry.permitted;
      if (entry.permitted || state.conditions.sales !== "free") break;
      state.conditions = { ...state.conditions, sales: "ask" };
      state.version += 1;
      break;
    case "Named":
      setName(state, entry.account, entry.name);
      break;
    case "PastImported":
      importPast(state, entry.past, entry.time);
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
      if (entry.role === "owner") handOver(state, entry.account);
      state.roles = { ...state.roles, [entry.role]: entry.account };
      state.proposed.delete(entry.role);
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
      const { id, terms } = entry;
      const parent = state.grants.get(entry.parent);
      const origin = { keys: new Set([terms.key]), issuedBy: parent?.terms.key };
      state.grants.set(id, { id, parent, terms, spent: 0n, revoked: false, editedByOwner: false, ...origin });
      if (!parent) countRootGrant(state, terms.key, 1);
      break;
    }
    case "GrantRevoked":
    case "GrantEdited":
    case "GrantRotated":
      changeGrant(state, entry);
      break;
    case "ApprovalSet": {
      const [{ intent, until, time }, by] = [entry, state.roles.owner];
      countVote(state, { intent, by, until, repeats: 0, turn: nextTurnOf(state, intent, by, time) }, time);
      break;
    }
    case "Voted":
      countVote(state, entry, entry.time);
      break;
    case "Rejected":
      state.holds.delete(entry.intent);
      state.approvals.delete(entry.intent);
      break;
    case "ApproversSet":
      state.approvers = { accounts: entry.accounts, quorum: entry.quorum, roster: state.approvers.roster + 1 };
      break;
    case "TabClosed": {
      const tab = state.tabs.get(entry.tab);
      if (tab) closeTab(state, tab, entry.usd, entry.time);
      break;
    }
    case "SpendersSet":
      state.spenders = entry.spenders;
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

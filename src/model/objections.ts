// Why a Covenant would revert instead of writing an entry. Entries do not name their sender, so who may send what is
// mostly not checked here.
import { type Address, zeroAddress } from "viem";
import { BOUNDS } from "../core/bounds.ts";
import type { Decided, EntryBody } from "../core/entry.ts";
import { formOf, type Intent, isPayment } from "../core/intent.ts";
import { FOLLOWS, type Limits, type MandateTerms, NO_THRESHOLD } from "../core/terms.ts";
import { isApprover } from "./approvals.ts";
import { toBudgets, toConditions, toName, toPayee, toSums } from "./objections/conditions.ts";
import { toEdit, toGrant, toGrantBudgets, toRevocation, toRotation } from "./objections/grants.ts";
import { toApprovers, toRejection, toTexts, toVote } from "./objections/holds.ts";
import { toPast } from "./objections/past.ts";
import { toClosing, toOpening, toTabPayment } from "./objections/tabs.ts";
import {
  commitsOf,
  isAscending,
  isKeyInUse,
  isListed,
  isOwnContract,
  isRevoked,
  mandateOf,
  outstanding,
  type ModelState,
  tokenOf,
} from "./state.ts";

const MOST_DECIMALS = 18;
const MOST_CANCELLED_BUYS = 16;

/** Each objection, and whether it holds. */
export type Objections = Record<string, boolean>;

const raised = (objections: Objections): string[] => Object.keys(objections).filter((text) => objections[text]);

/** Why an intent gets no decision at all. */
export function lackOfStanding(state: ModelState, intent: Intent, now: number): string[] {
  const grant = state.grants.get(intent.header.grant);
  if (!grant) return ["The intent's grant does not exist."];
  const { key } = grant.terms;
  return raised({
    "The intent's grant, or an ancestor, is revoked.": isRevoked(grant),
    "The paying key is the Guard's.": isPayment(intent) && key === mandateOf(state).guard,
    "The trading key is the oracle updater's.": !isPayment(intent) && key === state.roles.updater,
    "The commit is not the enrolled wallet's.": !isPayment(intent) && intent.fromWallet && key !== state.roles.wallet,
    ...(isPayment(intent) && { ...toTexts(intent), ...toTabPayment(state, intent, now) }),
  });
}

function toMovement(decided: Decided): Objections {
  const allowed = decided.reasons.length === 0;
  if (decided.kind === "Payment")
    return { "A payment that was not allowed paid out.": !allowed && decided.paid.includes(true) };
  const { intent, spent, received } = decided;
  const moved = spent > 0n || received > 0n;
  return {
    "The Vault swapped without an allowed decision of its own.": moved && (!allowed || intent.fromWallet),
    "The swap took more than its input.": spent > intent.amountIn,
    "The swap returned less than its minimum.": moved && received < intent.minOut,
  };
}

const toLimits = ({ perAction, perDay, total, approvalAbove, actionsPerDay }: Limits): Objections => ({
  "A dollar limit is out of bounds.": [perAction, perDay, total].some((usd) => usd > BOUNDS.usd),
  "The approval threshold is out of bounds.": approvalAbove > BOUNDS.usd && approvalAbove !== NO_THRESHOLD,
  "The count of actions is out of bounds.": actionsPerDay > BOUNDS.actionsPerDay,
});

function toMandate(state: ModelState, mandate: MandateTerms, now: number): Objections {
  const { expiry, oracleMaxAge, guard, payees, routers } = mandate;
  const tokens = mandate.tokens.map(({ token }) => token);
  return {
    ...toLimits(mandate.limits),
    "The expiry is past, or too far off.": expiry <= now || expiry > now + BOUNDS.lifetimeSeconds,
    "The repeat window is out of bounds.": mandate.repeatWindow > BOUNDS.repeatWindowSeconds,
    "The oracle age limit is out of bounds.":
      oracleMaxAge < BOUNDS.oracleAgeSeconds.least || oracleMaxAge > BOUNDS.oracleAgeSeconds.most,
    "The payees per payment are out of bounds.":
      mandate.payeesPerPayment < 1 || mandate.payeesPerPayment > BOUNDS.payeesPerPayment,
    "A stock's bounds are too wide.": mandate.tokens.some(
      ({ slippageBps, driftBps, positionCap }) =>
        slippageBps > BOUNDS.slippageBps || driftBps > BOUNDS.driftBps || positionCap > BOUNDS.usd,
    ),
    "A list is too long.": payees.length > BOUNDS.payees || routers.length > BOUNDS.routers,
    "A list is out of order, or has the zero address.": [tokens, payees, routers].some(
      (list) => !isAscending([zeroAddress, ...list]),
    ),
    "A listed token is not classified.": tokens.some((token) => tokenOf(state, token).kind === "none"),
    "A payee or router is a token, the Vault or the Covenant.": [...payees, ...routers].some(
      (address) => state.tokens.has(address) || isOwnContract(state, address),
    ),
    "The Guard's key has another role.": isKeyInUse(state, guard, "guard"),
  };
}

function toSettle(state: ModelState, wallet: Address, number: number, now: number): Objections {
  return {
    "The wallet has no such commit.": number < 1 || number > (commitsOf(state, wallet).at(-1)?.number ?? 0),
    "The wallet was released too long ago to settle.":
      wallet !== state.roles.wallet && now >= (state.releasedAt.get(wallet) ?? now) + BOUNDS.lateSettleSeconds,
  };
}

function toCancel(state: ModelState, wallet: Address, number: number, now: number): Objections {
  const commits = commitsOf(state, wallet);
  const latest = commits.at(-1);
  const buys = outstanding(commits, now).filter(({ isBuy }) => isBuy);
  return {
    "Only the latest commit can be cancelled, once, and not after it is settled.":
      latest?.number !== number || latest.cancelled || latest.settled,
    "Too many cancelled buys have yet to expire.": buys.length > MOST_CANCELLED_BUYS,
  };
}

function toFreeze(state: ModelState, entry: Extract<EntryBody, { kind: "FreezeSet" }>): Objections {
  const { owner, governor, guardian } = state.roles;
  return {
    "Nothing is frozen or lifted.":
      entry.frozenByOwner === state.frozenByOwner && entry.frozenByGuardian === state.frozenByGuardian,
    "Only the owner sets and lifts the owner's freeze.":
      entry.frozenByOwner !== state.frozenByOwner &&
      entry.by !== owner &&
      !(entry.frozenByOwner && isApprover(state, entry.by)),
    "Only the guardian sets the guardian's freeze, and only the governor lifts it.":
      entry.frozenByGuardian !== state.frozenByGuardian && entry.by !== (entry.frozenByGuardian ? guardian : governor),
  };
}

function toKind(state: ModelState, entry: EntryBody, now: number): Objections {
  const { guard, payees, routers } = mandateOf(state);
  switch (entry.kind) {
    case "Created":
      return { "The owner is the oracle's updater.": entry.owner === entry.updater };
    case "Payment":
      return { ...toMovement(entry), ...toSums(state, entry, now), ...toOpening(state, entry) };
    case "Trade":
      return { ...toMovement(entry), ...toSums(state, entry, now) };
    case "Settled":
      return toSettle(state, entry.wallet, entry.settlement.commit, now);
    case "Cancelled":
      return toCancel(state, entry.wallet, entry.commit, now);
    case "Declared":
      return { "The wallet was never enrolled.": !state.commits.has(entry.wallet) };
    case "MandateSet":
      return toMandate(state, entry.mandate, now);
    case "OwnerLimitsSet":
      return toLimits(entry.limits);
    case "TokenClassified":
      return {
        "The token has too many decimals.": entry.decimals > MOST_DECIMALS,
        "Too many tokens are classified.": !state.tokens.has(entry.token) && state.tokens.size >= BOUNDS.tokens,
        "The token is a payee, a router, the Vault or the Covenant.":
          payees.includes(entry.token) || routers.includes(entry.token) || isOwnContract(state, entry.token),
      };
    case "OracleSet":
      return { "The updater's key has another role.": isKeyInUse(state, entry.updater, "updater") };
    case "RoleSet":
      return {
        "The account was not proposed.": entry.role !== "guardian" && entry.account !== state.proposed.get(entry.role),
        "The account is the owner already.": entry.role === "owner" && entry.account === state.roles.owner,
        "The owner's key has another role.": entry.role === "owner" && isKeyInUse(state, entry.account, "owner"),
      };
    case "WalletSet":
      return {
        "The wallet was not offered enrolment.":
          entry.wallet !== zeroAddress && entry.wallet !== state.proposed.get("wallet"),
        "The wallet that it replaces was not the enrolled one.": entry.previous !== state.roles.wallet,
      };
    case "GuardDisabled":
      return {
        "The key is not a working Guard's.":
          guard === zeroAddress || entry.guard !== guard || state.disabledGuards.has(guard),
      };
    case "FreezeSet":
      return toFreeze(state, entry);
    case "GrantIssued":
      return toGrant(state, entry.id, entry.parent, entry.terms, now);
    case "GrantRevoked":
      return toRevocation(state, entry.id, entry.by);
    case "GrantEdited":
      return toEdit(state, entry, now);
    case "GrantRotated":
      return toRotation(state, entry, now);
    case "BudgetsSet":
      return { ...toBudgets(entry.grant, entry.budgets), ...(entry.grant !== 0 && toGrantBudgets(state, entry, now)) };
    case "ConditionsSet":
      return toConditions(state, entry.conditions);
    case "PayeeAdded":
      return toPayee(state, entry.payee);
    case "Named":
      return toName(state, entry.account, entry.name);
    case "PastImported":
      return toPast(state, entry.past, now);
    case "DeficitLatched":
      return {
        "The token is not listed, or no longer classified.":
          !isListed(state, entry.token) || tokenOf(state, entry.token).kind === "none",
        "There is no new deficit.": state.latched.has(entry.token) || entry.funds.balance >= entry.funds.book,
      };
    case "ApproversSet":
      return toApprovers(state, entry);
    case "ApprovalSet":
      return { "With approvers named, an approval is a vote.": state.approvers.quorum > 0 };
    case "Voted":
      return toVote(state, entry, now);
    case "Rejected":
      return toRejection(state, entry);
    case "TabClosed":
      return toClosing(state, entry, now);
    case "SpendersSet":
      return { "A list is too long.": entry.spenders.length > BOUNDS.spenders };
    case "DeficitCleared":
    case "RoleProposed":
    case "Acknowledged":
    case "FreeSalesPermitted":
      return {};
  }
}

function needsVersion2(entry: EntryBody): boolean {
  switch (entry.kind) {
    case "Created":
    case "OracleSet":
      return entry.oracle === zeroAddress;
    case "Payment":
    case "Trade":
      if (entry.kind === "Payment" && formOf(entry.intent).type !== "Payment") return true;
      return entry.grounds !== undefined || entry.reasons.includes("OutsideHours");
    case "GrantIssued": {
      const { budget, perAction, expiry } = entry.terms;
      return budget === FOLLOWS.budget || perAction === FOLLOWS.perAction || expiry === FOLLOWS.expiry;
    }
    case "ConditionsSet":
    case "BudgetsSet":
    case "PayeeAdded":
    case "Named":
    case "FreeSalesPermitted":
    case "GrantEdited":
    case "GrantRotated":
    case "PastImported":
    case "ApproversSet":
    case "Voted":
    case "Rejected":
    case "TabClosed":
    case "SpendersSet":
      return true;
    default:
      return false;
  }
}

function toPlace(state: ModelState, entry: EntryBody): Objections {
  const { contractVersion } = entry.kind === "Created" ? entry : state;
  return {
    "A record has one creation, at its start.": (entry.kind === "Created") !== (state.count === 0),
    "Version 1 cannot write this entry.": contractVersion === 1 && needsVersion2(entry),
    "The edit before this entry lacks its budgets.":
      state.last?.kind === "GrantEdited" && (entry.kind !== "BudgetsSet" || entry.grant !== state.last.id),
  };
}

/** One sentence for each reason that the entry cannot come next. */
export function objectionsTo(state: ModelState, entry: EntryBody, now: number): string[] {
  return [
    ...raised(toPlace(state, entry)),
    ...(entry.kind === "Payment" || entry.kind === "Trade" ? lackOfStanding(state, entry.intent, now) : []),
    ...raised(toKind(state, entry, now)),
  ];
}

// Each failed rule in a sentence, with its figures and what to do.
import { type Address, formatUnits } from "viem";
import { dollars, min, PAR, percent, roomUnder, usdOf } from "../../core/amounts.ts";
import { nextOpening } from "../../core/calendar.ts";
import { isPayment } from "../../core/intent.ts";
import type { Cause, Reason } from "../../core/reasons.ts";
import { NO_THRESHOLD, PRICE_DECIMALS, RIGHTS } from "../../core/terms.ts";
import { listOf, plural } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { fitsOnceRenewed, lifetimeRoom, WAITS } from "./advice.ts";
import { approversInWords } from "../mandate/approvers.ts";
import { budgetStatus, eachPeriod, inZone, leftOf, zoneName } from "../mandate/budgets.ts";
import {
  amountOf,
  balanceOf,
  type Case,
  CAUSE_RULES,
  causesOf,
  type Draw,
  isCommit,
  overdrawn,
  partIn,
  payeesOf,
  portfolioUsd,
  positionIn,
  stablecoinsUsd,
  stockOf,
  tokenOut,
  tokensOf,
  unlistedIn,
} from "./case.ts";
import { spanInWords, spanOf } from "../mandate/conditions.ts";
import { agentName, amountInWords, nameOf, withNames } from "../name/names.ts";
import type { TokenState } from "../covenant/state.ts";

type Words = (facts: Case, stock: TokenState | undefined) => string;

const price = (value = 0n): string => dollars(usdOf(PAR, PRICE_DECIMALS, value));

const namesOf = ({ connection, state }: Case, addresses: Address[]): string =>
  listOf(addresses.map((address) => nameOf(withNames(connection, state), address)));

const whoApproves = ({ connection, state }: Case): string => approversInWords(connection, state) ?? "the owner";

function approval({ connection, state }: Case): string {
  const approvers = approversInWords(connection, state);
  return approvers ? `the approval of ${approvers}` : "the owner's approval";
}

const firstPaid = ({ repeatOf }: Case): string =>
  repeatOf ? ` at ${isoTime(repeatOf.time)}, in ${repeatOf.tx ?? `block ${repeatOf.block}`}` : "";

function orWait(facts: Case, reason: Reason): string {
  const time = WAITS[reason]?.(facts);
  return time === undefined ? "" : `wait until ${isoTime(time)}, or `;
}

function barredPayees(facts: Case): string {
  const { state, grant, intent } = facts;
  const payable = [...state.mandate.payees, ...unlistedIn(facts)];
  const reaches = (payee: Address) =>
    payable.includes(payee) && (grant.rights & RIGHTS.anyPayee || grant.payees.includes(payee));
  return namesOf(
    facts,
    payeesOf(intent).filter((payee) => !reaches(payee)),
  );
}

function overBudget({ connection, state }: Case, draw: Draw): string {
  const { budget, usd } = draw;
  const { name } = budgetStatus({ ...withNames(connection, state), tokens: state.tokens }, budget);
  const renewal = `It renews at ${inZone(state.conditions.zone, budget.endsAt)}${fitsOnceRenewed(draw) ? "" : ", but is too small for this even then"}.`;
  return `${dollars(usd)} is more than the ${dollars(leftOf(budget))} left of the ${dollars(budget.amount)} ${eachPeriod(budget.period)} for ${name}. ${budget.period === "life" ? "It never renews." : renewal}`;
}

const CAUSE_WORDS: Record<Cause, Words> = {
  Budget: (facts) =>
    overdrawn(facts)
      .map((draw) => overBudget(facts, draw))
      .join(" "),
  Hours: ({
    state: {
      conditions: { zone, openHours },
      now,
    },
  }) =>
    `Agents may act only from ${spanInWords(spanOf(openHours))}, ${zoneName(zone)} time. Wait until ${inZone(zone, nextOpening(zone, openHours, now))}.`,
  MarketClosed: (_, stock) =>
    `The market in ${stock?.symbol} is closed, and the mandate allows trades only while it is open. Wait for the open.`,
  Reserve: ({ state, usd }) =>
    `The Vault must keep a reserve of ${dollars(state.conditions.reserve)}, and ${dollars(usd)} of its ${dollars(stablecoinsUsd(state))} in stablecoins would leave less. Send less, or ask the owner to deposit.`,
  Share: ({ state, usd }, stock) =>
    `${dollars(usd)} on top of ${dollars(stock ? positionIn(stock) : 0n)} in ${stock?.symbol} is over ${percent(state.conditions.shareBps)} of the ${dollars(portfolioUsd(state))} portfolio.`,
  UnlistedCap: (facts) =>
    `${dollars(partIn(facts, "unlisted").usd)} is more than the ${dollars(facts.state.conditions.unlistedPerPayment)} that one payment may send to unlisted payees.`,
  UnlistedHeld: (facts) =>
    `A payment to an unlisted payee needs ${approval(facts)}, and the mandate does not list ${namesOf(facts, unlistedIn(facts))}.`,
  SaleHeld: (facts) => `Every sale needs ${approval(facts)}.`,
  NoSales: () => "The mandate allows no sales. Only the owner's side can change that.",
  NoReference: () =>
    "The mandate needs a reference, such as the invoice's number, on every payment. Give one as `ref`, or with --ref.",
  ReferenceUsed: (facts) =>
    `This reference was paid${firstPaid(facts)}. If it is really owed again, ask ${whoApproves(facts)} to approve it. If it is another invoice, give its own reference.`,
};

/** For a reason that a budget or a condition can give too: whether its own rule failed as well. */
const FAILS_BY_ITSELF: Partial<Record<Reason, (facts: Case, stock: TokenState | undefined) => boolean>> = {
  RightMissing: ({ grant, intent }) => (grant.rights & RIGHTS[isPayment(intent) ? "pay" : "trade"]) === 0,
  NotionalExceeded: ({ state, grant, usd }) => usd > min(state.limits.perAction, grant.perAction),
  BudgetExceeded: (facts) => facts.usd > lifetimeRoom(facts),
  InsufficientFunds: (facts) => amountOf(facts.intent) > balanceOf(facts),
  PositionLimit: ({ usd }, stock) => stock !== undefined && positionIn(stock) + usd > stock.positionCap,
  ApprovalRequired: ({ state, usd }) => usd > state.limits.approvalAbove,
};

const WORDS: Record<Reason, Words> = {
  Frozen: ({ state }) =>
    state.terms.frozenByOwner
      ? "The owner has frozen all spending, and only the owner can unfreeze it."
      : "The guardian has frozen all spending, and only the governor can unfreeze it.",
  MandateExpired: ({ state: { terms } }) =>
    `${terms.expiry === 0 ? "No mandate is set" : `The mandate expired at ${isoTime(terms.expiry)}`}. Ask the owner for a new one.`,
  GrantInactive: ({ grant }) => `Grant ${grant.id} expired at ${isoTime(grant.expiry)}. Ask for a new one.`,
  RightMissing: ({ grant, intent }) =>
    `Grant ${grant.id} may not ${isPayment(intent) ? "pay" : "trade"}. Ask for one that may.`,
  InvalidAmount: () =>
    "An amount is zero or reaches 2^128, or the payees are not in ascending order. Correct the intent.",
  IntentExpired: ({ intent }) => `The intent's deadline was ${isoTime(intent.header.deadline)}. Make a new one.`,
  AlreadyUsed: ({ intent: { header } }) =>
    `Nonce ${header.nonce} of grant ${header.grant} has had its decision. Check the record before asking again.`,
  StaleMandateVersion: ({ state, intent }) =>
    `The intent was made under version ${intent.header.mandateVersion} of the rules, and ${state.terms.version} is in force. Make a new one.`,
  GuardSignatureInvalid: ({ state }) =>
    state.guardDisabled
      ? "The Guard's key is disabled, so no payment passes. Ask the governor to name another."
      : "Every payment needs the Guard's signature over it, from the last 15 minutes. Ask the Guard for one.",
  TokenNotAllowed: (facts) =>
    `The mandate and grant ${facts.grant.id} do not allow ${isPayment(facts.intent) ? "paying in" : "a trade between"} ${namesOf(facts, tokensOf(facts.intent))}. \`status\` lists the tokens.`,
  PayeeNotAllowed: (facts) =>
    `The mandate and grant ${facts.grant.id} do not allow paying ${barredPayees(facts)}. Pay a listed payee, or ask the owner.`,
  RouterNotAllowed: ({ state }) =>
    `The router is not listed. The mandate lists ${listOf(state.mandate.routers) || "none"}.`,
  TooManyPayees: ({ state }) => `A basket may have ${plural(state.terms.payeesPerPayment, "payee")} at most. Split it.`,
  NotionalExceeded: ({ state, grant, usd }) =>
    `${dollars(usd)} is more than the ${dollars(min(state.limits.perAction, grant.perAction))} allowed for one action.`,
  DailyNotionalExceeded: (facts) => {
    const { limits, usage } = facts.state;
    return `${dollars(facts.usd)} is more than the ${dollars(roomUnder(limits.perDay, usage.dayUsd))} left of the ${dollars(limits.perDay)} for any 24 hours. Send less, or ${orWait(facts, "DailyNotionalExceeded")}ask the owner to raise the cap.`;
  },
  DailyCountExceeded: (facts) =>
    `The last 24 hours have had ${plural(facts.state.usage.dayActions, "action")}, of ${facts.state.limits.actionsPerDay} allowed. Either ${orWait(facts, "DailyCountExceeded")}ask the owner to raise the count.`,
  BudgetExceeded: ({ connection, state, grant, usd }) => {
    const { limits, usage } = state;
    const agent = agentName(withNames(connection, state), grant.id, grant.key);
    const total = roomUnder(limits.total, usage.totalUsd);
    const [room, budget] =
      total <= grant.room
        ? [total, `the mandate's ${dollars(limits.total)} total`]
        : [grant.room, `the budget of ${agent} and those above it`];
    return `${dollars(usd)} is more than the ${dollars(room)} left of ${budget}.`;
  },
  InsufficientFunds: (facts) =>
    `The ${isCommit(facts.intent) ? "wallet" : "Vault"} holds only ${amountInWords(facts.state, tokenOut(facts.intent), balanceOf(facts))}. Send less, or ask the owner to deposit.`,
  Deficit: ({ state }) => {
    const short = state.tokens.filter(({ deficitLatched, vault }) => deficitLatched || vault.balance < vault.book);
    const missing = short.map(({ address, vault }) =>
      amountInWords(state, address, roomUnder(vault.book, vault.balance)),
    );
    return `The Vault was found ${listOf(missing)} short of its books. The governor must look into it and run \`solvency --clear\`.`;
  },
  OracleStale: ({ state }, stock) =>
    stock?.quote
      ? `The price of ${stock.symbol} is from ${isoTime(stock.quote.observedAt)}, and may be ${state.terms.oracleMaxAge} seconds old at most. Wait for the updater.`
      : `The oracle has no price for ${stock?.symbol}. Wait for the updater.`,
  OracleHalted: (_, stock) => `Trading in ${stock?.symbol} is halted. Wait until it resumes.`,
  MultiplierChanged: (_, stock) =>
    `The multiplier of ${stock?.symbol} is no longer the posted ${formatUnits(stock?.quote?.multiplier ?? 0n, PRICE_DECIMALS)}, as after a split. Wait for the updater.`,
  SlippageTooLoose: (_, stock) =>
    `The minimum output must be within ${percent(stock?.slippageBps ?? 0)} of both the quote and the oracle's ${price(stock?.quote?.price)}, and so must the quote. Tighten it, or trade less.`,
  ClosedMarketDrift: (_, stock) =>
    `The market is closed, and the price may be over ${percent(stock?.driftBps ?? 0)} worse than the last close of ${price(stock?.quote?.lastClose)}. Wait for the open.`,
  PositionLimit: ({ usd }, stock) =>
    `${dollars(usd)} on top of ${dollars(stock ? positionIn(stock) : 0n)} in ${stock?.symbol} is over the position cap of ${dollars(stock?.positionCap ?? 0n)}.`,
  CommitOpen: ({ state: { commit } }) =>
    `Commit ${commit.number} is open until ${isoTime(commit.expiresAt)}. Settle or cancel it first.`,
  ApprovalRequired: (facts) => {
    const [{ usd }, { approvalAbove }] = [facts, facts.state.limits];
    return approvalAbove === NO_THRESHOLD
      ? `It was held, and still needs ${approval(facts)}.`
      : `${usd > approvalAbove ? `${dollars(usd)} is` : "When it was held, it was"} over the ${dollars(approvalAbove)} that may go without ${approval(facts)}.`;
  },
  Repeat: (facts) =>
    `The same payment was made${firstPaid(facts)}. If this is a second order, ask ${whoApproves(facts)} to approve it, or ask anew once the repeat window has passed.`,
  OutsideHours: () => "The time was outside the mandate's hours, or the market's. Ask again.",
};

export function explain(facts: Case): { reason: Reason; message: string }[] {
  const [causes, stock] = [causesOf(facts), stockOf(facts)];
  return facts.reasons.map((reason) => {
    const behind = causes.filter((cause) => CAUSE_RULES[cause].reason === reason).map((cause) => CAUSE_WORDS[cause]);
    const own = behind.length === 0 || FAILS_BY_ITSELF[reason]?.(facts, stock) ? [WORDS[reason]] : [];
    return { reason, message: [...own, ...behind].map((words) => words(facts, stock)).join(" ") };
  });
}

// The rules of docs/rules.md and docs/budgets.md. Nothing here changes the state.
import { type Address, type Hex, zeroAddress } from "viem";
import { BPS, sum } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import type { Basis, PaymentDecided } from "../core/entry.ts";
import { type Header, type Intent, isPayment, type Payment, type Trade } from "../core/intent.ts";
import { type Cause, CAUSES, isHold, type Reason, REASONS } from "../core/reasons.ts";
import { type Funds, NO_THRESHOLD } from "../core/terms.ts";
import { approvalOf } from "./approvals.ts";
import { buyCharge, type Charge, commonCharges, firstExceeded, payoutCharges } from "./budgets.ts";
import { isOpen } from "./calendar.ts";
import { roundedUp, worth } from "./dollars.ts";
import {
  type Failures,
  isBuy,
  isFreeSale,
  marketFailures,
  positionAfter,
  type Sums,
  type TradeFacts,
  worthOfTrade,
} from "./market.ts";
import { isUnreferenced, timesPaid } from "./references.ts";
import {
  basketKey,
  type Grant,
  hasRight,
  isAscending,
  isListed,
  isStablecoin,
  isStock,
  isUnlisted,
  isWaiting,
  limitsOf,
  lineOf,
  mandateOf,
  nonceKey,
  reachesPayee,
  reachesToken,
  type ModelState,
  termsInForce,
  tokenOf,
  usageOf,
} from "./state.ts";

export type ModelDecision = Basis;

/** Who asks, for which intent, and when. */
export interface Occasion {
  grant: Grant;
  hash: Hex;
  now: number;
}

/** What a payment is decided on that the Covenant does not itself remember. */
export interface PaymentFacts extends Pick<PaymentDecided, "funds" | "guardPass">, Sums {
  /** Whether the pass carries the Guard's signature over this intent, the rules hash and its own expiry. */
  guardSigned: boolean;
}

/** For each budget or condition that applies, whether it failed. */
type Causes = Partial<Record<Cause, boolean>>;

const REASON_OF: Record<Cause, Reason> = {
  Budget: "BudgetExceeded",
  Hours: "OutsideHours",
  MarketClosed: "OutsideHours",
  Reserve: "InsufficientFunds",
  Share: "PositionLimit",
  UnlistedCap: "NotionalExceeded",
  UnlistedHeld: "ApprovalRequired",
  SaleHeld: "ApprovalRequired",
  NoSales: "RightMissing",
  NoReference: "RightMissing",
  ReferenceUsed: "Repeat",
};

const isAmount = (amount: bigint): boolean => amount > 0n && amount < BOUNDS.amount;

const isShort = ({ balance, book }: Funds): boolean => balance < book;

export const mayUse = (state: ModelState, grant: Grant, token: Address): boolean =>
  isListed(state, token) && lineOf(grant).every(({ terms }) => reachesToken(terms, token));

export const mayPay = (state: ModelState, grant: Grant, payee: Address): boolean =>
  (mandateOf(state).payees.includes(payee) || (state.conditions.unlisted !== "denied" && isUnlisted(state, payee))) &&
  lineOf(grant).every(({ terms }) => reachesPayee(terms, payee));

/** A pass is four bytes of expiry, then a signature. */
export function splitPass(pass: Hex): { expiresAt: number; signature: Hex } | undefined {
  return pass.length < 10 ? undefined : { expiresAt: Number(pass.slice(0, 10)), signature: `0x${pass.slice(10)}` };
}

function passesGuard(state: ModelState, { guardPass, guardSigned }: PaymentFacts, now: number): boolean {
  const { guard } = mandateOf(state);
  if (guard === zeroAddress) return true;
  const expiresAt = splitPass(guardPass)?.expiresAt ?? 0;
  const isCurrent = now < expiresAt && expiresAt <= now + BOUNDS.guardSignatureSeconds;
  return guardSigned && isCurrent && !state.disabledGuards.has(guard);
}

function standingFailures(state: ModelState, header: Header, { grant, hash, now }: Occasion): Failures {
  return {
    Frozen: state.frozenByOwner || state.frozenByGuardian,
    MandateExpired: now >= mandateOf(state).expiry,
    GrantInactive: now >= termsInForce(state, grant).expiry,
    IntentExpired: now >= header.deadline,
    AlreadyUsed: state.nonces.has(nonceKey(header)) && !isWaiting(state, hash),
    StaleMandateVersion: header.mandateVersion !== state.version,
  };
}

/** An approval lifts every hold, but for a reference that has been paid more often than it names. */
function liftedBy(state: ModelState, intent: Intent, { hash, grant, now }: Occasion): (reason: Reason) => boolean {
  const approval = approvalOf(state, hash, grant, now);
  if (!approval) return () => false;
  const isUnnamed = isPayment(intent) && timesPaid(state, intent) > approval.repeats;
  return (reason) => isHold(reason) && !(reason === "Repeat" && isUnnamed);
}

function isRepeat(state: ModelState, payment: Payment, now: number): boolean {
  if (!isUnreferenced(payment)) return timesPaid(state, payment) > 0;
  const paid = state.lastPaid.get(basketKey(payment));
  const { repeatWindow } = mandateOf(state);
  if (!paid) return false;
  return now < paid.at + (state.contractVersion === 1 ? repeatWindow : Math.min(repeatWindow, paid.window));
}

function heldCauses(state: ModelState, intent: Intent): Causes {
  const { unlisted, sales } = state.conditions;
  return isPayment(intent)
    ? { UnlistedHeld: unlisted === "held" && intent.payouts.some(({ payee }) => isUnlisted(state, payee)) }
    : { SaleHeld: sales === "ask" && !isBuy(state, intent) };
}

/** The holds on an intent worth `usd`, before any approval lifts them. */
export function holdsOn(state: ModelState, intent: Intent, usd: bigint, now: number): Failures {
  const { approvalAbove } = limitsOf(state);
  const isOverThreshold = approvalAbove !== NO_THRESHOLD && usd > approvalAbove;
  return {
    ApprovalRequired: isOverThreshold || Object.values(heldCauses(state, intent)).includes(true),
    Repeat: isPayment(intent) && isRepeat(state, intent, now),
  };
}

/** An intent's dollars, and the rules of its own kind that need them. */
interface Priced {
  usd: bigint;
  failures: Failures;
  causes: Causes;
  /** Its charges besides the common ones. A free sale has none at all. */
  charges: Charge[] | "free";
  /** Where the reserve applies. */
  stablecoinsUsd?: bigint;
  /** Where the share applies. */
  portfolioUsd?: bigint;
}

export const reserveApplies = (state: ModelState, intent: Intent): boolean =>
  state.conditions.reserve > 0n && (isPayment(intent) || (!intent.fromWallet && isBuy(state, intent)));

export const shareApplies = (state: ModelState, trade: Trade, { price }: TradeFacts["quote"]): boolean =>
  state.conditions.shareBps > 0 && isBuy(state, trade) && price > 0n;

/** The rules on dollars that all intents share. */
function limitFailures(state: ModelState, { grant, now }: Occasion, { usd, charges }: Priced): Failures {
  const [limits, usage] = [limitsOf(state), usageOf(state, grant, now)];
  return {
    NotionalExceeded: usd > limits.perAction || usd > termsInForce(state, grant).perAction,
    DailyNotionalExceeded: usage.dayUsd + usd > limits.perDay,
    DailyCountExceeded: usage.dayActions + 1 > limits.actionsPerDay,
    BudgetExceeded: charges !== "free" && (usage.totalUsd + usd > limits.total || usd > usage.grantRoom),
    Deficit: state.latched.size > 0,
  };
}

function groundsOf(
  state: ModelState,
  intent: Intent,
  { grant, now }: Occasion,
  priced?: Priced,
): ModelDecision["grounds"] {
  const { zone, openHours, reserve } = state.conditions;
  const { usd = 0n, charges = "free", stablecoinsUsd, portfolioUsd } = priced ?? {};
  const budget = charges !== "free" && firstExceeded(state, [...commonCharges(grant, usd), ...charges], now);
  const failed: Causes = {
    Budget: Boolean(budget),
    Hours: !isOpen(zone, openHours, now),
    Reserve: stablecoinsUsd !== undefined && stablecoinsUsd < usd + reserve,
    ...(priced && { ...priced.causes, ...heldCauses(state, intent) }),
  };
  const causes = CAUSES.filter((cause) => failed[cause]);
  if (causes.length === 0 && !stablecoinsUsd && !portfolioUsd) return undefined;
  return { causes, stablecoinsUsd: stablecoinsUsd ?? 0n, portfolioUsd: portfolioUsd ?? 0n, ...(budget && { budget }) };
}

/** Adds the rules that all intents share. `price` is called only if the intent has dollars. */
function verdictOf(
  state: ModelState,
  intent: Intent,
  occasion: Occasion,
  form: Failures,
  price: () => Priced,
): ModelDecision {
  const { grant, hash, now } = occasion;
  const priced = form.InvalidAmount || form.TokenNotAllowed ? undefined : price();
  const grounds = groundsOf(state, intent, occasion, priced);
  const failures = [standingFailures(state, intent.header, occasion), form];
  const named = (grounds?.causes ?? []).map((cause) => REASON_OF[cause]);
  if (priced) {
    failures.push(priced.failures, limitFailures(state, occasion, priced), holdsOn(state, intent, priced.usd, now));
    if (isWaiting(state, hash)) named.push(...(state.holds.get(hash)?.reasons ?? []));
  }
  const failed = REASONS.filter((reason) => named.includes(reason) || failures.some((each) => each[reason]));
  const isLifted = liftedBy(state, intent, occasion);
  return {
    limits: limitsOf(state),
    usage: usageOf(state, grant, now),
    usd: priced?.usd ?? 0n,
    reasons: failed.filter((reason) => !isLifted(reason)),
    ...(grounds && { grounds }),
  };
}

const stablecoinsIn = (state: ModelState, intent: Intent, { grounds }: Sums): bigint | undefined =>
  reserveApplies(state, intent) ? (grounds?.stablecoinsUsd ?? 0n) : undefined;

export function decidePayment(
  state: ModelState,
  payment: Payment,
  occasion: Occasion,
  facts: PaymentFacts,
): ModelDecision {
  const { grant, now } = occasion;
  const payees = payment.payouts.map(({ payee }) => payee);
  const amounts = payment.payouts.map(({ amount }) => amount);
  const total = sum(amounts);
  const form = {
    RightMissing: !hasRight(termsInForce(state, grant), "pay"),
    InvalidAmount: !isAscending(payees) || !amounts.every(isAmount) || !isAmount(total),
    GuardSignatureInvalid: !passesGuard(state, facts, now),
    TokenNotAllowed: !mayUse(state, grant, payment.token) || !isStablecoin(state, payment.token),
    PayeeNotAllowed: !payees.every((payee) => mayPay(state, grant, payee)),
    TooManyPayees: payees.length > mandateOf(state).payeesPerPayment,
  };
  return verdictOf(state, payment, occasion, form, () => {
    const charges = payoutCharges(state, payment);
    const { unlistedPerPayment, requireReference } = state.conditions;
    return {
      usd: roundedUp(worth(total, tokenOf(state, payment.token).decimals)),
      failures: { InsufficientFunds: facts.funds.balance < total, Deficit: isShort(facts.funds) },
      causes: {
        UnlistedCap: charges.some(({ slice, usd }) => slice === "unlisted" && usd > unlistedPerPayment),
        NoReference: requireReference && isUnreferenced(payment),
        ReferenceUsed: timesPaid(state, payment) > 0,
      },
      charges,
      stablecoinsUsd: stablecoinsIn(state, payment, facts),
    };
  });
}

export function decideTrade(state: ModelState, trade: Trade, occasion: Occasion, facts: TradeFacts): ModelDecision {
  const { grant, now } = occasion;
  const pair = [trade.tokenIn, trade.tokenOut];
  const isPair = pair.some((token) => isStablecoin(state, token)) && pair.some((token) => isStock(state, token));
  const form = {
    RightMissing: !hasRight(termsInForce(state, grant), "trade"),
    InvalidAmount: ![trade.amountIn, trade.quotedOut, trade.minOut].every(isAmount),
    TokenNotAllowed: !isPair || !pair.every((token) => mayUse(state, grant, token)),
    RouterNotAllowed: !mandateOf(state).routers.includes(trade.router),
  };
  return verdictOf(state, trade, occasion, form, () => {
    const { marketHoursOnly, shareBps, sales } = state.conditions;
    const usd = roundedUp(worthOfTrade(state, trade, facts.quote.price).input);
    const portfolioUsd = shareApplies(state, trade, facts.quote) ? (facts.grounds?.portfolioUsd ?? 0n) : undefined;
    return {
      usd,
      failures: {
        InsufficientFunds: facts.fundsIn.balance < trade.amountIn,
        Deficit: !trade.fromWallet && (isShort(facts.fundsIn) || isShort(facts.fundsOut)),
        ...marketFailures(state, trade, facts, now),
      },
      causes: {
        MarketClosed: marketHoursOnly && now >= facts.quote.sessionEndsAt,
        Share:
          portfolioUsd !== undefined && positionAfter(state, trade, facts, now) * BPS > portfolioUsd * BigInt(shareBps),
        NoSales: sales === "never" && !isBuy(state, trade),
      },
      charges: isFreeSale(state, trade) ? "free" : isBuy(state, trade) ? [buyCharge(trade.tokenOut, usd)] : [],
      stablecoinsUsd: stablecoinsIn(state, trade, facts),
      portfolioUsd,
    };
  });
}

// The rules of docs/rules.md. Nothing here changes the state.
import { type Address, type Hex, zeroAddress } from "viem";
import { sum } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import type { Basis, PaymentDecided } from "../core/entry.ts";
import { type Header, type Intent, isPayment, type Payment, type Trade } from "../core/intent.ts";
import { REASONS } from "../core/reasons.ts";
import { type Funds, NO_THRESHOLD } from "../core/terms.ts";
import { roundedUp, worth } from "./dollars.ts";
import { type Failures, marketFailures, type TradeFacts, worthOfTrade } from "./market.ts";
import {
  basketKey,
  type Grant,
  hasRight,
  isAscending,
  isListed,
  isStablecoin,
  isStock,
  limitsOf,
  lineOf,
  mandateOf,
  nonceKey,
  reachesPayee,
  reachesToken,
  type State,
  tokenOf,
  usageOf,
} from "./state.ts";

export type Verdict = Basis;

/** Who asks, for which intent, and when. */
export interface Occasion {
  grant: Grant;
  hash: Hex;
  now: number;
}

/** What a payment is decided on that the Covenant does not itself remember. */
export interface PaymentFacts extends Pick<PaymentDecided, "funds" | "guardPass"> {
  /** Whether the pass carries the Guard's signature over this intent, the rules hash and its own expiry. */
  guardSigned: boolean;
}

const isAmount = (amount: bigint): boolean => amount > 0n && amount < BOUNDS.amount;

const isShort = ({ balance, book }: Funds): boolean => balance < book;

const mayUse = (state: State, grant: Grant, token: Address): boolean =>
  isListed(state, token) && reachesToken(grant.terms, token);

/** A pass is four bytes of expiry, then a signature. */
export function splitPass(pass: Hex): { expiresAt: number; signature: Hex } | undefined {
  return pass.length < 10 ? undefined : { expiresAt: Number(pass.slice(0, 10)), signature: `0x${pass.slice(10)}` };
}

function passesGuard(state: State, { guardPass, guardSigned }: PaymentFacts, now: number): boolean {
  const { guard } = mandateOf(state);
  if (guard === zeroAddress) return true;
  const expiresAt = splitPass(guardPass)?.expiresAt ?? 0;
  const isCurrent = now < expiresAt && expiresAt <= now + BOUNDS.guardSignatureSeconds;
  return guardSigned && isCurrent && !state.disabledGuards.has(guard);
}

function standingFailures(state: State, header: Header, { grant, hash, now }: Occasion): Failures {
  const keptFor = state.nonces.get(nonceKey(header));
  return {
    Frozen: state.frozenByOwner || state.frozenByGuardian,
    MandateExpired: now >= mandateOf(state).expiry,
    GrantInactive: lineOf(grant).some(({ terms }) => now >= terms.expiry),
    IntentExpired: now >= header.deadline,
    AlreadyUsed: keptFor !== undefined && keptFor !== hash,
    StaleMandateVersion: header.mandateVersion !== state.version,
  };
}

function isApproved(state: State, { hash, now }: Occasion): boolean {
  const approval = state.approvals.get(hash);
  return approval !== undefined && approval.version === state.version && now < approval.until;
}

/** The holds on an intent worth `usd`, before any approval lifts them. */
export function holdsOn(state: State, intent: Intent, usd: bigint, now: number): Failures {
  const { approvalAbove } = limitsOf(state);
  const paidAt = isPayment(intent) ? state.lastPaidAt.get(basketKey(intent)) : undefined;
  return {
    ApprovalRequired: approvalAbove !== NO_THRESHOLD && usd > approvalAbove,
    Repeat: paidAt !== undefined && now < paidAt + mandateOf(state).repeatWindow,
  };
}

/** Adds the rules that all intents share. `price` gives the dollars and the rules that need them. */
function verdictOf(
  state: State,
  intent: Intent,
  occasion: Occasion,
  form: Failures,
  price: () => { usd: bigint; failures: Failures },
): Verdict {
  const { grant, now } = occasion;
  const [limits, usage] = [limitsOf(state), usageOf(state, grant, now)];
  const verdict = (usd: bigint, ...groups: Failures[]): Verdict => {
    const all = [standingFailures(state, intent.header, occasion), form, ...groups];
    return { limits, usage, usd, reasons: REASONS.filter((reason) => all.some((failed) => failed[reason])) };
  };
  if (form.InvalidAmount || form.TokenNotAllowed) return verdict(0n);

  const { usd, failures } = price();
  const heldFor = Object.fromEntries((state.holds.get(occasion.hash) ?? []).map((reason) => [reason, true]));
  const holds = isApproved(state, occasion) ? [] : [heldFor, holdsOn(state, intent, usd, now)];
  return verdict(usd, failures, ...holds, {
    NotionalExceeded: usd > limits.perAction || lineOf(grant).some(({ terms }) => usd > terms.perAction),
    DailyNotionalExceeded: usage.dayUsd + usd > limits.perDay,
    DailyCountExceeded: usage.dayActions + 1 > limits.actionsPerDay,
    BudgetExceeded:
      usage.totalUsd + usd > limits.total || lineOf(grant).some(({ spent, terms }) => spent + usd > terms.budget),
    Deficit: state.latched.size > 0,
  });
}

export function decidePayment(state: State, payment: Payment, occasion: Occasion, facts: PaymentFacts): Verdict {
  const { grant, now } = occasion;
  const mandate = mandateOf(state);
  const payees = payment.payouts.map(({ payee }) => payee);
  const amounts = payment.payouts.map(({ amount }) => amount);
  const total = sum(amounts);
  const form = {
    RightMissing: !hasRight(grant.terms, "pay"),
    InvalidAmount: !isAscending(payees) || !amounts.every(isAmount) || !isAmount(total),
    GuardSignatureInvalid: !passesGuard(state, facts, now),
    TokenNotAllowed: !mayUse(state, grant, payment.token) || !isStablecoin(state, payment.token),
    PayeeNotAllowed: !payees.every((payee) => mandate.payees.includes(payee) && reachesPayee(grant.terms, payee)),
    TooManyPayees: payees.length > mandate.payeesPerPayment,
  };
  return verdictOf(state, payment, occasion, form, () => ({
    usd: roundedUp(worth(total, tokenOf(state, payment.token).decimals)),
    failures: { InsufficientFunds: facts.funds.balance < total, Deficit: isShort(facts.funds) },
  }));
}

export function decideTrade(state: State, trade: Trade, occasion: Occasion, facts: TradeFacts): Verdict {
  const { grant, now } = occasion;
  const pair = [trade.tokenIn, trade.tokenOut];
  const isPair = pair.some((token) => isStablecoin(state, token)) && pair.some((token) => isStock(state, token));
  const form = {
    RightMissing: !hasRight(grant.terms, "trade"),
    InvalidAmount: ![trade.amountIn, trade.quotedOut, trade.minOut].every(isAmount),
    TokenNotAllowed: !isPair || !pair.every((token) => mayUse(state, grant, token)),
    RouterNotAllowed: !mandateOf(state).routers.includes(trade.router),
  };
  return verdictOf(state, trade, occasion, form, () => ({
    usd: roundedUp(worthOfTrade(state, trade, facts.quote.price).input),
    failures: {
      InsufficientFunds: facts.fundsIn.balance < trade.amountIn,
      Deficit: !trade.fromWallet && (isShort(facts.fundsIn) || isShort(facts.fundsOut)),
      ...marketFailures(state, trade, facts, now),
    },
  }));
}

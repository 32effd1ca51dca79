// The facts of one decision: what it asks of each limit, and which budgets and conditions stand in its way.
import { type Address, zeroAddress } from "viem";
import { BPS, PAR, roomUnder, sum, usdOf } from "../../core/amounts.ts";
import { isWithinHours } from "../../core/calendar.ts";
import type { Grounds } from "../../core/entry.ts";
import { type Intent, isPayment } from "../../core/intent.ts";
import { type Cause, CAUSES, isPriced, type Reason } from "../../core/reasons.ts";
import type { Slice } from "../../core/terms.ts";
import { leftOf } from "../mandate/budgets.ts";
import type { Connection } from "../covenant/connection.ts";
import { budgetsAlong, type Grant, type OwnedBudget } from "../grant/grants.ts";
import { type State, type TokenState, tokenIn } from "../covenant/state.ts";

/** A decision, and the state to explain it by. */
export interface Case {
  connection: Connection;
  state: State;
  grant: Grant;
  intent: Intent;
  reasons: readonly Reason[];
  usd: bigint;
  /** When the same basket or reference was last paid, and in which transaction. */
  repeatOf?: { time: number; block: number; tx?: string };
  /** Those of its payees that were once listed, and so never count as unlisted. */
  delisted?: readonly Address[];
  /** The record's own account. A preview has none, and it is then worked out from the state. */
  grounds?: Pick<Grounds, "causes" | "budget">;
}

export const hasReference = (intent: Intent): boolean => isPayment(intent) && Boolean(intent.ref?.trim());
export const tokenOut = (intent: Intent): Address => (isPayment(intent) ? intent.token : intent.tokenIn);
export const tokensOf = (intent: Intent): Address[] =>
  isPayment(intent) ? [intent.token] : [intent.tokenIn, intent.tokenOut];
export const isCommit = (intent: Intent): boolean => !isPayment(intent) && intent.fromWallet;
export const payeesOf = (intent: Intent): Address[] =>
  isPayment(intent) ? intent.payouts.map(({ payee }) => payee) : [];
export const amountOf = (intent: Intent): bigint =>
  isPayment(intent) ? sum(intent.payouts.map(({ amount }) => amount)) : intent.amountIn;

export const stockOf = ({ state, intent }: Case): TokenState | undefined =>
  state.tokens.find(({ address, kind }) => kind !== "stablecoin" && tokensOf(intent).includes(address));

const isTrade = ({ intent, reasons }: Case): boolean => !isPayment(intent) && isPriced(reasons);
export const isSale = (facts: Case): boolean => isTrade(facts) && stockOf(facts)?.address === tokenOut(facts.intent);
export const isBuy = (facts: Case): boolean => isTrade(facts) && !isSale(facts);

/** Such a sale is neither checked against nor charged to the total or any budget. */
export const isFreeSale = (facts: Case): boolean =>
  isSale(facts) && ["free", "ask"].includes(facts.state.conditions.sales);

export function balanceOf({ state, intent }: Case): bigint {
  const token = tokenIn(state, tokenOut(intent));
  return (isCommit(intent) ? token?.wallet : token?.vault.balance) ?? 0n;
}

export const usdDown = (amount: bigint, decimals: number, price = PAR): bigint =>
  (amount * price) / 10n ** BigInt(decimals + 12);

export const positionIn = ({ vault, wallet, decimals, quote, pendingUsd }: TokenState): bigint =>
  usdOf(vault.balance + wallet, decimals, quote?.price ?? 0n) + pendingUsd;

export const stablecoinsUsd = ({ tokens }: State): bigint =>
  sum(
    tokens
      .filter(({ listed, kind }) => listed && kind === "stablecoin")
      .map(({ vault, decimals }) => usdDown(vault.balance, decimals)),
  );

export function portfolioUsd({ tokens, terms, now }: State): bigint {
  const priceOf = ({ kind, quote }: TokenState): bigint => {
    if (kind === "stablecoin") return PAR;
    return quote && !quote.halted && now < quote.observedAt + terms.oracleMaxAge ? quote.price : 0n;
  };
  const listed = tokens.filter((token) => token.listed);
  return sum(listed.map((token) => usdDown(token.vault.balance + token.wallet, token.decimals, priceOf(token))));
}

/** What the reserve leaves for this intent. Undefined where it does not apply. */
export function reserveRoom(facts: Case): bigint | undefined {
  const { state, intent } = facts;
  if (state.conditions.reserve === 0n || isSale(facts) || isCommit(intent)) return undefined;
  return roomUnder(stablecoinsUsd(state), state.conditions.reserve);
}

/** What the share of the portfolio leaves for this intent. Undefined where it does not apply. */
export function shareRoom(facts: Case): bigint | undefined {
  const [{ shareBps }, stock] = [facts.state.conditions, stockOf(facts)];
  if (shareBps === 0 || !isBuy(facts) || !stock?.quote) return undefined;
  return roomUnder((portfolioUsd(facts.state) * BigInt(shareBps)) / BPS, positionIn(stock));
}

/** The intent's payees that the rule on unlisted payees covers. */
export function unlistedIn({ connection, state, intent, delisted = [] }: Case): Address[] {
  if (state.conditions.unlisted === "denied") return [];
  const never = [zeroAddress, connection.covenant, connection.deployment.vault, ...state.everClassified, ...delisted];
  return payeesOf(intent).filter((payee) => !state.mandate.payees.includes(payee) && !never.includes(payee));
}

/** The part of an intent that falls in one slice: in base units of what goes out, and in dollars. */
export interface Part {
  amount: bigint;
  usd: bigint;
}

export function partIn(facts: Case, slice: Slice, account: Address = zeroAddress): Part {
  const { state, intent, usd } = facts;
  const whole = { amount: amountOf(intent), usd };
  if (slice === "everything" || slice === "grant") return whole;
  if (slice === "stock" && isBuy(facts) && stockOf(facts)?.address === account) return whole;
  if (slice === "stock" || !isPayment(intent)) return { amount: 0n, usd: 0n };
  const payees = slice === "payee" ? [account] : unlistedIn(facts);
  const amount = sum(intent.payouts.filter(({ payee }) => payees.includes(payee)).map((payout) => payout.amount));
  return { amount, usd: usdOf(amount, tokenIn(state, intent.token)?.decimals ?? 0) };
}

export interface Draw extends Part {
  budget: OwnedBudget;
}

/** What the intent asks of each budget that it touches, in the order that the contract tries them. */
export function drawsOf(facts: Case): Draw[] {
  if (!isPriced(facts.reasons) || isFreeSale(facts)) return [];
  const own = facts.state.budgets.map((budget) => ({ ...budget, grant: 0 }));
  const isOverall = ({ slice }: OwnedBudget) => slice === "everything";
  return [...own.filter(isOverall), ...budgetsAlong(facts.grant), ...own.filter((budget) => !isOverall(budget))]
    .map((budget) => ({ budget, ...partIn(facts, budget.slice, budget.account) }))
    .filter(({ amount }) => amount > 0n);
}

const sameBudget = (a: OwnedBudget, b: OwnedBudget): boolean =>
  a.slice === b.slice && a.account === b.account && a.grant === b.grant && a.period === b.period;

/** The budgets that it does not fit. The one that the record names comes first, with the record's figures. */
export function overdrawn(facts: Case): Draw[] {
  if (!facts.reasons.includes("BudgetExceeded")) return [];
  const short = drawsOf(facts).filter(({ budget, usd }) => usd > leftOf(budget));
  const recorded = facts.grounds?.budget;
  if (!recorded) return short;
  const { key } = budgetsAlong(facts.grant).find(({ grant }) => grant === recorded.grant) ?? {};
  const budget = { ...recorded, key };
  const others = short.filter((draw) => !sameBudget(draw.budget, budget));
  return [{ budget, ...partIn(facts, budget.slice, budget.account) }, ...others];
}

const isOver = (usd: bigint, room: bigint | undefined): boolean => room !== undefined && usd > room;

/** The reason that each cause gives, and whether it applies in this state. */
export const CAUSE_RULES: Record<Cause, { reason: Reason; applies: (facts: Case) => boolean }> = {
  Budget: { reason: "BudgetExceeded", applies: (facts) => overdrawn(facts).length > 0 },
  Hours: {
    reason: "OutsideHours",
    applies: ({ state: { conditions, now } }) => !isWithinHours(conditions.zone, conditions.openHours, now),
  },
  MarketClosed: {
    reason: "OutsideHours",
    applies: (facts) => needsOpenMarket(facts) && facts.state.now >= (stockOf(facts)?.quote?.sessionEndsAt ?? 0),
  },
  Reserve: { reason: "InsufficientFunds", applies: (facts) => isOver(facts.usd, reserveRoom(facts)) },
  Share: { reason: "PositionLimit", applies: (facts) => isOver(facts.usd, shareRoom(facts)) },
  UnlistedCap: {
    reason: "NotionalExceeded",
    applies: (facts) => partIn(facts, "unlisted").usd > facts.state.conditions.unlistedPerPayment,
  },
  UnlistedHeld: {
    reason: "ApprovalRequired",
    applies: (facts) => facts.state.conditions.unlisted === "held" && unlistedIn(facts).length > 0,
  },
  SaleHeld: { reason: "ApprovalRequired", applies: (facts) => facts.state.conditions.sales === "ask" && isSale(facts) },
  NoSales: { reason: "RightMissing", applies: (facts) => facts.state.conditions.sales === "never" && isSale(facts) },
  NoReference: {
    reason: "RightMissing",
    applies: ({ state, intent }) =>
      state.conditions.requireReference && isPayment(intent) && intent.tab === undefined && !hasReference(intent),
  },
  ReferenceUsed: { reason: "Repeat", applies: ({ intent }) => hasReference(intent) },
};

export const needsOpenMarket = (facts: Case): boolean => facts.state.conditions.marketHoursOnly && isTrade(facts);

/** Whether every request of this kind waits for the owner, however small. */
export const isAlwaysHeld = (facts: Case): boolean =>
  CAUSE_RULES.UnlistedHeld.applies(facts) ||
  CAUSE_RULES.SaleHeld.applies(facts) ||
  (facts.reasons.includes("Repeat") && hasReference(facts.intent));

/** The budgets and conditions behind the decision's reasons. */
export const causesOf = (facts: Case): Cause[] =>
  CAUSES.filter((cause) => {
    const { reason, applies } = CAUSE_RULES[cause];
    return facts.reasons.includes(reason) && (facts.grounds?.causes.includes(cause) ?? applies(facts));
  });

import { type Address, formatUnits } from "viem";
import { dollars, min, PAR, percent, roomUnder, sum, usdOf } from "../core/amounts.ts";
import { type Intent, isPayment } from "../core/intent.ts";
import { isHold, type Reason } from "../core/reasons.ts";
import { PRICE_DECIMALS, RIGHTS } from "../core/terms.ts";
import { listOf, plural } from "../core/text.ts";
import { isoTime } from "../core/time.ts";
import type { Connection } from "./connection.ts";
import type { Grant } from "./grants.ts";
import { amountInWords, nameOf } from "./names.ts";
import { type State, type TokenState, tokenIn } from "./state.ts";

/** A decision, and the state to explain it by. */
export interface Case {
  connection: Connection;
  state: State;
  grant: Grant;
  intent: Intent;
  reasons: readonly Reason[];
  usd: bigint;
  /** When the same basket was last paid, and in which transaction. */
  repeatOf?: { time: number; block: number; tx?: string };
}

const tokenOut = (intent: Intent): Address => (isPayment(intent) ? intent.token : intent.tokenIn);
const tokensOf = (intent: Intent): Address[] =>
  isPayment(intent) ? [intent.token] : [intent.tokenIn, intent.tokenOut];
const isCommit = (intent: Intent): boolean => !isPayment(intent) && intent.fromWallet;

const stockOf = ({ state, intent }: Case): TokenState | undefined =>
  state.tokens.find(({ address, kind }) => kind !== "stablecoin" && tokensOf(intent).includes(address));

const balanceOf = ({ state, intent }: Case): bigint => {
  const token = tokenIn(state, tokenOut(intent));
  return (isCommit(intent) ? token?.wallet : token?.vault.balance) ?? 0n;
};

const positionIn = ({ vault, wallet, decimals, quote, pendingUsd }: TokenState): bigint =>
  usdOf(vault.balance + wallet, decimals, quote?.price ?? 0n) + pendingUsd;

const price = (value = 0n): string => dollars(usdOf(PAR, PRICE_DECIMALS, value));

/** When enough of the last 24 hours will have passed out of the count for `usd` and `actions` more. */
function roomReturnsAt({ limits, usage, now }: State, usd: bigint, actions: number): number | undefined {
  let [time, dayUsd, dayActions] = [now, usage.dayUsd, usage.dayActions];
  const fits = () =>
    (usd === 0n || dayUsd + usd <= limits.perDay) && (actions === 0 || dayActions < limits.actionsPerDay);
  for (const group of usage.groups) {
    if (fits()) break;
    [time, dayUsd, dayActions] = [group.endsAt, dayUsd - group.usd, dayActions - group.actions];
  }
  return fits() ? time : undefined;
}

const WAITS: Partial<Record<Reason, (facts: Case) => number | undefined>> = {
  DailyNotionalExceeded: ({ state, usd }) => roomReturnsAt(state, usd, 0),
  DailyCountExceeded: ({ state }) => roomReturnsAt(state, 0n, 1),
  CommitOpen: ({ state }) => state.commit.expiresAt,
  Repeat: ({ state: { terms, now }, repeatOf }) => repeatOf && Math.max(repeatOf.time + terms.repeatWindow, now),
};

/** When the same request would pass if nothing else were spent. Undefined where waiting is not enough. */
export function retryAt(facts: Case): number | undefined {
  if (facts.reasons.length === 0) return undefined;
  const time = Math.max(...facts.reasons.map((reason) => WAITS[reason]?.(facts) ?? Infinity));
  return time < Math.min(facts.state.terms.expiry, facts.grant.expiry) ? time : undefined;
}

const CURED_BY_LESS: readonly Reason[] = [
  "NotionalExceeded",
  "DailyNotionalExceeded",
  "BudgetExceeded",
  "InsufficientFunds",
  "PositionLimit",
];

/** The largest such request that would be allowed now, without waiting for the owner. */
export function maxUsd(facts: Case): bigint {
  const { state, grant, intent, reasons } = facts;
  const { limits, usage } = state;
  const token = tokenIn(state, tokenOut(intent));
  const curable = reasons.every((reason) => isHold(reason) || CURED_BY_LESS.includes(reason));
  if (!token || !curable || usage.dayActions >= limits.actionsPerDay) return 0n;

  const stock = stockOf(facts);
  const funds = (balanceOf(facts) * (token.quote?.price ?? PAR)) / 10n ** BigInt(token.decimals + 12);
  return min(
    limits.perAction,
    limits.approvalAbove,
    grant.perAction,
    grant.room,
    roomUnder(limits.perDay, usage.dayUsd),
    roomUnder(limits.total, usage.totalUsd),
    funds,
    ...(stock && stock !== token ? [roomUnder(stock.positionCap, positionIn(stock))] : []),
  );
}

/** What the request would have taken out of a wallet that held the same money and had no mandate. */
export function unguardedUsd(facts: Case): bigint {
  const { state, intent } = facts;
  const token = tokenIn(state, tokenOut(intent));
  const amount = isPayment(intent) ? sum(intent.payouts.map((payout) => payout.amount)) : intent.amountIn;
  if (!token) return 0n;
  return usdOf(
    min(amount, balanceOf(facts)),
    token.decimals,
    token.kind === "stablecoin" ? PAR : (token.quote?.price ?? 0n),
  );
}

function orWait(facts: Case, reason: Reason): string {
  const time = WAITS[reason]?.(facts);
  return time === undefined ? "" : `wait until ${isoTime(time)}, or `;
}

function unlistedPayees({ connection, state, grant, intent }: Case): string {
  const reaches = (payee: Address) =>
    state.mandate.payees.includes(payee) && (grant.rights & RIGHTS.anyPayee || grant.payees.includes(payee));
  const payees = isPayment(intent) ? intent.payouts.map(({ payee }) => payee) : [];
  return listOf(payees.filter((payee) => !reaches(payee)).map((payee) => nameOf(connection, payee)));
}

const WORDS: Record<Reason, (facts: Case, stock: TokenState | undefined) => string> = {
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
  TokenNotAllowed: ({ connection, grant, intent }) =>
    `The mandate and grant ${grant.id} do not allow ${isPayment(intent) ? "paying in" : "a trade between"} ${listOf(tokensOf(intent).map((token) => nameOf(connection, token)))}. \`status\` lists the tokens.`,
  PayeeNotAllowed: (facts) =>
    `The mandate and grant ${facts.grant.id} do not allow paying ${unlistedPayees(facts)}. Pay a listed payee, or ask the owner.`,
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
  BudgetExceeded: ({ state: { limits, usage }, grant, usd }) => {
    const total = roomUnder(limits.total, usage.totalUsd);
    const [room, budget] =
      total <= grant.room
        ? [total, `the mandate's ${dollars(limits.total)} total`]
        : [grant.room, `the budget of grant ${grant.id} and those above it`];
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
  ApprovalRequired: ({ state: { limits }, usd }) =>
    `${usd > limits.approvalAbove ? `${dollars(usd)} is` : "When it was held, it was"} over the ${dollars(limits.approvalAbove)} that may go without the owner's approval.`,
  Repeat: (facts) =>
    `The same payment was made${facts.repeatOf ? ` at ${isoTime(facts.repeatOf.time)}, in ${facts.repeatOf.tx ?? `block ${facts.repeatOf.block}`}` : ""}. If this is a second order, ask the owner to approve it, or ask anew once the repeat window has passed.`,
};

/** Each failed rule in a sentence, with its figures. */
export const explain = (facts: Case): { reason: Reason; message: string }[] =>
  facts.reasons.map((reason) => ({ reason, message: WORDS[reason](facts, stockOf(facts)) }));

// What would pass in place of a request that did not: how much now, and when all of it.
import { min, PAR, roomUnder, usdOf } from "../../core/amounts.ts";
import { nextOpening } from "../../core/calendar.ts";
import { isHold, type Reason } from "../../core/reasons.ts";
import { nextOpenAt, sessionAt } from "../../core/market-hours.ts";
import { leftOf } from "../mandate/budgets.ts";
import {
  amountOf,
  balanceOf,
  type Case,
  type Draw,
  drawsOf,
  hasReference,
  isAlwaysHeld,
  isBuy,
  isFreeSale,
  needsOpenMarket,
  overdrawn,
  type Part,
  partIn,
  positionIn,
  reserveRoom,
  shareRoom,
  stockOf,
  tokenOut,
  usdDown,
} from "./case.ts";
import { type State, tokenIn } from "../covenant/state.ts";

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

/** What is left of the total and of the grants' budgets for life, none of which renews. */
export const lifetimeRoom = ({ state: { limits, usage }, grant }: Case): bigint =>
  min(roomUnder(limits.total, usage.totalUsd), grant.room);

export const fitsOnceRenewed = ({ budget, usd }: Draw): boolean => budget.period !== "life" && usd <= budget.amount;

function budgetsRenewAt(facts: Case): number | undefined {
  const short = overdrawn(facts);
  if (facts.usd > lifetimeRoom(facts) || !short.every(fitsOnceRenewed)) return undefined;
  return Math.max(facts.state.now, ...short.map(({ budget }) => budget.endsAt));
}

/** When each reason that time can cure ends for good. The hours come and go, so `retryAt` applies them last. */
export const WAITS: Partial<Record<Reason, (facts: Case) => number | undefined>> = {
  DailyNotionalExceeded: ({ state, usd }) => roomReturnsAt(state, usd, 0),
  DailyCountExceeded: ({ state }) => roomReturnsAt(state, 0n, 1),
  BudgetExceeded: budgetsRenewAt,
  CommitOpen: ({ state }) => state.commit.expiresAt,
  Repeat: ({ state: { terms, now }, intent, repeatOf }) =>
    repeatOf && !hasReference(intent) ? Math.max(repeatOf.time + terms.repeatWindow, now) : undefined,
  OutsideHours: ({ state }) => state.now,
  ClosedMarketDrift: (facts) => (needsOpenMarket(facts) ? facts.state.now : undefined),
};

/** The oracle knows only the running session, so later ones are taken from the exchange's calendar. */
function marketOpensAt(facts: Case, time: number): number {
  if (!needsOpenMarket(facts) || time < (stockOf(facts)?.quote?.sessionEndsAt ?? 0)) return time;
  const { open, endsAt } = sessionAt(time);
  // Where the oracle has closed a session that is running by the calendar, it is the oracle that decides.
  return open && endsAt !== sessionAt(facts.state.now).endsAt ? time : nextOpenAt(time);
}

/** When the same request would pass if nothing else were spent. Undefined where waiting is not enough. */
export function retryAt(facts: Case): number | undefined {
  const { state, grant, reasons } = facts;
  if (reasons.length === 0) return undefined;
  let time = Math.max(...reasons.map((reason) => WAITS[reason]?.(facts) ?? Infinity));
  while (time < Math.min(state.terms.expiry, grant.expiry)) {
    const open = marketOpensAt(facts, nextOpening(state.conditions.zone, state.conditions.openHours, time));
    if (open === time) return time;
    time = open;
  }
  return undefined;
}

const CURED_BY_LESS: readonly Reason[] = [
  "NotionalExceeded",
  "DailyNotionalExceeded",
  "BudgetExceeded",
  "InsufficientFunds",
  "PositionLimit",
];

/** The largest such request that would be allowed now, without waiting for the owner. A basket keeps its proportions. */
export function maxUsd(facts: Case): bigint {
  const { state, grant, intent, reasons } = facts;
  const { limits, usage, conditions } = state;
  const token = tokenIn(state, tokenOut(intent));
  const curable = reasons.every((reason) => isHold(reason) || CURED_BY_LESS.includes(reason));
  if (!token || !curable || isAlwaysHeld(facts) || usage.dayActions >= limits.actionsPerDay) return 0n;

  const stock = stockOf(facts);
  const whenPartIs = (room: bigint, { amount }: Part) =>
    amount === 0n ? undefined : (room * amountOf(intent)) / amount;
  const rooms = [
    limits.approvalAbove,
    grant.perAction,
    roomUnder(limits.perDay, usage.dayUsd),
    usdDown(balanceOf(facts), token.decimals, token.quote?.price),
    isFreeSale(facts) ? undefined : lifetimeRoom(facts),
    stock && isBuy(facts) ? roomUnder(stock.positionCap, positionIn(stock)) : undefined,
    reserveRoom(facts),
    shareRoom(facts),
    whenPartIs(conditions.unlistedPerPayment, partIn(facts, "unlisted")),
    ...drawsOf(facts).map((draw) => whenPartIs(leftOf(draw.budget), draw)),
  ];
  return min(limits.perAction, ...rooms.filter((room) => room !== undefined));
}

/** What the request would have taken out of a wallet that held the same money and had no mandate. */
export function unguardedUsd(facts: Case): bigint {
  const token = tokenIn(facts.state, tokenOut(facts.intent));
  if (!token) return 0n;
  const price = token.kind === "stablecoin" ? PAR : (token.quote?.price ?? 0n);
  return usdOf(min(amountOf(facts.intent), balanceOf(facts)), token.decimals, price);
}

// Objections to what docs/budgets.md adds: budgets, conditions, payees added one by one, and names.
import { type Address, stringToBytes, zeroAddress } from "viem";
import { BPS } from "../../core/amounts.ts";
import { BOUNDS } from "../../core/bounds.ts";
import type { Decided } from "../../core/entry.ts";
import { isPriced } from "../../core/reasons.ts";
import { type Budget, type Conditions, PERIODS, SLICES } from "../../core/terms.ts";
import { DAY, MINUTE } from "../../core/time.ts";
import { reserveApplies, shareApplies } from "../decide.ts";
import { portfolioOf, stablecoinsOf } from "../holdings.ts";
import type { Objections } from "../objections.ts";
import { isPayable, isStablecoin, mandateOf, type ModelState } from "../state.ts";

const MINUTES_IN_DAY = DAY / MINUTE;
const EVERY_WEEKDAY = 127;

/** The decoder puts U+FFFD, of three bytes, where the contract had as little as one byte that is not UTF-8. */
export const bytesOf = (text: string): Uint8Array => stringToBytes(text.replaceAll("\uFFFD", "?"));

const isRising = <T>(values: readonly T[]): boolean =>
  values.every((value, index) => index === 0 || (values[index - 1] as T) < value);

const sliceOf = ({ slice, account }: Budget): string => SLICES.indexOf(slice) + account.toLowerCase();

/** @param grant Zero for the mandate's. */
export function toBudgets(grant: number, budgets: readonly Budget[]): Objections {
  const slices = budgets.map(sliceOf);
  return {
    "There are too many budgets, in all or on one slice.":
      budgets.length > BOUNDS.budgets ||
      slices.some((slice, index) => slice === slices[index + BOUNDS.budgetsPerSlice]),
    "The budgets are out of order.": !isRising(budgets.map((each) => sliceOf(each) + PERIODS.indexOf(each.period))),
    "A budget is out of bounds.": budgets.some(({ amount, spent }) => amount > BOUNDS.usd || spent > BOUNDS.usd),
    "A budget's slice does not suit the list that it is in.": budgets.some(
      ({ slice }) => (slice === "grant") !== (grant !== 0),
    ),
    "A budget's account does not suit its slice.": budgets.some(
      ({ slice, account }) => (slice === "payee" || slice === "stock") === (account === zeroAddress),
    ),
  };
}

export function toConditions(state: ModelState, conditions: Conditions): Objections {
  const { zone, openHours, unlistedPerPayment, reserve, shareBps, sales } = conditions;
  const { weekdays, from, to } = openHours;
  const { least, most } = BOUNDS.offsetMinutes;
  const isOwnersChoice = state.roles.governor === state.roles.owner || state.freeSalesPermitted;
  return {
    "The zone is out of bounds, or its changes are out of order.":
      bytesOf(zone.name).length > BOUNDS.nameBytes ||
      zone.changes.length > BOUNDS.clockChanges ||
      [zone, ...zone.changes].some(({ offset }) => offset < least || offset > most) ||
      !isRising(zone.changes.map(({ since }) => since)),
    "The hours are empty or out of bounds.":
      weekdays !== 0 && (weekdays > EVERY_WEEKDAY || from >= MINUTES_IN_DAY || to > MINUTES_IN_DAY || from === to),
    "A condition is out of bounds.": unlistedPerPayment > BOUNDS.usd || reserve > BOUNDS.usd || shareBps > BPS,
    "A governor makes sales free without the owner's permit.":
      sales === "free" && state.conditions.sales !== "free" && !isOwnersChoice,
  };
}

export function toPayee(state: ModelState, payee: Address): Objections {
  const { payees } = mandateOf(state);
  return {
    "The payee is the zero address, a token, a tab, the Vault or the Covenant.": !isPayable(state, payee),
    "The payee is listed already.": payees.includes(payee),
    "A list is too long.": payees.length >= BOUNDS.payees,
  };
}

export function toName(state: ModelState, account: Address, name: string): Objections {
  const bytes = bytesOf(name);
  return {
    "The zero address cannot be named.": account === zeroAddress,
    "The name is too long, has a control character or an outer space, or starts with 0x.":
      bytes.length > BOUNDS.nameBytes || bytes.some((byte) => byte < 0x20 || byte === 0x7f) || /^0x|^ | $/i.test(name),
    "Too many addresses are named.": name !== "" && !state.names.has(account) && state.names.size >= BOUNDS.names,
  };
}

/** The two sums as far as the entry's own balances show them, and whether those are all that count. */
function sumsShown(state: ModelState, decided: Decided, now: number) {
  const listed = mandateOf(state).tokens.map(({ token }) => token);
  const [coin, { balance }] =
    decided.kind === "Payment" ? [decided.intent.token, decided.funds] : [decided.intent.tokenIn, decided.fundsIn];
  const stablecoins = {
    usd: stablecoinsOf(state, (token) => (token === coin ? balance : 0n)),
    isWhole: listed.filter((token) => isStablecoin(state, token)).length === 1,
  };
  if (decided.kind === "Payment") return { stablecoins };
  const balances = { [coin]: balance, [decided.intent.tokenOut]: decided.fundsOut.balance + decided.heldElsewhere };
  const portfolio = {
    usd: portfolioOf(
      state,
      (token) => balances[token] ?? 0n,
      () => decided.quote,
      now,
    ),
    isWhole: listed.length === 2 && state.roles.wallet === zeroAddress,
  };
  return { stablecoins, portfolio };
}

const belies = (usd: bigint, shown?: { usd: bigint; isWhole: boolean }): boolean =>
  shown !== undefined && (shown.isWhole ? usd !== shown.usd : usd < shown.usd);

/** The sums in a decision's grounds come from outside, so the model can only say where they cannot be true. */
export function toSums(state: ModelState, decided: Decided, now: number): Objections {
  const { stablecoinsUsd = 0n, portfolioUsd = 0n } = decided.grounds ?? {};
  const priced = isPriced(decided.reasons);
  const hasReserve = priced && reserveApplies(state, decided.intent);
  const hasShare = priced && decided.kind === "Trade" && shareApplies(state, decided.intent, decided.quote);
  const shown = hasReserve || hasShare ? sumsShown(state, decided, now) : undefined;
  return {
    "The grounds count stablecoins where no reserve applies.": !hasReserve && stablecoinsUsd > 0n,
    "The grounds count a portfolio where no share applies.": !hasShare && portfolioUsd > 0n,
    "The stablecoins in the grounds do not fit the entry's own balance.":
      hasReserve && belies(stablecoinsUsd, shown?.stablecoins),
    "The portfolio in the grounds does not fit the entry's own balances.":
      hasShare && belies(portfolioUsd, shown?.portfolio),
  };
}

// Between the mandate as owners keep it and the structs that the contract takes.
import { type Address, zeroAddress, zeroHash } from "viem";
import { compareAddresses } from "../core/address.ts";
import { formatUsd, max, parseUsd } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import { localTime, WEEKDAYS, zoneOf } from "../core/calendar.ts";
import {
  type Budget,
  type Conditions,
  type Limits,
  type MandateTerms,
  NO_CONDITIONS,
  NO_THRESHOLD,
  type Zone,
} from "../core/terms.ts";
import { DAY, isoTime, MINUTE, secondsOf } from "../core/time.ts";
import { splitSymbol } from "./catalogue.ts";
import { formatOf, isInUse, type Mandate, type MandateBudget } from "./file.ts";

const USUAL_PAYEES_PER_PAYMENT = 8;
const USUAL_ORACLE_AGE = 15 * MINUTE;

const ascending = (addresses: readonly Address[]): Address[] => [...new Set(addresses)].toSorted(compareAddresses);

export const limitsOf = (limits: Omit<Mandate["limits"], "expires">): Limits => ({
  perAction: parseUsd(limits.perActionUsd),
  perDay: parseUsd(limits.perDayUsd),
  total: parseUsd(limits.totalUsd),
  approvalAbove: limits.approvalAboveUsd === null ? NO_THRESHOLD : parseUsd(limits.approvalAboveUsd),
  actionsPerDay: limits.actionsPerDay,
});

export const limitsInDollars = (limits: Limits): Omit<Mandate["limits"], "expires"> => ({
  perActionUsd: formatUsd(limits.perAction),
  perDayUsd: formatUsd(limits.perDay),
  actionsPerDay: limits.actionsPerDay,
  totalUsd: formatUsd(limits.total),
  approvalAboveUsd: limits.approvalAbove === NO_THRESHOLD ? null : formatUsd(limits.approvalAbove),
});

/**
 * @param addresses Where the mandate's tickers, stablecoins and routers are on this chain.
 * @param current What is in force, for the fields that the mandate leaves out. All zero before the first.
 */
export function termsOf(
  mandate: Mandate,
  addresses: Record<"stocks" | "stablecoins" | "routers", readonly Address[]>,
  current: MandateTerms,
): MandateTerms {
  const { limits, trading, payments, guard } = mandate;
  const unbounded = { slippageBps: 0, driftBps: 0, positionCap: 0n };
  const stockBounds = trading && {
    slippageBps: trading.maxSlippageBps,
    driftBps: trading.maxClosedDriftBps,
    positionCap: parseUsd(trading.maxPositionUsd),
  };
  return {
    limits: limitsOf(limits),
    expiry: secondsOf(limits.expires),
    repeatWindow: payments?.repeatWindowSeconds ?? current.repeatWindow,
    oracleMaxAge: mandate.oracleMaxAgeSeconds ?? (current.oracleMaxAge || USUAL_ORACLE_AGE),
    payeesPerPayment: mandate.payeesPerPayment ?? (current.payeesPerPayment || USUAL_PAYEES_PER_PAYMENT),
    guard: guard === undefined ? current.guard : (guard?.address ?? zeroAddress),
    guardRules: guard === undefined ? current.guardRules : (guard?.rulesHash ?? zeroHash),
    tokens: ascending([...addresses.stablecoins, ...addresses.stocks]).map((token) => ({
      token,
      ...((addresses.stocks.includes(token) && stockBounds) || unbounded),
    })),
    payees: ascending(payments?.payees.map(({ address }) => address) ?? []),
    routers: ascending(addresses.routers),
  };
}

/** A budget without its counter. */
export type Allowance = Omit<Budget, "spent" | "endsAt">;

/** All that a mandate sets, besides names and grants. */
export interface Rules {
  terms: MandateTerms;
  conditions: Conditions;
  budgets: readonly Allowance[];
}

export const allowanceKey = ({ slice, account, period }: Omit<Allowance, "amount">): string =>
  `${slice} ${account} ${period}`;

/** The table runs a year past the expiry, so that the mandate's last periods end when they should. */
export const zoneFor = (name: string | undefined, now: number, expiry: number): Zone =>
  name && name !== "UTC"
    ? zoneOf(name, now, Math.min(expiry, now + BOUNDS.lifetimeSeconds) + 366 * DAY)
    : NO_CONDITIONS.zone;

/** Whether two zones' clocks agree from one time until another. */
export const clocksAgree = (a: Zone, b: Zone, from: number, to: number): boolean =>
  [from, ...[...a.changes, ...b.changes].map(({ since }) => since).filter((since) => from < since && since < to)].every(
    (time) => localTime(a, time) === localTime(b, time),
  );

const minutesOf = (clock: string): number => Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3));
const clockOf = (minutes: number): string =>
  [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");

export function conditionsOf({ limits, trading, payments, zone, hours, reserveUsd }: Mandate, now: number): Conditions {
  const unlisted = payments?.unlisted;
  return {
    zone: zoneFor(zone, now, secondsOf(limits.expires)),
    openHours: hours
      ? {
          weekdays: hours.days.reduce((bits, day) => bits | (1 << WEEKDAYS.indexOf(day)), 0),
          from: minutesOf(hours.from),
          to: minutesOf(hours.to),
        }
      : NO_CONDITIONS.openHours,
    marketHoursOnly: trading?.marketHoursOnly ?? false,
    requireReference: payments?.requireReference ?? false,
    unlisted: unlisted?.rule ?? "denied",
    unlistedPerPayment: unlisted ? (unlisted.perPaymentUsd ? parseUsd(unlisted.perPaymentUsd) : BOUNDS.usd) : 0n,
    reserve: parseUsd(reserveUsd ?? "0"),
    shareBps: trading?.maxShareBps ?? 0,
    sales: trading?.sales ?? "charged",
  };
}

export const budgetsOf = ({ budgets = [] }: Mandate, stockAt: (ticker: string) => Address): Allowance[] =>
  budgets.map((budget) => ({
    slice: budget.slice,
    account: budget.slice === "payee" ? budget.payee : budget.slice === "stock" ? stockAt(budget.ticker) : zeroAddress,
    period: budget.period,
    amount: parseUsd(budget.usd),
  }));

export interface Names {
  tokenAt: (address: Address) => { symbol: string; isStock: boolean } | undefined;
  payeeAt: (address: Address) => string;
}

/** The same fields, less those that are off. */
export const present = <Fields extends object>(fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;

export const nonEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

export function listedIn({ tokens }: MandateTerms, { tokenAt }: Names) {
  const listed = tokens.flatMap((listing) => {
    const token = tokenAt(listing.token);
    return token ? [{ ...listing, ...token, ...splitSymbol(token.symbol) }] : [];
  });
  const provider = listed.find(({ isStock }) => isStock)?.provider ?? "bstock";
  const stocks = listed
    .filter(({ isStock }) => isStock)
    .map((stock) => ({ ...stock, ticker: (stock.provider === provider && stock.ticker) || stock.symbol }));
  return { stocks, provider, stablecoins: listed.filter(({ isStock }) => !isStock) };
}

/** A budget in the file's form. One on a stock that is not listed has none. */
export function budgetOf(budget: Allowance, terms: MandateTerms, names: Names): MandateBudget | undefined {
  const { slice, account, period } = budget;
  const usd = formatUsd(budget.amount);
  if (slice === "payee") return { slice, payee: account, period, usd };
  if (slice !== "stock") return slice === "grant" ? undefined : { slice, period, usd };
  const stock = listedIn(terms, names).stocks.find(({ token }) => token === account);
  return stock && { slice, ticker: stock.ticker, period, usd };
}

/**
 * Rules in the file's form, less any that cannot apply to anything. A file has one set of bounds for all its stocks, so
 * where the contract's differ by stock, this gives the loosest.
 */
export function mandateOf(
  terms: MandateTerms,
  names: Names,
  { conditions = NO_CONDITIONS, budgets = [] }: Partial<Omit<Rules, "terms">> = {},
): Mandate {
  const { stocks, provider, stablecoins } = listedIn(terms, names);
  const { zone, openHours, unlisted, unlistedPerPayment, reserve, shareBps, sales, marketHoursOnly } = conditions;
  const payees = terms.payees.map((address) => ({ name: names.payeeAt(address), address }));
  const perPaymentUsd = unlistedPerPayment === BOUNDS.usd ? undefined : formatUsd(unlistedPerPayment);
  const days = WEEKDAYS.filter((_, index) => (openHours.weekdays >> index) & 1);
  const mandate: Mandate = {
    version: 1,
    limits: { ...limitsInDollars(terms.limits), expires: isoTime(terms.expiry) },
    trading:
      stocks.length === 0
        ? null
        : present({
            tickers: stocks.map(({ ticker }) => ticker).toSorted(),
            provider,
            maxSlippageBps: Math.max(...stocks.map(({ slippageBps }) => slippageBps)),
            maxClosedDriftBps: Math.max(...stocks.map(({ driftBps }) => driftBps)),
            maxPositionUsd: formatUsd(max(0n, ...stocks.map(({ positionCap }) => positionCap))),
            sales: sales === "charged" ? undefined : sales,
            maxShareBps: shareBps || undefined,
            marketHoursOnly: marketHoursOnly || undefined,
          }),
    payments:
      payees.length === 0 && unlisted === "denied"
        ? null
        : present({
            payees: payees.toSorted((a, b) => a.name.localeCompare(b.name)),
            repeatWindowSeconds: terms.repeatWindow,
            unlisted: unlisted === "denied" ? undefined : present({ rule: unlisted, perPaymentUsd }),
            requireReference: conditions.requireReference || undefined,
          }),
    stablecoins: stablecoins.map(({ symbol }) => symbol).toSorted(),
    routers: [...terms.routers],
    guard: terms.guard === zeroAddress ? null : { address: terms.guard, rulesHash: terms.guardRules },
    payeesPerPayment: terms.payeesPerPayment,
    oracleMaxAgeSeconds: terms.oracleMaxAge,
    zone: zone.name || undefined,
    hours: days.length > 0 ? { days, from: clockOf(openHours.from), to: clockOf(openHours.to) } : undefined,
    reserveUsd: reserve > 0n ? formatUsd(reserve) : undefined,
  };
  const inUse = budgets.flatMap((each) => budgetOf(each, terms, names) ?? []).filter((each) => isInUse(each, mandate));
  const whole = present({ ...mandate, budgets: nonEmpty(inUse) });
  return { ...whole, version: formatOf(whole) };
}

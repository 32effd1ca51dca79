// Between the mandate as owners keep it and the struct that the contract takes.
import { type Address, zeroAddress, zeroHash } from "viem";
import { compareAddresses } from "../core/address.ts";
import { formatUsd, max, parseUsd } from "../core/amounts.ts";
import { type Limits, type MandateTerms, NO_THRESHOLD } from "../core/terms.ts";
import { isoTime, MINUTE, secondsOf } from "../core/time.ts";
import { splitSymbol } from "./catalogue.ts";
import type { Mandate } from "./file.ts";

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

export interface Names {
  tokenAt: (address: Address) => { symbol: string; isStock: boolean } | undefined;
  payeeAt: (address: Address) => string;
}

/** A file has one set of bounds for all its stocks. Where the contract's differ by stock, this gives the loosest. */
export function mandateOf(terms: MandateTerms, { tokenAt, payeeAt }: Names): Mandate {
  const listed = terms.tokens.flatMap((listing) => {
    const token = tokenAt(listing.token);
    return token ? [{ ...listing, ...token, ...splitSymbol(token.symbol) }] : [];
  });
  const stocks = listed.filter(({ isStock }) => isStock);
  const provider = stocks[0]?.provider ?? "bstock";
  const payees = terms.payees.map((address) => ({ name: payeeAt(address), address }));
  return {
    version: 1,
    limits: { ...limitsInDollars(terms.limits), expires: isoTime(terms.expiry) },
    trading:
      stocks.length === 0
        ? null
        : {
            tickers: stocks.map((stock) => (stock.provider === provider && stock.ticker) || stock.symbol).toSorted(),
            provider,
            maxSlippageBps: Math.max(...stocks.map(({ slippageBps }) => slippageBps)),
            maxClosedDriftBps: Math.max(...stocks.map(({ driftBps }) => driftBps)),
            maxPositionUsd: formatUsd(max(0n, ...stocks.map(({ positionCap }) => positionCap))),
          },
    payments:
      payees.length === 0
        ? null
        : { payees: payees.toSorted((a, b) => a.name.localeCompare(b.name)), repeatWindowSeconds: terms.repeatWindow },
    stablecoins: listed.flatMap(({ isStock, symbol }) => (isStock ? [] : [symbol])).toSorted(),
    routers: [...terms.routers],
    guard: terms.guard === zeroAddress ? null : { address: terms.guard, rulesHash: terms.guardRules },
    payeesPerPayment: terms.payeesPerPayment,
    oracleMaxAgeSeconds: terms.oracleMaxAge,
  };
}

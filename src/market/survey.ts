import type { Address } from "viem";
import { InputError, messageOf } from "../core/errors.ts";
import { printable, quote } from "../core/text.ts";
import { isoTime } from "../core/time.ts";
import type { Provider } from "../mandate/file.ts";
import type { RwaApi } from "./binance/rwa.ts";
import { quotedSharePrice, sharePriceByOndo, sharesPerToken } from "./binance/share-price.ts";
import { tradingStatus } from "./binance/source.ts";
import { nextOpenAt, sessionAt } from "../core/market-hours.ts";
import { BSC, formatMultiplier, formatPrice, implausible, ONE, premiumBps, type Stock } from "./prices.ts";
import { knownStocks, type Scope, stocksCalled } from "./resolve.ts";
import { type OracleView, postedQuote, type ShownQuote, showQuote } from "./updater.ts";

/** What a source says of one token. Prices are for a whole token, except the share's own. */
interface Look {
  status: string;
  halted: boolean;
  price: bigint;
  multiplier: bigint;
  lastClose: bigint | undefined;
  sharePrice?: bigint;
}

/** Where a survey looks. Unlike a source for the oracle, it reports what it is told. */
export interface Lookout {
  name: string;
  now(): Promise<number>;
  look(stock: Stock, now: number): Promise<Look>;
}

export function binanceLookout(rwa: RwaApi, now: Lookout["now"]): Lookout {
  const byOndo = sharePriceByOndo(rwa);
  return {
    name: "binance",
    now,
    async look(stock, time) {
      const { open, lastCloseAt } = sessionAt(time);
      const [status, dynamic, lastClose] = await Promise.all([
        rwa.status(stock),
        rwa.price(stock),
        rwa.priceAt(stock, lastCloseAt).catch(() => undefined),
      ]);
      const sharePrice = quotedSharePrice(stock, dynamic, open) ?? (open ? await byOndo(stock, time) : undefined);
      const multiplier = sharesPerToken(stock, dynamic);
      return { ...tradingStatus(status, open), price: dynamic.tokenInfo.price, multiplier, lastClose, sharePrice };
    },
  };
}

/** An oracle's standing for a token, by the rules of the Covenant. */
export interface Halt {
  symbol: string;
  token: Address;
  /** False on a halt and on a stale or missing price. A closed market still trades, within the drift bound. */
  tradable: boolean;
  halted: boolean;
  stale: boolean;
  marketOpen: boolean;
  nextOpenAt: string;
  quote: ShownQuote | null;
}

export async function haltOf(view: OracleView, { symbol, address }: Pick<Stock, "symbol" | "address">): Promise<Halt> {
  const [now, posted] = await Promise.all([view.now(), postedQuote(view, address)]);
  const stale = posted.price === 0n || now >= posted.observedAt + view.maxAge;
  return {
    symbol,
    token: address,
    tradable: !posted.halted && !stale,
    halted: posted.halted,
    stale,
    marketOpen: now < posted.sessionEndsAt,
    nextOpenAt: isoTime(nextOpenAt(now)),
    quote: posted.price === 0n ? null : showQuote(posted),
  };
}

/** Looks at what an oracle holds, which needs no service but the chain. */
export const oracleLookout = (view: OracleView): Lookout => ({
  name: "oracle",
  now: () => view.now(),
  async look({ address }, now) {
    const posted = await postedQuote(view, address);
    if (posted.price === 0n) throw implausible("The oracle holds no price for it.");
    if (now >= posted.observedAt + view.maxAge)
      throw implausible(`The oracle's price dates from ${isoTime(posted.observedAt)}.`);
    return { ...posted, status: posted.halted ? "HALTED" : "TRADING" };
  },
});

/** One provider's token. Where it could not be read, `error` says why and the figures are null. */
export interface Offer {
  provider: Provider;
  symbol: string;
  address: Address;
  status: string;
  halted: boolean | null;
  tokenPrice: string | null;
  multiplier: string | null;
  pricePerShare: string | null;
  /** Over the share's own price, and over the token's price at the last close. */
  premiumBps: number | null;
  driftBps: number | null;
  error: string | null;
}

export interface Survey {
  ticker: string;
  chainId: number;
  at: string;
  source: string;
  marketOpen: boolean;
  /** The cheapest share first; then halted tokens; then those that could not be read. */
  providers: Offer[];
}

async function offerOf(stock: Stock, lookout: Lookout, now: number): Promise<Offer> {
  const token = { provider: stock.provider, symbol: stock.symbol, address: stock.address };
  try {
    const { status, halted, price, multiplier, lastClose, sharePrice } = await lookout.look(stock, now);
    if (price === 0n || multiplier === 0n) throw implausible("Its price or multiplier is zero.");
    const perShare = (price * ONE) / multiplier;
    return {
      ...token,
      status,
      halted,
      tokenPrice: formatPrice(price),
      multiplier: formatMultiplier(multiplier),
      pricePerShare: formatPrice(perShare),
      premiumBps: sharePrice ? premiumBps(perShare, sharePrice) : null,
      driftBps: lastClose ? premiumBps(price, lastClose) : null,
      error: null,
    };
  } catch (error) {
    const figures = { tokenPrice: null, multiplier: null, pricePerShare: null, premiumBps: null, driftBps: null };
    return { ...token, status: "UNKNOWN", halted: null, ...figures, error: printable(messageOf(error)) };
  }
}

const rank = ({ halted }: Offer): number => (halted === null ? 2 : Number(halted));

/** Compares every provider's token for a stock by the price of one share, on the deployment's chain or else on BSC. */
export async function surveyProviders(query: string, lookout: Lookout, scope: Scope = {}): Promise<Survey> {
  const chainId = scope.deployment?.chainId ?? BSC;
  const onChain = knownStocks(scope).filter((stock) => stock.chainId === chainId);
  const [ticker, another] = new Set(stocksCalled(query, onChain).map((stock) => stock.ticker));
  if (!ticker || another) {
    throw new InputError(
      "UNKNOWN_TICKER",
      `${quote(query)} names no one stock on chain ${chainId}. Look it up with "covenant resolve".`,
    );
  }
  const now = await lookout.now();
  const offers = await Promise.all(
    onChain.filter((stock) => stock.ticker === ticker).map((stock) => offerOf(stock, lookout, now)),
  );
  const providers = offers.toSorted((a, b) => rank(a) - rank(b) || Number(a.pricePerShare) - Number(b.pricePerShare));
  return { ticker, chainId, at: isoTime(now), source: lookout.name, marketOpen: sessionAt(now).open, providers };
}

/** Surveys the catalogue's tokens on BSC at Binance's prices, with no Covenant. */
export const surveyBinance = (query: string, rwa: RwaApi, catalogue?: Scope["catalogue"]): Promise<Survey> =>
  surveyProviders(
    query,
    binanceLookout(rwa, () => Promise.resolve(Math.floor(Date.now() / 1000))),
    { catalogue },
  );

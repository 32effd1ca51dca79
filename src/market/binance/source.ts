import { sameAddress } from "../../core/address.ts";
import { UnavailableError } from "../../core/errors.ts";
import type { Quote } from "../../core/terms.ts";
import { printable, quote } from "../../core/text.ts";
import { isoTime, MINUTE } from "../../core/time.ts";
import type { Catalogue } from "../../mandate/catalogue.ts";
import { sessionAt } from "../../core/market-hours.ts";
import { sharePriceOf } from "../chainlink.ts";
import {
  formatMultiplier,
  formatPrice,
  implausible,
  isNear,
  liveMultiplier,
  type Node,
  ONE,
  type PriceSource,
  type Reading,
  type Stock,
} from "../prices.ts";
import type { AssetStatus, RwaApi } from "./rwa.ts";
import type { SignedApi } from "./signed.ts";

/** How far, in basis points, two figures may differ and still confirm each other. */
const AGREE = { multipliers: 1n, apis: 200n, secondOpinion: 500n, unconfirmedMove: 2_000n };
const OLDEST_PRICE = 15 * MINUTE;

/** A status in a word, and whether it forbids trading. A code that is new to us counts as a halt. */
export function tradingStatus(
  { openState, marketStatus, reasonCode, reasonMsg }: AssetStatus,
  marketOpen: boolean,
): { status: string; halted: boolean } {
  const code = reasonCode || (openState ? "TRADING" : undefined);
  if (!code) throw new UnavailableError("NO_STATUS", "Binance gives no trading status. Try again later.");
  const normal = code === "TRADING" ? openState !== false || !marketOpen : code === "MARKET_CLOSED" && !marketOpen;
  return { status: printable(reasonMsg ? `${code}: ${reasonMsg}` : code), halted: !normal || marketStatus === "pause" };
}

/** Throws unless the figures fit each other and, where there is one, the price of the share itself. */
function checkPlausible(
  { price, lastClose, multiplier }: Reading,
  sharePrice: bigint | null | undefined,
  marketOpen: boolean,
): void {
  const prices = `The price $${formatPrice(price)} (last close $${formatPrice(lastClose)})`;
  if (price >= 2n * lastClose || lastClose >= 2n * price)
    throw implausible(`${prices} has doubled or halved, as if their units differed.`);
  const reference = sharePrice ? (sharePrice * multiplier) / ONE : undefined;
  if (reference && isNear(price, reference, AGREE.secondOpinion)) return;
  // While the market is shut the share stands still, and a token that drifts from it is what the oracle is there to show.
  if (reference && (marketOpen || !isNear(lastClose, reference, AGREE.secondOpinion))) {
    throw implausible(
      `${prices} does not fit the share's own price, which makes one token $${formatPrice(reference)}.`,
    );
  }
  if (!reference && !isNear(multiplier, ONE, AGREE.secondOpinion)) {
    throw implausible(
      `One token is ${formatMultiplier(multiplier)} shares, and no share price shows which of the two the price is for.`,
    );
  }
  if (!isNear(price, lastClose, AGREE.unconfirmedMove))
    throw implausible(`${prices} has moved over 20% with nothing to confirm it.`);
}

/** Asks the signed API once a round. The result gives the time of a token's price, once its listing and price are confirmed. */
function confirmer(signed: SignedApi, stocks: readonly Stock[]) {
  const chainId = stocks[0]?.chainId ?? 0;
  const providers = [...new Set(stocks.map(({ provider }) => provider))];
  const ask = () =>
    Promise.all([
      Promise.all(providers.map((provider) => signed.tokens(chainId, provider))),
      signed.prices(
        chainId,
        stocks.map(({ address }) => address),
      ),
    ]);
  let answers: ReturnType<typeof ask> | undefined;

  return async (stock: Stock, price: bigint): Promise<number> => {
    const [listings, prices] = await (answers ??= ask());
    const isIt = (row: { tokenContractAddress: string }) => sameAddress(row.tokenContractAddress, stock.address);
    if (listings[providers.indexOf(stock.provider)]?.find(isIt)?.underlyingTicker !== stock.ticker) {
      throw implausible(`Binance's signed API does not list ${stock.address} as ${stock.symbol}.`);
    }
    const { tokenPrice, tokenPriceUpdatedAt } = prices.find(isIt) ?? {};
    if (!tokenPrice || !tokenPriceUpdatedAt || !isNear(price, tokenPrice, AGREE.apis)) {
      throw implausible(`Binance's signed API does not confirm the price $${formatPrice(price)}.`);
    }
    return Math.floor(tokenPriceUpdatedAt / 1000);
  };
}

export interface BinanceSourceOptions {
  rwa: RwaApi;
  /** Null leaves listings unconfirmed, and dates each price from when it was read. */
  signed: SignedApi | null;
  node: Node;
  catalogue: Catalogue;
}

/** Prices from Binance's RWA API, checked against its signed API, the token itself and Chainlink. */
export function binanceSource({ rwa, signed, node, catalogue }: BinanceSourceOptions): PriceSource {
  return {
    name: "binance",
    round(stocks, now) {
      const session = sessionAt(now);
      const confirm = signed && confirmer(signed, stocks);

      async function read(stock: Stock, halted: boolean): Promise<Reading> {
        const feed = catalogue.feeds.find(
          ({ chainId, ticker }) => chainId === stock.chainId && ticker === stock.ticker,
        );
        const [{ ticker, tokenInfo, stockInfo }, lastClose, feedPrice, onChain] = await Promise.all([
          rwa.price(stock),
          rwa.priceAt(stock, session.lastCloseAt),
          feed && sharePriceOf(node, feed.address, now),
          stock.provider === "bstock" ? liveMultiplier(node, stock.address) : undefined,
        ]);
        if (ticker !== stock.ticker) throw implausible(`Binance says that ${stock.address} is ${quote(ticker)}.`);
        // The Covenant compares the posted multiplier with the token's own, to the last digit.
        const multiplier = onChain ?? tokenInfo.sharesMultiplier;
        if (multiplier === 0n || !isNear(tokenInfo.sharesMultiplier, multiplier, AGREE.multipliers)) {
          throw implausible(
            `Binance's multiplier is ${formatMultiplier(tokenInfo.sharesMultiplier)} and the token's is ${formatMultiplier(multiplier)}.`,
          );
        }
        const observedAt = Math.min(now, (await confirm?.(stock, tokenInfo.price)) ?? now);
        if (now - observedAt >= OLDEST_PRICE) throw implausible(`Binance's price dates from ${isoTime(observedAt)}.`);
        const reading = { price: tokenInfo.price, lastClose, multiplier, halted, observedAt };
        checkPlausible(reading, feedPrice ?? stockInfo?.price, session.open);
        return reading;
      }

      return async (stock: Stock, posted: Quote) => {
        const { halted } = tradingStatus(await rwa.status(stock), session.open);
        // A halt is when prices go missing, and it must not wait for one: the old price keeps its old date.
        return read(stock, halted).catch((error: unknown) => {
          if (halted && posted.price > 0n && !posted.halted) return { ...posted, halted };
          throw error;
        });
      };
    },
  };
}

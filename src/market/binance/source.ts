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
import { quotedSharePrice, sharePriceByOndo, sharesPerToken } from "./share-price.ts";
import type { SignedApi } from "./signed.ts";

/** How far, in basis points, two figures may differ and still confirm each other. */
const AGREE = { multipliers: 1n, apis: 200n, secondOpinion: 500n, unconfirmedMove: 2_000n };
const OLDEST_PRICE = 15 * MINUTE;

/** A status in a word, and whether it forbids trading. A code that is new to us counts as a halt. */
export function tradingStatus(
  { openState, marketStatus, reasonCode, reasonMsg }: AssetStatus,
  marketOpen: boolean,
): { status: string; halted: boolean } {
  const code = reasonCode || (openState ? "TRADING" : openState === false && "MARKET_CLOSED");
  if (!code) throw new UnavailableError("NO_STATUS", "Binance gives no trading status. Try again later.");
  const normal = code === "TRADING" ? openState !== false || !marketOpen : code === "MARKET_CLOSED" && !marketOpen;
  return { status: printable(reasonMsg ? `${code}: ${reasonMsg}` : code), halted: !normal || marketStatus === "pause" };
}

/** Throws unless the figures fit each other and, where there is one, the price of the share itself. */
function checkPlausible(
  { price, lastClose, multiplier }: Reading,
  sharePrice: bigint | undefined,
  marketOpen: boolean,
  isPerToken: boolean,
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
  if (!reference && !isPerToken && !isNear(multiplier, ONE, AGREE.secondOpinion)) {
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
    const [listed, priced] = [listings[providers.indexOf(stock.provider)]?.find(isIt), prices.find(isIt)];
    // Its list leaves many genuine tokens out, so a price is enough where the list does not say otherwise.
    if ((listed?.underlyingTicker ?? (priced && stock.ticker)) !== stock.ticker) {
      throw implausible(`Binance's signed API does not list ${stock.address} as ${stock.symbol}.`);
    }
    const { tokenPrice, tokenPriceUpdatedAt } = priced ?? {};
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

/** Prices from Binance's RWA API, checked against its signed API, the token itself, and Chainlink or Ondo. */
export function binanceSource({ rwa, signed, node, catalogue }: BinanceSourceOptions): PriceSource {
  const byOndo = sharePriceByOndo(rwa);
  return {
    name: "binance",
    round(stocks, now) {
      const session = sessionAt(now);
      const confirm = signed && confirmer(signed, stocks);

      async function read(stock: Stock, posted: Quote, halted: boolean): Promise<Reading> {
        const feed = catalogue.feeds.find(
          ({ chainId, ticker }) => chainId === stock.chainId && ticker === stock.ticker,
        );
        const [dynamic, lastClose, feedPrice, onChain] = await Promise.all([
          rwa.price(stock),
          rwa.priceAt(stock, session.lastCloseAt),
          feed && sharePriceOf(node, feed.address, now),
          stock.provider === "bstock" ? liveMultiplier(node, stock.address) : undefined,
        ]);
        const { ticker, tokenInfo } = dynamic;
        if (ticker !== stock.ticker) throw implausible(`Binance says that ${stock.address} is ${quote(ticker)}.`);
        // The Covenant compares the posted multiplier with the token's own, to the last digit.
        const stated = sharesPerToken(stock, dynamic);
        const multiplier = onChain ?? stated;
        if (multiplier === 0n || !isNear(stated, multiplier, AGREE.multipliers)) {
          throw implausible(
            `Binance's multiplier is ${formatMultiplier(stated)} and the token's is ${formatMultiplier(multiplier)}.`,
          );
        }
        const observedAt = Math.min(now, (await confirm?.(stock, tokenInfo.price)) ?? now);
        if (now - observedAt >= OLDEST_PRICE) throw implausible(`Binance's price dates from ${isoTime(observedAt)}.`);
        const reading = { price: tokenInfo.price, lastClose, multiplier, halted, observedAt };
        const sharePrice = feedPrice ?? quotedSharePrice(stock, dynamic, session.open) ?? (await byOndo(stock, now));
        // Binance documents the unit of Ondo's prices only. But a split leaves a whole token worth what it was.
        const isPerToken = stock.provider === "ondo" || isNear(reading.price, posted.price, AGREE.unconfirmedMove);
        checkPlausible(reading, sharePrice, session.open, isPerToken);
        return reading;
      }

      return async (stock: Stock, posted: Quote) => {
        const { halted } = tradingStatus(await rwa.status(stock), session.open);
        // A halt is when prices go missing, and it must not wait for one: the old price keeps its old date.
        return read(stock, posted, halted).catch((error: unknown) => {
          if (halted && posted.price > 0n && !posted.halted) return { ...posted, halted };
          throw error;
        });
      };
    },
  };
}

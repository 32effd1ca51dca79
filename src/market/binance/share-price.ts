// What Binance says of a share's own price, leaving out what it has only worked out from the token in question.
import { isAddress } from "viem";
import { HOUR } from "../../core/time.ts";
import { ONE, type Stock } from "../prices.ts";
import { type Dynamic, type ListRow, PROVIDER_OF_TYPE, type RwaApi } from "./rwa.ts";

const LIST_LIFE = HOUR;

/** How many shares one token is. An xStock's balances are multiplied already, whatever its reply says. */
export const sharesPerToken = ({ provider }: Stock, { tokenInfo }: Dynamic): bigint =>
  provider === "xstocks" ? ONE : tokenInfo.sharesMultiplier;

/** The share's price in a token's own reply. Off hours, Ondo's is the token's price divided by its multiplier. */
export const quotedSharePrice = (
  { provider }: Stock,
  { stockInfo }: Dynamic,
  marketOpen: boolean,
): bigint | undefined => (provider === "ondo" && !marketOpen ? undefined : stockInfo?.price || undefined);

/**
 * Returns a function that prices a share by Ondo's token for it, for the other providers: a bStock's reply has no share
 * price. It gives undefined where Ondo has no such token or no price, and the checks are then stricter.
 */
export function sharePriceByOndo(rwa: RwaApi): (stock: Stock, now: number) => Promise<bigint | undefined> {
  let list: { rows: (ListRow | null)[]; readAt: number } | undefined;

  async function read({ ticker, chainId }: Stock, now: number) {
    if (!list || now - list.readAt >= LIST_LIFE) list = { rows: await rwa.list(), readAt: now };
    const address = list.rows.find(
      (row) => row?.ticker === ticker && row.chainId === String(chainId) && PROVIDER_OF_TYPE[row.type] === "ondo",
    )?.contractAddress;
    if (!address || !isAddress(address, { strict: false })) return undefined;
    const { tokenInfo, stockInfo } = await rwa.price({ chainId, address });
    return stockInfo?.price || (tokenInfo.price * ONE) / tokenInfo.sharesMultiplier;
  }

  return async (stock, now) => (stock.provider === "ondo" ? undefined : read(stock, now).catch(() => undefined));
}

import { z } from "zod";
import { UnavailableError } from "../../core/errors.ts";
import { HOUR, isoTime, MINUTE } from "../../core/time.ts";
import type { Listing } from "../../mandate/catalogue.ts";
import type { Provider } from "../../mandate/file.ts";
import { decimalSchema, getData } from "./http.ts";

type Place = Pick<Listing, "chainId" | "address">;

const HEADERS = { "Accept-Encoding": "identity", "User-Agent": "binance-web3/1.1 (Skill)" };

const rowSchema = z.object({
  chainId: z.string(),
  contractAddress: z.string(),
  symbol: z.string(),
  ticker: z.string(),
  type: z.int(),
});
export const PROVIDER_OF_TYPE: Record<number, Provider> = { 1: "ondo", 2: "xstocks", 3: "bstock" };
export type ListRow = z.output<typeof rowSchema>;

const statusSchema = z.object({
  openState: z.union([z.boolean(), z.stringbool()]).nullish(),
  marketStatus: z.string().nullish(),
  reasonCode: z.string().nullish(),
  reasonMsg: z.string().nullish().catch(null),
});
export type AssetStatus = z.output<typeof statusSchema>;

const dynamicSchema = z.object({
  ticker: z.string(),
  /** `price` is for one token, which is `sharesMultiplier` shares. */
  tokenInfo: z.object({ price: decimalSchema, sharesMultiplier: decimalSchema }),
  stockInfo: z.object({ price: decimalSchema.nullish() }).nullish().catch(null),
});
export type Dynamic = z.output<typeof dynamicSchema>;

const any = z.unknown();
const candlesSchema = z.object({
  // When each candle opens, and its last price.
  klineInfos: z.array(z.tuple([z.coerce.number(), any, any, any, decimalSchema], any).nullable().catch(null)),
});

/** Binance's public API for tokenized stocks. It needs no key. */
export class RwaApi {
  readonly #origin: string;

  constructor(origin = "https://www.binance.com") {
    this.#origin = origin;
  }

  /** Every token of every provider and chain. A row that cannot be read is null. */
  list(): Promise<(ListRow | null)[]> {
    return this.#get("v1", "market/token/rwa/stock/detail/list/ai", {}, z.array(rowSchema.nullable().catch(null)));
  }

  price(place: Place): Promise<Dynamic> {
    return this.#get("v2", "market/token/rwa/dynamic/ai", queryFor(place), dynamicSchema);
  }

  /** Asked for apart from the price, whose own `statusInfo` may be null throughout. */
  status(place: Place): Promise<AssetStatus> {
    return this.#get("v1", "market/token/rwa/asset/market/status/ai", queryFor(place), statusSchema);
  }

  /** The token's price at a close, from the candle that ends there. A daily candle ends at midnight UTC instead. */
  async priceAt(place: Place, closeAt: number): Promise<bigint> {
    // The providers date a candle's end differently, so it is known by its start.
    const find = async (seconds: number, range: Record<string, string>) => {
      const query = { ...queryFor(place), ...range };
      const { klineInfos } = await this.#get("v1", "dex/market/token/kline/ai", query, candlesSchema);
      return klineInfos.find((row) => row?.[0] === (closeAt - seconds) * 1000);
    };
    // Users report that the documented window is refused, and so are over 200 candles. So many hours outlast any holiday.
    const window = { startTime: String((closeAt - 15 * MINUTE) * 1000), endTime: String(closeAt * 1000 - 1) };
    const candle =
      (await find(HOUR, { interval: "1h", limit: "200" })) ??
      (await find(15 * MINUTE, { interval: "15m", ...window }).catch(() => undefined));
    if (candle) return candle[4];
    throw new UnavailableError(
      "NO_CLOSE",
      `Binance has no candle that ends at the close of ${isoTime(closeAt)}. Try again later.`,
    );
  }

  #get<Schema extends z.ZodType>(version: string, path: string, query: Record<string, string>, schema: Schema) {
    const url = new URL(`/bapi/defi/${version}/public/wallet-direct/buw/wallet/${path}`, this.#origin);
    url.search = new URLSearchParams(query).toString();
    return getData(url, HEADERS, schema);
  }
}

const queryFor = ({ chainId, address }: Place) => ({
  chainId: String(chainId),
  contractAddress: address.toLowerCase(),
});

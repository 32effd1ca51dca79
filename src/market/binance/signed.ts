import { createHmac } from "node:crypto";
import type { Address } from "viem";
import { z } from "zod";
import type { Provider } from "../../mandate/file.ts";
import { decimalSchema, getData } from "./http.ts";

export interface Credentials {
  key: string;
  secret: string;
}

/** One row that cannot be read must not fail the other tokens. */
const rowsOf = <Row extends z.ZodType>(row: Row) =>
  z.array(z.unknown()).transform((rows) => rows.flatMap((each) => row.safeParse(each).data ?? []) as z.output<Row>[]);

const tokensSchema = rowsOf(z.object({ tokenContractAddress: z.string(), underlyingTicker: z.string().nullish() }));

// `referencePrice` is left unread: it is computed from the token's own price, so it can measure no premium.
const pricesSchema = rowsOf(
  z.object({
    tokenContractAddress: z.string(),
    tokenPrice: decimalSchema.nullish().catch(null),
    tokenPriceUpdatedAt: z.coerce.number().nullish().catch(null),
  }),
);

/** Binance's Web3 API, whose requests are signed with HMAC-SHA256. */
export class SignedApi {
  readonly #credentials: Credentials;
  readonly #origin: string;

  constructor(credentials: Credentials, origin = "https://web3.binance.com") {
    this.#credentials = credentials;
    this.#origin = origin;
  }

  /** It lists Ondo's tokens, about half of the bStocks, and no xStocks. */
  async tokens(chainId: number, provider: Provider): Promise<z.output<typeof tokensSchema>> {
    if (provider === "xstocks") return [];
    return this.#get("tokens", { binanceChainId: String(chainId), platformId: provider }, tokensSchema);
  }

  /** Takes up to 100 tokens, which is more than a Covenant lists. */
  prices(chainId: number, tokens: readonly Address[]): Promise<z.output<typeof pricesSchema>> {
    const tokenContractAddresses = tokens.join(",").toLowerCase();
    return this.#get("price", { binanceChainId: String(chainId), tokenContractAddresses }, pricesSchema);
  }

  #get<Schema extends z.ZodType>(path: string, query: Record<string, string>, schema: Schema) {
    const url = new URL(`/build/api/v1/dex/market/rwa/${path}?${new URLSearchParams(query).toString()}`, this.#origin);
    // Binance checks this against its own clock, so it is the machine's time and not the chain's.
    const timestamp = new Date().toISOString();
    const signature = createHmac("sha256", this.#credentials.secret)
      .update(`${timestamp}GET${url.pathname}${url.search}`)
      .digest("base64");
    return getData(
      url,
      { "X-OC-APIKEY": this.#credentials.key, "X-OC-TIMESTAMP": timestamp, "X-OC-SIGN": signature },
      schema,
    );
  }
}

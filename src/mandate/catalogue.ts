import { z } from "zod";
import shipped from "../../data/catalogue.json" with { type: "json" };
import companies from "../../data/companies.json" with { type: "json" };
import { addressSchema } from "../core/schemas.ts";
import { type Provider, PROVIDERS, symbolOf } from "./file.ts";

export const tickerSchema = z.string().regex(/^[A-Z][A-Z0-9.]{0,9}$/, "Expected a ticker in capitals, such as NVDA");

const place = { chainId: z.int().positive(), address: addressSchema, ticker: tickerSchema };

export const catalogueSchema = z.object({
  version: z.literal(1, "This release reads version 1"),
  source: z.string(),
  tokens: z.array(z.object({ ...place, provider: z.enum(PROVIDERS) })),
  /** Chainlink feeds, which price one share. */
  feeds: z.array(z.object(place)),
});

/** The genuine stock tokens, by chain and exact address. A symbol proves nothing: anyone can deploy an "NVDAB". */
export type Catalogue = z.output<typeof catalogueSchema>;
export type Listing = Catalogue["tokens"][number];

/** A test holds the file to the schema, so that no start has to. */
export const CATALOGUE = shipped as Catalogue;

/** The names of companies, by ticker. None is an everyday word, so each can be recognised in any letter case. */
export const COMPANIES: Readonly<Record<string, readonly string[]>> = companies;

export const PROVIDER_NAMES: Record<Provider, string> = { bstock: "bStock", ondo: "Ondo", xstocks: "xStocks" };

/** The reverse of `symbolOf`, for a symbol spelled exactly as its provider spells it. */
export function splitSymbol(symbol: string): { ticker: string; provider: Provider } | undefined {
  return PROVIDERS.map((provider) => ({ ticker: symbol.slice(0, -symbolOf("", provider).length), provider })).find(
    ({ ticker, provider }) => symbolOf(ticker, provider) === symbol && tickerSchema.safeParse(ticker).success,
  );
}

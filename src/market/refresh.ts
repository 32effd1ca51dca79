import { UnavailableError } from "../core/errors.ts";
import { type Catalogue, catalogueSchema, type Listing } from "../mandate/catalogue.ts";
import { symbolOf } from "../mandate/file.ts";
import { type ListRow, PROVIDER_OF_TYPE, type RwaApi } from "./binance/rwa.ts";

function listingOf(row: ListRow | null): Listing[] {
  const provider = row && PROVIDER_OF_TYPE[row.type];
  if (!row || !provider || row.symbol !== symbolOf(row.ticker, provider)) return [];
  const listing = {
    chainId: Number(row.chainId),
    address: row.contractAddress.toLowerCase(),
    ticker: row.ticker,
    provider,
  };
  return catalogueSchema.shape.tokens.safeParse([listing]).data ?? [];
}

export interface Refresh {
  catalogue: Catalogue;
  added: Listing[];
  /** Not taken: the name is already known at another address, or Binance lists it at two. */
  conflicts: Listing[];
  /** Kept, although Binance no longer lists them. */
  missing: Listing[];
  /** Rows for other kinds of chain, such as Solana, or that could not be read. */
  skipped: number;
}

const nameOf = ({ chainId, ticker, provider }: Listing) => `${chainId} ${ticker} ${provider}`;
const keyOf = (listing: Listing) => `${nameOf(listing)} ${listing.address}`;

/** Adds what Binance lists to a catalogue. A known name never moves to another address unless a person moves it. */
export async function refreshCatalogue(known: Catalogue, rwa: RwaApi): Promise<Refresh> {
  const rows = await rwa.list();
  const readable = rows.flatMap(listingOf);
  if (readable.length === 0)
    throw new UnavailableError("BINANCE_FAILED", "Binance listed no token that could be read. Try again later.");

  const [listed, had] = [new Map(readable.map((token) => [keyOf(token), token])), new Set(known.tokens.map(keyOf))];
  const fresh = [...listed.values()].filter((token) => !had.has(keyOf(token)));
  const claims = new Map<string, number>();
  for (const name of [...known.tokens, ...fresh].map(nameOf)) claims.set(name, (claims.get(name) ?? 0) + 1);
  const added = fresh.filter((token) => claims.get(nameOf(token)) === 1);
  const tokens = [...known.tokens, ...added].toSorted((a, b) => nameOf(a).localeCompare(nameOf(b), "en"));
  return {
    catalogue: { ...known, source: "Refreshed from Binance's RWA API.", tokens },
    added,
    conflicts: fresh.filter((token) => claims.get(nameOf(token)) !== 1),
    missing: known.tokens.filter((token) => !listed.has(keyOf(token))),
    skipped: rows.length - readable.length,
  };
}

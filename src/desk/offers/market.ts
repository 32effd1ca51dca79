import type { Hex } from "viem";
import { hashOf } from "../../core/canonical.ts";
import type { Item, Offer, Snapshot, SourceConfig } from "./snapshot.ts";

/** A snapshot whose signature was checked, indexed for look-ups. */
export type OfferBook = {
  hash: Hex;
  synthetic: boolean;
  catalogue: Item[];
  vendors: string[];
  sources?: SourceConfig[];
  /** The items with these ids, each once. */
  itemsOf(ids: readonly string[]): Item[];
  offer(id: string): Offer | undefined;
  offersFor(item: string): Offer[];
};

export function marketOf(snapshot: Snapshot): OfferBook {
  const { synthetic, catalogue, offers, sources = [] } = snapshot;
  const asked = sources.flatMap((source) =>
    source.kind === "search" ? Object.keys(source.sites) : source.kind === "bids" ? source.seller : [],
  );
  const shelves = new Map(catalogue.map((item) => [item.id, { item, offers: [] as Offer[] }]));
  const stocked = offers.filter(({ item }) => shelves.has(item));
  for (const offer of stocked) shelves.get(offer.item)?.offers.push(offer);
  const byId = new Map(stocked.map((offer) => [offer.id, offer]));
  return {
    hash: hashOf(snapshot),
    synthetic,
    catalogue,
    vendors: [...new Set([...stocked.flatMap(({ seller }) => seller ?? []), ...asked])].sort(),
    sources,
    itemsOf: (ids) => [...new Set(ids)].flatMap((id) => shelves.get(id)?.item ?? []),
    offer: (id) => byId.get(id),
    offersFor: (item) => shelves.get(item)?.offers ?? [],
  };
}

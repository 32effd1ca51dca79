import type { Connection } from "../../client/covenant/connection.ts";
import { payeeFinder } from "../guard/offer-rules.ts";
import type { Terms } from "../guard/terms.ts";
import type { OfferBook } from "../offers/market.ts";
import type { SourceConfig } from "../offers/snapshot.ts";
import { bidsSource } from "./bids.ts";
import { searchSource } from "./search.ts";
import type { Setting, Source } from "./source.ts";
import { x402Source } from "./x402.ts";

/** The imported table, which the owner signed and the Guard holds too. */
const tableSource = (market: OfferBook): Source => ({
  via: "the imported table",
  seconds: 1,
  find: async ({ items }) => items.flatMap(({ id }) => market.offersFor(id)),
  objectTo: async () => "It is not in the imported table.",
});

export function sourceOf(config: SourceConfig): Source {
  if (config.kind === "bids") return bidsSource(config);
  return config.kind === "search" ? searchSource(config) : x402Source(config);
}

export const sourcesOf = (market: OfferBook): Source[] => [
  tableSource(market),
  ...(market.sources ?? []).map(sourceOf),
];

export function settingOf(connection: Connection, { now, payees, names }: Terms): Omit<Setting, "signal"> {
  const book = { ...connection.deployment.payees, ...names };
  const payeeOf = payeeFinder(book);
  return {
    connection,
    now,
    listedAs: (seller) => payees.find((payee) => payee === payeeOf(seller)) ?? null,
    nameOf: (payee) => Object.keys(book).findLast((name) => book[name] === payee) ?? payee,
  };
}

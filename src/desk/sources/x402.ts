import { isoTime } from "../../core/time.ts";
import { identified } from "../offers/import.ts";
import type { SourceConfig } from "../offers/snapshot.ts";
import { skipped, type Source } from "./source.ts";

/** A facilitator's list of paid APIs. They are compared and judged here, and paid by the call from a tab. */
export const x402Source = ({ url, allowPrivate, seconds = 20 }: SourceConfig & { kind: "x402" }): Source => ({
  via: url,
  seconds,

  async find({ items }, setting) {
    const { discover } = await import("../../x402/discovery.ts");
    const { connection, now, signal } = setting;
    const found = items
      .filter(({ period }) => !period)
      .map(async ({ id: item, name, aliases }) => {
        const { apis, unconfirmed } = await discover(connection, url, [name, ...aliases], {
          listedOnly: true,
          allowPrivate,
          signal,
        });
        // They come cheapest first, and only a seller's cheapest counts.
        const best = apis.filter(({ payee }, index) => apis.findIndex((api) => api.payee === payee) === index);
        const offers = best.map((api) =>
          identified({
            item,
            seller: setting.nameOf(api.payee),
            product: name,
            price: api.usd,
            currency: "USD",
            quantity: 1,
            spec: {},
            url: api.url,
            capturedAt: isoTime(now),
            screenshot: null,
            text: api.description,
            source: { kind: "x402", via: url },
          }),
        );
        return [...offers, ...unconfirmed.map((api) => skipped(api.url, api.reason))];
      });
    return (await Promise.all(found)).flat();
  },

  objectTo: async () => "It is paid by the call, and a transfer would buy nothing.",
});

// Sellers that bid, on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Signer } from "../../chain/signer.ts";
import { answerQuotes } from "../../desk/sources/bid.ts";

/** It bids `prices`, by item, and signs with `key`. With no prices it never answers. */
export async function startBidder(key: Signer, expiresAt: number, prices?: Record<string, string>) {
  const reply = async (body: unknown) =>
    answerQuotes(body, key, ({ item, name, minimum }) => {
      const price = prices?.[item];
      const spec = Object.entries(minimum).map(([measure, least]) => `${least} ${measure}`);
      return price ? { price, product: name, spec: spec.join(", "), expiresAt } : undefined;
    });
  const server = createServer((request, response) => {
    if (!prices) return;
    json(request)
      .then(reply)
      .then(
        (bids) => response.end(JSON.stringify(bids)),
        () => response.writeHead(400).end(),
      );
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/bids`,
    stop: () => server.close().closeAllConnections(),
  };
}

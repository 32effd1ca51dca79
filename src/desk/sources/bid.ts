// What a Desk and a bidding seller say to each other. This module runs in a browser.
import type { Address, Hex, TypedDataDefinition } from "viem";
import { z } from "zod";
import type { Node } from "../../chain/node.ts";
import { checked } from "../../core/schemas.ts";
import { isoTime } from "../../core/time.ts";
import { needSchema, REQUEST_LIMITS } from "../api.ts";
import { type Bid, bidSchema, itemSchema, type Offer } from "../offers/snapshot.ts";
import { parseSpec } from "../offers/spec.ts";

/** It names neither the Covenant nor a budget, and so tells a seller nothing of what the buyer could pay. */
const quoteRequestSchema = z.object({
  version: z.literal(1, "This release reads version 1"),
  chainId: z.int(),
  request: bidSchema.shape.request,
  needs: z
    .array(
      z.object({
        ...needSchema.shape,
        ...itemSchema.pick({ name: true, unit: true, period: true, minimum: true }).shape,
      }),
    )
    .max(REQUEST_LIMITS.lines),
});

export type QuoteRequest = z.output<typeof quoteRequestSchema>;

/** A seller's answer to one need. `price` is in dollars, for one unit and one period, and `expiresAt` in Unix seconds. */
export type Quote = Pick<Bid, "price" | "product" | "expiresAt"> & { spec?: string };

const typedDataOf = (chainId: number, bid: Omit<Bid, "signature">): TypedDataDefinition => ({
  domain: { name: "Covenant Bid", version: "1", chainId },
  types: {
    Bid: [
      { name: "request", type: "string" },
      { name: "item", type: "string" },
      { name: "quantity", type: "uint32" },
      { name: "periods", type: "uint32" },
      { name: "price", type: "string" },
      { name: "product", type: "string" },
      { name: "spec", type: "string" },
      { name: "expiresAt", type: "uint32" },
    ],
  },
  primaryType: "Bid",
  message: bid,
});

/**
 * A seller's reply to a Desk's request for quotes, signed with the key of the address at which it is paid.
 *
 * @example
 * const reply = await answerQuotes(body, payee, ({ item }) =>
 *   item === "mailbox" ? { price: "1.90", product: "Mail", expiresAt: now + 3600 } : undefined);
 */
export async function answerQuotes(
  body: unknown,
  payee: { signTypedData(data: TypedDataDefinition): Promise<Hex> },
  quoteFor: (need: QuoteRequest["needs"][number]) => Quote | undefined,
): Promise<{ bids: Bid[] }> {
  const { chainId, request, needs } = checked(quoteRequestSchema, body, "The request for quotes");
  const unsigned = needs.flatMap((need) => {
    const quote = quoteFor(need);
    if (!quote) return [];
    const [{ item, quantity, periods }, { price, product, spec = "", expiresAt }] = [need, quote];
    return { request, item, quantity, periods, price, product, spec, expiresAt };
  });
  const signed = unsigned.map(async (bid) => ({
    ...bid,
    signature: await payee.signTypedData(typedDataOf(chainId, bid)),
  }));
  return { bids: await Promise.all(signed) };
}

/** What a bid says, as an offer's fields. Two bids for one item differ in their product, and so are not duplicates. */
export const offeredBy = ({ item, quantity, periods, price, product, spec }: Bid) => ({
  item,
  product: `${product} (${quantity} × ${periods})`,
  price,
  currency: "USD",
  quantity: 1,
  spec: parseSpec(spec),
});

/** A payee may be a contract, which signs by ERC-1271. */
export const isSignedBy = (node: Node, chainId: number, { signature, ...bid }: Bid, payee: Address): Promise<boolean> =>
  node.verifyTypedData({ ...typedDataOf(chainId, bid), address: payee, signature } as never);

export const expiryOf = ({ source }: Offer): number => source?.bid?.expiresAt ?? Infinity;

export const expiredAt = ({ expiresAt }: Bid): string => `Its bid expired at ${isoTime(expiresAt)}.`;

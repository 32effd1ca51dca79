import type { Hex } from "viem";
import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { bytesSchema, hashSchema } from "../../core/schemas.ts";
import { isSigned, type Signed, signedSchema } from "../signed.ts";

export const SNAPSHOT_LIMITS = { items: 5_000, offers: 50_000, sources: 100, text: 4_000, megabytes: 64 } as const;

const label = z.string().min(1).max(200);

/** Amounts by what they measure: `{ "vcpu": 2, "gb ram": 4 }`. More is better. */
export const specSchema = z.record(label, z.number().nonnegative());

export const itemSchema = z
  .strictObject({
    id: label,
    name: label,
    /** Other words that a list may use for it. */
    aliases: z.array(label).max(50),
    /** What one of it is, where that is a measure: "TB". */
    unit: label.nullable(),
    /** What one price covers, for a rental. */
    period: z.enum(["hour", "day", "week", "month", "year"]).nullable(),
    minimum: specSchema,
  })
  .meta({ id: "Item" });

export const urlSchema = z
  .url({ protocol: /^https?$/, error: "Expected an http:// or https:// URL" })
  .max(2_000)
  .refine(
    (url) => !/^[^/]*\/\/[^/]*@/.test(url),
    "Leave the user name and password out, since the URL is kept as evidence",
  );

const seconds = z.number().positive().max(120).optional();

/** Somewhere that the owner lets the Desk look. */
const sourceSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("search"),
    provider: z.union([z.literal("tavily"), urlSchema], "Expected tavily, or the URL of a SearXNG"),
    /** Each seller's shop, by its payee name. */
    sites: z.record(label, urlSchema),
    seconds,
  }),
  z.strictObject({ kind: z.literal("bids"), seller: label, url: urlSchema, seconds }),
  z.strictObject({ kind: z.literal("x402"), url: urlSchema, allowPrivate: z.array(label).optional(), seconds }),
]);

/** One seller's price for one need of one request, signed by EIP-712. */
export const bidSchema = z.object({
  request: label,
  item: label,
  quantity: z.uint32(),
  periods: z.uint32(),
  price: z.string().regex(/^\d{1,15}(\.\d{1,6})?$/, "Expected a plain decimal of at most 6 places"),
  product: z
    .string()
    .regex(/^\P{C}{1,150}$/u, "Expected one line of up to 150 characters")
    .max(150),
  spec: z.string().max(200),
  expiresAt: z.uint32(),
  signature: bytesSchema.refine((signature) => signature.length <= 4_000, "It is too long"),
});

/** An offer as captured. It may lack anything but its ids: judging that is the Guard's job. */
export const offerSchema = z
  .strictObject({
    id: label,
    item: label,
    seller: label.nullable(),
    product: label,
    /** For `quantity` units and one period. */
    price: z
      .string()
      .regex(/^-?\d{1,15}(\.\d{1,6})?$/, "Expected a plain decimal of at most 6 places")
      .nullable(),
    currency: label.nullable(),
    quantity: z.int(),
    spec: specSchema,
    url: z.string().max(2_000).nullable(),
    capturedAt: z.iso.datetime().nullable(),
    screenshot: z.strictObject({ file: z.string().max(1_000), sha256: hashSchema }).nullable(),
    /** Absent for the imported table. `via` is the provider, endpoint or facilitator that the owner named. */
    source: z
      .strictObject({ kind: z.enum(["search", "bids", "x402"]), via: z.string().max(2_000), bid: bidSchema.optional() })
      .optional(),
    /** Its page or its row said that it cannot be had now. */
    soldOut: z.literal(true).optional(),
    /** The seller's own words. No rule reads them. */
    text: z.string().max(SNAPSHOT_LIMITS.text),
  })
  .meta({ id: "Offer" });

const distinct = (rows: { id: string }[]) => new Set(rows.map(({ id }) => id)).size === rows.length;

export const snapshotSchema = z.strictObject({
  /** True where the sellers and prices are made up. */
  synthetic: z.boolean(),
  catalogue: z.array(itemSchema).max(SNAPSHOT_LIMITS.items).refine(distinct, "Two items share an id"),
  offers: z.array(offerSchema).max(SNAPSHOT_LIMITS.offers).refine(distinct, "Two offers share an id"),
  sources: z.array(sourceSchema).max(SNAPSHOT_LIMITS.sources).optional(),
});

export const signedSnapshotSchema = signedSchema(snapshotSchema);

export type Spec = z.output<typeof specSchema>;
export type Item = z.output<typeof itemSchema>;
export type Offer = z.output<typeof offerSchema>;
export type Bid = z.output<typeof bidSchema>;
export type SourceConfig = z.output<typeof sourceSchema>;
export type Snapshot = z.output<typeof snapshotSchema>;

/** What tells one source from another. */
export const addressOfSource = (source: SourceConfig): string =>
  source.kind === "search" ? source.provider : source.url;

/** The snapshot, if `publisher` signed exactly this. */
export async function openSnapshot(signed: Signed<Snapshot>, publisher: Hex, source: string): Promise<Snapshot> {
  if (signed.publisher !== publisher) {
    throw new InputError(
      "UNKNOWN_PUBLISHER",
      `${source} is signed by ${signed.publisher}, not by ${publisher}. If you trust that key, name it with --publisher.`,
    );
  }
  if (!(await isSigned("offers", signed))) {
    throw new InputError(
      "BAD_SIGNATURE",
      `${source} was changed after it was signed. Make it again with desk import OFFERS --catalogue ITEMS.`,
    );
  }
  return signed.body;
}

import type { Hex } from "viem";
import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { hashSchema } from "../../core/schemas.ts";
import { isSigned, type Signed, signedSchema } from "../signed.ts";

export const SNAPSHOT_LIMITS = { items: 5_000, offers: 50_000, text: 4_000, megabytes: 64 } as const;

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
});

export const signedSnapshotSchema = signedSchema(snapshotSchema);

export type Spec = z.output<typeof specSchema>;
export type Item = z.output<typeof itemSchema>;
export type Offer = z.output<typeof offerSchema>;
export type Snapshot = z.output<typeof snapshotSchema>;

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

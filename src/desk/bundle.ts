import { z } from "zod";
import { assessedSchema, type DeskRequest, requestSchema } from "./api.ts";

const { shape } = requestSchema;

/** Everything that explains a payment. Its hash is the intent's `evidence`. */
export const bundleSchema = z.object({
  request: requestSchema.pick({
    id: true,
    createdAt: true,
    list: true,
    budgetUsd: true,
    avoid: true,
    needs: true,
    unmatched: true,
  }),
  items: shape.items,
  offers: shape.offers,
  assessed: assessedSchema,
  verdicts: shape.verdicts,
  basket: requestSchema.pick({ lines: true, token: true, unfilled: true, acknowledged: true, declined: true }),
  advice: shape.advice,
});

export type Bundle = z.output<typeof bundleSchema>;

/** The schema keeps only its own fields, and none of them changes once a request has an intent. */
export const bundleOf = (request: DeskRequest): Bundle => bundleSchema.parse({ ...request, request, basket: request });

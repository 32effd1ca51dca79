import type { Hex } from "viem";
import { z } from "zod";
import { RefusedError } from "../core/errors.ts";
import type { Domain } from "../core/intent.ts";
import { assessedSchema, type DeskRequest, requestSchema } from "./api.ts";
import { canonical, hashOf } from "../core/canonical.ts";
import { sign } from "./signed.ts";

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
    repeats: true,
  }),
  items: shape.items,
  offers: shape.offers,
  skipped: shape.skipped,
  assessed: assessedSchema,
  verdicts: shape.verdicts,
  basket: requestSchema.pick({ lines: true, token: true, unfilled: true, acknowledged: true, declined: true }),
  advice: shape.advice,
});

export type Bundle = z.output<typeof bundleSchema>;

/** The schema keeps only its own fields, and none of them changes once a request has an intent. */
export const bundleOf = (request: DeskRequest): Bundle => bundleSchema.parse({ ...request, request, basket: request });

/** The evidence file's exact text, signed with an Ed25519 secret. */
export async function evidenceFile(request: DeskRequest, { chainId, covenant }: Domain, secret: Hex): Promise<string> {
  const { id, intent, decision, state } = request;
  if (!intent)
    throw new RefusedError("NO_EVIDENCE", `Request ${id} is ${state} and has no intent, so nothing was hashed.`);
  const body = { chainId, covenant, bundle: bundleOf(request), intent, tx: decision?.tx ?? null };
  return canonical(await sign("evidence", body, secret));
}

/** What the `evidence` of a request's intent must be. */
export const evidenceHashOf = (request: DeskRequest): Hex => hashOf(bundleOf(request));

import { z } from "zod";
import { addressSchema } from "./schemas.ts";

export const rpcUrlSchema = z.url({ protocol: /^https?$/, error: "Expected an http:// or https:// URL" });

const addressBook = z.record(z.string(), addressSchema).default({});

/** Where a Covenant lives, and the names that its people use. It holds no key, and the audit trusts none of its names. */
export const deploymentSchema = z.object({
  version: z.literal(1, "This release reads version 1"),
  chainId: z.int().positive(),
  rpc: z.array(rpcUrlSchema),
  fromBlock: z.int().nonnegative().default(0),
  covenant: addressSchema,
  vault: addressSchema,
  oracle: addressSchema,
  router: addressSchema.optional(),
  tokens: addressBook,
  accounts: addressBook,
  payees: addressBook,
  /** The agent's ERC-8004 entry, since nothing on chain leads from a Covenant to it. */
  identity: z.object({ registry: addressSchema, id: z.string().regex(/^\d{1,78}$/) }).optional(),
});

export type Deployment = z.output<typeof deploymentSchema>;

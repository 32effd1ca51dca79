import type { Address } from "viem";
import { z } from "zod";
import { addressSchema, bigintSchema, bytesSchema, hashSchema } from "../../core/schemas.ts";
import { type Node, presentOf } from "../node.ts";
import type { Call } from "../signer.ts";
import type { Market } from "./gas.ts";

export type Sending = Call & { value?: bigint };

export const feesSchema = z.object({ most: bigintSchema, tip: bigintSchema.optional() });

/**
 * A transaction that may have gone out, written down before it does. It keeps its nonce until something is seen to have
 * taken that for good, so however often it is offered, it is mined at most once.
 */
export const noteSchema = z.object({
  call: z.object({ to: addressSchema.optional(), data: bytesSchema, value: bigintSchema.optional() }),
  nonce: z.int(),
  gas: bigintSchema,
  /** The latest offer. */
  fees: feesSchema,
  /** One for each offer, where the signer told it. */
  hashes: z.array(hashSchema),
  /** The chain's newest block before the first offer. */
  since: z.int(),
  /** Of its place in the outbox, which a later run takes over. */
  holder: z.string(),
});
export type Note = z.output<typeof noteSchema>;

/** The chain and one account, as an endpoint sees them. */
export interface Outlook {
  /** By this machine's clock, in milliseconds. */
  askedAt: number;
  block: number;
  market: Market;
  /** The account's first nonce that is not mined, and its first that is not in the pool either. */
  mined: number;
  pending: number;
}

/** One round of requests. */
export async function outlookOf(node: Node, address: Address): Promise<Outlook> {
  const [askedAt, present] = [Date.now(), presentOf(node)];
  const [{ number, baseFeePerGas }, price, mined, pending] = await Promise.all([
    node.getBlock(present),
    node.getGasPrice(),
    node.getTransactionCount({ address }),
    node.getTransactionCount({ address, blockTag: "pending" }),
  ]);
  return {
    askedAt,
    block: Number(number ?? (await node.getBlockNumber()) + 1n) - Number(present.blockTag === "pending"),
    market: { price, base: baseFeePerGas },
    mined,
    pending: Math.max(mined, pending),
  };
}

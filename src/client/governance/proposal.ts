import { encodeAbiParameters, type Hex, hashTypedData, keccak256, parseAbiParameters, zeroHash } from "viem";
import { z } from "zod";
import { addressSchema, bytesSchema, hashSchema } from "../../core/schemas.ts";
import { safeTransaction } from "./safe.ts";

const common = {
  version: z.literal(1, "This release reads version 1"),
  chainId: z.int().positive(),
  covenant: addressSchema,
  council: addressSchema,
  data: bytesSchema,
};

/**
 * One call of the Covenant, for a council to make. It names no other target and holds no words: what it does is
 * decoded from `data`, and its votes are on the chain.
 */
export const proposalSchema = z.discriminatedUnion("kind", [
  z.strictObject({ ...common, kind: z.literal("safe"), nonce: z.int().nonnegative() }),
  z.strictObject({ ...common, kind: z.literal("timelock"), salt: hashSchema }),
]);

export type Proposal = z.output<typeof proposalSchema>;

const OPERATION = parseAbiParameters("address target, uint256 value, bytes data, bytes32 predecessor, bytes32 salt");

/** The hash that the council's own contract knows it by. */
export const proposalId = (proposal: Proposal): Hex =>
  proposal.kind === "safe"
    ? hashTypedData(safeTransaction(proposal))
    : keccak256(encodeAbiParameters(OPERATION, [proposal.covenant, 0n, proposal.data, zeroHash, proposal.salt]));

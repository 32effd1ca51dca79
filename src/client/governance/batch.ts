// The file that the Safe web app's Transaction Builder imports.
import { type Address, type Hex, keccak256, toHex } from "viem";
import { chainTime } from "../../chain/node.ts";
import type { Call } from "../../chain/signer.ts";
import type { Connection } from "../covenant/connection.ts";
import type { Proposal } from "./proposal.ts";
import { executeCall, reviewProposal, voteCall } from "./voting.ts";

export interface SafeBatch {
  version: "1.0";
  chainId: string;
  /** Milliseconds. */
  createdAt: number;
  meta: { name: string; description: string; createdFromSafeAddress?: Address; checksum?: Hex };
  transactions: { to: Address; value: string; data: Hex }[];
}

/** The Builder's own form: an object is its sorted keys, then each value followed by a comma. */
function spelledOut(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(spelledOut).join()}]`;
  const fields = Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1));
  const values = fields.map(([, field]) => `${spelledOut(field)},`);
  return `{${JSON.stringify(fields.map(([key]) => key))}${values.join("")}}`;
}

/** The Builder warns of a file without this. It leaves out the name, so that a batch can be renamed. */
export const batchChecksum = (batch: { meta: object }): Hex =>
  keccak256(toHex(spelledOut({ ...batch, meta: { ...batch.meta, name: null } })));

/** A Safe's proposal as its call; a timelock's as its next step, for a Safe that is its proposer or executor. */
export async function safeBatch(connection: Connection, proposal: Proposal): Promise<SafeBatch> {
  const { title, changes, state } = await reviewProposal(connection, proposal);
  const call =
    proposal.kind === "safe"
      ? { to: proposal.covenant, data: proposal.data }
      : await (state === "voting" ? voteCall : executeCall)(connection, proposal);
  const [from, description] = [
    proposal.kind === "safe" ? proposal.council : undefined,
    changes.map(({ text }) => text),
  ];
  return batchOf(connection, [call], { name: title, description: description.join("; "), from });
}

export async function batchOf(
  { chainId, node }: Connection,
  calls: readonly Required<Call>[],
  { name, description, from }: { name: string; description: string; from?: Address },
): Promise<SafeBatch> {
  const batch: SafeBatch = {
    version: "1.0",
    chainId: String(chainId),
    createdAt: 1000 * (await chainTime(node)),
    meta: { name, description, ...(from && { createdFromSafeAddress: from }) },
    transactions: calls.map(({ to, data }) => ({ to, value: "0", data })),
  };
  return { ...batch, meta: { ...batch.meta, checksum: batchChecksum(batch) } };
}

// The two things that an upgrade cannot read back from the chain: whether a freeze is its own, and what it has created.
import { getContractAddress } from "viem";
import { z } from "zod";
import { creationArguments } from "../../../chain/deploy/creation.ts";
import { sameAddress } from "../../../core/address.ts";
import { InputError } from "../../../core/errors.ts";
import { parseJson, toJson } from "../../../core/json.ts";
import { addressSchema, bytesSchema, checked } from "../../../core/schemas.ts";
import { DAY } from "../../../core/time.ts";
import { type Connection, connect } from "../connection.ts";
import type { Journal } from "../../../chain/journal.ts";
import { carriedSchema } from "./carry.ts";
import type { Estate } from "./estate.ts";

/** Long enough for a council to sign. A later freeze is taken to have another reason. */
const FREEZE_WAIT = 7 * DAY;

const attemptSchema = z.object({
  from: addressSchema,
  nonce: z.int(),
  creation: z.object({ owner: addressSchema, oracle: addressSchema, calls: z.array(bytesSchema).readonly() }),
  carried: carriedSchema,
  /** The old Covenant's, as it was read. */
  digest: z.string(),
});
export type Attempt = z.output<typeof attemptSchema>;

const notesSchema = z.object({
  version: z.literal(1),
  /** The length of the record, and the time, when the upgrade asked for its freeze. */
  freeze: z.object({ after: z.int(), at: z.int() }).optional(),
  /** Each is noted before it is sent. */
  attempts: z.array(attemptSchema),
});
export type Notes = z.output<typeof notesSchema>;

/** The notes outlive the upgrade, so that running it again never makes a second Covenant. */
export async function withNotes<T>(
  { node, read, chainId, covenant }: Connection,
  journal: Journal,
  work: (notes: Notes, save: () => void) => Promise<T>,
): Promise<T> {
  // A new sandbox has the chain id and the addresses of the last one.
  const { hash } = await node.getBlock({ blockNumber: await read.createdIn() });
  return journal.open(`${chainId} ${covenant}`, `upgrade ${hash}`, (page) => {
    const noted = page.read() ?? toJson({ version: 1, attempts: [] });
    const notes = checked(notesSchema, parseJson(noted, "The journal"), "The journal");
    return work(notes, () => page.write(toJson(notes)));
  });
}

/** Whether the owner's freeze was there for a reason of its own. If unsure, it was. */
export function wasFrozen({ terms, record }: Estate, { freeze }: Notes): boolean {
  if (!terms.frozenByOwner || !freeze) return terms.frozenByOwner;
  const [first, ...later] = record
    .slice(freeze.after)
    .filter((entry) => entry.kind === "FreezeSet")
    .filter((entry, index, all) => entry.frozenByOwner !== (all[index - 1]?.frozenByOwner ?? false));
  return !first || later.length > 0 || first.time > freeze.at + FREEZE_WAIT;
}

/** Changes with each entry that would have been carried over, had it come before the reading. */
export function digestOf({ terms, totalUsd, record }: Estate): string {
  const grants = record.filter(({ kind }) => kind === "GrantIssued" || kind === "GrantRevoked").length;
  return [terms.version, terms.frozenByGuardian, totalUsd, grants].join();
}

export interface Successor {
  connection: Connection;
  attempt: Attempt;
}

/** The Covenant that one of the attempts had made by a block, if any. Another transaction may have taken its nonce. */
export async function findSuccessor(
  old: Connection,
  notes: Notes,
  blockNumber: bigint,
): Promise<Successor | undefined> {
  const { node } = old;
  const { vault: _vault, fromBlock: _fromBlock, ...kept } = old.deployment;
  for (const attempt of notes.attempts) {
    const covenant = getContractAddress({ from: attempt.from, nonce: BigInt(attempt.nonce) });
    if (!(await node.getCode({ address: covenant, blockNumber }))) continue;
    const connection = await connect({ ...kept, covenant }).catch(unlessNoCovenant);
    if (!connection) continue;
    const block = await node.getBlock({
      blockNumber: BigInt(connection.deployment.fromBlock),
      includeTransactions: true,
    });
    const sent = block.transactions.find(
      ({ from, nonce }) => sameAddress(from, attempt.from) && nonce === attempt.nonce,
    );
    if (sent?.input.endsWith(creationArguments(attempt.creation).slice(2))) return { connection, attempt };
  }
  return undefined;
}

function unlessNoCovenant(error: unknown): undefined {
  if (error instanceof InputError && error.code === "NO_COVENANT") return undefined;
  throw error;
}

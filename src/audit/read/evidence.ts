// All that a verdict rests on. A checkpoint and a bundle are both this, sealed; neither stores a conclusion.
import { type Address, type Hex, sha256, stringToBytes } from "viem";
import { z } from "zod";
import { bytesSchema, checked, hashSchema } from "../../core/schemas.ts";
import { address, big, int, logSchema, receiptSchema, transactionSchema } from "./rpc/shapes.ts";

const keyed = <Key extends string, Schema extends z.ZodType>(key: z.ZodType<Key, string>, value: Schema) =>
  z.record(key, value) as z.ZodType<Partial<Record<Key, z.output<Schema>>>>;

/** State at the end of a block. Whatever could not be read is left out. */
const readingSchema = z.object({
  block: int,
  time: int,
  /** The enrolled wallet, or the zero address. */
  wallet: address,
  walletHasCode: z.boolean().optional(),
  nonces: keyed(address, int),
  funds: z.array(
    z.object({
      token: address,
      vault: z.object({ balance: big, book: big, withdrawn: big }).optional(),
      wallet: big.optional(),
    }),
  ),
});

const knownSchema = z.object({
  transaction: transactionSchema,
  receipt: receiptSchema.optional(),
  /** The receipt was shown to hash to its block's root. */
  proven: z.boolean().optional(),
});

const evidenceSchema = z.object({
  chainId: int,
  covenant: address,
  vault: address,
  createdIn: int,
  pin: z.object({ block: int, hash: hashSchema, time: int }),
  head: z.object({ hash: bytesSchema, count: int, lastBlock: int }),
  /** The `Recorded` events, in order. */
  record: z.array(logSchema),
  /** In order of block. The last is at the pin. */
  readings: z.array(readingSchema).min(1),
  transactions: keyed(hashSchema, knownSchema),
  /** Transactions that the record places in a block that does not have them. */
  absent: z.array(z.object({ hash: hashSchema, block: int })),
  times: keyed(z.string().regex(/^\d+$/), int),
  symbols: keyed(address, z.string()),
  code: keyed(address, bytesSchema),
  /** `--full` has itemised every transfer through this block. */
  itemisedTo: int,
  /** The events of deposits to the Vault and withdrawals from it, which date a statement's lines. No verdict uses them. */
  transfers: z.array(logSchema).optional(),
  /** The exporter's own names for addresses, which a snapshot shows. No verdict uses them. */
  names: z.object({ accounts: z.record(z.string(), address), payees: z.record(z.string(), address) }).optional(),
});

export type Evidence = z.output<typeof evidenceSchema>;
export type Reading = z.output<typeof readingSchema>;
export type Known = z.output<typeof knownSchema>;

export const knownIn = ({ transactions }: Evidence): Known[] => Object.values(transactions) as Known[];

export type Format = "covenant-bundle" | "covenant-checkpoint";

/** Plain JSON. The checksum shows damage; it is not a signature. */
export interface Sealed {
  format: Format;
  version: 1;
  checksum: Hex;
  evidence: { chainId: number; covenant: Address };
}

const sorted = (field: object) => Object.fromEntries(Object.entries(field).sort(([a], [b]) => (a < b ? -1 : 1)));

/** With its keys in order, so that a bundle that a database or a formatter has kept still matches its checksum. */
const textOf = (evidence: unknown): string =>
  JSON.stringify(evidence, (_key, field: unknown) => {
    if (typeof field === "bigint") return field.toString();
    return field && typeof field === "object" && !Array.isArray(field) ? sorted(field) : field;
  });

const checksumOf = (json: string): Hex => sha256(stringToBytes(json));

/** The JSON text of a `Sealed`. */
export function seal(format: Format, evidence: Evidence): string {
  const json = textOf(evidence);
  return `{"format":"${format}","version":1,"checksum":"${checksumOf(json)}","evidence":${json}}`;
}

/** Throws an InputError on anything but this format. */
export function unseal(format: Format, value: unknown): { evidence: Evidence; isIntact: boolean } {
  const [isOurs, isCurrent] = ["Expected a file that covenant export wrote", "This release reads version 1"];
  checked(z.object({ format: z.literal(format, isOurs) }, isOurs), value, "The bundle");
  checked(z.object({ version: z.literal(1, isCurrent) }), value, "The bundle");
  const { checksum, evidence } = checked(
    z.object({ checksum: hashSchema, evidence: evidenceSchema }),
    value,
    "The bundle",
  );
  return { evidence, isIntact: checksum === checksumOf(textOf((value as Sealed).evidence)) };
}

// What the audit keeps of a node's answers. The same schemas read them back from a checkpoint or a bundle.
import { type Address, getAddress, type Hex, numberToHex } from "viem";
import { z } from "zod";
import { bytesSchema, hashSchema } from "../../../core/schemas.ts";

const digits = z.string().regex(/^(?:0x[0-9a-f]{1,64}|\d{1,78})$/i);
export const big = digits.transform(BigInt);
export const int = z.union([z.number(), digits.transform(Number)]).pipe(z.int().nonnegative());
export const address = z.string().transform((text, context): Address => {
  if (/^0x[0-9a-f]{40}$/i.test(text)) return getAddress(text);
  context.addIssue({ code: "custom", message: "Expected an address" });
  return z.NEVER;
});

/** No hash covers an index, and a larger one would move its event into another block: see `positionOf`. */
const index = int.refine((value) => value < 2 ** 32 - 1);

const eventSchema = z.object({ address, topics: z.array(hashSchema), data: bytesSchema, logIndex: index });
export const placeSchema = z.object({ blockNumber: int, transactionIndex: index });
export const logSchema = z.object({ ...eventSchema.shape, ...placeSchema.shape, transactionHash: hashSchema });

const authorizationSchema = z.object({ chainId: big, address, nonce: big, yParity: int, r: big, s: big });

export const transactionSchema = z
  .object({
    hash: hashSchema,
    ...placeSchema.shape,
    from: address,
    to: address.nullable().default(null),
    nonce: int,
    value: big,
    gas: big,
    gasPrice: big.default(0n),
    input: bytesSchema,
    authorizationList: z.array(authorizationSchema).nullish(),
  })
  // Of a call, only the selector matters. The code of a creation is kept whole.
  .transform((found) => ({ ...found, input: found.to ? (found.input.slice(0, 10) as Hex) : found.input }));

export const receiptSchema = z.object({
  transactionHash: hashSchema,
  ...placeSchema.shape,
  type: int.default(0),
  status: int,
  cumulativeGasUsed: big,
  gasUsed: big,
  logs: z.array(eventSchema),
});

export const headerSchema = z.object({
  number: int,
  hash: hashSchema,
  timestamp: int,
  receiptsRoot: hashSchema,
  logsBloom: bytesSchema,
  transactions: z.array(hashSchema),
});

export type Event = z.output<typeof eventSchema>;
export type Log = z.output<typeof logSchema>;
export type Place = z.output<typeof placeSchema>;
export type Authorization = z.output<typeof authorizationSchema>;
export type Transaction = z.output<typeof transactionSchema>;
export type Receipt = z.output<typeof receiptSchema>;
export type Header = z.output<typeof headerSchema>;

export const tagOf = (block: number): Hex => numberToHex(block);

export const logsOf = ({ logs, transactionHash, blockNumber, transactionIndex }: Receipt): Log[] =>
  logs.map((event) => ({ ...event, blockNumber, transactionIndex, transactionHash }));

import { type Address, type Hex, keccak256, serializeTransaction, formatTransaction, type RpcTransaction } from "viem";
import { z } from "zod";
import { bytesSchema } from "../../../core/schemas.ts";
import type { Pool, Question } from "./pool.ts";
import { bloomOf, headerHash, receiptsRoot } from "./proofs.ts";
import {
  type Header,
  headerSchema,
  int,
  type Receipt,
  receiptSchema,
  tagOf,
  type Transaction,
  transactionSchema,
} from "./shapes.ts";

/** Enough for the work on one block to share its answers, and no more, since blocks are large. */
const REMEMBERED = 64;

/** The raw answer behind a value, which only a dispute needs. */
const originals = new WeakMap<object, unknown>();

function parsed<T extends object>(schema: z.ZodType<T>, result: unknown): T {
  const value = schema.parse(result);
  originals.set(value, result);
  return value;
}

function hashesToItself(value: Header | Transaction): boolean {
  try {
    const original = originals.get(value);
    if ("receiptsRoot" in value) return headerHash(original as Record<string, Hex>) === value.hash;
    const { input, r, s, v, yParity, ...fields } = formatTransaction(original as RpcTransaction);
    const unsigned = { ...fields, data: input } as Parameters<typeof serializeTransaction>[0];
    return keccak256(serializeTransaction(unsigned, { r, s, v, yParity })) === value.hash;
  } catch {
    return false;
  }
}

/** A receipt that has lost or gained a log no longer fits its own bloom filter or its logs' numbering. */
function wholeReceipt(result: unknown): Receipt {
  const receipt = receiptSchema.parse(result);
  const start = receipt.logs[0]?.logIndex ?? 0;
  const isWhole =
    receipt.logs.every(({ logIndex }, index) => logIndex === start + index) &&
    bloomOf(receipt.logs) === z.object({ logsBloom: bytesSchema }).parse(result).logsBloom;
  if (!isWhole) throw new RangeError("The receipt's logs are not whole.");
  return receipt;
}

/** The receipts as the block has them, if they hash to its root. Only their order says whose they are. */
function provenBy(header: Header, receipts: Receipt[]): Receipt[] | undefined {
  if (receiptsRoot(receipts) !== header.receiptsRoot) return undefined;
  let logIndex = 0;
  return receipts.map((receipt, transactionIndex) => ({
    ...receipt,
    transactionHash: header.transactions[transactionIndex] as Hex,
    blockNumber: header.number,
    transactionIndex,
    logs: receipt.logs.map((event) => ({ ...event, logIndex: logIndex++ })),
  }));
}

export function headerOf(block: number): Question<Header> {
  const read = (result: unknown) => [parsed(headerSchema, result)].find(({ number }) => number === block);
  return { method: "eth_getBlockByNumber", params: [tagOf(block), false], block, read };
}

/** Facts about the chain, each by whichever methods the endpoints still serve. Undefined means "not known". */
export class Reader {
  readonly pool: Pool;
  readonly #recent = new Map<string, Promise<unknown>>();

  constructor(pool: Pool) {
    this.pool = pool;
  }

  #once<T>(key: string, read: () => Promise<T>): Promise<T> {
    if (!this.#recent.has(key)) this.#recent.set(key, read());
    const [oldest = ""] = this.#recent.keys();
    if (this.#recent.size > REMEMBERED) this.#recent.delete(oldest);
    return this.#recent.get(key) as Promise<T>;
  }

  header(block: number): Promise<Header | undefined> {
    return this.pool.agreed(headerOf(block), hashesToItself);
  }

  transactionsIn(block: number): Promise<Transaction[] | undefined> {
    const shape = z.object({ number: int.refine((number) => number === block), transactions: z.array(z.unknown()) });
    const read = (result: unknown) => shape.parse(result).transactions.map((raw) => parsed(transactionSchema, raw));
    const question = { method: "eth_getBlockByNumber", params: [tagOf(block), true], block, read };
    return this.#once(`transactions ${block}`, () => this.pool.agreed(question, (all) => all.every(hashesToItself)));
  }

  transaction(hash: Hex): Promise<Transaction | undefined> {
    const read = (result: unknown) => [parsed(transactionSchema, result)].find((found) => found.hash === hash);
    return this.pool.agreed({ method: "eth_getTransactionByHash", params: [hash], read }, hashesToItself);
  }

  #receiptOf(hash: Hex, block: number): Question<Receipt> {
    const isWanted = (found: Receipt) => found.transactionHash === hash && found.blockNumber === block;
    const read = (result: unknown) => [wholeReceipt(result)].find(isWanted);
    return { method: "eth_getTransactionReceipt", params: [hash], block, read };
  }

  async receipt(hash: Hex, block: number): Promise<Receipt | undefined> {
    const receipts = await this.pool.values(this.#receiptOf(hash, block));
    if (receipts.length === 1) return receipts[0];
    return (await this.provenReceipts(block))?.find(({ transactionHash }) => transactionHash === hash);
  }

  /** Each different set of a block's receipts that an endpoint offers, unchecked. */
  offeredReceipts(block: number): Promise<Receipt[][]> {
    const read = (result: unknown) => z.array(receiptSchema).parse(result);
    const question = { method: "eth_getBlockReceipts", params: [tagOf(block)], block, read };
    return this.#once(`offered ${block}`, () => this.pool.values(question));
  }

  /** All of a block's receipts, shown to hash to the root in its header. */
  provenReceipts(block: number): Promise<Receipt[] | undefined> {
    return this.#once(`proven ${block}`, async () => {
      const [header, offers] = await Promise.all([this.header(block), this.offeredReceipts(block)]);
      if (!header) return undefined;
      for (const offer of offers) {
        const proven = provenBy(header, offer);
        if (proven) return proven;
      }
      const singles = await Promise.all(
        header.transactions.map((hash) => this.pool.values(this.#receiptOf(hash, block))),
      );
      const variants = Array.from({ length: this.pool.endpoints.length }, (_, choice) =>
        singles.flatMap((choices) => choices[choice] ?? choices[0] ?? []),
      );
      return variants.map((receipts) => provenBy(header, receipts)).find(Boolean);
    });
  }

  nonce(account: Address, block: number): Promise<number | undefined> {
    const params = [account, tagOf(block)];
    return this.pool.agreed({ method: "eth_getTransactionCount", params, block, read: (result) => int.parse(result) });
  }

  /** "0x" for none. */
  code(account: Address, block: number): Promise<Hex | undefined> {
    const read = (result: unknown) => bytesSchema.parse(result);
    return this.pool.agreed({ method: "eth_getCode", params: [account, tagOf(block)], block, read });
  }
}

// Following an account by its nonce, which needs no logs and cannot miss a transaction.
import type { Address, TransactionReceipt } from "viem";
import { sameAddress } from "../core/address.ts";
import { UnavailableError } from "../core/errors.ts";
import { sleep } from "../core/time.ts";
import type { Node } from "./node.ts";
import { takeNonce } from "./sender/index.ts";
import type { Call, Signer } from "./signer.ts";
import { receiptOf } from "./transact.ts";

const BLOCKS_AT_ONCE = 8;
const MINING_WAIT_MS = 120_000;

/** A block, and the first of an account's nonces that is wanted from there on. */
export interface Position {
  block: number;
  nonce: number;
}

export interface Sent {
  receipts: TransactionReceipt[];
  /** The first nonce that is not mined. */
  nonce: number;
  /** Some were mined too late to be searched for. */
  isPartial: boolean;
}

export async function positionOf(node: Node, address: Address): Promise<Position> {
  const blockNumber = await node.getBlockNumber();
  return { block: Number(blockNumber), nonce: await node.getTransactionCount({ address, blockNumber }) };
}

/**
 * Returns a function that gives all that `address` has had mined since `start`. It reads blocks only while a nonce is
 * unaccounted for, and none after the first whose time is past `until`, or once it has `enough` transactions.
 */
export function followSent(
  node: Node,
  address: Address,
  start: Position,
  { until = Infinity, enough = Infinity } = {},
): () => Promise<Sent> {
  const receipts: TransactionReceipt[] = [];
  let next = start.block;
  let isPast = false;
  const known = () => start.nonce + receipts.length;

  return async () => {
    const head = await positionOf(node, address);
    while (!isPast && known() < head.nonce) {
      if (next > head.block) {
        throw new UnavailableError(
          "ENDPOINT_FAILED",
          `The endpoint's blocks lack transaction ${known()} of ${address}. Name another with --rpc.`,
        );
      }
      const blocks = await Promise.all(
        Array.from({ length: Math.min(BLOCKS_AT_ONCE, head.block - next + 1) }, (_, index) =>
          node.getBlock({ blockNumber: BigInt(next + index), includeTransactions: true }),
        ),
      );
      for (const { from, nonce, hash } of blocks.flatMap(({ transactions }) => transactions)) {
        if (sameAddress(from, address) && nonce === known()) receipts.push(await receiptOf(node, hash));
      }
      next += blocks.length;
      isPast = receipts.length >= enough || blocks.some(({ timestamp }) => timestamp > until);
    }
    next = Math.max(next, head.block + 1);
    return { receipts: [...receipts], nonce: Math.max(head.nonce, known()), isPartial: known() < head.nonce };
  };
}

/** Asks until there is an answer, for two minutes at most. A request that fails is asked again. */
export async function onceMined<T>(ask: () => Promise<T>): Promise<T | undefined> {
  for (let waited = 0, pause = 5; waited < MINING_WAIT_MS; waited += pause, pause = Math.min(2 * pause, 500)) {
    const answer = await ask().catch(() => undefined);
    if (answer) return answer;
    await sleep(pause);
  }
  return undefined;
}

/**
 * Offers a call for one nonce, and resolves once that nonce is used: by this call, or by one that a dead process sent
 * before it. Only one of them can ever be mined. Throws a `RefusedError` for a call that would revert.
 */
export async function sendAtNonce(node: Node, signer: Signer, call: Call, nonce: number): Promise<void> {
  await takeNonce(node, signer, call, nonce);
}

// Finding the transaction that took a nonce. A missing receipt proves nothing, since an endpoint may lag or forget.
import type { Address, Transaction } from "viem";
import { sameAddress } from "../../core/address.ts";
import { UnavailableError } from "../../core/errors.ts";
import type { Node } from "../node.ts";
import type { Note } from "./note.ts";

const BLOCKS_AT_ONCE = 8;
const MOST_BLOCKS_READ = 2_000;

/** The first block after which the nonce is used. It asks for state no more than twice as old as that block. */
async function blockOf(node: Node, address: Address, nonce: number, head: number): Promise<number> {
  const isUsedBy = async (block: number) =>
    (await node.getTransactionCount({ address, blockNumber: BigInt(block) })) > nonce;
  let [before, after] = [head - 1, head];
  while (before > 0 && (await isUsedBy(before))) [before, after] = [Math.max(2 * before - head, 0), before];
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    if (await isUsedBy(middle)) after = middle;
    else before = middle;
  }
  return after;
}

export async function takerOf(node: Node, address: Address, { nonce, since }: Note): Promise<Transaction> {
  const head = Number(await node.getBlockNumber());
  const [first, last] = await blockOf(node, address, nonce, head).then(
    (block) => [block, block] as const,
    // Most endpoints keep old blocks, and not their state.
    () => [since, Math.min(head, since + MOST_BLOCKS_READ)] as const,
  );
  for (let next = first; next <= last; next += BLOCKS_AT_ONCE) {
    const blocks = await Promise.all(
      Array.from({ length: Math.min(BLOCKS_AT_ONCE, last - next + 1) }, (_, index) =>
        node.getBlock({ blockNumber: BigInt(next + index), includeTransactions: true }),
      ),
    );
    const taker = blocks
      .flatMap(({ transactions }) => transactions)
      .find((sent) => sent.nonce === nonce && sameAddress(sent.from, address));
    if (taker) return taker;
  }
  throw new UnavailableError(
    "NO_RECEIPT",
    `Nonce ${nonce} of ${address} is used, and the endpoint does not show by what. Run this again with an archive endpoint in --rpc.`,
  );
}

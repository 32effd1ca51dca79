import type { Hex } from "viem";
import { UnavailableError } from "../core/errors.ts";
import { MINUTE, sleep } from "../core/time.ts";
import { type Node, SANDBOX_CHAIN_ID } from "./node.ts";
import type { SenderOptions } from "./signer.ts";

/** Left to itself anvil calls the block this far back "finalized", although it never reorganises. */
const ANVIL_LAG = 64n;
/** A rollup's block is final only once Ethereum's is. */
const PATIENCE_MINUTES = 45;
export const FINALITY_PATIENCE_MS = PATIENCE_MINUTES * MINUTE * 1000;

export interface BlockId {
  number: bigint;
  hash: Hex;
}

/** The newest block that no reorganisation can replace. */
export async function finalizedOf(node: Node): Promise<BlockId> {
  const finalized = node.getBlock({ blockTag: "finalized" });
  if (node.chain?.id !== SANDBOX_CHAIN_ID) return finalized;
  const [latest, block] = await Promise.all([node.getBlock(), finalized]);
  const isPlainAnvil = block.number === (latest.number > ANVIL_LAG ? latest.number - ANVIL_LAG : 0n);
  return isPlainAnvil ? latest : block;
}

/** Whether a block is final, may yet be, or has been replaced for good. */
export async function fateOf(node: Node, block: BlockId, finalized: BlockId): Promise<"final" | "open" | "replaced"> {
  if (finalized.number < block.number) return "open";
  const { hash } = finalized.number === block.number ? finalized : await node.getBlock({ blockNumber: block.number });
  return hash === block.hash ? "final" : "replaced";
}

export const notFinal = (block: bigint): UnavailableError =>
  new UnavailableError(
    "NOT_FINAL",
    `Block ${block} was not final after ${PATIENCE_MINUTES} minutes. Run the same command again, or name another endpoint with --rpc.`,
  );

/** Waits until a block's number is final, and says whether that very block is the one that lasted. */
export async function becomesFinal(node: Node, block: BlockId, onWait?: () => void): Promise<boolean> {
  const deadline = Date.now() + FINALITY_PATIENCE_MS;
  for (let pause = 50; ; pause = Math.min(2 * pause, 3_000)) {
    const fate = await fateOf(node, block, await finalizedOf(node));
    if (fate !== "open") return fate === "final";
    if (pause === 50) onWait?.();
    if (Date.now() > deadline) throw notFinal(block.number);
    await sleep(pause);
  }
}

/** Whether a mined transaction is final. With `wait: "final"` it waits until it is, and throws if it is undone instead. */
export async function finalityOf(node: Node, hash: Hex, { wait }: SenderOptions = {}): Promise<boolean> {
  const { blockNumber: number, blockHash } = await node.getTransactionReceipt({ hash });
  const block = { number, hash: blockHash };
  if (wait !== "final") {
    return finalizedOf(node).then(
      async (finalized) => (await fateOf(node, block, finalized)) === "final",
      () => false,
    );
  }
  if (await becomesFinal(node, block)) return true;
  throw new UnavailableError(
    "NOT_FINAL",
    `A reorganisation replaced the block of ${hash}. Run the same command again.`,
  );
}

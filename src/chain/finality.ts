import type { Hex } from "viem";
import { UnavailableError } from "../core/errors.ts";
import { MINUTE, sleep } from "../core/time.ts";
import { type Node, SANDBOX_CHAIN_ID } from "./node.ts";

/** Left to itself anvil calls the block this far back "finalized", although it never reorganises. */
const ANVIL_LAG = 64n;
/** A rollup's block is final only once Ethereum's is. */
const PATIENCE_MINUTES = 45;

async function finalizedOf(node: Node): Promise<bigint> {
  const [latest, { number }] = await Promise.all([node.getBlockNumber(), node.getBlock({ blockTag: "finalized" })]);
  const isPlainAnvil = node.chain?.id === SANDBOX_CHAIN_ID && number === (latest > ANVIL_LAG ? latest - ANVIL_LAG : 0n);
  return isPlainAnvil ? latest : number;
}

/** Waits until a block's number is final, and says whether that very block is the one that lasted. */
export async function becomesFinal(
  node: Node,
  block: { number: bigint; hash: Hex },
  onWait?: () => void,
): Promise<boolean> {
  const deadline = Date.now() + PATIENCE_MINUTES * MINUTE * 1000;
  for (let pause = 50; (await finalizedOf(node)) < block.number; pause = Math.min(2 * pause, 3_000)) {
    if (pause === 50) onWait?.();
    if (Date.now() > deadline) {
      throw new UnavailableError(
        "NOT_FINAL",
        `Block ${block.number} was not final after ${PATIENCE_MINUTES} minutes. Run the same command again, or name another endpoint with --rpc.`,
      );
    }
    await sleep(pause);
  }
  return (await node.getBlock({ blockNumber: block.number })).hash === block.hash;
}

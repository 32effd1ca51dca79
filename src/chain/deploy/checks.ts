// What is looked at before any coin is spent.
import { type Address, erc20Abi, size } from "viem";
import { InputError, UnavailableError } from "../../core/errors.ts";
import type { Artifact } from "../artifact.ts";
import { detailsOf, explainFailure } from "../failures.ts";
import type { Node } from "../node.ts";

/** EIP-170. Without the optimiser the Covenant is far over it. */
const LARGEST_CODE = 24_576;
const MOST_DECIMALS = 18;
/** PUSH0, TLOAD, STOP. */
const NEEDS_CANCUN = "0x5f5c00";

export interface ExpectedToken {
  symbol: string;
  address: Address;
  /** Where they are published. */
  decimals?: number;
}

export function checkBuild(settings: { optimizer: { enabled: boolean } }, artifacts: readonly Artifact[]): void {
  const oversized = artifacts.find(({ deployedBytecode }) => size(deployedBytecode) > LARGEST_CODE);
  if (settings.optimizer.enabled && !oversized) return;
  const cause = oversized ? `${oversized.contractName} is over ${LARGEST_CODE} bytes` : "the optimiser is off";
  throw new InputError(
    "UNOPTIMISED_BUILD",
    `This is not a release build: ${cause}. Restore the compiler's settings and run \`npm run generate\`.`,
  );
}

export async function checkCancun(node: Node): Promise<void> {
  await node.call({ data: NEEDS_CANCUN }).catch((cause: unknown) => {
    if (!/opcode|NotActivated|instruction/i.test(detailsOf(cause))) throw explainFailure(cause);
    throw new InputError("OLD_CHAIN", "This chain lacks Cancun's transient storage. Deploy to one that has it.", {
      cause,
    });
  });
}

export async function checkCode(node: Node, name: string, address: Address): Promise<void> {
  if (await node.getCode({ address })) return;
  throw new InputError("NO_CODE", `${name} has no code at ${address} on chain ${node.chain?.id}. Check the address.`);
}

/** Returns its decimals. */
export async function checkToken(node: Node, { symbol, address, decimals }: ExpectedToken): Promise<number> {
  await checkCode(node, symbol, address);
  const found = await node
    .readContract({ address, abi: erc20Abi, functionName: "decimals" })
    .catch((cause: unknown) => {
      const failure = explainFailure(cause);
      if (failure instanceof UnavailableError && !/returned no data/.test(String(cause))) throw failure;
      throw new InputError("NOT_A_TOKEN", `${symbol} at ${address} does not report its decimals. Check the address.`, {
        cause,
      });
    });
  if (found === (decimals ?? Math.min(found, MOST_DECIMALS))) return found;
  throw new InputError(
    "WRONG_DECIMALS",
    `${symbol} at ${address} has ${found} decimals, not ${decimals ?? `${MOST_DECIMALS} or fewer`}. Check the address and the chain.`,
  );
}

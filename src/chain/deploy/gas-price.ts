import { UnavailableError } from "../../core/errors.ts";
import { openNode } from "../node.ts";

export interface GasQuote {
  url: string;
  price: bigint;
}

/** What each endpoint that answers asks, cheapest first. A quote of zero is believed only if there is no other. */
export async function quoteGas(rpc: readonly string[], chainId?: number): Promise<[GasQuote, ...GasQuote[]]> {
  const ask = async (url: string) => ({ url, price: await (await openNode([url], chainId)).getGasPrice() });
  const answers = (await Promise.allSettled(rpc.map(ask))).flatMap((answer) =>
    answer.status === "fulfilled" ? [answer.value] : [],
  );
  const [cheapest, ...others] = answers.toSorted(
    (a, b) => Number(a.price === 0n) - Number(b.price === 0n) || Number(a.price - b.price),
  );
  if (cheapest) return [cheapest, ...others];
  throw new UnavailableError("ENDPOINT_FAILED", "No endpoint quotes a gas price. Name another with --rpc.");
}

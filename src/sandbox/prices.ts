import { type Address, parseUnits } from "viem";
import { Oracle } from "../chain/generated/Oracle.ts";
import { chainTime, type Node } from "../chain/node.ts";
import { accountSigner } from "../chain/signer.ts";
import { callOf, transact } from "../chain/transact.ts";
import { PAR } from "../core/amounts.ts";
import { PRICE_DECIMALS, type Quote } from "../core/terms.ts";
import { MINUTE } from "../core/time.ts";
import { symbolOf } from "../mandate/file.ts";
import { sessionAt } from "../core/market-hours.ts";
import { SAMPLE_PRICES } from "./stand-ins.ts";

/** The sandbox's oracle, and the stocks that it prices. */
export interface SampleOracle {
  node: Node;
  oracle: Address;
  updater: Address;
  tokens: Record<string, Address>;
}

/** Well inside the mandate's 15 minutes, and seldom enough that the saved state stays small. */
const REPOST_AFTER = 8 * MINUTE;
const POLL_MS = 150;

/**
 * Posts every stock's quote as of now. It keeps the price, halt and multiplier that the oracle has, so that a test's
 * own posts stand, and applies `changes` by symbol.
 */
export async function postPrices(
  { node, oracle, updater, tokens }: SampleOracle,
  changes: Record<string, Partial<Quote>> = {},
): Promise<void> {
  const observedAt = await chainTime(node);
  // A sandbox that an earlier release saved has fewer stocks.
  const samples = Object.entries(SAMPLE_PRICES).filter(([ticker]) => symbolOf(ticker, "bstock") in tokens);
  const posts = await Promise.all(
    samples.map(async ([ticker, dollars]) => {
      const symbol = symbolOf(ticker, "bstock");
      const token = tokens[symbol] as Address;
      const price = parseUnits(String(dollars), PRICE_DECIMALS);
      const posted = await node.readContract({
        address: oracle,
        abi: Oracle.abi,
        functionName: "quoteOf",
        args: [token],
      });
      const quote = posted.price === 0n ? { price, lastClose: price, multiplier: PAR, halted: false } : posted;
      return {
        token,
        quote: { ...quote, observedAt, sessionEndsAt: sessionAt(observedAt).endsAt, ...changes[symbol] },
      };
    }),
  );
  await transact(node, accountSigner(node, updater), callOf(oracle, Oracle.abi, "post", [posts]));
}

async function repostIfDue(sample: SampleOracle): Promise<void> {
  const { node, oracle, tokens } = sample;
  // The last stock is the one that a test is least likely to have posted for itself.
  const token = Object.values(tokens).at(-1) as Address;
  const [now, { observedAt }] = await Promise.all([
    chainTime(node),
    node.readContract({ address: oracle, abi: Oracle.abi, functionName: "quoteOf", args: [token] }),
  ]);
  const hasOpened = sessionAt(now).open && !sessionAt(observedAt).open;
  if (hasOpened || now >= observedAt + REPOST_AFTER) await postPrices(sample);
}

/** Keeps the quotes fresh, however the chain's clock is moved. Resolves, once they are, to a function that stops it. */
export async function keepPricesFresh(sample: SampleOracle): Promise<() => Promise<void>> {
  await repostIfDue(sample);
  let round: Promise<void> | undefined;
  const timer = setInterval(() => {
    // A round that fails, as when a snapshot is restored under it, is made good by the next.
    round ??= repostIfDue(sample)
      .catch(() => {})
      .then(() => (round = undefined));
  }, POLL_MS);
  return async () => {
    clearInterval(timer);
    await round;
  };
}

// Tries to misuse a Covenant on a fork, and keeps the evidence.
import { type Address, erc20Abi, formatEther } from "viem";
import { z } from "zod";
import { startAnvil } from "../../chain/anvil.ts";
import { openNode, SANDBOX_CHAIN_ID } from "../../chain/node.ts";
import { PRESETS } from "../../chain/presets.ts";
import { RefusedError } from "../../core/errors.ts";
import { addressSchema, hashSchema } from "../../core/schemas.ts";
import { CATALOGUE } from "../../mandate/catalogue.ts";
import { ATTEMPTS, type Attempt, tryTrade, type Twist } from "./attempts.ts";
import { type Fork, type ForkMarket, settleOnFork } from "./fork.ts";
import { startSandbox } from "../../sandbox/sandbox.ts";

const resultSchema = z.object({
  name: z.string(),
  expected: z.string(),
  ok: z.boolean(),
  outcome: z.enum(["allowed", "denied", "held", "reverted"]),
  reasons: z.array(z.string()),
  detail: z.string(),
  /** On the fork, and on no real chain. A revert has none. */
  tx: hashSchema.nullable(),
  /** How the Vault's real balances changed. */
  moved: z.object({ USDT: z.string(), NVDAB: z.string() }),
});

export const chaosEvidenceSchema = z.object({
  version: z.literal(1),
  ok: z.boolean(),
  mainnet: z.enum(["forked", "skipped"]),
  forked: z.object({ chainId: z.int(), block: z.int(), hash: hashSchema }),
  market: z.object({ router: addressSchema, USDT: addressSchema, NVDAB: addressSchema }),
  /** Of one NVDAB in USDT, in the forked pool. */
  price: z.string(),
  attempts: z.array(resultSchema),
});

export type ChaosEvidence = z.output<typeof chaosEvidenceSchema>;
export type ChaosResult = z.output<typeof resultSchema>;
type OnResult = (result: ChaosResult) => void;

async function outcomeOf(fork: Fork, twist: Twist) {
  try {
    const { outcome, reasons, explanations, fill, tx = null } = await tryTrade(fork, twist);
    const swapped = fill ? `Swapped ${fill.amountIn} USDT for ${fill.amountOut} NVDAB.` : "The swap failed.";
    return { outcome, reasons, detail: explanations.map(({ message }) => message).join(" ") || swapped, tx };
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error;
    const reason = error.code === "NOT_AGENT" ? "NotAgent" : error.code;
    return { outcome: "reverted" as const, reasons: [reason], detail: error.message, tx: null };
  }
}

export async function runAttempt(fork: Fork, { name, expected, prepare }: Attempt): Promise<ChaosResult> {
  const { connection, anvil, market } = fork;
  const held = (address: Address) =>
    connection.node.readContract({
      address,
      abi: erc20Abi,
      functionName: "balanceOf",
      args: [connection.deployment.vault],
    });
  const id = await anvil.snapshot();
  await fork.post();
  const twist = (await prepare(fork)) ?? {};
  const [coinBefore, stockBefore] = [await held(market.USDT), await held(market.NVDAB)];
  const seen = await outcomeOf(fork, twist);
  const [coin, stock] = [(await held(market.USDT)) - coinBefore, (await held(market.NVDAB)) - stockBefore];
  await anvil.revert({ id });

  const ok =
    expected === "allowed"
      ? seen.outcome === "allowed" && coin < 0n && stock > 0n
      : seen.reasons.some((reason) => reason === expected) && coin === 0n && stock === 0n;
  return { name, expected, ok, ...seen, moved: { USDT: formatEther(coin), NVDAB: formatEther(stock) } };
}

async function chaosOn(url: string, chainId: number, market: ForkMarket, onResult: OnResult): Promise<ChaosEvidence> {
  const { number, hash } = await (await openNode([url], chainId)).getBlock();
  // With another chain id, nothing that is sent on the fork could be valid on the chain.
  const flags = ["--fork-url", url, "--fork-block-number", String(number), "--chain-id", String(SANDBOX_CHAIN_ID)];
  const chain = await startAnvil({
    flags: [...flags, "--auto-impersonate", "--accounts", "0", "--no-storage-caching"],
  });
  try {
    const fork = await settleOnFork(chain.url, market);
    const attempts: ChaosResult[] = [];
    for (const attempt of ATTEMPTS) {
      const result = await runAttempt(fork, attempt);
      onResult(result);
      attempts.push(result);
    }
    return {
      version: 1,
      ok: attempts.every(({ ok }) => ok),
      mainnet: chainId === PRESETS.bsc.chainId ? "forked" : "skipped",
      forked: { chainId, block: Number(number), hash },
      market,
      price: formatEther(fork.quote.price),
      attempts,
    };
  } finally {
    await chain.stop();
  }
}

/** On a fork of BSC if there is an endpoint, and otherwise on a fork of a new sandbox. The endpoint is only read. */
export async function runChaos(bscUrl: string | undefined, onResult: OnResult): Promise<ChaosEvidence> {
  if (bscUrl) {
    const { chainId, router, stablecoins } = PRESETS.bsc;
    const NVDAB = CATALOGUE.tokens.find(
      (token) => token.chainId === chainId && token.ticker === "NVDA" && token.provider === "bstock",
    )?.address as Address;
    return chaosOn(bscUrl, chainId, { router, USDT: stablecoins.USDT.address, NVDAB }, onResult);
  }
  const sandbox = await startSandbox({ keepFresh: false });
  const { chainId, router, tokens } = sandbox.deployment;
  const market = { router, USDT: tokens.USDT, NVDAB: tokens.NVDAB } as ForkMarket;
  return chaosOn(sandbox.url, chainId, market, onResult).finally(() => sandbox.stop());
}

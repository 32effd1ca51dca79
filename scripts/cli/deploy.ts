// What `deploy` and `init` take and say.
import { type Command, Option } from "commander";
import { type Address, formatEther, formatGwei } from "viem";
import { PRESETS, redactUrl, SANDBOX_CHAIN_ID } from "../../src/chain/index.ts";
import type { Covenant } from "../../src/index.ts";
import { type Deployment, InputError, listOf, parseAddress, plural, quote } from "../../src/core/index.ts";
import { reviewMandate } from "../../src/mandate/index.ts";
import { sourcesFolder } from "../../src/node.ts";
import { repeated } from "./arguments.ts";
import { parseGwei } from "./sending.ts";
import type { TargetOptions } from "./target.ts";

export interface ChainOptions extends TargetOptions {
  standIns?: boolean;
  stablecoin?: Record<string, Address>;
  stock?: Record<string, Address>;
  router?: Address;
  gasPrice?: bigint;
  maxGasPrice: bigint;
  restart?: boolean;
  yes?: boolean;
}

/** Their coin is worth nothing, so there is nothing to confirm. */
export const isTestChain = (chainId: number): boolean =>
  [SANDBOX_CHAIN_ID, PRESETS["bsc-testnet"].chainId].includes(chainId);

function parseToken(text: string, earlier: Record<string, Address> = {}): Record<string, Address> {
  const [, symbol, address] = /^\s*([A-Za-z][\w.]{0,15})\s*=(.+)$/.exec(text) ?? [];
  if (symbol && address) return { ...earlier, [symbol]: parseAddress(address) };
  throw new InputError("USAGE", `${quote(text)} does not name a token. Write SYMBOL=0x….`);
}

export const withChainOptions = (command: Command): Command =>
  command
    .addOption(
      new Option("--chain <name>", "a known chain, its endpoints and its tokens").choices(Object.keys(PRESETS)),
    )
    .option("--rpc <url>", "an endpoint; repeatable, and their gas prices are compared (or COVENANT_RPC)", repeated)
    .addOption(
      new Option("--stand-ins", "with worthless tokens and pools, for a testnet").conflicts([
        "stablecoin",
        "stock",
        "router",
      ]),
    )
    .option("--stablecoin <SYMBOL=address>", "a token that counts as $1; repeatable", parseToken)
    .option("--stock <SYMBOL=address>", "a stock token that is not in the catalogue; repeatable", parseToken)
    .option("--router <address>", "PancakeSwap V3's SwapRouter", parseAddress)
    .option("--gas-price <gwei>", "offer this first (default: the cheapest quote)", parseGwei)
    .addOption(
      new Option("--max-gas-price <gwei>", "refuse to pay more").argParser(parseGwei).default(parseGwei("5"), "5"),
    )
    .option("--restart", "abandon an unfinished deployment")
    .option("--yes", "do not ask first");

const inCoin = ({ node }: Covenant.DeployPlan, wei: bigint): string =>
  `${formatEther(wei)} ${node.chain?.nativeCurrency.symbol}`;

export function summaryOf(plan: Covenant.DeployPlan): object {
  const { chainId, deployer, owner, updater, router, stablecoins, stocks, warnings } = plan;
  return {
    chainId,
    deployer,
    owner,
    updater: updater ?? null,
    router,
    stablecoins,
    stocks,
    shared: plan.shared,
    quotes: plan.quotes.map(({ url, price }) => ({ endpoint: redactUrl(url), gwei: formatGwei(price) })),
    gwei: formatGwei(plan.gasPrice),
    gas: Number(plan.gas),
    cost: formatEther(plan.cost),
    balance: formatEther(plan.balance),
    warnings,
  };
}

export function planInWords(plan: Covenant.DeployPlan): string {
  const market = plan.standIns
    ? ["Stand-in tokens and PancakeSwap pools come first."]
    : [
        ...Object.entries(plan.stablecoins).map(([symbol, address]) => `${symbol} at ${address} will count as $1.`),
        `Stocks checked: ${listOf(Object.keys(plan.stocks)) || "none"}. Router: ${plan.router ?? "none"}.`,
      ];
  return [
    `A Covenant on chain ${plan.chainId}, owned by ${plan.owner}, ${plan.updater ? `with prices from ${plan.updater}` : "with no oracle"}.`,
    plan.shared.length > 0
      ? `This chain lacks ${plural(plan.shared.length, "contract")} of the code that all Covenants share, which you would pay for once.`
      : "The code that all Covenants share is on this chain already.",
    ...market,
    ...(plan.mandate ? [reviewMandate(plan.mandate, { now: plan.now }).readback] : []),
    ...plan.gasMoney.map(({ to, value }) => `${to} gets ${inCoin(plan, value)} for gas.`),
    ...plan.quotes.map(({ url, price }) => `${redactUrl(url)} quotes ${formatGwei(price)} gwei.`),
    `At ${formatGwei(plan.gasPrice)} gwei it costs up to ${inCoin(plan, plan.cost)}. ${plan.deployer} holds ${inCoin(plan, plan.balance)}.`,
    ...plan.warnings.map((warning) => `Warning: ${warning}`),
  ].join("\n");
}

export const deployedInWords = (
  file: string,
  plan: Covenant.DeployPlan,
  { covenant, vault, rpc }: Deployment,
  fees: bigint,
) =>
  [
    `Deployed for ${inCoin(plan, fees)} in gas.`,
    `Covenant ${covenant} (send it no tokens)`,
    `Vault    ${vault} (deposit here)`,
    `Use it with --deployment ${file}. ${sourcesFolder(file)}/ has what a block explorer needs to verify the source.`,
    ...(rpc.length === 0
      ? ["The file names no endpoint, as yours may hold an API key. Add --rpc, or set COVENANT_RPC."]
      : []),
    ...(plan.owner === plan.deployer
      ? []
      : ["This key chose the first settings. The owner should read them with `status` before depositing."]),
  ].join("\n");

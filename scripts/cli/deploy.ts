// What `deploy` says, and where it leaves its files.
import { formatEther, formatGwei } from "viem";
import { redactUrl } from "../../src/chain/index.ts";
import type { Covenant } from "../../src/index.ts";
import { type Deployment, listOf, plural } from "../../src/core/index.ts";
import { reviewMandate } from "../../src/mandate/index.ts";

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

export const sourcesFolder = (file: string): string => `${file.replace(/\.json$/i, "")}-sources`;

/** A deployment file gets passed around, so a URL that may hold an API key stays out of it. */
export const isShareable = (url: string): boolean => `${redactUrl(url)}/` === new URL(url).href;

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

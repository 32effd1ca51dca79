// What `deploy` says, and the files that it leaves.
import { type Address, formatEther, formatGwei } from "viem";
import { COMPILER } from "../../src/chain/compiler.ts";
import type { Creation } from "../../src/chain/deploy/creation.ts";
import { compilerInput, contractsToVerify } from "../../src/chain/deploy/sources.ts";
import { redactUrl } from "../../src/chain/node.ts";
import type { DeployPlan } from "../../src/client/covenant/deploy.ts";
import type { Deployment } from "../../src/core/deployment.ts";
import { listOf, plural } from "../../src/core/text.ts";
import { writeJson } from "../../src/files/index.ts";
import { reviewMandate } from "../../src/mandate/review.ts";

const inCoin = ({ node }: DeployPlan, wei: bigint): string =>
  `${formatEther(wei)} ${node.chain?.nativeCurrency.symbol}`;

export function summaryOf(plan: DeployPlan): object {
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

export function planInWords(plan: DeployPlan): string {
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

/** @param updater Of the Oracle, if that was deployed too. */
export function writeSources(file: string, deployment: Deployment, creation: Creation, updater?: Address): void {
  writeJson(`${sourcesFolder(file)}/input.json`, compilerInput());
  const contracts = contractsToVerify(deployment.covenant, creation, updater);
  writeJson(`${sourcesFolder(file)}/contracts.json`, { compiler: COMPILER.version, contracts });
}

export const deployedInWords = (file: string, plan: DeployPlan, { covenant, vault, rpc }: Deployment, fees: bigint) =>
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

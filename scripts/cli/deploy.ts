// What `deploy` says, and the files that it leaves.
import { formatEther, formatGwei } from "viem";
import { COMPILER } from "../../src/chain/compiler.ts";
import { compilerInput, contractsToVerify } from "../../src/chain/deploy/sources.ts";
import { redactUrl } from "../../src/chain/node.ts";
import type { Deployed, DeployPlan } from "../../src/client/deploy.ts";
import type { Deployment } from "../../src/core/deployment.ts";
import { listOf } from "../../src/core/text.ts";
import { writeJson } from "../../src/files/index.ts";

const inCoin = ({ node }: DeployPlan, wei: bigint): string =>
  `${formatEther(wei)} ${node.chain?.nativeCurrency.symbol}`;

export function summaryOf(plan: DeployPlan): object {
  const { chainId, deployer, owner, updater, router, stablecoins, stocks, warnings } = plan;
  return {
    chainId,
    deployer,
    owner,
    updater,
    router,
    stablecoins,
    stocks,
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
    `A Covenant on chain ${plan.chainId}, owned by ${plan.owner}, with prices from ${plan.updater}.`,
    ...market,
    ...plan.gasMoney.map(({ to, value }) => `${to} gets ${inCoin(plan, value)} for gas.`),
    ...plan.quotes.map(({ url, price }) => `${redactUrl(url)} quotes ${formatGwei(price)} gwei.`),
    `At ${formatGwei(plan.gasPrice)} gwei it costs up to ${inCoin(plan, plan.cost)}. ${plan.deployer} holds ${inCoin(plan, plan.balance)}.`,
    ...plan.warnings.map((warning) => `Warning: ${warning}`),
  ].join("\n");
}

export const sourcesFolder = (file: string): string => `${file.replace(/\.json$/i, "")}-sources`;

/** A deployment file gets passed around, so a URL that may hold an API key stays out of it. */
export const isShareable = (url: string): boolean => `${redactUrl(url)}/` === new URL(url).href;

export function writeFiles(file: string, plan: DeployPlan, deployment: Deployment, { addresses }: Deployed): void {
  writeJson(`${sourcesFolder(file)}/input.json`, compilerInput(addresses));
  const contracts = contractsToVerify(addresses, plan);
  writeJson(`${sourcesFolder(file)}/contracts.json`, { compiler: COMPILER.version, contracts });
  writeJson(file, deployment);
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
      : ["The owner has yet to accept a stablecoin: list one under `stablecoins` in the first mandate file."]),
  ].join("\n");

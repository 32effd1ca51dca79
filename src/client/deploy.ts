// A new Covenant on any EVM chain: first what it would take, and then the doing.
import { type Address, formatEther, type LocalAccount } from "viem";
import { COMPILER } from "../chain/compiler.ts";
import { checkBuild, checkCancun, checkCode, checkToken, type ExpectedToken } from "../chain/deploy/checks.ts";
import { checkCeiling, type GasQuote, quoteGas } from "../chain/deploy/gas-price.ts";
import { RELEASED, type Released } from "../chain/deploy/released.ts";
import { type ReplayOptions, replayOn } from "../chain/deploy/replay.ts";
import { contractsOf, type Parties, runModule } from "../chain/ignition.ts";
import { type Node, openNode } from "../chain/node.ts";
import { PRESETS, presetOf } from "../chain/presets.ts";
import { accountSigner, type Signer } from "../chain/signer.ts";
import { gasFor, transact } from "../chain/transact.ts";
import { sum } from "../core/amounts.ts";
import type { Deployment } from "../core/deployment.ts";
import { InputError } from "../core/errors.ts";
import { CATALOGUE } from "../mandate/catalogue.ts";
import { symbolOf } from "../mandate/file.ts";
import { connect } from "./connection.ts";
import { classifyCall } from "./mandates.ts";

type Tokens = Record<string, Address>;

interface Market {
  router?: Address;
  stablecoins: Tokens;
  stocks: Tokens;
}

export interface DeployRequest extends Parties, Market {
  rpc: readonly string[];
  chainId?: number;
  /** Deploys worthless tokens and pools first, which then are the market. */
  standIns?: (node: Node, issuer: Signer) => Promise<{ router: Address; tokens: Tokens }>;
  /** By default, the cheapest that an endpoint quotes. */
  gasPrice?: bigint;
  maxGasPrice: bigint;
  /** Native coin for the other keys. */
  gasMoney: readonly { to: Address; value: bigint }[];
}

export interface DeployPlan extends DeployRequest {
  node: Node;
  chainId: number;
  quotes: GasQuote[];
  gasPrice: bigint;
  /** A little more than it takes. */
  gas: bigint;
  /** Gas and gas money. */
  cost: bigint;
  balance: bigint;
  warnings: string[];
}

export interface Deployed {
  deployment: Deployment;
  addresses: Record<Released, Address>;
  gas: bigint;
  fees: bigint;
}

/** Measured on a real EVM and rounded up. A test holds them to it. */
const GAS = { covenant: 16_000_000n, standIns: 53_500_000n, transfer: 21_000n };
const STOCK_DECIMALS = 18;
const STAND_IN_STABLECOINS = ["USDT", "USDC"];

const bookOf = (tokens: readonly ExpectedToken[]): Tokens =>
  Object.fromEntries(tokens.map(({ symbol, address }) => [symbol, address]));

const listed = (tokens: Tokens): ExpectedToken[] =>
  Object.entries(tokens).map(([symbol, address]) => ({ symbol, address }));

/** The chain's preset and catalogue, under whatever the user named, with every address looked at. */
async function checkedMarket(node: Node, chainId: number, named: Market): Promise<Market & { warnings: string[] }> {
  const preset = presetOf(chainId);
  const published = Object.entries(preset?.stablecoins ?? {}).map(([symbol, token]) => ({ symbol, ...token }));
  const stablecoins = Object.keys(named.stablecoins).length > 0 ? listed(named.stablecoins) : published;
  const router = named.router ?? preset?.router;
  if (stablecoins.length === 0) {
    throw new InputError(
      "NO_STABLECOIN",
      `No stablecoin is known on chain ${chainId}. Name one with --stablecoin USDT=0x…, or pass --stand-ins.`,
    );
  }
  for (const token of [...stablecoins, ...listed(named.stocks)]) await checkToken(node, token);
  if (router) await checkCode(node, "The router", router);

  // Nothing is deployed for a catalogued stock, so one that fails is only left out.
  const warnings: string[] = [];
  const sound: ExpectedToken[] = [];
  for (const { ticker, provider, address } of CATALOGUE.tokens.filter((token) => token.chainId === chainId)) {
    const token = { symbol: symbolOf(ticker, provider), address, decimals: STOCK_DECIMALS };
    await checkToken(node, token).then(
      () => sound.push(token),
      (error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        warnings.push(`${error.message} It is left out: do not name it in a mandate.`);
      },
    );
  }
  return { router, stablecoins: bookOf(stablecoins), stocks: { ...bookOf(sound), ...named.stocks }, warnings };
}

/** Checks the build, the chain and its tokens, and prices the work. It sends nothing. */
export async function planDeployment(request: DeployRequest): Promise<DeployPlan> {
  const { rpc, standIns, gasMoney, owner, updater, deployer } = request;
  checkBuild(COMPILER.settings, Object.values(RELEASED));
  if (owner === updater) {
    throw new InputError("KEY_IN_USE", "The owner cannot also be the oracle's updater. Give each its own key.");
  }
  const chainId = (await openNode(rpc, request.chainId)).chain.id;
  if (standIns && chainId === PRESETS.bsc.chainId) {
    throw new InputError("USAGE", "Stand-ins are worthless, and BSC has the real tokens. Drop --stand-ins.");
  }
  const quotes = await quoteGas(rpc, chainId);
  const gasPrice = request.gasPrice ?? quotes[0].price;
  checkCeiling(gasPrice, request.maxGasPrice);
  // The endpoint that quoted the price is the one that will take it.
  const node = await openNode(
    quotes.map(({ url }) => url),
    chainId,
  );
  await checkCancun(node);
  const market = standIns ? { warnings: [] } : await checkedMarket(node, chainId, request);
  const gas = GAS.covenant + (standIns ? GAS.standIns : 0n) + GAS.transfer * BigInt(gasMoney.length);
  const cost = gas * gasPrice + sum(gasMoney.map(({ value }) => value));
  const balance = await node.getBalance({ address: deployer });
  return { ...request, ...market, node, chainId, quotes, gasPrice, gas, cost, balance };
}

export function checkBalance({ deployer, balance, cost, node }: DeployPlan): void {
  if (balance >= cost) return;
  const coin = node.chain?.nativeCurrency.symbol;
  throw new InputError(
    "NO_GAS",
    `${deployer} holds ${formatEther(balance)} ${coin}, and deploying needs up to ${formatEther(cost)}. Fund it and run this again.`,
  );
}

/** Run again with the same notes, it goes on from where it stopped and sends nothing twice. */
export async function carryOutDeployment(
  plan: DeployPlan,
  account: LocalAccount,
  options: Omit<ReplayOptions, "gasPrice">,
): Promise<Deployed> {
  const { node, used } = await replayOn(plan.node, account, { ...options, gasPrice: plan.gasPrice });
  const deployer = accountSigner(node, account.address);
  const standIns = await plan.standIns?.(node, deployer);
  const addresses = await runModule(node, plan);
  const contracts = contractsOf(addresses);

  const tokens = standIns?.tokens ?? { ...plan.stablecoins, ...plan.stocks };
  const kinds = listed(standIns?.tokens ?? plan.stablecoins).map(({ symbol, address: token }) => ({
    token,
    kind: standIns && !STAND_IN_STABLECOINS.includes(symbol) ? ("scaledStock" as const) : ("stablecoin" as const),
  }));
  const router = standIns?.router ?? plan.router;
  const connection = await connect({ ...contracts, chainId: plan.chainId, rpc: [...plan.rpc], router, tokens });
  if (plan.owner === account.address) await transact(node, deployer, classifyCall(connection, kinds));
  for (const { to, value } of plan.gasMoney) {
    const call = { to, data: "0x" as const };
    await deployer.send({ ...call, value, gas: await gasFor(node, account.address, call) });
  }
  return { deployment: connection.deployment, addresses, ...used() };
}

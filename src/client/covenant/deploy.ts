// A new Covenant on any EVM chain: first what it would take, and then the doing.
import { type Address, formatEther, getAddress, type Hex, type LocalAccount, zeroAddress } from "viem";
import { COMPILER } from "../../chain/compiler.ts";
import { checkBuild, checkCancun, checkCode, checkToken, type ExpectedToken } from "../../chain/deploy/checks.ts";
import { type Creation, creationCall, gasToCreate, setUpCall } from "../../chain/deploy/creation.ts";
import { type GasQuote, quoteGas } from "../../chain/deploy/gas-price.ts";
import { RELEASED } from "../../chain/deploy/released.ts";
import { openSequence, type Sequence, type SequenceOptions } from "../../chain/deploy/sequence.ts";
import {
  CREATE2_DEPLOYER,
  gasToDeploy,
  hasCode,
  missingShared,
  requireDeployer,
  SHARED,
} from "../../chain/deploy/shared.ts";
import { Oracle } from "../../chain/generated/Oracle.ts";
import { chainTime, type Node, openNode } from "../../chain/node.ts";
import { presetOf } from "../../chain/presets.ts";
import { checkCeiling } from "../../chain/sender/gas.ts";
import type { Signer } from "../../chain/signer.ts";
import { deployContract, sendCoin, transact } from "../../chain/transact.ts";
import { requireCountable } from "../../chain/tokens.ts";
import { sum } from "../../core/amounts.ts";
import type { Deployment } from "../../core/deployment.ts";
import { InputError } from "../../core/errors.ts";
import { TOKEN_KINDS, type TokenKind } from "../../core/terms.ts";
import { CATALOGUE } from "../../mandate/catalogue.ts";
import { type Mandate, symbolOf } from "../../mandate/file.ts";
import { connect } from "./connection.ts";
import { planFirstMandate } from "../mandate/current.ts";
import { checkRecipients } from "../name/recipients.ts";

type Tokens = Record<string, Address>;

interface Market {
  router?: Address;
  stablecoins: Tokens;
  stocks: Tokens;
}

export interface DeployRequest extends Market {
  deployer: Address;
  owner: Address;
  /** Who posts prices. Without one there is no Oracle, and the Covenant can only pay. */
  updater?: Address;
  /** The first mandate, with the names and grants that it gives. */
  mandate?: Mandate;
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
  now: number;
  quotes: GasQuote[];
  gasPrice: bigint;
  /** The names of the shared contracts that this chain still lacks. */
  shared: string[];
  /** A little more than it takes. */
  gas: bigint;
  /** Gas and gas money. */
  cost: bigint;
  balance: bigint;
  warnings: string[];
}

export interface Deployed {
  deployment: Deployment;
  creation: Creation;
  gas: bigint;
  fees: bigint;
}

/** Measured on a real EVM and rounded up. A test holds them to it. */
const GAS = { standIns: 64_000_000n, standInsSetUp: 1_200_000n, letterOfMandate: 2_500n, transfer: 21_000n };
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
  if (stablecoins.length === 0) {
    throw new InputError(
      "NO_STABLECOIN",
      `No stablecoin is known on chain ${chainId}. Name one with --stablecoin USDT=0x…, or pass --stand-ins.`,
    );
  }
  for (const token of [...stablecoins, ...listed(named.stocks)]) await checkToken(node, token);
  if (named.router) await checkCode(node, "The router", named.router);

  // Nothing is deployed for a catalogued stock or a preset's router, so one that fails is only left out.
  const warnings: string[] = [];
  const router = named.router ?? (preset?.router && (await hasCode(node, preset.router)) ? preset.router : undefined);
  if (preset?.router && !router) warnings.push(`The router has no code at ${preset.router}. It is left out.`);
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

/** The first mandate's calls; or without one, the owner's word on the stablecoins and any stand-ins. */
async function setUpCalls(
  { node, chainId, mandate, standIns, owner }: Pick<DeployPlan, "node" | "chainId" | "mandate" | "standIns" | "owner">,
  { router, stablecoins, stocks }: Market,
  now: number,
): Promise<Hex[]> {
  if (!mandate) {
    await Promise.all(
      Object.entries(stablecoins).map(([symbol, address]) => requireCountable(node, { symbol, address }, [owner])),
    );
    const as = (kind: TokenKind, tokens: Tokens) =>
      Object.values(tokens).map((token) => ({ token, kind: TOKEN_KINDS.indexOf(kind) }));
    return [
      setUpCall("classifyTokens", [[...as("stablecoin", stablecoins), ...as("scaledStock", standIns ? stocks : {})]]),
    ];
  }
  const deployment = { chainId, router, tokens: { ...stablecoins, ...stocks }, accounts: {}, payees: {} };
  const { transactions } = await planFirstMandate(
    { node, deployment, stablecoins: Object.values(stablecoins), now, owner },
    mandate,
  );
  return transactions.map(({ data }) => data);
}

/** The stand-ins' addresses are not known yet, so a set-up that lists them is measured by its mandate's text. */
async function creationGas(request: DeployRequest & Pick<DeployPlan, "node" | "chainId" | "now">): Promise<bigint> {
  const { standIns, mandate = "", owner, now } = request;
  if (standIns)
    return gasToCreate([]) + GAS.standInsSetUp + GAS.letterOfMandate * BigInt(JSON.stringify(mandate).length);
  const calls = await setUpCalls(request, request, now);
  // Throws if they do not fit.
  creationCall({ owner, oracle: zeroAddress, calls });
  return gasToCreate(calls);
}

/** Checks the build, the chain and its tokens, and prices the work. It sends nothing. */
export async function planDeployment(request: DeployRequest): Promise<DeployPlan> {
  const { rpc, standIns, gasMoney, owner, updater, deployer } = request;
  checkBuild(COMPILER.settings, Object.values(RELEASED));
  if (owner === updater) {
    throw new InputError("KEY_IN_USE", "The owner cannot also be the oracle's updater. Give each its own key.");
  }
  if (request.mandate?.trading && !updater) {
    throw new InputError("NO_ORACLE", "The mandate allows trades, which need an oracle's prices. Drop --no-oracle.");
  }
  const chainId = (await openNode(rpc, request.chainId)).chain.id;
  if (standIns && presetOf(chainId)?.stablecoins) {
    throw new InputError("USAGE", "Stand-ins are worthless, and this chain has the real tokens. Drop --stand-ins.");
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
  // Withdrawals go to the owner.
  await checkRecipients({ node, deployment: { tokens: {} } }, { tokens: [], mandate: { payees: [], routers: [] } }, [
    owner,
  ]);
  const now = await chainTime(node);
  const missing = await missingShared(node);
  const gas = sum([
    await creationGas({ ...request, ...market, node, chainId, now }),
    ...missing.map(({ artifact }) => gasToDeploy(artifact)),
    updater ? gasToDeploy(Oracle) : 0n,
    standIns ? GAS.standIns : 0n,
    GAS.transfer * BigInt(gasMoney.length),
  ]);
  const fee = (await hasCode(node, CREATE2_DEPLOYER.address)) ? 0n : CREATE2_DEPLOYER.fee + GAS.transfer * gasPrice;
  const cost = gas * gasPrice + fee + sum(gasMoney.map(({ value }) => value));
  const balance = await node.getBalance({ address: deployer });
  const shared = missing.map(({ name }) => name);
  return { ...request, ...market, node, chainId, now, quotes, gasPrice, shared, gas, cost, balance };
}

export function checkBalance({ deployer, balance, cost, node }: DeployPlan): void {
  if (balance >= cost) return;
  const coin = node.chain?.nativeCurrency.symbol;
  throw new InputError(
    "NO_GAS",
    `${deployer} holds ${formatEther(balance)} ${coin}, and deploying needs up to ${formatEther(cost)}. Fund it and run this again.`,
  );
}

/** What is there is skipped, unless this sequence put it there and so has a step for it. */
async function share(node: Node, { signer, isNext }: Sequence): Promise<void> {
  const { sender, fee } = CREATE2_DEPLOYER;
  if (isNext({ to: sender, data: "0x", value: fee })) await sendCoin(node, signer, sender, fee);
  await requireDeployer(node, signer);
  for (const { address, call } of SHARED) {
    if (isNext(call) || !(await hasCode(node, address))) await transact(node, signer, call);
  }
}

async function marketOf(plan: DeployPlan, issuer: Signer): Promise<Market> {
  if (!plan.standIns) return plan;
  const { router, tokens } = await plan.standIns(plan.node, issuer);
  const those = (isStablecoin: boolean) =>
    bookOf(listed(tokens).filter(({ symbol }) => STAND_IN_STABLECOINS.includes(symbol) === isStablecoin));
  return { router, stablecoins: those(true), stocks: those(false) };
}

/** Run again with the same notes, it goes on from where it stopped and sends nothing twice. */
export async function carryOutDeployment(
  plan: DeployPlan,
  account: LocalAccount | Signer,
  options: SequenceOptions,
): Promise<Deployed> {
  const { node, chainId, owner, updater, gasPrice, maxGasPrice } = plan;
  const sequence = await openSequence(node, account, { ...options, gasPrice, maxGasPrice });
  const { signer } = sequence;
  await share(node, sequence);
  const market = await marketOf(plan, signer);
  const calls = await setUpCalls(plan, market, sequence.beganAt);
  const oracle = updater ? await deployContract(node, signer, Oracle, [updater]) : zeroAddress;
  const creation = { owner, oracle, calls };
  const { contractAddress } = await transact(node, signer, creationCall(creation));
  for (const { to, value } of plan.gasMoney) await sendCoin(node, signer, to, value);

  const { deployment } = await connect({
    covenant: getAddress(contractAddress ?? ""),
    chainId,
    rpc: [...plan.rpc],
    router: market.router,
    tokens: { ...market.stablecoins, ...market.stocks },
    payees: Object.fromEntries(
      (plan.mandate?.payments?.payees ?? []).flatMap(({ name, address }) =>
        name === address ? [] : [[name, address]],
      ),
    ),
  });
  return { deployment, creation, ...sequence.used() };
}

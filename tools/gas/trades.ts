// Covenant's trade rows, on PancakeSwap V3's own pool and router.
import { type Address, maxUint256, parseEther, zeroAddress } from "viem";
import { PoolDeployer } from "../../src/chain/generated/PoolDeployer.ts";
import { PoolSeeder } from "../../src/chain/generated/PoolSeeder.ts";
import type { Node } from "../../src/chain/node.ts";
import { pancakeSwap } from "../../src/client/intent/pancake.ts";
import type { TradeDecided } from "../../src/core/entry.ts";
import type { Trade } from "../../src/core/intent.ts";
import { packagedArtifact } from "../../src/sandbox/stand-ins.ts";
import { type Deployment, entryOf, UPDATER } from "./deployment.ts";
import { fixture } from "./fixtures.ts";
import { AGENT, AMOUNT, fund, OWNER, type Row } from "./method.ts";
import { type Contract, HOUR, type Receipt } from "./rig.ts";

const PRICE = parseEther("1");
const LIQUIDITY = parseEther("100000");

interface Market extends Pick<Deployment, "rig" | "token"> {
  deployment: Deployment;
  stock: Contract;
  router: Address;
}

const pancake = (from: "core" | "periphery", name: string) =>
  packagedArtifact(`@pancakeswap/v3-${from}/artifacts/contracts/${name}.sol/${name}.json`);

/** A stock with a price and a pool, and the agent's key enrolled as the wallet, so that every rule has work to do. */
async function openMarket(deployment: Deployment): Promise<Market> {
  const { rig, token, covenant, oracle } = deployment;
  const stock = await rig.deploy(fixture("Stock"));
  const pools = await rig.deploy(PoolDeployer, pancake("core", "PancakeV3Pool").bytecode);
  const factory = await rig.deploy(pancake("core", "PancakeV3Factory"), pools.address);
  const { address: router } = await rig.deploy(
    pancake("periphery", "SwapRouter"),
    pools.address,
    factory.address,
    zeroAddress,
  );
  const seeder = await rig.deploy(PoolSeeder);
  for (const each of [token, stock]) await fund({ rig, token: each }, seeder.address);
  await rig.send(OWNER, seeder, "seed", factory.address, stock.address, token.address, 2n ** 96n, LIQUIDITY);

  const times = { observedAt: rig.now, sessionEndsAt: rig.now + HOUR };
  const quote = { price: PRICE, lastClose: PRICE, multiplier: parseEther("1"), halted: false, ...times };
  await rig.send(UPDATER, oracle, "post", [{ token: stock.address, quote }]);
  await deployment.classify(stock.address, "scaledStock");
  await deployment.setMandate({ tokens: [token.address, stock.address], routers: [router] });

  await fund(deployment, AGENT);
  await rig.send(AGENT, token, "approve", router, maxUint256);
  await rig.send(OWNER, covenant, "enrolWallet", AGENT);
  await rig.send(AGENT, covenant, "acceptEnrolment");
  return { deployment, rig, token, stock, router };
}

async function buyOrder({ deployment, rig, token, stock, router }: Market, fromWallet: boolean): Promise<Trade> {
  const order = { router, tokenIn: token.address, tokenOut: stock.address, amountIn: AMOUNT };
  const header = await deployment.header(deployment.agent);
  const route = await pancakeSwap(rig.node as unknown as Node, order);
  const minOut = (route.quotedOut * 995n) / 1000n;
  const recipient = fromWallet ? AGENT : deployment.vault;
  const routerCall = route.callFor({ minOut, recipient, deadline: header.deadline });
  return { header, fromWallet, ...order, quotedOut: route.quotedOut, minOut, gasFloor: 500_000, routerCall };
}

async function decide({ deployment, rig }: Market, trade: Trade): Promise<[Receipt, TradeDecided]> {
  const receipt = await rig.send(AGENT, deployment.covenant, "trade", trade, "0x");
  const entry = entryOf(receipt);
  if (entry.kind !== "Trade" || entry.reasons.length > 0) throw new Error("A trade was not allowed.");
  return [receipt, entry];
}

/** Commits, swaps and settles from the wallet, then makes the same purchase from the Vault. */
async function buyBothWays(market: Market) {
  const { deployment, rig, stock } = market;
  rig.now += 60;
  const trade = await buyOrder(market, true);
  // The wallet makes its own call, so a commit carries none.
  const [commit, entry] = await decide(market, { ...trade, gasFloor: 0, routerCall: "0x" });
  const before = await rig.balanceOf(stock, AGENT);
  const bare = await rig.attempt(AGENT, trade.router, trade.routerCall);
  const amountOut = (await rig.balanceOf(stock, AGENT)) - before;
  const swapped = { swapTx: bare.transactionHash, swapBlock: bare.blockNumber, amountOut };
  const settle = await rig.send(AGENT, deployment.covenant, "settle", { ...trade, ...swapped, commit: entry.commit });

  const [swap, { received }] = await decide(market, await buyOrder(market, false));
  if (amountOut === 0n || received === 0n) throw new Error("A swap did not go through.");
  return { commit: commit.gasUsed, bare: bare.gasUsed, settle: settle.gasUsed, swap: swap.gasUsed };
}

export async function tradeRows(deployment: Deployment): Promise<Row[]> {
  const market = await openMarket(deployment);
  await buyBothWays(market);
  const { commit, settle, swap, bare } = await buyBothWays(market);
  await deployment.setConditions({ shareBps: 2_500 });
  const withShare = await buyBothWays(market);
  const rules = "the caps of pay; token and router lists; price age, halt, multiplier, slippage, position";
  const rows = [
    ["covenant", "commit", commit, rules],
    ["covenant", "settle", settle, "records the swap and the wallet's two balances"],
    ["covenant", "swap", swap, "as commit, from the Vault, with exact approval and balance checks"],
    ["covenant", "swap-overhead", swap - bare, "swap, less the bare swap"],
    ["covenant", "commit-share", withShare.commit, "as commit, within a share of a portfolio of two tokens"],
    ["none", "swap", bare, "nothing; the router has a standing approval"],
  ] as const;
  return rows.map(([system, name, gas, enforces]) => ({ system, case: name, gas: Number(gas), enforces }));
}

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type Abi, type Address, encodeFunctionData, type Hex, parseUnits, zeroAddress } from "viem";
import { PoolDeployer } from "../chain/generated/PoolDeployer.ts";
import { PoolSeeder } from "../chain/generated/PoolSeeder.ts";
import { StandInStock } from "../chain/generated/StandInStock.ts";
import { StandInToken } from "../chain/generated/StandInToken.ts";
import { StandInUsdc } from "../chain/generated/StandInUsdc.ts";
import { StockBeacon } from "../chain/generated/StockBeacon.ts";
import { StockProxy } from "../chain/generated/StockProxy.ts";
import { TokenProxy } from "../chain/generated/TokenProxy.ts";
import type { Node } from "../chain/node.ts";
import type { Call, Signer } from "../chain/signer.ts";
import { callOf, deployContract, transact } from "../chain/transact.ts";
import { compareAddresses } from "../core/address.ts";
import { symbolOf } from "../mandate/file.ts";

const COMPANY_PRICES = { NVDA: 180, AAPL: 250, TSLA: 400, MSFT: 500, AMZN: 220, GOOGL: 240, META: 700 } as const;

/** Round figures made up for trying things out. They are not quotes. */
export const SAMPLE_PRICES = { ...COMPANY_PRICES, SPY: 650, QQQ: 600 } as const;

/** What the sandbox's first mandate lists. The funds are left for a later one to add. */
export const FIRST_TICKERS = Object.keys(COMPANY_PRICES);

/** Dollars on each side of a pool: enough that a sandbox's trades do not move the price. */
const POOL_DEPTH = 100_000_000;

export interface StandIns {
  /** PancakeSwap V3's own `SwapRouter`. */
  router: Address;
  tokens: Record<string, Address> & { USDT: Address; USDC: Address };
}

/** A contract that is compiled in another package. Those have their own licences, so none is copied here. */
export const packagedArtifact = (path: string): { abi: Abi; bytecode: Hex } =>
  JSON.parse(readFileSync(createRequire(import.meta.url).resolve(path), "utf8"));

const pancake = (from: "core" | "periphery", name: string) =>
  packagedArtifact(`@pancakeswap/v3-${from}/artifacts/contracts/${name}.sol/${name}.json`);

export const mintCall = (token: Address, to: Address, amount: bigint): Required<Call> =>
  callOf(token, StandInToken.abi, "mint", [to, amount]);

/** Worthless tokens that behave like the real ones, and a deep USDT pool for each stock. `issuer` can mint them. */
export async function deployStandIns(node: Node, issuer: Signer): Promise<StandIns> {
  const setup = (symbol: string, decimals: number) =>
    encodeFunctionData({ abi: StandInToken.abi, functionName: "initialize", args: [issuer.address, symbol, decimals] });

  // The stablecoins come first, so that from a given issuer their addresses never change.
  const USDT = await deployContract(node, issuer, StandInToken, []);
  await transact(node, issuer, { to: USDT, data: setup("USDT", 18) });
  const USDC = await deployContract(node, issuer, TokenProxy, [
    await deployContract(node, issuer, StandInUsdc, []),
    setup("USDC", 6),
  ]);
  const tokens: StandIns["tokens"] = { USDT, USDC };

  const beacon = await deployContract(node, issuer, StockBeacon, [
    await deployContract(node, issuer, StandInStock, []),
  ]);
  const seeder = await deployContract(node, issuer, PoolSeeder, []);
  const plenty = parseUnits(String(10 * POOL_DEPTH), 18);
  await transact(node, issuer, mintCall(USDT, seeder, plenty));
  const stocks = [];
  for (const [ticker, price] of Object.entries(SAMPLE_PRICES)) {
    const symbol = symbolOf(ticker, "bstock");
    const stock = await deployContract(node, issuer, StockProxy, [beacon, setup(symbol, 18)]);
    await transact(node, issuer, mintCall(stock, seeder, plenty));
    tokens[symbol] = stock;
    stocks.push({ stock, price });
  }

  const poolDeployer = await deployContract(node, issuer, PoolDeployer, [pancake("core", "PancakeV3Pool").bytecode]);
  const factory = await deployContract(node, issuer, pancake("core", "PancakeV3Factory"), [poolDeployer]);
  const router = await deployContract(node, issuer, pancake("periphery", "SwapRouter"), [
    poolDeployer,
    factory,
    zeroAddress,
  ]);
  for (const { stock, price } of stocks) {
    // A pool's price is of its lower address in its higher, as a square root in Q64.96.
    const root = Math.sqrt(compareAddresses(stock, USDT) < 0 ? price : 1 / price);
    const liquidity = parseUnits(String(Math.round(POOL_DEPTH / Math.sqrt(price))), 18);
    await transact(
      node,
      issuer,
      callOf(seeder, PoolSeeder.abi, "seed", [factory, stock, USDT, BigInt(root * 2 ** 96), liquidity]),
    );
  }
  return { router, tokens };
}

const PLAY_MONEY = "10000";

/** The stand-ins, with some of each stablecoin for each of `holders`. */
export const fundedStandIns =
  (holders: readonly Address[]) =>
  async (node: Node, issuer: Signer): Promise<StandIns> => {
    const standIns = await deployStandIns(node, issuer);
    const { USDT, USDC } = standIns.tokens;
    for (const holder of holders) {
      await transact(node, issuer, mintCall(USDT, holder, parseUnits(PLAY_MONEY, 18)));
      await transact(node, issuer, mintCall(USDC, holder, parseUnits(PLAY_MONEY, 6)));
    }
    return standIns;
  };

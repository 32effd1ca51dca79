// A local chain with BSC's id, and with stand-ins at the addresses of BSC's USDT, USDC, NVDAB, router and Multicall3.
// It shows that the presets are used as they should be, and nothing about BSC itself.
import { createTestClient, custom, parseEther, zeroAddress } from "viem";
import { multicall3Bytecode } from "../../node_modules/viem/_esm/constants/contracts.js";
import { startAnvil } from "../../src/chain/anvil.ts";
import { PoolDeployer } from "../../src/chain/generated/PoolDeployer.ts";
import { PoolSeeder } from "../../src/chain/generated/PoolSeeder.ts";
import { StandInStock } from "../../src/chain/generated/StandInStock.ts";
import { openNode } from "../../src/chain/node.ts";
import { PRESETS } from "../../src/chain/presets.ts";
import { accountSigner } from "../../src/chain/signer.ts";
import { callOf, deployContract, transact } from "../../src/chain/transact.ts";
import { mintCall, packagedArtifact } from "../../src/sandbox/stand-ins.ts";

export const NVDAB = "0x02Fca66C1D1aFB4E2A7884261eB00F63598a7436";
const { router, bawRouter, stablecoins } = PRESETS.bsc;
const USDT = stablecoins.USDT.address;

const pancake = (from, name) =>
  packagedArtifact(`@pancakeswap/v3-${from}/artifacts/contracts/${name}.sol/${name}.json`);

export async function startLookalikeBsc() {
  const chain = await startAnvil({ flags: ["--chain-id", "56", "--base-fee", "0"] });
  const node = await openNode([chain.url]);
  const anvil = createTestClient({ mode: "anvil", transport: custom(node) });
  const issuer = accountSigner(node, (await node.request({ method: "eth_accounts" }))[0]);
  const send = (call) => transact(node, issuer, call);
  const deploy = (artifact, args = []) => deployContract(node, issuer, artifact, args);
  const copy = async (from, address) => anvil.setCode({ address, bytecode: await node.getCode({ address: from }) });

  await copy(await deploy({ abi: [], bytecode: multicall3Bytecode }), node.chain.contracts.multicall3.address);
  const putToken = async (address, symbol, decimals) => {
    await anvil.setCode({ address, bytecode: StandInStock.deployedBytecode });
    await send(callOf(address, StandInStock.abi, "initialize", [issuer.address, symbol, decimals]));
  };
  await putToken(USDT, "USDT", 18);
  await putToken(stablecoins.USDC.address, "USDC", 18);
  await putToken(NVDAB, "NVDAB", 18);
  await send(callOf(NVDAB, StandInStock.abi, "setMultiplier", [1_000778223752807865n]));

  const pools = await deploy(PoolDeployer, [pancake("core", "PancakeV3Pool").bytecode]);
  const factory = await deploy(pancake("core", "PancakeV3Factory"), [pools]);
  const swapRouter = await deploy(pancake("periphery", "SwapRouter"), [pools, factory, zeroAddress]);
  for (const address of [router, bawRouter]) await copy(swapRouter, address);
  const seeder = await deploy(PoolSeeder);
  for (const token of [USDT, NVDAB]) await send(mintCall(token, seeder, parseEther("1000000000")));
  // $196 a token, and $140,000 a side.
  await send(callOf(seeder, PoolSeeder.abi, "seed", [factory, NVDAB, USDT, 14n << 96n, parseEther("10000")]));
  return { ...chain, node, anvil, putToken };
}

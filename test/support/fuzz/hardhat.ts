// Hardhat's EVM with nothing around it.
import { ContractDecoder, EdrContext, L1_CHAIN_TYPE, l1ProviderFactory, MineOrdering } from "@nomicfoundation/edr";
import type { Hex } from "viem";
import { CHAIN_ID, type Evm, GENESIS, type Result } from "./evm.ts";

const context = new EdrContext();
await context.registerProviderFactory(L1_CHAIN_TYPE, l1ProviderFactory());

export async function startHardhatEvm(): Promise<Evm> {
  const provider = await context.createProvider(
    L1_CHAIN_TYPE,
    {
      allowBlocksWithSameTimestamp: true,
      allowUnlimitedContractSize: false,
      bailOnCallFailure: true,
      bailOnTransactionFailure: true,
      chainId: BigInt(CHAIN_ID),
      coinbase: new Uint8Array(20),
      defaultTransactionGasLimit: 16_000_000n,
      genesisState: [],
      hardfork: "cancun",
      initialBaseFeePerGas: 0n,
      minGasPrice: 0n,
      mining: { autoMine: true, memPool: { order: MineOrdering.Fifo } },
      network: { genesisBlockGasLimit: 1_000_000_000n, genesisBlockTime: BigInt(GENESIS) },
      networkId: BigInt(CHAIN_ID),
      observability: {},
      ownedAccounts: [],
      precompileOverrides: [],
    },
    { enable: false, decodeConsoleLogInputsCallback: () => [], printLineCallback: () => {} },
    { subscriptionCallback: () => {} },
    new ContractDecoder(),
  );

  async function attempt<T>(method: string, ...params: unknown[]): Promise<Result<T>> {
    const { data } = await provider.handleRequest(JSON.stringify({ method, params }));
    const { result, error } = JSON.parse(data) as { result: T; error?: { message: string; data?: { data?: Hex } } };
    if (!error) return { value: result };
    if (error.data?.data === undefined) throw new Error(`${method}: ${error.message}`);
    return { revert: error.data.data };
  }

  async function request<T>(method: string, ...params: unknown[]): Promise<T> {
    const result = await attempt<T>(method, ...params);
    if (result.revert !== undefined) throw new Error(`${method} reverted with ${result.revert}.`);
    return result.value;
  }

  /** The time that the next block is known to have. Unless it is set, the wall clock moves it. */
  let nextTime: number | undefined;
  async function setTime(now: number): Promise<void> {
    if (nextTime !== now) await request("evm_setNextBlockTimestamp", now);
    nextTime = now;
  }

  const senders = new Set<unknown>();
  return {
    setCode: (address, code) => request("hardhat_setCode", address, code),
    async call(call, now) {
      await setTime(now);
      return attempt("eth_call", { ...call, gasPrice: "0x0" }, "pending");
    },
    async send(call, now) {
      if (!senders.has(call.from)) await request("hardhat_impersonateAccount", call.from);
      senders.add(call.from);
      await setTime(now);
      nextTime = undefined;
      const sent = await attempt<Hex>("eth_sendTransaction", { ...call, gasPrice: "0x0" });
      return sent.revert === undefined ? { value: await request("eth_getTransactionReceipt", sent.value) } : sent;
    },
    async bookmark() {
      let snapshot = await request<Hex>("evm_snapshot");
      return async () => {
        await request("evm_revert", snapshot);
        snapshot = await request("evm_snapshot");
        nextTime = undefined;
      };
    },
  };
}

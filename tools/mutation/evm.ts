// Starts the program of evm.rs, and stands in for Hardhat, as far as test/contracts uses that.
import { startProgram } from "../fuzz/program.ts";

const GAS = 50_000_000;

const program = startProgram("covenant-mutation-evm", "--features", "mutation");
const { ask } = program;

export interface Recording {
  id: number;
  /** The mutants whose switch its calls read. */
  reached: Set<number>;
}

/** Zero for none. It starts a new recording. */
export const switchOn = (mutant: number): Promise<void> => ask("mutant", mutant);
/** Whether the mutant that is on changes what any of the recorded calls returns, emits or stores. */
export const differs = ({ id }: Recording): Promise<boolean> => ask("differs", id);
export const { stop } = program;

/** Keeps the calls that were made since every mutant was switched off. */
export async function keep(): Promise<Recording> {
  const { id, reached } = await ask<{ id: number; reached: number[] }>("keep");
  return { id, reached: new Set(reached) };
}

interface Call {
  from: string;
  to?: string;
  data: string;
  gas?: string | number;
}

interface Receipt {
  succeeded: boolean;
  output: string;
  gasUsed: number;
}

let time = 0;
const attempt = (verb: string, { from, to, data, gas = GAS }: Call) =>
  ask<Receipt>(verb, time, Number(gas), from, to, data);

async function run(verb: string, call: Call): Promise<Receipt> {
  const receipt = await attempt(verb, call);
  if (!receipt.succeeded) throw Object.assign(new Error("The call reverted."), { data: receipt.output });
  return receipt;
}

async function estimateGas(call: Call): Promise<number> {
  let [tooLittle, enough] = [(await run("call", call)).gasUsed - 1, GAS];
  while (enough - tooLittle > 1000) {
    const gas = Math.round(Math.sqrt(tooLittle * enough));
    if ((await attempt("call", { ...call, gas })).succeeded) enough = gas;
    else tooLittle = gas;
  }
  return enough;
}

const METHODS: Record<string, ((...params: never[]) => unknown) | undefined> = {
  evm_snapshot: () => ask("snapshot"),
  evm_revert: (id: number) => ask("revert", id),
  evm_setNextBlockTimestamp: (seconds: number) => (time = seconds),
  eth_call: async (call: Call) => (await run("call", call)).output,
  // The receipt serves as its own hash.
  eth_sendTransaction: (call: Call) => run("send", call),
  eth_getTransactionReceipt: (receipt: Receipt) => receipt,
  eth_estimateGas: estimateGas,
  eth_getTransactionCount: (address: string) => ask("nonce", address),
  eth_getStorageAt: (address: string, slot: string) => ask("load", address, slot),
  hardhat_setStorageAt: (address: string, slot: string, value: string) => ask("store", address, slot, value),
  hardhat_setCode: (address: string, code: string) => ask("code", address, code),
};

async function request({ method, params }: { method: string; params: never[] }): Promise<unknown> {
  const answer = METHODS[method];
  if (!answer) throw new Error(`This EVM has no ${method}.`);
  return answer(...params);
}

export const createHardhatRuntimeEnvironment = (): object => ({
  globalOptions: {},
  network: { create: () => ({ provider: { request } }) },
});

// Hardhat's in-process EVM, with a clock that moves only when a test moves it.
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import { decodeErrorResult, decodeFunctionResult, encodeDeployData, encodeFunctionData, getAddress } from "viem";
import { keccak256, numberToHex, stringToHex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { linked } from "../../../src/chain/artifact.ts";
import { secondsOf } from "../../../src/core/time.ts";

export const CHAIN_ID = 31337;
/** A Monday at noon. */
export const START = secondsOf("2030-01-07T12:00:00Z");
const GAS = 50_000_000;

const NAMES = "issuer owner governor guardian updater guard agent helper wallet relayer stranger".split(" ");
const keyOf = (name) => keccak256(stringToHex(name));
export const accounts = Object.fromEntries(NAMES.map((name) => [name, privateKeyToAccount(keyOf(name))]));

// Set by tools/coverage.ts, which leaves an instrumented build. Otherwise Hardhat is given no builds to read at start.
const instrumented = process.env.INSTRUMENTED_ARTIFACTS;
export const hre = await createHardhatRuntimeEnvironment(
  { paths: { artifacts: instrumented ?? "cache/no-artifacts" } },
  { coverage: Boolean(instrumented) },
);
if (instrumented) {
  const { afterAll } = await import("vitest");
  afterAll(() => hre.hooks.runHandlerChain("test", "onTestWorkerDone", ["vitest"], async () => {}));
}
const { provider } = await hre.network.create({
  override: {
    accounts: NAMES.map((name) => ({ privateKey: keyOf(name), balance: 10n ** 24n })),
    allowBlocksWithSameTimestamp: true,
    allowUnlimitedContractSize: true,
    blockGasLimit: GAS,
    chainId: CHAIN_ID,
    hardfork: "prague",
    initialDate: new Date((START - 1) * 1000),
  },
});
export const rpc = (method, ...params) => provider.request({ method, params });

let time = START;
export const now = () => time;
export const travelTo = (seconds) => void (time = seconds);
export const wait = (seconds) => travelTo(time + seconds);

/** Returns a function that puts the chain and the clock back, as often as it is called. */
export async function snapshot() {
  const then = time;
  let id = await rpc("evm_snapshot");
  return async () => {
    await rpc("evm_revert", id);
    id = await rpc("evm_snapshot");
    time = then;
  };
}

const errors = [];

/** Asks at the clock's time. A revert is thrown with its decoded error as the message: "OutOfBounds(expiry)". */
async function ask(method, ...params) {
  await rpc("evm_setNextBlockTimestamp", time);
  try {
    return await rpc(method, ...params);
  } catch (cause) {
    if (typeof cause.data !== "string") throw cause;
    if (cause.data === "0x") throw new Error("Reverted()", { cause });
    const { errorName, args } = decodeErrorResult({ abi: errors, data: cause.data });
    throw new Error(`${errorName}(${args?.join(", ") ?? ""})`, { cause });
  }
}

/** Told of every receipt. */
export const watchers = [];

export async function transact({ from, to, data, gas = GAS }) {
  const request = { from: from.address, to, data, gas: numberToHex(gas), gasPrice: numberToHex(10n ** 10n) };
  const receipt = await rpc("eth_getTransactionReceipt", await ask("eth_sendTransaction", request));
  for (const watcher of watchers) watcher(receipt);
  return receipt;
}

export const estimateGas = async ({ from, to, data }) =>
  Number(await ask("eth_estimateGas", { from: from.address, to, data }, "pending"));

export function contractAt(abi, address) {
  errors.push(...abi.filter((item) => item.type === "error" && !errors.includes(item)));
  const named = (name) => abi.filter((item) => item.name === name);
  const encode = (functionName, ...args) => encodeFunctionData({ abi: named(functionName), functionName, args });
  const simulate = async (from, functionName, ...args) => {
    const request = { from: from.address, to: address, data: encode(functionName, ...args), gas: numberToHex(GAS) };
    const data = await ask("eth_call", request, "pending");
    return decodeFunctionResult({ abi: named(functionName), functionName, args, data });
  };
  return {
    abi,
    address,
    encode,
    simulate,
    read: (...call) => simulate(accounts.stranger, ...call),
    send: (from, ...call) => transact({ from, to: address, data: encode(...call) }),
    /** A step for a Puppet to run. */
    step: (...call) => ({ target: address, data: encode(...call) }),
  };
}

export async function deploy(artifact, args = [], libraries = {}) {
  const data = encodeDeployData({ abi: artifact.abi, bytecode: linked(artifact, libraries), args });
  const { contractAddress } = await transact({ from: accounts.issuer, data });
  return contractAt(artifact.abi, getAddress(contractAddress));
}

/**
 * Rewrites the first word of storage that `matches`, to reach a count that would take thousands of transactions.
 * `slotOf` turns a variable's place in the layout into a slot, as a mapping's keys do.
 */
export async function rewriteWord({ address }, matches, change, slotOf = (place) => place) {
  for (let place = 0; place < 200; place++) {
    const slot = slotOf(numberToHex(place, { size: 32 }));
    const word = BigInt(await rpc("eth_getStorageAt", address, slot));
    if (matches(word))
      return rpc("hardhat_setStorageAt", address, numberToHex(BigInt(slot)), numberToHex(change(word), { size: 32 }));
  }
  throw new Error("No word of storage matches.");
}

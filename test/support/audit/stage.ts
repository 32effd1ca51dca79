// A Covenant on a real anvil chain with PancakeSwap's real router, and the moves that the audit's histories are made of.
// It sends raw transactions, not the client's, since most of these are things that the client would refuse to do.
import { createRequire } from "node:module";
import {
  type Abi,
  type Address,
  concat,
  decodeFunctionResult,
  encodeDeployData,
  encodeFunctionData,
  getAddress,
  type Hex,
  maxUint256,
  numberToHex,
  parseEther,
  type RpcTransactionReceipt,
  toHex,
  zeroAddress,
  zeroHash,
} from "viem";
import { mnemonicToAccount, privateKeyToAccount } from "viem/accounts";
import { startAnvil } from "../../../src/chain/anvil.ts";
import { type Artifact, linked, linksOf } from "../../../src/chain/artifact.ts";
import { Covenant } from "../../../src/chain/generated/Covenant.ts";
import { LINKED } from "../../../src/chain/generated/linked.ts";
import { Oracle } from "../../../src/chain/generated/Oracle.ts";
import { PoolDeployer } from "../../../src/chain/generated/PoolDeployer.ts";
import { PoolSeeder } from "../../../src/chain/generated/PoolSeeder.ts";
import { Puppet } from "../../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../../src/chain/generated/StandInToken.ts";
import { compareAddresses } from "../../../src/core/address.ts";
import type { Entry } from "../../../src/core/entry.ts";
import { rawConditions } from "../../../src/core/enums.ts";
import {
  type Conditions,
  type MandateTerms,
  NO_CONDITIONS,
  NO_THRESHOLD,
  type Settlement,
} from "../../../src/core/terms.ts";
import { DAY } from "../../../src/core/time.ts";
import { movesOf, netOf } from "../../../src/audit/reconcile/movements.ts";
import { isEntryOf, recordedFrom } from "../../../src/audit/read/recorded.ts";
import { logsOf, type Receipt, receiptSchema } from "../../../src/audit/read/rpc/shapes.ts";

const keyAt = (addressIndex: number) =>
  mnemonicToAccount("test test test test test test test test test test test junk", { addressIndex });
export const walletKey = privateKeyToAccount(toHex(keyAt(2).getHdKey().privateKey ?? 0));
export const guardKey = keyAt(8);
export const agentKey = keyAt(1);
export const [wallet, agent] = [walletKey.address, agentKey.address];
export const [owner, updater, stranger, vendor, guardian, spare] = [0, 3, 4, 5, 6, 7].map(
  (index) => keyAt(index).address,
) as [Address, Address, Address, Address, Address, Address];

export const units = (amount: number): bigint => parseEther(String(amount));
export const micro = (amount: number): bigint => BigInt(amount) * 10n ** 6n;

const pancake = (path: string): Artifact =>
  createRequire(import.meta.url)(`@pancakeswap/${path.replace(/\/(\w+)$/, "/artifacts/contracts/$1.sol/$1.json")}`);
export const Router = pancake("v3-periphery/SwapRouter");

/** Code that emits its calldata as one event: that many topics, and then the data. */
export function emitter(topics: number): Hex {
  const push = (word: number) => `60${toHex(32 * word, { size: 1 }).slice(2)}`;
  const loads = Array.from({ length: topics }, (_, index) => `${push(topics - 1 - index)}51`);
  return `0x365f5f37${loads.join("")}${push(topics)}3603${push(topics)}a${topics}00`;
}

/** The same, of what follows a selector. */
export const emitterOfArguments = (topics: number): Hex => emitter(topics).replace("365f5f37", "3660045f37") as Hex;

export const encode = ({ abi }: { abi: Abi }, functionName: string, ...args: unknown[]): Hex =>
  encodeFunctionData({ abi, functionName, args });

export type Sent = Receipt & { hash: Hex; contractAddress: Address; entry: Entry };

export interface Swap {
  tokenIn?: Address;
  tokenOut?: Address;
  amountIn?: bigint;
  minOut?: bigint;
  recipient?: Address;
}

const MOST_POLLS = 20_000;

export class Stage {
  url = "";
  stop = async (): Promise<void> => {};
  usdt: Address = zeroAddress;
  nvda: Address = zeroAddress;
  /** A token that is never listed. */
  junk: Address = zeroAddress;
  router: Address = zeroAddress;
  /** A listed router that does whatever anyone asks of it. */
  puppet: Address = zeroAddress;
  oracle: Address = zeroAddress;
  covenant: Address = zeroAddress;
  vault: Address = zeroAddress;
  /** The code that a link may name, and where that is deployed. */
  linkable: Record<string, Artifact> = LINKED;
  libraries: Record<string, Address> = {};
  #nonce = 0;
  #snapshot = "";
  #first = {};

  static async open(): Promise<Stage> {
    // Writing old states to disk would be most of the cost of a long history.
    const flags = ["--timestamp", "1796137200", "--gas-limit", "300000000", "--prune-history", "600"];
    const anvil = await startAnvil({ flags });
    return Stage.on(anvil.url, () => anvil.stop(), ["anvil_setBlockTimestampInterval", 1]);
  }

  /** On any empty chain that has anvil's accounts unlocked. */
  static async on(url: string, stop: () => Promise<void>, first: [string, ...unknown[]]): Promise<Stage> {
    const stage = Object.assign(new Stage(), { url, stop });
    await stage.rpc(...first);
    await stage.#openMarket();
    await stage.#openCovenant();
    stage.#snapshot = await stage.rpc("evm_snapshot");
    const { covenant, vault, oracle, linkable, libraries } = stage;
    stage.#first = { covenant, vault, oracle, linkable, libraries };
    return stage;
  }

  /** Back to how `open` left it. */
  async reset(): Promise<void> {
    await this.rpc("evm_revert", this.#snapshot);
    this.#snapshot = await this.rpc("evm_snapshot");
    await this.rpc("evm_setAutomine", true);
    Object.assign(this, this.#first);
    this.#nonce = 0;
  }

  async batch(calls: [string, ...unknown[]][]): Promise<{ result?: unknown; error?: { message: string } }[]> {
    const body = JSON.stringify(calls.map(([method, ...params], id) => ({ jsonrpc: "2.0", id, method, params })));
    return (await fetch(this.url, { method: "POST", headers: { "content-type": "application/json" }, body })).json();
  }

  async rpc<T = Hex>(method: string, ...params: unknown[]): Promise<T> {
    const [reply] = await this.batch([[method, ...params]]);
    if (reply?.error) throw new Error(`${method}: ${reply.error.message}`);
    return reply?.result as T;
  }

  async read<T>(to: Address, { abi }: { abi: Abi }, functionName: string, ...args: unknown[]): Promise<T> {
    const data = await this.rpc("eth_call", { to, data: encode({ abi }, functionName, ...args) }, "latest");
    return decodeFunctionResult({ abi, functionName, data }) as T;
  }

  now = async (): Promise<number> =>
    Number((await this.rpc<{ timestamp: Hex }>("eth_getBlockByNumber", "latest", false)).timestamp);

  mine = (blocks = 1): Promise<unknown> => this.rpc("anvil_mine", blocks);

  /** The next block will have this time. */
  at = (time: number): Promise<unknown> => this.rpc("evm_setNextBlockTimestamp", time);

  broadcast = (from: Address, to: Address | undefined, data: Hex, more = {}): Promise<Hex> =>
    this.rpc("eth_sendTransaction", { from, to, data, gas: numberToHex(to ? 2_000_000 : 15_000_000), ...more });

  async mined(hash: Hex): Promise<Sent> {
    let raw: RpcTransactionReceipt | null = null;
    for (let polls = 0; !raw; polls += 1) {
      if (polls === MOST_POLLS)
        throw new Error(`${hash} was not mined. Pool: ${JSON.stringify(await this.rpc("txpool_status"))}`);
      raw = await this.rpc("eth_getTransactionReceipt", hash);
    }
    const receipt = receiptSchema.parse(raw);
    const log = logsOf(receipt).findLast((event) => isEntryOf(this.covenant, event));
    const contractAddress = getAddress(raw.contractAddress ?? zeroAddress);
    return { ...receipt, hash, contractAddress, entry: (log && recordedFrom(log)) as Entry };
  }

  /** Throws if it fails. */
  async send(from: Address, to: Address | undefined, data: Hex, more = {}): Promise<Sent> {
    const sent = await this.mined(await this.broadcast(from, to, data, more));
    if (sent.status === 0) throw new Error(`The call ${data.slice(0, 10)} to ${to} failed.`);
    return sent;
  }

  /** Whatever it links to is deployed first, unless that has been done. */
  async deploy(artifact: Artifact, ...args: unknown[]): Promise<Address> {
    for (const [name] of linksOf(artifact.linkReferences)) {
      this.libraries[name] ??= await this.deploy(this.linkable[name] as Artifact);
    }
    const bytecode = linked(artifact, this.libraries);
    return (await this.send(owner, undefined, encodeDeployData({ abi: artifact.abi, bytecode, args }))).contractAddress;
  }

  call = (from: Address, name: string, ...args: unknown[]): Promise<Sent> =>
    this.send(from, this.covenant, encode(Covenant, name, ...args));

  token = (from: Address, token: Address, name: string, ...args: unknown[]): Promise<Sent> =>
    this.send(from, token, encode(StandInToken, name, ...args));

  async newToken(symbol: string): Promise<Address> {
    const token = await this.deploy(StandInToken);
    await this.token(owner, token, "initialize", owner, symbol, 18);
    return token;
  }

  async #openMarket(): Promise<void> {
    [this.usdt, this.nvda, this.junk] = [
      await this.newToken("USDT"),
      await this.newToken("NVDAB"),
      await this.newToken("JUNK"),
    ];
    const deployer = await this.deploy(PoolDeployer, pancake("v3-core/PancakeV3Pool").bytecode);
    const factory = await this.deploy(pancake("v3-core/PancakeV3Factory"), deployer);
    this.router = await this.deploy(Router, deployer, factory, spare);
    this.puppet = await this.deploy(Puppet);
    const seeder = await this.deploy(PoolSeeder);
    for (const token of [this.usdt, this.nvda, this.junk]) {
      await this.token(owner, token, "mint", seeder, units(1e10));
      await this.token(owner, token, "mint", stranger, units(1e6));
    }
    // One NVDAB costs 100 USDT.
    const price = compareAddresses(this.nvda, this.usdt) < 0 ? 10n << 96n : (1n << 96n) / 10n;
    await this.send(owner, seeder, encode(PoolSeeder, "seed", factory, this.usdt, this.nvda, price, units(1e8)), {
      gas: numberToHex(15_000_000),
    });
  }

  async #openCovenant(): Promise<void> {
    this.oracle = await this.deploy(Oracle, updater);
    for (const token of [this.usdt, this.nvda, this.junk]) {
      await this.token(owner, token, "mint", wallet, units(10_000));
      // Allowances from before the enrolment, which no audit of it can see until they are used.
      for (const spender of [this.router, spare]) await this.token(wallet, token, "approve", spender, maxUint256);
    }
    await this.postPrice();
    await this.adopt(await this.deploy(Covenant, owner, this.oracle));
  }

  /** Sets a new Covenant up, and makes it the one that every move is about. */
  async adopt(covenant: Address): Promise<void> {
    [this.covenant, this.vault] = [covenant, await this.read(covenant, Covenant, "vault")];
    await this.token(owner, this.usdt, "mint", this.vault, units(10_000));
    await this.call(
      owner,
      "classifyTokens",
      [this.usdt, this.nvda].map((token, index) => ({ token, kind: index + 1 })),
    );
    await this.setMandate();
    const terms = { budget: micro(1e6), perAction: micro(100), expiry: (await this.now()) + 400 * DAY, rights: 31 };
    for (const key of [agent, wallet])
      await this.call(owner, "issueGrant", 0, { key, ...terms, payees: [], tokens: [] });
    await this.call(owner, "enrolWallet", wallet);
    await this.call(wallet, "acceptEnrolment");
  }

  async postPrice(): Promise<void> {
    const [price, now] = [units(100), await this.now()];
    const quote = { price, lastClose: price, observedAt: now, sessionEndsAt: now + DAY, multiplier: 0n, halted: false };
    await this.send(updater, this.oracle, encode(Oracle, "post", [{ token: this.nvda, quote }]));
  }

  async mandate(changes: Partial<MandateTerms> = {}, tokens = [this.usdt, this.nvda]): Promise<MandateTerms> {
    const most = micro(1e6);
    return {
      limits: { perAction: micro(100), perDay: most, total: most, approvalAbove: NO_THRESHOLD, actionsPerDay: 10_000 },
      expiry: (await this.now()) + 400 * DAY,
      repeatWindow: 0,
      oracleMaxAge: DAY,
      payeesPerPayment: 4,
      guard: zeroAddress,
      guardRules: zeroHash,
      tokens: tokens
        .toSorted(compareAddresses)
        .map((token) => ({ token, slippageBps: 200, driftBps: 200, positionCap: micro(1e8) })),
      payees: [vendor, guardian].toSorted(compareAddresses),
      routers: [this.router, this.puppet].toSorted(compareAddresses),
      ...changes,
    };
  }

  setMandate = async (changes?: Partial<MandateTerms>, tokens?: Address[]): Promise<Sent> =>
    this.call(owner, "setMandate", await this.mandate(changes, tokens));

  setConditions = (changes: Partial<Conditions>): Promise<Sent> =>
    this.call(owner, "setConditions", rawConditions({ ...NO_CONDITIONS, ...changes }));

  async header(from: Address, lasts = DAY) {
    const { terms } = await this.read<{ terms: { version: number } }>(this.covenant, Covenant, "status");
    const [grant, deadline] = [from === wallet ? 2 : 1, (await this.now()) + lasts];
    return { grant, nonce: this.#nonce++, deadline, mandateVersion: terms.version, evidence: zeroHash };
  }

  async payment(amount: number, from = agent, payees = [vendor]) {
    const payouts = payees.toSorted(compareAddresses).map((payee) => ({ payee, amount: units(amount) }));
    return { header: await this.header(from), token: this.usdt, payouts };
  }

  pay = async (amount: number, from = agent, payees = [vendor]): Promise<Sent> =>
    this.call(from, "pay", await this.payment(amount, from, payees), "0x", "0x");

  /** By default, 25 USDT for NVDAB, to the wallet. */
  swapCall({
    tokenIn = this.usdt,
    tokenOut = this.nvda,
    amountIn = units(25),
    minOut = 0n,
    recipient = wallet,
  }: Swap = {}) {
    const limits = { deadline: maxUint256, amountOutMinimum: minOut, sqrtPriceLimitX96: 0n };
    return encode(Router, "exactInputSingle", { tokenIn, tokenOut, fee: 2500, recipient, amountIn, ...limits });
  }

  swap = (swap: Swap = {}, more = {}): Promise<Sent> => this.send(wallet, this.router, this.swapCall(swap), more);

  multicall = (...calls: Hex[]): Promise<Sent> => this.send(wallet, this.router, encode(Router, "multicall", calls));

  /** Has the puppet make calls of tokens, each given as its address, a function and the arguments. */
  viaPuppet(from: Address, ...steps: [Address, string, ...unknown[]][]): Promise<Sent> {
    const calls = steps.map(([target, name, ...args]) => ({ target, data: encode(StandInToken, name, ...args) }));
    return this.send(from, this.puppet, encode(Puppet, "run", calls));
  }

  async tradeIntent(fromWallet: boolean, swap: Swap = {}, lasts = DAY) {
    const { tokenIn = this.usdt, tokenOut = this.nvda, amountIn = units(25) } = swap;
    const quotedOut = tokenIn === this.usdt ? amountIn / 100n : amountIn * 100n;
    const { minOut = (quotedOut * 99n) / 100n } = swap;
    const routerCall = fromWallet ? "0x" : this.swapCall({ ...swap, recipient: swap.recipient ?? this.vault });
    const header = await this.header(fromWallet ? wallet : agent, lasts);
    const route = { router: this.router, gasFloor: 600_000, routerCall };
    return { header, fromWallet, tokenIn, tokenOut, amountIn, quotedOut, minOut, ...route };
  }

  vaultTrade = async (swap: Swap = {}): Promise<Sent> =>
    this.call(agent, "trade", await this.tradeIntent(false, swap), "0x");

  /** An allowed commit. */
  async commit(swap: Swap = {}, lasts = DAY): Promise<{ commit: number; expiresAt: number; hash: Hex }> {
    const intent = await this.tradeIntent(true, swap, lasts);
    const { entry, hash } = await this.call(wallet, "trade", intent, "0x");
    if (entry.kind !== "Trade" || entry.commit === 0) throw new Error("The commit was not allowed.");
    return { commit: entry.commit, expiresAt: Math.min(entry.time + 600, intent.header.deadline), hash };
  }

  /** The true account of a swap of USDT for NVDAB or back, unless changed. */
  settlement(commit: number, swap: Sent, changes: Partial<Settlement> = {}): Settlement {
    const net = netOf(movesOf(wallet, swap));
    const [tokenIn, tokenOut] = (net.get(this.nvda) ?? 0n) < 0n ? [this.nvda, this.usdt] : [this.usdt, this.nvda];
    const amounts = { amountIn: -(net.get(tokenIn) ?? 0n), amountOut: net.get(tokenOut) ?? 0n };
    return {
      commit,
      swapTx: swap.hash,
      swapBlock: BigInt(swap.blockNumber),
      tokenIn,
      tokenOut,
      ...amounts,
      ...changes,
    };
  }

  settle = ({ commit }: { commit: number }, swap: Sent, changes: Partial<Settlement> = {}): Promise<Sent> =>
    this.call(wallet, "settle", this.settlement(commit, swap, changes));

  declare = ({ hash, blockNumber }: Sent): Promise<Sent> => this.call(wallet, "declare", hash, blockNumber);

  /** Commit, swap and settle. It gives the swap. */
  async walletTrade(swap: Swap = {}): Promise<Sent> {
    const [commit, swapped] = [await this.commit(swap), await this.swap(swap)];
    await this.settle(commit, swapped);
    return swapped;
  }

  /** Stands in for what no stand-in token does, such as a permit: for one call, `contract` only emits an event. */
  async emitAs(contract: Address, topics: Hex[], data: Hex): Promise<Sent> {
    const code = await this.rpc("eth_getCode", contract, "latest");
    await this.mine();
    await this.rpc("anvil_setCode", contract, emitter(topics.length));
    const sent = await this.send(stranger, contract, concat([...topics, data]));
    await this.rpc("anvil_setCode", contract, code);
    await this.mine();
    return sent;
  }

  /** Mines the transactions in one block, in this order. */
  async together(...transactions: [Address, Address, Hex, object?][]): Promise<Sent[]> {
    await this.rpc("evm_setAutomine", false);
    const hashes: Hex[] = [];
    for (const [index, [from, to, data, more]] of transactions.entries()) {
      const tip = numberToHex(10n ** 9n - BigInt(index) * 1000n);
      const fees = { maxPriorityFeePerGas: tip, maxFeePerGas: numberToHex(10n ** 10n) };
      hashes.push(await this.broadcast(from, to, data, { ...fees, ...more }));
    }
    await this.mine();
    await this.rpc("evm_setAutomine", true);
    return Promise.all(hashes.map((hash) => this.mined(hash)));
  }
}

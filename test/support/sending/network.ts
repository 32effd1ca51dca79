// A chain with block times, a pool, a fee market and late finality. Hardhat's EVM runs the blocks. The pool and the
// endpoint are a model of geth's documented rules, with its words.
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import { keccak256, numberToHex, parseGwei, parseTransaction, recoverTransactionAddress } from "viem";
import { after, seconds } from "./clock.ts";

export const CHAIN_ID = 31_338;
export const BLOCK_MS = 1_000;
/** So many blocks behind the newest. */
export const FINALITY = 3;
const TAG_AT = {
  eth_call: 1,
  eth_estimateGas: 1,
  eth_getBalance: 1,
  eth_getCode: 1,
  eth_getTransactionCount: 1,
  eth_getBlockByNumber: 0,
};

const refusal = (message) => Object.assign(new Error(message), { code: -32000 });

export async function startNetwork(keys) {
  const hre = await createHardhatRuntimeEnvironment({ paths: { artifacts: "cache/no-artifacts" } });
  const { provider } = await hre.network.create({
    override: {
      accounts: keys.map((privateKey) => ({ privateKey, balance: 10n ** 21n })),
      allowBlocksWithSameTimestamp: true,
      chainId: CHAIN_ID,
      hardfork: "prague",
      initialBaseFeePerGas: 0,
      initialDate: new Date((seconds() - 60) * 1000),
      throwOnTransactionFailures: false,
    },
  });
  const evm = (method, ...params) => provider.request({ method, params });
  const countOf = async (address, tag = "latest") => Number(await evm("eth_getTransactionCount", address, tag));

  const network = {
    evm,
    head: 0,
    /** What a transaction must pay to be mined. The pool keeps cheaper ones, down to `floor`. */
    price: 0n,
    floor: 0n,
    pool: [],
    /** The hashes of transactions that were mined and then undone. */
    undone: new Set(),
    /** Those of the blocks with transactions, each with the way back to before it. */
    blocks: [],

    async accept(raw) {
      const {
        nonce = 0,
        gas,
        gasPrice,
        maxFeePerGas = gasPrice,
        maxPriorityFeePerGas = gasPrice,
      } = parseTransaction(raw);
      const [hash, from] = [keccak256(raw), await senderOf(raw)];
      const sent = { raw, hash, from, nonce, most: maxFeePerGas ?? 0n, tip: maxPriorityFeePerGas ?? 0n };
      const rival = network.pool.find((other) => other.from === from && other.nonce === nonce);
      if (rival?.hash === hash) throw refusal("already known");
      if (nonce < (await countOf(from))) throw refusal("nonce too low");
      if (sent.tip < network.floor) throw refusal("transaction underpriced");
      if (BigInt(await evm("eth_getBalance", from, "latest")) < gas * sent.most) {
        throw refusal("insufficient funds for gas * price + value");
      }
      if (rival && (sent.most * 10n < rival.most * 11n || sent.tip * 10n < rival.tip * 11n)) {
        throw refusal("replacement transaction underpriced");
      }
      network.pool = [...network.pool.filter((other) => other !== rival), sent].toSorted((a, b) => a.nonce - b.nonce);
      return hash;
    },

    async mine() {
      const [next, taken] = [new Map(), []];
      for (const sent of network.pool) {
        if (!next.has(sent.from)) next.set(sent.from, await countOf(sent.from));
        if (sent.nonce !== next.get(sent.from) || sent.tip < network.price) continue;
        next.set(sent.from, sent.nonce + 1);
        taken.push(sent);
      }
      network.pool = network.pool.filter((sent) => !taken.includes(sent));
      if (taken.length > 0) network.blocks.push({ number: network.head + 1, taken, before: await evm("evm_snapshot") });
      for (const { raw } of taken) await evm("eth_sendRawTransaction", raw);
      await evm("evm_mine", seconds());
      network.head++;
    },

    /** Replaces every block since the first that has transactions and is not final. `isKept` ones go back to the pool. */
    async reorganise(isKept) {
      const undone = network.blocks.filter(({ number }) => number > network.head - FINALITY);
      if (undone.length === 0) return false;
      await evm("evm_revert", undone[0].before);
      network.blocks = network.blocks.filter((block) => !undone.includes(block));
      for (let number = undone[0].number; number <= network.head; number++) await evm("evm_mine", seconds());
      for (const { raw, hash } of undone.flatMap(({ taken }) => taken)) {
        network.undone.add(hash);
        if (isKept()) await network.accept(raw).catch(() => {});
      }
      return true;
    },

    /** As a node would that is `lag` blocks behind, and has not heard of the pool if it is behind at all. */
    async answer({ method, params }, lag = 0) {
      const head = network.head - lag;
      if (method === "eth_sendRawTransaction") return network.accept(params[0]);
      if (method === "eth_gasPrice") return numberToHex(network.price);
      if (method === "eth_blockNumber") return numberToHex(head);
      if (method === "eth_getTransactionCount" && params[1] === "pending") {
        let count = await countOf(params[0], numberToHex(head));
        for (const { from, nonce } of lag ? [] : network.pool) {
          if (from.toLowerCase() === params[0].toLowerCase() && nonce === count) count++;
        }
        return numberToHex(count);
      }
      const at = TAG_AT[method];
      if (at === undefined) {
        const result = await evm(method, ...params);
        return Number(result?.blockNumber) > head ? null : result;
      }
      const tag = params[at] ?? "latest";
      const number = { latest: head, finalized: head - FINALITY }[tag] ?? Number(tag);
      if (number <= head) return evm(method, ...params.toSpliced(at, 1, numberToHex(number)));
      if (method === "eth_getBlockByNumber") return null;
      throw refusal("header not found");
    },

    /** Ends the mining of each transaction at once. The function that it gives starts afresh from here, with block times. */
    async settle() {
      await evm("evm_setAutomine", false);
      for (let block = 0; block <= 2 * FINALITY; block++) await evm("evm_mine");
      const head = Number(await evm("eth_blockNumber"));
      let snapshot = await evm("evm_snapshot");
      const tick = () => after(BLOCK_MS, () => network.mine().then(tick));
      return async () => {
        await evm("evm_revert", snapshot);
        snapshot = await evm("evm_snapshot");
        Object.assign(network, { head, price: parseGwei("1"), floor: 0n, pool: [], undone: new Set(), blocks: [] });
        await network.mine();
        tick();
      };
    },
  };
  return network;
}

const senderOf = (serializedTransaction) => recoverTransactionAddress({ serializedTransaction });

import { keccak256, toHex, zeroAddress, zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { bloomOf, headerHash, mayHold, receiptsRoot } from "../../src/audit/read/rpc/proofs.ts";
import * as f from "../support/audit/faults.ts";
import { poolOf, upTo } from "../support/audit/pool.ts";
import { recorded } from "../support/audit/runs.ts";
import { stranger, wallet } from "../support/audit/stage.ts";

describe("a reader", () => {
  const scene = recorded(async (s) => {
    const sent = await s.together(
      [stranger, s.usdt, s.swapCall()],
      [wallet, s.router, s.swapCall()],
      [wallet, s.router, s.swapCall()],
    );
    const [, other, { hash, blockNumber: block }] = sent;
    await s.mine();
    return { other: other.hash, hash, block };
  });
  const readerOf = async (...faults) => {
    const { recording } = await scene();
    return poolOf(...faults.map((fault) => (fault ? f.behind(recording, fault) : recording.answer)));
  };
  const inSingles = (change) => f.changing("eth_getTransactionReceipt", change);

  it("takes a whole receipt with one request", async () => {
    const [{ hash, block }, { reader, network }] = [await scene(), await readerOf(undefined)];
    expect(await reader.receipt(hash, block)).toMatchObject({ transactionHash: hash, transactionIndex: 2 });
    expect(network.requests).toBe(1);
  });

  it.each([
    ["has lost its last log", (receipt) => ({ ...receipt, logs: receipt.logs.slice(0, -1) })],
    ["has a log twice", (receipt) => ({ ...receipt, logs: [...receipt.logs, receipt.logs[0]] })],
    ["is another transaction's", (receipt) => ({ ...receipt, transactionHash: zeroHash })],
    ["is from another block", (receipt) => ({ ...receipt, blockNumber: "0x1" })],
    [
      "has a log with no address",
      (receipt) => ({ ...receipt, logs: receipt.logs.map((log) => ({ ...log, address: "0x" })) }),
    ],
  ])("goes to the block for a receipt that %s", async (_, change) => {
    const { hash, block } = await scene();
    const receiptFrom = async (fault) => (await readerOf(fault)).reader.receipt(hash, block);
    expect(await receiptFrom(inSingles(change))).toEqual(await receiptFrom(undefined));
  });

  it("proves a block's receipts from single ones, where one endpoint's are true", async () => {
    const { block } = await scene();
    const forged = f.both(
      f.noBlockReceipts,
      inSingles((receipt) => f.withLogs(receipt, [])),
    );
    const proven = async (...faults) => (await readerOf(...faults)).reader.provenReceipts(block);
    expect(await proven(forged, f.noBlockReceipts)).toEqual(await proven(undefined));
    expect(await proven(forged)).toBeUndefined();
  });

  it("tells a forged transaction or header from the true one by its hash", async () => {
    const { hash, block } = await scene();
    for (const change of [{ value: "0x1" }, { r: "nonsense" }]) {
      const forge = (found) => (found.hash === hash ? { ...found, value: "0x2", ...change } : found);
      const inBlocks = f.changing("eth_getBlockByNumber", (found) => ({
        ...found,
        timestamp: "0x1",
        transactions: found.transactions.map(forge),
      }));
      const [{ reader }, { reader: sound }] = [
        await readerOf(f.both(inBlocks, f.changing("eth_getTransactionByHash", forge)), undefined),
        await readerOf(undefined),
      ];
      for (const read of [
        (one) => one.transaction(hash),
        (one) => one.header(block),
        (one) => one.transactionsIn(block),
      ]) {
        expect(await read(reader)).toEqual((await read(sound)) ?? "something");
      }
    }
  });

  it("takes no answer about something else", async () => {
    const { hash, other, block } = await scene();
    const { reader } = await readerOf(
      (node) =>
        ({ method, params: [first, ...rest] }) =>
          node({ method, params: [first === hash ? other : toHex(block + 1), ...rest] }),
    );
    expect([await reader.transaction(hash), await reader.header(block), await reader.transactionsIn(block)]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  const crowded = recorded(async (s) => {
    const [{ blockNumber: block }] = await s.together(...upTo(131).map(() => [stranger, stranger, "0x"]));
    return { block };
  });

  it("proves a block of more than 128 transactions, whose trie has a longer key", async () => {
    const { recording, block } = await crowded();
    expect(await poolOf(recording.answer).reader.provenReceipts(block)).toHaveLength(131);
  });

  it("hashes Ethereum's first header, which lacks the fields of later forks", () => {
    const genesis = {
      parentHash: zeroHash,
      sha3Uncles: keccak256("0xc0"),
      miner: zeroAddress,
      stateRoot: "0xd7f8974fb5ac78d9ac099b9ad5018bedc2ce0a72dad1827a1709da30580f0544",
      transactionsRoot: receiptsRoot([]),
      receiptsRoot: receiptsRoot([]),
      logsBloom: bloomOf([]),
      difficulty: "0x400000000",
      number: "0x0",
      gasLimit: "0x1388",
      gasUsed: "0x0",
      timestamp: "0x0",
      extraData: "0x11bbe8db4e347b4e8c937c1c8370e4b5ed33adb3db69cbdb7a38e1e50b1b82fa",
      mixHash: zeroHash,
      nonce: "0x0000000000000042",
    };
    expect(headerHash(genesis)).toBe("0xd4e56740f876aef8c010b86a40d5f56745a118d0906a34e69aec8c0db1cb8fa3");
  });

  it("remembers the last 64 blocks that it read", async () => {
    const { reader, network } = poolOf(() => ({ result: [] }));
    for (const block of [...upTo(64), 1, 65, 1]) await reader.offeredReceipts(block);
    expect(network.requests).toBe(66);
  });

  it("finds in a bloom filter what is in it, and not what shares only a bit", () => {
    const topics = upTo(40).map((value) => keccak256(toHex(value)));
    const bloom = bloomOf([{ address: wallet, topics: topics.slice(0, 20) }]);
    expect(topics.filter((topic) => mayHold(bloom, topic))).toEqual(topics.slice(0, 20));
  });
});

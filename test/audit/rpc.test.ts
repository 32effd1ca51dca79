import { setImmediate } from "node:timers/promises";
import { keccak256, zeroAddress, numberToHex, toHex, zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { classify } from "../../src/chain/rpc/faults.ts";
import { post, REAL_TRANSPORT } from "../../src/chain/rpc/http.ts";
import { latestLogs, scanLogs } from "../../src/audit/read/rpc/logs.ts";
import { Pool } from "../../src/audit/read/rpc/pool.ts";
import { bloomOf, headerHash, mayHold, receiptsRoot } from "../../src/audit/read/rpc/proofs.ts";
import { Reader } from "../../src/audit/read/rpc/reader.ts";
import * as f from "../support/audit/faults.ts";
import { networkOf } from "../support/audit/proxy.ts";
import { stranger, wallet } from "../support/audit/stage.ts";
import { recorded } from "../support/audit/runs.ts";

function poolOf(...nodes) {
  const network = networkOf(...nodes);
  const pool = new Pool(network.rpc, network.transport);
  return { pool, network, reader: new Reader(pool), endpoint: pool.endpoints[0], now: network.transport.now };
}

const echo = ({ params }) => ({ result: params[0] });
const question = (value = 1, more = {}) => ({ method: "eth_call", params: [value], read: (result) => result, ...more });
const inTurn =
  (...answers) =>
  (call) =>
    answers.shift() ?? echo(call);
const [THROTTLED, HTML, HANG, RESET] = [
  { status: 429, body: "" },
  { status: 200, body: "<html>" },
  { thrown: "TimeoutError" },
  { thrown: "TypeError" },
];
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

describe("a request", () => {
  async function posted(body, calls, { url = "https://node.invalid/", ...init } = {}) {
    const sent = [];
    const fetch = async (target, request) => (
      sent.push({ target, ...request }),
      new Response(typeof body === "string" ? body : JSON.stringify(body), init)
    );
    const replies = await post(
      { fetch, now: () => 60_000 },
      url,
      upTo(calls).map((value) => ({ method: "eth_call", params: [value] })),
    );
    return { replies, faults: replies.map(({ fault }) => fault), ...sent[0] };
  }

  it("is a batch only for several calls, whose answers may come in any order", async () => {
    expect(JSON.parse((await posted({}, 1)).body)).toEqual({ jsonrpc: "2.0", id: 1, method: "eth_call", params: [1] });
    const { replies } = await posted(
      [
        { id: 2, error: { message: "pruned" } },
        { id: 1, result: null },
      ],
      2,
    );
    expect(replies).toMatchObject([{ result: null }, { fault: "pruned" }]);
  });

  it.each([
    ["an answer to another call", { id: 7, result: 1 }, 1, ["broken"]],
    ["a batch with an answer missing", [{ id: 1, result: 1 }], 2, ["batch", "batch"]],
    ["one throttle for a whole batch", { id: null, error: "rate limit" }, 2, ["throttled", "throttled"]],
    ["talk of a batch to one call", { id: 1, error: "in batch triggered" }, 1, ["throttled"]],
    ["talk of a batch to each of two", [1, 2].map((id) => ({ id, error: "batch" })), 2, ["batch", "batch"]],
  ])("gets no result from %s", async (_, body, calls, faults) =>
    expect((await posted(body, calls)).faults).toEqual(faults),
  );

  it("keeps the node's own error, where it gave one", async () => {
    const error = { code: 3, message: "execution reverted", data: "0x12" };
    expect((await posted({ id: 1, error }, 1)).replies).toMatchObject([{ error }]);
    expect((await posted("<html>", 1)).replies[0]).not.toHaveProperty("error");
  });

  it.each([
    ["7", 7_000],
    [new Date(65_000).toUTCString(), 5_000],
    [new Date(0).toUTCString(), 0],
    ["soon", 0],
  ])("reads a Retry-After of %s", async (said, retryAfterMs) => {
    const { replies } = await posted("", 1, { status: 429, headers: { "retry-after": said } });
    expect(replies).toMatchObject([{ retryAfterMs }]);
  });

  it("sends a URL's user and password as a header", async () => {
    for (const [userInfo, decoded] of [
      ["a%40b:c@", "a@b:c"],
      ["key@", "key:"],
      [":key@", ":key"],
      ["", undefined],
    ]) {
      const { target, headers } = await posted({}, 1, { url: `https://${userInfo}node.invalid/path` });
      expect([target, headers.get("authorization")]).toEqual([
        "https://node.invalid/path",
        decoded ? `Basic ${btoa(decoded)}` : null,
      ]);
    }
  });

  it("stops reading a reply that has no end", async () => {
    const chunk = new Uint8Array(1 << 24);
    let chunks = 0;
    const endless = new ReadableStream({
      pull: (controller) => (++chunks < 20 ? controller.enqueue(chunk) : controller.close()),
    });
    expect(
      await post({ fetch: async () => new Response(endless) }, "https://node.invalid", [
        { method: "eth_call", params: [] },
      ]),
    ).toEqual([{ fault: "down" }]);
  });

  it("reads 'limit exceeded' as logs being off, and otherwise as a throttle", () => {
    expect(["eth_getLogs", "eth_call"].map((method) => classify(method, "limit exceeded"))).toEqual([
      "unsupported",
      "throttled",
    ]);
  });

  it("waits no longer once it is told to stop", async () => {
    const stop = new AbortController();
    const sleeping = REAL_TRANSPORT.sleep(3_600_000, stop.signal);
    stop.abort();
    await expect(sleeping).resolves.toBeUndefined();
  });
});

describe("an endpoint", () => {
  const askAll = (endpoint, count, method = "eth_call", patient = true) =>
    Promise.all(upTo(count).map((value) => endpoint.ask(method, [value], patient)));

  it("gets calls in batches of 50, and log queries alone", async () => {
    for (const [method, requests] of [
      ["eth_call", 3],
      ["eth_getLogs", 120],
    ]) {
      const { endpoint, network } = poolOf(echo);
      expect(await askAll(endpoint, 120, method)).toEqual(upTo(120).map((result) => ({ result })));
      expect(network.requests).toBe(requests);
    }
  });

  it.each([
    ["refuses", f.error("batch too large")],
    ["drops", RESET],
  ])("gets smaller batches, with no wait, if it %s large ones", async (_, refusal) => {
    const { endpoint, network, now } = poolOf((call) => (call.batch > 3 ? refusal : echo(call)));
    expect(await askAll(endpoint, 12, "eth_call", false)).toEqual(upTo(12).map((result) => ({ result })));
    expect([network.requests, now()]).toEqual([5, 0]);
  });

  it.each([
    ["all of a batch twice running", () => (call) => (call.batch > 4 ? THROTTLED : echo(call)), [8, 8, 4]],
    ["one batch", () => inTurn(THROTTLED), [8, 8]],
    [
      "part of a batch",
      () => inTurn(THROTTLED, f.error("rate limit"), ...upTo(7).map(() => f.error("header not found"))),
      [8, 8, 8],
    ],
  ])("gets smaller batches only if its limit counts calls, when it throttles %s", async (_, nodeOf, sizes) => {
    const { endpoint, network } = poolOf(nodeOf());
    expect(await askAll(endpoint, 8)).toEqual(upTo(8).map((result) => ({ result })));
    expect(network.calls.filter(({ params: [value] }) => value === 1).map(({ batch }) => batch)).toEqual(sizes);
  });

  it.each([
    ["throttles", THROTTLED, "throttled", 8, 200 + 400 + 800 + 1600 + 3 * 3000],
    ["says when to come back", { ...THROTTLED, retryAfter: 30 }, "throttled", 8, 7 * 30_000],
    ["says to come back much later", { ...THROTTLED, retryAfter: 31 }, "throttled", 1, 0],
    ["sends web pages", HTML, "broken", 4, 200 + 400 + 800],
    ["drops the connection", RESET, "down", 4, 200 + 400 + 800],
    ["hangs", HANG, "timeout", 2, 10_000 + 1600 + 10_000],
    ["is behind", f.error("header not found"), "lagging", 4, 3 * 100],
    ["has pruned the block", f.error("pruned"), "pruned", 1, 0],
  ])("that only %s is tried a bounded number of times", async (_, answer, fault, requests, waited) => {
    const { endpoint, network, now } = poolOf(() => answer);
    expect(await askAll(endpoint, 1)).toMatchObject([{ fault }]);
    expect([network.requests, now()]).toEqual([requests, waited]);
  });

  it("is left to rest by calls that can do without it, and is forgiven once it answers", async () => {
    const { endpoint, network, now } = poolOf(inTurn(HTML, undefined, HTML));
    const ask = (patient) => endpoint.ask("eth_call", [1], patient);
    expect([await ask(false), await ask(false), network.requests]).toMatchObject([
      { fault: "broken" },
      { fault: "broken" },
      1,
    ]);
    expect([await ask(true), await ask(true), now()]).toEqual([{ result: 1 }, { result: 1 }, 400]);
  });

  it("is left alone for a minute after it hangs", async () => {
    const { endpoint, network } = poolOf(inTurn(HANG));
    const after = async (ms) => {
      await setImmediate();
      await network.transport.sleep(ms);
      return endpoint.ask("eth_call", [1], false);
    };
    expect([await after(0), await after(59_999), await after(1)]).toEqual([
      { fault: "timeout" },
      { fault: "timeout" },
      { result: 1 },
    ]);
  });

  it("is no longer asked for a method that it twice refuses, unless it has ever served it", async () => {
    const refusal = f.error("method not found");
    for (const [node, requests] of [
      [() => refusal, 2],
      [inTurn(undefined, refusal, refusal, refusal), 5],
    ]) {
      const { endpoint, network } = poolOf(node);
      for (const value of upTo(5)) await endpoint.ask("eth_call", [value], true);
      expect(network.requests).toBe(requests);
    }
  });
});

describe("a pool", () => {
  it("waits for no endpoint while another answers", async () => {
    const { pool, network, now } = poolOf(() => THROTTLED, echo);
    expect([await pool.agreed(question()), network.requests, now()]).toEqual([1, 2, 0]);
  });

  it("asks again after null or a passing fault, and not after a refusal", async () => {
    const answerAfter = (first) => poolOf(inTurn(first)).pool.agreed(question());
    expect(await Promise.all([{ result: null }, HTML, f.error("pruned")].map(answerAfter))).toEqual([1, 1, undefined]);
    expect(await poolOf(inTurn({ result: null }, HTML)).pool.agreed(question())).toBe(1);
  });

  it("asks an endpoint that is behind only when no other answers", async () => {
    const { pool, endpoint } = poolOf(() => ({ result: "stale" }), inTurn(undefined, undefined, f.error("pruned")));
    endpoint.head = 4;
    const valuesAt = (block) => pool.values(question(1, { block }));
    expect([await valuesAt(4), await valuesAt(5), await valuesAt(5)]).toEqual([["stale", 1], [1], ["stale"]]);
  });

  it("asks three times over a second before it calls different answers a dispute", async () => {
    expect(await poolOf(echo, inTurn({ result: 2 }, { result: 2 })).pool.agreed(question())).toBe(1);
    const { pool, network, now } = poolOf(echo, () => ({ result: 2 }));
    expect([await pool.agreed(question(1, { block: 9 })), network.requests, now()]).toEqual([undefined, 6, 1000]);
    expect([await pool.agreed(question(), () => true), await pool.agreed(question(), (value) => value === 2)]).toEqual([
      undefined,
      2,
    ]);
    expect([...pool.disputes]).toEqual(["eth_call at block 9", "eth_call"]);
  });

  it("says which endpoint failed how, for the methods that matter", async () => {
    const { pool } = poolOf(
      () => ({ result: null }),
      () => ({ result: "nonsense" }),
    );
    await pool.values(question(1, { read: BigInt }));
    expect(pool.why(/call/)).toBe(
      "https://node-1.invalid has nothing for eth_call; https://node-2.invalid gives an error or nonsense for eth_call.",
    );
    expect(pool.why(/Logs/)).toBe("");
  });
});

describe("a log query", () => {
  const filter = { address: [wallet], topics: [null, [zeroHash]] };
  const logAt = (block, more = {}) => ({
    ...f.theft(wallet, { blockNumber: numberToHex(block), transactionHash: zeroHash }),
    topics: [keccak256("0x"), zeroHash],
    ...more,
  });
  const rangesIn = ({ calls }) =>
    calls.map(({ params: [{ fromBlock, toBlock }] }) => [Number(fromBlock), Number(toBlock)]);
  const [range, none] = [{ fromBlock: 1, toBlock: 6400 }, { result: [] }];

  it("keeps only what was asked for", async () => {
    const strays = [logAt(0), logAt(6401), logAt(5, { address: stranger }), logAt(5, { topics: [zeroHash] })];
    const { pool, endpoint } = poolOf(() => ({ result: [logAt(1), ...strays, logAt(6400)] }));
    expect((await latestLogs(pool, endpoint, filter, range)).logs.map(({ blockNumber }) => blockNumber)).toEqual([
      1, 6400,
    ]);
  });

  it.each([
    ["to a stated limit", f.error("range is limited to 0 - 50 blocks, not 6400, of 20"), 50],
    ["by half where the stated limit is more", f.error("range over 6000"), 3200],
    ["by half where none is stated", f.error("range 0 to 6400 is too wide"), 3200],
    ["steeply after a timeout", HANG, 100],
    ["steeply where old blocks are pruned", f.error("pruned"), 100],
    ["by nothing after a throttle", THROTTLED, 6400],
  ])("is narrowed %s", async (_, refusal, width) => {
    const { pool, endpoint, network } = poolOf(inTurn(refusal, none));
    expect(await latestLogs(pool, endpoint, filter, range)).toEqual({ fromBlock: 6401 - width, logs: [] });
    expect(rangesIn(network)).toEqual([
      [1, 6400],
      [6401 - width, 6400],
    ]);
  });

  it.each([
    ["every range is too wide", f.error("range is too wide"), 13],
    ["it is refused", f.error("not supported here"), 3],
    ["it is switched off", f.error("limit exceeded"), 1],
    ["it gets nonsense", { result: 1 }, 1],
    ["it gets web pages", HTML, 5],
  ])("ends if %s", async (_, answer, requests) => {
    const { pool, endpoint, network } = poolOf(() => answer);
    expect(await scanLogs(pool, endpoint, filter, range, 10)).toEqual({ fromBlock: 6401, logs: [] });
    expect(network.requests).toBe(requests);
  });

  it("goes back page by page from the endpoint's head, for as many pages as it may", async () => {
    const { pool, endpoint, network } = poolOf(() => none);
    Object.assign(endpoint, { head: 21, span: 10 });
    expect(await latestLogs(pool, endpoint, filter, range)).toBeUndefined();
    expect([
      await scanLogs(pool, endpoint, filter, range, 2),
      await scanLogs(pool, endpoint, filter, range, 9),
    ]).toMatchObject([{ fromBlock: 2 }, { fromBlock: 1 }]);
    expect(rangesIn(network)).toEqual([
      [12, 21],
      [2, 11],
      [12, 21],
      [2, 11],
      [1, 1],
    ]);
  });
});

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

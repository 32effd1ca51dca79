import { setImmediate } from "node:timers/promises";
import { keccak256, numberToHex, zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { classify } from "../../src/chain/rpc/faults.ts";
import { post, REAL_TRANSPORT } from "../../src/chain/rpc/http.ts";
import { latestLogs, scanLogs } from "../../src/audit/read/rpc/logs.ts";
import * as f from "../support/audit/faults.ts";
import { poolOf, upTo } from "../support/audit/pool.ts";
import { stranger, wallet } from "../support/audit/stage.ts";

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

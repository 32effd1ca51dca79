import { existsSync, readFileSync } from "node:fs";
import { numberToHex, toFunctionSelector } from "viem";
import { describe, expect, it } from "vitest";
import { readRecord, verify } from "../../src/audit/index.ts";
import { classify } from "../../src/chain/rpc/faults.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { give, pull } from "../support/audit/cases/moves.ts";
import * as f from "../support/audit/faults.ts";
import { networkOf } from "../support/audit/proxy.ts";
import { PLAIN_REFUSALS } from "../support/audit/simulation.ts";
import { agent, encode, stranger, units, wallet } from "../support/audit/stage.ts";
import { exactly, recorded, gist, over, verified } from "../support/audit/runs.ts";

const story = recorded(async (s, capture) => {
  const payment = await s.pay(10);
  await s.vaultTrade();
  const swap = await s.walletTrade();
  const clean = await capture();
  await s.mine(3);
  const bypass = await s.token(wallet, s.usdt, "transfer", stranger, units(25));
  await s.mine(3);
  await s.pay(1);
  return { clean, payment, swap, bypass, guilt: [["UNEXPLAINED_OUTFLOW", bypass.hash]] };
});

const every = (nth) => {
  let calls = 0;
  return () => ++calls % nth === 1;
};
const HTML = { status: 200, body: "<html>Just a moment</html>" };
const down = f.answering({ thrown: "TypeError" });

describe("one endpoint that still serves enough", () => {
  it.each([
    ["refuses logs", () => [f.logsOff]],
    ["answers every log query with nothing", () => [f.logsEmpty]],
    ["has null for every single receipt", () => [f.nullReceipts]],
    ["has neither logs nor single receipts", () => [f.logsOff, f.nullReceipts, f.prunedState()]],
    ["has neither logs nor block receipts", () => [f.logsEmpty, f.noBlockReceipts, f.prunedState()]],
    ["takes one block in a log query", () => [f.rangeCap(1)]],
    ["drops every other log", () => [f.inLogs((logs) => logs.filter((_, index) => index % 2))]],
    ["duplicates logs", () => [f.inLogs((logs) => [...logs, ...logs])]],
    ["alters logs", () => [f.inLogs((logs) => logs.map((log) => f.altered(log)))]],
    [
      "cuts entries short",
      () => [
        f.inLogs((logs) =>
          logs.map((log) => ({ ...log, data: log.data.slice(0, 66) + "5".padStart(64, "0") + log.data.slice(130) })),
        ),
      ],
    ],
    [
      "forges thefts into single receipts",
      ({ usdt }) => [
        f.changing("eth_getTransactionReceipt", (one) => f.withLogs(one, [...one.logs, f.theft(usdt, one)])),
      ],
    ],
    ["invents logs", () => [f.inventedLogs(f.always)]],
    [
      "names the wrong transactions in logs",
      () => [f.inLogs((logs) => logs.map((log) => ({ ...log, transactionHash: log.topics[0] })))],
    ],
    ["sends a web page for its first requests", () => [f.reorganising(() => HTML, 3)]],
    ["hangs on its first requests", () => [f.reorganising(() => ({ thrown: "TimeoutError" }), 3)]],
    ["has no finalized block", () => [f.noFinality]],
    ["has no latest block", () => [f.answering(HTML, ({ params }) => params[0] === "latest")]],
    ["throttles", () => [f.answering({ status: 429, body: "", retryAfter: 5 }, every(40))]],
    ["now and then sends a web page", () => [f.answering(HTML, every(30))]],
    ["now and then hangs", () => [f.answering({ thrown: "TimeoutError" }, every(200))]],
    ["hangs on every log query", () => [f.answering({ thrown: "TimeoutError" }, f.is("eth_getLogs"))]],
    ["now and then drops the connection", () => [f.answering({ thrown: "TypeError" }, every(30))]],
    ["now and then answers null", () => [f.answering({ result: null }, every(30))]],
    ["takes no batches", () => [f.answering({ status: 400, body: "no" }, ({ batch }) => batch > 1)]],
    ["drops the connection on a batch", () => [f.answering({ thrown: "TypeError" }, ({ batch }) => batch > 1)]],
  ])("gives the exact verdict although it %s", async (_, faults) => {
    const { clean, recording, guilt } = await story();
    expect(gist(await verified(clean, faults(await story())))).toEqual(exactly());
    expect(gist(await verified(recording, faults(await story())))).toEqual(exactly(guilt));
  });

  it("is asked for the record once, by blocks under a cap, and only thrice if it answers with nothing", async () => {
    const { clean } = await story();
    const count = async (...faults) => {
      const { calls } = (await verified(clean, faults)).network;
      return ["eth_getLogs", "eth_getBlockReceipts"].map((method) => calls.filter(f.is(method)).length);
    };
    const blocks = new Set((await over(readRecord, clean, [clean.answer])).entries.map(({ block }) => block)).size;
    const capped = f.rangeCap(1, f.error("range is limited to 1 block"));
    expect([await count(), await count(capped), await count(f.logsEmpty)]).toEqual([
      [1, 0],
      [1 + blocks, 0],
      [3, blocks],
    ]);
  });

  const busy = recorded(async (s) => {
    const payment = encode(Covenant, "pay", await s.payment(1), "0x", "0x");
    const [other] = await s.together([stranger, stranger, "0x"], [agent, s.covenant, payment]);
    return { other };
  });

  it("needs no receipt of the other transactions in an entry's block", async () => {
    const { recording, other } = await busy();
    const lost = f.answering({ result: null }, ({ params }) => params[0] === other.hash);
    expect(gist(await verified(recording, [f.logsOff, f.noBlockReceipts, lost]))).toEqual(exactly());
  });
});

const forgedTheft = (token) =>
  f.inReceipts((receipt) => f.withLogs(receipt, [...receipt.logs, f.theft(token, receipt)]));

const noView = (name, types = "") =>
  f.answering(f.error("pruned"), ({ params }) => params[0]?.data?.startsWith(toFunctionSelector(`${name}(${types})`)));

describe("one endpoint that does not serve enough", () => {
  it.each([
    ["is down", () => [down], /gives no answer to .*Check that the node/],
    ["only hangs", () => [f.answering({ thrown: "TimeoutError" })], /times out on/],
    ["only sends web pages", () => [f.answering(HTML)], /gives an error or nonsense for/],
    ["only throttles", () => [f.answering({ status: 429, body: "" })], /rate-limits/],
    ["serves no state", () => [f.prunedState(-1)], /has pruned what is needed for eth_call.*newest state/],
    ["serves no nonce", () => [f.answering(HTML, f.is("eth_getTransactionCount"))], /nonce of .* is not known/],
    [
      "gives too low a nonce",
      () => [f.answering({ result: "0x0" }, f.is("eth_getTransactionCount"))],
      /nonce reads 0 after/,
    ],
    ...["status", "vault", "createdIn"].map((name) => [
      `cannot call ${name}`,
      () => [noView(name)],
      /Covenant could not be read/,
    ]),
    ["cannot read the Vault's funds", () => [noView("fundsOf", "address")], /Vault's balance of .* is not known/],
    [
      "cannot read the wallet's balances",
      () => [noView("balanceOf", "address")],
      /wallet's balance of .* is not known/,
    ],
    [
      "cannot read the wallet's code",
      () => [f.answering(HTML, ({ method, params }) => method === "eth_getCode" && params[0] === wallet)],
      /Whether the wallet has code/,
    ],
    [
      "has neither the record nor the Vault's funds",
      () => [noView("fundsOf", "address"), f.prunedReceipts(-1)],
      /entries in block/,
    ],
    ["serves no code", () => [f.answering(HTML, f.is("eth_getCode"))], /not known to be this release's code/],
    ["has pruned its receipts", () => [f.prunedReceipts(1)], /entries in block \d+ are missing.*--bundle/],
    ["forges a theft into every receipt", ({ usdt }) => [forgedTheft(usdt)], /receipt of .* is missing|could not be/],
  ])("is incomplete, and says why, if it %s", async (_, faults, why) => {
    const scene = await story();
    const { verdict, findings, gaps, network } = await verified(scene.clean, faults(scene));
    expect({ verdict, findings }).toEqual({ verdict: "INCOMPLETE", findings: [] });
    expect(gaps.map(({ message }) => message).join()).toMatch(why);
    expect(network.requests).toBeLessThan(500);
  });

  it("calls the record broken if it alters an entry everywhere", async () => {
    const { clean, payment } = await story();
    const alter = (log) => (log.transactionHash === payment.hash ? f.altered(log) : log);
    const faults = [
      f.inLogs((logs) => logs.map(alter)),
      f.inReceipts((one) => ({ ...one, logs: one.logs.map(alter) })),
    ];
    expect(await verified(clean, faults)).toMatchObject({
      verdict: "INCOMPLETE",
      findings: [{ kind: "RECORD_BROKEN" }],
    });
    await expect(over(readRecord, clean, [f.behind(clean, ...faults)])).rejects.toMatchObject({ code: "INCOMPLETE" });
  });

  it("gives up at once when told to come back in minutes", async () => {
    const { network } = await verified((await story()).clean, [
      f.answering({ status: 429, body: "", retryAfter: 300 }),
    ]);
    expect(network.transport.now()).toBeLessThan(60_000);
  });
});

describe("several endpoints", () => {
  it.each([
    ["is down", ({ recording }) => f.behind(recording, down)],
    [
      "misplaces transactions",
      ({ recording }) =>
        f.behind(
          recording,
          f.changing("eth_getTransactionByHash", (one) => ({ ...one, transactionIndex: "0x9" })),
        ),
    ],
    ["lags", ({ clean }) => clean.answer],
    ["forges thefts", ({ recording, usdt }) => f.behind(recording, forgedTheft(usdt))],
    [
      "hides every log of a receipt",
      ({ recording }) =>
        f.behind(
          recording,
          f.inReceipts((one) => f.withLogs(one, [])),
        ),
    ],
    [
      "alters transactions",
      ({ recording }) =>
        f.behind(
          recording,
          f.changing("eth_getTransactionByHash", (one) => ({ ...one, value: "0x1" })),
        ),
    ],
    [
      "alters blocks",
      ({ recording }) =>
        f.behind(
          recording,
          f.changing("eth_getBlockByNumber", (block, { params }) => ({
            ...block,
            timestamp: "0x1",
            transactions: params[1]
              ? block.transactions.map((one) => ({ ...one, to: one.from, input: "0x" }))
              : block.transactions,
          })),
        ),
    ],
  ])("give the exact verdict, in either order, when one %s", async (_, faulty) => {
    const scene = await story();
    const nodes = [faulty(scene), scene.recording.answer];
    for (const order of [nodes, nodes.toReversed()]) {
      const report = await over(verify, scene.recording, order);
      expect({ ...gist(report), toBlock: report.toBlock }).toEqual({
        ...exactly(scene.guilt),
        toBlock: scene.recording.head,
      });
    }
  });

  it("make up for each other", async () => {
    const { recording, guilt } = await story();
    const isState = f.is("eth_call", "eth_getCode", "eth_getTransactionCount");
    const nodes = [f.behind(recording, f.prunedReceipts(0)), f.behind(recording, f.answering(HTML, isState))];
    expect(gist(await over(verify, recording, nodes))).toEqual(exactly(guilt));
  });

  it("use one that names no final block, if it is on the same branch", async () => {
    const { recording, guilt } = await story();
    const isNewest = ({ method, params }) => method === "eth_getBlockByNumber" && Number(params[0]) === recording.head;
    const noHeader = f.answering({ result: null }, isNewest);
    for (const [first, second] of [
      [[], []],
      [[noHeader], []],
    ]) {
      const nodes = [f.behind(recording, f.prunedReceipts(-1), ...first), f.behind(recording, f.noFinality, ...second)];
      expect(gist(await over(verify, recording, nodes))).toEqual(exactly(guilt));
    }
  });

  it("use one that fails only its first requests", async () => {
    const { recording, guilt } = await story();
    const nodes = [
      f.behind(recording, f.prunedReceipts(-1)),
      f.behind(
        recording,
        f.reorganising(() => HTML, 4),
      ),
    ];
    expect(gist(await over(verify, recording, nodes))).toEqual(exactly(guilt));
  });

  it("are needed", () => expect(verify({ covenant: wallet, rpc: [] })).rejects.toMatchObject({ code: "NO_ENDPOINT" }));

  it("ask one that was behind a moment ago, if no other answers", async () => {
    const { recording, clean, guilt } = await story();
    const caughtUp = (call) => (["latest", "finalized"].includes(call.params[0]) ? clean : recording).answer(call);
    expect(gist(await over(verify, recording, [f.behind(recording, f.prunedState(-1)), caughtUp]))).toEqual(
      exactly(guilt),
    );
  });

  it("settle no dispute about state by a vote", async () => {
    const { clean } = await story();
    const liar = f.behind(
      clean,
      f.changing("eth_getTransactionCount", (nonce) => numberToHex(Number(nonce) + 1)),
    );
    const report = await over(verify, clean, [liar, clean.answer, liar]);
    expect(report).toMatchObject({ verdict: "INCOMPLETE", findings: [{ kind: "RPC_DISAGREEMENT" }] });
  });

  it("must all be of the chain that was named", async () => {
    const { clean } = await story();
    const other = f.behind(clean, f.answering({ result: "0x38" }, f.is("eth_chainId")));
    await expect(over(verify, clean, [clean.answer, other])).rejects.toMatchObject({ code: "WRONG_CHAIN" });
    await expect(verified(clean, [], { source: { chainId: 56 } })).rejects.toMatchObject({ code: "WRONG_CHAIN" });
  });

  it("must all deny that there is a Covenant, before the address is called wrong", async () => {
    const { clean } = await story();
    const [empty, reverting, pruned] = [{ result: "0x" }, f.error("execution reverted"), f.error("pruned")].map(
      (answer) => f.behind(clean, f.answering(answer, f.is("eth_call"))),
    );
    await expect(over(verify, clean, [empty, reverting])).rejects.toMatchObject({ code: "NO_COVENANT" });
    expect((await over(verify, clean, [empty, pruned])).verdict).toBe("INCOMPLETE");
    expect((await over(verify, clean, [empty, clean.answer])).verdict).toBe("CLEAN");
  });

  it("never show a key that is in a URL, even if an endpoint repeats it", async () => {
    const { clean } = await story();
    const { transport } = networkOf(
      f.behind(clean, f.answering(f.error("bad key SECRET"), f.is("eth_call"))),
      f.behind(clean, down),
    );
    const rpc = ["https://SECRET:SECRET@node-1.invalid/v1/SECRET?key=SECRET", "https://node-2.invalid/SECRET"];
    const report = JSON.stringify(await verify({ covenant: clean.covenant, rpc }, { transport }));
    expect(report).toContain("node-1.invalid");
    expect(report).not.toContain("SECRET");
  });
});

describe("faults that other projects met", () => {
  const long = recorded(async (s) => {
    const [gifts, before] = [[], async (block) => s.mine(block - 1 - Number(await s.rpc("eth_blockNumber")))];
    for (const block of [1000, 1999, 2000, 2999]) {
      await before(block);
      gifts.push((await give(s, wallet)).hash);
    }
    return { gifts };
  });

  it("narrows a range itself when the endpoint suggests the one that it refused", async () => {
    const { recording, gifts } = await long();
    const stubborn = (node) => (call) => {
      const [from, to] = [Number(call.params[0]?.fromBlock), Number(call.params[0]?.toBlock)];
      return to - from >= 500 ? f.error(`query exceeds max results, retry with the range ${from}-${to}`) : node(call);
    };
    const report = await verified(recording, [stubborn, f.prunedState()], { full: true });
    expect(gist(report)).toEqual(exactly());
    const [deposit, ...rest] = report.transfers;
    expect(deposit).toMatchObject({ words: "10000 USDT" });
    expect(rest.map(({ tx, block }) => [tx, block])).toEqual(
      [1000, 1999, 2000, 2999].map((block, index) => [gifts[index], block]),
    );
  });

  it("cannot itemise more than 2,000 blocks without logs, and says so", async () => {
    const report = await verified((await long()).recording, [f.logsEmpty, f.prunedState()], { full: true });
    expect(report).toMatchObject({ verdict: "INCOMPLETE", findings: [] });
    expect(report.gaps.at(-1)).toMatchObject({ toBlock: 2999, message: expect.stringMatching(/^Not every transfer/) });
  });

  const late = recorded(async (s, capture) => {
    await s.mine(140);
    const older = await capture();
    await s.mine();
    const pulled = await pull(s, s.usdt, units(25));
    return { older, guilt: [["UNEXPLAINED_OUTFLOW", pulled.hash]] };
  });

  it("finds a transfer in the newest block when the logs come from a node that is behind", async () => {
    const { recording, older, guilt } = await late();
    const lagging = (node) => (call) => (call.method === "eth_getLogs" ? older.answer(call) : node(call));
    for (const full of [false, true])
      expect(gist(await verified(recording, [lagging], { full }))).toEqual(exactly(guilt));
  });

  it("reads plain anvil to its newest block, although it calls the 64th before that final", async () => {
    const { recording } = await late();
    const [lag, bsc] = [f.finalizedAt(recording.head - 64), f.answering({ result: "0x38" }, f.is("eth_chainId"))];
    expect([(await verified(recording, [lag])).toBlock, (await verified(recording, [lag, bsc])).toBlock]).toEqual([
      recording.head,
      recording.head - 64,
    ]);
  });

  it("keeps a payment whose receipt is null", async () => {
    const { clean, payment } = await story();
    const isItsReceipt = ({ method, params }) => method === "eth_getTransactionReceipt" && params[0] === payment.hash;
    const report = await verified(clean, [f.answering({ result: null }, isItsReceipt)], { full: true });
    expect(gist(report)).toEqual(exactly());
    expect(report.transfers.filter(({ tx }) => tx === payment.hash)).toMatchObject([{ words: "10 USDT" }]);
  });
});

const COLLECTED = new URL("../../../shared/data/rpc-errors.json", import.meta.url);
const MEANINGS = { "rate-limit": "throttled", "range-too-wide": "tooWide", "too-many-results": "tooWide" };

async function expectToCope(refusal) {
  const { method, message, httpStatus, meaning } = refusal;
  // A refusal that speaks of a batch is met by splitting it, whatever else it means.
  const fault = /batch/i.test(message) ? "batch" : (MEANINGS[meaning] ?? meaning);
  expect(classify(method, message, httpStatus ?? 200), message).toBe(fault);

  const { recording, clean, guilt } = await story();
  const report = await verified(recording, [f.refusing(refusal, clean, every(25))]);
  const refusesAll = method === "*" && meaning === "unsupported";
  expect(refusesAll ? report.verdict : gist(report), message).toEqual(refusesAll ? "INCOMPLETE" : exactly(guilt));
}

describe("a refusal", () => {
  it.each(PLAIN_REFUSALS.map((refusal) => [refusal.message, refusal]))("is understood: %s", (_, refusal) =>
    expectToCope(refusal),
  );

  it.skipIf(!existsSync(COLLECTED))(
    "is understood in providers' own words (skipped without their collection)",
    async () => {
      for (const refusal of JSON.parse(readFileSync(COLLECTED, "utf8"))) await expectToCope(refusal);
    },
  );
});

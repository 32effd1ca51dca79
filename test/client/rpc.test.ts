import { inspect } from "node:util";
import { createPublicClient, http, keccak256, toHex, zeroHash } from "viem";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { explainFailure } from "../../src/chain/failures.ts";
import { memoryJournal } from "../../src/chain/journal.ts";
import { anvilOf, openNode } from "../../src/chain/node.ts";
import { allLogs } from "../../src/chain/rpc/ranges.ts";
import { accountSigner } from "../../src/chain/signer.ts";
import { atOneBlock, connect, covenantCall, send } from "../../src/client/covenant/connection.ts";
import { keepConnected } from "../../src/client/covenant/kept.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { readStatus } from "../../src/client/covenant/status.ts";
import { planChange } from "../../src/client/governance/changes.ts";
import { readOpenProposals } from "../../src/client/governance/open.ts";
import { draftProposal, voteCall } from "../../src/client/governance/voting.ts";
import { grantOfKey, issueGrant } from "../../src/client/grant/grants.ts";
import { findIntent } from "../../src/client/hold/holds.ts";
import { fileJournal } from "../../src/client/intent/file-journal.ts";
import { pay, previewPayment, previewTrade } from "../../src/client/intent/send.ts";
import { UnavailableError } from "../../src/core/errors.ts";
import { deskChainOf } from "../../src/desk/chain.ts";
import { serveDesk } from "../../src/desk/http/serve.ts";
import { sandboxAccount, seatCouncil } from "../../src/sandbox/index.ts";
import { sandboxDesk } from "../../src/scenarios/desk/arena.ts";
import { scratchFolder } from "../support/cli.ts";
import { fillGrants, healthy, standIns, TIMEOUT_MS } from "../support/endpoints.ts";
import { localServer } from "../desk/support.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();
const [FIRST, SECOND] = ["https://first.invalid/v2/SECRET-PATH?key=SECRET-QUERY", "https://second.invalid/"];
const BUY = { side: "buy", token: "NVDAB", usd: "25" } as const;
const bill = (usd) => ({ payouts: [{ payee: "vendor-01", usd }] });
const has = (calls, wanted) => calls.some(({ method }) => method === wanted);
const thrownBy = (work) =>
  work.then(
    () => expect.unreachable(),
    (error) => error,
  );

/** A connection through stand-ins, and an agent whose key is on this machine. */
async function through(...behaviours) {
  const endpoints = standIns(
    sandbox.url,
    Object.fromEntries(behaviours.map((one, index) => [[FIRST, SECOND][index], one])),
  );
  const connection = await connect({ ...sandbox.deployment, rpc: endpoints.rpc }, endpoints);
  return { ...endpoints, connection, agent: accountSigner(connection.node, sandboxAccount("agent")) };
}

test.for([
  ["anvil_mine", (node) => anvilOf(node).mine({ blocks: 1 })],
  ["evm_increaseTime", (node) => anvilOf(node).increaseTime({ seconds: 60 })],
  ["eth_getFilterChanges", (node) => node.request({ method: "eth_getFilterChanges", params: ["0x1"] })],
  ["a_methodOfTomorrow", (node) => node.request({ method: "a_methodOfTomorrow" })],
] as const)("%s is not asked again after a timeout, of any endpoint", async ([method, ask]) => {
  const losesReply = ({ calls, pass, hang }) => (has(calls, method) ? pass().then(hang) : pass());
  const { connection, requests } = await through(losesReply, healthy);
  expect((await thrownBy(ask(connection.node))).message).toContain(`No answer came to ${method}`);
  expect(requests.filter(({ calls }) => has(calls, method)).map(({ url }) => url)).toEqual([FIRST]);
});

describe("an endpoint that fails", () => {
  const FAILURES = {
    "429": () => new Response(`Too many requests for ${FIRST}`, { status: 429 }),
    "a page of HTML": () => new Response("<html>502 at /v2/SECRET-PATH</html>", { status: 502 }),
    "an empty body": () => new Response(""),
    "a sentence for a result": ({ calls }) => Response.json(calls.map(({ id }) => ({ id, result: "Busy" }))),
    nothing: ({ hang }) => hang(),
    "an error that repeats the key": ({ pass }) =>
      pass(() => ({ code: -32000, message: "Key SECRET-QUERY has lapsed" })),
  };

  test.each(Object.entries(FAILURES))(
    "with %s after the send gives our error with no secret, and a rerun pays nothing more",
    async (_, fail) => {
      let state = "before";
      const { connection, agent } = await through((exchange) => {
        if (state === "failing" && has(exchange.calls, "eth_call")) return fail(exchange);
        if (state === "before" && has(exchange.calls, "eth_sendRawTransaction")) state = "failing";
        return exchange.pass();
      });
      const options = { journal: fileJournal(scratchFolder()) };
      const errors = [
        await thrownBy(pay(connection, agent, bill("10"), options)),
        await thrownBy(readStatus(connection)),
        await thrownBy(previewTrade(connection, agent.address, BUY)),
        await thrownBy(connection.read.status()),
      ];
      for (const error of errors) {
        expect(error).toBeInstanceOf(UnavailableError);
        expect(error).toMatchObject({
          code: "ENDPOINT_FAILED",
          message: expect.stringContaining("https://first.invalid/…"),
        });
        expect(inspect(error, { depth: Infinity, showHidden: true })).not.toContain("SECRET");
      }
      state = "mended";
      expect(await pay(connection, agent, bill("10"), options)).toMatchObject({
        execution: "completed",
        resumed: true,
      });
      expect((await readStatus(connection)).spent.dayUsd).toBe("10");
    },
  );

  test.each(Object.entries(FAILURES))("with %s for the receipt too says that it may yet be mined", async (_, fail) => {
    let [isSent, skipped] = [false, 0];
    const realNow = Date.now;
    const clock = vi.spyOn(Date, "now").mockImplementation(() => realNow() + skipped);
    onTestFinished(() => clock.mockRestore());
    const { connection, agent } = await through((exchange) => {
      if (isSent) skipped += 60_000;
      const reply = isSent ? fail(exchange) : exchange.pass();
      isSent ||= has(exchange.calls, "eth_sendRawTransaction");
      return reply;
    });
    const error = await thrownBy(pay(connection, agent, bill("10"), { journal: memoryJournal() }));
    expect(error).toBeInstanceOf(UnavailableError);
    expect(error).toMatchObject({ code: "NO_RECEIPT", message: expect.stringContaining("may yet be mined") });
    expect(inspect(error, { depth: Infinity, showHidden: true })).not.toContain("SECRET");
  });

  test("under a program's own viem client shows no secret either", async () => {
    const client = createPublicClient({
      transport: http(`${await localServer(() => undefined)}/v2/SECRET-PATH`, { retryCount: 0 }),
    });
    const error = explainFailure(await thrownBy(client.getBlockNumber()));
    expect(error).toBeInstanceOf(UnavailableError);
    expect(inspect(error, { depth: Infinity, showHidden: true })).not.toContain("SECRET");
  });

  test.each(["localhost:8545", "wss://first.invalid/SECRET", "first.invalid/v2/SECRET"])(
    "to be an HTTP URL, as %s, is bad input",
    async (url) => {
      const error = await thrownBy(openNode([url]));
      expect([error.code, error.message.includes("SECRET")]).toEqual(["NO_ENDPOINT", false]);
    },
  );
});

test.each([
  ["10 requests", 10, () => 1],
  ["1 request", 1, () => 1],
  ["10 calls, batched or not,", 10, (calls) => calls.length],
])("at %s a second, pay and status pass, and Retry-After is obeyed", async (_, most, costOf) => {
  const spent = new Map();
  let [refusals, early, barredUntil] = [0, 0, 0];
  const { connection, agent } = await through(({ calls, now, pass }) => {
    const second = Math.floor(now / 1000);
    if (now < barredUntil && has(calls, "eth_call")) early++;
    spent.set(second, (spent.get(second) ?? 0) + costOf(calls));
    if (spent.get(second) <= most) return pass();
    [refusals, barredUntil] = [refusals + 1, now + 1000];
    return new Response("", { status: 429, headers: { "retry-after": "1" } });
  });
  expect((await pay(connection, agent, bill("10"))).execution).toBe("completed");
  expect((await readStatus(connection)).spent.dayUsd).toBe("10");
  expect([refusals > 0, early]).toEqual([true, 0]);
});

test("the first of two endpoints, which hangs on eth_call, is passed over after one timeout", async () => {
  const { connection, agent, transport } = await through(
    ({ calls, hang, pass }) => (has(calls, "eth_call") ? hang() : pass()),
    healthy,
  );
  expect((await pay(connection, agent, bill("10"))).execution).toBe("completed");
  expect(transport.now()).toBe(TIMEOUT_MS);
});

test.each([
  [
    "batches",
    ({ calls, pass }) =>
      calls.length > 1
        ? Response.json({ id: null, error: { code: -32600, message: "batch requests are not supported" } })
        : pass(),
  ],
  [
    "calls that create a contract",
    ({ pass }) =>
      pass(
        ({ method, params }) =>
          method === "eth_call" && !params[0].to && { code: -32602, message: "invalid params: missing to" },
      ),
  ],
])("an endpoint that refuses %s gives the same answers", async (_, behaviour) => {
  const { connection, agent } = await through(behaviour);
  const expected = await previewPayment(sandbox.connection, agent.address, bill("250"));
  expect(await previewPayment(connection, agent.address, bill("250"))).toEqual({
    ...expected,
    intent: expect.any(String),
  });
  expect((await pay(connection, agent, bill("10"))).execution).toBe("completed");
});

describe("where logs are capped", () => {
  const refusalAt = (cap) => ({ code: -32000, message: `exceed maximum block range: ${cap}` });
  // Mining thousands of blocks takes minutes, so on the chain the cap is small.
  const capped = ({ pass }) =>
    pass(
      ({ method, params }) =>
        method === "eth_getLogs" && params[0].toBlock - params[0].fromBlock >= 10 && refusalAt(10),
    );

  test("open proposals and old intents are found, and an unknown hash is called unknown", async () => {
    const council = await seatCouncil(sandbox.connection, "safe");
    const { intent } = await pay(sandbox.connection, sandbox.as("agent"), bill("10"));
    const proposal = draftProposal(
      sandbox.connection,
      await planChange(sandbox.connection, { change: "limits", limits: { perActionUsd: "40" } }),
    );
    await send(sandbox.connection, sandbox.as("council-1"), await voteCall(sandbox.connection, proposal));
    await sandbox.anvil.mine({ blocks: 25 });
    await pay(sandbox.connection, sandbox.as("agent"), bill("11"));

    const { connection } = await through(capped);
    expect((await readOpenProposals(connection, council)).proposals).toMatchObject([{ proposal }]);
    expect((await findIntent(connection, intent)).subject).toBe(intent);
    await expect(findIntent(connection, zeroHash)).rejects.toMatchObject({ code: "UNKNOWN_INTENT" });
  });

  test("an endpoint that shows no record at all is blamed, and the hash is not", async () => {
    const { connection } = await through(({ pass }) =>
      pass(({ method }) => /Logs|BlockReceipts/.test(method) && { code: -32601, message: "not served" }),
    );
    await expect(findIntent(connection, zeroHash)).rejects.toMatchObject({ code: "RECORD_UNREADABLE" });
  });

  const query =
    (asked) =>
    async ({ fromBlock, toBlock }) => {
      asked.push(fromBlock);
      if (toBlock - fromBlock >= 5_000n) throw new Error(refusalAt(5_000).message);
      return [[fromBlock, toBlock]];
    };

  test("the pages cover every block once", async () => {
    const pages = await allLogs({ fromBlock: 7n, toBlock: 1_000_000n }, query([]));
    expect(pages.map(([from]) => from)).toEqual([7n, ...pages.slice(0, -1).map(([, to]) => to + 1n)]);
    expect([pages.length, pages.at(-1)[1]]).toEqual([200, 1_000_000n]);
  });

  test("a range that would take too many is refused at once", async () => {
    const asked = [];
    await expect(allLogs({ fromBlock: 0n, toBlock: 30_000_000n }, query(asked))).rejects.toThrow(
      "5000 blocks at a time",
    );
    expect(asked).toHaveLength(1);
  });
});

describe("reads", () => {
  const freeze = (connection, owner) => send(connection, owner, covenantCall(connection, "freeze", []));

  test("that are made together keep to one block while the chain moves", async () => {
    const { connection } = await through(healthy);
    const payee = sandbox.deployment.payees["vendor-01"];
    await atOneBlock(connection, async (at) => {
      await at.read.mandate();
      const balance = await connection.node.getBalance({ address: payee });
      await freeze(sandbox.connection, sandbox.as("owner"));
      await sandbox.anvil.setBalance({ address: payee, value: balance + 1n });
      expect([(await at.read.status()).terms.frozenByOwner, await at.node.getBalance({ address: payee })]).toEqual([
        false,
        balance,
      ]);
    });
    expect((await readState(connection)).terms.frozenByOwner).toBe(true);
  });

  test("wait for an endpoint that is behind our own last write", async () => {
    const before = toHex(await sandbox.connection.node.getBlockNumber());
    const { connection, transport } = await through(async ({ calls, now, pass }) => {
      if (now >= 2_000 || !calls.every(({ method }) => /^eth_(call|blockNumber|getBalance)$/.test(method)))
        return pass();
      for (const call of calls) {
        if (["latest", "pending"].includes(call.params[1])) call.params[1] = before;
      }
      const replies = await (
        await pass(({ params }) => Number(params[1]) > Number(before) && { code: -32000, message: "header not found" })
      ).json();
      for (const reply of [replies].flat())
        if (calls.find(({ id }) => id === reply.id).method === "eth_blockNumber") reply.result = before;
      return Response.json(replies);
    });
    await freeze(connection, accountSigner(connection.node, sandboxAccount("owner")));
    expect((await readState(connection)).terms.frozenByOwner).toBe(true);
    expect(transport.now()).toBeGreaterThanOrEqual(2_000);
  });
});

describe("a connection that is kept", () => {
  test("takes 3 requests to preview a trade, 2 to preview a payment and 5 to pay, however many grants there are", async () => {
    // The first look for a receipt is to find it.
    const { connection, agent, count } = await through(async ({ calls, pass }) => {
      const reply = await pass();
      for (const { method, params } of calls)
        if (method === "eth_sendRawTransaction")
          await sandbox.connection.node.waitForTransactionReceipt({ hash: keccak256(params[0]), pollingInterval: 10 });
      return reply;
    });
    let usd = 0;
    const costs = async () => [
      await count(() => previewTrade(connection, agent.address, BUY)),
      await count(() => previewPayment(connection, agent.address, bill("250"))),
      await count(() => pay(connection, agent, bill(String(++usd)))),
    ];
    await costs();
    const few = await costs();
    expect(few).toEqual([3, 2, 5]);
    await fillGrants(sandbox, 150);
    await costs();
    expect(await costs()).toEqual(few);
  });

  test("sees at once that a key has a new grant", async () => {
    const { connection, agent } = await through(healthy);
    await fillGrants(sandbox, 40);
    const { id: first } = await grantOfKey(connection, agent.address);
    await send(connection, sandbox.as("owner"), covenantCall(connection, "revokeGrant", [first]));
    await expect(grantOfKey(connection, agent.address)).rejects.toMatchObject({ code: "NOT_AGENT" });
    const { id } = await issueGrant(sandbox.connection, sandbox.as("owner"), { key: agent.address });
    expect((await grantOfKey(connection, agent.address)).id).toBe(id);
  });

  test("is made anew after a failure, for a new target, and to take back an endpoint that was down", async () => {
    const down = new Set([FIRST, SECOND]);
    const unless =
      (url) =>
      ({ pass }) =>
        down.has(url) ? new Response("", { status: 503 }) : pass();
    const { rpc, transport } = standIns(sandbox.url, { [FIRST]: unless(FIRST), [SECOND]: unless(SECOND) });
    let target = { ...sandbox.deployment, rpc };
    const connected = keepConnected(() => ({ ...target }), { transport });
    await expect(connected()).rejects.toMatchObject({ code: "ENDPOINT_DOWN" });

    down.delete(SECOND);
    const short = await connected();
    down.clear();
    expect(await connected()).toBe(short);
    await transport.sleep(300_000);
    const whole = await connected();
    expect(whole.node.chain.rpcUrls.default.http).toEqual(rpc);
    await transport.sleep(300_000);
    expect(await connected()).toBe(whole);
    target = { ...target, payees: {} };
    expect((await connected()).deployment.payees).toEqual({});
  });

  test("lets an idle Desk look up all its waiting requests in one", async () => {
    const { connection, requests } = await through(healthy);
    const ledger = deskChainOf(connection);
    const desk = await sandboxDesk(sandbox, { ledger });
    onTestFinished(() => desk.close());
    for (const months of [1, 2, 3]) {
      const { id } = await desk.open({ list: `a VPS for ${months} months` });
      expect((await desk.advance(id)).state).toBe("awaiting-approval");
    }
    const [before, standing] = [requests.length, vi.spyOn(ledger, "standing")];
    const { stop } = await serveDesk(desk, { port: 0, token: "a-token-of-some-length", pollMs: 1 });
    await vi.waitUntil(() => standing.mock.calls.length >= 9, 60_000).finally(stop);
    expect(requests.length - before).toBe(standing.mock.calls.length / 3);
  });
});

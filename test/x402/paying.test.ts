// One story on one chain, in order: x402's own seller and facilitator, and sellers that misbehave in front of them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  decodePaymentRequiredHeader,
  decodePaymentSignatureHeader,
  encodePaymentRequiredHeader,
} from "@x402/core/http";
import { wrapFetchWithPayment, x402Client } from "@x402/fetch";
import { encodeFunctionData, parseUnits } from "viem";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { verify } from "../../src/audit/index.ts";
import { Covenant, covenantCall, fileJournal, Hold, Payment, send, Tab } from "../../src/index.ts";
import { DAY, HOUR } from "../../src/core/time.ts";
import { fetchPaid, payingFetch, registerTabs } from "../../src/x402/index.ts";
import { covenant, scratchFolder } from "../support/cli.ts";
import { newAccount, startMarket } from "../support/x402/market.ts";
import { reckoning } from "../support/x402/run.ts";
import { endless, listen } from "../support/x402/servers.ts";

let market, connection, agent, owner;
beforeAll(async () => {
  market = await startMarket("Pay any API up to $1 a call and $20 a day. Ask me above $0.50.");
  ({ connection, agent, owner } = market);
});
afterAll(() => market.stop());

const at = (url) => (url.startsWith("/") ? market.seller.url + url : url);
const get = (url, options = {}, request = {}) =>
  fetchPaid(connection, agent, { url: at(url), ...request }, { allowPrivate: true, ...options });
const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );
const centsOf = async (holder) => Number(parseUnits(await market.dollarsOf(holder), 2));
const sent = () => market.chain.getTransactionCount({ address: agent.address });

/** Gives what `act` gave, and the cents that the seller got meanwhile. */
async function taking(act) {
  const before = await centsOf(market.payee);
  return [await act(), (await centsOf(market.payee)) - before];
}

const official = (request) => market.app.fetch(new Request(at("/cent"), { headers: request.headers }));
const termsNow = async () => decodePaymentRequiredHeader((await fetch(at("/cent"))).headers.get("payment-required"));

async function demanding(changes, error) {
  const demand = await termsNow();
  const accepts = [changes].flat().map((change) => ({ ...demand.accepts[0], ...change }));
  const header = encodePaymentRequiredHeader({ ...demand, error, accepts });
  return new Response(null, { status: 402, headers: { "payment-required": header } });
}

/** A seller that makes the official offer, and answers payments in its own way. It notes each that it is sent. */
async function seller(onPayment, unpaid = official) {
  const payments = [];
  const server = await listen((request, { outgoing }) => {
    const payment = request.headers.get("payment-signature") ?? request.headers.get("x-payment");
    if (!payment) return unpaid(request);
    payments.push(payment);
    const hangUp = () => (outgoing.destroy(), new Response());
    return onPayment(request, { hangUp, count: payments.length });
  });
  onTestFinished(server.stop);
  return { url: server.url, payments, signed: () => new Set(payments).size };
}

describe("an honest seller", () => {
  test("gets exactly its price for 25 calls, 15 of them at once, from two fundings, and the rest goes back", async () => {
    const calls = [];
    for (let call = 0; call < 10; call++) calls.push(await get("/cent"));
    calls.push(...(await Promise.all(Array.from({ length: 15 }, (_, call) => get(`/cent?call=${call}`)))));
    expect(calls.map(({ status, body, paidUsd }) => [status, body, paidUsd])).toEqual(
      Array(25).fill([200, "sunny", "0.01"]),
    );
    expect(calls.flatMap(({ decision }) => decision?.usd ?? [])).toEqual(["0.1", "0.2"]);
    expect((await Covenant.status(connection)).tabs).toMatchObject([
      { id: 1, payee: market.payee, balance: "0.05", chargedUsd: "0.3", perCallUsd: "0.5", state: "paying" },
    ]);
    const seen = {
      seller: "0.25",
      vault: "19.75",
      statement: "0.25",
      transactions: 3,
      judge: "CLEAN",
      verify: "CLEAN",
    };
    expect(await reckoning(market)).toEqual(seen);
  });

  test("is paid through the wrapper, and by anyone's x402Client", async () => {
    const costs = [];
    const paying = payingFetch(connection, agent, { onPaid: ({ paidUsd }) => costs.push(paidUsd) });
    const theirs = wrapFetchWithPayment(fetch, await registerTabs(new x402Client(), connection, agent));
    const buy = async (by) => (await by(at("/cent"), { method: "POST", body: "echo" })).text();
    expect(await taking(async () => [await buy(paying), await buy(theirs)])).toEqual([["echo", "echo"], 2]);
    expect([await (await paying(at("/free"))).text(), costs]).toEqual(["sunny", ["0.01"]]);
    expect(await failureOf(paying(at("/too-dear")))).toMatchObject({
      code: "NOT_FUNDED",
      decision: { outcome: "denied" },
    });
  });

  // The middleware speaks only version 2, so this seller is written here. The facilitator is x402's own.
  test("is paid in version 1", async () => {
    const { amount, ...terms } = (await termsNow()).accepts[0];
    const offer = { ...terms, network: "base-sepolia", maxAmountRequired: amount, resource: "/", description: "" };
    const settle = ({ headers }) =>
      market.facilitator.official.settle(decodePaymentSignatureHeader(headers.get("x-payment")), offer);
    const { url } = await seller(
      async (request) => Response.json((await settle(request)).success),
      () => Response.json({ x402Version: 1, accepts: [offer] }, { status: 402 }),
    );
    expect(await taking(() => get(url))).toMatchObject([{ body: "true", paidUsd: "0.01" }, 1]);
  });

  test("that fails is not paid, and the answer says so", async () => {
    expect(await taking(() => get("/broken"))).toMatchObject([{ status: 500, body: "Out of order", paidUsd: "0" }, 0]);
  });

  test("is paid by the cheapest offer that the Vault can take", async () => {
    const others = [{ network: "eip155:1", amount: "1" }, { asset: market.payee, amount: "1" }, { amount: "20000" }];
    const { url } = await seller(official, () => demanding([...others, {}]));
    expect(await taking(() => get(url))).toMatchObject([{ status: 200 }, 1]);
    for (const [offer, words] of [
      [others[0], "eip155:1"],
      [others[1], "the mandate lists USDC"],
      [{ scheme: "iou" }, "iou"],
    ]) {
      const error = await failureOf(get((await seller(official, () => demanding(offer))).url));
      expect(error).toMatchObject({ code: "NO_USABLE_OFFER", message: expect.stringContaining(words) });
    }
  });
});

describe("the mandate", () => {
  test("denies a price over its cap on the record, and the caller's own most sends nothing", async () => {
    const [dear, cents] = await taking(() => get("/too-dear"));
    expect([dear, cents]).toMatchObject([{ status: 402, paidUsd: "0", decision: { outcome: "denied", usd: "5" } }, 0]);
    const before = await sent();
    expect(await failureOf(get("/cent", {}, { maxUsd: "0.009" }))).toMatchObject({ code: "PRICE_TOO_HIGH" });
    expect([dear.decision.reasons, await sent()]).toEqual([expect.arrayContaining(["NotionalExceeded"]), before]);
  });

  test("holds a dear call once, lets cheap ones by meanwhile, and pays it once when it is approved", async () => {
    const [first, again] = [(await get("/dear")).decision, (await get("/dear")).decision];
    expect([first.outcome, first.usd, again.intent, again.tx]).toEqual(["held", "0.75", first.intent, first.tx]);
    expect((await get("/cent")).status).toBe(200);
    await Hold.approve(connection, owner, first.intent);
    expect(await taking(() => get("/dear"))).toMatchObject([{ status: 200, decision: { intent: first.intent } }, 75]);
    expect(await taking(() => get("/dear"))).toMatchObject([{ decision: { outcome: "held" } }, 0]);
  });

  test("stops a call that is on its way when it is frozen, and denies the next", async () => {
    const { url } = await seller(async (request) => {
      await send(connection, owner, covenantCall(connection, "freeze", []));
      return official(request);
    });
    const [[stopped, next], cents] = await taking(async () => [await failureOf(get(url)), await get("/cent")]);
    await send(connection, owner, covenantCall(connection, "unfreeze", []));
    expect([stopped.code, next.decision.reasons, cents]).toEqual(["TAB_STOPPED", ["Frozen"], 0]);
  });
});

describe("one request is paid once", () => {
  test("when the reply is lost after the settlement, however often it is tried", async () => {
    const lossy = await seller(async (request, { hangUp, count }) => {
      const response = await official(request);
      return count === 1 ? hangUp() : response;
    });
    const folder = scratchFolder();
    const attempt = () => failureOf(get(lossy.url, { journal: fileJournal(folder) }));
    const [errors, cents] = await taking(async () => [await attempt(), await attempt()]);
    expect([errors.map(({ code }) => code), cents, lossy.signed()]).toEqual([
      ["PAID_NOT_SERVED", "PAID_NOT_SERVED"],
      1,
      1,
    ]);
    expect(errors[0].message).toContain(`Paid and not served: ${market.payee} took $0.01`);
    expect(await taking(() => get(lossy.url, { journal: fileJournal(folder), id: "anew" }))).toMatchObject([
      { status: 200 },
      1,
    ]);
  });

  test("when the line drops before it, or the seller hangs and is asked again", async () => {
    const dropping = await seller((request, { hangUp, count }) => (count === 1 ? hangUp() : official(request)));
    expect([await taking(() => get(dropping.url)), dropping.signed()]).toMatchObject([[{ status: 200 }, 1], 1]);

    const impatience = new AbortController();
    const hanging = await seller((request, { count }) =>
      count === 1 ? new Promise(() => impatience.abort()) : official(request),
    );
    const error = await failureOf(get(hanging.url, { signal: impatience.signal }));
    expect(error).toMatchObject({ code: "CANCELLED", message: expect.stringContaining("It has taken nothing") });
    expect([await taking(() => get(hanging.url)), hanging.signed()]).toMatchObject([
      [{ status: 200, resumed: true }, 1],
      1,
    ]);
  });

  test("when calls with one id are made at once, and each gets the answer", async () => {
    const [calls, cents] = await taking(() => Promise.all([1, 2, 3].map(() => get("/cent", { id: "forecast" }))));
    expect([calls.map(({ body }) => body), cents]).toEqual([["sunny", "sunny", "sunny"], 1]);
    expect(await failureOf(get("/cent?other", { id: "forecast" }))).toMatchObject({ code: "ID_REUSED" });
  });
});

describe("a hostile seller gets a clear error and no more money", () => {
  test.each([
    ["raises its price", "OFFER_CHANGED", 0, () => demanding({ amount: "20000" })],
    ["changes its payee", "OFFER_CHANGED", 0, () => demanding({ payTo: newAccount().address })],
    ["takes plain keys only", "PLAIN_KEYS_ONLY", 0, () => demanding({}, "invalid_exact_evm_payload_signature")],
    ["refuses without end", "PAYMENT_REFUSED", 0, () => new Response(endless("a"), { status: 402 })],
    ["sends the payment on", "REDIRECTED", 0, () => Response.redirect(at("/cent"), 307)],
    ["takes it and asks again", "PAID_NOT_SERVED", 1, async (request) => (await official(request), demanding({}))],
    [
      "takes it and fails",
      "PAID_NOT_SERVED",
      1,
      async (request) => (await official(request), new Response("", { status: 500 })),
    ],
    [
      "takes it and points to another price",
      "PAID_NOT_SERVED",
      1,
      async (request) => (await official(request), Response.redirect(at("/dear"))),
    ],
  ])("that %s", async (_, code, cents, answer) => {
    // A refusal just after a funding is waited out, so the tab is funded first.
    if (Number((await Tab.list(connection))[0].balance) < 0.15) await topUp();
    const { url, signed } = await seller(answer);
    const twice = async () => [(await failureOf(get(url))).code, (await failureOf(get(url))).code];
    expect([await taking(twice), signed()]).toEqual([[[code, code], cents], 1]);
  });

  const topUp = async () => {
    const [{ address: tab }] = await Tab.list(connection);
    await Payment.send(connection, agent, { payouts: [{ payee: market.payee, usd: "0.5" }], tab });
  };

  test("that redirects to another site's price", async () => {
    const { url } = await seller(official, () => Response.redirect(at("/cent")));
    expect(await taking(() => failureOf(get(url)))).toMatchObject([{ code: "REDIRECTED" }, 0]);
  });

  test("that sends an endless body, or wants a payment that lasts for years", async () => {
    const flooding = await seller(async (request) => (await official(request), new Response(endless("a"))));
    expect(await taking(() => get(flooding.url, { maxBytes: 3 }))).toMatchObject([{ body: "aaa", truncated: true }, 1]);
    const patient = await seller(
      () => new Response("", { status: 503 }),
      () => demanding({ maxTimeoutSeconds: 1e9 }),
    );
    await get(patient.url);
    const { validBefore } = decodePaymentSignatureHeader(patient.payments[0]).payload.authorization;
    expect(validBefore - Date.now() / 1000).toBeLessThan(2 * HOUR);
  });
});

test("a form that is redirected goes on as a GET, through the wrapper as through any fetch", async () => {
  const { url } = await seller(official, ({ method, url }) =>
    method === "POST" ? Response.redirect(`${url}done`, 303) : new Response(method),
  );
  const response = await payingFetch(connection, agent)(url, { method: "POST", body: new URLSearchParams("a=1") });
  expect([await response.text(), response.url]).toEqual(["GET", `${url}/done`]);
});

test("an answer that is too long to keep under its id is not bought again", async () => {
  const { url } = await seller(async (request) => (await official(request), new Response(endless("a"))));
  const options = { id: "long", journal: fileJournal(scratchFolder()), maxBytes: 5e6 };
  const twice = async () => [(await get(url, options)).status, (await failureOf(get(url, options))).code];
  expect(await taking(twice)).toEqual([[200, "MADE_EARLIER"], 1]);
});

test("the commands fetch, list and close", async () => {
  const run = (...words) => covenant(words, { cwd: market.folder, env: { COVENANT_AGENT_KEY: market.agentKey } });
  const paid = await run("fetch", at("/cent"), "--json");
  expect([paid.status, paid.json]).toMatchObject([0, { status: 200, body: "sunny", paidUsd: "0.01", decision: null }]);
  const saved = await run("fetch", at("/cent"), "--data", '{"a":1}', "--out", "reply.json");
  expect([saved.stderr, readFileSync(join(market.folder, "reply.json"), "utf8")]).toEqual([
    `Paid $0.01 to ${market.payee}.\n`,
    '{"a":1}',
  ]);
  expect(await run("fetch", at("/too-dear"))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("Denied: $5"),
  });
  const [{ id }] = (await run("tab", "list", "--json")).json.tabs;
  expect((await run("tab", "close", `${id}`)).stdout).toContain(`Closed tab ${id}`);
  expect(await Tab.list(connection)).toEqual([]);
});

test("an expired tab is closed on the way to the next call, which a facilitator that lags still takes", async () => {
  const { tab } = await get("/cent");
  await market.chain.increaseTime({ seconds: DAY });
  await market.chain.mine({ blocks: 1 });
  const lagging = await seller((request, { count }) =>
    count === 1 ? demanding({}, "insufficient_funds") : official(request),
  );
  const next = await get(lagging.url);
  expect([next.status, lagging.signed(), await centsOf(tab)]).toEqual([200, 1, 0]);
  expect((await Tab.list(connection)).map(({ address }) => address)).toEqual([next.tab]);
});

test("verify --full sees money that strays from a tab, and fetches no honest call", async () => {
  const [{ address: tab }] = await Tab.list(connection);
  const { chain, usdc, issuer, source } = market;
  // Only the token's issuer could do this, by changing its code.
  await chain.impersonateAccount({ address: tab });
  await chain.setBalance({ address: tab, value: 10n ** 18n });
  const data = encodeFunctionData({ abi: usdc.abi, functionName: "transfer", args: [issuer, 10_000n] });
  const stray = await chain.request({ method: "eth_sendTransaction", params: [{ from: tab, to: usdc.address, data }] });
  await chain.mine({ blocks: 130 });

  const plain = await verify(source);
  expect([plain.verdict, plain.blindSpots.at(-1)]).toEqual(["CLEAN", expect.stringContaining("left a tab")]);
  const { tx: honest } = await get("/cent", { id: "forecast" });
  const asked = [];
  const endpoint = await listen(async (request) => {
    const body = await request.text();
    asked.push(body);
    return new Response(
      await (
        await fetch(source.rpc[0], { method: "POST", body, headers: { "content-type": "application/json" } })
      ).text(),
    );
  });
  onTestFinished(endpoint.stop);
  const { findings } = await verify({ ...source, rpc: [endpoint.url] }, { full: true });
  expect(findings).toMatchObject([{ kind: "UNEXPLAINED_OUTFLOW", tx: stray }]);
  expect([stray, honest].map((hash) => asked.join().includes(hash))).toEqual([true, false]);
});

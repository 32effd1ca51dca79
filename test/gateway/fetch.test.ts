// An agent with no gas buys from x402's own seller through the gateway. The seller is on this machine's loopback.
import { afterAll, beforeAll, expect, test } from "vitest";
import { serveGateway } from "../../mcp-server/gateway/index.ts";
import { memoryJournal } from "../../src/chain/journal.ts";
import { DAY } from "../../src/core/time.ts";
import { accountSigner, Relay, Tab } from "../../src/index.ts";
import { callGateway, tokensIn } from "../support/gateway.ts";
import { newAccount, startMarket } from "../support/x402/market.ts";

let market, options, token;
beforeAll(async () => {
  market = await startMarket("Pay any API up to $1 a call and $20 a day.");
  const { connection, agent, chain } = market;
  const payer = accountSigner(connection.node, newAccount());
  await chain.setBalance({ address: payer.address, value: 10n ** 18n });
  await chain.setBalance({ address: agent.address, value: 0n });
  const [connected, caretaker, tokens] = [async () => connection, async () => payer, tokensIn(market.folder)];
  const relayer = Relay.create(connected, caretaker);
  options = { connected, caretaker, tokens, relayer, signerOf: async () => agent, journal: memoryJournal(), port: 0 };
  ({ token } = tokens.issue(connection, "agent", agent.address));
});
afterAll(() => market.stop());

async function fetchThrough(flags, path, more = {}) {
  const gateway = await serveGateway({ ...options, ...flags });
  const body = { url: market.seller.url + path, ...more };
  return (await callGateway(gateway.url, "POST /v1/fetch", { token, body }).finally(gateway.stop)).json;
}

test("a private address is refused unless the operator allows it, which no argument can do", async () => {
  expect(await fetchThrough({}, "/cent")).toMatchObject({ error: { code: "PRIVATE_ADDRESS" } });
  expect(await fetchThrough({}, "/cent", { allowPrivate: true })).toMatchObject({ error: { code: "BAD_FORMAT" } });
  expect(await market.dollarsOf(market.payee)).toBe("0");
});

test("the relayer funds its tab, a dear call is denied, and the gateway closes the tab once it has expired", async () => {
  const { connection, chain, seller } = market;
  const allowed = { allowPrivate: [seller.host] };
  const first = await fetchThrough(allowed, "/cent");
  expect(first).toMatchObject({ status: 200, body: "sunny", paidUsd: "0.01", decision: { execution: "completed" } });
  const posted = await fetchThrough(allowed, "/cent", {
    body: { city: "Oslo" },
    headers: ["X-Time: 12:00"],
    maxBytes: 8,
  });
  expect(posted).toMatchObject({ body: '{"city":', truncated: true, paidUsd: "0.01", decision: null });
  expect(await fetchThrough(allowed, "/too-dear")).toMatchObject({
    status: 402,
    paidUsd: "0",
    decision: { outcome: "denied" },
  });
  expect(await Tab.list(connection)).toHaveLength(1);

  await chain.increaseTime({ seconds: DAY + 60 });
  await chain.mine({ blocks: 1 });
  await (await serveGateway(options)).stop();
  expect([await market.dollarsOf(market.payee), await market.dollarsOf(connection.deployment.vault)]).toEqual([
    "0.02",
    "19.98",
  ]);
  expect(await chain.getTransactionCount(market.agent)).toBe(0);
});

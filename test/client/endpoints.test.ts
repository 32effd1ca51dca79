import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { parseEther, toFunctionSelector, toHex } from "viem";
import { expect, onTestFinished, test } from "vitest";
import { accountSigner, connect, fileJournal, planWithdrawal, readStatus, send, trade } from "../../src/index.ts";
import { sandboxAccount } from "../../src/sandbox/index.ts";
import { moved } from "../../src/scenarios/story.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();

/** A connection through a proxy. `meddle` may change a request, and returns true to lose the node's reply to it. */
async function through(meddle) {
  const server = createServer(async (request, response) => {
    const body = JSON.parse(await text(request));
    const isLost = [body].flat().map(meddle).includes(true);
    const headers = { "content-type": "application/json" };
    const reply = await (await fetch(sandbox.url, { method: "POST", headers, body: JSON.stringify(body) })).text();
    if (isLost) response.destroy();
    else response.writeHead(200, headers).end(reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return connect({ ...sandbox.deployment, rpc: [`http://127.0.0.1:${server.address().port}`] });
}

async function withdrawLosingReplies(account, count) {
  const connection = await through(({ method }) => method.startsWith("eth_send") && count-- > 0);
  const [call] = (await planWithdrawal(connection, { amount: "100" })).transactions;
  const sent = () => send(connection, accountSigner(connection.node, account), call).catch(({ code }) => code);
  const { result, changes } = await moved(sandbox, sent);
  return [result, changes["owner USDT"]];
}

test("a signed transaction whose reply is lost is found, and not sent anew", async () => {
  expect(await withdrawLosingReplies(sandboxAccount("owner"), 1)).toEqual([
    expect.stringMatching(/^0x/),
    parseEther("100"),
  ]);
});

test.each([
  ["the key is here", sandboxAccount("owner")],
  ["the node holds the key", sandboxAccount("owner").address],
])("where every reply is lost and %s, it goes out once and is followed by its nonce", async (_, account) => {
  expect(await withdrawLosingReplies(account, Infinity)).toEqual([expect.stringMatching(/^0x/), parseEther("100")]);
});

test.each([
  ["its view of the record", ({ params }) => params?.[0]?.data === toFunctionSelector("status()")],
  ["every view", ({ method }) => method === "eth_call"],
])("a restart does not trade twice where an endpoint lags in %s", async (_, lags) => {
  const [journal, order] = [fileJournal(scratchFolder()), { side: "buy", token: "NVDAB", usd: "25" }];
  const agent = sandbox.as("agent");
  const before = toHex(await sandbox.connection.node.getBlockNumber());
  const dying = { ...agent, send: (call) => agent.send(call).then(() => Promise.reject(new Error("It died."))) };
  await expect(trade(sandbox.connection, dying, order, { journal })).rejects.toThrow("died");

  const lagging = await through((call) => {
    if (lags(call) && !call.params[1].startsWith("0x")) call.params[1] = before;
  });
  expect(await trade(lagging, agent, order, { journal })).toMatchObject({ execution: "completed", resumed: true });
  expect((await readStatus(sandbox.connection)).spent.dayUsd).toBe("25");
});

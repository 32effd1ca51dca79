// The real command, called as agents call it.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, expect, test } from "vitest";
import { rateLimit } from "../../mcp-server/gateway/limits.ts";
import { verify } from "../../src/audit/index.ts";
import { toJson } from "../../src/core/json.ts";
import { packagePath } from "../../src/files/index.ts";
import { accountSigner, Hold, Payment } from "../../src/index.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { covenant, scratchFolder } from "../support/cli.ts";
import {
  callGateway,
  hireAgents,
  payAtOnce,
  spawnGateway,
  sumOfPayments,
  tokensIn,
  usdtOf,
} from "../support/gateway.ts";

const cwd = scratchFolder();
let sandbox, crowd, gateway, token;
const cli = (words, env = {}) => covenant([...words, ...crowd.args, "--json"], { cwd, env });
const call = (route, options = {}) => callGateway(gateway.url, route, { token, ...options });
const payout = (payee, usd) => ({ payouts: [{ payee, usd }] });
const balanceOf = (payee) => usdtOf(sandbox, sandbox.deployment.payees[payee]);

beforeAll(async () => {
  sandbox = await startSandbox({ keepFresh: false });
  crowd = await hireAgents(sandbox, cwd, 3);
  gateway = await spawnGateway(cwd, crowd.args, crowd.env);
  ({ token } = (await cli(["gateway", "token", "agent"])).json);
});
afterAll(async () => {
  expect(await gateway.stop()).toEqual([0, null]);
  await sandbox.stop();
});

test("payments at once from agents with no gas are each paid once, many to a transaction", async () => {
  await sandbox.anvil.setIntervalMining({ interval: 1 });
  const [first, again] = await Promise.all([1, 2].map(() => payAtOnce(gateway.url, crowd.agents, 12)));
  await sandbox.anvil.setAutomine(true);
  expect(first.map(({ json }) => json.execution ?? json)).toEqual(Array(12).fill("completed"));
  expect(again.map(({ json }) => json.intent)).toEqual(first.map(({ json }) => json.intent));
  expect(await balanceOf("vendor-01")).toBe(sumOfPayments(12));
  expect(new Set(first.map(({ json }) => json.tx)).size).toBeLessThan(12);
  expect((await verify(sandbox.deployment)).verdict).toBe("CLEAN");
});

test.each([
  ["legacy", "vendor-02"],
  ["auto", "vendor-05"],
])("the official MCP client in its %s mode pays over HTTP, as the token's agent", async (mode, payee) => {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const requestInit = { headers: { Authorization: `Bearer ${crowd.agents[1].token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", gateway.url), { requestInit }));
  expect(client.getProtocolEra()).toBe(mode === "auto" ? "modern" : "legacy");
  const { tools } = await client.listTools();
  const ask = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;

  expect((await ask("get_mandate_status", {})).you.key).toBe(crowd.agents[1].account.address);
  const payment = { ...payout(payee, "7"), requestId: mode };
  const { tx, execution } = await ask("execute_payment", payment);
  expect([execution, (await ask("execute_payment", payment)).tx]).toEqual(["completed", tx]);
  expect(await balanceOf(payee)).toBe("7");
  await client.close();

  const { paths } = (await call("GET /openapi.json", { token: "" })).json;
  const operations = Object.values(paths).flatMap((methods) =>
    Object.values(methods).map(({ operationId }) => operationId),
  );
  expect(operations).toEqual([...tools.map(({ name }) => name), "relay"]);
  const manual = readFileSync(packagePath("docs/gateway.md"), "utf8");
  for (const path of Object.keys(paths)) expect(manual).toContain(` ${path}\``);
});

test("the Python example pays by REST, once however often it is run", async () => {
  const env = { ...process.env, COVENANT_GATEWAY: gateway.url, COVENANT_TOKEN: token, no_proxy: "*" };
  const run = async () => (await promisify(execFile)("python3", [packagePath("examples/pay.py")], { env })).stdout;
  const before = Number(await balanceOf("vendor-01"));
  expect([await run(), await run()]).toEqual(Array(2).fill("allowed completed 12.5\n"));
  expect(Number(await balanceOf("vendor-01"))).toBeCloseTo(before + 12.5, 6);
  const other = { body: payout("vendor-01", "1"), headers: { "Idempotency-Key": '"order-1042"' } };
  expect(await call("POST /v1/payments", other)).toMatchObject({ status: 422, json: { error: { code: "ID_REUSED" } } });
});

test("an agent with no gas is denied with no transaction, and is held, approved and paid", async () => {
  const as = { token: crowd.agents[0].token };
  const denied = await call("POST /v1/payments", { ...as, body: payout("vendor-03", "150") });
  expect(denied).toMatchObject({ status: 200, json: { outcome: "denied", maxUsd: "100" } });
  expect(denied.json).not.toHaveProperty("tx");

  await call("POST /v1/payments", { ...as, body: payout("vendor-03", "5") });
  const { intent, outcome } = (await call("POST /v1/payments", { ...as, body: payout("vendor-03", "5") })).json;
  const submit = async () => (await call(`POST /v1/requests/${intent}/submit`, as)).json;
  expect([outcome, (await submit()).tx]).toEqual(["held", undefined]);
  await Hold.approve(sandbox.connection, sandbox.as("owner"), intent);
  expect([(await submit()).execution, (await submit()).tx]).toEqual(["completed", undefined]);
  expect(await balanceOf("vendor-03")).toBe("10");
});

test("a token neither gets another agent's answer by its key, nor sends another agent's approved hold", async () => {
  const [first, second] = crowd.agents.slice(1).map(({ token: own }) => ({ token: own }));
  const pay = async (as, usd, requestId) =>
    (await call("POST /v1/payments", { ...as, body: { ...payout("vendor-02", usd), requestId } })).json;
  const [mine, yours] = [await pay(first, "0.71", "shared"), await pay(second, "0.72", "shared")];
  expect([mine.usd, yours.usd, yours.resumed]).toEqual(["0.71", "0.72", undefined]);

  const { intent } = await pay(first, "0.71");
  await Hold.approve(sandbox.connection, sandbox.as("owner"), intent);
  // One of these signs for the relayer, and the other has gas.
  for (const as of [second, { token }]) {
    expect((await call(`POST /v1/requests/${intent}/submit`, as)).json.error.code).toBe("NOT_AGENT");
  }
  expect(await pay(first, "0.71", "again")).toMatchObject({ intent, execution: "completed" });
});

test("it relays a signed intent with no token, and gives the same decision again", async () => {
  const { connection } = sandbox;
  const signed = await Payment.sign(
    connection,
    accountSigner(connection.node, crowd.agents[2].account),
    payout("vendor-04", "3"),
  );
  const relay = (changes = {}) => call("POST /v1/relay", { token: "", body: toJson({ ...signed, ...changes }) });
  expect(await relay({ chainId: 56 })).toMatchObject({ status: 400, json: { error: { code: "WRONG_DEPLOYMENT" } } });
  const changed = { ...signed.intent, payouts: [{ ...signed.intent.payouts[0], amount: 9n * 10n ** 18n }] };
  expect(await relay({ intent: changed })).toMatchObject({ status: 409, json: { error: { code: "NOT_AGENT" } } });
  const { json } = await relay();
  expect([json.execution, (await relay()).json.tx]).toEqual(["completed", json.tx]);
  expect(await balanceOf("vendor-04")).toBe("3");
});

test("trade --relayer signs, and has the gateway send it", async () => {
  const { status, json } = await cli(
    ["trade", "buy", "NVDAB", "20", "--as", "bot1", "--relayer", gateway.url],
    crowd.env,
  );
  expect([status, json.execution, json.fill.amountIn]).toEqual([0, "completed", "20"]);
  const { from } = await sandbox.connection.node.getTransaction({ hash: json.tx });
  expect(from).toBe(sandbox.deployment.accounts.relayer.toLowerCase());
});

test("arguments come from the path and the query too", async () => {
  expect((await call("GET /v1/tickers/Nvidia?provider=bstock")).json.token.symbol).toBe("NVDAB");
});

test.each([
  ["no token", "GET /v1/status", { token: "" }, 401, "UNAUTHORIZED"],
  ["a wrong token", "POST /mcp", { token: "cov_wrong", body: {} }, 401, "UNAUTHORIZED"],
  ["a web page", "GET /v1/status", { headers: { Origin: "https://example.com" } }, 403, "BAD_HOST"],
  ["no such route", "GET /v1/payment", {}, 404, "NOT_FOUND"],
  ["broken JSON", "POST /v1/payments", { body: '{"payouts":' }, 400, "BAD_JSON"],
  ["an unknown argument", "POST /v1/payments", { body: { ...payout("vendor-01", "1"), grant: 2 } }, 400, "BAD_FORMAT"],
  [
    "two keys",
    "POST /v1/payments",
    { body: { ...payout("vendor-01", "1"), requestId: "a" }, headers: { "Idempotency-Key": "b" } },
    400,
    "BAD_FORMAT",
  ],
  ["too large a body", "POST /v1/relay", { body: " ".repeat(256 * 1024 + 1) }, 413, "TOO_LARGE"],
])("it refuses %s", async (_, route, options, status, code) => {
  expect(await call(route, options)).toMatchObject({ status, json: { error: { code } } });
});

test("a caller over its rate is told when to come back, and does not use up another's", async () => {
  const heavy = (as) => call("POST /v1/mandates/compile", { token: as, body: {} });
  const answers = await Promise.all(Array.from({ length: 121 }, () => heavy(crowd.agents[2].token)));
  const refused = answers.find(({ status }) => status === 429);
  expect(Number(refused.headers.get("Retry-After"))).toBeGreaterThan(0);
  expect((await heavy(token)).status).toBe(400);

  let now = 0;
  const count = rateLimit(1, () => now);
  count("one");
  expect(() => count("one")).toThrow(/Try again in 60 s/);
  now = 60_000;
  expect(() => count("one")).not.toThrow();
});

test("the owner's key is refused, for a token, as the relayer and behind a token that is made some other way", async () => {
  const refusals = await Promise.all([
    cli(["gateway", "token", "owner"]),
    cli(["gateway", "--port", "0", "--relay-as", "owner"]),
  ]);
  for (const { status, json } of refusals) expect([status, json.error.code]).toEqual([2, "OWNERS_KEY"]);
  const owners = tokensIn(cwd).issue(sandbox.connection, "owner", sandbox.deployment.accounts.owner).token;
  expect((await call("POST /v1/payments", { token: owners, body: payout("vendor-01", "1") })).status).toBe(403);
});

test("a token is kept hashed, is good for one Covenant, and ends as soon as it is revoked", async () => {
  const folder = join(cwd, ".covenant/gateway");
  for (const file of readdirSync(folder))
    expect(file + readFileSync(join(folder, file), "utf8")).not.toContain(token.slice(4));
  const elsewhere = tokensIn(cwd).issue(
    { ...sandbox.connection, chainId: 56 },
    "other",
    sandbox.deployment.accounts.agent,
  );
  expect((await call("GET /v1/status", { token: elsewhere.token })).status).toBe(401);

  const { id } = (await cli(["gateway", "tokens"])).json.tokens.find(({ agent }) => agent === "agent");
  expect((await call("GET /v1/status")).status).toBe(200);
  expect((await cli(["gateway", "revoke", id])).json.revoked).toMatchObject([{ id }]);
  expect((await call("GET /v1/status")).status).toBe(401);
  expect((await call("GET /v1/status", { token: crowd.agents[0].token })).status).toBe(200);
});

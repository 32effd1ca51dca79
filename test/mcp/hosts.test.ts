// The tools as different hosts and agents meet them, through the official client and with no process of their own.
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { operationsFor } from "../../mcp-server/operations.ts";
import { mcpServer } from "../../mcp-server/protocol.ts";
import { memoryJournal } from "../../src/chain/journal.ts";
import { Covenant, Grant, Hold, Mandate } from "../../src/index.ts";
import { CATALOGUE } from "../../src/mandate/catalogue.ts";
import released from "../samples/mcp-tools-v1.json" with { type: "json" };
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();
const payout = (usd) => ({ payouts: [{ payee: "vendor-01", usd }] });

async function serverFor(actor = "agent", signer = async () => sandbox.as(actor)) {
  const setting = {
    target: async () => sandbox.deployment,
    connected: async () => sandbox.connection,
    agent: async () => sandbox.as(actor).address,
    spending: { signer, journal: memoryJournal() },
    catalogue: CATALOGUE,
  };
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "test", version: "1" });
  await Promise.all([mcpServer(setting, operationsFor(setting)).connect(far), client.connect(near)]);
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const call = async (name, input) => JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);
  return { client, tools, names: tools.map(({ name }) => name), call };
}

const nodesOf = (schema) => [
  schema,
  ...[...Object.values(schema.properties ?? {}), schema.items ?? []].flat().flatMap(nodesOf),
];

test("input schemas keep to the keywords that Gemini's hosts pass on, and each has one type", async () => {
  const nodes = (await serverFor()).tools.flatMap(({ inputSchema }) => nodesOf(inputSchema));
  const taken = "type description properties required items enum minItems maxItems additionalProperties".split(" ");
  expect(nodes.flatMap(Object.keys).filter((keyword) => !taken.includes(keyword))).toEqual([]);
  expect(nodes.filter(({ type }) => typeof type !== "string")).toEqual([]);
  expect(nodes.filter((node) => node.enum && node.type !== "string")).toEqual([]);
});

test("the list is no larger than the first release's, and has all its tools, arguments and fields", async () => {
  const { tools } = await serverFor();
  const whole = (list) => JSON.stringify(list).length;
  const shownToAModel = (list) =>
    whole(list.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));
  expect(whole(tools)).toBeLessThanOrEqual(whole(released));
  expect(shownToAModel(tools)).toBeLessThanOrEqual(shownToAModel(released));

  const fieldsOf = (schema) => nodesOf(schema).flatMap(({ properties = {} }) => Object.keys(properties));
  for (const { name, inputSchema, outputSchema } of released) {
    const now = tools.find((tool) => tool.name === name);
    expect(fieldsOf(now.inputSchema)).toEqual(expect.arrayContaining(fieldsOf(inputSchema)));
    expect(fieldsOf(now.outputSchema)).toEqual(expect.arrayContaining(fieldsOf(outputSchema)));
    expect(now.inputSchema.required).toEqual(inputSchema.required);
  }
});

test.each([
  ["null for what is left out", { ...payout("10"), token: null }],
  ["blanks for what is left out", { ...payout("10"), token: "" }],
  ["a list as JSON text", { payouts: JSON.stringify(payout("10").payouts) }],
  ["each item as JSON text", { payouts: [JSON.stringify(payout("10").payouts[0])] }],
  ["one item for a list", { payouts: payout("10").payouts[0] }],
  [
    "n8n's own fields",
    { ...payout("10"), toolCallId: "call_1", sessionId: "1", chatInput: "pay", action: "sendMessage" },
  ],
])("a call is read with %s", async (_, input) => {
  expect(await (await serverFor()).call("preview_payment", input)).toMatchObject({ outcome: "allowed", usd: "10" });
});

test("a call is read in any letter case and with no arguments, and one that could mean more is refused", async () => {
  const { call } = await serverFor();
  expect(await call("preview_trade", { side: "Buy", token: "NVDAB", usd: "25" })).toMatchObject({ outcome: "allowed" });
  expect(await call("get_mandate_status", undefined)).toHaveProperty("you");
  expect(await call("get_mandate_status", { random_string: "x" })).toHaveProperty("you");
  for (const input of [payout(null), { ...payout("10"), action: "refund" }, { payouts: "vendor-01 10" }])
    expect(await call("preview_payment", input)).toMatchObject({ error: { code: "BAD_FORMAT" } });
});

test("the status leads with this agent's own room, which a preview bears out", async () => {
  const { connection } = sandbox;
  const { id } = await Grant.issue(connection, sandbox.as("owner"), {
    key: "stranger",
    budgetUsd: "200",
    perActionUsd: "80",
  });
  const { call } = await serverFor("stranger");
  const status = await call("get_mandate_status", {});
  expect(Object.keys(status)).toEqual(["you", ...Object.keys(await Covenant.status(connection))]);
  expect(status.you).toMatchObject({
    name: "stranger",
    grant: id,
    leftUsd: "200",
    maxUsd: "80",
    limitedBy: "its grant's budget",
  });
  expect(status.left.totalUsd).toBe("5000");
  expect(status.grants.filter(({ isYours }) => isYours)).toMatchObject([{ id }]);

  for (const usd of ["80", "70"]) await call("execute_payment", payout(usd));
  expect((await call("get_mandate_status", {})).you).toMatchObject({ leftUsd: "50", maxUsd: "50" });
  expect((await call("preview_payment", payout("60"))).maxUsd).toBe("50");
  expect(await Grant.room(connection, sandbox.as("agent").address)).toMatchObject({
    leftUsd: "350",
    limitedBy: "the limit on 24 hours",
  });
  expect(await Grant.room(connection, sandbox.as("issuer").address)).toMatchObject({ grant: null, leftUsd: "0" });
  await Covenant.freeze(connection, sandbox.as("owner"));
  expect((await call("get_mandate_status", {})).you).toMatchObject({
    leftUsd: "0",
    maxUsd: "0",
    limitedBy: "a freeze",
  });
});

test("stock tools are not listed where the grant or the mandate trades nothing, and still answer", async () => {
  const { connection } = sandbox;
  const stockTools = ["resolve_ticker", "survey_providers", "check_halt", "preview_trade", "execute_trade"];
  const { names } = await serverFor();
  const withoutStocks = names.filter((name) => !stockTools.includes(name));
  expect(names.length - withoutStocks.length).toBe(stockTools.length);

  await Grant.issue(connection, sandbox.as("owner"), { key: "stranger", rights: ["pay"] });
  expect((await serverFor("stranger")).names).toEqual(withoutStocks);
  await Mandate.apply(
    connection,
    sandbox.as("owner"),
    await Mandate.compile(connection, "Pay vendor-01 up to $50 a day"),
  );
  const paysOnly = await serverFor();
  expect(paysOnly.names).toEqual(withoutStocks);
  expect(await paysOnly.call("resolve_ticker", { ticker: "NVDA" })).toMatchObject({ status: "resolved" });
});

test("compile_mandate reads English, changes nothing, and quotes what it cannot read", async () => {
  const { call } = await serverFor();
  const { mandate, readback } = await call("compile_mandate", { text: "NVDA only, $10 per trade, $50 a day" });
  expect([mandate.limits.perDayUsd, readback]).toEqual(["50", expect.stringContaining("$50")]);
  const amended = await call("compile_mandate", { text: "At most $40 per action.", amend: "true" });
  expect(amended.mandate.limits).toMatchObject({ perActionUsd: "40", perDayUsd: "500" });
  expect((await call("get_mandate_status", {})).limits.perActionUsd).toBe("100");
  expect((await call("compile_mandate", { text: "NVDA, unless it rains" })).error.message).toContain("unless it rains");
});

test("a requestId gives the first outcome again, for a trade too", async () => {
  const { call } = await serverFor();
  const trade = { side: "buy", token: "NVDAB", usd: "25" };
  const { tx } = await call("execute_trade", { ...trade, requestId: 7 });
  expect(await call("execute_trade", { ...trade, requestId: "7" })).toMatchObject({ tx, execution: "completed" });
  expect((await call("get_mandate_status", {})).spent.totalUsd).toBe("25");
});

test("an invoice is paid once, and get_request brings back the owner's note on the second asking", async () => {
  const { call } = await serverFor();
  const paid = await call("execute_payment", { ...payout("10"), ref: 1042, memo: "hosting" });
  expect(await call("get_request", { intent: paid.intent })).toMatchObject({
    state: "allowed",
    decision: { tx: paid.tx },
  });
  const { intent, reasons } = await call("execute_payment", { ...payout("11"), ref: "1042" });
  expect([reasons, (await call("get_request", { intent })).state]).toEqual([["Repeat"], "held"]);
  await Hold.reject(sandbox.connection, sandbox.as("owner"), intent, { note: "Paid already" });
  expect(await call("get_request", { intent })).toMatchObject({
    state: "rejected",
    rejection: { note: "Paid already" },
  });
});

test.each(["before", "after"])(
  "a trade that the host cancels %s it is sent, and then repeats, is made once",
  async (when) => {
    const [cancel, agent] = [new AbortController(), sandbox.as("agent")];
    // The ping comes back once the server has heard of the cancellation.
    async function cancelIf(moment) {
      if (moment !== when || cancel.signal.aborted) return;
      cancel.abort();
      await client.ping();
    }
    const send = (...args) => agent.send(...args).finally(() => cancelIf("after"));
    const { client, call } = await serverFor("agent", async () => (await cancelIf("before"), { ...agent, send }));
    const trade = { side: "buy", token: "NVDAB", usd: "25" };
    await expect(
      client.callTool({ name: "execute_trade", arguments: trade }, { signal: cancel.signal }),
    ).rejects.toThrow();
    const { execution, resumed } = await call("execute_trade", trade);
    expect([execution, resumed]).toEqual(["completed", when === "after" || undefined]);
    expect((await call("get_mandate_status", {})).spent.totalUsd).toBe("25");
  },
);

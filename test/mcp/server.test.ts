import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { erc20Abi, parseUnits } from "viem";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { callOf, transact } from "../../src/chain/transact.ts";
import { send } from "../../src/client/covenant/connection.ts";
import { approveCall, findIntent } from "../../src/client/hold/holds.ts";
import { writeJson } from "../../src/files/index.ts";
import { mintCall } from "../../src/sandbox/stand-ins.ts";
import { rulesOn } from "../client/rules.ts";
import { BIN, covenant, scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();

const READING = [
  "check_halt",
  "check_transaction",
  "compile_mandate",
  "get_mandate_status",
  "get_request",
  "get_statement",
  "preview_payment",
  "preview_trade",
  "resolve_ticker",
  "survey_providers",
  "verify_record",
];

/** The official client, on the real command. It holds each result against the tool's output schema. */
function useServer(flags = () => []) {
  const client = new Client({ name: "test", version: "1" });
  beforeAll(async () => {
    writeJson(sandbox.file, sandbox.deployment);
    const args = [BIN, "mcp", "--deployment", sandbox.file, "--cwd", scratchFolder(), ...flags()];
    await client.connect(new StdioClientTransport({ command: process.execPath, args }));
    await client.listTools();
  });
  afterAll(() => client.close());
  const ask = (name, input) => client.callTool({ name, arguments: input });
  return {
    tools: async () => (await client.listTools()).tools,
    call: async (name, input = {}) => {
      const { isError, content, structuredContent } = await ask(name, input);
      expect(isError, content[0].text).toBeFalsy();
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
      return structuredContent;
    },
    refusal: async (name, input) => {
      const { isError, content } = await ask(name, input);
      expect(isError).toBe(true);
      return content[0].text;
    },
  };
}

const payout = (payee, usd) => ({ payouts: [{ payee, usd }] });
const buy = (usd) => ({ side: "buy", token: "NVDAB", usd });
const blockNumber = () => sandbox.connection.node.getBlockNumber();
const vendor = () => sandbox.deployment.payees["vendor-01"];
const policy = () => ({
  spend: { asset: "USDC", max_amount: "100000000", target_account: vendor() },
  call_rules: { delegatecall: "deny" },
});

async function usdcTransfer(dollars) {
  const [{ node }, { tokens, accounts }] = [sandbox.connection, sandbox.deployment];
  await transact(node, sandbox.as("issuer"), mintCall(tokens.USDC, accounts.agent, 1_000_000_000n));
  return { from: accounts.agent, ...callOf(tokens.USDC, erc20Abi, "transfer", [vendor(), BigInt(dollars * 1e6)]) };
}

describe("by default", () => {
  const { tools, call, refusal } = useServer();

  test("every tool only reads, and has both schemas", async () => {
    const listed = await tools();
    expect(listed.map(({ name }) => name).toSorted()).toEqual(READING);
    for (const tool of listed) {
      expect(tool).toMatchObject({
        annotations: { readOnlyHint: true },
        inputSchema: { type: "object", additionalProperties: false },
        outputSchema: { type: "object" },
      });
    }
    await expect(call("execute_payment", payout("vendor-01", "1"))).rejects.toThrow(/execute_payment not found/);
  });

  test("resolves a name, and exposes look-alike letters", async () => {
    const { token } = await call("resolve_ticker", { ticker: "Nvidia" });
    expect(token).toMatchObject({ symbol: "NVDAB", address: sandbox.deployment.tokens.NVDAB });
    expect(await call("resolve_ticker", { ticker: "NVDA", provider: "Ondo" })).toMatchObject({ status: "unknown" });
    expect(await call("resolve_ticker", { ticker: "NVD\u0410B" })).toMatchObject({
      status: "impersonator",
      token: null,
    });
  });

  test("surveys, and tells a halt", async () => {
    const { providers } = await call("survey_providers", { ticker: "NVDA" });
    expect(providers).toMatchObject([{ symbol: "NVDAB", pricePerShare: "180" }]);
    expect(await call("check_halt", { token: "NVDAB" })).toMatchObject({ tradable: true, marketOpen: true });
    await sandbox.postPrices({ NVDAB: { halted: true } });
    const byAddress = await call("check_halt", { token: sandbox.deployment.tokens.NVDAB });
    expect(byAddress).toMatchObject({ tradable: false, halted: true });
    expect(await call("preview_trade", buy("25"))).toMatchObject({ reasons: ["OracleHalted"], maxUsd: "0" });
  });

  test("a denial is a result, its maxUsd passes, and nothing is sent", async () => {
    const before = await blockNumber();
    const denied = await call("preview_trade", buy("250"));
    expect(denied).toMatchObject({ outcome: "denied", reasons: ["NotionalExceeded"], usd: "250", maxUsd: "100" });
    expect(await call("preview_trade", buy(denied.maxUsd))).toMatchObject({ outcome: "allowed", reasons: [] });
    expect(await call("preview_payment", payout("vendor-01", "10"))).toMatchObject({ outcome: "allowed", usd: "10" });
    expect(await call("preview_payment", payout("vendor-06", "10"))).toMatchObject({ reasons: ["PayeeNotAllowed"] });
    expect(await blockNumber()).toBe(before);
  });

  test.each([
    ["preview_trade", buy(25), /decimal string/],
    ["preview_trade", buy("1e2"), /BAD_AMOUNT/],
    ["preview_trade", { ...buy("25"), limitPrice: "150" }, /limitPrice/],
    ["preview_payment", payout("nobody", "10"), /UNKNOWN_PAYEE.*vendor-01/],
    ["preview_payment", { payouts: [] }, /payouts/],
    ["check_halt", { token: "USDT" }, /NOT_A_STOCK/],
    ["survey_providers", { ticker: "x".repeat(201) }, /200/],
  ])("%s refuses %j, and says why", async (name, input, cause) => {
    expect(await refusal(name, input)).toMatch(cause);
  });

  test("follows the deployment file as it changes, and outlives an error", async () => {
    writeJson(sandbox.file, { ...sandbox.deployment, rpc: [] });
    expect(await refusal("get_mandate_status", {})).toMatch(/NO_ENDPOINT/);
    writeJson(sandbox.file, { ...sandbox.deployment, payees: { printer: vendor() } });
    expect(await call("preview_payment", payout("printer", "10"))).toMatchObject({ outcome: "allowed" });
  });

  test("the audit is clean until the wallet moves money unrecorded", async () => {
    expect(await call("verify_record")).toMatchObject({ verdict: "CLEAN", findings: [] });
    const leak = callOf(sandbox.deployment.tokens.USDT, erc20Abi, "transfer", [vendor(), parseUnits("25", 18)]);
    const tx = await send(sandbox.connection, sandbox.as("wallet"), leak);
    expect(await call("verify_record")).toMatchObject({ verdict: "VIOLATION", findings: [{ tx }] });
  });

  test("gives the books", async () => {
    expect(await call("get_statement", { month: "2026-12" })).toMatchObject({
      tokens: [{ token: "USDT", closing: "10000" }],
      lines: [{ kind: "deposit" }],
      linesLeftOut: 0,
    });
    expect(await refusal("get_statement", { month: "December" })).toMatch(/Write it as 2026-12/);
  });

  test("checks an unsent transaction against a policy", async () => {
    const check = async (dollars) =>
      call("check_transaction", { policy: policy(), transaction: await usdcTransfer(dollars) });
    expect(await check(80)).toMatchObject({ ok: true, violations: [], spent: "80000000" });
    expect(await check(101)).toMatchObject({ ok: false, violations: [{ rule: "max_amount" }] });
    const reverting = { policy: policy(), transaction: await usdcTransfer(1e6) };
    expect(await refusal("check_transaction", reverting)).toMatch(/SIMULATION_REVERTED/);
  });
});

describe("with --allow-spend and --policy", () => {
  const { tools, call, refusal } = useServer(() => {
    const file = join(scratchFolder(), "policy.json");
    writeJson(file, policy());
    return ["--allow-spend", "--policy", file];
  });

  test("four more tools exist, marked as destructive", async () => {
    const spending = (await tools()).filter(({ name }) => !READING.includes(name));
    expect(spending.map(({ name }) => name)).toEqual([
      "execute_payment",
      "execute_trade",
      "submit_approved",
      "fetch_paid",
    ]);
    for (const { annotations } of spending)
      expect(annotations).toMatchObject({ readOnlyHint: false, destructiveHint: true });
  });

  test("the manual lists exactly these tools", async () => {
    const manual = readFileSync(new URL("../../docs/agents.md", import.meta.url), "utf8");
    expect(manual.match(/(?<=^\| `)[a-z]+_\w+/gm).toSorted()).toEqual(
      (await tools()).map(({ name }) => name).toSorted(),
    );
  });

  test("calls made together stop at the daily limit, and say when to try again", async () => {
    const decisions = await Promise.all(Array.from({ length: 6 }, () => call("execute_trade", buy("90"))));
    expect(decisions.filter(({ execution }) => execution === "completed")).toHaveLength(5);
    expect(decisions.filter(({ outcome }) => outcome === "denied")).toMatchObject([
      { reasons: ["DailyNotionalExceeded"], maxUsd: "50", retryAt: expect.stringMatching(/^2026-12-02T/) },
    ]);
    expect((await call("get_mandate_status")).left).toMatchObject({ dayUsd: "50", totalUsd: "4550" });
    expect(await call("verify_record")).toMatchObject({ verdict: "CLEAN" });
  });

  test("a repeated payment is held, and goes once, after the owner approves it", async () => {
    const { connection, deployment } = sandbox;
    const { tx } = await call("execute_payment", payout("vendor-01", "10"));
    const { intent, ...held } = await call("execute_payment", payout("vendor-01", "10"));
    expect(held).toMatchObject({ outcome: "held", reasons: ["Repeat"], repeatOf: tx });
    expect(await call("submit_approved", { intent })).not.toHaveProperty("tx");

    await send(connection, sandbox.as("owner"), approveCall(connection, (await findIntent(connection, intent)).intent));
    expect(await call("submit_approved", { intent })).toMatchObject({ outcome: "allowed", execution: "completed" });
    expect(await call("submit_approved", { intent })).not.toHaveProperty("tx");
    const balance = { address: deployment.tokens.USDT, abi: erc20Abi, functionName: "balanceOf", args: [vendor()] };
    expect(await connection.node.readContract(balance)).toBe(parseUnits("20", 18));
  });

  test("it pays an unlisted address within its budget, and by a name that moved while it ran", async () => {
    const { asOwner, setBudgets, setConditions } = rulesOn(sandbox);
    const [first, second] = ["1", "2"].map((digit) => `0x${digit.repeat(40)}`);
    await setConditions({ unlisted: "allowed", unlistedPerPayment: 5_000_000n });
    await setBudgets(["unlisted", "8", "week"]);
    await asOwner("setName", [first, "Weather API"]);
    expect((await call("execute_payment", payout(first, "3"))).payouts).toMatchObject([
      { name: "Weather API", paid: true },
    ]);
    await asOwner("setName", [second, "Weather API"]);
    expect((await call("execute_payment", payout("weather api", "3"))).payouts).toMatchObject([
      { payee: second, paid: true },
    ]);

    const budget = { name: "unlisted payees", leftUsd: "2", renewsAt: "2026-12-07T00:00:00Z" };
    expect(await call("preview_payment", payout(first, "4"))).toMatchObject({
      causes: ["Budget"],
      budget,
      maxUsd: "2",
      retryAt: budget.renewsAt,
    });
    expect(await call("get_mandate_status")).toMatchObject({ budgets: [budget], conditions: { unlisted: "allowed" } });
  });

  test("the model cannot swap the owner's policy for its own", async () => {
    const transaction = await usdcTransfer(101);
    expect(await call("check_transaction", { transaction })).toMatchObject({ ok: false });
    expect(await refusal("check_transaction", { transaction, policy: policy() })).toMatch(/policy/);
  });
});

test("it ends by itself when the client leaves", async () => {
  const server = spawn(process.execPath, [BIN, "mcp", "--deployment", sandbox.file], { cwd: scratchFolder() });
  server.stdin.end();
  expect(await once(server, "exit")).toEqual([0, null]);
});

test("a missing deployment file stops it at the start, with nothing on stdout", async () => {
  const { status, stdout, stderr } = await covenant(["mcp", "--deployment", "absent.json"]);
  expect([status, stdout, stderr]).toEqual([2, "", expect.stringContaining("Cannot read absent.json")]);
});

test("in a folder that cannot be written, a payment names --cwd and sends nothing, and with it pays", async () => {
  // A file in the folder's place stops even root, whom permissions do not.
  const cwd = scratchFolder();
  writeFileSync(join(cwd, ".covenant"), "");
  const client = new Client({ name: "test", version: "1" });
  const args = [BIN, "mcp", "--deployment", sandbox.file, "--allow-spend"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd }));
  const before = await blockNumber();
  const { content } = await client.callTool({ name: "execute_payment", arguments: payout("vendor-01", "1") });
  await client.close();
  expect([content[0].text, await blockNumber()]).toEqual([expect.stringMatching(/UNWRITABLE_FILE.*--cwd/), before]);

  const pay = (...flags) => sandbox.cli(["pay", "vendor-01", "1", ...flags], { cwd });
  expect(await pay()).toMatchObject({ status: 2, stderr: expect.stringContaining("--cwd") });
  expect(await pay("--cwd", scratchFolder())).toMatchObject({ status: 0 });
});

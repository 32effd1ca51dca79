// `npm run bench:rpc`: how many HTTP requests the everyday calls take, and how long they take over a slow link.
// The MCP server is the real command, driven by the official client. docs/endpoints.md has the method.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { type Address, createWalletClient, erc20Abi, http, publicActions, toHex } from "viem";
import { table } from "../scripts/cli/output.ts";
import { accountSigner } from "../src/chain/signer.ts";
import { transact } from "../src/chain/transact.ts";
import { connect, covenantCall, send } from "../src/client/covenant/connection.ts";
import { pay } from "../src/client/intent/send.ts";
import { deskChainOf } from "../src/desk/chain.ts";
import { serveDesk } from "../src/desk/http/serve.ts";
import { writeJson } from "../src/files/index.ts";
import { sandboxAccount, startSandbox } from "../src/sandbox/index.ts";
import { mintCall } from "../src/sandbox/stand-ins.ts";
import { sandboxDesk } from "../src/scenarios/desk/arena.ts";
import { fillGrants } from "../test/support/endpoints.ts";

const BIN = join(import.meta.dirname, "../scripts/covenant.ts");
const LATENCY_MS = 100;
const ROUNDS = 7;
const IDLE_SECONDS = 6;
/** Not the sandbox's, so that the client treats it as any public chain. It has no Multicall. */
const CHAIN_ID = 1337;

const sandbox = await startSandbox({ keepFresh: false });
const { anvil } = sandbox;
const key = sandboxAccount("agent");
const { USDT: usdt } = sandbox.deployment.tokens as { USDT: Address };
const vendor = sandbox.as("vendor-01").address;

let requests = 0;
const link = createServer(async (request, response) => {
  requests++;
  const [body] = await Promise.all([text(request), sleep(LATENCY_MS / 2)]);
  const headers = { "content-type": "application/json" };
  const reply = await (await fetch(sandbox.url, { method: "POST", headers, body })).text();
  await sleep(LATENCY_MS / 2);
  response.writeHead(200, headers).end(reply);
}).listen(0, "127.0.0.1");
await once(link, "listening");
const url = `http://127.0.0.1:${(link.address() as AddressInfo).port}`;
const deployment = { ...sandbox.deployment, chainId: CHAIN_ID, rpc: [url] };

/** Runs `work` on a copy of the chain that `prepare` has changed, under the public chain's id. */
const onPublicChain = <T>(prepare: () => Promise<unknown>, work: () => Promise<T>): Promise<T> =>
  sandbox.aside(async () => {
    const setId = (id: number) => anvil.request({ method: "anvil_setChainId", params: [id] } as never);
    await prepare();
    await setId(CHAIN_ID);
    await anvil.mine({ blocks: 1 });
    return work().finally(() => setId(sandbox.deployment.chainId));
  });

type Cost = Record<"requests" | "ms", number>;
type Costs = Record<"preview" | "payment" | "library" | "transfer", Cost>;

async function costOf(work: () => Promise<unknown>): Promise<Cost> {
  const [before, began] = [requests, performance.now()];
  await work();
  return { requests: requests - before, ms: performance.now() - began };
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

let cents = 0;
/** No two are alike, so none is held as a repeat. */
const nextBill = () => ({ payouts: [{ payee: "vendor-01", usd: (++cents / 100).toFixed(2) }] });

function requireThat(holds: boolean, result: unknown): void {
  if (!holds) throw new Error(`Unexpected result: ${JSON.stringify(result)}`);
}

/** The cases take turns, so that a busy machine slows them alike. The first round warms the server, and is left out. */
async function everydayCalls(): Promise<Costs> {
  const cwd = mkdtempSync(join(tmpdir(), "covenant-"));
  writeJson(join(cwd, "deployment.json"), deployment);
  const env = { COVENANT_AGENT_KEY: toHex(key.getHdKey().privateKey!) };
  const args = [BIN, "mcp", "--allow-spend", "--deployment", join(cwd, "deployment.json"), "--cwd", cwd];
  const mcp = new Client({ name: "bench", version: "1" });
  await mcp.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  const tool = async (name: string, input: Record<string, unknown>, [field, wanted]: [string, string]) => {
    const result = await mcp.callTool({ name, arguments: input });
    requireThat((result.structuredContent as Record<string, unknown> | undefined)?.[field] === wanted, result);
  };
  const connection = await connect(deployment);
  const { chain } = connection.node;
  const library = async () => {
    const decision = await pay(connection, accountSigner(connection.node, key), nextBill());
    requireThat(decision.execution === "completed", decision);
  };
  const viem = createWalletClient({ account: key, chain, transport: http(url) }).extend(publicActions);
  const transfer = async () => {
    const hash = await viem.writeContract({
      address: usdt,
      abi: erc20Abi,
      functionName: "transfer",
      args: [vendor, 1n],
      chain,
    });
    const { status } = await viem.waitForTransactionReceipt({ hash });
    requireThat(status === "success", status);
  };

  const rounds: Costs[] = [];
  try {
    for (let round = 0; round <= ROUNDS; round++) {
      rounds.push({
        preview: await costOf(() =>
          tool("preview_trade", { side: "buy", token: "NVDAB", usd: "25" }, ["outcome", "allowed"]),
        ),
        payment: await costOf(() => tool("execute_payment", nextBill(), ["execution", "completed"])),
        library: await costOf(library),
        transfer: await costOf(transfer),
      });
    }
  } finally {
    await mcp.close();
    rmSync(cwd, { recursive: true });
  }
  const typical = (name: keyof Costs): Cost => {
    const costs = rounds.slice(1).map((round) => round[name]);
    return { requests: Math.max(...costs.map((cost) => cost.requests)), ms: median(costs.map(({ ms }) => ms)) };
  };
  return {
    preview: typical("preview"),
    payment: typical("payment"),
    library: typical("library"),
    transfer: typical("transfer"),
  };
}

async function allowManyActions(): Promise<void> {
  const { connection } = sandbox;
  const mandate = await connection.read.mandate();
  const limits = { ...mandate.limits, actionsPerDay: 100 };
  await send(connection, sandbox.as("owner"), covenantCall(connection, "setMandate", [{ ...mandate, limits }]));
}

/** From the call to the last of the payments' blocks. */
async function blocksFor(payments: number): Promise<number> {
  const connection = await connect(deployment);
  const agent = accountSigner(connection.node, key);
  await pay(connection, agent, nextBill());
  await anvil.setIntervalMining({ interval: 1 });
  try {
    const first = await sandbox.connection.node.getBlockNumber();
    const decisions = await Promise.all(Array.from({ length: payments }, () => pay(connection, agent, nextBill())));
    requireThat(
      decisions.every(({ execution }) => execution === "completed"),
      decisions,
    );
    const receipts = await Promise.all(decisions.map(({ tx }) => connection.node.getTransactionReceipt({ hash: tx! })));
    return Math.max(...receipts.map(({ blockNumber }) => Number(blockNumber - first)));
  } finally {
    await anvil.setIntervalMining({ interval: 0 });
    await anvil.setAutomine(true);
  }
}

async function idleRequestsASecond(waiting: number): Promise<number> {
  const desk = await sandboxDesk(sandbox, {
    ledger: deskChainOf(await connect({ ...sandbox.deployment, rpc: [url] })),
  });
  const asked = await Promise.all(
    Array.from({ length: waiting }, async () => desk.advance((await desk.open({ list: "a VPS" })).id)),
  );
  requireThat(
    asked.every(({ state }) => state === "awaiting-approval"),
    asked,
  );
  const service = await serveDesk(desk, { port: 0, token: "the-benchmark's-own-token" });
  const { requests: made } = await costOf(() => sleep(1_000 * IDLE_SECONDS));
  await service.stop();
  await desk.close();
  return made / IDLE_SECONDS;
}

try {
  await transact(sandbox.connection.node, sandbox.as("issuer"), mintCall(usdt, key.address, 1_000n));
  await allowManyActions();
  const few = await onPublicChain(async () => {}, everydayCalls);
  const many = await onPublicChain(() => fillGrants(sandbox, 500), everydayCalls);
  const idle = [
    await sandbox.aside(() => idleRequestsASecond(1)),
    await sandbox.aside(() => idleRequestsASecond(20)),
  ] as const;
  const blocks = await onPublicChain(
    async () => {},
    () => blocksFor(20),
  );

  const rows: [string, number, number][] = [
    ["requests for an MCP preview_trade, once warm", few.preview.requests, 3],
    ["the same with 500 grants", many.preview.requests, 3],
    ["requests for an MCP execute_payment, to its receipt", few.payment.requests, 8],
    ["the same with 500 grants", many.payment.requests, 8],
    ["blocks for 20 payments at once from one key, at 1 s blocks", blocks, 3],
    ["requests a second of an idle serve, with 20 waiting (target: with 1)", idle[1], idle[0]],
    ["an MCP payment's time over a bare viem transfer's", few.payment.ms / few.transfer.ms, 2],
    ["the same for the library's Payment.send", few.library.ms / few.transfer.ms, 2],
  ];
  const shown = (figure: number) => String(Number(figure.toFixed(2)));
  const verdicts = rows.map(([name, got, most]) => [name, shown(got), shown(most), got <= most ? "met" : "MISSED"]);
  console.log(table(["case", "measured", "at most", ""], verdicts));
  const times = Object.entries(few).map(([name, { requests: made, ms }]) => [name, made, ms.toFixed(0)]);
  console.log(`\n${table([`at ${LATENCY_MS} ms a round trip`, "requests", "ms"], times)}`);
  console.log(`The most requests and the median time of ${ROUNDS} runs, on Node ${process.version}.`);
  if (rows.some(([, got, most]) => got > most)) process.exitCode = 1;
} finally {
  link.close().closeAllConnections();
  await sandbox.stop();
}

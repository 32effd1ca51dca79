// What `verify` costs as the chain ages and as the record grows. Usage: node tools/audit/bench.ts
// The chain is Hardhat's EVM, which unlike anvil can mine millions of empty blocks at once.
import assert from "node:assert/strict";
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import { numberToHex } from "viem";
import { verify } from "../../src/audit/index.ts";
import { TRANSFER } from "../../src/audit/reconcile/movements.ts";
import { REAL_TRANSPORT, type Transport } from "../../src/chain/rpc/http.ts";
import { topicOf } from "../../src/audit/read/search.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import type { Call, LogFilter } from "../../test/support/audit/recording.ts";
import { Stage, units, wallet } from "../../test/support/audit/stage.ts";
import { measure } from "./measure.ts";

const BLOCKS_A_DAY = 192_000;
const CHUNK = 5_000;

const network = { type: "edr-simulated", hardfork: "prague", allowBlocksWithSameTimestamp: true } as const;
const hardhat = await createHardhatRuntimeEnvironment({ networks: { default: network } });
const server = await hardhat.network.createServer("default", "127.0.0.1", 0);
const { port } = await server.listen();
const stage = await Stage.on(`http://127.0.0.1:${port}`, () => server.close(), ["evm_setAutomine", true]);

const recordCount = async () =>
  (await stage.read<{ head: { count: number } }>(stage.covenant, Covenant, "status")).head.count;

/** A third each of payments, commits and settles, with `idle` empty blocks after every three. */
async function growTo(records: number, idle = 0): Promise<void> {
  for (let count = await recordCount(); count < records; count += 1) {
    await stage.pay(1);
    if (count + 3 > records) continue;
    await stage.walletTrade({ amountIn: units(1) });
    count += 2;
    if (idle > 0) await stage.rpc("hardhat_mine", numberToHex(idle), "0x0");
  }
}

async function countRequests(widest: number) {
  const cost = { requests: 0, calls: 0 };
  const fetch: Transport["fetch"] = async (url, request) => {
    const calls: (Call & { id: number })[] = [JSON.parse(request.body as string)].flat();
    [cost.requests, cost.calls] = [cost.requests + 1, cost.calls + calls.length];
    const [{ id, method, params }] = calls as [Call & { id: number }];
    const { fromBlock, toBlock } = (params[0] ?? {}) as LogFilter;
    if (method !== "eth_getLogs" || Number(toBlock) - Number(fromBlock) < widest)
      return REAL_TRANSPORT.fetch(url, request);
    return Response.json({
      id,
      error: { message: widest ? `exceed maximum block range: ${widest}` : "limit exceeded" },
    });
  };
  const report = await verify(
    { covenant: stage.covenant, rpc: [stage.url] },
    { transport: { ...REAL_TRANSPORT, fetch } },
  );
  assert.deepEqual([report.verdict, report.records], ["CLEAN", 100]);
  return `${cost.requests} (${cost.calls})`;
}

/** The least that a scan needs: in each chunk, the Covenant's events and the transfers out. It reads no receipt. */
async function scan(head: number): Promise<number> {
  const { covenant, vault, usdt, nvda } = stage;
  const filters = [{ address: covenant }, { address: [usdt, nvda], topics: [TRANSFER, [vault, wallet].map(topicOf)] }];
  let requests = 0;
  for (let from = 0; from <= head; from += CHUNK) {
    const range = { fromBlock: numberToHex(from), toBlock: numberToHex(Math.min(from + CHUNK - 1, head)) };
    for (const filter of filters) await stage.rpc("eth_getLogs", { ...filter, ...range });
    requests += filters.length;
  }
  return requests;
}

const ages = [];
for (const days of [30, 300]) {
  await stage.reset();
  await growTo(100, Math.floor((days * BLOCKS_A_DAY) / Math.floor((100 - (await recordCount())) / 3)));
  const blocks = Number(await stage.rpc("eth_blockNumber"));
  const [wide, capped, off] = [await countRequests(Infinity), await countRequests(CHUNK), await countRequests(0)];
  ages.push({ days, blocks, scan: await scan(blocks), "wide logs": wide, "5,000-block cap": capped, "no logs": off });
}
console.log("Requests (and the calls in them) for 100 records");
console.table(ages);

const sizes = [];
await stage.reset();
for (const records of [1_250, 2_500, 5_000, 10_000]) {
  await growTo(records);
  const { json, cost } = await measure<{ records: number }>(stage, "verify");
  assert.equal(json.records, records);
  sizes.push({ records, ...cost });
}
console.log("The verify command, with no checkpoint");
console.table(sizes);
await stage.stop();

// What a statement of 10,000 payments costs beside `verify` on them. It fails above 1.5 times the time or the memory.
import assert from "node:assert/strict";
import { numberToHex } from "viem";
import type { Report } from "../../src/audit/index.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { HOUR } from "../../src/core/time.ts";
import type { Statement } from "../../src/reports/index.ts";
import { agent, encode, owner, Stage, units } from "../../test/support/audit/stage.ts";
import { type Cost, measure } from "./measure.ts";

const [BLOCKS, PAYMENTS_A_BLOCK, RUNS, MOST_RATIO] = [200, 50, 3, 1.5];

const stage = await Stage.open();

/** Each payment is a transaction and an entry of its own, with a reference and a memo. */
async function payBlock(block: number): Promise<void> {
  const { header, ...rest } = await stage.payment(1);
  const first = Number(await stage.rpc("eth_getTransactionCount", agent, "latest"));
  const calls = Array.from({ length: PAYMENTS_A_BLOCK }, (_, index): [string, object] => {
    const nonce = block * PAYMENTS_A_BLOCK + index;
    const payment = { ...rest, header: { ...header, nonce } };
    const intent = { payment, ref: `INV-${nonce}`, memo: "Hosting and storage for the month" };
    const data = encode(Covenant, "payWithReference", intent, "0x", "0x");
    const limits = { nonce: numberToHex(first + index), gas: numberToHex(500_000) };
    return ["eth_sendTransaction", { from: agent, to: stage.covenant, data, ...limits }];
  });
  await stage.rpc("evm_setAutomine", false);
  await stage.batch(calls);
  await stage.at((await stage.now()) + 3 * HOUR);
  await stage.mine();
  await stage.rpc("evm_setAutomine", true);
}

try {
  for (let block = 0; block < BLOCKS; block += 1) {
    if (block % 10 === 0) await stage.token(owner, stage.usdt, "mint", stage.vault, units(500));
    await payBlock(block);
  }
  await stage.mine(70);

  const rows: ({ command: string } & Cost)[] = [];
  for (let run = 0; run < RUNS; run += 1) {
    const [audit, books] = [await measure<Report>(stage, "verify"), await measure<Statement>(stage, "statement")];
    assert.deepEqual([audit.json.verdict, books.json.totalUsd], ["CLEAN", String(BLOCKS * PAYMENTS_A_BLOCK)]);
    assert.ok(books.json.lines.every(({ tx }) => tx));
    rows.push({ command: "verify", ...audit.cost }, { command: "statement", ...books.cost });
  }
  console.table(rows);
  for (const figure of ["seconds", "CPU seconds", "peak MB"] as const) {
    const [audit = 0, books = 0] = ["verify", "statement"].map((name) => {
      const figures = rows.flatMap((row) => (row.command === name ? row[figure] : []));
      return figures.toSorted((a, b) => a - b)[Math.floor(RUNS / 2)];
    });
    console.log(`Median ${figure}: ${books} against ${audit}, or ${(books / audit).toFixed(2)} times`);
    if (books > MOST_RATIO * audit) process.exitCode = 1;
  }
} finally {
  await stage.stop();
}

// One-cent calls from a Vault to x402's own seller and facilitator, each beside the same call from a plain key.
import assert from "node:assert/strict";
import { ExactEvmScheme } from "@x402/evm/exact/client";
import { wrapFetchWithPayment, x402Client } from "@x402/fetch";
import { formatUnits } from "viem";
import { fetchPaid } from "../src/x402/index.ts";
import { NETWORK, newAccount, sellerApp, startMarket } from "../test/support/x402/market.ts";
import { reckoning } from "../test/support/x402/run.ts";
import { listen } from "../test/support/x402/servers.ts";

const CALLS = Number(process.argv[2] ?? 1_000);
const MANDATE = "Pay any API up to $1 a call and $20 a day.";
const [MOST_TRANSACTIONS, MOST_RATIO] = [20, 1.25];

const median = (times: number[]) => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)] ?? NaN;
const mean = (times: number[]) => times.reduce((total, time) => total + time, 0) / times.length;

const market = await startMarket(MANDATE);
const { connection, agent, usdc, facilitator, seller } = market;
// The plain key pays a twin of the seller, so that the first one's takings are the Vault's alone.
const twin = await listen(sellerApp(facilitator.url, usdc.address, newAccount().address).fetch);
try {
  const key = newAccount();
  await usdc.asIssuer("mint", key.address, BigInt(CALLS) * 10_000n);
  const client = new x402Client().setSpendControls(false).register(NETWORK, new ExactEvmScheme(key));
  const plainFetch = wrapFetchWithPayment(fetch, client);

  const times = { tab: [] as number[], funding: [] as number[], plain: [] as number[] };
  const fromTab = async (began = performance.now()) => {
    const { body, decision } = await fetchPaid(
      connection,
      agent,
      { url: `${seller.url}/cent` },
      { allowPrivate: true },
    );
    assert.equal(body, "sunny");
    times[decision ? "funding" : "tab"].push(performance.now() - began);
  };
  const fromKey = async (began = performance.now()) => {
    assert.equal(await (await plainFetch(`${twin.url}/cent`)).text(), "sunny");
    times.plain.push(performance.now() - began);
  };
  for (let call = 0; call < CALLS; call++) {
    for (const buy of call % 2 ? [fromTab, fromKey] : [fromKey, fromTab]) await buy();
  }

  const rows = Object.entries(times).map(([name, all]) => [
    name,
    { calls: all.length, "median ms": +median(all).toFixed(1), "mean ms": +mean(all).toFixed(1) },
  ]);
  console.table(Object.fromEntries(rows));
  const [ratio, byMean] = [median, mean].map((of) => of(times.tab) / of(times.plain)) as [number, number];
  console.log(
    `A call on an open tab takes ${ratio.toFixed(2)} times a plain key's (${byMean.toFixed(2)} by the mean).`,
  );

  const { transactions, ...seen } = await reckoning(market);
  console.log({ transactions, ...seen });
  const [spent, left] = [CALLS, 2_000 - CALLS].map((cents) => formatUnits(BigInt(cents), 2));
  assert.deepEqual(seen, { seller: spent, vault: left, statement: spent, judge: "CLEAN", verify: "CLEAN" });
  assert.ok(transactions <= MOST_TRANSACTIONS, `It took more than ${MOST_TRANSACTIONS} transactions.`);
  assert.ok(ratio <= MOST_RATIO, `A call takes more than ${MOST_RATIO} times a plain key's.`);
} finally {
  twin.stop();
  await market.stop();
}

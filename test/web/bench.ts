// How long Activity takes to answer a filter, with 10,000 payments on the record. It fails above 100 ms.
import { numberToHex } from "viem";
import { expect, it } from "vitest";
import { buildPayment, Mandate } from "../../src/browser.ts";
import { intentCall } from "../../src/client/intent/submit.ts";
import { DAY, HOUR } from "../../src/core/time.ts";
import { useSandbox } from "../support/sandbox.ts";
import { card, expectText, useBrowser, useServer } from "./browser.ts";

const [BLOCKS, PAYMENTS_A_BLOCK, PAYMENT_GAS, MOST_MS] = [100, 100, 800_000, 100];

async function tenThousandPayments({ connection, deployment, anvil, url, as }) {
  const limits = "At most 10,000 actions a day. At most $5,000 in any 24 hours.";
  await Mandate.apply(connection, as("owner"), await Mandate.amend(connection, limits));
  const from = deployment.accounts.agent;
  const models = await Promise.all(
    ["vendor-01", "vendor-02", "vendor-03", "vendor-04"].map((payee) =>
      buildPayment(connection, from, { payouts: [{ payee, usd: "0.25" }], memo: "Hosting for the month" }),
    ),
  );
  const first = await connection.node.getTransactionCount({ address: from });
  await anvil.setBlockGasLimit({ gasLimit: BigInt(PAYMENTS_A_BLOCK * PAYMENT_GAS) });
  await anvil.setAutomine(false);
  for (let block = 0; block < BLOCKS; block++) {
    const calls = Array.from({ length: PAYMENTS_A_BLOCK }, (_, index) => {
      const id = block * PAYMENTS_A_BLOCK + index;
      const model = models[id % models.length];
      const intent = {
        ...model,
        header: { ...model.header, nonce: BigInt(id), deadline: model.header.deadline + 5 * DAY },
        ref: `INV-${id}`,
      };
      const sent = {
        from,
        ...intentCall(connection, { intent }),
        nonce: numberToHex(first + id),
        gas: numberToHex(PAYMENT_GAS),
      };
      return { jsonrpc: "2.0", id, method: "eth_sendTransaction", params: [sent] };
    });
    const replies = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(calls),
    });
    expect((await replies.json()).find(({ error }) => error)).toBeUndefined();
    await anvil.increaseTime({ seconds: HOUR });
    await anvil.mine({ blocks: 1 });
  }
}

const sandbox = useSandbox();
const browser = useBrowser();
const server = useServer(sandbox, browser);

it("filters 10,000 payments", async () => {
  await tenThousandPayments(sandbox);
  const { page } = browser;
  const devtools = await page.context().newCDPSession(page);
  // The main thread's own CPU time, which other work on the machine does not add to.
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const busyMs = async () =>
    1000 * (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  const list = card(page, "What happened");
  async function cost(work, shown) {
    const before = await busyMs();
    await work();
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
    const ms = Math.round((await busyMs()) - before);
    await expectText(list, shown);
    return ms;
  }
  const open = async () => (await page.goto(`${server.url}/#/activity`), page.waitForSelector("[role=search]"));
  const opening = await cost(open, /10,00\d lines/);

  const [search, payee, outcome, from] = await Promise.all(
    ["Reference or hash", "Payee", "Outcome", "From"].map((label) =>
      page.getByLabel(label, { exact: true }).elementHandle(),
    ),
  );
  const filters = {
    "a letter that all match": await cost(() => search.fill("i"), /10,00\d lines/),
    "one reference": await cost(() => search.fill("INV-9876"), /1 line,/),
    "no search": await cost(() => search.fill(""), /10,00\d lines/),
    outcome: await cost(() => outcome.selectOption("completed"), /10,00\d lines/),
    date: await cost(() => from.fill("2026-12-01"), /10,00\d lines/),
    payee: await cost(() => payee.selectOption("vendor-02"), /2,500 lines/),
  };
  const reading = await cost(() => page.waitForTimeout(65_000), /2,500 lines/);
  console.table({ "opening the page": opening, ...filters, "a minute left open": reading });
  expect(Math.max(...Object.values(filters))).toBeLessThan(MOST_MS);
});

import { startAnvil } from "../../src/chain/anvil.ts";
import { Deployment } from "./deployment.ts";
import { fixture } from "./fixtures.ts";
import { basketOf, type Bench, fund, gasOfSecond, OWNER, type Pay, PAYEES, type Row } from "./method.ts";
import { PAYMENT_CASES } from "./payments.ts";
import { Rig, START } from "./rig.ts";
import { tradeRows } from "./trades.ts";

/** Runs `work` on a new chain, where each payee already holds the token. */
export async function onBench<T>(work: (bench: Bench) => Promise<T>): Promise<T> {
  const anvil = await startAnvil({ flags: ["--timestamp", String(START)] });
  try {
    const rig = new Rig(anvil.url);
    const bench = { rig, token: await rig.deploy(fixture("Token")) };
    for (const payee of PAYEES) await fund(bench, payee);
    return await work(bench);
  } finally {
    await anvil.stop();
  }
}

async function plainTransfer(bench: Bench): Promise<Row> {
  await fund(bench, OWNER);
  const pay: Pay = ([payout]) => bench.rig.send(OWNER, bench.token, "transfer", payout!.payee, payout!.amount);
  return { system: "none", case: "pay", gas: await gasOfSecond(bench, pay, basketOf(1)), enforces: "nothing" };
}

/** Covenant's rows, and the floors under them. */
export async function ownRows(bench: Bench): Promise<Row[]> {
  const { rig } = bench;
  const deployment = await Deployment.create(bench);
  const rows: Row[] = [];
  for (const [name, enforces, run] of PAYMENT_CASES) {
    rows.push({ system: "covenant", case: name, enforces, ...(await rig.aside(() => run(deployment))) });
  }
  return [...rows, ...(await rig.aside(() => tradeRows(deployment))), await rig.aside(() => plainTransfer(bench))];
}

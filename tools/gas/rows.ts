import { startAnvil } from "../../src/chain/anvil.ts";
import { BATCH_CASES, VENDORS } from "./batches.ts";
import { type Case, Deployment } from "./deployment.ts";
import { beginEveryday, everydayDeployment, FRESH_CASES, RULE_CASES } from "./everyday.ts";
import { fixture } from "./fixtures.ts";
import { basketOf, type Bench, fund, gasOfSecond, OWNER, type Pay, PAYEES, type Row } from "./method.ts";
import { PAYMENT_CASES } from "./payments.ts";
import { Rig, START } from "./rig.ts";
import { SharedCode } from "./shared.ts";
import { TAB_CASES } from "./tabs.ts";
import { tradeRows } from "./trades.ts";

/** Runs `work` on a new chain, where each payee already holds the token. */
export async function onBench<T>(work: (bench: Bench) => Promise<T>): Promise<T> {
  const anvil = await startAnvil({ flags: ["--timestamp", String(START)] });
  try {
    const rig = new Rig(anvil.url);
    const bench = { rig, token: await rig.deploy(fixture("Token")) };
    for (const payee of VENDORS) await fund(bench, payee);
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

/** Covenant's rows, and the floors under them. `wanted` picks them by name. */
export async function ownRows(bench: Bench, wanted = /./): Promise<Row[]> {
  const { rig } = bench;
  const shared = new SharedCode(rig);
  const plain = await Deployment.plain(bench, shared);
  const rows: Row[] = [];
  const measureOn = async (deployment: Deployment, cases: Case[]) => {
    for (const [name, enforces, run] of cases.filter(([each]) => wanted.test(each))) {
      rows.push({ system: "covenant", case: name, enforces, ...(await rig.aside(() => run(deployment))) });
    }
  };

  await rig.aside(async () => {
    const deployment = await everydayDeployment(bench, shared, PAYEES);
    await measureOn(deployment, FRESH_CASES);
    const later = [...RULE_CASES, ...TAB_CASES];
    if (!later.some(([name]) => wanted.test(name))) return;
    await beginEveryday(deployment);
    await measureOn(deployment, later);
  });
  await rig.aside(async () => measureOn(await everydayDeployment(bench, shared, VENDORS), BATCH_CASES));
  await measureOn(plain, [
    ["shared-code", "every contract that owners share, once for a chain", async () => ({ gas: shared.gas })],
    ...PAYMENT_CASES,
  ]);
  rows.push(...(await rig.aside(() => tradeRows(plain))), await rig.aside(() => plainTransfer(bench)));
  return rows.filter((row) => wanted.test(row.case));
}

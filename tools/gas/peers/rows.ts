import { execFileSync } from "node:child_process";
import { basketOf, type Bench, Everyday, gasOfSecond, measure, PAYEES, type Row } from "../method.ts";
import { metamask } from "./metamask.ts";
import type { Peer } from "./peer.ts";
import { porto } from "./porto.ts";
import { roles } from "./roles.ts";

const PEERS: Peer[] = [roles, metamask, porto];

/** Each set-up of each peer, for one payment, a batch of four and everyday use. It installs their packages. */
export async function peerRows(bench: Bench): Promise<Row[]> {
  execFileSync(process.execPath, ["../ensure-deps.mjs"], { cwd: new URL("../", import.meta.url), stdio: "inherit" });
  const { rig } = bench;
  const rows: Row[] = [];
  for (const peer of PEERS) {
    for (const setUp of peer.setUps) {
      const { variant, enforces, listed, paymentCap = false } = setUp;
      await rig.aside(async () => {
        const pay = await peer.deploy(bench, setUp);
        const one = await rig.aside(() => measure(bench, pay, basketOf(1), { payeeList: listed > 0, paymentCap }));
        const everyday = await rig.aside(() => new Everyday(bench, pay).mean());
        const gas = await gasOfSecond(bench, pay, basketOf(4, listed || PAYEES.length));
        const row = { system: peer.system, case: `pay${variant}`, enforces, ...one };
        rows.push(
          row,
          { ...row, case: `pay-everyday${variant}`, gas: everyday },
          { ...row, case: `pay-basket-4${variant}`, gas },
        );
      });
    }
  }
  return rows;
}

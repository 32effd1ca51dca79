// Seeded histories of requests under kills, lost replies, lag, rate limits, fee spikes and reorganisations.
import { parseArgs } from "node:util";
import { runHistory } from "./history.ts";

const { values } = parseArgs({
  options: { histories: { type: "string", default: "1000" }, seed: { type: "string", default: "1" } },
});
const [first, histories] = [Number(values.seed), Number(values.histories)];
const tally: Record<string, number> = {};
const began = process.cpuUsage();
let faults = 0;
for (let seed = first; seed < first + histories; seed++) {
  const found: string[] = await runHistory(seed, tally).catch((error: Error) => [`Seed ${seed}: ${error.stack}`]);
  for (const fault of found) console.log(fault);
  faults += found.length;
}
const { user, system } = process.cpuUsage(began);
console.table(Object.fromEntries(Object.entries(tally).toSorted(([a], [b]) => a.localeCompare(b))));
console.log(`${histories} histories, ${faults} faults, ${Math.round((user + system) / 1e6)} s of CPU.`);
process.exitCode = faults === 0 ? 0 : 1;

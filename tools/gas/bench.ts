// Gas receipts for Covenant and its peers, on one chain in one run. See docs/gas.md.
import { fileURLToPath } from "node:url";
import { Command, Option } from "commander";
import { z } from "zod";
import { EXIT, report, table } from "../../scripts/cli/output.ts";
import { readJson, writeJson } from "../../src/files/index.ts";
import type { Row } from "./method.ts";
import { peerRows } from "./peers/rows.ts";
import { onBench, ownRows } from "./rows.ts";
import { faultsOf, snapshotOf, TARGETS } from "./snapshot.ts";

const SNAPSHOT = fileURLToPath(new URL("snapshot.json", import.meta.url));

const figure = (value: number | undefined) => value?.toLocaleString("en-US") ?? "";

const inWords = (rows: Row[]): string =>
  table(
    ["system", "case", "gas", "target", "most in 24 h", "enforces"],
    rows.map(({ system, case: name, gas, mostIn24Hours, enforces }) => {
      const target = system === "covenant" ? TARGETS[name] : undefined;
      return [system, name, figure(gas), figure(target), figure(mostIn24Hours), enforces];
    }),
  );

const { check, write, only } = new Command("bench:gas")
  .option("--json", "print one JSON value on stdout and nothing else")
  .option("--check", "measure Covenant alone, and fail if the snapshot is stale or a target is missed")
  .addOption(new Option("--write", "measure Covenant alone, and replace the snapshot").conflicts("check"))
  .addOption(
    new Option("--only <pattern>", "measure Covenant alone, in the cases whose names match")
      .argParser((pattern) => new RegExp(pattern))
      .conflicts(["check", "write"]),
  )
  .parse()
  .opts();

const rows = await onBench(async (bench) => {
  // Put aside, so that the peers start from the same chain as Covenant did.
  const own = await bench.rig.aside(() => ownRows(bench, only));
  return check || write || only ? own : [...own, ...(await peerRows(bench))];
});
if (write) writeJson(SNAPSHOT, snapshotOf(rows));

if (check) {
  const faults = faultsOf(snapshotOf(rows), readJson(SNAPSHOT, z.record(z.string(), z.int())));
  const stale = [...faults, "If the change is meant, run `npm run bench:gas -- --write` and update docs/gas.md."];
  const [lines, status] = faults.length > 0 ? [stale, EXIT.denied] : [["The gas snapshot is current."], EXIT.done];
  report({ rows, faults }, () => lines.join("\n"), status);
} else {
  report({ rows }, () => `${inWords(rows)}\nThe daily cap is 1,000.`);
}

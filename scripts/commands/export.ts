import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { exportBundle, readRecord, recordCsv, type Source } from "../../src/audit/index.ts";
import { type Deployment, InputError, plural, UnavailableError } from "../../src/core/index.ts";
import { writeFile } from "../../src/node.ts";
import {
  auditing,
  type AuditOptions,
  FULL,
  gapsInWords,
  spareBundle,
  verdictInWords,
  withAuditOptions,
} from "../cli/audit.ts";
import { EXIT, progress, report, wantsJson } from "../cli/output.ts";

type ExportOptions = AuditOptions & { out?: string; csv?: boolean; names?: boolean };

async function exportTable({ out, ...options }: ExportOptions): Promise<void> {
  spareBundle(out, options);
  const record = await auditing(options, (source, more) => readRecord(source, { ...more, latest: true }));
  const { entries, toBlock, finalBlock } = record;
  const notFinal = entries.filter(({ block }) => block > finalBlock).length;
  const [csv, summary] = [recordCsv(record), { records: entries.length, toBlock, notFinal }];
  if (out !== undefined) {
    writeFile(out, csv);
    report({ file: out, ...summary }, () => `Wrote ${plural(summary.records, "record")} to ${out}.`);
  } else if (wantsJson()) report({ csv, ...summary }, () => csv);
  else process.stdout.write(csv);
  if (notFinal > 0)
    progress(`A reorg could still undo the last ${plural(notFinal, "record")}: see the column "final".`);
}

function namesOf(source: Source & Partial<Pick<Deployment, "accounts" | "payees">>) {
  if (source.accounts ?? source.payees) return source;
  throw new InputError("USAGE", "--names takes them from a deployment file. Name one with --deployment.");
}

async function exportEvidence({ out, full, names, ...options }: ExportOptions): Promise<void> {
  if (out?.toLowerCase().endsWith(".csv")) {
    throw new InputError("USAGE", `${out} is a name for a table, and a bundle is JSON. Add --csv, or change the name.`);
  }
  const { text, report: result } = await auditing(options, (source, more) =>
    exportBundle(source, { ...more, full, names: names ? namesOf(source) : undefined }),
  );
  // A bundle of a violation is a whole bundle. One with gaps is not.
  const status = result.gaps.length > 0 ? EXIT.incomplete : EXIT.done;
  const summary = [...gapsInWords(result), verdictInWords(result)].join("\n");
  if (out === undefined) {
    console.log(text);
    progress(summary);
    process.exitCode = status;
  } else if (status === EXIT.incomplete && existsSync(out)) {
    // The old file may hold the very receipts that the endpoints have since pruned.
    progress(summary);
    const remedy = `Add --bundle ${out} to fill them from it, or give --out another path.`;
    throw new UnavailableError("INCOMPLETE", `${out} was not replaced, since the new bundle has gaps. ${remedy}`);
  } else {
    writeFile(out, `${text}\n`);
    report({ file: out, ...result }, () => `${summary}\nWrote ${out}. Check it with verify --bundle.`, status);
  }
}

export default (command: Command): void => {
  withAuditOptions(command)
    .description("save the record and its evidence, to check after endpoints have pruned them")
    .option("--out <file>", "where to write it (default: stdout)")
    .addOption(new Option("--csv", "write the record as a table for accountants instead").conflicts("full"))
    .option(...FULL)
    .addOption(new Option("--names", "include the deployment file's names, for a snapshot site").conflicts("csv"))
    .action((options: ExportOptions) => (options.csv ? exportTable(options) : exportEvidence(options)));
};

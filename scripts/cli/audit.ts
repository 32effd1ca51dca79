// What the audit's commands share. None of them calls `connect`, which a flaky endpoint would fail.
import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { SingleBar } from "cli-progress";
import type { Command } from "commander";
import colors from "picocolors";
import type { CheckpointStore, Finding, Options, Progress, Report, Source } from "../../src/audit/index.ts";
import { InputError, messageOf, parseAddress, parseJson, plural, printable, quote } from "../../src/core/index.ts";
import { MEGABYTE, readText, writeFile } from "../../src/node.ts";
import { EXIT, progress } from "./output.ts";
import { HOME, namedEndpoints, type TargetOptions, usingTarget, withTargetOptions } from "./target.ts";

export interface AuditOptions extends TargetOptions {
  bundle?: string;
  fresh?: boolean;
  full?: boolean;
}

const LARGEST_FILE = 256 * MEGABYTE;

export const STATUS = { CLEAN: EXIT.done, VIOLATION: EXIT.denied, INCOMPLETE: EXIT.incomplete } as const;

export const FULL = ["--full", "itemise every transfer of a listed token; it needs logs"] as const;

export const withAuditOptions = (command: Command): Command =>
  withTargetOptions(command)
    .option("--bundle <file>", "read a file that export wrote; with endpoints, hold it against the chain")
    .option("--fresh", "ignore any checkpoint");

export function checkpointsFor({ fresh }: AuditOptions): CheckpointStore {
  const pathOf = (key: string) => `${HOME}/checkpoints/${key}.json`;
  return {
    load: (key) => (fresh ? undefined : readText(pathOf(key), LARGEST_FILE)),
    save(key, text) {
      try {
        writeFile(pathOf(key), text);
      } catch (error) {
        progress(
          `No checkpoint was kept, so the next run reads everything again: ${messageOf((error as Error).cause)}`,
        );
      }
    },
  };
}

function readBundle(path: string): unknown {
  const text = readText(path, LARGEST_FILE);
  try {
    return parseJson(text, path);
  } catch (cause) {
    const message = `${path} is cut short or changed, or is not a bundle. Copy it again, or export one without --csv.`;
    throw new InputError("BAD_JSON", message, { cause });
  }
}

export function spareBundle(out: string | undefined, { bundle }: AuditOptions): void {
  if (out === undefined || bundle === undefined || resolve(out) !== resolve(bundle)) return;
  throw new InputError("USAGE", `The table would replace the bundle ${out}. Give --out another path.`);
}

const STEPS: Record<Progress["step"], string> = {
  record: "Reading the record",
  transactions: "Reading transactions",
  search: "Searching",
};

/** Runs an audit of the deployment or bundle that the options name. A terminal gets a progress bar. */
export async function auditing<T>(
  options: AuditOptions,
  work: (source: Source, options: Options) => Promise<T>,
): Promise<T> {
  // V8 would otherwise grow its young heap past 100 MB, all for answers that are garbage once they are parsed.
  setFlagsFromString("--semi-space-growth-factor=1");
  const bar = new SingleBar({ format: "{step} {bar} {value}/{total}", clearOnComplete: true });
  const onProgress = ({ step, done, total }: Progress) => {
    if (!bar.isActive) bar.start(total, done, { step: STEPS[step] });
    bar.setTotal(total);
    bar.update(done, { step: STEPS[step] });
  };
  const run = (source: Source) =>
    work(source, { onProgress, checkpoints: checkpointsFor(options) }).finally(() => bar.stop());
  if (options.bundle === undefined) return usingTarget(options, ({ target }) => run(target));

  const bundle = readBundle(options.bundle);
  if (options.deployment !== undefined) return usingTarget(options, ({ target }) => run({ ...target, bundle }));
  const address = options.covenant ?? process.env.COVENANT_ADDRESS;
  return run({ bundle, ...namedEndpoints(options), covenant: address ? parseAddress(address) : undefined });
}

export function findingInWords({ kind, tx, block, message, id, acknowledged }: Finding): string {
  const place = [tx ? `transaction ${tx}` : `finding ${id}`, block && `block ${block}`].filter(Boolean).join(", ");
  const answer = acknowledged === undefined ? [] : [`  The owner acknowledged it: ${quote(acknowledged)}`];
  return [`${colors.red(kind)}  ${printable(message)}`, `  ${place}`, ...answer].join("\n");
}

const PAINT = { CLEAN: colors.green, VIOLATION: colors.red, INCOMPLETE: colors.yellow };

export const verdictInWords = ({ verdict, records, toBlock, findings, gaps }: Report): string =>
  `${PAINT[verdict](verdict)}: ${plural(records, "record")} through block ${toBlock}, ${plural(findings.length, "finding")}, ${plural(gaps.length, "gap")}.`;

export const gapsInWords = ({ gaps }: Report): string[] =>
  gaps.map(({ fromBlock, toBlock, message }) => `Blocks ${fromBlock} to ${toBlock}: ${printable(message)}`);

export const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [[colors.bold(title), ...lines.map((line) => line.replace(/^/gm, "  "))].join("\n")] : [];

/** The verdict comes last, where a terminal leaves it in sight. */
export const reportInWords = (report: Report, ...first: string[]): string =>
  [
    ...first,
    ...section(
      "Notes",
      report.notes.map(({ message, tx }) => printable(tx ? `${message} (${tx})` : message)),
    ),
    ...section("Not seen by this check", report.blindSpots),
    ...section("Unchecked", gapsInWords(report)),
    ...section("Findings", report.findings.map(findingInWords)),
    verdictInWords(report),
  ].join("\n\n");

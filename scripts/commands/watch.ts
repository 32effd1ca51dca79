import type { Command } from "commander";
import { type Finding, type Report, watch, type WatchOptions, webhook } from "../../src/audit/index.ts";
import { Covenant, covenantCall, send, type Target } from "../../src/index.ts";
import { InputError, messageOf, toJson } from "../../src/core/index.ts";
import { parseInterval } from "../cli/arguments.ts";
import { checkpointsFor, findingInWords, FULL, gapsInWords, STATUS, verdictInWords } from "../cli/audit.ts";
import { progress, wantsJson } from "../cli/output.ts";
import { untilStopped } from "../cli/session.ts";
import { signerFor } from "../cli/signers.ts";
import { openTarget, type TargetOptions, withTargetOptions } from "../cli/target.ts";

interface Options extends TargetOptions {
  webhook?: string;
  freeze?: boolean;
  full?: boolean;
  interval: number;
}

/** A watch has no last word, so under `--json` each event is a line of its own. */
const announce = (event: object, words: string): void => console.log(wantsJson() ? toJson(event) : words);

/** The key is checked now, and not at the moment that it is needed. */
async function freezer(target: Target): Promise<(finding: Finding) => Promise<void>> {
  const connection = await Covenant.connect(target);
  const guardian = await signerFor(connection, "guardian");
  const { roles } = await connection.read.status();
  if (guardian.address !== roles.guardian) {
    throw new InputError("NOT_GUARDIAN", `${guardian.address} is not the guardian. Give its key, or drop --freeze.`);
  }
  return async ({ acknowledged }) => {
    if (acknowledged !== undefined || (await connection.read.status()).terms.frozenByGuardian) return;
    const tx = await send(connection, guardian, covenantCall(connection, "freeze", []));
    announce({ event: "frozen", tx }, `Froze the Covenant in ${tx}.`);
  };
}

async function watchUntilStopped(target: Target, options: Options, signal: AbortSignal): Promise<Report> {
  const url = options.webhook ?? process.env.COVENANT_WEBHOOK;
  const alerts: WatchOptions["alerts"] = {
    stdout: (finding) => announce({ event: "violation", ...finding }, findingInWords(finding)),
    ...(url !== undefined && { webhook: webhook(url, target.covenant) }),
    ...(options.freeze && { freeze: await freezer(target) }),
  };
  return watch(target, {
    alerts,
    signal,
    full: options.full,
    intervalMs: 1000 * options.interval,
    checkpoints: checkpointsFor({}),
    onVerdict: (report) =>
      announce({ event: "verdict", ...report }, [...gapsInWords(report), verdictInWords(report)].join("\n")),
    onAlertFailed: (name, error) => progress(`The ${name} failed, and will be tried again: ${messageOf(error)}`),
  });
}

export default (command: Command): void => {
  withTargetOptions(command)
    .description("follow the chain, and report each violation as it becomes final")
    .option("--webhook <url>", "also post each violation here as JSON (or COVENANT_WEBHOOK)")
    .option("--freeze", "also freeze the Covenant, with the guardian's key")
    .option("--interval <seconds>", "how long to wait between looks, at most an hour", parseInterval, 2)
    .option(...FULL)
    .action(async (options: Options) => {
      const stop = new AbortController();
      void untilStopped().then(() => stop.abort());
      const { target, close } = await openTarget(options);
      const { verdict } = await watchUntilStopped(target, options, stop.signal).finally(close);
      process.exitCode = STATUS[verdict];
    });
};

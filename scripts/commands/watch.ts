import type { Command } from "commander";
import { type Finding, type Report, watch, type WatchOptions, webhook } from "../../src/audit/index.ts";
import { Covenant, covenantCall, send, type Target } from "../../src/index.ts";
import { InputError, messageOf, toJson } from "../../src/core/index.ts";
import { type Channel, channelOf, notify, violationNotice } from "../../src/reports/index.ts";
import { parseInterval, repeated } from "../cli/arguments.ts";
import { checkpointsFor, findingInWords, FULL, gapsInWords, STATUS, verdictInWords } from "../cli/audit.ts";
import { progress, wantsJson } from "../cli/output.ts";
import { type SendingFlags, withSendingFlags } from "../cli/sending.ts";
import { untilStopped } from "../cli/session.ts";
import { signerFor } from "../cli/signers.ts";
import { openTarget, type TargetOptions, withTargetOptions } from "../cli/target.ts";

interface Options extends TargetOptions, SendingFlags {
  webhook?: string;
  notify?: string[];
  appUrl?: string;
  lowVault?: string;
  freeze?: boolean;
  full?: boolean;
  interval: number;
}

/** A watch has no last word, so under `--json` each event is a line of its own. */
const announce = (event: object, words: string): void => console.log(wantsJson() ? toJson(event) : words);

/** The key is checked now, and not at the moment that it is needed. */
async function freezer(target: Target, flags: SendingFlags): Promise<(finding: Finding) => Promise<void>> {
  const connection = await Covenant.connect(target);
  const guardian = await signerFor(connection, "guardian", flags);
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

function channelsOf({ notify: urls = process.env.COVENANT_NOTIFY?.match(/\S+/g) ?? [], ...options }: Options) {
  if (urls.length === 0 && (options.appUrl ?? options.lowVault) !== undefined) {
    throw new InputError("USAGE", "--app-url and --low-vault are for notices. Add --notify URL.");
  }
  const channels = urls.map((url) => channelOf(url, { secret: process.env.COVENANT_NOTIFY_SECRET || undefined }));
  return [...new Map(channels.map((channel) => [channel.id, channel])).values()];
}

const notifyUntilStopped = (target: Target, channel: Channel, options: Options, signal: AbortSignal) =>
  notify(target, channel, {
    signal,
    store: checkpointsFor({}),
    appUrl: options.appUrl ?? process.env.COVENANT_APP_URL,
    lowVaultUsd: options.lowVault,
    intervalMs: 1000 * options.interval,
    onTold: (notice) => announce({ event: "notice", ...notice }, `Told the ${channel.name}: ${notice.title}`),
    onTrouble: progress,
  });

async function watchUntilStopped(
  target: Target,
  channels: Channel[],
  options: Options,
  signal: AbortSignal,
): Promise<Report> {
  const url = options.webhook ?? process.env.COVENANT_WEBHOOK;
  const alerts: WatchOptions["alerts"] = {
    stdout: (finding) => announce({ event: "violation", ...finding }, findingInWords(finding)),
    ...(url !== undefined && { webhook: webhook(url, target.covenant) }),
    ...(options.freeze && { freeze: await freezer(target, options) }),
  };
  for (const channel of channels) {
    alerts[`notice ${channel.id}`] = (finding) => channel.send(violationNotice(target.covenant, finding));
  }
  return watch(target, {
    alerts,
    signal,
    full: options.full,
    intervalMs: 1000 * options.interval,
    checkpoints: checkpointsFor({}),
    onVerdict: (report) =>
      announce({ event: "verdict", ...report }, [...gapsInWords(report), verdictInWords(report)].join("\n")),
    onAlertFailed: (name, error) =>
      progress(`The ${name.split(" ")[0]} failed, and will be tried again: ${messageOf(error)}`),
  });
}

export default (command: Command): void => {
  withSendingFlags(withTargetOptions(command))
    .description("follow the chain: report each violation as it becomes final, and notify of holds and warnings")
    .option("--notify <url>", "tell a webhook, Slack, Telegram or ntfy; repeatable (or COVENANT_NOTIFY)", repeated)
    .option("--app-url <url>", "where the web app is, for a notice's link (or COVENANT_APP_URL; default: serve's)")
    .option("--low-vault <dollars>", "warn when the Vault has less (default: what agents may spend in a day)")
    .option("--webhook <url>", "also post each violation here as JSON (or COVENANT_WEBHOOK)")
    .option("--freeze", "also freeze the Covenant, with the guardian's key")
    .option("--interval <seconds>", "how long to wait between looks, at most an hour", parseInterval, 2)
    .option(...FULL)
    .action(async (options: Options) => {
      const channels = channelsOf(options);
      const stop = new AbortController();
      void untilStopped().then(() => stop.abort());
      const { target, close } = await openTarget(options);
      const audit = watchUntilStopped(target, channels, options, stop.signal);
      const notices = channels.map((channel) => notifyUntilStopped(target, channel, options, stop.signal));
      // If one fails, the others are stopped, and the sandbox outlives them all.
      await Promise.allSettled([audit, ...notices].map((work) => work.finally(() => stop.abort())));
      await close();
      await Promise.all(notices);
      process.exitCode = STATUS[(await audit).verdict];
    });
};

import { type Command, Option } from "commander";
import type { Signer } from "../../src/chain/index.ts";
import { type Connection, Covenant } from "../../src/index.ts";
import { HOUR, InputError, MINUTE, plural, printable } from "../../src/core/index.ts";
import type { Catalogue } from "../../src/mandate/index.ts";
import {
  binanceSource,
  type Credentials,
  Market,
  OracleService,
  poolSource,
  type PriceSource,
  type Round,
  SignedApi,
  updateOracle,
} from "../../src/market/index.ts";
import { parseCount, parsePort } from "../cli/arguments.ts";
import { catalogueOption, type CatalogueOptions, loadCatalogue, rwaApi } from "../cli/market.ts";
import { EXIT, progress, report, table } from "../cli/output.ts";
import { type SessionOptions, untilStopped, usingSession, withSignerOptions } from "../cli/session.ts";
import { signerFor } from "../cli/signers.ts";
import { HOME, openTarget } from "../cli/target.ts";

interface Flags extends SessionOptions, CatalogueOptions {
  source: "pools" | "binance";
  unconfirmed?: boolean;
  all?: boolean;
}

interface RunFlags extends Flags {
  interval: number;
  log: string;
  healthPort?: number;
  healthHost: string;
}

function credentials(): Credentials {
  const [key, secret] = [process.env.BINANCE_WEB3_API_KEY?.trim(), process.env.BINANCE_WEB3_API_SECRET?.trim()];
  if (key && secret) return { key, secret };
  throw new InputError(
    "NO_API_KEY",
    "Listings are confirmed on Binance's signed API. Set BINANCE_WEB3_API_KEY and BINANCE_WEB3_API_SECRET, or pass --unconfirmed.",
  );
}

function sourceFor({ node, deployment }: Connection, catalogue: Catalogue, flags: Flags): PriceSource {
  if (flags.source === "pools") return poolSource(node, deployment);
  const signed = flags.unconfirmed ? null : new SignedApi(credentials(), process.env.BINANCE_WEB3_URL);
  return binanceSource({ rwa: rwaApi(), signed, node, catalogue });
}

function marketFor(connection: Connection, signer: Signer, flags: Flags) {
  const catalogue = loadCatalogue(flags);
  const [market, source] = [new Market(connection, catalogue), sourceFor(connection, catalogue, flags)];
  return { market, open: () => market.updater(source, signer, flags) };
}

function headline({ at, source, marketOpen, posted, tx }: Round): string {
  const prices = plural(posted.length, source === "pools" ? "sample price" : "price");
  return `${at}, market ${marketOpen ? "open" : "closed"}: posted ${prices}${tx ? ` in ${tx}` : ""}.`;
}

function describe(round: Round): string {
  const rows = round.posted.map((it) => [it.symbol, it.price, it.lastClose, it.multiplier, it.halted ? "yes" : "no"]);
  return [
    headline(round),
    ...(rows.length > 0 ? [table(["token", "price", "last close", "multiplier", "halted"], rows)] : []),
    ...round.failed.map(({ symbol, reason }) => `Nothing was posted for ${symbol}. ${reason}`),
  ].join("\n");
}

const once = (flags: Flags): Promise<void> =>
  usingSession(flags, async ({ connection, signer }) => {
    const round = await updateOracle(await marketFor(connection, await signer("oracle"), flags).open());
    report(round, () => describe(round), round.failed.length > 0 ? EXIT.incomplete : EXIT.done);
  });

async function run(connection: Connection, flags: RunFlags, signal: AbortSignal): Promise<void> {
  const { market, open } = marketFor(connection, await signerFor(connection, "oracle", flags), flags);
  const rwa = flags.source === "binance" ? rwaApi() : undefined;
  const service = new OracleService(open, { log: { file: flags.log, survey: (ticker) => market.survey(ticker, rwa) } });
  const health =
    flags.healthPort === undefined ? undefined : await service.serveHealth(flags.healthPort, flags.healthHost);
  if (health) progress(`Health is at ${health.url}`);
  for await (const { round, problems } of service.run(flags.interval, signal)) {
    if (round?.tx) progress(headline(round));
    for (const problem of problems) progress(printable(problem));
  }
  health?.close();
  report(service.health(), () => "Stopped. Trades stop too once the prices are stale.");
}

function parseInterval(text: string): number {
  const seconds = parseCount(text);
  if (seconds >= 1 && seconds <= HOUR) return seconds;
  throw new InputError("BAD_NUMBER", `--interval is in seconds, from 1 to ${HOUR}. Correct it.`);
}

const updating = (command: Command): Command =>
  withSignerOptions(command)
    .addOption(
      new Option("--source <name>", "sample prices from the stand-ins' pools, or Binance's")
        .choices(["pools", "binance"])
        .default("pools"),
    )
    .option("--unconfirmed", "with --source binance: do without the signed API")
    .option("--all", "price every stock that the owner has accepted, listed in the mandate or not")
    .addOption(catalogueOption());

export default (command: Command): void => {
  command.description("post the prices that trades are judged on");

  updating(command.command("once")).description("read and post the mandate's stocks").action(once);

  updating(command.command("run"))
    .description("keep the prices fresh until stopped")
    .option("--interval <seconds>", "between reads", parseInterval, MINUTE)
    .option("--log <file>", "the off-hours log", `${HOME}/off-hours.jsonl`)
    .option("--health-port <number>", "serve GET /health on this port; 0 for any free one", parsePort)
    .option("--health-host <address>", "and on this address", "127.0.0.1")
    .action(async (flags: RunFlags) => {
      const stop = new AbortController();
      void untilStopped().then(() => stop.abort());
      const { target, close } = await openTarget(flags);
      await Covenant.connect(target)
        .then((connection) => run(connection, flags, stop.signal))
        .finally(close);
    });
};

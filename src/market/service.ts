import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "../core/errors.ts";
import { MINUTE, secondsOf } from "../core/time.ts";
import { appendToLog } from "./log.ts";
import type { Survey } from "./survey.ts";
import { type Round, updateOracle, type Updater } from "./updater.ts";

const LOG_PERIOD = 15 * MINUTE;

export interface ServiceOptions {
  /** The off-hours log, and how to survey a ticker for it. */
  log?: { file: string; survey(ticker: string): Promise<Survey> };
  /** A steady clock in seconds. Health cannot go by the chain's, which is out of reach just when it matters. */
  clock?: () => number;
}

export interface Health {
  ok: boolean;
  /** The stocks whose trades have stopped, or will within a third of the age limit. */
  stale: string[];
  lastRoundAt: string | null;
  problems: string[];
}

/** The unattended updater. No failure stops it: each round starts afresh from the chain. */
export class OracleService {
  readonly #open: () => Promise<Updater>;
  readonly #options: ServiceOptions;
  readonly #clock: () => number;
  /** When the price that the oracle holds was observed, by `#clock`. */
  readonly #freshAt = new Map<string, number>();
  #updater: Updater | undefined;
  #lastRoundAt: string | null = null;
  #loggedPeriod = -1;
  #problems: string[] = [];

  /** `open` is called for each round, so that the service follows the mandate as it changes. */
  constructor(open: () => Promise<Updater>, options: ServiceOptions = {}) {
    this.#open = open;
    this.#options = options;
    this.#clock = options.clock ?? (() => performance.now() / 1000);
    if (options.log) appendToLog(options.log.file, []);
  }

  /** One round, and the log if it is due. It never throws. */
  async step(): Promise<{ round: Round | null; problems: string[] }> {
    const problems: string[] = [];
    const noted = (error: unknown) => (problems.push(messageOf(error)), null);
    const round = await this.#post().catch(noted);
    problems.push(...(round?.failed.map(({ symbol, reason }) => `${symbol}: ${reason}`) ?? []));
    await this.#log().catch(noted);
    this.#problems = problems;
    return { round, problems };
  }

  /** Steps every `interval` seconds until `signal` aborts. A round that has begun is finished first. */
  async *run(interval: number, signal: AbortSignal): AsyncGenerator<Awaited<ReturnType<OracleService["step"]>>> {
    while (!signal.aborted) {
      const pause = sleep(interval * 1000, undefined, { signal }).catch(() => {});
      yield await this.step();
      await pause;
    }
  }

  health(): Health {
    const { stocks = [], maxAge = 0 } = this.#updater ?? {};
    const oldest = this.#clock() - (maxAge * 2) / 3;
    const stale = stocks
      .map(({ symbol }) => symbol)
      .filter((symbol) => (this.#freshAt.get(symbol) ?? -Infinity) <= oldest);
    return {
      ok: stocks.length > 0 && stale.length === 0,
      stale,
      lastRoundAt: this.#lastRoundAt,
      problems: this.#problems,
    };
  }

  /** Answers `GET /health` with 200 or 503. */
  async serveHealth(port: number, host = "127.0.0.1"): Promise<{ url: string; close(): void }> {
    const server = createServer(({ url }, response) => {
      const health = this.health();
      if (url !== "/health") response.writeHead(404).end();
      else
        response.writeHead(health.ok ? 200 : 503, { "Content-Type": "application/json" }).end(JSON.stringify(health));
    });
    await once(server.listen(port, host), "listening").catch((cause: unknown) => {
      throw new InputError(
        "PORT_UNAVAILABLE",
        `Cannot listen on ${host}:${port} (${messageOf(cause)}). Choose another port.`,
        { cause },
      );
    });
    const bound = server.address() as AddressInfo;
    return {
      url: `http://${host.includes(":") ? `[${host}]` : host}:${bound.port}/health`,
      close: () => server.close().closeAllConnections(),
    };
  }

  async #post(): Promise<Round> {
    const started = this.#clock();
    this.#updater = await this.#open();
    const round = await updateOracle(this.#updater, this.#updater.maxAge / 3);
    for (const { symbol, observedAt } of [...round.posted, ...round.unchanged]) {
      this.#freshAt.set(symbol, started - (secondsOf(round.at) - secondsOf(observedAt)));
    }
    this.#lastRoundAt = round.at;
    return round;
  }

  async #log(): Promise<void> {
    const { log } = this.#options;
    if (!log || !this.#updater) return;
    const period = Math.floor((await this.#updater.now()) / LOG_PERIOD);
    if (period === this.#loggedPeriod) return;
    const surveys = [];
    for (const ticker of new Set(this.#updater.stocks.map((stock) => stock.ticker))) {
      surveys.push(await log.survey(ticker));
    }
    appendToLog(log.file, surveys);
    this.#loggedPeriod = period;
  }
}

import { redactUrl } from "../node.ts";
import type { Failure, Fault } from "./faults.ts";
import { post, type Reply, type Transport } from "./http.ts";

const BATCH = 50;
/** Answers to these are large, so they go one to a request. */
const UNBATCHED = ["eth_getLogs", "eth_getBlockReceipts"];
const IN_FLIGHT = 4;
const TRIES = 4;
/** A method is given up for the run after this many failures in a row. */
const STRIKES = 8;
const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 3_000;
const LONGEST_RETRY_AFTER_MS = 30_000;
const REST_AFTER_TIMEOUT_MS = 60_000;

/** What each fault counts toward giving a method up. The others say nothing about the next call. */
const STRIKES_FOR: Partial<Record<Fault, number>> = { throttled: 1, down: 1, broken: 1, timeout: STRIKES / 2 };

export const mayPass = ({ fault }: Failure): boolean => fault in STRIKES_FOR || fault === "lagging";

interface Call {
  params: unknown[];
  patient: boolean;
  tries: number;
  settle: (reply: Reply) => void;
}

/** One method of one endpoint. Methods fail apart from each other, so each has its own queue and its own back-off. */
class Lane {
  readonly #send: (calls: unknown[][]) => Promise<Reply[]>;
  readonly #transport: Transport;
  #queue: Call[] = [];
  #batch: number;
  #running = false;
  #served = false;
  #strikes = 0;
  #failure: Failure = { fault: "down" };
  #restUntil = 0;

  constructor(transport: Transport, url: string, method: string) {
    this.#transport = transport;
    this.#send = (calls) => post(transport, url, method, calls);
    this.#batch = UNBATCHED.includes(method) ? 1 : BATCH;
  }

  ask(params: unknown[], patient: boolean): Promise<Reply> {
    return new Promise((settle) => {
      this.#queue.push({ params, patient, tries: 0, settle });
      if (!this.#running) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#running = true;
    // Calls that are made together are queued by now, and share a batch.
    await Promise.resolve();
    while (this.#queue.length > 0) {
      if (this.#strikes >= STRIKES) this.#refuse(() => true);
      else if (this.#transport.now() < this.#restUntil) {
        this.#refuse(({ patient }) => !patient);
        if (this.#queue.length > 0) await this.#transport.sleep(this.#wait());
      }
      const batches = Array.from({ length: IN_FLIGHT }, () => this.#queue.splice(0, this.#batch));
      const failures = await Promise.all(batches.filter(({ length }) => length > 0).map((calls) => this.#try(calls)));
      this.#learn(failures.flat());
    }
    this.#running = false;
  }

  #refuse(isRefused: (call: Call) => boolean): void {
    for (const call of this.#queue.filter(isRefused)) call.settle(this.#failure);
    this.#queue = this.#queue.filter((call) => !isRefused(call));
  }

  #wait(): number {
    return Math.max(
      Math.min(FIRST_WAIT_MS * 2 ** (this.#strikes - 1), LONGEST_WAIT_MS),
      this.#failure.retryAfterMs ?? 0,
    );
  }

  async #try(calls: Call[]): Promise<Failure[]> {
    const replies = await this.#send(calls.map(({ params }) => params));
    return calls.flatMap((call, index) => {
      const reply = replies[index] as Reply;
      if ("result" in reply) {
        [this.#served, this.#strikes] = [true, 0];
        call.settle(reply);
        return [];
      }
      const split = calls.length > 1 && (reply.fault === "batch" || reply.fault === "down");
      if (split) this.#batch = Math.ceil(calls.length / 4);
      if (split || (call.patient && mayPass(reply) && (reply.fault === "throttled" || ++call.tries < TRIES))) {
        this.#queue.push(call);
      } else call.settle(reply);
      return split ? [] : [reply];
    });
  }

  #learn(failures: Failure[]): void {
    const failure = failures.find((found) => mayPass(found) || (found.fault === "unsupported" && !this.#served));
    if (!failure) return;
    this.#failure = failure;
    if (failure.fault !== "lagging") this.#strikes += STRIKES_FOR[failure.fault] ?? STRIKES / 2;
    if ((failure.retryAfterMs ?? 0) > LONGEST_RETRY_AFTER_MS) this.#strikes = STRIKES;
    this.#restUntil = this.#transport.now() + (failure.fault === "timeout" ? REST_AFTER_TIMEOUT_MS : this.#wait());
  }
}

export class Endpoint {
  /** Safe to show. */
  readonly name: string;
  /** The newest block that it has. */
  head = Infinity;
  /** The most blocks that it is still thought to take in a log query. */
  span = Infinity;
  /** It may hold a key, so it is never shown. */
  readonly url: string;
  readonly #transport: Transport;
  readonly #lanes = new Map<string, Lane>();

  constructor(url: string, transport: Transport) {
    [this.name, this.url, this.#transport] = [redactUrl(url), url, transport];
  }

  /** A patient call waits out a back-off and is tried again. Any other fails at once, so that it holds nothing up. */
  ask(method: string, params: unknown[], patient: boolean): Promise<Reply> {
    const lane = this.#lanes.get(method) ?? new Lane(this.#transport, this.url, method);
    this.#lanes.set(method, lane);
    return lane.ask(params, patient);
  }
}

import type { Failure, Fault } from "./faults.ts";
import { post, type Reply, type RequestSettings, type RpcCall, type Transport } from "./http.ts";
import { redactUrl } from "./urls.ts";

const BATCH = 50;
/** Answers to these are large, so they go one to a request. */
const UNBATCHED = ["eth_getLogs", "eth_getBlockReceipts"];
const IN_FLIGHT = 4;
const TRIES = 4;
/** A lane is given up after this many failures in a row. */
const STRIKES = 8;
const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 3_000;
const LONGEST_RETRY_AFTER_MS = 30_000;
const REST_AFTER_TIMEOUT_MS = 60_000;

/** What each fault counts toward giving a method up. The others say nothing about the next call. */
const STRIKES_FOR: Partial<Record<Fault, number>> = { throttled: 1, down: 1, broken: 1, timeout: STRIKES / 2 };

export const mayPass = ({ fault }: Failure): boolean => fault in STRIKES_FOR || fault === "lagging";

export const isBatched = (method: string): boolean => !UNBATCHED.includes(method);

/** What differs between those who ask. */
export interface Manner {
  /** Methods in one lane share its batches and its back-off. */
  laneOf: (method: string) => string;
  isBatched: (method: string) => boolean;
  /** Whether a failure is the node's answer to that call, and so says nothing of its health. */
  isAnswer: (failure: Failure) => boolean;
  /** Resolves once the calls that are made together have been made. */
  collect: () => Promise<void>;
  request?: RequestSettings;
}

/** Methods fail apart from each other, so an audit, which can get by on any few, gives each its own lane. */
const METHODS_APART: Manner = {
  laneOf: (method) => method,
  isBatched,
  isAnswer: () => false,
  collect: () => Promise.resolve(),
};

interface Call extends RpcCall {
  patient: boolean;
  triesLeft: number;
  settle: (reply: Reply) => void;
}

/** A queue of calls to one endpoint, with its own back-off. */
class Lane {
  readonly #send: (calls: RpcCall[]) => Promise<Reply[]>;
  readonly #manner: Manner;
  readonly #transport: Transport;
  #queue: Call[] = [];
  #batch: number;
  #running = false;
  #served = false;
  #strikes = 0;
  #failure: Failure = { fault: "down" };
  #restUntil = 0;

  constructor(transport: Transport, url: string, manner: Manner, method: string) {
    [this.#transport, this.#manner] = [transport, manner];
    this.#send = (calls) => post(transport, url, calls, manner.request);
    this.#batch = manner.isBatched(method) ? BATCH : 1;
  }

  ask(call: Omit<Call, "settle">): Promise<Reply> {
    return new Promise((settle) => {
      this.#queue.push({ ...call, settle });
      if (!this.#running) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#running = true;
    await this.#manner.collect();
    while (this.#queue.length > 0) {
      if (this.#strikes >= STRIKES) this.#refuse(() => true);
      else if (this.#transport.now() < this.#restUntil) {
        this.#refuse(({ patient }) => !patient);
        if (this.#queue.length > 0) await this.#transport.sleep(this.#wait());
      }
      const batches = Array.from({ length: IN_FLIGHT }, () => this.#queue.splice(0, this.#batch));
      const failures = await Promise.all(batches.filter(({ length }) => length > 0).map((calls) => this.#try(calls)));
      this.#learn(failures.flat());
      if (this.#queue.length > 0) await this.#manner.collect();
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
    const replies = await this.#send(calls);
    // A limit that counts calls, and not requests, would turn a larger batch away however long it waited.
    const isTurnedAway = replies.every((reply) => "fault" in reply && reply.fault === "throttled");
    if (isTurnedAway && this.#strikes > 0 && calls.length > 1) this.#batch = Math.ceil(calls.length / 2);
    return calls.flatMap((call, index) => {
      const reply = replies[index] as Reply;
      if ("result" in reply || this.#manner.isAnswer(reply)) {
        [this.#served, this.#strikes, this.#restUntil] = [true, 0, 0];
        call.settle(reply);
        return [];
      }
      const split = calls.length > 1 && (reply.fault === "batch" || reply.fault === "down");
      if (split) this.#batch = Math.ceil(calls.length / 4);
      if (split || (call.patient && mayPass(reply) && (reply.fault === "throttled" || --call.triesLeft > 0))) {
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
  readonly #manner: Manner;
  readonly #lanes = new Map<string, Lane>();

  constructor(url: string, transport: Transport, manner: Manner = METHODS_APART) {
    [this.name, this.url, this.#transport, this.#manner] = [redactUrl(url), url, transport, manner];
  }

  /**
   * A patient call waits out a back-off and is tried again; being turned away by a rate limit does not count as a try.
   * Any other fails at once, so that it holds nothing up.
   */
  ask(method: string, params: unknown[], patient: boolean, tries: number = TRIES): Promise<Reply> {
    const name = this.#manner.laneOf(method);
    const lane = this.#lanes.get(name) ?? new Lane(this.#transport, this.url, this.#manner, method);
    this.#lanes.set(name, lane);
    return lane.ask({ method, params, patient, triesLeft: tries });
  }
}

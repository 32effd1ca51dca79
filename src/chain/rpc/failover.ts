// How the client asks. The audit asks every endpoint and compares; the client takes the first that can answer.
import { isHex, numberToHex, RpcRequestError, zeroAddress } from "viem";
import { UnavailableError } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import { Endpoint, isBatched, type Manner, mayPass } from "./endpoint.ts";
import { type Failure, FAULTS } from "./faults.ts";
import type { Reply, RpcCall, Transport } from "./http.ts";
import { nextTurn } from "./turn.ts";
import { withoutSecrets } from "./urls.ts";

const LAG_PATIENCE_MS = 15_000;
const LAG_PAUSE_MS = 250;
/** A service runs for months, so what was learned of an endpoint's health is forgotten after this long. */
const MEMORY_MS = 300_000;
const INTERNAL_ERROR = -32603;

/** Where each read of the present has its block tag. */
const TAG_AT: Record<string, number | undefined> = {
  eth_blockNumber: 0,
  eth_getBlockByNumber: 0,
  eth_call: 1,
  eth_estimateGas: 1,
  eth_getBalance: 1,
  eth_getCode: 1,
  eth_getTransactionCount: 1,
  eth_getStorageAt: 2,
};

/** What a development chain says of a block that it has been wound back past, and so will never have. */
const WOUND_BACK = /BlockOutOfRange|invalid block tag/i;

const isRead = (method: string): boolean =>
  isBatched(method) &&
  /^eth_(call|estimateGas|chainId|blockNumber|get(?!Filter)|gasPrice|maxPriorityFee|feeHistory)/.test(method);

const isAnswer = ({ error, fault }: Failure): boolean =>
  error !== undefined &&
  !["throttled", "batch"].includes(fault) &&
  !(fault === "broken" && error.code === INTERNAL_ERROR);

const CLIENT: Manner = {
  laneOf: (method) => (isRead(method) ? "reads" : method),
  isBatched: isRead,
  isAnswer,
  // The second turn lets in the views that a snapshot collected in the first.
  collect: () => nextTurn().then(nextTurn),
  request: { timeoutMs: 20_000, redirect: "follow" },
};

function isOfThePresent({ method, params }: RpcCall): boolean {
  const at = TAG_AT[method];
  const tag = params[at ?? 0] ?? "latest";
  return at !== undefined && (tag === "latest" || (tag === "pending" && method === "eth_call"));
}

const GIVES_HEX = /^eth_(call|estimateGas|blockNumber|gasPrice|get(Balance|Code|StorageAt|TransactionCount))$/;

const GIVES_OBJECT = /^eth_get(Logs|BlockReceipts|BlockByNumber|BlockByHash|TransactionByHash|TransactionReceipt)$/;

/** A proxy in trouble may give a sentence as a result. */
function ifWellFormed(method: string, reply: Reply): Reply {
  if (!("result" in reply)) return reply;
  const isMalformed = GIVES_HEX.test(method)
    ? !isHex(reply.result)
    : GIVES_OBJECT.test(method) && typeof reply.result !== "object";
  return isMalformed ? { fault: "broken" } : reply;
}

const blockOf = (receipt: unknown): number => Number((receipt as { blockNumber?: string } | null)?.blockNumber) || 0;

type Failures = Map<Endpoint, Failure>;

/** A node's own answer as viem would throw it, and anything else as ours. Neither holds a secret from a URL. */
function errorOf(call: RpcCall, failures: Failures): Error {
  const [endpoint, failure] = [...failures].findLast(([, one]) => one.fault !== "lagging" && isAnswer(one)) ?? [];
  if (endpoint && failure?.error) {
    const { code, message, data } = failure.error;
    const error = {
      code,
      message: withoutSecrets(message, endpoint.url),
      data: data === undefined ? data : JSON.parse(JSON.stringify(data), scrubbedOf(endpoint.url)),
    };
    return new RpcRequestError({ body: { ...call }, error, url: endpoint.name });
  }
  const clauses = [...failures].map(([{ name, url }, { fault, error }]) => {
    const said = error ? ` (${printable(withoutSecrets(error.message, url)).slice(0, 200)})` : "";
    return `${name} ${FAULTS[fault]} ${call.method}${said}`;
  });
  return new UnavailableError("ENDPOINT_FAILED", `${clauses.join("; ")}. Try again, or name another with --rpc.`);
}

const scrubbedOf = (url: string) => (_key: string, value: unknown) =>
  typeof value === "string" && !isHex(value) ? withoutSecrets(value, url) : value;

export class Failover {
  /** The block of the newest receipt that was seen. The present is never read at an older one. */
  floor = 0;
  readonly #urls: readonly string[];
  readonly #transport: Transport;
  readonly #heads = new Map<Endpoint, Promise<Reply>>();
  #endpoints: Endpoint[] = [];
  #forgetAt = -Infinity;

  constructor(urls: readonly string[], transport: Transport) {
    [this.#urls, this.#transport] = [urls, transport];
  }

  #current(): Endpoint[] {
    if (this.#transport.now() >= this.#forgetAt) {
      this.#endpoints = this.#urls.map((url) => new Endpoint(url, this.#transport, CLIENT));
      this.#forgetAt = this.#transport.now() + MEMORY_MS;
    }
    return this.#endpoints;
  }

  #fail(call: RpcCall, failures: Failures): never {
    // With none left to prefer, the next call gives each another chance.
    if (![...failures.values()].some(isAnswer)) this.#forgetAt = -Infinity;
    throw errorOf(call, failures);
  }

  /** Asks what may be asked twice, of each endpoint in turn. Those in passing trouble are waited for only if all fail. */
  async ask(call: RpcCall): Promise<unknown> {
    const until = this.#transport.now() + LAG_PATIENCE_MS;
    for (;;) {
      const outcome = await this.#askEach(call);
      if ("result" in outcome) {
        if (call.method === "eth_getTransactionReceipt") this.noteWrite(blockOf(outcome.result));
        return outcome.result;
      }
      const isEarly = [...outcome.values()].some(({ fault }) => fault === "lagging");
      if (!isEarly || this.#transport.now() >= until) this.#fail(call, outcome);
      await this.#transport.sleep(LAG_PAUSE_MS);
    }
  }

  /**
   * Asks one endpoint what may not be asked twice, and again only if it turned the request away. A rate limit is waited
   * out where no later endpoint could take the call.
   */
  async askOnce(index: number, call: RpcCall): Promise<unknown> {
    const endpoint = this.#current()[index] as Endpoint;
    const patient = index === this.#urls.length - 1 || call.method === "eth_sendTransaction";
    const reply = await endpoint.ask(call.method, call.params, patient, 1);
    if ("result" in reply) return reply.result;
    if (patient) this.#fail(call, new Map([[endpoint, reply]]));
    throw errorOf(call, new Map([[endpoint, reply]]));
  }

  /** Each endpoint's chain, or undefined for one that gives no answer. */
  chainIds(): Promise<(number | undefined)[]> {
    return Promise.all(
      this.#current().map(async (endpoint) => {
        const reply = await endpoint.ask("eth_chainId", [], true, 1);
        return ("result" in reply && Number(reply.result)) || undefined;
      }),
    );
  }

  noteWrite(block: number): void {
    this.floor = Math.max(this.floor, block);
  }

  async #askEach(call: RpcCall): Promise<{ result: unknown } | Failures> {
    const failures: Failures = new Map();
    const faultOf = (endpoint: Endpoint) => failures.get(endpoint)?.fault;
    for (const endpoint of this.#current()) {
      const reply = ifWellFormed(call.method, await this.#askFresh(endpoint, call, false));
      if ("result" in reply) return reply;
      if (reply.fault === "reverted") return new Map([[endpoint, reply]]);
      failures.set(endpoint, reply);
    }
    // Such an answer is about the call, as that the key has no gas, and every endpoint would give it.
    if ([...failures.values()].some((one) => one.fault === "broken" && isAnswer(one))) return failures;
    const isLagging = [...failures.keys()].some((endpoint) => faultOf(endpoint) === "lagging");
    const troubled = [...failures]
      .filter(([, one]) => mayPass(one) && !isAnswer(one) && (isLagging ? one.fault === "throttled" : true))
      .map(([endpoint]) => endpoint)
      .toSorted((a, b) => Number(faultOf(b) === "throttled") - Number(faultOf(a) === "throttled"));
    for (const endpoint of troubled) {
      const reply = ifWellFormed(call.method, await this.#askFresh(endpoint, call, true));
      if ("result" in reply) return reply;
      if (reply.fault === "reverted") return new Map([[endpoint, reply]]);
      failures.set(endpoint, reply);
    }
    return failures;
  }

  /** An endpoint's newest block, in the same batch as the reads that wait for it. */
  #headOf(endpoint: Endpoint, patient: boolean): Promise<Reply> {
    if (patient) return endpoint.ask("eth_blockNumber", [], true);
    const known = this.#heads.get(endpoint);
    if (known) return known;
    const head = endpoint.ask("eth_blockNumber", [], false);
    this.#heads.set(endpoint, head);
    // A later read travels in another request, which a load balancer may give to another node.
    void nextTurn().then(() => this.#heads.delete(endpoint));
    return head;
  }

  async #askFresh(endpoint: Endpoint, call: RpcCall, patient: boolean): Promise<Reply> {
    const [{ method, params }, { floor }] = [call, this];
    const asked = endpoint.ask(method, params, patient);
    if (floor === 0 || !isOfThePresent(call)) return asked;
    const [reply, head] = await Promise.all([
      asked,
      method === "eth_blockNumber" ? asked : this.#headOf(endpoint, patient),
    ]);
    if (!("result" in head)) return head;
    if (Number(head.result) >= floor) return reply;

    // Behind a load balancer, another node may have the block already.
    const tag = numberToHex(floor);
    const [probe, again] = await Promise.all([
      endpoint.ask("eth_getBalance", [zeroAddress, tag], patient),
      method === "eth_blockNumber"
        ? { result: tag }
        : endpoint.ask(method, params.toSpliced(TAG_AT[method] ?? 0, 1, tag), patient),
    ]);
    if ("result" in probe) return "result" in again && again.result === null ? { fault: "lagging" } : again;
    if (!WOUND_BACK.test(probe.message ?? "")) return isAnswer(probe) ? { fault: "lagging" } : probe;
    if (this.floor === floor) this.floor = 0;
    return reply;
  }
}

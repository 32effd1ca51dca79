import { toJson } from "../../../core/json.ts";
import { listOf } from "../../../core/text.ts";
import { Endpoint, mayPass } from "../../../chain/rpc/endpoint.ts";
import { type Fault, FAULTS } from "../../../chain/rpc/faults.ts";
import type { Reply, Transport } from "../../../chain/rpc/http.ts";

export interface Question<T> {
  method: string;
  params: unknown[];
  /** An endpoint that had not reached this block is asked only if no other answers. */
  block?: number;
  /** Undefined for a result that is no answer, such as `null`. It may throw on nonsense. */
  read: (result: unknown) => T | undefined;
}

export interface Answer<T> {
  value?: T;
  fault?: Fault;
}

const SECOND_THOUGHTS_MS = 500;

export const distinct = <T>(values: readonly T[]): T[] =>
  values.length < 2 ? [...values] : [...new Map(values.map((value) => [toJson(value), value])).values()];

/** Every question goes to every endpoint, so one that is sound exposes the rest. Nothing is decided by a vote. */
export class Pool {
  endpoints: Endpoint[];
  readonly transport: Transport;
  /** What endpoints answered differently, where nothing showed which was right. */
  readonly disputes = new Set<string>();
  readonly #troubles = new Map<string, Set<string>>();

  constructor(urls: readonly string[], transport: Transport) {
    this.endpoints = [...new Set(urls)].map((url) => new Endpoint(url, transport));
    this.transport = transport;
  }

  /** Makes an answer of one endpoint's reply, and remembers a fault for the report. */
  answerOf<T>({ name }: Endpoint, { method, read }: Question<T>, reply: Reply): Answer<T> {
    let fault: Fault = "fault" in reply ? reply.fault : "empty";
    try {
      const value = "result" in reply && reply.result !== null ? read(reply.result) : undefined;
      if (value !== undefined) return { value };
    } catch {
      fault = "broken";
    }
    const trouble = `${name} ${FAULTS[fault]}`;
    this.#troubles.set(trouble, (this.#troubles.get(trouble) ?? new Set()).add(method));
    return { fault };
  }

  /** Each endpoint's answer. Only if none has one are those in passing trouble waited for. */
  async answers<T>(question: Question<T>, endpoints = this.endpoints): Promise<Answer<T>[]> {
    const { method, params, block = 0 } = question;
    const ask = (endpoint: Endpoint, patient: boolean) =>
      endpoint.ask(method, params, patient).then((reply) => this.answerOf(endpoint, question, reply));
    const first = await Promise.all(
      endpoints.map(async (endpoint): Promise<Answer<T>> =>
        endpoint.head >= block ? ask(endpoint, false) : { fault: "lagging" },
      ),
    );
    if (first.some(({ fault }) => !fault)) return first;
    return Promise.all(
      endpoints.map(async (endpoint, index) => {
        const { fault = "empty" } = first[index] ?? {};
        return fault === "empty" || mayPass({ fault }) ? ask(endpoint, true) : { fault };
      }),
    );
  }

  /** The different answers that the endpoints give. */
  async values<T>(question: Question<T>): Promise<T[]> {
    return distinct((await this.answers(question)).flatMap(({ value }) => (value === undefined ? [] : [value])));
  }

  /** The one answer. Where there are several, the only one that `provesItself` stands. */
  async agreed<T>(question: Question<T>, provesItself: (value: T) => boolean = () => false): Promise<T | undefined> {
    for (let tries = 0; tries < 3; tries += 1) {
      if (tries > 0) await this.transport.sleep(SECOND_THOUGHTS_MS);
      const values = await this.values(question);
      if (values.length < 2) return values[0];
      const proven = values.filter(provesItself);
      if (proven.length === 1) return proven[0];
    }
    this.disputes.add(question.block === undefined ? question.method : `${question.method} at block ${question.block}`);
    return undefined;
  }

  /** What went wrong with these methods, or with any, as a sentence. */
  why(wanted = /./): string {
    const clauses = [...this.#troubles].flatMap(([trouble, methods]) => {
      const failed = [...methods].filter((method) => wanted.test(method));
      return failed.length > 0 ? [`${trouble} ${listOf(failed)}`] : [];
    });
    return clauses.length > 0 ? `${clauses.toSorted().join("; ")}.` : "";
  }
}
